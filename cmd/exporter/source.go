package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kingpin/v2"

	"github.com/podtriage/podtriage/classify/words"
	"github.com/podtriage/podtriage/cluster"
	"github.com/podtriage/podtriage/internal/engine"
	"github.com/podtriage/podtriage/internal/incident"
	"github.com/podtriage/podtriage/internal/report"
	"github.com/podtriage/podtriage/internal/source/dump"
	"github.com/podtriage/podtriage/internal/source/live"
	"github.com/podtriage/podtriage/internal/source/remote"
)

// source answers the questions of `explain` and `mcp`, from a cluster, an exporter or dumps.
type source struct {
	cluster *live.Options
	files   []string
	at      string
	// exporter is nil without --exporter.
	exporter *remote.Address

	// These are set once dumps have been read.
	dumps  *dump.Reader
	engine *engine.Engine
	clock  cluster.Clock
	// lastAnswer spares an assistant that reads a long list page by page an evaluation of the whole dump for each.
	lastAnswer  *engine.Answer
	lastRequest engine.Request
}

func addSourceFlags(command *kingpin.CmdClause, filesHelp string) *source {
	s := &source{}
	command.Flag("filename", filesHelp).Short('f').PlaceHolder("FILE").StringsVar(&s.files)
	command.Flag("at", "When the dump was taken. Default: its newest timestamp.").PlaceHolder("RFC3339").StringVar(&s.at)
	s.addExporterFlag(command)
	s.cluster = clusterFlags(command)
	return s
}

// open reads the dumps, or else checks the kubeconfig. It sends nothing to a cluster.
func (s *source) open() error {
	if s.exporter != nil && len(s.files) > 0 {
		return errors.New("-f reads a dump, and --exporter asks about a live cluster: give one of them")
	}
	if len(s.files) == 0 {
		if s.at != "" {
			return errors.New("--at dates a dump: add -f, or drop --at")
		}
		s.cluster.Compress = true
		_, err := s.connect()
		return err
	}
	at, err := time.Parse(time.RFC3339, s.at)
	if s.at != "" && err != nil {
		return fmt.Errorf("--at %q is not a time: write it like 2027-01-02T15:04:05Z", s.at)
	}
	s.engine = newEngine(cluster.LogsDumped)
	s.dumps, err = loadDumps(s.engine, s.files, os.Stdin, nil)
	if err != nil {
		return err
	}
	s.clock = s.dumps.Clock()
	if s.at != "" {
		s.clock = cluster.Clock{Now: cluster.At(at)}
	}
	return nil
}

func (s *source) answer(ctx context.Context, request engine.Request) (r *report.Report, err error) {
	switch {
	case s.dumps != nil:
		r, err = s.fromDumps(request)
	case s.exporter != nil:
		r, err = s.fromExporter(ctx, request)
	default:
		r, err = s.fromCluster(ctx, request)
	}
	if err == nil {
		repeatFlagsIn(r, s.cluster)
	}
	return r, err
}

func (s *source) fromDumps(request engine.Request) (*report.Report, error) {
	answer, err := s.evaluateDumps(request)
	if err != nil {
		return nil, err
	}
	r := newReport(s.engine, answer, s.clock)
	r.Notes, r.Incomplete = slices.Clone(s.dumps.Notes()), s.dumps.Incomplete()
	if pods := s.engine.InGracePeriod(answer.Subjects, s.clock.Now); pods > 0 && s.clock.LowerBound {
		r.Notes = append(r.Notes, fmt.Sprintf("The dump does not show that the grace period of %s has ended. "+
			"To see whether a deletion is stuck, pass --at with the time of the dump.", words.Plural(pods, "terminating pod")))
	}
	return r, nil
}

func (s *source) evaluateDumps(request engine.Request) (engine.Answer, error) {
	if s.lastAnswer != nil && request == s.lastRequest {
		return *s.lastAnswer, nil
	}
	question, err := request.Parse("")
	if err != nil {
		return engine.Answer{}, err
	}
	answer, err := s.engine.Answer(question, s.clock)
	// A question about one workload is cheap, and comes between the pages.
	if err == nil && request.Target == "" {
		s.lastAnswer, s.lastRequest = &answer, request
	}
	return answer, err
}

// fromCluster loads the kubeconfig each time, so that it follows a new login or context as the printed commands will.
func (s *source) fromCluster(ctx context.Context, request engine.Request) (*report.Report, error) {
	client, err := live.Connect(*s.cluster, &cluster.Compactor{AllLabels: true, PodSetups: true})
	if err != nil {
		return nil, err
	}
	question, err := request.Parse(client.Namespace)
	if err != nil {
		return nil, err
	}
	progress := report.NewProgress(os.Stderr)
	defer progress.Done()
	e := newEngine(cluster.LogsLive)
	reading := live.Reading{Client: client, Engine: e, Selector: question.Selector, Progress: progress.Read}
	answer, err := reading.Answer(ctx, question.Ref)
	if err != nil {
		return nil, err
	}
	client.AddEdits(ctx, answer.Findings)
	r := newReport(e, answer, cluster.Clock{Now: cluster.At(e.Now())})
	if slices.Sort(reading.Denied); reading.Denied != nil {
		r.Notes = append(r.Notes, "Diagnosed without what you may not list: "+strings.Join(reading.Denied, ", ")+".")
	}
	if reading.LogsLeft {
		r.Notes = append(r.Notes, "Time ran out before all logs were read. Ask about one namespace or workload to have its logs read.")
	}
	return r, nil
}

func newEngine(logs cluster.LogMode) *engine.Engine {
	e := engine.New(incident.Policy{})
	e.Access(func(state *cluster.State) { state.SetLogMode(logs) })
	return e
}

func loadDumps(e *engine.Engine, paths []string, stdin io.Reader, referents *dump.Referents) (reader *dump.Reader, err error) {
	progress := report.NewProgress(os.Stderr)
	defer progress.Done()
	// Parsing makes much garbage and keeps little, so the collector would run all the time.
	if os.Getenv("GOGC") == "" {
		defer debug.SetGCPercent(debug.SetGCPercent(200))
	}
	e.Access(func(state *cluster.State) {
		reader = &dump.Reader{State: state, Compactor: &cluster.Compactor{AllLabels: true, PodSetups: true}, Progress: progress.Read}
		reader.Referents = referents
		err = reader.ReadAll(paths, stdin)
	})
	return reader, err
}

func newReport(e *engine.Engine, answer engine.Answer, clock cluster.Clock) *report.Report {
	return &report.Report{At: clock.Now.Std(), Findings: answer.Findings, Fit: e.FitTable, Labels: e.Labels}
}
