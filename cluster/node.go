package cluster

import (
	"cmp"
	"slices"
	"unique"

	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Node is what remains of a Node object.
type Node struct {
	Labels                map[string]string
	Taints                []core.Taint
	Allocatable, Capacity Resources
	Pool                  string
	Created               Time
	// NotReady is the Ready condition while it is not true.
	NotReady *Condition
	// Silent means that the kubelet has stopped reporting, so the status of its pods is frozen.
	Silent bool
	// Pressure lists the pressure conditions that hold, with the condition's type as Reason.
	Pressure           []Condition
	Cordoned, Deleting bool
	Tags               *Tags
}

// NodeInfo is a node's name and what runs there. It exists even when the Node object is not in view.
type NodeInfo struct {
	Name string
	// Node is nil when the object is not in view.
	Node *Node
	// Pods and the sums cover the pods that hold resources: all but the finished ones.
	Pods             []*Pod
	Requests, Limits Resources
	// Unlimited counts the containers that have no memory limit.
	Unlimited int
	// Usage is nil unless metrics.k8s.io has answered.
	Usage *Resources

	finished int
}

// NodeMetrics is the part of a metrics.k8s.io NodeMetrics that we read.
type NodeMetrics struct {
	meta.ObjectMeta `json:"metadata"`
	Usage           core.ResourceList `json:"usage"`
}

// DefaultPool holds the nodes that have no pool label.
const DefaultPool = "default"

var poolLabels = []string{
	"karpenter.sh/nodepool", "eks.amazonaws.com/nodegroup", "alpha.eksctl.io/nodegroup-name", "cloud.google.com/gke-nodepool",
	"kubernetes.azure.com/agentpool", "agentpool", "kops.k8s.io/instancegroup", "doks.digitalocean.com/node-pool",
	"worker.gardener.cloud/pool", "node-pool", "nodepool", "pool",
}

func (c *Compactor) node(in *core.Node) *Node {
	out := &Node{
		Labels: sharedLabels(in.Labels), Taints: in.Spec.Taints, Pool: poolOf(in.Labels), Created: At(in.CreationTimestamp.Time),
		Allocatable: resourcesOf(in.Status.Allocatable), Capacity: resourcesOf(in.Status.Capacity),
		Cordoned: in.Spec.Unschedulable, Deleting: in.DeletionTimestamp != nil, Tags: c.tags(&in.ObjectMeta),
	}
	for _, condition := range in.Status.Conditions {
		holds := condition.Status == core.ConditionTrue
		switch condition.Type {
		case core.NodeReady:
			if !holds {
				out.NotReady = conditionOf(condition.Reason, SystemMessage(condition.Message), condition.LastTransitionTime)
				out.Silent = condition.Status == core.ConditionUnknown
			}
		case core.NodeMemoryPressure, core.NodeDiskPressure, core.NodePIDPressure:
			if holds {
				out.Pressure = append(out.Pressure, *conditionOf(string(condition.Type), SystemMessage(condition.Message), condition.LastTransitionTime))
			}
		}
	}
	return out
}

// sharedLabels copies a node's labels, with one copy of each text among the nodes that arrive together.
func sharedLabels(labels map[string]string) map[string]string {
	shared := make(map[string]string, len(labels))
	for key, value := range labels {
		shared[unique.Make(key).Value()] = unique.Make(value).Value()
	}
	return shared
}

func poolOf(labels map[string]string) string {
	var pool string
	for _, key := range poolLabels {
		pool = cmp.Or(pool, labels[key])
	}
	if _, controlPlane := labels[controlPlaneLabel]; controlPlane {
		pool = cmp.Or(pool, "control-plane")
	}
	return cmp.Or(name(pool), DefaultPool)
}

// Down reports whether the node is known not to be Ready.
func (n *Node) Down() bool { return n != nil && n.NotReady != nil }

const controlPlaneLabel = "node-role.kubernetes.io/control-plane"

// ControlPlane reports whether the node has that role, under its present or its former name.
func (n *Node) ControlPlane() bool {
	_, controlPlane := n.Labels[controlPlaneLabel]
	_, master := n.Labels["node-role.kubernetes.io/master"]
	return controlPlane || master
}

// Free returns how much of a resource no pod on the node has requested.
func (n *NodeInfo) Free(name core.ResourceName) int64 {
	if name == core.ResourcePods {
		return n.Node.Allocatable.Get(name) - int64(len(n.Pods))
	}
	return n.Node.Allocatable.Get(name) - n.Requests.Get(name)
}

// count adds a pod to the running sums, or with a sign of -1 takes it out.
func (n *NodeInfo) count(pod *Pod, sign int) {
	if pod.Finished() {
		n.finished += sign
		return
	}
	if sign > 0 {
		n.Pods = append(n.Pods, pod)
	} else {
		i := slices.Index(n.Pods, pod)
		n.Pods = slices.Delete(n.Pods, i, i+1)
	}
	n.Requests.add(&pod.Spec.Requests, int64(sign))
	n.Limits.add(&pod.Spec.Limits, int64(sign))
	for _, container := range pod.Spec.Containers {
		if container.NoMemoryLimit {
			n.Unlimited += sign
		}
	}
}

func (n *NodeInfo) unused() bool {
	return n.Node == nil && n.Usage == nil && len(n.Pods) == 0 && n.finished == 0
}
