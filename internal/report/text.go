package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/podtriage/podtriage/cause"
)

// Style is how text is laid out.
type Style struct {
	Color bool
	// Width is where prose wraps. Zero leaves each paragraph on one line, for grep.
	Width int
}

// How much of a long list is shown.
const (
	maxFitRows   = 10
	maxFitTables = 50
	maxVictims   = 20
)

// ANSI select-graphic-rendition codes.
const (
	plain = ""
	bold  = "1"
	dim   = "2"
	green = "32"
	cyan  = "36"
)

var severityColors = map[cause.Severity]string{cause.Critical: "1;31", cause.Warning: "1;33", cause.Info: "1;34"}

type textWriter struct {
	*Report
	Style
	out    *bufio.Writer
	tables int
}

// WriteText writes the findings for a person, worst first.
func (r *Report) WriteText(w io.Writer, style Style) error {
	t := &textWriter{Report: r, Style: style, out: bufio.NewWriter(w)}
	for _, f := range r.Findings {
		t.finding(f)
	}
	for _, note := range r.Notes {
		t.line(t.paint(dim, "Note: "+note))
	}
	color := bold
	if r.Healthy() {
		color = green
	}
	t.line(t.paint(color, r.Verdict()))
	return t.out.Flush()
}

// line leaves errors to the final Flush.
func (t *textWriter) line(text string) { _, _ = t.out.WriteString(text + "\n") }

func (t *textWriter) paint(code, text string) string {
	if !t.Color || code == plain {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// facts says how many pods a finding affects, and for how long.
func (r *Report) facts(f *cause.Finding) string {
	var facts []string
	if f.Pods > 0 {
		facts = append(facts, counted(f.Pods, "pod"))
	}
	if f.Down && f.Victims == nil {
		facts = append(facts, "no replica available")
	}
	if !f.OnsetUnknown {
		facts = append(facts, "for "+duration.HumanDuration(r.At.Sub(f.Since)))
	}
	return strings.Join(facts, ", ")
}

func (t *textWriter) finding(f *cause.Finding) {
	t.line(strings.TrimSpace(fmt.Sprintf("%s %s  %s  %s", t.paint(severityColors[f.Severity], strings.ToUpper(f.Severity.String())),
		t.paint(bold, f.Ref.String()), f.Cause, t.paint(dim, t.facts(f)))))
	t.section("Cause", plain, t.wrap(f.Summary))
	if len(f.Chain) > 1 {
		chain := slices.Clone(f.Chain)
		for i := 1; i < len(chain); i++ {
			chain[i] = strings.Repeat("  ", i-1) + "└ " + chain[i]
		}
		t.section("Chain", plain, chain)
	}
	t.section("Evidence", dim, t.wrap(Evidence(f)...))
	t.section("Log", plain, Log(f))
	t.section("Nodes", plain, t.fitTable(f))
	t.section("Victims", plain, victims(f))
	t.steps("Fix", f.Fix.Steps)
	t.steps("Or undo", f.Fix.Rollback)
	t.steps("Confirm", []cause.Step{{Command: f.Fix.Confirm}})
	t.line("")
}

// steps never wraps a command, so that it can be pasted.
func (t *textWriter) steps(title string, steps []cause.Step) {
	for _, step := range steps {
		if step.Text != "" {
			t.section(title, bold, t.wrap(step.Text))
			title = ""
		}
		if command := step.Command.Line(t.Cluster); command != "" {
			t.section(title, cyan, []string{command})
			title = ""
		}
	}
}

const margin = len("  Evidence  ")

func (t *textWriter) section(title, color string, lines []string) {
	for _, line := range lines {
		t.line(t.paint(dim, fmt.Sprintf("  %-*s", margin-2, title)) + t.paint(color, line))
		title = ""
	}
}

func (t *textWriter) wrap(paragraphs ...string) (lines []string) {
	for _, paragraph := range paragraphs {
		line := ""
		for word := range strings.FieldsSeq(paragraph) {
			if t.Width > 0 && line != "" && margin+utf8.RuneCountInString(line+word) > t.Width {
				lines, line = append(lines, strings.TrimSpace(line)), ""
			}
			line += word + " "
		}
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

// fitTable stops after so many, since each takes a pass over the nodes.
func (t *textWriter) fitTable(f *cause.Finding) []string {
	if t.tables >= maxFitTables {
		return nil
	}
	lines := t.NodeTable(f)
	if len(lines) > 0 {
		t.tables++
	}
	return lines
}

// NodeTable returns the lines that say what stops a finding's pod on each of the nearest nodes. Most causes have none.
func (r *Report) NodeTable(f *cause.Finding) []string {
	if r.Fit == nil {
		return r.Tables[f]
	}
	table := r.Fit(f)
	if len(table.Rows) == 0 {
		return nil
	}
	rows := [][]string{{"NODE"}}
	for _, name := range table.Resources {
		rows[0] = append(rows[0], strings.ToUpper(string(name)))
	}
	rows[0] = append(rows[0], "VERDICT")
	for _, row := range table.Rows[:min(len(table.Rows), maxFitRows)] {
		cells := []string{row.Node}
		for _, room := range row.Room {
			cells = append(cells, room.String())
		}
		rows = append(rows, append(cells, row.Obstacle))
	}
	return columns(rows, len(table.Rows)-maxFitRows)
}

func victims(f *cause.Finding) []string {
	var rows [][]string
	for _, victim := range f.Victims[:min(len(f.Victims), maxVictims)] {
		row := []string{victim.Ref.String(), counted(victim.Pods, "pod")}
		if victim.Down {
			row = append(row, "no replica available")
		}
		rows = append(rows, row)
	}
	return columns(rows, len(f.Victims)-maxVictims)
}

func columns(rows [][]string, omitted int) (lines []string) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		_, _ = io.WriteString(table, strings.Join(row, "\t")+"\n")
	}
	_ = table.Flush() // A strings.Builder cannot fail.
	for line := range strings.Lines(text.String()) {
		lines = append(lines, strings.TrimSpace(line))
	}
	if omitted > 0 {
		lines = append(lines, fmt.Sprintf("… and %d more", omitted))
	}
	return lines
}
