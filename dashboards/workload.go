package dashboards

import (
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

// restartsByCause takes the maximum across exporter replicas, each of which counts every restart.
const restartsByCause = `sum by (cause) (max by (FINDING, container) (
  sum_over_time(podtriage:container_restarts:increase1m{IN_WORKLOAD}[$__rate_interval])
))`

func workload() *dashboard.DashboardBuilder {
	const restarts, exits = "podtriage_container_restarts_total", "podtriage_container_exits_total"
	return board("Workload", "One workload's causes over time, restarts and exit codes.", "now-6h").
		WithVariable(variable("workload", `{__name__=~"podtriage_finding_pods|podtriage_container_exits_total", IN_SCOPE}`)).
		WithPanel(openFindings("Open findings", "IN_WORKLOAD").Height(8)).
		WithPanel(graph("Pods affected, by cause", "short", `sum by (cause) (max by (FINDING) (podtriage_finding_pods{IN_WORKLOAD}))`, "{{cause}}")).
		WithPanel(graph("Restarts over time, by cause", "short", restartsByCause, "{{cause}}").
			MaxDataPoints(60).DrawStyle(common.GraphDrawStyleBars).FillOpacity(60).Stacking(stacked())).
		WithPanel(rows("Restarts", increaseBy(restarts, "cause"), value{"restarts", "short"}, "namespace", "workload_kind", "workload", "container", "cause").Span(12)).
		WithPanel(rows("Exit codes", increaseBy(exits, "code, reason"), value{"exits", "short"}, "namespace", "workload_kind", "workload", "container", "code", "reason").Span(12))
}
