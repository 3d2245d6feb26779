package cluster

import (
	"cmp"
	"slices"
	"strings"
	"time"

	core "k8s.io/api/core/v1"
)

// Disruption is the end of a pod that was preempted or evicted through the API.
type Disruption struct {
	At Time
	By Disruptor
	// Of is the controller that made the pod, or nil if that is not known.
	Of *Owner
}

// Disruptor is what has removed a pod.
type Disruptor string

// The disruptors.
const (
	ByPreemption         Disruptor = "Preemption"
	ByKarpenter          Disruptor = "Karpenter"
	ByClusterAutoscaler  Disruptor = "ClusterAutoscaler"
	ByDescheduler        Disruptor = "Descheduler"
	ByVerticalAutoscaler Disruptor = "VerticalPodAutoscaler"
	// ByEvictionAPI is a client that leaves no event.
	ByEvictionAPI Disruptor = "EvictionAPI"
)

const (
	// kindDisrupted files the evidence on pods that are gone, under the stem of their names.
	kindDisrupted = "Disrupted"
	// MaxDisruptions is how many are kept for one controller.
	MaxDisruptions = 256
	// keepDisruptions outlasts the longest time for which they can give a finding.
	keepDisruptions = 2 * time.Hour
)

// disruptorOf is empty for any other event, and for an eviction that is part of an upgrade or clears away a broken pod.
func disruptorOf(in *core.Event) Disruptor {
	if in.InvolvedObject.Kind != KindPod || in.Type != core.EventTypeNormal {
		return ""
	}
	switch {
	case in.Reason == "Preempted":
		return ByPreemption
	case in.Reason == "Evicted" && in.Message == "Evicted pod: Underutilized":
		return ByKarpenter
	case in.Reason == "ScaleDown" && in.Message == "deleting pod for node scale down":
		return ByClusterAutoscaler
	case in.Reason == "EvictedByVPA":
		return ByVerticalAutoscaler
	case strings.Contains(in.Message, "by sigs.k8s.io/descheduler"):
		// Older versions name the strategy in the message, and newer ones in the reason.
		strategy := Wording{strings.ToLower(in.Reason + " " + in.Message)}
		if !strategy.Has("nodetaint", "failedpods", "toomanyrestarts") {
			return ByDescheduler
		}
	}
	return ""
}

// stemOf cuts the last part off a name, which for a pod leaves the name of its controller.
func stemOf(name string) string { return name[:max(strings.LastIndexByte(name, '-'), 0)] }

// putDisruption keeps one entry per pod. It outlives the pod, which is usually gone within seconds.
func (s *State) putDisruption(pod Ref, event *Event) {
	stem := stemOf(pod.Name)
	about := Ref{pod.Namespace, kindDisrupted, stem}
	entry := Event{Reason: string(event.disruptor), First: event.First, Last: event.First, uid: cmp.Or(event.uid, UID(digest(pod.Name)))}
	held := append(slices.Clone(s.evidence.on(about)), entry)
	// Of the events on one pod, the first counts, in whatever order they arrive.
	slices.SortFunc(held, func(a, b Event) int { return cmp.Or(cmp.Compare(a.uid, b.uid), disruptedFirst(a, b)) })
	held = slices.CompactFunc(held, func(a, b Event) bool { return a.uid == b.uid })
	slices.SortFunc(held, func(a, b Event) int { return disruptedFirst(b, a) })
	s.evidence.set(about, held[:min(len(held), MaxDisruptions)])
	s.capEvidence(pod.Namespace, event.Last)

	candidates := []Ref{{pod.Namespace, KindJob, stemOf(stem)}}
	for _, kind := range disruptedKinds {
		candidates = append(candidates, Ref{pod.Namespace, kind, stem})
	}
	for _, ref := range candidates {
		if owner := s.owners.get(ref); owner != nil {
			s.touch(owner.Root().Ref)
		}
	}
}

func disruptedFirst(a, b Event) int {
	return cmp.Or(cmp.Compare(a.First, b.First), strings.Compare(a.Reason, b.Reason), cmp.Compare(a.uid, b.uid))
}

// disruptedKinds name their pods after themselves. A DaemonSet does too, but loses a pod with every node that goes.
var disruptedKinds = []string{KindReplicaSet, KindReplicationController, KindStatefulSet, KindJob}

// Disruptions returns what events say of the subject's pods, present and past, in no fixed order.
func (v *View) Disruptions() []Disruption {
	var found []Disruption
	for owner := range v.Workload.Tree() {
		if owner.Controller == nil || !slices.Contains(disruptedKinds, owner.Kind) {
			continue
		}
		for _, stem := range podStems(owner) {
			for _, event := range v.state.evidence.on(Ref{owner.Namespace, kindDisrupted, stem}) {
				// An earlier one was about another object of the same name.
				if event.First >= owner.Created() {
					found = append(found, Disruption{event.First, Disruptor(event.Reason), owner})
				}
			}
		}
	}
	return found
}

// podStems includes those of an indexed Job, whose pods are named like train-3-x7k2p.
func podStems(owner *Owner) []string {
	stems := []string{owner.Name}
	if owner.Kind != KindJob {
		return stems
	}
	for _, pod := range owner.Pods {
		if stem := stemOf(pod.Name); stemOf(stem) == owner.Name {
			stems = append(stems, stem)
		}
	}
	slices.Sort(stems)
	return slices.Compact(stems)
}

// observeEviction notes a pod that was serving, and has just been evicted through the API. Such an eviction need leave no event.
func (s *State) observeEviction(old, pod *Pod) {
	if old != nil && old.UID == pod.UID && old.Ready && !old.Evicted && pod.Evicted {
		s.changes.Evicted = append(s.changes.Evicted, pod)
	}
}

// OnNodeInService reports whether the pod's node is in view, and shows no sign of a drain.
func (p *Pod) OnNodeInService() bool {
	return p.node != nil && p.node.Node != nil && !p.node.Node.OutOfService()
}
