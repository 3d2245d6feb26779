package service

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify/remedy"
	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/classify/words"
	"github.com/podtriage/podtriage/cluster"
)

// TargetPortMismatch is a Service that leads to a port or protocol that its pods do not have.
var TargetPortMismatch = rule.Rule[Target]{ID: cause.ServicePortMismatch, Match: matchTargetPort}

// ports is what a pod's spec says of where it listens.
type ports struct {
	declared []core.ContainerPort
	probed   []int32
}

// sideline is the name of a port that is declared for monitoring, while the main one may well not be.
var sideline = regexp.MustCompile(`metric|prom|health|admin|manage|mgmt|debug|status|monitor|probe|telemetry|jmx|actuator`)

func portsOf(pod *cluster.Pod) ports {
	p := ports{declared: pod.Spec.Ports}
	for _, port := range pod.Spec.ProbedPorts {
		p.probed = append(p.probed, p.resolve(port))
	}
	return p
}

// resolve returns zero for a name that no port has.
func (p ports) resolve(port intstr.IntOrString) int32 {
	for _, declared := range p.declared {
		if port.Type == intstr.String && declared.Name == port.StrVal {
			return declared.ContainerPort
		}
	}
	return port.IntVal
}

// PortOn returns the number on a pod that a port, of a Service or a policy, stands for. It is zero for an unknown name.
func PortOn(pod *cluster.Pod, port intstr.IntOrString) int32 {
	return portsOf(pod).resolve(port)
}

// TargetOf fills in the default, which a manifest may leave out.
func TargetOf(port core.ServicePort) intstr.IntOrString {
	if port.TargetPort == (intstr.IntOrString{}) {
		return intstr.FromInt32(port.Port)
	}
	return port.TargetPort
}

func protocolOf(protocol core.Protocol) core.Protocol { return cmp.Or(protocol, core.ProtocolTCP) }

// has reports whether the pod declares the port with its protocol, or is probed on it.
func (p ports) has(port core.ServicePort) bool {
	number, protocol := p.resolve(TargetOf(port)), protocolOf(port.Protocol)
	isIt := func(c core.ContainerPort) bool {
		return c.ContainerPort == number && protocolOf(c.Protocol) == protocol
	}
	return slices.ContainsFunc(p.declared, isIt) || (protocol == core.ProtocolTCP && number != 0 && slices.Contains(p.probed, number))
}

// portMiss is one port of a Service that leads nowhere.
type portMiss struct {
	index int
	port  core.ServicePort
	// meant are the declared ports that it could lead to instead.
	meant []core.ContainerPort
	// sure is unset where the pod may just not declare the port.
	sure bool
}

func matchTargetPort(v *cluster.View, t Target) *rule.Result {
	if len(t.Backends) != 1 || t.Service.Headless() || podsOf(v, t.Backends[0]).newest == nil {
		return nil
	}
	workload := t.Backends[0]
	p := portsOf(podsOf(v, workload).newest)
	m := firstMiss(t, p)
	if m == nil {
		return nil
	}
	inUse := len(t.clientNames(workload)) > 0 || t.Name == workload.Name
	if !m.sure && !inUse {
		return nil
	}
	return cutOff(v, workload, criticalIf(m.sure && inUse), func() rule.Text { return describeTargetPort(t, p, m) })
}

func firstMiss(t Target, p ports) *portMiss {
	// Charts list ports, as for metrics, that are switched off in the pod. One that works shows that the Service does.
	someWork := slices.ContainsFunc(t.Service.Ports, p.has)
	for i, port := range t.Service.Ports {
		isUsed := slices.ContainsFunc(t.Clients, func(c Client) bool { return c.Port == port.Port })
		hasTwin := slices.ContainsFunc(t.Service.Ports, func(other core.ServicePort) bool { return other.Port == port.Port && p.has(other) })
		if hasTwin || (someWork && !isUsed) || (sideline.MatchString(port.Name) && !isUsed) {
			continue
		}
		if m := missOfPort(t, p, i); m != nil && (m.sure || !someWork) {
			return m
		}
	}
	return nil
}

func missOfPort(t Target, p ports, index int) *portMiss {
	m := &portMiss{index: index, port: t.Service.Ports[index]}
	number := p.resolve(TargetOf(m.port))
	for _, declared := range p.declared {
		if declared.ContainerPort == number {
			if !speaksOnly(t, p, declared) {
				return nil
			}
			m.meant, m.sure = []core.ContainerPort{declared}, true
			return m
		}
		if !sideline.MatchString(declared.Name) && !isReached(t, p, declared) {
			m.meant = append(m.meant, declared)
		}
	}
	if number == 0 {
		m.sure = true
		return m
	}
	if len(m.meant) == 0 {
		return nil
	}
	m.sure = len(m.meant) == 1 && slices.Contains(p.probed, m.meant[0].ContainerPort)
	return m
}

// bothProtocols are the ports of DNS, syslog and StatsD, whose servers often listen on TCP and UDP.
var bothProtocols = []int32{53, 514, 1053, 1514, 5353, 8125, 9125}

// speaksOnly reports whether a port's protocol is really the declared one. TCP is the default, whatever it speaks,
// so that takes a probe or a client's URL.
func speaksOnly(t Target, p ports, declared core.ContainerPort) bool {
	if slices.Contains(bothProtocols, declared.ContainerPort) {
		return false
	}
	usesHTTP := slices.ContainsFunc(t.Clients, func(c Client) bool { return strings.HasPrefix(c.Scheme, "http") })
	return protocolOf(declared.Protocol) != core.ProtocolTCP || usesHTTP || slices.Contains(p.probed, declared.ContainerPort)
}

// isReached reports whether the Service already leads to a declared port.
func isReached(t Target, p ports, declared core.ContainerPort) bool {
	leadsThere := func(port core.ServicePort) bool { return p.resolve(TargetOf(port)) == declared.ContainerPort }
	return slices.ContainsFunc(t.Service.Ports, leadsThere)
}

func describeTargetPort(t Target, p ports, m *portMiss) rule.Text {
	workload, target := t.Backends[0], TargetOf(m.port)
	text := rule.Summary("Service %s sends port %d to targetPort %s/%s, but the pods of %s declare %s.",
		t.Name, m.port.Port, target.String(), protocolOf(m.port.Protocol), Title(workload), p)
	t.addClients(&text, workload)
	text.AddSymptom("Service %s leads to no port of its pods", t.Name)
	if !m.sure || len(m.meant) != 1 {
		check := "Check which port the program listens on, and set the Service's targetPort and protocol to that."
		if !m.sure {
			check = mayListenAnyway + check
		}
		text.Fix = remedy.Steps(remedy.Inspect(check, remedy.KubectlIn(t.Namespace, "describe", remedy.Object(t.Ref))))
		return text
	}
	meant, at := m.meant[0], fmt.Sprint("/spec/ports/", m.index)
	// The test keeps the position from meaning another port by then.
	patch := remedy.JSONAt([]map[string]any{
		{"op": "test", "path": at + "/port", "value": m.port.Port},
		{"op": "add", "path": at + "/targetPort", "value": meant.ContainerPort},
		{"op": "add", "path": at + "/protocol", "value": protocolOf(meant.Protocol)},
	})
	advice := fmt.Sprintf("Send port %d to targetPort %d, protocol %s.", m.port.Port, meant.ContainerPort, protocolOf(meant.Protocol))
	text.Fix = remedy.Steps(t.patch(advice, "spec.ports", "json", patch))
	return text
}

func (p ports) String() string {
	if len(p.declared) == 0 {
		return "no port"
	}
	names := make([]string, len(p.declared))
	for i, port := range p.declared {
		names[i] = strconv.Itoa(int(port.ContainerPort)) + "/" + string(protocolOf(port.Protocol))
		if port.Name != "" {
			names[i] += " (" + port.Name + ")"
		}
	}
	return words.List(names, 4)
}
