package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	core "k8s.io/api/core/v1"

	"github.com/podtriage/podtriage/internal/apitest"
	"github.com/podtriage/podtriage/internal/fixture"
	"github.com/podtriage/podtriage/internal/report"
)

// startExporter runs `serve` on the server, as the Service shop/podtriage, and returns its URL once it is ready.
func startExporter(t *testing.T, server *apitest.Server, flags ...string) string {
	address := freeAddress(t)
	serve := podtriage(t, slices.Concat(server.Flags(), flags, []string{"--web.listen-address=" + address})...)
	if err := serve.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = serve.Wait() })
	server.Proxy(fixture.Object("Service/podtriage", "spec: {ports: [{name: http, port: 9867}]}").(*core.Service), address)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		response, err := http.Get("http://" + address + "/-/ready")
		if err != nil {
			continue
		}
		response.Body.Close()
		if response.StatusCode == http.StatusOK {
			return "http://" + address
		}
	}
	t.Fatal("the exporter is not ready")
	return ""
}

// kubeconfigFor writes a kubeconfig whose context "prod" is the server's namespace shop.
func kubeconfigFor(t *testing.T, server *apitest.Server) string {
	file := filepath.Join(t.TempDir(), "kubeconfig")
	text := fmt.Sprintf(`{apiVersion: v1, kind: Config, contexts: [{name: prod, context: {cluster: a, user: a, namespace: shop}}],
  clusters: [{name: a, cluster: {server: %q, certificate-authority: %q}}], users: [{name: a, user: {token: %s}}]}`,
		server.URL, server.CAFile, apitest.Token)
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

// explainWith returns all that explain prints, and then its exit code.
func explainWith(t *testing.T, args ...string) string {
	command := podtriage(t, append([]string{"explain"}, args...)...)
	out, _ := command.CombinedOutput()
	return fmt.Sprintf("%sexit %d", out, command.ProcessState.ExitCode())
}

// mayDiffer finds what depends on the moment of the question, and the notes that only an exporter's answer has.
var mayDiffer = regexp.MustCompile(`, for \d\w+|As of .*|(?s:,\n  "notes": \[.*?\])|(Note:|\*\*Note:\*\*) The (exporter leaves|commands act).*\n+`)

// deadNodesRow differs too: the exporter knows the pods of every node, and live explain reads only those that matter.
var deadNodesRow = regexp.MustCompile(`node-2 +(at most )?2 free.*`)

func steadyPart(output string) string {
	output = deadNodesRow.ReplaceAllString(mayDiffer.ReplaceAllString(output, ""), "")
	return regexp.MustCompile(` +`).ReplaceAllString(output, " ")
}

func TestAnExporterExplainsAsTheClusterDoes(t *testing.T) {
	t.Parallel()
	cart := fixture.Named("shop", "cart").Waiting("ErrImageNeverPull", "")
	cart.Deployment.Labels = map[string]string{"team": "pay"}
	big := fixture.Named("shop", "big").Container("resources: {requests: {cpu: 8}}").Unscheduled("0/2 nodes are available: 2 Insufficient cpu.")
	// Neither has lasted long enough to alert, but a definite fault shows at once.
	starting := fixture.Named("shop", "starting").Age(0).Waiting("ContainerCreating", "")
	young := fixture.Named("shop", "young").Age(0).Waiting("InvalidImageName", "")
	stranded := fixture.Named("bank", "stranded").With(fixture.DeadNode("node-2"))
	stranded.Pod.Spec.NodeName = "node-2"
	claim := fixture.Object("PersistentVolumeClaim/data", "spec: {storageClassName: absent}, status: {phase: Pending}")
	server := apitest.Start(t, fixture.Web().With(claim, fixture.Node("node-1", "")), cart, big, starting, young, stranded)
	url := startExporter(t, server, "--finding.label=team")
	flags := []string{"--context=prod", "--kubeconfig=" + kubeconfigFor(t, server)}

	for question, want := range map[string]string{
		"":                              "4 findings.\nexit 1",
		"-A":                            "Node/node-2",
		"-A -o json":                    `"team": "pay"`,
		"-A -o markdown":                "**Nodes:**",
		"ns/bank":                       "node_not_ready",
		"no/node-2":                     "bank/Deployment/stranded",
		"deploy/web":                    "Healthy: no failures found.\nexit 0",
		"deploy/starting":               "Healthy: no failures found.\nexit 0",
		"deployments.apps/young":        "exit 1",
		"pod/" + big.Pod.Name:           "VERDICT",
		"rs/" + cart.ReplicaSet.Name:    "--context=prod -n shop patch",
		"pvc/data":                      "exit 1",
		"-l team=pay":                   "1 finding.\nexit 1",
		"-l team=nobody":                "exit 2",
		"deploy/wbe":                    "exit 2",
		"deploy/cart -n bank":           "exit 2",
		"deploy/cart -n bank -A -ojson": "exit 1",
		"-n shpo":                       "exit 2",
	} {
		args := slices.Concat(strings.Fields(question), flags)
		live := steadyPart(explainWith(t, args...))
		mustHave(t, live, want)
		for _, exporter := range []string{url, "shop/podtriage"} {
			asked := steadyPart(explainWith(t, append(args, "--exporter", exporter)...))
			if diff := cmp.Diff(live, asked); diff != "" {
				t.Errorf("explain %s --exporter %s:\n%s", question, exporter, diff)
			}
		}
	}
	mustHave(t, explainWith(t, "--exporter", url, "-l", "app=cart"), "does not keep the label app", "exit 2")
}

func TestAnExporterNeedsNoKubeconfigAndQuotesNoWorkload(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t, fixture.Web().Crashing(1, "Error", time.Second).LastWords("my last words"))
	url := startExporter(t, server)
	got := explainWith(t, "deploy/web", "--exporter", url)
	mustHave(t, got, "shop/Deployment/web", "To see them, leave out --exporter", "exit 1")
	mustLack(t, got, "my last words")
	mustHave(t, explainWith(t, append(server.Flags(), "deploy/web", "-A")...), "my last words")

	answer, text := startMCP(t, "--exporter", url).ask("explain_workload", arguments{"workload": "deploy/web"})
	if len(answer.Findings) != 1 || strings.Contains(text, "my last words") {
		t.Errorf("the assistant gets %s", text)
	}
}

func TestAnExportersURLGetsNoCredentials(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	exporter := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mustLack(t, fmt.Sprint(r.URL, r.Header), apitest.Token, "Authorization", "Impersonate")
		_ = new(report.Report).WriteReply(w)
	}))
	defer exporter.Close()
	got := explainWith(t, "--exporter", exporter.URL, "--kubeconfig", kubeconfigFor(t, server), "--context=prod", "--as=jo")
	mustHave(t, got, "exit 0")
	if requests := server.Requests(); len(requests) > 0 {
		t.Errorf("the API server was asked for %s", requests[0].URL)
	}
}
