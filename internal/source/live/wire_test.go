package live

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"testing"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/randfill"

	"github.com/podtriage/podtriage/cluster"
	"github.com/podtriage/podtriage/internal/fixture"
)

type message interface {
	Marshal() ([]byte, error)
	Unmarshal([]byte) error
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Every field of every kind is filled at random, so this fails if compaction ever reads one that is pruned.
func TestPruningChangesNothingThatCompactionKeeps(t *testing.T) {
	filler := randfill.NewWithSeed(1).NilChance(0.1).NumElements(1, 2).Funcs(
		func(q *resource.Quantity, c randfill.Continue) {
			*q = *resource.NewMilliQuantity(c.Int63n(5000), resource.DecimalSI)
		},
		// Few distinct words, so that statuses match their containers.
		func(s *string, c randfill.Continue) { *s = []string{"", "a", "b"}[c.Intn(3)] },
		func(*runtime.RawExtension, randfill.Continue) {})
	client := &Client{compactor: &cluster.Compactor{}}
	for _, kind := range cluster.Kinds() {
		if kind.Name == cluster.KindNodeMetrics {
			continue
		}
		d := client.decoder(kind)
		var got, want []cluster.Record
		var last meta.Object
		objects := 60
		if kind.Name == cluster.KindPod {
			objects = 2000
		}
		for i := range objects {
			random, upstream := kind.New(), kind.New()
			filler.Fill(random)
			if event, ok := random.(*core.Event); ok {
				event.InvolvedObject.Kind = cluster.KindPod
			}
			// Objects with the same pod spec follow each other.
			if i%4 > 0 {
				copyPodSpec(random, last)
			}
			if pod, ok := random.(*core.Pod); ok {
				makeLikely(pod, i)
			}
			last = random
			wire := must(random.(message).Marshal())
			if err := upstream.(message).Unmarshal(wire); err != nil {
				t.Fatal(err)
			}
			record, version, err := d.decode(wire)
			if err != nil || version != upstream.GetResourceVersion() {
				t.Fatalf("a %s of version %q gives %q, %v", kind.Name, upstream.GetResourceVersion(), version, err)
			}
			got, want = append(got, record), append(want, client.compactor.Compact(upstream))
		}
		// Compared last, so that a record which shares memory with the decoder shows too.
		if !reflect.DeepEqual(got, want) {
			t.Errorf("our decoder and upstream's differ on %s", kind.Name)
		}
	}
}

func TestAReplicaThatIsBeingResizedHoldsItsOwnRequests(t *testing.T) {
	d, state := decoderOfPods(), cluster.NewState()
	for _, step := range []struct {
		name, allocated string
		infeasible      bool
		want            int64
	}{{"settled", "2", false, 2000}, {"growing", "1", false, 2000}, {"refused", "1", true, 1000}, {"shrinking", "3", false, 3000}} {
		w := fixture.Web().Container("resources: {requests: {cpu: 2}}")
		w.Pod.Name, w.Status().AllocatedResources = step.name, core.ResourceList{core.ResourceCPU: resource.MustParse(step.allocated)}
		if step.infeasible {
			w.Pod.Status.Conditions = []core.PodCondition{{Type: core.PodResizePending, Reason: core.PodReasonInfeasible}}
		}
		record, _, err := d.decode(must(w.Pod.Marshal()))
		if err != nil {
			t.Fatal(err)
		}
		state.Put(record)
		if got := state.Pod("shop", step.name).Spec.Requests.CPU; got != step.want {
			t.Errorf("the %s pod holds %dm, want %dm", step.name, got, step.want)
		}
	}
}

// copyPodSpec gives an object the pod spec of another. A pod keeps one of its own fields, which is a different one each time.
func copyPodSpec(to, from meta.Object) {
	kind := reflect.TypeOf(to).Elem().Name()
	spec, source := reflect.ValueOf(to).Elem(), reflect.ValueOf(from).Elem()
	if pod, isPod := to.(*core.Pod); isPod {
		own := pod.Spec
		pod.Spec = *from.(*core.Pod).Spec.DeepCopy()
		field := int(pod.Generation&0xffff) % reflect.TypeOf(own).NumField()
		reflect.ValueOf(&pod.Spec).Elem().Field(field).Set(reflect.ValueOf(own).Field(field))
		if pod.Generation%3 != 0 {
			pod.Status.ContainerStatuses = from.(*core.Pod).Status.DeepCopy().ContainerStatuses
		}
		return
	}
	for _, step := range stepsOf(podSpecPaths[kind]) {
		if spec, source = reflect.Indirect(spec.FieldByName(step)), reflect.Indirect(source.FieldByName(step)); !spec.IsValid() || !source.IsValid() {
			return
		}
	}
	if podSpecPaths[kind] != "" {
		spec.Set(source)
	}
}

// makeLikely has most pods take the ways of ordinary replicas, which random values never would.
func makeLikely(pod *core.Pod, i int) {
	for _, statuses := range [][]core.ContainerStatus{pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses} {
		for j := range statuses {
			statuses[j].ImageID += "@sha256:1"
			if i%16 > 3 {
				statuses[j].AllocatedResources = nil
			}
		}
	}
	if i%7 > 0 {
		pod.OwnerReferences = []meta.OwnerReference{{Kind: cluster.KindReplicaSet, Name: "a", Controller: new(true)}}
	}
	if i%11 > 0 {
		for j := range pod.Spec.Volumes {
			pod.Spec.Volumes[j].Image = nil
		}
	}
}

func podPage(pods ...core.Pod) []byte {
	list := core.PodList{ListMeta: meta.ListMeta{ResourceVersion: "7", Continue: "more"}, Items: pods}
	envelope := runtime.Unknown{TypeMeta: runtime.TypeMeta{Kind: "PodList"}, Raw: must(list.Marshal())}
	return append(bytes.Clone(protobufMagic), must(envelope.Marshal())...)
}

func decoderOfPods() *decoder {
	return (&Client{compactor: &cluster.Compactor{}}).decoder(queryFor(cluster.KindPod, "").kind)
}

// A page that is accepted short would make the sweep delete the pods that it lacks.
func TestAPageIsWholeOrAnError(t *testing.T) {
	page := podPage(core.Pod{ObjectMeta: meta.ObjectMeta{Name: "a"}}, core.Pod{ObjectMeta: meta.ObjectMeta{Name: "b"}})
	for length := range len(page) + 1 {
		var got string
		err := decoderOfPods().list(bytes.NewReader(page[:length]), func(list meta.ListMeta) { got += list.Continue }, func(r cluster.Record) { got += r.Ref.Name })
		if err == nil && got != "moreab" || err != nil && length == len(page) {
			t.Fatalf("%d of %d bytes give %q, %v", length, len(page), got, err)
		}
	}
}

func FuzzWire(f *testing.F) {
	f.Add(podPage(core.Pod{Spec: core.PodSpec{Containers: []core.Container{{Name: "a", Env: []core.EnvVar{{Name: "A"}}}}}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		d := decoderOfPods()
		_ = d.list(bytes.NewReader(data), func(meta.ListMeta) {}, func(cluster.Record) {})
		if _, _ = d.next(bytes.NewReader(data)); cap(d.message) > 2*maxMessage {
			t.Errorf("%d bytes made it allocate %d", len(data), cap(d.message))
		}
	})
}

func BenchmarkPodIntoState(b *testing.B) {
	var templates []json.RawMessage
	var pod core.Pod
	if json.Unmarshal(must(os.ReadFile("../../../test/scale/templates.json")), &templates) != nil || json.Unmarshal(templates[0], &pod) != nil {
		b.Fatal("cannot read the template")
	}
	wire, d, state := must(pod.Marshal()), decoderOfPods(), cluster.NewState()
	b.ReportAllocs()
	for b.Loop() {
		record, _, err := d.decode(wire)
		if err != nil {
			b.Fatal(err)
		}
		state.Put(record)
	}
}
