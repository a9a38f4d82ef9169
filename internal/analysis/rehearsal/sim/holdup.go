package sim

import (
	"slices"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
)

// holdup is what keeps a pod from its next step. The zero value is nothing.
type holdup struct {
	// cause is nil where it takes work to word it: for a peer, a quota or a volume.
	cause *model.Cause
	// until is zero if the holdup never passes.
	until awaited
}

// awaited is something that a pod waits for. One field is set.
type awaited struct {
	// service has to come up, and peer to become ready.
	service *model.Service
	peer    *model.Replica
	// volume has to be detached from another node.
	volume *model.VolumeClaim
	// quotaOf is a namespace in which a pod has to end.
	quotaOf string
}

func (h *holdup) passes() bool {
	return h.until.service != nil || h.until.peer != nil || h.until.volume != nil || h.until.quotaOf != ""
}

func (s *State) holdsStep(step *model.Step) holdup {
	cause, service := s.failure(step, nil)
	return holdup{cause, awaited{service: service}}
}

// holdsCreation returns why the controller does not create a replica's pod, or why the API server refuses it.
func (s *State) holdsCreation(id model.ReplicaID) holdup {
	next := s.model.Replicas[id].Next
	if peer := s.awaitedPeer(id); peer != model.None {
		return holdup{until: awaited{peer: &s.model.Replicas[peer]}}
	}
	if h := s.holdsStep(next.Create); h.cause != nil {
		return h
	}
	if !s.quota.Fits(next.Charges) {
		return holdup{until: awaited{quotaOf: next.Namespace()}}
	}
	return holdup{}
}

// awaitedPeer returns the pod for which an ordered StatefulSet waits before it creates this one, or None.
func (s *State) awaitedPeer(id model.ReplicaID) model.ReplicaID {
	next := s.model.Replicas[id].Next
	if set := next.StatefulSet; set == nil || !set.Ordered {
		return model.None
	}
	for _, peer := range next.Controller.Replicas {
		if peer == id {
			break
		}
		if s.pods[peer].phase != model.Ready {
			return peer
		}
	}
	return model.None
}

// holdsStart returns why the kubelet or the attach-detach controller cannot start a bound pod.
func (s *State) holdsStart(id model.ReplicaID) holdup {
	if h := s.holdsStep(s.cluster.TemplateOf(id).Start); h.cause != nil {
		return h
	}
	like := s.model.Nodes[s.cluster.NodeOf(id)].Like
	for _, claim := range s.cluster.VolumesOf(id) {
		driver := claim.Driver
		if driver == nil {
			continue
		}
		if driver.Lacking != nil && driver.Lacking.Has(int(like)) {
			return holdup{cause: driver.Missing}
		}
		if h := s.holdsStep(driver.Attach); h.cause != nil {
			return h
		}
		if s.attachedElsewhere(claim, id) != model.None {
			return holdup{until: awaited{volume: claim}}
		}
	}
	return holdup{}
}

// attachedElsewhere returns the other node to which a ReadWriteOnce volume of a pod is attached, or None.
func (s *State) attachedElsewhere(claim *model.VolumeClaim, id model.ReplicaID) model.NodeID {
	elsewhere := model.NodeID(model.None)
	if !claim.OneNode {
		return elsewhere
	}
	for _, user := range claim.Users {
		node := s.cluster.NodeOf(user)
		if user == id || node == model.None || s.pods[user].phase == model.ContainerCreating || !slices.Contains(s.cluster.VolumesOf(user), claim) {
			continue
		}
		if node == s.cluster.NodeOf(id) {
			return model.None
		}
		elsewhere = node
	}
	return elsewhere
}

func (s *State) lacksProfile(id model.ReplicaID) bool {
	lacking := s.cluster.TemplateOf(id).LacksProfile
	return lacking != nil && lacking.Has(int(s.model.Nodes[s.cluster.NodeOf(id)].Like))
}
