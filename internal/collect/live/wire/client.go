// Package wire lists and watches Kubernetes resources one item at a time, straight from the response stream.
// client-go's typed clients hold a whole list in memory, both encoded and decoded, before they return an item.
package wire

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/rest"
)

// Encoding is the Accept header of a request. A server answers in JSON where it has no protobuf.
type Encoding string

// The encodings.
const (
	JSON     Encoding = "application/json"
	Protobuf Encoding = "application/vnd.kubernetes.protobuf,application/json"
	Text     Encoding = "text/plain"
)

// Resource says what to list or watch.
type Resource struct {
	schema.GroupVersionResource
	// Namespace is empty for all of them.
	Namespace                    string
	LabelSelector, FieldSelector string
	Encoding                     Encoding
	// MetadataOnly asks for PartialObjectMetadata in place of the objects.
	MetadataOnly bool
	// Uncached marks a resource for which API servers keep no watch cache.
	Uncached bool
}

func (r Resource) path() string {
	prefix := path.Join("/apis", r.Group, r.Version)
	if r.Group == "" {
		prefix = path.Join("/api", r.Version)
	}
	if r.Namespace != "" {
		prefix = path.Join(prefix, "namespaces", r.Namespace)
	}
	return path.Join(prefix, r.Resource)
}

func (r Resource) query(pairs ...string) url.Values {
	query := url.Values{}
	pairs = append(pairs, "labelSelector", r.LabelSelector, "fieldSelector", r.FieldSelector)
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	return query
}

// request returns the request for a list or a watch, which differ in the kind that stands for metadata alone.
func (r Resource) request(query url.Values, metadataKind string) request {
	if !r.MetadataOnly {
		return request{path: r.path(), query: query, accept: r.Encoding}
	}
	as := ";as=" + metadataKind + ";g=meta.k8s.io;v=v1"
	return request{path: r.path(), query: query, accept: Encoding(strings.ReplaceAll(string(r.Encoding), ",", as+",") + as), inFull: r.Encoding}
}

// Client talks to one API server. It is safe for concurrent use.
type Client struct {
	// bulk is for the lists that do not fit a page, and http for all else.
	http, bulk *http.Client
	base       *url.URL
	patience   time.Duration
}

// NewClient returns a client that gives up on a response, other than a watch, that is silent for patience.
func NewClient(config *rest.Config, patience time.Duration) (*Client, error) {
	config = rest.CopyConfig(config)
	config.Timeout = 0
	if config.UserAgent == "" {
		config.UserAgent = rest.DefaultKubernetesUserAgent()
	}
	base, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return nil, err
	}
	// On the same machine, compressing a list takes longer than sending it.
	if net.ParseIP(base.Hostname()).IsLoopback() {
		config.DisableCompression = true
	}
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return guardedTransport{next} })
	c := &Client{base: base, patience: patience}
	if c.http, err = rest.HTTPClientFor(config); err != nil {
		return nil, err
	}
	// An API server needs twice the CPU to send a large answer as HTTP/2, and it holds up the watches on that connection.
	config.NextProtos = []string{"http/1.1"}
	c.bulk, err = rest.HTTPClientFor(config)
	return c, err
}

// Get hands the body at a path, such as /metrics, to read.
func (c *Client) Get(ctx context.Context, path string, accept Encoding, read func(io.Reader) error) error {
	return c.get(ctx, request{path: path, accept: accept}, func(body io.Reader, _ bool) error { return read(body) })
}

// GetJSON decodes the small document at a path, such as /version.
func (c *Client) GetJSON(ctx context.Context, path string, into any) error {
	return c.Get(ctx, path, JSON, func(body io.Reader) error {
		data, err := io.ReadAll(io.LimitReader(body, maxItemSize))
		if err != nil {
			return err
		}
		if err := utiljson.Unmarshal(data, into); err != nil {
			return fmt.Errorf("%w: %w", ErrMalformed, err)
		}
		return nil
	})
}

// GetHealth hands the verbose report at a path such as /readyz to read. A 500 is a report too: one of failure.
func (c *Client) GetHealth(ctx context.Context, path string, read func(io.Reader) error) error {
	health := request{path: path, query: url.Values{"verbose": {"true"}}, accept: Text, alsoOK: http.StatusInternalServerError}
	return c.get(ctx, health, func(body io.Reader, _ bool) error { return read(body) })
}

type request struct {
	path   string
	query  url.Values
	accept Encoding
	// inFull is what to ask for if a metadata-only request is refused. Whole objects decode as their metadata.
	inFull Encoding
	// alsoOK is a status other than 200 whose body is the answer.
	alsoOK int
	// patience is the client's when zero.
	patience time.Duration
	// isWatch marks a request with a deadline of its own, which a pause would use up.
	isWatch bool
	// isLarge marks a list that comes whole.
	isLarge bool
}

// try sends a request once. If the server refuses it, nothing has been read.
func (c *Client) try(ctx context.Context, r request, read func(body io.Reader, protobuf bool) error) (refused, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	guard := &watchdog{time.AfterFunc(time.Hour, func() { cancel(ErrSilent) }), cmp.Or(r.patience, c.patience)}
	guard.timer.Stop()

	target := c.base.JoinPath(r.path)
	target.RawQuery = r.query.Encode()
	req, err := http.NewRequestWithContext(context.WithValue(ctx, watchdogKey{}, guard), http.MethodGet, target.String(), nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept", string(r.accept))
	client := c.http
	if r.isLarge {
		// Nothing tests an idle HTTP/1.1 connection, so the next large list could be sent into a dead one.
		client, req.Close = c.bulk, true
	}
	response, err := client.Do(req)
	if err == nil {
		defer response.Body.Close()
		body := &guardedBody{response.Body, guard}
		if response.StatusCode != http.StatusOK && response.StatusCode != r.alsoOK {
			return refusal(response, body), nil
		}
		err = read(body, strings.HasPrefix(response.Header.Get("Content-Type"), runtime.ContentTypeProtobuf))
	}
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return nil, err
}
