package reach

import (
	"cmp"
	"fmt"
	"slices"

	core "k8s.io/api/core/v1"
	networking "k8s.io/api/networking/v1"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify/remedy"
	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/classify/service"
	"github.com/podtriage/podtriage/classify/words"
	"github.com/podtriage/podtriage/cluster"
)

// PolicyBlocks is a connection that fails, and that the NetworkPolicies on one of its sides do not allow.
var PolicyBlocks = rule.Rule[Connection]{ID: cause.NetworkPolicyBlocks, Match: matchPolicy}

// flow is a connection from pod to pod.
type flow struct {
	v        *cluster.View
	from, to *cluster.Pod
	// port is the one on the receiving pod.
	port     int32
	protocol core.Protocol
}

// block is the side that does not allow a flow.
type block struct {
	flow
	direction networking.PolicyType
	policies  []string
}

func matchPolicy(v *cluster.View, c Connection) *rule.Result {
	// An init container that never ends and names one Service is waiting for it.
	isFailing := c.Logged || (c.Symptom.Cause == cause.InitContainerStuck && c.Symptom.Logged == nil)
	gotAnswer := c.Logged && c.Symptom.Logged.Cause == cause.DependencyError
	if !isFailing || gotAnswer || c.failsToResolve() != c.ToDNS {
		return nil
	}
	b := c.block(v)
	if b == nil {
		return nil
	}
	return c.explained(func(text *rule.Text) {
		text.AddSummary("%s is up, but %s.", words.Capitalized(c.name()), b)
		text.Fix, text.Shared = b.fix(), nil
	})
}

// block returns nil if the connection is allowed, or if anything about it is unknown.
func (c Connection) block(v *cluster.View) *block {
	f := flow{v: v, from: c.Symptom.Pod, to: c.Endpoints.Serving, protocol: core.ProtocolTCP}
	if c.ToDNS {
		f.protocol = core.ProtocolUDP
	}
	// How policies treat a pod on the host's network is up to the network plugin.
	if f.to == nil || v.PodSpec(f.from.Spec).HostNetwork || v.PodSpec(f.to.Spec).HostNetwork {
		return nil
	}
	if c.Service.Headless() {
		f.port = c.Client.Port
	}
	for _, port := range c.Service.Ports {
		if port.Port == c.Client.Port || (c.Client.Port == 0 && len(c.Service.Ports) == 1) {
			f.port = cmp.Or(f.port, service.PortOn(f.to, service.TargetOf(port)))
		}
	}
	if f.port == 0 {
		return nil
	}
	return cmp.Or(f.blockedOn(networking.PolicyTypeEgress, f.from, f.to), f.blockedOn(networking.PolicyTypeIngress, f.to, f.from))
}

// blockedOn looks at one side. A pod that any policy selects allows only what some policy does.
func (f flow) blockedOn(direction networking.PolicyType, own, peer *cluster.Pod) *block {
	var isolating []string
	for _, policy := range f.v.PoliciesOf(own) {
		if !governs(&policy.Spec, direction) {
			continue
		}
		for _, allowed := range rulesOf(&policy.Spec, direction) {
			if f.matchesPort(allowed.Ports) && f.matchesPeer(allowed.From, own.Namespace(), peer) {
				return nil
			}
		}
		isolating = append(isolating, policy.Name)
	}
	if isolating == nil {
		return nil
	}
	return &block{f, direction, isolating}
}

func governs(spec *networking.NetworkPolicySpec, direction networking.PolicyType) bool {
	if len(spec.PolicyTypes) == 0 {
		return direction == networking.PolicyTypeIngress || len(spec.Egress) > 0
	}
	return slices.Contains(spec.PolicyTypes, direction)
}

// rulesOf gives the rules of either direction in one form.
func rulesOf(spec *networking.NetworkPolicySpec, direction networking.PolicyType) []networking.NetworkPolicyIngressRule {
	if direction == networking.PolicyTypeIngress {
		return spec.Ingress
	}
	rules := make([]networking.NetworkPolicyIngressRule, len(spec.Egress))
	for i, egress := range spec.Egress {
		rules[i] = networking.NetworkPolicyIngressRule{Ports: egress.Ports, From: egress.To}
	}
	return rules
}

func (f flow) matchesPort(ports []networking.NetworkPolicyPort) bool {
	return len(ports) == 0 || slices.ContainsFunc(ports, func(port networking.NetworkPolicyPort) bool {
		if *cmp.Or(port.Protocol, new(core.ProtocolTCP)) != f.protocol {
			return false
		}
		if port.Port == nil {
			return true
		}
		first := service.PortOn(f.to, *port.Port)
		return f.port >= first && f.port <= *cmp.Or(port.EndPort, &first)
	})
}

// matchesPeer takes what it cannot check, a range of addresses or a namespace out of view, to match.
func (f flow) matchesPeer(peers []networking.NetworkPolicyPeer, policyNamespace string, pod *cluster.Pod) bool {
	return len(peers) == 0 || slices.ContainsFunc(peers, func(peer networking.NetworkPolicyPeer) bool {
		switch {
		case peer.IPBlock != nil:
			return true
		case peer.PodSelector != nil && !f.v.Selector(peer.PodSelector).Matches(pod.Labels):
			return false
		case peer.NamespaceSelector == nil:
			return pod.Namespace() == policyNamespace
		}
		labels, inView := f.v.NamespaceLabels(pod.Namespace())
		return !inView || f.v.Selector(peer.NamespaceSelector).Matches(labels)
	})
}

func (b *block) String() string {
	policies := "NetworkPolicy " + words.List(b.policies, 3)
	if b.direction == networking.PolicyTypeEgress {
		return fmt.Sprintf("%s in namespace %s allows no egress to it on port %d/%s", policies, b.from.Namespace(), b.port, b.protocol)
	}
	return fmt.Sprintf("%s in namespace %s allows it no ingress from this workload on port %d/%s", policies, b.to.Namespace(), b.port, b.protocol)
}

// fix has no command that changes anything, since the policy may be meant.
func (b *block) fix() remedy.Plan {
	own, peer, rule := b.to, b.from, "an ingress rule from"
	if b.direction == networking.PolicyTypeEgress {
		own, peer, rule = b.from, b.to, "an egress rule to"
	}
	text := fmt.Sprintf("If the connection is meant to be allowed, add %s the pods of %s in namespace %s, for port %d/%s.",
		rule, service.Title(peer.Owner.Root()), peer.Namespace(), b.port, b.protocol)
	return remedy.Steps(remedy.Inspect(text, remedy.KubectlIn(own.Namespace(), "describe", "networkpolicy/"+b.policies[0])))
}
