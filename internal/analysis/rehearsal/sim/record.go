package sim

import (
	"cmp"
	"slices"
	"time"

	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/analysis/pdb"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/reuse"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// Record is what happened in one roll of one pool.
type Record struct {
	drains   []recordedDrain
	Duration time.Duration

	Stalls   []*Stall
	Stranded []*Stranded
	Outages  []*Outage
	// Lost are the bare pods that were evicted or preempted, and Returning the apps with a replacement on a node that was being drained.
	Lost, Returning []*snapshot.App
	// SlowToStop are the apps with a grace period of hours, where the drainer waits less.
	SlowToStop []*snapshot.App
	// Overrun is the longest drain that outlasts the pool's time limit, or nil.
	Overrun *Overrun
}

type recordedDrain struct {
	timeline nodepool.NodeRoll
	stall    *Stall
}

// Timeline returns the nodes in the order in which their drains began. Few records are asked, so it is worded only now.
func (r *Record) Timeline() []nodepool.NodeRoll {
	timeline := slices.Grow([]nodepool.NodeRoll(nil), len(r.drains))
	for i, drain := range r.drains {
		if timeline = append(timeline, drain.timeline); drain.stall != nil {
			timeline[i].Stall = drain.stall.String()
		}
	}
	return timeline
}

// Stranded is an app that has fewer ready pods after the roll than before, for good.
type Stranded struct {
	App   *snapshot.App
	Pods  int
	Cause model.Cause
}

// Outage is an app that has no ready pod for a time.
type Outage struct {
	App      *snapshot.App
	Replicas int
	// Node is the one whose drain took the last ready pod.
	Node string
	// Parallel means that another node's drain, at the same time, took the one before.
	Parallel bool
}

// Overrun is a drain that outlasts the pool's time limit.
type Overrun struct {
	Node     string
	Duration time.Duration
	// Nodes counts the drains that do.
	Nodes int
	// App has the pod that went last, and PDB is what kept that waiting. Without one, the pod itself took too long.
	App *snapshot.App
	PDB *pdb.Budget
}

// longGrace is the grace period from which a pod is expected to use much of it. A shorter one is only a ceiling.
const longGrace = 2 * time.Hour

// recorder notes the harm that a rehearsal does.
type recorder struct {
	state       *State
	options     *Options
	readyBefore []int32
	// lastTaken holds, for each app, the drain that last took a ready pod of it.
	lastTaken []*drain
	harmed    bool
}

func newRecorder(s *State, options *Options) recorder {
	scratch := options.Scratch
	return recorder{state: s, options: options, readyBefore: reuse.Copied(scratch.readyBefore, s.appReady), lastTaken: reuse.Zeroed(scratch.lastTaken, len(s.appReady))}
}

func (r *recorder) noteEviction(t *model.Template, by *drain, wasReady bool, grace time.Duration, api *evictionAPI) {
	app, record, previous := t.App, by.roll.record, r.lastTaken[t.AppID]
	if limit := by.roll.plan.Settings.DrainTimeout; grace >= longGrace && limit > 0 && grace > limit {
		record.SlowToStop = append(record.SlowToStop, app.Source)
	}
	if !wasReady && previous != nil {
		return
	}
	r.lastTaken[t.AppID] = by
	switch {
	case !t.Serves && app.Source.Bare():
		record.Lost = append(record.Lost, app.Source)
	case wasReady && t.Serves && r.state.appReady[t.AppID] == 0 && !api.overrode(app):
		parallel := previous != nil && previous != by && !previous.finished
		record.Outages = append(record.Outages, &Outage{App: app.Source, Replicas: r.wantedOf(app), Node: by.timeline.Node, Parallel: parallel})
		r.harmed = r.harmed || parallel
	}
}

func (r *recorder) wantedOf(app *model.App) int {
	wanted := 0
	for _, id := range app.Replicas {
		if r.state.wanted(id) {
			wanted++
		}
	}
	return wanted
}

// overrode reports whether an app's pods went in spite of their PDB, so that their fate is that of its stall.
func (a *evictionAPI) overrode(app *model.App) bool {
	return a.anyOverride && slices.ContainsFunc(app.Templates, func(t *model.Template) bool { return a.overrideOf(a.state.pdbsOf(t).First).set })
}

func (r *recorder) noteDuration(d *drain) {
	record, took := d.roll.record, d.timeline.Drained-d.timeline.Start
	if limit := d.roll.plan.Settings.DrainTimeout; limit == 0 || took <= limit || d.roll.stalled || d.last == nil {
		return
	}
	r.harmed, record.Overrun = true, cmp.Or(record.Overrun, &Overrun{})
	if overrun := record.Overrun; took > overrun.Duration {
		overrun.Node, overrun.Duration, overrun.App, overrun.PDB = d.timeline.Node, took, d.last.Source, nil
		if d.waitedFor != nil {
			overrun.PDB = d.waitedFor.Source
		}
	}
	record.Overrun.Nodes++
}

// findStranded looks, once all is at rest, for the apps that the roll has left with fewer ready pods. Those that no
// drain took a pod of go on the record that is given.
func (r *recorder) findStranded(otherwise *Record, api *evictionAPI) {
	s := r.state
	for id, before := range r.readyBefore {
		app, short := s.model.Apps[id], int(before-s.appReady[id])
		if short <= 0 || app.Source.Bare() || app.Doomed || api.gaveUpOn(app) {
			continue
		}
		example, absent := s.strandedReplica(app)
		stranded := &Stranded{App: app.Source, Pods: min(short, absent)}
		switch {
		case example == model.None && app.Unplaced == nil:
			continue
		case example == model.None:
			stranded.Pods, stranded.Cause = short, *app.Unplaced
			stranded.Cause.App = app.Source
		case r.options.Explain:
			stranded.Cause = s.causeOfAbsence(example, nil)
		}
		record := otherwise
		if drain := r.lastTaken[id]; drain != nil {
			record = drain.roll.record
		}
		record.Stranded, r.harmed = append(record.Stranded, stranded), true
	}
}

// gaveUpOn reports whether an app's PDB is ignored altogether.
func (a *evictionAPI) gaveUpOn(app *model.App) bool {
	return slices.ContainsFunc(app.Templates, func(t *model.Template) bool {
		return a.overrideOf(a.state.pdbsOf(t).First) == override{set: true}
	})
}

// strandedReplica returns one of an app's replicas that should be ready and is not, with the number of those.
func (s *State) strandedReplica(app *model.App) (example model.ReplicaID, absent int) {
	example = model.None
	for _, id := range app.Replicas {
		replica, phase := &s.model.Replicas[id], s.pods[id].phase
		brokenBefore := replica.Outcome != model.Ready && replica.Phase != model.Ready && (replica.Next == nil || replica.Next.Crashes == nil)
		if phase == model.Ready || phase == model.Gone || !s.wanted(id) || brokenBefore || s.givesWay(id) {
			continue
		}
		if absent++; example == model.None || s.touched(id) && !s.touched(example) {
			example = id
		}
	}
	return example, absent
}

// givesWay reports whether a replica is a placeholder's, and waits only for room.
func (s *State) givesWay(id model.ReplicaID) bool {
	t := s.cluster.TemplateOf(id)
	return t.App.Placeholder && s.pods[id].phase == model.Pending && s.holdsStep(t.Bind) == holdup{} && s.scheduler.HasCandidate(id)
}
