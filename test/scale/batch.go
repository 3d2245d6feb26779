package main

import (
	"bytes"
	"cmp"
	"fmt"

	etcd "go.etcd.io/etcd/client/v3"
	"golang.org/x/sync/errgroup"
	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes/scheme"
)

type object interface {
	runtime.Object
	meta.Object
}

// batch is a run of writes, several in flight at once. Each is its own transaction: the API server's cache
// needs every change to have a revision of its own.
type batch struct {
	*cluster
	writing errgroup.Group
}

func (c *cluster) batch() *batch {
	b := &batch{cluster: c}
	b.writing.SetLimit(32)
	return b
}

var codec = protobuf.NewSerializer(scheme.Scheme, scheme.Scheme)

// storedAs holds the resources that etcd knows by another name.
var storedAs = map[string]string{"nodes": "minions", "services": "services/specs"}

func key(resource, namespace, name string) string {
	resource = cmp.Or(storedAs[resource], resource)
	if namespace != "" {
		resource += "/" + namespace
	}
	return "/registry/" + resource + "/" + name
}

func uid(name string) types.UID { return types.UID(fmt.Sprintf("%036s", name)) }

func identify(o meta.Object, namespace, name string) {
	o.SetNamespace(namespace)
	o.SetName(name)
	o.SetUID(uid(name))
	o.SetResourceVersion("")
}

func (b *batch) putStatus(pod *core.Pod, namespace, name string) {
	if *stormRate > 0 {
		b.put("pods", pod, namespace, name)
		return
	}
	identify(pod, namespace, name)
	b.writing.Go(func() error {
		_, err := b.api.Pods(namespace).UpdateStatus(ctx, pod, meta.UpdateOptions{})
		return err
	})
}

func (b *batch) put(resource string, o object, namespace, name string) {
	identify(o, namespace, name)
	var encoded bytes.Buffer
	check(codec.Encode(o, &encoded))
	b.add(etcd.OpPut(key(resource, namespace, name), encoded.String()))
}

func (b *batch) add(op etcd.Op) {
	b.writing.Go(func() error {
		_, err := b.etcd.Do(ctx, op)
		return err
	})
}

func (b *batch) flush() { check(b.writing.Wait()) }
