package service

import (
	"fmt"
	"slices"
	"strconv"

	core "k8s.io/api/core/v1"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/classify/remedy"
	"github.com/podtriage/podtriage/classify/rule"
	"github.com/podtriage/podtriage/classify/words"
	"github.com/podtriage/podtriage/cluster"
)

var (
	// PortNotOffered is a Service that lacks the port that all of its several clients use.
	PortNotOffered = rule.Rule[Target]{ID: cause.ServicePortMismatch, Match: matchPortNotOffered}
	// ClientMissesPort is an address with a port that its Service does not have.
	ClientMissesPort = rule.Rule[Use]{ID: cause.ServicePortMismatch, Match: matchClientPort}
)

// MissesPort reports whether a client's port is not one of a Service, which may be nil.
func MissesPort(service *cluster.Service, port int32) bool {
	if service == nil || port == 0 || service.Headless() || service.AliasOf != "" {
		return false
	}
	return !slices.ContainsFunc(service.Ports, func(offered core.ServicePort) bool { return offered.Port == port })
}

func matchPortNotOffered(v *cluster.View, t Target) *rule.Result {
	if len(t.Backends) != 1 || len(t.Clients) == 0 {
		return nil
	}
	port := t.Clients[0].Port
	if !MissesPort(t.Service, port) || slices.ContainsFunc(t.Clients, func(c Client) bool { return c.Port != port }) {
		return nil
	}
	if len(t.clientNames(t.Backends[0])) < 2 || podsOf(v, t.Backends[0]).newest == nil {
		return nil
	}
	return cutOff(v, t.Backends[0], cause.Warning, func() rule.Text {
		text := rule.Summary("Service %s has %s, but all its clients use port %d.", t.Name, offeredPorts(t.Service), port)
		t.addClients(&text, t.Backends[0])
		text.AddSymptom("Service %s lacks the port that its clients use", t.Name)
		text.Fix = remedy.Steps(addPort(v, t, port))
		return text
	})
}

// addPort leaves the present port to whoever uses it.
func addPort(v *cluster.View, t Target, port int32) cause.Step {
	if len(t.Service.Ports) != 1 {
		return remedy.Manual("Add port %d to the Service.", port)
	}
	present := t.Service.Ports[0]
	target := PortOn(podsOf(v, t.Backends[0]).newest, TargetOf(present))
	var patch []map[string]any
	// Several ports must each have a name.
	if present.Name == "" {
		patch = append(patch, map[string]any{"op": "add", "path": "/spec/ports/0/name", "value": fmt.Sprint("port-", present.Port)})
	}
	added := map[string]any{"name": fmt.Sprint("port-", port), "port": port, "targetPort": target, "protocol": protocolOf(present.Protocol)}
	patch = append(patch, map[string]any{"op": "add", "path": "/spec/ports/-", "value": added})
	return t.patch(fmt.Sprintf("Add port %d to the Service, leading to %d on its pods.", port, target), "spec.ports", "json", remedy.JSONAt(patch))
}

func matchClientPort(v *cluster.View, use Use) *rule.Result {
	client := use.Client
	if !MissesPort(use.Service, client.Port) {
		return nil
	}
	return found(v, client.Workload, cause.Warning, func() rule.Text {
		name := NameFrom(client.Workload.Namespace, use.Ref)
		text := client.summary("uses port %d of Service %s, which has only %s.", client.Port, name, offeredPorts(use.Service))
		meant := meantPort(use.Service, client.Port)
		if meant == 0 {
			text.Fix = remedy.Advice("Give it the port that it needs from those of the Service, or add port %d to the Service.", client.Port)
			return text
		}
		text.Fix = remedy.Steps(client.pointAt(use.Ref, meant))
		return text
	})
}

// meantPort is the Service's only port, or the one that leads to the port that the client took for it.
func meantPort(service *cluster.Service, used int32) int32 {
	for _, port := range service.Ports {
		if len(service.Ports) == 1 || TargetOf(port).IntVal == used {
			return port.Port
		}
	}
	return 0
}

func offeredPorts(service *cluster.Service) string {
	numbers := make([]string, len(service.Ports))
	for i, port := range service.Ports {
		numbers[i] = strconv.Itoa(int(port.Port))
	}
	if len(numbers) == 1 {
		return "port " + numbers[0]
	}
	return "ports " + words.List(numbers, 6)
}
