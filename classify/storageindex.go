package classify

import (
	"maps"
	"slices"
	"strings"
	"sync"

	core "k8s.io/api/core/v1"

	"github.com/podtriage/podtriage/cluster"
)

// storageIndex spares each of thousands of stuck claims a search of the whole cluster.
type storageIndex struct {
	// awaited holds the names that the volumes of Pending claims will have.
	awaited map[string]bool
	// released holds, by class and in order of name, each Released volume that is larger than those before it.
	released map[string][]namedVolume
	// helpers returns the provisioners' helper pods, by the name of their volume.
	helpers func() map[string]*cluster.Pod
}

type namedVolume struct {
	name string
	*cluster.Volume
}

func indexStorage(state *cluster.State) *storageIndex {
	index := &storageIndex{
		awaited: map[string]bool{}, released: map[string][]namedVolume{},
		helpers: sync.OnceValue(func() map[string]*cluster.Pod { return helperPods(state) }),
	}
	for _, claim := range state.Claims() {
		if claim.Phase == core.ClaimPending {
			index.awaited[claim.FutureVolume] = true
		}
	}
	released := map[string]*cluster.Volume{}
	for ref, volume := range state.Volumes() {
		if volume.Phase == core.VolumeReleased {
			released[ref.Name] = volume
		}
	}
	for _, name := range slices.Sorted(maps.Keys(released)) {
		volume := released[name]
		if smaller := index.released[volume.Class]; smaller == nil || smaller[len(smaller)-1].Size < volume.Size {
			index.released[volume.Class] = append(smaller, namedVolume{name, volume})
		}
	}
	return index
}

// releasedFor names the first Released volume that the claim could take over, if any.
func (index *storageIndex) releasedFor(claim *cluster.Claim) string {
	for _, volume := range index.released[claim.Class] {
		if volume.Size >= claim.Size {
			return volume.name
		}
	}
	return ""
}

// helperPrefixes begin the names of the pods that local-path provisioners run to make a volume's directory.
var helperPrefixes = []string{"helper-pod-create-", "init-", "quota-"}

func helperPods(state *cluster.State) map[string]*cluster.Pod {
	helpers := map[string]*cluster.Pod{}
	rank := func(pod *cluster.Pod) int {
		return slices.Index(helperPrefixes, strings.TrimSuffix(pod.Name, volumeNamedBy(pod)))
	}
	for owner := range state.Owners() {
		for _, pod := range owner.Pods {
			if volume := volumeNamedBy(pod); volume != "" && rank(pod) >= 0 && (helpers[volume] == nil || rank(pod) < rank(helpers[volume])) {
				helpers[volume] = pod
			}
		}
	}
	return helpers
}

// volumeNamedBy returns the name of the provisioned volume with which a pod's name ends, if any.
func volumeNamedBy(pod *cluster.Pod) string {
	if i := strings.LastIndex(pod.Name, "-pvc-"); i >= 0 {
		return pod.Name[i+1:]
	}
	return ""
}
