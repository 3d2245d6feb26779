package classify

import (
	"slices"
	"strings"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify/remedy"
	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/classify/words"
	"github.com/podtriage/podtriage/cluster"
)

// Roots files each victim of a shared fault or of a dependency under one root, and returns the findings worst first.
// It does not change its argument's findings.
func Roots(findings []*cause.Finding) []*cause.Finding {
	type fault struct {
		cluster.Ref
		cause cause.ID
	}
	victims, nodes := map[fault][]*cause.Finding{}, map[fault]*cause.Finding{}
	roots := make([]*cause.Finding, 0, len(findings))
	for _, f := range fileUnderDependencies(findings) {
		switch {
		case f.Shared != nil && f.Shared.Kind == cluster.KindNode && !f.SingleFailure:
			for _, name := range f.DeadNodes {
				key := fault{cluster.Ref{Kind: cluster.KindNode, Name: name}, f.Cause}
				victims[key] = append(victims[key], f)
			}
		case f.Shared != nil && !f.SingleFailure:
			key := fault{f.Shared.Ref, f.Cause}
			victims[key] = append(victims[key], f)
		case f.Cause == cause.NodeNotReady && f.Kind == cluster.KindNode:
			nodes[fault{f.Ref, f.Cause}] = f
		default:
			roots = append(roots, f)
		}
	}
	for key, node := range nodes {
		roots = append(roots, withVictims(*node, victims[key]))
	}
	filed := map[*cause.Finding]bool{}
	for key, alike := range victims {
		switch {
		case nodes[key] != nil:
		case key.Kind == cluster.KindNode && len(alike) > 1:
			roots = append(roots, missingNodeRoot(key.Ref, alike))
		case len(alike) >= rule.SharedByAtLeast:
			roots = append(roots, sharedRoot(alike))
		default:
			continue
		}
		for _, victim := range alike {
			filed[victim] = true
		}
	}
	for _, alike := range victims {
		for _, victim := range alike {
			if !filed[victim] {
				roots, filed[victim] = append(roots, victim), true
			}
		}
	}
	slices.SortFunc(roots, cause.WorstFirst)
	return roots
}

// missingNodeRoot stands for a Node that has been deleted or is out of view. Its pods outlive it by about a minute.
func missingNodeRoot(node cluster.Ref, victims []*cause.Finding) *cause.Finding {
	advice := remedy.Manual("If the Node was deleted, its pods are replaced within two minutes. Otherwise check the machine.")
	return rootOf(victims, &cause.Shared{
		Ref: node, Summary: "Node " + node.Name + " stopped reporting, and has been deleted or is out of view.",
		Fix: cause.Fix{Steps: []cause.Step{advice}},
	})
}

func sharedRoot(victims []*cause.Finding) *cause.Finding {
	return rootOf(victims, firstDue(victims).Shared)
}

func firstDue(victims []*cause.Finding) *cause.Finding {
	return slices.MinFunc(victims, func(a, b *cause.Finding) int {
		if order := a.Since.Add(a.Wait).Compare(b.Since.Add(b.Wait)); order != 0 {
			return order
		}
		return a.Compare(b.Ref)
	})
}

func rootOf(victims []*cause.Finding, shared *cause.Shared) *cause.Finding {
	first := firstDue(victims)
	root := cause.Finding{
		Ref: shared.Ref, Cause: first.Cause, Severity: cause.Warning,
		Since: first.Since, OnsetUnknown: first.OnsetUnknown, Wait: first.Wait,
		Summary: shared.Summary, Fix: shared.Fix, Evidence: first.Evidence,
		Chain: []string{words.Plural(len(victims), "workload") + " fail alike", first.Cause.Entry().Title},
	}
	root.Fix.Confirm = remedy.Podtriage("explain", cluster.Ref{})
	for _, victim := range victims {
		root.Pods += victim.Pods
	}
	return withVictims(root, victims)
}

func withVictims(root cause.Finding, victims []*cause.Finding) *cause.Finding {
	dependants := root.Victims
	root.Victims = nil
	for _, victim := range victims {
		if behind := victim.Victims; behind != nil {
			victim = new(*victim)
			victim.Victims, root.Victims = nil, append(root.Victims, behind...)
		}
		root.Victims = append(root.Victims, victim)
	}
	named := map[cluster.Ref]bool{}
	for _, dependant := range dependants {
		named[dependant.Ref] = named[dependant.Ref] || dependant.Down
	}
	var down []string
	for _, victim := range root.Victims {
		if victim.Down && !named[victim.Ref] {
			down = append(down, victim.Ref.String())
		}
	}
	if slices.ContainsFunc(root.Victims, func(f *cause.Finding) bool { return f.Down }) {
		root.Down, root.Severity = true, cause.Critical
	}
	if down != nil {
		root.Summary = strings.TrimSpace(root.Summary + " " + cause.LeftWithNoReplica + ": " + words.List(words.SortedSet(down), 12) + ".")
	}
	root.Victims = append(root.Victims, dependants...) // The summary has named these already.
	slices.SortFunc(root.Victims, cause.WorstFirst)
	return &root
}
