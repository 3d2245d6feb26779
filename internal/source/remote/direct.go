package remote

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"
)

const directTimeout = 8 * time.Second

// direct knows nothing of the kubeconfig, so it cannot send a cluster's credentials.
type direct struct {
	*Address
	timeout time.Duration
}

func (d direct) get(ctx context.Context, path string, query url.Values) (response, error) {
	got, err := d.send(ctx, path, query)
	var untrusted *tls.CertificateVerificationError
	switch {
	case errors.As(err, &untrusted):
		return got, fmt.Errorf("cannot trust the exporter at %s: %w. Check the host name, or set SSL_CERT_FILE to its CA's certificate", d, err)
	case errors.Is(err, http.ErrSchemeMismatch):
		return got, fmt.Errorf("%s does not speak TLS: begin the URL with http://", d)
	case err != nil:
		return got, fmt.Errorf("cannot reach the exporter at %s: %w. Check the URL and the network, or leave out --exporter", d, err)
	case got.wantsTLS():
		return got, fmt.Errorf("%s speaks TLS: begin the URL with https://", d)
	case got.redirect() != "":
		return got, fmt.Errorf("%s redirects to %s. If that is the exporter, give that URL. "+
			"If it is a login page, use --exporter NAMESPACE/SERVICE", d, got.redirect())
	case got.code == http.StatusUnauthorized && d.URL.User == nil:
		return got, fmt.Errorf("%s answers 401 Unauthorized: put the login into the URL, as in %s://USER:PASSWORD@%s",
			d, d.URL.Scheme, d.URL.Host)
	case got.code == http.StatusUnauthorized:
		return got, fmt.Errorf("%s rejects the login: check the user and the password in the URL", d)
	case got.code == http.StatusForbidden:
		return got, fmt.Errorf("%s answers 403 Forbidden, which an exporter never does: "+
			"check any proxy in front of it, or use --exporter NAMESPACE/SERVICE", d)
	}
	return got, nil
}

func (d direct) send(ctx context.Context, path string, query url.Values) (got response, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, d.timeout, fmt.Errorf("no answer in %s", d.timeout))
	defer cancel()
	address := d.URL.JoinPath(path)
	address.RawQuery = query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return got, errors.Unwrap(err) // The wrapper repeats the URL, with its login.
	}
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	received, err := client.Do(request)
	if err != nil {
		return got, cmp.Or(context.Cause(ctx), errors.Unwrap(err))
	}
	defer received.Body.Close()
	if err := got.read(received); err != nil {
		return got, cmp.Or(context.Cause(ctx), err)
	}
	return got, nil
}
