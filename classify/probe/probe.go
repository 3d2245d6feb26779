// Package probe holds the rules for probes that fail, and works out whether a probe has killed a container.
package probe

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/podtriage/podtriage/classify/remedy"
	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/cluster"
)

// Kind is how the kubelet's events name a probe.
type Kind string

// The kinds.
const (
	Liveness  Kind = "liveness"
	Readiness Kind = "readiness"
	Startup   Kind = "startup"
)

var kinds = []Kind{Startup, Readiness, Liveness}

// Reports tells whether an Unhealthy event is about this kind of probe.
func (k Kind) Reports(event *cluster.Event) bool { return event.Message.StartsWith(string(k) + " ") }

func (k Kind) field() string { return string(k) + "Probe" }

func (k Kind) in(container *core.Container) *core.Probe {
	switch k {
	case Liveness:
		return container.LivenessProbe
	case Readiness:
		return container.ReadinessProbe
	}
	return container.StartupProbe
}

// probe is one probe of one container, and what its events say.
type probe struct {
	// Probe holds only the defaults when the spec has none.
	core.Probe
	declared  bool
	kind      Kind
	container rule.Container
	spec      *core.Container

	failures cluster.Events
	outcome  outcome
	// event is the failure that gave the outcome.
	event *cluster.Event
}

func probeOf(v *cluster.View, c rule.Container, kind Kind) *probe {
	p := &probe{kind: kind, container: c, spec: c.Spec(v)}
	if declared := kind.in(p.spec); declared != nil {
		p.Probe, p.declared = *declared, true
	}
	p.PeriodSeconds = cmp.Or(p.PeriodSeconds, 10)
	p.TimeoutSeconds = cmp.Or(p.TimeoutSeconds, 1)
	p.FailureThreshold = cmp.Or(p.FailureThreshold, 3)
	p.failures = c.Events(v).Of("Unhealthy").Where(kind.Reports)
	p.weighFailures()
	return p
}

func (p *probe) port() intstr.IntOrString {
	port, _ := cluster.ProbedPort(&p.Probe)
	return port
}

// portNumber resolves a named port. It is zero for an exec probe or an unknown name.
func (p *probe) portNumber() int32 {
	port := p.port()
	if port.Type == intstr.Int {
		return port.IntVal
	}
	for _, declared := range p.spec.Ports {
		if declared.Name == port.StrVal {
			return declared.ContainerPort
		}
	}
	return 0
}

func (p *probe) declares(number int32) bool {
	return slices.ContainsFunc(p.spec.Ports, func(port core.ContainerPort) bool { return port.ContainerPort == number })
}

// host is where the kubelet sends the probe in place of the pod's IP. It is empty for most.
func (p *probe) host() string {
	switch {
	case p.HTTPGet != nil:
		return p.HTTPGet.Host
	case p.TCPSocket != nil:
		return p.TCPSocket.Host
	}
	return ""
}

// handler is the field that holds a host.
func (p *probe) handler() string {
	if p.HTTPGet != nil {
		return "httpGet"
	}
	return "tcpSocket"
}

// path is empty unless it is an HTTP probe.
func (p *probe) path() string {
	if p.HTTPGet == nil {
		return ""
	}
	return p.HTTPGet.Path
}

// says reports whether the failure that gave the outcome matches any of the patterns.
func (p *probe) says(patterns ...string) bool {
	return p.event != nil && p.event.Message.Mentions(patterns...)
}

// undeclaredPort holds when the container declares ports and the probe's is not one.
func (p *probe) undeclaredPort() bool {
	return p.portNumber() != 0 && len(p.spec.Ports) > 0 && !p.declares(p.portNumber())
}

// onlyTCPPort returns the port if the container declares exactly one, and otherwise zero.
func (p *probe) onlyTCPPort(v *cluster.View) int32 {
	numbers := p.container.TCPPorts(v)
	if len(numbers) != 1 {
		return 0
	}
	return numbers[0]
}

func seconds[T int32 | int64](n T) time.Duration { return time.Duration(n) * time.Second }

// attempts is how long the probe may fail before it counts as failed.
func (p *probe) attempts() time.Duration {
	return time.Duration(p.FailureThreshold) * seconds(p.PeriodSeconds)
}

// budget is how long the probe lets a container fail from its start.
func (p *probe) budget() time.Duration { return seconds(p.InitialDelaySeconds) + p.attempts() }

// title begins a sentence about the probe.
func (p *probe) title() string { return fmt.Sprintf("The %s probe of %s", p.kind, p.container) }

// target words what the probe checks.
func (p *probe) target() string {
	port := p.port()
	switch {
	case p.HTTPGet != nil:
		return cmp.Or(p.HTTPGet.Path, "/") + " on port " + port.String()
	case p.Exec != nil || !p.declared:
		return "its check"
	}
	return "port " + port.String()
}

// set changes a field of the probe.
func (p *probe) set(value any, path ...string) remedy.Field {
	return remedy.InContainer(p.container.Name, value, append([]string{p.kind.field()}, path...)...)
}

// readLog prints the log of the run in which the probe failed.
func (p *probe) readLog(v *cluster.View, text string) remedy.Plan {
	if p.kind == Readiness {
		return remedy.Steps(p.container.ReadLog(v, text))
	}
	return p.container.ReadCrashLog(v, text)
}
