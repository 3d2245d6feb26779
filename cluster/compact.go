package cluster

import (
	"time"

	apps "k8s.io/api/apps/v1"
	autoscaling "k8s.io/api/autoscaling/v2"
	batch "k8s.io/api/batch/v1"
	core "k8s.io/api/core/v1"
	events "k8s.io/api/events/v1"
	networking "k8s.io/api/networking/v1"
	policy "k8s.io/api/policy/v1"
	storage "k8s.io/api/storage/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Compactor shrinks API objects to what the state keeps. Live watches and dumps share it,
// which is why they give the same answers. It is safe for concurrent use.
type Compactor struct {
	// Labels lists the label keys to keep from workloads and namespaces.
	Labels []string
	// AllLabels keeps every label of a workload too, which only the CLI prints.
	AllLabels bool
	// PodSetups reads the setup of each pod that is in trouble from the pod itself, since a dump may lack its template.
	PodSetups bool

	specs  specPool
	setups pool[Setup]
	seen   seenSpecs
}

// Record is a compacted object, ready for State.Put.
type Record struct {
	// Ref names the object. For an event it names the object that the event is about.
	Ref Ref
	// Newest is the latest past moment that the object mentions. It dates a dump.
	Newest Time

	value any
}

// Compact shrinks an object of one of the Kinds. Anything else gives a record that Put ignores.
func (c *Compactor) Compact(object meta.Object) Record {
	r := Record{Ref: Ref{Name: name(object.GetName())}, Newest: At(object.GetCreationTimestamp().Time)}
	namespaced := func(kind string, m *meta.ObjectMeta) { r.Ref.Kind, r.Ref.Namespace = kind, namespaceOf(m) }
	switch in := object.(type) {
	case *core.Pod:
		return c.podRecord(in, c.specs.ofPod(in))
	case *core.Event:
		return eventRecord(in)
	case *events.Event:
		return eventRecord(coreEvent(in))
	case *core.Node:
		r.Ref.Kind, r.value = KindNode, c.node(in)
		for _, condition := range in.Status.Conditions {
			r.Newest = max(r.Newest, At(condition.LastHeartbeatTime.Time), At(condition.LastTransitionTime.Time))
		}
	case *NodeMetrics:
		r.Ref.Kind, r.value = KindNodeMetrics, new(resourcesOf(in.Usage))
	case *core.Namespace:
		r.Ref.Kind, r.value = KindNamespace, c.namespace(in)
	case *core.ResourceQuota:
		namespaced(KindQuota, &in.ObjectMeta)
		r.value = quotaOf(in)
	case *core.LimitRange:
		namespaced(KindLimitRange, &in.ObjectMeta)
		r.value = &LimitRange{r.Ref.Name, in.Spec.Limits}
	case *core.PersistentVolumeClaim:
		namespaced(KindClaim, &in.ObjectMeta)
		r.value = c.claim(r.Ref, in)
	case *core.Service:
		namespaced(KindService, &in.ObjectMeta)
		r.value = serviceOf(r.Ref, in)
	case *networking.NetworkPolicy:
		namespaced(KindNetworkPolicy, &in.ObjectMeta)
		r.value = encodePolicy(r.Ref.Name, in)
	case *autoscaling.HorizontalPodAutoscaler:
		namespaced(KindAutoscaler, &in.ObjectMeta)
		r.value = autoscalerOf(in)
	case *policy.PodDisruptionBudget:
		namespaced(KindBudget, &in.ObjectMeta)
		r.value = budgetOf(in)
	case *core.PersistentVolume:
		r.Ref.Kind, r.value = KindVolume, volumeOf(in)
	case *storage.StorageClass:
		r.Ref.Kind, r.value = KindClass, classOf(in)
	case *apps.Deployment:
		namespaced(KindDeployment, &in.ObjectMeta)
		r.value = c.deployment(in)
	case *apps.ReplicaSet:
		namespaced(KindReplicaSet, &in.ObjectMeta)
		r.value = c.replicaSet(in)
	case *core.ReplicationController:
		namespaced(KindReplicationController, &in.ObjectMeta)
		r.value = c.replicationController(in)
	case *apps.StatefulSet:
		namespaced(KindStatefulSet, &in.ObjectMeta)
		r.value = c.statefulSet(in)
	case *apps.DaemonSet:
		namespaced(KindDaemonSet, &in.ObjectMeta)
		r.value = c.daemonSet(in)
	case *apps.ControllerRevision:
		namespaced(KindRevision, &in.ObjectMeta)
		r.value = c.revision(in)
	case *batch.Job:
		namespaced(KindJob, &in.ObjectMeta)
		r.value = c.job(in)
	case *batch.CronJob:
		namespaced(KindCronJob, &in.ObjectMeta)
		r.value = c.cronJob(in)
	}
	if controller, ok := r.value.(*Controller); ok {
		r.Newest = max(r.Newest, controller.Succeeded, controller.Rollout.StalledSince)
		if controller.Failure != nil {
			r.Newest = max(r.Newest, controller.Failure.Since)
		}
	}
	return r
}

func (c *Compactor) podRecord(in *core.Pod, spec *SharedSpec) Record {
	pod := c.pod(in, spec)
	return Record{Ref: Ref{namespaceOf(&in.ObjectMeta), KindPod, pod.Name}, Newest: pod.newest(), value: pod}
}

func (p *Pod) newest() Time {
	newest := max(p.Created, p.Scheduled, p.ReadyChanged)
	for _, c := range p.Containers {
		newest = max(newest, c.RunningSince)
		if c.Exit != nil {
			newest = max(newest, c.Exit.Finished)
		}
	}
	return newest
}

// startupTime is how long the pod took from its last container's start to Ready, where a probe makes that meaningful.
func (p *Pod) startupTime() time.Duration {
	// Past this, Ready more likely changed because of a later outage.
	const plausible = 15 * time.Minute
	var started Time
	for i, c := range p.Containers {
		if p.Spec.Containers[i].GatesReadiness {
			started = max(started, c.RunningSince)
		}
	}
	if took := p.ReadyChanged.Sub(started); p.Ready && started != 0 && took <= plausible {
		return took
	}
	return 0
}
