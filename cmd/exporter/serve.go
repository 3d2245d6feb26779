package main

import (
	"context"
	"fmt"
	"sync"

	"github.com/alecthomas/kingpin/v2"
	"github.com/prometheus/common/promslog"
	"github.com/prometheus/common/version"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/cluster"
	"github.com/podtriage/podtriage/collector"
	"github.com/podtriage/podtriage/internal/engine"
	"github.com/podtriage/podtriage/internal/incident"
	"github.com/podtriage/podtriage/internal/source/live"
	"github.com/podtriage/podtriage/internal/web"
)

func serveCommand(app *kingpin.Application) func(context.Context) error {
	command := app.Command("serve", "Watch a cluster, and serve its findings as metrics and a page.")
	target, listener, overrides := clusterFlags(command), addListenerFlags(command, ":9867"), addOverrideFlags(command)
	namespaces := command.Flag("namespace", "Watch only this namespace. Repeatable. Default: all.").Short('n').PlaceHolder("NAME").Strings()
	labels := command.Flag("finding.label", "Copy this label from a workload or its namespace onto its findings. Repeatable.").PlaceHolder("KEY").Strings()
	readLogs := command.Flag("read-logs", "Read the end of failing containers' logs to name the cause. Needs get on pods/log.").Bool()
	var policy incident.Policy
	command.Flag("alert.paging-namespace", "Let only this namespace page; others reach warning at most. Repeatable.").PlaceHolder("NAME").StringsVar(&policy.PagingNamespaces)
	command.Flag("alert.lost-share", "Page when a workload loses more than this share of its available replicas. 1 pages only when it has none.").
		Default(fmt.Sprint(incident.DefaultLostShare)).Float64Var(&policy.LostShare)
	command.Flag("alert.proof", "How long a fix must hold before its finding closes.").Default(defaultProof).DurationVar(&policy.Proof)

	return func(ctx context.Context) (err error) {
		if policy.Waits, policy.Severities, err = parseOverrides[cause.ID](overrides, true); err != nil {
			return err
		}
		if inRange := policy.LostShare >= 0 && policy.LostShare <= 1; !inRange {
			return fmt.Errorf("--alert.lost-share is %v: give a share from 0 to 1, such as 0.5", policy.LostShare)
		}
		if _, err := collector.LabelNames(*labels); err != nil {
			return err
		}
		client, err := live.Connect(*target, &cluster.Compactor{Labels: *labels})
		if err != nil {
			return err
		}
		if err := listener.open(ctx); err != nil {
			return err
		}
		log := promslog.New(&listener.logging)
		log.Info("Starting podtriage", "version", version.Info())

		var watching sync.WaitGroup
		defer watching.Wait()
		ctx, stop := untilSignal(ctx)
		defer stop()
		e := engine.New(policy)
		watching.Go(func() { keepHeadroomSmall(ctx, e, client) })
		watching.Go(func() { client.Monitor(ctx, e, *namespaces, *readLogs, log) })
		return listener.serve(ctx, e, web.Options{Labels: *labels}, log)
	}
}
