package reach

import (
	"cmp"

	core "k8s.io/api/core/v1"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify/remedy"
	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/cluster"
)

// ResolverWrong is a pod that cannot resolve a Service that exists, because it does not ask the cluster's DNS.
var ResolverWrong = rule.Rule[Connection]{ID: cause.DependencyDNS, Match: matchResolver}

func dnsPolicyOf(v *cluster.View, pod *cluster.Pod) core.DNSPolicy {
	type key struct{ *cluster.Setup }
	setup := pod.Setup()
	if setup == nil {
		return core.DNSClusterFirst
	}
	return cluster.Cached(v, key{setup}, func(*cluster.View) core.DNSPolicy {
		return cmp.Or(setup.Decode().DNSPolicy, core.DNSClusterFirst)
	})
}

func usesClusterDNS(v *cluster.View, pod *cluster.Pod) bool {
	policy := dnsPolicyOf(v, pod)
	// On the host's network, ClusterFirst falls back to the node's resolver.
	return policy == core.DNSClusterFirstWithHostNet || (policy == core.DNSClusterFirst && !v.PodSpec(pod.Spec).HostNetwork)
}

func matchResolver(v *cluster.View, c Connection) *rule.Result {
	pod := c.Symptom.Pod
	if c.Service == nil || c.ToDNS || (c.Logged && !c.failsToResolve()) || usesClusterDNS(v, pod) {
		return nil
	}
	policy := dnsPolicyOf(v, pod)
	// Under None the pod may name the cluster's DNS itself, so only its log can tell.
	if !c.Logged && (policy == core.DNSNone || c.isBystander(v)) {
		return nil
	}
	return c.explained(func(text *rule.Text) {
		right, why := core.DNSClusterFirst, "dnsPolicy "+string(policy)
		if v.PodSpec(pod.Spec).HostNetwork {
			right, why = core.DNSClusterFirstWithHostNet, why+" on the host's network"
		}
		text.AddSummary("With %s the pod does not ask the cluster's DNS, so it cannot resolve %s.", why, c.name())
		text.Fix = remedy.Set("Have it ask the cluster's DNS.", remedy.InPod(right, "dnsPolicy"))
	})
}
