package engine_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/cluster"
	"github.com/podtriage/podtriage/internal/engine"
	"github.com/podtriage/podtriage/internal/fixture"
	"github.com/podtriage/podtriage/internal/incident"
)

// A node of a large cluster keeps no verdict, so only the state can tell it that the cluster has become small.
func TestARiskMovesFromThePoolToItsLastNodes(t *testing.T) {
	const unreserved = "status: {capacity: {memory: 8Gi}, allocatable: {memory: 8Gi}}"
	e, now := engine.New(incident.Policy{}), fixture.Now
	subjectsAfter := func(change func(*cluster.State)) (kinds []string) {
		e.Access(change)
		for range 10 {
			now = now.Add(time.Minute)
			e.Tick(now)
		}
		for _, alert := range e.Snapshot().Alerts {
			if alert.Cause == cause.NodeUnreserved {
				kinds = append(kinds, alert.Kind)
			}
		}
		return kinds
	}
	large := subjectsAfter(func(state *cluster.State) {
		for _, kind := range cluster.Kinds() {
			state.SetSyncStatus(cluster.Scope{Kind: kind.Name}, cluster.Synced)
		}
		for i := range 40 {
			fixture.Fill(state, fixture.Node(fmt.Sprint("n", i), unreserved))
		}
	})
	small := subjectsAfter(func(state *cluster.State) {
		for i := range 38 {
			state.Delete(cluster.Ref{Kind: cluster.KindNode, Name: fmt.Sprint("n", i)})
		}
	})
	if !slices.Equal(large, []string{cluster.KindPool}) || !slices.Equal(small, []string{cluster.KindNode, cluster.KindNode}) {
		t.Errorf("40 nodes give alerts on %v, and 2 on %v", large, small)
	}
}
