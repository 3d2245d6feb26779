// Package web serves the metrics, the health checks, the pages of findings, their API, and the runbooks.
package web

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"time"

	"github.com/klauspost/compress/gzhttp"
	"github.com/klauspost/compress/gzip"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	versioncollector "github.com/prometheus/client_golang/prometheus/collectors/version"
	"github.com/prometheus/common/expfmt"

	"github.com/podtriage/podtriage/collector"
	"github.com/podtriage/podtriage/internal/engine"
	"github.com/podtriage/podtriage/internal/report"
)

//go:embed assets
var assets embed.FS

// Options configure the handler.
type Options struct {
	MetricsPath string
	// Labels are the keys of the labels that are copied onto findings.
	Labels []string
	// Recorded means that the engine holds the demo, whose view never ages.
	Recorded bool
}

type server struct {
	Options
	engine    *engine.Engine
	asker     *engine.Asker
	templates *template.Template
	labels    []field
}

const (
	notReady      = "Still reading the cluster."
	contentPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

// Handler serves everything. It never waits for the API server.
func Handler(e *engine.Engine, options Options) (http.Handler, error) {
	copied, err := collector.LabelNames(options.Labels)
	if err != nil {
		return nil, err
	}
	s := &server{Options: options, engine: e, asker: engine.NewAsker(e), templates: parseTemplates(), labels: labelFields(options.Labels)}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /", s.notFound)
	mux.HandleFunc("GET /{$}", s.overview)
	mux.HandleFunc("GET /finding", s.finding)
	mux.HandleFunc("GET /api/v1/findings", s.api)
	mux.HandleFunc("GET "+report.ReplyPath, s.explain)
	mux.HandleFunc("GET /runbooks", toRunbooks)
	mux.HandleFunc("GET /runbooks/{$}", s.runbooks)
	mux.HandleFunc("GET /runbooks/{slug}", s.runbook)
	for _, name := range []string{"style.css", "page.js"} {
		mux.HandleFunc("GET /"+name, func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, assets, "assets/"+name) })
	}
	mux.HandleFunc("GET /-/healthy", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "Healthy.\n") })
	mux.HandleFunc("GET /-/ready", s.ready)
	metrics := s.metrics(copied)
	// The default level would take longer than the rest of a scrape.
	compress, err := gzhttp.NewWrapper(gzhttp.CompressionLevel(gzip.BestSpeed), gzhttp.EnableZstd(false))
	if err != nil {
		return nil, fmt.Errorf("setting up compression: %w", err)
	}
	return compress(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if r.URL.Path == options.MetricsPath {
			metrics.ServeHTTP(w, r)
			return
		}
		mux.ServeHTTP(w, r)
	})), nil
}

func (s *server) snapshot() *engine.Snapshot {
	snapshot := s.engine.Snapshot()
	if s.Recorded {
		fresh := *snapshot
		fresh.Published = time.Now()
		return &fresh
	}
	return snapshot
}

func (s *server) metrics(copied []string) http.Handler {
	process := prometheus.NewRegistry()
	process.MustRegister(versioncollector.NewCollector("podtriage"), collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", string(expfmt.NewFormat(expfmt.TypeTextPlain)))
		// A write fails only when the scraper has gone, and a part of /proc that cannot be read must not fail the scrape.
		_ = collector.Write(w, s.snapshot(), copied)
		families, _ := process.Gather()
		for _, family := range families {
			_, _ = expfmt.MetricFamilyToText(w, family)
		}
	})
}

func (s *server) ready(w http.ResponseWriter, _ *http.Request) {
	if !s.snapshot().Watch.Ready {
		http.Error(w, notReady, http.StatusServiceUnavailable)
		return
	}
	_, _ = io.WriteString(w, "Ready.\n")
}
