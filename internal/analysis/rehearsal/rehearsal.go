// Package rehearsal rehearses the roll of each node pool in several orders, and then looks for advice. It is pure: the
// same input gives the same result on any number of cores.
//
// Package model is the cluster, which never changes. Package sim rolls a state of it, with the help of admission and
// scheduler. This package chooses what to roll, and sums up.
package rehearsal

import (
	"cmp"
	"context"
	"sync"
	"time"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/analysis"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/sim"
)

// Prepared is the evaluation's rehearsal.
var Prepared = analysis.Share(func(in *analysis.Input) *Rehearsal { return &Rehearsal{in: in.Aside()} })

// Rehearsal answers questions about the rolls of one cluster. It is safe for concurrent use.
type Rehearsal struct {
	in *analysis.Input

	built  answer[*cluster]
	rolled answer[[]*Roll]
}

// answer is worked out under the context of the first question for which that does not end.
type answer[T any] struct {
	mu    sync.Mutex
	known bool
	value T
}

// get returns the zero value if ctx ends first.
func (a *answer[T]) get(ctx context.Context, work func() T) (value T) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.known {
		if worked := work(); ctx.Err() == nil {
			a.value, a.known = worked, true
		}
	}
	if ctx.Err() != nil {
		return value
	}
	return a.value
}

// cluster returns nil if ctx ends first.
func (r *Rehearsal) cluster(ctx context.Context) *cluster {
	return r.built.get(ctx, func() *cluster { return newCluster(ctx, r.in) })
}

// Build does the work that all questions share.
func (r *Rehearsal) Build(ctx context.Context) { r.cluster(ctx) }

const (
	defaultNodeReadySeconds = 180
	defaultPodReadySeconds  = 10
	// podStop is twice the default grace period. A longer one is a ceiling that a healthy pod does not use.
	podStop = time.Minute
)

// TimingOf fills in the defaults of spec.timing.
func TimingOf(spec *v1alpha1.UpgradeReadinessSpec) sim.Timing {
	timing := cmp.Or(spec.Timing, &v1alpha1.Timing{})
	return sim.Timing{
		NodeReady: time.Duration(cmp.Or(timing.NodeReadySeconds, defaultNodeReadySeconds)) * time.Second,
		PodReady:  time.Duration(cmp.Or(timing.PodReadySeconds, defaultPodReadySeconds)) * time.Second,
		PodStop:   podStop,
	}
}

// Rolls rehearses every pool whose settings are known, in the plan's order. It returns nil if ctx ends. The result is read-only.
func (r *Rehearsal) Rolls(ctx context.Context) []*Roll {
	return r.rolled.get(ctx, func() []*Roll {
		c := r.cluster(ctx)
		if c == nil {
			return nil
		}
		s := c.newSearch(ctx)
		s.waves, s.advises = c.dangerousWaves(ctx, s.settled), true
		parts := s.stagesByPart()
		s.keep(parts)
		if s.run(ctx, parts); ctx.Err() == nil {
			s.remember(parts)
		}
		return s.rollsOf(ctx, parts)
	})
}

// RollsInOrder is Rolls with the nodes in one given order, and with no advice. Ties and races still go several ways.
func (r *Rehearsal) RollsInOrder(ctx context.Context, nodes []string) []*Roll {
	c := r.cluster(ctx)
	if c == nil {
		return nil
	}
	s := c.newSearch(ctx)
	for i := range s.seeded {
		s.seeded[i].given = nodes
	}
	parts := s.stagesByPart()
	s.run(ctx, parts)
	return s.rollsOf(ctx, parts)
}

// Unmodelled lists what bears on the rolls and could not be taken into account.
func (r *Rehearsal) Unmodelled(ctx context.Context) []model.Unmodelled {
	if c := r.cluster(ctx); c != nil {
		return c.pdbs.Unmodelled
	}
	return nil
}
