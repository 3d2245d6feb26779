package classify

import (
	"cmp"
	"fmt"
	"time"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/cluster"
)

const (
	exitNotExecutable = 126
	exitNotFound      = 127
	exitSIGKILL       = 137
	exitSIGTERM       = 143
)

var fatalSignals = map[int32]string{
	132: "SIGILL", 134: "SIGABRT", 135: "SIGBUS", 136: "SIGFPE", 139: "SIGSEGV",
	-1073741819: "an access violation", -1073741795: "an illegal instruction", -1073741571: "a stack overflow", -1073740791: "a fail-fast abort",
}

var killSignals = map[int32]string{exitSIGKILL: "SIGKILL", exitSIGTERM: "SIGTERM", -1073741510: "Ctrl+C"}

// The runtime's own last words, which reach the status when the log is the termination message.
var execRules = rules[cause.ID]{
	when(cause.ImagePlatformMismatch, "exec*: exec format error", `caused "exec format error`),
	when(cause.CommandNotFound, "exec /*: no such file or directory", "exec user process caused*no such file"),
	when(cause.CommandNotExecutable, "exec /*: permission denied", "exec user process caused*permission denied"),
}

func neverStarted(exit *cluster.Exit) bool {
	return exit.Reason == "StartError" || exit.Reason == "ContainerCannotRun"
}

// lost reports an exit that the kubelet or runtime made up because the container vanished, as in a reboot.
func lost(exit *cluster.Exit) bool {
	return exit.Reason == "Unknown" || exit.Reason == "ContainerStatusUnknown"
}

// stoppedFromOutside holds for the codes of a container that was told to stop.
func stoppedFromOutside(exit *cluster.Exit) bool {
	return exit.Code == 0 || killSignals[exit.Code] != ""
}

// lasted is the length of a run, or zero if it is not known.
func lasted(exit *cluster.Exit) time.Duration {
	if exit.Started == 0 {
		return 0
	}
	return max(exit.Finished.Sub(exit.Started), 0)
}

// QuietPeriod is how long a container must run without a restart to count as well again.
const QuietPeriod = 3 * time.Minute

// restarting diagnoses a container that keeps ending, whichever part of the cycle it is in.
func (q *inquiry) restarting(c container) *diagnosis {
	exit := c.Exit
	if exit.Code == 0 && (c.Init || c.pod.Shape.OneShot && c.Restarts == 0) {
		return nil
	}
	if c.RunningSince == 0 {
		// After a reboot, the last exit is history and the sandbox or a volume is the trouble.
		if d := q.podLevelFailure(c.pod, q.podEvents(c.pod).since(exit.Finished+1)); d != nil && (lost(exit) || !inBackOff(c)) {
			return d
		}
	}
	if lost(exit) && !inBackOff(c) {
		return nil
	}
	loop := loopState{active: true}
	if c.RunningSince != 0 {
		loop = q.loopWhileRunning(c)
	}
	if !loop.active {
		return nil
	}
	d := q.exit(c)
	d.looping, d.recovering, d.oneShot = true, loop.recovering, loop.isolated || c.pod.Shape.OneShot
	d.since, d.last = q.loopOnset(c), exit.Finished
	return d
}

func inBackOff(c container) bool { return c.Waiting != nil && c.Waiting.Reason == "CrashLoopBackOff" }

type loopState struct {
	active bool
	// recovering means that this run has clearly outlived the last.
	recovering bool
	// isolated is a restart that is worth showing but is no loop.
	isolated bool
}

func (q *inquiry) loopWhileRunning(c container) loopState {
	// A container that lasts longer than this is left to the restart-rate alert.
	const longestCycle = 30 * time.Minute
	lastRun := lasted(c.Exit)
	if c.Restarts < 2 || lastRun > longestCycle {
		notable := !c.Ready || c.Exit.Reason == "OOMKilled" || c.Restarts > 2 && lastRun < 12*time.Hour
		return loopState{active: notable && !q.passed(c.RunningSince.Add(QuietPeriod)), isolated: true}
	}
	outlived := c.RunningSince.Add(2*lastRun + 10*time.Second)
	if q.passed(max(outlived, c.RunningSince.Add(QuietPeriod))) {
		return loopState{}
	}
	return loopState{active: true, recovering: q.passed(outlived)}
}

// loopOnset estimates the first failure, since the status keeps only the last.
func (q *inquiry) loopOnset(c container) cluster.Time {
	const longestBackOff = 5 * time.Minute
	lastRun := lasted(c.Exit)
	all := q.containerEvents(c)
	onset := cluster.Earliest(c.Exit.Finished, all.of("BackOff").saying("restarting").first(), all.of("Killing").first())
	if c.Restarts < 2 {
		return onset
	}
	var cycles time.Duration
	for restart, backOff := int32(0), 5*time.Second; restart < min(c.Runs()-1, 100_000); restart++ {
		cycles, backOff = cycles+backOff+lastRun, min(2*backOff, longestBackOff)
	}
	// If that many cycles fill its life, it has always been failing.
	if c.Exit.Finished.Sub(c.pod.Scheduled) <= 2*cycles+time.Minute {
		return cluster.Earliest(onset, max(c.pod.Scheduled.Add(lastRun), c.Exit.Finished.Add(-cycles)))
	}
	return cluster.Earliest(onset, c.Exit.Started)
}

// RestartCause names why a container's latest run ended, for the restart counters.
func (c *Classifier) RestartCause(pod *cluster.Pod, index int, clock Clock) cause.ID {
	ended := containerAt(pod, index)
	if ended.Exit == nil {
		return cause.StartupUnknown
	}
	q := c.inquire(pod.Owner.Root().Ref, clock)
	return q.exit(ended).cause
}

// exit explains how a container's latest run ended.
func (q *inquiry) exit(c container) *diagnosis {
	exit, all := c.Exit, q.containerEvents(c)
	if neverStarted(exit) {
		return q.createError(c, exit.Message)
	}
	if exit.Reason == "OOMKilled" {
		return exited(c, cause.OOMKilled, tellOOM)
	}
	if hook := all.of("FailedPostStartHook").newest(); hook != nil && (stoppedFromOutside(exit) || hook.Last >= exit.Started && fatalSignals[exit.Code] == "") {
		return q.postStartFailed(c)
	}
	if d := q.probeKill(c); d != nil {
		return d
	}
	if id, found := execRules.match(exit.Message); found {
		return &diagnosis{cause: id, tell: func(s *story) { tellCreateError(s, c, exit.Message) }}
	}
	if changed := all.of("SandboxChanged"); (stoppedFromOutside(exit) || lost(exit)) && changed.count() >= 3 && changed.last() >= exit.Started {
		return exited(c, cause.SandboxFailed, tellSandboxRecreated)
	}
	switch {
	case exit.Code == exitNotFound:
		return exited(c, cause.CommandNotFound, tellShellFailure)
	case exit.Code == exitNotExecutable:
		return exited(c, cause.CommandNotExecutable, tellShellFailure)
	case fatalSignals[exit.Code] != "":
		return exited(c, cause.FatalSignal, tellFatalSignal)
	case killSignals[exit.Code] != "" || lost(exit):
		d := exited(c, cause.KilledBySignal, tellKilled)
		// The event that would blame a probe or a hook may just have expired.
		spec := q.containerSpec(c)
		d.vague = lost(exit) || spec.LivenessProbe != nil || spec.StartupProbe != nil || spec.Lifecycle != nil
		return d
	case exit.Code == 0:
		return exited(c, cause.ExitsImmediately, tellCleanExit)
	}
	return exited(c, cause.AppError, tellAppError)
}

func exited(c container, id cause.ID, tell func(*story, container)) *diagnosis {
	return &diagnosis{cause: id, tell: func(s *story) {
		noteExit(s, c)
		tell(s, c)
	}}
}

func noteExit(s *story, c container) {
	if c.Restarts > 0 {
		s.leadsTo("%s keeps restarting", c.title())
	} else {
		s.leadsTo("%s has exited", c.title())
	}
	s.note("%s last ended with exit code %d (%s)%s, and has had %s.", c.title(), c.Exit.Code,
		cmp.Or(c.Exit.Reason, "no reason"), after(c.Exit), plural(int(c.Restarts), "restart"))
	s.quote("Termination message", c.Exit.Message)
	if s.Log = cause.PreviousLog; c.Stopped {
		s.Log = cause.LatestLog
	}
}

func after(exit *cluster.Exit) string {
	if exit.Started == 0 {
		return ""
	}
	return " after " + span(lasted(exit))
}

func tellOOM(s *story, c container) {
	resources := s.q.containerSpec(c).Resources
	limit := resources.Limits.Memory().Value()
	if pod := s.q.spec(c.pod.Shape).Resources; limit == 0 && pod != nil && !pod.Limits.Memory().IsZero() {
		limit = pod.Limits.Memory().Value()
		s.say("%s is OOM-killed at the pod's memory limit of %s%s.", c.title(), memory(limit), after(c.Exit))
		s.advise("Raise the pod's limit to %s.", memory(raisedLimit(limit)))
		s.patch(nest(memory(raisedLimit(limit)), "resources", "limits", "memory").(map[string]any), "resources.limits.memory")
		return
	}
	if limit == 0 {
		s.say("%s is OOM-killed%s. It has no memory limit, so %s itself ran out.", c.title(), after(c.Exit), nodeOf(c.pod))
		s.advise("Give %s a memory request of what it really uses, and a limit, so that it lands on a node with room.", c)
		return
	}
	s.say("%s is OOM-killed at its memory limit of %s%s.", c.title(), memory(limit), after(c.Exit))
	s.advise("Raise the limit to %s.", memory(raisedLimit(limit)))
	if lasted(c.Exit) > 10*time.Minute {
		s.advise("It ran for a while first, so if it reaches the new limit too, look for a leak.")
	}
	s.patchContainer(c.Name, memory(raisedLimit(limit)), "resources", "limits", "memory")
}

// raisedLimit doubles a small limit and adds half to a large one. How much the app wanted is not on record.
func raisedLimit(limit int64) int64 {
	if limit >= 2048*mebibyte {
		return roundUp(limit+limit/2, 256*mebibyte)
	}
	return max(roundUp(2*limit, mebibyte), 64*mebibyte)
}

func tellOOMAtStart(s *story, c container) {
	limit := s.q.containerSpec(c).Resources.Limits.Memory()
	if limit.IsZero() {
		s.say("The runtime is OOM-killed while it sets up the pod.")
		return
	}
	s.say("The memory limit of %s, %s, is too small for the runtime even to start it.", c, limit)
	raised := raisedLimit(limit.Value())
	if meant := limit.MilliValue(); limit.Value() < 100 && meant%1000 != 0 {
		s.say("The suffix m means thousandths of a byte.")
		raised = meant * mebibyte
	}
	s.advise("Raise the limit to %s.", memory(raised))
	s.patchContainer(c.Name, memory(raised), "resources", "limits", "memory")
}

func tellShellFailure(s *story, c container) {
	fault := map[cause.ID]string{
		cause.CommandNotFound:      "a command that it runs, or a library that one needs, is not in image %s",
		cause.CommandNotExecutable: "a command that it runs from image %s is not executable",
	}[s.Cause]
	s.say("%s exits with code %d: %s.", c.title(), c.Exit.Code, fmt.Sprintf(fault, s.q.containerSpec(c).Image))
	s.advise("Correct the command or the image. The last line of the log names the file:")
	s.offerLog(c.Name)
}

func tellFatalSignal(s *story, c container) {
	signal := fatalSignals[c.Exit.Code]
	s.say("%s dies of %s (exit code %d)%s.", c.title(), signal, c.Exit.Code, after(c.Exit))
	if signal == "SIGILL" {
		s.advise("The binary probably needs CPU features that the node lacks.")
	}
	s.advise("Use a build of %s that works, and look for a stack trace in the log:", s.q.containerSpec(c).Image)
	s.offerLog(c.Name)
}

func tellKilled(s *story, c container) {
	if lost(c.Exit) {
		s.say("%s vanished, as when its node or runtime restarts.", c.title())
		s.advise("Check the uptime of %s and its runtime's log.", nodeOf(c.pod))
		return
	}
	s.say("%s is killed by %s (exit code %d)%s, and no OOM kill or probe is on record.", c.title(), killSignals[c.Exit.Code], c.Exit.Code, after(c.Exit))
	if limit := s.q.containerSpec(c).Resources.Limits.Memory(); c.Exit.Code == exitSIGKILL && !limit.IsZero() {
		s.advise("An OOM kill of a child process is not always reported: compare usage with the limit of %s, and check the kernel log of %s.", limit, nodeOf(c.pod))
	}
}

func tellCleanExit(s *story, c container) {
	s.say("%s exits with code 0%s, but is expected to keep running.", c.title(), after(c.Exit))
	s.advise("Run its process in the foreground, or make the workload a Job if it is meant to finish.")
}

func tellAppError(s *story, c container) {
	s.say("%s exits by itself with code %d%s.", c.title(), c.Exit.Code, after(c.Exit))
	s.advise("Fix the error at the end of its log:")
	s.offerLog(c.Name)
}

func tellSandboxRecreated(s *story, c container) {
	s.say("%s is stopped each time that the kubelet recreates the pod's sandbox, which keeps dying.", c.title())
	s.advise("Check that the kubelet and the runtime on %s use the same cgroup driver, then read the runtime's log.", nodeOf(c.pod))
}
