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

// BenchmarkServer serves 5,000 nodes and as many crashing workloads, with gzip.
func BenchmarkServer(b *testing.B) {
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
	for name, path := range map[string]string{
		"scrape": "/metrics", "page": "/", "search": "/?q=out+of+memory+service-49", "api": "/api/v1/findings",
		"explain-all": "/api/v1/explain", "explain-pod": "/api/v1/explain?namespace=team-7&subject=pod/service-7-5d8f7-a",
		"finding": "/finding?namespace=team-7&kind=Deployment&workload=service-7",
	} {
		b.Run(name, func(b *testing.B) {
			request := httptest.NewRequest(http.MethodGet, path, nil)
			request.Header.Set("Accept-Encoding", "gzip")
			b.ReportAllocs()
			for b.Loop() {
				response := httptest.NewRecorder()
				if handler.ServeHTTP(response, request); response.Code != http.StatusOK {
					b.Fatalf("it answers %d", response.Code)
				}
			}
		})
	}
}
