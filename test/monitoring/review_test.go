//go:build e2e

package monitoring

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/podtriage/podtriage/test/harness"
)

// panelQuery returns a panel's query as Grafana would send it, with every variable at All.
func panelQuery(t *testing.T, dashboard, title string) string {
	var board struct {
		Panels []struct {
			Title   string
			Targets []struct{ Expr string }
		}
	}
	harness.Check(t, json.Unmarshal(harness.Must(os.ReadFile(harness.Path(t, "dashboards/"+dashboard+".json")))(t), &board))
	for _, panel := range board.Panels {
		if panel.Title == title {
			fill := strings.NewReplacer("$cluster", ".*", "$namespace", ".*", "$workload", ".*", "$__range", "24h", "$__rate_interval", "10m")
			return fill.Replace(panel.Targets[0].Expr)
		}
	}
	t.Fatalf("%s has no panel %q", dashboard, title)
	return ""
}

// within is 1 if a query gives about that value. increase() adds a little at the ends of a series.
func within(query string, low, high int) string {
	return fmt.Sprintf("count((%s) >= %d <= %d)", query, low, high)
}

// Two replicas count a workload's two incidents. Both are replaced, and the new ones count a third.
func TestEachPageCountsOnceAcrossReplicasAndRestarts(t *testing.T) {
	var series []string
	for instance, isOld := range map[string]bool{"a": true, "b": true, "c": false, "d": false} {
		counter := func(name string, step int) []string {
			values := fmt.Sprintf("_x200 0x9 %dx59 stale", step)
			if isOld {
				values = fmt.Sprintf("0x9 %dx29 %dx59 stale", step, 2*step)
			}
			return []string{fmt.Sprintf(`podtriage_%s_total{%s, cause="oom_killed", instance=%q}`, name, web, instance), values}
		}
		ready := "_x150 1x150"
		if isOld {
			ready = "1x149 stale"
		}
		series = append(series, fmt.Sprintf(`podtriage_ready{job="podtriage", instance=%q}`, instance), ready)
		for name, step := range map[string]int{"pages": 1, "incidents": 1, "recoveries": 1, "recovery_seconds": 600, "down_seconds": 300} {
			series = append(series, counter(name, step)...)
		}
	}
	test := given(series...).expect("5h", within(panelQuery(t, "triage", "Would have paged this week"), 3, 3), "{}")
	for title, want := range map[string][2]int{
		"Incidents": {3, 3}, "Pages": {3, 3}, "Sick most often": {3, 3},
		"Time down, all workloads added up": {900, 920}, "Down for longest": {900, 920},
		"Mean time to recover": {600, 610}, "Time to recover, by cause": {600, 610},
	} {
		test.expect("5h", within(panelQuery(t, "review", title), want[0], want[1]), "{}")
	}
	test.run(t)
}

func TestTheTimelineNamesEachRowAfterItsRoot(t *testing.T) {
	alert := func(namespace, kind, name, cause, blockedBy string) []string {
		id := fmt.Sprintf(`cluster="eu", namespace=%q, workload_kind=%q, workload=%q, cause=%q`, namespace, kind, name, cause)
		// The level of a victim that is not muted has no blocked_by.
		return []string{
			`podtriage_finding_alert_level{severity="critical", ` + id + `}`, "3x2 stale",
			fmt.Sprintf(`podtriage_finding_pods{blocked_by=%q, %s}`, blockedBy, id), "2x2 stale",
		}
	}
	var series []string
	for _, each := range [][]string{
		alert("shop", "StatefulSet", "db", "oom_killed", ""), alert("blog", "Deployment", "api", "dependency_down", "shop/StatefulSet/db"),
		alert("", "Node", "n1", "node_not_ready", ""),
	} {
		series = append(series, each...)
	}
	// They ended before this point of the graph, and after the one before it.
	given(series...).expect("9m", "("+panelQuery(t, "review", "Incidents, each root above its victims")+") / 3",
		`{row="eu shop/StatefulSet/db oom_killed"}`, `{row="eu shop/StatefulSet/db └ blog/Deployment/api dependency_down"}`,
		`{row="eu Node/n1 node_not_ready"}`).run(t)
}

func TestTheGraphCountsEachRestartOnce(t *testing.T) {
	restarts := func(instance string) string {
		return fmt.Sprintf(`podtriage_container_restarts_total{%s, container="app", cause="oom_killed", instance=%q}`, web, instance)
	}
	// One replica sees each restart a minute after the other, which starts again from 0 before the third.
	given(restarts("a"), "0 1 1 2 0 0 1 1", restarts("b"), "0 0 1 1 2 2 2 3").
		expect("7m", within(panelQuery(t, "workload", "Restarts over time, by cause"), 3, 3), "{}").run(t)
}

func TestTablesRankTheWorstFirst(t *testing.T) {
	finding := func(workload, more string) []string {
		id := fmt.Sprintf(`namespace="shop", workload=%q, cause="oom_killed"`, workload)
		series := []string{"podtriage_finding_since_timestamp_seconds{" + id + "}", "0x2", "podtriage_finding_info{" + id + "}", "1x2", "podtriage_finding_pods{" + id + "}", "1x2"}
		if more != "" {
			series = append(series, "podtriage_finding_alert_level{"+id+", "+more+"}", "1x2")
		}
		return series
	}
	var series []string
	for workload, more := range map[string]string{
		"root": `severity="critical"`, "victim": `severity="critical", blocked_by="x"`, "ticket": `severity="warning"`, "risk": `severity="info"`, "young": "",
	} {
		series = append(series, finding(workload, more)...)
	}
	given(series...).expect("1m", "count by (workload, rank) ("+panelQuery(t, "triage", "Broken now")+")",
		`{workload="root", rank="0"}`, `{workload="victim", rank="0x"}`, `{workload="ticket", rank="1"}`, `{workload="risk", rank="2"}`, `{workload="young", rank="3"}`).run(t)
}
