// Package remote asks a running exporter a question, at its URL or through the API server's Service proxy.
package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/podtriage/podtriage/cluster"
	"github.com/podtriage/podtriage/internal/engine"
	"github.com/podtriage/podtriage/internal/report"
	"github.com/podtriage/podtriage/internal/source/live"
)

// route is one way to an exporter.
type route interface {
	// get fails, with advice, unless the response comes from whatever is at the address.
	get(ctx context.Context, path string, query url.Values) (response, error)
}

// Ask returns the exporter's answer. A request with no namespace covers all.
// The client is used only for a Service, and may otherwise be nil.
func Ask(ctx context.Context, address *Address, client *live.Client, request engine.Request) (*report.Report, error) {
	if address.URL != nil {
		return ask(ctx, direct{address, directTimeout}, address, request)
	}
	return ask(ctx, &proxied{Address: *address, client: client}, address, request)
}

func ask(ctx context.Context, via route, address *Address, request engine.Request) (*report.Report, error) {
	query := url.Values{"subject": {request.Target}, "namespace": {request.Namespace}, "selector": {request.Selector}}
	got, err := via.get(ctx, report.ReplyPath, query)
	if err != nil {
		return nil, err
	}
	r, err := report.ReadReply(got.body)
	if !errors.Is(err, report.ErrNoReply) {
		return r, err
	}
	switch {
	case got.code == http.StatusNotFound && isPodtriage(ctx, via):
		return nil, fmt.Errorf("the exporter at %s is too old to answer explain: upgrade it, or leave out --exporter", address)
	case got.code >= http.StatusInternalServerError:
		return nil, fmt.Errorf("%s answers %s: check that the exporter is running, and any proxy in front of it", address, got.status())
	}
	return nil, fmt.Errorf("%s is no podtriage exporter: it answers %s with %s and %q content. "+
		"Check the address, and any login page in front of it", address, report.ReplyPath, got.status(), got.header.Get("Content-Type"))
}

// isPodtriage knows every version by the words of its health check.
func isPodtriage(ctx context.Context, via route) bool {
	got, err := via.get(ctx, "/-/healthy", nil)
	return err == nil && string(got.body) == "Healthy.\n"
}

// maxBody is many times the size of 5,000 findings.
const maxBody = 128 << 20

type response struct {
	code   int
	header http.Header
	body   []byte
}

func (r *response) read(from *http.Response) (err error) {
	r.code, r.header = from.StatusCode, from.Header
	r.body, err = io.ReadAll(io.LimitReader(from.Body, maxBody))
	if len(r.body) == maxBody {
		return fmt.Errorf("the reply is longer than %d MiB", maxBody>>20)
	}
	return err
}

func (r *response) status() string {
	return strings.TrimSpace(fmt.Sprint(r.code, " ", http.StatusText(r.code)))
}

// wantsTLS knows how a Go server answers plain HTTP on a port with TLS.
func (r *response) wantsTLS() bool {
	return r.code == http.StatusBadRequest && strings.HasPrefix(string(r.body), "Client sent an HTTP request to an HTTPS server")
}

// redirect is empty if the response is none. It leaves out the query, in which a login page has tokens.
func (r *response) redirect() string {
	if r.code < http.StatusMultipleChoices || r.code >= http.StatusBadRequest {
		return ""
	}
	location, _, _ := strings.Cut(r.header.Get("Location"), "?")
	return cluster.Printable(strings.TrimSuffix(live.WithoutLogin(location), report.ReplyPath), 200)
}
