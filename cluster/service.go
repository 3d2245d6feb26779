package cluster

import (
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
)

// Service is what remains of a Service after compaction.
type Service struct {
	Ref
	Created Time
	// Selector is empty for a Service whose endpoints are kept by something else, and for an alias.
	Selector Labels
	// OnlyPod is the one pod of a StatefulSet that it selects, by name or by ordinal.
	OnlyPod   string
	Ports     []core.ServicePort
	ClusterIP string
	// AliasOf is the host behind a Service of type ExternalName.
	AliasOf string
	// PublishesUnready means that pods are endpoints even while they are not Ready.
	PublishesUnready bool
	Manager          *Manager
}

// Headless reports whether its name resolves to its pods, so that clients reach those on any port.
func (s *Service) Headless() bool { return s.ClusterIP == core.ClusterIPNone }

func serviceOf(ref Ref, in *core.Service) *Service {
	service := &Service{
		Ref: ref, Created: At(in.CreationTimestamp.Time), Ports: slices.Clone(in.Spec.Ports), ClusterIP: name(in.Spec.ClusterIP),
		PublishesUnready: in.Spec.PublishNotReadyAddresses, Manager: managerOf(&in.ObjectMeta, controllerOf(&in.ObjectMeta)),
	}
	if in.Spec.Type == core.ServiceTypeExternalName {
		service.AliasOf = strings.ToLower(name(in.Spec.ExternalName))
		return service
	}
	service.Selector = LabelsOf(in.Spec.Selector)
	for key, value := range in.Spec.Selector {
		if IsPerPodLabel(key) {
			service.OnlyPod = max(service.OnlyPod, name(value))
		}
	}
	return service
}
