package probe

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/cluster"
)

// passesOnReplica reports whether a replica passes the very same probe, which clears the probe of blame.
func (p *probe) passesOnReplica(v *cluster.View) bool {
	for other := range p.onHealthyReplicas(v) {
		if other.ProbeHandler.String() == p.ProbeHandler.String() {
			return true
		}
	}
	return false
}

// onHealthyReplicas yields the same probe of the same container, once for each spec with which it has passed for long.
func (p *probe) onHealthyReplicas(v *cluster.View) iter.Seq[*probe] {
	return func(yield func(*probe) bool) {
		for _, replica := range steadiestReplicas(v, p.container) {
			if !v.Passed(replica.RunningSince.Add(2 * p.budget())) {
				return
			}
			if other := probeOf(v, replica, p.kind); other.declared && !yield(other) {
				return
			}
		}
	}
}

type steadiestKey struct {
	workload  *cluster.Owner
	container int
}

// steadiestReplicas returns, for each of a few specs, the Ready replica of a container that has run longest with no restart.
// The longest run comes first. It is cached, since every failing replica asks.
func steadiestReplicas(v *cluster.View, c rule.Container) []rule.Container {
	workload := c.Pod.Owner.Root()
	return cluster.Cached(v, steadiestKey{workload, c.Index}, func(*cluster.View) []rule.Container {
		bySpec := map[*cluster.SharedSpec]rule.Container{}
		for pod := range workload.AllPods() {
			if !pod.Ready || c.Index >= len(pod.Containers) || pod.Containers[c.Index].Restarts > 0 {
				continue
			}
			replica := rule.ContainerAt(pod, c.Index)
			if other, found := bySpec[pod.Spec]; !found || longestRunFirst(replica, other) < 0 {
				bySpec[pod.Spec] = replica
			}
		}
		replicas := slices.SortedFunc(maps.Values(bySpec), longestRunFirst)
		return replicas[:min(len(replicas), cluster.FewObjects)]
	})
}

func longestRunFirst(a, b rule.Container) int {
	return cmp.Or(cmp.Compare(a.RunningSince, b.RunningSince), strings.Compare(a.Pod.Name, b.Pod.Name))
}
