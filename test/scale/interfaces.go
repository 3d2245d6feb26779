package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"sigs.k8s.io/yaml"
)

// runCommand returns a command's time and peak memory. Exit code 1 is podtriage's for findings.
func runCommand(wantCode int, program string, args ...string) (took time.Duration, peakMiB int64) {
	command := exec.Command(program, args...)
	command.Stderr = os.Stderr
	took = timed(func() { _ = command.Run() })
	if code := command.ProcessState.ExitCode(); code != wantCode {
		log.Panicf("%s exits with %d", command, code)
	}
	return took, command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss / 1024
}

func timeCLI(c *cluster) {
	namespace, workload, _ := names(0)
	report("live explain, one workload", "%s", median(5, func() { runCommand(1, "bin/podtriage", "explain", "deploy/"+workload, "-n", namespace) }))
	report("explain -f, one workload", "%s", median(5, func() { runCommand(1, "bin/podtriage", "explain", "-f", "classify/testdata/recorded/oom.json") }))

	folder := must(os.MkdirTemp("", "dumps"))
	defer os.RemoveAll(folder)
	for _, format := range []string{"json", "yaml"} {
		path := filepath.Join(folder, "dump."+format)
		c.writeDump(path)
		took, peak := runCommand(1, "bin/podtriage", "explain", "-f", path)
		report("explain -f, all pods, "+format, "%s, peak %d MiB, for %d MB", took, peak, must(os.Stat(path)).Size()/1e6)
	}
	// jq would need more memory for the whole file than the API server leaves, so it gets the same items as a stream.
	path := filepath.Join(folder, "dump.jsonl")
	c.writeDump(path)
	took, _ := runCommand(0, "jq", "empty", path)
	report("jq on the same pods", "%s", took)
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
		if encoded[crashing] = string(must(json.MarshalIndent(pod, "        ", "    "))); format == ".yaml" {
			encoded[crashing] = string(must(yaml.Marshal([]any{pod})))
		}
	}
	for i := range c.pods {
		namespace, workload, name := names(i)
		must(out.WriteString(layout[min(i, 1)]))
		must(strings.NewReplacer("NAMESPACE", namespace, "WORKLOAD", workload, "PODNAME", name, "NODENAME", fmt.Sprint("node-", i%(c.pods/podsPerNode))).WriteString(out, encoded[crashesFromTheStart(i)]))
	}
	must(out.WriteString(layout[2]))
	check(out.Flush())
}

const prometheusAddress = "127.0.0.1:9090"

// timeMonitoring times the page, the rules and the panels while half of all workloads alert.
func timeMonitoring(c *cluster) {
	report("  its page", "%s with %d findings", median(5, func() { check(get(address+"/", io.Discard)) }), fetchMetrics().count("podtriage_finding_pods{"))
	folder := must(os.MkdirTemp("", "prometheus"))
	defer os.RemoveAll(folder)
	config := fmt.Sprintf(`{global: {scrape_interval: 15s}, rule_files: [%q], scrape_configs: [{job_name: podtriage, honor_labels: true, static_configs: [{targets: [%q]}]}]}`,
		must(filepath.Abs("alerts/rules.yaml")), address)
	check(os.WriteFile(folder+"/config.yaml", []byte(config), 0o600))
	program := ".tools/prometheus"
	if *quick {
		program = "prometheus"
	}
	server := start(program, "--config.file="+folder+"/config.yaml", "--storage.tsdb.path="+folder, "--web.listen-address="+prometheusAddress)
	defer server.stop()
	firing := func() (alerts int) {
		var reply struct {
			Data struct{ Result []struct{ Value [2]any } }
		}
		if prometheusAPI("query", url.Values{"query": {`count(ALERTS{cause="oom_killed"})`}}, &reply) == nil && len(reply.Data.Result) == 1 {
			alerts = must(strconv.Atoi(reply.Data.Result[0].Value[1].(string)))
		}
		return alerts
	}
	await("the alerts to fire", func() bool { return firing() >= c.pods/podsPerWorkload*49/100 })
	time.Sleep(period(45 * time.Second))

	type rule struct {
		Type           string
		EvaluationTime float64
	}
	var loaded struct {
		Data struct{ Groups []struct{ Rules []rule } }
	}
	check(prometheusAPI("rules", nil, &loaded))
	seconds := map[string]float64{}
	for _, group := range loaded.Data.Groups {
		for _, r := range group.Rules {
			seconds[r.Type] += r.EvaluationTime
		}
	}
	report("  one evaluation of all rules", "%.2fs recording and %.2fs alerting, with %d alerts firing", seconds["recording"], seconds["alerting"], firing())
	timePanels()
}

func prometheusAPI(path string, params url.Values, reply any) error {
	var body metrics
	if err := get(prometheusAddress+"/api/v1/"+path+"?"+params.Encode(), &body); err != nil || reply == nil {
		return err
	}
	return json.Unmarshal(body.Bytes(), reply)
}

func timePanels() {
	fill := strings.NewReplacer("$cluster", ".*", "$namespace", ".*", "$workload", ".*", "$pool", ".*", "$__range", "1h").Replace
	var slowest time.Duration
	var slowestTitle string
	for _, file := range must(filepath.Glob("dashboards/*.json")) {
		var board struct {
			Panels []struct {
				Title   string
				Targets []struct {
					Expr  string
					Range bool
				}
			}
		}
		check(json.Unmarshal(must(os.ReadFile(file)), &board))
		for _, panel := range board.Panels {
			path, params, now := "query", url.Values{"query": {fill(panel.Targets[0].Expr)}}, time.Now().Unix()
			if panel.Targets[0].Range {
				path, params["start"], params["end"], params["step"] = "query_range", []string{fmt.Sprint(now - 3600)}, []string{fmt.Sprint(now)}, []string{"60"}
			}
			if took := median(3, func() { check(prometheusAPI(path, params, nil)) }); took > slowest {
				slowest, slowestTitle = took, panel.Title
			}
		}
	}
	report("  slowest panel query", "%s (%s)", slowest, slowestTitle)
}
