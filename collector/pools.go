package collector

import (
	"maps"
	"slices"

	"github.com/podtriage/podtriage/internal/engine"
)

// poolFamily spares a graph of a week from adding up thousands of nodes at each of its points.
var poolFamily = Family{
	Name: "podtriage_pool_allocatable_ratio", Labels: []string{"pool", "resource", "measure"},
	Help: "The requests, limits or usage of a pool's nodes as a share of what they offer to pods, for cpu and for memory.",
	collect: func(s *engine.Snapshot, emit emit) {
		pools := addUpPools(s.Nodes)
		for _, name := range slices.Sorted(maps.Keys(pools)) {
			pool := pools[name]
			share := func(measure string, amount engine.Compute) {
				if pool.Allocatable.CPU > 0 {
					emit(float64(amount.CPU)/float64(pool.Allocatable.CPU), name, "cpu", measure)
				}
				if pool.Allocatable.Memory > 0 {
					emit(float64(amount.Memory)/float64(pool.Allocatable.Memory), name, "memory", measure)
				}
			}
			share("requests", pool.Requests)
			share("limits", pool.Limits)
			if pool.Usage != nil {
				share("usage", *pool.Usage)
			}
		}
	},
}

// addUpPools treats each pool as one large node.
func addUpPools(nodes []engine.NodeTotals) map[string]*engine.NodeTotals {
	add := func(sum *engine.Compute, amount engine.Compute) {
		sum.CPU += amount.CPU
		sum.Memory += amount.Memory
	}
	pools := map[string]*engine.NodeTotals{}
	for _, node := range nodes {
		pool := pools[node.Pool]
		if pool == nil {
			pool = &engine.NodeTotals{}
			pools[node.Pool] = pool
		}
		add(&pool.Allocatable, node.Allocatable)
		add(&pool.Requests, node.Requests)
		add(&pool.Limits, node.Limits)
		if node.Usage != nil {
			if pool.Usage == nil {
				pool.Usage = &engine.Compute{}
			}
			add(pool.Usage, *node.Usage)
		}
	}
	return pools
}
