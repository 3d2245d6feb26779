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
	"runtime/debug"
	"slices"
	"strconv"
	"time"
)

const (
	prometheusAddress = "127.0.0.1:9090"
	scrapeInterval    = 15 * time.Second
)

// timeMonitoring times the page, the rules and the panels while half of all workloads alert, as if they had for hours.
func timeMonitoring(c *cluster) {
	report("  its page", "%s with %d findings", median(5, func() { check(get(address+"/", io.Discard)) }), fetchMetrics().count("podtriage_finding_pods{"))
	alerts := c.pods / podsPerWorkload * 49 / 100
	await("the findings to wait out", func() bool { return fetchMetrics().count("podtriage_finding_alert_level{") >= alerts })
	// The API server's garbage collection would take both cores. podtriage keeps its findings without it.
	controlAPIServer("stop")

	folder := must(os.MkdirTemp("", "prometheus"))
	defer os.RemoveAll(folder)
	writeWeek(folder, address, c.scaled(openAtOnce))
	server := startPrometheus(folder, prometheusAddress, address)
	defer server.stop()
	await("the alerts to fire", func() bool { return server.firing() >= alerts })
	server.timeRules()
	server.timePanels()
}

func writeWeek(folder, exporter string, lanes int) {
	history := modelWeek(scrapeAsPrometheus(exporter), lanes)
	report("  a week of history", "%d series, written in %s", len(history), timed(func() { writeStorage(folder, history) }).Round(time.Second))
	debug.FreeOSMemory()
}

// prometheus is a running server that scrapes podtriage and evaluates the shipped rules.
type prometheus struct {
	*process
	address string
	started time.Time
}

func startPrometheus(folder, address, exporter string) *prometheus {
	config, program := folder+"/config.yaml", ".tools/prometheus"
	if *quick {
		program = "prometheus"
	}
	check(os.WriteFile(config, fmt.Appendf(nil,
		`{global: {scrape_interval: %s}, rule_files: [%q], scrape_configs: [{job_name: podtriage, honor_labels: true, static_configs: [{targets: [%q]}]}]}`,
		scrapeInterval, must(filepath.Abs("alerts/rules.yaml")), exporter), 0o600))
	server := start(program, "--config.file="+config, "--storage.tsdb.path="+folder, "--web.listen-address="+address)
	return &prometheus{process: server, address: address, started: time.Now()}
}

// firing counts the alerts on causes, but for those that only the history has.
func (p *prometheus) firing() (alerts int) {
	var reply struct {
		Data struct{ Result []struct{ Value [2]any } }
	}
	query := fmt.Sprintf(`count(timestamp(ALERTS{cause!=""}) > %d)`, p.started.Unix()+1)
	if p.ask("query", url.Values{"query": {query}}, &reply) == nil && len(reply.Data.Result) == 1 {
		alerts = must(strconv.Atoi(reply.Data.Result[0].Value[1].(string)))
	}
	return alerts
}

// timeRules reports the median of five evaluations, by Prometheus' own clock.
func (p *prometheus) timeRules() {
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
		check(p.ask("rules", url.Values{"exclude_alerts": {"true"}}, &loaded))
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
	report("  one evaluation of all rules", "%.2fs: %.2fs recording and %.2fs alerting, with %d alerts firing",
		middle["all"], middle["recording"], middle["alerting"], p.firing())
}

// ask calls Prometheus' API. With no place for the reply, it only reads it.
func (p *prometheus) ask(path string, params url.Values, reply any) error {
	var body metrics
	if err := get(p.address+"/api/v1/"+path+"?"+params.Encode(), &body); err != nil || reply == nil {
		return err
	}
	return json.Unmarshal(body.Bytes(), reply)
}
