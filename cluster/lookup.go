package cluster

import (
	"iter"
	"maps"
	"slices"
	"strings"
)

// The look-ups in this file record nothing. Rules use a View instead.

func get[T any](s *State, kind, namespace, name string) *T {
	value, _ := s.object(Ref{namespace, kind, name}).(*T)
	return value
}

func in[T any](s *State, scope Scope) iter.Seq2[Ref, *T] {
	return func(yield func(Ref, *T) bool) {
		held := s.objects[scope]
		if held == nil {
			return
		}
		for name, object := range held.all() {
			if !yield(Ref{scope.Namespace, scope.Kind, name}, object.value.(*T)) {
				return
			}
		}
	}
}

// sortedIn is for any kind but pods.
func sortedIn[T any](s *State, scope Scope) []*T {
	held := s.objects[scope]
	if held == nil {
		return nil
	}
	var sorted []*T
	for _, name := range slices.Sorted(maps.Keys(held.byName)) {
		sorted = append(sorted, held.byName[name].value.(*T))
	}
	return sorted
}

func all[T any](s *State, kind string) iter.Seq2[Ref, *T] {
	return func(yield func(Ref, *T) bool) {
		for namespace := range s.within(Scope{Kind: kind}) {
			for ref, object := range in[T](s, Scope{kind, namespace}) {
				if !yield(ref, object) {
					return
				}
			}
		}
	}
}

// Has reports whether the object is in view.
func (s *State) Has(ref Ref) bool { return s.object(ref) != nil }

// Count returns the number of objects of each kind.
func (s *State) Count() map[string]int {
	counts := map[string]int{}
	for scope, held := range s.objects {
		counts[scope.Kind] += held.len()
	}
	if s.evidence.total > 0 {
		counts[KindEvent] = s.evidence.total
	}
	return counts
}

// Scopes yields each kind and namespace that has an object.
func (s *State) Scopes() iter.Seq[Scope] { return maps.Keys(s.objects) }

// Subjects yields everything that can have a verdict: workloads, claims, quotas, nodes, pools, and the wiring of namespaces.
func (s *State) Subjects() iter.Seq[Ref] {
	return func(yield func(Ref) bool) {
		more, pools := true, map[string]bool{}
		add := func(subject Ref) { more = more && yield(subject) }
		for owner := range s.Owners() {
			if owner.Parent == nil {
				add(owner.Ref)
			}
		}
		for namespace := range s.owners {
			add(WiringOf(namespace))
		}
		for ref := range s.Claims() {
			add(ref)
		}
		for ref := range s.Quotas() {
			add(ref)
		}
		for _, info := range s.Nodes() {
			add(Ref{Kind: KindNode, Name: info.Name})
			pools[info.Node.Pool] = true
		}
		for pool := range pools {
			add(Ref{Kind: KindPool, Name: pool})
		}
	}
}

// Pod returns a pod, or nil.
func (s *State) Pod(namespace, name string) *Pod { return get[Pod](s, KindPod, namespace, name) }

// Claim returns a claim, or nil.
func (s *State) Claim(namespace, name string) *Claim {
	return get[Claim](s, KindClaim, namespace, name)
}

// Claims yields every claim.
func (s *State) Claims() iter.Seq2[Ref, *Claim] { return all[Claim](s, KindClaim) }

// Class returns a storage class, or nil.
func (s *State) Class(name string) *Class { return get[Class](s, KindClass, "", name) }

// Quotas yields every quota.
func (s *State) Quotas() iter.Seq2[Ref, *Quota] { return all[Quota](s, KindQuota) }

// NamespaceTags returns a namespace's tags, or nil.
func (s *State) NamespaceTags(namespace string) *Tags {
	return get[Tags](s, KindNamespace, "", namespace)
}

// Owner returns a node of the ownership tree, or nil.
func (s *State) Owner(ref Ref) *Owner { return s.owners.get(ref) }

// Owners yields every node of the ownership tree.
func (s *State) Owners() iter.Seq[*Owner] { return s.owners.all }

// NodeInfo returns a node by name, or nil.
func (s *State) NodeInfo(name string) *NodeInfo { return s.nodeInfos[name] }

// Nodes returns the nodes whose Node object is in view, by name. The caller must not change the slice.
func (s *State) Nodes() []*NodeInfo {
	if s.nodes == nil {
		byName := func(a, b *NodeInfo) int { return strings.Compare(a.Name, b.Name) }
		s.nodes = slices.SortedFunc(maps.Values(s.nodeInfos), byName)
		s.nodes = slices.DeleteFunc(s.nodes, func(info *NodeInfo) bool { return info.Node == nil })
	}
	return s.nodes
}

func (s *State) nodesByLabel() map[string]map[string][]*NodeInfo {
	if s.labelled != nil {
		return s.labelled
	}
	s.labelled = map[string]map[string][]*NodeInfo{}
	for _, info := range s.Nodes() {
		for key, value := range info.Node.Labels {
			if s.labelled[key] == nil {
				s.labelled[key] = map[string][]*NodeInfo{}
			}
			s.labelled[key][value] = append(s.labelled[key][value], info)
		}
	}
	return s.labelled
}

// Tags returns the tags of a workload, claim or node, or nil.
func (s *State) Tags(subject Ref) *Tags {
	switch object := s.object(subject).(type) {
	case *Controller:
		return object.Tags
	case *Claim:
		return object.Tags
	case *Node:
		return object.Tags
	case *Pod:
		return object.Tags
	}
	return nil
}
