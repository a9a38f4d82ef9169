package model

import "upgradereadiness.dev/operator/internal/snapshot"

// Replica is a place that a pod and its replacements take in turn.
type Replica struct {
	// Pod is the present pod, or a stand-in for a replica that has none.
	Pod *snapshot.Pod
	*Lineage
	Hash Hash
	// Node is where the present pod is bound, or None.
	Node NodeID
	// Home is the only node of a per-node pod, which exists only while that node does. It is None for other pods.
	Home NodeID
	// Phase is that of the present pod, and Outcome the one that a replacement reaches if nothing else is in its way.
	Phase, Outcome Phase
}

// Lineage is what a replica's pods are like. Most replicas share it with others, so it is replaced and never changed.
type Lineage struct {
	// Current is the present pod's template, and Next that of every replacement. Next is nil if nothing makes one.
	Current, Next *Template
	// Claims is nil for a replica that has none.
	Claims *Claims
}

func lineageOf(current, next *Template) *Lineage {
	if current == next {
		return &current.lineage
	}
	return &Lineage{Current: current, Next: next}
}

// ownClaims returns the replica's Claims, and gives it some first if it has none.
func (r *Replica) ownClaims() *Claims {
	if r.Claims == nil {
		r.Lineage = &Lineage{r.Current, r.Next, &Claims{}}
	}
	return r.Claims
}

// Claims is the volumes and devices of a replica's present pod and of its replacements.
type Claims struct {
	Current, Next PodClaims
}

// PodClaims is the volumes and devices of one pod.
type PodClaims struct {
	Volumes []*VolumeClaim
	Devices []*DeviceClaim
}

// Phase is where a replica is in its life, from worst to best.
type Phase uint8

// The phases.
const (
	// Gone has no pod, and nothing is trying to create one.
	Gone Phase = iota
	// Terminating is a pod that has to end before its replacement can be created.
	Terminating
	// Missing is a pod that its controller is trying to create.
	Missing
	Pending
	// ContainerCreating is bound but has not started, so that the eviction API does not ask its PDB.
	ContainerCreating
	Unready
	Starting
	Ready
)

// Exists reports whether there is a pod object, which quotas count.
func (p Phase) Exists() bool { return p >= Pending || p == Terminating }
