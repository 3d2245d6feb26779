package web_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/cluster"
	"github.com/podtriage/podtriage/internal/engine"
	"github.com/podtriage/podtriage/internal/fixture"
	"github.com/podtriage/podtriage/internal/incident"
	"github.com/podtriage/podtriage/internal/report"
	"github.com/podtriage/podtriage/internal/source/dump"
	"github.com/podtriage/podtriage/internal/web"
)

// explainer asks an engine's handler as the CLI does.
func explainer(t *testing.T, e *engine.Engine) func(engine.Request) (*report.Report, error) {
	handler, err := web.Handler(e, web.Options{MetricsPath: "/metrics"})
	if err != nil {
		t.Fatal(err)
	}
	return func(request engine.Request) (*report.Report, error) {
		query := url.Values{"subject": {request.Target}, "namespace": {request.Namespace}, "selector": {request.Selector}}
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, report.ReplyPath+"?"+query.Encode(), nil))
		if strings.Contains(response.Body.String(), "hunter2") {
			t.Errorf("the reply has what a workload wrote: %s", response.Body)
		}
		r, err := report.ReadReply(response.Body.Bytes())
		if (err == nil) != (response.Code == http.StatusOK) {
			t.Errorf("status %d comes with the error %v", response.Code, err)
		}
		return r, err
	}
}

// printed is every form of a report, or the error.
func printed(r *report.Report, err error) string {
	if err != nil {
		return err.Error()
	}
	var out strings.Builder
	r.Cluster.Context = "prod"
	_, _, _ = r.WriteText(&out, report.Style{}), r.WriteMarkdown(&out), r.WriteJSON(&out)
	return out.String()
}

func withoutQuotes(findings []*cause.Finding) []*cause.Finding {
	for _, f := range findings {
		f.Quotes, f.Victims = nil, withoutQuotes(f.Victims)
	}
	return findings
}

// questionsOn names the cluster, each namespace, and each subject with its pods.
func questionsOn(state *cluster.State) []engine.Request {
	requests := []engine.Request{{}, {Namespace: "absent"}, {Target: "pod/absent"}}
	for subject := range state.Subjects() {
		if subject.Name == "" {
			requests = append(requests, engine.Request{Namespace: subject.Namespace})
			continue
		}
		requests = append(requests, engine.Request{Namespace: subject.Namespace, Target: subject.Kind + "/" + subject.Name})
		if owner := state.Owner(subject); owner != nil {
			for pod := range owner.AllPods() {
				requests = append(requests, engine.Request{Target: "po/" + pod.Name})
			}
		}
	}
	return requests
}

func TestExplainGivesWhatAFreshEvaluationDoes(t *testing.T) {
	files, _ := filepath.Glob("../../classify/testdata/recorded/*.json")
	if len(files) == 0 {
		t.Fatal("found no recorded dumps")
	}
	for _, file := range files {
		e, reader := engine.New(incident.Policy{}), dump.Reader{Compactor: &cluster.Compactor{}}
		var requests []engine.Request
		e.Access(func(state *cluster.State) {
			reader.State = state
			if err := reader.ReadAll([]string{file}, nil); err != nil {
				t.Fatal(err)
			}
			requests = questionsOn(state)
		})
		clock := cluster.Clock{Now: reader.Clock().Now.Add(5 * time.Minute), Live: true}
		e.Tick(clock.Now.Std())
		explain := explainer(t, e)
		for _, request := range requests {
			question, _ := request.Parse("")
			answer, err := e.Answer(question, clock)
			want := &report.Report{At: clock.Now.Std(), Findings: withoutQuotes(answer.Findings), Fit: e.FitTable, Labels: e.Labels}
			if diff := cmp.Diff(printed(want, err), printed(explain(request))); diff != "" {
				t.Errorf("%s, %+v:\n%s", filepath.Base(file), request, diff)
			}
		}
	}
}

// watching returns an engine that watches these namespaces, and has not ticked. In it shop/web is well, and shop/cart crashes.
func watching(namespaces ...string) *engine.Engine {
	e := engine.New(incident.Policy{})
	for _, kind := range cluster.Kinds() {
		for _, namespace := range namespaces {
			if !kind.Namespaced {
				namespace = ""
			}
			e.SetHealth(cluster.Scope{Kind: kind.Name, Namespace: namespace}, engine.Current)
		}
	}
	cart := fixture.Named("shop", "cart").Crashing(1, "Error", time.Second).LastWords("hunter2")
	e.Access(func(state *cluster.State) { fixture.Fill(state, fixture.Web().Beside(cart).Objects()...) })
	return e
}

func TestExplainCallsHealthyOnlyWhatItSees(t *testing.T) {
	health := func(kind, namespace string, health engine.Health) func(*engine.Engine) {
		return func(e *engine.Engine) { e.SetHealth(cluster.Scope{Kind: kind, Namespace: namespace}, health) }
	}
	nothing := func(*engine.Engine) {}
	unreachable := func(e *engine.Engine) { e.SetContact(false, 0) }
	late := func(e *engine.Engine) { e.SetBehind(cluster.Scope{Kind: cluster.KindPod}, fixture.Now) }
	all, two := []string{""}, []string{"shop", "bank"}
	const refused, partly, healthy = "cannot tell whether anything is wrong, since it ", ".\nNo failures found in what could be read.", "Healthy"
	for _, c := range []struct {
		watched           []string
		change            func(*engine.Engine)
		namespace, target string
		want              string
	}{
		{all, nothing, "shop", "deploy/web", healthy},
		{all, nothing, "shop", "deploy/wbe", "found no Deployment/wbe in namespace shop"},
		{all, nothing, "shpo", "", "found nothing in namespace shpo"},
		{all, nothing, "shop", "web", "is not KIND/NAME"},
		{all, nothing, "shop", "pod/" + strings.Repeat("a", 3000), "too long"},
		{all, unreachable, "shop", "deploy/web", refused + "has had no fresh view of the cluster for 10s"},
		{all, unreachable, "shop", "pod/newer", refused + "has had no fresh view"},
		{all, unreachable, "shop", "deploy/cart", "Note: The exporter has had no fresh view of the cluster for 10s.\n1 finding."},
		{all, late, "shop", "deploy/web", refused + "sees changes to pods at least 10s late"},
		{all, health(cluster.KindPod, "", engine.Forbidden), "shop", "", "may not list pods there"},
		{all, health(cluster.KindEvent, "", engine.Failing), "shop", "deploy/web", refused + "has no current view of Event"},
		{all, health(cluster.KindJob, "", engine.Forbidden), "shop", "job/backup", refused + "may not list Job"},
		{all, health(cluster.KindService, "", engine.Forbidden), "shop", "svc/web", refused + "may not list Service"},
		{all, health(cluster.KindService, "", engine.Forbidden), "shop", "deploy/web", "may not list Service" + partly},
		{all, health(cluster.KindNodeMetrics, "", engine.Absent), "shop", "deploy/web", healthy},
		{two, nothing, "shop", "deploy/web", healthy},
		{two, nothing, "other", "", "does not watch namespace other, only bank, shop"},
		{two, nothing, "", "deploy/web", refused + "watches no namespace but bank, shop"},
		{two, nothing, "", "", "Note: The exporter watches no namespace but bank, shop.\n1 finding."},
		{two, health(cluster.KindPod, "bank", engine.Forbidden), "shop", "deploy/web", healthy},
		{two, health(cluster.KindPod, "bank", engine.Forbidden), "bank", "", "may not list pods there"},
		{two, health(cluster.KindPod, "bank", engine.Forbidden), "", "", "and may not list bank/Pod.\n1 finding."},
		{two, health(cluster.KindNode, "", engine.Forbidden), "shop", "deploy/web", "may not list Node" + partly},
	} {
		e := watching(c.watched...)
		e.Tick(fixture.Now)
		c.change(e)
		e.Tick(fixture.Now.Add(10 * time.Second))
		// The age of a view grows with the real time too.
		want, _, _ := strings.Cut(c.want, "10s")
		got := printed(explainer(t, e)(engine.Request{Namespace: c.namespace, Target: c.target}))
		if !strings.Contains(got, want) || (c.want != healthy && strings.Contains(got, healthy)) {
			t.Errorf("%.20s in %q, of %q: want %q, got:\n%.1000s", c.target, c.namespace, c.watched, want, got)
		}
	}
}

func TestExplainRefusesUntilReadyAndOnceStuck(t *testing.T) {
	e := watching("")
	explain := func() string { return printed(explainer(t, e)(engine.Request{Target: "deploy/web"})) }
	if got := explain(); !strings.Contains(got, "not ready") {
		t.Errorf("before the first tick: %s", got)
	}
	e.Tick(fixture.Now)
	e.Snapshot().Published = time.Now().Add(-time.Hour)
	if got := explain(); !strings.Contains(got, "cannot tell") {
		t.Errorf("an hour after the last tick: %s", got)
	}
}

func TestExplainSeesPastTheCap(t *testing.T) {
	const workloads = incident.MaxExported + 3
	e := engine.New(incident.Policy{})
	e.Access(func(state *cluster.State) {
		for i := range workloads {
			fixture.Fill(state, fixture.Named("shop", fmt.Sprint("web", i)).Waiting("ErrImageNeverPull", "").Objects()...)
		}
	})
	e.Tick(fixture.Now)
	exported := map[string]bool{}
	for _, alert := range e.Snapshot().Alerts {
		exported[alert.Name] = true
	}
	explain, left := explainer(t, e), 0
	for i := range workloads {
		if name := fmt.Sprint("web", i); !exported[name] {
			left++
			if got := printed(explain(engine.Request{Target: "deploy/" + name})); !strings.Contains(got, "image_never_pull") {
				t.Errorf("%s, which is not exported: %s", name, got)
			}
		}
	}
	r, err := explain(engine.Request{})
	if left != 3 || err != nil || len(r.Findings) != incident.MaxExported || !strings.Contains(fmt.Sprint(r.Notes), "left out 3 of 5003") {
		t.Errorf("%d are not exported, and the whole ends with %v", left, err)
	}
}

func TestExplainBoundsItsTables(t *testing.T) {
	e := engine.New(incident.Policy{})
	e.Access(func(state *cluster.State) {
		for i := range 12 {
			w := fixture.Named("shop", fmt.Sprint("big", i)).Container("resources: {requests: {cpu: 8}}")
			fixture.Fill(state, w.Unscheduled("0/1 nodes are available: 1 Insufficient cpu.").With(fixture.Node("node-1", "")).Objects()...)
		}
	})
	e.Tick(fixture.Now)
	r, err := explainer(t, e)(engine.Request{})
	if got := printed(r, err); strings.Count(got, "**Nodes:**") != 10 {
		t.Error(got)
	}
}

func TestAQuestionThatWaitsForItsTurnCanBeGivenUp(t *testing.T) {
	e := watching("")
	e.Tick(fixture.Now)
	asker, ended := engine.NewAsker(e), make(chan error, 2)
	ctx, cancel := context.WithCancel(t.Context())
	e.Access(func(*cluster.State) {
		for range 2 {
			go func() {
				_, err := asker.Recall(ctx, engine.Question{})
				ended <- err
			}()
		}
		cancel()
		// At most one of the two waits for the lock, which is held here.
		if err := <-ended; !errors.Is(err, context.Canceled) {
			t.Errorf("it ends with %v", err)
		}
	})
	<-ended
}
