package classify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
	corehelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/cluster"
)

// stage is how far a node gets. Unlike the scheduler, we ask first whether the pod was meant for the node at all.
type stage int

const (
	stoppedBySelector stage = iota
	stoppedByVolume
	stoppedByTaint
	stoppedByCordon
	stoppedByHealth
	stoppedByPort
	stoppedByResources
	// passed means that only the scheduler knows what is wrong, such as pod affinity.
	passed
)

// nodeFit is what stops a pod on one node.
type nodeFit struct {
	Host *cluster.Host
	// Short lists what the node lacks, and by how much.
	Short []cluster.Amount

	stage stage
	taint *core.Taint
	port  int32
	claim string
}

// obstacle words what stops the pod, with no amounts, so that nodes can be grouped by it.
func (n nodeFit) obstacle() string {
	switch n.stage {
	case stoppedBySelector:
		return "not selected"
	case stoppedByVolume:
		return "cannot reach the volume of claim " + n.claim
	case stoppedByTaint:
		return "taint " + n.taint.ToString()
	case stoppedByCordon:
		return "cordoned"
	case stoppedByHealth:
		return "unhealthy: " + afterLast(n.taint.Key, "/")
	case stoppedByPort:
		return fmt.Sprintf("host port %d taken", n.port)
	case stoppedByResources:
		names := make([]string, len(n.Short))
		for i, short := range n.Short {
			names[i] = string(short.Name)
		}
		return "too little " + strings.Join(names, " and ")
	}
	return "has room"
}

// free returns how much of a resource no pod on the node has requested.
func free(host *cluster.Host, name core.ResourceName) int64 {
	if name == core.ResourcePods {
		return host.Node.Allocatable.Get(name) - int64(len(host.Pods))
	}
	return host.Node.Allocatable.Get(name) - host.Requests.Get(name)
}

// placement is everything about a pod that decides where it fits.
type placement struct {
	affinity    nodeaffinity.RequiredNodeAffinity
	tolerations []core.Toleration
	needs       []cluster.Amount
	ports       []cluster.HostPort
	volumes     []pinnedVolume
	// key is equal for pods that fit the same nodes.
	key string
}

type pinnedVolume struct {
	claim string
	nodes *nodeaffinity.LazyErrorNodeSelector
}

func (q *inquiry) placement(pod *cluster.Pod) *placement {
	spec := q.spec(pod.Shape)
	p := &placement{
		affinity: nodeaffinity.GetRequiredNodeAffinity(&core.Pod{Spec: *spec}), tolerations: spec.Tolerations,
		needs: append(pod.Shape.Requests.List(), cluster.Amount{Name: core.ResourcePods, Value: 1}), ports: pod.Shape.HostPorts,
	}
	key := &core.PodSpec{NodeSelector: spec.NodeSelector, Tolerations: spec.Tolerations}
	if spec.Affinity != nil {
		key.Affinity = &core.Affinity{NodeAffinity: spec.Affinity.NodeAffinity}
	}
	encoded, _ := key.Marshal() // Generated code with no failing field.
	p.key = fmt.Sprint(string(encoded), p.needs, p.ports)
	for _, name := range pod.Claims {
		if claim := q.state.Claim(pod.Namespace(), name); claim != nil {
			if volume := q.state.Volume(claim.Volume); volume != nil && volume.Affinity != nil {
				p.volumes = append(p.volumes, pinnedVolume{name, nodeaffinity.NewLazyErrorNodeSelector(volume.Affinity)})
				p.key += "/" + claim.Volume
			}
		}
	}
	return p
}

// check tries one node. The scratch Node saves an allocation per node.
func (p *placement) check(host *cluster.Host, scratch *core.Node) nodeFit {
	fit := nodeFit{Host: host}
	scratch.Name, scratch.Labels = host.Name, host.Node.Labels
	// A selector that does not parse matches nothing, here as in the scheduler.
	if selected, _ := p.affinity.Match(scratch); !selected {
		return fit
	}
	for _, volume := range p.volumes {
		if reachable, _ := volume.nodes.Match(scratch); !reachable {
			fit.stage, fit.claim = stoppedByVolume, volume.claim
			return fit
		}
	}
	if fit.stage, fit.taint = p.worstTaint(host.Node); fit.stage != passed {
		return fit
	}
	if fit.port = p.takenPort(host); fit.port != 0 {
		fit.stage = stoppedByPort
		return fit
	}
	for _, need := range p.needs {
		if short := need.Value - free(host, need.Name); short > 0 {
			fit.stage, fit.Short = stoppedByResources, append(fit.Short, cluster.Amount{Name: need.Name, Value: short})
		}
	}
	return fit
}

var cordonTaint = core.Taint{Key: core.TaintNodeUnschedulable, Effect: core.TaintEffectNoSchedule}

func (p *placement) worstTaint(node *cluster.Node) (worst stage, culprit *core.Taint) {
	worst = passed
	consider := func(taint *core.Taint) {
		if taint.Effect == core.TaintEffectPreferNoSchedule || corehelper.TolerationsTolerateTaint(klog.Logger{}, p.tolerations, taint, true) {
			return
		}
		stopped := stoppedByTaint
		if leavingTaint(taint.Key) {
			stopped = stoppedByCordon
		} else if sickTaint(taint.Key) {
			stopped = stoppedByHealth
		}
		if stopped < worst {
			worst, culprit = stopped, taint
		}
	}
	for i := range node.Taints {
		consider(&node.Taints[i])
	}
	if node.Cordoned {
		consider(&cordonTaint)
	}
	return worst, culprit
}

func (p *placement) takenPort(host *cluster.Host) int32 {
	anyAddress := func(ip string) bool { return ip == "" || ip == "0.0.0.0" }
	for _, wanted := range p.ports {
		for _, pod := range host.Pods {
			for _, held := range pod.Shape.HostPorts {
				if held.Port == wanted.Port && cmp.Or(held.Protocol, core.ProtocolTCP) == cmp.Or(wanted.Protocol, core.ProtocolTCP) &&
					(held.IP == wanted.IP || anyAddress(held.IP) || anyAddress(wanted.IP)) {
					return wanted.Port
				}
			}
		}
	}
	return 0
}

// miss is the largest shortfall, as a share of the need.
func (p *placement) miss(fit nodeFit) (largest float64) {
	for _, short := range fit.Short {
		for _, need := range p.needs {
			if need.Name == short.Name {
				largest = max(largest, float64(short.Value)/float64(need.Value))
			}
		}
	}
	return largest
}

// closer orders nodes by how nearly they take the pod.
func (p *placement) closer(a, b nodeFit) int {
	// Cordoned and sick nodes are equally near, and a control plane is never where a pod was meant to go.
	nearness := func(n nodeFit) int {
		if n.stage == stoppedByTaint && controlPlaneTaint(n.taint.Key) {
			return 2*int(n.stage) - 1
		}
		return 2 * int(n.stage)
	}
	if order := cmp.Or(cmp.Compare(nearness(b), nearness(a)), cmp.Compare(len(a.Short), len(b.Short))); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(p.miss(a), p.miss(b)), strings.Compare(a.Host.Name, b.Host.Name))
}

// fit sums up all nodes for one placement.
type fit struct {
	nearest nodeFit
	// groups has one entry per obstacle, nearest first.
	groups []nodeGroup
	// largest is the most of each resource that any eligible node has, used or not.
	largest map[core.ResourceName]int64
	// nearestFor is the nearest miss among the nodes that lack each resource.
	nearestFor map[core.ResourceName]nodeFit
	lacking    map[core.ResourceName]int
}

type nodeGroup struct {
	example nodeFit
	nodes   int
}

func sameObstacle(a, b nodeFit) bool {
	return a.stage == b.stage && a.port == b.port && a.claim == b.claim && (a.taint == nil || a.taint.Key == b.taint.Key) &&
		slices.EqualFunc(a.Short, b.Short, func(x, y cluster.Amount) bool { return x.Name == y.Name })
}

// fit returns nil when there are no nodes to compute from.
func (q *inquiry) fit(pod *cluster.Pod) *fit {
	q.verdict.ReadsPlacement = true
	if len(q.state.Nodes()) == 0 {
		return nil
	}
	// Replicas share a shape, so most pods need not even build their placement.
	if known := q.fits[pod.Shape]; known != nil && pod.Claims == nil {
		return known
	}
	p := q.placement(pod)
	if q.round.fits[p.key] == nil {
		q.round.fits[p.key] = p.sum(q.state.Nodes())
	}
	if q.fits == nil {
		q.fits = map[*cluster.Shape]*fit{}
	}
	q.fits[pod.Shape] = q.round.fits[p.key]
	return q.fits[pod.Shape]
}

func (p *placement) sum(nodes []*cluster.Host) *fit {
	f := &fit{largest: map[core.ResourceName]int64{}, nearestFor: map[core.ResourceName]nodeFit{}, lacking: map[core.ResourceName]int{}}
	var scratch core.Node
	for _, host := range nodes {
		node := p.check(host, &scratch)
		i := slices.IndexFunc(f.groups, func(g nodeGroup) bool { return sameObstacle(g.example, node) })
		if i < 0 {
			i, f.groups = len(f.groups), append(f.groups, nodeGroup{example: node})
		}
		if f.groups[i].nodes++; node.stage == stoppedByResources && p.closer(node, f.groups[i].example) < 0 {
			f.groups[i].example = node
		}
		for _, short := range node.Short {
			if size := host.Node.Allocatable.Get(short.Name); size > f.largest[short.Name] {
				f.largest[short.Name] = size
			}
		}
	}
	slices.SortFunc(f.groups, func(a, b nodeGroup) int {
		if min(a.example.stage, b.example.stage) == stoppedByCordon && max(a.example.stage, b.example.stage) == stoppedByHealth && a.nodes != b.nodes {
			return cmp.Compare(b.nodes, a.nodes)
		}
		return p.closer(a.example, b.example)
	})
	f.nearest = f.groups[0].example
	for _, group := range f.groups {
		for _, short := range group.example.Short {
			if f.lacking[short.Name] == 0 {
				f.nearestFor[short.Name] = group.example
			}
			f.lacking[short.Name] += group.nodes
		}
	}
	return f
}

// root names what stops the pod on the nodes that get furthest. It is empty if some node passes all that we check.
func (f *fit) root() (id cause.ID, lacked core.ResourceName) {
	if f.nearest.stage != stoppedByResources {
		return [...]cause.ID{
			stoppedBySelector: cause.NodeSelectorMismatch, stoppedByVolume: cause.VolumeNodeConflict, stoppedByTaint: cause.UntoleratedTaint,
			stoppedByCordon: cause.NodesCordoned, stoppedByHealth: cause.NodesUnhealthy, stoppedByPort: cause.HostPortConflict, passed: "",
		}[f.nearest.stage], ""
	}
	// A node that has none of a device is not one that the pod was meant for, so it does not count against the device.
	candidates := f.nearest.Short
	if hasAll := !slices.ContainsFunc(candidates, func(a cluster.Amount) bool { return f.nearest.Host.Node.Allocatable.Get(a.Name) == 0 }); hasAll {
		candidates = nil
		for _, group := range f.groups {
			if !slices.ContainsFunc(group.example.Short, func(a cluster.Amount) bool { return group.example.Host.Node.Allocatable.Get(a.Name) == 0 }) {
				candidates = append(candidates, group.example.Short...)
			}
		}
	}
	lacked = slices.MaxFunc(candidates, func(a, b cluster.Amount) int {
		return cmp.Or(cmp.Compare(f.lacking[a.Name], f.lacking[b.Name]), cmp.Compare(count(f.largest[a.Name] == 0), count(f.largest[b.Name] == 0)))
	}).Name
	return shortageCause(lacked), lacked
}
