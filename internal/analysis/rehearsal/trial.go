package rehearsal

import (
	"context"
	"maps"
	"slices"
	"time"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/sim"
)

const (
	// thorough is the number of replicas up to which a change is tried in every order and beside the pool's cohort, and
	// the largest safe parallelism is exact. Beyond it a change is tried in few orders, on the pool alone.
	thorough = 20_000
	// trialsPerPool is how many trials of a pool the work on advice covers, whatever the size of the cluster.
	trialsPerPool = 16
)

// adviser tries changes to one pool.
type adviser struct {
	stage   *stage
	summary *summary
	// orders are those in which changes are tried, and before holds the cluster as each of them finds it.
	orders   []order
	before   []origin
	workLeft int64
}

// trial is a rehearsal of one pool with a change.
type trial struct {
	change Change
	// untilHarm asks only whether there is harm, and fastest leaves out all time that is merely assumed.
	untilHarm, fastest bool
	// settled reports whether the first order has answered the question. It may be nil.
	settled func(outcome) bool
	// whole also rolls the nodes that a roll under way has finished.
	whole bool
}

// outcome is how a trial went in all its orders.
type outcome struct {
	// unfinished means that it ran out of work, and shows nothing.
	unfinished, harmed bool
	duration           time.Duration
	records            []*sim.Record
}

func (o outcome) harms() map[harm]bool {
	harms := map[harm]bool{}
	for _, record := range o.records {
		maps.Copy(harms, harmsOf(record))
	}
	return harms
}

func (c *cluster) large() bool { return len(c.model.Snapshot.Pods) > thorough }

// advise adds to each pool's summary what only further rehearsals can tell. Before holds the cluster as each order finds it.
func (s *stage) advise(ctx context.Context, orders []order, before []origin) {
	sideBySide(len(s.pools), func(i int) {
		work := trialsPerPool*s.summaries[i].workPerOrder()*int64(len(orders)) + adviceWork/int64(len(s.model.Pools))
		(&adviser{stage: s, summary: s.summaries[i], orders: orders, before: before, workLeft: work}).advise(ctx)
	})
}

// troubledByNameOrder reports whether a pool may have some trouble in the first order alone. Without that order, any
// change would seem to cure it.
func troubledByNameOrder(roll *Roll) bool {
	return roll.Overrun != nil || slices.ContainsFunc(troublesOf(roll), func(t trouble) bool { return t.lastOrder == 1 })
}

// try runs the first order alone, which is mostly enough to show harm, and then the others side by side.
func (a *adviser) try(ctx context.Context, t trial) outcome {
	var result outcome
	for _, orders := range [][2]int{{0, 1}, {1, len(a.orders)}} {
		if a.workLeft <= 0 {
			result.unfinished = true
		}
		if result.unfinished || result.harmed && (t.untilHarm || t.settled != nil && t.settled(result)) {
			break
		}
		results := make([]sim.Result, orders[1]-orders[0])
		sideBySide(len(results), func(i int) { results[i] = a.tryOrder(ctx, t, orders[0]+i, a.workLeft/int64(len(results))+1) })
		for _, r := range results {
			a.workLeft -= r.Work
			result.unfinished, result.harmed, result.records = result.unfinished || r.Unfinished, result.harmed || r.Harmed, append(result.records, r.Records[0])
		}
		result.duration = result.records[0].Duration
	}
	a.summary.roll.AdviceCut = a.summary.roll.AdviceCut || result.unfinished
	return result
}

// tryOrder puts the record of the pool that is changed first.
func (a *adviser) tryOrder(ctx context.Context, t trial, index int, workLimit int64) sim.Result {
	c, o, pool := a.stage.cluster, a.orders[index], a.summary.pool
	options := c.briefOptions(o)
	options.UntilHarm, options.HonorTaints, options.WorkLimit = t.untilHarm, t.change.HonorTaints, workLimit
	if t.fastest {
		options.Timing = sim.Timing{}
	}
	nodes := pool.ToRoll
	if t.whole {
		nodes = pool.Nodes
	}
	for _, shape := range pool.Shapes {
		if slices.Contains(t.change.AddNodesLike, c.model.Nodes[shape.Like].Source) {
			// A node that is added before the upgrade has to be rolled like the others.
			options.Join, nodes = append(options.Join, shape.Extra), append(slices.Clip(nodes), shape.Extra)
		}
	}
	stage := a.stage.pools
	if c.large() {
		stage = model.Stage{pool}
	}
	rolls, own := o.plan(c.model, stage), slices.Index(stage, pool)
	rolls[own].Settings, rolls[own].Order = t.change.applyTo(pool.Settings), o.arrange(c.model, pool, nodes)
	result := a.stage.try(ctx, a.before[index], options, rolls)
	result.Records[0] = result.Records[own]
	return result
}

// tryWaves returns the record of a dangerous first wave that does harm at a parallelism, or nil.
func (a *adviser) tryWaves(ctx context.Context, parallelism int) *sim.Record {
	pool := a.summary.pool
	settings := Change{Parallelism: parallelism}.applyTo(pool.Settings)
	// Limit the work spent on waves, so that some is left for the other trials.
	reserve := a.workLeft - a.workLeft/trialsPerPool
	for first := range a.stage.firstWaves(pool, parallelism, nil) {
		if a.workLeft <= reserve || ctx.Err() != nil {
			break
		}
		options, rolls := a.stage.planWave(pool, settings, first)
		result := a.stage.try(ctx, a.before[0], options, rolls)
		if a.workLeft -= result.Work; len(harmsOf(result.Records[0])) > 0 {
			return result.Records[0]
		}
	}
	return nil
}
