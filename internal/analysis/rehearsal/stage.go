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
	// summaries has an entry for each pool, unless the stage is kept.
	summaries []*summary
	// mu guards consulted.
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
}

func newStage(s *search, pools model.Stage) *stage {
	st := &stage{search: s, shown: &shown{pools: pools, consulted: s.model.NewTemplateSet()}}
	for _, pool := range pools {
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
	origin, tried := seeded[dangerousSeed], s.seeded
	if s.large() && !slices.ContainsFunc(s.rolls, troubledByNameOrder) {
		// No drainer follows name order, so changes are not tried in it.
		s.dropAll(seeded[:1])
		seeded, tried = seeded[1:], tried[1:]
	}
	var found []order
	if !s.kept {
		found = s.dangerousOrders(ctx)
	}
	dangerous := <-from.dangerous
	if !s.kept {
		s.dangerous = append(found, slices.Repeat([]order{{seed: dangerousSeed}}, max(len(dangerous)-len(found), 0))...)
	}
	// Until its first dangerous wave, an order is the seeded one that it is made from.
	before := slices.Concat(dangerous, slices.Repeat([]*sim.State{origin}, len(s.dangerous)-len(dangerous)))
	to.dangerous <- s.rollOrders(ctx, s.dangerous, before)
	if s.advises && !s.kept {
		s.advise(ctx, slices.Concat(tried, s.dangerous), slices.Concat(seeded, before))
	}
	s.dropAll(seeded)
	s.dropAll(dangerous)
}

// rollOrders rolls the stage in some orders, each from its own state, and returns the states after that.
func (s *stage) rollOrders(ctx context.Context, orders []order, before []*sim.State) []*sim.State {
	after, results := make([]*sim.State, len(orders)), make([]sim.Result, len(orders))
	sideBySide(len(orders), func(i int) {
		options := s.options(orders[i])
		options.Explain, options.Brief = !s.kept, s.kept
		after[i], results[i] = s.roll(ctx, before[i], options, orders[i].plan(s.model, s.pools))
	})
	for _, result := range results {
		for i, summary := range s.summaries {
			summary.add(result.Records[i], result.Work/int64(len(s.pools)))
		}
	}
	return after
}

func (s *stage) roll(ctx context.Context, from *sim.State, options sim.Options, rolls []sim.PoolRoll) (*sim.State, sim.Result) {
	state, result := s.forks.roll(ctx, from, options, rolls)
	if !s.kept {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.consulted.AddAll(state.Consulted())
	}
	return state, result
}

// try is roll for a trial, after which nothing goes on.
func (s *stage) try(ctx context.Context, from *sim.State, options sim.Options, rolls []sim.PoolRoll) sim.Result {
	state, result := s.roll(ctx, from, options, rolls)
	s.forks.drop(state)
	return result
}
