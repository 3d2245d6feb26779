package main

import (
	"os"
	"path/filepath"
	"time"
)

// millionPods measures a calm day beyond Kubernetes' own limit, with as many changes per pod as on the real API server.
func millionPods(c *cluster) {
	large := *c
	large.pods, large.nodes = c.scaled(1_000_005), c.scaled(50_000)
	folder := must(os.MkdirTemp("", "simulated"))
	defer os.RemoveAll(folder)
	kubeconfig := filepath.Join(folder, "kubeconfig")
	api, stop := large.simulate(kubeconfig)
	defer stop()
	p := startPodtriage("--kubeconfig", kubeconfig)
	defer p.stop()
	awaitLogs()
	measure("a million pods, simulated", p, func(over time.Duration) {
		spread(large.scaled(100)*int(over.Seconds()), over, func(i int) { api.changes <- i * 7919 % large.pods })
	})
	large.checkCalmFindings()
}
