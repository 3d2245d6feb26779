// Package dashboards generates the Grafana dashboards. They use only core panels, and their queries carry all text.
package dashboards

import (
	"fmt"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/table"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
)

// All returns the dashboards by file name.
func All() (map[string]dashboard.Dashboard, error) {
	built := map[string]dashboard.Dashboard{}
	for name, builder := range map[string]*dashboard.DashboardBuilder{"triage": triage(), "workload": workload(), "capacity": capacity()} {
		board, err := builder.Uid("podtriage-" + name).Build()
		if err != nil {
			return nil, fmt.Errorf("building the %s dashboard: %w", name, err)
		}
		for i, panel := range board.Panels {
			panel.Panel.Id = new(uint32(i + 1))
		}
		built[name+".json"] = board
	}
	return built, nil
}

var datasource = common.DataSourceRef{Type: new("prometheus"), Uid: new("${datasource}")}

// expand fills in the selectors and label lists that queries share.
var expand = strings.NewReplacer(
	"IN_CLUSTER", `cluster=~"$cluster"`,
	"IN_SCOPE", `cluster=~"$cluster", namespace=~"$namespace"`,
	"IN_WORKLOAD", `cluster=~"$cluster", namespace=~"$namespace", workload=~"$workload"`,
	"IN_POOL", `cluster=~"$cluster", pool=~"$pool"`,
	"FINDING", "cluster, namespace, workload_kind, workload, cause",
).Replace

func board(title, description, from string) *dashboard.DashboardBuilder {
	return dashboard.NewDashboardBuilder("podtriage / "+title).Description(description).Tags([]string{"podtriage"}).
		Time(from, "now").Refresh("30s").Tooltip(dashboard.DashboardCursorSyncCrosshair).
		Link(dashboard.NewDashboardLinkBuilder("podtriage").Type(dashboard.DashboardLinkTypeDashboards).Tags([]string{"podtriage"}).IncludeVars(true).KeepTime(true)).
		WithVariable(dashboard.NewDatasourceVariableBuilder("datasource").Label("Data source").Type("prometheus")).
		WithVariable(variable("cluster", "podtriage_ready")).
		WithVariable(variable("namespace", `{__name__=~"podtriage_finding_pods|podtriage_container_restarts_total|podtriage_claims|podtriage_quota_used_ratio", IN_CLUSTER}`))
}

// variable's All also matches a missing label, as in a single cluster or on a node's finding.
func variable(label, series string) *dashboard.QueryVariableBuilder {
	all := dashboard.VariableOption{Text: dashboard.StringOrArrayOfString{String: new("All")}, Value: dashboard.StringOrArrayOfString{String: new("$__all")}}
	return dashboard.NewQueryVariableBuilder(label).Label(strings.ToUpper(label[:1]) + label[1:]).Datasource(datasource).
		Query(dashboard.StringOrMap{String: new(expand("label_values(" + series + ", " + label + ")"))}).
		Refresh(dashboard.VariableRefreshOnTimeRangeChanged).Sort(dashboard.VariableSortAlphabeticalAsc).
		Multi(true).IncludeAll(true).AllValue(".*").Current(all)
}

func query(expr string) *prometheus.DataqueryBuilder {
	return prometheus.NewDataqueryBuilder().RefId("A").Datasource(datasource).Expr(expand(expr))
}

// number is green at zero, and otherwise has the given colour.
func number(title, expr, color string) *stat.PanelBuilder {
	steps := []dashboard.Threshold{{Color: "green"}, {Value: new(1.0), Color: color}}
	return stat.NewPanelBuilder().Title(title).Datasource(datasource).Span(6).Height(4).NoValue("no data").GraphMode(common.BigValueGraphModeNone).
		ReduceOptions(common.NewReduceDataOptionsBuilder().Calcs([]string{"lastNotNull"})).
		Thresholds(dashboard.NewThresholdsConfigBuilder().Mode(dashboard.ThresholdsModeAbsolute).Steps(steps)).
		WithTarget(query(expr).Instant())
}

// graph limits its points, since adding up thousands of series at every pixel takes seconds.
func graph(title, unit, expr, legend string) *timeseries.PanelBuilder {
	return timeseries.NewPanelBuilder().Title(title).Datasource(datasource).Span(12).Height(8).Unit(unit).Min(0).MaxDataPoints(180).
		Legend(common.NewVizLegendOptionsBuilder().ShowLegend(true).DisplayMode(common.LegendDisplayModeList).Placement(common.LegendPlacementBottom)).
		WithTarget(query(expr).Range().LegendFormat(legend))
}

// value is a table's column for the sample.
type value struct{ title, unit string }

// rows shows the labels of an instant query as columns, in the order given, and its sample as one more.
func rows(title, expr string, sample value, labels ...string) *table.PanelBuilder {
	order := map[string]int{}
	for i, label := range labels {
		order[label] = i
	}
	panel := table.NewPanelBuilder().Title(title).Datasource(datasource).Span(24).Height(9).Filterable(true).Inspect(true).ShowHeader(true).
		WithTarget(query(expr).Instant().Format(prometheus.PromQueryFormatTable)).
		WithTransformation(dashboard.DataTransformerConfig{Id: "organize", Options: map[string]any{
			"excludeByName": map[string]bool{"Time": true, "Value": sample.title == ""},
			"indexByName":   order,
			"renameByName":  map[string]string{"Value": sample.title},
		}}).
		OverrideByRegexp("description|remediation", []dashboard.DynamicConfigValue{
			{Id: "custom.minWidth", Value: 420}, {Id: "custom.cellOptions", Value: map[string]any{"type": "auto", "wrapText": true}},
		})
	if _, linked := order["workload"]; linked {
		panel.OverrideByName("workload", []dashboard.DynamicConfigValue{{Id: "links", Value: []map[string]string{{
			"title": "This workload",
			"url": "/d/podtriage-workload?${datasource:queryparam}&${cluster:queryparam}&${__url_time_range}" +
				"&var-namespace=${__data.fields.namespace:percentencode}&var-workload=${__data.fields.workload:percentencode}",
		}}}})
	}
	if sample.title == "" {
		return panel
	}
	return panel.OverrideByName(sample.title, []dashboard.DynamicConfigValue{{Id: "unit", Value: sample.unit}}).
		SortBy([]cog.Builder[common.TableSortByFieldState]{common.NewTableSortByFieldStateBuilder().DisplayName(sample.title).Desc(true)})
}

// openFindings lists findings with their age, severity and text. Severity is empty until a finding alerts.
func openFindings(title, selector string) *table.PanelBuilder {
	expr := strings.ReplaceAll(`(time() - min by (FINDING) (podtriage_finding_since_timestamp_seconds{SELECTOR}))
* on (FINDING) group_left (description, remediation) topk by (FINDING) (1, podtriage_finding_info{SELECTOR})
* on (FINDING) group_left (severity, blocked_by) (
  topk by (FINDING) (1, podtriage_finding_alert_level{SELECTOR}) ^ 0
  or on (FINDING) topk by (FINDING) (1, podtriage_finding_pods{SELECTOR}) ^ 0
)`, "SELECTOR", selector)
	return rows(title, expr, value{"for", "dtdurations"}, "severity", "namespace", "workload_kind", "workload", "cause", "Value", "description", "remediation", "blocked_by").
		Height(14).NoValue("-")
}

// increaseBy takes the maximum across exporter replicas, each of which counts every one.
func increaseBy(metric, labels, selector, window string) string {
	return fmt.Sprintf("round(max by (cluster, namespace, workload_kind, workload, container, %s) (increase(%s{%s}[%s]))) > 0", labels, metric, selector, window)
}
