package cluster

import (
	"cmp"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"

	apps "k8s.io/api/apps/v1"
	batch "k8s.io/api/batch/v1"
	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

// Controller is an object that makes pods or Jobs, such as a Deployment or a CronJob, or a stored revision of one.
type Controller struct {
	UID      UID
	Created  Time
	Template Template
	// Selector finds its pods, in the form that kubectl -l takes.
	Selector string
	Manager  *Manager
	Tags     *Tags
	// Failure is a ReplicaSet's first refused creation, or why a Job failed.
	Failure *Condition
	// Succeeded is when a Job, or a CronJob's latest good run, completed.
	Succeeded Time
	// Revision numbers the templates of one workload.
	Revision int64
	// Deadline is a Job's activeDeadlineSeconds.
	Deadline int64
	// Schedule is a CronJob's.
	Schedule *Schedule

	Desired, Current, Updated, Available int32
	// Behind means that the controller has not yet acted on the latest spec.
	Behind              bool
	Suspended, Deleting bool
	Rollout             Rollout

	// These name the object that owns it, in the same namespace.
	parentKind, parentName string
}

// Rollout is how a controller replaces its pods, and how far it has got.
type Rollout struct {
	// UpdateRevision names a StatefulSet's latest revision. CurrentRevision names its first, until another has been
	// rolled out in full.
	UpdateRevision, CurrentRevision string
	// UnavailableSince is when a Deployment lost its minimum of replicas, or zero.
	UnavailableSince Time
	// StalledSince is when a Deployment passed its progress deadline, or zero.
	StalledSince Time
	// Surge is how many pods a rollout starts before it stops an old one.
	Surge int32
	// Partition is the lowest ordinal that a StatefulSet updates.
	Partition                  int32
	Paused, OnDelete, Recreate bool
	// ReplacesRuns means that a CronJob's next run deletes one that is still going.
	ReplacesRuns bool
}

// Manual reports whether some old pods are not replaced by themselves.
func (r Rollout) Manual() bool { return r.Paused || r.OnDelete || r.Partition > 0 }

// Template is a pod template.
type Template struct {
	Spec   *SharedSpec
	Setup  *Setup
	Labels Labels
	// Annotations is a digest.
	Annotations uint32
	// wholeSpec is a digest that also covers the fields which Spec and Setup leave out.
	wholeSpec uint32
}

// Equal ignores a mere rollout restart. It ignores labels too, since a ReplicaSet or a Job adds its own.
func (t Template) Equal(other Template) bool {
	return t.wholeSpec == other.wholeSpec && t.Annotations == other.Annotations
}

func (c *Compactor) controller(kind string, object *meta.ObjectMeta, template *core.PodTemplateSpec, selector *meta.LabelSelector) *Controller {
	out := &Controller{
		UID: hashUID(object.UID), Created: At(object.CreationTimestamp.Time), Deleting: object.DeletionTimestamp != nil,
		Template: c.template(template),
	}
	owner := controllerOf(object)
	switch kind {
	case KindReplicaSet, KindJob, KindRevision:
		out.parentKind, out.parentName = owner.Kind, owner.Name
	}
	if prefix := generatePrefix(object); kind == KindJob && owner.Kind == "" && prefix != "" && prefix != object.Name {
		out.parentKind, out.parentName = KindJob, prefix
	}
	if kind != KindRevision && owner.Kind != KindDeployment {
		out.Manager, out.Tags = managerOf(object, owner), c.tags(object)
		if selector != nil {
			out.Selector = cleanMessage(meta.FormatLabelSelector(selector))
		}
	}
	return out
}

func (c *Compactor) template(in *core.PodTemplateSpec) Template {
	var annotations []string
	for _, key := range slices.Sorted(maps.Keys(in.Annotations)) {
		// A rollout restart changes nothing that a rollback could undo.
		if key != "kubectl.kubernetes.io/restartedAt" {
			annotations = append(annotations, key, in.Annotations[key])
		}
	}
	return Template{
		Spec:        c.specs.ofTemplate(&in.Spec),
		Setup:       c.setup(&in.Spec),
		Labels:      LabelsOf(in.Labels),
		Annotations: uint32(digest(annotations...)),
		wholeSpec:   crc32.ChecksumIEEE(encodeSpec(&in.Spec)),
	}
}

func (c *Compactor) deployment(in *apps.Deployment) *Controller {
	out := c.controller(KindDeployment, &in.ObjectMeta, &in.Spec.Template, in.Spec.Selector)
	status := &in.Status
	out.Desired, out.Current, out.Updated, out.Available = ptr.Deref(in.Spec.Replicas, 1), status.Replicas, status.UpdatedReplicas, status.AvailableReplicas
	out.Behind = status.ObservedGeneration < in.Generation
	out.Rollout = Rollout{Paused: in.Spec.Paused, Recreate: in.Spec.Strategy.Type == apps.RecreateDeploymentStrategyType}
	if !out.Rollout.Recreate {
		surge := ptr.Deref(in.Spec.Strategy.RollingUpdate, apps.RollingUpdateDeployment{}).MaxSurge
		out.Rollout.Surge = surgeOf(ptr.Deref(surge, intstr.FromString("25%")), out.Desired)
	}
	for _, condition := range status.Conditions {
		if condition.Type == apps.DeploymentAvailable && condition.Status == core.ConditionFalse {
			out.Rollout.UnavailableSince = At(condition.LastTransitionTime.Time)
		}
		if condition.Type == apps.DeploymentProgressing && condition.Reason == "ProgressDeadlineExceeded" {
			out.Rollout.StalledSince = max(At(condition.LastTransitionTime.Time), out.Created)
		}
		if condition.Type == apps.DeploymentReplicaFailure && condition.Status == core.ConditionTrue {
			out.Failure = conditionOf(condition.Reason, mixedMessage(condition.Message), condition.LastTransitionTime)
		}
		if condition.Type == apps.DeploymentProgressing && condition.Reason == "ReplicaSetCreateError" {
			out.Failure = conditionOf(condition.Reason, mixedMessage(condition.Message), condition.LastTransitionTime)
		}
	}
	return out
}

func (c *Compactor) replicaSet(in *apps.ReplicaSet) *Controller {
	out := c.controller(KindReplicaSet, &in.ObjectMeta, &in.Spec.Template, in.Spec.Selector)
	status := &in.Status
	out.Desired, out.Current, out.Updated, out.Available = ptr.Deref(in.Spec.Replicas, 1), status.Replicas, status.Replicas, status.AvailableReplicas
	out.Behind = status.ObservedGeneration < in.Generation
	out.Revision, _ = strconv.ParseInt(in.Annotations["deployment.kubernetes.io/revision"], 10, 64) // Zero when absent.
	for _, condition := range status.Conditions {
		if condition.Type == apps.ReplicaSetReplicaFailure && condition.Status == core.ConditionTrue {
			out.Failure = conditionOf(condition.Reason, mixedMessage(condition.Message), condition.LastTransitionTime)
		}
	}
	return out
}

func (c *Compactor) replicationController(in *core.ReplicationController) *Controller {
	template := cmp.Or(in.Spec.Template, &core.PodTemplateSpec{})
	out := c.controller(KindReplicationController, &in.ObjectMeta, template, &meta.LabelSelector{MatchLabels: in.Spec.Selector})
	status := &in.Status
	out.Desired, out.Available = ptr.Deref(in.Spec.Replicas, 1), status.AvailableReplicas
	out.Current, out.Updated = status.Replicas, status.Replicas
	out.Behind = status.ObservedGeneration < in.Generation
	for _, condition := range status.Conditions {
		if condition.Type == core.ReplicationControllerReplicaFailure && condition.Status == core.ConditionTrue {
			out.Failure = conditionOf(condition.Reason, mixedMessage(condition.Message), condition.LastTransitionTime)
		}
	}
	return out
}

func (c *Compactor) statefulSet(in *apps.StatefulSet) *Controller {
	out := c.controller(KindStatefulSet, &in.ObjectMeta, &in.Spec.Template, in.Spec.Selector)
	status, strategy := &in.Status, in.Spec.UpdateStrategy
	out.Desired, out.Current, out.Updated, out.Available = ptr.Deref(in.Spec.Replicas, 1), status.Replicas, status.UpdatedReplicas, status.AvailableReplicas
	if in.Spec.MinReadySeconds == 0 {
		out.Available = max(out.Available, status.ReadyReplicas) // Before 1.22 there is no count of available replicas.
	}
	out.Behind = status.ObservedGeneration < in.Generation
	out.Rollout = Rollout{
		OnDelete:       strategy.Type == apps.OnDeleteStatefulSetStrategyType,
		UpdateRevision: name(status.UpdateRevision), CurrentRevision: name(status.CurrentRevision),
	}
	if strategy.RollingUpdate != nil {
		out.Rollout.Partition = ptr.Deref(strategy.RollingUpdate.Partition, 0)
	}
	return out
}

func (c *Compactor) daemonSet(in *apps.DaemonSet) *Controller {
	out := c.controller(KindDaemonSet, &in.ObjectMeta, &in.Spec.Template, in.Spec.Selector)
	status := &in.Status
	out.Desired, out.Current = status.DesiredNumberScheduled, status.CurrentNumberScheduled
	out.Updated, out.Available = status.UpdatedNumberScheduled, status.NumberAvailable
	out.Behind = status.ObservedGeneration < in.Generation
	out.Rollout.OnDelete = in.Spec.UpdateStrategy.Type == apps.OnDeleteDaemonSetStrategyType
	if rolling := in.Spec.UpdateStrategy.RollingUpdate; rolling != nil && rolling.MaxSurge != nil {
		out.Rollout.Surge = surgeOf(*rolling.MaxSurge, out.Desired)
	}
	return out
}

func (c *Compactor) revision(in *apps.ControllerRevision) *Controller {
	var stored struct {
		Spec struct{ Template core.PodTemplateSpec }
	}
	// Other controllers store other things in revisions. Those leave an empty template.
	_ = decodeEmbedded(in.Data.Raw, &stored)
	out := c.controller(KindRevision, &in.ObjectMeta, &stored.Spec.Template, nil)
	out.Revision = in.Revision
	return out
}

func (c *Compactor) job(in *batch.Job) *Controller {
	out := c.controller(KindJob, &in.ObjectMeta, &in.Spec.Template, in.Spec.Selector)
	out.Suspended, out.Deadline = ptr.Deref(in.Spec.Suspend, false), ptr.Deref(in.Spec.ActiveDeadlineSeconds, 0)
	out.Desired, out.Current = ptr.Deref(in.Spec.Parallelism, 1), in.Status.Active
	if in.Spec.Completions != nil {
		out.Desired = min(out.Desired, *in.Spec.Completions-in.Status.Succeeded)
	}
	for _, condition := range in.Status.Conditions {
		if condition.Status != core.ConditionTrue {
			continue
		}
		switch condition.Type {
		case batch.JobComplete, batch.JobSuccessCriteriaMet:
			out.Succeeded = max(At(condition.LastTransitionTime.Time), out.Created, 1)
		case batch.JobFailed, batch.JobFailureTarget:
			out.Failure = conditionOf(condition.Reason, mixedMessage(condition.Message), condition.LastTransitionTime)
		}
	}
	if out.Suspended || out.Succeeded != 0 || out.Failure != nil {
		out.Desired = 0
	}
	return out
}

func (c *Compactor) cronJob(in *batch.CronJob) *Controller {
	out := c.controller(KindCronJob, &in.ObjectMeta, &in.Spec.JobTemplate.Spec.Template, nil)
	out.Suspended, out.Succeeded = ptr.Deref(in.Spec.Suspend, false), atPointer(in.Status.LastSuccessfulTime)
	out.Current = int32(len(in.Status.Active))
	out.Schedule = &Schedule{name(in.Spec.Schedule), name(ptr.Deref(in.Spec.TimeZone, "")), atPointer(in.Status.LastScheduleTime)}
	out.Rollout.ReplacesRuns = in.Spec.ConcurrencyPolicy == batch.ReplaceConcurrent
	return out
}

func surgeOf(maxSurge intstr.IntOrString, replicas int32) int32 {
	pods, _ := intstr.GetScaledValueFromIntOrPercent(&maxSurge, int(replicas), true) // The API has validated it.
	return int32(pods)
}

func conditionOf(reason string, message Message, since meta.Time) *Condition {
	return &Condition{name(reason), message, At(since.Time)}
}
