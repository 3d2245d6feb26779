package live

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
)

// Get sends one request for a path of the API server, and hands the response to read. It follows no redirect,
// since the credentials would go along.
func (c *Client) Get(ctx context.Context, path string, query url.Values, read func(*http.Response) error) error {
	ctx, cancel := c.withNetworkTimeout(ctx)
	defer cancel()
	address := c.rest.Get().AbsPath(path).URL()
	address.RawQuery = query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return err
	}
	client := *c.rest.Client
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := client.Do(request)
	if err != nil {
		return cmp.Or(context.Cause(ctx), errors.Unwrap(err))
	}
	defer response.Body.Close()
	if err := read(response); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// Server is the API server's address, less any login.
func (c *Client) Server() string { return c.server }
