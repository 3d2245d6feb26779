package alerts

import (
	"fmt"
	"strings"

	"github.com/podtriage/podtriage/cause"
)

// At each evaluation, Prometheus parses every label and annotation of a rule as a new template for every alert, even a
// constant one. That is most of the cost of a storm, so a cause's alert has no labels and does what it can in PromQL.

// causeExpr takes each incident's latest series from podsRule, while it has a level, which ends on time everywhere.
// It then moves the text out of the labels, since new text must not make a new alert. The text goes into the metric name,
// which templates can read and an alert does not get. A tab parts description and remediation, and the first never has one.
// An incident with no text gets that of the catalogue.
const causeExpr = `label_replace(label_replace(label_replace(label_join(
podtriage:finding_alert:pods{cause=%[1]q}
and topk by (INCIDENT) (1, timestamp(podtriage:finding_alert:pods{cause=%[1]q}))
and on (INCIDENT) podtriage:finding_alert:level{cause=%[1]q},
"__name__", "\t", "description", "remediation"), "description", "", "", ""), "remediation", "", "", ""),
"__name__", %[2]q, "__name__", "\t")`

const (
	descriptionText = `{{with ` + namespaceText + `}}{{.}}/{{end}}{{$labels.workload_kind}}/{{$labels.workload}}` +
		`{{with $value}}, {{.}} pod{{if ne . 1.0}}s{{end}}{{end}}. {{reReplaceAll "(?s)\t.*" "" $labels.__name__}}`
	remediationText = `{{reReplaceAll "^.*?\t" "" $labels.__name__}}`
)

// causeAlert has no "for": the exporter times the wait, which therefore survives a restart of Prometheus.
func (o Options) causeAlert(entry cause.Entry) Rule {
	to := links{finding: findingPage(entry.ID), runbook: string(entry.ID), dashboard: workloadDashboard}
	if entry.Layer == cause.Capacity {
		to.dashboard = "capacity"
	}
	// label_replace takes a dollar sign for a reference to its pattern.
	catalogued := strings.ReplaceAll(entry.Meaning+"\t"+entry.Fix, "$", "$$")
	return Rule{
		Alert: entry.ID.AlertName(),
		Expr:  fmt.Sprintf(expand(causeExpr), entry.ID, catalogued),
		Annotations: o.withLinks(to, map[string]string{
			"summary": entry.Title + ".", "description": descriptionText, "remediation": remediationText,
		}),
	}
}
