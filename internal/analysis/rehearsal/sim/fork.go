package sim

import (
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/reuse"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/scheduler"
)

// Fork returns an independent copy.
func (s *State) Fork() *State { return s.ForkOver(nil) }

// ForkOver is Fork, but takes over the memory of a fork that is no longer needed. That one may be nil.
func (s *State) ForkOver(spent *State) *State { return s.copyOver(spent, s.scheduler.ForkOver) }

// Checkpoint is a state that can only be forked, in two thirds of the memory.
type Checkpoint struct {
	state *State
}

// CheckpointOver takes over the memory of a checkpoint that is no longer needed. That one may be nil.
func (s *State) CheckpointOver(spent *Checkpoint) *Checkpoint {
	if spent == nil {
		spent = &Checkpoint{}
	}
	return &Checkpoint{s.copyOver(spent.state, s.scheduler.CheckpointOver)}
}

// ForkOver is as for a State.
func (c *Checkpoint) ForkOver(spent *State) *State { return c.state.ForkOver(spent) }

func (s *State) copyOver(spent *State, copyScheduler func(spent *scheduler.Scheduler) *scheduler.Scheduler) *State {
	if spent == nil {
		spent = &State{}
	}
	forked := *s
	forked.scheduler, forked.quota = copyScheduler(spent.scheduler), s.quota.Fork()
	forked.cluster = forked.scheduler.Cluster
	forked.pods, forked.cleared = reuse.Copied(spent.pods, s.pods), reuse.Copied(spent.cleared, s.cleared)
	forked.appReady, forked.pdbHealthy = reuse.Copied(spent.appReady, s.appReady), reuse.Copied(spent.pdbHealthy, s.pdbHealthy)
	forked.serviceReady, forked.consulted = reuse.Copied(spent.serviceReady, s.serviceReady), reuse.Copied(spent.consulted, s.consulted)
	return &forked
}
