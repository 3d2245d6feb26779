package classify_test

import (
	"fmt"
	"testing"
	"time"

	meta "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify/words"
	"github.com/podtriage/podtriage/internal/fixture"
	"github.com/podtriage/podtriage/internal/scene"
)

// These tests hold the answers at the limits that keep a large input cheap.

func checkOnce(t *testing.T, w *fixture.Workload, id cause.ID, facts ...string) {
	t.Helper()
	if f := scene.Only(t, scene.Findings(t, w.Objects()...), id); f != nil {
		scene.CheckFacts(t, f, facts...)
	}
}

func TestManyBrokenContainersAreCounted(t *testing.T) {
	w := fixture.Web().Crashing(1, "Error", time.Second)
	for i := 1; i < 9; i++ {
		name := fmt.Sprint("helper-", i)
		w.WithSidecar(name, "").Pod.Status.ContainerStatuses[i] = *w.Status()
		w.Pod.Status.ContainerStatuses[i].Name = name
	}
	checkOnce(t, w, cause.AppError, "helper-5 fails too", "!helper-6", "In all, 9 containers fail.")
}

func TestATypoIsFoundBehindManyLabelsThatMatch(t *testing.T) {
	w := fixture.Web().Spec("nodeSelector: {pool: genral}").
		Unscheduled("0/1 nodes are available: 1 node(s) didn't match Pod's node affinity/selector.")
	node := fixture.Node("node-1", "metadata: {labels: {pool: general}}")
	for i := range 50 {
		key := fmt.Sprint("feature-", i)
		w.Pod.Spec.NodeSelector[key], node.Labels[key] = "yes", "yes"
	}
	checkOnce(t, w.With(node), cause.NodeSelectorMismatch, "Nodes do have pool=general.")
}

func TestASchedulerIsFoundAnywhereInTheClosestName(t *testing.T) {
	for _, name := range []string{"gang", "gang-x", "x-gang"} {
		w := fixture.Web().Unscheduled("").Spec("schedulerName: gang").
			Beside(fixture.Named("a", "a-long-gang-gang"), fixture.Named("gang", "x"), fixture.Named("infra", name))
		checkOnce(t, w, cause.SchedulerSilent, "run as infra/Deployment/"+name+",")
	}
}

func TestAmongManyStrayAutoscalersOnlyTheVeryNameCounts(t *testing.T) {
	stray := func(name, target string) meta.Object {
		hpa := fixture.Autoscaler(name, "AbleToScale", "FailedGetScale", `statefulsets.apps "x" not found`, time.Hour)
		return fixture.Merge(hpa, "spec: {scaleTargetRef: {kind: StatefulSet, name: "+target+"}}")
	}
	var crowd []meta.Object
	for i := range words.MaxNearCandidates {
		crowd = append(crowd, stray(fmt.Sprint("old-", i), "gone"))
	}
	checkOnce(t, fixture.Web().With(crowd...).With(stray("web", "gone")), cause.AutoscalerFailing, "Autoscaler web")
	checkOnce(t, fixture.Web().With(crowd...).With(stray("cpu", "web")), cause.AutoscalerFailing, "Autoscaler cpu")
	checkOnce(t, fixture.Web().With(crowd[1:]...).With(stray("cpu", "wbe")), cause.AutoscalerFailing, "Autoscaler cpu")
	checkOnce(t, fixture.Web().With(crowd...).With(stray("cpu", "wbe")), scene.Healthy)
}

func TestASlipIsSoughtOnlyInASelectorOfUsualSize(t *testing.T) {
	for size, want := range map[int]cause.ID{32: cause.ServiceSelectorMismatch, 33: scene.Healthy} {
		w, service := fixture.App("web"), fixture.Service("web", "selector: {app: wbe}")
		for i := 1; i < size; i++ {
			key := fmt.Sprint("label-", i)
			w.Pod.Labels[key], service.Spec.Selector[key] = "yes", "yes"
		}
		checkOnce(t, w.With(service), want)
	}
}

func TestTheLongestRunOfAReplicaClearsAProbe(t *testing.T) {
	const probe = "readinessProbe: {httpGet: {path: /ready, port: 80}}"
	beside := func(runs ...time.Duration) *fixture.Workload {
		w := fixture.Web().Container(probe).Running(9*time.Minute, false).
			Event("Unhealthy", "Readiness probe failed: HTTP probe failed with statuscode: 404", time.Second)
		for i, run := range runs {
			replica := fixture.Web().Container(probe).Running(run, true).Pod
			replica.Name += fmt.Sprint(i)
			w.With(replica)
		}
		return w
	}
	patient := "wait=" + cause.WaitPatient.String()
	checkOnce(t, beside(time.Second, time.Second), cause.ProbeWrongPath, "!"+patient)
	checkOnce(t, beside(time.Second, 9*time.Minute, time.Second), cause.ProbeWrongPath, patient)
}
