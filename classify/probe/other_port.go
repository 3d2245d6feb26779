package probe

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/classify/service"
	"github.com/podtriage/podtriage/cluster"
)

// otherPort is where the app seems to listen, in place of the probe's port.
type otherPort struct {
	number int32
	// sign is the sentence that says what shows it.
	sign string
}

var asksForHealth = regexp.MustCompile(`health|ready|live`)

// otherPort returns nil unless the spec or a Service contradicts the probe.
// An option for the app's main port is not enough, since many serve health on a second one.
func (p *probe) otherPort(v *cluster.View) *otherPort {
	port, options := p.portNumber(), p.container.Pod.Setup().ListensOf(p.container.Name)
	isOnPort := func(option cluster.Listen) bool { return option.Port == port }
	if port == 0 || p.host() != "" || slices.ContainsFunc(options, isOnPort) {
		return nil
	}
	for _, option := range options {
		if option.Port == 0 || option.Loopback {
			continue
		}
		place := cmp.Or(option.Variable, "An argument")
		if option.Health && asksForHealth.MatchString(p.path()) {
			return &otherPort{option.Port, fmt.Sprintf("%s has it serve health on port %d.", place, option.Port)}
		}
		if option.Variable != "" && !option.Health && p.onlyTCPPort(v) == port {
			return &otherPort{option.Port, fmt.Sprintf("%s sets port %d.", place, option.Port)}
		}
	}
	return p.behindServicePort(v)
}

// behindServicePort finds a probe that was given a Service's port for the container's.
func (p *probe) behindServicePort(v *cluster.View) *otherPort {
	if !p.undeclaredPort() {
		return nil
	}
	wiring := v.Wiring(p.container.Pod.Namespace())
	if wiring == nil {
		return nil
	}
	for _, each := range wiring.Selecting(v.Workload) {
		for _, port := range each.Ports {
			target := service.PortOn(p.container.Pod, service.TargetOf(port))
			if port.Port == p.portNumber() && p.declares(target) {
				return &otherPort{target, fmt.Sprintf("That is the port of Service %s, which forwards it to %d. "+
					"A probe goes straight to the pod.", each.Name, target)}
			}
		}
	}
	return nil
}

func describeOtherPort(v *cluster.View, f Failure, other *otherPort) rule.Text {
	text := rule.Summary("%s is refused on port %d, which is probably the wrong one. %s",
		f.title(), f.portNumber(), other.sign)
	advice := fmt.Sprintf("If the log shows the app listening on %d, change the port of the %s to that, "+
		"or have the app listen on %d.", other.number, f.kind.field(), f.portNumber())
	if f.killed {
		advice += " If it is killed before it listens, give it more time with a startupProbe."
	}
	text.Fix = f.readLog(v, advice)
	return text
}
