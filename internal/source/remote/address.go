package remote

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/podtriage/podtriage/internal/source/live"
)

// Address is where an exporter is: at a URL, or else behind a Service.
type Address struct {
	URL *url.URL

	namespace, service string
	// port is a name or a number, and is empty if it is to be found.
	port string
	tls  bool
}

const dnsLabel = `[a-z0-9](?:[-a-z0-9]*[a-z0-9])?`

// serviceAddress has the namespace, then the name as the API server's proxy takes it.
var serviceAddress = regexp.MustCompile(`^(` + dnsLabel + `)/(https:)?(` + dnsLabel + `)(?::(` + dnsLabel + `))?$`)

// ParseAddress reads a URL, or NAMESPACE/[https:]SERVICE[:PORT].
func ParseAddress(text string) (*Address, error) {
	if parts := serviceAddress.FindStringSubmatch(text); parts != nil {
		return &Address{namespace: parts[1], tls: parts[2] != "", service: parts[3], port: parts[4]}, nil
	}
	parsed, err := url.Parse(text)
	if err != nil || parsed.Hostname() == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return nil, fmt.Errorf("--exporter %q is neither a URL nor NAMESPACE/SERVICE: "+
			"write it like http://localhost:9867 or podtriage/podtriage", live.WithoutLogin(text))
	}
	// An address that was copied from a browser has the page's filters.
	parsed.RawQuery, parsed.Fragment, parsed.Path = "", "", cmp.Or(parsed.Path, "/")
	return &Address{URL: parsed}, nil
}

// String holds no password.
func (a *Address) String() string {
	if a.URL == nil {
		return "Service " + a.namespace + "/" + a.service
	}
	public := *a.URL
	public.User = nil
	return strings.TrimSuffix(public.String(), "/")
}
