package rehearsal

import (
	"context"
	"sync"
	"sync/atomic"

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
	forks *forks
	// last is the latest rehearsal of all pools, or nil.
	last atomic.Pointer[rehearsed]
}

var lastingBase analysis.Lasting[*base]

// cluster is what every question starts from. Nothing changes it.
type cluster struct {
	*base
	pdbs *model.PDBs
	// initial is the state in the snapshot. It is only to be forked.
	initial *sim.State
	timing  sim.Timing
	// room holds the pending pods whose answer is not RoomSoon.
	room       func() map[*snapshot.Pod]Room
	waveLimits func() map[*model.Pool]int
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
		return &base{model: m, state: sim.NewState(m), forks: newForks()}, nil
	})
	if err != nil {
		return nil
	}
	c := &cluster{base: b, pdbs: b.model.PDBs(ctx, in), timing: TimingOf(in.Spec)}
	c.initial, c.room, c.waveLimits = b.state.Under(c.pdbs), sync.OnceValue(c.findRoom), sync.OnceValue(c.findWaveLimits)
	return c
}

// settled returns the state in which what was under way has come to rest. It is only to be forked.
func (c *cluster) settled(ctx context.Context) *sim.State {
	if c.initial.AtRest() {
		return c.initial
	}
	state := c.initial.Fork()
	state.Settle(ctx, c.options(order{}))
	return state
}
