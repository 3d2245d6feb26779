// Package alerts generates the Prometheus rules and their runbooks from the cause catalogue.
package alerts

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"sigs.k8s.io/yaml"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/collector"
)

// Options adapt the rules to an installation.
type Options struct {
	// PodtriageURL and GrafanaURL are where people reach the two. Alerts get no link to one that is empty.
	PodtriageURL, GrafanaURL string
	// Waits and Severities override those of the General alerts, by name. The exporter applies those of causes.
	Waits      map[string]time.Duration
	Severities map[string]cause.Severity
}

// Rule is a Prometheus rule.
type Rule struct {
	Record      string            `json:"record,omitempty"`
	Alert       string            `json:"alert,omitempty"`
	Expr        string            `json:"expr"`
	For         string            `json:"for,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

// Group is a Prometheus rule group.
type Group struct {
	Name     string `json:"name"`
	Interval string `json:"interval"`
	Rules    []Rule `json:"rules"`
}

// expand fills in the label lists that the expressions share.
// A scrape that does not honor our labels moves namespace to exported_namespace, so the two always go together.
var expand = strings.NewReplacer(
	"INCIDENT", "cluster, job, namespace, exported_namespace, workload_kind, workload, cause",
	"WORKLOAD", "cluster, namespace, exported_namespace, workload_kind, workload",
	"NAMESPACE", "namespace, exported_namespace",
	"INSTALL", "cluster, job",
	"REPLICA", strings.Join(collector.TargetLabels, ", "),
).Replace

// namespaceText is the template for the namespace that an alert is about.
const namespaceText = `or $labels.exported_namespace $labels.namespace`

// The cost of these rules in a storm is the number of selectors and operators that see every finding, since PromQL cannot
// reuse a result. So each starts from the few exceptions where it can.

// levelRule gives one series per incident, whatever the number of exporters. It reads its own last result, so that an
// incident keeps the labels that it began with unless its severity rises, and stays open while no exporter can vouch for it.
// The half makes the last result win at the same severity.
const levelRule = `floor(topk by (INCIDENT) (1,
  0.5 + (podtriage:finding_alert:level unless on (INCIDENT) (` + ended + `
    or podtriage_finding_silenced
  ))
  or max without (REPLICA) (podtriage_finding_alert_level)
))
or on (job, WORKLOAD, severity) ` + overdueLevel

// ended selects the last results that are no longer held. One is held while any of these is true:
//   - the finding is still open;
//   - a restarted exporter has not yet seen the workload recover;
//   - no exporter has settled;
//   - it is the root of a victim that was held, which a restarted exporter may have too few victims to know.
const ended = `
    podtriage:finding_alert:level
    unless on (INCIDENT) podtriage_finding_pods
    unless on (job, WORKLOAD) podtriage_workload_unproven
    unless on (INSTALL) (present_over_time(podtriage_settled[6h]) unless on (INSTALL) podtriage_settled == 1)
    unless on (INSTALL, workload_kind, workload, cause, blocked_by) group without (blocked_by) (label_replace(
      label_replace(
        group by (INSTALL, cause, blocked_by) (podtriage:finding_alert:level{blocked_by!=""}),
        "workload_kind", "$1", "blocked_by", "([^/]+)/.+"
      ),
      "workload", "$1", "blocked_by", "[^/]+/(.+)"
    ))`

// downRule has a sample for each evaluation at which a workload was down. While no exporter can tell, it stays as it was.
// It looks back two evaluations for that, since a workload that flaps may have been up for a moment at the last one.
const downRule = `max by (job, WORKLOAD) (podtriage_workload_down_seconds)
or on (job, WORKLOAD) (
  last_over_time(podtriage:workload_down[40s])
  and on (INSTALL) present_over_time(podtriage_ready[10m])
  unless on (INSTALL) podtriage_ready == 1
)`

// overdueLevel pages for a workload that has been down for 5 minutes, or for 8 of 10, of which a restarted exporter has seen
// only a part. It counts evaluations, of 15 seconds each. The 5 may lie within 6, since vmalert stores its results late.
// An exporter that knows of nearly all that time is about to fire by itself, with a better cause.
// levelRule leaves it out if the workload has a critical alert, and otherwise holds it from there.
const overdueLevel = `label_replace(label_replace(label_replace(
  3 * topk by (job, WORKLOAD) (1, max without (REPLICA) (podtriage_workload_down_seconds)) ^ 0
  and on (job, WORKLOAD) podtriage_workload_unproven
  and on (job, WORKLOAD) (
    (15 * count_over_time(podtriage:workload_down[6m]) >= 300) > podtriage:workload_down + 25
    or (15 * count_over_time(podtriage:workload_down[10m]) >= 480) > podtriage:workload_down + 25
  ),
"cause", "unavailable_unknown", "", ""), "layer", "controller", "", ""), "severity", "critical", "", "")`

// podsRule adds the pod count and the text. Each has a fallback, so that neither can stop an alert.
// An exporter rewrites its text as it fires or rises, so the text comes from the one that has got furthest.
// A root keeps a text that names victims while we hold one that a restarted exporter does not know, and would no longer name.
// Of its own results it takes the latest. An earlier one can linger for five minutes: vmalert cannot mark a series as
// stale if a label has a comma or an equals sign, as most text does.
const podsRule = `podtriage:finding_alert:level ^ 0
* on (INCIDENT) group_left () max by (INCIDENT) (podtriage_finding_pods or 0 * podtriage:finding_alert:level)
* on (INCIDENT) group_left (description, remediation) topk by (INCIDENT) (1,
  (
    timestamp(podtriage:finding_alert:pods{blocked_by="", description=~"(?s).*(` + cause.VictimsBegin + `): .*"})
    and on (INSTALL, root) (
      podtriage:finding_alert:level{blocked_by!=""} and on (job, WORKLOAD) podtriage_workload_unproven
      unless on (INCIDENT) podtriage_finding_pods
    )
  )
  or on (INCIDENT) (
    podtriage_finding_info * on (INCIDENT, instance) group_left () max by (INCIDENT, instance) (podtriage_finding_alert_level)
  )
  or on (INCIDENT) timestamp(podtriage:finding_alert:pods)
  or on (INCIDENT) podtriage:finding_alert:level
) ^ 0`

// inTheMinute is a counter's rise on each replica. Unlike increase(), it gives whole numbers that add up.
func inTheMinute(counter string) string { return fmt.Sprintf("(%[1]s - %[1]s offset 1m) > 0", counter) }

// reviewRule has the level of each finding that alerted in the minute.
// Its blocked_by is that of podtriage_finding_pods, which a victim has even if it is not muted.
const reviewRule = `max by (WORKLOAD, cause) (max_over_time(podtriage_finding_alert_level{severity!="info", layer!="capacity"}[1m]))
* on (WORKLOAD, cause) group_left (blocked_by) topk by (WORKLOAD, cause) (1, present_over_time(podtriage_finding_pods[1m]))`

// Groups returns all the rules.
func Groups(o Options) []Group {
	findings := Group{Name: "podtriage-findings", Interval: "15s", Rules: []Rule{
		{Record: "podtriage:workload_down", Expr: expand(downRule)},
		{Record: "podtriage:finding_alert:level", Expr: expand(levelRule)},
		{Record: "podtriage:finding_alert:pods", Expr: expand(podsRule)},
	}}
	for _, entry := range cause.All() {
		findings.Rules = append(findings.Rules, o.causeAlert(entry))
	}
	general := Group{Name: "podtriage-general", Interval: "30s", Rules: restartRules()}
	for _, alert := range General() {
		general.Rules = append(general.Rules, o.generalAlert(alert))
	}
	// With one sample a minute, a graph of a week has a quarter as many to read.
	graphs := Group{Name: "podtriage-graphs", Interval: "1m", Rules: []Rule{
		{Record: "podtriage:finding_alert_level:max1m", Expr: expand(reviewRule)},
		{Record: "podtriage:container_restarts:increase1m", Expr: inTheMinute("podtriage_container_restarts_total")},
		{Record: "podtriage:down_seconds:increase1m", Expr: inTheMinute("podtriage_down_seconds_total")},
	}}
	return []Group{findings, general, graphs}
}

// YAML returns a Prometheus rule file.
func YAML(o Options) ([]byte, error) {
	return yaml.Marshal(map[string][]Group{"groups": Groups(o)})
}

func (o Options) generalAlert(alert GeneralAlert) Rule {
	wait, overridden := o.Waits[alert.Name]
	if !overridden {
		wait = alert.Wait
	}
	to := links{runbook: alert.Slug, dashboard: "triage"}
	if alert.perWorkload {
		to.dashboard = workloadDashboard
	}
	return Rule{
		Alert: alert.Name, Expr: expand(alert.expr), For: model.Duration(wait).String(),
		Labels: map[string]string{"severity": cmp.Or(o.Severities[alert.Name], alert.Severity).String()},
		Annotations: o.withLinks(to, map[string]string{
			"summary": alert.Title + ".", "description": alert.description, "remediation": alert.Fix,
		}),
	}
}
