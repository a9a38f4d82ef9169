package rehearsal

import (
	"context"
	"sync"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/sim"
)

// forks reuses the copies of one model's states. Each takes megabytes in a large cluster, and a search makes hundreds.
type forks struct {
	// benches has one for each roll that may be under way.
	benches chan *bench

	mu    sync.Mutex
	spent []*sim.Checkpoint
}

// bench is the memory in which one roll after another takes place.
type bench struct {
	state   *sim.State
	scratch sim.Scratch
}

// origin is what a roll can start from.
type origin interface {
	ForkOver(spent *sim.State) *sim.State
}

func newForks() *forks {
	f := &forks{benches: make(chan *bench, workers())}
	for range cap(f.benches) {
		f.benches <- &bench{}
	}
	return f
}

// with lends a function a fork, once one is free.
func (f *forks) with(from origin, use func(*sim.State, *sim.Scratch)) {
	// A crash leaves a bench in any state, so a new one then takes its place.
	b, returned := <-f.benches, &bench{}
	defer func() { f.benches <- returned }()
	b.state = from.ForkOver(b.state)
	use(b.state, &b.scratch)
	returned = b
}

// roll rolls a fork, and then lends it to a function.
func (f *forks) roll(ctx context.Context, from origin, options sim.Options, rolls []sim.PoolRoll, then func(*sim.State)) (result sim.Result) {
	f.with(from, func(state *sim.State, scratch *sim.Scratch) {
		options.Scratch = scratch
		result = state.Roll(ctx, options, rolls)
		then(state)
	})
	return result
}

func (f *forks) checkpoint(state *sim.State) *sim.Checkpoint {
	var spent *sim.Checkpoint
	f.mu.Lock()
	if last := len(f.spent) - 1; last >= 0 {
		spent, f.spent = f.spent[last], f.spent[:last]
	}
	f.mu.Unlock()
	return state.CheckpointOver(spent)
}

// drop takes back the checkpoints among some origins that nothing looks at any more.
func (f *forks) drop(origins ...origin) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, o := range origins {
		if spent, ok := o.(*sim.Checkpoint); ok {
			f.spent = append(f.spent, spent)
		}
	}
}
