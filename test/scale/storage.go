package main

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/oklog/ulid/v2"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/storage"
	"github.com/prometheus/prometheus/tsdb"
	"github.com/prometheus/prometheus/tsdb/chunkenc"
	"github.com/prometheus/prometheus/tsdb/chunks"
	"github.com/prometheus/prometheus/tsdb/index"
	"golang.org/x/sync/errgroup"
)

// A Prometheus with the default retention keeps at least the last hour in memory, and compacts the rest into blocks like these.
const (
	headLength      = time.Hour
	blockLength     = 18 * time.Hour
	samplesPerChunk = 120
)

// writeStorage fills a folder as a Prometheus would have that had run all week.
func writeStorage(folder string, history []pastSeries) {
	slices.SortFunc(history, func(a, b pastSeries) int { return labels.Compare(a.labels, b.labels) })
	now := time.Now().Truncate(scrapeInterval)
	began, headBegan := now.Add(-period(week)), now.Add(-period(headLength)).Truncate(scrapeInterval)
	// Prometheus aligns blocks to the Unix epoch, and would compact others again.
	first := began.Add(-time.Duration(began.UnixNano()) % blockLength)
	var writers errgroup.Group
	writers.SetLimit(runtime.GOMAXPROCS(0))
	for from := first; from.Before(headBegan); from = from.Add(blockLength) {
		writers.Go(func() error {
			writeBlock(folder, history, from, from.Add(min(blockLength, headBegan.Sub(from))))
			return nil
		})
	}
	check(writers.Wait())
	writeHead(folder, history, headBegan)
}

// writeBlock uses the writers of the index and the chunks directly. Appending a week through a database would take minutes.
func writeBlock(folder string, history []pastSeries, from, until time.Time) {
	var present []pastSeries
	symbols := map[string]bool{}
	for _, s := range history {
		if s.from.Before(until) && s.until.After(from) {
			present = append(present, s)
			s.labels.Range(func(l labels.Label) { symbols[l.Name], symbols[l.Value] = true, true })
		}
	}
	meta := tsdb.BlockMeta{ULID: ulid.Make(), MinTime: from.UnixMilli(), MaxTime: until.UnixMilli(), Version: 1}
	folder = filepath.Join(folder, meta.ULID.String())
	chunkFiles := must(chunks.NewWriter(filepath.Join(folder, "chunks")))
	indexFile := must(index.NewWriter(ctx, filepath.Join(folder, "index")))
	for _, symbol := range slices.Sorted(maps.Keys(symbols)) {
		check(indexFile.AddSymbol(symbol))
	}
	for i, s := range present {
		if encoded := s.encode(from, until); len(encoded) > 0 {
			check(chunkFiles.WriteChunks(encoded...))
			check(indexFile.AddSeries(storage.SeriesRef(i), s.labels, encoded...))
		}
	}
	check(chunkFiles.Close())
	check(indexFile.Close())
	check(os.WriteFile(filepath.Join(folder, "meta.json"), must(json.Marshal(meta)), 0o600))
}

// encode returns the chunks of a series between two times.
func (s pastSeries) encode(from, until time.Time) (encoded []chunks.Meta) {
	born, end := s.from.UnixMilli(), min(until.UnixMilli(), s.until.UnixMilli())
	interval := s.interval().Milliseconds()
	for at := max(from.UnixMilli(), born); at < end; {
		chunk := chunks.Meta{Chunk: chunkenc.NewXORChunk(), MinTime: at}
		appender := must(chunk.Chunk.Appender())
		for n := 0; n < samplesPerChunk && at < end; n++ {
			appender.Append(0, at, s.value(time.Duration(at-born)*time.Millisecond))
			chunk.MaxTime = at
			at += interval
		}
		encoded = append(encoded, chunk)
	}
	return encoded
}

// writeHead writes the log that Prometheus reads into memory as it starts, up to the present.
func writeHead(folder string, history []pastSeries, from time.Time) {
	db := must(tsdb.Open(folder, nil, nil, tsdb.DefaultOptions(), nil))
	db.DisableCompactions()
	refs := make([]storage.SeriesRef, len(history))
	for at := from; at.Before(time.Now()); at = at.Add(scrapeInterval) {
		appender := db.Appender(ctx)
		for i, s := range history {
			isDue := at.Truncate(s.interval()).Equal(at)
			if isDue && !at.Before(s.from) && at.Before(s.until) {
				refs[i] = must(appender.Append(refs[i], s.labels, at.UnixMilli(), s.value(at.Sub(s.from))))
			}
		}
		check(appender.Commit())
	}
	check(db.Close())
}
