package cluster

// FewObjects is how many objects are worth a request each, rather than one for all.
const FewObjects = 32

// Read is something that a verdict has looked up, whether or not it was there.
type Read struct {
	// Ref names one object. With no name it stands for all of the kind, and with no namespace for any namespace.
	Ref
	// OnNode narrows a read of pods to those of one node.
	OnNode string

	// seen is the version at which it was read.
	seen version
}

// Reads is what a verdict has looked up. It can hold repeats.
type Reads struct {
	Objects []Read
	// syncSeen is set if the verdict has asked what is in view.
	syncSeen version
}

// Empty reports whether nothing but the subject itself can change the verdict.
func (r Reads) Empty() bool { return len(r.Objects) == 0 && r.syncSeen == 0 }

// version changes whenever the object, or any of the objects, changes. It is zero for what does not exist.
type version uint32

// Single reports whether the read is of one known object. The others cover so much that they change all the time.
func (r Read) Single() bool {
	return r.Name != "" && !r.inAnyNamespace()
}

func (r Read) inAnyNamespace() bool {
	return r.Namespace == "" && kindsByName[r.Kind].Namespaced
}

func (s *State) versionOf(read Read) version {
	allNodes := read.Kind == KindNode && read.Name == ""
	switch {
	case allNodes || read.OnNode != "":
		return s.placementVersion
	case read.inAnyNamespace():
		return s.kindVersions[read.Kind]
	}
	held := s.objects[Scope{read.Kind, read.Namespace}]
	switch {
	case held == nil:
		return 0
	case read.Name == "":
		return held.version
	}
	return held.get(read.Name).version
}

// Changed reports whether any single object that was read has changed since, and whether any wider read has.
func (s *State) Changed(reads Reads) (single, wide bool) {
	if reads.syncSeen != 0 && reads.syncSeen != s.syncVersion {
		return true, false
	}
	for _, read := range reads.Objects {
		if s.versionOf(read) == read.seen {
			continue
		}
		if read.Single() {
			return true, wide
		}
		wide = true
	}
	return false, wide
}

// nextVersion marks a change of any sort.
func (s *State) nextVersion() version {
	s.cache = nil
	s.latestVersion++
	return s.latestVersion
}

// markChanged gives a new version to an object, if it is still there, and to the wider reads that cover it.
func (s *State) markChanged(ref Ref) {
	next := s.nextVersion()
	s.kindVersions[ref.Kind] = next
	held := s.objects[Scope{ref.Kind, ref.Namespace}]
	if held == nil {
		return
	}
	held.version = next
	if object, found := held.byName[ref.Name]; found {
		object.version = next
		held.byName[ref.Name] = object
	}
}
