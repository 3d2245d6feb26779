package classify

import (
	"slices"

	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podtriage/podtriage/cause"
)

func requiredTerms(spec *core.PodSpec, anti bool) []core.PodAffinityTerm {
	switch affinity := spec.Affinity; {
	case affinity == nil:
	case anti && affinity.PodAntiAffinity != nil:
		return affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	case !anti && affinity.PodAffinity != nil:
		return affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	return nil
}

func tellPodAffinity(s *story, spec *core.PodSpec) {
	anti := s.Cause == cause.PodAntiAffinityConflict
	terms := requiredTerms(spec, anti)
	switch {
	case len(terms) == 0 && anti:
		s.say("An anti-affinity rule, the pod's own or another pod's, rules out every usable node.")
	case len(terms) == 0:
		s.say("No usable node has the pods that this one must run beside.")
	case anti:
		s.say("The pod may not share a %s with pods labelled %s, and every usable one has such a pod.", terms[0].TopologyKey, meta.FormatLabelSelector(terms[0].LabelSelector))
	default:
		s.say("The pod must share a %s with a pod labelled %s, and no usable node does.", terms[0].TopologyKey, meta.FormatLabelSelector(terms[0].LabelSelector))
	}
	template := s.template()
	if !anti || template == nil || len(requiredTerms(template, anti)) == 0 {
		return
	}
	preferred := slices.Clone(template.Affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution)
	for _, term := range requiredTerms(template, anti) {
		preferred = append(preferred, core.WeightedPodAffinityTerm{Weight: 100, PodAffinityTerm: term})
	}
	s.advise("Add a node or run fewer replicas. If replicas may share when they must, make the rule a preference.")
	s.patch(map[string]any{"affinity": map[string]any{"podAntiAffinity": map[string]any{
		"requiredDuringSchedulingIgnoredDuringExecution": nil, "preferredDuringSchedulingIgnoredDuringExecution": preferred,
	}}}, "affinity.podAntiAffinity")
}

func tellSpread(s *story, spec *core.PodSpec, root reason) {
	strict := func(c core.TopologySpreadConstraint) bool { return c.WhenUnsatisfiable == core.DoNotSchedule }
	i := slices.IndexFunc(spec.TopologySpreadConstraints, strict)
	if i < 0 {
		s.say("Any placement would break a topology spread constraint.")
		return
	}
	constraint := spec.TopologySpreadConstraints[i]
	if mentions(root.text, "missing required label") {
		s.say("The pod must spread over %s, and the usable nodes lack that label.", constraint.TopologyKey)
		s.advise("Label the nodes with %s, or make the spread a preference.", constraint.TopologyKey)
	} else {
		s.say("Any placement would skew the spread over %s by more than %d.", constraint.TopologyKey, constraint.MaxSkew)
		s.advise("Add capacity where there are fewest replicas, or make the spread a preference.")
	}
	if template := s.template(); template != nil && slices.ContainsFunc(template.TopologySpreadConstraints, strict) {
		s.patch(map[string]any{"topologySpreadConstraints": []any{map[string]any{
			"topologyKey": constraint.TopologyKey, "whenUnsatisfiable": core.ScheduleAnyway, "minDomains": nil,
		}}}, "topologySpreadConstraints")
	}
}
