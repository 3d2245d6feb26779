package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify"
	"github.com/podtriage/podtriage/cluster"
)

// Answer is the findings that bear on a question, worst first, and what they depend on.
type Answer struct {
	Findings []*cause.Finding
	// Subjects are the workloads that the question names. A pod or ReplicaSet stands for its workload.
	Subjects []cluster.Ref
	Reads    []cluster.Read
}

// NotFoundError means that the question names something that is not in view.
type NotFoundError struct{ cluster.Ref }

func (e NotFoundError) Error() string {
	where := ""
	if e.Namespace != "" {
		where = " in namespace " + e.Namespace
	}
	if e.Name == "" {
		return "found nothing" + where + ": check -n, or use -A"
	}
	return fmt.Sprintf("found no %s/%s%s: check the name and -n", e.Kind, e.Name, where)
}

// Ask is Answer for a question with no selector.
func (e *Engine) Ask(question cluster.Ref, clock cluster.Clock) (Answer, error) {
	return e.Answer(Question{Ref: question}, clock)
}

// Answer evaluates everything that a question covers, afresh.
func (e *Engine) Answer(q Question, clock cluster.Clock) (Answer, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	subjects, err := e.resolve(q)
	if err != nil {
		return Answer{}, err
	}
	asked := e.newEvaluation(func(subject cluster.Ref) classify.Verdict {
		verdict := classify.Evaluate(e.state, subject, clock)
		e.verdicts.panics.record(verdict.Panics)
		return verdict
	})
	findings := e.gather(q.Ref, subjects, asked)
	return Answer{Findings: classify.Roots(findings), Subjects: subjects, Reads: asked.reads}, nil
}

// gather returns the subjects' findings, and those of others that belong with them.
func (e *Engine) gather(question cluster.Ref, subjects []cluster.Ref, asked *evaluation) (findings []*cause.Finding) {
	evaluate := asked.findingsOn
	for _, subject := range subjects {
		findings = append(findings, evaluate(subject)...)
	}
	// What a victim needs may be a victim too.
	for i := 0; i < len(findings); i++ {
		for _, needed := range findings[i].Needs {
			asked.wantWorkloadsIn(needed.Namespace)
			findings = append(findings, evaluate(needed)...)
		}
	}
	// A dead node and its victims belong together, whichever of them was asked about.
	if info := e.state.NodeInfo(question.Name); question.Kind == cluster.KindNode && info != nil && info.Node.Down() {
		for _, pod := range info.Pods {
			findings = append(findings, aboutDeadNodes(evaluate(pod.Owner.Root().Ref))...)
		}
	}
	findings = append(findings, e.blockersOf(question, evaluate)...)
	for _, victim := range aboutDeadNodes(findings) {
		if victim.Shared != nil {
			findings = append(findings, aboutDeadNodes(evaluate(victim.Shared.Ref))...)
		}
	}
	return findings
}

// Subjects returns what a question covers, without evaluating it.
func (e *Engine) Subjects(question Question) ([]cluster.Ref, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.resolve(question)
}

func (e *Engine) resolve(question Question) ([]cluster.Ref, error) {
	if question.Selector != nil {
		return e.selected(question)
	}
	subjects := e.subjects(question.Ref)
	if len(subjects) == 0 && !e.mayBeEmpty(question.Ref) {
		return nil, e.whyNoSubject(question.Ref)
	}
	return subjects, nil
}

// whyNoSubject says "not found" only of what is not there.
func (e *Engine) whyNoSubject(question cluster.Ref) error {
	switch {
	case len(e.objectsNamed(question)) == 0:
		return NotFoundError{question}
	case question.Kind == cluster.KindService:
		return fmt.Errorf("no workload is behind Service %s, and none comes near its selector: ask about a client instead", question.Name)
	}
	return fmt.Errorf("%s %s exists, but has no findings of its own: ask about the workload that it serves", question.Kind, question.Name)
}

// objectsNamed looks in every namespace if the question names none.
func (e *Engine) objectsNamed(question cluster.Ref) (named []cluster.Ref) {
	for scope := range e.state.Scopes() {
		ref := cluster.Ref{Namespace: scope.Namespace, Kind: scope.Kind, Name: question.Name}
		if covers(question, ref) && e.state.Has(ref) {
			named = append(named, ref)
		}
	}
	return named
}

// InGracePeriod counts the subjects' pods that are being deleted, and whose grace period ends after the moment.
func (e *Engine) InGracePeriod(subjects []cluster.Ref, now cluster.Time) (pods int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, subject := range subjects {
		owner := e.state.Owner(subject)
		if owner == nil {
			continue
		}
		for pod := range owner.AllPods() {
			if pod.DeleteBy > now {
				pods++
			}
		}
	}
	return pods
}

// evaluation evaluates each subject of one question once.
type evaluation struct {
	engine    *Engine
	verdictOn func(cluster.Ref) classify.Verdict
	reads     []cluster.Read
	done      map[cluster.Ref]bool
	// wired holds the findings on Services and addresses, by namespace and workload.
	wired map[string]map[cluster.Ref][]*cause.Finding
}

func (e *Engine) newEvaluation(verdictOn func(cluster.Ref) classify.Verdict) *evaluation {
	return &evaluation{
		engine: e, verdictOn: verdictOn,
		done: map[cluster.Ref]bool{}, wired: map[string]map[cluster.Ref][]*cause.Finding{},
	}
}

// findingsOn includes those on a workload's Services and addresses. It returns nil the second time.
func (e *evaluation) findingsOn(subject cluster.Ref) []*cause.Finding {
	if e.done[subject] {
		return nil
	}
	e.done[subject] = true
	findings := e.evaluate(subject)
	if e.engine.state.Owner(subject) == nil {
		return findings
	}
	if e.wired[subject.Namespace] == nil {
		byWorkload := map[cluster.Ref][]*cause.Finding{}
		for _, f := range e.evaluate(cluster.WiringOf(subject.Namespace)) {
			byWorkload[f.Ref] = append(byWorkload[f.Ref], f)
		}
		e.wired[subject.Namespace] = byWorkload
	}
	return slices.Concat(findings, e.wired[subject.Namespace][subject])
}

// wantWorkloadsIn stands in for the reads of a workload's own objects, which no verdict records.
func (e *evaluation) wantWorkloadsIn(namespace string) {
	for _, kind := range []string{cluster.KindPod, cluster.KindEvent, cluster.KindReplicaSet, cluster.KindRevision} {
		e.reads = append(e.reads, cluster.Read{Ref: cluster.Ref{Namespace: namespace, Kind: kind}})
	}
}

func (e *evaluation) evaluate(subject cluster.Ref) []*cause.Finding {
	verdict := e.verdictOn(subject)
	e.reads = append(e.reads, verdict.Reads.Objects...)
	return verdict.Findings
}

func aboutDeadNodes(findings []*cause.Finding) []*cause.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f *cause.Finding) bool { return f.Cause != cause.NodeNotReady })
}

// mayBeEmpty holds for the whole cluster, and for a namespace that exists.
func (e *Engine) mayBeEmpty(question cluster.Ref) bool {
	if question.Name != "" {
		return false
	}
	return question.Namespace == "" || e.state.Has(cluster.Ref{Kind: cluster.KindNamespace, Name: question.Namespace})
}

func covers(question, ref cluster.Ref) bool {
	if question.Namespace != "" && ref.Namespace != question.Namespace {
		return false
	}
	if question.Name == "" {
		return true
	}
	return ref.Name == question.Name && strings.EqualFold(ref.Kind, question.Kind)
}

// ownerlessKinds are the subjects that have a name and are no workloads.
var ownerlessKinds = []string{cluster.KindClaim, cluster.KindQuota, cluster.KindNode, cluster.KindPool}

func (e *Engine) subjects(question cluster.Ref) []cluster.Ref {
	if question.Kind == cluster.KindService {
		return e.workloadsBehind(question)
	}
	found := map[cluster.Ref]struct{}{}
	// Listing every subject is most of the cost on a large cluster, and the owners below are enough to find a workload.
	if question.Name == "" || slices.Contains(ownerlessKinds, question.Kind) {
		for subject := range e.state.Subjects() {
			if covers(question, subject) {
				found[subject] = struct{}{}
			}
		}
	}
	if question.Name != "" {
		for owner := range e.state.Owners() {
			if covers(cluster.Ref{Namespace: question.Namespace}, owner.Ref) && holds(owner, question) {
				found[owner.Root().Ref] = struct{}{}
			}
		}
	}
	return slices.SortedFunc(maps.Keys(found), cluster.Ref.Compare)
}

func (e *Engine) workloadsBehind(service cluster.Ref) (workloads []cluster.Ref) {
	// A Service that does not exist can have a finding too, if its namespace is known.
	if service.Namespace != "" {
		return classify.WorkloadsBehind(e.state, service)
	}
	for _, named := range e.objectsNamed(service) {
		workloads = append(workloads, classify.WorkloadsBehind(e.state, named)...)
	}
	slices.SortFunc(workloads, cluster.Ref.Compare)
	return workloads
}

// holds reports whether the question names the owner, one of its pods, or a claim that they mount.
func holds(owner *cluster.Owner, question cluster.Ref) bool {
	if covers(question, owner.Ref) {
		return true
	}
	if question.Kind != cluster.KindPod && question.Kind != cluster.KindClaim {
		return false
	}
	for _, pod := range owner.Pods {
		if covers(question, pod.Ref()) {
			return true
		}
		for _, claim := range pod.Claims {
			if covers(question, cluster.Ref{Namespace: owner.Namespace, Kind: cluster.KindClaim, Name: claim}) {
				return true
			}
		}
	}
	return false
}

// Recovery says how far a subject is from having proven a fix.
func (e *Engine) Recovery(subject cluster.Ref, id cause.ID) classify.Recovery {
	e.mu.Lock()
	defer e.mu.Unlock()
	return classify.RecoveryOf(e.state, subject, id)
}

// Labels returns the labels of a subject, if the compactor has kept them all.
func (e *Engine) Labels(subject cluster.Ref) map[string]string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.ownLabels(subject, nil)
}
