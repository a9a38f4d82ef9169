package sim

import (
	"cmp"
	"slices"
	"time"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/reuse"
)

// PoolRoll says how to roll one pool.
type PoolRoll struct {
	Pool *model.Pool
	// Settings is the pool's, with any change that is being tried.
	Settings *nodepool.Pool
	Order    []model.NodeID
	// Only ends the roll after that many drains. Zero is all of them.
	Only int
}

// drainer rolls pools as their nodepool.Drainer and their settings say.
type drainer struct {
	state    *State
	clock    *clock
	options  *Options
	pods     *lifecycle
	api      *evictionAPI
	recorder *recorder

	rolls []*poolRoll
	// drains has room for all from the start, since others point into it.
	drains []drain
	// drainOf holds the drain of each node, and the one that waits for each successor of a pool that does not surge.
	drainOf []*drain
	// surging holds the roll that has asked for each of the other successors.
	surging   []*poolRoll
	evictions evictionQueue
	work      int64
	// listed is for listPods.
	listed []listedPod
}

type poolRoll struct {
	plan PoolRoll
	// waiting holds the nodes whose drain has not begun.
	waiting []waitingNode
	// surge is how many successors are kept ahead of the drains.
	surge int
	// scaleDown is how long it takes to give those up at the end.
	scaleDown time.Duration
	// started counts the drains that have begun, and busy those that have not finished.
	started, busy int
	// launched counts the successors that have been asked for, and arrived those that are ready.
	launched, arrived int
	// stalled is also set by a stall that a brief record leaves out.
	stalled bool
	record  *Record
}

type waitingNode struct {
	id model.NodeID
	// blockedBy is a pod whose PDB last made the drainer pass the node over, or None.
	blockedBy model.ReplicaID
}

func newDrainer(r *run, pools []PoolRoll) drainer {
	scratch, nodes := r.options.Scratch, len(r.state.model.Nodes)
	d := drainer{
		state: r.state, clock: &r.clock, options: &r.options, pods: &r.pods, api: &r.api, recorder: &r.recorder,
		drainOf: reuse.Zeroed(scratch.drainOf, nodes), surging: reuse.Zeroed(scratch.surging, nodes), evictions: scratch.evictions.emptied(),
	}
	drains := 0
	for _, plan := range pools {
		surge := plan.Settings.Surge(plan.Settings.Parallelism)
		roll := &poolRoll{plan: plan, surge: min(surge, len(plan.Order)), record: &Record{}}
		if roll.surge > 0 {
			roll.scaleDown = time.Duration(surge) * plan.Settings.ScaleDownPerNode
		}
		roll.waiting = make([]waitingNode, cmp.Or(plan.Only, len(plan.Order)))
		for i := range roll.waiting {
			roll.waiting[i] = waitingNode{plan.Order[i], model.None}
		}
		for range roll.surge {
			d.launch(roll)
		}
		d.rolls, drains = append(d.rolls, roll), drains+len(roll.waiting)
	}
	d.drains = slices.Grow(scratch.drains[:0], drains)
	return d
}

// launch asks for the next successor of a pool that surges, so that a node's own is there before it is drained.
func (d *drainer) launch(roll *poolRoll) {
	if roll.launched < len(roll.plan.Order) {
		successor := d.state.model.Nodes[roll.plan.Order[roll.launched]].Successor
		roll.launched++
		d.surging[successor] = roll
		d.clock.after(d.options.Timing.NodeReady, event{kind: nodeBooted, subject: int32(successor)})
	}
}

// mayStart reports whether the pool's settings let another drain begin.
func (roll *poolRoll) mayStart() bool {
	parallelism := roll.plan.Settings.Parallelism
	if len(roll.waiting) == 0 || roll.busy >= parallelism {
		return false
	}
	return roll.surge == 0 || roll.arrived >= roll.surge && roll.started < roll.arrived+max(parallelism-roll.surge, 0)
}

// startDrains marks all the nodes of a wave before any pod is evicted.
func (d *drainer) startDrains() {
	before := d.evictions.len()
	for _, roll := range d.rolls {
		for next := 0; next < len(roll.waiting) && roll.mayStart(); {
			node := &roll.waiting[next]
			if d.obstacleToStart(roll, node) != (Obstacle{}) {
				next++
				continue
			}
			id := node.id
			copy(roll.waiting[1:], roll.waiting[:next])
			roll.waiting = roll.waiting[1:]
			d.start(roll, id)
		}
	}
	if d.evictions.len() > before {
		d.evictions.sort()
	}
}

// obstacleToStart returns what keeps a drainer from marking a node.
func (d *drainer) obstacleToStart(roll *poolRoll, node *waitingNode) Obstacle {
	s, drainer := d.state, roll.plan.Settings.Drainer
	if d.work++; drainer.SkipsBlockedNodes(s.model.Nodes[s.model.Nodes[node.id].Like].Source) {
		blocks := func(id model.ReplicaID) bool {
			pdbs := s.PDBsOf(id)
			return pdbs.First != nil && s.cluster.NodeOf(id) == node.id && !d.api.pdbAllows(id, pdbs, false) && roll.plan.Pool.Treatments[s.model.Replicas[id].Current.ID].Action == nodepool.Evict
		}
		if node.blockedBy != model.None && blocks(node.blockedBy) {
			return Obstacle{PDB: s.PDBsOf(node.blockedBy).First}
		}
		for id := range s.cluster.PodsOn(node.id) {
			if d.work++; blocks(id) {
				node.blockedBy = id
				return Obstacle{PDB: s.PDBsOf(id).First}
			}
		}
	}
	if roll.plan.Settings.LeavesPodsRunning {
		return Obstacle{}
	}
	cause, _ := s.failure(s.model.Nodes[node.id].Mark, d.api.ignored)
	return Obstacle{Cause: cause}
}

func (d *drainer) start(roll *poolRoll, node model.NodeID) {
	s, settings := d.state, roll.plan.Settings
	if roll.started == 0 && settings.Cordon == v1alpha1.CordonWholePool {
		for _, other := range roll.plan.Order {
			s.scheduler.Mark(other, roll.plan.Pool.Taint)
		}
	}
	s.scheduler.Mark(node, roll.plan.Pool.Taint)
	d.drains = append(d.drains, drain{
		index: int32(len(d.drains)), node: node, roll: roll, lastGone: d.clock.now,
		timeline: nodepool.NodeRoll{Node: s.model.Nodes[node].Source.Name, Wave: roll.started/settings.Parallelism + 1, Start: d.clock.now},
	})
	started := &d.drains[len(d.drains)-1]
	d.drainOf[node] = started
	roll.started++
	roll.busy++
	if !settings.SkipsDrain {
		d.listPods(started)
	}
	if started.remaining == 0 {
		d.end(started)
	}
}

// retire takes a drained node down, to come back or for good.
func (d *drainer) retire(drain *drain) {
	s, roll, returning := d.state, drain.roll, drain.node
	replaces := roll.plan.Settings.Replaces()
	if s.scheduler.ShutDown(drain.node, replaces); replaces {
		for id := range s.cluster.PodsOn(drain.node) {
			d.pods.delete(id, 0)
		}
		returning = s.model.Nodes[drain.node].Successor
	}
	if roll.surge > 0 {
		d.finish(drain)
		d.launch(roll)
		return
	}
	d.drainOf[returning] = drain
	d.clock.after(d.options.Timing.NodeReady, event{kind: nodeBooted, subject: int32(returning)})
}

func (d *drainer) finish(drain *drain) {
	drain.timeline.Done, drain.finished = d.clock.now, true
	drain.roll.busy--
	drain.roll.record.Duration = d.clock.now
}

// nodeOpened lets a node take pods: one that is back, or a new one.
func (d *drainer) nodeOpened(id model.NodeID) {
	wave := 1
	if drain := d.drainOf[id]; drain != nil {
		d.finish(drain)
		wave = drain.roll.plan.Settings.Parallelism
	}
	if roll := d.surging[id]; roll != nil {
		roll.arrived++
		roll.record.Duration, wave = d.clock.now, roll.surge
	}
	// An upgrade does not mend a node that was down before it.
	if node := &d.state.model.Nodes[id]; node.Source.Ready || node.Progress != model.NotStarted {
		d.state.scheduler.Open(id, wave*max(len(d.rolls), 1))
	}
}

// rollAwaiting returns the roll that waits for a node to join, or else the first.
func (d *drainer) rollAwaiting(node model.NodeID) *poolRoll {
	if drain := d.drainOf[node]; drain != nil {
		return drain.roll
	}
	return cmp.Or(d.surging[node], d.rolls[0])
}

func (d *drainer) noteBinding(id model.ReplicaID, node model.NodeID) {
	if t := d.state.cluster.TemplateOf(id); !t.PerNode && d.state.cluster.Marked(node) {
		if drain := d.drainOf[node]; drain != nil && !drain.finished {
			drain.roll.record.Returning = append(drain.roll.record.Returning, t.App.Source)
		}
	}
}

func (d *drainer) records() []*Record {
	if !d.options.Brief {
		for _, roll := range d.rolls {
			roll.record.drains = slices.Grow(roll.record.drains, roll.started)
		}
		for i := range d.drains {
			record := d.drains[i].roll.record
			record.drains = append(record.drains, recordedDrain{d.drains[i].timeline, d.drains[i].stall})
		}
	}
	records := make([]*Record, len(d.rolls))
	for i, roll := range d.rolls {
		roll.record.Duration += roll.scaleDown
		records[i] = roll.record
	}
	return records
}
