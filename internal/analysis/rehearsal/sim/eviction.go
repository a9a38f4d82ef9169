package sim

import (
	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/reuse"
)

// Obstacle is what holds a drain up. One field is set, and the zero value is nothing.
type Obstacle struct {
	PDB   *model.PDB
	Cause *model.Cause
	// App has a pod that the drainer will not evict, or one without which a new node does not work.
	App *model.App
}

// evictionAPI decides whether a pod can be taken off its node.
type evictionAPI struct {
	state *State
	// These hold the obstacles whose stall is on record, and that are now passed over.
	ignored     map[*model.Cause]bool
	ignoredApps map[*model.App]bool
	// overrides has an entry for each ID that a PDB can have.
	overrides   []override
	anyOverride bool
	// releasedOn holds the node from which each operator's PDB last let a pod go.
	releasedOn map[*model.PDB]model.NodeID
}

// override replaces a PDB that has stalled a drain. It lets a ready pod go while at least some are healthy.
type override struct {
	set     bool
	healthy int32
}

func newEvictionAPI(s *State, scratch *Scratch) evictionAPI {
	return evictionAPI{
		state: s, ignored: map[*model.Cause]bool{}, ignoredApps: map[*model.App]bool{},
		overrides: reuse.Zeroed(scratch.overrides, len(s.pdbHealthy)), releasedOn: map[*model.PDB]model.NodeID{},
	}
}

// forced reports whether some stall has been passed over.
func (a *evictionAPI) forced() bool { return len(a.ignored)+len(a.ignoredApps) > 0 || a.anyOverride }

// overrideOf takes nil too.
func (a *evictionAPI) overrideOf(pdb *model.PDB) override {
	if pdb == nil {
		return override{}
	}
	return a.overrides[pdb.ID]
}

// override replaces a PDB's rule for the rest of the roll.
func (a *evictionAPI) override(pdb *model.PDB, healthy int32) {
	a.overrides[pdb.ID], a.anyOverride = override{true, healthy}, true
}

// obstacleTo returns what keeps a drain from being rid of a pod.
func (a *evictionAPI) obstacleTo(e *eviction) Obstacle {
	s, id, action := a.state, e.pod.id, e.treatment.Action
	if a.hang(id) == nil || s.pods[id].phase != model.Terminating {
		switch {
		case action == nodepool.Evict:
			if obstacle := a.refusal(e); obstacle != (Obstacle{}) {
				return obstacle
			}
		case action == nodepool.Refuse, action == nodepool.WaitCompleted && e.template.Serves:
			if !a.ignoredApps[e.template.App] {
				return Obstacle{App: e.template.App}
			}
		}
	}
	cause, _ := s.failure(e.template.Terminate, a.ignored)
	return Obstacle{Cause: cause}
}

// hang returns why a pod will not end once it is deleted, or nil.
func (a *evictionAPI) hang(id model.ReplicaID) *model.Cause {
	s := a.state
	if s.pods[id].phase == model.Terminating {
		return s.model.Hung[id]
	}
	return s.model.Nodes[s.cluster.NodeOf(id)].Dead
}

// refusal answers an eviction as the API server does: admission first, then the PDBs.
func (a *evictionAPI) refusal(e *eviction) Obstacle {
	s, id := a.state, e.pod.id
	if cause, _ := s.failure(e.template.Evict, a.ignored); cause != nil {
		return Obstacle{Cause: cause}
	}
	pdbs := e.pdbs
	if pdbs.First == nil {
		return Obstacle{}
	}
	if !a.pdbAllows(id, pdbs, true) {
		return Obstacle{PDB: pdbs.First}
	}
	if s.pods[id].phase != model.Ready {
		return Obstacle{}
	}
	cause, _ := s.failure(pdbs.First.Status, a.ignored)
	return Obstacle{Cause: cause}
}

// pdbAllows reports whether a pod's PDB, or the operator behind that, lets it go. Asked means that a drainer has sent
// the eviction, and is not merely reading the PDB's status.
func (a *evictionAPI) pdbAllows(id model.ReplicaID, pdbs *model.Selection, asked bool) bool {
	pdb := pdbs.First
	phase, healthy := a.state.pods[id].phase, a.state.pdbHealthy[pdb.ID]
	if phase <= model.ContainerCreating || !asked && pdb.Operated && pdb.Source.Webhook != "" {
		return true
	}
	if override := a.overrideOf(pdb); override.set {
		return phase != model.Ready || healthy >= override.healthy
	}
	if len(pdbs.Budgets) > 1 || !pdb.Operated {
		return len(pdbs.Budgets) == 1 && pdb.Threshold.Allows(phase == model.Ready, healthy)
	}
	switch release := pdb.Source.Release; {
	case pdb.Source.Hold != nil && pdb.Source.Hold.Refuses && asked:
		return false
	case release == nil:
		return pdb.Threshold.Allows(phase == model.Ready, healthy)
	case !release.PerNode && pdb.Threshold.Allows(phase == model.Ready, healthy):
		// Per-node pods are left out: their copies on new nodes share the PDB, so its count would be too high.
		return true
	}
	return a.operatorWaitsFor(id, pdb, asked).reason == notWaiting
}

func (a *evictionAPI) noteEviction(id model.ReplicaID, pdb *model.PDB) {
	if pdb != nil && pdb.Operated && pdb.Source.Release != nil {
		a.releasedOn[pdb] = a.state.cluster.NodeOf(id)
	}
}
