package classify

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/internal/fixture"
)

func TestRejectionKeepsEveryReasonAndItsCount(t *testing.T) {
	wordings := map[string]cause.ID{
		"Insufficient cpu": cause.InsufficientCPU, "Insufficient vendor.example.com/fpga": cause.InsufficientExtendedResource, "Too many pods": cause.NodePodLimit,
		"node(s) had taint {team: a}, that the pod didn't tolerate": cause.UntoleratedTaint, "node(s) were unschedulable": cause.NodesCordoned,
		"node(s) didn't match Pod's node affinity/selector": cause.NodeSelectorMismatch, "node(s) had volume node affinity conflict": cause.VolumeNodeConflict,
	}
	endings := []string{"", ".", "..", ". preemption: 0/3 nodes are available: 3 Insufficient memory.", ". no new claims to deallocate, preemption: not eligible due to preemptionPolicy=Never."}
	fixture.Property(t, func(t *rapid.T) {
		want := map[cause.ID]int{}
		var entries []string
		for _, wording := range rapid.SliceOfNDistinct(rapid.SampledFrom(slices.Sorted(maps.Keys(wordings))), 1, -1, rapid.ID).Draw(t, "reasons") {
			want[wordings[wording]] = rapid.IntRange(1, 5000).Draw(t, "nodes")
			entries = append(entries, fmt.Sprint(want[wordings[wording]], " ", wording))
		}
		parsed := parseRejection("0/5000 nodes are available: " + strings.Join(entries, ", ") + rapid.SampledFrom(endings).Draw(t, "ending"))
		got := map[cause.ID]int{}
		for _, r := range parsed.reasons {
			got[r.cause] = r.nodes
		}
		if !maps.Equal(got, want) || parsed.nodes != 5000 {
			t.Fatalf("want %v, got %+v", want, parsed)
		}
	})
}

func FuzzSchedulerMessage(f *testing.F) {
	f.Add("0/3 nodes are available: 1 Insufficient cpu, 2 node(s) had untolerated taint {a: b}. preemption: no.")
	f.Fuzz(func(t *testing.T, message string) {
		if root := parseRejection(message).root(); !root.cause.Known() {
			t.Fatalf("%q gives the cause %q", message, root.cause)
		}
	})
}
