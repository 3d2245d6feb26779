package cluster_test

import (
	"fmt"
	"testing"

	"github.com/podtriage/podtriage/cluster"
	"github.com/podtriage/podtriage/internal/fixture"
)

func TestCachedNowFollowsTheClockForEveryCaller(t *testing.T) {
	const moment = cluster.Time(100)
	state, builds := cluster.NewState(), 0
	for _, now := range []cluster.Time{99, 99, 100} {
		v := state.View(cluster.Ref{}, cluster.Clock{Now: now})
		passed := cluster.CachedNow(v, "key", func(v *cluster.View) bool {
			builds++
			return v.Passed(moment)
		})
		if passed != (now == moment) || passed == (v.Recheck == moment) {
			t.Errorf("at %d: passed is %v, and the recheck is at %d", now, passed, v.Recheck)
		}
	}
	if builds != 2 {
		t.Errorf("built %d times for two moments", builds)
	}
}

func TestCachedNowKeepsOneReadForManyNodes(t *testing.T) {
	for nodes, wantReads := range map[int]int{cluster.FewObjects: cluster.FewObjects, cluster.FewObjects + 1: 1} {
		state, pod := cluster.NewState(), fixture.Web().Pod
		for i := range 2 * nodes {
			pod.Name, pod.Spec.NodeName = fmt.Sprint("pod-", i), fmt.Sprint("node-", i%nodes)
			fixture.Fill(state, pod)
		}
		v := state.View(cluster.Ref{}, cluster.Clock{})
		cluster.CachedNow(v, "key", func(v *cluster.View) (last *cluster.Node) {
			for i := range 2 * nodes {
				last = v.NodeOf(state.Pod("shop", fmt.Sprint("pod-", i)))
			}
			return last
		})
		if got := len(v.Reads().Objects); got != wantReads {
			t.Errorf("%d nodes: want %d reads, got %d", nodes, wantReads, got)
		}
		fixture.Fill(state, fixture.DeadNode("node-1"))
		if single, wide := state.Changed(v.Reads()); !single && !wide {
			t.Errorf("%d nodes: the death of one goes unseen", nodes)
		}
	}
}
