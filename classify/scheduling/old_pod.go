package scheduling

import (
	"slices"

	core "k8s.io/api/core/v1"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify/fit"
	"github.com/podtriage/podtriage/classify/remedy"
	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/cluster"
)

// heldByOtherPods names what the pod lacks, for the causes in which other pods have it.
var heldByOtherPods = map[cause.ID]string{
	cause.InsufficientCPU:              "the room",
	cause.InsufficientMemory:           "the room",
	cause.InsufficientEphemeralStorage: "the room",
	cause.NodePodLimit:                 "the place",
	cause.InsufficientExtendedResource: "the device",
	cause.HostPortConflict:             "the host port",
	cause.PodAntiAffinityConflict:      "the node",
}

// likelihood is how sure it is that a pod would be placed once an old one had gone.
type likelihood int

const (
	never likelihood = iota
	perhaps
	surely
)

// AddRolloutDeadlock gives the fix for a rollout that waits for what its own old pods hold.
// It does not change the cause.
func AddRolloutDeadlock(v *cluster.View, result *rule.Result, in rule.Rejection) {
	id := result.Cause
	if heldByOtherPods[id] == "" || in.Pod.Owner.Root() != v.Workload {
		return
	}
	result.AddContext(func(text *rule.Text) {
		switch wouldFitAfterOldPods(v, id, in) {
		case surely:
			text.AddSummary("The rollout is deadlocked: an old pod holds %s that the new one needs, "+
				"and stays until the new one is Ready.", heldByOtherPods[id])
			text.Fix = remedy.Steps(remedy.StopOldPodFirst(v))
		case perhaps:
			addStep(text, id, remedy.Manual("If the rollout only waits for %s that an old pod holds, %s.",
				heldByOtherPods[id], remedy.NoSurge))
		}
	})
}

// addStep adds to a fix, unless that is a patch, which is a whole remedy by itself.
func addStep(text *rule.Text, id cause.ID, step cause.Step) {
	if len(text.Fix.Patches) > 0 {
		return
	}
	if len(text.Fix.Steps) == 0 {
		text.Fix = remedy.Advice("%s", id.Entry().Fix)
	}
	text.Fix.Steps = append(text.Fix.Steps, step)
}

// wouldFitAfterOldPods goes by the worst of them, since the controller chooses which one stops.
func wouldFitAfterOldPods(v *cluster.View, id cause.ID, in rule.Rejection) likelihood {
	oldPods := oldPodsOf(v, in.Pod)
	if len(oldPods) == 0 || remedy.HistoryOf(v).Outdated(in.Pod, nil) {
		return never
	}
	fits := surely
	switch controller := v.Controller(); {
	case controller == nil:
		fits = perhaps
	case v.Subject.Kind == cluster.KindDaemonSet && controller.Rollout.Surge > 0:
	case !remedy.WaitsForSurge(v):
		return never
	}
	for _, old := range oldPods {
		if !isInTheWay(v, id, in, old) {
			return never
		}
		fits = min(fits, wouldFitInPlaceOf(v, in, old))
	}
	return fits
}

// oldPodsOf returns the placed pods of earlier revisions that the pod may be meant to replace.
func oldPodsOf(v *cluster.View, pod *cluster.Pod) []*cluster.Pod {
	isDaemon := v.Subject.Kind == cluster.KindDaemonSet
	if !isDaemon && pod.Owner.Kind != cluster.KindReplicaSet {
		return nil
	}
	ownNode := fit.PinnedNode(v.PodSpec(pod.Spec))
	var oldPods []*cluster.Pod
	for other := range v.Workload.AllPods() {
		sameRevision := other.Owner == pod.Owner && other.Revision == pod.Revision
		elsewhere := isDaemon && other.NodeName() != ownNode
		if other.Active() && other.NodeName() != "" && other.Created <= pod.Created && !sameRevision && !elsewhere {
			oldPods = append(oldPods, other)
		}
	}
	return oldPods
}

func isInTheWay(v *cluster.View, id cause.ID, in rule.Rejection, old *cluster.Pod) bool {
	switch id {
	case cause.HostPortConflict:
		return fit.SharedPort(in.Pod.Spec, old.Spec) != 0
	case cause.PodAntiAffinityConflict:
		return keepsAway(v, in.Pod.Spec, old) || keepsAway(v, templateOf(old), in.Pod)
	case cause.NodePodLimit:
		return true
	}
	return old.Spec.Requests.Get(in.Resource) > 0
}

// templateOf returns the spec that a placed pod was made from, since its own keeps nothing about placement.
// It may be nil.
func templateOf(pod *cluster.Pod) *cluster.SharedSpec {
	if pod.Owner.Controller == nil {
		return nil
	}
	return pod.Owner.Controller.Template.Spec
}

// keepsAway reports whether a required anti-affinity of the spec selects the pod.
func keepsAway(v *cluster.View, spec *cluster.SharedSpec, pod *cluster.Pod) bool {
	if spec == nil {
		return false
	}
	return slices.ContainsFunc(antiAffinityTerms(v.PodSpec(spec)), func(term core.PodAffinityTerm) bool {
		return v.Selector(term.LabelSelector).Matches(pod.Labels)
	})
}

func wouldFitInPlaceOf(v *cluster.View, in rule.Rejection, old *cluster.Pod) likelihood {
	needsNoMore := fit.NeedsNoMoreThan(in.Pod.Spec, old.Spec)
	if info := v.NodeNamed(old.NodeName()); info != nil && in.Fit != nil {
		if !in.Fit.FitsInPlaceOf(old, info) {
			return never
		}
		// A node that seems to have the room that the scheduler found nowhere has pods that are out of view.
		if needsNoMore || !fit.Undercounted(v, info, in.Fit.Nearest, in.Resource != "") {
			return surely
		}
		return perhaps
	}
	before, after := templateOf(old), templateOf(in.Pod)
	if needsNoMore && before != nil && after != nil && fit.SameNodes(v.PodSpec(before), v.PodSpec(after)) {
		return surely
	}
	return perhaps
}
