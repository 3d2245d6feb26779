package cluster

import (
	"iter"
	"maps"

	"k8s.io/utils/third_party/forked/golang/btree"
)

// scopeObjects holds the objects of one kind in one namespace.
type scopeObjects struct {
	byName map[string]stored
	// pods takes the place of byName for pods. They are most of the state, and a map would spend three times as much on each.
	pods *btree.BTree[*Pod]
	// wanted is the key for a look-up in pods.
	wanted  Pod
	version version
}

type stored struct {
	value   any
	version version
	// unconfirmed means that a list is under way, and has not brought the object yet.
	unconfirmed bool
}

func newScopeObjects(kind string) *scopeObjects {
	const degree = 32
	if kind == KindPod {
		return &scopeObjects{pods: btree.New(degree, func(a, b *Pod) bool { return a.Name < b.Name })}
	}
	return &scopeObjects{byName: map[string]stored{}}
}

func (o *scopeObjects) len() int {
	if o.pods != nil {
		return o.pods.Len()
	}
	return len(o.byName)
}

// get gives a pod the version of its whole namespace.
func (o *scopeObjects) get(name string) stored {
	if o.pods == nil {
		return o.byName[name]
	}
	o.wanted.Name = name
	if pod, found := o.pods.Get(&o.wanted); found {
		return stored{pod, o.version, pod.unconfirmed}
	}
	return stored{}
}

// put returns what it replaces. The object keeps its version.
func (o *scopeObjects) put(name string, value any) (old any) {
	if o.pods == nil {
		previous := o.byName[name]
		o.byName[name] = stored{value: value, version: previous.version}
		return previous.value
	}
	pod := value.(*Pod)
	pod.unconfirmed = false
	if previous, found := o.pods.ReplaceOrInsert(pod); found {
		return previous
	}
	return nil
}

func (o *scopeObjects) remove(name string) {
	if o.pods != nil {
		o.pods.Delete(&Pod{Name: name})
	}
	delete(o.byName, name)
}

// all yields the objects by name. They must not be put or removed meanwhile.
func (o *scopeObjects) all() iter.Seq2[string, stored] {
	if o.pods == nil {
		return maps.All(o.byName)
	}
	return func(yield func(string, stored) bool) {
		o.pods.Ascend(func(pod *Pod) bool { return yield(pod.Name, stored{pod, o.version, pod.unconfirmed}) })
	}
}

func (o *scopeObjects) markUnconfirmed() {
	for name, object := range o.all() {
		if pod, isPod := object.value.(*Pod); isPod {
			pod.unconfirmed = true
		} else {
			o.byName[name] = stored{object.value, object.version, true}
		}
	}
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
	return held.put(ref.Name, value)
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
		held.markUnconfirmed()
	}
}

// Sweep deletes the objects of a scope that have not been Put since BeginList.
func (s *State) Sweep(scope Scope) {
	var gone []Ref
	for namespace, held := range s.within(scope) {
		for name, object := range held.all() {
			if object.unconfirmed {
				gone = append(gone, Ref{namespace, scope.Kind, name})
			}
		}
	}
	for _, ref := range gone {
		s.Delete(ref)
	}
}

// DeleteAll deletes the objects of a scope.
func (s *State) DeleteAll(scope Scope) {
	s.BeginList(scope)
	s.Sweep(scope)
}
