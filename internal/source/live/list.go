package live

import (
	"context"
	"io"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"
	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/podtriage/podtriage/cluster"
)

const (
	// pageSize bounds what the API server holds for us at once.
	pageSize = "2000"
	// pageTimeout is a little over the API server's own.
	pageTimeout = 70 * time.Second
)

// list pages through a kind, compacting each object as it arrives. Before the first one, began gets the list's version.
// If the query allows several pages at once, item is called from as many goroutines.
func (c *Client) list(ctx context.Context, q query, began func(version string), item func(cluster.Record)) error {
	if q.kind.Name == cluster.KindNodeMetrics {
		return c.listUsage(ctx, q, item)
	}
	pages, ctx := errgroup.WithContext(ctx)
	pages.SetLimit(max(q.pagesAtOnce, 1))
	for token, more := "", true; more; q.bulk = true {
		// A page begins with the token of the next, so that one can be asked for while this one is read.
		next := make(chan string, 1)
		page, from := q, token
		pages.Go(func() error {
			defer close(next)
			return c.page(ctx, page, from, func(list meta.ListMeta) {
				if from == "" && began != nil {
					began(list.ResourceVersion)
				}
				if q.kind.Name == cluster.KindPod {
					c.podsAhead.Store(ptr.Deref(list.RemainingItemCount, 0))
				}
				next <- list.Continue
			}, item)
		})
		token = <-next
		more = token != ""
	}
	return pages.Wait()
}

// PodsAhead is how many pods follow the page of pods that began last, by the API server's count.
func (c *Client) PodsAhead() int64 { return c.podsAhead.Load() }

func (c *Client) page(ctx context.Context, q query, token string, begin func(meta.ListMeta), item func(cluster.Record)) error {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	params := url.Values{"limit": {pageSize}, "continue": {token}}
	if q.cached {
		params = url.Values{"resourceVersion": {"0"}}
	}
	body, err := c.open(ctx, q, runtime.ContentTypeProtobuf, params)
	if err != nil {
		return err
	}
	defer body.Close()
	var objects io.Reader = body
	if q.bulk && q.pagesAtOnce == 0 {
		objects = &batchingReader{from: body, pause: listPause}
	}
	return c.decoder(q.kind).list(objects, begin, item)
}

// listUsage asks metrics.k8s.io, which has no pages and no watch.
func (c *Client) listUsage(ctx context.Context, q query, item func(cluster.Record)) error {
	ctx, cancel := context.WithTimeout(ctx, heartbeatTimeout)
	defer cancel()
	body, err := c.open(ctx, q, runtime.ContentTypeJSON, url.Values{})
	if err != nil {
		return err
	}
	defer body.Close()
	// The whole type would spend most of the time on labels and maps.
	var list struct {
		Items []*struct {
			Metadata struct {
				Name string `json:"name"`
			} `json:"metadata"`
			Usage struct {
				CPU    resource.Quantity `json:"cpu"`
				Memory resource.Quantity `json:"memory"`
			} `json:"usage"`
		} `json:"items"`
	}
	if err := json.UnmarshalRead(body, &list, json.WithUnmarshalers(cluster.BoundedQuantities)); err != nil {
		return err
	}
	reading := cluster.NodeMetrics{Usage: core.ResourceList{}}
	for _, node := range list.Items {
		if node == nil {
			continue
		}
		reading.Name = node.Metadata.Name
		reading.Usage[core.ResourceCPU], reading.Usage[core.ResourceMemory] = node.Usage.CPU, node.Usage.Memory
		item(c.compactor.Compact(&reading))
	}
	return nil
}
