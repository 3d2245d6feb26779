// Package report writes findings for the CLI, as text or JSON.
package report

import (
	"encoding/json"
	"io"
	"slices"
	"time"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify"
)

// Report is the answer to one question.
type Report struct {
	At       time.Time
	Findings []*cause.Finding
	// Notes say what could not be seen.
	Notes []string
	// Logs holds the telling lines of some findings' containers.
	Logs map[*cause.Finding][]string
	// Fit builds a finding's per-node table.
	Fit func(*cause.Finding) classify.FitTable
}

// Failures counts the findings that are not mere risks.
func (r *Report) Failures() (failures int) {
	for _, f := range r.Findings {
		if !f.Risk() {
			failures++
		}
	}
	return failures
}

// jsonFinding's fields are a public contract.
type jsonFinding struct {
	Cause        cause.ID      `json:"cause"`
	Layer        cause.Layer   `json:"layer"`
	Severity     string        `json:"severity"`
	Namespace    string        `json:"namespace"`
	WorkloadKind string        `json:"workload_kind"`
	Workload     string        `json:"workload"`
	Pods         int           `json:"pods"`
	Since        time.Time     `json:"since"`
	Summary      string        `json:"summary"`
	Fix          string        `json:"fix"`
	Command      string        `json:"command,omitempty"`
	Rollback     string        `json:"rollback,omitempty"`
	Chain        []string      `json:"chain"`
	Evidence     []string      `json:"evidence"`
	Log          []string      `json:"log,omitempty"`
	Victims      []jsonFinding `json:"victims,omitempty"`
}

func (r *Report) jsonFindings(findings []*cause.Finding) []jsonFinding {
	converted := make([]jsonFinding, len(findings))
	for i, f := range findings {
		converted[i] = jsonFinding{
			Cause: f.Cause, Layer: f.Cause.Layer(), Severity: f.Severity.String(), Namespace: f.Namespace, WorkloadKind: f.Kind, Workload: f.Name,
			Pods: f.Pods, Since: f.Since, Summary: f.Summary, Fix: f.Fix.String(), Command: f.Fix.Command, Rollback: f.Fix.Rollback,
			Chain: f.Chain, Evidence: slices.Concat(f.Evidence, f.Quotes), Log: r.Logs[f], Victims: r.jsonFindings(f.Victims),
		}
	}
	return converted
}

// WriteJSON writes {"findings": [...]}.
func (r *Report) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(struct {
		Findings []jsonFinding `json:"findings"`
		Notes    []string      `json:"notes,omitempty"`
	}{r.jsonFindings(r.Findings), r.Notes})
}
