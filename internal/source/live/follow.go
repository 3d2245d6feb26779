package live

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/url"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/podtriage/podtriage/internal/engine"
)

const (
	// watchFor is the least time after which a watch is renewed. Renewal resumes; it does not list.
	watchFor = 5 * time.Minute
	// A watch is busy once it is busyBurst changes ahead of busyRate a second, and until it has been silent for quietAfter.
	busyRate, busyBurst = 50, 200
	quietAfter          = 10 * time.Second
	// suspectAfter is a little over the minute between the watch cache's bookmarks. Not every watch gets those,
	// so silence only leads to a probe: a watch that the server is asked to end after probeFor, and may end probeGrace late.
	suspectAfter         = 75 * time.Second
	probeFor, probeGrace = 10 * time.Second, 20 * time.Second
)

var (
	errSilent  = errors.New("the watch is silent")
	errStalled = errors.New("the watch neither delivers nor ends: check any proxy in front of the API server")
)

// follower is an informer's watch, from one list until it needs the next.
type follower struct {
	*informer
	decoder *decoder
	// reached holds the resource version of the latest change or bookmark.
	reached atomic.Value
	// busy puts the watch on the bulk client. A loaded API server cannot send a storm over HTTP/2 as fast as it happens.
	busy bool
	// heard is when the server last showed that it gets through: by a list, a change, a bookmark or the end of a probe.
	heard time.Time
	// distrusted means that response headers prove nothing, since a watch has had them and then stalled or sent junk.
	distrusted bool
}

func (f *follower) version() string { return f.reached.Load().(string) }

// follow renews the watch until it needs a new list.
func (f *follower) follow(ctx context.Context) error {
	for backoff := retries(); ; {
		began, from, wasBusy, probing := time.Now(), f.version(), f.busy, f.needsProbe()
		var err error
		if probing {
			err = f.probe(ctx)
		} else {
			err = f.watch(ctx)
		}
		f.log.Debug("A watch ended.", "kind", f.query.kind.Name, "after", time.Since(began),
			"busy", wasBusy, "probe", probing, "from", from, "to", f.version(), "err", err)
		if ctx.Err() != nil || expired(err) || apierrors.IsForbidden(err) {
			return errors.Join(err, ctx.Err())
		}
		// In a storm the server drops a watcher that falls behind for a moment. Any pause would only put it further behind.
		progressed := f.version() != from || f.busy != wasBusy || time.Since(began) > time.Minute
		if progressed || probing != f.needsProbe() {
			backoff = retries()
			if err == nil {
				continue
			}
		}
		if errors.Is(err, errStalled) || errors.Is(err, errNotProtobuf) {
			f.distrusted = true
		}
		if err != nil {
			f.busy = false
			f.update(func() { f.watching = false })
			f.report(engine.Failing, err)
		}
		sleep(ctx, retryAfter(err, &backoff))
	}
}

func (f *follower) needsProbe() bool { return f.distrusted || time.Since(f.heard) >= suspectAfter }

// probe tells a quiet watch from a stalled one. The heartbeat cannot: behind an HTTP/1.1 proxy it has another connection.
func (f *follower) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, probeFor+probeGrace)
	defer cancel()
	f.busy = false
	err := f.stream(ctx, probeFor, func() bool { return false })
	if err == nil {
		f.heard, f.distrusted = time.Now(), false
		f.update(func() { f.watching = true })
		return nil
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return errStalled
	}
	return err
}

// watch is one request. It also ends when the watch becomes busy, is so no longer, or has been silent for too long.
func (f *follower) watch(ctx context.Context) error {
	lifetime := wait.Jitter(watchFor, 1)
	ctx, cancel := context.WithTimeout(ctx, lifetime+askAgain)
	defer cancel()
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	// For a busy watch, silence is the storm's end or a dead connection, and HTTP/2 is the place for both.
	patience := suspectAfter
	if f.busy {
		patience = quietAfter
	}
	// Silence counts across requests, or a proxy that closes idle ones would hide a stall.
	silence := time.AfterFunc(patience-time.Since(f.heard), func() { end(errSilent) })
	defer silence.Stop()
	calm := rate.NewLimiter(busyRate, busyBurst)
	err := f.stream(ctx, lifetime, func() bool {
		f.heard = time.Now()
		silence.Reset(patience)
		if f.busy || calm.Allow() {
			return true
		}
		f.busy = true
		return false
	})
	if errors.Is(context.Cause(ctx), errSilent) {
		f.busy = false
		return nil
	}
	return err
}

// stream applies changes for as long as goOn, which is asked after each, allows.
func (f *follower) stream(ctx context.Context, lifetime time.Duration, goOn func() bool) error {
	q := f.query
	q.bulk = f.busy
	body, err := f.client.open(ctx, q, runtime.ContentTypeProtobuf, url.Values{
		"watch": {"true"}, "resourceVersion": {f.version()}, "allowWatchBookmarks": {"true"}, "timeoutSeconds": {strconv.Itoa(int(lifetime.Seconds()))},
	})
	if err != nil {
		return err
	}
	defer body.Close()
	f.update(func() { f.watching = !f.distrusted })
	var changes io.Reader = body
	if f.busy {
		changes = &batchingReader{from: body, pause: watchPause}
	}
	for input := bufio.NewReaderSize(changes, readSize); ; {
		event, err := f.decoder.next(input)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		f.reached.Store(event.version)
		if event.change != watch.Bookmark {
			f.putWatched(event.change, event.record)
		}
		if !goOn() {
			return nil
		}
	}
}
