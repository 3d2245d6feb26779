package engine_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/cluster"
	"github.com/podtriage/podtriage/internal/engine"
	"github.com/podtriage/podtriage/internal/fixture"
	"github.com/podtriage/podtriage/internal/incident"
)

// workloadVariants are states of one workload. Each verdict depends on something else in surroundings.
func workloadVariants(name string) [][]meta.Object {
	w := func() *fixture.Workload { return fixture.Named("shop", name) }
	const (
		oneCPU    = "resources: {requests: {cpu: 1}}"
		limited   = "resources: {limits: {memory: 1Gi}}"
		overQuota = "exceeded quota: team, requested: pods=1, used: pods=1, limited: pods=1"
	)
	var variants [][]meta.Object
	for _, variant := range []*fixture.Workload{
		w(),
		w().Container("resources: {requests: {cpu: 1900m}, limits: {memory: 5Gi}}"),
		w().Age(0).Waiting("ContainerCreating", ""),
		w().Container(limited).Crashing(137, "OOMKilled", second),
		w().Waiting("ErrImagePull", "no match for platform"),
		w().Creating("FailedMount", `MountVolume.SetUp failed for volume "tls" : secret "tls" not found`),
		w().Failed("Evicted", "The node was low on resource: memory."),
		w().Container(oneCPU).Unscheduled(noCPU),
		w().Spec("nodeSelector: {pool: serach}").Unscheduled(noMatch),
		w().Spec("schedulerName: gang").Unscheduled(""),
		mounting(w(), "data", unbound),
		mounting(w(), "date", `persistentvolumeclaim "date" not found`),
		mounting(w().Container(oneCPU), "data", "1 Insufficient cpu"),
		w().Refused(overQuota),
		w().Given("DB_ADDR", "db:5432"),
		w().Given("DB_ADDR", "db:5432").Crashing(1, "Error", second),
		w().Given("DB_ADDR", "store.data:5432").Crashing(1, "Error", second),
	} {
		variants = append(variants, variant.Objects())
	}
	return variants
}

// surroundings are the objects that verdicts on other subjects read, each in several versions.
func surroundings() [][]meta.Object {
	object := fixture.Object
	pending := object("PersistentVolumeClaim/data", "spec: {storageClassName: fast}")
	helper := func() *fixture.Workload {
		w := fixture.Named("storage", "helper").OwnedBy("", "", "")
		w.Pod.Name = "helper-pod-create-pvc-uid-data"
		return w
	}
	scheduler := func() *fixture.Workload { return fixture.Named("infra", "gang-scheduler") }
	const inSearch = "{nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [search]}]}]}"
	return [][]meta.Object{
		{fixture.Node("node-1", "")},
		{fixture.Node("node-1", "metadata: {labels: {kubernetes.io/arch: arm64, pool: search}}")},
		{fixture.Node("node-1", "spec: {unschedulable: true}")},
		{fixture.DeadNode("node-1")},
		{fixture.Node("node-2", "status: {allocatable: {cpu: 500m}}")},
		{object("NodeMetrics/node-1", "usage: {memory: 3900Mi}")},
		{pending},
		{pending, fixture.Event("PersistentVolumeClaim", pending, "ProvisioningFailed", "permission denied", second)},
		{object("PersistentVolumeClaim/data", "spec: {volumeName: local}, status: {phase: Bound}")},
		{object("PersistentVolume/local", "spec: {nodeAffinity: {required: "+inSearch+"}}")},
		{object("PersistentVolume/local", "spec: {storageClassName: fast}, status: {phase: Released}")},
		{object("StorageClass/fast", "provisioner: rancher.io/local-path")},
		{object("StorageClass/fast", "provisioner: kubernetes.io/no-provisioner")},
		{object("StorageClass/fest", "provisioner: other")},
		{object("ResourceQuota/team", "status: {hard: {pods: 1}, used: {pods: 1}}")},
		{object("ResourceQuota/team", "status: {hard: {pods: 9, limits.memory: 1Gi}, used: {pods: 1, limits.memory: 1Gi}}")},
		{fixture.LimitRange("max: {memory: 1500Mi}")},
		helper().Waiting("ErrImagePull", "manifest unknown").Objects(),
		helper().Exited(0, "Completed").Objects(),
		scheduler().Objects(),
		fixture.App("db").Objects(),
		fixture.App("db").Crashing(137, "OOMKilled", second).Objects(),
		{fixture.App("db").Pod},
		{fixture.Service("db", "ports: [{port: 5432}]")},
		{fixture.Service("db", "ports: [{port: 5433}]")},
		{fixture.Service("db", "selector: {app: bd}, ports: [{port: 5432}]")},
		{object("Service/store", "metadata: {namespace: data}, spec: {ports: [{port: 5433}]}")},
		fixture.Named("data", "store").Objects(),
		{object("NetworkPolicy/fence", "spec: {podSelector: {}}")},
		scheduler().Running(10*minute, false).Objects(),
	}
}

// world is a cluster, and an engine that has followed its every change.
type world struct {
	compactor cluster.Compactor
	objects   map[cluster.Ref]meta.Object
	// events last as long as the object that they are about.
	events    map[cluster.Ref][]meta.Object
	forbidden map[string]bool
	engine    *engine.Engine
	now       time.Time
}

func (w *world) ref(object meta.Object) cluster.Ref { return w.compactor.Compact(object).Ref }

func (w *world) refs() []cluster.Ref {
	return slices.SortedFunc(maps.Keys(w.objects), cluster.Ref.Compare)
}

func (w *world) deliver(to *engine.Engine, object meta.Object) {
	to.Access(func(state *cluster.State) { state.Put(w.compactor.Compact(object)) })
}

func (w *world) put(objects []meta.Object) {
	for _, object := range objects {
		ref := w.ref(object)
		if w.forbidden[ref.Kind] {
			continue
		}
		if _, isEvent := object.(*core.Event); isEvent {
			w.events[ref] = append(w.events[ref], object)
		} else {
			w.objects[ref] = object
		}
		w.deliver(w.engine, object)
	}
}

func (w *world) forget(ref cluster.Ref) {
	delete(w.objects, ref)
	delete(w.events, ref)
}

// relist is what the engine gets after its watch has missed a deletion.
func (w *world) relist(kind string) {
	w.engine.Access(func(state *cluster.State) { state.BeginList(cluster.Scope{Kind: kind}) })
	for _, ref := range w.refs() {
		if ref.Kind == kind {
			w.deliver(w.engine, w.objects[ref])
		}
	}
	w.engine.Access(func(state *cluster.State) { state.Sweep(cluster.Scope{Kind: kind}) })
}

func (w *world) announceAccess(to *engine.Engine) {
	for _, kind := range cluster.Kinds() {
		health := engine.Current
		if w.forbidden[kind.Name] {
			health = engine.Forbidden
		}
		to.SetHealth(cluster.Scope{Kind: kind.Name}, health)
	}
}

func (w *world) toggleAccess(kind string) {
	w.forbidden[kind] = !w.forbidden[kind]
	for _, ref := range w.refs() {
		if ref.Kind == kind {
			w.forget(ref)
		}
	}
	w.announceAccess(w.engine)
}

func (w *world) wait(seconds int) {
	for range seconds {
		w.now = w.now.Add(second)
		w.engine.Tick(w.now)
	}
}

func (w *world) freshStart() *engine.Engine {
	fresh := engine.New(incident.Policy{})
	for _, ref := range w.refs() {
		for _, object := range append([]meta.Object{w.objects[ref]}, w.events[ref]...) {
			w.deliver(fresh, object)
		}
	}
	w.announceAccess(fresh)
	fresh.Tick(w.now)
	return fresh
}

func describeAll(findings []*cause.Finding) (texts []string) {
	for _, f := range findings {
		copied := *f
		copied.Victims, copied.Shared, copied.Own = nil, nil, nil
		if f.OnsetUnknown {
			copied.Since = time.Time{}
		}
		// The embedded subject has a String method, which would stand in for the whole finding.
		texts = append(texts, fmt.Sprintf("%#v", copied))
		texts = append(texts, describeAll(f.Victims)...)
	}
	return texts
}

func (w *world) change(t *rapid.T, variants [][]meta.Object) {
	action := rapid.SampledFrom([]string{"put", "put", "put", "put", "delete", "miss a deletion", "access"}).Draw(t, "action")
	switch {
	case action == "access":
		kinds := []string{cluster.KindNode, cluster.KindClaim, cluster.KindClass, cluster.KindQuota, cluster.KindService}
		w.toggleAccess(rapid.SampledFrom(kinds).Draw(t, "kind"))
	case action == "put" || len(w.objects) == 0:
		w.put(variants[rapid.IntRange(0, len(variants)-1).Draw(t, "variant")])
	default:
		ref := rapid.SampledFrom(w.refs()).Draw(t, "deleted")
		w.forget(ref)
		if action == "delete" {
			w.engine.Access(func(state *cluster.State) { state.Delete(ref) })
		} else {
			w.relist(ref.Kind)
		}
	}
}

func TestIncrementalFindingsEqualThoseOfAFreshStart(t *testing.T) {
	// What reads all nodes or pods is refreshed only this often.
	const settle = 16
	web, api, others := workloadVariants("web"), workloadVariants("api"), surroundings()
	variants := slices.Concat(others, others, web, api)
	for i, first := range web {
		t.Run(fmt.Sprint("from variant ", i), func(t *testing.T) {
			fixture.Property(t, func(t *rapid.T) {
				w := &world{
					objects: map[cluster.Ref]meta.Object{}, events: map[cluster.Ref][]meta.Object{}, forbidden: map[string]bool{},
					engine: engine.New(incident.Policy{}), now: fixture.Now,
				}
				w.announceAccess(w.engine)
				w.put(first)
				// Most dependencies need several objects at once, so the run begins with a well-filled cluster.
				for _, objects := range rapid.Permutation(others).Draw(t, "surroundings")[:len(others)*2/3] {
					w.put(objects)
				}
				// The whole run stays under the 15 minutes after which unneeded events are dropped.
				for range rapid.IntRange(4, 10).Draw(t, "rounds") {
					for range rapid.IntRange(1, 3).Draw(t, "changes") {
						w.change(t, variants)
						w.wait(rapid.IntRange(0, 2).Draw(t, "pause"))
					}
					w.wait(settle)
					if diff := cmp.Diff(describeAll(w.freshStart().Findings()), describeAll(w.engine.Findings())); diff != "" {
						t.Fatalf("a fresh start (-) differs from the running engine (+):\n%s", diff)
					}
				}
			})
		})
	}
}
