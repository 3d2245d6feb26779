package cluster

import (
	"maps"
	"reflect"
	"slices"
)

// changed updates the indexes for any object but a pod or an event. A nil value is a deletion.
func (s *State) changed(ref Ref, old, value any) {
	s.markChanged(ref)
	switch ref.Kind {
	case KindNode:
		node, _ := value.(*Node)
		s.replaceNode(ref, node)
	case KindNodeMetrics:
		info := s.nodeInfoFor(ref.Name)
		info.Usage, _ = value.(*Resources)
		s.touch(Ref{Kind: KindNode, Name: ref.Name})
		s.pruneNodeInfo(info)
	case KindClaim, KindQuota:
		s.touch(ref)
	case KindAutoscaler:
		s.replaceAutoscaler(ref, as[Autoscaler](old), as[Autoscaler](value))
	case KindBudget:
		s.budgetsChanged(ref.Namespace)
	case KindService:
		s.touch(WiringOf(ref.Namespace))
	case KindVolume, KindClass, KindLimitRange, KindNamespace, KindNetworkPolicy:
	default:
		s.controllerRewired(ref, as[Controller](old), as[Controller](value))
		owner := s.owner(ref)
		owner.Controller, _ = value.(*Controller)
		if owner.Controller != nil {
			owner.MostAvailable = min(max(owner.MostAvailable, owner.Controller.Available), owner.Controller.Desired)
			s.adopt(owner, Ref{ref.Namespace, owner.Controller.parentKind, owner.Controller.parentName})
		}
		s.touch(owner.Root().Ref)
		s.prune(owner)
	}
}

// as returns nil for an object that is not there.
func as[T any](object any) *T {
	typed, _ := object.(*T)
	return typed
}

func (s *State) replaceNode(ref Ref, node *Node) {
	info := s.nodeInfoFor(ref.Name)
	old := info.Node
	info.Node = node
	if old == nil || node == nil {
		s.nodes, s.labelled = nil, nil
		s.touchFewNodes()
	} else if !maps.Equal(old.Labels, node.Labels) {
		s.labelled = nil
	}
	for _, pod := range info.Pods {
		s.touch(pod.Owner.Root().Ref)
	}
	for _, version := range []*Node{old, node} {
		if version != nil {
			s.touch(Ref{Kind: KindPool, Name: version.Pool})
		}
	}
	s.touch(ref)
	s.placementVersion = s.nextVersion()
	s.pruneNodeInfo(info)
}

// touchFewNodes informs the verdicts that have asked CountNodes.
func (s *State) touchFewNodes() {
	if s.countNodes() > FewObjects {
		return
	}
	for ref := range in[Node](s, Scope{Kind: KindNode}) {
		s.touch(ref)
	}
}

func (s *State) countNodes() int {
	if held := s.objects[Scope{Kind: KindNode}]; held != nil {
		return held.len()
	}
	return 0
}

func (s *State) nodeInfoFor(name string) *NodeInfo {
	info := s.nodeInfos[name]
	if info == nil {
		info = &NodeInfo{Name: name}
		s.nodeInfos[name] = info
	}
	return info
}

func (s *State) pruneNodeInfo(info *NodeInfo) {
	if info != nil && info.unused() {
		delete(s.nodeInfos, info.Name)
	}
}

// replacePod swaps one version of a pod for the next. Either may be nil.
func (s *State) replacePod(old *Pod, arriving *arrivingPod) {
	var pod *Pod
	if arriving != nil {
		pod = arriving.Pod
		pod.Owner = s.owner(arriving.owner)
		if arriving.nodeName != "" {
			pod.node = s.nodeInfoFor(arriving.nodeName)
		}
		if old != nil && samePod(old, pod) {
			s.store(old.Ref(), old)
			return
		}
		if pod.Owner.Controller == nil && pod.Owner.Parent == nil {
			s.adopt(pod.Owner, arriving.likelyParent)
		}
		shareTraits(pod)
		pod.Owner.addPod(pod)
		s.count(pod, 1)
		s.markChanged(pod.Ref())
		s.observeExits(old, pod)
		s.observeStop(old, pod)
		s.observeEviction(old, pod)
	}
	if pod == nil {
		s.markChanged(old.Ref())
	}
	s.logs.podChanged(old, pod)
	s.podRewired(old, pod)
	if old != nil {
		old.Owner.removePod(old)
		s.count(old, -1)
		s.prune(old.Owner)
		s.pruneNodeInfo(old.node)
	}
	if old == nil || pod == nil || old.node != pod.node || old.Spec != pod.Spec || old.Finished() != pod.Finished() {
		s.placementChanged(old)
		s.placementChanged(pod)
	}
}

// shareTraits has an arriving pod use the traits of a replica, or failing that the labels of its template, if they are equal.
func shareTraits(pod *Pod) {
	const searched = 8
	replicas := pod.Owner.Pods
	for _, replica := range replicas[max(len(replicas)-searched, 0):] {
		if replica.Traits.equal(pod.Traits) {
			pod.Traits = replica.Traits
			return
		}
	}
	if controller := pod.Owner.Controller; controller != nil && controller.Template.Labels == pod.Labels {
		pod.Labels = controller.Template.Labels
	}
}

// samePod spares the work of an update that changed nothing that we keep.
func samePod(a, b *Pod) bool {
	return a.UID == b.UID && a.node == b.node && a.Traits.equal(b.Traits) &&
		a.Phase == b.Phase && a.Ready == b.Ready && a.ReadyChanged == b.ReadyChanged && a.Scheduled == b.Scheduled &&
		slices.EqualFunc(a.Containers, b.Containers, func(x, y Container) bool { return x == y || reflect.DeepEqual(x, y) })
}

func (s *State) count(pod *Pod, sign int) {
	s.touch(pod.Owner.Root().Ref)
	if pod.node != nil {
		pod.node.count(pod, sign)
	}
	if pod.Finished() {
		return
	}
	for _, name := range pod.Claims {
		claim := Ref{pod.Namespace(), KindClaim, name}
		s.users[claim] += sign
		if s.users[claim] == 0 {
			delete(s.users, claim)
		}
		s.touch(claim)
	}
}

func (s *State) placementChanged(pod *Pod) {
	if pod != nil && pod.node != nil {
		s.placementVersion = s.nextVersion()
		s.touch(Ref{Kind: KindNode, Name: pod.node.Name})
	}
}

// observeExits notes the runs that ended since the last version. Pods of the first list only set the baseline.
func (s *State) observeExits(old, pod *Pod) {
	if old == nil && !s.Synced(KindPod, pod.Namespace()) {
		return
	}
	for i := range pod.Containers {
		before := Container{History: &uneventful}
		if old != nil && old.UID == pod.UID && i < len(old.Containers) {
			before = old.Containers[i]
		}
		now := &pod.Containers[i]
		runs, restarts := max(now.Runs()-before.Runs(), 0), max(now.Restarts-before.Restarts, 0)
		if now.History == &cleanInit || runs+restarts == 0 {
			continue
		}
		s.changes.Exits = append(s.changes.Exits, ObservedExit{pod, i, runs, restarts})
	}
}

// observeStop notes a pod that its node has just evicted or refused. Some controllers delete such a pod at once.
func (s *State) observeStop(old, pod *Pod) {
	isNews := old != nil && old.UID == pod.UID && old.Phase != Failed
	if isNews && pod.Phase == Failed && pod.Reason != "" {
		s.changes.Stopped = append(s.changes.Stopped, pod)
	}
}
