package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

// runCommand returns a command's time and peak memory. Exit code 1 is podtriage's for findings.
func runCommand(wantCode int, program string, args ...string) (took time.Duration, peakMiB int) {
	p := &process{Cmd: exec.Command(program, args...)}
	p.Stderr = os.Stderr
	took = timed(func() {
		check(p.Start())
		exited := make(chan error)
		go func() { exited <- p.Wait() }()
		// The peak that wait4 reports would include ours from before the exec.
		for {
			select {
			case <-exited:
				return
			case <-time.After(50 * time.Millisecond):
				peakMiB = max(peakMiB, p.peakMiB())
			}
		}
	})
	if code := p.ProcessState.ExitCode(); code != wantCode {
		log.Panicf("%s exits with %d", p, code)
	}
	return took, peakMiB
}

func timeCLI(c *cluster) {
	namespace, workload, _ := names(0)
	report("live explain, one workload", "%s", median(5, func() { runCommand(1, "bin/podtriage", "explain", "deploy/"+workload, "-n", namespace) }))
	report("explain -f, one workload", "%s", median(5, func() { runCommand(1, "bin/podtriage", "explain", "-f", "classify/testdata/recorded/oom.json") }))

	folder := must(os.MkdirTemp("", "dumps"))
	defer os.RemoveAll(folder)
	chart := filepath.Join(folder, "chart.yaml")
	writeChart(chart)
	// No controller makes it here. Without it, the API server holds each dry run for over a second.
	must(c.api.ServiceAccounts(namespace).Create(ctx, &core.ServiceAccount{ObjectMeta: meta.ObjectMeta{Name: "default"}}, meta.CreateOptions{}))
	report("live check, 50 workloads", "%s", median(5, func() { runCommand(0, "bin/podtriage", "check", "-f", chart, "-n", namespace) }))
	for _, format := range []string{"json", "yaml"} {
		path := filepath.Join(folder, "dump."+format)
		c.writeDump(path)
		took, peak := runCommand(1, "bin/podtriage", "explain", "-f", path)
		report("explain -f, all pods, "+format, "%s, peak %d MiB, for %d MB", took, peak, must(os.Stat(path)).Size()/1e6)
	}
	timeArchive(c, folder)
	// jq would need more memory for the whole file than the API server leaves, so it gets the same items as a stream.
	path := filepath.Join(folder, "dump.jsonl")
	c.writeDump(path)
	took, _ := runCommand(0, "jq", "empty", path)
	report("jq on the same pods", "%s", took)
}

// writeChart writes 50 new Deployments that fit, each with a Service.
func writeChart(path string) {
	const pair = `---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: NAME}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: NAME}, spec: {replicas: 3, selector: {matchLabels: {app: NAME}},
  template: {metadata: {labels: {app: NAME}}, spec: {serviceAccountName: NAME, containers: [{name: app, image: registry.example.com/NAME:1,
    ports: [{containerPort: 8080}], resources: {requests: {cpu: 10m, memory: 16Mi}}}]}}}}
---
{apiVersion: v1, kind: Service, metadata: {name: NAME}, spec: {selector: {app: NAME}, ports: [{port: 80, targetPort: 8080}]}}
`
	var chart []byte
	for i := range 50 {
		chart = append(chart, strings.ReplaceAll(pair, "NAME", fmt.Sprint("new-", i))...)
	}
	check(os.WriteFile(path, chart, 0o600))
}

// writeDump writes the pods as kubectl would, without waiting for kubectl.
func (c *cluster) writeDump(path string) {
	file := must(os.Create(path))
	defer file.Close()
	out, format := bufio.NewWriter(file), filepath.Ext(path)
	layout := map[string][3]string{
		".json": {`{"apiVersion": "v1", "items": [`, ",\n", `], "kind": "List"}`}, ".jsonl": {"", "\n", ""}, ".yaml": {"apiVersion: v1\nitems:\n", "", "kind: List\n"},
	}[format]
	encoded := map[bool]string{}
	for _, crashing := range []bool{false, true} {
		pod := c.podOf("WORKLOAD", 0)
		if pod.ManagedFields, pod.Namespace, pod.Name, pod.UID, pod.Spec.NodeName = nil, "NAMESPACE", "PODNAME", "uid-PODNAME", "NODENAME"; crashing {
			crash(pod)
		}
		encoded[crashing] = string(must(json.MarshalIndent(pod, "        ", "    ")))
		if format == ".yaml" {
			encoded[crashing] = string(must(yaml.Marshal([]any{pod})))
		}
	}
	for i := range c.pods {
		namespace, workload, name := names(i)
		must(out.WriteString(layout[min(i, 1)]))
		must(strings.NewReplacer("NAMESPACE", namespace, "WORKLOAD", workload, "PODNAME", name, "NODENAME", fmt.Sprint("node-", i%c.nodes)).WriteString(out, encoded[crashesFromTheStart(i)]))
	}
	must(out.WriteString(layout[2]))
	check(out.Flush())
}
