package classify_test

import (
	"testing"

	meta "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podtriage/podtriage/cause"
	"github.com/podtriage/podtriage/internal/fixture"
)

func capacityScenes() []scene {
	limited := func(limit string, objects ...meta.Object) *fixture.Workload {
		return web().Container("resources: {requests: {memory: 1Gi}, limits: {memory: " + limit + "}}").With(objects...)
	}
	usage := object("NodeMetrics/node-1", "usage: {memory: 3900Mi}")
	full := func(name string) meta.Object { return occupant(name, "resources: {requests: {cpu: 1900m}}") }
	return []scene{
		expect("mild", limited("5Gi", node("node-1", ""), occupant("node-1", "")), cause.NodeMemoryOvercommitted, "info", "125%", "other/Pod/on-node-1 (app)", "LimitRange", "!Nothing is reserved"),
		expect("in use", limited("5Gi", node("node-1", ""), usage), cause.NodeMemoryOvercommitted, "warning"),
		expect("one ticket for one node", limited("5Gi", node("node-1", ""), usage), cause.NodeMemoryHigh, "info"),
		expect("alone", limited("2Gi", node("node-1", ""), usage), cause.NodeMemoryHigh, "warning", "95%"),
		expect("disk", web().With(node("node-1", `status: {conditions: [{type: DiskPressure, status: "True"}]}`)), cause.NodePressure, "warning", "DiskPressure"),
		expect("only the eviction margin", web().With(node("node-1", "status: {capacity: {memory: 4196Mi}}")), cause.NodeUnreserved, "info", "systemReserved", "evictionHard"),
		expect("every node", web().With(node("a", ""), node("b", ""), full("a"), full("b")), cause.NodeRequestsSaturated, "warning NodePool/default", "100m cpu"),
		expect("nine tenths", web().With(object("ResourceQuota/team", "status: {hard: {requests.cpu: 10, services: 1}, used: {requests.cpu: 9500m, services: 1}}")),
			cause.QuotaNearlyFull, "info", "requests.cpu 9500m of 10", "!services"),
	}
}

func TestOneFullNodeInAPoolWithRoomIsNormal(t *testing.T) {
	if findings := findingsOf(node("a", ""), node("b", ""), occupant("a", "resources: {requests: {cpu: 2}}")); len(findings) > 0 {
		t.Errorf("got %+v", findings[0])
	}
}
