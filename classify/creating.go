package classify

import (
	"cmp"
	"time"

	"github.com/podtriage/podtriage/classify/image"
	"github.com/podtriage/podtriage/classify/node"
	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/classify/startup"
	"github.com/podtriage/podtriage/cluster"
)

// clockSlack allows for events whose writer's clock differs a little from the API server's.
const clockSlack = time.Minute

// evaluateCreating explains a pod whose containers the kubelet has not got to. The newest evidence shows how far it has come.
func evaluateCreating(v *cluster.View, pod *cluster.Pod) *rule.Result {
	if result := evaluateClaimsOfPlaced(v, pod); result != nil {
		return result
	}
	progress := pod.Scheduled
	for _, c := range pod.Containers {
		// A running sidecar that holds the app back is explained by its probes.
		if c.RunningSince != 0 && !c.Started {
			return nil
		}
		progress = max(progress, c.RunningSince)
		if c.Exit != nil {
			progress = max(progress, c.Exit.Finished)
		}
	}
	events := v.PodEvents(pod)
	pulled, pulling := events.Of("Pulled").Last(), events.Of("Pulling").Last()
	if result := evaluateSetup(v, pod, events.Since(max(progress.Add(-clockSlack), pulled, pulling))); result != nil {
		return result
	}
	for i := range pod.Containers {
		if result := image.StillPulling.Try(v, rule.ContainerAt(pod, i)); result != nil {
			return result
		}
	}
	if result := node.NodeOutOfView.Try(v, pod); result != nil {
		return result
	}
	if result := silentMountRules.First(v, pod); result != nil {
		return result
	}
	return startup.NotStarting.Try(v, startup.Starting{Pod: pod, Progress: max(progress, pulled)})
}

// evaluateSetup picks between volumes and the sandbox. Volumes are mounted first, so a newer sandbox error means that they are.
func evaluateSetup(v *cluster.View, pod *cluster.Pod, events cluster.Events) *rule.Result {
	volume, sandbox := evaluateVolumes(v, pod, events), evaluateSandbox(v, pod, events)
	if volume == nil || sandbox == nil {
		return cmp.Or(volume, sandbox)
	}
	// While the network is not ready, the kubelet does not register the pod's ConfigMaps and Secrets.
	sideEffect := events.Of("FailedMount").Message().Mentions("not registered")
	if volume.LastSeen > sandbox.LastSeen && !sideEffect {
		return volume
	}
	return sandbox
}

func evaluateSandbox(v *cluster.View, pod *cluster.Pod, events cluster.Events) *rule.Result {
	failures := events.Where(isSandboxError)
	if len(failures) == 0 {
		return nil
	}
	result, telling := mostTellingSandboxError(v, pod, failures)
	result.Since, result.LastSeen = failures.First(), failures.Last()
	result.AddContext(func(text *rule.Text) {
		text.AddSymptom("Its sandbox cannot be created")
		text.AddEvent(telling)
	})
	return result
}

func isSandboxError(event *cluster.Event) bool {
	switch event.Reason {
	case "FailedCreatePodSandBox", "FailedCreatePodContainer", "NetworkNotReady", "FailedPodSandBoxStatus", "FailedPrepareDynamicResources":
		return true
	case "FailedKillPod":
		// The kubelet makes no new sandbox until it has torn down the last one.
		return event.Message.Mentions("destroy network for sandbox")
	}
	return false
}

// mostTellingSandboxError looks past the newest error, since retries time out and trip over each other.
func mostTellingSandboxError(v *cluster.View, pod *cluster.Pod, failures cluster.Events) (*rule.Result, *cluster.Event) {
	for _, event := range failures {
		if result := sandboxRules.First(v, rule.PodError(pod, event)); result != nil {
			return result, event
		}
	}
	return startup.SandboxFailed.Try(v, rule.PodError(pod, failures.Newest())), failures.Newest()
}

// evaluateCannotCreate explains a container that the kubelet or runtime refuses to create.
func evaluateCannotCreate(v *cluster.View, c rule.Container) *rule.Result {
	failures := createFailures(v, c)
	result := evaluateCreateError(v, c, c.Waiting.Message)
	result.Since, result.LastSeen = cmp.Or(failures.First(), c.WaitingSince()), failures.Last()
	return result
}

func createFailures(v *cluster.View, c rule.Container) cluster.Events {
	return c.Events(v).Of("Failed").Where(func(e *cluster.Event) bool {
		return !e.Message.Mentions("failed to pull image", "errimage")
	})
}

// evaluateCreateError reads the runtime's error from the status, or failing that from events.
func evaluateCreateError(v *cluster.View, c rule.Container, reported cluster.Message) *rule.Result {
	for _, event := range createFailures(v, c) {
		// A retry that trips over the last attempt's leftovers hides the first error.
		if reported.IsEmpty() || reported.Mentions("is reserved", "already in use") {
			reported = event.Message
		}
	}
	in := rule.ContainerError(c, reported)
	result := startup.NodeLacksFeature.Try(v, in)
	if result == nil {
		result = createRules.First(v, in)
	}
	result.AddContext(func(text *rule.Text) {
		text.AddSymptom("%s cannot be created", c.Title())
		text.AddMessage("Kubelet", reported)
	})
	return result
}
