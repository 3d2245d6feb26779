package scheduling

import (
	"fmt"
	"slices"

	core "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify/fit"
	"github.com/podtriage/podtriage/classify/remedy"
	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/classify/words"
	"github.com/podtriage/podtriage/cluster"
)

// TopologySpread is a pod whose every placement would break a spread constraint.
var TopologySpread = rule.Worded(cause.TopologySpreadUnsatisfied, describeSpread, "topology spread")

func strictConstraints(spec *core.PodSpec) []core.TopologySpreadConstraint {
	return slices.DeleteFunc(slices.Clone(spec.TopologySpreadConstraints), func(c core.TopologySpreadConstraint) bool {
		return c.WhenUnsatisfiable != core.DoNotSchedule
	})
}

func describeSpread(v *cluster.View, in rule.Rejection) rule.Text {
	spec := v.PodSpec(in.Pod.Spec)
	strict := strictConstraints(spec)
	if len(strict) == 0 && in.Has("missing required label") {
		return rule.Summary("The usable nodes lack the label that a topology spread constraint has as its topologyKey.")
	}
	if len(strict) == 0 {
		return rule.Summary("Any placement would break a topology spread constraint.")
	}
	const relax = "make the spread a preference with whenUnsatisfiable: ScheduleAnyway."
	constraint := strict[0]
	key := constraint.TopologyKey
	text := rule.Summary("Any placement would skew the topology spread over %s by more than %d.", key, constraint.MaxSkew)
	advice := "Add capacity where there are fewest replicas, or " + relax
	change := map[string]any{"whenUnsatisfiable": core.ScheduleAnyway, "minDomains": nil}
	countsTainted := ptr.Deref(constraint.NodeTaintsPolicy,
		core.NodeInclusionPolicyIgnore) == core.NodeInclusionPolicyIgnore
	switch closed := closedDomains(v, in, key); {
	case in.Has("missing required label"):
		key = likeliestMissing(v, strict)
		text = rule.Summary("The pod must spread over %s, and the usable nodes lack that label.", key)
		advice = "Label the nodes with " + key + ", or " + relax
	case countsTainted && closed != nil:
		text.AddSummary("It counts %s, where taints keep the pod off every node.", words.List(closed, 3))
		advice = "Set nodeTaintsPolicy: Honor on the constraint, so that it counts only nodes that the pod may use."
		change = map[string]any{"nodeTaintsPolicy": core.NodeInclusionPolicyHonor}
	case constraint.MinDomains != nil:
		advice = fmt.Sprintf("Add nodes until there are %d domains, as minDomains asks, or %s", *constraint.MinDomains, relax)
	case countsTainted && in.Fit == nil && len(in.AllTaints) > 0:
		advice += " If only tainted nodes lack replicas, nodeTaintsPolicy: Honor is enough."
	}
	text.Fix = remedy.Advice("%s", advice)
	if v.Template() != nil && canRelax(v.Template(), key) {
		change["topologyKey"] = key
		text.Fix = remedy.Set(advice, remedy.InPod([]any{change}, "topologySpreadConstraints"))
	}
	return text
}

// likeliestMissing picks a key that no node in view has. Every node has a hostname.
func likeliestMissing(v *cluster.View, strict []core.TopologySpreadConstraint) string {
	for _, constraint := range strict {
		if key := constraint.TopologyKey; key != core.LabelHostname && len(v.NodesByLabel()[key]) == 0 {
			return key
		}
	}
	return strict[0].TopologyKey
}

// closedDomains returns the values of a label whose nodes are all tainted against the pod.
// It returns none if some other domain is full, since leaving those out might then not be enough.
func closedDomains(v *cluster.View, in rule.Rejection, key string) []string {
	if in.Fit == nil {
		return nil
	}
	type cacheKey struct {
		*fit.Summary
		key string
	}
	return cluster.Cached(v, cacheKey{in.Fit, key}, func(v *cluster.View) []string { return closedAmong(in.Fit.EveryNode(v), key) })
}

func closedAmong(nodes []fit.Node, key string) []string {
	furthest := map[string]fit.Obstacle{}
	for _, node := range nodes {
		if domain, labelled := node.Node.Labels[key]; labelled && node.Obstacle != fit.NotSelected {
			furthest[domain] = max(furthest[domain], node.Obstacle)
		}
	}
	var closed []string
	for domain, obstacle := range furthest {
		switch obstacle {
		case fit.Tainted, fit.Cordoned, fit.Unhealthy:
			closed = append(closed, domain)
		case fit.NoObstacle:
		default:
			return nil
		}
	}
	return words.SortedSet(closed)
}

// canRelax needs the key to be that of the only strict constraint, since the scheduler does not say which one failed.
// The API also refuses two preferences with one key.
func canRelax(template *core.PodSpec, key string) bool {
	withKey := 0
	for _, constraint := range template.TopologySpreadConstraints {
		if constraint.TopologyKey == key {
			withKey++
		}
	}
	strict := strictConstraints(template)
	return withKey == 1 && len(strict) == 1 && strict[0].TopologyKey == key
}
