// Package apitest serves fixtures as an API server would, for tests of whole commands. Its objects never change.
package apitest

import (
	"encoding/pem"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/podtriage/podtriage/cluster"
	"github.com/podtriage/podtriage/internal/fixture"
)

// Token is the only credential that a Server accepts.
const Token = "token-of-the-test"

// Server is an API server whose clock starts at fixture.Now.
type Server struct {
	URL, CAFile string

	objects []meta.Object
	started time.Time
	mux     *http.ServeMux

	mu        sync.Mutex
	requests  []*http.Request
	forbidden []string
}

// Start serves the workloads until the test ends.
func Start(t testing.TB, workloads ...*fixture.Workload) *Server {
	t.Helper()
	s := &Server{CAFile: filepath.Join(t.TempDir(), "ca.pem"), started: time.Now()}
	for _, workload := range workloads {
		s.objects = append(s.objects, workload.Objects()...)
	}
	mux := http.NewServeMux()
	s.mux = mux
	mux.HandleFunc("GET /version", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "{}") })
	for _, kind := range cluster.Kinds() {
		if kind.Name == cluster.KindNodeMetrics {
			continue
		}
		root := path.Join("/apis", kind.Group, kind.Version)
		if kind.Group == "" {
			root = "/api/" + kind.Version
		}
		mux.Handle("GET "+root+"/"+kind.Resource, s.list(kind))
		mux.Handle("GET "+root+"/namespaces/{namespace}/"+kind.Resource, s.list(kind))
	}
	server := httptest.NewUnstartedServer(s.authenticated(mux))
	server.EnableHTTP2 = true
	server.StartTLS()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	s.URL = server.URL
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	if err := os.WriteFile(s.CAFile, certificate, 0o600); err != nil {
		t.Fatal(err)
	}
	return s
}

// Flags are those with which a command reaches the server.
func (s *Server) Flags() []string {
	return []string{"--server=" + s.URL, "--certificate-authority=" + s.CAFile, "--token=" + Token}
}

// Config is how a client reaches the server.
func (s *Server) Config() *rest.Config {
	return &rest.Config{Host: s.URL, BearerToken: Token, TLSClientConfig: rest.TLSClientConfig{CAFile: s.CAFile}}
}

// Requests returns those that have arrived so far.
func (s *Server) Requests() []*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Forbid refuses every later request for a resource, such as "statefulsets" or "services/proxy".
func (s *Server) Forbid(resource string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forbidden = append(s.forbidden, resource)
}

func (s *Server) authenticated(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		resource := path.Base(r.URL.Path)
		if strings.Contains(r.URL.Path, "/proxy/") {
			resource = "services/proxy"
		}
		s.mu.Lock()
		s.requests = append(s.requests, r.Clone(r.Context()))
		forbidden := slices.Contains(s.forbidden, resource)
		s.mu.Unlock()
		w.Header().Set("Date", fixture.Now.Add(time.Since(s.started)).Format(http.TimeFormat))
		switch {
		case r.Header.Get("Authorization") != "Bearer "+Token:
			refuse(w, apierrors.NewUnauthorized("Unauthorized"))
		case forbidden:
			refuse(w, apierrors.NewForbidden(schema.GroupResource{Resource: resource}, "", errors.New("the test forbids it")))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (s *Server) list(kind cluster.Kind) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", runtime.ContentTypeProtobuf)
		if r.URL.Query().Has("watch") {
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
			return
		}
		list := appendField(nil, 1, &meta.ListMeta{ResourceVersion: "1"})
		for _, object := range s.objects {
			if reflect.TypeOf(object) == reflect.TypeOf(kind.New()) && wants(r, object) {
				list = appendField(list, 2, object.(message))
			}
		}
		_, _ = w.Write(append([]byte("k8s\x00"), encode(&runtime.Unknown{Raw: list})...))
	}
}

// wants knows no field but the name.
func wants(r *http.Request, object meta.Object) bool {
	if namespace := r.PathValue("namespace"); namespace != "" && namespace != object.GetNamespace() {
		return false
	}
	name, named := fields.ParseSelectorOrDie(r.FormValue("fieldSelector")).RequiresExactMatch("metadata.name")
	if named && name != object.GetName() {
		return false
	}
	selector, err := labels.Parse(r.FormValue("labelSelector"))
	return err == nil && selector.Matches(labels.Set(object.GetLabels()))
}

type message interface{ Marshal() ([]byte, error) }

func encode(m message) []byte {
	encoded, err := m.Marshal()
	if err != nil {
		panic(err)
	}
	return encoded
}

func appendField(to []byte, number protowire.Number, m message) []byte {
	return protowire.AppendBytes(protowire.AppendTag(to, number, protowire.BytesType), encode(m))
}
