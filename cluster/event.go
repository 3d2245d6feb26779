package cluster

import (
	"cmp"
	"strings"
	"unique"

	core "k8s.io/api/core/v1"
	events "k8s.io/api/events/v1"
)

// Event is every event on one object that has the same container, reason and wording.
type Event struct {
	Container, Reason string
	// Message is the latest one.
	Message     Message
	First, Last Time
	Count       int32

	wording uint32
	uid     UID
	// disruptor is set if the event tells that its pod was preempted or evicted through the API.
	disruptor Disruptor
}

// normalEvidence lists the Normal events that diagnosis reads, and whether each still matters once its pod is Ready.
var normalEvidence = map[string]bool{
	"Killing": true, "SandboxChanged": true, "NodeNotReady": true, "SawCompletedJob": true,
	"Pulling": false, "Pulled": false, "SuccessfulAttachVolume": false, "FailedScheduling": false,
	"TriggeredScaleUp": false, "NotTriggerScaleUp": false, "Nominated": false, "GangScheduling": false,
	"ExternalProvisioning": false, "Provisioning": false, "FailedBinding": false, "WaitForFirstConsumer": false,
}

// EventFilter is a field selector that spares the wire the commonest events that are never evidence.
const EventFilter = "reason!=Scheduled,reason!=Created,reason!=Started,reason!=SuccessfulCreate,reason!=SuccessfulDelete," +
	"reason!=ScalingReplicaSet,reason!=Completed,reason!=LeaderElection"

func eventRecord(in *core.Event) Record {
	last := max(At(in.LastTimestamp.Time), At(in.EventTime.Time))
	count := max(in.Count, 1)
	if in.Series != nil {
		last, count = max(last, At(in.Series.LastObservedTime.Time)), max(count, in.Series.Count)
	}
	last = cmp.Or(last, At(in.CreationTimestamp.Time))
	about := &in.InvolvedObject
	// The event's own namespace counts, so that one tenant cannot write evidence against another.
	r := Record{Ref: Ref{cmp.Or(name(in.Namespace), name(about.Namespace), core.NamespaceDefault), about.Kind, name(about.Name)}, Newest: last}
	disruptor := disruptorOf(in)
	if disruptor == "" && !isEvidence(in) {
		return r
	}
	_, container, _ := strings.Cut(strings.TrimSuffix(about.FieldPath, "}"), "{")
	event := &Event{
		Container: name(container), Reason: unique.Make(name(in.Reason)).Value(), uid: hashUID(about.UID),
		First: cmp.Or(At(in.FirstTimestamp.Time), At(in.EventTime.Time), last), Last: last, Count: count,
		disruptor: disruptor,
	}
	switch in.Reason {
	case "Pulling", "Pulled":
	default:
		event.Message = eventMessage(in.Reason, strings.TrimPrefix(in.Message, "(combined from similar events): "))
		event.wording = wordingOf(event.Message.text)
	}
	r.value = event
	return r
}

func isEvidence(in *core.Event) bool {
	if kind := in.InvolvedObject.Kind; kind != KindPod && kind != KindClaim && !isControllerKind(kind) {
		return false
	}
	switch in.Message {
	case "Error: ImagePullBackOff", "Error: ErrImagePull":
		return false
	}
	if in.Reason == "Killing" && strings.HasPrefix(in.Message, "Stopping container") {
		return false
	}
	_, listed := normalEvidence[in.Reason]
	return listed || in.Type != core.EventTypeNormal
}

// wordingOf hashes a message without its IDs, addresses and generated names, but with any HTTP status.
func wordingOf(text string) uint32 {
	var words []string
	for word := range strings.FieldsSeq(text) {
		if len(word) == 3 || !strings.ContainsAny(word, "0123456789") {
			words = append(words, word)
		}
	}
	return uint32(digest(words...))
}

func coreEvent(in *events.Event) *core.Event {
	out := &core.Event{
		ObjectMeta: in.ObjectMeta, InvolvedObject: in.Regarding, Reason: in.Reason, Message: in.Note, Type: in.Type, EventTime: in.EventTime,
		FirstTimestamp: in.DeprecatedFirstTimestamp, LastTimestamp: in.DeprecatedLastTimestamp, Count: in.DeprecatedCount,
	}
	if in.Series != nil {
		out.Series = &core.EventSeries{Count: in.Series.Count, LastObservedTime: in.Series.LastObservedTime}
	}
	return out
}

func (s *State) putEvent(about Ref, event *Event) {
	if event.disruptor != "" {
		s.putDisruption(about, event)
		return
	}
	switch about.Kind {
	case KindPod:
		pod := s.Pod(about.Namespace, about.Name)
		if lasting, normal := normalEvidence[event.Reason]; pod != nil && pod.Ready && normal && !lasting {
			return
		}
		if pod != nil {
			s.touch(pod.Owner.Root().Ref)
			s.markChanged(about)
		}
	case KindClaim:
		s.touch(about)
		s.markChanged(about)
	default:
		if owner := s.owners.get(about); owner != nil {
			s.touch(owner.Root().Ref)
		}
	}
	s.evidence.fold(about, event)
	s.capEvidence(about.Namespace, event.Last)
}

// Events returns the evidence on an object, newest first. It leaves out events on an earlier object of the same name.
func (s *State) Events(about Ref, uid UID) Events {
	var matching Events
	held := s.evidence.on(about)
	for i := range held {
		if event := &held[i]; event.uid == uid || event.uid == 0 || uid == 0 {
			matching = append(matching, event)
		}
	}
	return matching
}
