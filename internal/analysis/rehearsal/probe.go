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
	probed, allowance := map[harm]bool{}, &allowance{left: summary.workPerOrder() + probeWork/int64(len(s.model.Pools))}
	known := func(h harm) bool { return summary.has(h) || probed[h] }
	for first, record := range s.probe(ctx, s.settled, summary.pool, summary.pool.Settings, known, allowance) {
		harms := harmsOf(record)
		if maps.DeleteFunc(harms, func(h harm, _ bool) bool { return known(h) }); len(harms) > 0 {
			found = append(found, first)
			maps.Copy(probed, harms)
		}
		if len(found) == maxDangerousOrders {
			break
		}
	}
	return found
}

// probe rolls only the first wave of each dangerous order of a pool, for as long as an allowance lasts. It passes over
// those that endanger a PDB which is known to stall the pool. Known may be nil.
func (s *stage) probe(ctx context.Context, from *sim.State, pool *model.Pool, settings *nodepool.Pool, known func(harm) bool, allowance *allowance) iter.Seq2[[]model.NodeID, *sim.Record] {
	return func(yield func([]model.NodeID, *sim.Record) bool) {
		o, tried := order{seed: dangerousSeed}, map[string]bool{}
		seeded := sync.OnceValue(func() []model.NodeID { return o.arrange(s.model, pool, pool.ToRoll) })
		for _, w := range s.waves[pool] {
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
			roll := sim.PoolRoll{Pool: pool, Settings: settings, Order: inBatches(s.model, pool, first, seeded()), Only: min(settings.Parallelism, len(pool.ToRoll))}
			result := s.try(ctx, from, s.briefOptions(o), []sim.PoolRoll{roll})
			if allowance.left -= result.Work; !yield(first, result.Records[0]) {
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
