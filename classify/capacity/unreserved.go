package capacity

import (
	"slices"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify/remedy"
	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/classify/words"
	"github.com/podtriage/podtriage/cluster"
)

// In a small cluster this is said of each node, and in a larger one once per pool.
var (
	// NodeUnreserved is a node whose pods may take all of its memory.
	NodeUnreserved = rule.Rule[*cluster.NodeInfo]{ID: cause.NodeUnreserved, Match: matchNodeUnreserved}
	// PoolUnreserved is a pool with such nodes.
	PoolUnreserved = rule.Rule[[]*cluster.NodeInfo]{ID: cause.NodeUnreserved, Match: matchPoolUnreserved}
)

const (
	// defaultEviction is what the kubelet takes off allocatable when nothing is reserved.
	defaultEviction = 100 * words.Mebibyte
	reserveAdvice   = "Reserve memory with systemReserved and kubeReserved in the kubelet's configuration, " +
		"and set evictionHard memory.available to 500Mi or more."
)

func reserved(node *cluster.Node) int64 { return node.Capacity.Memory - node.Allocatable.Memory }

func isUnreserved(node *cluster.Node) bool {
	return node.Capacity.Memory > 0 && reserved(node) <= defaultEviction
}

func isSmallCluster(v *cluster.View) bool { return v.CountNodes() < rule.SharedByAtLeast }

func matchNodeUnreserved(v *cluster.View, info *cluster.NodeInfo) *rule.Result {
	if !isUnreserved(info.Node) || !isSmallCluster(v) {
		return nil
	}
	result := nodeRisk(v, info, false, describeNodeUnreserved)
	result.Since = info.Node.Created
	return result
}

func describeNodeUnreserved(info *cluster.NodeInfo) rule.Text {
	text := rule.Summary("Node %s reserves no memory for the system, so pods can starve its kubelet.", info.Name)
	text.Fix = remedy.Advice(reserveAdvice)
	return text
}

func matchPoolUnreserved(v *cluster.View, pool []*cluster.NodeInfo) *rule.Result {
	unreserved := slices.DeleteFunc(slices.Clone(pool), func(info *cluster.NodeInfo) bool { return !isUnreserved(info.Node) })
	if len(unreserved) == 0 || isSmallCluster(v) {
		return nil
	}
	return &rule.Result{Since: unreserved[0].Node.Created, Describe: func() rule.Text {
		text := rule.Summary("Nodes in pool %s reserve no memory for the system, so pods can starve their kubelets.", v.Subject.Name)
		text.AddEvidence("This holds for %s, such as %s.", words.Plural(len(unreserved), "node"), unreserved[0].Name)
		text.Fix = remedy.Advice(reserveAdvice)
		return text
	}}
}
