package classify

import (
	"regexp"
	"slices"
	"strings"
	"time"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/podtriage/podtriage/cluster"
)

// probeKind is how the kubelet's events name a probe.
type probeKind string

const (
	liveness  probeKind = "liveness"
	readiness probeKind = "readiness"
	startup   probeKind = "startup"
)

// outcome is how a probe failed.
type outcome int

// The outcomes, from least to most telling.
const (
	noEvidence outcome = iota
	containerGone
	refused
	timedOut
	unhealthy
	notFound
	wrongScheme
	unknownPortName
	noCommand
)

// neverRuns holds when the probe cannot even be attempted.
func (o outcome) neverRuns() bool { return o >= unknownPortName }

// kubeletOutcomes are worded by the kubelet or the runtime, for any kind of probe.
var kubeletOutcomes = rules[outcome]{
	when(containerGone, "container is in container_exited", "cannot exec in a stopped", "container is not running", "container not running", "container is not created or running",
		"no running task", "no such container", "failed to load task", "cannot exec in a deleted", "container is stopping"),
	when(noCommand, "executable file*not found", "exec: *no such file or directory", "exec: *permission denied", "exec container process*no such file", "exec /*: no such file"),
	when(unknownPortName, "strconv.atoi", "errored*port*not found"),
	when(timedOut, "command*timed out", "failed to exec in container: timeout", "deadlineexceeded", "command timed out"),
}

var networkOutcomes = rules[outcome]{
	when(wrongScheme, "http response to https client", "http request to an https server", "does not look like a tls handshake", "malformed http response*x15", "malformed http response*x16"),
	when(notFound, "statuscode: 404"),
	when(unhealthy, "statuscode: "),
	when(refused, "connection refused", "actively refused", "failed to connect service"),
	when(timedOut, "deadline exceeded", "client.timeout", "i/o timeout", "timeout:", "handshake timeout"),
}

// execOutcomes read a script's own output, in which a 404 or a timeout is the app's business.
var execOutcomes = rules[outcome]{
	when(noCommand, "command not found", "sh: *: not found"),
	when(refused, "connection refused"),
}

var (
	httpStatus   = regexp.MustCompile(`HTTP probe failed with statuscode: (\d{3})`)
	commonProbes = regexp.MustCompile(`\b(curl|wget|nc|bash|sh|ps|pgrep|pidof|cat|grpc[_-]health[_-]probe|pg_isready|redis-cli|mysqladmin|mongo|mongosh)\\*"?:`)
)

// probe is one probe of one container, and what its events say.
type probe struct {
	// Probe is empty when the spec has none.
	core.Probe
	kind      probeKind
	container *core.Container
	declared  bool
	failures  events
	outcome   outcome
	// event is the failure that gave the outcome.
	event *cluster.Event
}

func (q *inquiry) probe(c container, kind probeKind) *probe {
	spec := q.containerSpec(c)
	p := &probe{kind: kind, container: spec}
	if declared := map[probeKind]*core.Probe{liveness: spec.LivenessProbe, readiness: spec.ReadinessProbe, startup: spec.StartupProbe}[kind]; declared != nil {
		p.Probe, p.declared = *declared, true
	}
	for field, fallback := range map[*int32]int32{&p.PeriodSeconds: 10, &p.TimeoutSeconds: 1, &p.FailureThreshold: 3} {
		if *field == 0 {
			*field = fallback
		}
	}
	p.failures = q.containerEvents(c).of("Unhealthy").where(func(e *cluster.Event) bool { return kindOf(e) == kind })
	p.weigh()
	return p
}

func kindOf(event *cluster.Event) probeKind {
	first, _, _ := strings.Cut(event.Message, " ")
	return probeKind(strings.ToLower(first))
}

// weigh picks the outcome that best describes the failures. Every restart brings a few refused connections,
// and every busy moment a timeout, so an answer from the app counts for more unless it is long past.
func (p *probe) weigh() {
	const longPast = 10 * time.Minute
	var best int64
	for _, event := range p.failures.since(p.failures.last().Add(-longPast)) {
		outcome := p.read(event.Message)
		weight := int64(event.Count) * [...]int64{containerGone: 0, refused: 1, timedOut: 2, unhealthy: 3, notFound: 4, wrongScheme: 4, unknownPortName: 9, noCommand: 9}[outcome]
		if weight > best {
			best, p.outcome, p.event = weight, outcome, event
		}
	}
}

func (p *probe) read(text string) outcome {
	plain := withoutQuotedNames(text)
	if outcome, found := kubeletOutcomes.match(plain); found {
		return outcome
	}
	if p.Exec != nil {
		return execOutcomes.matchOr(plain, unhealthy)
	}
	outcome := networkOutcomes.matchOr(plain, unhealthy)
	if p.HTTPGet == nil || p.HTTPGet.Scheme == core.URISchemeHTTPS {
		return outcome
	}
	// A TLS server answers plain HTTP with 400, and an https URL can only come from a redirect.
	tlsPort := slices.Contains([]int32{443, 6443, 8443, 9443}, p.portNumber()) || strings.Contains(p.port().StrVal, "https")
	if mentions(text, "get https://", `get "https://`) || tlsPort && mentions(text, "statuscode: 400", ": eof", "connection reset") {
		return wrongScheme
	}
	return outcome
}

func (p *probe) port() intstr.IntOrString {
	switch {
	case p.HTTPGet != nil:
		return p.HTTPGet.Port
	case p.TCPSocket != nil:
		return p.TCPSocket.Port
	case p.GRPC != nil:
		return intstr.FromInt32(p.GRPC.Port)
	}
	return intstr.IntOrString{}
}

// portNumber resolves a named port. It is zero for an exec probe or an unknown name.
func (p *probe) portNumber() int32 {
	port := p.port()
	if port.Type == intstr.Int {
		return port.IntVal
	}
	for _, declared := range p.container.Ports {
		if declared.Name == port.StrVal {
			return declared.ContainerPort
		}
	}
	return 0
}

// undeclaredPort holds when the container declares ports and the probe's is not one.
func (p *probe) undeclaredPort() bool {
	number := p.portNumber()
	return number != 0 && len(p.container.Ports) > 0 &&
		!slices.ContainsFunc(p.container.Ports, func(port core.ContainerPort) bool { return port.ContainerPort == number })
}

func seconds[T int32 | int64](n T) time.Duration { return time.Duration(n) * time.Second }

// budget is how long the probe lets a container fail from its start.
func (p *probe) budget() time.Duration {
	return seconds(p.InitialDelaySeconds) + time.Duration(p.FailureThreshold)*seconds(p.PeriodSeconds)
}

// earliestKill is the shortest run that the probe can end: its first attempt may come at once.
func (p *probe) earliestKill() time.Duration {
	return p.budget() - seconds(p.PeriodSeconds) - 2*time.Second
}
