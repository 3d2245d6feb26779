package dashboards

import (
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/statetimeline"
)

func review() *dashboard.DashboardBuilder {
	total := func(counter, by string) string { return counted(counter, by, "$__range") }
	// The counter itself rises all through an incident, and so has too many samples to read for a week.
	timeDown := func(by string) string {
		return acrossReplicas("sum_over_time(podtriage:down_seconds:increase1m{IN_SCOPE}[$__range])", by, "$__range")
	}
	timeToRecover := func(by string) string {
		return fmt.Sprintf("(%s)\n/ (%s)", total("podtriage_recovery_seconds_total", by), total("podtriage_recoveries_total", by))
	}
	// Zero only if podtriage was there to count.
	const orZero = ` or 0 * max(present_over_time(podtriage_ready{IN_CLUSTER}[$__range]))`
	const byWorkload = "cluster, namespace, workload_kind, workload"
	return board("Review", "What happened, in which order, to whom most often, and how long it took to fix.", "now-24h").Refresh("").
		WithPanel(number("Incidents", total("podtriage_incidents_total", "")+orZero, "orange")).
		WithPanel(number("Pages", total("podtriage_pages_total", "")+orZero, "red")).
		WithPanel(number("Time down, all workloads added up", timeDown("")+orZero, "orange").Unit("dtdurations")).
		WithPanel(number("Mean time to recover", timeToRecover(""), "blue").Unit("dtdurations")).
		WithPanel(incidentTimeline()).
		WithPanel(rows("Sick most often", "topk(20, "+total("podtriage_incidents_total", byWorkload)+")",
			value{"incidents", "short"}, "namespace", "workload_kind", "workload").Span(12)).
		WithPanel(rows("Down for longest", "topk(20, "+timeDown("FINDING")+")",
			value{"down", "dtdurations"}, "namespace", "workload_kind", "workload", "cause").Span(12)).
		WithPanel(graph("Causes over time", "short", "count by (cause) (max by (FINDING) ("+alerted+"))", "{{cause}}").MaxDataPoints(96).
			DrawStyle(common.GraphDrawStyleBars).FillOpacity(60).Stacking(stacked())).
		WithPanel(rows("Time to recover, by cause", timeToRecover("cause"), value{"mean", "dtdurations"}, "cause").Span(12).Height(8).
			Description("From the first failure to the fix, for incidents whose fix was proven, by their first cause."))
}

// alerted looks back over each step of a graph, so that an incident between two of its points still shows.
const alerted = `max_over_time(podtriage:finding_alert_level:max1m{IN_SCOPE}[$__rate_interval])`

// incidentTimeline names each row after its root, which makes Prometheus return a root's rows together.
// A cause sorts before "└", so the root comes first.
func incidentTimeline() *statetimeline.PanelBuilder {
	own := fmt.Sprintf(`label_join(%s, "row", "/", "namespace", "workload_kind", "workload")`, alerted)
	behindRoot := fmt.Sprintf(`label_join(%s, "row", " └ ", "blocked_by", "row")`, own)
	// A root is behind nothing, and a shared fault has no namespace.
	named := fmt.Sprintf(`label_replace(%s, "row", "$1", "row", " └ /?(.*)")`, behindRoot)
	expr := fmt.Sprintf(`max by (row) (label_join(%s, "row", " ", "cluster", "row", "cause"))`, named)
	return statetimeline.NewPanelBuilder().Title("Incidents, each root above its victims").Datasource(datasource).Span(24).Height(14).
		MaxDataPoints(144).PerPage(25).MergeValues(true).ShowValue(common.VisibilityModeNever).
		Mappings(colours(map[string][2]string{"2": {"warning", "orange"}, "3": {"critical", "red"}})).
		WithTarget(query(expr).Range().LegendFormat("{{row}}"))
}

// counted adds up a counter of incidents.
func counted(counter, by, window string) string {
	return acrossReplicas(fmt.Sprintf("increase(%s{IN_SCOPE}[%s])", counter, window), by, window)
}

// acrossReplicas adds up what was counted in a window. Every replica of the exporter counts each incident, and a replaced
// one begins anew, so the sum over all of them is divided by how many there usually are.
func acrossReplicas(counts, by, window string) string {
	return fmt.Sprintf(`round(sum by (%[2]s) (
  %[1]s
  / on (cluster, job) group_left () quantile_over_time(0.5, count by (cluster, job) (podtriage_ready{IN_CLUSTER})[%[3]s:1m])
)) > 0`, counts, by, window)
}
