//go:build e2e

// Package soak runs the exporter under churn for an hour, against a real API server.
package soak

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podtriage/podtriage/test/harness"
)

const (
	pods, workloads = 2000, 200
	// Each step replaces a pod with one of a new name, image and node, and runs a CI pod from start to deletion.
	stepEvery = 200 * time.Millisecond
	minutes   = 60
)

func TestMemoryAndSeriesStayFlat(t *testing.T) {
	c := harness.Connect(t)
	namespace, random := c.Namespace("soak", nil), rand.New(rand.NewPCG(1, 2))
	e := harness.Serve(t, c.ReadOnlyKubeconfig("soak"))
	api, ctx := c.CoreV1().Pods(namespace), t.Context()

	run := func(pod *core.Pod, step int, fails bool) {
		pod.Spec.NodeName, pod.Spec.Containers = fmt.Sprint("node-", step/30), []core.Container{{Name: "app", Image: fmt.Sprint("example.com/web:", step)}}
		pod = harness.Must(api.Create(ctx, pod, meta.CreateOptions{}))(t)
		if pod.Status = harness.RunningStatus(pod, time.Now()); fails {
			pod.Status = harness.CrashingStatus(pod, time.Now(), 3)
		}
		harness.Must(api.UpdateStatus(ctx, pod, meta.UpdateOptions{}))(t)
		harness.Must(c.CoreV1().Events(namespace).Create(ctx, &core.Event{
			ObjectMeta: meta.ObjectMeta{GenerateName: "soak."}, InvolvedObject: core.ObjectReference{Kind: "Pod", Namespace: namespace, Name: pod.Name, UID: pod.UID},
			Type: core.EventTypeWarning, Reason: "Unhealthy", Message: "Readiness probe failed: " + pod.Name, LastTimestamp: meta.Now(),
		}, meta.CreateOptions{}))(t)
	}
	remove := func(name string) { harness.Check(t, api.Delete(ctx, name, *meta.NewDeleteOptions(0))) }
	replace := func(step int) {
		owner := meta.OwnerReference{APIVersion: "example.com/v1", Kind: "Rollout", Name: fmt.Sprint("web-", step%workloads), UID: "1", Controller: new(true)}
		run(&core.Pod{ObjectMeta: meta.ObjectMeta{Name: fmt.Sprint("web-", step), OwnerReferences: []meta.OwnerReference{owner}}}, step, step%workloads < 40 && random.IntN(4) == 0)
		if step >= pods {
			remove(fmt.Sprint("web-", step-pods))
		}
	}
	step := 0
	for ; step < pods; step++ {
		replace(step)
	}

	var memory, series []float64
	for range minutes {
		for next := time.Now().Add(time.Minute); time.Now().Before(next); step++ {
			replace(step)
			name := fmt.Sprint("ci-", step)
			run(&core.Pod{ObjectMeta: meta.ObjectMeta{Name: name}, Spec: core.PodSpec{RestartPolicy: core.RestartPolicyOnFailure}}, step, step%10 == 0)
			remove(name)
			time.Sleep(stepEvery)
		}
		metrics := e.Metrics()
		memory, series = append(memory, metrics.Named("process_resident_memory_bytes").Sum()/(1<<20)), append(series, float64(len(metrics)))
		t.Logf("minute %d: %.1f MiB, %.0f series, %.0f goroutines", len(memory), memory[len(memory)-1], series[len(series)-1], metrics.Named("go_goroutines").Sum())
	}
	t.Logf("%d pods came and went.", 2*(step-pods))
	// Evidence on healthy pods is kept for 15 minutes, so the level is reached after that.
	for name, samples := range map[string][]float64{"memory": memory, "series": series} {
		early, late := slices.Max(samples[15:25]), slices.Max(samples[minutes-10:])
		if t.Logf("%s: at most %.1f in minutes 16 to 25, and %.1f in the last ten.", name, early, late); late > 1.1*early {
			t.Errorf("%s grew by more than a tenth", name)
		}
	}
}
