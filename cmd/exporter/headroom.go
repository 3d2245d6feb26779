package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/podtriage/podtriage/internal/engine"
	"github.com/podtriage/podtriage/internal/source/live"
)

// keepHeadroomSmall paces the garbage collector until the context ends, unless the user has set GOGC.
// The heap is nearly all long-lived state, so Go's default would double it for nothing.
func keepHeadroomSmall(ctx context.Context, e *engine.Engine, client *live.Client) {
	if os.Getenv("GOGC") != "" {
		return
	}
	liveHeap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for current := 0; ; {
		metrics.Read(liveHeap)
		snapshot := e.Snapshot()
		now, pause := load{liveBytes: int64(liveHeap[0].Value.Uint64()), alerts: len(snapshot.Alerts)}, time.Second
		if snapshot.Started.IsZero() {
			// The heap grows quickly during the first list.
			now.podsToCome, pause = client.PodsAhead(), 100*time.Millisecond
		}
		// Setting it stops every goroutine for a moment.
		if wanted := now.headroomPercent(); wanted != current {
			current = wanted
			debug.SetGCPercent(wanted)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
	}
}

// load is what decides how much garbage is allowed.
type load struct {
	liveBytes  int64
	alerts     int
	podsToCome int64
}

// headroomPercent allows a fixed amount of garbage. A small heap needs less, and a large one more, since each collection reads
// all of it. A storm gets more too, or its ticks would keep the collector running and slow the scrapes.
// Until all pods have been read, garbage may also use the memory that the rest will need anyway.
func (l load) headroomPercent() int {
	const garbage, alertsPerStep, bytesPerPod, least, most = 8 << 20, 1000, 190, 12, 100
	percentOfHeap := func(bytes int64) int64 { return 100 * bytes / max(l.liveBytes, 1) }
	usual := max(percentOfHeap(garbage*int64(1+l.alerts/alertsPerStep)), least)
	return int(min(usual+percentOfHeap(bytesPerPod*max(l.podsToCome, 0)), most))
}
