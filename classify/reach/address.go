package reach

import (
	"strings"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify/remedy"
	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/classify/service"
	"github.com/podtriage/podtriage/cluster"
)

var (
	// WrongPort is a container that fails, and whose address has a port that the Service lacks.
	WrongPort = ownAddressWrong(cause.ServicePortMismatch)
	// WrongName is a container that fails, and whose address just misses a Service.
	WrongName = ownAddressWrong(cause.ServiceMissing)
	// NoSuchService is a name that does not resolve, and that can only be a Service's.
	NoSuchService = rule.Rule[Connection]{ID: cause.ServiceMissing, Match: matchNoSuchService}
	// SelectsNothing is a container that cannot connect to a Service with nothing behind it.
	SelectsNothing = rule.Rule[Connection]{ID: cause.ServiceSelectorMismatch, Match: matchSelectsNothing}
)

func ownAddressWrong(id cause.ID) rule.Rule[Connection] {
	return rule.Rule[Connection]{ID: id, Match: func(v *cluster.View, c Connection) *rule.Result {
		if c.Fault == nil || c.Fault.Cause != id || c.Fault.CutOff || (!c.Logged && c.isBystander(v)) {
			return nil
		}
		return c.explainedBy(c.Fault)
	}}
}

func (c Connection) explainedBy(fault *rule.Result) *rule.Result {
	return c.explained(func(text *rule.Text) {
		about := fault.Describe()
		if !c.Logged {
			about.AddSummary("That is probably why it fails.")
		}
		text.Summary = about.Summary + " " + text.Summary
		text.Fix, text.Quotes, text.Shared = about.Fix, append(text.Quotes, about.Quotes...), nil
	})
}

func matchNoSuchService(v *cluster.View, c Connection) *rule.Result {
	host := c.Client.Host
	canBePublic := strings.Contains(host, ".") && !strings.Contains(host, ".svc")
	if c.Service != nil || c.ToDNS || !c.failsToResolve() || canBePublic {
		return nil
	}
	if elsewhere := v.ServicesAnywhere(c.Name); len(elsewhere) == 1 {
		return c.explainedBy(service.Misnamed(v, c.Client, elsewhere[0], false))
	}
	// A single word may also be a host that the node's search domains complete.
	if !strings.Contains(host, ".svc") {
		return nil
	}
	return c.explained(func(text *rule.Text) {
		text.AddSummary("There is no Service of that name.")
		text.Fix = remedy.Steps(remedy.Inspect("Create the Service, or correct the address.", remedy.Kubectl("get", "services", "--all-namespaces")))
	})
}

func matchSelectsNothing(_ *cluster.View, c Connection) *rule.Result {
	if !c.Logged || c.ToDNS || c.Service == nil || c.Service.Selector == (cluster.Labels{}) || len(c.Backends) > 0 {
		return nil
	}
	return c.explained(func(text *rule.Text) {
		text.AddSummary("That is %s, which selects %s. No pod has those labels, so it has no endpoints.", c.name(), c.Service.Selector)
		text.Fix = remedy.Steps(remedy.Inspect("Deploy the workload that belongs behind it, or correct its selector.",
			remedy.KubectlIn(c.Namespace, "get", "pods", "--show-labels")))
	})
}
