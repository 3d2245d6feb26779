package main

import (
	"cmp"
	"context"

	"github.com/alecthomas/kingpin/v2"

	"github.com/podtriage/podtriage/cluster"
	"github.com/podtriage/podtriage/internal/engine"
	"github.com/podtriage/podtriage/internal/report"
	"github.com/podtriage/podtriage/internal/source/live"
	"github.com/podtriage/podtriage/internal/source/remote"
)

// addExporterFlag refuses an empty address, which is what an unset variable in a script leaves.
func (s *source) addExporterFlag(command *kingpin.CmdClause) {
	const help = "Ask a running exporter in place of reading the cluster: at its URL, or through the API server's Service proxy."
	var typed string
	parse := func(*kingpin.ParseContext) (err error) {
		s.exporter, err = remote.ParseAddress(typed)
		return err
	}
	command.Flag("exporter", help).PlaceHolder("URL|NAMESPACE/SERVICE[:PORT]").
		HintOptions("podtriage/podtriage", "http://localhost:9867").Action(parse).StringVar(&typed)
}

// connect loads the kubeconfig. An exporter's URL needs none, so there the client is nil if no flag names one and none loads.
func (s *source) connect() (*live.Client, error) {
	client, err := live.Connect(*s.cluster, &cluster.Compactor{})
	byURL := s.exporter != nil && s.exporter.URL != nil
	if byURL && s.cluster.Kubeconfig == "" && s.cluster.Overrides.CurrentContext == "" {
		return client, nil
	}
	return client, err
}

// fromExporter covers the context's namespace, as fromCluster does. With no context it covers all, as fromDumps does.
func (s *source) fromExporter(ctx context.Context, request engine.Request) (*report.Report, error) {
	client, err := s.connect()
	if err != nil {
		return nil, err
	}
	if client != nil {
		request.Namespace = cmp.Or(request.Namespace, client.Namespace)
	}
	if request.Everywhere {
		request.Namespace = ""
	}
	r, err := remote.Ask(ctx, s.exporter, client, request)
	if err != nil || len(r.Findings) == 0 {
		return r, err
	}
	r.Notes = append(r.Notes, "The exporter leaves out logs, and messages that a workload can write. To see them, leave out --exporter.")
	if s.exporter.URL != nil {
		r.Notes = append(r.Notes, "The commands act on the cluster of your kubeconfig. Check that it is the one that this exporter watches.")
	}
	return r, nil
}
