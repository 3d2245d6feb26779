package engine

import (
	"iter"
	"slices"
	"time"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify"
	"github.com/podtriage/podtriage/cluster"
)

// verdicts keeps a verdict only for subjects that are in trouble, or may come to be. Healthy ones cost nothing.
type verdicts struct {
	state  *cluster.State
	kept   map[cluster.Ref]*verdict
	panics panicLog
}

type verdict struct {
	classify.Verdict
	at cluster.Time
	// touched means that the subject has changed, and that the verdict waits for its next slow refresh.
	touched bool
}

// refresh evaluates the subjects that have changed, and those whose verdict has gone stale.
// It reports whether findings may differ.
func (all *verdicts) refresh(touched iter.Seq[cluster.Ref], clock cluster.Clock, timePasses bool) (changed bool) {
	for subject := range touched {
		last := all.kept[subject]
		if all.canWait(subject, last) {
			last.touched = true
		} else if all.replace(subject, last, clock) {
			changed = true
		}
	}
	if !timePasses {
		return changed
	}
	for subject, last := range all.kept {
		if last.stale(all.state, clock.Now) && all.replace(subject, last, clock) {
			changed = true
		}
	}
	return changed
}

// replace evaluates a subject, whose last verdict may be nil. It reports whether either verdict shows trouble.
func (all *verdicts) replace(subject cluster.Ref, last *verdict, clock cluster.Clock) bool {
	next := classify.Evaluate(all.state, subject, clock)
	all.panics.record(next.Panics)
	switch {
	case next.InTrouble() || next.Recheck != 0 || !next.Reads.Empty():
		all.kept[subject] = &verdict{Verdict: next, at: clock.Now}
	case last != nil:
		delete(all.kept, subject)
	}
	wasInTrouble := last != nil && last.InTrouble()
	return wasInTrouble || next.InTrouble()
}

// canWait holds for a subject that has only risks. A busy node changes all the time, and matters at once only if it goes down.
func (all *verdicts) canWait(subject cluster.Ref, last *verdict) bool {
	if last == nil || len(last.Findings) == 0 {
		return false
	}
	if info := all.state.NodeInfo(subject.Name); info != nil && info.Node.Down() {
		return false
	}
	return !slices.ContainsFunc(last.Findings, func(f *cause.Finding) bool { return !f.Risk() })
}

func (v *verdict) stale(state *cluster.State, now cluster.Time) bool {
	if v.Recheck != 0 && now >= v.Recheck {
		return true
	}
	objectChanged, somethingWideChanged := state.Changed(v.Reads)
	if objectChanged {
		return true
	}
	// Slow refreshes fall on the same ticks for everyone, so that one round of fit serves them all.
	const period = cluster.Time(slowRefresh / time.Second)
	refreshDue := now/period != v.at/period
	return refreshDue && (v.touched || somethingWideChanged)
}

// current returns all findings, and the health of each workload that is unwell.
func (all *verdicts) current() (findings []*cause.Finding, unwell map[cluster.Ref]classify.Health) {
	unwell = map[cluster.Ref]classify.Health{}
	for subject, v := range all.kept {
		findings = append(findings, v.Findings...)
		if v.Health != (classify.Health{}) {
			unwell[subject] = v.Health
		}
	}
	return findings, unwell
}
