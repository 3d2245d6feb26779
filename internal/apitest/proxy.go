package apitest

import (
	"crypto/tls"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strconv"

	core "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"
)

// Proxy serves a Service, and its proxy. Each of its ports leads to the one address, a host and a port.
func (s *Server) Proxy(service *core.Service, address string) {
	services := "GET /api/v1/namespaces/" + service.Namespace + "/services/"
	s.mux.HandleFunc(services+service.Name, func(w http.ResponseWriter, _ *http.Request) { _ = json.NewEncoder(w).Encode(service) })
	s.mux.HandleFunc(services+"{id}/proxy/{path...}", func(w http.ResponseWriter, r *http.Request) {
		scheme, name, port, _ := utilnet.SplitSchemeNamePort(r.PathValue("id"))
		isAsked := func(p core.ServicePort) bool { return p.Name == port || strconv.Itoa(int(p.Port)) == port }
		switch {
		case name != service.Name:
			refuse(w, apierrors.NewNotFound(core.Resource("endpoints"), name))
		case !slices.ContainsFunc(service.Spec.Ports, isAsked):
			refuse(w, apierrors.NewServiceUnavailable(fmt.Sprintf("no endpoints available for service %q", r.PathValue("id"))))
		case scheme == "":
			forward(w, r, "http", address)
		default:
			forward(w, r, scheme, address)
		}
	})
}

// forward drops the credentials and checks no certificate, as the API server does.
func forward(w http.ResponseWriter, r *http.Request, scheme, address string) {
	proxy := httputil.ReverseProxy{
		Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true},
		Rewrite: func(request *httputil.ProxyRequest) {
			request.Out.URL = &url.URL{Scheme: scheme, Host: address, Path: "/" + r.PathValue("path"), RawQuery: r.URL.RawQuery}
			request.Out.Header.Del("Authorization")
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			refuse(w, apierrors.NewServiceUnavailable("error trying to reach service: "+err.Error()))
		},
	}
	proxy.ServeHTTP(w, r)
}

func refuse(w http.ResponseWriter, err *apierrors.StatusError) {
	status := err.Status()
	status.Kind, status.APIVersion = "Status", "v1"
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(int(status.Code))
	_ = json.NewEncoder(w).Encode(status)
}
