package fit

import (
	"slices"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/utils/ptr"

	"github.com/podtriage/podtriage/cluster"
)

// The scheduler's reasons for the rules that depend on other pods.
const (
	reasonSpread      = "node(s) didn't match pod topology spread constraints"
	reasonSpreadLabel = reasonSpread + " (missing required label)"
	reasonAffinity    = "node(s) didn't match pod affinity rules"
	reasonAnti        = "node(s) didn't match pod anti-affinity rules"
	reasonOthersAnti  = "node(s) didn't satisfy existing pods anti-affinity rules"
)

// domain is the nodes that share one value of a label.
type domain struct{ key, value string }

func domainOf(info *cluster.NodeInfo, key string) (domain, bool) {
	value, labelled := info.Node.Labels[key]
	return domain{key, value}, labelled
}

// term is a required pod affinity or anti-affinity, ready to match pods.
type term struct {
	key        string
	pods       labels.Selector
	namespaces []string
	// labelled selects further namespaces. It may be nil.
	labelled labels.Selector
}

func termsOf(written []core.PodAffinityTerm, namespace string, own labels.Labels) []term {
	terms := make([]term, len(written))
	for i, each := range written {
		pods := withKeys(cluster.ParseSelector(each.LabelSelector), selection.In, each.MatchLabelKeys, own)
		terms[i] = term{key: each.TopologyKey, pods: withKeys(pods, selection.NotIn, each.MismatchLabelKeys, own), namespaces: each.Namespaces}
		if each.NamespaceSelector != nil {
			terms[i].labelled = cluster.ParseSelector(each.NamespaceSelector)
		} else if len(each.Namespaces) == 0 {
			terms[i].namespaces = []string{namespace}
		}
	}
	return terms
}

// withKeys narrows a selector by the pod's own values of some labels.
func withKeys(selector labels.Selector, operator selection.Operator, keys []string, own labels.Labels) labels.Selector {
	for _, key := range keys {
		requirement, err := labels.NewRequirement(key, operator, []string{own.Get(key)})
		if err == nil && own.Has(key) {
			selector = selector.Add(*requirement)
		}
	}
	return selector
}

func (t *term) matches(v *cluster.View, namespace string, pod labels.Labels) bool {
	if slices.Contains(t.namespaces, namespace) {
		return t.pods.Matches(pod)
	}
	if t.labelled == nil || !t.pods.Matches(pod) {
		return false
	}
	if namespaceLabels, inView := v.NamespaceLabels(namespace); inView {
		return t.labelled.Matches(namespaceLabels)
	}
	return t.labelled.Matches(labels.Set{core.LabelMetadataName: namespace})
}

func requiredTerms(spec *core.PodSpec) (near, away []core.PodAffinityTerm) {
	affinity := ptr.Deref(spec.Affinity, core.Affinity{})
	return ptr.Deref(affinity.PodAffinity, core.PodAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution,
		ptr.Deref(affinity.PodAntiAffinity, core.PodAntiAffinity{}).RequiredDuringSchedulingIgnoredDuringExecution
}

// neighbours is what the placed pods mean for one more.
type neighbours struct {
	near, away []term
	// wanted, shunned and barred are the domains with a pod that it must be near, must avoid, or that avoids it.
	wanted, shunned, barred map[domain]bool
	// isFirst means that it is the first of a group whose pods must be near each other.
	isFirst bool
	spreads []spread
}

func (s *Scheduler) neighboursOf(v *cluster.View, pod *cluster.Pod, p *Placement) *neighbours {
	namespace := pod.Namespace()
	near, away := requiredTerms(v.PodSpec(pod.Spec))
	n := &neighbours{
		near: termsOf(near, namespace, pod.Labels), away: termsOf(away, namespace, pod.Labels),
		wanted: map[domain]bool{}, shunned: map[domain]bool{}, barred: map[domain]bool{}, spreads: spreadsOf(v, pod, p),
	}
	if s.placing != pod.Owner {
		s.placing, s.related = pod.Owner, s.relatedTo(v, pod, n)
	}
	for owner := range s.related {
		for _, other := range owner.Pods {
			info := v.NodeNamed(other.NodeName())
			if info == nil || other.Finished() {
				continue
			}
			n.add(v, info, other)
			for _, t := range s.antiAffinityOf(other) {
				if t.matches(v, namespace, pod.Labels) {
					mark(n.barred, info, t.key)
				}
			}
		}
	}
	for i := range n.spreads {
		n.spreads[i].settle()
	}
	n.isFirst = len(n.wanted) == 0 && n.wants(v, pod)
	return n
}

// relatedTo finds the owners whose pods can matter to a pod and to its replicas, so that those need not search the cluster again.
func (s *Scheduler) relatedTo(v *cluster.View, pod *cluster.Pod, n *neighbours) map[*cluster.Owner]bool {
	own := slices.Concat(n.near, n.away)
	for _, each := range n.spreads {
		own = append(own, each.term)
	}
	related := map[*cluster.Owner]bool{pod.Owner: true}
	for workload := range v.Workloads() {
		for owner := range workload.Tree() {
			var last *cluster.Traits
			for _, other := range owner.Pods {
				// Replicas with the same traits give the same answer.
				if other.Traits != last && (anyMatches(v, own, other) || anyMatches(v, s.antiAffinityOf(other), pod)) {
					related[owner] = true
				}
				last = other.Traits
			}
		}
	}
	return related
}

func anyMatches(v *cluster.View, terms []term, pod *cluster.Pod) bool {
	return slices.ContainsFunc(terms, func(t term) bool { return t.matches(v, pod.Namespace(), pod.Labels) })
}

func mark(domains map[domain]bool, info *cluster.NodeInfo, key string) {
	if d, labelled := domainOf(info, key); labelled {
		domains[d] = true
	}
}

// wants holds for a pod that matches all terms of the affinity. The scheduler counts no other.
func (n *neighbours) wants(v *cluster.View, other *cluster.Pod) bool {
	for i := range n.near {
		if !n.near[i].matches(v, other.Namespace(), other.Labels) {
			return false
		}
	}
	return true
}

func (n *neighbours) add(v *cluster.View, info *cluster.NodeInfo, other *cluster.Pod) {
	if n.wants(v, other) {
		for _, t := range n.near {
			mark(n.wanted, info, t.key)
		}
	}
	for _, t := range n.away {
		if t.matches(v, other.Namespace(), other.Labels) {
			mark(n.shunned, info, t.key)
		}
	}
	for i := range n.spreads {
		n.spreads[i].add(v, info, other)
	}
}

// reasonAgainst is empty if the other pods allow the node.
func (n *neighbours) reasonAgainst(info *cluster.NodeInfo) string {
	for i := range n.spreads {
		if reason := n.spreads[i].reasonAgainst(info); reason != "" {
			return reason
		}
	}
	for _, t := range n.near {
		d, labelled := domainOf(info, t.key)
		satisfied := n.wanted[d] || n.isFirst
		if !labelled || !satisfied {
			return reasonAffinity
		}
	}
	for _, t := range n.away {
		if d, labelled := domainOf(info, t.key); labelled && n.shunned[d] {
			return reasonAnti
		}
	}
	if len(n.barred) == 0 {
		return ""
	}
	for key, value := range info.Node.Labels {
		if n.barred[domain{key, value}] {
			return reasonOthersAnti
		}
	}
	return ""
}
