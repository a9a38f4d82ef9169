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
	// keptProbes holds the probes of the last search that no change can have touched.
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

// Each stage that is under way holds a checkpoint for each order, and mostly has work for more than one core.
const partsAtOnce, stagesAtOnce = maxWorkers / 2, 2

func (s *search) run(ctx context.Context, parts [][]*stage) {
	atMost(partsAtOnce, len(parts), func(i int) { s.rehearsePart(ctx, parts[i]) })
}

// handover is what a stage leaves for the next: the cluster after each of its orders. A stage that crashes, or whose
// context has ended, closes the channels instead.
type handover struct {
	seeded, dangerous chan []origin
}

// rehearsePart goes through some stages in order. Each hands its states on as soon as it has them, and gives its advice
// while the next is rolled. A kept stage is rolled too if a later one needs its states, but gets no probes or trials.
func (s *search) rehearsePart(ctx context.Context, stages []*stage) {
	if stages[len(stages)-1].kept {
		return
	}
	handed := make([]handover, len(stages)+1)
	for i := range handed {
		handed[i] = handover{make(chan []origin, 1), make(chan []origin, 1)}
	}
	handed[0].seeded <- slices.Repeat([]origin{s.settled}, len(s.seeded))
	handed[0].dangerous <- nil
	atMost(stagesAtOnce, len(stages), func(i int) {
		defer close(handed[i+1].seeded)
		defer close(handed[i+1].dangerous)
		if stages[i].handsOn = i+1 < len(stages); ctx.Err() == nil {
			stages[i].rehearse(ctx, handed[i], handed[i+1])
		}
	})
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
