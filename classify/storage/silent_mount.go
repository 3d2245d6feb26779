package storage

import (
	"slices"

	core "k8s.io/api/core/v1"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify/remedy"
	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/cluster"
)

// A recent kubelet reports no event while it only waits for a volume, and a dump may have no events at all.
var (
	// ListedTwice is a pod with two volumes that are one to the kubelet.
	ListedTwice = rule.Rule[*cluster.Pod]{ID: cause.VolumeMountFailed, Match: matchListedTwice}
	// LateForRepeat is the same for a kubelet that says only that it has timed out.
	LateForRepeat = rule.Rule[rule.Error]{ID: cause.VolumeMountFailed, Match: matchLateForRepeat}
	// ProbablyInUse is a pod without events, whose ReadWriteOnce claim is mounted on another node.
	ProbablyInUse = rule.Rule[*cluster.Pod]{ID: cause.VolumeInUse, Match: matchProbablyInUse}
)

// isPastMounting holds once the kubelet has turned to the pod's containers.
func isPastMounting(pod *cluster.Pod, events cluster.Events) bool {
	hasRun := func(c cluster.Container) bool { return c.RunningSince != 0 || c.Exit != nil }
	return slices.ContainsFunc(pod.Containers, hasRun) || len(events.Of("Pulling", "Pulled")) > 0
}

func mayWaitForClaims(v *cluster.View, pod *cluster.Pod) bool {
	return len(pod.Claims) > 0 && !isPastMounting(pod, v.PodEvents(pod)) && v.Overdue(pod.Scheduled, rule.NormalStart)
}

func matchLateForRepeat(v *cluster.View, in rule.Error) *rule.Result {
	return matchListedTwice(v, in.Pod)
}

func matchListedTwice(v *cluster.View, pod *cluster.Pod) *rule.Result {
	if !mayWaitForClaims(v, pod) || len(pod.Claims) < 2 {
		return nil
	}
	listed := map[disk]string{}
	for _, second := range pod.Claims {
		mounted := diskOf(v, pod, second)
		if first, again := listed[mounted]; again {
			describe := func() rule.Text { return describeListedTwice(first, second) }
			return &rule.Result{Since: pod.Scheduled, Vague: true, Describe: describe}
		}
		listed[mounted] = second
	}
	return nil
}

// volumeOf returns nil if the claim or its volume is out of view.
func volumeOf(v *cluster.View, pod *cluster.Pod, claimName string) *cluster.Volume {
	claim := v.Claim(pod.Namespace(), claimName)
	if claim == nil || claim.Volume == "" {
		return nil
	}
	return v.Volume(claim.Volume)
}

// disk is what a claim leads to: its volume's driver and handle, or if those are unknown, just the claim.
type disk struct {
	claim, driver string
	handle        uint64
}

func diskOf(v *cluster.View, pod *cluster.Pod, claimName string) disk {
	if volume := volumeOf(v, pod, claimName); volume != nil && volume.Handle != 0 {
		return disk{driver: volume.Driver, handle: volume.Handle}
	}
	return disk{claim: claimName}
}

func describeListedTwice(first, second string) rule.Text {
	const effect = "That is probably why the pod does not start: a kubelet before 1.35 mounts one and waits for the other."
	if first == second {
		text := rule.Summary("The pod lists claim %s twice in its volumes. %s", first, effect)
		text.Fix = remedy.Advice("List the claim once, and use that one volume in each volumeMount, with subPath if needed.")
		return text
	}
	text := rule.Summary("The volumes of claims %s and %s have the same volumeHandle. %s", first, second, effect)
	text.Fix = remedy.Advice("Give each PersistentVolume a unique volumeHandle. That cannot be edited, so recreate one, " +
		"after setting its reclaim policy to Retain. Or mount one claim at both paths.")
	return text
}

func matchProbablyInUse(v *cluster.View, pod *cluster.Pod) *rule.Result {
	if !mayWaitForClaims(v, pod) || len(v.PodEvents(pod)) > 0 {
		return nil
	}
	holder, claim := exclusiveHolder(v, pod)
	if holder == nil {
		return nil
	}
	return &rule.Result{Since: pod.Scheduled, Vague: true, Describe: func() rule.Text {
		text := rule.Summary("The pod probably waits for claim %s, which is ReadWriteOnce. No event is in view to confirm it.", claim)
		addHolder(v, &text, pod)
		// Recreate stops a pod that serves, so a guess gets no patch.
		text.Fix = remedy.Steps(remedy.Inspect("Look for a Multi-Attach error in its events. If there is one, "+
			"stop the other pod, keep both on one node with podAffinity, or use a ReadWriteMany volume. "+
			"A Deployment needs one replica and the Recreate strategy.",
			remedy.KubectlIn(pod.Namespace(), "describe", remedy.Object(pod.Ref()))))
		return text
	}}
}

// exclusiveHolder returns a running pod that has one of the waiting pod's claims, and whose use of it excludes that pod.
func exclusiveHolder(v *cluster.View, waiting *cluster.Pod) (holder *cluster.Pod, claimName string) {
	for _, name := range waiting.Claims {
		claim := v.Claim(waiting.Namespace(), name)
		if claim == nil || len(claim.Modes) != 1 {
			continue
		}
		onePod, oneNode := claim.Modes[0] == core.ReadWriteOncePod, claim.Modes[0] == core.ReadWriteOnce
		if !onePod && !oneNode {
			continue
		}
		for _, pod := range runningByClaim(v, waiting.Namespace())[name] {
			elsewhere := waiting.NodeName() != "" && pod.NodeName() != waiting.NodeName()
			excludes := onePod || elsewhere
			if excludes && pod != waiting {
				holder = cluster.NewerPod(holder, pod)
			}
		}
		if holder != nil {
			return holder, name
		}
	}
	return nil, ""
}

// runningByClaim is cached, since each claim of each waiting pod asks.
func runningByClaim(v *cluster.View, namespace string) map[string][]*cluster.Pod {
	type key struct{ namespace string }
	return cluster.Cached(v, key{namespace}, func(v *cluster.View) map[string][]*cluster.Pod {
		byClaim := map[string][]*cluster.Pod{}
		for pod := range v.PodsIn(namespace) {
			if pod.Phase != cluster.Running {
				continue
			}
			for _, claim := range pod.Claims {
				byClaim[claim] = append(byClaim[claim], pod)
			}
		}
		return byClaim
	})
}

// addHolder says who has the volume. If that pod's node is down, the node is the root.
func addHolder(v *cluster.View, text *rule.Text, waiting *cluster.Pod) {
	holder, _ := exclusiveHolder(v, waiting)
	if holder == nil {
		return
	}
	text.AddSummary("A pod of %s has it on node %s.", holder.Owner.Root().Ref, holder.NodeName())
	if node := v.NodeOf(holder); node != nil && node.Down() {
		text.AddSummary("That node is not ready, so it cannot let go.")
		text.Needs = append(text.Needs, cluster.Ref{Kind: cluster.KindNode, Name: holder.NodeName()})
	}
}
