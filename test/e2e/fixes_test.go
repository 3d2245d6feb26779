//go:build e2e

package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/podtriage/podtriage/test/harness"
)

// TestSuggestedCommandsFixTheWorkload pastes each finding's command into a shell, and has verify prove the recovery.
func TestSuggestedCommandsFixTheWorkload(t *testing.T) {
	t.Parallel()
	const probe = ", periodSeconds: 2}"
	repository, tag, _ := strings.Cut(busybox, ":")
	for name, fault := range map[string]struct{ before, container, pod string }{
		"oom_killed":          {container: needsMemory},
		"image_name_invalid":  {container: sleeps + ", image: '" + strings.Replace(busybox, "busybox", "Busybox", 1) + "'"},
		"root_user_forbidden": {container: sleeps + ", securityContext: {runAsNonRoot: true}"},
		"command_not_found":   {container: "command: [/app/server], args: [inf]"},
		"configmap_missing":   {container: sleeps + ", envFrom: [{configMapRef: {name: settings}}]"},
		"config_key_missing": {
			before:    "{apiVersion: v1, kind: Secret, metadata: {name: db}}",
			container: sleeps + ", env: [{name: URL, valueFrom: {secretKeyRef: {name: db, key: url}}}]",
		},
		"service_account_missing": {container: sleeps, pod: "serviceAccountName: web"},
		"quota_exceeded": {
			before:    "{apiVersion: v1, kind: ResourceQuota, metadata: {name: budget}, spec: {hard: {requests.memory: 10Mi}}}",
			container: sleeps + ", resources: {requests: {memory: 64Mi}}",
		},
		"quota_requires_resources": {before: "{apiVersion: v1, kind: ResourceQuota, metadata: {name: budget}, spec: {hard: {limits.memory: 4Gi}}}", container: sleeps},
		"limit_range_violation": {
			before:    "{apiVersion: v1, kind: LimitRange, metadata: {name: caps}, spec: {limits: [{type: Container, max: {memory: 128Mi}}]}}",
			container: sleeps + ", resources: {requests: {memory: 16Mi}, limits: {memory: 2Gi}}",
		},
		"node_selector_mismatch":      {container: sleeps, pod: "nodeSelector: {kubernetes.io/os: linxu}"},
		"topology_spread_unsatisfied": {container: sleeps, pod: "topologySpreadConstraints: [{maxSkew: 1, topologyKey: rack, whenUnsatisfiable: DoNotSchedule}]"},
		"untolerated_taint":           {container: sleeps, pod: "nodeSelector: {pool: fix-untolerated-taint}"},
		"insufficient_memory":         {container: sleeps + ", resources: {requests: {memory: 3Gi}}", pod: inPool("fix-insufficient-memory")},
		"probe_wrong_port":            {container: serves + ", livenessProbe: {httpGet: {path: /healthz, port: 8081}" + probe},
		"probe_wrong_path":            {container: serves + ", readinessProbe: {httpGet: {path: /health, port: 8080}" + probe},
		"probe_wrong_scheme":          {container: serves + ", readinessProbe: {httpGet: {path: /healthz, port: 8080, scheme: HTTPS}" + probe},
		"probe_command_missing":       {container: serves + ", readinessProbe: {exec: {command: [curl, localhost]}" + probe},
		"probe_too_early":             {container: strings.Replace(serves, "mkdir", "sleep 15; mkdir", 1) + ", livenessProbe: {httpGet: {path: /healthz, port: 8080}" + probe},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := harness.Connect(t)
			namespace := c.Namespace("fix-"+strings.ReplaceAll(name, "_", "-"), nil)
			if strings.Contains(fault.pod, namespace) {
				c.Declare(harness.NodeObject(namespace, namespace, "2", "2Gi"))
			}
			if fault.before != "" {
				c.Apply(namespace, fault.before)
				time.Sleep(5 * time.Second)
			}
			c.Apply(namespace, deployment("web", 1, fault.container, fault.pod))
			found := awaitFinding(t, c, namespace, name)
			fix := c.Command("sh", "-c", found.Command)
			fix.Env = append(fix.Env, "FILE="+harness.Write(t, "settings", "KEY=value\n"), "VALUE=postgres://db", "HEALTH_PATH=/healthz", "PROGRAM=sleep", "TAG="+tag)
			harness.Must(harness.Run(fix))(t)
			mustVerify(t, c, namespace)
		})
	}

	t.Run("rollback", func(t *testing.T) {
		t.Parallel()
		c := harness.Connect(t)
		namespace := c.Namespace("fix-rollback", nil)
		c.Apply(namespace, deployment("web", 1, serves, ""))
		mustVerify(t, c, namespace)
		c.Kubectl("-n", namespace, "set", "image", "deploy/web", "app="+missingImage)

		out, err := harness.Run(c.Command(harness.Binary(t), "verify", "deploy/web", "-n", namespace, "--timeout=5m"))
		if err == nil || !strings.Contains(out, "Not fixed: image_not_found") {
			t.Fatalf("verify must fail with the new cause, got %v:\n%s", err, out)
		}
		found := awaitFinding(t, c, namespace, "image_not_found")
		mustContain(t, "summary", found.Summary, "rollout of revision 2", "from "+repository)
		harness.Must(harness.Run(c.Command("sh", "-c", found.Rollback)))(t)
		mustVerify(t, c, namespace)

		if harness.BuiltIn() { // Elsewhere, pods' addresses are out of reach.
			service := "http://" + c.Kubectl("-n", namespace, "get", "pods", "--field-selector=status.phase=Running", "-o", "jsonpath={.items[0].status.podIP}") + ":8080"
			mustVerify(t, c, namespace, "--url="+service+"/healthz")
			out, err := harness.Run(c.Command(harness.Binary(t), "verify", "deploy/web", "-n", namespace, "--for=1s", "--timeout=20s", "--url="+service+"/absent"))
			if err == nil || !strings.Contains(out, "answers 404") {
				t.Errorf("verify must fail on a 404, got %v:\n%s", err, out)
			}
		}
	})
}

func awaitFinding(t *testing.T, c *harness.Cluster, namespace, id string) explained {
	t.Helper()
	var found []explained
	harness.Eventually(t, 5*time.Minute, func() error {
		time.Sleep(3 * time.Second) // Twenty of these loops share the machine with the cluster.
		found = explain(c, t, "deploy/web", "-n", namespace)
		return harness.Unless(len(found) == 1 && found[0].Cause == id && found[0].Command != "", "want %s with a command, got %v", id, found)
	})
	return found[0]
}

func mustVerify(t *testing.T, c *harness.Cluster, namespace string, flags ...string) {
	t.Helper()
	out := harness.Must(harness.Run(c.Command(harness.Binary(t), append([]string{"verify", "deploy/web", "-n", namespace, "--for=10s", "--timeout=5m"}, flags...)...)))(t)
	mustContain(t, "verify's output", out, "Proven")
	c.Kubectl("-n", namespace, "rollout", "status", "deploy/web", "--timeout=20s")
}
