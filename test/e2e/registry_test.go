//go:build e2e

package e2e

import (
	"crypto/sha256"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
)

// startFailingRegistry serves a registry that only fails, so that the real runtime words the errors.
// It speaks plain HTTP on 127.0.0.1:5000, and TLS with an unknown certificate on the node's own address.
func startFailingRegistry() error {
	for address, start := range map[string]func(*httptest.Server){"127.0.0.1:5000": (*httptest.Server).Start, "192.0.2.1:5443": (*httptest.Server).StartTLS} {
		socket, err := net.Listen("tcp", address)
		if err != nil {
			return err
		}
		start(&httptest.Server{Listener: socket, Config: &http.Server{Handler: http.HandlerFunc(failPull), ErrorLog: log.New(io.Discard, "", 0)}})
	}
	return nil
}

// failPull lets the repository's first path segment pick the failure.
func failPull(w http.ResponseWriter, r *http.Request) {
	segment, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/v2/"), "/")
	switch segment {
	case "a":
		w.Header().Set("WWW-Authenticate", `Basic realm="registry"`)
		w.WriteHeader(http.StatusUnauthorized)
	case "c":
		w.WriteHeader(http.StatusTooManyRequests)
	case "d":
		<-r.Context().Done()
	case "e":
		const mediaType = "application/vnd.oci.image.index.v1+json"
		index := fmt.Sprintf(`{"schemaVersion":2,"mediaType":%q,"manifests":[{"mediaType":"application/vnd.oci.image.manifest.v1+json",`+
			`"size":2,"digest":"sha256:%064d","platform":{"os":"linux","architecture":"s390x"}}]}`, mediaType, 0)
		w.Header().Set("Content-Type", mediaType)
		w.Header().Set("Content-Length", strconv.Itoa(len(index)))
		w.Header().Set("Docker-Content-Digest", fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(index))))
		_, _ = io.WriteString(w, index)
	default:
		w.WriteHeader(http.StatusNotFound)
	}
}
