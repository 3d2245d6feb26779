// Package fit tries a pod spec against the nodes. It needs no Pod and no message from the scheduler.
package fit

import (
	"cmp"
	"encoding/binary"
	"slices"

	core "k8s.io/api/core/v1"
	corehelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"

	"github.com/podtriage/podtriage/cluster"
)

// Placement is everything about a pod that decides where it fits.
type Placement struct {
	// Needs are the pod's requests, and last the one pod that it is.
	Needs []cluster.Amount

	// selectors are the pod's own, then its volumes'.
	selectors   []nodeSelector
	tolerations []core.Toleration
	ports       []cluster.HostPort
}

// PlacementOf builds the placement of a spec that mounts these claims.
func PlacementOf(v *cluster.View, shared *cluster.SharedSpec, namespace string, claims []string) *Placement {
	spec := v.PodSpec(shared)
	p := &Placement{
		Needs:       append(shared.Requests.List(), cluster.Amount{Name: core.ResourcePods, Value: 1}),
		selectors:   []nodeSelector{newNodeSelector(spec.NodeSelector, RequiredNodes(spec), Node{Obstacle: NotSelected})},
		tolerations: spec.Tolerations,
		ports:       shared.HostPorts,
	}
	for i, name := range claims {
		claim := v.Claim(namespace, name)
		if claim == nil {
			continue
		}
		if volume := v.Volume(claim.Volume); volume != nil && volume.Affinity != nil {
			p.selectors = append(p.selectors, newNodeSelector(nil, volume.Affinity, Node{Obstacle: VolumeElsewhere, Claim: i}))
		}
	}
	return p
}

// placementKey is equal for pods that fit the same nodes.
type placementKey string

func (p *Placement) key() placementKey {
	// Each text follows its length, so that two placements cannot run together into the same key.
	var key []byte
	add := func(text string, number int64) {
		key = binary.AppendVarint(append(binary.AppendVarint(key, int64(len(text))), text...), number)
	}
	add(encode(&core.PodSpec{Tolerations: p.tolerations}), int64(len(p.ports)))
	for _, port := range p.ports {
		add(string(port.Protocol)+" "+port.IP, int64(port.Port))
	}
	for _, need := range p.Needs {
		add(string(need.Name), need.Value)
	}
	for _, s := range p.selectors {
		add(s.key, int64(s.miss.Claim))
	}
	return placementKey(key)
}

// EveryNode tries each node, and returns them nearest first.
func (p *Placement) EveryNode(v *cluster.View) []Node {
	nodes := p.checkEach(v.Nodes())
	slices.SortFunc(nodes, func(a, b Node) int { return nearestFirst(&a, &b) })
	return nodes
}

// NearestOf tries each of one or more nodes, and returns the nearest.
func (p *Placement) NearestOf(infos []*cluster.NodeInfo) Node {
	return slices.MinFunc(p.checkEach(infos), func(a, b Node) int { return nearestFirst(&a, &b) })
}

func (p *Placement) checkEach(infos []*cluster.NodeInfo) []Node {
	var scratch core.Node
	nodes := make([]Node, len(infos))
	for i, info := range infos {
		nodes[i] = p.check(info, &scratch)
	}
	return nodes
}

func (p *Placement) check(info *cluster.NodeInfo, scratch *core.Node) Node {
	for i := range p.selectors {
		if selector := &p.selectors[i]; !selector.matches(info, scratch) {
			return selector.missOn(info)
		}
	}
	var node Node
	p.checkSelected(info, &node)
	return node
}

// checkSelected tries a node that the selectors match. It reuses the memory of the result's shortfalls.
func (p *Placement) checkSelected(info *cluster.NodeInfo, result *Node) {
	*result = Node{NodeInfo: info, Obstacle: NoObstacle, Short: result.Short[:0]}
	for _, taint := range p.Untolerated(info.Node) {
		if obstacle := obstacleOf(taint); obstacle < result.Obstacle {
			result.Obstacle, result.Taint = obstacle, taint
		}
	}
	if result.Obstacle == NoObstacle {
		p.checkRoom(result)
	}
}

func (p *Placement) checkRoom(result *Node) {
	result.Port = p.takenPort(result.NodeInfo)
	if result.Port != 0 {
		result.Obstacle = PortTaken
		return
	}
	for _, need := range p.Needs {
		if short := need.Value - result.Free(need.Name); short > 0 {
			result.Obstacle = TooLittleRoom
			result.Short = append(result.Short, cluster.Amount{Name: need.Name, Value: short})
			result.miss = max(result.miss, float64(short)/float64(need.Value))
		}
	}
}

// HasRoomOn reports whether the node would take the pod but for its selectors and taints.
func (p *Placement) HasRoomOn(info *cluster.NodeInfo) bool {
	result := Node{NodeInfo: info, Obstacle: NoObstacle}
	p.checkRoom(&result)
	return result.Obstacle == NoObstacle
}

var cordonTaint = core.Taint{Key: core.TaintNodeUnschedulable, Effect: core.TaintEffectNoSchedule}

// Untolerated returns the taints that keep the pod off a node. A cordon counts as one.
func (p *Placement) Untolerated(node *cluster.Node) []*core.Taint {
	var untolerated []*core.Taint
	for i := range node.Taints {
		if taint := &node.Taints[i]; !p.tolerates(taint) {
			untolerated = append(untolerated, taint)
		}
	}
	if node.Cordoned && !p.tolerates(&cordonTaint) {
		untolerated = append(untolerated, &cordonTaint)
	}
	return untolerated
}

func (p *Placement) tolerates(taint *core.Taint) bool {
	if taint.Effect == core.TaintEffectPreferNoSchedule {
		return true
	}
	return corehelper.TolerationsTolerateTaint(klog.Logger{}, p.tolerations, taint, true)
}

func obstacleOf(taint *core.Taint) Obstacle {
	switch {
	case IsCordonTaint(taint.Key):
		return Cordoned
	case IsSickTaint(taint.Key):
		return Unhealthy
	}
	return Tainted
}

func (p *Placement) takenPort(info *cluster.NodeInfo) int32 {
	for _, wanted := range p.ports {
		for _, pod := range info.Pods {
			for _, held := range pod.Spec.HostPorts {
				if conflict(wanted, held) {
					return wanted.Port
				}
			}
		}
	}
	return 0
}

// SharedPort returns a host port that keeps two pods off one node, or zero.
func SharedPort(a, b *cluster.SharedSpec) int32 {
	for _, wanted := range a.HostPorts {
		if slices.ContainsFunc(b.HostPorts, func(held cluster.HostPort) bool { return conflict(wanted, held) }) {
			return wanted.Port
		}
	}
	return 0
}

func conflict(a, b cluster.HostPort) bool {
	if a.Port != b.Port || cmp.Or(a.Protocol, core.ProtocolTCP) != cmp.Or(b.Protocol, core.ProtocolTCP) {
		return false
	}
	return a.IP == b.IP || isAnyAddress(a.IP) || isAnyAddress(b.IP)
}

func isAnyAddress(ip string) bool { return ip == "" || ip == "0.0.0.0" }
