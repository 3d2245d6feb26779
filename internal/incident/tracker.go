// Package incident turns findings, which come and go, into incidents that page once and close only on proof.
// An incident is one subject's spell of ill health. It has an alert for each cause that explains it.
// The package also counts incidents, restarts and exits, and remembers the alerts that have closed lately.
package incident

import (
	"slices"
	"time"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify"
	"github.com/podtriage/podtriage/cluster"
)

// confirmation is how long we must have seen a fault ourselves before it fires.
// Kinds arrive on separate watches, so for a moment the state can look worse than the cluster.
const confirmation = 15 * time.Second

// View is what the tracker needs to know of the cluster.
type View interface {
	Recovery(subject cluster.Ref, id cause.ID) classify.Recovery
	// Tags returns the copied labels and the silence annotations of a subject and its namespace.
	Tags(subject cluster.Ref) cluster.Tags
	// LastResort explains a workload that stays unwell with no finding.
	LastResort(subject cluster.Ref) []*cause.Finding
	// MaybeUnproven returns the workloads that could lack a proof although they have all their replicas.
	MaybeUnproven() []cluster.Ref
}

// Tracker holds the open incidents.
type Tracker struct {
	policy Policy
	open   map[cluster.Ref]*incident
	// trustedFrom is when the view will have been fresh for long enough to act on.
	trustedFrom      time.Time
	started, updated time.Time
	waiting          bool
	history          history
	counters         Counters
}

// moment is one update.
type moment struct {
	now time.Time
	// elapsed is the time since the last update. It is zero while the view is not trusted.
	elapsed        time.Duration
	trusted, first bool
	view           View
}

// NewTracker returns a tracker with nothing open.
func NewTracker(policy Policy) *Tracker {
	return &Tracker{policy: policy, open: map[cluster.Ref]*incident{}}
}

// Distrust tells the tracker that the view is not fresh. Nothing fires or closes until it has been fresh for a while.
func (t *Tracker) Distrust(now time.Time) { t.trustedFrom = now.Add(confirmation) }

// Waiting reports whether time alone may change an incident.
func (t *Tracker) Waiting() bool { return t.waiting }

// Update takes all the present findings, and the health of every workload that is unwell.
func (t *Tracker) Update(now time.Time, findings []*cause.Finding, unwell map[cluster.Ref]classify.Health, view View) {
	m := moment{now: now, trusted: !now.Before(t.trustedFrom), first: t.started.IsZero(), view: view}
	if m.first {
		t.started = now
		t.inheritIncidents(unwell, m)
	} else if m.trusted {
		m.elapsed = now.Sub(t.updated)
	}
	last := t.updated
	t.updated, t.waiting = now, false
	for subject := range unwell {
		t.incidentOf(subject, now)
	}
	for _, f := range findings {
		t.noteFinding(f, now)
	}
	t.markNeeded(last, now)
	for subject, in := range t.open {
		t.watchHealth(in, unwell[subject], m)
		findings = append(findings, in.ownFindings(m)...)
	}
	t.observe(classify.Roots(findings), m)
	t.advance(m)
}

func (t *Tracker) watchHealth(in *incident, health classify.Health, m moment) {
	vanished := in.outage.health.Down() && health == classify.Health{} && m.view.Recovery(in.subject, "").MayReturn
	if !vanished || !in.outage.bridge(t.awayAtMost(in.subject, true), m) {
		in.outage.watch(health, in.deliberateAt.Equal(m.now), m)
	}
}

func (t *Tracker) incidentOf(subject cluster.Ref, now time.Time) *incident {
	in := t.open[subject]
	if in == nil {
		in = &incident{subject: subject}
		if subject.Namespace != "" && now.Sub(t.started) < t.policy.Proof {
			in.inherited = &inheritance{}
		}
		t.open[subject] = in
	}
	return in
}

// noteFinding records what the incident must know before it adds findings of its own.
func (t *Tracker) noteFinding(f *cause.Finding, now time.Time) {
	switch {
	case f.SingleFailure && (f.Kind == cluster.KindJob || f.Kind == cluster.KindCronJob):
		in := t.incidentOf(f.Ref, now)
		in.attempt, in.attemptAt = f, now
	case canAlert(f) && !f.Aside():
		in := t.incidentOf(f.Ref, now)
		in.explainedAt = now
		if f.Severity == cause.Info {
			in.deliberateAt = now
		}
	}
}

func canAlert(f *cause.Finding) bool { return !f.SingleFailure && !f.Recovering }

// observe hands each finding to its incident. Vague ones go last, since they take the cause that is known.
func (t *Tracker) observe(roots []*cause.Finding, m moment) {
	var vague []*cause.Finding
	observe := func(f *cause.Finding) {
		switch {
		case !canAlert(f):
		case f.Vague:
			vague = append(vague, f)
		default:
			t.incidentOf(f.Ref, m.now).observe(f, m)
		}
	}
	for _, root := range roots {
		observe(root)
		for _, victim := range root.Victims {
			observe(victim)
		}
	}
	for _, f := range vague {
		in := t.incidentOf(f.Ref, m.now)
		in.observe(in.withKnownCause(f, m.now), m)
	}
}

// advance moves each incident on. Roots go after their victims, since they take their severity and their life from them.
func (t *Tracker) advance(m moment) {
	held := map[*tracked]*victims{}
	for _, in := range t.open {
		for _, alert := range slices.Clone(in.alerts) {
			if t.dependencyOf(alert, m.now) != nil {
				t.advanceAlert(in, alert, in.overdueAlert(t.policy, m.now), held, m)
			}
		}
	}
	var clusterWide []*incident
	for subject, in := range t.open {
		if subject.Namespace == "" {
			clusterWide = append(clusterWide, in)
			continue
		}
		t.advanceIncident(in, held, m)
	}
	for _, in := range clusterWide {
		for _, root := range slices.Clone(in.alerts) {
			t.advanceRoot(in, root, held[root], m)
		}
		t.keepAccount(in, m)
		t.dropIfOver(in, m)
	}
}

func (t *Tracker) advanceIncident(in *incident, held map[*tracked]*victims, m moment) {
	overdue := in.overdueAlert(t.policy, m.now)
	for _, alert := range slices.Clone(in.alerts) {
		if !alert.steppedAt.Equal(m.now) {
			t.advanceAlert(in, alert, overdue, held, m)
		}
	}
	t.advanceInheritance(in, m)
	t.keepAccount(in, m)
	if in.outage.health.Down() && len(in.alerts) == 0 {
		t.waiting = true
	}
	t.dropIfOver(in, m)
}

// advanceAlert steps a workload's alert, and adds it to the victims of its root.
func (t *Tracker) advanceAlert(in *incident, alert, overdue *tracked, held map[*tracked]*victims, m moment) {
	alert.steppedAt = m.now
	root := t.rootOf(alert, m.now)
	level := t.policy.severity(alert.Finding, in.severityOf(alert.Finding, t.policy.LostShare))
	rootAllows := root == nil || root.Firing
	next := proposal{
		level: level, mayFire: rootAllows && !in.alternatesWithFiring(alert, level, m.now),
		overdue: alert == overdue, risen: in.outage.downFor >= cause.WaitDefinite,
	}
	if behind := held[alert]; behind != nil {
		t.speakFor(alert, behind, &next, m.now)
	} else if alert.hasLostItsVictims(m.now) {
		t.close(in, alert, Unneeded, m.now)
		in.restsUntil = m.now.Add(time.Minute)
		return
	}
	before := alert.standing()
	if !t.step(in, alert, next, m) {
		return
	}
	// Its victims have had their turn, and must hear of a change at the next tick.
	if held[alert] != nil && alert.standing() != before {
		t.waiting = true
	}
	alert.noteAnnounced()
	if root != nil {
		held[root] = held[root].with(alert, root, next.overdue || (alert.activeAt(m.now) && t.wouldPage(alert, m.now)), m.now)
		alert.Late = alert.Late || !t.canSpeakFor(root, alert)
	}
}

func (t *Tracker) dropIfOver(in *incident, m moment) {
	if in.isOver(m.now) {
		delete(t.open, in.subject)
	}
}
