// Package sim moves a cluster through simulated time: drainers evict, controllers replace, the scheduler places and
// kubelets start. The same state and options always give the same result.
package sim

import (
	"slices"

	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/admission"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/scheduler"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// State is a cluster at one moment. It is not safe for concurrent use, but any number of goroutines may fork one that
// nothing changes.
type State struct {
	model     *model.Model
	pdbs      *model.PDBs
	scheduler *scheduler.Scheduler
	cluster   *scheduler.Cluster

	pods []podStatus
	// These count ready pods.
	appReady, pdbHealthy, serviceReady []int32
	quota                              admission.Usage
	// consulted holds the templates whose PDBs have been looked at, here or in the state that this was forked from.
	consulted model.TemplateSet
	// cleared holds the nodes whose finished pods a drain has deleted.
	cleared snapshot.NodeSet
	// unschedulable holds the pods that the real scheduler refuses for a reason that is not modelled. It does not change.
	unschedulable map[model.ReplicaID]bool
}

type podStatus struct {
	phase model.Phase
	// wanted means that the replica's controller counts it.
	wanted bool
	// generation counts the replica's pods that were deleted, so that what was meant for one does not hit the next.
	generation uint16
}

// podRef names one pod of a replica.
type podRef struct {
	id         model.ReplicaID
	generation uint16
}

// NewState returns the cluster as it is in the snapshot, but with no PDBs.
func NewState(m *model.Model) *State {
	s := &State{
		model: m, pdbs: m.NoPDBs(), scheduler: scheduler.New(m), pods: make([]podStatus, len(m.Replicas)), quota: m.Quota.Fork(), cleared: snapshot.NewNodeSet(len(m.Nodes)),
		appReady: make([]int32, len(m.Apps)), serviceReady: make([]int32, len(m.Services)),
		unschedulable: map[model.ReplicaID]bool{},
	}
	s.cluster = s.scheduler.Cluster
	for i := range m.Replicas {
		id, replica := model.ReplicaID(i), &m.Replicas[i]
		s.pods[id].wanted = replica.Phase != model.Gone && (replica.Phase != model.Terminating || replica.Next != nil)
		if s.setPhase(id, replica.Phase); replica.Phase == model.Pending && s.refusedThoughItFits(id) {
			s.unschedulable[id] = true
		}
	}
	return s
}

// refusedThoughItFits reports whether the real scheduler has long been refusing a pod that fits by all that is modelled.
func (s *State) refusedThoughItFits(id model.ReplicaID) bool {
	pod, cluster := s.model.Replicas[id].Pod, s.model.Snapshot
	if pod.Scheduling != snapshot.Unschedulable || cluster.Starting(pod) {
		return false
	}
	longAgo := cluster.Passed(pod.Created.Time().Add(nodepool.TurnTime))
	return slices.ContainsFunc(s.scheduler.Feasible(id, nodepool.MaxParallelism), func(id model.NodeID) bool {
		// The scheduler may not yet have tried a node that a roll has just brought, and that runs no workload.
		node := &s.model.Nodes[id]
		return longAgo || node.Progress == model.NotStarted ||
			slices.ContainsFunc(cluster.PodsOn(node.Source.Name), func(other *snapshot.Pod) bool { return other.Drained() && other.Ready })
	})
}

// Under returns the state with other PDBs. The two share their memory, so each is only to be forked.
func (s *State) Under(pdbs *model.PDBs) *State {
	under := *s
	under.pdbs, under.pdbHealthy, under.consulted = pdbs, make([]int32, len(s.model.Templates)), s.model.NewTemplateSet()
	for _, pdb := range pdbs.All {
		for _, t := range pdb.Templates {
			for _, id := range t.Replicas {
				if s.pods[id].phase == model.Ready && s.cluster.TemplateOf(id) == t {
					under.pdbHealthy[pdb.ID]++
				}
			}
		}
	}
	return &under
}

// AtRest reports whether Settle would change nothing.
func (s *State) AtRest() bool {
	underWay := func(pod podStatus) bool {
		return pod.phase == model.Missing || pod.phase == model.Pending || pod.phase == model.Starting
	}
	return !slices.ContainsFunc(s.pods, underWay) && !slices.ContainsFunc(s.model.Nodes, func(node model.Node) bool { return node.Progress == model.Arriving })
}

// PDBsOf returns the PDBs that select a replica's pod.
func (s *State) PDBsOf(id model.ReplicaID) *model.Selection {
	return s.pdbsOf(s.cluster.TemplateOf(id))
}

// pdbsOf is for all that a PDB decides. Only counting its healthy pods goes round it, which decides nothing.
func (s *State) pdbsOf(t *model.Template) *model.Selection {
	s.consulted.Add(t.ID)
	return s.pdbs.Of(t)
}

// Consulted returns the templates whose PDBs may have had a say in how the state came about. The result is read-only.
func (s *State) Consulted() model.TemplateSet { return s.consulted }

// breaksPDB is for the scheduler's preemption.
func (s *State) breaksPDB(t *model.Template, deleted map[*model.PDB]int32) (breaks bool) {
	for _, pdb := range s.pdbsOf(t).Counted {
		breaks = breaks || !pdb.Threshold.Allows(true, s.pdbHealthy[pdb.ID]-deleted[pdb])
		deleted[pdb]++
	}
	return breaks
}

// Scheduler gives access to where the pods are, and to where they could go.
func (s *State) Scheduler() *scheduler.Scheduler { return s.scheduler }

// Phase returns the phase of a replica's pod.
func (s *State) Phase(id model.ReplicaID) model.Phase { return s.pods[id].phase }

func (s *State) ref(id model.ReplicaID) podRef { return podRef{id, s.pods[id].generation} }

// current reports whether a pod has not been deleted since it was referred to.
func (s *State) current(pod podRef) bool { return s.pods[pod.id].generation == pod.generation }

// touched reports whether the rehearsal has deleted a replica's pod, or has brought its node.
func (s *State) touched(id model.ReplicaID) bool {
	home := s.model.Replicas[id].Home
	return s.pods[id].generation > 0 || home != model.None && !s.model.Real(home)
}

// wanted reports whether a replica should have a pod, which a per-node one should only while its node exists.
func (s *State) wanted(id model.ReplicaID) bool {
	if home := s.model.Replicas[id].Home; home != model.None {
		return s.cluster.Present.Has(int(home))
	}
	return s.pods[id].wanted
}

// setPhase keeps the counts of ready pods in step.
func (s *State) setPhase(id model.ReplicaID, phase model.Phase) {
	was := s.pods[id].phase
	if s.pods[id].phase = phase; (was == model.Ready) == (phase == model.Ready) {
		return
	}
	change, t := int32(-1), s.cluster.TemplateOf(id)
	if phase == model.Ready {
		change = 1
	}
	s.appReady[t.AppID] += change
	for _, pdb := range s.pdbs.Of(t).Counted {
		s.pdbHealthy[pdb.ID] += change
	}
	for _, service := range t.Backs {
		s.serviceReady[service.ID] += change
	}
}

// failure returns why a step fails now, or nil. If that is a Service, it returns that too. Causes that are ignored
// do not count.
func (s *State) failure(step *model.Step, ignored map[*model.Cause]bool) (*model.Cause, *model.Service) {
	if step == nil {
		return nil, nil
	}
	if step.Refusal != nil && !ignored[step.Refusal] {
		return step.Refusal, nil
	}
	for _, service := range step.Services {
		if s.serviceReady[service.ID] == 0 && !ignored[service.Down] {
			return service.Down, service
		}
	}
	return nil, nil
}
