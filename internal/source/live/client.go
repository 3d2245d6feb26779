// Package live fills the state from an API server: once for a question, or continuously.
package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"path"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/prometheus/common/version"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // As kubectl has it.
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/podtriage/podtriage/cluster"
)

// Client reads from one API server. It stores nothing there: its one request that is no GET is a dry run.
type Client struct {
	// Namespace is the kubeconfig context's.
	Namespace string

	// rest speaks HTTP/2, so quiet watches share the heartbeat's connection, and its loss is noticed at once.
	rest *rest.RESTClient
	// bulk speaks HTTP/1.1, on which the API server writes without handing each frame between goroutines.
	bulk      *rest.RESTClient
	server    string
	compactor *cluster.Compactor
	// networkTimeout is a field so that a test can shorten it.
	networkTimeout time.Duration
	podsAhead      atomic.Int64
}

// Options say which cluster to read, and as whom.
type Options struct {
	Kubeconfig string
	// Overrides win over the kubeconfig, as kubectl's flags do.
	Overrides clientcmd.ConfigOverrides
	// Compress suits a laptop. Inside a cluster it only costs both ends CPU.
	Compress bool
}

// Connect finds the cluster as kubectl does, or from inside a pod. It sends nothing.
// Unlike kubectl, it does not try localhost:8080 for want of a kubeconfig.
func Connect(options Options, compactor *cluster.Compactor) (*Client, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = options.Kubeconfig, nil
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &options.Overrides)
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("found no kubeconfig: pass --kubeconfig or set KUBECONFIG, or try `podtriage demo`, which needs no cluster")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot load the kubeconfig: %w. Check --kubeconfig and --context", err)
	}
	// Inside a pod the loader drops these, and we would act as the service account without a word.
	if user := options.Overrides.AuthInfo; user.Impersonate != "" && config.Impersonate.UserName == "" {
		config.Impersonate = rest.ImpersonationConfig{
			UserName: user.Impersonate, UID: user.ImpersonateUID, Groups: user.ImpersonateGroups, Extra: user.ImpersonateUserExtra,
		}
	}
	config.DisableCompression = config.DisableCompression || !options.Compress
	client, err := NewClient(config, compactor)
	if err != nil {
		return nil, fmt.Errorf("cannot use the kubeconfig: %w. Check that kubectl works with it", err)
	}
	client.Namespace, _, _ = loader.Namespace() // ClientConfig has loaded the same file.
	return client, nil
}

// NewClient reads the cluster that a configuration leads to. It leaves the configuration as it is, and sends nothing.
func NewClient(config *rest.Config, compactor *cluster.Compactor) (*Client, error) {
	config = rest.CopyConfig(config)
	// The scheme only decodes errors. Registering every API type would double our size.
	scheme := runtime.NewScheme()
	meta.AddToGroupVersion(scheme, schema.GroupVersion{Version: "v1"})
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	config.UserAgent, config.WarningHandler = "podtriage/"+cmp.Or(version.Version, "dev"), rest.NoWarnings{}
	// Each kind has very few requests in flight at a time, which is limit enough.
	config.QPS, config.RateLimiter = -1, nil
	// A limit on every request would cut off the watches. Each request sets its own.
	config.Timeout = 0
	client, err := rest.UnversionedRESTClientFor(config)
	if err != nil {
		return nil, err
	}
	config.NextProtos = []string{"http/1.1"}
	bulk, _ := rest.UnversionedRESTClientFor(config) // The same configuration has just worked.
	return &Client{
		rest: client, bulk: bulk, server: WithoutLogin(config.Host), compactor: compactor, networkTimeout: heartbeatTimeout,
	}, nil
}

var loginInAddress = regexp.MustCompile(`^(\w+://)?.*@`)

// WithoutLogin cuts the user and password out of an address, which need not be a valid URL.
func WithoutLogin(address string) string { return loginInAddress.ReplaceAllString(address, "$1") }

// query is a request for objects of one kind.
type query struct {
	kind           cluster.Kind
	namespace      string
	labels, fields string
	// cached accepts the API server's cache, which unlike etcd has an index of pods by node.
	cached bool
	// node is set when the query is for all the pods of that node.
	node string
	// bulk expects a long reply.
	bulk bool
	// pagesAtOnce is zero for the exporter, which can wait, and so asks little of the API server.
	pagesAtOnce int
}

func queryFor(kindName, namespace string) query {
	kind, _ := cluster.KindNamed(kindName)
	q := query{kind: kind}
	if kind.Namespaced {
		q.namespace = namespace
	}
	if kindName == cluster.KindEvent {
		q.fields = cluster.EventFilter
	}
	return q
}

func (q query) scope() cluster.Scope { return cluster.Scope{Kind: q.kind.Name, Namespace: q.namespace} }

func (c *Client) open(ctx context.Context, q query, accept string, params url.Values) (io.ReadCloser, error) {
	root := "/api"
	if q.kind.Group != "" {
		root = path.Join("/apis", q.kind.Group)
	}
	client := c.rest
	if q.bulk {
		client = c.bulk
	}
	request := client.Get().AbsPath(root, q.kind.Version).NamespaceIfScoped(q.namespace, q.namespace != "").Resource(q.kind.Resource).SetHeader("Accept", accept)
	params.Set("labelSelector", q.labels)
	params.Set("fieldSelector", q.fields)
	if params.Has("watch") {
		request.MaxRetries(0) // The caller must learn of each failure.
	}
	for name := range params {
		if value := params.Get(name); value != "" {
			request.Param(name, value)
		}
	}
	body, err := request.Stream(ctx)
	if apierrors.IsNotFound(err) {
		return nil, errNotServed // The reply may be a whole page of HTML, which helps nobody.
	}
	return body, err
}

// checkAddress is the advice when something answers, but not as an API server does.
const checkAddress = "check the kubeconfig's server address, and any proxy or login page in front of it"

// errNotServed is a fault for every kind but usage: all others are built in, and even an unknown namespace lists as empty.
var errNotServed = errors.New("the server answers 404 Not Found for a built-in kind: " + checkAddress)

// CheckServed fails if pods, or the kind that a question names, get a reply that no API server gives.
// It leaves every other failure to the watch, which retries.
func (c *Client) CheckServed(ctx context.Context, kindName, namespace string) error {
	for _, name := range slices.Compact([]string{cluster.KindPod, kindName}) {
		kind, known := cluster.KindNamed(name)
		if !known || name == cluster.KindNodeMetrics {
			continue
		}
		_, err := c.latestVersion(ctx, queryFor(name, namespace))
		if errors.Is(err, errNotServed) || errors.Is(err, errNotProtobuf) {
			return fmt.Errorf("cannot list %s: %w", kind.Resource, err)
		}
	}
	return nil
}

// heartbeatTimeout and heartbeatEvery together bound how long a silent hang goes unnoticed.
const (
	heartbeatTimeout = 8 * time.Second
	heartbeatEvery   = 5 * time.Second
)

// withNetworkTimeout starts its timer when the request first needs a connection.
// A credential plugin runs before that, and may wait for a login in a browser.
func (c *Client) withNetworkTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	start := sync.OnceFunc(func() {
		timer := time.AfterFunc(c.networkTimeout, func() { cancel(fmt.Errorf("no answer in %s", c.networkTimeout)) })
		context.AfterFunc(ctx, func() { timer.Stop() })
	})
	trace := &httptrace.ClientTrace{
		GetConn: func(string) { start() },
		// HTTP/2 can skip GetConn on a connection that another request has just opened.
		GotConn: func(httptrace.GotConnInfo) { start() },
	}
	return httptrace.WithClientTrace(ctx, trace), func() { cancel(nil) }
}

// Heartbeat checks that the API server answers, and returns how far its clock is ahead of ours.
func (c *Client) Heartbeat(ctx context.Context) (skew time.Duration, err error) {
	ctx, cancel := c.withNetworkTimeout(ctx)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.rest.Get().AbsPath("/version").URL().String(), nil)
	if err != nil {
		return 0, err
	}
	response, err := c.rest.Client.Do(request)
	if err != nil {
		return 0, c.unreachable(cmp.Or(context.Cause(ctx), errors.Unwrap(err)))
	}
	defer response.Body.Close()
	const maxVersionSize = 64 << 10
	body, readErr := io.ReadAll(io.LimitReader(response.Body, maxVersionSize))
	switch code := response.StatusCode; {
	case code == http.StatusUnauthorized:
		return 0, fmt.Errorf("the API server at %s rejects our credentials: log in again, or renew the token", c.server)
	case code == http.StatusTooManyRequests || code >= http.StatusInternalServerError:
		return 0, fmt.Errorf("the API server at %s answers %s: check the control plane's health", c.server, response.Status)
	case code == http.StatusNotFound:
		return 0, fmt.Errorf("%s answers 404 Not Found for /version, which every API server has: %s", c.server, checkAddress)
	case readErr != nil:
		return 0, c.unreachable(cmp.Or(context.Cause(ctx), readErr))
	case code == http.StatusOK && jsontext.Value(body).Kind() != '{':
		return 0, fmt.Errorf("%s answers /version with %q content, not an API server's JSON: %s",
			c.server, response.Header.Get("Content-Type"), checkAddress)
	}
	// The header is to the second, so a small difference is noise.
	if date, err := http.ParseTime(response.Header.Get("Date")); err == nil && time.Until(date).Abs() > heartbeatTimeout {
		skew = time.Until(date)
	}
	return skew, nil
}

func (c *Client) unreachable(err error) error {
	const advice = "Check the network, and that kubectl works with this context"
	return fmt.Errorf("cannot reach the API server at %s: %w. %s", c.server, err, advice)
}

// expired holds when a watch or a paged list cannot go on from where it was.
func expired(err error) bool {
	return apierrors.IsResourceExpired(err) || apierrors.IsGone(err) || apierrors.HasStatusCause(err, meta.CauseTypeResourceVersionTooLarge)
}
