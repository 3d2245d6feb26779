package cluster

// cache holds the results of Cached until the next change, by namespace and key.
type cache map[string]map[any]cacheEntry

type cacheEntry struct {
	value any
	reads Reads
}

// Cached shares work between evaluations until the state changes. The key's type keeps callers apart.
// What build reads counts as read by every caller. Its view has no subject and no clock.
func Cached[T any](v *View, key any, build func(*View) T) T { return CachedIn(v, "", key, build) }

// CachedIn is Cached for work on one namespace, which DropCachedIn can free.
func CachedIn[T any](v *View, namespace string, key any, build func(*View) T) T {
	entry, found := v.state.cache[namespace][key]
	if !found {
		inner := &View{state: v.state}
		entry.value = build(inner)
		entry.reads = inner.reads
		if v.state.cache == nil {
			v.state.cache = cache{}
		}
		if v.state.cache[namespace] == nil {
			v.state.cache[namespace] = map[any]cacheEntry{}
		}
		v.state.cache[namespace][key] = entry
	}
	v.recordAll(entry.reads)
	return entry.value.(T)
}

// DropCachedIn frees what has been worked out for a namespace. The first tick would otherwise hold that of all at once.
func (v *View) DropCachedIn(namespace string) { delete(v.state.cache, namespace) }
