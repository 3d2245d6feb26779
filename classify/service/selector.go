package service

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify/remedy"
	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/classify/words"
	"github.com/podtriage/podtriage/cluster"
)

// SelectorMismatch is a Service that selects nothing, beside the workload that it was meant for.
var SelectorMismatch = rule.Rule[Target]{ID: cause.ServiceSelectorMismatch, Match: matchSelector}

// maxSelectorLabels bounds the search for a slip, which tries each of a selector's labels against each of a pod's.
const maxSelectorLabels = 32

// miss is how a selector differs from the labels of a workload's pods.
type miss struct {
	workload *cluster.Owner
	labels   cluster.Labels
	// mended is the selector with each label that differs corrected, or left out if the pods have nothing like it.
	mended map[string]string
	// Each of the selector's labels counts as one of these. A slip and a near one are also corrected.
	matching, corrected, lacking int
	slips, near                  int
}

func matchSelector(v *cluster.View, t Target) *rule.Result {
	if t.Service == nil || len(t.Backends) > 0 || t.Service.Selector == (cluster.Labels{}) || t.Service.OnlyPod != "" {
		return nil
	}
	if strings.Count(t.Service.Selector.String(), "=") > maxSelectorLabels {
		return nil
	}
	m, isNamesake := meantFor(v, t)
	if m == nil {
		return nil
	}
	inUse := len(t.clientNames(m.workload)) > 0 || (isNamesake && len(t.Wiring.Selecting(m.workload)) == 0)
	return cutOff(v, m.workload, criticalIf(inUse), func() rule.Text { return describeSelector(t, m) })
}

// meantFor returns nil unless one workload stands out.
func meantFor(v *cluster.View, t Target) (best *miss, isNamesake bool) {
	for _, suffix := range []string{"", "-svc", "-service", "-headless"} {
		if m := missOf(v, t, t.Wiring.Named(strings.TrimSuffix(t.Name, suffix))); m != nil {
			// Operators and leader elections add a label, such as role=primary, to pods that another Service selects.
			awaitsLabel := m.lacking > 0 && m.matching > 0 && len(t.Wiring.Selecting(m.workload)) > 0
			if awaitsLabel {
				return nil, false
			}
			return m, true
		}
	}
	if len(t.Wiring.Workloads) > words.MaxNearCandidates {
		return nil, false
	}
	for _, workload := range t.Wiring.Workloads {
		m := missOf(v, t, workload)
		if m == nil || !m.isClose(t) {
			continue
		}
		if best != nil {
			return nil, false
		}
		best = m
	}
	return best, false
}

// isClose holds for one slip of the fingers. For a workload that no Service leads to, one wrong label is enough.
// Otherwise that is usual, as in the Service of a canary that is not running.
func (m *miss) isClose(t Target) bool {
	if m.corrected+m.lacking != 1 {
		return false
	}
	if m.slips == 1 {
		return true
	}
	resembles := m.near == 1 || (m.matching > 0 && m.isNamedIn(t))
	return resembles && len(t.Wiring.Selecting(m.workload)) == 0
}

// isNamedIn reports whether a label that matches is about this workload, and not one that a whole release has.
func (m *miss) isNamedIn(t Target) bool {
	for key, value := range t.Service.Selector.All() {
		if m.labels.Get(key) == value && value == m.workload.Name {
			return true
		}
	}
	return false
}

// missOf returns nil for a workload that is nil or has no pod.
func missOf(v *cluster.View, t Target, workload *cluster.Owner) *miss {
	if workload == nil || podsOf(v, workload).newest == nil {
		return nil
	}
	m := &miss{workload: workload, labels: podsOf(v, workload).newest.Labels, mended: map[string]string{}}
	if workload.Controller != nil {
		m.labels = workload.Controller.Template.Labels
	}
	for key, wanted := range t.Service.Selector.All() {
		m.compare(key, wanted)
	}
	return m
}

func (m *miss) compare(key, wanted string) {
	correct := func(rightKey, typed, meant string) {
		m.mended[rightKey] = m.labels.Get(rightKey)
		m.corrected++
		if words.IsSlip(typed, meant) {
			m.slips++
		} else if isVariant(typed, meant) {
			m.near++
		}
	}
	value, hasKey := m.labels.Lookup(key)
	switch {
	case hasKey && value == wanted:
		m.mended[key] = value
		m.matching++
		return
	case hasKey:
		correct(key, wanted, value)
		return
	}
	for otherKey, otherValue := range m.labels.All() {
		if otherValue == wanted && (otherValue == m.workload.Name || words.IsSlip(key, otherKey)) {
			correct(otherKey, key, otherKey)
			return
		}
	}
	m.lacking++
}

// isVariant holds for names a few letters apart, or of which one goes on where the other ends. Names that differ
// only in a number were chosen to mean different things.
func isVariant(a, b string) bool {
	const shortest, digits = 4, "-0123456789"
	if min(len(a), len(b)) < shortest || strings.TrimRight(a, digits) == strings.TrimRight(b, digits) {
		return false
	}
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a) || words.Nearest(a, []string{b}) != ""
}

func describeSelector(t Target, m *miss) rule.Text {
	text := rule.Summary("Service %s selects %s, which no pod has, so it has no endpoints. The pods of %s have %s.",
		t.Name, t.Service.Selector, Title(m.workload), m.labels)
	t.addClients(&text, m.workload)
	text.AddSymptom("Service %s has no endpoints", t.Name)
	text.AddEvidence("Selector: %s. Labels of the pods: %s.", t.Service.Selector, m.labels)
	selector := m.mended
	if len(selector) == 0 && m.workload.Controller != nil {
		selector, _ = labels.ConvertSelectorToLabelsMap(m.workload.Controller.Selector) // Empty if it has expressions.
	}
	mended := cluster.LabelsOf(selector)
	// A label that the pods lack may be one that they are yet to be given.
	dropsCondition := m.lacking > 0 && m.matching > 0
	if dropsCondition || !slices.Equal(t.Wiring.Selected(mended), []*cluster.Owner{m.workload}) {
		text.Fix = remedy.Steps(remedy.Inspect("Compare the two, then correct the selector or give the pods the label that they lack.",
			remedy.KubectlIn(t.Namespace, "get", "pods", "--show-labels")))
		return text
	}
	change := map[string]any{}
	for key := range maps.Collect(t.Service.Selector.All()) {
		change[key] = nil
	}
	for key, value := range selector {
		change[key] = value
	}
	text.Fix = remedy.Steps(t.patch(fmt.Sprintf("Make the Service select %s.", mended), "spec.selector", "merge", remedy.JSONAt(change, "spec", "selector")))
	return text
}

func (t Target) addClients(text *rule.Text, behind *cluster.Owner) {
	if names := t.clientNames(behind); len(names) > 0 {
		text.AddSummary("Its clients: %s.", words.List(names, 4))
	}
}
