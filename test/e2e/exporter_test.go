//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/podtriage/podtriage/test/harness"
)

func TestExplainAsksAnExporter(t *testing.T) {
	if !harness.BuiltIn() {
		t.Skip("The API server must reach an exporter on this machine.")
	}
	t.Parallel()
	cart := startRelease(t, "asked")
	namespace := cart.namespace
	nodeIP := cart.Kubectl("get", "node/node-1", "-o", `jsonpath={.status.addresses[?(@.type=="InternalIP")].address}`)
	_, port, _ := net.SplitHostPort(harness.FreeAddress())
	exporter := harness.Serve(t, cart.ReadOnlyKubeconfig("asked"), "--web.listen-address="+net.JoinHostPort(nodeIP, port))

	// The proxy leads only to the address of a pod. One on the node's network has the address that the exporter listens on.
	service := func(name, servicePort string) string {
		return fmt.Sprintf(`{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {selector: {app: stand-in}, ports: [{%s, targetPort: %s}]}}`,
			name, servicePort, port)
	}
	home := cart.Namespace("asked-exporter", nil)
	cart.Apply(home, deployment("stand-in", 1, sleeps, "hostNetwork: true"),
		service("podtriage", "name: http, port: 9867"), service("unnamed", "port: 80"))

	want := cart.Explain("deploy/cart", "-n", namespace)
	for _, address := range []string{"http://" + exporter.Address, home + "/podtriage", home + "/podtriage:9867", home + "/unnamed"} {
		harness.Eventually(t, 2*time.Minute, func() error {
			_, err := harness.Run(cart.Command(harness.Binary(t), "explain", "deploy/web", "-n", namespace, "--exporter", address))
			return err
		})
		got := cart.Explain("deploy/cart", "-n", namespace, "--exporter", address)
		if len(got) != 1 || got[0].Summary != want[0].Summary || !cmp.Equal(got[0].Steps, want[0].Steps) {
			t.Errorf("%s differs from live explain:\n%s", address, cmp.Diff(want, got))
		}
		_, stderr := cart.podtriage(t, 2, "explain", "deploy/absent", "--exporter", address)
		mustContain(t, "the error", stderr, "found no Deployment/absent")
	}
	_, stderr := cart.podtriage(t, 2, "explain", "--exporter", home+"/absent")
	mustContain(t, "the error", stderr, "found no Service")

	// The right that the error names is all that a user needs.
	asVisitor := []string{"explain", "deploy/cart", "--exporter", home + "/podtriage", "--as=asked-visitor"}
	_, stderr = cart.podtriage(t, 2, asVisitor...)
	mustContain(t, "the error", stderr, "verb get", "services/proxy", "podtriage:http")
	cart.Kubectl("-n", home, "create", "role", "ask", "--verb=get", "--resource=services/proxy", "--resource-name=podtriage:http")
	cart.Kubectl("-n", home, "create", "rolebinding", "ask", "--role=ask", "--user=asked-visitor")
	harness.Eventually(t, time.Minute, func() error {
		out, err := harness.Run(cart.Command(harness.Binary(t), append(asVisitor, "-n", namespace)...))
		return harness.Unless(strings.Contains(out, "image_never_pull"), "the visitor gets no finding: %v", err)
	})
}
