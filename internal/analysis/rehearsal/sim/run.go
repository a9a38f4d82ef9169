package sim

import (
	"cmp"
	"context"
	"slices"
	"time"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/scheduler"
)

// Timing holds the assumptions behind the clock.
type Timing struct {
	// NodeReady is how long a node takes to come back or to join.
	NodeReady time.Duration
	// PodReady is how long a scheduled pod takes to become ready, on top of its probes' initial delay.
	PodReady time.Duration
	// PodStop is the most of its grace period that a pod uses, unless its preStop hook sleeps longer.
	PodStop time.Duration
}

// Options say how one rehearsal goes.
type Options struct {
	Timing Timing
	// Races decides the order of evictions that are asked for together, and Ties the choice between equal nodes.
	Races, Ties uint64
	// Join lists nodes that are added, or come back, at once.
	Join []model.NodeID
	// HonorTaints acts as if every spread constraint had nodeTaintsPolicy: Honor.
	HonorTaints bool
	// UntilHarm ends the rehearsal at the first harm, and leaves its cause open.
	UntilHarm bool
	// Explain gives each stranded app its cause, which costs a look at every node.
	Explain bool
	// Brief leaves out the timeline, and the stalls that every order has: those on a PDB that never allows an eviction.
	Brief bool
	// WorkLimit ends the rehearsal unfinished. Zero is no limit.
	WorkLimit int64
	// Observer may be nil.
	Observer Observer
	// Scratch may be nil.
	Scratch *Scratch
}

// Scratch is memory that one roll leaves to the next. The zero value is ready.
type Scratch struct {
	readyBefore []int32
	lastTaken   []*drain
	overrides   []override
	evictions   evictionQueue
	drainOf     []*drain
	surging     []*poolRoll
	drains      []drain
	pending     []pendingPod
	fresh       []model.ReplicaID
	events      [][]event
}

// Observer watches a rehearsal.
type Observer interface {
	// Evicting is called just before a drain takes a pod. Forced means that some stall has been passed over by then.
	Evicting(s *State, id model.ReplicaID, forced bool)
	// Bound is called just after a pod is put on a node.
	Bound(s *State, id model.ReplicaID)
}

// Result is how a rehearsal went.
type Result struct {
	// Records has one for each pool.
	Records []*Record
	// Harmed means that something stalled, was stranded or overran, or that drains side by side took an app down.
	Harmed bool
	// Unfinished means that the work limit or the context ended it, so that it shows nothing.
	Unfinished bool
	// Work counts the pods and nodes that were looked at. It is the same on any machine.
	Work int64
}

// run is one rehearsal.
type run struct {
	state   *State
	options Options
	clock   clock

	pods       lifecycle
	nodes      joiner
	autoscaler autoscaler
	api        evictionAPI
	drainer    drainer
	recorder   recorder
}

// Settle lets what is under way in the snapshot come to rest: pods start, and the nodes of a real roll arrive.
func (s *State) Settle(ctx context.Context, options Options) {
	options.Join = slices.Clip(options.Join)
	for i := range s.model.Snapshot.Nodes {
		if s.model.Nodes[i].Progress == model.Arriving {
			options.Join = append(options.Join, model.NodeID(i))
		}
	}
	s.Roll(ctx, options, nil)
}

// Roll rolls some pools side by side, until nothing more can happen. After a stall it ignores the obstacle and goes
// on, so that it finds the other stalls too.
func (s *State) Roll(ctx context.Context, options Options, pools []PoolRoll) Result {
	options.Scratch = cmp.Or(options.Scratch, &Scratch{})
	r := &run{state: s, options: options}
	s.scheduler.Begin(scheduler.Options{Seed: options.Ties, HonorTaints: options.HonorTaints, BreaksPDB: s.breaksPDB})
	r.clock.spare = options.Scratch.events
	r.recorder = newRecorder(s, &r.options)
	r.pods = newLifecycle(s, &r.clock, &r.options, func(id model.ReplicaID, node model.NodeID) { r.drainer.noteBinding(id, node) })
	r.api = newEvictionAPI(s, options.Scratch)
	r.nodes = joiner{state: s, pods: &r.pods, ignored: r.api.ignored}
	r.autoscaler = autoscaler{state: s, clock: &r.clock, delay: options.Timing.NodeReady}
	r.drainer = newDrainer(r, pools)
	for _, node := range options.Join {
		r.nodes.boot(node)
	}
	finished := r.advance(ctx)
	if finished && len(pools) > 0 && !r.over() {
		first := r.drainer.rolls[0].record
		first.Lost = append(first.Lost, r.pods.preempted...)
		r.recorder.findStranded(first, &r.api)
	}
	*options.Scratch = Scratch{
		r.recorder.readyBefore, r.recorder.lastTaken, r.api.overrides, r.drainer.evictions, r.drainer.drainOf, r.drainer.surging, r.drainer.drains,
		r.pods.pending, r.pods.fresh, r.clock.spare,
	}
	return Result{Records: r.drainer.records(), Harmed: r.recorder.harmed, Unfinished: !finished, Work: r.work()}
}

// copyCost is how many replicas are copied or scanned in the time that one step of the scheduler takes.
const copyCost = 4

func (r *run) work() int64 {
	return r.state.scheduler.Work() + r.drainer.work + int64(len(r.state.pods)/copyCost)
}

func (r *run) over() bool { return r.recorder.harmed && r.options.UntilHarm }

// advance runs until every roll has ended and all pods that can have started. It reports whether it got that far.
func (r *run) advance(ctx context.Context) bool {
	for !r.over() {
		// Pods that wait for a node that has just come back are placed before the next drain begins.
		for r.pods.reconcile(ctx); r.nodes.open(r.drainer.nodeOpened); {
			r.pods.reconcile(ctx)
		}
		// A drain that evicts nothing can still free a quota, by deleting finished pods.
		for r.drainer.startDrains(); r.drainer.evict() || len(r.pods.woken) > 0 && ctx.Err() == nil; {
			r.pods.reconcile(ctx)
		}
		if ctx.Err() != nil || r.options.WorkLimit > 0 && r.work() > r.options.WorkLimit {
			return false
		}
		if !r.clock.tick(r.handle) && !r.autoscaler.grow(r.pods.pending) && !r.passStall() {
			break
		}
	}
	return true
}

func (r *run) handle(e event) {
	switch e.kind {
	case podStarted:
		r.pods.started(e.pod)
	case podStopped:
		r.pods.stopped(e.pod.id)
	case drainEnded:
		r.drainer.retire(&r.drainer.drains[e.subject])
	case nodeBooted:
		r.nodes.boot(model.NodeID(e.subject))
	}
}
