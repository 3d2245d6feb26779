package probe

import (
	"time"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/classify/words"
	"github.com/podtriage/podtriage/cluster"
)

// Failure is a probe that fails. It is what this package's rules look at.
type Failure struct {
	*probe
	// killed means that the probe has ended the container's last run.
	killed bool
	// neverListened means that nothing has accepted a connection since the container started.
	neverListened bool
	since         cluster.Time
}

// Rules are the tables that give a Failure its cause.
type Rules struct {
	Probe rule.Table[Failure]
	// Logged get their turn when the probe is not to blame.
	Logged rule.Table[rule.Logged]
}

// first lets the log say why the app fails its probe. A fault of the probe itself keeps its cause.
func (rules Rules) first(v *cluster.View, f Failure) *rule.Result {
	result := rules.Probe.First(v, f)
	if result == nil {
		return nil
	}
	result.Vague = f.outcome == noEvidence
	result.AddContext(func(text *rule.Text) {
		f.addKnownFault(v, text)
		f.addLostVariable(v, text)
		f.addPortOwner(v, text)
	})
	run, symptom := cluster.PresentRun, "is not ready"
	if f.killed {
		run, symptom = cluster.LastRun, "is killed by its "+string(f.kind)+" probe"
	}
	in, told := f.container.KeepsLogging(v, run, symptom)
	if !told {
		return result
	}
	blamesApp := result.Cause == cause.LivenessFailing || result.Cause == cause.ReadinessFailing
	// An exception that the app survives is no more of a cause than the failing probe is.
	if blamesApp && in.Fact.Cause != cause.UncaughtException {
		if better := rules.Logged.First(v, in); better != nil {
			better.Wait = result.Cause.Entry().Wait
			return better
		}
	}
	if blamesApp || result.Cause == cause.ProbeTooEarly {
		in.Inform(result)
	}
	return result
}

// failsFromStart holds when nothing shows that the probe has passed in this run.
func (f Failure) failsFromStart(v *cluster.View) bool {
	if !f.killed {
		return f.container.Pod.ReadyChanged <= f.container.RunningSince+2
	}
	if f.spec.StartupProbe != nil {
		return f.kind == Startup
	}
	return runOf(v, f.probe).endedAtBudget
}

func (f Failure) addEvidence(text *rule.Text) {
	if f.event != nil {
		text.AddMessage("Probe", f.event.Message)
		text.AddEvidence("The %s probe has failed %s.", f.kind, words.Plural(int(f.failures.Count()), "time"))
	}
}

// passingProbes returns the container's other probes that are seen to pass. Only those are worth copying from.
func (p *probe) passingProbes(v *cluster.View) []*probe {
	// The others do not run until the startup probe has passed.
	if p.kind == Startup {
		return nil
	}
	var passing []*probe
	for _, kind := range kinds {
		if other := probeOf(v, p.container, kind); kind != p.kind && other.declared && other.passesWhileFailing(v, p) {
			passing = append(passing, other)
		}
	}
	return passing
}

func (p *probe) passesWhileFailing(v *cluster.View, failing *probe) bool {
	if len(failing.failures) == 0 {
		return false
	}
	if p.kind == Startup {
		return true
	}
	c, firstAttempts := p.container, seconds(p.InitialDelaySeconds+p.PeriodSeconds)
	hasRun := c.Exit != nil && c.Exit.Lasted() > firstAttempts
	if !hasRun && c.RunningSince != 0 {
		hasRun = v.Passed(c.RunningSince.Add(firstAttempts + p.attempts()))
	}
	// Any probe fails a few times around a restart.
	return hasRun && p.outcome <= refused && 2*p.timeFailing() < failing.timeFailing()
}

func (p *probe) timeFailing() time.Duration {
	return time.Duration(p.failures.Count()) * seconds(p.PeriodSeconds)
}
