//go:build e2e

package harness

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// Binary is the podtriage under test.
func Binary(t testing.TB) string { return cmp.Or(os.Getenv("PODTRIAGE_BIN"), Path(t, "bin/podtriage")) }

// Exporter is a running podtriage.
type Exporter struct {
	*Process
	Address string
}

// StartExporter starts podtriage with a subcommand and its flags. At the end of the test, SIGTERM must stop it cleanly.
func StartExporter(t testing.TB, args ...string) *Exporter {
	address := FreeAddress()
	e := &Exporter{Start(t, slices.Concat([]string{Binary(t)}, args, []string{"--web.listen-address=" + address})...), address}
	t.Cleanup(func() {
		if e.command == nil {
			return
		}
		if code := e.Stop(syscall.SIGTERM); code != 0 || strings.Contains(e.Log(), "DATA RACE") {
			t.Errorf("podtriage ended with code %d on SIGTERM:\n%s", code, e.Log())
		}
	})
	return e
}

// Serve starts an exporter on a cluster and waits until it is ready.
func Serve(t testing.TB, kubeconfig string, flags ...string) *Exporter {
	e := StartExporter(t, append([]string{"serve", "--kubeconfig=" + kubeconfig}, flags...)...)
	e.AwaitReady()
	return e
}

// AwaitReady waits for /-/ready.
func (e *Exporter) AwaitReady() {
	e.t.Helper()
	Eventually(e.t, 2*time.Minute, func() error {
		_, err := e.Get("/-/ready")
		return err
	})
}

// Get fetches a path.
func (e *Exporter) Get(path string) (string, error) { return Get("http://" + e.Address + path) }

// Scrape fetches and parses the metrics.
func (e *Exporter) Scrape() (Samples, error) {
	text, err := e.Get("/metrics")
	if err != nil {
		return nil, err
	}
	return ParseMetrics(text)
}

// Metrics is Scrape for when it must work.
func (e *Exporter) Metrics() Samples {
	e.t.Helper()
	return Must(e.Scrape())(e.t)
}

// Sample is one series, with its name under __name__.
type Sample struct {
	Labels map[string]string
	Value  float64
}

// Samples is a scrape or the result of a query.
type Samples []Sample

// ParseMetrics reads the text format.
func ParseMetrics(text string) (samples Samples, err error) {
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(text))
	for name, family := range families {
		for _, metric := range family.GetMetric() {
			sample := Sample{map[string]string{"__name__": name}, metric.GetGauge().GetValue() + metric.GetCounter().GetValue()}
			for _, label := range metric.GetLabel() {
				sample.Labels[label.GetName()] = label.GetValue()
			}
			samples = append(samples, sample)
		}
	}
	return samples, err
}

// Has reports whether the labels include all the pairs of name and value.
func Has(labels map[string]string, pairs ...string) bool {
	for pair := range slices.Chunk(pairs, 2) {
		if labels[pair[0]] != pair[1] {
			return false
		}
	}
	return true
}

// With keeps the samples that have all the pairs of label name and value.
func (all Samples) With(pairs ...string) Samples {
	return slices.DeleteFunc(slices.Clone(all), func(s Sample) bool { return !Has(s.Labels, pairs...) })
}

// Named keeps the samples of one metric that have all the pairs.
func (all Samples) Named(name string, pairs ...string) Samples {
	return all.With(append([]string{"__name__", name}, pairs...)...)
}

// Sum adds the values up.
func (all Samples) Sum() (sum float64) {
	for _, s := range all {
		sum += s.Value
	}
	return sum
}

// Findings lists the open findings that have all the pairs, as "Kind/name cause", sorted.
func (all Samples) Findings(pairs ...string) (findings []string) {
	for _, s := range all.Named("podtriage_finding_pods", pairs...) {
		findings = append(findings, fmt.Sprintf("%s/%s %s", s.Labels["workload_kind"], s.Labels["workload"], s.Labels["cause"]))
	}
	slices.Sort(findings)
	return findings
}
