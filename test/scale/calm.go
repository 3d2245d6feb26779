package main

import (
	"encoding/binary"
	"fmt"
	"io"
	"log"
	"os"
	"sync"
	"time"

	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// timeWire reads the four large kinds at once without decoding them, which no exporter can beat by much.
func timeWire(c *cluster) {
	workloads := c.pods / podsPerWorkload
	var reading sync.WaitGroup
	read := func() {
		for path, objects := range map[string]int{"/api/v1/pods": c.pods, "/api/v1/nodes": c.nodes, "/apis/apps/v1/deployments": workloads, "/apis/apps/v1/replicasets": workloads} {
			reading.Go(func() {
				stream := must(c.api.RESTClient().Get().AbsPath(path).Param("watch", "true").Param("resourceVersion", "0").Stream(ctx))
				defer stream.Close()
				for range objects {
					var size uint32
					check(binary.Read(stream, binary.BigEndian, &size))
					must(io.CopyN(io.Discard, stream, int64(size)))
				}
			})
		}
		reading.Wait()
	}
	// The first read can find the API server still collecting the garbage of the load.
	report("undecoded streams", "%s", min(timed(read), timed(read)))
}

func measureCalm(c *cluster) {
	p := startPodtriage()
	defer p.stop()
	awaitLogs()
	measure("podtriage", p, c.churn)
	c.checkCalmFindings()
}

// awaitLogs makes the first reads of logs part of the start. They come at a limited pace.
func awaitLogs() {
	await("the logs to be read", func() bool {
		time.Sleep(5 * time.Second)
		return fetchMetrics().count("podtriage_finding_pods{", `"app_error"`) == 0
	})
}

func (c *cluster) checkCalmFindings() {
	shown := fetchMetrics()
	found := shown.count("podtriage_finding_pods{", `"oom_killed"`) + shown.count("podtriage_finding_pods{", loggedCause)
	if all := shown.count("podtriage_finding_pods{", `"Deployment"`); found != c.crashingWorkloads() || all != found {
		log.Panicf("podtriage explains %d crashing workloads of %d, and has %d findings", found, c.crashingWorkloads(), all)
	}
	if found := shown.count("podtriage_node_usage_cpu_cores{"); found != c.nodes {
		log.Panicf("podtriage shows the usage of %d nodes of %d", found, c.nodes)
	}
}

// measurePeer limits kube-state-metrics to the kinds and metrics that the same job needs.
func measurePeer(c *cluster) {
	const needed = "kube_pod_(info|owner|status_phase|status_ready|status_unschedulable|status_reason)," +
		"kube_pod_(init_)?container_(status_(restarts_total|waiting_reason|last_terminated_reason|last_terminated_exitcode)|resource_(requests|limits))," +
		"kube_node_(status_(allocatable|condition)|spec_taint),kube_persistentvolumeclaim_(info|status_phase),kube_replicaset_owner,kube_deployment_status_condition," +
		"kube_service_info,kube_networkpolicy_spec_ingress_rules,kube_horizontalpodautoscaler_(info|status_condition)," +
		"kube_poddisruptionbudget_status_pod_disruptions_allowed"
	const kinds = "pods,nodes,persistentvolumeclaims,deployments,replicasets," +
		"services,networkpolicies,horizontalpodautoscalers,poddisruptionbudgets"
	p := start(".tools/ksm", "--kubeconfig", os.Getenv("KUBECONFIG"), "--host=127.0.0.1", "--port=9100", "--telemetry-host=127.0.0.1", "--telemetry-port=9101",
		"--resources="+kinds, "--metric-allowlist="+needed)
	defer p.stop()
	p.ready = await("the peer to listen", func() bool { return get(address+"/healthz", io.Discard) == nil }) + p.awaitIdle()
	measure("kube-state-metrics, tuned", p, c.churn)
	if found := fetchMetrics().count("kube_pod_info{"); found != c.pods {
		log.Panicf("the peer shows %d pods of %d", found, c.pods)
	}
}

// measure takes the same figures of either exporter, ending with a minute of churn and a scrape every 15 seconds.
func measure(name string, p *process, churn func(over time.Duration)) {
	syncCPU := p.cpu()
	scrapeTime, series := median(5, scrape), fetchMetrics().count()

	before, minute := p.cpu(), period(time.Minute)
	took := timed(func() {
		var running sync.WaitGroup
		defer running.Wait()
		running.Go(func() { churn(minute) })
		for range 4 {
			time.Sleep(minute/4 - timed(scrape))
		}
	})
	report(name, "ready %.1fs, CPU to sync %.1fs, under churn %.1f millicores for %.0fs, peak %d MiB, %d series, scrape %s",
		p.ready.Seconds(), syncCPU.Seconds(), 1000*float64(p.cpu()-before)/float64(took), took.Seconds(), p.peakMiB(), series, scrapeTime)
}

// churn updates 100 pods a second, and each node's usage twice. A fifth of the crashing workloads also fail again, as in a minute of back-off.
func (c *cluster) churn(over time.Duration) {
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() {
		for range 2 {
			c.writeUsage(over / 2)
		}
	})
	running.Go(func() { c.crashAgain(over) })
	// While the peer's scrape takes a core, updates without a bound would pile up in the API server until they time out.
	b := c.batch()
	paced(100*int(over.Seconds()), 100, func(i int) {
		b.writing.Go(func() error {
			namespace, _, name := names(i * 7919 % c.pods)
			patch := fmt.Appendf(nil, `{"metadata":{"annotations":{"touched":"%d"}}}`, time.Now().UnixNano())
			_, err := c.api.Pods(namespace).Patch(ctx, name, types.MergePatchType, patch, meta.PatchOptions{})
			return err
		})
	})
	b.flush()
}

func (c *cluster) crashAgain(over time.Duration) {
	var pods []int
	for i := range c.pods {
		if crashesFromTheStart(i) && i/podsPerWorkload/100%5 == 0 {
			pods = append(pods, i)
		}
	}
	spread(len(pods), over, func(i int) {
		namespace, _, name := names(pods[i])
		pod := must(c.api.Pods(namespace).Get(ctx, name, meta.GetOptions{}))
		status, now := &pod.Status.ContainerStatuses[0], meta.Now()
		status.RestartCount++
		status.LastTerminationState.Terminated.StartedAt, status.LastTerminationState.Terminated.FinishedAt = now, now
		// Without a version, it cannot conflict with another update.
		pod.ResourceVersion = ""
		must(c.api.Pods(namespace).UpdateStatus(ctx, pod, meta.UpdateOptions{}))
	})
}
