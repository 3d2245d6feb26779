package reach_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	core "k8s.io/api/core/v1"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify/reach"
	"github.com/podtriage/podtriage/cluster"
	"github.com/podtriage/podtriage/internal/fixture"
	"github.com/podtriage/podtriage/internal/scene"
)

// served puts a Service in front of a workload.
func served(w *fixture.Workload) *fixture.Workload {
	w.Pod.Labels["app"] = w.Deployment.Name
	service := fixture.Service(w.Deployment.Name, "clusterIP: 198.51.100.9, ports: [{port: 5432}]")
	service.Namespace = w.Pod.Namespace
	return w.With(service)
}

func healthyDB() *fixture.Workload { return served(fixture.App("db")) }

func brokenDB() *fixture.Workload { return healthyDB().Crashing(137, "OOMKilled", 5*time.Second) }

// crashing is a workload that is given an address, and exits with an error.
func crashing(name, address string) *fixture.Workload {
	return fixture.App(name).Given("UPSTREAM", address).Crashing(1, "Error", 2*time.Second)
}

const (
	refused  = "fatal: dial tcp db:5432: connect: connection refused"
	timedOut = "fatal: dial tcp db:5432: i/o timeout"
	noSuchDB = "fatal: dial tcp: lookup db on 198.51.100.10:53: no such host"
)

// expect checks each root with its victims, as in "db oom_killed: api dependency_down".
func expect(t *testing.T, name string, w *fixture.Workload, want ...string) {
	t.Helper()
	var got []string
	for _, root := range scene.Findings(t, w.Objects()...) {
		line := root.Name + " " + string(root.Cause)
		for _, victim := range root.Victims {
			line += ": " + victim.Name + " " + string(victim.Cause)
		}
		got = append(got, line)
	}
	if strings.Join(got, "; ") != strings.Join(want, "; ") {
		t.Errorf("%s: want %q, got %q", name, want, got)
	}
}

const apiBehindDB = "db oom_killed: api dependency_down"

func TestADependencyIsTheRoot(t *testing.T) {
	scene.Check(t, "it names its victims", brokenDB().Beside(crashing("api", "db:5432"), crashing("cart", "db:5432")),
		cause.OOMKilled, "critical shop/Deployment/db", "Down behind it: Deployment/api, Deployment/cart.")
	expect(t, "by the log alone", brokenDB().Beside(crashing("api", "").Logs(refused)), apiBehindDB)
	expect(t, "by its cluster IP", brokenDB().Beside(crashing("api", "").Logs(strings.Replace(refused, "db", "198.51.100.9", 1))), apiBehindDB)
	expect(t, "two hops", brokenDB().Beside(served(crashing("api", "db:5432")), crashing("web", "api:5432")), apiBehindDB+": web dependency_down")
	expect(t, "another namespace", served(fixture.Named("data", "db")).Crashing(137, "OOMKilled", time.Second).
		Beside(crashing("api", "db.data.svc:5432")), apiBehindDB)
	expect(t, "through an alias", brokenDB().With(fixture.Service("store", "type: ExternalName, externalName: db.shop.svc.cluster.local")).
		Beside(crashing("api", "store:5432")), apiBehindDB)
	expect(t, "Ready between its crashes", brokenDB().LastExit(6, 137, "OOMKilled", 5*time.Second, time.Minute).Running(3*time.Second, true).
		Beside(crashing("api", "db:5432")), apiBehindDB)
	expect(t, "an init container waits", brokenDB().Beside(fixture.App("api").Container("command: [sh, -c, 'until nc -z db 5432; do sleep 1; done']").
		Running(10*time.Minute, false).AsInit()), apiBehindDB)
	expect(t, "the Service is at fault", fixture.App("db").With(fixture.Service("db", "selector: {app: bd}, ports: [{port: 5432}]")).
		Beside(crashing("api", "db:5432")), "db service_selector_mismatch: api dependency_down")
	expect(t, "on a dead node", healthyDB().Spec("nodeName: node-2").With(fixture.DeadNode("node-2")).Beside(crashing("api", "db:5432")),
		"node-2 node_not_ready: api dependency_down: db node_not_ready")
	expect(t, "a cycle has one root", served(crashing("b", "a:5432")).Beside(served(crashing("a", "b:5432"))), "a app_error: b dependency_down")
	expect(t, "a webhook", served(fixture.Named("system", "policy")).Crashing(137, "OOMKilled", time.Second).Beside(fixture.App("api").Refused(
		`Internal error occurred: failed calling webhook "p.example.com": Post "https://policy.system.svc:443/?timeout=10s": no endpoints available`)),
		"policy oom_killed: api webhook_unreachable")
}

func TestAWorkloadThatIsScaledToZeroPagesForItsVictims(t *testing.T) {
	idle := fixture.Object("Deployment/db", "spec: {replicas: 0, template: {metadata: {labels: {app: db}}}}")
	scene.Check(t, "by hand", crashing("api", "db:80").With(idle, fixture.Service("db", "")), cause.ScaledToZero, "critical", "Down behind it")
}

func TestTheRootIsFoundAmongManyBackends(t *testing.T) {
	w := brokenDB().Beside(crashing("api", "db:5432"))
	for i := range 2 * cluster.FewObjects {
		w.With(fixture.Object(fmt.Sprint("Deployment/archived-", i), "spec: {replicas: 0, template: {metadata: {labels: {app: db}}}}"))
	}
	expect(t, "the others are scaled to zero", w, apiBehindDB)
}

func TestAVictimKeepsFewOfManyBackends(t *testing.T) {
	backends := make([]*cluster.Owner, 1000)
	for i := range backends {
		backends[i] = &cluster.Owner{}
	}
	if got := len(reach.PossibleRoots(backends)); got != cluster.FewObjects {
		t.Errorf("it keeps %d", got)
	}
}

func TestAVictimWaitsForItsDependencyToBeExplained(t *testing.T) {
	starting := healthyDB().Age(10*time.Second).Waiting("ContainerCreating", "")
	scene.Check(t, "it is only starting", crashing("api", "db:5432").Beside(starting), cause.DependencyDown, "wait=1m45s", "Service db", "Deployment db")
	scene.Check(t, "it has just come up", crashing("api", "db:5432").Beside(healthyDB().Running(10*time.Second, true)),
		cause.AppError, "wait=1m45s", "may recover by itself")
}

func clusterDNS() *fixture.Workload {
	w := fixture.Named("kube-system", "coredns")
	w.Pod.Labels["k8s-app"] = "kube-dns"
	service := fixture.Service("kube-dns", "selector: {k8s-app: kube-dns}, ports: [{port: 53, protocol: UDP}]")
	service.Namespace = "kube-system"
	return w.With(service)
}

func TestTheClustersDNSIsADependency(t *testing.T) {
	broken := func(client *fixture.Workload) *fixture.Workload {
		return clusterDNS().Crashing(137, "OOMKilled", time.Second).Beside(healthyDB(), client)
	}
	expect(t, "by the log", broken(crashing("api", "").Logs(noSuchDB)), "coredns oom_killed: api dependency_down")
	expect(t, "by a name in the spec", broken(crashing("api", "db:5432")), "coredns oom_killed: api dependency_down")
	expect(t, "with no name to resolve", broken(crashing("api", "")), "coredns oom_killed", "api app_error")
}

func TestABystanderIsNoVictim(t *testing.T) {
	alone := []string{"api app_error", "db oom_killed"}
	expect(t, "it names nothing", brokenDB().Beside(crashing("api", "")), alone...)
	expect(t, "its log names its own fault", brokenDB().Beside(crashing("api", "db:5432").Logs("fatal: environment variable TOKEN is required")),
		"api setting_missing", "db oom_killed")
	expect(t, "its log names another peer", brokenDB().Beside(crashing("api", "db:5432").Logs(strings.Replace(refused, "db", "pay.example.com", 1))),
		"api dependency_unreachable", "db oom_killed")
	expect(t, "it is OOM-killed itself", brokenDB().Beside(crashing("api", "db:5432").Crashing(137, "OOMKilled", time.Second)),
		"api oom_killed", "db oom_killed")
	expect(t, "it only sends traces there", brokenDB().Beside(crashing("api", "").Given("OTEL_ENDPOINT", "db:5432")), alone...)

	justDown := healthyDB().Age(time.Hour).LastExit(0, 137, "OOMKilled", time.Hour, 10*time.Second)
	justDown.Running(10*time.Second, false).Status().State = core.ContainerState{Waiting: &core.ContainerStateWaiting{Reason: "CrashLoopBackOff"}}
	expect(t, "it failed long before", justDown.Beside(crashing("api", "db:5432")), alone...)

	sibling := fixture.App("api").Age(2*time.Minute).Running(2*time.Minute, true).Pod
	sibling.Name = "api-5d8f7-b"
	expect(t, "a replica has started without it", brokenDB().Beside(crashing("api", "db:5432").With(sibling)), "db oom_killed", "api app_error")

	rolledOut := crashing("api", "db:5432").Age(2 * time.Minute)
	before := rolledOut.ReplicaSet.DeepCopy()
	before.Name, before.Annotations, before.Spec.Replicas = "api-old", map[string]string{"deployment.kubernetes.io/revision": "1"}, new(int32(0))
	rolledOut.ReplicaSet.CreationTimestamp = fixture.Ago(2 * time.Minute)
	expect(t, "somebody has changed it since", brokenDB().Beside(rolledOut.With(before)), alone...)
}
