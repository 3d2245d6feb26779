package cluster

import (
	"iter"
	"slices"
	"time"

	core "k8s.io/api/core/v1"
)

// Clock is the moment at which to evaluate.
type Clock struct {
	Now Time
	// LowerBound means that the true time may be any later, as for a dump with no known time.
	LowerBound bool
	// Live means that the state comes from an API server. A dump may hold only some of a workload's pods.
	Live bool
}

// View is the state as the evaluation of one subject sees it. Each look-up records what it read. That tells the
// exporter when to evaluate the subject again, and live explain what to fetch.
//
// The subject's own objects and events are not recorded, because State.TakeChanges reports any change to them.
// So a healthy workload has no reads, and nothing needs to be kept for it.
type View struct {
	Subject Ref
	// Workload is nil unless the subject is one.
	Workload *Owner

	// Recheck is when the passing of time alone could change the verdict, or zero.
	Recheck Time
	// AssumedOverdue is set when a wait was taken to be over only because the clock is a lower bound.
	AssumedOverdue bool
	// Panics holds what rules have panicked with.
	Panics []error

	state *State
	clock Clock
	reads Reads
	specs map[*SharedSpec]*core.PodSpec
}

// View returns a view for one evaluation. The state must not change while it is in use.
func (s *State) View(subject Ref, clock Clock) *View {
	v := &View{Subject: subject, state: s, clock: clock}
	if owner := s.Owner(subject); owner != nil && owner.Parent == nil {
		v.Workload = owner
	}
	return v
}

// Reads returns what has been read so far. It is a copy, which has no spare room for a verdict to keep.
func (v *View) Reads() Reads { return Reads{slices.Clone(v.reads.Objects), v.reads.syncSeen} }

func (v *View) record(read Read) {
	// Repeats come close together, as when each replica looks at the nodes.
	const lookBack = 8
	known := v.reads.Objects
	isRepeat := func(other Read) bool { return other.Ref == read.Ref && other.OnNode == read.OnNode }
	// A subject with no name stands for a kind, as a namespace's wiring does, and is not fetched with the question.
	isOwn := read.Ref == v.Subject && read.Name != ""
	if isOwn || slices.ContainsFunc(known[max(len(known)-lookBack, 0):], isRepeat) {
		return
	}
	read.seen = v.state.versionOf(read)
	v.reads.Objects = append(v.reads.Objects, read)
}

func (v *View) recordAll(reads Reads) {
	v.reads.syncSeen = max(v.reads.syncSeen, reads.syncSeen)
	for _, read := range reads.Objects {
		v.record(read)
	}
}

func (v *View) recordObjects(kind, namespace, name string) {
	v.record(Read{Ref: Ref{namespace, kind, name}})
}

// Now is for wording and dating a finding. To decide anything by the time, use Passed or Overdue.
func (v *View) Now() Time { return v.clock.Now }

// Live reports whether the state comes from an API server.
func (v *View) Live() bool { return v.clock.Live }

// Passed reports whether the moment has come, and if not asks for the verdict to be redone then.
func (v *View) Passed(moment Time) bool {
	if v.clock.Now >= moment {
		return true
	}
	v.Recheck = Earliest(v.Recheck, moment)
	return false
}

// Overdue reports whether something that began at start has outlasted what is normal for it.
// When the clock is only a lower bound it may have, so that counts too.
func (v *View) Overdue(start Time, normal time.Duration) bool {
	if v.Passed(start.Add(normal)) {
		return true
	}
	if v.clock.LowerBound {
		v.AssumedOverdue = true
	}
	return v.clock.LowerBound
}

// PodSpec decodes a spec, once per evaluation. The caller must not change it.
func (v *View) PodSpec(shared *SharedSpec) *core.PodSpec {
	if v.specs[shared] == nil {
		if v.specs == nil {
			v.specs = map[*SharedSpec]*core.PodSpec{}
		}
		v.specs[shared] = shared.Decode()
	}
	return v.specs[shared]
}

// Controller returns the workload's own object, or nil when that is not in view.
func (v *View) Controller() *Controller {
	if v.Workload == nil {
		return nil
	}
	return v.Workload.Controller
}

// Template returns the workload's present pod template, or nil when that is not in view.
func (v *View) Template() *core.PodSpec {
	if v.Controller() == nil {
		return nil
	}
	return v.PodSpec(v.Controller().Template.Spec)
}

// Synced reports whether a missing object of this kind really does not exist.
func (v *View) Synced(kind, namespace string) bool {
	v.reads.syncSeen = v.state.syncVersion
	status := v.state.SyncStatus(kind, namespace)
	if status == Unread {
		v.recordObjects(kind, namespace, "")
	}
	return status == Synced
}

// Events returns the evidence on an object. An event counts as a change to its object, so it is no read of its own.
func (v *View) Events(about Ref, uid UID) Events {
	if about.Namespace != v.Subject.Namespace {
		v.Synced(KindEvent, about.Namespace)
	}
	return v.state.Events(about, uid)
}

// PodEvents returns the evidence on a pod.
func (v *View) PodEvents(pod *Pod) Events { return v.Events(pod.Ref(), pod.UID) }

// NodeOf returns the pod's node, or nil if it has none or the Node object is not in view.
func (v *View) NodeOf(pod *Pod) *Node {
	if pod.node == nil {
		return nil
	}
	// A change to a watched node is reported as a change to the workloads that run there.
	reported := !pod.Finished() && pod.Owner.Root() == v.Workload && v.state.nodesWatched
	if !reported {
		v.recordObjects(KindNode, "", pod.node.Name)
	}
	return pod.node.Node
}

// OwnNode returns the subject if it is a node that is in view, and otherwise nil.
func (v *View) OwnNode() *NodeInfo {
	info := v.state.NodeInfo(v.Subject.Name)
	if v.Subject.Kind != KindNode || info == nil || info.Node == nil {
		return nil
	}
	return info
}

// Nodes returns all nodes, by name. The read covers what is placed on them. The caller must not change the slice.
func (v *View) Nodes() []*NodeInfo {
	v.recordObjects(KindNode, "", "")
	return v.state.Nodes()
}

// CountNodes counts up to FewObjects. Unlike Nodes, it leaves each node of a large cluster without a verdict to keep.
func (v *View) CountNodes() int {
	if v.Subject.Kind == KindNode && v.state.nodesWatched {
		return min(v.state.countNodes(), FewObjects)
	}
	return min(len(v.Nodes()), FewObjects)
}

// NodeNamed returns one of Nodes, or nil.
func (v *View) NodeNamed(name string) *NodeInfo {
	v.recordObjects(KindNode, "", "")
	if info := v.state.NodeInfo(name); info != nil && info.Node != nil {
		return info
	}
	return nil
}

// NodesByLabel returns Nodes by label key and value. The caller must not change it.
func (v *View) NodesByLabel() map[string]map[string][]*NodeInfo {
	v.recordObjects(KindNode, "", "")
	return v.state.nodesByLabel()
}

// OwnPool returns the nodes of the pool that is the subject. The caller must not change the slice.
func (v *View) OwnPool() []*NodeInfo {
	type key struct{}
	pool := Cached(v, key{}, func(*View) map[string][]*NodeInfo {
		byPool := map[string][]*NodeInfo{}
		for _, info := range v.state.Nodes() {
			byPool[info.Node.Pool] = append(byPool[info.Node.Pool], info)
		}
		return byPool
	})[v.Subject.Name]
	// A pool that has gone must leave no verdict behind.
	if pool != nil {
		v.recordObjects(KindNode, "", "")
	}
	return pool
}

// WantPodsOn records that the verdict would be better with all the pods of these nodes in view.
func (v *View) WantPodsOn(nodes ...*NodeInfo) {
	if v.state.Synced(KindPod, "") {
		return
	}
	if len(nodes) > FewObjects {
		v.recordObjects(KindPod, "", "")
		return
	}
	for _, info := range nodes {
		v.record(Read{Ref: Ref{Kind: KindPod}, OnNode: info.Name})
	}
}

// KnowsAllPodsOn reports whether a node's sums are whole. Otherwise they are only lower bounds.
func (v *View) KnowsAllPodsOn(info *NodeInfo) bool {
	// Pods that go out of view are deleted, which is a change of its own. So a healthy node keeps no verdict for this.
	if v.state.Synced(KindPod, "") {
		return true
	}
	v.reads.syncSeen = v.state.syncVersion
	return v.state.listed[info.Name]
}

// Claim returns a claim, or nil.
func (v *View) Claim(namespace, name string) *Claim {
	v.recordObjects(KindClaim, namespace, name)
	return v.state.Claim(namespace, name)
}

// Claims yields the claims of a namespace, or of all for an empty one.
func (v *View) Claims(namespace string) iter.Seq2[Ref, *Claim] {
	v.recordObjects(KindClaim, namespace, "")
	if namespace == "" {
		return v.state.Claims()
	}
	return in[Claim](v.state, Scope{KindClaim, namespace})
}

// OwnClaimInUse reports whether an unfinished pod mounts the claim that is the subject.
func (v *View) OwnClaimInUse() bool { return v.state.users[v.Subject] > 0 }

// Volume returns a volume, or nil.
func (v *View) Volume(name string) *Volume {
	if name == "" {
		return nil
	}
	v.recordObjects(KindVolume, "", name)
	return get[Volume](v.state, KindVolume, "", name)
}

// Volumes yields every volume.
func (v *View) Volumes() iter.Seq2[Ref, *Volume] {
	v.recordObjects(KindVolume, "", "")
	return in[Volume](v.state, Scope{Kind: KindVolume})
}

// Class returns a storage class, or nil.
func (v *View) Class(name string) *Class {
	if name == "" {
		return nil
	}
	v.recordObjects(KindClass, "", name)
	return v.state.Class(name)
}

// Classes yields every storage class.
func (v *View) Classes() iter.Seq2[Ref, *Class] {
	v.recordObjects(KindClass, "", "")
	return in[Class](v.state, Scope{Kind: KindClass})
}

// Quota returns a quota of the subject's namespace, or nil.
func (v *View) Quota(name string) *Quota {
	v.recordObjects(KindQuota, v.Subject.Namespace, name)
	return get[Quota](v.state, KindQuota, v.Subject.Namespace, name)
}

// Quotas returns the quotas of the subject's namespace, by name.
func (v *View) Quotas() []*Quota {
	v.recordObjects(KindQuota, v.Subject.Namespace, "")
	return sortedIn[Quota](v.state, Scope{KindQuota, v.Subject.Namespace})
}

// LimitRanges returns the LimitRanges of the subject's namespace, by name.
func (v *View) LimitRanges() []*LimitRange {
	v.recordObjects(KindLimitRange, v.Subject.Namespace, "")
	return sortedIn[LimitRange](v.state, Scope{KindLimitRange, v.Subject.Namespace})
}

// Workloads yields every workload of the cluster, with its pods.
func (v *View) Workloads() iter.Seq[*Owner] {
	v.recordObjects(KindPod, "", "")
	return func(yield func(*Owner) bool) {
		for owner := range v.state.Owners() {
			if owner.Parent == nil && !yield(owner) {
				return
			}
		}
	}
}

// UnownedPod returns a pod of this name that has no controller, from any namespace, or nil.
func (v *View) UnownedPod(name string) *Pod {
	v.recordObjects(KindPod, "", name)
	return Cached(v, unownedPodsKey{}, indexUnownedPods)[name]
}

type unownedPodsKey struct{}

func indexUnownedPods(v *View) map[string]*Pod {
	byName := map[string]*Pod{}
	for owner := range v.state.Owners() {
		if owner.Kind != KindPod {
			continue
		}
		for _, pod := range owner.Pods {
			if other := byName[pod.Name]; other == nil || pod.Namespace() < other.Namespace() {
				byName[pod.Name] = pod
			}
		}
	}
	return byName
}
