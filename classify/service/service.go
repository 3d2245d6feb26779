// Package service finds where Services, the workloads behind them and their clients' addresses do not fit together.
// Healthy clusters hold Services that select nothing and addresses that lead nowhere, so each rule needs a second sign.
package service

import (
	"maps"
	"slices"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify/remedy"
	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/cluster"
)

// Client is a workload with an address.
type Client struct {
	Workload *cluster.Owner
	cluster.Address
}

// Target is a Service's name, and all that goes by it.
type Target struct {
	cluster.Ref
	// Service is nil if there is none of that name.
	Service *cluster.Service
	// Backends are the workloads that it selects. The caller must not change the slice.
	Backends []*cluster.Owner
	Clients  []Client
	Wiring   *cluster.Wiring
}

// Use is one client's use of a target.
type Use struct {
	Target
	Client Client
}

// Lookup returns a target with the clients of its own namespace. It reports false if the Services there are out of view.
func Lookup(v *cluster.View, ref cluster.Ref) (Target, bool) {
	wiring := v.Wiring(ref.Namespace)
	if wiring == nil {
		return Target{}, false
	}
	target := Target{Ref: ref, Service: wiring.Service(ref.Name), Clients: ClientsIn(v, ref.Namespace, wiring)[ref], Wiring: wiring}
	if target.Service != nil {
		target.Backends = backendsOf(v, target.Service, wiring)
	}
	return target, true
}

// backendsOf is cached, since each failing pod of each client asks.
func backendsOf(v *cluster.View, service *cluster.Service, wiring *cluster.Wiring) []*cluster.Owner {
	type key struct {
		namespace string
		selector  cluster.Labels
	}
	return cluster.CachedIn(v, service.Namespace, key{service.Namespace, service.Selector}, func(*cluster.View) []*cluster.Owner {
		return wiring.Selected(service.Selector)
	})
}

// ClientsIn returns the addresses that the workloads of a namespace are given, by what they lead to.
func ClientsIn(v *cluster.View, namespace string, wiring *cluster.Wiring) map[cluster.Ref][]Client {
	type key struct{ namespace string }
	return cluster.CachedIn(v, namespace, key{namespace}, func(*cluster.View) map[cluster.Ref][]Client {
		clients := map[cluster.Ref][]Client{}
		for _, workload := range wiring.Workloads {
			for _, address := range presentAddresses(workload) {
				ref := cluster.Target(address.Host, namespace)
				clients[ref] = append(clients[ref], Client{workload, address})
			}
		}
		return clients
	})
}

// presentAddresses is empty for a workload that is not meant to run.
func presentAddresses(workload *cluster.Owner) []cluster.Address {
	if controller := workload.Controller; controller != nil {
		if controller.Desired == 0 {
			return nil
		}
		return controller.Template.Setup.Addresses
	}
	if pod := NewestPod(workload); pod != nil && pod.Setup() != nil {
		return pod.Setup().Addresses
	}
	return nil
}

// NewestPod returns nil if all of a workload's pods have finished.
func NewestPod(workload *cluster.Owner) *cluster.Pod { return countPods(workload).newest }

// unfinished sums up the pods of a workload that have not finished.
type unfinished struct {
	count  int
	newest *cluster.Pod
}

func countPods(workload *cluster.Owner) (pods unfinished) {
	for pod := range workload.AllPods() {
		if !pod.Finished() {
			pods = unfinished{pods.count + 1, cluster.NewerPod(pods.newest, pod)}
		}
	}
	return pods
}

// podsOf is cached, since each Service and each client of a workload asks.
func podsOf(v *cluster.View, workload *cluster.Owner) unfinished {
	type key struct{ *cluster.Owner }
	return cluster.CachedIn(v, workload.Namespace, key{workload}, func(*cluster.View) unfinished { return countPods(workload) })
}

// found is the result of a rule whose finding belongs to a workload.
func found(v *cluster.View, workload *cluster.Owner, severity cause.Severity, describe func() rule.Text) *rule.Result {
	return &rule.Result{Workload: workload, Severity: severity, Pods: podsOf(v, workload).count, Describe: describe}
}

// cutOff is found for a workload that its clients cannot reach.
func cutOff(v *cluster.View, workload *cluster.Owner, severity cause.Severity, describe func() rule.Text) *rule.Result {
	result := found(v, workload, severity, describe)
	result.CutOff = true
	return result
}

// criticalIf gives the severity of a Service that leads nowhere. It pages only on a sign that it is in use.
func criticalIf(inUse bool) cause.Severity {
	if inUse {
		return cause.Critical
	}
	return cause.Warning
}

// clientNames lists the workloads that name the target, other than the one behind it.
func (t Target) clientNames(behind *cluster.Owner) []string {
	names := map[string]bool{}
	for _, client := range t.Clients {
		if client.Workload != behind {
			names[client.Workload.Name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// patch is the step that changes the Service, or that says where to change it.
func (t Target) patch(text, field, patchType, patch string) cause.Step {
	if manager := t.Service.Manager; manager != nil {
		return remedy.Manual("%s %s", text, remedy.AtSource(manager, cluster.KindService, field))
	}
	return remedy.Change(text, remedy.KubectlIn(t.Namespace, "patch", remedy.Object(t.Ref), "--type="+patchType, "-p", patch))
}

// Title names a workload in a sentence.
func Title(workload *cluster.Owner) string { return workload.Kind + " " + workload.Name }

// NameFrom names an object as seen from a namespace: "db", or "data/db".
func NameFrom(namespace string, ref cluster.Ref) string {
	if ref.Namespace == namespace {
		return ref.Name
	}
	return ref.Namespace + "/" + ref.Name
}
