package service

import (
	"slices"
	"strconv"

	core "k8s.io/api/core/v1"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify/remedy"
	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/classify/words"
	"github.com/podtriage/podtriage/cluster"
)

var (
	// Absent is a workload that clients name, and that no Service leads to.
	Absent = rule.Rule[Use]{ID: cause.ServiceMissing, Match: matchAbsent}
	// ClientMissesName is an address that just misses the name of a Service.
	ClientMissesName = rule.Rule[Use]{ID: cause.ServiceMissing, Match: matchClientName}
)

func matchAbsent(v *cluster.View, use Use) *rule.Result {
	if use.Service != nil {
		return nil
	}
	workload := use.Wiring.Named(use.Name)
	if workload == nil || workload == use.Client.Workload || podsOf(v, workload).newest == nil || frontOf(use, workload) != nil {
		return nil
	}
	// A bare name, as in SERVICE=cart, may be no address at all.
	isSurelyAnAddress := use.Client.Port != 0 || use.Client.Scheme != ""
	return cutOff(v, workload, criticalIf(isSurelyAnAddress), func() rule.Text { return describeAbsent(v, use, workload) })
}

// frontOf returns a Service through which the client could reach a workload, or nil.
func frontOf(use Use, workload *cluster.Owner) *cluster.Service {
	for _, service := range use.Wiring.Selecting(workload) {
		if !service.Headless() && !MissesPort(service, use.Client.Port) {
			return service
		}
	}
	return nil
}

func describeAbsent(v *cluster.View, use Use, workload *cluster.Owner) rule.Text {
	text := rule.Summary("There is no Service %s, so %s cannot be reached by its name.", use.Name, Title(workload))
	clients := words.SortedSet(append(use.clientNames(workload), NameFrom(use.Namespace, use.Client.Workload.Ref)))
	text.AddSummary("Its clients: %s.", words.List(clients, 4))
	text.AddSymptom("Service %s does not exist", use.Name)
	text.AddEvidence("%s names it in %s.", Title(use.Client.Workload), use.Client.source())
	own, done := v.As(workload.Ref)
	defer done()
	for _, quota := range own.Quotas() {
		for _, name := range []core.ResourceName{core.ResourceServices, "count/services"} {
			if hard, limited := quota.Hard[name]; limited && quota.Used[name] >= hard {
				text.AddSummary("ResourceQuota %s is full at %d %s, so creating it is refused.", quota.Name, hard, name)
				text.Fix.Steps = append(text.Fix.Steps, remedy.RaiseQuota(use.Namespace, quota, remedy.Amounts{name: 1}, nil)...)
			}
		}
	}
	text.Fix.Steps = append(text.Fix.Steps, expose(v, use, workload))
	return text
}

func expose(v *cluster.View, use Use, workload *cluster.Owner) cause.Step {
	p := portsOf(podsOf(v, workload).newest)
	mains := slices.DeleteFunc(p.declared, func(port core.ContainerPort) bool { return sideline.MatchString(port.Name) })
	if i := slices.IndexFunc(mains, func(port core.ContainerPort) bool { return port.ContainerPort == use.Client.Port }); i >= 0 {
		mains = mains[i : i+1]
	}
	const text = "Create the Service."
	controller := workload.Controller
	switch {
	case controller != nil && controller.Manager != nil:
		return remedy.Manual("%s %s is managed by %s: add it there, or sync that again.", text, Title(workload), controller.Manager)
	// kubectl can expose only a Deployment.
	case len(mains) != 1 || workload.Kind != cluster.KindDeployment || use.Client.Port == 0:
		return remedy.Manual("Create Service %s, selecting the pods of %s, with the port that its clients use.", use.Name, Title(workload))
	}
	return remedy.Change(text, remedy.KubectlIn(use.Namespace, "expose", remedy.Object(workload.Ref),
		"--port="+strconv.Itoa(int(use.Client.Port)), "--target-port="+strconv.Itoa(int(mains[0].ContainerPort)),
		"--protocol="+string(protocolOf(mains[0].Protocol))))
}

func matchClientName(v *cluster.View, use Use) *rule.Result {
	if use.Service != nil || use.Name == use.Client.Workload.Name {
		return nil
	}
	meant, sure := meantService(use)
	if meant == nil {
		return nil
	}
	return Misnamed(v, use.Client, meant, sure)
}

// Misnamed is the result for a client whose address was meant to be that of another Service.
func Misnamed(v *cluster.View, client Client, meant *cluster.Service, sure bool) *rule.Result {
	return found(v, client.Workload, cause.Warning, func() rule.Text {
		text := client.summary("names a Service that does not exist, and just misses Service %s.", NameFrom(client.Workload.Namespace, meant.Ref))
		step := client.pointAt(meant.Ref, client.Port)
		if !sure {
			advice := "Check that " + meant.Name + mayBeMeant + step.Text
			step = remedy.Inspect(advice, remedy.KubectlIn(meant.Namespace, "get", "services"))
		}
		text.Fix = remedy.Steps(step)
		return text
	})
}

// meantService returns nil unless one Service stands out. All but a slip of the fingers needs the port to agree.
func meantService(use Use) (meant *cluster.Service, sure bool) {
	if workload := use.Wiring.Named(use.Name); workload != nil && use.Client.Port != 0 {
		return frontOf(use, workload), true
	}
	if len(use.Wiring.Services) > words.MaxNearCandidates {
		return nil, false
	}
	var near []*cluster.Service
	for _, service := range use.Wiring.Services {
		switch {
		case MissesPort(service, use.Client.Port):
		case words.IsSlip(use.Name, service.Name):
			return service, true
		case use.Client.Port != 0 && !service.Headless() && isVariant(use.Name, service.Name) && !namesToo(use.Client, service):
			near = append(near, service)
		}
	}
	if len(near) != 1 {
		return nil, false
	}
	return near[0], false
}

// namesToo holds if the client has another address for that Service, as one with redis and redis-replica has.
func namesToo(client Client, service *cluster.Service) bool {
	return slices.ContainsFunc(presentAddresses(client.Workload), func(address cluster.Address) bool {
		return cluster.Target(address.Host, client.Workload.Namespace) == service.Ref
	})
}
