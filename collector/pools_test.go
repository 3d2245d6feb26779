package collector_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/podtriage/podtriage/internal/engine"
)

func TestPoolsAddUpTheirNodes(t *testing.T) {
	var snapshot engine.Snapshot
	snapshot.Nodes = []engine.NodeTotals{
		{Name: "a", Pool: "mixed", Allocatable: engine.Compute{CPU: 1000}, Requests: engine.Compute{CPU: 1000}, Usage: &engine.Compute{CPU: 500}},
		{Name: "b", Pool: "unmeasured", Allocatable: engine.Compute{Memory: 8}, Limits: engine.Compute{Memory: 16}},
		{Name: "c", Pool: "mixed", Allocatable: engine.Compute{CPU: 3000}, Requests: engine.Compute{CPU: 1000}},
		{Name: "d", Pool: "empty"},
	}
	got := map[string]float64{}
	for _, family := range scrapeOf(t, &snapshot) {
		if family.GetName() != "podtriage_pool_allocatable_ratio" {
			continue
		}
		for _, series := range family.GetMetric() {
			var values []string
			for _, label := range series.GetLabel() {
				values = append(values, label.GetValue())
			}
			got[strings.Join(values, " ")] = series.GetGauge().GetValue()
		}
	}
	want := map[string]float64{
		"requests mixed cpu": 0.5, "limits mixed cpu": 0, "usage mixed cpu": 0.125,
		"requests unmeasured memory": 0, "limits unmeasured memory": 2,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
