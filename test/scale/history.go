package main

import (
	"bytes"
	"io"
	"log"
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/snappy"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"google.golang.org/protobuf/encoding/protowire"
)

// writeHistory gives Prometheus a past in which every scrape was like this one, for as long as the dashboards look back by default.
func writeHistory(scraped io.Reader) {
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families := slices.Collect(maps.Values(must(parser.TextToMetricFamilies(scraped))))
	series := must(expfmt.ExtractSamples(&expfmt.DecodeOptions{}, families...))
	// Prometheus refuses samples from over an hour before its newest.
	const stretch = 30 * time.Minute
	end := time.Now()
	for from := end.Add(-period(6 * time.Hour)).Truncate(stretch); from.Before(end); from = from.Add(stretch) {
		for some := range slices.Chunk(series, 1000) {
			var request []byte
			for _, s := range some {
				// Only the Capacity dashboard reads these, and it looks back one hour.
				if !strings.HasPrefix(string(s.Metric[model.MetricNameLabel]), "podtriage_node_") || end.Sub(from) <= time.Hour+stretch {
					request = appendField(request, 1, encodeSeries(s, from, min(stretch, end.Sub(from)), end))
				}
			}
			remoteWrite(request)
		}
	}
}

func appendField(message []byte, number protowire.Number, field []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, number, protowire.BytesType), field)
}

// encodeSeries writes the TimeSeries message of the remote write protocol. Counters rise every five minutes, as in a crash loop.
func encodeSeries(s *model.Sample, from time.Time, length time.Duration, end time.Time) (message []byte) {
	s.Metric["job"], s.Metric["instance"] = "podtriage", address
	for _, name := range slices.Sorted(maps.Keys(s.Metric)) {
		if value := s.Metric[name]; value != "" {
			message = appendField(message, 1, appendField(appendField(nil, 1, []byte(name)), 2, []byte(value)))
		}
	}
	counter, sample := strings.HasSuffix(string(s.Metric[model.MetricNameLabel]), "_total"), []byte(nil)
	for at := from; at.Sub(from) < length; at = at.Add(scrapeInterval) {
		value := float64(s.Value)
		if counter {
			value += float64((24*time.Hour - end.Sub(at)) / (5 * time.Minute))
		}
		sample = protowire.AppendFixed64(protowire.AppendTag(sample[:0], 1, protowire.Fixed64Type), math.Float64bits(value))
		sample = protowire.AppendVarint(protowire.AppendTag(sample, 2, protowire.VarintType), uint64(at.UnixMilli()))
		message = appendField(message, 2, sample)
	}
	return message
}

func remoteWrite(request []byte) {
	response, err := http.Post("http://"+prometheusAddress+"/api/v1/write", "application/x-protobuf", bytes.NewReader(snappy.Encode(nil, request)))
	check(err)
	defer response.Body.Close()
	if reply := must(io.ReadAll(response.Body)); response.StatusCode != http.StatusNoContent {
		log.Panicf("Prometheus refuses the history: %s", reply)
	}
}
