package scheduling

import (
	"slices"

	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify/fit"
	"github.com/podtriage/podtriage/classify/remedy"
	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/classify/words"
	"github.com/podtriage/podtriage/cluster"
)

var (
	// AntiAffinity is a pod that may not run beside the pods on any usable node.
	AntiAffinity = rule.Worded(cause.PodAntiAffinityConflict, describeAntiAffinity, "anti-affinity rules")
	// EitherAffinity is the wording of schedulers that did not tell the two apart.
	EitherAffinity = rule.Worded(cause.PodAntiAffinityConflict, describeAntiAffinity, "pod affinity/anti-affinity")
	// Affinity is a pod that must run beside pods which no usable node has.
	Affinity = rule.Worded(cause.PodAffinityUnsatisfied, describeAffinity, "pod affinity rules")
)

// replacing says what it takes for a controller to replace a running pod while another is Pending.
var replacing = map[string]string{
	cluster.KindDeployment:  ", so that rollout needs maxUnavailable of 1 or more",
	cluster.KindStatefulSet: ", which here means deleting them one at a time",
}

func antiAffinityTerms(spec *core.PodSpec) []core.PodAffinityTerm {
	if spec == nil || spec.Affinity == nil || spec.Affinity.PodAntiAffinity == nil {
		return nil
	}
	return spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

func describeAffinity(v *cluster.View, in rule.Rejection) rule.Text {
	affinity := v.PodSpec(in.Pod.Spec).Affinity
	if affinity == nil || affinity.PodAffinity == nil || len(affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution) == 0 {
		return rule.Summary("No usable node has the pods that this one must run beside.")
	}
	term := affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution[0]
	text := rule.Summary("The pod must share a %s with a pod labelled %s, and no usable node does.",
		term.TopologyKey, meta.FormatLabelSelector(term.LabelSelector))
	ownNamespaceOnly := len(term.Namespaces) == 0 && term.NamespaceSelector == nil
	if !ownNamespaceOnly {
		return text
	}
	if partner := unplacedPartner(v, in.Pod, term); partner != nil {
		text.AddSummary("Those pods belong to %s, and have no node themselves.", partner.Ref)
		text.Fix = remedy.Advice("Get %s scheduled first. Otherwise make the affinity preferred.", partner.Ref)
		text.Needs = append(text.Needs, partner.Ref)
		return text
	}
	if in.Fit == nil {
		return text
	}
	var elsewhere *cluster.Pod
	var beside []*cluster.NodeInfo
	for _, pod := range placedPods(v).matching(v.Selector(term.LabelSelector)) {
		if pod.Namespace() == in.Pod.Namespace() {
			beside = append(beside, v.NodeNamed(pod.NodeName()))
		} else {
			elsewhere = cluster.NewerPod(elsewhere, pod)
		}
	}
	if beside != nil {
		if node := in.Fit.NearestOf(beside); node.Obstacle != fit.NoObstacle {
			text.AddSummary("One runs on %s, which the pod cannot use: %s.", node.Name, node.Describe(in.Pod.Claims, false))
			text.Fix = remedy.Advice("Make room for the pod on that node, or move the other pod to a node that takes both. " +
				"Otherwise make the affinity preferred.")
		}
		return text
	}
	if elsewhere != nil {
		text.AddSummary("Such a pod runs in namespace %s, but the rule looks only in its own.", elsewhere.Namespace())
		text.Fix = remedy.Advice("If that pod is meant, add %s to the namespaces of the podAffinity term.",
			elsewhere.Namespace())
	}
	return text
}

// unplacedPartner returns the other workload whose pods a term selects, if none of them has a node.
func unplacedPartner(v *cluster.View, waiting *cluster.Pod, term core.PodAffinityTerm) *cluster.Owner {
	var partner *cluster.Pod
	for _, pod := range podsIn(v, waiting.Namespace()).matching(v.Selector(term.LabelSelector)) {
		switch {
		case !pod.Active():
		case pod.NodeName() != "":
			return nil
		case pod.Owner.Root() != waiting.Owner.Root():
			partner = cluster.NewerPod(partner, pod)
		}
	}
	if partner == nil {
		return nil
	}
	return partner.Owner.Root()
}

// describeRepelled is for a pod with no anti-affinity of its own. It looks for the other pod in the same namespace.
func describeRepelled(v *cluster.View, waiting *cluster.Pod) rule.Text {
	var others []string
	for _, other := range repellersIn(v, waiting.Namespace()).Selecting(waiting.Labels) {
		others = append(others, other.workload.Ref.String())
	}
	if others == nil {
		return rule.Summary("An anti-affinity rule, the pod's own or another pod's, rules out every usable node.")
	}
	text := rule.Summary("The pod has no anti-affinity, but its labels match that of running pods of %s, "+
		"which keeps it off every usable node.", words.List(words.SortedSet(others), 3))
	text.Fix = remedy.Advice("Narrow the labelSelector of that anti-affinity or make it preferred, " +
		"and replace those pods. Or add a node.")
	return text
}

// roomApart says which new node would help, since one beside the other replicas or far from the volume does not.
func roomApart(in rule.Rejection, term core.PodAffinityTerm) string {
	switch {
	case in.Fit != nil && isTiedByVolume(in.Fit):
		return "Its volume keeps it off the other nodes. Add a node that can reach the volume, " +
			"or move the other pod, or this one's data, elsewhere."
	case term.TopologyKey != core.LabelHostname:
		return "Add a node with another " + term.TopologyKey + ", or run fewer replicas."
	}
	return "Add a node or run fewer replicas."
}

func describeAntiAffinity(v *cluster.View, in rule.Rejection) rule.Text {
	terms := antiAffinityTerms(v.PodSpec(in.Pod.Spec))
	if len(terms) == 0 {
		return describeRepelled(v, in.Pod)
	}
	text := rule.Summary("Its anti-affinity forbids the pod to share a %s with pods labelled %s, "+
		"and every usable one has such a pod.",
		terms[0].TopologyKey, meta.FormatLabelSelector(terms[0].LabelSelector))
	required := antiAffinityTerms(v.Template())
	if len(required) == 0 || in.Has("existing pods") {
		return text
	}
	advice := roomApart(in, terms[0]) + " If replicas may share when they must, " +
		"make the anti-affinity preferred, not required."
	// The rule of a running replica keeps new pods away too, so a patch alone would only stall a rollout.
	for pod := range v.Workload.AllPods() {
		if pod.Active() && pod.NodeName() != "" {
			text.Fix = remedy.Advice("%s The running pods keep the old rule until they are replaced%s.", advice,
				replacing[v.Subject.Kind])
			return text
		}
	}
	preferred := slices.Clone(v.Template().Affinity.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution)
	for _, term := range required {
		preferred = append(preferred, core.WeightedPodAffinityTerm{Weight: 100, PodAffinityTerm: term})
	}
	text.Fix = remedy.Set(advice,
		remedy.InPod(nil, "affinity", "podAntiAffinity", "requiredDuringSchedulingIgnoredDuringExecution"),
		remedy.InPod(preferred, "affinity", "podAntiAffinity", "preferredDuringSchedulingIgnoredDuringExecution"))
	return text
}
