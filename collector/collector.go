// Package collector formats an engine snapshot as Prometheus metrics. It diagnoses nothing.
package collector

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	dto "github.com/prometheus/client_model/go"

	"github.com/podtriage/podtriage/internal/engine"
)

// Family describes one metric. The metrics reference is generated from these.
type Family struct {
	Name, Help string
	Labels     []string
	// Optional labels are left out when they are empty.
	Optional []string
	// Copied means that the family also carries the labels that the user has chosen to copy.
	Copied bool

	collect func(*engine.Snapshot, emit)
}

// Counter reports whether the family is a counter. All others are gauges.
func (f Family) Counter() bool { return strings.HasSuffix(f.Name, "_total") }

// emit adds a series: values for Labels, then for Optional, then for the copied labels.
type emit func(value float64, labels ...string)

// Families lists every metric.
func Families() []Family {
	return slices.Concat(findingFamilies, counterFamilies, namespaceFamilies, nodeFamilies(), selfFamilies)
}

// Gatherer is a prometheus.Gatherer over the latest snapshot. A snapshot's series are unique and sorted already,
// so it skips the registry, whose checks would take most of a large scrape.
type Gatherer struct {
	Snapshot func() *engine.Snapshot
	// Copied names the copied labels, as LabelName gives them.
	Copied []string
}

// Gather implements prometheus.Gatherer.
func (g Gatherer) Gather() ([]*dto.MetricFamily, error) {
	snapshot := g.Snapshot()
	var gathered []*dto.MetricFamily
	var previous []*dto.Metric
	for _, family := range Families() {
		b := builder{Family: family, names: slices.Concat(family.Labels, family.Optional), sibling: previous}
		if family.Copied {
			b.names = append(b.names, g.Copied...)
		}
		if family.collect(snapshot, b.add); len(b.series) == 0 {
			continue
		}
		kind := dto.MetricType_GAUGE
		if family.Counter() {
			kind = dto.MetricType_COUNTER
		}
		gathered, previous = append(gathered, &dto.MetricFamily{Name: &family.Name, Help: &family.Help, Type: &kind, Metric: b.series}), b.series
	}
	return gathered, nil
}

type builder struct {
	Family
	names  []string
	series []*dto.Metric
	// sibling is the family before this one, which often has the same labels in the same order.
	sibling []*dto.Metric
}

func (b *builder) add(value float64, values ...string) {
	series := &dto.Metric{Label: b.labels(values)}
	if b.Counter() {
		series.Counter = &dto.Counter{Value: &value}
	} else {
		series.Gauge = &dto.Gauge{Value: &value}
	}
	b.series = append(b.series, series)
}

func (b *builder) labels(values []string) []*dto.LabelPair {
	var reusable []*dto.LabelPair
	if len(b.series) < len(b.sibling) {
		reusable = b.sibling[len(b.series)].GetLabel()
	}
	pairs := make([]*dto.LabelPair, 0, len(values))
	for i, value := range values {
		switch {
		// An explicit empty namespace keeps Prometheus from filling in the exporter's own.
		case value == "" && i >= len(b.Labels):
		case i < len(reusable) && reusable[i].GetName() == b.names[i] && reusable[i].GetValue() == value:
			pairs = append(pairs, reusable[i])
		default:
			pairs = append(pairs, &dto.LabelPair{Name: &b.names[i], Value: new(value)})
		}
	}
	return pairs
}

var notInLabelName = regexp.MustCompile(`[^a-zA-Z0-9_]`)

// TargetLabels are what scrape configurations add to tell replicas apart. The rules drop them.
var TargetLabels = []string{"instance", "pod", "container", "endpoint", "service", "node"}

// LabelNames turns Kubernetes label keys into metric label names: example.com/team becomes example_com_team.
func LabelNames(keys []string) (names []string, err error) {
	taken := slices.Concat(TargetLabels, []string{"alertname", "cluster", "job", "type"})
	for _, family := range findingFamilies {
		taken = slices.Concat(taken, family.Labels, family.Optional)
	}
	for _, key := range keys {
		name := notInLabelName.ReplaceAllString(key, "_")
		if slices.Contains(taken, name) || strings.IndexFunc(name, unicode.IsLetter) != 0 {
			name = "label_" + name
		}
		if slices.Contains(names, name) {
			return nil, fmt.Errorf("two labels to copy would both be named %s: drop one", name)
		}
		names = append(names, name)
	}
	return names, nil
}

func flag(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
