package sim

import (
	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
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
	overrides   map[*model.PDB]override
	// releasedOn holds the node from which each operator's PDB last let a pod go.
	releasedOn map[*model.PDB]model.NodeID
}

// override replaces a PDB that has stalled a drain. It lets a ready pod go while at least some are healthy.
type override struct {
	healthy int32
}

func newEvictionAPI(s *State) evictionAPI {
	return evictionAPI{
		state: s, ignored: map[*model.Cause]bool{}, ignoredApps: map[*model.App]bool{},
		overrides: map[*model.PDB]override{}, releasedOn: map[*model.PDB]model.NodeID{},
	}
}

// forced reports whether some stall has been passed over.
func (a *evictionAPI) forced() bool { return len(a.ignored)+len(a.ignoredApps)+len(a.overrides) > 0 }

// obstacleTo returns what keeps a drain from being rid of a pod.
func (a *evictionAPI) obstacleTo(id model.ReplicaID, pod *evictee, action nodepool.Action) Obstacle {
	s := a.state
	if a.hang(id) == nil || s.pods[id].phase != model.Terminating {
		switch {
		case action == nodepool.Evict:
			if obstacle := a.refusal(id, pod); obstacle != (Obstacle{}) {
				return obstacle
			}
		case action == nodepool.Refuse, action == nodepool.WaitCompleted && pod.serves:
			if !a.ignoredApps[pod.app] {
				return Obstacle{App: pod.app}
			}
		}
	}
	cause, _ := s.failure(pod.terminate, a.ignored)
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
func (a *evictionAPI) refusal(id model.ReplicaID, pod *evictee) Obstacle {
	s := a.state
	if cause, _ := s.failure(pod.evict, a.ignored); cause != nil {
		return Obstacle{Cause: cause}
	}
	pdbs := pod.pdbs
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
	if phase <= model.ContainerCreating || !asked && pdb.Source.Webhook != "" {
		return true
	}
	if override, overridden := a.overrides[pdb]; overridden {
		return phase != model.Ready || healthy >= override.healthy
	}
	release := pdb.Source.Release
	switch {
	case len(pdbs.Budgets) > 1:
		return false
	case pdb.Source.Hold != nil && pdb.Source.Hold.Refuses && asked:
		return false
	case release == nil:
		return pdb.Budget.Allows(phase == model.Ready, healthy)
	case !release.PerNode && pdb.Budget.Allows(phase == model.Ready, healthy):
		// Per-node pods are left out: their copies on new nodes share the PDB, so its count would be too high.
		return true
	}
	return a.operatorWaitsFor(id, pdb, asked).reason == notWaiting
}

func (a *evictionAPI) noteEviction(id model.ReplicaID, pdb *model.PDB) {
	if pdb != nil && pdb.Source.Release != nil {
		a.releasedOn[pdb] = a.state.cluster.NodeOf(id)
	}
}
