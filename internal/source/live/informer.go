package live

import (
	"bufio"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/url"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/podtriage/podtriage/cluster"
	"github.com/podtriage/podtriage/internal/engine"
)

const (
	// watchFor is the least time after which a watch is renewed. Renewal resumes; it does not list.
	watchFor = 5 * time.Minute
	// askAgain is how often a forbidden or absent kind is tried, and how often usage is read.
	askAgain = 30 * time.Second
)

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
			i.report(engine.Forbidden, err)
		case apierrors.IsNotFound(err) || i.query.kind.Name == cluster.KindNodeMetrics:
			i.report(engine.Absent, err)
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
	var epoch cluster.Epoch
	i.engine.Access(func(state *cluster.State) { epoch = state.NewEpoch() })
	group.Go(func() error {
		follow := func(version string) { group.Go(func() error { return i.follow(ctx, version) }) }
		if err := i.client.list(ctx, i.query, follow, i.putListed); err != nil {
			return err
		}
		i.engine.Access(func(state *cluster.State) { state.Sweep(i.query.scope(), epoch) })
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

// follow renews the watch until it needs a new list.
func (i *informer) follow(ctx context.Context, version string) error {
	d := i.client.decoder(i.query.kind)
	for backoff := retries(); ; {
		began, from := time.Now(), version
		err := i.watch(ctx, d, &version)
		i.log.Debug("A watch ended.", "kind", i.query.kind.Name, "after", time.Since(began), "from", from, "to", version, "err", err)
		if ctx.Err() != nil || expired(err) || apierrors.IsForbidden(err) || apierrors.IsNotFound(err) {
			return errors.Join(err, ctx.Err())
		}
		// In a storm the server drops a watcher that falls behind for a moment. Any pause would only put it further behind.
		if version != from || time.Since(began) > time.Minute {
			if backoff = retries(); err == nil {
				continue
			}
		}
		if err != nil {
			i.update(func() { i.watching = false })
			i.report(engine.Failing, err)
		}
		sleep(ctx, retryAfter(err, &backoff))
	}
}

func (i *informer) watch(ctx context.Context, d *decoder, version *string) error {
	lifetime := wait.Jitter(watchFor, 1)
	ctx, cancel := context.WithTimeout(ctx, lifetime+askAgain)
	defer cancel()
	body, err := i.client.open(ctx, i.query, runtime.ContentTypeProtobuf, url.Values{
		"watch": {"true"}, "resourceVersion": {*version}, "allowWatchBookmarks": {"true"}, "timeoutSeconds": {strconv.Itoa(int(lifetime.Seconds()))},
	})
	if err != nil {
		return err
	}
	defer body.Close()
	i.update(func() { i.watching = true })
	for input := bufio.NewReaderSize(body, 16<<10); ; {
		change, object, err := d.next(input)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if *version = object.GetResourceVersion(); change != watch.Bookmark {
			i.putWatched(change, i.client.compactor.Compact(object))
		}
	}
}

func (i *informer) update(change func()) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if change(); i.listed && i.watching {
		i.setHealth(engine.Current, nil)
	}
}

func (i *informer) report(health engine.Health, err error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.setHealth(health, err)
}

// setHealth logs changes only, so that a lasting fault is one line.
func (i *informer) setHealth(health engine.Health, err error) {
	was := i.health
	if i.health = health; was == health {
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
