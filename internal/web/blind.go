package web

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/podtriage/podtriage/cluster"
	"github.com/podtriage/podtriage/internal/engine"
)

// blindSpot is empty if the view of every watched pod is current.
func blindSpot(watch engine.WatchStatus) string {
	var forbidden []string
	for _, source := range watch.Sources {
		if source.Kind == cluster.KindPod && source.Health == engine.Forbidden {
			forbidden = append(forbidden, cmp.Or(source.Namespace, "any namespace"))
		}
	}
	switch {
	case !watch.Fresh:
		return "Cannot see whether anything is failing: the view of the cluster is not fresh."
	case forbidden != nil:
		return "Cannot see whether anything is failing in " + strings.Join(forbidden, ", ") + ": not allowed to read pods."
	case watch.Behind:
		return "Cannot see whether anything is failing now: changes to pods arrive late."
	}
	return ""
}

// warnings say what the page cannot vouch for.
func warnings(s *engine.Snapshot) (all []string) {
	switch {
	case !s.Watch.Ready && !s.Watch.Reachable:
		all = append(all, "The API server has not answered yet. Nothing is known about the cluster.")
	case !s.Watch.Ready:
		all = append(all, "Still reading the cluster. Nothing is shown until all of it has been read.")
	case !s.Watch.Fresh:
		all = append(all, "No fresh view of the cluster for "+duration.HumanDuration(s.ViewAge())+". These are the last known findings.")
	case s.Watch.Behind:
		all = append(all, "Changes to pods arrive late. These are the findings of at least "+duration.HumanDuration(s.ViewAge())+" ago.")
	}
	unseen := map[engine.Health][]string{}
	for _, source := range s.Watch.Sources {
		unseen[source.Health] = append(unseen[source.Health], sourceName(source))
	}
	if kinds := unseen[engine.Forbidden]; kinds != nil {
		all = append(all, "Not allowed to read: "+strings.Join(kinds, ", ")+".")
	}
	if kinds := unseen[engine.Failing]; kinds != nil && s.Watch.Reachable {
		all = append(all, "Cannot keep current: "+strings.Join(kinds, ", ")+".")
	}
	for _, namespace := range slices.Sorted(maps.Keys(s.Overflow)) {
		if len(all) < 10 {
			all = append(all, fmt.Sprintf("%d more findings in %s are over the limit and not shown.", s.Overflow[namespace], namespace))
		}
	}
	return all
}
