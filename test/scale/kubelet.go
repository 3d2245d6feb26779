package main

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
)

// Every node has this address, where the API server asks for logs.
const (
	kubeletHost = "127.0.0.1"
	kubeletPort = 19250
)

// loggedCause is the label of the cause that most logs show.
const loggedCause = `"setting_missing"`

// kubelets stands in for all nodes' kubelets. It serves logs, and counts what it is asked for.
type kubelets struct{ requests, bytes atomic.Int64 }

func startKubelets() *kubelets {
	k := &kubelets{}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", k.serveLog)
	server := httptest.NewUnstartedServer(routes)
	server.Listener = must(net.Listen("tcp", fmt.Sprint(kubeletHost, ":", kubeletPort)))
	server.StartTLS()
	return k
}

// serveLog has no end of lines of 1 kB, so it sends as many as it is asked for. The last one tells why the program ended.
func (k *kubelets) serveLog(w http.ResponseWriter, r *http.Request) {
	var log strings.Builder
	for i := range must(strconv.Atoi(r.FormValue("tailLines"))) - 1 {
		fmt.Fprintf(&log, `{"level":"info","msg":"served a request","id":%d,"path":"/api/orders?%s"}`+"\n", i, strings.Repeat("item=1234&", 90))
	}
	if strings.HasPrefix(r.PathValue("pod"), dependantPrefix) {
		log.WriteString("FATAL: cannot connect to the database: dial tcp " + databaseAddress + ": connect: connection refused\n")
	} else {
		log.WriteString("FATAL: required environment variable API_REGION is not set\n")
	}
	k.requests.Add(1)
	k.bytes.Add(int64(log.Len()))
	_, _ = w.Write([]byte(log.String())) // The client may have gone.
}

const (
	dependantPrefix = "dependant-"
	databaseAddress = "database.data.svc.cluster.local:80"
)
