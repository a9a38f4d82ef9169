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
	// stall is the first that was recorded for it, or nil.
	stall *Stall
}

// eviction is a pod that a drain has yet to be rid of.
type eviction struct {
	pod       podRef
	treatment model.Treatment
	drain     *drain
	// waitedFor is the PDB that last refused it.
	waitedFor *model.PDB
	template  *model.Template
	pdbs      *model.Selection
}

// listPods lists a node's pods once, as kubectl does.
func (d *drainer) listPods(drain *drain) {
	s := d.state
	d.pods.deleteFinished(drain.node)
	// In a loop with nothing else to do, the cache misses of many pods overlap.
	d.listed = d.listed[:0]
	for id := range s.cluster.PodsOn(drain.node) {
		d.listed = append(d.listed, listedPod{s.ref(id), s.model.Replicas[id].Hash, s.model.Replicas[id].Current.ID})
	}
	for _, pod := range d.listed {
		if treatment := drain.roll.plan.Pool.Treatments[pod.original]; treatment.Action != nodepool.Skip {
			t := s.cluster.TemplateOf(pod.id)
			d.evictions.add(eviction{pod: pod.podRef, treatment: treatment, drain: drain, template: t, pdbs: s.pdbsOf(t)}, pod.hash.Draw(d.options.Races<<16+uint64(pod.generation)))
			drain.remaining++
		}
	}
}

type listedPod struct {
	podRef
	hash model.Hash
	// original is the template of the replica's pod in the snapshot, whose treatment its replacements get too.
	original model.TemplateID
}

// evict tries every eviction once, and reports whether any went through.
func (d *drainer) evict() (progressed bool) {
	before := d.evictions.len()
	d.work += int64(before)
	d.evictions.deleteFunc(func(e *eviction) bool {
		// A pod that was preempted meanwhile spares the drain its eviction.
		if d.state.current(e.pod) {
			if obstacle := d.obstacleTo(e); obstacle != (Obstacle{}) {
				e.waitedFor = obstacle.PDB
				return false
			}
			d.take(e)
		}
		if e.drain.remaining--; e.drain.remaining == 0 {
			d.end(e.drain)
		}
		return true
	})
	return d.evictions.len() < before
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
