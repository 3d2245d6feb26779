//go:build unix

package engine_test

import (
	"maps"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	meta "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/cluster"
	"github.com/podtriage/podtriage/internal/engine"
	"github.com/podtriage/podtriage/internal/fixture"
	"github.com/podtriage/podtriage/internal/incident"
)

// BenchmarkGrowth runs each shape at its size and at ten times that. The metric "growth" is the ratio of the CPU times:
// 10 to about 20 for a cost that is linear, since a larger heap is slower, and up to 100 for one that is quadratic.
func BenchmarkGrowth(b *testing.B) {
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		b.Run(name, func(b *testing.B) {
			s := shapes[name]
			few, many := s.objects(s.size), s.objects(10*s.size)
			var small, large time.Duration
			for b.Loop() {
				small += lifeOf(b, few, s.cause)
				large += lifeOf(b, many, s.cause)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(large.Seconds()*1000/float64(b.N), "cpu-ms")
			b.ReportMetric(large.Seconds()/small.Seconds(), "growth")
		})
	}
}

// lifeOf returns the CPU time that it takes to put objects, to tick before and after their alerts fire, and to delete them.
func lifeOf(b *testing.B, objects []meta.Object, want cause.ID) time.Duration {
	runtime.GC()
	start := cpuTime(b)
	e := engine.New(incident.Policy{})
	e.Access(func(state *cluster.State) { fixture.Fill(state, objects...) })
	e.Tick(fixture.Now)
	e.Tick(fixture.Now.Add(time.Minute))
	alerts := e.Snapshot().Alerts
	e.Access(func(state *cluster.State) {
		for _, kind := range cluster.Kinds() {
			state.DeleteAll(cluster.Scope{Kind: kind.Name})
		}
	})
	e.Tick(fixture.Now.Add(2 * time.Minute))
	took := cpuTime(b) - start
	if !slices.ContainsFunc(alerts, func(alert incident.Alert) bool { return alert.Cause == want }) {
		b.Fatalf("none of %d alerts has the cause %s", len(alerts), want)
	}
	return took
}

// cpuTime is steadier than the clock on a machine that has other work.
func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkIdleTick times a second in which nothing changes, while a storm's 5,000 alerts fire.
func BenchmarkIdleTick(b *testing.B) {
	for _, name := range []string{"crashes", "dependency", "no room"} {
		b.Run(name, func(b *testing.B) {
			e, now := engine.New(incident.Policy{}), fixture.Now
			e.Access(func(state *cluster.State) { fixture.Fill(state, storms[name].objects(5000)...) })
			for range 20 {
				e.Tick(now)
				now = now.Add(time.Minute)
			}
			runtime.GC()
			start := cpuTime(b)
			for b.Loop() {
				now = now.Add(time.Second)
				e.Tick(now)
			}
			b.ReportMetric((cpuTime(b)-start).Seconds()*1000/float64(b.N), "cpu-ms")
		})
	}
}
