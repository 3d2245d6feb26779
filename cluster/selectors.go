package cluster

import (
	"iter"
	"slices"

	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

// SelectorIndex finds the objects that select a pod, without trying the selector of each.
type SelectorIndex[T any] struct {
	objects   []*T
	selectors []labels.Selector
	// byLabel files each position under a label that its selector insists on. The rest insist on none.
	byLabel map[label][]int
	rest    []int
}

// IndexSelectors keeps the slice.
func IndexSelectors[T any](objects []*T, selectorOf func(*T) labels.Selector) *SelectorIndex[T] {
	index := &SelectorIndex[T]{objects: objects, byLabel: map[label][]int{}}
	for position, object := range objects {
		selector := selectorOf(object)
		index.selectors = append(index.selectors, selector)
		if rarest, found := index.rarestLabel(selector); found {
			index.byLabel[rarest] = append(index.byLabel[rarest], position)
		} else {
			index.rest = append(index.rest, position)
		}
	}
	return index
}

// rarestLabel passes over a label that many selectors have, such as that of a Helm release.
func (index *SelectorIndex[T]) rarestLabel(selector labels.Selector) (rarest label, found bool) {
	for key, value := range RequiredLabels(selector) {
		wanted := label{key, value}
		if !found || len(index.byLabel[wanted]) < len(index.byLabel[rarest]) {
			rarest, found = wanted, true
		}
	}
	return rarest, found
}

// RequiredLabels yields the keys for which a selector allows one value, with that value.
func RequiredLabels(selector labels.Selector) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		requirements, _ := selector.Requirements()
		for _, requirement := range requirements {
			operator, values := requirement.Operator(), requirement.ValuesUnsorted()
			insists := operator == selection.Equals || operator == selection.In
			if insists && len(values) == 1 && !yield(requirement.Key(), values[0]) {
				return
			}
		}
	}
}

// Selecting returns the objects that match, in their order.
func (index *SelectorIndex[T]) Selecting(set Labels) (objects []*T) {
	candidates := slices.Clone(index.rest)
	for key, value := range set.All() {
		candidates = append(candidates, index.byLabel[label{key, value}]...)
	}
	slices.Sort(candidates)
	for _, position := range candidates {
		if index.selectors[position].Matches(set) {
			objects = append(objects, index.objects[position])
		}
	}
	return objects
}

// objectsSelecting returns the objects of a kind that select a pod, by name. It records no read.
func objectsSelecting[T any](v *View, pod *Pod, inNamespace func() []*T, selectorOf func(*T) labels.Selector) []*T {
	// The type differs with T.
	type key struct{ namespace string }
	return Cached(v, key{pod.Namespace()}, func(*View) *SelectorIndex[T] {
		return IndexSelectors(inNamespace(), selectorOf)
	}).Selecting(pod.Labels)
}

// PoliciesOf returns the NetworkPolicies that select a pod, by name.
func (v *View) PoliciesOf(pod *Pod) []*NetworkPolicy {
	v.recordObjects(KindNetworkPolicy, pod.Namespace(), "")
	policies := func() []*NetworkPolicy { return v.policiesIn(pod.Namespace()) }
	return objectsSelecting(v, pod, policies, func(policy *NetworkPolicy) labels.Selector {
		return v.Selector(&policy.Spec.PodSelector)
	})
}

// Selector parses a selector once until the state changes. One that does not parse selects nothing.
func (v *View) Selector(selector *meta.LabelSelector) labels.Selector {
	type key struct{ *meta.LabelSelector }
	return Cached(v, key{selector}, func(*View) labels.Selector { return ParseSelector(selector) })
}

// ParseSelector selects nothing if the selector is nil or does not parse.
func ParseSelector(written *meta.LabelSelector) labels.Selector {
	selector, err := meta.LabelSelectorAsSelector(written)
	if err != nil {
		return labels.Nothing()
	}
	return selector
}
