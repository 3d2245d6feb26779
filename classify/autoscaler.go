package classify

import (
	"strings"
	"time"

	"github.com/podtriage/podtriage/cluster"
)

// scalerAnswer is the latest word from the cluster autoscaler or Karpenter on a pod.
type scalerAnswer struct {
	event      *cluster.Event
	nodeComing bool
	// began is when a node was first promised.
	began cluster.Time
}

type scalerVerdict struct{ summary, fix string }

var scalerRules = rules[scalerVerdict]{
	when(scalerVerdict{"The cloud account's quota stops it from adding a node.", "Raise the cloud quota that the event names."},
		"quota exceeded", "quota_exceeded", "limitexceeded", "exceeded*quota"),
	when(scalerVerdict{"The cloud has no capacity for the node that it wants.", "Allow more instance types or zones in the node pool."},
		"out of resources", "insufficientinstancecapacity", "insufficient capacity", "stockout", "resource_pool_exhausted", "has the required offering", "allocationfailed"),
	when(scalerVerdict{"It has reached its limit for this pool.", "Raise the node pool's maximum size or resource limit."},
		"max node group size reached", "max limit reached", "max cluster*limit reached", "exceed limits for", "max total nodes", "limits exceeded"),
	when(scalerVerdict{"Its last attempt to add a node failed.", "Read the autoscaler's log for the cloud's error: usually quota, capacity or addresses."},
		"in backoff", "scale up*failed", "not ready for scale-up"),
}

func fromKarpenter(event *cluster.Event) bool {
	return event.Reason == "FailedScheduling" && strings.HasPrefix(event.Message, "Failed to schedule pod,")
}

func autoscalerAnswer(all events) scalerAnswer {
	promises := all.of("TriggeredScaleUp", "Nominated")
	answer := scalerAnswer{began: promises.first(), event: all.where(func(e *cluster.Event) bool {
		return fromKarpenter(e) || e.Reason == "NotTriggerScaleUp" || e.Reason == "FailedScaleUp"
	}).newest()}
	if promise := promises.newest(); promise != nil && (answer.event == nil || promise.Last > answer.event.Last) {
		answer.event, answer.nodeComing = promise, true
	}
	return answer
}

// tell lets the autoscaler's answer decide the fix.
func (a scalerAnswer) tell(s *story) {
	if a.event == nil {
		return
	}
	s.cite(a.event)
	who := "The cluster autoscaler"
	if a.event.Reason == "Nominated" || fromKarpenter(a.event) {
		who = "Karpenter"
	}
	const joinTime = 10 * time.Minute
	verdict, decided := scalerRules.match(a.event.Message)
	switch {
	case a.nodeComing && s.q.passed(a.began.Add(joinTime)):
		s.say("%s has promised a node, but none has joined in time.", who)
		s.Fix.Step, s.Fix.Command = "Find out why the new node does not join: read the autoscaler's log, then the instance's boot log.", ""
	case a.nodeComing:
		s.say("%s is adding a node.", who)
		s.Fix.Step, s.Fix.Command = "Wait for the new node, which should join within a few minutes.", ""
	case decided:
		s.say("%s has answered. %s", who, verdict.summary)
		s.Fix.Step, s.Fix.Command = verdict.fix, ""
	default:
		s.say("%s has no node pool whose nodes would take the pod either.", who)
	}
}
