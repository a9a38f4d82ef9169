package rehearsal

import (
	"context"
	"slices"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/sim"
)

// search rolls all pools in several orders.
type search struct {
	*cluster
	// settled is the cluster once what was under way has come to rest. Nothing changes it.
	settled *sim.State
	seeded  []order
	// waves holds the dangerous first waves of each pool.
	waves   map[*model.Pool][]wave
	advises bool
	// keptProbes holds those of the last search that still hold.
	keptProbes map[waveKey]probed
}

func (c *cluster) newSearch(ctx context.Context) *search {
	return &search{cluster: c, settled: c.settled(ctx), seeded: c.seededOrders()}
}

// stagesByPart returns the stages of each part of the cluster, yet to be rehearsed.
func (s *search) stagesByPart() [][]*stage {
	var parts [][]*stage
	for _, part := range s.model.Parts(s.pdbs) {
		var stages []*stage
		for _, pools := range part {
			stages = append(stages, newStage(s, pools))
		}
		parts = append(parts, stages)
	}
	return parts
}

func (s *search) run(ctx context.Context, parts [][]*stage) {
	sideBySide(len(parts), func(i int) { s.rehearsePart(ctx, parts[i]) })
}

// handover is what a stage leaves for the next: the cluster after each of its orders. A nil slice from the seeded
// channel means that the stage has crashed.
type handover struct {
	seeded, dangerous chan []origin
}

// rehearsePart goes through some stages in order. Each hands its states on as soon as it has them, and gives its advice
// while the next is rolled. So no stage is rolled twice, and only a few states are held at a time.
func (s *search) rehearsePart(ctx context.Context, stages []*stage) {
	if !slices.ContainsFunc(stages, func(st *stage) bool { return !st.kept }) {
		return
	}
	handed := make([]handover, len(stages)+1)
	for i := range handed {
		handed[i] = handover{make(chan []origin, 1), make(chan []origin, 1)}
	}
	handed[0].seeded <- slices.Repeat([]origin{s.settled}, len(s.seeded))
	handed[0].dangerous <- nil
	sideBySide(len(stages), func(i int) {
		defer close(handed[i+1].seeded)
		defer close(handed[i+1].dangerous)
		if ctx.Err() == nil {
			stages[i].rehearse(ctx, handed[i], handed[i+1])
		}
	})
	s.forks.drop(<-handed[len(stages)].seeded...)
	s.forks.drop(<-handed[len(stages)].dangerous...)
}

// rollsOf returns the rolls in the order of the plan, or nil if ctx has ended.
func (s *search) rollsOf(ctx context.Context, parts [][]*stage) []*Roll {
	if ctx.Err() != nil {
		return nil
	}
	byPool := map[*model.Pool]*Roll{}
	for _, st := range slices.Concat(parts...) {
		for i, pool := range st.pools {
			byPool[pool] = st.rolls[i]
		}
	}
	var rolls []*Roll
	for _, pool := range s.model.Pools {
		if roll := byPool[pool]; roll != nil {
			rolls = append(rolls, roll)
		}
	}
	return rolls
}
