package sim

import (
	"time"

	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
)

// drain is the emptying of one node.
type drain struct {
	index    int32
	node     model.NodeID
	roll     *poolRoll
	timeline nodepool.NodeRoll
	// remaining counts the evictions still to do.
	remaining int
	// last is the pod that is gone last, at lastGone, and waitedFor the PDB that kept it waiting, if one did.
	last      *model.App
	lastGone  time.Duration
	waitedFor *model.PDB
	finished  bool
}

// eviction is a pod that a drain has yet to be rid of.
type eviction struct {
	pod       podRef
	treatment model.Treatment
	drain     *drain
	turn      uint64
	// waitedFor is the PDB that last refused it.
	waitedFor *model.PDB
	template  *model.Template
	pdbs      *model.Selection
}

// treatmentOf gives a replacement the treatment of the pod that it replaces.
func (roll *poolRoll) treatmentOf(replica *model.Replica) model.Treatment {
	return roll.plan.Pool.Treatments[replica.Current.ID]
}

// listPods lists a node's pods once, as kubectl does.
func (d *drainer) listPods(drain *drain) {
	s := d.state
	d.pods.deleteFinished(drain.node)
	// In a loop with nothing else to do, the cache misses of many pods overlap.
	before := len(d.evictions)
	for id := range s.cluster.PodsOn(drain.node) {
		d.evictions = append(d.evictions, eviction{pod: s.ref(id), drain: drain, turn: uint64(s.model.Replicas[id].Hash)})
	}
	kept := d.evictions[:before]
	for _, e := range d.evictions[before:] {
		if e.treatment = drain.roll.treatmentOf(&s.model.Replicas[e.pod.id]); e.treatment.Action != nodepool.Skip {
			e.turn, e.template = model.Hash(e.turn).Draw(d.options.Races<<16+uint64(e.pod.generation)), s.cluster.TemplateOf(e.pod.id)
			e.pdbs = s.pdbsOf(e.template)
			kept = append(kept, e)
		}
	}
	d.evictions, drain.remaining = kept, len(kept)-before
}

// evict tries every eviction once, and reports whether any went through.
func (d *drainer) evict() (progressed bool) {
	d.work += int64(len(d.evictions))
	left := d.evictions[:0]
	for i := range d.evictions {
		e := &d.evictions[i]
		// A pod that was preempted meanwhile spares the drain its eviction.
		if d.state.current(e.pod) {
			if obstacle := d.obstacleTo(e); obstacle != (Obstacle{}) {
				e.waitedFor = obstacle.PDB
				left = append(left, *e)
				continue
			}
			d.take(e)
		}
		progressed = true
		if e.drain.remaining--; e.drain.remaining == 0 {
			d.end(e.drain)
		}
	}
	d.evictions = left
	return progressed
}

func (d *drainer) obstacleTo(e *eviction) Obstacle {
	if obstacle := d.api.obstacleTo(e); obstacle != (Obstacle{}) {
		return obstacle
	}
	// A drainer that goes on after its time limit loses nothing by leaving a pod that is as good as gone.
	if hang := d.api.hang(e.pod.id); hang != nil && !d.api.ignored[hang] && !givesUp(e.drain.roll.plan.Settings) {
		return Obstacle{Cause: hang}
	}
	return Obstacle{}
}

func givesUp(settings *nodepool.Pool) bool {
	return settings.DrainTimeout > 0 && settings.OnTimeout == nodepool.GoesOn
}

func (d *drainer) take(e *eviction) {
	s, id, drain := d.state, e.pod.id, e.drain
	if d.options.Observer != nil {
		d.options.Observer.Evicting(s, id, d.api.forced())
	}
	app, settings := e.template.App, drain.roll.plan.Settings
	grace, wasReady := time.Duration(e.treatment.GraceSeconds)*time.Second, s.pods[id].phase == model.Ready
	gone, hangs := d.clock.now+d.pods.stopTime(id, grace), d.api.hang(id) != nil
	if hangs && givesUp(settings) {
		gone = max(drain.timeline.Start+settings.DrainTimeout, d.clock.now)
	}
	if gone >= drain.lastGone {
		drain.last, drain.lastGone, drain.waitedFor = app, gone, e.waitedFor
	}
	if e.treatment.Action == nodepool.WaitCompleted && !e.template.Serves {
		d.pods.remove(id)
		return
	}
	// Where the new pod runs before the old one goes, the app is never down.
	if pdb := e.pdbs.First; pdb != nil && pdb.Operated && pdb.Source.Release != nil && pdb.Source.Release.StartsReplacementFirst {
		wasReady = false
	}
	d.api.noteEviction(id, e.pdbs.First)
	d.pods.delete(id, grace)
	if !hangs {
		d.recorder.noteEviction(e.template, drain, wasReady, grace, d.api)
	}
}

func (d *drainer) end(drain *drain) {
	drain.timeline.Drained = max(drain.lastGone, d.clock.now)
	d.recorder.noteDuration(drain)
	d.clock.after(drain.timeline.Drained-d.clock.now+drain.roll.plan.Settings.PauseAfterDrain, event{kind: drainEnded, subject: drain.index})
}
