package scheduling

import (
	"iter"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/podtriage/podtriage/cluster"
)

// podIndex finds the pods that an affinity selects. In a storm, a pass over all pods for each workload is too slow.
type podIndex struct {
	bySet   map[cluster.Labels][]*cluster.Pod
	byLabel map[label][]cluster.Labels
}

func indexPods(pods iter.Seq[*cluster.Pod]) podIndex {
	index := podIndex{map[cluster.Labels][]*cluster.Pod{}, map[label][]cluster.Labels{}}
	for pod := range pods {
		index.bySet[pod.Labels] = append(index.bySet[pod.Labels], pod)
	}
	for set := range index.bySet {
		for key, value := range set.All() {
			index.byLabel[label{key, value}] = append(index.byLabel[label{key, value}], set)
		}
	}
	return index
}

// matching returns the pods in no order.
func (index podIndex) matching(selector labels.Selector) (pods []*cluster.Pod) {
	candidates, fewest := maps.Keys(index.bySet), len(index.bySet)
	for key, value := range cluster.RequiredLabels(selector) {
		if sets := index.byLabel[label{key, value}]; len(sets) < fewest {
			candidates, fewest = slices.Values(sets), len(sets)
		}
	}
	for set := range candidates {
		if selector.Matches(set) {
			pods = append(pods, index.bySet[set]...)
		}
	}
	return pods
}

func podsIn(v *cluster.View, namespace string) podIndex {
	type key struct{ namespace string }
	return cluster.Cached(v, key{namespace}, func(v *cluster.View) podIndex { return indexPods(v.PodsIn(namespace)) })
}

// placedPods holds the unfinished pods of all nodes.
func placedPods(v *cluster.View) podIndex {
	type key struct{}
	return cluster.Cached(v, key{}, func(v *cluster.View) podIndex {
		var pods []*cluster.Pod
		for _, info := range v.Nodes() {
			pods = append(pods, info.Pods...)
		}
		return indexPods(slices.Values(pods))
	})
}

// repeller is one anti-affinity term of a workload that has a pod on some node.
type repeller struct {
	workload *cluster.Owner
	selector labels.Selector
}

func repellersIn(v *cluster.View, namespace string) *cluster.SelectorIndex[repeller] {
	type key struct{ namespace string }
	return cluster.Cached(v, key{namespace}, func(v *cluster.View) *cluster.SelectorIndex[repeller] {
		var repellers []*repeller
		seen := map[*cluster.Owner]bool{}
		for pod := range v.PodsIn(namespace) {
			// A pod that has a node no longer keeps its affinity, but its template does.
			workload := pod.Owner.Root()
			hasTemplate := workload.Controller != nil && workload.Controller.Template.Spec != nil
			if seen[workload] || !hasTemplate || !pod.Active() || pod.NodeName() == "" {
				continue
			}
			seen[workload] = true
			for _, term := range antiAffinityTerms(workload.Controller.Template.Spec.Decode()) {
				repellers = append(repellers, &repeller{workload, v.Selector(term.LabelSelector)})
			}
		}
		return cluster.IndexSelectors(repellers, func(r *repeller) labels.Selector { return r.selector })
	})
}
