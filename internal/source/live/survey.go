package live

import (
	"context"
	stdjson "encoding/json"
	"fmt"
	"path"
	"slices"

	core "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"

	"github.com/podtriage/podtriage/cluster"
)

// Survey reads what decides how new pods would fare in some namespaces. Room and clients depend on all namespaces,
// so it reads pods, Services and long-running workloads everywhere if it may.
func (r *Reading) Survey(ctx context.Context, namespaces []string) error {
	skew, err := r.Client.Heartbeat(ctx)
	if err != nil {
		return err
	}
	r.Engine.SetContact(true, skew)
	r.done = map[string]bool{}
	var queries []query
	for _, kind := range []string{
		cluster.KindPod, cluster.KindNode, cluster.KindNamespace, cluster.KindVolume, cluster.KindClass, cluster.KindService,
		cluster.KindDeployment, cluster.KindStatefulSet, cluster.KindDaemonSet,
	} {
		queries = append(queries, queryFor(kind, ""))
	}
	if err := r.fetch(ctx, queries...); err != nil {
		return err
	}
	queries = nil
	r.Engine.Access(func(state *cluster.State) {
		for _, namespace := range namespaces {
			for _, kind := range cluster.Kinds() {
				if kind.Namespaced && kind.Name != cluster.KindEvent && !state.Synced(kind.Name, namespace) {
					queries = append(queries, queryFor(kind.Name, namespace))
				}
			}
			if !state.Synced(cluster.KindNamespace, "") {
				queries = append(queries, named(cluster.KindNamespace, "", namespace))
			}
		}
	})
	if err := r.fetch(ctx, queries...); err != nil {
		return err
	}
	// With the wrong credentials nothing would be checked, and that must not pass.
	r.Engine.Access(func(state *cluster.State) {
		if len(namespaces) > 0 && !slices.ContainsFunc(namespaces, func(name string) bool { return state.Synced(cluster.KindPod, name) }) {
			err = fmt.Errorf("you may not list pods in namespace %s: check -n and your credentials, or pass --cluster-dump", namespaces[0])
		}
	})
	return err
}

// Referent reads one object that a pod names. It is nil if there is none, and not known if the user may not read it.
// Unless its content is wanted, the server is asked for its metadata alone.
func (c *Client) Referent(ctx context.Context, ref cluster.Ref, content bool) (referent *cluster.Referent, known bool, err error) {
	if len(rest.IsValidPathSegmentName(ref.Name)) > 0 || ref.Name == "" {
		return nil, true, nil
	}
	kind, _ := cluster.ReferentKind(ref.Kind)
	root, accept := "/api", runtime.ContentTypeJSON
	if kind.Group != "" {
		root = path.Join("/apis", kind.Group)
	}
	if !content {
		accept += ";as=PartialObjectMetadata;g=meta.k8s.io;v=v1"
	}
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	body, err := c.rest.Get().AbsPath(root, kind.Version).NamespaceIfScoped(ref.Namespace, kind.Namespaced).
		Resource(kind.Resource).Name(ref.Name).SetHeader("Accept", accept).DoRaw(ctx)
	defer clear(body)
	switch {
	case apierrors.IsNotFound(err):
		return nil, true, nil
	case apierrors.IsForbidden(err):
		return nil, false, nil
	case err != nil:
		return nil, false, fmt.Errorf("cannot read %s: %w. Check that kubectl can, and try again", ref, err)
	}
	referent, known = cluster.DecodeReferent(ref.Kind, body)
	return referent, known, nil
}

// DryRun has the API server admit a pod without storing it. It is the only request of this package that is no GET.
// A refusal is returned as the server's status error.
func (c *Client) DryRun(ctx context.Context, pod *core.Pod) (*core.Pod, error) {
	sent := *pod
	sent.APIVersion, sent.Kind = "v1", cluster.KindPod
	body, err := stdjson.Marshal(&sent)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	result := c.rest.Post().AbsPath("/api/v1").Namespace(pod.Namespace).Resource("pods").Param("dryRun", meta.DryRunAll).
		SetHeader("Content-Type", runtime.ContentTypeJSON).SetHeader("Accept", runtime.ContentTypeJSON).Body(body).Do(ctx)
	if err := result.Error(); err != nil {
		return nil, err
	}
	body, _ = result.Raw() // Its error is the same.
	var admitted core.Pod
	return &admitted, stdjson.Unmarshal(body, &admitted)
}
