package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"
)

const (
	prometheusAddress = "127.0.0.1:9090"
	scrapeInterval    = 15 * time.Second
)

// timeMonitoring times the page, the rules and the panels while half of all workloads alert, as if they had for hours.
func timeMonitoring(c *cluster) {
	report("  its page", "%s with %d findings", median(5, func() { check(get(address+"/", io.Discard)) }), fetchMetrics().count("podtriage_finding_pods{"))
	folder := must(os.MkdirTemp("", "prometheus"))
	defer os.RemoveAll(folder)
	config, program := folder+"/config.yaml", ".tools/prometheus"
	if *quick {
		program = "prometheus"
	}
	// It must scrape nothing at first, or it would refuse the older samples.
	check(os.WriteFile(config, nil, 0o600))
	server := start(program, "--config.file="+config, "--storage.tsdb.path="+folder, "--web.listen-address="+prometheusAddress, "--web.enable-remote-write-receiver")
	defer server.stop()
	await("Prometheus to be ready", func() bool { return get(prometheusAddress+"/-/ready", io.Discard) == nil })
	workloads := c.pods / podsPerWorkload
	await("the findings to wait out", func() bool { return fetchMetrics().count("podtriage_finding_alert_level{") >= workloads*49/100 })
	// The API server's garbage collection would take both cores. podtriage keeps its findings without it.
	controlAPIServer("stop")
	writeHistory(fetchMetrics())
	server.awaitIdle()

	check(os.WriteFile(config, fmt.Appendf(nil,
		`{global: {scrape_interval: %s}, rule_files: [%q], scrape_configs: [{job_name: podtriage, honor_labels: true, static_configs: [{targets: [%q]}]}]}`,
		scrapeInterval, must(filepath.Abs("alerts/rules.yaml")), address), 0o600))
	check(server.Process.Signal(syscall.SIGHUP))
	await("the alerts to fire", func() bool { return firing() >= workloads*49/100 })
	timeRules()
	timePanels()
}

func firing() (alerts int) {
	var reply struct {
		Data struct{ Result []struct{ Value [2]any } }
	}
	if prometheusAPI("query", url.Values{"query": {`count(ALERTS{cause="oom_killed"})`}}, &reply) == nil && len(reply.Data.Result) == 1 {
		alerts = must(strconv.Atoi(reply.Data.Result[0].Value[1].(string)))
	}
	return alerts
}

// timeRules reports the median of five evaluations, by Prometheus' own clock.
func timeRules() {
	type rule struct {
		Name, Type, LastError string
		EvaluationTime        float64
	}
	var evaluations []map[string]float64
	for range 5 {
		time.Sleep(period(scrapeInterval))
		var loaded struct {
			Data struct{ Groups []struct{ Rules []rule } }
		}
		check(prometheusAPI("rules", url.Values{"exclude_alerts": {"true"}}, &loaded))
		seconds := map[string]float64{}
		for _, group := range loaded.Data.Groups {
			for _, r := range group.Rules {
				if r.LastError != "" {
					log.Panicf("rule %s fails: %s", r.Name, r.LastError)
				}
				seconds[r.Type] += r.EvaluationTime
				seconds["all"] += r.EvaluationTime
			}
		}
		evaluations = append(evaluations, seconds)
	}
	slices.SortFunc(evaluations, func(a, b map[string]float64) int { return cmp.Compare(a["all"], b["all"]) })
	middle := evaluations[len(evaluations)/2]
	report("  one evaluation of all rules", "%.2fs recording and %.2fs alerting, with %d alerts firing", middle["recording"], middle["alerting"], firing())
}

func prometheusAPI(path string, params url.Values, reply any) error {
	var body metrics
	if err := get(prometheusAddress+"/api/v1/"+path+"?"+params.Encode(), &body); err != nil || reply == nil {
		return err
	}
	return json.Unmarshal(body.Bytes(), reply)
}
