package collector_test

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"

	"github.com/podtriage/podtriage/cluster"
	"github.com/podtriage/podtriage/collector"
	"github.com/podtriage/podtriage/internal/engine"
	"github.com/podtriage/podtriage/internal/fixture"
	"github.com/podtriage/podtriage/internal/incident"
)

// busySnapshot has something of everything, a hostile tenant included.
func busySnapshot() *engine.Snapshot {
	hostile := "\"}\\\n\xff\x1b[2J" + strings.Repeat("x", 1<<20)
	e, compactor := engine.New(incident.Policy{Proof: 3 * time.Minute}), cluster.Compactor{Labels: []string{"team"}}
	oom := func(restarts int32) *fixture.Workload {
		return fixture.Web().Crashing(137, "OOMKilled", time.Second).LastExit(restarts, 137, "OOMKilled", time.Second, 0)
	}
	put := func(w *fixture.Workload) {
		e.Access(func(state *cluster.State) {
			for _, object := range w.Objects() {
				state.Put(compactor.Compact(object))
			}
		})
	}
	put(oom(8).With(fixture.Node("node-1", ""), fixture.DeadNode("node-2"), fixture.Object("NodeMetrics/node-1", "usage: {cpu: 250m, memory: 1Gi}"),
		fixture.Object("Namespace/shop", "metadata: {labels: {team: checkout}, annotations: {podtriage/silence: 'restart_rate,image_never_pull'}}"),
		fixture.Object("PersistentVolumeClaim/data", "spec: {storageClassName: fast}, status: {phase: Bound}"),
		fixture.Object("ResourceQuota/team", "status: {hard: {pods: 10}, used: {pods: 4}}")))
	put(fixture.Named("shop", "cart").Spec("nodeName: node-2").Container("resources: {requests: {cpu: 100m, memory: 64Mi}, limits: {memory: 128Mi}}"))
	put(fixture.Named("shop", "fixed").Waiting("ErrImageNeverPull", ""))
	put(fixture.Named("tenant", "x").OwnedBy("example.com/v1", "Thing", hostile).Waiting("ErrImagePull", hostile))
	for _, kind := range cluster.Kinds() {
		e.SetHealth(cluster.Scope{Kind: kind.Name}, engine.Current)
	}
	e.Tick(fixture.Now)
	e.Tick(fixture.Now.Add(time.Second))
	put(oom(10))
	put(fixture.Named("shop", "fixed"))
	e.Tick(fixture.Now.Add(2 * time.Second))
	e.Tick(fixture.Now.Add(2 * time.Minute))
	snapshot := *e.Snapshot()
	snapshot.Overflow, snapshot.EvidenceCapped = map[string]int{"flood": 3}, []string{"flood"}
	return &snapshot
}

func TestWholeScrape(t *testing.T) {
	snapshot := busySnapshot()
	ours := collector.Gatherer{Snapshot: func() *engine.Snapshot { return snapshot }, Copied: []string{"team"}}
	// Gatherers makes the checks that serving skips: valid names and text, and no series twice.
	families, err := prometheus.Gatherers{ours}.Gather()
	if err != nil {
		t.Fatal(err)
	}
	if documented := collector.Families(); len(families) != len(documented) {
		t.Errorf("%d of %d documented metrics are exported", len(families), len(documented))
	}
	var scrape bytes.Buffer
	for _, family := range families {
		// It reads the real clock.
		if family.GetName() == "podtriage_view_age_seconds" {
			continue
		}
		if _, err := expfmt.MetricFamilyToText(&scrape, family); err != nil {
			t.Fatal(err)
		}
	}
	const golden = "testdata/scrape.txt"
	if os.Getenv("UPDATE") != "" {
		_ = os.WriteFile(golden, scrape.Bytes(), 0o644)
	}
	want, _ := os.ReadFile(golden)
	if diff := cmp.Diff(string(want), scrape.String()); diff != "" {
		t.Errorf("the scrape differs; UPDATE=1 rewrites %s:\n%s", golden, diff)
	}
}

func TestCopiedLabelsCannotTakeOverOurs(t *testing.T) {
	got, err := collector.LabelNames([]string{"team", "example.com/owner", "severity", "service", "9lives"})
	if want := []string{"team", "example_com_owner", "label_severity", "label_service", "label_9lives"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := collector.LabelNames([]string{"a.b", "a/b"}); err == nil {
		t.Error("two labels got one name")
	}
}
