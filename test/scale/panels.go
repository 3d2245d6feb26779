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

var labelValues = regexp.MustCompile(`^label_values\((.*), (\w+)\)$`)

// timePanels sends each query as Grafana would on opening a dashboard: over its default range, with every variable at All.
func timePanels() {
	// Grafana asks for a point per pixel unless a panel says otherwise.
	const screenWidth = 1500
	type timing struct {
		title string
		took  time.Duration
	}
	var timings []timing
	for _, file := range must(filepath.Glob("dashboards/*.json")) {
		var board dashboard
		check(json.Unmarshal(must(os.ReadFile(file)), &board))
		span, now := strings.TrimPrefix(board.Time.From, "now-"), time.Now()
		fill := strings.NewReplacer("$cluster", ".*", "$namespace", ".*", "$workload", ".*", "$pool", ".*", "$__range", span).Replace
		length := must(time.ParseDuration(span))
		ask := func(title, path string, params url.Values) {
			params["start"], params["end"] = []string{fmt.Sprint(now.Add(-length).Unix())}, []string{fmt.Sprint(now.Unix())}
			timings = append(timings, timing{title, median(3, func() { check(prometheusAPI(path, params, nil)) })})
		}
		for _, panel := range board.Panels {
			path, step := "query", max(length/time.Duration(cmp.Or(panel.MaxDataPoints, screenWidth)), scrapeInterval)
			if panel.Targets[0].Range {
				path = "query_range"
			}
			expr := strings.ReplaceAll(fill(panel.Targets[0].Expr), "$__rate_interval", max(step+scrapeInterval, 4*scrapeInterval).String())
			ask(panel.Title, path, url.Values{"query": {expr}, "step": {fmt.Sprint(step.Seconds())}})
		}
		for _, variable := range board.Templating.List {
			if m := labelValues.FindStringSubmatch(fill(variable.Query)); m != nil {
				ask("$"+variable.Name, "label/"+m[2]+"/values", url.Values{"match[]": {m[1]}})
			}
		}
	}
	slices.SortFunc(timings, func(a, b timing) int { return cmp.Compare(b.took, a.took) })
	for _, slow := range timings[:8] {
		report("  slow dashboard query", "%s (%s)", slow.took, slow.title)
	}
}
