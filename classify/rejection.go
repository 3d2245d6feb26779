package classify

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	core "k8s.io/api/core/v1"

	"github.com/podtriage/podtriage/cause"
)

// schedulerRules read one reason. They are listed from the last filter to the first: a node reports
// only the first filter that stops it, so the earliest rule that matches marks the nodes that got furthest.
// A volume's node affinity is the exception, since the one node that has the volume reports something else.
var schedulerRules = rules[cause.ID]{
	when(cause.ClaimTerminating, "persistentvolumeclaim*is being deleted"),
	when(cause.ClaimLost, "bound to non-existent", "could not find v1.persistentvolume ", `persistentvolume ""`),
	when(cause.ClaimMissing, `persistentvolumeclaim "" not found`, "could not find*persistentvolumeclaim", "waiting for ephemeral volume controller"),
	when(cause.StorageClassMissing, "storageclass*not found"),
	when(cause.StorageUnknown, "unbound*persistentvolumeclaims", "persistentvolumeclaim is not bound", "binding volumes", "was not created for pod"),
	when(cause.ResourceClaimUnallocated, "cannot allocate all claims", "resourceclaim", "resource claim", "device class", "deviceclass", "allocate devices"),
	when(cause.PodAntiAffinityConflict, "anti-affinity rules"),
	when(cause.PodAffinityUnsatisfied, "pod affinity rules"),
	when(cause.TopologySpreadUnsatisfied, "topology spread"),
	when(cause.StorageCapacityInsufficient, "enough free storage"),
	when(cause.NoMatchingVolume, "find available persistent volumes"),
	when(cause.CSIDriverMissing, "csi driver is not installed"),
	when(cause.VolumeLimitReached, "exceed max volume count"),
	when(cause.VolumeInUse, "readwriteoncepod", "no available disk"),
	when(cause.InsufficientExtendedResource, "insufficient ", "too many pods", "pod number exceeded", "resource fit failed"),
	when(cause.HostPortConflict, "free ports"),
	when(cause.VolumeNodeConflict, "volume node affinity conflict", "persistentvolume's node affinity", "no available volume zone"),
	when(cause.PodAntiAffinityConflict, "pod affinity/anti-affinity"),
	when(cause.NodesCordoned, "were unschedulable", "taint {node.kubernetes.io/unschedulable"),
	when(cause.NodesUnhealthy, "taint {node.kubernetes.io/", "taint {node.cloudprovider.kubernetes.io/", "taint {node.cilium.io/agent-not-ready",
		"were not ready", "had*pressure", "network unavailable", "out of disk"),
	when(cause.UntoleratedTaint, "taint"),
	when(cause.NodeSelectorMismatch, "node affinity", "node selector", "pod affinity terms conflict", "requested node name", "requested hostname", "plugin(s) [nodeaffinity", "prefilter result"),
}

// wholeMessageRules come before the list of reasons.
var wholeMessageRules = rules[cause.ID]{
	when(cause.NoNodes, "no nodes available to schedule", "0/0 nodes are"),
	when(cause.PodGroupWaiting, "tasks in gang", "pod group", "podgroup", "pod-group", "sibling pods", "gang member", "gang *gets rejected", "minavailable", "pgname", "rejection in postfilter",
		"does not fit in queue", "available user quota", "queue resource quota", "gangscheduling", "coscheduling"),
}

var (
	nodeTotal    = regexp.MustCompile(`^0/(\d{1,9}) nodes are (?:un)?available:?\s*`)
	reasonStart  = regexp.MustCompile(`(?:^|, )(\d{1,9}) `)
	postFilter   = regexp.MustCompile(`\.? (?:preemption: |no new claims to deallocate|still not schedulable)`)
	lackedName   = regexp.MustCompile(`Insufficient (\S*[^\s.,;])`)
	taintName    = regexp.MustCompile(`taint \{([^:}]+): ?([^}]*)\}`)
	claimInError = regexp.MustCompile(`(?i)persistentvolumeclaim "([^"]+)"`)
)

// reason is one entry of the scheduler's message.
type reason struct {
	cause cause.ID
	nodes int
	text  string
	// resource is set when the reason is a shortage.
	resource core.ResourceName
	rank     int
}

// rejection is the scheduler's message, parsed.
type rejection struct {
	// nodes is how many the scheduler considered, or zero if it did not say.
	nodes int
	// reasons has the likeliest root first.
	reasons []reason
}

func parseRejection(message string) rejection {
	var r rejection
	if at := postFilter.FindStringIndex(message); at != nil {
		message = message[:at[0]]
	}
	if id, found := wholeMessageRules.match(withoutQuotedNames(taintName.ReplaceAllString(message, ""))); found {
		return rejection{reasons: []reason{{cause: id, text: message}}}
	}
	if m := nodeTotal.FindStringSubmatch(message); m != nil {
		r.nodes, _ = strconv.Atoi(m[1]) // The pattern admits only digits.
		message = message[len(m[0]):]
	}
	starts := reasonStart.FindAllStringSubmatchIndex(message, -1)
	if starts == nil {
		r.add(0, message)
	}
	for i, start := range starts {
		end := len(message)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		nodes, _ := strconv.Atoi(message[start[2]:start[3]])
		r.add(nodes, message[start[1]:end])
	}
	slices.SortStableFunc(r.reasons, func(a, b reason) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(b.nodes, a.nodes),
			cmp.Compare(count(b.cause == cause.InsufficientExtendedResource), count(a.cause == cause.InsufficientExtendedResource)))
	})
	return r
}

func (r *rejection) add(nodes int, text string) {
	entry := reason{nodes: nodes, text: strings.TrimRight(text, ". ")}
	plain := strings.ToLower(withoutQuotedNames(text))
	key := capture(taintName, text)
	switch entry.resource = core.ResourceName(capture(lackedName, text)); {
	case entry.resource != "":
		plain = "insufficient "
	case key != "" && !sickTaint(key) && key != core.TaintNodeUnschedulable:
		plain = "taint"
	}
	entry.rank = slices.IndexFunc(schedulerRules, func(rule rule[cause.ID]) bool { return matchesAny(plain, rule.patterns) })
	if entry.rank < 0 {
		// Nodes that an unknown plugin stops have usually passed the built-in ones.
		entry.cause, entry.rank = cause.SchedulingUnknown, rankOf(cause.NodesCordoned)-1
	} else {
		entry.cause = schedulerRules[entry.rank].result
	}
	switch entry.cause {
	case cause.InsufficientExtendedResource:
		if mentions(plain, "too many pods", "pod number") {
			entry.resource = core.ResourcePods
		}
		entry.cause = shortageCause(entry.resource)
	case cause.NodesUnhealthy:
		// A sick node is often cordoned too. The larger count decides.
		entry.rank = rankOf(cause.NodesCordoned)
	case cause.UntoleratedTaint, cause.NodeSelectorMismatch:
		// The selector is checked after taints, so a node that reports it is one whose taints the pod tolerates.
		// A control-plane taint is background, and so is a selector that only narrows to a DaemonSet's node.
		entry.rank = len(schedulerRules) + 2*count(controlPlaneTaint(key)) + count(entry.cause == cause.UntoleratedTaint && key == "")
		if mentions(plain, "plugin(s)", "prefilter") {
			entry.rank += 4
		}
	}
	r.reasons = append(r.reasons, entry)
}

func rankOf(id cause.ID) int {
	return slices.IndexFunc(schedulerRules, func(rule rule[cause.ID]) bool { return rule.result == id })
}

func (r rejection) root() reason {
	if len(r.reasons) == 0 {
		return reason{cause: cause.SchedulingUnknown}
	}
	return r.reasons[0]
}

func (r rejection) has(id cause.ID) bool {
	return slices.ContainsFunc(r.reasons, func(each reason) bool { return each.cause == id })
}

func shortageCause(name core.ResourceName) cause.ID {
	switch name {
	case core.ResourceCPU:
		return cause.InsufficientCPU
	case core.ResourceMemory:
		return cause.InsufficientMemory
	case core.ResourceEphemeralStorage:
		return cause.InsufficientEphemeralStorage
	case core.ResourcePods:
		return cause.NodePodLimit
	case "":
		return cause.SchedulingUnknown
	}
	return cause.InsufficientExtendedResource
}

func controlPlaneTaint(key string) bool {
	return key == "node-role.kubernetes.io/control-plane" || key == "node-role.kubernetes.io/master" ||
		key == "node-role.kubernetes.io/controlplane" || key == "node-role.kubernetes.io/etcd" || key == "CriticalAddonsOnly" ||
		key == "eks.amazonaws.com/compute-type"
}

// sickTaint is one that the system sets on a node that cannot run pods, or not yet.
func sickTaint(key string) bool {
	switch key {
	case core.TaintNodeNotReady, core.TaintNodeUnreachable, core.TaintNodeMemoryPressure, core.TaintNodeDiskPressure, core.TaintNodePIDPressure,
		core.TaintNodeNetworkUnavailable, core.TaintNodeOutOfService, "node.cilium.io/agent-not-ready", "karpenter.sh/unregistered":
		return true
	}
	return strings.HasPrefix(key, "node.cloudprovider.kubernetes.io/")
}

// leavingTaint is one that marks a node that is being removed on purpose.
func leavingTaint(key string) bool {
	switch key {
	case core.TaintNodeUnschedulable, "ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted", "karpenter.sh/disruption", "cloud.google.com/impending-node-termination":
		return true
	}
	return strings.HasPrefix(key, "aws-node-termination-handler/")
}
