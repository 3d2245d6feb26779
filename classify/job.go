package classify

import (
	"cmp"
	"strings"
	"time"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/cluster"
)

// runsJobs reports whether the workload is a Job, a CronJob, or a custom resource that runs Jobs.
func (q *inquiry) runsJobs() bool {
	isJob := func(owner *cluster.Owner) bool { return owner.Kind == cluster.KindJob }
	return q.subject.Kind == cluster.KindCronJob || isJob(q.owner) || len(q.owner.Children) > 0 && isJob(q.owner.Children[0])
}

// jobs returns the latest Job that finished and the latest that has not. Either may be nil.
func (q *inquiry) jobs() (finished, running *cluster.Owner) {
	later := func(a, b *cluster.Owner) *cluster.Owner {
		if a == nil || cmp.Or(cmp.Compare(createdAt(b), createdAt(a)), strings.Compare(b.Name, a.Name)) > 0 {
			return b
		}
		return a
	}
	for owner := range q.owner.Tree() {
		job := owner.Controller
		switch {
		case owner.Kind != cluster.KindJob || job == nil && len(owner.Pods) == 0:
		case job != nil && (job.Succeeded != 0 || job.Failure != nil):
			finished = later(finished, owner)
		case job == nil || !job.Suspended:
			running = later(running, owner)
		}
	}
	return finished, running
}

func createdAt(owner *cluster.Owner) cluster.Time {
	if owner.Controller == nil {
		return 0
	}
	return owner.Controller.Created
}

// lastSuccess is when the workload last completed a run.
func (q *inquiry) lastSuccess() (last cluster.Time) {
	for owner := range q.owner.Tree() {
		if owner.Controller != nil {
			last = max(last, owner.Controller.Succeeded)
		}
	}
	return last
}

// finishedJob judges a workload by its latest finished Job. A run that is still retrying is shown, but does not alert.
func (q *inquiry) finishedJob() *diagnosis {
	if controller := q.owner.Controller; controller != nil && controller.Suspended {
		return nil
	}
	finished, running := q.jobs()
	if finished != nil && finished.Controller.Failure != nil && finished.Controller.Failure.Since >= q.lastSuccess() {
		return q.failedJob(finished)
	}
	if d := q.removedJob(); d != nil {
		return d
	}
	if running == nil {
		return nil
	}
	var latest *cluster.Pod
	for _, pod := range running.Pods {
		latest = newerPod(latest, pod)
	}
	if latest == nil || latest.Phase != cluster.Failed || latest.Disrupted {
		return nil
	}
	d := q.failedPod(latest)
	d.oneShot = true
	return d
}

// failedForGood is the wait of a Job that has given up: there is nothing left to wait for.
const failedForGood = time.Second

func (q *inquiry) failedJob(owner *cluster.Owner) *diagnosis {
	job := owner.Controller
	var latest *cluster.Pod
	failed := 0
	for _, pod := range owner.Pods {
		if pod.Phase == cluster.Failed {
			latest, failed = newerPod(latest, pod), failed+1
		}
	}
	var d *diagnosis
	switch {
	case job.Failure.Reason == "DeadlineExceeded":
		d = deadlineExceeded("The Job", job.Deadline)
	case latest != nil:
		d = q.failedPod(latest)
	default:
		d = &diagnosis{cause: cause.AppError, vague: true, tell: tellRunWithoutPods}
	}
	tell := d.tell
	d.since, d.last, d.wait, d.pods = job.Failure.Since, job.Failure.Since, failedForGood, max(failed, 1)
	d.tell = func(s *story) {
		s.leadsTo("Job %s has given up", owner.Name)
		tell(s)
		s.note("Job %s failed: %s.", owner.Name, cmp.Or(job.Failure.Reason, "no reason given"))
	}
	return d
}

// removedJob finds a failure whose Job has been cleaned up, from the CronJob's own event.
func (q *inquiry) removedJob() *diagnosis {
	cronJob := q.owner.Controller
	if cronJob == nil || q.subject.Kind != cluster.KindCronJob {
		return nil
	}
	seen := events(q.state.Events(q.subject, cronJob.UID)).of("SawCompletedJob").newest()
	if seen == nil || seen.Last <= q.lastSuccess() || !strings.HasSuffix(seen.Message, "Failed") {
		return nil
	}
	return &diagnosis{cause: cause.AppError, vague: true, pods: 1, since: seen.Last, last: seen.Last, wait: failedForGood, tell: func(s *story) {
		tellRunWithoutPods(s)
		s.cite(seen)
	}}
}

func tellRunWithoutPods(s *story) {
	s.say("The latest run failed. Its pods are gone, so the exit code is not on record.")
	s.advise("Read the run's log in your log store. To keep failed pods, use restartPolicy Never and keep failed Jobs.")
}

func deadlineExceeded(what string, seconds int64) *diagnosis {
	return &diagnosis{cause: cause.DeadlineExceeded, tell: func(s *story) {
		if seconds == 0 {
			s.say("%s was stopped at its activeDeadlineSeconds.", what)
			return
		}
		s.say("%s was stopped at its activeDeadlineSeconds of %d.", what, seconds)
		s.advise("Find out why the run is slow. If it needs the time, raise activeDeadlineSeconds to %d.", 2*seconds)
	}}
}
