package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/podtriage/podtriage/cluster"
	"github.com/podtriage/podtriage/internal/engine"
	"github.com/podtriage/podtriage/internal/fixture"
	"github.com/podtriage/podtriage/internal/incident"
	"github.com/podtriage/podtriage/internal/web"
)

// BenchmarkScrape serves 5,000 nodes and as many crashing workloads, with gzip.
func BenchmarkScrape(b *testing.B) {
	e := engine.New(incident.Policy{})
	e.Access(func(state *cluster.State) {
		for i := range incident.MaxExported {
			w := fixture.Named(fmt.Sprint("team-", i%200), fmt.Sprint("service-", i)).Container("resources: {limits: {memory: 512Mi, cpu: 250m}}")
			w.Pod.Spec.NodeName = fmt.Sprint("node-", i)
			fixture.Fill(state, w.Crashing(137, "OOMKilled", time.Second).With(fixture.Node(w.Pod.Spec.NodeName, "")).Objects()...)
		}
	})
	e.Tick(fixture.Now)
	handler, err := web.Handler(e, web.Options{MetricsPath: "/metrics"})
	if err != nil {
		b.Fatal(err)
	}
	request := httptest.NewRequest(http.MethodGet, "/metrics", nil)
	request.Header.Set("Accept-Encoding", "gzip")
	b.ReportAllocs()
	for b.Loop() {
		response := httptest.NewRecorder()
		if handler.ServeHTTP(response, request); response.Body.Len() < 100_000 {
			b.Fatalf("the scrape has only %d bytes", response.Body.Len())
		}
	}
}
