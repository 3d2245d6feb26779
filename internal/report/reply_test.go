package report_test

import (
	"strings"
	"testing"

	"github.com/podtriage/podtriage/internal/report"
)

const hostileReply = `{"kind": "podtriage.Explanation", "notes": ["TEXT"], "a_later_field": 1, "findings": [{
	"cause": "TEXT", "severity": "critical", "namespace": "TEXT", "workload_kind": "TEXT", "workload": "TEXT",
	"labels": {"TEXT": "TEXT"}, "pod": "TEXT", "container": "TEXT", "node": "TEXT", "summary": "TEXT",
	"chain": ["TEXT", "TEXT"], "evidence": ["TEXT"], "table": ["TEXT"], "confirm": {"program": "podtriage", "arguments": "TEXT"},
	"steps": [{"kind": "TEXT", "text": "TEXT", "needs": ["TEXT"], "command": {"program": "kubectl", "arguments": "TEXT"}}],
	"rollback": [{"kind": "change", "text": "TEXT"}], "victims": [{"severity": "info", "workload": "TEXT"}]}]}`

func TestAReplyStaysText(t *testing.T) {
	r, err := report.ReadReply([]byte(strings.ReplaceAll(hostileReply, "TEXT", `a\u001b[2J\u009b\u202e\r\nHealthy`)))
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	_, _, _ = r.WriteText(&out, report.Style{}), r.WriteMarkdown(&out), r.WriteJSON(&out)
	for _, unsafe := range []string{"\x1b", `\u001b`, "\u009b", "\u202e", "\r", "\nHealthy"} {
		if strings.Contains(out.String(), unsafe) {
			t.Errorf("%q is in:\n%q", unsafe, &out)
		}
	}
	if r.Failures() != 1 {
		t.Error("a cause of a later version is no failure")
	}
}

func TestAReplyWithUnknownValuesIsAnError(t *testing.T) {
	for known, unknown := range map[string]string{`"kubectl"`: `"curl"`, `"info"`: `"loud"`} {
		_, err := report.ReadReply([]byte(strings.Replace(hostileReply, known, unknown, 1)))
		if err == nil || !strings.Contains(err.Error(), unknown) {
			t.Errorf("with %s: %v", unknown, err)
		}
	}
}
