package classify

import (
	"cmp"
	"slices"
	"time"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify/mesh"
	"github.com/podtriage/podtriage/classify/node"
	"github.com/podtriage/podtriage/classify/probe"
	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/classify/startup"
	"github.com/podtriage/podtriage/cluster"
)

// evaluatePod returns the one root cause on a pod that has not finished, or nil.
func evaluatePod(v *cluster.View, pod *cluster.Pod) *rule.Result {
	var result *rule.Result
	switch {
	case !pod.Finished() && v.NodeOf(pod).Down():
		result = evaluateOnDownNode(v, pod)
	case pod.DeleteBy != 0:
		// Even a dump of unknown time must show that the grace period has ended.
		if v.Passed(pod.DeleteBy) && v.Overdue(pod.DeleteBy, time.Minute) {
			result = terminatingRules.First(v, pod)
		}
	case pod.NodeName() == "" && pod.Phase == cluster.Pending:
		result = evaluateUnscheduled(v, pod)
	default:
		result = evaluatePlaced(v, pod)
	}
	if result == nil || result.TooEarly {
		return nil
	}
	result.Pod = pod
	return result
}

func evaluateOnDownNode(v *cluster.View, pod *cluster.Pod) *rule.Result {
	// With a live kubelet the status is current, and a broken network agent is the root of the node's trouble.
	if !v.NodeOf(pod).Silent && pod.DeleteBy == 0 && v.PodSpec(pod.Spec).HostNetwork {
		if own := evaluateContainers(v, pod); own != nil && own.Cause.Layer() != cause.Probe {
			return own
		}
	}
	return node.PodOnDownNode.Try(v, pod)
}

func evaluatePlaced(v *cluster.View, pod *cluster.Pod) *rule.Result {
	if result := evaluateContainers(v, pod); result != nil || pod.Ready {
		return result
	}
	allReady, someNotCreated := true, false
	for i := range pod.Containers {
		c := rule.ContainerAt(pod, i)
		if c.Init && c.RunningSince != 0 {
			return startup.InitContainerStuck.Try(v, c)
		}
		if !c.Init && !c.Ready {
			allReady = false
		}
		if awaitsCreation(c) {
			someNotCreated = true
		}
	}
	switch {
	case allReady && pod.ReadyChanged == 0 && pod.ClosedGate == "":
		return nil
	case allReady:
		return readyContainersRules.First(v, pod)
	case someNotCreated:
		return evaluateCreating(v, pod)
	}
	return nil
}

func awaitsCreation(c rule.Container) bool {
	if c.Stopped {
		return c.Exit.Reason == "Unknown"
	}
	return c.RunningSince == 0
}

// evaluateContainers returns the worst result among a pod's containers, which mentions any other that is broken.
func evaluateContainers(v *cluster.View, pod *cluster.Pod) *rule.Result {
	var results []*rule.Result
	for i := range pod.Containers {
		if result := evaluateContainer(v, rule.ContainerAt(pod, i)); result != nil {
			results = append(results, result)
		}
	}
	if len(results) == 0 {
		return nil
	}
	worst := slices.MinFunc(results, rootFirst)
	// A container has no network while its mesh's proxy is not ready.
	if i := slices.IndexFunc(results, isBrokenProxy); i >= 0 && worst.Cause.CanBeSymptom() {
		worst = results[i]
	}
	var others []*rule.Result
	for _, other := range results {
		// A container that is merely not Ready is often waiting for the broken one.
		broken := !other.TooEarly && !passing(other) && !onlyUnready(other)
		if other != worst && broken {
			others = append(others, other)
		}
	}
	if others != nil {
		worst.AddContext(func(text *rule.Text) { mention(text, others) })
	}
	return worst
}

func isBrokenProxy(r *rule.Result) bool {
	return mesh.OfProxy(r.Container) != nil && !r.TooEarly && !passing(r)
}

// mention keeps a second fault from coming as a surprise once the first is fixed.
func mention(text *rule.Text, others []*rule.Result) {
	// Each description looks at the whole pod.
	const most = 5
	for _, other := range others[:min(len(others), most)] {
		text.AddSummary("Container %s fails too, with %s.", other.Container, other.Cause)
		text.AddEvidence("%s", other.Describe().Summary)
	}
	if len(others) > most {
		text.AddSummary("In all, %d containers fail.", len(others)+1)
	}
}

func passing(r *rule.Result) bool { return r.SingleFailure || r.Recovering }

// onlyUnready also holds when the log of a running container has said why.
func onlyUnready(r *rule.Result) bool {
	return (r.Cause.Layer() == cause.Probe || r.Logged != nil) && !r.Looping
}

var stages = []cause.Layer{cause.Node, cause.Storage, cause.Image, cause.Startup, cause.Crash, cause.Dependency, cause.Probe}

// rootFirst prefers the earliest stage, since a container that cannot start often makes its neighbours fail.
func rootFirst(a, b *rule.Result) int {
	return cmp.Or(
		falseFirst(passing(a), passing(b)),
		falseFirst(onlyUnready(a), onlyUnready(b)),
		cmp.Compare(slices.Index(stages, a.Cause.Layer()), slices.Index(stages, b.Cause.Layer())),
		falseFirst(a.Cause != cause.OOMKilled, b.Cause != cause.OOMKilled),
		falseFirst(a.Vague, b.Vague),
	)
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

func evaluateContainer(v *cluster.View, c rule.Container) *rule.Result {
	var result *rule.Result
	if c.Waiting != nil {
		result = evaluateWaiting(v, c)
	}
	if result == nil && c.Exit != nil {
		result = evaluateRestarts(v, c)
	}
	// A probe that fails now matters more than an exit that is history.
	pastTrouble := result == nil || result.SingleFailure || result.Recovering
	if pastTrouble && c.RunningSince != 0 && !c.Init {
		result = cmp.Or(probe.Running(v, c, probeRules), result)
	}
	if result != nil {
		result.Container = c.Name
	}
	return result
}

// evaluateWaiting looks at the reason that the kubelet gives for not running a container.
func evaluateWaiting(v *cluster.View, c rule.Container) *rule.Result {
	switch c.Waiting.Reason {
	case "CreateContainerConfigError", "CreateContainerError", "PreCreateHookError", "PreStartHookError":
		return evaluateCannotCreate(v, c)
	case "RunContainerError":
		if c.Exit != nil && c.Exit.NeverStarted() {
			return nil // It alternates with CrashLoopBackOff, and is explained as that.
		}
		return evaluateCannotCreate(v, c)
	}
	if c.Waiting.ForImage() {
		return evaluatePull(v, c)
	}
	return startup.PostStartHookError.Try(v, c)
}
