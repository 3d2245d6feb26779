//go:build e2e

// Package faults makes a real API server misbehave under a running exporter. There is no kubelet, so the tests write pods' status.
package faults

import (
	"crypto/tls"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podtriage/podtriage/test/harness"
)

// A shorter proof gives a false resolve more chances to show.
const proof = 10 * time.Second

// trial is one exporter behind a proxy, watching a namespace in which the pod "broken" truly alerts throughout.
type trial struct {
	*harness.Cluster
	t                          *testing.T
	name, tokenFile, exporting string
	exporter                   *harness.Exporter
	network                    *harness.Forwarder
	upstream                   *httputil.ReverseProxy
	// intercept, if set, sees each request first, and reports whether it has answered it.
	intercept atomic.Pointer[func(http.ResponseWriter, *http.Request) bool]
}

func newTrial(t *testing.T, name string) *trial {
	r := &trial{Cluster: harness.Connect(t), t: t, name: name}
	r.Namespace(name, nil)
	r.tokenFile = harness.Write(t, "token", r.Reader(name))
	r.setStatus(r.createPod("broken", "node-1"), crashing)
	r.setStatus(r.createPod("well", "node-1"), running)

	upstream := httputil.NewSingleHostReverseProxy(harness.Must(url.Parse(r.Config.Host))(t))
	upstream.Transport, upstream.FlushInterval, upstream.ErrorLog = &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}, -1, log.New(io.Discard, "", 0)
	proxy := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if intercept := r.intercept.Load(); intercept == nil || !(*intercept)(w, request) {
			upstream.ServeHTTP(w, request)
		}
	}))
	r.upstream, proxy.EnableHTTP2, proxy.Config.ErrorLog = upstream, true, upstream.ErrorLog
	proxy.StartTLS()
	t.Cleanup(proxy.Close)
	address := harness.FreeAddress()
	r.network = harness.Forward(t, address, proxy.Listener.Addr().String())
	r.exporting = r.KubeconfigFor(r.tokenFile, "https://"+address)
	return r
}

func (r *trial) flags(kubeconfig string) []string {
	return []string{"serve", "--kubeconfig=" + kubeconfig, "--namespace=" + r.name, "--alert.proof=" + proof.String(), "--alert.wait=oom_killed=1s"}
}

// start runs the exporter, and from its first alert on fails the test if that alert goes or one for another pod than those allowed comes.
func (r *trial) start(allowed ...string) {
	if r.exporter == nil {
		r.exporter = harness.StartExporter(r.t, r.flags(r.exporting)...)
	}
	r.await(time.Minute, "podtriage_finding_alert_level", "workload", "broken")
	var failed bool
	harness.Every(r.t, 500*time.Millisecond, func() {
		metrics, err := r.exporter.Scrape()
		_, unhealthy := r.exporter.Get("/-/healthy")
		alerts := metrics.Named("podtriage_finding_alert_level", "namespace", r.name)
		others := slices.DeleteFunc(slices.Clone(alerts), func(s harness.Sample) bool { return slices.Contains(append(allowed, "broken"), s.Labels["workload"]) })
		if !failed && (err != nil || unhealthy != nil || len(alerts.With("workload", "broken", "cause", "oom_killed")) != 1 || len(others) > 0) {
			failed = true
			r.t.Errorf("a true alert resolved or a false one fired: %v (%v, %v)", alerts, err, unhealthy)
		}
	})
}

// await waits for a series with a value other than zero.
func (r *trial) await(within time.Duration, name string, pairs ...string) {
	r.t.Helper()
	harness.Eventually(r.t, within, func() error {
		metrics, _ := r.exporter.Scrape() // It may still be starting.
		return harness.Unless(metrics.Named(name, pairs...).Sum() > 0, "no %s%v", name, pairs)
	})
}

// awaitLoss holds the exporter to showing the loss of the API within a minute.
func (r *trial) awaitLoss() {
	r.t.Helper()
	began := time.Now()
	harness.Eventually(r.t, time.Minute, func() error {
		metrics := r.exporter.Metrics()
		return harness.Unless(metrics.Named("podtriage_api_up").Sum() == 0 && metrics.Named("podtriage_view_age_seconds").Sum() > 0, "the exporter still claims to see")
	})
	r.t.Logf("The loss showed in metrics after %.0fs.", time.Since(began).Seconds())
}

// finish checks that the exporter, once it has recovered, agrees with a fresh one and with what the test expects.
func (r *trial) finish(want ...string) {
	r.t.Helper()
	want = append(want, "Pod/broken oom_killed")
	slices.Sort(want)
	fresh := harness.StartExporter(r.t, r.flags(r.KubeconfigFor(r.tokenFile, ""))...)
	fresh.AwaitReady()
	harness.Eventually(r.t, 3*time.Minute, func() error {
		metrics := r.exporter.Metrics()
		got, afresh := metrics.Findings("namespace", r.name), fresh.Metrics().Findings("namespace", r.name)
		behind := slices.DeleteFunc(metrics.Named("podtriage_watch_state", "optional", "false"), func(s harness.Sample) bool { return s.Labels["state"] == "current" })
		return harness.Unless(slices.Equal(got, want) && slices.Equal(afresh, want) && len(behind) == 0 && metrics.Named("podtriage_view_age_seconds").Sum() < 3,
			"want %v, got %v, and afresh %v; behind on %v", want, got, afresh, behind)
	})
	time.Sleep(20 * time.Second) // Long enough for anything that the outage left behind to fire.
}

// createPod makes a bare pod. With no node, it waits for a scheduler that does not exist.
func (r *trial) createPod(name, node string) *core.Pod {
	return harness.Must(r.CoreV1().Pods(r.name).Create(r.t.Context(), &core.Pod{
		ObjectMeta: meta.ObjectMeta{Name: name},
		Spec:       core.PodSpec{NodeName: node, SchedulerName: "slow", Containers: []core.Container{{Name: "app", Image: "example.com/web:1"}}},
	}, meta.CreateOptions{}))(r.t)
}

func running(pod *core.Pod) core.PodStatus  { return harness.RunningStatus(pod, time.Now()) }
func crashing(pod *core.Pod) core.PodStatus { return harness.CrashingStatus(pod, time.Now(), 5) }

func (r *trial) setStatus(pod *core.Pod, status func(*core.Pod) core.PodStatus) {
	pod.Status, pod.ResourceVersion = status(pod), ""
	harness.Must(r.CoreV1().Pods(r.name).UpdateStatus(r.t.Context(), pod, meta.UpdateOptions{}))(r.t)
}

func (r *trial) deletePod(name string) {
	harness.Check(r.t, r.CoreV1().Pods(r.name).Delete(r.t.Context(), name, *meta.NewDeleteOptions(0)))
}

// outage runs the common script. A pod that is about to start when the view is lost would look stuck if time alone
// could make it so, and one that breaks meanwhile must be found afterwards.
func (r *trial) outage(begin, end func()) {
	starting := r.createPod("starting", "")
	time.Sleep(2 * time.Second)
	begin()
	r.deletePod(starting.Name)
	r.setStatus(r.createPod("late", "node-1"), crashing)
	time.Sleep(time.Until(starting.CreationTimestamp.Add(time.Minute)))
	end()
	r.finish("Pod/late oom_killed")
}

func (r *trial) interceptWith(intercept func(http.ResponseWriter, *http.Request) bool) {
	r.intercept.Store(&intercept)
}

func answer(code int) func(http.ResponseWriter, *http.Request) bool {
	return func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("Retry-After", "2")
		w.WriteHeader(code)
		return true
	}
}

func watchesPods(request *http.Request) bool {
	return request.URL.Query().Has("watch") && strings.HasSuffix(request.URL.Path, "/pods")
}
