package classify

import (
	"maps"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"

	"github.com/podtriage/podtriage/cluster"
)

// These indexes spare each of thousands of stuck claims a search of the whole cluster. A round builds each on first use.

// awaitedVolumes holds the names that the volumes of Pending claims will have.
func awaitedVolumes(state *cluster.State) map[string]bool {
	awaited := map[string]bool{}
	for _, claim := range state.Claims() {
		if claim.Phase == core.ClaimPending {
			awaited[claim.FutureVolume] = true
		}
	}
	return awaited
}

// releasedVolumes holds, by class and in order of name, each Released volume that is larger than those before it.
type releasedVolumes map[string][]namedVolume

type namedVolume struct {
	name string
	*cluster.Volume
}

func indexReleased(state *cluster.State) releasedVolumes {
	byName, byClass := map[string]*cluster.Volume{}, releasedVolumes{}
	for ref, volume := range state.Volumes() {
		if volume.Phase == core.VolumeReleased {
			byName[ref.Name] = volume
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		volume := byName[name]
		if smaller := byClass[volume.Class]; smaller == nil || smaller[len(smaller)-1].Size < volume.Size {
			byClass[volume.Class] = append(smaller, namedVolume{name, volume})
		}
	}
	return byClass
}

// firstFor names the first volume that the claim could take over, if any.
func (byClass releasedVolumes) firstFor(claim *cluster.Claim) string {
	for _, volume := range byClass[claim.Class] {
		if volume.Size >= claim.Size {
			return volume.name
		}
	}
	return ""
}

// helperPrefixes begin the names of the pods that local-path provisioners run to make a volume's directory.
var helperPrefixes = []string{"helper-pod-create-", "init-", "quota-"}

// helperPods holds the provisioners' helper pods, by the name of their volume.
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
