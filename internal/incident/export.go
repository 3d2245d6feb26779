package incident

import (
	"cmp"
	"slices"

	"github.com/podtriage/podtriage/cause"
)

// MaxExported is how many incidents reach metrics and the page.
const MaxExported = 5000

// Export returns copies of at most limit incidents, worst first, and how many were left out in each namespace.
// Namespaces take turns, so that one cannot push out the others.
func (t *Tracker) Export(limit int) (exported []Incident, overflow map[string]int) {
	type ranked struct {
		*tracked
		turn int
	}
	var all []ranked
	for _, incidents := range t.open {
		for _, incident := range incidents {
			all = append(all, ranked{tracked: incident})
		}
	}
	if len(all) > limit {
		// An alert that is firing keeps its place, or it would resolve unproven.
		slices.SortFunc(all, func(a, b ranked) int {
			return cmp.Or(cmp.Compare(b.claim(), a.claim()), a.firstSeen.Compare(b.firstSeen), worstFirst(a.tracked, b.tracked))
		})
		turns := map[string]int{}
		for i := range all {
			if namespace, takesTurns := all[i].queue(); takesTurns {
				turns[namespace]++
				all[i].turn = turns[namespace]
			}
			// What does not alert comes after all that does.
			if all[i].Level == cause.Info {
				all[i].turn += len(all)
			}
		}
		slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Compare(a.turn, b.turn) })
		overflow = map[string]int{}
		for _, left := range all[limit:] {
			if left.Level > cause.Info {
				overflow[left.Namespace]++
			}
		}
		all = all[:limit]
	}
	slices.SortFunc(all, func(a, b ranked) int { return worstFirst(a.tracked, b.tracked) })
	exported = make([]Incident, len(all))
	for i, incident := range all {
		exported[i] = incident.Incident
	}
	return exported, overflow
}

// queue says in which namespace's turn an incident comes. A dead node never waits. Any other shared fault
// counts against its victims, since a tenant can make up as many registries as it likes.
func (incident *tracked) queue() (namespace string, takesTurns bool) {
	if len(incident.Victims) > 0 {
		namespace = incident.Victims[0].Namespace
	}
	return cmp.Or(incident.Namespace, namespace), incident.Namespace != "" || incident.Cause != cause.NodeNotReady
}

// claim ranks incidents within a namespace. A root comes before its victims.
func (incident *tracked) claim() int {
	claim := 4 * int(incident.Level)
	if incident.BlockedBy.Name == "" {
		claim += 2
	}
	if incident.Firing {
		claim++
	}
	return claim
}

func worstFirst(a, b *tracked) int {
	if a.Level != b.Level {
		return cmp.Compare(b.Level, a.Level)
	}
	// A root comes before its victims.
	if order := cmp.Compare(a.BlockedBy.Kind, b.BlockedBy.Kind); order != 0 {
		return order
	}
	return cause.WorstFirst(a.Finding, b.Finding)
}
