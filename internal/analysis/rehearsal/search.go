package rehearsal

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"sync"

	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/sim"
)

// part is the rehearsal of some pools that no other pool can affect.
type part struct {
	cluster *cluster
	stages  model.Part
	// settled is the cluster once what was under way has come to rest. All parts share it, and nothing changes it.
	settled *sim.State

	orders    []order
	summaries map[*model.Pool]*summary
	// waves holds the dangerous first waves of each pool.
	waves map[*model.Pool][]wave
}

func (c *cluster) newParts(settled *sim.State) []*part {
	var parts []*part
	for _, stages := range c.model.Parts(c.pdbs) {
		p := &part{cluster: c, stages: stages, settled: settled, summaries: map[*model.Pool]*summary{}}
		for _, pool := range slices.Concat(stages...) {
			p.summaries[pool] = newSummary(pool)
		}
		parts = append(parts, p)
	}
	return parts
}

// search finds the stalls of all pools. No advice is looked for until it is done.
func (c *cluster) search(ctx context.Context, settled *sim.State) []*part {
	parts, seeded, waves := c.newParts(settled), c.seededOrders(), c.dangerousWaves(ctx, settled)
	sideBySide(len(parts), func(i int) {
		p := parts[i]
		p.waves = waves
		p.rehearse(ctx, seeded)
		p.rehearse(ctx, p.dangerousOrders(ctx))
	})
	return parts
}

// rehearse rolls the part in some orders, and adds them to its summaries.
func (p *part) rehearse(ctx context.Context, orders []order) {
	results := make([][]sim.Result, len(orders))
	sideBySide(len(orders), func(i int) {
		state, options := p.cluster.fork(p.settled), p.cluster.options(orders[i])
		defer p.cluster.drop(state)
		options.Explain = true
		for _, stage := range p.stages {
			results[i] = append(results[i], state.Roll(ctx, options, orders[i].plan(p.cluster.model, stage)))
		}
	})
	for _, stages := range results {
		for i, result := range stages {
			for n, pool := range p.stages[i] {
				p.summaries[pool].add(result.Records[n], result.Work/int64(len(p.stages[i])))
			}
		}
	}
	p.orders = append(p.orders, orders...)
}

// maxDangerousOrders bounds the orders that are added to the seeded ones. Each of them shows new harm in its first
// wave, so the verdict is the same with any more.
const maxDangerousOrders = 4

// dangerousOrders returns orders that begin with a wave that does some harm which no order so far has shown.
func (p *part) dangerousOrders(ctx context.Context) []order {
	pools := slices.Concat(p.stages...)
	found := make([][]order, len(pools))
	sideBySide(len(pools), func(i int) {
		s := p.summaries[pools[i]]
		probed, allowance := map[harm]bool{}, &allowance{left: s.workPerOrder() + probeWork/int64(len(p.cluster.model.Pools))}
		known := func(h harm) bool { return s.has(h) || probed[h] }
		for o, record := range p.probe(ctx, p.settled, pools[i], pools[i].Settings, known, allowance) {
			harms := harmsOf(record)
			if maps.DeleteFunc(harms, func(h harm, _ bool) bool { return known(h) }); len(harms) > 0 {
				found[i] = append(found[i], o)
				maps.Copy(probed, harms)
			}
			if len(found[i]) == maxDangerousOrders {
				break
			}
		}
	})
	var orders []order
	for i, own := range found {
		for n, o := range own {
			if n == len(orders) {
				orders = append(orders, order{seed: o.seed, first: map[*model.Pool][]model.NodeID{}})
			}
			orders[n].first[pools[i]] = o.first[pools[i]]
		}
	}
	return orders
}

// probe rolls only the first wave of each dangerous order of a pool, for as long as an allowance lasts. It passes over
// those that endanger a PDB which is known to stall the pool. Known may be nil.
func (p *part) probe(ctx context.Context, from *sim.State, pool *model.Pool, settings *nodepool.Pool, known func(harm) bool, allowance *allowance) iter.Seq2[order, *sim.Record] {
	return func(yield func(order, *sim.Record) bool) {
		const seed = 1
		m, tried := p.cluster.model, map[string]bool{}
		seeded := sync.OnceValue(func() []model.NodeID { return order{seed: seed}.arrange(m, pool, pool.ToRoll) })
		for _, w := range p.waves[pool] {
			first := w.nodesFor(settings.Parallelism)
			if first == nil || w.pdb != nil && known != nil && known(harm{obstacle: sim.Obstacle{PDB: w.pdb}}) {
				continue
			}
			key := fmt.Sprint(slices.Sorted(slices.Values(first)))
			if tried[key] {
				continue
			}
			if tried[key] = true; allowance.spent() || ctx.Err() != nil {
				return
			}
			o := order{seed: seed, first: map[*model.Pool][]model.NodeID{pool: first}}
			roll := sim.PoolRoll{Pool: pool, Settings: settings, Order: inBatches(m, pool, first, seeded()), Only: min(settings.Parallelism, len(pool.ToRoll))}
			result := p.cluster.rollFork(ctx, from, p.cluster.briefOptions(o), []sim.PoolRoll{roll})
			if allowance.left -= result.Work; !yield(o, result.Records[0]) {
				return
			}
		}
	}
}

// The work that may go into each search, beyond what is in proportion to the cluster. A unit is one look at a node or
// a pod, and takes some tens of nanoseconds.
const (
	probeWork  = 10_000_000
	adviceWork = 20_000_000
)

// allowance is the work that a search has left.
type allowance struct {
	left int64
}

func (b *allowance) spent() bool { return b.left <= 0 }
