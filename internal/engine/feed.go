package engine

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/podtriage/podtriage/cluster"
)

// Health is the state of one watch.
type Health string

// The states of a watch.
const (
	Listing   Health = "listing"
	Current   Health = "current"
	Failing   Health = "failing"
	Forbidden Health = "forbidden"
	Absent    Health = "absent"
)

// Feed is how well the engine sees the cluster.
type Feed struct {
	// Ready means that every kind has been read once, or cannot be. It never reverts.
	Ready bool
	// Reachable means that the API server answered its latest heartbeat.
	Reachable bool
	// Fresh means that changes to pods are arriving, and Behind that they arrive late.
	Fresh, Behind bool
	// FreshAt is the moment that the view of pods shows.
	FreshAt time.Time
	// Settled means that the engine has been ready for a whole proof, so a finding that it lacks is closed.
	Settled bool
	Sources []Source

	readyAt time.Time
}

// Source is the health of one watch.
type Source struct {
	cluster.Scope
	Health Health
	// Optional means that an install may well lack access: to usage, or to cluster-wide kinds when it covers only some namespaces.
	Optional bool
}

type scopeHealth struct {
	health Health
	// failingSince is set by the first tick that sees it failing.
	failingSince time.Time
}

type feed struct {
	scopes    map[cluster.Scope]scopeHealth
	behind    map[cluster.Scope]time.Time
	reachable bool
	skew      time.Duration
	sources   []Source
}

// SetHealth records the state of a watch. Announce each scope as Listing before the first tick.
func (e *Engine) SetHealth(scope cluster.Scope, health Health) {
	e.mu.Lock()
	defer e.mu.Unlock()
	was := e.feed.scopes[scope]
	if was.health == health {
		return
	}
	if health == Current {
		was.failingSince = time.Time{}
	}
	e.feed.scopes[scope], e.feed.sources = scopeHealth{health, was.failingSince}, nil
	switch health {
	case Current:
		e.state.SetSight(scope, cluster.Synced)
	case Forbidden, Absent:
		// What cannot be kept current is dropped, as after a fresh start. Its incidents stay open, out of view.
		e.state.SetSight(scope, map[Health]cluster.Sight{Forbidden: cluster.Forbidden, Absent: cluster.Absent}[health])
		e.state.Sweep(scope, e.state.NewEpoch())
	}
}

// SetBehind records that a watch is still delivering changes from before a moment. The zero time means that it has caught up.
func (e *Engine) SetBehind(scope cluster.Scope, moment time.Time) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.feed.behind[scope] = moment; moment.IsZero() {
		delete(e.feed.behind, scope)
	}
}

// SetContact records the result of a heartbeat, and how far the API server's clock is ahead of ours.
func (e *Engine) SetContact(reachable bool, skew time.Duration) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.feed.reachable = reachable; reachable {
		e.feed.skew = skew
	}
}

// Now is the API server's time, which is what its timestamps must be compared with.
func (e *Engine) Now() time.Time {
	e.mu.Lock()
	defer e.mu.Unlock()
	return time.Now().Add(e.feed.skew)
}

func (f *feed) status(now time.Time, last Feed, proof time.Duration) Feed {
	// One broken kind must not keep us from diagnosing with the others for ever.
	const patience = time.Minute
	next := last
	next.Reachable, next.Fresh = f.reachable, f.reachable
	ready := f.reachable
	for scope, s := range f.scopes {
		if s.health == Failing && s.failingSince.IsZero() || !f.reachable && !s.failingSince.IsZero() {
			s.failingSince = now
			f.scopes[scope] = s
		}
		if s.health == Listing || s.health == Failing {
			pods := scope.Kind == cluster.KindPod
			next.Fresh = next.Fresh && !pods
			ready = ready && !pods && s.health == Failing && now.Sub(s.failingSince) > patience
		}
	}
	if next.Ready = last.Ready || ready; !next.Ready {
		next.Fresh = false
	}
	if next.Ready && !last.Ready {
		next.readyAt = now
	}
	if next.Behind = len(f.behind) > 0; next.Fresh || next.FreshAt.IsZero() {
		next.FreshAt = slices.MinFunc(append(slices.Collect(maps.Values(f.behind)), now), time.Time.Compare)
	}
	podsAre := func(health Health) bool {
		return slices.ContainsFunc(f.list(), func(s Source) bool { return s.Kind == cluster.KindPod && s.Health == health })
	}
	if !last.Settled && (!next.Fresh || podsAre(Forbidden) && !podsAre(Current)) {
		next.readyAt = now
	}
	next.Settled = last.Settled || next.Ready && now.Sub(next.readyAt) >= proof
	next.Sources = f.list()
	return next
}

func (f *feed) list() []Source {
	if f.sources == nil {
		_, wholeCluster := f.scopes[cluster.Scope{Kind: cluster.KindPod}]
		for scope, s := range f.scopes {
			optional := scope.Kind == cluster.KindNodeMetrics || scope.Namespace == "" && !wholeCluster
			f.sources = append(f.sources, Source{scope, s.health, optional})
		}
		slices.SortFunc(f.sources, func(a, b Source) int {
			return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace))
		})
	}
	return f.sources
}
