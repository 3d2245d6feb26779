package cluster

import (
	"slices"
	"sync"
	"weak"

	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// CompactLazily gives the same record as Compact, without decoding a pod spec that it has seen before:
// in a replica, in a Deployment's ReplicaSet, or in an earlier version of the object.
//
// The light object is a pod or a controller without its pod spec, except that a pod has its node, volumes and readiness gates.
// The digest is of the spec's wire form, and of the resources that a pod's containers hold.
func (c *Compactor) CompactLazily(light meta.Object, spec Digest, decodeWhole func() (meta.Object, error)) (Record, error) {
	pod, isPod := light.(*core.Pod)
	recallable := !isPod || c.isPlainReplica(pod)
	if known, found := c.seen.recall(spec); found && recallable {
		if isPod {
			return c.podRecord(pod, known.Spec), nil
		}
		record := c.Compact(light)
		template := &record.value.(*Controller).Template
		template.Spec, template.Setup, template.wholeSpec = known.Spec, known.Setup, known.wholeSpec
		return record, nil
	}
	whole, err := decodeWhole()
	if err != nil {
		return Record{}, err
	}
	record := c.Compact(whole)
	switch value := record.value.(type) {
	case *Controller:
		c.seen.remember(spec, value.Template, c.specs.known.size())
	case *arrivingPod:
		if pod := whole.(*core.Pod); recallable && !resizing(&pod.Spec, &pod.Status) {
			c.seen.remember(spec, Template{Spec: value.Spec}, c.specs.known.size())
		}
	}
	return record, nil
}

// isPlainReplica holds if nothing is kept of the parts of a pod's spec that differ between replicas, which the digest leaves out.
func (c *Compactor) isPlainReplica(pod *core.Pod) bool {
	mountsImage := slices.ContainsFunc(pod.Spec.Volumes, func(volume core.Volume) bool { return volume.Image != nil })
	return pod.Spec.NodeName != "" && !mountsImage && !c.KeepsSetupOf(pod)
}

// seenSpecs remembers what pod specs were compacted to, for as long as the state holds the result.
type seenSpecs struct {
	mu       sync.Mutex
	byDigest map[Digest]seenSpec
}

type seenSpec struct {
	spec weak.Pointer[SharedSpec]
	// Only a template has these.
	setup     weak.Pointer[Setup]
	wholeSpec uint32
}

func (s *seenSpecs) recall(digest Digest) (known Template, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	seen := s.byDigest[digest]
	known = Template{Spec: seen.spec.Value(), Setup: seen.setup.Value(), wholeSpec: seen.wholeSpec}
	lostSetup := known.Setup == nil && seen.setup != weak.Pointer[Setup]{}
	return known, known.Spec != nil && !lostSetup
}

// remember starts afresh when it has far more entries than there are specs, as when each pod of a Job has its own arguments.
func (s *seenSpecs) remember(digest Digest, compacted Template, specs int) {
	const spare = 4096
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byDigest == nil || len(s.byDigest) > 2*specs+spare {
		s.byDigest = map[Digest]seenSpec{}
	}
	s.byDigest[digest] = seenSpec{weak.Make(compacted.Spec), weak.Make(compacted.Setup), compacted.wholeSpec}
}
