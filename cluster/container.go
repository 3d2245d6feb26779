package cluster

import (
	"time"

	core "k8s.io/api/core/v1"
)

// Container is a container's status.
type Container struct {
	// History is never nil. The containers that have never had to wait or exit share one value.
	*History
	// RunningSince is zero unless the container runs.
	RunningSince Time
	Ready        bool
	// Started means that the startup probe, if there is one, has passed.
	Started bool
}

// History is what has kept a container from running, now or before.
type History struct {
	// Waiting is set while the kubelet gives a reason not to run the container.
	Waiting *Waiting
	// Exit is how the latest finished run ended.
	Exit     *Exit
	Restarts int32
	// Stopped means that Exit is the present state, not an earlier one.
	Stopped bool
}

// Healthy pods have only these. cleanInit stands for every init container that completed first time.
var (
	uneventful = History{}
	cleanInit  = History{Exit: &Exit{Reason: "Completed"}, Stopped: true}
)

// Waiting is why a container does not run.
type Waiting struct {
	Reason  string
	Message Message
}

// InBackOff reports whether the container waits to be restarted.
func (c *Container) InBackOff() bool { return c.Waiting == &crashLoop }

// Runs counts the runs that have ended. The kubelet counts a restart only once the next run begins.
func (c *Container) Runs() int32 {
	if c.Exit != nil && c.RunningSince == 0 {
		return c.Restarts + 1
	}
	return c.Restarts
}

func containersOf(in *core.Pod, shared *SharedSpec, lag time.Duration) []Container {
	containers := make([]Container, len(shared.Containers))
	for i := range containers {
		containers[i].History = &uneventful
	}
	for _, statuses := range [][]core.ContainerStatus{in.Status.InitContainerStatuses, in.Status.ContainerStatuses} {
		for i := range statuses {
			for j := range shared.Containers {
				if shared.Containers[j].Name == statuses[i].Name {
					containers[j] = containerOf(&statuses[i], shared.Containers[j].Init, lag)
				}
			}
		}
	}
	return containers
}

func containerOf(in *core.ContainerStatus, init bool, lag time.Duration) Container {
	passedStartup := in.Started != nil && *in.Started
	c := Container{History: historyOf(in, init, lag), Ready: in.Ready, Started: in.Ready || passedStartup}
	if running := in.State.Running; running != nil {
		c.RunningSince = corrected(max(At(running.StartedAt.Time), 1), lag)
	}
	return c
}

func historyOf(in *core.ContainerStatus, init bool, lag time.Duration) *History {
	h := History{Restarts: in.RestartCount}
	ended := in.LastTerminationState.Terminated
	switch state := in.State; {
	case state.Running != nil:
	case state.Terminated != nil:
		h.Stopped, ended = true, state.Terminated
	case state.Waiting != nil:
		h.Waiting = waitingOf(state.Waiting)
	}
	switch {
	case ended == nil && h == uneventful:
		return &uneventful
	case ended == nil:
	case init && h.Stopped && ended.ExitCode == 0 && ended.Reason != "OOMKilled" && h.Restarts == 0:
		return &cleanInit
	default:
		h.Exit = &Exit{
			Code: ended.ExitCode, Reason: name(ended.Reason), Message: WorkloadMessage(ended.Message), Output: terminationOutput(ended.Message),
			Started: corrected(At(ended.StartedAt.Time), lag), Finished: corrected(At(ended.FinishedAt.Time), lag),
		}
	}
	return new(h)
}

// corrected moves a time from a node's clock to the cluster's, unless it is unknown.
func corrected(t Time, lag time.Duration) Time {
	if t == 0 {
		return 0
	}
	return t.Add(lag)
}

// crashLoop drops the message, which only repeats the back-off and the pod's name.
var crashLoop = Waiting{Reason: "CrashLoopBackOff"}

// ForImage reports whether the container waits for an image.
func (w *Waiting) ForImage() bool {
	switch w.Reason {
	case "ErrImagePull", "ImagePullBackOff", "ImageInspectError", "InvalidImageName", "ErrImageNeverPull",
		"RegistryUnavailable", "SignatureValidationFailed":
		return true
	}
	return false
}

func waitingOf(in *core.ContainerStateWaiting) *Waiting {
	waiting := &Waiting{Reason: name(in.Reason)}
	switch {
	case waiting.Reason == crashLoop.Reason:
		return &crashLoop
	case waiting.ForImage():
		waiting.Message = SystemMessage(in.Message)
	default:
		// A runtime's error can echo the container's arguments and variables.
		waiting.Message = mixedMessage(in.Message)
	}
	return waiting
}
