package probe

import (
	"fmt"
	"slices"
	"time"

	networking "k8s.io/api/networking/v1"

	"github.com/podtriage/podtriage/classify/remedy"
	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/classify/words"
	"github.com/podtriage/podtriage/cluster"
)

// severalOthers is how many other workloads must have the same trouble before it is unlikely to be each one's own.
const severalOthers = 2

// explainSilence looks outside the app for why a probe gets no answer. It reports whether it has set the fix.
func (f Failure) explainSilence(v *cluster.View, text *rule.Text) bool {
	pod := f.container.Pod
	node := words.NodeOf(pod)
	onNode, inNamespace := silentPodsBeside(v, pod), silentPodsIn(v, pod.Namespace())
	elsewhere := func(other silentPod) bool { return other.NodeName() != pod.NodeName() && f.failsWith(other) }
	onOneNode := !slices.ContainsFunc(inNamespace, elsewhere)
	// A policy stops no command, and lets no probe pass for a while.
	mayBeDropped := f.Exec == nil && f.failsFromStart(v)
	switch {
	case f.failsWithSeveral(onNode) && onOneNode && (!mayBeDropped || f.pointsToNode(v, onNode)):
		text.AddSummary("The probes of other workloads on %s get none either, so the node is the likely cause.", node)
		text.Fix = inspectNode(pod)
	case f.failsWithSeveral(inNamespace) && mayBeDropped:
		text.AddSummary("The probes of other workloads in this namespace get none either, " +
			"so something probably drops them.")
		text.Fix = f.inspectPolicies(v)
		if onOneNode {
			text.AddSummary("They all run on %s.", node)
			text.Fix.AddSentence("If a pod passes on another node, this node is at fault: drain and reboot it.")
		}
	case f.outcome == dropped && mayBeDropped, f.says(noRoute...):
		text.AddSummary("Not even the connection is made, so the packets are probably lost on their way from %s.", node)
		text.Fix = f.inspectPolicies(v)
	default:
		return false
	}
	return true
}

// pointsToNode holds when no policy of the namespace would do: pods of others fail beside it, or a replica passes elsewhere.
func (f Failure) pointsToNode(v *cluster.View, beside []silentPod) bool {
	foreign := func(other silentPod) bool {
		return other.Namespace() != f.container.Pod.Namespace() && f.failsWith(other)
	}
	return slices.ContainsFunc(beside, foreign) || f.passesOnReplica(v)
}

func inspectNode(pod *cluster.Pod) remedy.Plan {
	advice := "Check the node for exhausted CPU, memory or disk I/O, and its network plugin's pod and firewall. " +
		"Cordon it and delete one of the pods: if that is well on another node, drain this one, " +
		"and reboot or replace it. If it fails there too, look for a NetworkPolicy or firewall."
	return remedy.Steps(remedy.Inspect(advice, remedy.Kubectl("describe", "node/"+pod.NodeName())))
}

// inspectPolicies changes nothing, since most network plugins let a node's own probes through whatever the policies say.
func (f Failure) inspectPolicies(v *cluster.View) remedy.Plan {
	pod := f.container.Pod
	suspect := "a NetworkPolicy"
	if names := isolatingPolicies(v, pod); names != nil {
		suspect = "NetworkPolicy " + words.List(names, 3)
	}
	advice := fmt.Sprintf("Try %s through a port-forward, which bypasses the network. If the app answers at once, "+
		"%s, a firewall or a security group drops the kubelet's probes: allow the nodes' addresses to that port, "+
		"and check the network plugin on %s. If it is slow there too, check the load of the node, "+
		"and raise timeoutSeconds.",
		f.target(), suspect, words.NodeOf(pod))
	return remedy.Steps(remedy.Inspect(advice, remedy.KubectlIn(pod.Namespace(), "describe", "networkpolicies")))
}

// isolatingPolicies names those that limit what may reach the pod.
func isolatingPolicies(v *cluster.View, pod *cluster.Pod) (names []string) {
	for _, policy := range v.PoliciesOf(pod) {
		types := policy.Spec.PolicyTypes
		limitsIngress := len(types) == 0 || slices.Contains(types, networking.PolicyTypeIngress)
		if limitsIngress {
			names = append(names, policy.Name)
		}
	}
	return names
}

// silentPod is one whose probes have lately got no answer.
type silentPod struct {
	*cluster.Pod
	last cluster.Time
}

var silences = slices.Concat(noRoute, []string{"deadline exceeded", "client.timeout", "i/o timeout", "timed out"})

func silentPods(v *cluster.View, pods []*cluster.Pod) (silent []silentPod) {
	hasRestarted := func(c cluster.Container) bool { return c.Restarts > 0 }
	for _, pod := range pods {
		isWell := pod.Ready && !slices.ContainsFunc(pod.Containers, hasRestarted)
		if isWell || !pod.Active() {
			continue
		}
		if last := v.PodEvents(pod).Of("Unhealthy").Mentioning(silences...).Last(); last != 0 {
			silent = append(silent, silentPod{pod, last})
		}
	}
	return silent
}

type silentPodsKey struct{ namespace, node string }

// silentPodsIn is cached, since in a storm every workload of the namespace asks.
func silentPodsIn(v *cluster.View, namespace string) []silentPod {
	return cluster.Cached(v, silentPodsKey{namespace: namespace}, func(v *cluster.View) []silentPod {
		return silentPods(v, slices.Collect(v.PodsIn(namespace)))
	})
}

func silentPodsBeside(v *cluster.View, pod *cluster.Pod) []silentPod {
	return cluster.Cached(v, silentPodsKey{node: pod.NodeName()}, func(v *cluster.View) []silentPod {
		return silentPods(v, v.PodsBeside(pod))
	})
}

// failsWith holds for a pod of another workload that went unanswered at about the same time.
func (f Failure) failsWith(other silentPod) bool {
	const together = 15 * time.Minute
	return other.Owner.Root() != f.container.Pod.Owner.Root() && other.last.Sub(f.failures.Last()).Abs() <= together
}

func (f Failure) failsWithSeveral(pods []silentPod) bool {
	workloads := map[*cluster.Owner]bool{}
	for _, pod := range pods {
		if f.failsWith(pod) {
			workloads[pod.Owner.Root()] = true
		}
		if len(workloads) == severalOthers {
			return true
		}
	}
	return false
}
