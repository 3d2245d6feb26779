package cluster

import "iter"

// ownerIndex finds owners by namespace, kind and name, in that order.
type ownerIndex map[string]map[string]map[string]*Owner

func (x ownerIndex) get(ref Ref) *Owner { return x[ref.Namespace][ref.Kind][ref.Name] }

func (x ownerIndex) add(owner *Owner) {
	if x[owner.Namespace] == nil {
		x[owner.Namespace] = map[string]map[string]*Owner{}
	}
	kinds := x[owner.Namespace]
	if kinds[owner.Kind] == nil {
		kinds[owner.Kind] = map[string]*Owner{}
	}
	kinds[owner.Kind][owner.Name] = owner
}

func (x ownerIndex) remove(owner *Owner) {
	kinds := x[owner.Namespace]
	delete(kinds[owner.Kind], owner.Name)
	if len(kinds[owner.Kind]) == 0 {
		delete(kinds, owner.Kind)
	}
	if len(kinds) == 0 {
		delete(x, owner.Namespace)
	}
}

func (x ownerIndex) in(namespace string) iter.Seq[*Owner] {
	return func(yield func(*Owner) bool) {
		for _, byName := range x[namespace] {
			for _, owner := range byName {
				if !yield(owner) {
					return
				}
			}
		}
	}
}

func (x ownerIndex) all(yield func(*Owner) bool) {
	for namespace := range x {
		for owner := range x.in(namespace) {
			if !yield(owner) {
				return
			}
		}
	}
}
