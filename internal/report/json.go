package report

import (
	"io"
	"maps"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/podtriage/podtriage/cause"
)

// The fields of jsonFinding and jsonStep are a public contract.
type jsonFinding struct {
	Cause        cause.ID          `json:"cause"`
	Layer        cause.Layer       `json:"layer"`
	Severity     string            `json:"severity"`
	Namespace    string            `json:"namespace"`
	WorkloadKind string            `json:"workload_kind"`
	Workload     string            `json:"workload"`
	Labels       map[string]string `json:"labels"`
	Pods         int               `json:"pods"`
	Pod          string            `json:"pod"`
	Container    string            `json:"container"`
	Node         string            `json:"node"`
	Since        time.Time         `json:"since"`
	Summary      string            `json:"summary"`
	Fix          string            `json:"fix"`
	Steps        []jsonStep        `json:"steps"`
	Command      string            `json:"command,omitempty"`
	Rollback     string            `json:"rollback,omitempty"`
	Chain        []string          `json:"chain"`
	Evidence     []string          `json:"evidence"`
	Log          []string          `json:"log,omitempty"`
	Victims      []jsonFinding     `json:"victims,omitempty"`
}

type jsonStep struct {
	Kind    cause.StepKind `json:"kind"`
	Text    string         `json:"text"`
	Command string         `json:"command"`
	Needs   []string       `json:"needs"`
}

func (r *Report) jsonFindings(findings []*cause.Finding) []jsonFinding {
	converted := make([]jsonFinding, len(findings))
	for i, f := range findings {
		converted[i] = jsonFinding{
			Cause: f.Cause, Layer: f.Cause.Layer(), Severity: f.Severity.String(),
			Namespace: f.Namespace, WorkloadKind: f.Kind, Workload: f.Name, Labels: map[string]string{},
			Pods: f.Pods, Pod: f.Pod, Container: f.Container, Node: f.Node, Since: f.Since,
			Summary: f.Summary, Fix: f.Fix.Text(r.Cluster), Steps: r.jsonSteps(f.Fix.Steps),
			Command: cause.OneLine(f.Fix.Steps, r.Cluster), Rollback: cause.OneLine(f.Fix.Rollback, r.Cluster),
			Chain: f.Chain, Evidence: Evidence(f), Log: Log(f), Victims: r.jsonFindings(f.Victims),
		}
		maps.Copy(converted[i].Labels, r.Labels(f.Ref))
	}
	return converted
}

func (r *Report) jsonSteps(steps []cause.Step) []jsonStep {
	converted := make([]jsonStep, len(steps))
	for i, step := range steps {
		converted[i] = jsonStep{step.Kind, step.Text, step.Command.Line(r.Cluster), step.Variables(r.Cluster)}
	}
	return converted
}

type jsonReport struct {
	Findings []jsonFinding `json:"findings"`
	Notes    []string      `json:"notes,omitempty"`
}

// WriteJSON writes {"findings": [...]}.
func (r *Report) WriteJSON(w io.Writer) error {
	return writeJSON(w, jsonReport{r.jsonFindings(r.Findings), r.Notes})
}

// Verified is how verify ended for one workload. Its fields are a public contract.
type Verified struct {
	Namespace    string `json:"namespace"`
	WorkloadKind string `json:"workload_kind"`
	Workload     string `json:"workload"`
	Result       string `json:"result"`
	Reason       string `json:"reason"`
}

// WriteVerifiedJSON is WriteJSON with verify's results before the findings.
func (r *Report) WriteVerifiedJSON(w io.Writer, proven bool, workloads []Verified) error {
	return writeJSON(w, struct {
		Proven    bool       `json:"proven"`
		Workloads []Verified `json:"workloads"`
		jsonReport
	}{proven, workloads, jsonReport{r.jsonFindings(r.Findings), r.Notes}})
}

// writeJSON streams, where encoding/json would hold the whole text in the exporter's memory twice over.
func writeJSON(w io.Writer, value any) error {
	encoder := jsontext.NewEncoder(w, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), jsontext.EscapeForJS(true))
	return json.MarshalEncode(encoder, value, json.Deterministic(true), json.FormatNilSliceAsNull(true))
}
