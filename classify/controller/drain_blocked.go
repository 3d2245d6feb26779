package controller

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/cluster"
)

// DrainBlocked is a workload whose pod a disruption budget keeps on a node that is being drained.
var DrainBlocked = rule.Rule[*cluster.Owner]{ID: cause.DrainBlocked, Match: matchDrainBlocked}

const (
	// drainStarts is how long a drain takes to evict what it can.
	drainStarts = time.Minute
	// replacementStarts is how long a budget may wait for the replacement of the pod before, which is what budgets are for.
	replacementStarts = 5 * time.Minute
)

// hold is a pod that cannot be evicted.
type hold struct {
	pod     *cluster.Pod
	budgets []*cluster.Budget
	// since is zero if the node does not say when it was taken out of service.
	since cluster.Time
}

func matchDrainBlocked(v *cluster.View, workload *cluster.Owner) *rule.Result {
	var holds []hold
	drained := drains{}
	for pod := range workload.AllPods() {
		if !pod.Drainable() {
			continue
		}
		if h, found := lastingHold(v, pod, drained); found {
			holds = append(holds, h)
		}
	}
	if holds == nil {
		return nil
	}
	// A pod that serves comes first, since a fix for the others would not free it.
	slices.SortFunc(holds, func(a, b hold) int {
		return cmp.Or(cmp.Compare(a.since, b.since), strings.Compare(a.pod.Name, b.pod.Name))
	})
	example := holds[max(slices.IndexFunc(holds, func(h hold) bool { return h.pod.Ready }), 0)]
	return &rule.Result{Since: holds[0].since, Severity: cause.Warning, Describe: func() rule.Text { return example.describe(v) }}
}

func lastingHold(v *cluster.View, pod *cluster.Pod, drained drains) (h hold, found bool) {
	node := v.NodeOf(pod)
	if !node.OutOfService() || node.Down() {
		return h, false
	}
	h = hold{pod: pod, budgets: v.BudgetsOf(pod)}
	if !h.refusesEviction() || !drained.has(v, pod.NodeName(), node) {
		return h, false
	}
	cordoned := node.OutOfServiceSince()
	began := max(cordoned, pod.Scheduled, h.refusingSince())
	if cordoned != 0 {
		h.since = began
	}
	if h.awaitsHealthyPods() {
		return h, v.Overdue(began, replacementStarts)
	}
	return h, v.Overdue(began, drainStarts)
}

// refusesEviction gives the answer of the API server's Eviction handler.
func (h hold) refusesEviction() bool {
	switch {
	case h.pod.Phase != cluster.Running || len(h.budgets) == 0:
		return false
	case len(h.budgets) > 1:
		return true
	}
	budget := h.budgets[0]
	if budget.Spent == nil {
		return false
	}
	if h.pod.Ready {
		return true
	}
	othersSuffice := budget.Spent.Required > 0 && budget.Spent.Healthy >= budget.Spent.Required
	return !budget.FreesUnready && !othersSuffice
}

func (h hold) refusingSince() cluster.Time {
	if len(h.budgets) == 1 {
		return h.budgets[0].Spent.Since
	}
	var latest cluster.Time
	for _, budget := range h.budgets {
		latest = max(latest, budget.Created)
	}
	return latest
}

// awaitsHealthyPods holds if the eviction will be allowed once the budget's pods are Ready.
func (h hold) awaitsHealthyPods() bool {
	if len(h.budgets) > 1 {
		return false
	}
	spent := h.budgets[0].Spent
	return !spent.Uncounted && spent.Required < spent.Expected
}

// drains holds the nodes that one evaluation has asked about, so that it records the reads of each once.
type drains map[string]bool

// has shares its work with the other workloads of the node.
func (d drains) has(v *cluster.View, name string, node *cluster.Node) bool {
	type key struct{ name string }
	if _, known := d[name]; !known {
		d[name] = cluster.CachedNow(v, key{name}, func(v *cluster.View) bool { return isBeingDrained(v, name, node) })
	}
	return d[name]
}

// isBeingDrained tells a drain from a mere cordon. A refused eviction leaves no trace, but a drain leaves no pod that it could evict.
func isBeingDrained(v *cluster.View, name string, node *cluster.Node) bool {
	if node.BeingRemoved() {
		return true
	}
	cordoned := node.OutOfServiceSince()
	for pod := range v.DrainablePodsOn(name) {
		// A pod that tolerates the cordon may have come back.
		cameLater := cordoned != 0 && pod.Created > cordoned
		if !cameLater && !(hold{pod: pod, budgets: v.BudgetsOf(pod)}).refusesEviction() {
			return false
		}
	}
	// With access to only some namespaces, the node may be full of pods that are out of view.
	return !v.Live() || v.KnowsAllPodsOn(v.NodeNamed(name))
}
