package classify

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	core "k8s.io/api/core/v1"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/cluster"
)

func tellProbe(s *story, c container, p *probe) {
	if p.event != nil {
		s.quote("Probe", p.event.Message)
		s.note("The %s probe has failed %s.", p.kind, plural(int(p.failures.count()), "time"))
	}
	the, field := "The "+string(p.kind)+" probe of "+c.String(), string(p.kind)+"Probe"
	switch s.Cause {
	case cause.ProbeTooEarly:
		tellTooEarly(s, c, p)
	case cause.ProbeWrongPort:
		tellWrongPort(s, c, p, the)
	case cause.ProbeWrongPath:
		s.say("%s gets 404 from %s.", the, p.target())
		if other := p.otherPath(); other != "" {
			s.advise("Use %s, as the container's other probe does.", other)
			s.patchContainer(c.Name, other, field, "httpGet", "path")
		} else {
			s.advise("Set %s.httpGet.path to the app's health endpoint.", field)
			s.patchContainer(c.Name, blank, field, "httpGet", "path")
			s.fillFrom("HEALTH_PATH", "the path")
		}
	case cause.ProbeWrongScheme:
		tellWrongScheme(s, c, p, the)
	case cause.ProbeTimeout:
		raised := max(3*p.TimeoutSeconds, 10)
		s.say("%s gets no answer from %s within its timeout of %ds.", the, p.target(), p.TimeoutSeconds)
		s.advise("Raise timeoutSeconds to %d.", raised)
		if limit := p.container.Resources.Limits.Cpu(); !limit.IsZero() {
			s.advise("If it stays slow, check for throttling at the CPU limit of %s.", limit)
		}
		s.patchContainer(c.Name, raised, field, "timeoutSeconds")
	case cause.ProbeCommandMissing:
		s.say("%s runs %s, which cannot be found or run in image %s.", the, p.missingCommand(), p.container.Image)
		if ports := p.container.Ports; len(ports) > 0 && p.Exec != nil {
			s.advise("Add the command to the image, or have the kubelet check port %d itself.", ports[0].ContainerPort)
			s.patchContainer(c.Name, map[string]any{"exec": nil, "tcpSocket": map[string]any{"port": ports[0].ContainerPort}}, field)
		}
	case cause.LivenessFailing:
		s.say("%s fails%s, so the kubelet kills the container%s.", the, p.how(), after(c.Exit))
		if p.kind == startup {
			s.advise("If the app needs more than %s to start, raise failureThreshold. Its log shows how far it gets:", span(p.budget()))
		} else {
			s.advise("Read the log for why the app turns unhealthy, and keep its dependencies out of this check:")
		}
		s.offerLog(c.Name)
	default:
		s.say("%s fails%s, so the pod gets no traffic.", the, p.how())
		s.advise("Read the log, and restore what the check depends on:")
		s.Log = cause.LatestLog
		s.offerLog(c.Name)
	}
}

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

// how words the failure without quoting the probe's output.
func (p *probe) how() string {
	switch {
	case p.event == nil:
		return ""
	case p.outcome == refused && p.Exec == nil:
		return " because nothing listens at " + p.target()
	case p.HTTPGet != nil && capture(httpStatus, p.event.Message) != "":
		return " with HTTP " + capture(httpStatus, p.event.Message) + " from " + p.target()
	}
	return ""
}

func (p *probe) otherPath() string {
	for _, other := range []*core.Probe{p.container.ReadinessProbe, p.container.LivenessProbe, p.container.StartupProbe} {
		if other != nil && other.HTTPGet != nil && p.HTTPGet != nil && other.HTTPGet.Port == p.HTTPGet.Port && other.HTTPGet.Path != p.HTTPGet.Path {
			return other.HTTPGet.Path
		}
	}
	return ""
}

// missingCommand names only the probe's own program or a well-known tool: the output could hold anything.
func (p *probe) missingCommand() string {
	if p.Exec != nil && len(p.Exec.Command) > 0 && mentions(p.event.Message, "exec failed", "executable file", "unable to start") {
		return p.Exec.Command[0]
	}
	return cmp.Or(capture(commonProbes, afterLast(p.event.Message, "sh: ")), "a command")
}

func tellWrongPort(s *story, c container, p *probe, the string) {
	var declared []string
	for _, port := range p.container.Ports {
		declared = append(declared, strconv.Itoa(int(port.ContainerPort)))
	}
	port := p.port()
	if p.outcome == unknownPortName {
		s.say("%s names port %s, but the container has no port of that name.", the, port.String())
	} else {
		s.say("%s is refused on port %s, and the container declares only %s.", the, port.String(), list(declared, 5))
	}
	if len(declared) == 0 || !p.declared {
		return
	}
	i := max(slices.IndexFunc(p.container.Ports, func(port core.ContainerPort) bool { return mentions(port.Name, "health", "probe") }), 0)
	handler := map[bool]string{true: "httpGet", false: "tcpSocket"}[p.HTTPGet != nil]
	if p.GRPC != nil {
		handler = "grpc"
	}
	s.advise("Point the probe at port %s.", declared[i])
	s.patchContainer(c.Name, p.container.Ports[i].ContainerPort, string(p.kind)+"Probe", handler, "port")
}

func tellWrongScheme(s *story, c container, p *probe, the string) {
	switch {
	case p.HTTPGet == nil:
		s.say("%s and the port disagree on TLS.", the)
	case p.HTTPGet.Scheme == core.URISchemeHTTPS:
		s.say("%s speaks HTTPS to %s, which speaks plain HTTP.", the, p.target())
		s.advise("Set the scheme to HTTP.")
		s.patchContainer(c.Name, "HTTP", string(p.kind)+"Probe", "httpGet", "scheme")
	case mentions(p.event.Message, "https://"):
		s.say("%s is redirected from %s to HTTPS, which then fails.", the, p.target())
		s.advise("Exempt this path from the redirect, or probe the TLS port with scheme HTTPS.")
	default:
		s.say("%s speaks plain HTTP to %s, which speaks TLS.", the, p.target())
		s.advise("Set the scheme to HTTPS.")
		s.patchContainer(c.Name, "HTTPS", string(p.kind)+"Probe", "httpGet", "scheme")
	}
}

func tellTooEarly(s *story, c container, p *probe) {
	s.say("The %s probe kills %s before it has ever answered: its budget is %ds (%ds delay + %d × %ds).",
		p.kind, c, int(p.budget().Seconds()), p.InitialDelaySeconds, p.FailureThreshold, p.PeriodSeconds)
	var measured time.Duration
	for owner := range s.q.owner.Tree() {
		measured = max(measured, owner.Startup)
	}
	if measured > 0 {
		s.say("Pods of this workload have taken %ds to become Ready.", int(measured.Seconds()))
	}
	const period = 10
	budget := roundUp(int64(max(3*measured, 2*p.budget(), 5*time.Minute).Seconds()), period)
	handler := p.ProbeHandler
	switch {
	case p.kind == startup:
		s.advise("Give the startupProbe a budget of %ds.", budget)
		s.patchContainer(c.Name, roundUp(budget, int64(p.PeriodSeconds))/int64(p.PeriodSeconds), "startupProbe", "failureThreshold")
		return
	case !p.declared || handler.Exec != nil && slices.Contains(handler.Exec.Command, cluster.Withheld):
		s.advise("Add a startupProbe with the same check, periodSeconds %d and failureThreshold %d.", period, budget/period)
		return
	case handler.HTTPGet != nil && len(handler.HTTPGet.HTTPHeaders) > 0:
		// The probe's headers and query are withheld, so it cannot be copied.
		handler = core.ProbeHandler{TCPSocket: &core.TCPSocketAction{Port: handler.HTTPGet.Port}}
	}
	s.advise("Add a startupProbe with a budget of %ds.", budget)
	s.patchContainer(c.Name, core.Probe{ProbeHandler: handler, PeriodSeconds: period, FailureThreshold: int32(budget / period)}, "startupProbe")
}
