package classify_test

import (
	"time"

	core "k8s.io/api/core/v1"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/internal/fixture"
)

func nodeScenes() []scene {
	const lowOnMemory = "The node was low on resource: memory. Threshold quantity: 100Mi. Container app was using 900000Ki, request is 0, has larger consumption of memory."
	deleted := func(ago string) func(*fixture.Workload) {
		return func(w *fixture.Workload) {
			fixture.Merge(w.Pod, `metadata: {deletionTimestamp: "2027-01-01T`+ago+`Z"}`)
		}
	}
	// evicted gives a healthy workload earlier pods that were evicted.
	evicted := func(ages ...time.Duration) *fixture.Workload {
		w := web().Age(10 * second)
		for i, age := range ages {
			old := web().Failed("Evicted", lowOnMemory).Pod
			old.Name, old.CreationTimestamp = old.Name+string(rune('a'+i)), fixture.Ago(age)
			w.With(old)
		}
		return w
	}
	joining := node("new", `status: {conditions: [{type: Ready, status: "False"}]}`)
	joining.CreationTimestamp, joining.Status.Conditions[0].LastTransitionTime = fixture.Ago(2*minute), fixture.Ago(2*minute)
	reclaimed := fixture.DeadNode("node-1")
	reclaimed.Spec.Taints = append(reclaimed.Spec.Taints, core.Taint{Key: "karpenter.sh/disrupted"})
	return []scene{
		expect("not replaced", web().Failed("Evicted", lowOnMemory), cause.EvictedMemory, `"requests":{"memory":"896Mi"}`),
		expect("replaced", evicted(5*minute), healthy),
		expect("each replacement is evicted", evicted(2*minute, 4*minute, 6*minute), cause.EvictedMemory, "warning"),
		expect("its own limit", web().Failed("Evicted", `Container app exceeded its local ephemeral storage limit "1Gi".`), cause.EvictedDisk, `"ephemeral-storage":"2Gi"`),
		expect("refused under pressure", web().Failed("Evicted", "Pod was rejected: The node had condition: [DiskPressure]."), cause.EvictedDisk),
		expect("sysctl", web().Failed("SysctlForbidden", `Pod was rejected: forbidden sysctl: "net.core.somaxconn" not allowlisted`), cause.KubeletRejected, "somaxconn"),
		expect("a bare pod", web().OwnedBy("", "", "").Failed("Terminated", "Pod was terminated in response to imminent node shutdown."), cause.NodeShutdown),
		expect("a frozen status is no crash", web().Crashing(1, "Error", second).With(fixture.DeadNode("node-1")), cause.NodeNotReady, "critical Node/node-1", "Left with no replica: shop/Deployment/web."),
		expect("with nothing on it", web().With(fixture.DeadNode("idle")), cause.NodeNotReady, "warning Node/idle"),
		expect("with no Node in view", web().Edit(func(w *fixture.Workload) { w.Pod.Status.Conditions[0].Status = "False" }).Event("NodeNotReady", "Node is not ready", minute), cause.NodeNotReady, "Deployment/web", "node-1"),
		expect("joining", web().With(joining), healthy),
		expect("being reclaimed", web().With(reclaimed), healthy),
		expect("the kubelet cannot stop it", web().Edit(deleted("11:50:00")), cause.StuckTerminating, "kubelet on node node-1"),
		expect("within its grace period", web().Edit(deleted("12:00:20")), healthy),
	}
}
