package collector

import "github.com/podtriage/podtriage/internal/engine"

var nodeLabels = []string{"node", "pool"}

func nodeFamilies() (families []Family) {
	for _, measure := range []struct {
		name, help string
		of         func(*engine.NodeTotals) *engine.Compute
	}{
		{"allocatable", "that the node offers to pods.", func(n *engine.NodeTotals) *engine.Compute { return &n.Allocatable }},
		{"requests", "that the node's pods request.", func(n *engine.NodeTotals) *engine.Compute { return &n.Requests }},
		{"limits", "that the limits of the node's pods add up to.", func(n *engine.NodeTotals) *engine.Compute { return &n.Limits }},
		{"usage", "in use on the node. Present only where metrics.k8s.io answers.", func(n *engine.NodeTotals) *engine.Compute { return n.Usage }},
	} {
		family := func(unit, noun string, value func(*engine.Compute) float64) Family {
			return Family{
				Name: "podtriage_node_" + measure.name + unit, Help: noun + " " + measure.help, Labels: nodeLabels,
				collect: func(s *engine.Snapshot, emit emit) {
					// These are nearly all the series, so they do without a new slice each.
					labels := make([]string, 2)
					for i := range s.Nodes {
						if amount := measure.of(&s.Nodes[i]); amount != nil {
							labels[0], labels[1] = s.Nodes[i].Name, s.Nodes[i].Pool
							emit(value(amount), labels...)
						}
					}
				},
			}
		}
		families = append(families,
			family("_cpu_cores", "CPU", func(c *engine.Compute) float64 { return float64(c.CPU) / 1000 }),
			family("_memory_bytes", "Memory", func(c *engine.Compute) float64 { return float64(c.Memory) }))
	}
	return append(families, Family{
		Name: "podtriage_node_containers_without_memory_limit", Labels: nodeLabels,
		Help: "Containers on the node that have no memory limit. Absent when there are none.",
		collect: func(s *engine.Snapshot, emit emit) {
			for _, node := range s.Nodes {
				if node.Unlimited > 0 {
					emit(float64(node.Unlimited), node.Name, node.Pool)
				}
			}
		},
	})
}
