package live

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/podtriage/podtriage/cluster"
	"github.com/podtriage/podtriage/internal/engine"
)

// Reading answers one question, fetching only what the verdicts turn out to depend on.
type Reading struct {
	Client *Client
	Engine *engine.Engine
	// Selector, if set, narrows a question about a namespace or the cluster to the workloads that match it.
	Selector labels.Selector
	// Progress, if set, is told the number of objects read so far, from any goroutine.
	Progress func(objects int)

	// Denied lists the kinds that the user may not read.
	Denied []string
	// LogsLeft means that time ran out before all the logs that bear on the answer were read.
	LogsLeft bool

	mu   sync.Mutex
	done map[string]bool
	// narrowed holds the scopes of which only one workload's objects have been listed.
	narrowed  map[cluster.Scope]bool
	namespace string
	objects   atomic.Int64
}

// Answer reads the cluster and judges it.
func (r *Reading) Answer(ctx context.Context, question cluster.Ref) (engine.Answer, error) {
	skew, err := r.Client.Heartbeat(ctx)
	if err != nil {
		return engine.Answer{}, err
	}
	r.Engine.SetContact(true, skew)
	r.done, r.namespace = map[string]bool{}, question.Namespace
	if err := r.readSubject(ctx, question); err != nil {
		return engine.Answer{}, err
	}
	if slices.Contains(r.Denied, cluster.KindPod) {
		return engine.Answer{}, errors.New("you may not list pods there: name a namespace that you can read with -n")
	}
	// What a round fetches can lead a verdict to read more.
	for {
		clock := cluster.Clock{Now: cluster.At(r.Engine.Now()), Live: true}
		answer, err := r.Engine.Answer(engine.Question{Ref: question, Selector: r.Selector}, clock)
		if err != nil {
			return answer, err
		}
		before := len(r.done)
		err = r.fetch(ctx, r.queriesFor(answer.Reads)...)
		if err != nil {
			return answer, err
		}
		if len(r.done) == before && !r.readLogs(ctx) {
			return answer, nil
		}
	}
}

// readLogs reports whether it has tried any.
func (r *Reading) readLogs(ctx context.Context) (tried bool) {
	if !r.LogsLeft {
		tried, r.LogsLeft = r.Client.ReadLogs(ctx, r.Engine)
	}
	return tried
}

func named(kind, namespace, name string) query {
	q := queryFor(kind, namespace)
	q.fields = fields.OneTermEqualSelector("metadata.name", name).String()
	return q
}

func podsOn(node string) query {
	q := queryFor(cluster.KindPod, "")
	q.fields, q.cached, q.node = fields.OneTermEqualSelector("spec.nodeName", node).String(), true, node
	return q
}

func (r *Reading) readSubject(ctx context.Context, question cluster.Ref) error {
	namespace := question.Namespace
	switch question.Kind {
	case cluster.KindNode:
		return r.fetch(ctx, named(cluster.KindNode, "", question.Name), podsOn(question.Name), named(cluster.KindNodeMetrics, "", question.Name))
	case cluster.KindDeployment, cluster.KindStatefulSet, cluster.KindDaemonSet:
		if namespace != "" {
			return r.readWorkload(ctx, question)
		}
	}
	var queries []query
	for _, kind := range cluster.Kinds() {
		if kind.Namespaced || namespace == "" {
			queries = append(queries, queryFor(kind.Name, namespace))
		}
	}
	if namespace != "" {
		queries = append(queries, named(cluster.KindNamespace, "", namespace))
	}
	return r.fetch(ctx, queries...)
}

// readWorkload uses the workload's selector to leave the rest of its namespace unread.
func (r *Reading) readWorkload(ctx context.Context, workload cluster.Ref) error {
	if err := r.fetch(ctx, named(workload.Kind, workload.Namespace, workload.Name)); err != nil {
		return err
	}
	pods, history := queryFor(cluster.KindPod, workload.Namespace), queryFor(cluster.KindRevision, workload.Namespace)
	if workload.Kind == cluster.KindDeployment {
		history = queryFor(cluster.KindReplicaSet, workload.Namespace)
	}
	r.Engine.Access(func(state *cluster.State) {
		if owner := state.Owner(workload); owner != nil && owner.Controller != nil {
			pods.labels, history.labels = owner.Controller.Selector, owner.Controller.Selector
		}
	})
	r.narrowed = map[cluster.Scope]bool{pods.scope(): true, history.scope(): true}
	return r.fetch(ctx, pods, history, queryFor(cluster.KindEvent, workload.Namespace))
}

// queriesFor turns what the verdicts have read into requests, leaving out the kinds that are in view already.
func (r *Reading) queriesFor(reads []cluster.Read) []query {
	byScope := map[cluster.Scope]map[string]query{}
	r.Engine.Access(func(state *cluster.State) {
		for _, read := range reads {
			scope := cluster.Scope{Kind: read.Kind, Namespace: read.Namespace}
			needsTheRest := r.narrowed[scope] && read.Name == ""
			if state.Synced(read.Kind, read.Namespace) && !needsTheRest {
				continue
			}
			if byScope[scope] == nil {
				byScope[scope] = map[string]query{}
			}
			q := queryOf(read)
			byScope[scope][q.fields] = q
		}
	})
	var queries []query
	for scope, byFields := range byScope {
		whole := queryFor(scope.Kind, scope.Namespace)
		if _, wanted := byFields[whole.fields]; wanted || len(byFields) > cluster.FewObjects {
			queries = append(queries, whole)
		} else {
			queries = slices.AppendSeq(queries, maps.Values(byFields))
		}
	}
	return queries
}

func queryOf(read cluster.Read) query {
	switch {
	case read.OnNode != "":
		return podsOn(read.OnNode)
	// One namespace is cheap to list, and only a list proves that something in it is missing.
	case read.Name == "" || read.Namespace != "":
		return queryFor(read.Kind, read.Namespace)
	}
	q := named(read.Kind, "", read.Name)
	// Without a namespace, etcd would read every pod.
	q.cached = read.Kind == cluster.KindPod
	return q
}

// fetch runs the queries that have not run yet.
func (r *Reading) fetch(ctx context.Context, queries ...query) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8)
	for _, q := range queries {
		if key := fmt.Sprint(q.scope(), q.labels, q.fields); !r.done[key] {
			r.done[key] = true
			group.Go(func() error { return r.run(ctx, q) })
		}
	}
	return group.Wait()
}

func (r *Reading) run(ctx context.Context, q query) error {
	q.pagesAtOnce = 3
	err := r.Client.list(ctx, q, nil, func(record cluster.Record) {
		r.Engine.Access(func(state *cluster.State) { state.Put(record) })
		if objects := r.objects.Add(1); r.Progress != nil {
			r.Progress(int(objects))
		}
	})
	switch {
	case err == nil:
		// A narrowed list is complete as far as this question goes, unless it names one object or node.
		r.Engine.Access(func(state *cluster.State) {
			if q.node != "" {
				state.ListedPodsOn(q.node)
			} else if q.fields == "" || q.kind.Name == cluster.KindEvent {
				state.SetSyncStatus(q.scope(), cluster.Synced)
			}
		})
	case q.kind.Name == cluster.KindNodeMetrics:
	// An address can lead to any namespace, and most users may read few.
	case apierrors.IsForbidden(err) && q.kind.Name == cluster.KindService && q.scope().Namespace != r.namespace:
	case apierrors.IsForbidden(err):
		r.mu.Lock()
		defer r.mu.Unlock()
		if !slices.Contains(r.Denied, q.kind.Name) {
			r.Denied = append(r.Denied, q.kind.Name)
		}
	default:
		return fmt.Errorf("cannot list %s: %w. Check that kubectl can, and try again", q.kind.Resource, err)
	}
	return nil
}
