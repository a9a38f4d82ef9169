package rehearsal

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/sim"
	"upgradereadiness.dev/operator/internal/finding/phrase"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// Change is one difference from how a pool is set up. One field is set, and Cordon also with Strategy.
type Change struct {
	Parallelism int
	Strategy    v1alpha1.Strategy
	Cordon      v1alpha1.CordonMode
	// AddNodesLike adds one node like each of these.
	AddNodesLike []*snapshot.Node
	// HonorTaints sets nodeTaintsPolicy: Honor on hard topology spread constraints.
	HonorTaints bool
}

func (c Change) applyTo(pool *nodepool.Pool) *nodepool.Pool {
	settings := *pool
	settings.Parallelism, settings.Cordon = cmp.Or(c.Parallelism, pool.Parallelism), cmp.Or(c.Cordon, pool.Cordon)
	if c.Strategy != "" {
		settings.Strategy, settings.MaxSurge = c.Strategy, 0
	}
	return &settings
}

// advise runs the trials that bear on the verdict first, since the work may run out before those that only give advice.
func (a *adviser) advise(ctx context.Context) {
	roll := a.summary.roll
	if len(a.summary.pool.ToRoll) == 0 {
		return
	}
	if roll.Overrun != nil {
		roll.OverrunCertain = a.try(ctx, trial{fastest: true}).overran()
	}
	if roll.Pool.HighestParallelism > roll.Pool.Parallelism {
		roll.AtHighest = a.doubtAt(ctx, roll.Pool.HighestParallelism)
	}
	roll.Safe = a.largestSafe(ctx)
	a.findFixes(ctx)
}

// doubtAt returns a stall or a stranded app that only a higher parallelism brings, or nil.
func (a *adviser) doubtAt(ctx context.Context, parallelism int) *Doubt {
	result := a.try(ctx, trial{change: Change{Parallelism: parallelism}})
	if result.unfinished {
		return &Doubt{}
	}
	if wave := a.tryWaves(ctx, parallelism); wave != nil {
		result.records = append(result.records, wave)
	}
	for _, record := range result.records {
		for _, stall := range record.Stalls {
			if !a.summary.has(harm{obstacle: stall.Obstacle}) {
				return &Doubt{fmt.Sprintf("the roll stalls at %s, where %s", stall.Node, stall)}
			}
		}
		for _, stranded := range record.Stranded {
			if !a.summary.has(harm{stranded: stranded.App}) {
				return &Doubt{fmt.Sprintf("%s loses %s for good", stranded.App.Ref, phrase.Count(stranded.Pods, "pod"))}
			}
		}
	}
	if !a.summary.roll.OverrunCertain && result.harms()[harm{}] && a.try(ctx, trial{change: Change{Parallelism: parallelism}, fastest: true}).overran() {
		return &Doubt{"a drain outlasts its time limit"}
	}
	return nil
}

func (o outcome) overran() bool { return !o.unfinished && o.harms()[harm{}] }

func (r *Roll) harmless() bool {
	return len(r.Stalls)+len(r.Stranded) == 0 && r.Overrun == nil && !slices.ContainsFunc(r.Outages, func(o *Seen[sim.Outage]) bool { return o.First.Parallel })
}

// largestSafe bisects, taking it that more parallelism never makes a roll safer. What it returns was rehearsed.
func (a *adviser) largestSafe(ctx context.Context) *Safe {
	roll, pool := a.summary.roll, a.summary.pool
	if slices.ContainsFunc(roll.Stalls, func(stall *Seen[sim.Stall]) bool { return !dependsOnRoll(&stall.First.Cause) }) {
		return nil
	}
	var best *Safe
	floor, ceiling := 0, min(len(pool.Nodes), cmp.Or(roll.Pool.MaxSafeParallelism, nodepool.MaxParallelism), nodepool.MaxParallelism, a.waveLimit())
	switch {
	case !roll.harmless():
		ceiling = min(ceiling, roll.Pool.Parallelism-1)
	case roll.Pool.Parallelism <= ceiling && len(pool.ToRoll) == len(pool.Nodes):
		best, floor = &Safe{roll.Pool.Parallelism, roll.Duration}, roll.Pool.Parallelism
	}
	// In a large cluster each step takes long, and a result within a quarter of the true one will do.
	closeEnough := func() bool { return a.stage.large() && floor > 0 && ceiling-floor <= floor/4 }
	for next := ceiling; next > floor && !closeEnough(); next = (floor + ceiling + 1) / 2 {
		result := a.try(ctx, trial{change: Change{Parallelism: next}, untilHarm: true, whole: true})
		switch {
		case result.unfinished:
			return best
		case result.harmed || a.tryWaves(ctx, next) != nil:
			ceiling = next - 1
		default:
			best, floor = &Safe{next, result.duration}, next
		}
	}
	return best
}

// waveLimit is the most nodes that can be drained together, whichever they are, without taking all the pods of an
// app that has no PDB and is on several nodes. Seeded orders could miss the wave that does.
func (a *adviser) waveLimit() int {
	limit, found := a.stage.waveLimits()[a.summary.pool]
	if !found {
		return len(a.summary.pool.Nodes)
	}
	return limit
}

func (c *cluster) findWaveLimits() map[*model.Pool]int {
	m, limits := c.model, map[*model.Pool]int{}
	var hosts []model.NodeID
	for _, app := range m.Apps {
		hosts = hosts[:0]
		exposed := app.Serves && !slices.ContainsFunc(app.Replicas, func(id model.ReplicaID) bool {
			replica := &m.Replicas[id]
			if replica.Phase != model.Ready {
				return false
			}
			hosts = append(hosts, replica.Node)
			return c.pdbs.Of(replica.Current).First != nil || m.Nodes[replica.Node].Pool != m.Nodes[hosts[0]].Pool
		})
		if slices.Sort(hosts); exposed {
			if distinct := len(slices.Compact(hosts)); distinct > 1 {
				pool := m.Nodes[hosts[0]].Pool
				limits[pool] = min(cmp.Or(limits[pool], distinct), distinct-1)
			}
		}
	}
	return limits
}
