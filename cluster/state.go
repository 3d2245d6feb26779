package cluster

import (
	"iter"
	"maps"
	"reflect"
)

// State is the compact cluster. It is not safe for concurrent use.
type State struct {
	objects    map[Scope]*scopeObjects
	syncStatus map[Scope]SyncStatus
	// nodesWatched means that the sync status of nodes is known, so no Node is waiting to be fetched.
	nodesWatched bool
	// listed names the nodes whose pods have been listed node by node.
	listed      map[string]bool
	owners      ownerIndex
	nodeInfos   map[string]*NodeInfo
	evidence    evidence
	logs        logs
	autoscalers autoscalers
	// users counts the unfinished pods that mount each claim.
	users map[Ref]int
	// nodes and labelled cache Nodes and nodesByLabel.
	nodes    []*NodeInfo
	labelled map[string]map[string][]*NodeInfo
	cache    cache

	latestVersion version
	kindVersions  map[string]version
	// placementVersion is one version for all nodes and what is placed on them.
	placementVersion version
	// syncVersion is one version for what is in view. It is never zero.
	syncVersion version
	changes     Changes
	// touched holds the subjects of the next Changes. It is nil before the first, for which all count as changed.
	touched map[Ref]struct{}
}

// Changes is what has happened since it was last taken.
type Changes struct {
	// Subjects are the workloads, claims, nodes and quotas to evaluate again.
	Subjects iter.Seq[Ref]
	Exits    []ObservedExit
	// Stopped are the pods that their nodes have evicted or refused. They may be gone by now.
	Stopped []*Pod
	// Evicted are the pods that were evicted through the API while they served.
	Evicted []*Pod
}

// ObservedExit is one or more runs of a container that ended, or restarts that began, between two versions of a pod.
type ObservedExit struct {
	Pod            *Pod
	Container      int
	Runs, Restarts int32
}

// NewState returns an empty state that has seen nothing.
func NewState() *State {
	return &State{
		objects: map[Scope]*scopeObjects{}, syncStatus: map[Scope]SyncStatus{}, listed: map[string]bool{},
		owners:    ownerIndex{},
		nodeInfos: map[string]*NodeInfo{}, users: map[Ref]int{},
		kindVersions: map[string]version{}, evidence: newEvidence(), latestVersion: 1, syncVersion: 1,
	}
}

// Put adds or replaces an object.
func (s *State) Put(r Record) {
	switch value := r.value.(type) {
	case nil:
	case *Event:
		s.putEvent(r.Ref, value)
	case *arrivingPod:
		old, _ := s.store(r.Ref, value.Pod).(*Pod)
		s.replacePod(old, value)
	default:
		old := s.store(r.Ref, value)
		if reflect.DeepEqual(old, value) {
			// Owners and nodes point at the old value.
			s.store(r.Ref, old)
			return
		}
		s.changed(r.Ref, old, value)
	}
}

// Delete removes an object, if it is there.
func (s *State) Delete(ref Ref) {
	old := s.object(ref)
	if old == nil {
		return
	}
	scope := Scope{ref.Kind, ref.Namespace}
	s.objects[scope].remove(ref.Name)
	if s.objects[scope].len() == 0 {
		delete(s.objects, scope)
	}
	s.evidence.forget(ref)
	if pod, isPod := old.(*Pod); isPod {
		s.replacePod(pod, nil)
		return
	}
	s.changed(ref, old, nil)
}

// SetSyncStatus records how well a scope is known.
func (s *State) SetSyncStatus(scope Scope, status SyncStatus) {
	if s.syncStatus[scope] == status {
		return
	}
	s.syncStatus[scope] = status
	if scope.Kind == KindNode {
		s.nodesWatched = status != Unread
	}
	s.syncVersion = s.nextVersion()
}

// SyncStatus says how well a kind is known in a namespace, or across the cluster for an empty one.
func (s *State) SyncStatus(kind, namespace string) SyncStatus {
	if status := s.syncStatus[Scope{kind, namespace}]; status != Unread {
		return status
	}
	return s.syncStatus[Scope{Kind: kind}]
}

// Synced reports whether a missing object of this kind really does not exist.
func (s *State) Synced(kind, namespace string) bool { return s.SyncStatus(kind, namespace) == Synced }

// ListedPodsOn records that all the pods of one node are in view.
func (s *State) ListedPodsOn(node string) {
	s.listed[node] = true
	s.syncVersion = s.nextVersion()
}

// TakeChanges returns what has happened since the last call. The state must not change until its subjects have been read.
func (s *State) TakeChanges() Changes {
	changes := s.changes
	changes.Subjects = maps.Keys(s.touched)
	if s.touched == nil {
		changes.Subjects = s.Subjects()
	}
	s.changes, s.touched = Changes{}, map[Ref]struct{}{}
	return changes
}

func (s *State) touch(subject Ref) {
	if s.touched != nil {
		s.touched[subject] = struct{}{}
	}
}

// firstChangeOf reports whether a scope changes for the first time since TakeChanges. A search for the subjects
// that it bears on is then made once a tick, and not once an object.
func (s *State) firstChangeOf(scope Scope) bool {
	// Such a subject has no findings.
	marker := Ref{Namespace: scope.Namespace, Kind: scope.Kind}
	defer s.touch(marker)
	return !s.isTouched(marker)
}

func (s *State) isTouched(subject Ref) bool {
	_, touched := s.touched[subject]
	return touched || s.touched == nil
}
