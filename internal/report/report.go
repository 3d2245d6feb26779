// Package report writes findings for the CLI, as text, Markdown or JSON.
package report

import (
	"slices"
	"time"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify/crashlog"
	"github.com/podtriage/podtriage/classify/fit"
	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/cluster"
)

// Report is the answer to one question.
type Report struct {
	At       time.Time
	Findings []*cause.Finding
	// Notes say what could not be seen.
	Notes []string
	// Incomplete means that the input is damaged or lacks pods, so that no findings do not prove health.
	Incomplete bool
	// Predicted means that the findings are about a manifest that has not been applied.
	Predicted bool
	// Fit builds a finding's per-node table.
	Fit func(*cause.Finding) fit.Table
	// Tables stands in for Fit when an exporter has laid the tables out.
	Tables map[*cause.Finding][]string
	// Labels returns the labels of a finding's subject.
	Labels func(cluster.Ref) map[string]string
	// Cluster is repeated in each command, so that it acts on the cluster that was diagnosed.
	Cluster cause.ClusterFlags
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

// Healthy means that the input is whole, and shows no failure.
func (r *Report) Healthy() bool { return r.Failures() == 0 && !r.Incomplete }

// Verdict sums the report up in a sentence.
func (r *Report) Verdict() string {
	failures := r.Failures()
	verdict := "Healthy: no failures found"
	switch {
	case failures > 0:
		verdict = counted(failures, "finding")
	case r.Predicted:
		verdict = "No failure predicted in what was checked"
	case r.Incomplete:
		verdict = "No failures found in what could be read"
	}
	if risks := len(r.Findings) - failures; risks > 0 {
		verdict += ", and " + counted(risks, "capacity risk")
	}
	return verdict + "."
}

// Evidence adds the quotes that only the CLI may show. It masks all, since a driver's error can hold a URL with a password too.
func Evidence(f *cause.Finding) []string {
	lines := slices.Clone(f.Evidence)
	for _, quote := range f.Quotes {
		if quote.Source != rule.LogSource {
			lines = append(lines, quote.Source+": "+quote.Message.Reveal())
		}
	}
	for i, line := range lines {
		lines[i] = crashlog.Mask(line)
	}
	return lines
}

// Log returns the lines of the container's log that the finding quotes. They were masked as they were read.
func Log(f *cause.Finding) (lines []string) {
	for _, quote := range f.Quotes {
		if quote.Source == rule.LogSource {
			lines = append(lines, quote.Message.Reveal())
		}
	}
	return lines
}
