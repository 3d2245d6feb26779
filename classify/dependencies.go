package classify

import (
	"cmp"
	"slices"
	"time"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify/reach"
	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/classify/service"
	"github.com/podtriage/podtriage/cluster"
)

// followDependencies replaces each result that a Service, or the way to one, explains.
func followDependencies(v *cluster.View, results []*rule.Result) {
	for i, symptom := range results {
		connections := reach.ConnectionsOf(v, symptom)
		var explained *rule.Result
		for j := 0; j < len(connections) && explained == nil; j++ {
			c := &connections[j]
			c.Endpoints, c.Fault = endpointsOf(v, c.Target), faultOf(v, *c)
			explained = connectionRules.First(v, *c)
		}
		if explained == nil {
			reach.AddNotes(v, connections)
		} else {
			results[i] = explained
		}
	}
}

// faultOf returns what is wrong with a connection's Service or address, or nil.
func faultOf(v *cluster.View, c reach.Connection) *rule.Result {
	fault := faultOfService(v, c.Target)
	if fault == nil && !c.ToDNS {
		fault = addressRules.First(v, c.Use)
	}
	return fault
}

// faultOfService is shared by all the Service's clients, which must neither change the result nor describe it.
func faultOfService(v *cluster.View, target service.Target) *rule.Result {
	type key struct{ cluster.Ref }
	return cluster.CachedNow(v, key{target.Ref}, func(v *cluster.View) *rule.Result { return serviceRules.First(v, target) })
}

// endpointsOf is shared by the clients of all Services that select the same pods.
func endpointsOf(v *cluster.View, target service.Target) reach.Endpoints {
	if target.Service == nil {
		return reach.Endpoints{}
	}
	type key struct {
		namespace, onlyPod string
		selector           cluster.Labels
	}
	selected := key{target.Namespace, target.Service.OnlyPod, target.Service.Selector}
	return cluster.CachedNow(v, selected, func(v *cluster.View) reach.Endpoints { return findEndpoints(v, target) })
}

// findEndpoints goes by the pods' labels and readiness, as the EndpointSlice controller does.
func findEndpoints(v *cluster.View, target service.Target) (e reach.Endpoints) {
	var last *cluster.Pod
	for _, workload := range target.Backends {
		for pod := range workload.AllPods() {
			switch {
			case !target.Service.Selects(pod):
			case isServing(v, pod) && loopingContainer(v, pod) == nil:
				if e.Serving == nil || cmp.Or(cmp.Compare(pod.ReadyChanged, e.Serving.ReadyChanged), cmp.Compare(pod.Name, e.Serving.Name)) < 0 {
					e.Serving = pod
				}
			case last == nil || cmp.Or(cmp.Compare(downSince(v, pod), downSince(v, last)), cmp.Compare(pod.Name, last.Name)) > 0:
				last = pod
			}
		}
	}
	switch {
	case e.Serving != nil:
		e.Since = e.Serving.ReadyChanged
	case last != nil:
		const settling = 2 * time.Minute
		e.Since = downSince(v, last)
		e.ServedBefore = e.Since > last.Scheduled.Add(settling) && last.Scheduled != 0 && last.Phase == cluster.Running
		if controller := last.Owner.Root().Controller; controller != nil && controller.Rollout.UnavailableSince != 0 {
			e.Since = min(e.Since, controller.Rollout.UnavailableSince)
			e.ServedBefore = e.ServedBefore || e.Since > controller.Created.Add(settling)
		}
	}
	return e
}

// loopingContainer returns one that is Ready only for moments between crashes, or nil.
func loopingContainer(v *cluster.View, pod *cluster.Pod) *rule.Container {
	for i := range pod.Containers {
		c := rule.ContainerAt(pod, i)
		if !c.Init && c.Exit != nil && c.Restarts > 0 && c.Exit.Lasted() < QuietPeriod && loopStateOf(v, c) == looping {
			return &c
		}
	}
	return nil
}

// downSince errs on the early side, since a later date would take a victim for a bystander.
func downSince(v *cluster.View, pod *cluster.Pod) cluster.Time {
	since := pod.ReadyChanged
	if c := loopingContainer(v, pod); c != nil {
		since = min(since, c.Exit.Finished.Add(-lengthOfCycles(c.Runs()-1, c.Exit.Lasted())))
	}
	return max(since, pod.Created)
}

// behindWebhook returns the workloads behind the Service of a webhook that the API server cannot call, if they are why.
func behindWebhook(v *cluster.View, refusal cluster.Message) []cluster.Ref {
	ref := refusal.CalledService()
	if ref == (cluster.Ref{}) {
		return nil
	}
	target, inView := service.Lookup(v, ref)
	if !inView || slices.Contains(target.Backends, v.Workload) {
		return nil
	}
	if fault := faultOfService(v, target); fault != nil {
		return []cluster.Ref{fault.Workload.Ref}
	}
	if endpointsOf(v, target).Serving != nil {
		return nil
	}
	return reach.PossibleRoots(target.Backends)
}

// addOwnFindings gives each victim that others may need in turn the finding that it would have had. A cycle needs that for its root.
func addOwnFindings(v *cluster.View, findings []*cause.Finding, results []*rule.Result) {
	i := slices.IndexFunc(findings, func(f *cause.Finding) bool { return f.Cause == cause.DependencyDown })
	if i < 0 {
		return
	}
	if wiring := v.Wiring(v.Subject.Namespace); wiring == nil || len(wiring.Selecting(v.Workload)) == 0 {
		return
	}
	var symptoms []*rule.Result
	for _, result := range results {
		if result.Symptom != nil {
			symptoms = append(symptoms, result.Symptom)
		}
	}
	findings[i].Own = merge(v, symptoms)[0]
}

// WorkloadsBehind returns those that a Service selects, or was meant to.
func WorkloadsBehind(state *cluster.State, ref cluster.Ref) (workloads []cluster.Ref) {
	v := state.View(cluster.WiringOf(ref.Namespace), cluster.Clock{})
	target, _ := service.Lookup(v, ref)
	if fault := faultOfService(v, target); fault != nil {
		return []cluster.Ref{fault.Workload.Ref}
	}
	for _, workload := range target.Backends {
		workloads = append(workloads, workload.Ref)
	}
	return workloads
}
