package classify

import (
	"cmp"
	"slices"
	"time"

	"github.com/podtriage/podtriage/classify/remedy"
	"github.com/podtriage/podtriage/cluster"
)

// asStopped returns a pod that has failed, or nil for any other. An evicted pod whose app exits cleanly can end up
// as Succeeded, with no reason in its status. It is returned as a copy that has the reason from its event.
func asStopped(v *cluster.View, pod *cluster.Pod) *cluster.Pod {
	if !pod.Finished() || pod.DeleteBy != 0 {
		return nil
	}
	if pod.Reason == "" && !pod.Spec.RunsToCompletion {
		if eviction := v.PodEvents(pod).Of("Evicted").Newest(); eviction != nil {
			return pod.AsFailed(eviction.Reason, eviction.Message)
		}
	}
	if pod.Phase != cluster.Failed {
		return nil
	}
	return pod
}

// endOf is when a finished pod last showed a sign of life.
func endOf(pod *cluster.Pod) cluster.Time {
	end := max(pod.Created, pod.ReadyChanged)
	for _, c := range pod.Containers {
		if c.Exit != nil {
			end = max(end, c.Exit.Finished)
		}
	}
	return end
}

// slowEvictions returns, in order, when each pod of a slow loop was created: one in which a pod fills its disk or memory
// for hours, and its replacement then does the same. It returns nil if there is none, or if it has ended.
func slowEvictions(v *cluster.View, stopped []*cluster.Pod) []cluster.Time {
	const window = 3 * 24 * time.Hour
	history := remedy.HistoryOf(v)
	evicted := slices.DeleteFunc(slices.Clone(stopped), func(pod *cluster.Pod) bool {
		return pod.Reason != "Evicted" || history.Outdated(pod, nil) || v.Passed(pod.Created.Add(window))
	})
	slices.SortFunc(evicted, func(a, b *cluster.Pod) int {
		return cmp.Or(cmp.Compare(a.Created, b.Created), cmp.Compare(a.Name, b.Name))
	})
	var created []cluster.Time
	var lastEnd cluster.Time
	for _, pod := range evicted {
		// Pods that lived side by side may have been evicted in one sweep.
		successor := len(created) == 0 || pod.Created >= max(lastEnd.Add(-clockSlack), created[len(created)-1].Add(LoopWindow/LoopFailures))
		if successor {
			created, lastEnd = append(created, pod.Created), endOf(pod)
		}
	}
	if len(created) < LoopFailures {
		return nil
	}
	last := created[len(created)-1]
	if v.Passed(last.Add(3 * usualLife(created))) {
		return nil
	}
	return created
}

// usualLife is the mean time between the creation of one pod and the next.
func usualLife(created []cluster.Time) time.Duration {
	return created[len(created)-1].Sub(created[0]) / time.Duration(len(created)-1)
}
