package classify

import (
	"maps"
	"slices"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/classify/service"
	"github.com/podtriage/podtriage/cluster"
)

// wiringFindings looks at a namespace's Services and at its workloads' addresses. Each finding belongs to a workload.
func wiringFindings(v *cluster.View) []*cause.Finding {
	defer v.DropCachedIn(v.Subject.Namespace)
	byWorkload := map[cluster.Ref][]*rule.Result{}
	for _, result := range evaluateWiring(v) {
		if result != nil {
			byWorkload[result.Workload.Ref] = append(byWorkload[result.Workload.Ref], result)
		}
	}
	var findings []*cause.Finding
	for _, workload := range slices.SortedFunc(maps.Keys(byWorkload), cluster.Ref.Compare) {
		v.WantPodsIn(workload.Namespace)
		own, done := v.As(workload)
		results := byWorkload[workload]
		slices.SortStableFunc(results, func(a, b *rule.Result) int { return int(b.Severity - a.Severity) })
		findings = append(findings, merge(own, results)...)
		done()
	}
	return findings
}

// evaluateWiring returns a result, or nil, for each Service and each address.
func evaluateWiring(v *cluster.View) (results []*rule.Result) {
	namespace := v.Subject.Namespace
	wiring := v.Wiring(namespace)
	if wiring == nil {
		return nil
	}
	broken := map[cluster.Ref]bool{}
	for _, each := range wiring.Services {
		target, _ := service.Lookup(v, each.Ref)
		result := serviceRules.First(v, target)
		broken[each.Ref], results = result != nil, append(results, result)
	}
	clients := service.ClientsIn(v, namespace, wiring)
	for _, ref := range slices.SortedFunc(maps.Keys(clients), cluster.Ref.Compare) {
		if broken[ref] || (ref.Namespace != namespace && allReach(v.Service(ref), clients[ref])) {
			continue
		}
		if target, inView := service.Lookup(v, ref); inView {
			for _, client := range clients[ref] {
				results = append(results, addressRules.First(v, service.Use{Target: target, Client: client}))
			}
		}
	}
	return results
}

// allReach spares a look at another namespace, which would make this verdict depend on all the pods there.
func allReach(target *cluster.Service, clients []service.Client) bool {
	return target != nil && !slices.ContainsFunc(clients, func(c service.Client) bool { return service.MissesPort(target, c.Port) })
}
