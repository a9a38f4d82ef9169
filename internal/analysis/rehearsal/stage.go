package rehearsal

import (
	"context"
	"slices"
	"sync"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/sim"
)

// stage is the rehearsal of some pools that are rolled side by side.
type stage struct {
	*search
	*shown
	// kept means that shown is from an earlier evaluation, and is not to be changed.
	kept bool
	// handsOn means that another stage follows.
	handsOn bool
	// summaries has an entry for each pool, unless the stage is kept.
	summaries []*summary
	// followers has each pool's nodes in the order in which they follow a dangerous wave.
	followers map[*model.Pool]func() []model.NodeID
	// mu guards consulted and probes.
	mu sync.Mutex
}

// shown is what the rehearsal of a stage has shown.
type shown struct {
	pools model.Stage
	// rolls has an entry for each pool.
	rolls []*Roll
	// dangerous holds the orders that are rolled besides the seeded ones, those that began in an earlier stage too.
	dangerous []order
	// consulted holds the templates whose PDBs had a say, here or in what came before.
	consulted model.TemplateSet
	probes    map[waveKey]probed
}

func newStage(s *search, pools model.Stage) *stage {
	st := &stage{search: s, shown: &shown{pools: pools, consulted: s.model.NewTemplateSet(), probes: map[waveKey]probed{}}, followers: map[*model.Pool]func() []model.NodeID{}}
	for _, pool := range pools {
		st.followers[pool] = sync.OnceValue(func() []model.NodeID { return order{seed: dangerousSeed}.arrange(s.model, pool, pool.ToRoll) })
		summary := newSummary(pool)
		st.summaries, st.rolls = append(st.summaries, summary), append(st.rolls, summary.roll)
	}
	return st
}

func (s *stage) rehearse(ctx context.Context, from, to handover) {
	seeded := <-from.seeded
	if seeded == nil {
		return
	}
	to.seeded <- s.rollOrders(ctx, s.seeded, seeded)
	branch, tried := seeded[dangerousSeed], s.seeded
	if s.large() && !slices.ContainsFunc(s.rolls, troubledByNameOrder) {
		// No drainer follows name order, so changes are not tried in it.
		s.forks.drop(seeded[0])
		seeded, tried = seeded[1:], tried[1:]
	}
	var found []order
	if !s.kept {
		found = s.dangerousOrders(ctx)
	}
	dangerous := <-from.dangerous
	if !s.kept {
		s.dangerous = slices.Concat(found, slices.Repeat([]order{{seed: dangerousSeed}}, max(len(dangerous)-len(found), 0)))
	}
	// Until its first dangerous wave, an order is the seeded one that it is made from.
	before := slices.Concat(dangerous, slices.Repeat([]origin{branch}, len(s.dangerous)-len(dangerous)))
	to.dangerous <- s.rollOrders(ctx, s.dangerous, before)
	if s.advises && !s.kept {
		s.advise(ctx, slices.Concat(tried, s.dangerous), slices.Concat(seeded, before))
	}
	s.forks.drop(slices.Concat(seeded, dangerous)...)
}

// rollOrders rolls the stage in some orders, each from its own state, and returns what the next stage starts from.
func (s *stage) rollOrders(ctx context.Context, orders []order, before []origin) []origin {
	after, results := make([]origin, len(orders)), make([]sim.Result, len(orders))
	sideBySide(len(orders), func(i int) {
		options := s.options(orders[i])
		options.Explain, options.Brief = !s.kept, s.kept
		results[i] = s.forks.roll(ctx, before[i], options, orders[i].plan(s.model, s.pools), func(state *sim.State) {
			if s.noteConsulted(state); s.handsOn {
				after[i] = s.forks.checkpoint(state)
			}
		})
	})
	for _, result := range results {
		for i, summary := range s.summaries {
			summary.add(result.Records[i], result.Work/int64(len(s.pools)))
		}
	}
	return after
}

// try rolls a fork, after which nothing goes on.
func (s *stage) try(ctx context.Context, from origin, options sim.Options, rolls []sim.PoolRoll) sim.Result {
	return s.forks.roll(ctx, from, options, rolls, s.noteConsulted)
}

func (s *stage) noteConsulted(state *sim.State) {
	if !s.kept {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.consulted.AddAll(state.Consulted())
	}
}
