package fit

import (
	"fmt"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/podtriage/podtriage/classify/words"
	"github.com/podtriage/podtriage/cluster"
)

// nodeSelector is a pod's or a volume's choice of nodes, by their names and labels.
type nodeSelector struct {
	labels   map[string]string
	required *core.NodeSelector
	// miss is what is said of a node that does not match.
	miss Node
	// key is equal for selectors that match the same nodes.
	key string

	matcher *nodeaffinity.RequiredNodeAffinity
}

// RequiredNodes returns a spec's required node affinity, or nil.
func RequiredNodes(spec *core.PodSpec) *core.NodeSelector {
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return nil
	}
	return spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

// Requirements lists the requirements of all terms of a selector, which may be nil.
func Requirements(selector *core.NodeSelector) []core.NodeSelectorRequirement {
	if selector == nil {
		return nil
	}
	var all []core.NodeSelectorRequirement
	for _, term := range selector.NodeSelectorTerms {
		all = append(all, term.MatchExpressions...)
		all = append(all, term.MatchFields...)
	}
	return all
}

// DescribeSelector words each requirement, as in "zone In (a, b)".
func DescribeSelector(selector *core.NodeSelector) []string {
	var texts []string
	for _, each := range Requirements(selector) {
		text := fmt.Sprintf("%s %s", each.Key, each.Operator)
		if len(each.Values) > 0 {
			text += " (" + words.List(each.Values, 4) + ")"
		}
		texts = append(texts, text)
	}
	return texts
}

func newNodeSelector(labels map[string]string, required *core.NodeSelector, miss Node) nodeSelector {
	s := nodeSelector{labels: labels, required: required, miss: miss}
	s.key = encode(&core.PodSpec{NodeSelector: labels, Affinity: s.affinity()})
	return s
}

func encode(spec *core.PodSpec) string {
	encoded, _ := spec.Marshal() // Generated code with no failing field.
	return string(encoded)
}

func (s *nodeSelector) affinity() *core.Affinity {
	return &core.Affinity{NodeAffinity: &core.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: s.required}}
}

// matches tries one node. The scratch Node saves an allocation per node.
func (s *nodeSelector) matches(info *cluster.NodeInfo, scratch *core.Node) bool {
	if s.matcher == nil {
		s.matcher = new(nodeaffinity.NewRequiredNodeAffinity(s.labels, s.affinity()))
	}
	scratch.Name, scratch.Labels = info.Name, info.Node.Labels
	// A selector that does not parse matches nothing, here as in the scheduler.
	matched, _ := s.matcher.Match(scratch)
	return matched
}

func (s *nodeSelector) missOn(info *cluster.NodeInfo) Node {
	miss := s.miss
	miss.NodeInfo = info
	return miss
}

type matchingNodesKey struct{}

// matchingNodes returns the nodes that match, by name.
func (s *nodeSelector) matchingNodes(v *cluster.View) []*cluster.NodeInfo {
	// Each list can be as long as the cluster, so only a few are kept at a time.
	const maxKept = 100
	kept := cluster.Cached(v, matchingNodesKey{}, func(*cluster.View) map[string][]*cluster.NodeInfo {
		return map[string][]*cluster.NodeInfo{}
	})
	matching, known := kept[s.key]
	if known {
		return matching
	}
	var scratch core.Node
	for _, info := range s.candidates(v) {
		if s.matches(info, &scratch) {
			matching = append(matching, info)
		}
	}
	if len(kept) == maxKept {
		clear(kept)
	}
	kept[s.key] = matching
	return matching
}

// candidates leaves out nodes that lack a name or label that the selector insists on.
// Each pod of a DaemonSet and each local volume has a selector of its own, too many to try on every node.
func (s *nodeSelector) candidates(v *cluster.View) []*cluster.NodeInfo {
	fewest := v.Nodes()
	considerLabel := func(key, value string) {
		if labelled := v.NodesByLabel()[key][value]; len(labelled) < len(fewest) {
			fewest = labelled
		}
	}
	for key, value := range s.labels {
		considerLabel(key, value)
	}
	if s.required == nil || len(s.required.NodeSelectorTerms) != 1 {
		return fewest
	}
	term := s.required.NodeSelectorTerms[0]
	for _, label := range term.MatchExpressions {
		if AllowsOneValue(label) {
			considerLabel(label.Key, label.Values[0])
		}
	}
	for _, field := range term.MatchFields {
		if !AllowsOneValue(field) || field.Key != meta.ObjectNameField {
			continue
		}
		if info := v.NodeNamed(field.Values[0]); info != nil {
			return []*cluster.NodeInfo{info}
		}
		return nil
	}
	return fewest
}

// AllowsOneValue reports whether a requirement amounts to key=value.
func AllowsOneValue(r core.NodeSelectorRequirement) bool {
	return r.Operator == core.NodeSelectorOpIn && len(r.Values) == 1
}

// intersect returns the nodes that are in both lists, which are in order of name.
func intersect(left, right []*cluster.NodeInfo) []*cluster.NodeInfo {
	var both []*cluster.NodeInfo
	for len(left) > 0 && len(right) > 0 {
		switch order := strings.Compare(left[0].Name, right[0].Name); {
		case order == 0:
			both = append(both, left[0])
			left, right = left[1:], right[1:]
		case order < 0:
			left = skipTo(left, right[0].Name)
		default:
			right = skipTo(right, left[0].Name)
		}
	}
	return both
}

func skipTo(nodes []*cluster.NodeInfo, name string) []*cluster.NodeInfo {
	i, _ := slices.BinarySearchFunc(nodes, name, func(info *cluster.NodeInfo, name string) int {
		return strings.Compare(info.Name, name)
	})
	return nodes[i:]
}

// firstLeftOut returns the first node that is missing from a shorter selection of them.
func firstLeftOut(nodes, selection []*cluster.NodeInfo) *cluster.NodeInfo {
	for i, info := range selection {
		if nodes[i] != info {
			return nodes[i]
		}
	}
	return nodes[len(selection)]
}
