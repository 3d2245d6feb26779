package sim

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/textparse"
	"github.com/prometheus/prometheus/model/value"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/storage"

	"github.com/podtriage/podtriage/alerts"
	"github.com/podtriage/podtriage/collector"
	"github.com/podtriage/podtriage/internal/engine"
)

var (
	queryEngine = promql.NewEngine(promql.EngineOpts{MaxSamples: 1e6, Timeout: time.Minute, LookbackDelta: 5 * time.Minute})
	rules       = alerts.Groups(alerts.Options{})[0].Rules
	staleMarker = math.Float64frombits(value.StaleNaN)
	// unread are metrics that these rules ignore, and whose changes would keep a round from repeating the one before.
	unread = []string{"podtriage_view_age_seconds", "podtriage_finding_since_timestamp_seconds", "podtriage_finding_verifying"}
)

// prometheus scrapes the engine, and runs the rules on findings over what it has stored.
type prometheus struct {
	t *testing.T
	// series holds the history of each series, by source and labels. A source is the scrape or a rule.
	series map[string]map[string]*promql.Series
	// results holds each source's latest samples, and unchanged counts the rounds for which none has differed.
	results   map[string]promql.Vector
	unchanged int
	firing    []labels.Labels
}

func newPrometheus(t *testing.T) *prometheus {
	return &prometheus{t: t, series: map[string]map[string]*promql.Series{}, results: map[string]promql.Vector{}}
}

// evaluate is one round. The snapshot is nil if the scrape fails. It returns the firing alerts, each with its description.
func (p *prometheus) evaluate(now time.Time, snapshot *engine.Snapshot) []labels.Labels {
	p.unchanged++
	p.store("scrape", now, p.scrape(snapshot))
	// Most rounds repeat the one before. The rules then have the same input, and are not run again.
	// Only the count of a workload's downtime grows by itself.
	const roundsToSettle = 2
	isCounting := len(p.results["podtriage:workload_down"]) > 0
	if p.unchanged >= roundsToSettle && !isCounting {
		for _, rule := range rules {
			if rule.Record != "" {
				p.store(rule.Record, now, p.results[rule.Record])
			}
		}
		return p.firing
	}
	p.firing = nil
	var causes []string
	for _, rule := range rules {
		if rule.Record != "" {
			causes = p.record(rule, now)
		} else if slices.ContainsFunc(causes, func(id string) bool { return strings.Contains(rule.Expr, `"`+id+`"`) }) {
			for _, sample := range p.query(rule.Expr, now) {
				// The rule hands its text to the templates as the metric name.
				description, _, _ := strings.Cut(sample.Metric.Get("__name__"), "\t")
				p.firing = append(p.firing, labels.NewBuilder(sample.Metric).Set("description", description).Labels())
			}
		}
	}
	return p.firing
}

func (p *prometheus) record(rule alerts.Rule, now time.Time) (causes []string) {
	result := p.query(rule.Expr, now)
	for i, sample := range result {
		result[i].Metric = labels.NewBuilder(sample.Metric).Set("__name__", rule.Record).Labels()
		causes = append(causes, sample.Metric.Get("cause"))
	}
	p.store(rule.Record, now, result)
	return causes
}

func (p *prometheus) scrape(snapshot *engine.Snapshot) (samples promql.Vector) {
	if snapshot == nil {
		return nil
	}
	// These rules read neither totals nor counters, nor the state of each watch.
	slim := *snapshot
	slim.Totals, slim.Counters, slim.IncidentCounts, slim.Watch.Sources = engine.Totals{}, nil, nil, nil
	var body bytes.Buffer
	p.check(collector.Write(&body, &slim, nil))
	parser := textparse.NewPromParser(body.Bytes(), labels.NewSymbolTable(), false)
	for {
		entry, err := parser.Next()
		if errors.Is(err, io.EOF) {
			return samples
		}
		p.check(err)
		if entry != textparse.EntrySeries {
			continue
		}
		var sample promql.Sample
		parser.Labels(&sample.Metric)
		_, _, sample.F = parser.Series()
		sample.Metric = labels.NewBuilder(sample.Metric).Set("job", "podtriage").Set("instance", "a").Labels()
		if !slices.Contains(unread, sample.Metric.Get("__name__")) {
			samples = append(samples, sample)
		}
	}
}

// store appends a source's samples, and marks as stale each series that it no longer has.
func (p *prometheus) store(source string, now time.Time, samples promql.Vector) {
	if p.series[source] == nil {
		p.series[source] = map[string]*promql.Series{}
	}
	held, at := p.series[source], now.UnixMilli()
	for _, sample := range samples {
		key := string(sample.Metric.Bytes(nil))
		if held[key] == nil {
			held[key] = &promql.Series{Metric: sample.Metric}
		}
		points := held[key].Floats
		if len(points) == 0 || points[len(points)-1].F != sample.F {
			p.unchanged = 0
		}
		held[key].Floats = append(held[key].Floats, promql.FPoint{T: at, F: sample.F})
	}
	for _, series := range held {
		if last := series.Floats[len(series.Floats)-1]; last.T != at && !value.IsStaleNaN(last.F) {
			series.Floats, p.unchanged = append(series.Floats, promql.FPoint{T: at, F: staleMarker}), 0
		}
	}
	p.results[source] = samples
}

func (p *prometheus) query(expression string, now time.Time) promql.Vector {
	stored := &storage.MockQueryable{MockQuerier: &storage.MockQuerier{SelectMockFunction: p.selectSeries}}
	query, err := queryEngine.NewInstantQuery(context.Background(), stored, nil, expression, now)
	p.check(err)
	defer query.Close()
	result, err := query.Exec(context.Background()).Vector()
	p.check(err)
	return slices.Clone(result)
}

func (p *prometheus) selectSeries(_ bool, hints *storage.SelectHints, matchers ...*labels.Matcher) storage.SeriesSet {
	selected := &seriesSet{}
	for _, held := range p.series {
		for _, series := range held {
			inRange := series.Floats[len(series.Floats)-1].T >= hints.Start
			if inRange && labels.Selector(matchers).Matches(series.Metric) {
				selected.rest = append(selected.rest, series)
			}
		}
	}
	slices.SortFunc(selected.rest, func(a, b *promql.Series) int { return labels.Compare(a.Metric, b.Metric) })
	selected.SeriesSet = storage.EmptySeriesSet()
	return selected
}

// seriesSet takes its lack of errors and warnings from an empty set.
type seriesSet struct {
	storage.SeriesSet
	at   *promql.Series
	rest []*promql.Series
}

func (s *seriesSet) Next() bool {
	if len(s.rest) == 0 {
		return false
	}
	s.at, s.rest = s.rest[0], s.rest[1:]
	return true
}

func (s *seriesSet) At() storage.Series { return promql.NewStorageSeries(*s.at) }

func (p *prometheus) check(err error) {
	if err != nil {
		p.t.Fatal(err)
	}
}
