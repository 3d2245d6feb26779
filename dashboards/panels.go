// Package dashboards generates the Grafana dashboards. They use only core panels, and their queries carry all text.
package dashboards

import (
	"fmt"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
)

// All returns the dashboards by file name.
func All() (map[string]dashboard.Dashboard, error) {
	built := map[string]dashboard.Dashboard{}
	builders := map[string]*dashboard.DashboardBuilder{"triage": triage(), "workload": workload(), "capacity": capacity(), "review": review()}
	for name, builder := range builders {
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
		WithVariable(addressVariable()).
		WithVariable(variable("cluster", "podtriage_ready")).
		WithVariable(variable("namespace", `{__name__=~"podtriage_finding_pods|podtriage_container_restarts_total|podtriage_claims|podtriage_quota_used_ratio", IN_CLUSTER}`))
}

// addressVariable is where the tables link to. The chart replaces its default, which suits a port-forward.
func addressVariable() *dashboard.TextBoxVariableBuilder {
	address := dashboard.StringOrArrayOfString{String: new("http://localhost:9867")}
	return dashboard.NewTextBoxVariableBuilder("podtriage").Label("podtriage's address").
		DefaultValue(dashboard.StringOrMap{String: address.String}).Current(dashboard.VariableOption{Text: address, Value: address})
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

func stacked() *common.StackingConfigBuilder {
	return common.NewStackingConfigBuilder().Mode(common.StackingModeNormal)
}

// colours gives each value a text and a colour.
func colours(byValue map[string][2]string) []dashboard.ValueMapping {
	options := map[string]dashboard.ValueMappingResult{}
	for value, shown := range byValue {
		options[value] = dashboard.ValueMappingResult{Text: new(shown[0]), Color: new(shown[1])}
	}
	return []dashboard.ValueMapping{{ValueMap: &dashboard.ValueMap{Type: dashboard.MappingTypeValueToText, Options: options}}}
}

// increaseBy takes the maximum across exporter replicas, each of which counts every one.
func increaseBy(metric, labels string) string {
	return fmt.Sprintf("round(max by (cluster, namespace, workload_kind, workload, container, %s) (increase(%s{IN_WORKLOAD}[$__range]))) > 0", labels, metric)
}
