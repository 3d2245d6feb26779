package classify

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	core "k8s.io/api/core/v1"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/cluster"
)

// node judges a node's health, or if it is up, its risks.
func (q *inquiry) node() []*diagnosis {
	host := q.state.Host(q.subject.Name)
	if host == nil || host.Node == nil {
		return nil
	}
	if !host.Down() {
		return q.nodeRisks(host)
	}
	d := q.downNode(host)
	if d != nil {
		d.pods = len(host.Pods)
		d.tell = func(s *story) { tellDownNode(s, host) }
	}
	return []*diagnosis{d}
}

// downNode times a node's failure. It is nil for a node that is only joining, or leaving on purpose.
func (q *inquiry) downNode(host *cluster.Host) *diagnosis {
	node := host.Node
	d := &diagnosis{cause: cause.NodeNotReady, since: cmp.Or(node.NotReady.Since, node.Created)}
	joining := !node.Silent && d.since.Sub(node.Created) < time.Minute
	leaving := node.Deleting || node.Cordoned || slices.ContainsFunc(node.Taints, func(t core.Taint) bool { return leavingTaint(t.Key) }) ||
		mentions(node.NotReady.Message, "shutting down")
	if joining || leaving {
		if d.wait = cause.WaitPatient; !q.overdue(d.since, cause.WaitPatient) {
			return nil
		}
		// A node that was drained first may stay off for as long as its keeper likes.
		if leaving && !slices.ContainsFunc(host.Pods, func(pod *cluster.Pod) bool { return !tiedToNode(pod) }) {
			d.severity = cause.Info
		}
	}
	return d
}

// tiedToNode holds for the pods that a drain leaves behind.
func tiedToNode(pod *cluster.Pod) bool {
	return pod.Owner.Kind == cluster.KindDaemonSet || pod.Owner.Kind == cluster.KindPod && strings.HasSuffix(pod.Name, "-"+pod.Host.Name)
}

var notReadyFaults = rules[string]{
	when("its network plugin is not ready", "networkpluginnotready", "network not ready", "cni "),
	when("its container runtime is down or stuck", "runtime is down", "pleg", "container runtime"),
	when("it is shutting down", "shutting down"),
}

func tellDownNode(s *story, host *cluster.Host) {
	condition := host.Node.NotReady
	s.leadsTo("Node %s is not Ready", host.Name)
	s.note("Ready condition: %s %s", condition.Reason, condition.Message)
	if host.Node.Silent {
		s.say("Node %s has stopped reporting.", host.Name)
		s.advise("Check the machine, its kubelet and its network. If it is gone for good, delete Node %s so that its pods are replaced.", host.Name)
	} else {
		s.say("Node %s is not ready: %s.", host.Name, notReadyFaults.matchOr(condition.Message, "its kubelet reports a fault"))
		s.advise("Repair what its Ready condition names, or drain and replace the node.")
	}
	s.Fix.Command = shell("kubectl", "describe", "node/"+host.Name)
}

// podOnDownNode makes the pod a victim of its node.
func (q *inquiry) podOnDownNode(pod *cluster.Pod) *diagnosis {
	host := pod.Host
	// With a live kubelet the status is current, and a broken network agent is the root of the node's trouble.
	if !host.Node.Silent && pod.DeleteBy == 0 && q.spec(pod.Shape).HostNetwork {
		if d := q.worstContainer(pod); d != nil && d.cause.Layer() != cause.Probe {
			return d
		}
	}
	if controller := pod.Owner.Root().Controller; pod.DeleteBy != 0 && controller != nil && controller.Available >= controller.Desired {
		return nil
	}
	d := q.downNode(host)
	if d != nil {
		d.tell = func(s *story) {
			tellDownNode(s, host)
			s.share(cluster.KindNode, host.Name, "")
		}
	}
	return d
}

// nodeLost is for a pod whose Node object is not in view.
func nodeLost(pod *cluster.Pod, event *cluster.Event) *diagnosis {
	return &diagnosis{cause: cause.NodeNotReady, since: pod.ReadyChanged, tell: func(s *story) {
		s.say("The pod was marked not ready because %s is not ready.", nodeOf(pod))
		s.cite(event)
		s.Fix.Command = shell("kubectl", "describe", "node/"+hostName(pod))
	}}
}

func (q *inquiry) terminating(pod *cluster.Pod) *diagnosis {
	if !q.overdue(pod.DeleteBy, time.Minute) {
		return nil
	}
	all := q.podEvents(pod)
	if lost := all.of("NodeNotReady").newest(); lost != nil && pod.Host != nil && pod.Host.Node == nil && !pod.Finished() {
		return nodeLost(pod, lost)
	}
	return &diagnosis{cause: cause.StuckTerminating, since: pod.DeleteBy, tell: func(s *story) {
		s.note("Its grace period ended at %s.", pod.DeleteBy.Std().Format(time.RFC3339))
		running := slices.ContainsFunc(pod.Containers, func(c cluster.Container) bool { return c.RunningSince != 0 })
		failure := all.of("FailedKillPod").newest()
		if len(pod.Finalizers) > 0 && failure == nil && (!running || pod.Finished()) {
			s.say("The pod is deleted, but finalizer %s holds it.", list(pod.Finalizers, 3))
			s.advise("Repair the controller behind %s. Remove the finalizer by hand only if that controller is gone, since its clean-up is then skipped.", pod.Finalizers[0])
			return
		}
		s.cite(failure)
		s.say("The pod is past its grace period, and the kubelet on %s has not stopped it.", nodeOf(pod))
		if len(pod.Finalizers) > 0 {
			s.say("It also has finalizer %s.", list(pod.Finalizers, 3))
		}
		s.advise("Read the kubelet's log on the node for a hung unmount, runtime or network plugin. A forced delete can leave the process running.")
	}}
}

var evictionRules = rules[cause.ID]{
	when(cause.KubeletRejected, "low on resource: pids", "pidpressure"),
	when(cause.EvictedMemory, "low on resource: memory", "low on resource: [memory", "memorypressure"),
	when(cause.EvictedDisk, "ephemeral", "emptydir", "diskpressure", "inodes", "nodefs", "imagefs"),
}

var (
	memoryHog    = regexp.MustCompile(`Container (\S+) was using (\w+)`)
	storageLimit = regexp.MustCompile(`Container (\S+) exceeded its local ephemeral storage limit "(\w+)"`)
)

// stoppedByNode explains a failed pod from the reason that the kubelet gave.
func (q *inquiry) stoppedByNode(pod *cluster.Pod) *diagnosis {
	var id cause.ID
	switch reason := pod.Reason; {
	case reason == "":
		return nil
	case reason == "DeadlineExceeded":
		var deadline int64
		if set := q.spec(pod.Shape).ActiveDeadlineSeconds; set != nil {
			deadline = *set
		}
		return deadlineExceeded("The pod", deadline)
	case reason == "NodeLost":
		return nodeLost(pod, nil)
	case strings.Contains(reason, "Shutdown") || mentions(pod.Message, "node shutdown", "shutting down"):
		id = cause.NodeShutdown
	case reason == "Evicted":
		id = evictionRules.matchOr(withoutQuotedNames(pod.Message), cause.KubeletRejected)
	default:
		id = cause.KubeletRejected
	}
	return &diagnosis{cause: id, tell: func(s *story) {
		s.note("Status %s: %s", pod.Reason, pod.Message)
		tellStopped(s, pod)
	}}
}

func tellStopped(s *story, pod *cluster.Pod) {
	message := strings.TrimPrefix(pod.Message, "Pod was rejected: ")
	switch s.Cause {
	case cause.NodeShutdown:
		s.say("The pod was stopped because %s shut down.", nodeOf(pod))
	case cause.EvictedMemory:
		s.say("The pod was evicted because %s ran low on memory.", nodeOf(pod))
		if m := memoryHog.FindStringSubmatch(message); m != nil {
			if used, ok := parseAmount(core.ResourceMemory, m[2]); ok {
				request := memory(roundUp(used, 64*mebibyte))
				s.say("Container %s was using %s, more than it requests.", m[1], memory(used))
				s.advise("Set its memory request to %s, so that the scheduler leaves room for it.", request)
				s.patchContainer(m[1], request, "resources", "requests", "memory")
			}
		}
	case cause.EvictedDisk:
		s.say("The pod was evicted from %s. %s", nodeOf(pod), message)
		if m := storageLimit.FindStringSubmatch(message); m != nil {
			if limit, ok := parseAmount(core.ResourceEphemeralStorage, m[2]); ok {
				s.advise("Write less to local disk, logs included, or raise the limit to %s.", memory(2*limit))
				s.patchContainer(m[1], memory(2*limit), "resources", "limits", "ephemeral-storage")
			}
		} else if mentions(message, "node") {
			s.advise("Free or enlarge the disk of %s, and give heavy writers an ephemeral-storage request.", nodeOf(pod))
		}
	default:
		s.say("The kubelet on %s refused the pod with %s. %s", nodeOf(pod), pod.Reason, message)
	}
}
