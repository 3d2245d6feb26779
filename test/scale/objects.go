package main

import (
	"fmt"
	"hash/crc32"
	"iter"
	"time"

	autoscaling "k8s.io/api/autoscaling/v2"
	core "k8s.io/api/core/v1"
	networking "k8s.io/api/networking/v1"
	policy "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// workload is a Deployment with its ReplicaSet and Service.
type workload struct {
	namespace, name string
	replicas, ready int32
	// calls is the address that it has in a variable.
	calls string
}

// guardedEvery says how many workloads there are to one that has a NetworkPolicy, an autoscaler and a disruption budget.
const guardedEvery = 5

// objects yields the calm cluster, each object with its resource. The pods come last, in the order of their numbers.
func (c *cluster) objects() iter.Seq2[string, object] {
	return func(yield func(string, object) bool) {
		more := true
		put := func(resource string, o object, namespace, name string) {
			identify(o, namespace, name)
			more = more && yield(resource, o)
		}
		for i := range namespaces {
			put("namespaces", &core.Namespace{TypeMeta: typeOf("v1", "Namespace")}, "", fmt.Sprintf("team-%03d", i))
		}
		for i := range c.nodes {
			put("nodes", c.nodeNamed(nodeName(i)), "", nodeName(i))
		}
		for i := 0; i < c.pods; i += podsPerWorkload {
			w := c.workloadOf(i)
			c.putWorkload(put, w)
			if i/podsPerWorkload%guardedEvery == 1 {
				putGuards(put, w)
			}
		}
		for i := 0; i < c.pods && more; i++ {
			more = yield("pods", c.namedPod(i))
		}
	}
}

type putFunc func(resource string, o object, namespace, name string)

func typeOf(apiVersion, kind string) meta.TypeMeta {
	return meta.TypeMeta{APIVersion: apiVersion, Kind: kind}
}

func (c *cluster) nodeNamed(name string) *core.Node {
	node := c.node.DeepCopy()
	node.Labels["kubernetes.io/hostname"] = name
	node.Status.Capacity["cpu"], node.Status.Allocatable["cpu"] = resource.MustParse("8"), resource.MustParse("7910m")
	node.Status.Addresses[0].Address, node.Status.DaemonEndpoints.KubeletEndpoint.Port = kubeletHost, kubeletPort
	return node
}

// workloadOf gives a pod's workload, which calls the next in its namespace.
func (c *cluster) workloadOf(pod int) workload {
	namespace, name, _ := names(pod)
	_, next, _ := names((pod + namespaces*podsPerWorkload) % c.pods)
	w := workload{namespace: namespace, name: name, replicas: podsPerWorkload, ready: podsPerWorkload, calls: "http://" + next + ":80"}
	if crashesFromTheStart(pod) {
		w.ready = 0
	}
	return w
}

// namedPod is a pod of the calm cluster. Every other crashing workload exits by itself, so that its log must be read.
func (c *cluster) namedPod(i int) *core.Pod {
	namespace, workload, name := names(i)
	pod := c.podOf(workload, i)
	identify(pod, namespace, name)
	// No two pods started at the same time.
	earlier := func(t *meta.Time) { t.Time = t.Add(-time.Duration(i) * time.Second) }
	earlier(&pod.CreationTimestamp)
	earlier(pod.Status.StartTime)
	for j := range pod.Status.Conditions {
		earlier(&pod.Status.Conditions[j].LastTransitionTime)
	}
	for _, status := range pod.Status.ContainerStatuses {
		earlier(&status.State.Running.StartedAt)
	}
	switch {
	case !crashesFromTheStart(i):
		return pod
	case i/podsPerWorkload/100%2 == 0:
		return crash(pod)
	}
	return exit(pod)
}

// personalise gives a workload its own image, and one of 500 memory limits.
func personalise(spec *core.PodSpec, workload string) {
	app := &spec.Containers[0]
	app.Image = "registry.example.com/shop/" + workload + ":1.4.2"
	mebibytes := 256 + int64(crc32.ChecksumIEEE([]byte(workload))%500)
	app.Resources.Limits[core.ResourceMemory] = *resource.NewQuantity(mebibytes<<20, resource.BinarySI)
}

func (c *cluster) podOf(workload string, node int) *core.Pod {
	pod := c.pod.DeepCopy()
	pod.Labels["pod-template-hash"], pod.Labels["app"] = templateHash, workload
	pod.OwnerReferences[0].Name = workload + "-" + templateHash
	pod.Spec.NodeName = nodeName(node % c.nodes)
	personalise(&pod.Spec, workload)
	return pod
}

// crash makes a pod loop on OOM kills, and exit on an error that only its log explains.
func crash(pod *core.Pod) *core.Pod { return loop(pod, "OOMKilled", 137) }
func exit(pod *core.Pod) *core.Pod  { return loop(pod, "Error", 1) }

func loop(pod *core.Pod, reason string, code int32) *core.Pod {
	status, ended := &pod.Status.ContainerStatuses[0], meta.Now()
	status.Ready, status.RestartCount = false, 9
	status.State = core.ContainerState{Waiting: &core.ContainerStateWaiting{Reason: "CrashLoopBackOff"}}
	status.LastTerminationState.Terminated = &core.ContainerStateTerminated{Reason: reason, ExitCode: code, StartedAt: ended, FinishedAt: ended}
	for i, condition := range pod.Status.Conditions {
		if condition.Type == core.PodReady || condition.Type == core.ContainersReady {
			pod.Status.Conditions[i].Status, pod.Status.Conditions[i].LastTransitionTime = core.ConditionFalse, ended
		}
	}
	return pod
}

func (c *cluster) putWorkload(put putFunc, w workload) {
	d, r := c.deployment.DeepCopy(), c.replicaSet.DeepCopy()
	d.Spec.Replicas, d.Status.Replicas, d.Status.UpdatedReplicas = &w.replicas, w.replicas, w.replicas
	r.Spec.Replicas, r.Status.Replicas = &w.replicas, w.replicas
	d.Status.ReadyReplicas, d.Status.AvailableReplicas = w.ready, w.ready
	r.Status.ReadyReplicas, r.Status.AvailableReplicas = w.ready, w.ready
	d.Spec.Selector.MatchLabels["app"], r.OwnerReferences[0].Name = w.name, w.name
	r.Labels["app"], r.Labels["pod-template-hash"] = w.name, templateHash
	for _, template := range []*core.PodTemplateSpec{&d.Spec.Template, &r.Spec.Template} {
		template.Labels["app"] = w.name
		personalise(&template.Spec, w.name)
		template.Spec.Containers[0].Env[0] = core.EnvVar{Name: "PEER_URL", Value: w.calls}
	}
	port := core.ServicePort{Port: 80, Protocol: core.ProtocolTCP, TargetPort: intstr.FromString("http")}
	put("services", &core.Service{
		TypeMeta: typeOf("v1", "Service"),
		Spec:     core.ServiceSpec{Selector: map[string]string{"app": w.name}, Ports: []core.ServicePort{port}},
	}, w.namespace, w.name)
	put("deployments", d, w.namespace, w.name)
	put("replicasets", r, w.namespace, w.name+"-"+templateHash)
}

// putGuards gives a workload a NetworkPolicy, an autoscaler and a disruption budget, all in good order.
func putGuards(put putFunc, w workload) {
	own := meta.LabelSelector{MatchLabels: map[string]string{"app": w.name}}
	team := meta.LabelSelector{MatchLabels: map[string]string{"team": "payments"}}
	put("networkpolicies", &networking.NetworkPolicy{
		TypeMeta: typeOf("networking.k8s.io/v1", "NetworkPolicy"),
		Spec: networking.NetworkPolicySpec{
			PodSelector: own, PolicyTypes: []networking.PolicyType{networking.PolicyTypeIngress},
			Ingress: []networking.NetworkPolicyIngressRule{{
				From:  []networking.NetworkPolicyPeer{{PodSelector: &team}},
				Ports: []networking.NetworkPolicyPort{{Protocol: new(core.ProtocolTCP), Port: new(intstr.FromString("http"))}},
			}},
		},
	}, w.namespace, w.name)

	target := autoscaling.MetricTarget{Type: autoscaling.UtilizationMetricType, AverageUtilization: new(int32(70))}
	put("horizontalpodautoscalers", &autoscaling.HorizontalPodAutoscaler{
		TypeMeta: typeOf("autoscaling/v2", "HorizontalPodAutoscaler"),
		Spec: autoscaling.HorizontalPodAutoscalerSpec{
			ScaleTargetRef: autoscaling.CrossVersionObjectReference{APIVersion: "apps/v1", Kind: "Deployment", Name: w.name},
			MinReplicas:    new(int32(3)), MaxReplicas: 2 * w.replicas,
			Metrics: []autoscaling.MetricSpec{{
				Type: autoscaling.ResourceMetricSourceType, Resource: &autoscaling.ResourceMetricSource{Name: "cpu", Target: target},
			}},
		},
		Status: autoscaling.HorizontalPodAutoscalerStatus{
			CurrentReplicas: w.replicas, DesiredReplicas: w.replicas,
			Conditions: []autoscaling.HorizontalPodAutoscalerCondition{
				{Type: autoscaling.AbleToScale, Status: core.ConditionTrue, Reason: "ReadyForNewScale"},
				{Type: autoscaling.ScalingActive, Status: core.ConditionTrue, Reason: "ValidMetricFound"},
			},
		},
	}, w.namespace, w.name)

	put("poddisruptionbudgets", &policy.PodDisruptionBudget{
		TypeMeta: typeOf("policy/v1", "PodDisruptionBudget"),
		Spec:     policy.PodDisruptionBudgetSpec{Selector: &own, MaxUnavailable: new(intstr.FromInt32(1))},
		Status: policy.PodDisruptionBudgetStatus{
			DisruptionsAllowed: 1, ExpectedPods: w.replicas, CurrentHealthy: w.replicas, DesiredHealthy: w.replicas - 1,
			Conditions: []meta.Condition{{Type: policy.DisruptionAllowedCondition, Status: meta.ConditionTrue, Reason: "SufficientPods"}},
		},
	}, w.namespace, w.name)
}
