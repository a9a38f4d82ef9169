package rehearsal

import (
	"context"
	"maps"
	"slices"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/sim"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// Witness is a way to make a real roll stall or lose pods for good: all that a drainer is free to choose.
type Witness struct {
	// Nodes names the nodes of all pools, in the order of their drains.
	Nodes []string
	// Evictions are those that went through before the first stall, in order.
	Evictions []Eviction
}

// Eviction is one pod leaving a node.
type Eviction struct {
	Node string
	App  snapshot.Ref
	// Pod is the pod in the snapshot, or the one that it replaces.
	Pod string
}

// tieBreaks is how many ways the scheduler's ties are broken in each order, in search of a Witness.
const tieBreaks = 12

// Witness returns, of the orders that Rolls rehearses, the one that does harm most surely whichever way the scheduler
// breaks its ties, which no drainer can choose. It returns nil if none does. It costs many times what Rolls does.
func (r *Rehearsal) Witness(ctx context.Context) *Witness {
	c := r.cluster(ctx)
	if c == nil {
		return nil
	}
	s := c.newSearch(ctx)
	s.waves = c.dangerousWaves(ctx, s.settled)
	parts := s.stagesByPart()
	s.run(ctx, parts)
	var stages model.Part
	orders := slices.Clone(s.seeded)
	for _, st := range slices.Concat(parts...) {
		stages = append(stages, st.pools)
		for i, o := range st.dangerous {
			if len(s.seeded)+i == len(orders) {
				orders = append(orders, order{seed: o.seed, first: map[*model.Pool][]model.NodeID{}})
			}
			maps.Copy(orders[len(s.seeded)+i].first, o.first)
		}
	}
	var surest *Witness
	most := 0
	for _, o := range orders {
		var harmed []*Witness
		for ties := range uint64(tieBreaks) {
			if witness := c.witnessOf(ctx, s.settled.Fork(), stages, o, o.seed+ties*maxOrders); witness != nil {
				harmed = append(harmed, witness)
			}
		}
		if len(harmed) > most {
			surest, most = harmed[0], len(harmed)
		}
		if most == tieBreaks {
			break
		}
	}
	return surest
}

// witnessOf rolls all stages in an order. It returns nil if they do no lasting harm.
func (c *cluster) witnessOf(ctx context.Context, state *sim.State, stages model.Part, o order, ties uint64) *Witness {
	witness, options, harmed := &Witness{}, c.options(o), false
	options.Ties, options.Observer = ties, evictionLog{witness}
	for _, stage := range stages {
		rolls := o.plan(c.model, stage)
		for _, roll := range rolls {
			witness.Nodes = append(witness.Nodes, c.namesOf(roll.Order)...)
		}
		harmed = harmed || slices.ContainsFunc(state.Roll(ctx, options, rolls).Records, func(record *sim.Record) bool {
			return len(record.Stalls)+len(record.Stranded) > 0
		})
	}
	if !harmed {
		return nil
	}
	return witness
}

type evictionLog struct {
	witness *Witness
}

func (evictionLog) Bound(*sim.State, model.ReplicaID) {}

func (l evictionLog) Evicting(s *sim.State, id model.ReplicaID, forced bool) {
	if cluster := s.Scheduler().Cluster; !forced {
		l.witness.Evictions = append(l.witness.Evictions, Eviction{
			Node: cluster.Model.Nodes[cluster.NodeOf(id)].Source.Name, App: cluster.TemplateOf(id).App.Source.Ref, Pod: cluster.Model.Replicas[id].Pod.Name,
		})
	}
}
