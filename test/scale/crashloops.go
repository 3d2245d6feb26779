package main

import (
	"fmt"
	"log"
	"slices"
	"time"

	core "k8s.io/api/core/v1"
)

// extraReplicas is the size of the workloads that a bad day adds to the cluster.
const extraReplicas = 3

// extraWorkloads makes workloads whose names have a prefix, spread over 20 new namespaces.
func extraWorkloads(count int, prefix, calls string) (workloads []workload, namespaces []string) {
	for i := range count {
		namespace := fmt.Sprint(prefix, "team-", i%20)
		workloads = append(workloads, workload{namespace, fmt.Sprint(prefix, i), extraReplicas, extraReplicas, calls})
		namespaces = append(namespaces, namespace)
	}
	slices.Sort(namespaces)
	return workloads, slices.Compact(namespaces)
}

func (c *cluster) add(workloads []workload) {
	b := c.batch()
	for i, w := range workloads {
		c.putWorkload(b.put, w)
		c.putReplicas(b, w, i, func(pod *core.Pod) *core.Pod { return pod })
	}
	b.flush()
	c.settle()
}

func (c *cluster) putReplicas(b *batch, w workload, number int, change func(*core.Pod) *core.Pod) {
	for replica := range int(w.replicas) {
		b.put("pods", change(c.podOf(w.name, number*extraReplicas+replica)), w.namespace, fmt.Sprint(w.name, "-", templateHash, "-", replica))
	}
}

// breakDown makes all replicas of each workload fail, at the rate of the CI storm.
func (c *cluster) breakDown(workloads []workload, fault func(*core.Pod) *core.Pod) {
	b := c.batch()
	paced(len(workloads), ciWrites/extraReplicas, func(i int) {
		w := workloads[i]
		w.ready = 0
		c.putReplicas(b, w, i, fault)
		c.putWorkload(b.put, w)
	})
	b.flush()
}

func (c *cluster) removeNamespaces(namespaces []string) {
	for _, namespace := range namespaces {
		for _, resource := range []string{"pods", "replicasets", "deployments", "services"} {
			c.remove(resource, namespace)
		}
	}
	c.settle()
}

// databaseDown has a database OOM-killed, and every workload that needs it exit for want of it.
func databaseDown(c *cluster) {
	database := []workload{{"data", "database", extraReplicas, extraReplicas, ""}}
	dependants, namespaces := extraWorkloads(c.scaled(2000), dependantPrefix, "postgres://"+databaseAddress+"/shop")
	namespaces = append(namespaces, "data")
	c.add(slices.Concat(database, dependants))
	defer c.removeNamespaces(namespaces)
	p := startPodtriage()
	defer p.stop()
	pager, stop := startPager()
	defer stop()

	var began time.Time
	c.badDay("database down", p, crash, func() {
		began = time.Now()
		c.breakDown(database, firstTime(crash))
		c.breakDown(dependants, firstTime(exit))
		await("the page", func() bool { return len(pager.pagesAbout(namespaces)) > 0 })
		// Any other page would come within this long.
		time.Sleep(period(2 * time.Minute))
	})
	pages, victims := pager.pagesAbout(namespaces), fetchMetrics().count("podtriage_finding_alert_level{", `blocked_by="data/Deployment/database"`)
	if len(pages) != 1 || pages[0].about["workload"] != "database" || victims != len(dependants) {
		log.Panicf("%d pages, of which one is about %v, and %d victims of %d", len(pages), pages[0].about, victims, len(dependants))
	}
	report("  its pages", "one, after %.0fs, for %d victims", pages[0].at.Sub(began).Seconds(), victims)
}

// firstTime makes a loop that has only just begun, so that no wait is cut short by its past.
func firstTime(fault func(*core.Pod) *core.Pod) func(*core.Pod) *core.Pod {
	return func(pod *core.Pod) *core.Pod {
		fault(pod).Status.ContainerStatuses[0].RestartCount = 2
		return pod
	}
}

// longLogs has workloads crash with an error that only the end of a long log explains.
func longLogs(c *cluster) {
	workloads, namespaces := extraWorkloads(c.scaled(5000), "chatty-", "")
	c.add(workloads)
	defer c.removeNamespaces(namespaces)
	p := startPodtriage()
	defer p.stop()

	requests, bytes, cpu := c.kubelets.requests.Load(), c.kubelets.bytes.Load(), p.cpu()
	took := timed(func() {
		c.badDay("crashes with long logs", p, crash, func() {
			c.breakDown(workloads, firstTime(exit))
			time.Sleep(period(time.Minute))
		})
	})
	shown := fetchMetrics()
	found, named := shown.count("podtriage_finding_pods{", "chatty-"), shown.count("podtriage_finding_pods{", "chatty-", loggedCause)
	// The calm day's findings take a few of the 5,000 that can be exported.
	if found < len(workloads)*97/100 || named == 0 {
		log.Panicf("%d of %d workloads have a finding, and %d the cause from their log", found, len(workloads), named)
	}
	report("  its logs", "%.1f requests and %.1f MB a second, %.0f millicores, %d of %d causes named after %.0fs",
		float64(c.kubelets.requests.Load()-requests)/took.Seconds(), float64(c.kubelets.bytes.Load()-bytes)/1e6/took.Seconds(),
		1000*float64(p.cpu()-cpu)/float64(took), named, found, took.Seconds())
}
