package engine

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/podtriage/podtriage/cluster"
)

// selected fails if no workload matches, since a mistyped label must not pass for health.
// It needs a compactor that has kept the labels that the selector names.
func (e *Engine) selected(question Question) ([]cluster.Ref, error) {
	var workloads []cluster.Ref
	for owner := range e.state.Owners() {
		if owner.Parent == nil && covers(question.Ref, owner.Ref) && e.matches(owner, question) {
			workloads = append(workloads, owner.Ref)
		}
	}
	if len(workloads) > 0 {
		slices.SortFunc(workloads, cluster.Ref.Compare)
		return workloads, nil
	}
	if question.Namespace == "" {
		return nil, fmt.Errorf("no workload matches %s: check the labels", question.Selector)
	}
	return nil, fmt.Errorf("no workload in namespace %s matches %s: check the labels and -n", question.Namespace, question.Selector)
}

// matches lays the workload's own labels over those of its template or of any one pod. Trying the sets apart would
// let tier!=db match a database that has the label in only one place.
func (e *Engine) matches(workload *cluster.Owner, question Question) bool {
	ofPods := map[cluster.Labels]bool{}
	if workload.Controller != nil {
		ofPods[workload.Controller.Template.Labels] = true
	}
	for pod := range workload.AllPods() {
		ofPods[pod.Labels] = true
	}
	own := e.ownLabels(workload.Ref, question.Copied)
	for set := range ofPods {
		merged := maps.Collect(set.All())
		maps.Copy(merged, own)
		if question.Selector.Matches(labels.Set(merged)) {
			return true
		}
	}
	return false
}

// ownLabels returns all the labels of a subject if the compactor has kept them, and otherwise the copied ones.
func (e *Engine) ownLabels(subject cluster.Ref, copied []string) map[string]string {
	tags := e.state.Tags(subject)
	if tags == nil {
		return nil
	}
	if tags.All != nil {
		return tags.All
	}
	own := map[string]string{}
	for i, key := range copied {
		if i < len(tags.Labels) && tags.Labels[i] != "" {
			own[key] = tags.Labels[i]
		}
	}
	return own
}
