package cluster

import (
	"iter"
	"slices"
	"time"
)

// Owner is a node in the ownership tree. A root is a workload. An owner exists while anything refers to it,
// whether or not its own object is in view.
type Owner struct {
	Ref
	Parent   *Owner
	Children []*Owner
	Pods     []*Pod
	// Controller is nil for a bare pod, a custom resource, or an object that is not in view.
	Controller *Controller
	// Startup is the longest that any of its pods, present or past, was seen to take to become Ready.
	Startup time.Duration
	// MostAvailable is the most replicas that it was seen to have available, less any that it has since given up.
	MostAvailable int32
	// Restarted means that one of its pods, present or past, has had a restart.
	Restarted bool

	slot int
}

// Root returns the workload that the owner belongs to.
func (o *Owner) Root() *Owner {
	for o.Parent != nil {
		o = o.Parent
	}
	return o
}

// Created is when the owner's object was created, or zero if that is not in view.
func (o *Owner) Created() Time {
	if o.Controller == nil {
		return 0
	}
	return o.Controller.Created
}

// Revision numbers a ReplicaSet or ControllerRevision among those of its workload. It is zero if unknown.
func (o *Owner) Revision() int64 {
	if o.Controller == nil {
		return 0
	}
	return o.Controller.Revision
}

// Tree yields the owner and everything below it.
func (o *Owner) Tree() iter.Seq[*Owner] {
	return func(yield func(*Owner) bool) { o.walk(yield) }
}

func (o *Owner) walk(yield func(*Owner) bool) bool {
	if !yield(o) {
		return false
	}
	for _, child := range o.Children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// AllPods yields the pods of the whole tree, in no fixed order.
func (o *Owner) AllPods() iter.Seq[*Pod] {
	return func(yield func(*Pod) bool) {
		o.walk(func(owner *Owner) bool {
			return !slices.ContainsFunc(owner.Pods, func(pod *Pod) bool { return !yield(pod) })
		})
	}
}

func (o *Owner) addPod(pod *Pod) {
	pod.slot = int32(len(o.Pods))
	o.Pods = append(o.Pods, pod)
	o.Startup = max(o.Startup, pod.startupTime())
	o.Restarted = o.Restarted || slices.ContainsFunc(pod.Containers, func(c Container) bool { return c.Restarts > 0 })
}

func (o *Owner) removePod(pod *Pod) {
	last := len(o.Pods) - 1
	o.Pods[pod.slot], o.Pods[last].slot = o.Pods[last], pod.slot
	o.Pods[last], o.Pods = nil, o.Pods[:last]
}

func (o *Owner) removeChild(child *Owner) {
	last := len(o.Children) - 1
	o.Children[child.slot], o.Children[last].slot = o.Children[last], child.slot
	o.Children[last], o.Children = nil, o.Children[:last]
}

func (s *State) owner(ref Ref) *Owner {
	owner := s.owners.get(ref)
	if owner == nil {
		owner = &Owner{Ref: ref}
		s.owners.add(owner)
	}
	return owner
}

// adopt moves an owner under a parent, or to the top for a zero Ref.
func (s *State) adopt(child *Owner, parent Ref) {
	former := child.Parent
	staysOnTop := former == nil && parent.Kind == ""
	keepsParent := former != nil && former.Ref == parent
	if staysOnTop || keepsParent {
		return
	}
	s.touch(child.Root().Ref)
	if len(child.Pods) > 0 {
		s.podsChangedWorkload(child.Pods)
	}
	if former != nil {
		former.removeChild(child)
		child.Parent = nil
		s.prune(former)
	}
	if parent.Kind == "" {
		return
	}
	// Nothing stops two objects from naming each other as owner, or thousands from forming a chain.
	above := s.owner(parent)
	if above.Root() == child || above.depth()+child.height() > maxOwnerLevels {
		s.prune(above)
		return
	}
	child.Parent, child.slot = above, len(above.Children)
	above.Children = append(above.Children, child)
}

// maxOwnerLevels keeps the way from a pod to its workload short. An operator's Deployment has three levels.
// A longer chain is cut into several workloads, at points that depend on the order of arrival.
const maxOwnerLevels = 10

// depth counts the levels from the workload down to the owner, both included.
func (o *Owner) depth() int {
	if o.Parent == nil {
		return 1
	}
	return o.Parent.depth() + 1
}

// height counts the levels from the owner down, itself included.
func (o *Owner) height() int {
	below := 0
	for _, child := range o.Children {
		below = max(below, child.height())
	}
	return below + 1
}

// podsChangedWorkload informs the verdicts that name other subjects' workloads, such as a node's.
func (s *State) podsChangedWorkload(pods []*Pod) {
	s.kindVersions[KindPod] = s.nextVersion()
	for _, pod := range pods {
		s.placementChanged(pod)
	}
}

// prune drops an owner that nothing refers to any more.
func (s *State) prune(owner *Owner) {
	if owner.Controller == nil && len(owner.Pods) == 0 && len(owner.Children) == 0 {
		s.adopt(owner, Ref{})
		s.owners.remove(owner)
	}
}
