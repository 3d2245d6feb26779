//go:build unix

package engine_test

import (
	"fmt"
	"slices"
	"time"

	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/internal/fixture"
)

// shape is a way in which one tenant can make something large. Some alert must have the cause.
type shape struct {
	size    int
	cause   cause.ID
	objects func(n int) []meta.Object
}

var shapes = map[string]shape{
	// One large pod or node.
	"selector keys and node labels": {300, cause.NodeSelectorMismatch, func(n int) []meta.Object {
		w, node := fixture.Web().Unscheduled(noMatch), fixture.Node("node-1", "")
		w.Pod.Spec.NodeSelector, node.Labels = labelsNamed("wanted-by-the-pod-", n), labelsNamed("label-", n)
		return w.With(node).Objects()
	}},
	"affinity terms": {500, cause.NodeSelectorMismatch, func(n int) []meta.Object {
		w := fixture.Web().Unscheduled(noMatch).Spec("affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {}}}")
		required := w.Pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
		for i := range n {
			term := fmt.Sprintf("matchExpressions: [{key: key-%d, operator: In, values: [a]}]", i)
			required.NodeSelectorTerms = append(required.NodeSelectorTerms, *fixture.Merge(&core.NodeSelectorTerm{}, term))
		}
		return w.With(fixture.Node("node-1", "")).Objects()
	}},
	"containers": {200, cause.AppError, func(n int) []meta.Object {
		w := crashing(fixture.Web())
		for i := range n {
			w.WithSidecar(fmt.Sprint("sidecar-", i), "")
			w.Pod.Status.ContainerStatuses[i+1] = *w.Status()
			w.Pod.Status.ContainerStatuses[i+1].Name = fmt.Sprint("sidecar-", i)
		}
		return w.Objects()
	}},
	"variables": {2000, cause.AppError, func(n int) []meta.Object {
		w := crashing(fixture.Web())
		for i := range n {
			w.Given(fmt.Sprint("VARIABLE_", i), fmt.Sprintf("$(VARIABLE_%d)", i-1))
		}
		return w.Objects()
	}},
	"volumes": {500, cause.ClaimMissing, func(n int) []meta.Object {
		w := fixture.Web().Unscheduled(`0/1 nodes are available: persistentvolumeclaim "data-0" not found.`)
		for i := range n {
			volume := fmt.Sprintf("name: data-%d, persistentVolumeClaim: {claimName: data-%[1]d}", i)
			w.Pod.Spec.Volumes = append(w.Pod.Spec.Volumes, *fixture.Merge(&core.Volume{}, volume))
		}
		return w.Objects()
	}},
	"labels and a selector": {300, cause.AppError, func(n int) []meta.Object {
		w, hits, misses := crashing(fixture.Web()), fixture.Service("hits", ""), fixture.Service("web", "")
		w.Pod.Labels = labelsNamed("label-", n)
		hits.Spec.Selector, misses.Spec.Selector = w.Pod.Labels, labelsNamed("selected-", n)
		return w.With(hits, misses).Objects()
	}},
	"events of one pod": {2000, cause.AppError, func(n int) []meta.Object {
		w := crashing(fixture.Web())
		for i := range n {
			w.Event("Unhealthy", fmt.Sprintf("Readiness probe failed: %c", 'a'+i), second)
		}
		return w.Objects()
	}},

	// One large workload.
	"replicas that fail a probe": {2000, cause.ProbeWrongPath, func(n int) []meta.Object {
		w := fixture.Web().Container("readinessProbe: {httpGet: {path: /ready, port: 80}}").Running(5*time.Minute, false)
		return replicas(w.Event("Unhealthy", "Readiness probe failed: HTTP probe failed with statuscode: 404", second), n)
	}},
	"replicas beside healthy ones": {1000, cause.AppError, func(n int) []meta.Object {
		healthy := fixture.Web().Age(time.Hour)
		healthy.Pod.Name += "-healthy"
		return slices.Concat(replicas(crashing(fixture.Web()), n), replicas(healthy, n))
	}},
	"replicas that need a database": {1000, cause.DependencyDown, func(n int) []meta.Object {
		return slices.Concat(replicas(clientOf("db", "web"), n), replicas(served(crashing(fixture.App("db"))), n))
	}},
	"replicas with no room": {1000, cause.InsufficientCPU, func(n int) []meta.Object {
		return replicas(fixture.Web().Container(tooBig).Unscheduled(noCPU).With(fixture.Node("node-1", "")), n)
	}},
	"replicas with their own labels": {2000, cause.AppError, func(n int) []meta.Object {
		objects := replicas(served(crashing(fixture.App("web"))), n)
		for _, object := range objects {
			object.SetLabels(map[string]string{"app": "web", "name": object.GetName()})
		}
		return objects
	}},
	"revisions": {500, cause.AppError, each(func(i int) *fixture.Workload {
		w := crashing(fixture.Web()).Given("REVISION", fmt.Sprint(i))
		w.ReplicaSet.Name, w.Pod.Name, w.Pod.Labels = fmt.Sprint("web-", i), fmt.Sprint("web-", i, "-a"), nil
		w.ReplicaSet.Annotations["deployment.kubernetes.io/revision"] = fmt.Sprint(i + 1)
		fixture.OwnedBy(w.Pod, "apps/v1", "ReplicaSet", w.ReplicaSet.Name)
		return w
	})},
	"chain of owners": {2000, cause.AppError, each(func(i int) *fixture.Workload {
		w := crashing(app(i))
		fixture.OwnedBy(w.ReplicaSet, "apps/v1", "ReplicaSet", fmt.Sprintf("app-%d-5d8f7", i-1))
		return fixture.Only(w.Pod, w.ReplicaSet)
	})},

	// Many workloads in one namespace.
	"scheduler names": {1000, cause.SchedulerSilent, each(func(i int) *fixture.Workload {
		return app(i).Unscheduled("").Spec(fmt.Sprint("schedulerName: scheduler-", i))
	})},
	"dependants of one database": {500, cause.DependencyDown, func(n int) []meta.Object {
		clients := each(func(i int) *fixture.Workload { return clientOf("db", appName(i)) })
		return slices.Concat(clients(n), served(crashing(fixture.App("db"))).Objects())
	}},
	"dependants on a dead node": {500, cause.NodeNotReady, func(n int) []meta.Object {
		clients := each(func(i int) *fixture.Workload { return clientOf("db", appName(i)).Spec("nodeName: node-2") })
		return slices.Concat(clients(n), served(fixture.App("db")).With(fixture.DeadNode("node-1")).Objects())
	}},
	"chain of dependencies": {300, cause.DependencyDown, each(func(i int) *fixture.Workload {
		return served(clientOf(appName(i+1), appName(i)))
	})},
	"cycle of dependencies": {300, cause.DependencyDown, func(n int) []meta.Object {
		return each(func(i int) *fixture.Workload { return served(clientOf(appName((i+1)%n), appName(i))) })(n)
	}},
	"clients of a missing Service": {300, cause.ServiceMissing, func(n int) []meta.Object {
		clients := each(func(i int) *fixture.Workload { return clientOf("db", appName(i)) })
		return slices.Concat(clients(n), fixture.App("db").Objects())
	}},
	"Services that miss their workloads": {500, cause.ServiceSelectorMismatch, each(func(i int) *fixture.Workload {
		return app(i).With(fixture.Service(appName(i), "selector: {app: other}"))
	})},
	"Services of one large workload": {500, cause.AppError, func(n int) []meta.Object {
		services := each(func(i int) *fixture.Workload {
			return fixture.Only(fixture.Service(appName(i), "selector: {app: web}"))
		})
		return slices.Concat(services(n), replicas(crashing(fixture.App("web")), n))
	}},
	"Services that select everything": {200, cause.DependencyDown, func(n int) []meta.Object {
		backends := each(func(i int) *fixture.Workload {
			w := crashing(app(i)).With(fixture.Service(appName(i), "selector: {tier: back}"))
			w.Pod.Labels["tier"] = "back"
			return w.Beside(clientOf(appName(i), fmt.Sprint("client-", i)))
		})
		return backends(n)
	}},
	"network policies": {200, cause.AppError, func(n int) []meta.Object {
		clients := each(func(i int) *fixture.Workload {
			policy := fmt.Sprintf("spec: {podSelector: {matchLabels: {app: %s}}}", appName(i))
			return clientOf("db", appName(i)).With(fixture.Object("NetworkPolicy/"+appName(i), policy))
		})
		return slices.Concat(clients(n), served(fixture.App("db")).Objects())
	}},
	"budgets in a drain": {200, cause.DrainBlocked, each(func(i int) *fixture.Workload {
		budget, node := fixture.SpentBudget(appName(i), "minAvailable: 1", 1, 1, 1, time.Hour), nodeName(i/20)
		budget.Spec.Selector.MatchLabels = map[string]string{"app": appName(i)}
		return app(i).Spec("nodeName: "+node).With(budget, fixture.CordonedNode(node, time.Hour))
	})},
	"autoscalers with no target": {200, cause.AutoscalerFailing, each(func(i int) *fixture.Workload {
		hpa := fixture.Autoscaler(appName(i), "AbleToScale", "FailedGetScale", `deployments/scale.apps "gone" not found`, time.Hour)
		hpa.Spec.ScaleTargetRef.Name = fmt.Sprint("gone-", i)
		return app(i).With(hpa)
	})},
	"affinities": {300, cause.PodAffinityUnsatisfied, each(func(i int) *fixture.Workload {
		w := app(i).Unscheduled("0/1 nodes are available: 1 node(s) didn't match pod affinity rules.")
		partner := fixture.App(fmt.Sprint("partner-", i)).Spec("nodeName: " + nodeName(i))
		return w.Spec(affinity("podAffinity", partner.Deployment.Name)).Beside(partner).With(fixture.Node(nodeName(i), ""))
	})},
	"anti-affinities": {300, cause.PodAntiAffinityConflict, each(func(i int) *fixture.Workload {
		w := app(i).Unscheduled("0/1 nodes are available: 1 node(s) didn't satisfy existing pods anti-affinity rules.")
		return w.Beside(fixture.App(fmt.Sprint("rival-", i)).Spec(affinity("podAntiAffinity", appName(i))))
	})},
	"webhooks": {500, cause.WebhookUnreachable, each(func(i int) *fixture.Workload {
		const refusal = `Internal error occurred: failed calling webhook "hook-%d.example.com": ` +
			`Post "https://hook-%[1]d.shop.svc:443/check": dial tcp 192.0.2.1:443: connect: connection refused`
		return app(i).Refused(fmt.Sprintf(refusal, i))
	})},
	"claims": {500, cause.NoMatchingVolume, each(func(i int) *fixture.Workload {
		return storms["no volumes"].victim(app(i), i)
	})},
	"claims that another pod holds": {300, cause.VolumeInUse, each(func(i int) *fixture.Workload {
		volumes := fmt.Sprintf("volumes: [{name: data, persistentVolumeClaim: {claimName: %s-data}}]", appName(i))
		w := app(i).Spec(volumes).Creating("FailedAttachVolume", "Multi-Attach error for volume")
		holder := fixture.App(fmt.Sprint("holder-", i)).Spec(volumes).Spec("nodeName: node-2")
		return w.Beside(holder).With(claimOf(w, "spec: {accessModes: [ReadWriteOnce]}, status: {phase: Bound}"))
	})},
	"denied pulls beside healthy pods": {200, cause.ImageAccessDenied, each(func(i int) *fixture.Workload {
		healthy := fixture.App(fmt.Sprint("healthy-", i)).Container("image: registry.example.com/shop/" + appName(i))
		return app(i).Waiting("ErrImagePull", "401 Unauthorized").Beside(healthy)
	})},
	"silent probes on one node": {500, cause.ProbeTimeout, each(func(i int) *fixture.Workload {
		w := app(i).Container("readinessProbe: {httpGet: {path: /ready, port: 80}}").Running(5*time.Minute, false)
		return w.Event("Unhealthy", `Readiness probe failed: Get "http://192.0.2.1:80/ready": context deadline exceeded`, second)
	})},

	// Many nodes.
	"pools": {500, cause.AppError, each(func(i int) *fixture.Workload {
		node := fixture.Node(nodeName(i), fmt.Sprintf("metadata: {labels: {cloud.google.com/gke-nodepool: pool-%d}}", i))
		return crashing(fixture.Web()).With(node)
	})},

	// These still cost the product of two counts. Both take an administrator.
	"quotas": {200, cause.OOMKilled, each(func(i int) *fixture.Workload {
		w := app(i).Container("resources: {limits: {memory: 64Mi}}").Crashing(137, "OOMKilled", second)
		return w.With(fixture.Object("ResourceQuota/"+appName(i), "spec: {hard: {limits.memory: 1Ti}}"))
	})},
	"tolerations and taints": {300, cause.UntoleratedTaint, func(n int) []meta.Object {
		w, node := fixture.Web().Unscheduled("0/1 nodes are available: 1 node(s) had untolerated taint(s)."), fixture.Node("node-1", "")
		for i := range n {
			w.Pod.Spec.Tolerations = append(w.Pod.Spec.Tolerations, core.Toleration{Key: fmt.Sprint("other-", i)})
			node.Spec.Taints = append(node.Spec.Taints, core.Taint{Key: fmt.Sprint("taint-", i), Effect: core.TaintEffectNoSchedule})
		}
		return w.With(node).Objects()
	}},
}

func appName(i int) string { return fmt.Sprint("app-", i) }

func app(i int) *fixture.Workload { return fixture.App(appName(i)) }

func crashing(w *fixture.Workload) *fixture.Workload { return w.Crashing(1, "Error", second) }

func served(w *fixture.Workload) *fixture.Workload {
	return w.With(fixture.Service(w.Deployment.Name, ""))
}

func clientOf(service, name string) *fixture.Workload {
	return crashing(fixture.App(name)).Given("PEER", service+":80")
}

func affinity(field, name string) string {
	term := "{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: " + name + "}}}"
	return "affinity: {" + field + ": {requiredDuringSchedulingIgnoredDuringExecution: [" + term + "]}}"
}

func labelsNamed(prefix string, n int) map[string]string {
	labels := map[string]string{}
	for i := range n {
		labels[fmt.Sprint(prefix, i)] = "yes"
	}
	return labels
}

// each makes a shape of n scenes.
func each(scene func(i int) *fixture.Workload) func(n int) []meta.Object {
	return func(n int) (objects []meta.Object) {
		for i := range n {
			objects = append(objects, scene(i).Objects()...)
		}
		return objects
	}
}

// replicas returns a scene with n more copies of its pod, each with the pod's events.
func replicas(w *fixture.Workload, n int) []meta.Object {
	objects := w.Objects()
	for i := range n {
		pod := w.Pod.DeepCopy()
		pod.Name += fmt.Sprint(i)
		objects = append(objects, pod)
		for _, other := range w.Others {
			if event, isEvent := other.(*core.Event); isEvent {
				event = event.DeepCopy()
				event.InvolvedObject.Name = pod.Name
				objects = append(objects, event)
			}
		}
	}
	return objects
}
