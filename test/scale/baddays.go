package main

import (
	"cmp"
	"fmt"
	"io"
	"log"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	etcd "go.etcd.io/etcd/client/v3"
	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// badDay runs a storm, and meanwhile keeps timing scrapes and how long a new fault takes from the API to /metrics.
func (c *cluster) badDay(name string, p *process, fault func(*core.Pod) *core.Pod, storm func()) {
	over := make(chan struct{})
	go func() {
		defer close(over)
		storm()
	}()
	var scrapes, delays []time.Duration
	for stormy := true; stormy; {
		select {
		case <-over:
			stormy = false
		case <-time.After(period(4 * time.Second)):
		}
		scrapes, delays = append(scrapes, timed(scrape)), append(delays, c.canary(fault))
	}
	slices.Sort(scrapes)
	report(name, "peak %d MiB, scrape median %s and worst %s, new fault shown within %.1fs (worst of %d)",
		p.peakMiB(), scrapes[len(scrapes)/2], scrapes[len(scrapes)-1], slices.Max(delays).Seconds(), len(delays))
}

// canary is timed from when the API server's own cache has the fault, since no watcher can know of it sooner.
func (c *cluster) canary(fault func(*core.Pod) *core.Pod) time.Duration {
	b, name := c.batch(), fmt.Sprint("canary-", time.Now().UnixNano())
	b.put("pods", fault(c.podOf(name, 0)), "canary", name)
	b.flush()
	defer c.remove("pods", "canary")
	await("the API server to have the canary", func() bool {
		list, err := c.api.Pods("canary").List(ctx, meta.ListOptions{ResourceVersion: "0"})
		return err == nil && slices.ContainsFunc(list.Items, func(pod core.Pod) bool { return pod.Name == name })
	})
	return await("the canary to show", func() bool {
		time.Sleep(300 * time.Millisecond)
		return fetchMetrics().count("podtriage_finding_pods{", name) == 1
	})
}

// halfCrash sends the news as kubelets do, through the API server and as fast as it takes it.
func halfCrash(c *cluster) {
	p := startPodtriage()
	defer p.stop()
	const unlimited = 1e6
	var took time.Duration
	c.badDay("half of all pods crash", p, crash, func() {
		b := c.batch()
		took = timed(func() {
			paced(c.pods, 2*cmp.Or(*stormRate, unlimited), func(i int) {
				// Whole rounds of namespaces alternate, so that every namespace is hit.
				if workload := i / podsPerWorkload; (workload+workload/namespaces)%2 == 0 {
					namespace, workload, name := names(i)
					b.putStatus(crash(c.podOf(workload, i)), namespace, name)
				}
			})
			b.flush()
		})
		c.settle()
	})
	report("  its writes", "%.0f a second", float64(c.pods/2)/took.Seconds())
	timeMonitoring(c)
	report("  and while monitored", "peak %d MiB", p.peakMiB())
}

func unschedulable(cpu int) func(*core.Pod) *core.Pod {
	return func(pod *core.Pod) *core.Pod {
		pod.Spec.NodeName, pod.Spec.NodeSelector = "", map[string]string{"kubernetes.io/os": "linux"}
		pod.Spec.Containers[0].Resources.Requests[core.ResourceCPU] = *resource.NewMilliQuantity(int64(cpu), resource.DecimalSI)
		pod.Status = core.PodStatus{Phase: core.PodPending, Conditions: []core.PodCondition{{
			Type: core.PodScheduled, Status: core.ConditionFalse, Reason: core.PodReasonUnschedulable, LastTransitionTime: meta.Now(),
			Message: "0/1 nodes are available: 1 Insufficient cpu.",
		}}}
		return pod
	}
}

func unschedulablePods(c *cluster) {
	p := startPodtriage()
	defer p.stop()
	shapes := c.scaled(500)
	c.badDay("unschedulable pods", p, unschedulable(7000), func() {
		b := c.batch()
		for i := range c.scaled(20_000) {
			workload := fmt.Sprint("batch-", i%shapes)
			b.put("pods", unschedulable(4000+i%shapes)(c.podOf(workload, 0)), "batch", fmt.Sprint(workload, "-", i))
		}
		b.flush()
		// Placement keeps changing, so fit must keep being redone.
		for range int(period(45 * time.Second).Seconds()) {
			b.put("pods", c.podOf("mover", int(time.Now().Unix())), "batch", "mover")
			b.flush()
			time.Sleep(time.Second)
		}
	})
	if found := fetchMetrics().count("podtriage_finding_info{", `namespace="batch"`, "short"); found != shapes {
		log.Panicf("%d of %d shapes have their shortfall", found, shapes)
	}
	const withPicture = "/finding?namespace=batch&kind=Deployment&workload=batch-0"
	report("  a finding's page", "%s", median(3, func() { check(get(address+withPicture, io.Discard)) }))
	report("  explain --exporter of one", "%s", median(5, func() {
		runCommand(1, "bin/podtriage", "explain", "pod/batch-0-0", "-n", "batch", "--exporter", "http://"+address)
	}))
	// A shortfall needs the requests on every node, and so every pod.
	took, peak := runCommand(1, "bin/podtriage", "explain", "pod/batch-0-0", "-n", "batch")
	report("  live explain of one", "%s, peak %d MiB", took, peak)
	c.remove("pods", "batch")
	c.settle()
}

func eventStorm(c *cluster) {
	b := c.batch()
	write := func(i int) {
		namespace, _, pod := names(i * 7919 % c.pods)
		reason := []string{"Unhealthy", "Unhealthy", "FailedMount", "DNSConfigForming", "BackOff"}[i/c.pods%5]
		b.put("events", &core.Event{
			TypeMeta:       meta.TypeMeta{Kind: "Event", APIVersion: "v1"},
			InvolvedObject: core.ObjectReference{Kind: "Pod", Namespace: namespace, Name: pod, UID: uid(pod), FieldPath: "spec.containers{app}"},
			Type:           core.EventTypeWarning, Reason: reason, Count: 1, FirstTimestamp: meta.Now(), LastTimestamp: meta.Now(),
			Message: fmt.Sprintf(`Readiness probe failed: Get "http://192.0.2.%d:%d/healthz": context deadline exceeded (Client.Timeout exceeded while awaiting headers)`, i%250, i%9000),
		}, namespace, fmt.Sprint(pod, ".", i))
	}
	stored := c.scaled(500_000)
	for i := range stored {
		write(i)
	}
	b.flush()
	p := startPodtriage()
	defer p.stop()
	before := p.cpu()
	took := timed(func() {
		c.badDay("event storm", p, crash, func() { paced(1000*int(period(time.Minute).Seconds()), 1000, func(i int) { write(stored + i) }) })
	})
	report("  its start and CPU", "ready %.1fs, then %.0f millicores", p.ready.Seconds(), 1000*float64(p.cpu()-before)/float64(took))
	// Events have no cache in the API server, so they can go in one transaction.
	must(c.etcd.Delete(ctx, "/registry/events/", etcd.WithPrefix()))
}

// forcedRelist restarts the API server, whose new cache cannot resume any watch. podtriage never needs streaming lists.
func forcedRelist(c *cluster) {
	p := startPodtriage()
	defer p.stop()
	controlAPIServer("stop")
	// A write that the old watch never saw.
	b := c.batch()
	namespace, workload, name := names(c.pods - 1)
	b.put("pods", c.podOf(workload, c.pods-1), namespace, name)
	b.flush()
	var starting sync.WaitGroup
	var started atomic.Bool
	defer starting.Wait()
	starting.Go(func() {
		controlAPIServer("start")
		started.Store(true)
	})
	podsAre := func(state string) bool {
		return fetchMetrics().count("podtriage_watch_state{", `kind="Pod"`, state) == 1
	}
	// A small cluster is listed again between two looks.
	await("the relist to begin", func() bool { return podsAre("listing") || *quick && started.Load() && podsAre("current") })
	c.badDay("forced relist", p, crash, func() {
		await("the relist to end", func() bool {
			time.Sleep(time.Second)
			return podsAre("current")
		})
	})
}

// ciWrites is a second's creations and deletions, more than the API server accepts on two cores.
const ciWrites = 400

func ciNamespace(c *cluster) {
	p := startPodtriage()
	defer p.stop()
	alive := c.scaled(500)
	mostSeries := 0
	c.badDay("CI namespace", p, crash, func() {
		b := c.batch()
		// Each pod has a name of its own, with no generateName to fold by.
		paced(c.scaled(50_000)+alive, cmp.Or(*stormRate, ciWrites)/2, func(i int) {
			if i >= alive {
				b.add(etcd.OpDelete(key("pods", "ci", fmt.Sprint("step-", i-alive))))
			}
			if i%1000 == 0 {
				mostSeries = max(mostSeries, fetchMetrics().count(`namespace="ci"`))
			}
			if i < c.scaled(50_000) {
				b.put("pods", finished(c.podOf("step", i), i%10 == 0, int32(1+i%7)), "ci", fmt.Sprint("step-", i))
			}
		})
		b.flush()
		c.settle()
	})
	mostSeries = max(mostSeries, fetchMetrics().count(`namespace="ci"`))
	if mostSeries == 0 || mostSeries >= 100 {
		log.Panicf("the CI namespace has %d series", mostSeries)
	}
	report("  its series", "at most %d", mostSeries)
}

func finished(pod *core.Pod, failed bool, code int32) *core.Pod {
	pod.OwnerReferences, pod.GenerateName, pod.Spec.RestartPolicy, pod.Status.Phase = nil, "", core.RestartPolicyNever, core.PodFailed
	if !failed {
		pod.Status.Phase, code = core.PodSucceeded, 0
	}
	for i := range pod.Status.ContainerStatuses {
		pod.Status.ContainerStatuses[i].State = core.ContainerState{Terminated: &core.ContainerStateTerminated{ExitCode: code, Reason: "Error", FinishedAt: meta.Now()}}
	}
	return pod
}
