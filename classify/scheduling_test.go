package classify_test

import (
	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/internal/fixture"
)

// rejected has no Node objects, so only the scheduler's message can tell.
func rejected(reasons string) *fixture.Workload {
	return web().Unscheduled("0/9 nodes are available: " + reasons + ". preemption: 0/9 nodes are available: 9 Insufficient example.com/decoy.")
}

func schedulingScenes() []scene {
	const (
		controlPlane = "3 node(s) had untolerated taint {node-role.kubernetes.io/control-plane: }"
		unselected   = "5 node(s) didn't match Pod's node affinity/selector"
	)
	scaler := func(reason, message string) *fixture.Workload {
		return rejected("9 Insufficient cpu").Event(reason, message, minute)
	}
	return []scene{
		expect("the pool that it was meant for", rejected("1 Insufficient memory, "+controlPlane+", "+unselected), cause.InsufficientMemory, "Requests count"),
		expect("the largest count among resources", rejected("2 Insufficient memory, 7 Insufficient cpu, 3 Too many pods"), cause.InsufficientCPU),
		expect("disk", rejected("9 Insufficient ephemeral-storage"), cause.InsufficientEphemeralStorage),
		expect("a dotted name", rejected("2 Insufficient amd.com/gpu, 7 node(s) were unschedulable"), cause.InsufficientExtendedResource, "amd.com/gpu"),
		expect("pods", rejected("1 Too many pods, 8 node(s) didn't satisfy plugin(s) [NodeAffinity]"), cause.NodePodLimit),
		expect("a lone control plane", rejected(controlPlane), cause.UntoleratedTaint),
		expect("a taint named like another reason", rejected("9 node(s) had untolerated taint {podgroup: insufficient}"), cause.UntoleratedTaint, "podgroup"),
		expect("the control plane is background", rejected(controlPlane+", "+unselected).Spec("nodeSelector: {disk: ssd}"), cause.NodeSelectorMismatch, "disk=ssd"),
		expect("affinity", rejected("6 node(s) didn't match pod affinity rules, "+controlPlane), cause.PodAffinityUnsatisfied),
		expect("another pod's rule", rejected("6 node(s) didn't satisfy existing pods anti-affinity rules, "+controlPlane), cause.PodAntiAffinityConflict),
		expect("skew", rejected("6 node(s) didn't match pod topology spread constraints").Spec("topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]"),
			cause.TopologySpreadUnsatisfied, "over zone by more than 1", "ScheduleAnyway"),
		expect("port", rejected("1 node(s) didn't have free ports for the requested pod ports").Container("ports: [{containerPort: 80, hostPort: 8080}]"), cause.HostPortConflict, "8080"),
		expect("cordons beat selectors", rejected("1 node(s) were unschedulable, "+unselected), cause.NodesCordoned),
		expect("a sick node's taint", rejected("6 node(s) had untolerated taint {node.kubernetes.io/not-ready: }, "+controlPlane), cause.NodesUnhealthy, "not-ready", "!tolerations"),
		expect("none", web().Unscheduled("no nodes available to schedule pods"), cause.NoNodes),
		expect("devices", rejected("9 cannot allocate all claims"), cause.ResourceClaimUnallocated),
		expect("coscheduling", web().Unscheduled("0/3 nodes are available: pre-filter pod web cannot find enough sibling pods, current pods number: 1, minMember of group: 4."), cause.PodGroupWaiting, "info"),
		expect("a plugin that we do not know", rejected("6 node(s) lack a licence, "+controlPlane), cause.SchedulingUnknown),
		expect("victims are leaving", rejected("9 Insufficient cpu").Edit(func(w *fixture.Workload) { w.Pod.Status.NominatedNodeName = "node-4" }), cause.AwaitingPreemption, "node-4"),
		expect("a queue's gate", web().Unscheduled("").Spec("schedulingGates: [{name: kueue.x-k8s.io/admission}]"), cause.SchedulingGated, "info", "Kueue"),

		expect("finds the scheduler's pod", web().Unscheduled("").Spec("schedulerName: gang").With(fixture.Named("infra", "gang-scheduler").Spec("serviceAccountName: gang").Objects()...),
			cause.SchedulerSilent, "infra/Deployment/gang-scheduler", "system:kube-scheduler", "system:volume-scheduler", "--as=system:serviceaccount:infra:gang"),
		expect("just created", web().Age(3*second).Unscheduled(""), healthy),

		expect("a node is coming", scaler("TriggeredScaleUp", "pod triggered scale-up: [{workers 3->4 (max: 9)}]"), cause.InsufficientCPU, "Wait for the new node", "wait=5m"),
		expect("a promised node never came", web().Age(60*minute).Unscheduled("0/1 nodes are available: 1 Insufficient cpu.").Event("Nominated", "Pod should schedule on: nodeclaim/a", 20*minute),
			cause.InsufficientCPU, "Karpenter has promised a node, but none has joined"),
		expect("the pool is at its limit", scaler("NotTriggerScaleUp", "pod didn't trigger scale-up: 2 max node group size reached"), cause.InsufficientCPU, "maximum size", "wait=45s"),
		expect("Karpenter's limit", scaler("FailedScheduling", `Failed to schedule pod, all available instance types exceed limits for nodepool: "spot"`), cause.InsufficientCPU, "Karpenter", "resource limit"),
		expect("the cloud is full", scaler("FailedScaleUp", "Node scale up in zones a associated with this pod failed: GCE out of resources."), cause.InsufficientCPU, "more instance types or zones"),
	}
}
