package controller

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify/remedy"
	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/classify/words"
	"github.com/podtriage/podtriage/cluster"
)

// AutoscalerFailing is a workload whose HorizontalPodAutoscaler cannot compute or apply a scale.
var AutoscalerFailing = rule.Rule[*cluster.Owner]{ID: cause.AutoscalerFailing, Match: matchAutoscaler}

// autoscalerSettles is how long an autoscaler may fail at a start: its target may be created after it, and first metrics take a minute.
const autoscalerSettles = 2 * time.Minute

func matchAutoscaler(v *cluster.View, _ *cluster.Owner) *rule.Result {
	for _, hpa := range autoscalersFor(v) {
		if hpa.Failure == nil {
			continue
		}
		describe := autoscalerFault(v, hpa)
		if describe == nil {
			continue
		}
		result := &rule.Result{Since: autoscalerOnset(v, hpa), Severity: cause.Warning, Describe: describe}
		result.AddContext(func(text *rule.Text) {
			text.AddSymptom("The replicas do not follow the load")
			text.AddEvidence("HorizontalPodAutoscaler %s reports %s.", hpa.Name, hpa.Failure.Reason)
			text.AddMessage("Condition "+hpa.Failure.Reason, hpa.Failure.Message)
		})
		return result
	}
	return nil
}

// autoscalersFor returns those that target the workload, or else those that were probably meant to.
// One whose target is simply gone is a leftover, and belongs to no workload.
func autoscalersFor(v *cluster.View) []*cluster.Autoscaler {
	if own := v.OwnAutoscalers(); len(own) > 0 || v.Controller() == nil {
		return own
	}
	var meant []*cluster.Autoscaler
	for _, hpa := range likelyStrays(v) {
		namesake := hpa.Name == v.Subject.Name || isMistyped(v, hpa)
		if namesake && hpa.Failure.Message.Mentions("not found", "no matches for kind") {
			meant = append(meant, hpa)
		}
	}
	return meant
}

// strays are the autoscalers of a namespace that lack their target.
type strays struct {
	all []*cluster.Autoscaler
	// byName has each under its own name and that of its target.
	byName map[string][]*cluster.Autoscaler
}

// likelyStrays returns those that could have been meant for the workload. Among many, that takes its very name.
func likelyStrays(v *cluster.View) []*cluster.Autoscaler {
	type key struct{ namespace, kind string }
	// OwnAutoscalers has recorded the read that every workload needs.
	found := cluster.Cached(v, key{v.Subject.Namespace, v.Subject.Kind}, func(*cluster.View) strays {
		s := strays{v.StrayAutoscalers(), map[string][]*cluster.Autoscaler{}}
		for _, hpa := range s.all {
			for _, name := range slices.Compact([]string{hpa.Name, hpa.Target.Name}) {
				s.byName[name] = append(s.byName[name], hpa)
			}
		}
		return s
	})
	if len(found.all) > words.MaxNearCandidates {
		return found.byName[v.Subject.Name]
	}
	return found.all
}

func isMistyped(v *cluster.View, hpa *cluster.Autoscaler) bool {
	return hpa.Target.Name == v.Subject.Name || words.IsSlip(hpa.Target.Name, v.Subject.Name)
}

// autoscalerFault returns nil for a failure that passes by itself.
func autoscalerFault(v *cluster.View, hpa *cluster.Autoscaler) func() rule.Text {
	failure := hpa.Failure
	switch {
	case failure.Message.Mentions("missing request for"):
		return missingRequest(v, hpa)
	case failure.Reason == cluster.FailedUpdateScale && failure.Message.Mentions("the object has been modified"):
		return nil
	case failure.Reason == cluster.FailedUpdateScale:
		return func() rule.Text {
			return inspectAutoscaler(v, hpa, "is refused when it sets the replicas.", "Read what refuses the change, such as a webhook.")
		}
	case !v.Overdue(max(failure.Since, v.Workload.Created()), autoscalerSettles):
		return nil
	case hpa.LacksTarget():
		return func() rule.Text { return describeLostTarget(v, hpa) }
	case failure.Reason == "AmbiguousSelector":
		return func() rule.Text {
			return inspectAutoscaler(v, hpa, "has stopped, because another autoscaler covers the same pods.",
				"See which autoscalers it names. Keep one per workload, and give each workload a selector that matches only its own pods.")
		}
	case strings.HasSuffix(failure.Reason, "Metric"):
		return missingMetric(v, hpa)
	}
	return func() rule.Text { return inspectAutoscaler(v, hpa, "cannot compute a scale.", "Read its conditions.") }
}

// autoscalerOnset starts again with a rollout or a return from zero replicas, either of which the condition's own time ignores.
func autoscalerOnset(v *cluster.View, hpa *cluster.Autoscaler) cluster.Time {
	if hpa.Failure.Since == 0 {
		return 0
	}
	return max(hpa.Failure.Since, latestRollout(v), oldestActivePod(v))
}

func describeAutoscaler(v *cluster.View, hpa *cluster.Autoscaler) remedy.Command {
	return remedy.KubectlIn(v.Subject.Namespace, "describe", "hpa/"+hpa.Name)
}

func inspectAutoscaler(v *cluster.View, hpa *cluster.Autoscaler, fault, advice string) rule.Text {
	text := rule.Summary("Autoscaler %s %s", hpa.Name, fault)
	text.Fix = remedy.Steps(remedy.Inspect(advice, describeAutoscaler(v, hpa)))
	return text
}

func describeLostTarget(v *cluster.View, hpa *cluster.Autoscaler) rule.Text {
	const appsAPI = "apps/v1"
	inApps := v.Subject.Kind == cluster.KindDeployment || v.Subject.Kind == cluster.KindStatefulSet
	var text rule.Text
	switch {
	case hpa.Target == v.Subject && (hpa.TargetAPI == appsAPI || !inApps):
		return inspectAutoscaler(v, hpa, "cannot read the workload's scale.", "Read the API server's answer in its conditions.")
	case hpa.Target == v.Subject:
		text = rule.Summary("Autoscaler %s looks for the workload under apiVersion %q, and not under %s.", hpa.Name, hpa.TargetAPI, appsAPI)
	case isMistyped(v, hpa):
		text = rule.Summary("Autoscaler %s targets %s %s, which does not exist, and not %s %s.",
			hpa.Name, hpa.Target.Kind, hpa.Target.Name, v.Subject.Kind, v.Subject.Name)
	default:
		return inspectAutoscaler(v, hpa,
			"targets "+hpa.Target.Kind+" "+hpa.Target.Name+", which does not exist. By its name, it was probably meant for this workload.",
			"If it was, correct its scaleTargetRef. If it is a leftover, delete it.")
	}
	advice := fmt.Sprintf("Point it at the workload, which it will then keep between %d and %d replicas.", hpa.Min, hpa.Max)
	if hpa.Manager != nil {
		text.Fix = remedy.Advice("%s %s", advice, remedy.AtSource(hpa.Manager, cluster.KindAutoscaler, "scaleTargetRef"))
		return text
	}
	target := map[string]string{"apiVersion": appsAPI, "kind": v.Subject.Kind, "name": v.Subject.Name}
	patch := remedy.KubectlIn(v.Subject.Namespace, "patch", "hpa/"+hpa.Name, "-p", remedy.JSONAt(target, "spec", "scaleTargetRef"))
	text.Fix = remedy.Steps(remedy.Change(advice, patch))
	return text
}
