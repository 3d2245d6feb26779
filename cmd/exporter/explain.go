package main

import (
	"context"
	"os"

	"github.com/alecthomas/kingpin/v2"

	"github.com/podtriage/podtriage/internal/engine"
	"github.com/podtriage/podtriage/internal/report"
)

func explainCommand(app *kingpin.Application) func(context.Context) error {
	command := app.Command("explain", "Say what is wrong and how to fix it, from a cluster, an exporter or a dump. Exits 1 on findings.")
	var request engine.Request
	command.Arg("KIND/NAME", "One workload, pod, claim or node, such as deploy/web.").StringVar(&request.Target)
	command.Flag("namespace", "Namespace. Default: the context's, or all of a dump.").Short('n').PlaceHolder("NAME").StringVar(&request.Namespace)
	command.Flag("all-namespaces", "Cover the whole cluster.").Short('A').BoolVar(&request.Everywhere)
	selectorFlag(command, &request.Selector)
	output := command.Flag("output", "text, json or markdown.").Short('o').Default("text").Enum("text", "json", "markdown")
	from := addSourceFlags(command, "Read this dump, folder, support archive or - (stdin) in place of a cluster. Repeatable.")

	return func(ctx context.Context) error {
		// A mistyped question should not wait for a large dump to be read.
		if _, err := request.Parse(""); err != nil {
			return err
		}
		if err := from.open(); err != nil {
			return err
		}
		r, err := from.answer(ctx, request)
		if err != nil {
			return err
		}
		return printReport(r, *output)
	}
}

// printReport returns errFindings if the report has failures.
func printReport(r *report.Report, output string) (err error) {
	switch output {
	case "json":
		err = r.WriteJSON(os.Stdout)
	case "markdown":
		err = r.WriteMarkdown(os.Stdout)
	default:
		err = r.WriteText(os.Stdout, report.StyleFor(os.Stdout))
	}
	if err == nil && r.Failures() > 0 {
		return errFindings
	}
	return err
}
