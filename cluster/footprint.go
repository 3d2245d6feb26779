package cluster

import (
	"maps"
	"slices"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	resourcehelper "k8s.io/component-helpers/resource"
)

// Footprint is what is needed of a spec while its pods are well. A workload's template, its pods and
// most of its revisions share one.
type Footprint struct {
	// Requests and Limits are what the scheduler counts, sidecars and overhead included.
	Requests, Limits Resources
	// Containers lists init containers first, as Pod.Containers does.
	Containers []ContainerInfo
	HostPorts  []HostPort
	// Ports are those that its containers declare, and ProbedPorts those that their probes ask.
	Ports       []core.ContainerPort
	ProbedPorts []intstr.IntOrString
	// RunsToCompletion means that the pod is expected to exit.
	RunsToCompletion bool
}

// ContainerInfo is what is needed of a container without decoding the spec.
type ContainerInfo struct {
	Name string
	// Init is a container that runs to completion before the app. A native sidecar is not.
	Init          bool
	NoMemoryLimit bool
	// GatesReadiness means that a startup or readiness probe tells when the app is up.
	GatesReadiness bool
}

// HostPort is a port that a pod holds on its node.
type HostPort struct {
	IP       string
	Protocol core.Protocol
	Port     int32
}

// outlineOf keeps the fields that a footprint follows from.
func outlineOf(spec *core.PodSpec) core.PodSpec {
	outline := func(containers []core.Container) []core.Container {
		outlined := make([]core.Container, len(containers))
		for i := range containers {
			c := &containers[i]
			outlined[i] = core.Container{
				Name: c.Name, Resources: c.Resources, RestartPolicy: c.RestartPolicy, Ports: c.Ports,
				ReadinessProbe: outlineProbe(c.ReadinessProbe), LivenessProbe: outlineProbe(c.LivenessProbe), StartupProbe: outlineProbe(c.StartupProbe),
			}
		}
		return outlined
	}
	return core.PodSpec{
		InitContainers: outline(spec.InitContainers), Containers: outline(spec.Containers),
		RestartPolicy: spec.RestartPolicy, Overhead: spec.Overhead, Resources: spec.Resources,
	}
}

// outlineProbe keeps only that there is a probe, and its port.
func outlineProbe(probe *core.Probe) *core.Probe {
	if probe == nil {
		return nil
	}
	outlined := &core.Probe{}
	if port, isNetwork := ProbedPort(probe); isNetwork {
		outlined.TCPSocket = &core.TCPSocketAction{Port: port}
	}
	return outlined
}

// ProbedPort returns the port that a probe asks. The probe may be nil.
func ProbedPort(probe *core.Probe) (port intstr.IntOrString, isNetwork bool) {
	switch {
	case probe == nil:
	case probe.HTTPGet != nil:
		return probe.HTTPGet.Port, true
	case probe.TCPSocket != nil:
		return probe.TCPSocket.Port, true
	case probe.GRPC != nil:
		return intstr.FromInt32(probe.GRPC.Port), true
	}
	return port, false
}

// resizing reports whether a container holds other requests than its spec asks for.
func resizing(spec *core.PodSpec, status *core.PodStatus) bool {
	for i := range status.ContainerStatuses {
		held := &status.ContainerStatuses[i]
		for j := range spec.Containers {
			if wanted := &spec.Containers[j]; wanted.Name == held.Name && held.AllocatedResources != nil &&
				!maps.EqualFunc(held.AllocatedResources, wanted.Resources.Requests, resource.Quantity.Equal) {
				return true
			}
		}
	}
	return false
}

// footprintInResize is that of a pod which holds other requests than its replicas do.
func footprintInResize(spec *core.PodSpec, status *core.PodStatus) *Footprint {
	pod := core.Pod{Spec: outlineOf(spec), Status: core.PodStatus{Conditions: status.Conditions}}
	for _, held := range status.ContainerStatuses {
		allocated := core.ContainerStatus{Name: held.Name, AllocatedResources: held.AllocatedResources}
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, allocated)
	}
	return footprintOf(&pod)
}

// footprintOf takes a pod whose spec is an outline.
func footprintOf(pod *core.Pod) *Footprint {
	options := resourcehelper.PodResourcesOptions{UseStatusResources: len(pod.Status.ContainerStatuses) > 0}
	spec := &pod.Spec
	footprint := &Footprint{
		Requests:         resourcesOf(resourcehelper.PodRequests(pod, options)),
		Limits:           resourcesOf(resourcehelper.PodLimits(pod, options)),
		RunsToCompletion: spec.RestartPolicy == core.RestartPolicyNever || spec.RestartPolicy == core.RestartPolicyOnFailure,
	}
	podLimited := spec.Resources != nil && !spec.Resources.Limits.Memory().IsZero()
	for i, c := range slices.Concat(spec.InitContainers, spec.Containers) {
		init := i < len(spec.InitContainers) && !IsSidecar(&c)
		footprint.Containers = append(footprint.Containers, ContainerInfo{
			Name:           c.Name,
			Init:           init,
			NoMemoryLimit:  !init && !podLimited && c.Resources.Limits.Memory().IsZero(),
			GatesReadiness: c.ReadinessProbe != nil || c.StartupProbe != nil,
		})
		for _, probe := range []*core.Probe{c.ReadinessProbe, c.LivenessProbe, c.StartupProbe} {
			if port, isNetwork := ProbedPort(probe); isNetwork {
				footprint.ProbedPorts = append(footprint.ProbedPorts, port)
			}
		}
		footprint.Ports = append(footprint.Ports, c.Ports...)
		for _, port := range c.Ports {
			if port.HostPort != 0 && !init {
				footprint.HostPorts = append(footprint.HostPorts, HostPort{port.HostIP, port.Protocol, port.HostPort})
			}
		}
	}
	return footprint
}

// IsSidecar reports whether an init container keeps running beside the app.
func IsSidecar(c *core.Container) bool {
	return c.RestartPolicy != nil && *c.RestartPolicy == core.ContainerRestartPolicyAlways
}
