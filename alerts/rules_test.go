package alerts_test

import (
	"encoding/json"
	"testing"

	"github.com/podtriage/podtriage/alerts"
)

// kubectl apply keeps a copy of a PrometheusRule in an annotation, and an object's annotations may have 256 KiB.
func TestTheRulesFitInAnAnnotation(t *testing.T) {
	const limit, forMetadata = 256 << 10, 1 << 10
	rules, err := json.Marshal(alerts.Groups(alerts.Options{PodtriageURL: "https://podtriage.example.com", GrafanaURL: "https://grafana.example.com"}))
	if err != nil {
		t.Fatal(err)
	}
	if len(rules) > limit-forMetadata {
		t.Errorf("the rules take %d bytes of %d", len(rules), limit)
	}
	t.Logf("%d bytes", len(rules))
}
