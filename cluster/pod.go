package cluster

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"

	apps "k8s.io/api/apps/v1"
	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Pod is what remains of a pod after compaction. It fills 80 bytes, and one more would cost 16.
type Pod struct {
	Name string
	// node is nil until the pod is scheduled.
	node *NodeInfo
	// Traits is never nil, and never changes.
	*Traits
	// Containers is parallel to SharedSpec.Containers.
	Containers []Container

	UID                UID
	Created, Scheduled Time
	// ReadyChanged is when Ready last changed.
	ReadyChanged Time
	Phase        Phase
	Ready        bool
	// unconfirmed is as in stored.
	unconfirmed bool
	// slot is the pod's position in Owner.Pods.
	slot int32
}

// Traits is what replicas usually have in common. The state gives them one value where they do.
type Traits struct {
	Owner  *Owner
	Spec   *SharedSpec
	Labels Labels
	// Images is a digest of the images that the containers really run. It is zero until they all do.
	Images uint32
	// Extra is never nil. Most pods share one empty value.
	*Extra
}

func (t *Traits) equal(other *Traits) bool {
	sameExtra := t.Extra == other.Extra || reflect.DeepEqual(t.Extra, other.Extra)
	return t.Owner == other.Owner && t.Spec == other.Spec && t.Labels == other.Labels && t.Images == other.Images && sameExtra
}

// Extra holds what most pods lack.
type Extra struct {
	Claims []string
	// Revision is the template hash of a StatefulSet's or DaemonSet's pod.
	Revision string
	// Reason and Message are set on a pod that was evicted or refused.
	Reason  string
	Message Message
	// Unscheduled is the PodScheduled condition while it is false.
	Unscheduled *Condition
	Nominated   string
	// DeleteBy is the end of the grace period, once the pod is being deleted.
	DeleteBy   Time
	Finalizers []string
	// Disrupted means that the cluster stopped the pod on purpose, as in a drain or preemption.
	Disrupted bool
	// Evicted means that it did so through the Eviction API.
	Evicted bool
	// ClosedGate is a readiness gate that keeps the pod from being Ready.
	ClosedGate string
	// GateCondition is what that gate's controller reports. It is nil if it has reported nothing.
	GateCondition *Condition
	// Tags are read from a pod only when it is its own workload.
	Tags *Tags
	// ownSetup is set where no template can be relied on to give it.
	ownSetup *Setup
}

var noExtra Extra

// Condition is a status condition that explains a failure.
type Condition struct {
	Reason  string
	Message Message
	Since   Time
}

// Phase is a pod's phase.
type Phase uint8

// The phases. Unknown counts as Running.
const (
	Pending Phase = iota
	Running
	Succeeded
	Failed
)

var phases = map[core.PodPhase]Phase{
	core.PodRunning: Running, core.PodUnknown: Running, core.PodSucceeded: Succeeded, core.PodFailed: Failed,
}

// Namespace returns the pod's namespace.
func (p *Pod) Namespace() string { return p.Owner.Namespace }

// Ref names the pod.
func (p *Pod) Ref() Ref { return Ref{p.Namespace(), KindPod, p.Name} }

// NodeName is empty until the pod is scheduled.
func (p *Pod) NodeName() string {
	if p.node == nil {
		return ""
	}
	return p.node.Name
}

// Finished reports whether the pod has stopped for good.
func (p *Pod) Finished() bool { return p.Phase >= Succeeded }

// Active reports whether the pod is meant to be running.
func (p *Pod) Active() bool { return !p.Finished() && p.DeleteBy == 0 }

// AsFailed returns a copy of the pod that has failed for this reason.
func (p *Pod) AsFailed(reason string, message Message) *Pod {
	failed, traits, extra := *p, *p.Traits, *p.Extra
	extra.Reason, extra.Message = reason, message
	traits.Extra = &extra
	failed.Phase, failed.Traits = Failed, &traits
	return &failed
}

// NewerPod returns the later created of two pods, of which the first may be nil. Names break ties.
func NewerPod(a, b *Pod) *Pod {
	if a == nil || cmp.Or(cmp.Compare(b.Created, a.Created), strings.Compare(b.Name, a.Name)) > 0 {
		return b
	}
	return a
}

// arrivingPod is a pod before the state has linked it to its owner and node.
type arrivingPod struct {
	*Pod
	nodeName string
	// likelyParent is the owner's own owner, as far as the pod shows it.
	owner, likelyParent Ref
}

func (c *Compactor) pod(in *core.Pod, spec *SharedSpec) *arrivingPod {
	pod := &Pod{
		Name:    name(in.Name),
		UID:     hashUID(in.UID),
		Traits:  &Traits{Spec: spec, Labels: LabelsOf(in.Labels), Images: imagesOf(in), Extra: &noExtra},
		Created: At(in.CreationTimestamp.Time),
		Phase:   phases[in.Status.Phase],
	}
	extra := Extra{
		Claims:    claimNames(in),
		Revision:  name(in.Labels[apps.ControllerRevisionHashLabelKey]),
		Nominated: name(in.Status.NominatedNodeName),
		DeleteBy:  atPointer(in.DeletionTimestamp),
	}
	if pod.Phase == Failed {
		extra.Reason, extra.Message = name(in.Status.Reason), SystemMessage(in.Status.Message)
	}
	if extra.DeleteBy != 0 {
		extra.Finalizers = in.Finalizers
	}
	readConditions(in, pod, &extra)
	lag := clockLag(in, pod.Scheduled)
	pod.ReadyChanged = corrected(pod.ReadyChanged, lag)
	pod.Containers = containersOf(in, pod.Spec, lag)

	arriving := &arrivingPod{Pod: pod, nodeName: name(in.Spec.NodeName)}
	arriving.owner, arriving.likelyParent = podOwner(in, pod.Spec)
	if arriving.owner.Kind == KindPod {
		extra.Tags = c.tags(&in.ObjectMeta)
	}
	if c.KeepsSetupOf(in) {
		extra.ownSetup = c.setup(&in.Spec)
	}
	if !extra.empty() {
		pod.Extra = new(extra)
	}
	return arriving
}

func (e *Extra) empty() bool {
	return e.Claims == nil && e.Revision == "" && e.Reason == "" && e.Message.IsEmpty() && e.Unscheduled == nil &&
		e.Nominated == "" && e.DeleteBy == 0 && !e.Disrupted && e.ClosedGate == "" && e.Tags == nil && e.ownSetup == nil
}

func claimNames(in *core.Pod) []string {
	var names []string
	for i := range in.Spec.Volumes {
		switch volume := &in.Spec.Volumes[i]; {
		case volume.PersistentVolumeClaim != nil:
			names = append(names, name(volume.PersistentVolumeClaim.ClaimName))
		case volume.Ephemeral != nil:
			names = append(names, name(in.Name+"-"+volume.Name))
		}
	}
	return names
}

func readConditions(in *core.Pod, pod *Pod, extra *Extra) {
	for i := range in.Status.Conditions {
		condition := &in.Status.Conditions[i]
		since, holds := At(condition.LastTransitionTime.Time), condition.Status == core.ConditionTrue
		switch {
		case condition.Type == core.PodReady:
			pod.Ready, pod.ReadyChanged = holds, since
		case condition.Type == core.PodScheduled && holds:
			pod.Scheduled = since
		case condition.Type == core.PodScheduled:
			extra.Unscheduled = &Condition{name(condition.Reason), SystemMessage(condition.Message), since}
		case condition.Type == core.DisruptionTarget:
			extra.Disrupted = holds
			extra.Evicted = holds && condition.Reason == "EvictionByEvictionAPI"
		}
	}
	if in.Spec.NodeName != "" {
		pod.Scheduled = max(pod.Scheduled, pod.Created)
	}
	for _, gate := range in.Spec.ReadinessGates {
		open := slices.ContainsFunc(in.Status.Conditions, func(c core.PodCondition) bool {
			return c.Type == gate.ConditionType && c.Status == core.ConditionTrue
		})
		if !open {
			extra.ClosedGate, extra.GateCondition = name(string(gate.ConditionType)), gateCondition(in, gate)
		}
	}
}

// clockLag is how far the node's clock runs behind, going by a pod that started before it was scheduled.
// Uncorrected, a lag would make a pod that is just starting look long overdue.
func clockLag(in *core.Pod, scheduled Time) time.Duration {
	const noise = 5 * time.Second
	// A mirror pod is created after it has started.
	if started := atPointer(in.Status.StartTime); started != 0 && scheduled.Sub(started) > noise && !isMirror(in) {
		return scheduled.Sub(started)
	}
	return 0
}

func isMirror(in *core.Pod) bool {
	owner := meta.GetControllerOfNoCopy(in)
	return owner != nil && owner.Kind == KindNode
}

// podOwner names the pod's direct owner. A pod with none is its own, except that one-shot pods fold by generateName.
func podOwner(in *core.Pod, shared *SharedSpec) (owner, likelyParent Ref) {
	namespace := namespaceOf(&in.ObjectMeta)
	owner = controllerOf(&in.ObjectMeta)
	if owner.Kind == "" || isMirror(in) {
		owner = Ref{namespace, KindPod, name(in.Name)}
		if shared.RunsToCompletion {
			owner.Name = cmp.Or(generatePrefix(&in.ObjectMeta), owner.Name)
		}
		return owner, Ref{}
	}
	if hash := in.Labels[apps.DefaultDeploymentUniqueLabelKey]; owner.Kind == KindReplicaSet && hash != "" {
		if deployment, found := strings.CutSuffix(owner.Name, "-"+hash); found {
			likelyParent = Ref{namespace, KindDeployment, deployment}
		}
	}
	return owner, likelyParent
}
