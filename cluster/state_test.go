package cluster_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"pgregory.net/rapid"

	"github.com/podtriage/podtriage/cluster"
	"github.com/podtriage/podtriage/internal/fixture"
)

func TestRunningSumsMatchThePodsAfterAnyHistory(t *testing.T) {
	fixture.Property(t, func(t *rapid.T) {
		state, pods := cluster.NewState(), map[string]*core.Pod{}
		for range rapid.IntRange(1, 60).Draw(t, "steps") {
			w := fixture.Named("shop", rapid.SampledFrom([]string{"web", "db"}).Draw(t, "owner"))
			w.Pod.Name = rapid.SampledFrom([]string{"a", "b", "c", "d"}).Draw(t, "pod")
			w.Spec("nodeName: " + rapid.SampledFrom([]string{`""`, "n1", "n2"}).Draw(t, "node"))
			w.Container(fmt.Sprintf("resources: {requests: {cpu: %dm, example.com/gpu: %d}}", rapid.IntRange(0, 3).Draw(t, "cpu"), rapid.IntRange(0, 2).Draw(t, "gpus")))
			switch rapid.IntRange(0, 3).Draw(t, "action") {
			case 0:
				state.Delete(cluster.Ref{Namespace: "shop", Kind: cluster.KindPod, Name: w.Pod.Name})
				delete(pods, w.Pod.Name)
				continue
			case 1:
				w.Exited(0, "Completed")
			}
			fixture.Fill(state, w.Pod)
			pods[w.Pod.Name] = w.Pod
		}
		for _, node := range []string{"n1", "n2"} {
			var want, got [3]int64
			for _, pod := range pods {
				if requests := pod.Spec.Containers[0].Resources.Requests; pod.Spec.NodeName == node && pod.Status.Phase == core.PodRunning {
					want = [3]int64{want[0] + 1, want[1] + requests.Cpu().MilliValue(), want[2] + requests.Name("example.com/gpu", "").Value()}
				}
			}
			if host := state.NodeInfo(node); host != nil {
				got = [3]int64{int64(len(host.Pods)), host.Requests.CPU, host.Requests.Get("example.com/gpu")}
			}
			if got != want {
				t.Fatalf("%s: want %v, got %v", node, want, got)
			}
		}
		var owned []string
		for owner := range state.Owners() {
			for _, pod := range owner.Pods {
				owned = append(owned, pod.Name)
			}
		}
		if slices.Sort(owned); !slices.Equal(owned, slices.Sorted(maps.Keys(pods))) {
			t.Fatalf("owners hold %v", owned)
		}
		state.DeleteAll(cluster.Scope{Kind: cluster.KindPod})
		if left := slices.Collect(state.Owners()); len(left) > 0 || state.NodeInfo("n1") != nil || state.NodeInfo("n2") != nil {
			t.Fatalf("an empty cluster still holds owners or hosts: %v", left)
		}
	})
}

func TestRequestsCountAsTheSchedulerDoes(t *testing.T) {
	w := fixture.Web().Container("resources: {requests: {cpu: 100m}}").Spec(`overhead: {cpu: 10m}, initContainers: [
  {name: proxy, restartPolicy: Always, resources: {requests: {cpu: 50m}}}, {name: setup, resources: {requests: {cpu: 120m}}}]`)
	if got := fixture.Fill(cluster.NewState(), w.Pod).NodeInfo("node-1").Requests.CPU; got != 50+120+10 {
		t.Errorf("with a sidecar, an init container and overhead: %dm", got)
	}
	w.Status().AllocatedResources = core.ResourceList{core.ResourceCPU: resource.MustParse("1")}
	if got := fixture.Fill(cluster.NewState(), w.Pod).NodeInfo("node-1").Requests.CPU; got != 1000+50+10 {
		t.Errorf("while it is being shrunk: %dm", got)
	}
}

func TestReplicasShareOneShapeThatHoldsNoSecrets(t *testing.T) {
	replica := func(name, node string) *core.Pod {
		w := fixture.Web().Spec(fmt.Sprintf("nodeName: %s, volumes: [{name: token-%s}], nodeSelector: {host: %[1]s}", node, name)).
			Container(`command: ["sh -c hunter2", hunter2], args: [hunter2], env: [{name: A, value: hunter2}],
  livenessProbe: {exec: {command: [check, hunter2]}}, readinessProbe: {httpGet: {path: "/?hunter2", port: 80, httpHeaders: [{name: A, value: hunter2}]}}`)
		w.Pod.Name = name
		return w.Pod
	}
	state := fixture.Fill(cluster.NewState(), replica("a", "n1"), replica("b", "n2"))
	shape := state.Pod("shop", "a").Spec
	if shape != state.Pod("shop", "b").Spec || strings.Contains(shape.Decode().String(), "hunter2") {
		t.Errorf("got %s", shape.Decode())
	}
}

func TestOwnersThatNameEachOtherDoNotLoop(t *testing.T) {
	state := fixture.Fill(cluster.NewState(), fixture.OwnedBy(fixture.Object("Job/a", ""), "batch/v1", "Job", "b"), fixture.OwnedBy(fixture.Object("Job/b", ""), "batch/v1", "Job", "a"))
	if root := state.Owner(cluster.Ref{Namespace: "shop", Kind: "Job", Name: "a"}).Root(); root.Name != "b" {
		t.Errorf("the root is %v", root.Ref)
	}
}

func TestEventsOnAnEarlierPodOfTheSameNameAreNotEvidence(t *testing.T) {
	w := fixture.Web().Creating("FailedMount", "old")
	w.Pod.UID = "another"
	state := fixture.Fill(cluster.NewState(), w.Objects()...)
	if pod := state.Pod("shop", w.Pod.Name); len(state.Events(pod.Ref(), pod.UID)) > 0 {
		t.Error("the new pod has the old one's event")
	}
}

func TestOneNamespacesEventsHitACapAndSpareTheOthers(t *testing.T) {
	victim := fixture.Web().Creating("FailedMount", "needed")
	state, flood := fixture.Fill(cluster.NewState(), victim.Objects()...), fixture.Named("flood", "x").Pod
	var compactor cluster.Compactor
	for i := range 3 * cluster.MaxEvidencePerNamespace {
		flood.Name = fmt.Sprint(i % 50_000)
		state.Put(compactor.Compact(fixture.Event("Pod", flood, "Noise", strings.Repeat("x", i%7), 0)))
	}
	capped, pod := state.ExpireEvidence(cluster.At(fixture.Now)), state.Pod("shop", victim.Pod.Name)
	if held := state.Count()[cluster.KindEvent]; held > cluster.MaxEvidencePerNamespace+1 || !slices.Equal(capped, []string{"flood"}) {
		t.Errorf("%d events are held, and %v capped", held, capped)
	}
	state.ExpireEvidence(cluster.At(fixture.Now.Add(3 * time.Hour)))
	if state.Count()[cluster.KindEvent] != 1 || len(state.Events(pod.Ref(), pod.UID)) != 1 {
		t.Error("only the troubled pod's evidence must outlive the rest")
	}
}

func TestPrintable(t *testing.T) {
	fixture.Property(t, func(t *rapid.T) {
		raw, limit := string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))+rapid.String().Draw(t, "text"), rapid.IntRange(8, 64).Draw(t, "limit")
		got := cluster.Printable(raw, limit)
		if len(got) > limit || !utf8.ValidString(got) || strings.ContainsAny(got, "\x00\x1b\n\r\u009b\u202e") || cluster.Printable(got, limit) != got {
			t.Fatalf("%q gives %q", raw, got)
		}
	})
}

func TestFormattedAmountsParseBack(t *testing.T) {
	fixture.Property(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]core.ResourceName{"cpu", "limits.cpu", "memory", "requests.storage", "pods"}).Draw(t, "name")
		value := rapid.Int64Range(0, 1<<30).Draw(t, "value") << rapid.IntRange(0, 20).Draw(t, "shift")
		if got := cluster.ValueOf(name, resource.MustParse(cluster.Format(name, value))); got != value {
			t.Fatalf("%d %s reads back as %d", value, name, got)
		}
	})
}
