package dashboards

import (
	"fmt"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

func capacity() *dashboard.DashboardBuilder {
	b := board("Capacity", "Requests, limits and usage against allocatable; claims; quotas.", "now-1h").
		WithVariable(variable("pool", "podtriage_pool_allocatable_ratio{IN_CLUSTER}")).
		WithPanel(openFindings("Risks", `IN_CLUSTER, layer="capacity"`).Height(8))
	perNode := func(measure, resource string) string {
		return fmt.Sprintf("max by (cluster, pool, node) (podtriage_node_%s_%s{IN_POOL})", measure, resource)
	}
	resources := [][2]string{{"CPU", "cpu_cores"}, {"Memory", "memory_bytes"}}
	measures := []string{"requests", "limits", "usage"}
	for _, resource := range resources {
		for _, measure := range measures {
			expr := fmt.Sprintf("max by (cluster, pool) (podtriage_pool_allocatable_ratio{IN_POOL, resource=%q, measure=%q})", strings.ToLower(resource[0]), measure)
			b.WithPanel(graph(resource[0]+" "+measure+" of allocatable, by pool", "percentunit", expr, "{{cluster}} {{pool}}").Span(8))
		}
	}
	for _, resource := range resources {
		for _, measure := range measures {
			expr := fmt.Sprintf("topk(50, %s / %s)", perNode(measure, resource[1]), perNode("allocatable", resource[1]))
			b.WithPanel(rows(resource[0]+" "+measure+", fullest nodes", expr, value{"of allocatable", "percentunit"}, "node", "pool").Span(8))
		}
	}
	return b.
		WithPanel(rows("Containers with no memory limit", "topk(50, "+perNode("containers_without", "memory_limit")+")", value{"containers", "short"}, "node", "pool").Span(8)).
		WithPanel(rows("Claims", `sum by (storage_class, phase) (max by (cluster, namespace, storage_class, phase) (podtriage_claims{IN_SCOPE}))`,
			value{"claims", "short"}, "storage_class", "phase").Span(8)).
		WithPanel(rows("Quotas", `max by (cluster, namespace, quota, resource) (podtriage_quota_used_ratio{IN_SCOPE})`,
			value{"used", "percentunit"}, "namespace", "quota", "resource").Span(8))
}
