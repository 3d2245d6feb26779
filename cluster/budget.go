package cluster

import (
	"slices"

	policy "k8s.io/api/policy/v1"
	conditions "k8s.io/apimachinery/pkg/api/meta"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// Budget is a PodDisruptionBudget.
type Budget struct {
	Name    string
	Created Time
	// At most one of MinAvailable and MaxUnavailable is set.
	MinAvailable, MaxUnavailable *intstr.IntOrString
	// FreesUnready means that a pod which is not Ready can always be evicted.
	FreesUnready bool
	// Spent is nil while it allows an eviction, so that such a budget does not change with each pod.
	Spent   *SpentBudget
	Manager *Manager

	selector labels.Selector
}

// SpentBudget is the status of a budget that allows no eviction.
type SpentBudget struct {
	Since Time
	// It covers Expected pods, of which Healthy are Ready, and Required must be.
	Expected, Healthy, Required int32
	// Uncounted means that it cannot tell how many pods to expect, as for those of a Job.
	Uncounted bool
}

func budgetOf(in *policy.PodDisruptionBudget) *Budget {
	budget := &Budget{
		Name: name(in.Name), Created: At(in.CreationTimestamp.Time),
		MinAvailable: in.Spec.MinAvailable, MaxUnavailable: in.Spec.MaxUnavailable,
		FreesUnready: ptr.Deref(in.Spec.UnhealthyPodEvictionPolicy, "") == policy.AlwaysAllow,
		Manager:      managerOf(&in.ObjectMeta, controllerOf(&in.ObjectMeta)),
		selector:     budgetSelector(in.Spec.Selector),
	}
	status := &in.Status
	// The condition is missing until the controller has looked at the budget.
	allowed := conditions.FindStatusCondition(status.Conditions, policy.DisruptionAllowedCondition)
	if allowed != nil && status.DisruptionsAllowed <= 0 {
		budget.Spent = &SpentBudget{
			Since:    At(allowed.LastTransitionTime.Time),
			Expected: status.ExpectedPods, Healthy: status.CurrentHealthy, Required: status.DesiredHealthy,
			Uncounted: allowed.Reason == policy.SyncFailedReason || status.ExpectedPods == 0,
		}
	}
	return budget
}

// budgetSelector selects nothing if it would need a label that we do not keep.
func budgetSelector(in *meta.LabelSelector) labels.Selector {
	selector := ParseSelector(in)
	requirements, _ := selector.Requirements()
	if slices.ContainsFunc(requirements, func(r labels.Requirement) bool { return IsPerPodLabel(r.Key()) }) {
		return labels.Nothing()
	}
	return selector
}

// budgetsChanged informs the workloads on nodes that are being emptied, since a budget matters nowhere else.
func (s *State) budgetsChanged(namespace string) {
	if !s.firstChangeOf(Scope{KindBudget, namespace}) {
		return
	}
	for _, info := range s.nodeInfos {
		if !info.Node.OutOfService() {
			continue
		}
		for _, pod := range info.Pods {
			if pod.Namespace() == namespace {
				s.touch(pod.Owner.Root().Ref)
			}
		}
	}
}

// BudgetsOf returns the budgets that cover a pod, by name. The pod must be on a node that is out of service.
func (v *View) BudgetsOf(pod *Pod) []*Budget {
	if pod.Owner.Root() == v.Workload {
		v.wantKind(KindBudget)
	} else {
		v.recordObjects(KindBudget, pod.Namespace(), "")
	}
	budgets := func() []*Budget { return sortedIn[Budget](v.state, Scope{KindBudget, pod.Namespace()}) }
	return objectsSelecting(v, pod, budgets, func(b *Budget) labels.Selector { return b.selector })
}
