//go:build e2e

package e2e

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/podtriage/podtriage/test/harness"
)

// TestOneIncidentIsOnePage follows an incident at the receiver, from the break to the proof of its fix.
func TestOneIncidentIsOnePage(t *testing.T) {
	t.Parallel()
	namespace := harness.Connect(t).Namespace("incident", nil)
	l := newLab(t, "incident", "--namespace="+namespace)
	stillOnePage := func(after string, watch time.Duration) {
		t.Helper()
		time.Sleep(watch)
		if notices := l.Notices("namespace", namespace); len(notices) != 1 {
			t.Fatalf("after %s: want only the first page, got %v", after, notices)
		}
	}

	l.Apply(namespace, deployment("web", 1, needsMemory, ""))
	broken := time.Now()
	page := l.Await(t, 4*time.Minute, "namespace", namespace, "alertname", "PodtriageOomKilled", "severity", "critical")
	t.Logf("From kubectl apply to the page: %.0fs.", page.At.Sub(broken).Seconds())

	l.Kubectl("-n", namespace, "delete", "pods", "--all")
	stillOnePage("deleting the pod", 40*time.Second)

	for _, e := range l.exporters {
		e.Stop(syscall.SIGKILL)
	}
	stillOnePage("killing both exporters", 35*time.Second)
	l.Prometheus.Stop(syscall.SIGTERM)
	l.Prometheus.Start()
	stillOnePage("restarting Prometheus with no exporter up", 20*time.Second)
	for _, e := range l.exporters {
		e.Start()
		e.AwaitReady()
	}
	stillOnePage("starting the exporters again", 30*time.Second)

	_, command, _ := strings.Cut(page.Annotations["remediation"], "\nRun: ")
	command, _, _ = strings.Cut(command, "\n")
	harness.Must(harness.Run(l.Command("sh", "-c", command)))(t)
	fixed := time.Now()
	harness.Eventually(t, 2*time.Minute, func() error {
		return harness.Unless(len(l.metrics().Named("podtriage_finding_verifying", "cause", "oom_killed")) == 1, "the finding is not verifying")
	})
	harness.Eventually(t, 7*time.Minute, func() error { return harness.Unless(len(l.Notices("namespace", namespace)) > 1, "no resolve") })
	notices := l.Notices("namespace", namespace)
	took := notices[1].At.Sub(fixed)
	t.Logf("From the fix to the resolve: %.0fs.", took.Seconds())
	if len(notices) != 2 || notices[1].Status != "resolved" || took < 3*time.Minute {
		t.Errorf("want one resolve, three minutes or more after the fix; after %s got %v", took, notices)
	}
	if others := l.Notices("namespace", ""); len(others) > 0 && others[0].Labels["cause"] == "" || l.RuleFailures(t) > 0 {
		t.Errorf("short outages of the exporter must not alert or break a rule: %v", others)
	}
}
