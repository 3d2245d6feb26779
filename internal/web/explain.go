package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify/fit"
	"github.com/podtriage/podtriage/cluster"
	"github.com/podtriage/podtriage/internal/engine"
	"github.com/podtriage/podtriage/internal/incident"
	"github.com/podtriage/podtriage/internal/report"
)

const (
	// maxQuestion bounds the work of a selector, which is tried on every workload.
	maxQuestion = 2048
	// maxTables is few, since each takes a pass over the nodes under the engine's lock.
	maxTables = 10
)

// explain answers `explain --exporter`. Unlike api it gives what is wrong now, whether or not that alerts,
// and it fails sooner than give an empty answer that it cannot vouch for.
func (s *server) explain(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	answer, status, err := s.answer(r)
	// A write fails only when the client has gone.
	if err != nil {
		w.WriteHeader(status)
		_ = report.WriteRefusal(w, err)
		return
	}
	_ = answer.WriteReply(w)
}

func (s *server) answer(r *http.Request) (answer *report.Report, status int, err error) {
	question, err := s.questionOf(r)
	if err != nil {
		return nil, http.StatusBadRequest, err
	}
	if err := cannotAnswer(s.snapshot().Watch, question.Ref); err != nil {
		return nil, http.StatusServiceUnavailable, err
	}
	recalled, err := s.asker.Recall(r.Context(), question)
	snapshot := s.snapshot()
	blind, unseen := gapsIn(snapshot, question.Ref)
	answer = &report.Report{
		At: snapshot.At, Findings: recalled.Findings, Incomplete: blind != "" || unseen != "",
		Labels: func(subject cluster.Ref) map[string]string { return recalled.Labels[subject] },
	}
	if blind != "" && answer.Failures() == 0 {
		err = fmt.Errorf("the exporter cannot tell whether anything is wrong, since it %s. %s", blind, askTheCluster)
		return nil, http.StatusServiceUnavailable, err
	}
	if err != nil {
		return nil, http.StatusNotFound, err
	}
	for _, gap := range []string{blind, unseen} {
		if gap != "" {
			answer.Notes = append(answer.Notes, "The exporter "+gap+".")
		}
	}
	capFindings(answer)
	s.addTables(r.Context(), answer)
	return answer, http.StatusOK, nil
}

func (s *server) questionOf(r *http.Request) (engine.Question, error) {
	if len(r.URL.RawQuery) > maxQuestion {
		return engine.Question{}, errors.New("the question is too long for the exporter. " + askTheCluster)
	}
	query := r.URL.Query()
	request := engine.Request{Target: query.Get("subject"), Namespace: query.Get("namespace"), Selector: query.Get("selector")}
	question, err := request.Parse("")
	question.Copied = s.Labels
	if err != nil || question.Selector == nil {
		return question, err
	}
	// Pods' labels alone would miss a workload that has the label only on itself.
	requirements, _ := question.Selector.Requirements()
	for _, requirement := range requirements {
		if key := requirement.Key(); !slices.Contains(s.Labels, key) {
			return question, fmt.Errorf("the exporter does not keep the label %s of workloads, so -l could miss some. "+
				"Name a workload, leave out --exporter, or start the exporter with --finding.label=%[1]s", key)
		}
	}
	return question, nil
}

// capFindings drops risks before failures, so that the cap cannot turn the answer into a healthy one.
func capFindings(answer *report.Report) {
	all := len(answer.Findings)
	if all <= incident.MaxExported {
		return
	}
	failures := slices.DeleteFunc(answer.Findings, (*cause.Finding).Risk)
	answer.Findings = failures[:min(len(failures), incident.MaxExported)]
	answer.Notes = append(answer.Notes, fmt.Sprintf("The exporter has left out %d of %d findings and risks. "+
		"Ask about one namespace or workload to see them.", all-len(answer.Findings), all))
}

func (s *server) addTables(ctx context.Context, answer *report.Report) {
	fresh := report.Report{Fit: func(f *cause.Finding) fit.Table { return s.asker.FitTable(ctx, f) }}
	answer.Tables = map[*cause.Finding][]string{}
	for _, f := range answer.Findings {
		if f.Picture != cause.NoPicture && len(answer.Tables) < maxTables {
			answer.Tables[f] = fresh.NodeTable(f)
		}
	}
}
