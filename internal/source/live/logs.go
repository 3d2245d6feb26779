package live

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"strconv"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/flowcontrol"
	"k8s.io/utils/buffer"

	"github.com/podtriage/podtriage/classify/logged"
	"github.com/podtriage/podtriage/cluster"
	"github.com/podtriage/podtriage/internal/engine"
)

// How much of a log is asked for. A stack trace can put hundreds of lines after the error.
const (
	tailLines      = 500
	shortTailLines = 20
	maxLogBytes    = 1 << 20
)

var errNoLog = errors.New("the node has no log of that run, or its lines are too long")

// Log returns the end of a container's log. It is longer than cluster.MaxOutput only to show that it has been cut.
func (c *Client) Log(ctx context.Context, namespace, pod, container string, previous bool) (string, error) {
	ctx, cancel := c.withNetworkTimeout(ctx)
	defer cancel()
	for _, lines := range []int{tailLines, shortTailLines} {
		body, err := c.rest.Get().AbsPath("/api/v1").Namespace(namespace).Resource("pods").Name(pod).SubResource("log").
			Param("container", container).Param("previous", strconv.FormatBool(previous)).
			Param("tailLines", strconv.Itoa(lines)).Param("limitBytes", strconv.Itoa(maxLogBytes)).Stream(ctx)
		if err != nil {
			return "", err
		}
		end, _ := buffer.NewTypedRingFixed[byte](cluster.MaxOutput + 1) // It fails only for a size of zero.
		size, err := io.Copy(end, io.LimitReader(body, maxLogBytes))
		body.Close()
		switch log := string(end.Slice()); {
		case err != nil:
			return "", err
		// The kubelet says this with status 200.
		case strings.HasPrefix(log, "unable to retrieve container logs for "):
			return "", errNoLog
		// The limit cuts off the end, which is the part that matters.
		case size < maxLogBytes:
			return log, nil
		}
	}
	return "", errNoLog
}

// answerLog reads and parses a log without the engine's lock, and then hands it over.
func (c *Client) answerLog(ctx context.Context, e *engine.Engine, request cluster.LogRequest) (problem cluster.LogFailure) {
	text, err := c.Log(ctx, request.Namespace, request.Pod, request.Container, request.Previous)
	if err != nil && request.Waiting && !apierrors.IsForbidden(err) {
		text, err = c.Log(ctx, request.Namespace, request.Pod, request.Container, false)
	}
	if apierrors.IsForbidden(err) {
		problem = cluster.LogForbidden
	} else if err != nil {
		problem = cluster.LogUnavailable
	}
	output := logged.Parse(text)
	e.Access(func(state *cluster.State) { state.AnswerLog(request, output, problem) })
	return problem
}

func takeLogRequest(e *engine.Engine, workloads ...cluster.Ref) (request cluster.LogRequest, found bool) {
	e.Access(func(state *cluster.State) { request, found = state.TakeLogRequest(workloads...) })
	return request, found
}

// logBudget bounds how long the CLI spends on logs, since each node that does not answer costs a timeout.
const logBudget = 20 * time.Second

// ReadLogs reads the logs that verdicts have asked for, of these workloads or with none of any.
// It reports whether it has tried any, and whether time ran out.
func (c *Client) ReadLogs(ctx context.Context, e *engine.Engine, workloads ...cluster.Ref) (tried, late bool) {
	const readers = 8
	deadline := time.Now().Add(logBudget)
	var reading sync.WaitGroup
	defer reading.Wait()
	slots := make(chan struct{}, readers)
	for ctx.Err() == nil && time.Now().Before(deadline) {
		request, found := takeLogRequest(e, workloads...)
		if !found {
			return tried, false
		}
		tried = true
		slots <- struct{}{}
		reading.Go(func() {
			c.answerLog(ctx, e, request)
			<-slots
		})
	}
	return tried, true
}

// The exporter's pace. Each log is a request to a kubelet through the API server.
const (
	logsPerSecond = 5
	logBurst      = 20
	logReaders    = 4
	logPoll       = 500 * time.Millisecond
)

// FollowLogs reads the logs that verdicts ask for, until the context ends. It writes nothing from them to our own log.
func (c *Client) FollowLogs(ctx context.Context, e *engine.Engine, log *slog.Logger) {
	limiter := flowcontrol.NewTokenBucketRateLimiter(logsPerSecond, logBurst)
	warnings := flowcontrol.NewTokenBucketRateLimiter(float32(1/time.Hour.Seconds()), 1)
	var reading sync.WaitGroup
	defer reading.Wait()
	slots := make(chan struct{}, logReaders)
	for ctx.Err() == nil {
		// Every wait comes before the next request is taken, so that it is fresh when it is sent.
		slots <- struct{}{}
		request, found := takeLogRequest(e)
		if !found {
			<-slots
			sleep(ctx, logPoll)
			continue
		}
		reading.Go(func() {
			defer func() { <-slots }()
			if c.answerLog(ctx, e, request) == cluster.LogForbidden && warnings.TryAccept() {
				log.Warn("--read-logs is set, but reading a log is forbidden. Grant get on pods/log, as the chart's readLogs does.",
					"namespace", request.Namespace)
			}
		})
		_ = limiter.Wait(ctx) // It fails only when the context ends.
	}
}
