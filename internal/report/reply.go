package report

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/cluster"
)

// ReplyPath is where an exporter answers `explain --exporter`.
const ReplyPath = "/api/v1/explain"

// replyKind tells a reply from any other JSON, which would decode as one with no findings.
const replyKind = "podtriage.Explanation"

// reply is a report on its way from an exporter to the CLI. Unlike the public JSON it keeps commands in parts,
// so that the CLI can add the user's flags. It has no field for a quote.
// The two ends may differ in version: add fields freely, and rename none.
type reply struct {
	Kind       string         `json:"kind"`
	Error      string         `json:"error,omitempty"`
	At         time.Time      `json:"at,omitzero"`
	Incomplete bool           `json:"incomplete,omitzero"`
	Notes      []string       `json:"notes,omitempty"`
	Findings   []replyFinding `json:"findings,omitempty"`
}

type replyFinding struct {
	Cause        string            `json:"cause"`
	Severity     string            `json:"severity"`
	Namespace    string            `json:"namespace,omitempty"`
	WorkloadKind string            `json:"workload_kind"`
	Workload     string            `json:"workload"`
	Labels       map[string]string `json:"labels,omitempty"`
	Pods         int               `json:"pods,omitzero"`
	Pod          string            `json:"pod,omitempty"`
	Container    string            `json:"container,omitempty"`
	Node         string            `json:"node,omitempty"`
	Down         bool              `json:"down,omitzero"`
	Since        time.Time         `json:"since"`
	OnsetUnknown bool              `json:"onset_unknown,omitzero"`
	Summary      string            `json:"summary"`
	Steps        []replyStep       `json:"steps,omitempty"`
	Rollback     []replyStep       `json:"rollback,omitempty"`
	Confirm      replyCommand      `json:"confirm,omitzero"`
	Chain        []string          `json:"chain,omitempty"`
	Evidence     []string          `json:"evidence,omitempty"`
	Table        []string          `json:"table,omitempty"`
	Victims      []replyFinding    `json:"victims,omitempty"`
}

type replyStep struct {
	Kind    string       `json:"kind"`
	Text    string       `json:"text,omitempty"`
	Command replyCommand `json:"command,omitzero"`
	Needs   []string     `json:"needs,omitempty"`
}

type replyCommand struct {
	Program   string `json:"program"`
	Arguments string `json:"arguments"`
}

// WriteReply writes the report for ReadReply, less anything that a workload wrote. Its tables come from Tables.
func (r *Report) WriteReply(w io.Writer) error {
	return writeReply(w, reply{At: r.At, Incomplete: r.Incomplete, Notes: r.Notes, Findings: r.replyFindings(r.Findings)})
}

// WriteRefusal writes why there is no report. ReadReply returns that as its error.
func WriteRefusal(w io.Writer, why error) error { return writeReply(w, reply{Error: why.Error()}) }

func writeReply(w io.Writer, body reply) error {
	body.Kind = replyKind
	return json.MarshalWrite(w, body, jsontext.AllowInvalidUTF8(true))
}

func (r *Report) replyFindings(findings []*cause.Finding) []replyFinding {
	converted := make([]replyFinding, len(findings))
	for i, f := range findings {
		converted[i] = replyFinding{
			Cause: string(f.Cause), Severity: f.Severity.String(),
			Namespace: f.Namespace, WorkloadKind: f.Kind, Workload: f.Name, Labels: r.Labels(f.Ref),
			Pods: f.Pods, Pod: f.Pod, Container: f.Container, Node: f.Node, Down: f.Down,
			Since: f.Since, OnsetUnknown: f.OnsetUnknown, Summary: f.Summary,
			Steps: replySteps(f.Fix.Steps), Rollback: replySteps(f.Fix.Rollback), Confirm: replyCommand(f.Fix.Confirm),
			Chain: f.Chain, Evidence: Evidence(&cause.Finding{Evidence: f.Evidence}),
			Table: r.Tables[f], Victims: r.replyFindings(f.Victims),
		}
	}
	return converted
}

func replySteps(steps []cause.Step) []replyStep {
	converted := make([]replyStep, len(steps))
	for i, step := range steps {
		converted[i] = replyStep{string(step.Kind), step.Text, replyCommand(step.Command), step.Needs}
	}
	return converted
}

// ErrNoReply means that a text is not one that WriteReply or WriteRefusal wrote.
var ErrNoReply = errors.New("not a reply of podtriage")

// ReadReply makes every text printable, since the other end need not be what it seems.
func ReadReply(text []byte) (*Report, error) {
	var body reply
	if json.Unmarshal(text, &body) != nil || body.Kind != replyKind {
		return nil, ErrNoReply
	}
	if body.Error != "" {
		return nil, errors.New(printable(body.Error))
	}
	in := replyReader{labels: map[cluster.Ref]map[string]string{}, tables: map[*cause.Finding][]string{}}
	findings := in.findings(body.Findings)
	if in.err != nil {
		return nil, fmt.Errorf("cannot read the exporter's reply: %w. Use the same version of podtriage as it does", in.err)
	}
	return &Report{
		At: body.At, Incomplete: body.Incomplete, Notes: printableLines(body.Notes), Findings: findings,
		Tables: in.tables, Labels: func(subject cluster.Ref) map[string]string { return in.labels[subject] },
	}, nil
}

type replyReader struct {
	labels map[cluster.Ref]map[string]string
	tables map[*cause.Finding][]string
	// err is the last value that could not be read.
	err error
}

func (in *replyReader) findings(sent []replyFinding) (findings []*cause.Finding) {
	for _, f := range sent {
		severity, err := cause.ParseSeverity(f.Severity)
		if err != nil {
			in.err = fmt.Errorf("unknown severity %q", f.Severity)
		}
		finding := &cause.Finding{
			Ref:   cluster.Ref{Namespace: printable(f.Namespace), Kind: printable(f.WorkloadKind), Name: printable(f.Workload)},
			Cause: cause.ID(printable(f.Cause)), Severity: severity, Pods: f.Pods, Down: f.Down,
			Pod: printable(f.Pod), Container: printable(f.Container), Node: printable(f.Node),
			Since: f.Since, OnsetUnknown: f.OnsetUnknown, Summary: printable(f.Summary),
			Fix:   cause.Fix{Steps: in.steps(f.Steps), Rollback: in.steps(f.Rollback), Confirm: in.command(f.Confirm)},
			Chain: printableLines(f.Chain), Evidence: printableLines(f.Evidence), Victims: in.findings(f.Victims),
		}
		in.tables[finding], in.labels[finding.Ref] = printableLines(f.Table), printableLabels(f.Labels)
		findings = append(findings, finding)
	}
	return findings
}

func (in *replyReader) steps(sent []replyStep) (steps []cause.Step) {
	for _, step := range sent {
		steps = append(steps, cause.Step{
			Kind: cause.StepKind(printable(step.Kind)), Text: printable(step.Text),
			Command: in.command(step.Command), Needs: printableLines(step.Needs),
		})
	}
	return steps
}

// command takes only the programs to which the user's flags can be added.
func (in *replyReader) command(sent replyCommand) cause.Command {
	if !slices.Contains([]string{"", cause.Kubectl, cause.Helm, cause.Podtriage}, sent.Program) {
		in.err = fmt.Errorf("unknown program %q", sent.Program)
	}
	return cause.Command{Program: sent.Program, Arguments: printable(sent.Arguments)}
}

// printable shortens nothing, since part of a command could do something else.
func printable(text string) string { return cluster.Printable(text, math.MaxInt) }

func printableLines(lines []string) []string {
	for i, line := range lines {
		lines[i] = printable(line)
	}
	return lines
}

func printableLabels(sent map[string]string) map[string]string {
	labels := map[string]string{}
	for key, value := range sent {
		labels[printable(key)] = printable(value)
	}
	return labels
}
