package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/textparse"
	"github.com/prometheus/prometheus/promql"
)

// The week that Prometheus is given, at one sample per scrape interval:
//   - The findings of the present scrape have been open for the last six hours.
//   - Before that, 100 were open at any time, and 3,000 came and went, each in a workload of its own.
//   - Each was a crash loop that left its workload down.
//   - All else, such as the totals of nodes, has been as it is now.
const (
	week           = 7 * 24 * time.Hour
	stormLength    = 6 * time.Hour
	openAtOnce     = 100
	incidentsInRow = 30
	// counterLife is how long podtriage exports a counter after its last step.
	counterLife = time.Hour
)

// pastCauses are those of the earlier incidents, in turn.
var pastCauses = []string{"oom_killed", "app_error", "exits_immediately", "fatal_signal", "killed_by_signal"}

// pastSeries has a sample at each scrape from one time until just before another.
type pastSeries struct {
	labels      labels.Labels
	from, until time.Time
	value       func(age time.Duration) float64
	// sparse means that it has only one sample a minute.
	sparse bool
}

func (s pastSeries) interval() time.Duration {
	if s.sparse {
		return time.Minute
	}
	return scrapeInterval
}

func past(series labels.Labels, from, until time.Time, value func(time.Duration) float64) pastSeries {
	return pastSeries{labels: series, from: from, until: until, value: value}
}

func constant(value float64) func(time.Duration) float64 {
	return func(time.Duration) float64 { return value }
}

// counting rises by one in each period.
func counting(period time.Duration) func(time.Duration) float64 {
	return func(age time.Duration) float64 { return float64(age / period) }
}

// once is a counter with one step. podtriage shows a new counter as 0 for a minute.
func once(step float64) func(time.Duration) float64 {
	return func(age time.Duration) float64 { return step * float64(min(age/time.Minute, 1)) }
}

// modelWeek returns the week that led to a scrape. Series that are still there have no end within the benchmark.
func modelWeek(scrape promql.Vector, lanes int) (history []pastSeries) {
	now := time.Now()
	began, stormBegan, later := now.Add(-period(week)), now.Add(-period(stormLength)), now.Add(time.Hour)
	byWorkload := map[string]promql.Vector{}
	for _, s := range scrape {
		if s.Metric.Has("workload") {
			workload := s.Metric.Get("namespace") + "/" + s.Metric.Get("workload")
			byWorkload[workload] = append(byWorkload[workload], s)
		} else {
			history = append(history, past(s.Metric, began, later, constant(s.F)))
		}
	}
	// The earlier incidents are copies of the crash loop that has the most series.
	var example promql.Vector
	for _, workload := range slices.Sorted(maps.Keys(byWorkload)) {
		series := byWorkload[workload]
		history = append(history, incident(series, stormBegan, later)...)
		if slices.ContainsFunc(series, alertsOnOOM) && len(series) > len(example) {
			example = series
		}
	}

	length := stormBegan.Sub(began) / incidentsInRow
	for lane := range lanes {
		// Each lane is one incident after another. The lanes are staggered, so the week cuts the first and last short.
		stagger := length * time.Duration(lane) / time.Duration(lanes)
		for i := range incidentsInRow + 1 {
			number, from := lane*(incidentsInRow+1)+i, began.Add(time.Duration(i)*length-stagger)
			until := slices.MinFunc([]time.Time{from.Add(length), stormBegan}, time.Time.Compare)
			history = append(history, incident(elsewhere(example, number), from, until)...)
		}
	}
	return history
}

func alertsOnOOM(s promql.Sample) bool {
	return s.Metric.Get("__name__") == "podtriage_finding_alert_level" && s.Metric.Get("cause") == "oom_killed"
}

// elsewhere gives the series of one workload to another.
func elsewhere(series promql.Vector, number int) (moved promql.Vector) {
	namespace, workload := fmt.Sprintf("team-%03d", number%namespaces), fmt.Sprintf("earlier-%05d", number)
	old := series[0].Metric
	rename := strings.NewReplacer(old.Get("namespace"), namespace, old.Get("workload"), workload, "oom_killed", pastCauses[number%len(pastCauses)])
	for _, s := range series {
		pairs := s.Metric.Map()
		for name, value := range pairs {
			pairs[name] = rename.Replace(value)
		}
		moved = append(moved, promql.Sample{Metric: labels.FromMap(pairs), F: s.F})
	}
	return moved
}

// incident returns what the exporter and the rules write about a workload that is down, given its part of one scrape.
func incident(scraped promql.Vector, from, until time.Time) (history []pastSeries) {
	byName := map[string]promql.Sample{}
	for _, s := range scraped {
		byName[s.Metric.Get("__name__")] = s
	}
	record := func(name string, like labels.Labels, value float64, pairs ...string) {
		recorded := with(like, append(pairs, "__name__", name, "instance", "")...)
		history = append(history, past(recorded, from, until, constant(value)))
	}
	eachMinute := func(series labels.Labels, value float64) {
		history = append(history, pastSeries{labels: series, from: from, until: until, value: constant(value), sparse: true})
	}
	for name, s := range byName {
		series := past(s.Metric, from, until, constant(s.F))
		switch name {
		case "podtriage_container_restarts_total":
			series.value = counting(5 * time.Minute / podsPerWorkload)
			record("podtriage:container_restarts:increase10m", s.Metric, 2*podsPerWorkload, "cause", "", "job", "")
			eachMinute(with(s.Metric, "__name__", "podtriage:container_restarts:increase1m"), podsPerWorkload/5)
		case "podtriage_container_exits_total":
			series.value = counting(5 * time.Minute / podsPerWorkload)
		case "podtriage_down_seconds_total":
			series.value = counting(time.Second)
			eachMinute(with(s.Metric, "__name__", "podtriage:down_seconds:increase1m"), 60)
		case "podtriage_incidents_total":
			series.value, series.until = once(1), from.Add(counterLife)
			history = append(history,
				past(with(s.Metric, "__name__", "podtriage_recoveries_total"), until, until.Add(counterLife), once(1)),
				past(with(s.Metric, "__name__", "podtriage_recovery_seconds_total"), until, until.Add(counterLife), once(until.Sub(from).Seconds())))
		case "podtriage_pages_total":
			series.value, series.until = once(1), from.Add(counterLife)
		case "podtriage_finding_alert_level":
			text, alert := byName["podtriage_finding_info"].Metric, alertName(s.Metric.Get("cause"))
			record("podtriage:finding_alert:level", s.Metric, s.F)
			record("podtriage:finding_alert:pods", s.Metric, podsPerWorkload, "description", text.Get("description"), "remediation", text.Get("remediation"))
			eachMinute(with(s.Metric, "__name__", "podtriage:finding_alert_level:max1m",
				"job", "", "instance", "", "layer", "", "severity", "", "root", "", "shared_fault", ""), s.F)
			record("ALERTS", s.Metric, 1, "alertname", alert, "alertstate", "firing")
			record("ALERTS_FOR_STATE", s.Metric, float64(from.Unix()), "alertname", alert)
		}
		history = append(history, series)
	}
	return history
}

func alertName(cause string) string {
	name := "Podtriage"
	for word := range strings.SplitSeq(cause, "_") {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	return name
}

// with sets labels, given as pairs of name and value. An empty value removes one.
func with(series labels.Labels, pairs ...string) labels.Labels {
	changed := labels.NewBuilder(series)
	for pair := range slices.Chunk(pairs, 2) {
		changed.Set(pair[0], pair[1])
	}
	return changed.Labels()
}

// scrapeAsPrometheus returns an exporter's samples, with the labels of its target.
func scrapeAsPrometheus(exporter string) (samples promql.Vector) {
	var text metrics
	check(get(exporter+"/metrics", &text))
	parser := textparse.NewPromParser(text.Bytes(), labels.NewSymbolTable(), false)
	for {
		entry, err := parser.Next()
		if errors.Is(err, io.EOF) {
			return samples
		}
		check(err)
		if entry == textparse.EntrySeries {
			var s promql.Sample
			parser.Labels(&s.Metric)
			_, _, s.F = parser.Series()
			s.Metric = with(s.Metric, "job", "podtriage", "instance", exporter)
			samples = append(samples, s)
		}
	}
}
