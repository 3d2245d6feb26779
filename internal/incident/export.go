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
			// Shared faults explain the rest, so they never wait for a turn. What does not alert comes after all that does.
			if incident := all[i]; incident.Namespace != "" || incident.Risk() {
				turns[incident.Namespace]++
				all[i].turn = turns[incident.Namespace]
			}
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

func (incident *tracked) claim() int {
	if incident.Firing {
		return 2*int(incident.Level) + 1
	}
	return 2 * int(incident.Level)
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
