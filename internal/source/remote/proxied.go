package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strconv"

	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podtriage/podtriage/internal/source/live"
)

// The port of the chart's Service.
const (
	chartPortName = "http"
	chartPort     = 9867
)

const checkPolicy = "that no NetworkPolicy keeps the API server from the exporter's pods"

// proxied goes through the API server's Service proxy, on the user's credentials. It fills in its address as it learns.
type proxied struct {
	Address
	client *live.Client
}

func (p *proxied) get(ctx context.Context, path string, query url.Values) (response, error) {
	got, err := p.send(ctx, p.proxyPath(path), query)
	// The chart's port is tried first, so that the usual case takes one request and no right to read the Service.
	if err == nil && p.port == "" && refusalIn(got).Code == http.StatusServiceUnavailable && p.findPort(ctx) {
		got, err = p.send(ctx, p.proxyPath(path), query)
	}
	if err == nil && !p.tls && got.wantsTLS() {
		p.tls = true
		got, err = p.send(ctx, p.proxyPath(path), query)
	}
	if err != nil {
		return got, fmt.Errorf("cannot reach %s through the API server at %s: %w. Check that kubectl works with this context, and %s",
			p, p.client.Server(), err, checkPolicy)
	}
	return got, p.obstacle(got)
}

func (p *proxied) send(ctx context.Context, path string, query url.Values) (got response, err error) {
	err = p.client.Get(ctx, path, query, got.read)
	return got, err
}

func (p *proxied) servicePath(name string) string {
	return path.Join("/api/v1/namespaces", p.namespace, "services", name)
}

func (p *proxied) proxyPath(rest string) string {
	return path.Join(p.servicePath(p.proxyName()), "proxy", rest)
}

// proxyName is also the name that RBAC checks.
func (p *proxied) proxyName() string {
	name := p.service + ":" + cmp.Or(p.port, chartPortName)
	if p.tls {
		return "https:" + name
	}
	return name
}

// findPort takes the Service's only port, or the one with the chart's number. It reports whether that is a new one to try.
func (p *proxied) findPort(ctx context.Context) bool {
	var service core.Service
	got, err := p.send(ctx, p.servicePath(p.service), nil)
	if err != nil || got.code != http.StatusOK || json.Unmarshal(got.body, &service) != nil {
		return false
	}
	for _, port := range service.Spec.Ports {
		isOurs := len(service.Spec.Ports) == 1 || port.Port == chartPort || port.TargetPort.IntVal == chartPort
		if isOurs && port.Name != chartPortName {
			p.port = strconv.Itoa(int(port.Port))
			return true
		}
	}
	return false
}

// obstacle tells what the API server says from what the exporter does.
func (p *proxied) obstacle(got response) error {
	refusal := refusalIn(got)
	switch {
	case refusal.Code == http.StatusUnauthorized:
		return fmt.Errorf("the API server at %s rejects our credentials: log in again, or renew the token", p.client.Server())
	case got.code == http.StatusUnauthorized:
		return fmt.Errorf("the exporter behind %s asks for a password, which the API server's proxy does not pass on. "+
			"Use its URL or kubectl port-forward, with --exporter SCHEME://USER:PASSWORD@HOST", p)
	case got.code == http.StatusForbidden:
		return fmt.Errorf("you may not use the proxy to %s: that takes the verb get on the resource services/proxy "+
			"in namespace %s, for the name %s. Ask for that, or give the exporter's URL", p, p.namespace, p.proxyName())
	case refusal.Code == http.StatusNotFound:
		return fmt.Errorf("found no %s. To find the exporter's, run: kubectl get services -A -l app.kubernetes.io/name=podtriage", p)
	case refusal.Code == http.StatusServiceUnavailable:
		return fmt.Errorf("the API server cannot reach %s: %s. Check that the exporter is ready, the port (NAMESPACE/SERVICE:PORT), and %s",
			p, refusal.Message, checkPolicy)
	case refusal.Code != 0:
		return fmt.Errorf("the API server at %s answers %s for %s: %s", p.client.Server(), got.status(), p, refusal.Message)
	}
	return nil
}

// refusalIn returns the zero value unless the response is an error of the API server's own.
func refusalIn(got response) meta.Status {
	var status meta.Status
	if got.code == http.StatusOK || json.Unmarshal(got.body, &status) != nil || status.Kind != "Status" {
		return meta.Status{}
	}
	return status
}
