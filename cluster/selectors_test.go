package cluster_test

import (
	"fmt"
	"slices"
	"testing"

	networking "k8s.io/api/networking/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"pgregory.net/rapid"

	"github.com/podtriage/podtriage/cluster"
	"github.com/podtriage/podtriage/internal/fixture"
)

var (
	labelWord  = rapid.SampledFrom([]string{"a", "ab", "b"})
	someLabels = rapid.MapOfN(labelWord, labelWord, 0, 3)
)

func TestTheIndexFindsThePoliciesThatSelectAPod(t *testing.T) {
	operators := rapid.SampledFrom([]meta.LabelSelectorOperator{"In", "NotIn", "Invalid"})
	requirement := rapid.Custom(func(t *rapid.T) meta.LabelSelectorRequirement {
		values := rapid.SliceOfN(labelWord, 1, 2).Draw(t, "values")
		return meta.LabelSelectorRequirement{Key: labelWord.Draw(t, "key"), Operator: operators.Draw(t, "operator"), Values: values}
	})
	fixture.Property(t, func(t *rapid.T) {
		pod := fixture.Web().Pod
		pod.Labels = someLabels.Draw(t, "labels")
		state := fixture.Fill(cluster.NewState(), pod)
		var want, got []string
		for i := range 10 {
			policy := fixture.Object(fmt.Sprint("NetworkPolicy/policy-", i), "").(*networking.NetworkPolicy)
			policy.Spec.PodSelector.MatchLabels = someLabels.Draw(t, "matchLabels")
			policy.Spec.PodSelector.MatchExpressions = rapid.SliceOfN(requirement, 0, 1).Draw(t, "matchExpressions")
			fixture.Fill(state, policy)
			selector, err := meta.LabelSelectorAsSelector(&policy.Spec.PodSelector)
			if err == nil && selector.Matches(labels.Set(pod.Labels)) {
				want = append(want, policy.Name)
			}
		}
		for _, policy := range state.View(cluster.Ref{}, cluster.Clock{}).PoliciesOf(state.Pod("shop", pod.Name)) {
			got = append(got, policy.Name)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("want %v, got %v", want, got)
		}
	})
}

func TestLabelsContainWhatASelectorMatches(t *testing.T) {
	fixture.Property(t, func(t *rapid.T) {
		have, wanted := someLabels.Draw(t, "labels"), someLabels.Draw(t, "selector")
		want := labels.SelectorFromSet(wanted).Matches(labels.Set(have))
		if got := cluster.LabelsOf(have).Contains(cluster.LabelsOf(wanted)); got != want {
			t.Fatalf("want %v, got %v", want, got)
		}
	})
}
