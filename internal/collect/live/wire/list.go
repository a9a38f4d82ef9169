package wire

import (
	"context"
	"io"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"
)

const (
	pageSize = "500"
	// anyVersion has the server answer from its watch cache, where it ignores the size of a page.
	anyVersion = "0"
)

// Visitor takes the items of one pass over a list.
type Visitor func(Identity, Item)

// List reads every object of a resource, and returns the resource version to watch from. It may need more
// than one pass, and calls begin before each. Only the last pass counts, and only if there is no error.
//
// A resource that fits one page is read from etcd. A larger one is read again from the server's watch cache, which
// is several times cheaper for both sides. That answer is used only if it is no older than the first page.
func (c *Client) List(ctx context.Context, r Resource, begin func() Visitor) (string, error) {
	if r.Uncached {
		return c.pages(ctx, r, "", begin())
	}
	newest, visit := "", begin()
	first, err := c.page(ctx, r, func(id Identity, item Item) {
		if newest == "" || Older(newest, id.ResourceVersion) {
			newest = id.ResourceVersion
		}
		visit(id, item)
	}, "limit", pageSize)
	if err != nil || first.Continue == "" {
		return first.ResourceVersion, err
	}
	version, err := c.pages(ctx, r, anyVersion, begin())
	if err == nil && !Older(version, newest) {
		return version, nil
	}
	// The cache was behind, or its one large response outlasted the server's time limit. Pages from etcd always work.
	return c.pages(ctx, r, "", begin())
}

func (c *Client) pages(ctx context.Context, r Resource, version string, visit Visitor) (string, error) {
	meta, err := c.page(ctx, r, visit, "limit", pageSize, "resourceVersion", version)
	for err == nil && meta.Continue != "" {
		meta, err = c.page(ctx, r, visit, "limit", pageSize, "continue", meta.Continue)
	}
	return meta.ResourceVersion, err
}

func (c *Client) page(ctx context.Context, r Resource, visit Visitor, query ...string) (meta metav1.ListMeta, err error) {
	list := r.request(r.query(query...), "PartialObjectMetadataList")
	list.isLarge = list.query.Get("resourceVersion") == anyVersion
	err = c.get(ctx, list, func(body io.Reader, protobuf bool) (err error) {
		meta, err = readPage(body, protobuf, func(item Item) error {
			id, err := item.Identify()
			if err == nil {
				visit(id, item)
			}
			return err
		})
		return err
	})
	return meta, err
}

// CurrentVersion returns the resource version that the resource's storage is at, reading one object at most.
func (c *Client) CurrentVersion(ctx context.Context, r Resource) (string, error) {
	r.LabelSelector, r.FieldSelector, r.MetadataOnly = "", "", true
	meta, err := c.page(ctx, r, func(Identity, Item) {}, "limit", "1")
	return meta.ResourceVersion, err
}

// Older reports whether resource version a is known to come before b.
func Older(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return err == nil && order < 0
}
