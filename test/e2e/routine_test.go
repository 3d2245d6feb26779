//go:build e2e

package e2e

import (
	"fmt"
	"testing"
	"time"

	core "k8s.io/api/core/v1"

	"github.com/podtriage/podtriage/test/harness"
)

// TestRoutineChangesNotifyNobody runs the ordinary life of a cluster for longer than any definite fault waits.
func TestRoutineChangesNotifyNobody(t *testing.T) {
	t.Parallel()
	l := newLab(t, "routine")
	namespace := l.Namespace("routine", nil)
	old := l.Declare(harness.NodeObject("leaving-1", "routine", "4", "4Gi"))
	slowStart := `command: [sh, -c, "sleep 12; mkdir -p /tmp/www; echo ok >/tmp/www/healthz; exec httpd -f -p 8080 -h /tmp/www"], ports: [{containerPort: 8080}],
  readinessProbe: {httpGet: {path: /healthz, port: 8080}, periodSeconds: 3}`
	l.Apply(namespace, deployment("web", 1, slowStart, ""), deployment("moved", 3, sleeps, inPool("routine")),
		fmt.Sprintf(`{apiVersion: batch/v1, kind: CronJob, metadata: {name: report}, spec: {schedule: "* * * * *", jobTemplate: {spec: {template: {spec: {
  restartPolicy: Never, containers: [{name: app, image: %q, command: [sleep, "2"]}]}}}}}}`, busybox))
	l.Kubectl("-n", namespace, "run", "ci-step", "--restart=Never", "--image="+busybox, "--", "false")
	rolledOut := func() { l.Kubectl("-n", namespace, "rollout", "status", "deploy/web", "--timeout=5m") }
	rolledOut()

	joining := harness.NodeObject("joining-1", "routine", "4", "4Gi")
	joining.Status.Conditions = harness.NodeConditions(core.ConditionFalse)
	l.Declare(joining)
	l.Kubectl("-n", namespace, "scale", "deploy/web", "--replicas=3")
	l.Kubectl("-n", namespace, "set", "env", "deploy/web", "VERSION=2")
	time.Sleep(pageDeadline)
	l.SetReady(joining.Name, core.ConditionTrue)
	rolledOut()

	l.Kubectl("drain", old.Name, "--timeout=2m", "--ignore-daemonsets")
	old.Alive.Store(false)
	l.SetReady(old.Name, core.ConditionUnknown)
	time.Sleep(pageDeadline)
	l.Kubectl("delete", "node", old.Name)

	for _, filter := range [][]string{{"namespace", namespace}, {"workload", old.Name}, {"workload", joining.Name}} {
		if notices := l.Notices(filter...); len(notices) > 0 {
			t.Errorf("routine changes notified: %v", notices)
		}
	}
	if exits := l.metrics().Named("podtriage_container_exits_total", "namespace", namespace); len(exits) != 1 || exits.With("workload", "ci-step", "code", "1").Sum() != 1 {
		t.Errorf("want only the failed CI step counted, got %v", exits)
	}
}
