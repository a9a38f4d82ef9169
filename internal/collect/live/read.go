package live

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"upgradereadiness.dev/operator/internal/collect/live/wire"
	"upgradereadiness.dev/operator/internal/snapshot"
	"upgradereadiness.dev/operator/internal/snapshot/catalog"
	"upgradereadiness.dev/operator/internal/snapshot/coherence"
)

const (
	kindsAtOnce    = 8
	attempts       = 4
	progressStride = 500
)

// Options adjusts Read. The callbacks may be nil, and are never called concurrently.
type Options struct {
	// Catalog is the kinds to read.
	Catalog *catalog.Catalog
	// Helm adds Helm's release records, which takes the permission to list Secrets.
	Helm bool
	// Kubelets adds the kubelets' metrics.
	Kubelets KubeletRoute
	// Queries are what the custom checks read.
	Queries []*snapshot.Query
	// Editable keeps the manifests that a what-if patches. EditedOnly is as in catalog.Reducer.
	Editable   bool
	EditedOnly []snapshot.Ref
	// Progress is called as objects arrive, and when a kind is done.
	Progress func(Progress)
	// Object is called once with each trimmed object, in no fixed order. An error from it ends the read.
	// It must not change the object, and may have been given objects of a kind that then turns out unread.
	Object func(snapshot.Kind, catalog.Object) error
}

// Progress says how far a Read has come.
type Progress struct {
	// Kind is the kind that has just moved on.
	Kind snapshot.Kind
	// Objects counts the objects of all kinds so far.
	Objects          int
	KindsDone, Kinds int
}

// Read takes one snapshot. It fails only if the API server cannot be reached or refuses the credentials, or if
// the context ends. A kind that cannot be read is marked in the snapshot. config.Timeout, if set, is how long
// the server may be silent.
func Read(ctx context.Context, config *rest.Config, options Options) (*snapshot.Snapshot, error) {
	patience := config.Timeout
	if patience <= 0 {
		patience = ageLimit(DefaultMaxAge).patience()
	}
	client, err := wire.NewClient(config, patience)
	if err != nil {
		return nil, err
	}
	probed, err := probesFor(config, options.Kubelets)
	if err != nil {
		return nil, err
	}
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	sources := listedSources(options.Catalog, options.Helm)
	r := &reading{Options: options, client: client, abort: abort, builder: newBuilder(options.Catalog), progress: Progress{Kinds: len(sources) + len(probed)}}
	r.reducer.Editable, r.reducer.EditedOnly = options.Editable, options.EditedOnly

	var version string
	err = retry(ctx, func() (err error) {
		version, err = readVersion(ctx, client)
		return err
	})
	if err != nil && !forbidden(err) {
		return nil, fmt.Errorf("reading the cluster at %s: %w", config.Host, err)
	}
	var kinds errgroup.Group
	kinds.SetLimit(kindsAtOnce)
	for _, source := range sources {
		kinds.Go(func() error { return r.readKind(ctx, source, r.list) })
	}
	for _, p := range probed {
		kinds.Go(func() error { return r.readKind(ctx, options.Catalog.SourceOf(p.kind), p.readOnce) })
	}
	answers := make([]snapshot.Answer, len(options.Queries))
	for i, query := range options.Queries {
		kinds.Go(func() error { answers[i] = r.answer(ctx, query); return context.Cause(ctx) })
	}
	if err := kinds.Wait(); err != nil {
		return nil, err
	}
	// The time is that at which the Leases were read. By the end of a long read they would look expired.
	cluster := coherence.Mark(r.builder.Build(snapshot.Origin{Now: r.judgedAt, Version: version}), options.Catalog)
	for i, query := range options.Queries {
		cluster = cluster.WithAnswer(query, answers[i])
	}
	return cluster, nil
}

func retry(ctx context.Context, try func() error) error {
	err := try()
	for failures := 1; failures < attempts && wire.Transient(err) && ctx.Err() == nil; failures++ {
		sleep(ctx, ageLimit(DefaultMaxAge).backoff(failures-1, err), nil)
		err = try()
	}
	return err
}

// reading is one Read under way.
type reading struct {
	Options
	client  *wire.Client
	reducer catalog.Reducer
	abort   context.CancelCauseFunc

	mu       sync.Mutex
	builder  *snapshot.Builder
	progress Progress
	judgedAt time.Time
}

// kindReading is the part of a reading that concerns one kind.
type kindReading struct {
	*reading
	source *catalog.Source
	// entries comes in chunks, as one list of all pods would be copied many times as it grows.
	entries [][]snapshot.Entry
	// seen and counted are the objects of this pass, and of the longest so far.
	seen, counted int
	// delivered keeps a second pass from repeating objects to the callback.
	delivered map[key]bool
}

func (r *reading) readKind(ctx context.Context, source *catalog.Source, read func(context.Context, *kindReading) error) error {
	k := &kindReading{reading: r, source: source, delivered: map[key]bool{}}
	err := retry(ctx, func() error { return read(ctx, k) })
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if wire.Code(err) == http.StatusUnauthorized {
		err = fmt.Errorf("the API server refused the credentials: %w", err)
		r.abort(err)
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.builder.SetRead(source.Kind, readOf(err))
	if err == nil {
		for _, chunk := range k.entries {
			for _, entry := range chunk {
				r.builder.Add(source.Kind, entry)
			}
		}
	}
	if source.Kind == snapshot.Leases {
		r.judgedAt = time.Now()
	}
	r.progress.KindsDone++
	k.report()
	return nil
}

func (r *reading) list(ctx context.Context, k *kindReading) error {
	resource, err := locate(ctx, r.client, k.source)
	if err != nil {
		return err
	}
	_, err = r.client.List(ctx, resource, func() wire.Visitor {
		k.entries, k.seen = nil, 0
		reduceNext := listReducer(&r.reducer, k.source, r.Object != nil)
		return func(id wire.Identity, item wire.Item) { k.add(key{id.Namespace, id.Name}, reduceNext(id, item)) }
	})
	return failedTo("list", k.source.Resource.String(), err)
}

func (p probe) readOnce(ctx context.Context, k *kindReading) error {
	objects, err := p.read(ctx, k.client)
	for _, object := range objects {
		k.add(key{name: object.GetName()}, k.reducer.Reduce(k.source, object))
	}
	return err
}

func (k *kindReading) add(at key, reduced catalog.Reduced) {
	if !reduced.Empty() {
		if len(k.entries) == 0 || len(k.entries[len(k.entries)-1]) == progressStride {
			k.entries = append(k.entries, make([]snapshot.Entry, 0, progressStride))
		}
		k.entries[len(k.entries)-1] = append(k.entries[len(k.entries)-1], reduced.Entry)
	}
	k.seen++
	deliver := k.Object != nil && reduced.Trimmed != nil && !k.delivered[at]
	if !deliver && k.seen%progressStride != 0 {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if deliver {
		k.delivered[at] = true
		if err := k.Object(k.source.Kind, reduced.Trimmed); err != nil {
			k.abort(err)
		}
	}
	if k.seen%progressStride == 0 {
		k.report()
	}
}

// report must be called with mu held.
func (k *kindReading) report() {
	k.progress.Kind = k.source.Kind
	k.progress.Objects += max(0, k.seen-k.counted)
	k.counted = max(k.counted, k.seen)
	if k.Progress != nil {
		k.Progress(k.progress)
	}
}
