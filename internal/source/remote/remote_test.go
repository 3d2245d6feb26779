package remote

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	core "k8s.io/api/core/v1"

	"github.com/podtriage/podtriage/cluster"
	"github.com/podtriage/podtriage/internal/apitest"
	"github.com/podtriage/podtriage/internal/engine"
	"github.com/podtriage/podtriage/internal/fixture"
	"github.com/podtriage/podtriage/internal/report"
	"github.com/podtriage/podtriage/internal/source/live"
)

const answered = "answered"

func exporter(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != report.ReplyPath || r.FormValue("subject") != "deploy/web" {
		http.NotFound(w, r)
		return
	}
	_ = (&report.Report{Notes: []string{answered}}).WriteReply(w)
}

func oldExporter(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path != "/-/healthy" {
		http.NotFound(w, r)
		return
	}
	_, _ = io.WriteString(w, "Healthy.\n")
}

func guardedExporter(w http.ResponseWriter, r *http.Request) {
	if _, password, _ := r.BasicAuth(); password != "sesame" {
		http.Error(w, "Unauthorized", http.StatusUnauthorized)
		return
	}
	exporter(w, r)
}

func says(code int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(code)
		_, _ = io.WriteString(w, body)
	}
}

// serve returns a host and a port.
func serve(t *testing.T, handler http.HandlerFunc, withTLS bool) string {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	if withTLS {
		server.StartTLS()
	} else {
		server.Start()
	}
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// outcome is the notes of the answer, or the error.
func outcome(t *testing.T, typed string, client *live.Client) string {
	address, err := ParseAddress(typed)
	if err != nil {
		return err.Error()
	}
	r, err := Ask(t.Context(), address, client, engine.Request{Target: "deploy/web"})
	if err != nil {
		return err.Error()
	}
	return strings.Join(r.Notes, " ")
}

func TestByURL(t *testing.T) {
	toLogin := http.RedirectHandler("/login?state=sesame", http.StatusFound).ServeHTTP
	for _, c := range []struct {
		typed   string
		handler http.HandlerFunc
		tls     bool
		want    string
	}{
		{"http://HOST", exporter, false, answered},
		{"http://HOST/?severity=critical#top", exporter, false, answered},
		{"http://HOST/tools/", http.StripPrefix("/tools", http.HandlerFunc(exporter)).ServeHTTP, false, answered},
		{"http://HOST/metrics", exporter, false, "/metrics is no podtriage exporter"},
		{"HOST", exporter, false, "neither a URL nor NAMESPACE/SERVICE"},
		{"jo:sesame@HOST", exporter, false, "neither a URL nor NAMESPACE/SERVICE"},
		{"https://HOST", exporter, false, "begin the URL with http://"},
		{"http://HOST", exporter, true, "begin the URL with https://"},
		{"https://jo:sesame@HOST", exporter, true, "set SSL_CERT_FILE"},
		{"http://HOST", oldExporter, false, "too old"},
		{"http://HOST", guardedExporter, false, "put the login into the URL"},
		{"http://jo:sesame2@HOST", guardedExporter, false, "rejects the login"},
		{"http://jo:sesame@HOST", guardedExporter, false, answered},
		{"http://HOST", toLogin, false, "redirects to /login. "},
		{"http://HOST", says(200, "<html>Welcome</html>"), false, `is no podtriage exporter: it answers /api/v1/explain with 200 OK and "text/html`},
		{"http://HOST", says(200, `{"findings": []}`), false, "is no podtriage exporter"},
		{"http://HOST", says(200, `{"kind": "podtriage.Explanation", "findings": [`), false, "is no podtriage exporter"},
		{"http://HOST", says(403, ""), false, "403 Forbidden"},
		{"http://HOST", says(502, ""), false, "502 Bad Gateway: check that the exporter is running"},
		{"http://HOST", says(503, `{"kind": "podtriage.Explanation", "error": "not ready"}`), false, "not ready"},
	} {
		got := outcome(t, strings.Replace(c.typed, "HOST", serve(t, c.handler, c.tls), 1), nil)
		if !strings.Contains(got, c.want) || strings.Contains(got, "sesame") {
			t.Errorf("%s: want %q and no password, got %q", c.typed, c.want, got)
		}
	}
}

func TestSilenceEndsInATimeout(t *testing.T) {
	for _, begins := range []bool{false, true} {
		address, _ := ParseAddress("http://" + serve(t, func(w http.ResponseWriter, r *http.Request) {
			if begins {
				_ = http.NewResponseController(w).Flush()
			}
			<-r.Context().Done()
		}, false))
		_, err := ask(t.Context(), direct{address, 50 * time.Millisecond}, address, engine.Request{})
		if err == nil || !strings.Contains(err.Error(), "no answer in 50ms") {
			t.Errorf("with a reply that begins (%t): %v", begins, err)
		}
	}
}

// behindProxy starts an API server on which the Service shop/podtriage leads to an address.
func behindProxy(t *testing.T, ports, address string) (*apitest.Server, *live.Client) {
	server := apitest.Start(t)
	server.Proxy(fixture.Object("Service/podtriage", "spec: {ports: "+ports+"}").(*core.Service), address)
	return server, clientOf(t, server, apitest.Token)
}

func clientOf(t *testing.T, server *apitest.Server, token string) *live.Client {
	config := server.Config()
	config.BearerToken = token
	client, err := live.NewClient(config, &cluster.Compactor{})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

const chartPorts = "[{name: http, port: 9867}]"

func TestByService(t *testing.T) {
	const twoPorts = "[{name: admin, port: 81}, {name: web, port: 80}]"
	hangsUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	for _, c := range []struct {
		typed, ports string
		handler      http.HandlerFunc
		tls          bool
		want         string
		requests     int
	}{
		{"shop/podtriage", chartPorts, exporter, false, answered, 1},
		{"shop/podtriage", chartPorts, exporter, true, answered, 2},
		{"shop/https:podtriage", chartPorts, exporter, true, answered, 1},
		{"shop/podtriage", "[{port: 80}]", exporter, false, answered, 3},
		{"shop/podtriage", "[{name: admin, port: 81}, {name: web, port: 9867}]", exporter, true, answered, 4},
		{"shop/podtriage", twoPorts, exporter, false, "the port (NAMESPACE/SERVICE:PORT)", 2},
		{"shop/podtriage:80", twoPorts, exporter, false, answered, 1},
		{"shop/podtriage:web", twoPorts, exporter, false, answered, 1},
		{"shop/podtriage:82", chartPorts, exporter, false, "no endpoints available", 1},
		{"shop/podtriag", chartPorts, exporter, false, "found no Service shop/podtriag", 1},
		{"shop/../pods", chartPorts, exporter, false, "neither a URL nor NAMESPACE/SERVICE", 0},
		{"shop/podtriage", chartPorts, hangsUp, false, "NetworkPolicy", 2},
		{"shop/podtriage", chartPorts, guardedExporter, false, "asks for a password", 1},
		{"shop/podtriage", chartPorts, oldExporter, false, "too old", 2},
		{"shop/podtriage", chartPorts, http.NotFound, false, "Service shop/podtriage is no podtriage exporter", 2},
	} {
		server, client := behindProxy(t, c.ports, serve(t, c.handler, c.tls))
		if got := outcome(t, c.typed, client); !strings.Contains(got, c.want) || len(server.Requests()) != c.requests {
			t.Errorf("%s with %s: want %q in %d requests, got %q in %d", c.typed, c.ports, c.want, c.requests, got, len(server.Requests()))
		}
	}
}

func TestTheProxyRefuses(t *testing.T) {
	server, client := behindProxy(t, chartPorts, serve(t, exporter, false))
	if got := outcome(t, "shop/podtriage", clientOf(t, server, "expired")); !strings.Contains(got, "rejects our credentials") {
		t.Error(got)
	}
	server.Forbid("services/proxy")
	const want = "the verb get on the resource services/proxy in namespace shop, for the name podtriage:http"
	if got := outcome(t, "shop/podtriage", client); !strings.Contains(got, want) {
		t.Error(got)
	}
}

func TestCredentialsFollowNoRedirect(t *testing.T) {
	var followed atomic.Bool
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { followed.Store(true) }, false)
	_, client := behindProxy(t, chartPorts, serve(t, http.RedirectHandler("http://"+elsewhere, http.StatusFound).ServeHTTP, false))
	if got := outcome(t, "shop/podtriage", client); followed.Load() || !strings.Contains(got, "302 Found") {
		t.Errorf("followed: %t, and got %q", followed.Load(), got)
	}
}
