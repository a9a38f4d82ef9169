package rehearsal

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"

	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/sim"
)

const (
	// maxDangerousOrders bounds the orders that are added to the seeded ones. Each of them shows new harm in its first
	// wave, so the verdict is the same with any more.
	maxDangerousOrders = 4
	// dangerousSeed arranges the nodes that follow a dangerous wave. It is among the seeded orders of every cluster.
	dangerousSeed = minOrders - 1
)

// dangerousOrders returns orders that begin with a wave that does some harm which no order so far has shown.
func (s *stage) dangerousOrders(ctx context.Context) []order {
	found := make([][][]model.NodeID, len(s.pools))
	sideBySide(len(s.pools), func(i int) { found[i] = s.harmfulWaves(ctx, s.summaries[i]) })
	var orders []order
	for i, waves := range found {
		for n, first := range waves {
			if n == len(orders) {
				orders = append(orders, order{seed: dangerousSeed, first: map[*model.Pool][]model.NodeID{}})
			}
			orders[n].first[s.pools[i]] = first
		}
	}
	return orders
}

func (s *stage) harmfulWaves(ctx context.Context, summary *summary) (found [][]model.NodeID) {
	pool, seen, work := summary.pool, map[harm]bool{}, summary.workPerOrder()+probeWork/int64(len(s.model.Pools))
	known := func(h harm) bool { return summary.has(h) || seen[h] }
	for first := range s.firstWaves(pool, pool.Settings.Parallelism, known) {
		if work <= 0 || len(found) == maxDangerousOrders || ctx.Err() != nil {
			break
		}
		p := s.probe(ctx, pool, first)
		if work -= p.work; slices.ContainsFunc(p.harms, func(h harm) bool { return !known(h) }) {
			found = append(found, first)
			for _, h := range p.harms {
				seen[h] = true
			}
		}
	}
	return found
}

// waveKey stands for some nodes of a pool, in their order.
type waveKey struct {
	pool  *model.Pool
	nodes string
}

// firstWaves yields the dangerous waves of a pool at a parallelism, each set of nodes once. It passes over those that
// endanger a PDB which is known to stall the pool. Known may be nil.
func (s *search) firstWaves(pool *model.Pool, parallelism int, known func(harm) bool) iter.Seq[[]model.NodeID] {
	return func(yield func([]model.NodeID) bool) {
		tried := map[string]bool{}
		for _, w := range s.waves[pool] {
			first := w.nodesFor(parallelism)
			if first == nil || w.pdb != nil && known != nil && known(harm{obstacle: sim.Obstacle{PDB: w.pdb}}) {
				continue
			}
			if set := fmt.Sprint(slices.Sorted(slices.Values(first))); !tried[set] {
				if tried[set] = true; !yield(first) {
					return
				}
			}
		}
	}
}

// probed is what one wave does to the settled cluster. It does not change.
type probed struct {
	harms     []harm
	work      int64
	consulted model.TemplateSet
}

func (s *stage) probe(ctx context.Context, pool *model.Pool, first []model.NodeID) probed {
	key := waveKey{pool, fmt.Sprint(first)}
	p, kept := s.keptProbes[key]
	if !kept {
		options, rolls := s.planWave(pool, pool.Settings, first)
		result := s.forks.roll(ctx, s.settled, options, rolls, func(state *sim.State) { p.consulted = slices.Clone(state.Consulted()) })
		p.harms, p.work = slices.Collect(maps.Keys(harmsOf(result.Records[0]))), result.Work
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.consulted.AddAll(p.consulted)
	s.probes[key] = p
	return p
}

// planWave says how to roll only the first wave of a dangerous order.
func (s *stage) planWave(pool *model.Pool, settings *nodepool.Pool, first []model.NodeID) (sim.Options, []sim.PoolRoll) {
	nodes := inBatches(s.model, pool, first, s.followers[pool]())
	return s.briefOptions(order{seed: dangerousSeed}), []sim.PoolRoll{{Pool: pool, Settings: settings, Order: nodes, Only: min(settings.Parallelism, len(pool.ToRoll))}}
}

// The work that may go into each search, beyond what is in proportion to the cluster. A unit is one look at a node or
// a pod, and takes some tens of nanoseconds.
const (
	probeWork  = 10_000_000
	adviceWork = 20_000_000
)
