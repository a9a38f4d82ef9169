package sim

import (
	"slices"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
)

// advanceRollout is the Deployment controller's next step once a pod of its newest ReplicaSet has become ready: if all
// of those are, it deletes an old pod and creates another new one.
func (l *lifecycle) advanceRollout(app *model.App) {
	s, rollout := l.state, app.Rollout
	old, spare, wanted := model.ReplicaID(model.None), model.ReplicaID(model.None), int32(0)
	for _, id := range app.Replicas {
		pod, replica := s.pods[id], &s.model.Replicas[id]
		switch isNew := replica.Current.Controller == rollout.Newest; {
		case replica.Next == nil:
		case !pod.wanted && isNew:
			spare = id
		case !pod.wanted:
		case isNew && pod.phase != model.Ready:
			return
		default:
			if wanted++; !isNew && (old == model.None || pod.phase < s.pods[old].phase) {
				old = id
			}
		}
	}
	if old == model.None || wanted <= rollout.Replicas {
		return
	}
	l.scaleDown(old)
	if spare == model.None {
		l.advanceRollout(app)
		return
	}
	s.pods[spare].wanted = true
	l.stopped(spare)
}

// scaleDown deletes a replica's pod, whatever its phase, with no replacement.
func (l *lifecycle) scaleDown(id model.ReplicaID) {
	s := l.state
	if s.pods[id].wanted = false; s.cluster.NodeOf(id) != model.None {
		l.remove(id)
		return
	}
	if t := s.cluster.TemplateOf(id); s.pods[id].phase.Exists() {
		l.releaseOf(t)
	}
	s.setPhase(id, model.Gone)
	l.pending = slices.DeleteFunc(l.pending, func(pod pendingPod) bool { return pod.id == id })
}
