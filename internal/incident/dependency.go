package incident

import (
	"cmp"
	"time"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify/reach"
)

// maxLinks ends a walk that has met a cycle. A victim reaches its root in one link while that is open, however long the chain.
const maxLinks = 32

// dependencyOf returns the alert of the workload that a victim fails for want of, or nil.
// The link outlasts the findings, so that the root stays open until its victims have recovered.
func (t *Tracker) dependencyOf(victim *tracked, now time.Time) *tracked {
	if len(victim.Needs) == 0 || !victim.isPresent(now) {
		return nil
	}
	var end *tracked
	for range maxLinks {
		next := t.neededBy(cmp.Or(end, victim), now)
		if next == nil {
			return end
		}
		// Alerts that are left from different moments can need each other.
		if next.Ref == victim.Ref {
			return nil
		}
		end = next
	}
	return nil
}

func (t *Tracker) neededBy(victim *tracked, now time.Time) *tracked {
	if len(victim.Needs) == 0 {
		return nil
	}
	if lead := t.open[victim.root].lead(now); lead != nil {
		return lead
	}
	for _, workload := range victim.Needs {
		if lead := t.open[workload].lead(now); lead != nil {
			return lead
		}
	}
	return nil
}

// lead returns the alert that best says why a workload does not serve, or nil. It takes a nil incident too.
func (in *incident) lead(now time.Time) (best *tracked) {
	if in == nil {
		return nil
	}
	// A cause that has yet to fire takes over the victims only once it does, or they would be left with no root.
	rank := func(alert *tracked) (rank int) {
		for _, holds := range []bool{alert.Firing, alert.activeAt(now), len(alert.Needs) == 0} {
			rank *= 2
			if holds {
				rank++
			}
		}
		return rank
	}
	for _, alert := range in.alerts {
		canLead := alert.isPresent(now) && (alert.isTrouble() || alert.CutOff)
		if canLead && (best == nil || rank(alert) > rank(best)) {
			best = alert
		}
	}
	return best
}

// speakFor makes a workload's alert as urgent as those of its victims.
func (t *Tracker) speakFor(root *tracked, behind *victims, next *proposal, now time.Time) {
	level := behind.level
	if root.Firing {
		level = behind.firingLevel
	}
	if level = t.policy.severity(root.Finding, level); level > next.level {
		// A victim that fires or rises has done the waiting.
		next.level, next.risen = level, true
	}
	next.overdue = next.overdue || (behind.overdue && !root.Firing)
	root.heldAt = now
}

// standing is what a victim goes by in its root.
type standing struct {
	level            cause.Severity
	firing, silenced bool
}

func (a *tracked) standing() standing { return standing{a.Level, a.Firing, a.Silenced} }

// markNeeded has a dependency that no finding explains speak for its victims all the same, once they can wait no longer.
func (t *Tracker) markNeeded(last, now time.Time) {
	for _, in := range t.open {
		for _, victim := range in.alerts {
			if victim.Firing || !victim.activeAt(last) || !t.wouldPage(victim, now) {
				continue
			}
			for _, workload := range cmp.Or(t.dependencyOf(victim, last), victim).Needs {
				if needed := t.open[workload]; needed != nil && needed.outage.health.Down() {
					needed.neededAt = now
				}
			}
		}
	}
}

// wouldPage reports whether a victim of a dependency has waited for as long as it would have by itself.
func (t *Tracker) wouldPage(victim *tracked, now time.Time) bool {
	if len(victim.Needs) == 0 || victim.Level != cause.Critical {
		return false
	}
	return now.Sub(victim.Onset) >= t.policy.wait(victim.Finding) && now.Sub(victim.firstSeen) >= confirmation
}

// canSpeakFor fails for a workload that the user has silenced, or keeps from paging. Its victims must then be heard.
func (t *Tracker) canSpeakFor(root, victim *tracked) bool {
	if len(victim.Needs) == 0 {
		return true
	}
	return !root.Silenced && t.policy.severity(root.Finding, victim.Level) >= victim.Level
}

func (a *tracked) isHeld(now time.Time) bool { return a.Firing && now.Sub(a.heldAt) < rootLinger }

// hasLostItsVictims holds for a workload that is scaled to zero, and that alerted only for their sake.
// Its alert must end, since a severity never falls.
func (a *tracked) hasLostItsVictims(now time.Time) bool {
	return a.Cause == cause.ScaledToZero && a.Firing && a.Level > cause.Info && !a.heldAt.IsZero() && !a.isHeld(now) && a.activeAt(now)
}

// awaitsRetry holds for a symptom that is left over from a dependency's outage. A container that waits out its back-off
// has not failed again, and one that runs needs a moment to notice.
func (in *incident) awaitsRetry(f *cause.Finding, now time.Time) bool {
	const toNotice, toListen = time.Minute, 5 * time.Second
	if !f.Cause.CanBeSymptom() || in.find(f.Cause).isFiring() {
		return false
	}
	victim := in.find(cause.DependencyDown)
	if victim == nil {
		// The outage may have ended before this process began. The rules then hold the victim's earlier alert.
		return in.inherited != nil && f.Untried
	}
	if victim.activeAt(now) {
		return false
	}
	since := now.Sub(victim.lastActive)
	if f.Looping {
		return since < reach.LongestRetry && !f.LastSeen.After(victim.lastActive.Add(toListen))
	}
	return since < toNotice
}

// isFiring takes a nil alert too.
func (a *tracked) isFiring() bool { return a != nil && a.Firing }
