package scheduling

import (
	"maps"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify/fit"
	"github.com/podtriage/podtriage/classify/remedy"
	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/classify/words"
	"github.com/podtriage/podtriage/cluster"
)

// SelectorMismatch is a node selector or affinity that no node meets.
var SelectorMismatch = rule.When(cause.NodeSelectorMismatch, isSelectorMismatch, describeSelector)

func isSelectorMismatch(in rule.Rejection) bool {
	// Older schedulers fail outright on a pod that is pinned to a node that is gone.
	return in.Obstacle == fit.NotSelected || in.Has("node affinity", "node selector", "pod affinity terms conflict", "requested node name",
		"requested hostname", "plugin(s) [nodeaffinity", "prefilter result", "nodeinfo not found for node name")
}

var nodeToLabel = remedy.Variable{Name: "NODE", Meaning: "its name"}

// label is one key and value that the pod asks for, or that nodes have.
type label struct{ key, value string }

func (l label) String() string { return l.key + "=" + l.value }

// wantedLabels returns the labels for which a spec allows one value.
func wantedLabels(spec *core.PodSpec) []label {
	var wanted []label
	for _, key := range slices.Sorted(maps.Keys(spec.NodeSelector)) {
		wanted = append(wanted, label{key, spec.NodeSelector[key]})
	}
	for _, requirement := range fit.Requirements(fit.RequiredNodes(spec)) {
		if fit.AllowsOneValue(requirement) {
			wanted = append(wanted, label{requirement.Key, requirement.Values[0]})
		}
	}
	return wanted
}

// maxTypos is how many unmet labels are searched for a near one. Each search reads all the labels of all nodes.
const maxTypos = 10

func describeSelector(v *cluster.View, in rule.Rejection) rule.Text {
	spec := v.PodSpec(in.Pod.Spec)
	wanted := wantedLabels(spec)
	var described []string
	for _, selected := range wanted[:len(spec.NodeSelector)] {
		described = append(described, selected.String())
	}
	described = append(described, fit.DescribeSelector(fit.RequiredNodes(spec))...)
	if len(described) == 0 {
		return rule.Summary("No node matches the pod's node selector or affinity.")
	}
	text := rule.Summary("No node matches %s.", words.List(described, 5))
	unmet := unmetLabels(v, wanted)
	for _, typed := range unmet[:min(len(unmet), maxTypos)] {
		present := v.NodesByLabel()[typed.key]
		if len(present) > words.MaxNearCandidates {
			continue
		}
		if meant, found := nearLabel(v, typed); found {
			text.AddSummary("Nodes do have %s.", meant)
			text.Fix = correctLabel(spec, typed, meant)
			return text
		}
		if len(present) > 0 {
			text.AddSummary("Nodes have %s set to %s.", typed.key, words.List(slices.Sorted(maps.Keys(present)), 4))
		}
	}
	if len(unmet) == 1 {
		text.Fix = fixUnmetLabel(v, unmet[0], len(described) == len(wanted))
	}
	// The scheduler does not try the selector on a node whose taint the pod does not tolerate.
	ofAnotherPool := func(key string) bool { return !fit.IsSystemTaint(key) }
	if in.Fit == nil && slices.ContainsFunc(in.AllTaints, ofAnotherPool) {
		addStep(&text, cause.NodeSelectorMismatch, remedy.Manual("If the tainted nodes do match, "+
			"add a toleration for their taint instead."))
	}
	return text
}

// unmetLabels returns those that no node in view has. With none in view, it takes some node to run Linux.
func unmetLabels(v *cluster.View, wanted []label) []label {
	return slices.DeleteFunc(slices.Clone(wanted), func(l label) bool {
		assumed := len(v.Nodes()) == 0 && strings.HasSuffix(l.key, core.LabelOSStable) && l.value == "linux"
		return assumed || v.NodesByLabel()[l.key][l.value] != nil
	})
}

// fixUnmetLabel offers to label a node only if labels are all that the pod asks for.
func fixUnmetLabel(v *cluster.View, unmet label, onlyLabels bool) remedy.Plan {
	if onlyLabels && canBeAdded(v, unmet) {
		addLabel := remedy.Kubectl("label", "node", nodeToLabel.Placeholder(), remedy.Operand(unmet.String()))
		return remedy.Steps(remedy.Change("Correct the selector, or label a node that should have it.", addLabel,
			nodeToLabel))
	}
	if known := knownLabels.ForName(unmet.key); known != nil {
		return remedy.Steps(remedy.Inspect(known.Fix, remedy.Kubectl("get", "nodes", "--show-labels")))
	}
	return remedy.Plan{}
}

// nearLabel finds a label of some node that differs a little in its value, or else in its key.
func nearLabel(v *cluster.View, typed label) (meant label, found bool) {
	labelled := v.NodesByLabel()
	if value := words.Nearest(typed.value, slices.Sorted(maps.Keys(labelled[typed.key]))); value != "" {
		return label{typed.key, value}, true
	}
	lacksKey := func(info *cluster.NodeInfo) bool {
		_, has := info.Node.Labels[typed.key]
		return !has
	}
	var keys []string
	for key, byValue := range labelled {
		if slices.ContainsFunc(byValue[typed.value], lacksKey) {
			keys = append(keys, key)
		}
	}
	key := words.Nearest(typed.key, words.SortedSet(keys))
	return label{key, typed.value}, key != ""
}

func correctLabel(spec *core.PodSpec, typed, meant label) remedy.Plan {
	if _, inSelector := spec.NodeSelector[typed.key]; !inSelector {
		return remedy.Advice("If that is what was meant, require %s in the node affinity instead.", meant)
	}
	fields := []remedy.Field{remedy.InPod(meant.value, "nodeSelector", meant.key)}
	slip := words.IsSlip(typed.value, meant.value)
	if typed.key != meant.key {
		slip = words.IsSlip(typed.key, meant.key)
		fields = append(fields, remedy.InPod(nil, "nodeSelector", typed.key))
	}
	if !slip {
		nodes := remedy.Kubectl("get", "nodes", "--label-columns="+meant.key)
		return remedy.Steps(remedy.Inspect("Select "+meant.String()+" if those nodes will do. Otherwise add a node with "+typed.String()+".", nodes))
	}
	return remedy.Set("Select "+meant.String()+" instead.", fields...)
}

// ownedDomains hold the labels that describe a machine, and that Kubernetes, a cloud or an agent sets.
var ownedDomains = []string{
	"kubernetes.io", "k8s.io", "amazonaws.com", "k8s.aws", "google.com", "gke.io", "azure.com", "karpenter.sh", "nvidia.com", "eksctl.io",
}

// canBeAdded holds for a label that people set by hand, and that no node has with another value.
func canBeAdded(v *cluster.View, wanted label) bool {
	domain, _, prefixed := strings.Cut(wanted.key, "/")
	owned := prefixed && slices.ContainsFunc(ownedDomains, func(suffix string) bool { return strings.HasSuffix(domain, suffix) })
	if domain == "node-role.kubernetes.io" {
		owned = fit.IsControlPlaneTaint(wanted.key)
	}
	reserved := wanted.key == "agentpool" || wanted.key == meta.ObjectNameField
	return !owned && !reserved && len(v.NodesByLabel()[wanted.key]) == 0
}
