package rehearsal

import (
	"slices"
	"time"

	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/sim"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// Roll is how one pool's roll went in all the orders that were rehearsed.
type Roll struct {
	Pool *nodepool.Pool
	// Orders counts the orders, and StalledOrders those that stalled.
	Orders, StalledOrders int
	// Timeline and Duration are those of the first order that stalled, or else of the first.
	Timeline []nodepool.NodeRoll
	Duration time.Duration

	Stalls   []*Seen[sim.Stall]
	Stranded []*Seen[sim.Stranded]
	Outages  []*Seen[sim.Outage]
	// Lost, Returning and SlowToStop are as in sim.Record, with each app once.
	Lost, Returning, SlowToStop []*snapshot.App
	// Overrun is the longest in any order. OverrunCertain means that there is one even if pods stop at once, start as
	// soon as their probes let them, and nodes take no time.
	Overrun        *sim.Overrun
	OverrunCertain bool

	// Safe is the largest parallelism that does no harm, or nil if none was found.
	Safe *Safe
	// AtHighest is set for a pool whose parallelism was not read, if the highest one does not pass where the assumed one does.
	AtHighest *Doubt
	// AdviceCut means that the search for advice ran out of work, so that a change that helps may have been missed.
	AdviceCut bool
}

// Seen is something that happened in some orders.
type Seen[T any] struct {
	// First is how it happened in the first of them.
	First  *T
	Orders int
	// Fixes are the changes with which it happened in none.
	Fixes []Change

	// lastOrder is the last of them, counted from 1.
	lastOrder int
}

// Safe is a parallelism at which no order of all the pool's nodes stalls, strands a pod or overruns, and no outage
// comes of draining nodes side by side.
type Safe struct {
	Parallelism int
	Duration    time.Duration
}

// Doubt is what happens at a parallelism that a pool may have.
type Doubt struct {
	// What is a clause. It is empty if the rehearsal ran out of work.
	What string
}

// harm identifies a stall or a stranded app from one order to the next. The zero value stands for an overrun.
type harm struct {
	obstacle sim.Obstacle
	stranded *snapshot.App
}

func harmsOf(record *sim.Record) map[harm]bool {
	harms := map[harm]bool{}
	for _, stall := range record.Stalls {
		harms[harm{obstacle: stall.Obstacle}] = true
	}
	for _, stranded := range record.Stranded {
		harms[harm{stranded: stranded.App}] = true
	}
	if record.Overrun != nil {
		harms[harm{}] = true
	}
	return harms
}

// summary merges the records of one pool's orders into a Roll.
type summary struct {
	pool *model.Pool
	roll *Roll
	work int64

	// These have an entry for each cause of a harm, since each needs a fix or a waiver of its own.
	stalls   map[sim.Obstacle][]*Seen[sim.Stall]
	stranded map[*snapshot.App][]*Seen[sim.Stranded]
	outages  map[*snapshot.App][]*Seen[sim.Outage]
}

func newSummary(pool *model.Pool) *summary {
	return &summary{
		pool: pool, roll: &Roll{Pool: pool.Settings},
		stalls: map[sim.Obstacle][]*Seen[sim.Stall]{}, stranded: map[*snapshot.App][]*Seen[sim.Stranded]{}, outages: map[*snapshot.App][]*Seen[sim.Outage]{},
	}
}

func (s *summary) add(record *sim.Record, work int64) {
	roll := s.roll
	s.work += work
	if roll.Orders++; len(record.Stalls) > 0 {
		roll.StalledOrders++
	}
	if roll.Orders == 1 || len(record.Stalls) > 0 && roll.StalledOrders == 1 {
		roll.Timeline, roll.Duration = record.Timeline(), record.Duration
	}
	roll.Stalls = count(roll.Stalls, s.stalls, record.Stalls, roll.Orders, func(stall *sim.Stall) (sim.Obstacle, *model.Cause) { return stall.Obstacle, &stall.Cause })
	roll.Stranded = count(roll.Stranded, s.stranded, record.Stranded, roll.Orders, func(lost *sim.Stranded) (*snapshot.App, *model.Cause) { return lost.App, &lost.Cause })
	roll.Outages = count(roll.Outages, s.outages, record.Outages, roll.Orders, func(outage *sim.Outage) (*snapshot.App, *model.Cause) { return outage.App, nil })
	for _, outage := range record.Outages {
		first := s.outages[outage.App][0].First
		first.Parallel = first.Parallel || outage.Parallel
	}
	roll.Lost, roll.Returning, roll.SlowToStop = union(roll.Lost, record.Lost), union(roll.Returning, record.Returning), union(roll.SlowToStop, record.SlowToStop)
	if record.Overrun != nil && (roll.Overrun == nil || record.Overrun.Duration > roll.Overrun.Duration) {
		roll.Overrun = record.Overrun
	}
}

// count adds what happened in one more order to a list and its index. An event's cause may be nil.
func count[T any, K comparable](list []*Seen[T], index map[K][]*Seen[T], happened []*T, order int, describe func(*T) (K, *model.Cause)) []*Seen[T] {
	for _, event := range happened {
		key, cause := describe(event)
		at := slices.IndexFunc(index[key], func(seen *Seen[T]) bool {
			_, other := describe(seen.First)
			return cause == nil || cause.Kind == other.Kind && cause.Object == other.Object
		})
		if at < 0 {
			list = append(list, &Seen[T]{First: event})
			at, index[key] = len(index[key]), append(index[key], list[len(list)-1])
		}
		if seen := index[key][at]; seen.lastOrder != order {
			seen.Orders, seen.lastOrder = seen.Orders+1, order
		}
	}
	return list
}

func union(a, b []*snapshot.App) []*snapshot.App {
	all := slices.Concat(a, b)
	slices.SortFunc(all, func(x, y *snapshot.App) int { return snapshot.CompareRefs(x.Ref, y.Ref) })
	return slices.Compact(all)
}

// has reports whether some order has shown a harm.
func (s *summary) has(h harm) bool {
	return s.stalls[h.obstacle] != nil || s.stranded[h.stranded] != nil || h == harm{} && s.roll.Overrun != nil
}

func (s *summary) workPerOrder() int64 { return s.work / int64(max(s.roll.Orders, 1)) }
