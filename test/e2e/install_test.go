//go:build e2e

package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/bcrypt"

	"github.com/podtriage/podtriage/test/harness"
)

// TestInstall runs the image built from the Dockerfile on the real kubelet, with in-cluster credentials.
func TestInstall(t *testing.T) {
	if !harness.BuiltIn() {
		t.Skip("It loads an image onto the built-in node.")
	}
	t.Parallel()
	c, work := harness.Connect(t), os.Getenv("E2E_WORK")
	c.Control("import", filepath.Join(work, "image.tar"))
	c.Kubectl("create", "-f", filepath.Join(work, "crds.yaml"))
	harness.Eventually(t, 2*time.Minute, func() error {
		_, err := harness.Run(c.Command("kubectl", "get", "servicemonitors,prometheusrules"))
		return err
	})
	// With no kube-proxy, this node answers for the API server's Service address itself.
	harness.Must(harness.Run(c.Command("ip", "address", "add", "198.51.100.1/32", "dev", "host0")))(t)
	harness.Forward(t, "198.51.100.1:443", strings.TrimPrefix(c.Config.Host, "https://"))
	broken := c.Namespace("installed-for", nil)
	c.Apply(broken, deployment("web", 1, sleeps, "serviceAccountName: absent"))

	install := func(t *testing.T, namespace string, flags ...string) *harness.Cluster {
		c := harness.Connect(t)
		c.Namespace(namespace, map[string]string{"pod-security.kubernetes.io/enforce": "restricted"})
		harness.Must(harness.Run(c.Command("helm", append([]string{"install", "podtriage", harness.Path(t, "deploy/chart"), "-n", namespace,
			"--set=image.repository=example.com/podtriage,image.tag=test,resources.requests.cpu=1m"}, flags...)...)))(t)
		return c
	}
	diagnoses := func(t *testing.T, c *harness.Cluster, namespace string) harness.Samples {
		var metrics harness.Samples
		address := podAddress(c, namespace)
		harness.Eventually(t, time.Minute, func() error {
			text, err := harness.Get("http://" + address + "/metrics")
			metrics, _ = harness.ParseMetrics(text) // The next line fails on a bad parse.
			return errors.Join(err, harness.Unless(len(metrics.Findings("namespace", broken, "cause", "service_account_missing")) == 1, "no finding"))
		})
		return metrics
	}

	t.Run("the chart with every option", func(t *testing.T) {
		t.Parallel()
		const namespace = "chart"
		flags := []string{"-f", harness.Path(t, "deploy/kube-prometheus-stack/podtriage-values.yaml"), "--set=replicas=2,networkPolicy.enabled=true,scrapeAnnotations=true,findingLabels={team}",
			"--set=alerts.overrides.PodtriageServiceAccountMissing.severity=info,alerts.overrides.PodtriageServiceAccountMissing.wait=1s",
			"--set=alerts.overrides.PodtriageDown.wait=7m,alerts.grafanaUrl=https://grafana.example.com",
			"--set=expose.host=pods.example.com,expose.authentication=proxy,expose.ingress.enabled=true,expose.ingress.tlsSecret=tls"}
		c := install(t, namespace, flags...)
		harness.Eventually(t, time.Minute, func() error {
			return harness.Unless(diagnoses(t, c, namespace).Named("podtriage_finding_alert_level", "namespace", broken).Sum() == 1, "the override does not apply")
		})
		// Helm lets the server prune unknown fields. Strict validation refuses them.
		manifest := harness.Must(harness.Run(c.Command("helm", "get", "manifest", "podtriage", "-n", namespace)))(t)
		c.Kubectl("apply", "--server-side", "--force-conflicts", "--dry-run=server", "--validate=strict", "-f", harness.Write(t, "manifest.yaml", manifest))
		stored := c.Kubectl("-n", namespace, "get", "prometheusrule/podtriage", "-o", "jsonpath={.spec}")
		mustContain(t, "the stored rules", stored, `"for":"7m"`, "https://grafana.example.com/d/", "https://pods.example.com/finding?", `label_join(`)
		harness.Must(harness.Run(c.Command("promtool", "check", "rules", harness.Write(t, "rules.yaml", stored))))(t)
		if boards := c.Kubectl("-n", namespace, "get", "configmaps", "-l", "grafana_dashboard=1", "-o", "name"); strings.Count(boards, "\n") != 4 {
			t.Errorf("want four dashboards, got %s", boards)
		}
		for _, forbidden := range [][]string{{"get", "secrets"}, {"get", "configmaps"}, {"get", "pods", "--subresource=log"}, {"patch", "pods"}} {
			if _, err := harness.Run(c.Command("kubectl", append([]string{"auth", "can-i", "-A", "--as=system:serviceaccount:chart:podtriage"}, forbidden...)...)); err == nil {
				t.Errorf("podtriage may %v", forbidden)
			}
		}
	})

	t.Run("a tenant with Roles alone", func(t *testing.T) {
		t.Parallel()
		const namespace = "chart-tenant"
		c := install(t, namespace, "--set=namespaces={"+broken+"}")
		if len(diagnoses(t, c, namespace).Named("podtriage_watch_state", "kind", "Node", "state", "forbidden", "optional", "true")) != 1 {
			t.Error("it does not say that it cannot see nodes")
		}
		if manifest := harness.Must(harness.Run(c.Command("helm", "get", "manifest", "podtriage", "-n", namespace)))(t); strings.Contains(manifest, "ClusterRole") {
			t.Errorf("the tenant's install is not namespaced:\n%s", manifest)
		}
	})

	t.Run("TLS and a password", func(t *testing.T) {
		t.Parallel()
		const namespace = "chart-tls"
		c := install(t, namespace, "--set=webConfigSecret=web,expose.host=tls.example.com,expose.ingress.enabled=true")
		issuer := httptest.NewTLSServer(nil)
		issuer.Close()
		key := harness.Must(x509.MarshalPKCS8PrivateKey(issuer.TLS.Certificates[0].PrivateKey))(t)
		c.Kubectl("-n", namespace, "create", "secret", "generic", "web",
			"--from-literal=tls.crt="+string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issuer.Certificate().Raw})),
			"--from-literal=tls.key="+string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
			"--from-literal=web-config.yaml={tls_server_config: {cert_file: tls.crt, key_file: tls.key}, basic_auth_users: {prometheus: '"+string(harness.Must(bcrypt.GenerateFromPassword([]byte("open sesame"), bcrypt.MinCost))(t))+"'}}")
		address, roots := podAddress(c, namespace), x509.NewCertPool()
		roots.AddCert(issuer.Certificate())
		client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: "example.com"}}}
		for credentials, want := range map[string]int{"": http.StatusUnauthorized, "prometheus:open%20sesame@": http.StatusOK} {
			response := harness.Must(client.Get("https://" + credentials + address + "/metrics"))(t) //nolint:bodyclose // On the next line.
			if response.Body.Close(); response.StatusCode != want {
				t.Errorf("with credentials %q: want %d, got %d", credentials, want, response.StatusCode)
			}
		}
	})

	t.Run("the plain manifests", func(t *testing.T) {
		t.Parallel()
		c, folder := harness.Connect(t), t.TempDir()
		harness.Check(t, os.CopyFS(folder, os.DirFS(harness.Path(t, "deploy/kubernetes"))))
		file := filepath.Join(folder, "kustomization.yaml")
		edited := strings.Replace(string(harness.Must(os.ReadFile(file))(t)), "newName: podtriage", "newName: example.com/podtriage\n    newTag: test", 1)
		harness.Check(t, os.WriteFile(file, []byte(edited), 0o600))
		c.Kubectl("apply", "-k", folder)
		diagnoses(t, c, "podtriage")
	})
}

func podAddress(c *harness.Cluster, namespace string) string {
	c.Kubectl("-n", namespace, "rollout", "status", "deploy/podtriage", "--timeout=5m")
	return c.Kubectl("-n", namespace, "get", "pods", "-o", "jsonpath={.items[0].status.podIP}") + ":9867"
}
