// Package component finds the workload that runs a scheduler or a provisioner.
package component

import (
	"cmp"
	"strings"

	"github.com/podtriage/podtriage/classify/remedy"
	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/cluster"
)

// Component is a workload, and one of its pods.
type Component struct {
	*cluster.Owner
	Pod *cluster.Pod
	// up means that some pod of it is Ready.
	up bool
}

type searchKey string

// Find returns the workload whose namespace and name hold all the parts, or nil.
// No API links a scheduler's or provisioner's name to its pods, so this is a guess, and findings say so.
func Find(v *cluster.View, parts ...string) *Component {
	return cluster.Cached(v, searchKey(strings.Join(parts, " ")), func(v *cluster.View) *Component {
		var best *Component
		for _, workload := range cluster.Cached(v, nameIndexKey{}, indexNames).holding(parts[0]) {
			if !isCalled(workload, parts) {
				continue
			}
			if best != nil && !closerMatch(workload, best.Owner) {
				continue
			}
			if pod := newestServer(workload); pod != nil && pod.NodeName() != "" {
				best = &Component{workload, pod, hasReadyPod(workload)}
			}
		}
		return best
	})
}

func isCalled(workload *cluster.Owner, parts []string) bool {
	for _, part := range parts {
		inNamespace := len(parts) > 1 && strings.Contains(workload.Namespace, part)
		if !inNamespace && !strings.Contains(workload.Name, part) {
			return false
		}
	}
	return true
}

// closerMatch prefers the shorter name, which has less in it besides the parts.
func closerMatch(a, b *cluster.Owner) bool {
	return cmp.Or(cmp.Compare(len(a.Name), len(b.Name)), a.Compare(b.Ref)) < 0
}

func newestServer(workload *cluster.Owner) *cluster.Pod {
	var newest *cluster.Pod
	for pod := range workload.AllPods() {
		if pod.Active() && !pod.Spec.RunsToCompletion {
			newest = cluster.NewerPod(newest, pod)
		}
	}
	return newest
}

func hasReadyPod(workload *cluster.Owner) bool {
	for pod := range workload.AllPods() {
		if pod.Active() && pod.Ready {
			return true
		}
	}
	return false
}

// AddTo says where the component runs, and whether it is Ready. One that is down becomes the root.
func (c *Component) AddTo(text *rule.Text) {
	health := "not Ready"
	if c.Pod.Ready {
		health = "Ready"
	}
	text.AddSummary("It appears to run as %s, which is %s.", c.Ref, health)
	text.AddEvidence("Its pod is %s/%s, found by name.", c.Namespace, c.Pod.Name)
	c.BlameIfDown(text)
}

// BlameIfDown files the text's finding under the component's own, if none of its pods is Ready.
func (c *Component) BlameIfDown(text *rule.Text) {
	if !c.up {
		text.Needs = append(text.Needs, c.Ref)
	}
}

// Log prints the end of its log.
func (c *Component) Log() remedy.Command {
	return remedy.KubectlIn(c.Namespace, "logs", remedy.Object(c.Ref), "--all-containers", "--tail=50")
}
