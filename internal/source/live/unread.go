package live

import (
	"sync"

	"github.com/podtriage/podtriage/cluster"
)

// masks cut from a kind's wire form the bulky fields that compaction never looks at, which saves most of the generated
// decoder's time. A property test checks that they change nothing.
type masks struct {
	// read keeps all that compaction reads, and withSetup also the variables and volumes of a pod that has no template.
	read, withSetup *mask
	// light and spec give the object and the digest that Compactor.CompactLazily takes. They are nil for a kind with no pod spec.
	light, spec *mask
}

// podSpecPaths says where each controller has its pod spec.
var podSpecPaths = map[string]string{
	cluster.KindDeployment:            "Spec.Template.Spec",
	cluster.KindReplicaSet:            "Spec.Template.Spec",
	cluster.KindReplicationController: "Spec.Template.Spec",
	cluster.KindStatefulSet:           "Spec.Template.Spec",
	cluster.KindDaemonSet:             "Spec.Template.Spec",
	cluster.KindJob:                   "Spec.Template.Spec",
	cluster.KindCronJob:               "Spec.JobTemplate.Spec.Template.Spec",
}

var masksByKind = sync.OnceValue(func() map[string]masks {
	all := map[string]masks{}
	for _, kind := range cluster.Kinds() {
		if kind.Name != cluster.KindNodeMetrics {
			all[kind.Name] = masksFor(kind)
		}
	}
	return all
})

func masksFor(kind cluster.Kind) masks {
	if path, isController := podSpecPaths[kind.Name]; isController {
		return controllerMasks(kind, path)
	}
	read := newMask(kind).drop("ObjectMeta", "ManagedFields")
	switch kind.Name {
	case cluster.KindPod:
		return masks{read: podMask(kind), withSetup: read, light: lightPodMask(kind), spec: podSpecMask(kind)}
	case cluster.KindNode:
		read.drop("ObjectMeta", "OwnerReferences")
		read.drop("Status", "Images Addresses NodeInfo VolumesInUse VolumesAttached RuntimeHandlers")
	case cluster.KindEvent:
		read.drop("ObjectMeta", "Annotations Labels")
	}
	return masks{read: read}
}

func controllerMasks(kind cluster.Kind, specPath string) masks {
	// The names of its field managers show whether Argo CD applies it.
	read := func() *mask { return newMask(kind).drop("ObjectMeta.ManagedFields", "FieldsV1") }
	return masks{read: read(), light: read().drop("", specPath), spec: newMask(kind).keepOnly("", specPath)}
}

func podMask(kind cluster.Kind) *mask {
	return newMask(kind).
		drop("ObjectMeta", "ManagedFields Annotations").
		drop("Spec", "SecurityContext DNSPolicy DNSConfig DeprecatedServiceAccount PreemptionPolicy EphemeralContainers HostAliases").
		drop("Spec.Containers Spec.InitContainers",
			"Env EnvFrom VolumeMounts SecurityContext TerminationMessagePath TerminationMessagePolicy ResizePolicy").
		drop("Spec.Volumes.VolumeSource", "Projected ConfigMap Secret DownwardAPI HostPath EmptyDir CSI").
		drop("Status", "HostIP HostIPs PodIP PodIPs QOSClass Resources AllocatedResources EphemeralContainerStatuses").
		drop("Status.Conditions", "LastProbeTime").
		drop("Status.ContainerStatuses Status.InitContainerStatuses", "Image ContainerID Resources VolumeMounts User")
}

func lightPodMask(kind cluster.Kind) *mask {
	return podMask(kind).
		keepOnly("Spec", "NodeName Volumes ReadinessGates").
		drop("ObjectMeta.OwnerReferences", "UID BlockOwnerDeletion").
		drop("Status.ContainerStatuses Status.InitContainerStatuses", "AllocatedResources")
}

// podSpecMask leaves out what differs between replicas, and what counts only until a pod has a node.
func podSpecMask(kind cluster.Kind) *mask {
	return podMask(kind).
		keepOnly("", "Spec Status.ContainerStatuses").
		drop("Spec", "NodeName Hostname Subdomain Volumes").
		drop("Spec", "NodeSelector Affinity Tolerations TopologySpreadConstraints SchedulingGates ResourceClaims").
		keepOnly("Status.ContainerStatuses", "Name AllocatedResources")
}
