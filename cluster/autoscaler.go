package cluster

import (
	"slices"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscaling "k8s.io/api/autoscaling/v2"
	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// Autoscaler is a HorizontalPodAutoscaler. It holds no measurement, so one that works seldom changes.
type Autoscaler struct {
	Name   string
	Target Ref
	// TargetAPI is the apiVersion under which it looks for its target.
	TargetAPI string
	Min, Max  int32
	Metrics   []Metric
	// Failure is why it cannot compute or apply a scale, or nil.
	Failure *Condition
	Manager *Manager
}

// Metric is one of the measures that an autoscaler scales by.
type Metric struct {
	Source autoscaling.MetricSourceType
	Name   string
	// Container is set for a resource of one container.
	Container string
}

// The reasons for which an autoscaler is not able to scale.
const (
	FailedGetScale    = "FailedGetScale"
	FailedUpdateScale = "FailedUpdateScale"
)

// LacksTarget reports whether the autoscaler says that it cannot find what it is to scale.
func (a *Autoscaler) LacksTarget() bool {
	return a != nil && a.Failure != nil && a.Failure.Reason == FailedGetScale
}

func autoscalerOf(in *autoscaling.HorizontalPodAutoscaler) *Autoscaler {
	target := in.Spec.ScaleTargetRef
	// The target must get the same name as it does when it owns a pod.
	asOwner := meta.OwnerReference{APIVersion: target.APIVersion, Kind: target.Kind, Name: target.Name, Controller: new(true)}
	return &Autoscaler{
		Name:      name(in.Name),
		Target:    controllerOf(&meta.ObjectMeta{Namespace: in.Namespace, OwnerReferences: []meta.OwnerReference{asOwner}}),
		TargetAPI: name(target.APIVersion),
		Min:       ptr.Deref(in.Spec.MinReplicas, 1),
		Max:       in.Spec.MaxReplicas,
		Metrics:   metricsOf(in),
		Failure:   autoscalerFailure(in),
		Manager:   managerOf(&in.ObjectMeta, controllerOf(&in.ObjectMeta)),
	}
}

func autoscalerFailure(in *autoscaling.HorizontalPodAutoscaler) *Condition {
	conditions := in.Status.Conditions
	if len(conditions) == 0 {
		conditions = fromV1Annotation[autoscaling.HorizontalPodAutoscalerCondition](in, "conditions")
	}
	// While it cannot read the scale, its other conditions are left as they were.
	for _, conditionType := range []autoscaling.HorizontalPodAutoscalerConditionType{autoscaling.AbleToScale, autoscaling.ScalingActive} {
		for _, condition := range conditions {
			// ScalingDisabled is a target that somebody has scaled to zero.
			if condition.Type != conditionType || condition.Status != core.ConditionFalse || condition.Reason == "ScalingDisabled" {
				continue
			}
			// A metrics adapter's error can quote a connection string.
			failure := conditionOf(condition.Reason, WorkloadMessage(condition.Message), condition.LastTransitionTime)
			if failure.Reason == FailedUpdateScale {
				failure.Since = 0 // Each attempt sets the condition to true and back, so its time is never the onset.
			}
			return failure
		}
	}
	return nil
}

// fromV1Annotation reads a list for which autoscaling/v1, as a dump may hold it, has no field.
func fromV1Annotation[T any](in *autoscaling.HorizontalPodAutoscaler, key string) []T {
	var list []T
	if err := decodeEmbedded([]byte(in.Annotations["autoscaling.alpha.kubernetes.io/"+key]), &list); err != nil {
		return nil
	}
	return list
}

func metricsOf(in *autoscaling.HorizontalPodAutoscaler) []Metric {
	var metrics []Metric
	add := func(source autoscaling.MetricSourceType, metric, container string) {
		metrics = append(metrics, Metric{source, name(metric), name(container)})
	}
	for _, m := range in.Spec.Metrics {
		switch {
		case m.ContainerResource != nil:
			add(autoscaling.ContainerResourceMetricSourceType, string(m.ContainerResource.Name), m.ContainerResource.Container)
		case m.Pods != nil:
			add(autoscaling.PodsMetricSourceType, m.Pods.Metric.Name, "")
		case m.Object != nil:
			add(autoscaling.ObjectMetricSourceType, m.Object.Metric.Name, "")
		case m.External != nil:
			add(autoscaling.ExternalMetricSourceType, m.External.Metric.Name, "")
		}
	}
	for _, m := range fromV1Annotation[autoscalingv1.MetricSpec](in, "metrics") {
		switch {
		case m.ContainerResource != nil:
			add(autoscaling.ContainerResourceMetricSourceType, string(m.ContainerResource.Name), m.ContainerResource.Container)
		case m.Pods != nil:
			add(autoscaling.PodsMetricSourceType, m.Pods.MetricName, "")
		case m.Object != nil:
			add(autoscaling.ObjectMetricSourceType, m.Object.MetricName, "")
		case m.External != nil:
			add(autoscaling.ExternalMetricSourceType, m.External.MetricName, "")
		}
	}
	return metrics
}

// autoscalers holds the names of autoscalers, in order, by their target. Those that lack their target
// are also listed under a Ref that has only their namespace.
type autoscalers map[Ref][]string

// replaceAutoscaler swaps one version for the next. Either may be nil.
func (s *State) replaceAutoscaler(ref Ref, old, next *Autoscaler) {
	if s.autoscalers == nil {
		s.autoscalers = autoscalers{}
	}
	for _, key := range old.indexKeys() {
		s.autoscalers[key] = slices.DeleteFunc(s.autoscalers[key], func(other string) bool { return other == ref.Name })
		if len(s.autoscalers[key]) == 0 {
			delete(s.autoscalers, key)
		}
	}
	for _, key := range next.indexKeys() {
		s.autoscalers[key] = append(s.autoscalers[key], ref.Name)
		slices.Sort(s.autoscalers[key])
	}
	for _, version := range []*Autoscaler{old, next} {
		if version != nil && s.owners.get(version.Target) != nil {
			s.touch(version.Target)
		}
	}
	if old.LacksTarget() || next.LacksTarget() {
		s.touchScalable(ref.Namespace)
	}
}

func (a *Autoscaler) indexKeys() []Ref {
	switch {
	case a == nil:
		return nil
	case a.LacksTarget():
		return []Ref{a.Target, {Namespace: a.Target.Namespace}}
	}
	return []Ref{a.Target}
}

// touchScalable informs the workloads for which an autoscaler that lacks its target may have been meant.
func (s *State) touchScalable(namespace string) {
	if !s.firstChangeOf(Scope{KindAutoscaler, namespace}) {
		return
	}
	for _, kind := range []string{KindDeployment, KindStatefulSet} {
		for ref := range in[Controller](s, Scope{kind, namespace}) {
			s.touch(ref)
		}
	}
}

func (s *State) autoscalersAt(key Ref) []*Autoscaler {
	var found []*Autoscaler
	for _, name := range s.autoscalers[key] {
		found = append(found, get[Autoscaler](s, KindAutoscaler, key.Namespace, name))
	}
	return found
}

// Autoscaled reports whether an autoscaler, such as KEDA's, sets a workload's replicas.
func (v *View) Autoscaled(workload Ref) bool {
	if workload == v.Subject {
		return len(v.OwnAutoscalers()) > 0
	}
	v.recordObjects(KindAutoscaler, workload.Namespace, "")
	return len(v.state.autoscalers[workload]) > 0
}

// OwnAutoscalers returns the autoscalers that target the subject, by name.
func (v *View) OwnAutoscalers() []*Autoscaler {
	v.wantKind(KindAutoscaler)
	return v.state.autoscalersAt(v.Subject)
}

// StrayAutoscalers returns the autoscalers of the subject's namespace that lack their target, by name.
// Only a Deployment or a StatefulSet is told when they change, so any other subject gets none.
func (v *View) StrayAutoscalers() []*Autoscaler {
	if v.Subject.Kind != KindDeployment && v.Subject.Kind != KindStatefulSet {
		return nil
	}
	v.wantKind(KindAutoscaler)
	return v.state.autoscalersAt(Ref{Namespace: v.Subject.Namespace})
}

// wantKind has live explain fetch a kind whose changes are reported as changes to the subject.
// Once the kind is watched or forbidden it records nothing, so that a healthy workload keeps no verdict.
func (v *View) wantKind(kind string) {
	if v.state.SyncStatus(kind, v.Subject.Namespace) == Unread {
		v.recordObjects(kind, v.Subject.Namespace, "")
	}
}
