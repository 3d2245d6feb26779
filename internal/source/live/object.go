package live

import (
	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podtriage/podtriage/cluster"
)

// objectDecoder turns the wire form of one kind's objects into records. It is for one goroutine.
type objectDecoder struct {
	kind      cluster.Kind
	masks     masks
	compactor *cluster.Compactor

	pruned []byte
	// pod is used again for each light pod.
	pod core.Pod
}

// decode also returns the object's resource version.
func (d *objectDecoder) decode(raw []byte) (record cluster.Record, version string, err error) {
	if d.masks.spec == nil {
		object, err := d.unmarshal(raw, d.masks.read, d.kind.New())
		if err != nil {
			return record, "", err
		}
		return d.compactor.Compact(object), object.GetResourceVersion(), nil
	}
	light, err := d.unmarshal(raw, d.masks.light, d.newLight())
	if err != nil {
		return record, "", err
	}
	if d.pruned, err = d.masks.spec.prune(d.pruned[:0], raw); err != nil {
		return record, "", err
	}
	record, err = d.compactor.CompactLazily(light, cluster.DigestOf(d.pruned), func() (meta.Object, error) {
		if pod, isPod := light.(*core.Pod); isPod && d.compactor.KeepsSetupOf(pod) {
			return d.unmarshal(raw, d.masks.withSetup, d.kind.New())
		}
		return d.unmarshal(raw, d.masks.read, d.kind.New())
	})
	return record, light.GetResourceVersion(), err
}

func (d *objectDecoder) unmarshal(raw []byte, m *mask, into meta.Object) (_ meta.Object, err error) {
	if d.pruned, err = m.prune(d.pruned[:0], raw); err != nil {
		return nil, err
	}
	return into, into.(interface{ Unmarshal([]byte) error }).Unmarshal(d.pruned)
}

// newLight gives an empty object. A pod has the last one's map and slices, since compaction keeps none of them.
func (d *objectDecoder) newLight() meta.Object {
	if d.kind.Name != cluster.KindPod {
		return d.kind.New()
	}
	last := &d.pod
	clear(last.Labels)
	d.pod = core.Pod{
		ObjectMeta: meta.ObjectMeta{Labels: last.Labels, OwnerReferences: last.OwnerReferences[:0]},
		Spec:       core.PodSpec{Volumes: last.Spec.Volumes[:0]},
		Status: core.PodStatus{
			Conditions: last.Status.Conditions[:0], ContainerStatuses: last.Status.ContainerStatuses[:0],
			InitContainerStatuses: last.Status.InitContainerStatuses[:0],
		},
	}
	return &d.pod
}
