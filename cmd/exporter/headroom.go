package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/podtriage/podtriage/internal/engine"
)

// keepHeadroomSmall paces the garbage collector until the context ends, unless the user has set GOGC.
// The heap is nearly all long-lived state, so Go's default would double it for nothing.
func keepHeadroomSmall(ctx context.Context, e *engine.Engine) {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for current := 0; ; {
		metrics.Read(live)
		// Setting it stops every goroutine for a moment.
		if wanted := headroomPercent(live[0].Value.Uint64(), len(e.Snapshot().Alerts)); wanted != current {
			current = wanted
			debug.SetGCPercent(wanted)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// headroomPercent allows a fixed amount of garbage. A small heap needs less, and a large one more, since each collection reads
// all of it. A storm gets more too, or its ticks would keep the collector running and slow the scrapes.
func headroomPercent(liveBytes uint64, alerts int) int {
	const garbage, alertsPerStep, least, most = 8 << 20, 1000, 12, 100
	allowed := garbage * uint64(1+alerts/alertsPerStep)
	return int(min(max(100*allowed/max(liveBytes, 1), least), most))
}
