// Command scale fills a real API server with a large cluster, and measures podtriage beside a tuned kube-state-metrics.
// It runs from the repository's root, through test/scale/run. A wrong answer fails it; a slow one is only reported.
package main

import (
	"flag"
	"fmt"
	"log"
	"slices"
	"strings"
)

var (
	podCount  = flag.Int("pods", 150_000, "pods, 30 to a node and 15 to a Deployment; a multiple of 1,500 makes exactly 1% crash")
	quick     = flag.Bool("quick", false, "shorten every period and use the packaged Prometheus, only to show that the benchmark works")
	stormRate = flag.Int("storm-rate", 0, "write the crash and CI storms straight to etcd, at this many pod writes a second")
	verbose   = flag.Bool("v", false, "show the exporters' logs")
	only      = flag.String("only", "", "comma-separated steps to run, such as load,calm; default all")
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func report(name, format string, args ...any) {
	fmt.Printf("%-28s %s\n", name, fmt.Sprintf(format, args...))
}

func main() {
	flag.Parse()
	c := newCluster(*podCount)
	// The later steps leave their damage in place.
	for _, step := range []struct {
		name string
		run  func(*cluster)
	}{
		{"load", (*cluster).load}, {"wire", timeWire}, {"calm", measureCalm}, {"cli", timeCLI}, {"peer", measurePeer}, {"ci", ciNamespace},
		{"unschedulable", unschedulablePods}, {"relist", forcedRelist}, {"events", eventStorm},
		{"database", databaseDown}, {"logs", longLogs}, {"crash", halfCrash}, {"million", millionPods},
	} {
		if *only == "" || slices.Contains(strings.Split(*only, ","), step.name) {
			step.run(c)
		}
	}
}
