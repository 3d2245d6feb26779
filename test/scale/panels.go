package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

type dashboard struct {
	Time   struct{ From string }
	Panels []struct {
		Title         string
		MaxDataPoints int
		Targets       []struct {
			Expr  string
			Range bool
		}
	}
	Templating struct {
		List []struct{ Name, Query string }
	}
}

// panelRequest is what Grafana asks of Prometheus for a panel or a variable.
type panelRequest struct {
	title, path string
	params      url.Values
}

var labelValues = regexp.MustCompile(`^label_values\((.*), (\w+)\)$`)

// requests returns what Grafana would send for a time range that ends now, with every variable at All.
func (d dashboard) requests(length time.Duration) (all []panelRequest) {
	// Grafana asks for a point per pixel unless a panel says otherwise.
	const screenWidth = 1500
	seconds := func(d time.Duration) string { return fmt.Sprintf("%.0fs", d.Seconds()) }
	fill := strings.NewReplacer("$cluster", ".*", "$namespace", ".*", "$workload", ".*", "$pool", ".*", "$__range", seconds(length)).Replace
	now := time.Now()
	start, end := fmt.Sprint(now.Add(-length).Unix()), fmt.Sprint(now.Unix())
	for _, panel := range d.Panels {
		step := max(length/time.Duration(cmp.Or(panel.MaxDataPoints, screenWidth)), scrapeInterval)
		expr := strings.ReplaceAll(fill(panel.Targets[0].Expr), "$__rate_interval", seconds(max(step+scrapeInterval, 4*scrapeInterval)))
		if panel.Targets[0].Range {
			params := url.Values{"query": {expr}, "start": {start}, "end": {end}, "step": {seconds(step)}}
			all = append(all, panelRequest{panel.Title, "query_range", params})
		} else {
			all = append(all, panelRequest{panel.Title, "query", url.Values{"query": {expr}}})
		}
	}
	for _, variable := range d.Templating.List {
		if m := labelValues.FindStringSubmatch(fill(variable.Query)); m != nil {
			params := url.Values{"match[]": {m[1]}, "start": {start}, "end": {end}}
			all = append(all, panelRequest{"$" + variable.Name, "label/" + m[2] + "/values", params})
		}
	}
	return all
}

// timePanels reports the slowest queries of all dashboards, over their default time ranges and over a week.
func (p *prometheus) timePanels() {
	const shown = 5
	type timing struct {
		title string
		took  time.Duration
	}
	for _, wholeWeek := range []bool{false, true} {
		var timings []timing
		for _, file := range must(filepath.Glob("dashboards/*.json")) {
			var board dashboard
			check(json.Unmarshal(must(os.ReadFile(file)), &board))
			length := week
			if !wholeWeek {
				length = must(time.ParseDuration(strings.TrimPrefix(board.Time.From, "now-")))
			}
			for _, r := range board.requests(length) {
				title := fmt.Sprintf("%s over %.0fh: %s", filepath.Base(file), length.Hours(), r.title)
				timings = append(timings, timing{title, median(3, func() { check(p.ask(r.path, r.params, nil)) })})
			}
		}
		slices.SortFunc(timings, func(a, b timing) int { return cmp.Compare(b.took, a.took) })
		for _, slow := range timings[:shown] {
			report("  slow dashboard query", "%s (%s)", slow.took, slow.title)
		}
	}
}
