package service

import (
	"slices"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify/remedy"
	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/cluster"
)

// ScaledToZero is a Service in front of workloads that somebody has scaled away.
var ScaledToZero = rule.Rule[Target]{ID: cause.ScaledToZero, Match: matchScaledToZero}

// WantsNoReplicas reports whether a workload has been scaled to zero. A DaemonSet has no such setting.
func WantsNoReplicas(workload *cluster.Owner) bool {
	controller := workload.Controller
	return controller != nil && controller.Desired == 0 && !controller.Deleting && workload.Kind != cluster.KindDaemonSet
}

func matchScaledToZero(v *cluster.View, t Target) *rule.Result {
	if len(t.Backends) == 0 || slices.ContainsFunc(t.Backends, func(workload *cluster.Owner) bool { return !WantsNoReplicas(workload) }) {
		return nil
	}
	workload := t.Backends[0]
	// An operator that scales to zero, such as Knative, also scales up again.
	if manager := workload.Controller.Manager; v.Autoscaled(workload.Ref) || (manager != nil && manager.IsOperator()) {
		return nil
	}
	return cutOff(v, workload, cause.Info, func() rule.Text {
		text := rule.Summary("%s is scaled to zero replicas, so Service %s has no endpoints.", Title(workload), t.Name)
		t.addClients(&text, workload)
		text.AddSymptom("Service %s has no endpoints", t.Name)
		const advice = "If it is meant to run, scale it up."
		step := remedy.Change(advice, remedy.KubectlIn(t.Namespace, "scale", remedy.Object(workload.Ref), "--current-replicas=0", "--replicas=1"))
		if manager := workload.Controller.Manager; manager != nil {
			step = remedy.Manual("%s %s", advice, remedy.AtSource(manager, workload.Kind, "spec.replicas"))
		}
		text.Fix = remedy.Steps(step)
		return text
	})
}
