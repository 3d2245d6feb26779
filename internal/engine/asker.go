package engine

import (
	"context"
	"slices"
	"time"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify"
	"github.com/podtriage/podtriage/classify/fit"
	"github.com/podtriage/podtriage/cluster"
)

// Asker answers other people's questions from a running engine. It evaluates no workload, and however many ask,
// it leaves the lock to the watches and the tick for at least half of the time.
type Asker struct {
	engine *Engine
	turn   chan struct{}
}

// NewAsker returns an Asker that is safe for concurrent use.
func NewAsker(e *Engine) *Asker { return &Asker{engine: e, turn: make(chan struct{}, 1)} }

// Recalled is the findings that bear on a question, worst first, as of the latest tick.
type Recalled struct {
	Findings []*cause.Finding
	// Labels holds the copied labels of each finding's subject.
	Labels map[cluster.Ref]map[string]string
}

// Recall is Engine.Answer from the verdicts of the latest tick. Unlike a snapshot's alerts, those have no cap,
// and are neither delayed nor held open.
func (a *Asker) Recall(ctx context.Context, q Question) (Recalled, error) {
	e, recalled := a.engine, Recalled{Labels: map[cluster.Ref]map[string]string{}}
	err := a.inTurn(ctx, func() error {
		subjects, err := e.resolveKept(q)
		if err != nil {
			return err
		}
		recalled.Findings = e.gather(q.Ref, subjects, e.newEvaluation(e.keptFindings))
		for _, f := range recalled.Findings {
			recalled.Labels[f.Ref] = e.ownLabels(f.Ref, q.Copied)
		}
		return nil
	})
	recalled.Findings = classify.Roots(recalled.Findings)
	return recalled, err
}

// FitTable is Engine.FitTable. It is empty if the context ends first.
func (a *Asker) FitTable(ctx context.Context, f *cause.Finding) (table fit.Table) {
	_ = a.inTurn(ctx, func() error {
		table = classify.FitTable(a.engine.state, f)
		return nil
	})
	return table
}

// inTurn reads under the engine's lock. The next turn begins only after a rest as long as this one took.
func (a *Asker) inTurn(ctx context.Context, read func() error) error {
	select {
	case a.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	a.engine.mu.Lock()
	defer a.engine.mu.Unlock()
	began := time.Now()
	defer func() { time.AfterFunc(time.Since(began), func() { <-a.turn }) }()
	return read()
}

// resolveKept is resolve, but for a namespace or the cluster it leaves out the subjects that have no findings.
func (e *Engine) resolveKept(q Question) (subjects []cluster.Ref, err error) {
	if q.Name != "" || q.Selector != nil {
		return e.resolve(q)
	}
	for subject, kept := range e.verdicts.kept {
		if len(kept.Findings) > 0 && covers(q.Ref, subject) {
			subjects = append(subjects, subject)
		}
	}
	if len(subjects) == 0 && !e.mayBeEmpty(q.Ref) {
		return e.resolve(q)
	}
	slices.SortFunc(subjects, cluster.Ref.Compare)
	return subjects, nil
}

// keptFindings leaves out what the verdict read, since nothing is to be fetched.
func (e *Engine) keptFindings(subject cluster.Ref) classify.Verdict {
	if kept := e.verdicts.kept[subject]; kept != nil {
		return classify.Verdict{Findings: kept.Findings}
	}
	return classify.Verdict{}
}
