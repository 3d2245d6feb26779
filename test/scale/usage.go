package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"time"

	etcd "go.etcd.io/etcd/client/v3"
	"k8s.io/apimachinery/pkg/runtime"
)

const usageDefinition = `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
  "metadata": {"name": "nodes.metrics.k8s.io", "annotations": {"api-approved.kubernetes.io": "unapproved, for a benchmark"}},
  "spec": {"group": "metrics.k8s.io", "scope": "Cluster", "names": {"plural": "nodes", "kind": "NodeMetrics"}, "versions": [
    {"name": "v1beta1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}}]}}`

// serveUsage stands in for metrics-server with a custom resource of the same group, kind and shape.
func (c *cluster) serveUsage() {
	must(c.api.RESTClient().Post().AbsPath("/apis/apiextensions.k8s.io/v1/customresourcedefinitions").
		SetHeader("Content-Type", runtime.ContentTypeJSON).Body([]byte(usageDefinition)).DoRaw(ctx))
	c.writeUsage(0)
}

// writeUsage gives every node a new reading, spread over the given time.
func (c *cluster) writeUsage(over time.Duration) {
	b := c.batch()
	spread(c.nodes, over, func(i int) {
		reading := must(json.Marshal(c.usageOf(i)))
		b.add(etcd.OpPut(key("metrics.k8s.io/nodes", "", nodeName(i)), string(reading)))
	})
	b.flush()
}

func (c *cluster) usageOf(node int) map[string]any {
	return map[string]any{
		"apiVersion": "metrics.k8s.io/v1beta1", "kind": "NodeMetrics", "timestamp": time.Now(), "window": "20s",
		"metadata": map[string]any{"name": nodeName(node), "uid": uid(nodeName(node)), "labels": c.node.Labels},
		"usage":    map[string]string{"cpu": fmt.Sprint(1e9+rand.Int64N(1e9), "n"), "memory": fmt.Sprint(2<<20+rand.IntN(1<<20), "Ki")},
	}
}
