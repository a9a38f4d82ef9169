package live

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"

	"upgradereadiness.dev/operator/internal/collect/live/wire"
	"upgradereadiness.dev/operator/internal/snapshot"
	"upgradereadiness.dev/operator/internal/snapshot/catalog"
	"upgradereadiness.dev/operator/internal/snapshot/coherence"
)

// monitorInterval is how often the collector looks for sources that have been lost or regained.
const monitorInterval = 100 * time.Millisecond

// Change says how soon a change should be judged.
type Change int

// The changes, the least pressing first.
const (
	// Heartbeat cannot change a verdict.
	Heartbeat Change = iota
	// Routine is what goes on all the time in a busy cluster.
	Routine
	// Edit is a change that a person is likely to have made, as snapshot.Edited decides.
	Edit
	// SourceLostOrRegained turns a verdict Unknown, or back.
	SourceLostOrRegained
)

// WatchOptions adjusts a Collector.
type WatchOptions struct {
	// Catalog is the kinds to read.
	Catalog *catalog.Catalog
	// Helm adds Helm's release records, which takes the permission to list and watch Secrets.
	Helm bool
	// Kubelets adds the kubelets' metrics.
	Kubelets KubeletRoute
	// MaxAge is the age limit of watched kinds. It is DefaultMaxAge when zero, and at least MinMaxAge.
	MaxAge time.Duration
	// Changed is called, from any goroutine, when a new snapshot may give another verdict. It must not block.
	Changed func(Change)
}

// Collector keeps a cluster's compact form up to date with watches. It is safe for concurrent use.
type Collector struct {
	client  *wire.Client
	catalog *catalog.Catalog
	limit   ageLimit
	changed func(Change)
	reducer catalog.Reducer

	feeds     []feed
	followers []*follower
	// probed has a feed for each of probes.
	probes []probe
	probed []feed

	version       atomic.Pointer[string]
	versionHealth *health

	revision atomic.Uint64
	// synced is set once every source has been read, or has failed to be.
	synced atomic.Bool
	// definitionsChanged is set when a CRD changes, which may bring an optional kind.
	definitionsChanged atomic.Bool
}

type feed struct {
	store  *store
	health *health
}

// NewCollector returns a collector that reads nothing until Run.
func NewCollector(config *rest.Config, options WatchOptions) (*Collector, error) {
	limit := limitOf(options.MaxAge)
	client, err := wire.NewClient(config, limit.patience())
	if err != nil {
		return nil, err
	}
	c := &Collector{client: client, catalog: options.Catalog, limit: limit, changed: options.Changed, versionHealth: limit.newHealth()}
	c.version.Store(new(""))
	for _, source := range listedSources(options.Catalog, options.Helm) {
		f := c.addFeed(source, limit.newHealth())
		if source.Kind == snapshot.CustomResourceDefinitions {
			f.store.touched = func() { c.definitionsChanged.Store(true) }
		}
		c.followers = append(c.followers, &follower{
			client: client, limit: limit, name: source.Resource.String(), replica: f.store, health: f.health, wake: make(chan struct{}, 1),
			locate: func(ctx context.Context) (wire.Resource, error) { return locate(ctx, client, source) },
		})
	}
	if c.probes, err = probesFor(config, options.Kubelets); err != nil {
		return nil, err
	}
	for _, p := range c.probes {
		f := c.addFeed(options.Catalog.SourceOf(p.kind), limit.newHealth())
		f.health.maxAge, c.probed = p.maxAge(limit), append(c.probed, f)
	}
	return c, nil
}

func (c *Collector) addFeed(source *catalog.Source, h *health) feed {
	c.feeds = append(c.feeds, feed{&store{source: source, reducer: &c.reducer, changed: c.noteChange}, h})
	return c.feeds[len(c.feeds)-1]
}

func (c *Collector) noteChange(change Change) {
	c.revision.Add(1)
	if change != Heartbeat && c.synced.Load() {
		c.changed(change)
	}
}

// Run watches until the context ends.
func (c *Collector) Run(ctx context.Context) {
	var running sync.WaitGroup
	for _, f := range c.followers {
		running.Go(func() { f.run(ctx) })
	}
	running.Go(func() { c.poll(ctx, c.versionHealth, c.limit.grace(), c.refreshVersion) })
	for i, p := range c.probes {
		refresh := func(ctx context.Context) error { return c.refreshProbe(ctx, p, c.probed[i].store) }
		running.Go(func() { c.poll(ctx, c.probed[i].health, p.interval(c.limit), refresh) })
	}
	c.monitor(ctx)
	running.Wait()
}

func (c *Collector) poll(ctx context.Context, h *health, interval time.Duration, refresh func(context.Context) error) {
	ctx = h.noteThrottling(ctx)
	for failures := 0; ctx.Err() == nil; {
		started := time.Now()
		err := refresh(ctx)
		if !readOf(err).OK() {
			h.fail(err, time.Now())
			sleep(ctx, c.limit.backoff(failures, err), nil)
			failures++
			continue
		}
		h.confirm(readOf(err).State, started)
		failures = 0
		sleep(ctx, interval, nil)
	}
}

func (c *Collector) refreshVersion(ctx context.Context) error {
	version, err := readVersion(ctx, c.client)
	if err == nil && *c.version.Swap(&version) != version {
		c.noteChange(Edit)
	}
	return err
}

func (c *Collector) refreshProbe(ctx context.Context, p probe, s *store) error {
	objects, err := p.read(ctx, c.client)
	if !readOf(err).OK() {
		return err
	}
	s.Begin()
	for _, object := range objects {
		s.stage(wire.Identity{Name: object.GetName()}, c.reducer.Reduce(s.source, object).Entry)
	}
	s.Commit()
	return err
}

// monitor calls changed when the first reads are over, and when a source is lost or regained. No watch event shows those.
func (c *Collector) monitor(ctx context.Context) {
	var reported []Source
	for ; ctx.Err() == nil; sleep(ctx, monitorInterval, nil) {
		if c.definitionsChanged.Swap(false) {
			// Discovery lists a new kind a moment after its CRD appears.
			time.AfterFunc(300*time.Millisecond, c.wakeFollowers)
		}
		sources := c.Sources()
		if !c.synced.Load() && slices.ContainsFunc(sources, func(s Source) bool { return s.pending }) {
			continue
		}
		if !sameReads(sources, reported) {
			reported = sources
			c.synced.Store(true)
			c.changed(SourceLostOrRegained)
		}
	}
}

func (c *Collector) wakeFollowers() {
	for _, f := range c.followers {
		signal(f.wake)
	}
}

// Sources returns the present state of every source.
func (c *Collector) Sources() []Source {
	now := time.Now()
	sources := make([]Source, 0, len(c.feeds)+1)
	for _, f := range c.feeds {
		sources = append(sources, f.health.state(f.store.source.Kind, now))
	}
	return append(sources, c.versionHealth.state(ServerVersion, now))
}

// Evidence is a snapshot with the time for which it may be relied on.
type Evidence struct {
	*snapshot.Snapshot
	// Expires is when the first of the sources that count as read passes its age limit.
	Expires time.Time

	revision uint64
	sources  []Source
}

// Evidence returns the cluster as it is now, or nil until every source has been read or has failed to be.
// If nothing has changed since previous, which may be nil, the result shares its indexes.
func (c *Collector) Evidence(previous *Evidence) *Evidence {
	if !c.synced.Load() {
		return nil
	}
	// The stores are read after their states, so they are at least as fresh as those say.
	now := time.Now()
	evidence := &Evidence{revision: c.revision.Load(), sources: c.Sources(), Expires: now.Add(time.Duration(c.limit))}
	for _, source := range evidence.sources {
		if source.Read.OK() && source.expires.Before(evidence.Expires) {
			evidence.Expires = source.expires
		}
	}
	if previous != nil && previous.revision == evidence.revision && sameReads(previous.sources, evidence.sources) {
		evidence.Snapshot = previous.At(now)
		return evidence
	}
	builder, origin := newBuilder(c.catalog), snapshot.Origin{Now: now}
	var earlier *snapshot.Snapshot
	if previous != nil {
		earlier = previous.Snapshot
		builder.ExpectLike(earlier)
	}
	for i, f := range c.feeds {
		source := evidence.sources[i]
		if builder.SetRead(source.Kind, source.Read); source.Read.OK() {
			f.store.addTo(builder)
		}
	}
	if evidence.sources[len(c.feeds)].Read.OK() {
		origin.Version = *c.version.Load()
	}
	evidence.Snapshot = coherence.Mark(builder.BuildAfter(earlier, origin), c.catalog)
	return evidence
}

func sameReads(a, b []Source) bool {
	return slices.EqualFunc(a, b, func(x, y Source) bool { return x.Read == y.Read })
}
