//go:build e2e

package harness

import (
	"fmt"
	"sync/atomic"
	"time"

	coordination "k8s.io/api/coordination/v1"
	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// PoolLabel marks declared nodes, as a label and as a taint that keeps other tests' pods away.
const PoolLabel = "pool"

// DeclaredNode is a Node object with no machine. While it is alive, the test renews its lease and reports its pods as running.
// The scheduler and the controllers treat it as any other node.
type DeclaredNode struct {
	Name  string
	Alive atomic.Bool
}

// NodeObject describes a Ready node that reserves nothing.
func NodeObject(name, pool, cpu, memory string) *core.Node {
	size := core.ResourceList{core.ResourceCPU: resource.MustParse(cpu), core.ResourceMemory: resource.MustParse(memory), core.ResourcePods: resource.MustParse("250")}
	return &core.Node{
		ObjectMeta: meta.ObjectMeta{Name: name, Labels: map[string]string{PoolLabel: pool, "kubernetes.io/hostname": name}},
		Spec:       core.NodeSpec{Taints: []core.Taint{{Key: PoolLabel, Value: pool, Effect: core.TaintEffectNoSchedule}}},
		Status:     core.NodeStatus{Capacity: size, Allocatable: size, Conditions: NodeConditions(core.ConditionTrue)},
	}
}

// NodeConditions gives a Ready condition that has just changed.
func NodeConditions(ready core.ConditionStatus) []core.NodeCondition {
	return []core.NodeCondition{{Type: core.NodeReady, Status: ready, LastHeartbeatTime: meta.Now(), LastTransitionTime: meta.Now()}}
}

// Declare creates the node and plays its kubelet until the test ends. Failed calls are simply repeated.
func (c *Cluster) Declare(node *core.Node) *DeclaredNode {
	ctx, leases := c.t.Context(), c.CoordinationV1().Leases(core.NamespaceNodeLease)
	Must(c.CoreV1().Nodes().Create(ctx, node, meta.CreateOptions{}))(c.t)
	// The node controller compares each renewal with the last that it saw. Once it has seen a lease with no time, none counts as later.
	lease := &coordination.Lease{ObjectMeta: meta.ObjectMeta{Name: node.Name}, Spec: coordination.LeaseSpec{RenewTime: new(meta.NowMicro())}}
	Must(leases.Create(ctx, lease, meta.CreateOptions{}))(c.t)
	declared := &DeclaredNode{Name: node.Name}
	declared.Alive.Store(true)
	Every(c.t, 3*time.Second, func() {
		if !declared.Alive.Load() {
			return
		}
		// A patch, unlike an update, cannot be left in conflict by a call that timed out.
		renewal := fmt.Appendf(nil, `{"spec": {"renewTime": %q}}`, time.Now().UTC().Format(meta.RFC3339Micro))
		_, _ = leases.Patch(ctx, node.Name, types.MergePatchType, renewal, meta.PatchOptions{})
		pods, err := c.CoreV1().Pods("").List(ctx, meta.ListOptions{FieldSelector: "spec.nodeName=" + node.Name, ResourceVersion: "0"})
		for i := 0; err == nil && i < len(pods.Items); i++ {
			switch pod := &pods.Items[i]; {
			case pod.DeletionTimestamp != nil:
				_ = c.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, *meta.NewDeleteOptions(0))
			case !IsReady(pod):
				pod.Status = RunningStatus(pod, time.Now())
				_, _ = c.CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, pod, meta.UpdateOptions{})
			}
		}
	})
	return declared
}

// SetReady posts a node's Ready condition, as its kubelet would.
func (c *Cluster) SetReady(name string, ready core.ConditionStatus) {
	Eventually(c.t, time.Minute, func() error {
		node, err := c.CoreV1().Nodes().Get(c.t.Context(), name, meta.GetOptions{})
		if err == nil {
			node.Status.Conditions = NodeConditions(ready)
			_, err = c.CoreV1().Nodes().UpdateStatus(c.t.Context(), node, meta.UpdateOptions{})
		}
		return err
	})
}

// IsReady reads a pod's Ready condition.
func IsReady(pod *core.Pod) bool {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == core.PodReady {
			return condition.Status == core.ConditionTrue
		}
	}
	return false
}

// RunningStatus is what a kubelet reports for a pod that became Ready at the given time on its clock.
func RunningStatus(pod *core.Pod, at time.Time) core.PodStatus {
	since := meta.NewTime(at)
	status := core.PodStatus{Phase: core.PodRunning, StartTime: &since, QOSClass: pod.Status.QOSClass, Conditions: []core.PodCondition{
		{Type: core.PodScheduled, Status: core.ConditionTrue, LastTransitionTime: pod.CreationTimestamp},
		{Type: core.PodReady, Status: core.ConditionTrue, LastTransitionTime: since},
	}}
	for _, c := range pod.Spec.Containers {
		status.ContainerStatuses = append(status.ContainerStatuses, core.ContainerStatus{
			Name: c.Name, Image: c.Image, Ready: true, State: core.ContainerState{Running: &core.ContainerStateRunning{StartedAt: since}},
		})
	}
	return status
}

// CrashingStatus is what a kubelet reports for a pod whose first container keeps being OOM-killed.
func CrashingStatus(pod *core.Pod, at time.Time, restarts int32) core.PodStatus {
	status := RunningStatus(pod, at)
	status.Conditions[1].Status = core.ConditionFalse
	crashed := &status.ContainerStatuses[0]
	crashed.Ready, crashed.RestartCount = false, restarts
	crashed.State = core.ContainerState{Waiting: &core.ContainerStateWaiting{Reason: "CrashLoopBackOff"}}
	crashed.LastTerminationState.Terminated = &core.ContainerStateTerminated{ExitCode: 137, Reason: "OOMKilled", StartedAt: meta.NewTime(at), FinishedAt: meta.NewTime(at)}
	return status
}
