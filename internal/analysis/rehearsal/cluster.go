package rehearsal

import (
	"context"
	"sync"

	"upgradereadiness.dev/operator/internal/analysis"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/sim"
	"upgradereadiness.dev/operator/internal/analysis/schedulers"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// base is the cluster without its PDBs, which are what people change while they watch the verdict.
type base struct {
	model *model.Model
	state *sim.State
	// spent holds forks that have served. Each takes megabytes in a large cluster, and a search makes hundreds.
	spent chan *sim.State
}

var lastingBase analysis.Lasting[*base]

// cluster is what every question starts from. Nothing changes it.
type cluster struct {
	model *model.Model
	pdbs  *model.PDBs
	// initial is the state in the snapshot. It is only to be forked.
	initial *sim.State
	timing  sim.Timing
	// room holds the pending pods whose answer is not RoomSoon.
	room       func() map[*snapshot.Pod]Room
	waveLimits func() map[*model.Pool]int
	spent      chan *sim.State
}

// newCluster returns nil, or a cluster that is of no use, if ctx ends.
func newCluster(ctx context.Context, in *analysis.Input) *cluster {
	servers := schedulers.Servers.Of(in)
	fits := func(b *base) bool { return b.model.Fits(in.Plan(), servers) }
	b, err := lastingBase.Of(in, fits, func(in *analysis.Input) (*base, error) {
		m, err := model.Build(ctx, in, servers)
		if err != nil {
			return nil, err
		}
		return &base{model: m, state: sim.NewState(m), spent: make(chan *sim.State, workers())}, nil
	})
	if err != nil {
		return nil
	}
	c := &cluster{model: b.model, pdbs: b.model.PDBs(ctx, in), timing: TimingOf(in.Spec), spent: b.spent}
	c.initial, c.room, c.waveLimits = b.state.Under(c.pdbs), sync.OnceValue(c.findRoom), sync.OnceValue(c.findWaveLimits)
	return c
}

func (c *cluster) fork(from *sim.State) *sim.State {
	select {
	case spent := <-c.spent:
		return from.ForkOver(spent)
	default:
		return from.Fork()
	}
}

// drop takes back a fork that nothing looks at any more.
func (c *cluster) drop(spent *sim.State) {
	select {
	case c.spent <- spent:
	default:
	}
}

// settled returns the state in which what was under way has come to rest. It is only to be forked.
func (c *cluster) settled(ctx context.Context) *sim.State {
	if c.initial.AtRest() {
		return c.initial
	}
	state := c.fork(c.initial)
	state.Settle(ctx, c.options(order{}))
	return state
}

// rollFork rolls a fork of a state, and drops it.
func (c *cluster) rollFork(ctx context.Context, from *sim.State, options sim.Options, rolls []sim.PoolRoll) sim.Result {
	state := c.fork(from)
	defer c.drop(state)
	return state.Roll(ctx, options, rolls)
}
