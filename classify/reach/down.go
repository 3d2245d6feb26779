package reach

import (
	"fmt"
	"slices"
	"time"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify/remedy"
	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/classify/service"
	"github.com/podtriage/podtriage/cluster"
)

// DependencyDown is a container that fails while a Service that it needs leads to no pod that serves.
var DependencyDown = rule.Rule[Connection]{ID: cause.DependencyDown, Match: matchDown}

// Patience is how much longer a victim waits, so that its dependency's own finding can speak for it.
const Patience = time.Minute

func matchDown(v *cluster.View, c Connection) *rule.Result {
	needs := c.unreachable()
	if len(needs) == 0 || (!c.Logged && c.isBystander(v)) {
		return nil
	}
	result := c.explained(func(text *rule.Text) { describeDown(c, needs[0], text) })
	result.Wait, result.Needs = WaitOf(c.Symptom), PossibleRoots(needs)
	// Only the log can tell a victim from a workload that merely names the Service.
	result.AwaitsLog, result.Symptom = c.Symptom.AwaitsLog, c.Symptom
	return result
}

// PossibleRoots names the workloads behind a Service that is down. Every victim keeps the list, and needs only one root.
// So of very many it names the first, and a few more that are meant to run.
func PossibleRoots(backends []*cluster.Owner) (roots []cluster.Ref) {
	for i, workload := range backends {
		if len(roots) == cluster.FewObjects {
			break
		}
		if i == 0 || len(backends) <= cluster.FewObjects || !service.WantsNoReplicas(workload) {
			roots = append(roots, workload.Ref)
		}
	}
	return roots
}

// WaitOf is how long a symptom would have waited to alert.
func WaitOf(symptom *rule.Result) time.Duration {
	if symptom.Wait != 0 {
		return symptom.Wait
	}
	return symptom.Cause.Entry().Wait
}

// unreachable returns the workloads behind the Service, if none of them can be reached.
func (c Connection) unreachable() []*cluster.Owner {
	// The name of a Service resolves whether or not it has endpoints, unless it is headless.
	nameIsThere := c.Service != nil && !c.Service.Headless()
	switch {
	case c.failsToResolve() && !c.ToDNS && nameIsThere:
		return nil
	case c.Fault != nil && c.Fault.CutOff:
		return []*cluster.Owner{c.Fault.Workload}
	case c.Endpoints.Serving == nil:
		return c.Backends
	}
	return nil
}

// isBystander looks for evidence that a workload, which names a Service that is down, fails for a reason of its own.
func (c Connection) isBystander(v *cluster.View) bool {
	const slack = time.Minute
	var outage cluster.Time
	if c.Endpoints.Serving == nil {
		outage = c.Endpoints.Since
	}
	if c.Endpoints.ServedBefore && c.Symptom.Since != 0 && c.Symptom.Since.Add(slack) < outage {
		return true
	}
	// A replica has started without the Service. If the outage has no date, only an earlier revision that serves tells.
	starts := goodStartsOf(v, v.Workload)
	if outage == 0 {
		return starts.owner != nil && (starts.severalOwners || starts.owner != c.Symptom.Pod.Owner)
	}
	return starts.latest > outage || rolledOutAt(c.Symptom.Pod) > outage.Add(slack)
}

// goodStarts sums up the pods of a workload that have started well.
type goodStarts struct {
	// latest is when the newest was created.
	latest cluster.Time
	// owner is that of one of them, or nil.
	owner         *cluster.Owner
	severalOwners bool
}

// goodStartsOf is cached, since every failing replica asks.
func goodStartsOf(v *cluster.View, workload *cluster.Owner) goodStarts {
	type key struct{ *cluster.Owner }
	return cluster.CachedNow(v, key{workload}, func(v *cluster.View) (starts goodStarts) {
		for pod := range workload.AllPods() {
			if !startedWell(v, pod) || pod.Created == 0 {
				continue
			}
			if starts.owner != nil && starts.owner != pod.Owner {
				starts.severalOwners = true
			}
			starts.latest, starts.owner = max(starts.latest, pod.Created), pod.Owner
		}
		return starts
	})
}

func startedWell(v *cluster.View, pod *cluster.Pod) bool {
	restarted := slices.ContainsFunc(pod.Containers, func(c cluster.Container) bool { return c.Restarts > 0 })
	return pod.Ready && pod.Active() && !restarted && v.Passed(pod.ReadyChanged.Add(time.Minute))
}

// rolledOutAt is when somebody changed the workload to the pod's template. It is zero for the first template, or a mere restart.
func rolledOutAt(pod *cluster.Pod) cluster.Time {
	own := pod.Owner
	if own.Parent == nil || own.Controller == nil || own.Kind != cluster.KindReplicaSet {
		return 0
	}
	var previous *cluster.Owner
	for _, other := range own.Parent.Children {
		if other.Controller != nil && other.Revision() < own.Revision() && (previous == nil || other.Revision() > previous.Revision()) {
			previous = other
		}
	}
	if previous == nil || previous.Controller.Template.Equal(own.Controller.Template) {
		return 0
	}
	return own.Created()
}

func describeDown(c Connection, behind *cluster.Owner, text *rule.Text) {
	workload := behind.Kind + " " + service.NameFrom(c.Client.Workload.Namespace, behind.Ref)
	state := fmt.Sprintf("has no ready endpoint: %s is down", workload)
	switch {
	case service.WantsNoReplicas(behind):
		state = fmt.Sprintf("has no endpoint: %s is scaled to zero", workload)
	case c.Service == nil:
		state = "does not exist"
	case c.Fault != nil && c.Fault.CutOff:
		state = "does not lead to " + workload
	}
	first := remedy.Manual("Fix %s first. This workload then recovers by itself, at its next try.", workload)
	if c.Logged {
		text.Summary = fmt.Sprintf("Container %s cannot reach %s, which %s.", c.Symptom.Container, c.name(), state)
		text.Fix = remedy.Steps(first)
	} else {
		text.AddSummary("It probably fails for want of %s, which %s.", c.name(), state)
		text.Fix = remedy.Steps(first, remedy.Manual("If it goes on failing after that, read its log."))
	}
	text.Shared = nil
	text.Chain = append(text.Chain, "It needs "+c.name())
}
