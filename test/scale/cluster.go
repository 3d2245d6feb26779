package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"time"

	etcd "go.etcd.io/etcd/client/v3"
	apps "k8s.io/api/apps/v1"
	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	corev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/clientcmd"
)

// templates holds a real two-container pod of 10 kB, with its ReplicaSet, Deployment and node.
//
//go:embed templates.json
var templates []byte

var ctx = context.Background()

const (
	podsPerNode, podsPerWorkload, namespaces = 30, 15, 200
	templateHash                             = "7d9c5b6f4"
)

// cluster writes objects straight into etcd, which is many times faster than through the API.
type cluster struct {
	pods, nodes int
	api         *corev1.CoreV1Client
	etcd        *etcd.Client

	kubelets *kubelets

	pod        core.Pod
	replicaSet apps.ReplicaSet
	deployment apps.Deployment
	node       core.Node
}

func newCluster(pods int) *cluster {
	config := must(clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG")))
	config.QPS, config.ContentType, config.DisableCompression = -1, runtime.ContentTypeProtobuf, true
	c := &cluster{pods: pods, nodes: pods / podsPerNode, api: must(corev1.NewForConfig(config)), etcd: must(etcd.New(etcd.Config{Endpoints: []string{"127.0.0.1:2379"}}))}
	c.kubelets = startKubelets()
	check(json.Unmarshal(templates, &[]any{&c.pod, &c.replicaSet, &c.deployment, &c.node}))
	return c
}

func controlAPIServer(verb string) { check(exec.Command("test/cluster/cluster", "api", verb).Run()) }

// scaled shrinks a bad day's size in step with the cluster.
func (c *cluster) scaled(atFullSize int) int { return max(atFullSize*c.pods/150_000, 1) }

func names(pod int) (namespace, workload, name string) {
	workload = fmt.Sprintf("service-%05d", pod/podsPerWorkload)
	return fmt.Sprintf("team-%03d", pod/podsPerWorkload%namespaces), workload, fmt.Sprintf("%s-%s-%05x", workload, templateHash, pod)
}

func nodeName(node int) string { return fmt.Sprintf("node-%04d", node) }

// crashesFromTheStart picks one workload of each hundred, in ever different namespaces.
func crashesFromTheStart(pod int) bool {
	workload := pod / podsPerWorkload
	return workload%100 == workload/100%100
}

func (c *cluster) crashingWorkloads() (count int) {
	for pod := 0; pod < c.pods; pod += podsPerWorkload {
		if crashesFromTheStart(pod) {
			count++
		}
	}
	return count
}

func (c *cluster) load() {
	c.serveUsage()
	b := c.batch()
	for resource, o := range c.objects() {
		b.put(resource, o, o.GetNamespace(), o.GetName())
	}
	b.flush()
	c.settle()
}

// settle waits until the API server's cache of pods has caught up with etcd.
func (c *cluster) settle() {
	b, name := c.batch(), fmt.Sprint("marker-", time.Now().UnixNano())
	b.put("pods", c.podOf("marker", 0), "marker", name)
	b.flush()
	await("the API server to catch up", func() bool {
		_, err := c.api.Pods("marker").Get(ctx, name, meta.GetOptions{ResourceVersion: "0"})
		return err == nil
	})
	c.remove("pods", "marker")
	time.Sleep(time.Duration(c.scaled(15)) * time.Second)
}

func (c *cluster) remove(resource, namespace string) {
	b := c.batch()
	for _, stored := range must(c.etcd.Get(ctx, key(resource, namespace, ""), etcd.WithPrefix(), etcd.WithKeysOnly())).Kvs {
		b.add(etcd.OpDelete(string(stored.Key)))
	}
	b.flush()
}

// await polls, and returns how long that took.
func await(what string, holds func() bool) time.Duration {
	began := time.Now()
	for !holds() {
		if time.Since(began) > 10*time.Minute {
			panic("gave up waiting for " + what)
		}
		time.Sleep(200 * time.Millisecond)
	}
	return time.Since(began)
}

// paced calls a function for each index, at no more than the given rate a second.
func paced(count, rate int, do func(i int)) {
	spread(count, time.Duration(count)*time.Second/time.Duration(rate), do)
}

// spread calls a function for each index, evenly over at least the given time.
func spread(count int, over time.Duration, do func(i int)) {
	began := time.Now()
	for i := range count {
		time.Sleep(time.Until(began.Add(over * time.Duration(i) / time.Duration(count))))
		do(i)
	}
}
