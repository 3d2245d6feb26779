package service

import (
	"slices"
	"strings"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify/remedy"
	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/cluster"
)

// The words with which a fix says that its finding is a guess.
const (
	mayListenAnyway = "This is probably why, unless it also listens on a port that it does not declare. "
	mayBeMeant      = " is the Service that it needs. If so: "
)

// IsGuess reports whether the objects leave it open that what a rule of this package has found works after all.
func IsGuess(result *rule.Result, fix remedy.Plan) bool {
	mayBeNoAddress := result.Cause == cause.ServiceMissing && result.CutOff && result.Severity != cause.Critical
	return mayBeNoAddress || slices.ContainsFunc(fix.Steps, func(step cause.Step) bool {
		return strings.Contains(step.Text, mayListenAnyway) || strings.Contains(step.Text, mayBeMeant)
	})
}

// Change is a Service after a change, and the workload that it selected before.
type Change struct {
	Target
	Before *cluster.Owner
}

// Stranded is a Service that a change leaves with no pods. What it selected before is the second sign.
var Stranded = rule.Rule[Change]{ID: cause.ServiceSelectorMismatch, Match: func(v *cluster.View, c Change) *rule.Result {
	if c.Service == nil || len(c.Backends) > 0 || c.Service.Selector == (cluster.Labels{}) {
		return nil
	}
	m := missOf(v, c.Target, c.Before)
	if m == nil {
		return nil
	}
	return cutOff(v, m.workload, cause.Critical, func() rule.Text { return describeSelector(c.Target, m) })
}}
