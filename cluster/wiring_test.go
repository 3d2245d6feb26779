package cluster_test

import (
	"slices"
	"testing"

	"github.com/podtriage/podtriage/cluster"
	"github.com/podtriage/podtriage/internal/fixture"
)

func TestTheServicesOfAWorkloadComeByName(t *testing.T) {
	web := fixture.App("web")
	web.Pod.Labels["tier"] = "front"
	state := fixture.Fill(cluster.NewState(), web.Pod,
		fixture.Service("a", "selector: {app: web}"), fixture.Service("b", "selector: {app: web, tier: front}"),
		fixture.Service("c", "selector: {app: web}"), fixture.Service("d", "selector: {app: db}"))
	state.SetSyncStatus(cluster.Scope{Kind: cluster.KindService}, cluster.Synced)
	workload := state.Pod(web.Pod.Namespace, web.Pod.Name).Owner.Root()
	var names []string
	for _, service := range state.View(workload.Ref, cluster.Clock{}).Wiring(workload.Namespace).Selecting(workload) {
		names = append(names, service.Name)
	}
	if !slices.Equal(names, []string{"a", "b", "c"}) {
		t.Errorf("got %v", names)
	}
}
