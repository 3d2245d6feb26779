package classify

import (
	"slices"

	"github.com/podtriage/podtriage/cluster"
)

// events is evidence on one object, newest first.
type events []*cluster.Event

func (all events) where(keep func(*cluster.Event) bool) events {
	var kept events
	for _, event := range all {
		if keep(event) {
			kept = append(kept, event)
		}
	}
	return kept
}

func (all events) of(reasons ...string) events {
	return all.where(func(e *cluster.Event) bool { return slices.Contains(reasons, e.Reason) })
}

func (all events) saying(patterns ...string) events {
	return all.where(func(e *cluster.Event) bool { return mentions(e.Message, patterns...) })
}

func (all events) since(moment cluster.Time) events {
	return all.where(func(e *cluster.Event) bool { return e.Last >= moment })
}

// newest returns the latest event, or nil.
func (all events) newest() *cluster.Event {
	if len(all) == 0 {
		return nil
	}
	return all[0]
}

// last returns when the latest event was seen, or zero.
func (all events) last() cluster.Time {
	if len(all) == 0 {
		return 0
	}
	return all[0].Last
}

// first returns when the earliest event was seen, or zero.
func (all events) first() (first cluster.Time) {
	for _, event := range all {
		first = cluster.Earliest(first, event.First)
	}
	return first
}

func (all events) count() (total int32) {
	for _, event := range all {
		total += event.Count
	}
	return total
}

// text returns the latest message, or "".
func (all events) text() string {
	if len(all) == 0 {
		return ""
	}
	return all[0].Message
}
