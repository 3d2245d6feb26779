package live

import (
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/podtriage/podtriage/internal/fixture"
)

// The server's version is the number of seconds since the start, whether or not a pod changed in that second.
func TestBacklogNeverOverstatesALagAndFindsASteadyOne(t *testing.T) {
	fixture.Property(t, func(t *rapid.T) {
		const start, look = 1000, int(heartbeatEvery / time.Second)
		lag, changeEvery := rapid.IntRange(0, 120).Draw(t, "lag"), rapid.IntRange(1, 40).Draw(t, "changeEvery")
		at := func(second int) time.Time { return fixture.Now.Add(time.Duration(second) * time.Second) }
		var b backlog
		var measured time.Duration
		for now := start; now < start+300; now += look {
			delivered := (now - lag) / changeEvery * changeEvery
			behind, moving := b.look(mark{strconv.Itoa(delivered), at(now)})
			if moving {
				b.ahead = append(b.ahead, mark{strconv.Itoa(now), at(now)})
			}
			if measured = 0; behind.IsZero() {
				continue
			}
			if measured = at(now).Sub(behind); lag == 0 || behind.Before(at(delivered)) {
				t.Fatalf("at %d the view has reached %d, but is said to be %s behind", now, delivered, measured)
			}
		}
		if least := time.Duration(lag-look) * time.Second; changeEvery <= look && lag > 2*look && measured < least {
			t.Fatalf("a steady lag of %ds is measured as %s", lag, measured)
		}
	})
}

func TestBacklogEndsWhenNothingMoreArrives(t *testing.T) {
	b := backlog{ahead: []mark{{"90", fixture.Now}}, last: mark{"10", fixture.Now.Add(heartbeatEvery)}}
	for looks, wantLate := range []bool{true, true, true, true, false} {
		if behind, _ := b.look(mark{"11", b.last.at.Add(heartbeatEvery)}); behind.IsZero() == wantLate {
			t.Errorf("after %d silent looks, behind is %v", looks, behind)
		}
	}
}
