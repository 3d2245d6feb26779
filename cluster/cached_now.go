package cluster

import "slices"

type timedKey struct{ key any }

// timedEntry keeps the view that built a value, for what that has read and when it is to be redone.
type timedEntry struct {
	value any
	view  *View
}

// CachedNow is Cached for work that depends on the time too. Its view has the caller's clock, and no subject.
func CachedNow[T any](v *View, key any, build func(*View) T) T {
	entry := Cached(v, timedKey{key}, func(*View) *timedEntry { return &timedEntry{} })
	if entry.view == nil || entry.view.clock != v.clock {
		inner := &View{state: v.state, clock: v.clock}
		entry.value = build(inner)
		inner.foldNodeReads()
		entry.view = inner
	}
	v.absorb(entry.view)
	v.AssumedOverdue = v.AssumedOverdue || entry.view.AssumedOverdue
	return entry.value.(T)
}

// absorb makes this verdict depend on whatever another view has read.
func (v *View) absorb(other *View) {
	v.recordAll(other.reads)
	v.Recheck, v.Panics = Earliest(v.Recheck, other.Recheck), append(v.Panics, other.Panics...)
}

// foldNodeReads drops repeated reads, and turns those of many nodes into one of all, since each caller keeps a copy.
func (v *View) foldNodeReads() {
	seen := map[Read]bool{}
	nodes := 0
	isOneNode := func(read Read) bool { return read.Kind == KindNode && read.Name != "" }
	var distinct []Read
	for _, read := range v.reads.Objects {
		if seen[read] {
			continue
		}
		seen[read], distinct = true, append(distinct, read)
		if isOneNode(read) {
			nodes++
		}
	}
	v.reads.Objects = distinct
	if nodes > FewObjects {
		v.reads.Objects = slices.DeleteFunc(distinct, isOneNode)
		v.recordObjects(KindNode, "", "")
	}
}
