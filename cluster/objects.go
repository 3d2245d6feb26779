package cluster

import (
	"iter"
	"maps"
)

// scopeObjects holds the objects of one kind in one namespace.
type scopeObjects struct {
	byName map[string]stored
	// pods takes the place of byName for pods, which are too many to spend a stored on each.
	pods    map[string]*Pod
	version version
}

type stored struct {
	value   any
	version version
	// unconfirmed means that a list is under way, and has not brought the object yet.
	unconfirmed bool
}

func newScopeObjects(kind string) *scopeObjects {
	if kind == KindPod {
		return &scopeObjects{pods: map[string]*Pod{}}
	}
	return &scopeObjects{byName: map[string]stored{}}
}

func (o *scopeObjects) len() int { return len(o.byName) + len(o.pods) }

// get gives a pod the version of its whole namespace.
func (o *scopeObjects) get(name string) stored {
	if pod := o.pods[name]; pod != nil {
		return stored{pod, o.version, pod.unconfirmed}
	}
	return o.byName[name]
}

func (o *scopeObjects) set(name string, object stored) {
	if pod, isPod := object.value.(*Pod); isPod {
		// Its own copy of the name is the key, so that the map keeps no other alive.
		o.pods[pod.Name], pod.unconfirmed = pod, object.unconfirmed
		return
	}
	o.byName[name] = object
}

func (o *scopeObjects) remove(name string) {
	delete(o.pods, name)
	delete(o.byName, name)
}

func (o *scopeObjects) names() iter.Seq[string] {
	if o.pods != nil {
		return maps.Keys(o.pods)
	}
	return maps.Keys(o.byName)
}

func (s *State) object(ref Ref) any {
	if held := s.objects[Scope{ref.Kind, ref.Namespace}]; held != nil {
		return held.get(ref.Name).value
	}
	return nil
}

func (s *State) store(ref Ref, value any) (old any) {
	scope := Scope{ref.Kind, ref.Namespace}
	held := s.objects[scope]
	if held == nil {
		held = newScopeObjects(ref.Kind)
		s.objects[scope] = held
	}
	previous := held.get(ref.Name)
	held.set(ref.Name, stored{value: value, version: previous.version})
	return previous.value
}

// within yields the namespaces that a scope covers, each with its objects of that kind.
func (s *State) within(wanted Scope) iter.Seq2[string, *scopeObjects] {
	return func(yield func(string, *scopeObjects) bool) {
		for scope, held := range s.objects {
			inNamespace := wanted.Namespace == "" || scope.Namespace == wanted.Namespace
			if scope.Kind == wanted.Kind && inNamespace && !yield(scope.Namespace, held) {
				return
			}
		}
	}
}

// BeginList marks the start of a list of a scope. Call Sweep at its end.
func (s *State) BeginList(scope Scope) {
	for _, held := range s.within(scope) {
		for name := range held.names() {
			object := held.get(name)
			object.unconfirmed = true
			held.set(name, object)
		}
	}
}

// Sweep deletes the objects of a scope that have not been Put since BeginList.
func (s *State) Sweep(scope Scope) {
	for namespace, held := range s.within(scope) {
		for name := range held.names() {
			if held.get(name).unconfirmed {
				s.Delete(Ref{namespace, scope.Kind, name})
			}
		}
	}
}

// DeleteAll deletes the objects of a scope.
func (s *State) DeleteAll(scope Scope) {
	s.BeginList(scope)
	s.Sweep(scope)
}
