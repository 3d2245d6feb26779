package fit

import (
	"maps"
	"slices"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/utils/ptr"

	"github.com/podtriage/podtriage/cluster"
)

// spread is a strict topology spread constraint, with the count of matching pods in each domain.
type spread struct {
	term
	// counted are the nodes whose pods count.
	counted    map[*cluster.NodeInfo]bool
	counts     map[string]int
	minDomains int
	// most is the highest count that a domain may have before it takes the pod.
	most int
}

func spreadsOf(v *cluster.View, pod *cluster.Pod, p *Placement) []spread {
	var strict []core.TopologySpreadConstraint
	for _, constraint := range v.PodSpec(pod.Spec).TopologySpreadConstraints {
		if constraint.WhenUnsatisfiable == core.DoNotSchedule {
			strict = append(strict, constraint)
		}
	}
	spreads := make([]spread, len(strict))
	for i, constraint := range strict {
		selector := withKeys(cluster.ParseSelector(constraint.LabelSelector), selection.In, constraint.MatchLabelKeys, pod.Labels)
		s := spread{
			term:    term{key: constraint.TopologyKey, pods: selector, namespaces: []string{pod.Namespace()}},
			counted: map[*cluster.NodeInfo]bool{}, counts: map[string]int{},
			minDomains: max(int(ptr.Deref(constraint.MinDomains, 1)), 1), most: int(constraint.MaxSkew),
		}
		for _, info := range v.Nodes() {
			if hasKeys(info, strict) && p.countsFor(constraint, info) {
				s.counted[info], s.counts[info.Node.Labels[s.key]] = true, 0
			}
		}
		if selector.Matches(pod.Labels) {
			s.most--
		}
		spreads[i] = s
	}
	return spreads
}

func hasKeys(info *cluster.NodeInfo, constraints []core.TopologySpreadConstraint) bool {
	return !slices.ContainsFunc(constraints, func(constraint core.TopologySpreadConstraint) bool {
		_, labelled := info.Node.Labels[constraint.TopologyKey]
		return !labelled
	})
}

// countsFor applies a constraint's two policies on which nodes count.
func (p *Placement) countsFor(constraint core.TopologySpreadConstraint, info *cluster.NodeInfo) bool {
	const honor, ignore = core.NodeInclusionPolicyHonor, core.NodeInclusionPolicyIgnore
	if ptr.Deref(constraint.NodeAffinityPolicy, honor) == honor && !p.Selects(info) {
		return false
	}
	return ptr.Deref(constraint.NodeTaintsPolicy, ignore) == ignore || len(p.Untolerated(info.Node)) == 0
}

// add counts no pod for an empty selector, as the scheduler does.
func (s *spread) add(v *cluster.View, info *cluster.NodeInfo, pod *cluster.Pod) {
	if s.counted[info] && pod.Active() && !s.pods.Empty() && s.matches(v, pod.Namespace(), pod.Labels) {
		s.counts[info.Node.Labels[s.key]]++
	}
}

// settle measures the skew from the emptiest domain. With too few domains, that counts as having no pod.
func (s *spread) settle() {
	if len(s.counts) >= s.minDomains {
		s.most += slices.Min(slices.Collect(maps.Values(s.counts)))
	}
}

func (s *spread) reasonAgainst(info *cluster.NodeInfo) string {
	switch value, labelled := info.Node.Labels[s.key]; {
	case !labelled:
		return reasonSpreadLabel
	case s.counts[value] > s.most:
		return reasonSpread
	}
	return ""
}
