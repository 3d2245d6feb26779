// Package collector formats an engine snapshot as Prometheus metrics. It diagnoses nothing.
package collector

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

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

// labelNames are in the order in which emit takes their values.
func (f Family) labelNames(copied []string) []string {
	if f.Copied {
		return slices.Concat(f.Labels, f.Optional, copied)
	}
	return slices.Concat(f.Labels, f.Optional)
}

// emit adds a series: values for Labels, then for Optional, then for the copied labels.
type emit func(value float64, labels ...string)

// Families lists every metric.
func Families() []Family {
	return slices.Concat(findingFamilies, counterFamilies, namespaceFamilies, nodeFamilies(), []Family{poolFamily}, selfFamilies)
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
