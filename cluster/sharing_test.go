package cluster_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podtriage/podtriage/cluster"
	"github.com/podtriage/podtriage/internal/fixture"
)

func replica(name string) *core.Pod {
	pod := fixture.Web().Pod
	pod.Name = name
	return pod
}

func TestReplicasShareTheirTraitsOnlyWhileTheyAreEqual(t *testing.T) {
	relabelled := replica("c")
	relabelled.Labels["role"] = "leader"
	state := fixture.Fill(cluster.NewState(), replica("a"), replica("b"), relabelled)
	a, b, c := state.Pod("shop", "a"), state.Pod("shop", "b"), state.Pod("shop", "c")
	if a.Traits != b.Traits || a.Labels.Has("role") || !c.Labels.Has("role") {
		t.Errorf("the labels are %s, %s and %s, and the first two share their traits: %v", a.Labels, b.Labels, c.Labels, a.Traits == b.Traits)
	}
	if failed := a.AsFailed("Evicted", cluster.Message{}); failed.Reason != "Evicted" || a.Reason != "" || b.Reason != "" {
		t.Errorf("the copy has the reason %q, and the replicas %q and %q", failed.Reason, a.Reason, b.Reason)
	}
}

func TestAKnownSpecIsNotDecodedAgain(t *testing.T) {
	var compactor cluster.Compactor
	state, decoded := cluster.NewState(), 0
	for _, name := range []string{"a", "b", "c"} {
		light := replica(name)
		light.Spec.Containers = nil
		record, err := compactor.CompactLazily(light, 1, func() (meta.Object, error) {
			decoded++
			return replica(name), nil
		})
		if err != nil {
			t.Fatal(err)
		}
		state.Put(record)
	}
	if containers := state.Pod("shop", "c").Spec.Decode().Containers; decoded != 1 || len(containers) != 1 {
		t.Errorf("decoded %d times, and the last replica has %d containers", decoded, len(containers))
	}
}

// The digests in a setup are so short that two of this many values very likely have the same.
func TestWorkloadsThatDifferInOneValueKeepTheirOwnAddresses(t *testing.T) {
	const workloads = 120_000
	var compactor cluster.Compactor
	state, pod := cluster.NewState(), &core.Pod{Spec: core.PodSpec{Containers: []core.Container{{Name: "app"}}}}
	for i := range workloads {
		host := fmt.Sprint("db-", i)
		pod.Name, pod.Spec.Containers[0].Env = host, []core.EnvVar{{Name: "DB_HOST", Value: host}}
		state.Put(compactor.Compact(pod))
		if got := state.Pod("default", host).Setup().Addresses[0].Host; got != host {
			t.Fatalf("the pod that calls %s is taken to call %s", host, got)
		}
	}
}

func TestAListSweepsOnlyWhatItDidNotBring(t *testing.T) {
	var compactor cluster.Compactor
	state := cluster.NewState()
	put := func(names ...string) {
		for _, name := range names {
			state.Put(compactor.Compact(replica(name)))
			state.Put(compactor.Compact(fixture.Node(name, "")))
		}
	}
	put("same", "gone")
	scopes := []cluster.Scope{{Kind: cluster.KindPod, Namespace: "shop"}, {Kind: cluster.KindNode}}
	for _, scope := range scopes {
		state.BeginList(scope)
	}
	put("same", "new")
	for _, scope := range scopes {
		state.Sweep(scope)
		for name, want := range map[string]bool{"same": true, "new": true, "gone": false} {
			if ref := (cluster.Ref{Namespace: scope.Namespace, Kind: scope.Kind, Name: name}); state.Has(ref) != want {
				t.Errorf("%s is there: %v", ref, !want)
			}
		}
	}
}

func TestTimeNeverWrapsAround(t *testing.T) {
	now, farOff := cluster.At(fixture.Now), cluster.At(time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC))
	if got := cluster.Time(0).Add(-time.Minute); got != 0 {
		t.Errorf("a minute before never is %d", got)
	}
	if farOff != math.MaxUint32 || farOff.Add(time.Hour) != farOff {
		t.Errorf("the year 9999 is %d, and an hour later %d", farOff, farOff.Add(time.Hour))
	}
	if got := now.Sub(now.Add(time.Hour)); got != -time.Hour {
		t.Errorf("an hour from now was %s ago", got)
	}
}
