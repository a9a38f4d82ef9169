package rehearsal

import (
	"context"
	"sync"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/sim"
)

// forks hands out copies of the states of one model. Each takes megabytes in a large cluster, and a search makes hundreds.
type forks struct {
	// scratch has one for each roll that may be under way, which bounds how many copies are in use.
	scratch chan *sim.Scratch

	mu    sync.Mutex
	spent []*sim.State
}

func newForks() *forks {
	f := &forks{scratch: make(chan *sim.Scratch, workers())}
	for range cap(f.scratch) {
		f.scratch <- &sim.Scratch{}
	}
	return f
}

func (f *forks) fork(from *sim.State) *sim.State {
	var spent *sim.State
	f.mu.Lock()
	if last := len(f.spent) - 1; last >= 0 {
		spent, f.spent = f.spent[last], f.spent[:last]
	}
	f.mu.Unlock()
	return from.ForkOver(spent)
}

// drop takes back a fork that nothing looks at any more.
func (f *forks) drop(spent *sim.State) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.spent = append(f.spent, spent)
}

// roll rolls a fork of a state, and returns that.
func (f *forks) roll(ctx context.Context, from *sim.State, options sim.Options, rolls []sim.PoolRoll) (*sim.State, sim.Result) {
	options.Scratch = <-f.scratch
	defer func() { f.scratch <- options.Scratch }()
	state := f.fork(from)
	return state, state.Roll(ctx, options, rolls)
}
