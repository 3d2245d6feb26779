package cluster

import (
	"iter"
	"slices"

	core "k8s.io/api/core/v1"
)

// SharedSpec is the part of a pod's spec that diagnosis reads. Replicas share one, and it never changes.
type SharedSpec struct {
	packed packedSpec
	*Footprint
}

// Containers yields a spec's containers in the order of SharedSpec.Containers.
func Containers(spec *core.PodSpec) iter.Seq[*core.Container] {
	return func(yield func(*core.Container) bool) {
		for _, list := range [][]core.Container{spec.InitContainers, spec.Containers} {
			for i := range list {
				if !yield(&list[i]) {
					return
				}
			}
		}
	}
}

// ContainerNamed returns a container or init container, or nil.
func ContainerNamed(spec *core.PodSpec, name string) *core.Container {
	for c := range Containers(spec) {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// Decode returns the trimmed spec. It has no variables, and of each command only the program's name.
func (s *SharedSpec) Decode() *core.PodSpec { return s.packed.unpack() }

// specPool hands out one SharedSpec per distinct spec.
type specPool struct {
	known      pool[SharedSpec]
	footprints pool[Footprint]
}

func (s *specPool) ofPod(full *core.Pod) *SharedSpec {
	spec := trimSpec(&full.Spec)
	spec.ResourceClaims = awaitedClaims(full)
	if resizing(&full.Spec, &full.Status) {
		return &SharedSpec{pack(encodeSpec(&spec)), footprintInResize(&spec, &full.Status)}
	}
	return s.share(&spec)
}

// awaitedClaims returns the resource claims of an unscheduled pod, less those that are known to have been made for it.
func awaitedClaims(pod *core.Pod) []core.PodResourceClaim {
	if pod.Spec.NodeName != "" {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(pod.Spec.ResourceClaims), func(claim core.PodResourceClaim) bool {
		isIt := func(made core.PodResourceClaimStatus) bool { return made.Name == claim.Name }
		return slices.ContainsFunc(pod.Status.ResourceClaimStatuses, isIt)
	})
}

// ofTemplate keeps security contexts too, since a fix may change them.
func (s *specPool) ofTemplate(full *core.PodSpec) *SharedSpec {
	spec := trimSpec(full)
	spec.SecurityContext = full.SecurityContext
	for i := range full.InitContainers {
		spec.InitContainers[i].SecurityContext = full.InitContainers[i].SecurityContext
	}
	for i := range full.Containers {
		spec.Containers[i].SecurityContext = full.Containers[i].SecurityContext
	}
	return s.share(&spec)
}

func (s *specPool) share(spec *core.PodSpec) *SharedSpec {
	encoded := encodeSpec(spec)
	return s.known.share(DigestOf(encoded), func() *SharedSpec {
		outline := outlineOf(spec)
		build := func() *Footprint { return footprintOf(&core.Pod{Spec: outline}) }
		return &SharedSpec{pack(encoded), s.footprints.share(DigestOf(encodeSpec(&outline)), build)}
	})
}
