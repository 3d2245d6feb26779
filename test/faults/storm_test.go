//go:build e2e

package faults

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podtriage/podtriage/test/harness"
)

// heldBack passes on a response a few bytes at a time, each after a call that may wait.
type heldBack struct {
	http.ResponseWriter
	wait func()
}

func (h heldBack) Write(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		h.wait()
		var n int
		n, err = h.ResponseWriter.Write(data[written:min(written+256, len(data))])
		written += n
		h.Flush()
	}
	return written, err
}

func (h heldBack) Flush() { h.ResponseWriter.(http.Flusher).Flush() }

func (r *trial) holdBackPods(wait func(*http.Request)) {
	r.interceptWith(func(w http.ResponseWriter, request *http.Request) bool {
		if watchesPods(request) {
			r.upstream.ServeHTTP(heldBack{w, func() { wait(request) }}, request)
		}
		return watchesPods(request)
	})
}

func (r *trial) touch(pod string, times int) {
	for range times {
		patch := fmt.Appendf(nil, `{"metadata":{"annotations":{"touched":"%d"}}}`, time.Now().UnixNano())
		harness.Must(r.CoreV1().Pods(r.name).Patch(r.t.Context(), pod, types.MergePatchType, patch, meta.PatchOptions{}))(r.t)
	}
}

// The news that a pod has gone waits behind other changes for longer than the pod would take to look stuck.
func TestChangesArriveLate(t *testing.T) {
	t.Parallel()
	r := newTrial(t, "lagging")
	var slow atomic.Bool
	r.holdBackPods(func(*http.Request) {
		if slow.Load() {
			time.Sleep(200 * time.Millisecond)
		}
	})
	r.start("late")
	r.outage(func() {
		slow.Store(true)
		r.touch("well", 100)
	}, func() {
		age, page := r.exporter.Metrics().Named("podtriage_view_age_seconds").Sum(), harness.Must(r.exporter.Get("/"))(t)
		if age < 30 || !strings.Contains(page, "arrive late") {
			t.Errorf("a minute behind, the view is said to be %vs old:\n%s", age, page)
		}
		slow.Store(false)
	})
}

// A busy watch has a connection of its own, whose death the heartbeat cannot see.
func TestBusyWatchHangs(t *testing.T) {
	t.Parallel()
	r := newTrial(t, "busy")
	var hung atomic.Bool
	r.holdBackPods(func(request *http.Request) {
		if request.ProtoMajor == 1 {
			hung.Store(true)
			<-request.Context().Done()
		}
	})
	r.start("late")
	// The changes pile up meanwhile, so that they come as a burst however slow the machine is.
	resume := r.intercept.Load()
	r.interceptWith(answer(http.StatusServiceUnavailable))
	r.network.Cut()
	r.touch("well", 400)
	r.setStatus(r.createPod("late", "node-1"), crashing)
	r.intercept.Store(resume)
	r.await(time.Minute, "podtriage_finding_pods", "workload", "late")
	if r.finish("Pod/late oom_killed"); !hung.Load() {
		t.Error("the watch never moved to HTTP/1.1")
	}
}
