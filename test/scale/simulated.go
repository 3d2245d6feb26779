package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/clientcmd"
	kubeconfig "k8s.io/client-go/tools/clientcmd/api"
)

// simulatedAPI serves a calm cluster that is too large for a real API server on one machine. It answers the exporter's
// requests and no others. It makes each pod when it is asked for, and holds the other objects.
type simulatedAPI struct {
	*cluster
	encoded map[string][][]byte
	// changes carries the numbers of the pods to send down the watch.
	changes chan int
}

// simulate starts the server, and writes a kubeconfig that leads to it.
func (c *cluster) simulate(kubeconfigPath string) (api *simulatedAPI, stop func()) {
	api = &simulatedAPI{cluster: c, encoded: map[string][][]byte{}, changes: make(chan int)}
	for resource, o := range c.objects() {
		if resource == "pods" {
			break
		}
		api.encoded[resource] = append(api.encoded[resource], marshal(o))
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /version", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "{}") })
	routes.HandleFunc("GET /api/v1/namespaces/{namespace}/pods/{pod}/log", c.kubelets.serveLog)
	routes.HandleFunc("GET /apis/metrics.k8s.io/v1beta1/nodes", api.listUsage)
	routes.HandleFunc("GET /", api.listOrWatch)
	server := httptest.NewUnstartedServer(routes)
	server.EnableHTTP2 = true
	server.StartTLS()
	check(clientcmd.WriteToFile(kubeconfig.Config{
		Clusters:       map[string]*kubeconfig.Cluster{"simulated": {Server: server.URL, InsecureSkipTLSVerify: true}},
		Contexts:       map[string]*kubeconfig.Context{"simulated": {Cluster: "simulated"}},
		CurrentContext: "simulated",
	}, kubeconfigPath))
	return api, server.Close
}

func marshal(o any) []byte { return must(o.(interface{ Marshal() ([]byte, error) }).Marshal()) }

func (a *simulatedAPI) listOrWatch(w http.ResponseWriter, r *http.Request) {
	resource := path.Base(r.URL.Path)
	if r.FormValue("watch") != "" {
		a.watch(w, r, resource)
		return
	}
	total, item := len(a.encoded[resource]), func(i int) []byte { return a.encoded[resource][i] }
	if resource == "pods" && r.FormValue("fieldSelector") == "" {
		total, item = a.pods, func(i int) []byte { return marshal(a.namedPod(i)) }
	}
	// Both are zero if they are not given.
	from, _ := strconv.Atoi(r.FormValue("continue"))
	limit, _ := strconv.Atoi(r.FormValue("limit"))
	page, to := meta.ListMeta{ResourceVersion: "1"}, total
	if limit > 0 && from+limit < total {
		to = from + limit
		page.Continue, page.RemainingItemCount = strconv.Itoa(to), new(int64(total-to))
	}
	list := protowire.AppendBytes(protowire.AppendTag(nil, 1, protowire.BytesType), marshal(&page))
	for i := from; i < to; i++ {
		list = protowire.AppendBytes(protowire.AppendTag(list, 2, protowire.BytesType), item(i))
	}
	_, _ = w.Write(append([]byte("k8s\x00"), marshal(&runtime.Unknown{Raw: list})...)) // The client may have gone.
}

func (a *simulatedAPI) watch(w http.ResponseWriter, r *http.Request, resource string) {
	var changes chan int
	if resource == "pods" {
		changes = a.changes
	}
	end := time.After(time.Duration(must(strconv.Atoi(r.FormValue("timeoutSeconds")))) * time.Second)
	for http.NewResponseController(w).Flush() == nil {
		select {
		case <-r.Context().Done():
			return
		case <-end:
			return
		case i := <-changes:
			pod := a.namedPod(i)
			pod.ResourceVersion, pod.Status.ContainerStatuses[1].State.Running.StartedAt = "1", meta.Now()
			var object bytes.Buffer
			check(codec.Encode(pod, &object))
			event := marshal(&meta.WatchEvent{Type: "MODIFIED", Object: runtime.RawExtension{Raw: object.Bytes()}})
			_, _ = w.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(event))), event...)) // Flush tells.
		}
	}
}

func (a *simulatedAPI) listUsage(w http.ResponseWriter, _ *http.Request) {
	items := make([]map[string]any, a.nodes)
	for i := range items {
		items[i] = a.usageOf(i)
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"items": items}) // The client may have gone.
}
