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

// WatchStatus is how well the engine sees the cluster.
type WatchStatus struct {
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
	// Optional means that an install may well lack access: to usage, to LimitRanges, or to cluster-wide kinds when it covers only some namespaces.
	Optional bool
}

type scopeHealth struct {
	health Health
	// failingSince is set by the first tick that sees it failing.
	failingSince time.Time
}

type watches struct {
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
	was := e.watches.scopes[scope]
	if was.health == health {
		return
	}
	if health == Current {
		was.failingSince = time.Time{}
	}
	e.watches.scopes[scope], e.watches.sources = scopeHealth{health, was.failingSince}, nil
	switch health {
	case Current:
		e.state.SetSyncStatus(scope, cluster.Synced)
	case Forbidden:
		e.forget(scope, cluster.Forbidden)
	case Absent:
		e.forget(scope, cluster.Absent)
	}
}

// forget drops what cannot be kept current, as after a fresh start. Its incidents stay open, out of view.
func (e *Engine) forget(scope cluster.Scope, why cluster.SyncStatus) {
	e.state.SetSyncStatus(scope, why)
	e.state.DeleteAll(scope)
}

// SetBehind records that a watch is still delivering changes from before a moment. The zero time means that it has caught up.
func (e *Engine) SetBehind(scope cluster.Scope, moment time.Time) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.watches.behind[scope] = moment
	if moment.IsZero() {
		delete(e.watches.behind, scope)
	}
}

// SetContact records the result of a heartbeat, and how far the API server's clock is ahead of ours.
func (e *Engine) SetContact(reachable bool, skew time.Duration) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.watches.reachable = reachable
	if reachable {
		e.watches.skew = skew
	}
}

// Now is the API server's time, which is what its timestamps must be compared with.
func (e *Engine) Now() time.Time {
	e.mu.Lock()
	defer e.mu.Unlock()
	return time.Now().Add(e.watches.skew)
}

func (w *watches) status(now time.Time, last WatchStatus, proof time.Duration) WatchStatus {
	w.timeFailures(now)
	next := last
	next.Sources = w.list()
	next.Reachable = w.reachable
	next.Behind = len(w.behind) > 0
	next.Ready = last.Ready || w.hasReadAll(now)
	next.Fresh = next.Ready && w.reachable && !w.podsAre(Listing) && !w.podsAre(Failing)
	if next.Fresh || next.FreshAt.IsZero() {
		moments := append(slices.Collect(maps.Values(w.behind)), now)
		next.FreshAt = slices.MinFunc(moments, time.Time.Compare)
	}
	if last.Settled {
		return next
	}
	seesNoPods := w.podsAre(Forbidden) && !w.podsAre(Current)
	if !last.Ready || !next.Fresh || seesNoPods {
		next.readyAt = now
	}
	next.Settled = next.Ready && now.Sub(next.readyAt) >= proof
	return next
}

// timeFailures notes when each watch began to fail. While the API server is away, no watch is to blame.
func (w *watches) timeFailures(now time.Time) {
	for scope, s := range w.scopes {
		begins := s.health == Failing && s.failingSince.IsZero()
		excused := !w.reachable && !s.failingSince.IsZero()
		if begins || excused {
			s.failingSince = now
			w.scopes[scope] = s
		}
	}
}

// hasReadAll reports whether every kind has been listed, or cannot be.
func (w *watches) hasReadAll(now time.Time) bool {
	// One broken kind must not keep us from diagnosing with the others for ever.
	const patience = time.Minute
	for scope, s := range w.scopes {
		givenUp := scope.Kind != cluster.KindPod && now.Sub(s.failingSince) > patience
		if s.health == Listing || (s.health == Failing && !givenUp) {
			return false
		}
	}
	return w.reachable
}

func (w *watches) podsAre(health Health) bool {
	return slices.ContainsFunc(w.list(), func(s Source) bool { return s.Kind == cluster.KindPod && s.Health == health })
}

func (w *watches) list() []Source {
	if w.sources == nil {
		_, wholeCluster := w.scopes[cluster.Scope{Kind: cluster.KindPod}]
		for scope, s := range w.scopes {
			outsideInstall := scope.Namespace == "" && !wholeCluster
			optional := outsideInstall || cluster.Optional(scope.Kind)
			w.sources = append(w.sources, Source{scope, s.health, optional})
		}
		slices.SortFunc(w.sources, func(a, b Source) int {
			return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Namespace, b.Namespace))
		})
	}
	return w.sources
}
