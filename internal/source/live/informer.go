package live

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/podtriage/podtriage/cluster"
	"github.com/podtriage/podtriage/internal/engine"
)

// askAgain is how often a forbidden or absent kind is tried, and how often usage is read.
const askAgain = 30 * time.Second

// informer keeps one kind current in the engine. Unlike client-go's, it keeps no cache of its own, watches while
// it lists, and reports every failure. docs/architecture.md has the reasons.
type informer struct {
	client *Client
	engine *engine.Engine
	query  query
	log    *slog.Logger

	mu     sync.Mutex
	health engine.Health
	// listed and watching must both hold for the kind to be current.
	listed, watching bool
	// newer holds, during a list, the objects of which the watch has brought a later version.
	newer map[cluster.Ref]struct{}
}

func retries() wait.Backoff {
	return wait.Backoff{Duration: 500 * time.Millisecond, Factor: 2, Jitter: 0.5, Steps: 10, Cap: 8 * time.Second}
}

func (i *informer) run(ctx context.Context) {
	for backoff := retries(); ctx.Err() == nil; {
		began := time.Now()
		err := i.session(ctx)
		if time.Since(began) > time.Minute {
			backoff = retries()
		}
		pause := askAgain
		switch {
		case err == nil || ctx.Err() != nil:
		case apierrors.IsForbidden(err):
			i.reportUnreadable(engine.Forbidden, err)
		case i.query.kind.Name == cluster.KindNodeMetrics:
			i.reportUnreadable(engine.Absent, err)
		case expired(err):
			i.report(engine.Listing, nil)
			pause = backoff.Step()
		default:
			i.report(engine.Failing, err)
			pause = retryAfter(err, &backoff)
		}
		sleep(ctx, pause)
	}
}

func retryAfter(err error, backoff *wait.Backoff) time.Duration {
	asked, _ := apierrors.SuggestsClientDelay(err)
	return max(backoff.Step(), min(time.Duration(asked)*time.Second, askAgain))
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// session lists once, and watches from the moment that the list began until the watch can no longer resume.
func (i *informer) session(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	i.update(func() {
		i.listed, i.watching, i.newer = false, i.query.kind.Name == cluster.KindNodeMetrics, map[cluster.Ref]struct{}{}
	})
	i.engine.Access(func(state *cluster.State) { state.BeginList(i.query.scope()) })
	group.Go(func() error {
		follow := func(version string) {
			f := &follower{informer: i, decoder: i.client.decoder(i.query.kind), heard: time.Now()}
			f.reached.Store(version)
			group.Go(func() error { return f.follow(ctx) })
			if i.query.kind.Name == cluster.KindPod {
				group.Go(func() error { return f.measureLag(ctx) })
			}
		}
		if err := i.client.list(ctx, i.query, follow, i.putListed); err != nil {
			return err
		}
		i.engine.Access(func(state *cluster.State) { state.Sweep(i.query.scope()) })
		i.update(func() { i.listed, i.newer = true, nil })
		return nil
	})
	return group.Wait()
}

func (i *informer) putListed(record cluster.Record) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if _, superseded := i.newer[record.Ref]; !superseded {
		i.engine.Access(func(state *cluster.State) { state.Put(record) })
	}
}

func (i *informer) putWatched(change watch.EventType, record cluster.Record) {
	i.mu.Lock()
	defer i.mu.Unlock()
	// Events fold in any order, and their evidence outlives them.
	isEvent := i.query.kind.Name == cluster.KindEvent
	if i.newer != nil && !isEvent {
		i.newer[record.Ref] = struct{}{}
	}
	i.engine.Access(func(state *cluster.State) {
		if change != watch.Deleted {
			state.Put(record)
		} else if !isEvent {
			state.Delete(record.Ref)
		}
	})
}

func (i *informer) update(change func()) {
	i.mu.Lock()
	defer i.mu.Unlock()
	change()
	if i.listed && i.watching {
		i.setHealth(engine.Current, nil)
	}
}

func (i *informer) report(health engine.Health, err error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.setHealth(health, err)
}

// reportUnreadable also drops what the failed attempt has listed, as when a role grants list but not watch.
// Nothing would keep those objects current, and the engine drops a kind only when its health changes.
func (i *informer) reportUnreadable(health engine.Health, err error) {
	i.report(health, err)
	i.engine.Access(func(state *cluster.State) { state.DeleteAll(i.query.scope()) })
}

// setHealth logs changes only, so that a lasting fault is one line.
func (i *informer) setHealth(health engine.Health, err error) {
	was := i.health
	i.health = health
	if was == health {
		return
	}
	i.engine.SetHealth(i.query.scope(), health)
	log := i.log.With("kind", i.query.kind.Name, "namespace", i.query.namespace)
	switch {
	case health == engine.Forbidden:
		log.Warn("Not allowed to read this kind, so diagnosing without it. Grant get, list and watch.")
	case health == engine.Absent:
		log.Info("The cluster does not serve this kind, so diagnosing without it.")
	case health == engine.Failing:
		log.Warn("Cannot keep this kind current. Retrying.", "err", err)
	case health == engine.Current && was != engine.Listing:
		log.Info("This kind is current again.")
	}
}
