package sim

import (
	"fmt"
	"slices"
	"strings"

	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/finding"
	"upgradereadiness.dev/operator/internal/finding/phrase"
)

// Absence says why a pod of a cause's app is not ready, as a clause.
func Absence(cause *model.Cause) string {
	switch cause.Kind {
	case model.NoNodeFits, model.ClaimUnusable, model.VolumeUnreachable, model.SchedulerDown:
		return fmt.Sprintf("a pod of %s cannot be scheduled (%s)", cause.App.Ref, cause.Detail)
	case model.Refused, model.WebhookDown:
		return fmt.Sprintf("a pod of %s is refused: %s", cause.App.Ref, cause.Detail)
	case model.VolumeInUse, model.CSIDriverMissing, model.CSIDriverDown, model.ProfileMissing, model.RevisionCrashes:
		return fmt.Sprintf("a pod of %s cannot start: %s", cause.App.Ref, cause.Detail)
	default:
		return cause.Detail
	}
}

func causeOfAction(action nodepool.Action, drainer nodepool.Drainer) model.Cause {
	detail, fix := "it has no controller, and %s does not force such a pod", "Delete the pod before the upgrade, run it from a controller, or let the drain force it."
	if action == nodepool.WaitCompleted {
		detail, fix = "%s waits for it to end by itself, which the pod of such a workload never does", "Remove the label or the rule that makes the drain wait for it."
	}
	return model.Cause{Kind: model.DrainerRefuses, Detail: fmt.Sprintf(detail, drainer), Remediation: finding.Remediation{finding.Do(fix)}, Predates: true}
}

// causeOfRefusal says why a PDB still refuses a pod once all is at rest.
func (a *evictionAPI) causeOfRefusal(id model.ReplicaID, pdb *model.PDB, drainer nodepool.Drainer, asked bool) model.Cause {
	s := a.state
	never := func(detail string) model.Cause {
		return model.Cause{Kind: model.PDBNeverAllows, Detail: detail, Predates: true}
	}
	switch selecting := s.PDBsOf(id).Budgets; {
	case a.overrideOf(pdb).set:
	case len(selecting) > 1:
		var names []string
		for _, overlapping := range selecting[:min(len(selecting), phrase.Listed)] {
			names = append(names, overlapping.Name)
		}
		detail := "the PDBs " + phrase.ListOf(names, len(selecting)) + " select it, and the API server evicts no pod that has more than one"
		return model.Cause{Kind: model.PDBsOverlap, Detail: detail, Predates: true}
	case pdb.Source.Release != nil:
		return a.causeOfWait(id, pdb, drainer, asked)
	case pdb.Source.Hold != nil && (pdb.Source.Hold.Refuses || !pdb.Budget.Allows(true, pdb.Budget.Healthy)):
		return model.Cause{Kind: model.PDBNeverAllows, Detail: "is held: " + strings.TrimSuffix(pdb.Source.Hold.Says, "."), Remediation: pdb.Source.Hold.Fix, Predates: true}
	case pdb.Budget.NoScale != "":
		return never("allows no eviction, since " + pdb.Budget.NoScale)
	case pdb.NeverAllows:
		return never("allows no eviction even when all of its pods are ready")
	}
	absent := s.absentReplica(pdb.Templates)
	if relabelled := s.relabelledReplica(pdb); relabelled != model.None && (absent == model.None || !s.touched(absent)) {
		replica := &s.model.Replicas[relabelled]
		detail := fmt.Sprintf("the replacement of pod %s lacks the labels that the PDB selects, which are not in its template", replica.Pod.Name)
		return model.Cause{Kind: model.LabelsLost, Detail: detail, App: replica.Current.App.Source}
	}
	if absent != model.None {
		return s.causeOfAbsence(absent, nil)
	}
	return never("has fewer pods than it expects")
}

// absentReplica returns a replica of some templates that is not ready, or None. One that the roll took comes first.
func (s *State) absentReplica(templates []*model.Template) model.ReplicaID {
	absent := model.ReplicaID(model.None)
	for _, t := range templates {
		for _, id := range t.Replicas {
			switch {
			case s.pods[id].phase == model.Ready || !s.wanted(id):
			case s.touched(id) && s.model.Replicas[id].Phase >= model.Starting:
				return id
			case absent == model.None || s.touched(id) && !s.touched(absent):
				absent = id
			}
		}
	}
	return absent
}

// relabelledReplica returns a replica that a PDB has lost to the labels of its replacement, or None.
func (s *State) relabelledReplica(pdb *model.PDB) model.ReplicaID {
	for _, t := range pdb.Templates {
		for _, id := range t.Replicas {
			if s.model.Replicas[id].Current == t && !slices.Contains(s.PDBsOf(id).Counted, pdb) {
				return id
			}
		}
	}
	return model.None
}

// causeOfAbsence says why a replica is not ready once all is at rest. Followed holds the Services that led to it.
func (s *State) causeOfAbsence(id model.ReplicaID, followed []*model.Service) model.Cause {
	replica := &s.model.Replicas[id]
	var cause model.Cause
	switch s.pods[id].phase {
	case model.Gone:
		cause = model.Cause{Kind: model.NotRecreated, Detail: fmt.Sprintf("pod %s was evicted and nothing recreates it", replica.Pod.Name)}
	case model.Terminating:
		cause = *s.model.Hung[id]
	case model.Missing:
		if peer := s.awaitedPeer(id); peer != model.None {
			return s.causeOfAbsence(peer, followed)
		}
		if h := s.holdsCreation(id); h.cause != nil {
			cause = s.rootCause(h.cause, followed)
		} else {
			cause = *model.CauseOf(s.quota.Refusal(replica.Next.Charges))
		}
	case model.Pending:
		cause = s.causeOfPending(id, followed)
	default:
		cause = s.causeOfUnready(id, followed)
	}
	if cause.App == nil {
		cause.App = replica.Current.App.Source
	}
	cause.Predates = cause.Kind == model.PodsUnready || cause.Kind == model.NotRecreated || !s.touched(id) && replica.Phase != model.Ready
	return cause
}

func (s *State) causeOfPending(id model.ReplicaID, followed []*model.Service) model.Cause {
	if h := s.holdsStep(s.cluster.TemplateOf(id).Bind); h.cause != nil {
		return s.rootCause(h.cause, followed)
	}
	if s.unschedulable[id] && !s.cluster.Replaced(id) {
		return model.Cause{Kind: model.PodsUnready, Detail: "the scheduler already finds no node for pod " + s.model.Replicas[id].Pod.Name}
	}
	cause := s.scheduler.Explain(id)
	if drift := s.cluster.TemplateOf(id).Drift; drift != "" && cause.Kind == model.NoNodeFits && s.cluster.Replaced(id) {
		cause.Detail += "; " + drift
	}
	return cause
}

func (s *State) causeOfUnready(id model.ReplicaID, followed []*model.Service) model.Cause {
	replica, t := &s.model.Replicas[id], s.cluster.TemplateOf(id)
	if s.lacksProfile(id) {
		return model.Cause{Kind: model.ProfileMissing, Detail: "its AppArmor profile is missing on " + s.model.Nodes[s.cluster.NodeOf(id)].Source.Name}
	}
	if s.cluster.Replaced(id) || replica.Phase == model.Pending {
		switch h := s.holdsStart(id); {
		case h.cause != nil:
			return s.rootCause(h.cause, followed)
		case h.until.volume != nil:
			holder := s.model.Nodes[s.attachedElsewhere(h.until.volume, id)].Source.Name
			return model.Cause{Kind: model.VolumeInUse, Detail: fmt.Sprintf("its ReadWriteOnce claim %s is attached to %s, where another pod uses it", h.until.volume.Name, holder)}
		case t.Crashes != nil && s.touched(id):
			return *t.Crashes
		}
	}
	return model.Cause{Kind: model.PodsUnready, Detail: fmt.Sprintf("pod %s is not ready", replica.Pod.Name)}
}

// rootCause looks behind a Service that is down. If its own pods are kept from running by something else, such as a
// scheduler that is down, then that is to blame and the Service is not.
func (s *State) rootCause(cause *model.Cause, followed []*model.Service) model.Cause {
	service := s.serviceBehind(cause)
	if service == nil || slices.Contains(followed, service) {
		return *cause
	}
	backend := s.absentReplica(service.Backends)
	if backend == model.None {
		return *cause
	}
	root := s.causeOfAbsence(backend, append(followed, service))
	if root.Kind == model.PodsUnready || root.Kind == model.NoNodeFits || root.Kind == cause.Kind && root.Object == cause.Object {
		return *cause
	}
	if root.Object.Name == "" && root.Kind != model.SchedulerDown {
		root.Object = root.App.Ref
	}
	return root
}

// WhyAbsent says why a replica is not ready once all is at rest. It returns nil for one that is, or is not wanted.
func (s *State) WhyAbsent(id model.ReplicaID) *model.Cause {
	if s.pods[id].phase == model.Ready || !s.wanted(id) {
		return nil
	}
	return new(s.causeOfAbsence(id, nil))
}
