package sim

import (
	"fmt"
	"slices"

	"upgradereadiness.dev/operator/internal/analysis/pdb"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/finding/phrase"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// Stall is a step of a roll that fails for ever.
type Stall struct {
	Obstacle Obstacle
	Step     Step
	Node     string
	// Pod is the pod that stays, or the one in the snapshot that it replaces. App is its app. For Join they are the
	// daemon that the node lacks. Both are empty where no pod is involved.
	Pod string
	App *snapshot.App
	// PDBs are those that select the pod, if a PDB is the obstacle.
	PDBs  []*pdb.Budget
	Cause model.Cause
}

// Step is a step of a node's roll.
type Step uint8

// The steps.
const (
	// Pick is the drainer's choice of the node, for one that passes over nodes with a blocking PDB.
	Pick Step = iota
	Mark
	Evict
	// Terminate is the wait for an evicted pod to be gone.
	Terminate
	Join
	Uncordon
)

// passStall is called when nothing more happens by itself. It records what the rolls wait for and has that passed
// over. It reports false if they wait for nothing.
func (r *run) passStall() bool {
	d := &r.drainer
	unstarted := slices.IndexFunc(d.rolls, (*poolRoll).mayStart)
	if len(d.rolls) == 0 || d.evictions.len()+len(r.nodes.booted) == 0 && unstarted < 0 {
		return false
	}
	if r.recorder.harmed = true; r.options.UntilHarm {
		return true
	}
	// Pass all obstacles that predate the roll first. Of the others pass only one, since that may clear the rest.
	passed := false
	for e := range d.evictions.all() {
		if obstacle := d.obstacleTo(e); obstacle != (Obstacle{}) && r.inherent(e.pod.id, obstacle) {
			r.passEviction(e, obstacle)
			passed = true
		}
	}
	switch {
	case passed:
	case len(r.nodes.booted) > 0:
		r.passJoin(r.nodes.booted[0])
	case d.evictions.len() > 0:
		r.passEviction(d.evictions.at(0), d.obstacleTo(d.evictions.at(0)))
	default:
		r.passStart(d.rolls[unstarted])
	}
	return true
}

func (r *run) inherent(id model.ReplicaID, obstacle Obstacle) bool {
	if obstacle.PDB == nil {
		return r.state.serviceBehind(obstacle.Cause) == nil
	}
	return !r.api.overrideOf(obstacle.PDB).set && (obstacle.PDB.NeverAllows || len(r.state.PDBsOf(id).Budgets) > 1)
}

// serviceBehind returns the Service whose being down a cause is, or nil.
func (s *State) serviceBehind(cause *model.Cause) *model.Service {
	if i := slices.IndexFunc(s.model.Services, func(service *model.Service) bool { return service.Down == cause }); i >= 0 {
		return s.model.Services[i]
	}
	return nil
}

func (r *run) passEviction(e *eviction, obstacle Obstacle) {
	if pdb := obstacle.PDB; r.options.Brief && pdb != nil && pdb.NeverAllows && !r.api.overrideOf(pdb).set {
		r.api.override(pdb, r.state.pdbHealthy[pdb.ID])
		e.drain.roll.stalled = true
		return
	}
	step := Evict
	if obstacle.Cause != nil {
		if terminate, _ := r.state.failure(r.state.cluster.TemplateOf(e.pod.id).Terminate, r.api.ignored); terminate == obstacle.Cause || obstacle.Cause.Kind == model.PodNeverEnds {
			step = Terminate
		}
	}
	stall := r.stallOfPod(step, e.pod.id, obstacle)
	if obstacle.App != nil {
		stall.Cause = causeOfAction(e.treatment.Action, e.drain.roll.plan.Settings.Drainer)
		r.api.ignoredApps[obstacle.App] = true
	}
	if r.pass(stall, e.drain.roll, e.pod.id) && e.drain.stall == nil {
		e.drain.stall = stall
	}
}

func (r *run) passStart(roll *poolRoll) {
	// Every node that is left is blocked, and what was in the way from the start goes first here too.
	passed := false
	for i := range roll.waiting {
		node := &roll.waiting[i]
		if obstacle := r.drainer.obstacleToStart(roll, node); obstacle.PDB != nil && r.inherent(node.blockedBy, obstacle) {
			r.pass(r.stallOfPod(Pick, node.blockedBy, obstacle), roll, node.blockedBy)
			passed = true
		}
	}
	if passed {
		return
	}
	node := &roll.waiting[0]
	if obstacle := r.drainer.obstacleToStart(roll, node); obstacle.PDB != nil {
		r.pass(r.stallOfPod(Pick, node.blockedBy, obstacle), roll, node.blockedBy)
	} else {
		r.pass(&Stall{Obstacle: obstacle, Step: Mark, Node: r.state.model.Nodes[node.id].Source.Name}, roll, model.None)
	}
}

func (r *run) passJoin(node model.NodeID) {
	s := r.state
	stall := &Stall{Step: Join, Node: s.model.Nodes[node].Source.Name}
	if cause := r.nodes.uncordonRefused(node); cause != nil {
		stall.Step, stall.Obstacle.Cause = Uncordon, cause
	} else if s.cluster.Present.Has(int(node)) {
		daemon := r.nodes.missingDaemon(node)
		app := s.cluster.TemplateOf(daemon).App
		stall.Obstacle, stall.App, stall.Cause = Obstacle{App: app}, app.Source, s.causeOfAbsence(daemon, nil)
		r.nodes.excused = append(r.nodes.excused, app)
	} else {
		stall.Obstacle.Cause, _ = s.failure(s.model.Nodes[node].Register, r.api.ignored)
	}
	r.pass(stall, r.drainer.rollAwaiting(node), model.None)
}

func (r *run) stallOfPod(step Step, id model.ReplicaID, obstacle Obstacle) *Stall {
	s := r.state
	t := s.cluster.TemplateOf(id)
	stall := &Stall{Obstacle: obstacle, Step: step, Node: s.model.Nodes[s.cluster.NodeOf(id)].Source.Name, Pod: s.model.Replicas[id].Pod.Name, App: t.App.Source}
	if obstacle.PDB != nil {
		stall.PDBs = s.pdbsOf(t).Budgets
	}
	return stall
}

// pass finds a stall's cause, has its obstacle ignored, and reports whether it recorded the stall.
func (r *run) pass(stall *Stall, roll *poolRoll, id model.ReplicaID) bool {
	switch obstacle := stall.Obstacle; {
	case obstacle.Cause != nil:
		stall.Cause = r.state.rootCause(obstacle.Cause, nil)
		r.api.ignored[obstacle.Cause] = true
	case obstacle.PDB != nil:
		again := r.api.overrideOf(obstacle.PDB).set
		stall.Cause = r.api.causeOfRefusal(id, obstacle.PDB, roll.plan.Settings.Drainer, stall.Step == Evict)
		// A PDB that was at fault from the start now lets one pod go at a time, which shows what else would stall.
		if r.api.override(obstacle.PDB, 0); !again && stall.Cause.Predates {
			r.api.override(obstacle.PDB, r.state.pdbHealthy[obstacle.PDB.ID])
		}
		if again && stall.Cause.Predates {
			return false
		}
	}
	roll.record.Stalls, roll.stalled = append(roll.record.Stalls, stall), true
	return true
}

// String says what cannot be done and why, as a clause.
func (s *Stall) String() string {
	pod := ""
	if s.App != nil {
		pod = s.App.Ref.Namespace + "/" + s.Pod
	}
	switch s.Step {
	case Pick:
		return fmt.Sprintf("the node is passed over for as long as pod %s cannot be evicted: %s", pod, s.because())
	case Mark:
		return "the node cannot be cordoned: " + s.because()
	case Uncordon:
		return "the node cannot be uncordoned: " + s.because()
	case Terminate:
		if s.Cause.Object.Kind == "Pod" {
			return "the drain waits for ever, since " + s.because()
		}
		return fmt.Sprintf("pod %s never ends: %s", pod, s.because())
	case Join:
		if s.App != nil {
			return "the node never works, since it lacks a node-critical pod: " + s.because()
		}
		return "the node cannot join: " + s.because()
	case Evict:
	}
	return fmt.Sprintf("pod %s cannot be evicted: %s", pod, s.because())
}

func (s *Stall) because() string {
	switch {
	case s.Cause.App == nil && (len(s.PDBs) == 0 || s.Cause.Kind == model.PDBsOverlap):
		return s.Cause.Detail
	case len(s.PDBs) == 0:
		return Absence(&s.Cause)
	case s.Cause.App == nil:
		return fmt.Sprintf("%s %s", s.PDBs[0], s.Cause.Detail)
	}
	return fmt.Sprintf("%s needs %s and has none to spare, since %s", s.PDBs[0], phrase.Count(s.PDBs[0].Desired, "ready pod"), Absence(&s.Cause))
}
