package scheduler

import (
	"iter"
	"slices"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/reuse"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// Cluster is which nodes exist and where the pods are. Only its Scheduler changes it.
type Cluster struct {
	Model *model.Model
	// Present holds the nodes that exist, and Ready those of them that work.
	Present, Ready snapshot.NodeSet
	// Unmarked holds, for each of Model.DrainTaints, the nodes that do not have it.
	Unmarked []snapshot.NodeSet

	// hashes holds each node's, side by side. It does not change.
	hashes []model.Hash

	nodeOf []model.NodeID
	// podsOn is empty in a checkpoint.
	podsOn podLists
	// replaced holds the replicas whose pod was created in the rehearsal.
	replaced snapshot.Set[model.ReplicaID]
	// boundAt orders the pods that were bound in the rehearsal, from 1. It is 0 for the others. Pods that were bound
	// with no removal in between share a number. It is nil in a cluster where no pod can preempt another.
	boundAt []uint32
	// moves counts how often a pod of each template was bound or removed. nodeChanges does the same for nodes.
	moves                 []uint32
	allMoves, nodeChanges uint32
	// removals counts the pods that were taken off their nodes.
	removals uint32
}

// pod is the pod that a replica has now.
type pod struct {
	id       model.ReplicaID
	template *model.Template
	// claims is nil if it has none.
	claims *model.PodClaims
}

func newCluster(m *model.Model) *Cluster {
	c := &Cluster{
		Model: m, Present: snapshot.NewNodeSet(len(m.Nodes)), Ready: snapshot.NewNodeSet(len(m.Nodes)),
		nodeOf:   slices.Repeat([]model.NodeID{model.None}, len(m.Replicas)),
		replaced: snapshot.NewSet[model.ReplicaID](len(m.Replicas)), moves: make([]uint32, len(m.Templates)),
	}
	c.podsOn.fill(len(m.Nodes), c.nodeOf)
	for i := range m.Nodes {
		c.hashes = append(c.hashes, m.Nodes[i].Hash)
	}
	for range m.DrainTaints {
		c.Unmarked = append(c.Unmarked, m.NodeIndex.Matching(nil))
	}
	for i, node := range m.Snapshot.Nodes {
		if c.Present.Add(i); !m.Impaired(model.NodeID(i)) {
			c.Ready.Add(i)
		}
		for kind, taint := range m.DrainTaints {
			if kind == 0 && node.Cordoned || kind > 0 && node.Tainted(taint.Key) {
				c.Unmarked[kind].Remove(i)
			}
		}
	}
	return c
}

func (c *Cluster) forkOver(spent *Cluster) *Cluster {
	forked := *c
	forked.Present, forked.Ready, forked.Unmarked = slices.Clone(c.Present), slices.Clone(c.Ready), nil
	for _, nodes := range c.Unmarked {
		forked.Unmarked = append(forked.Unmarked, slices.Clone(nodes))
	}
	forked.podsOn, forked.replaced, forked.moves = podLists{}, reuse.Copied(spent.replaced, c.replaced), reuse.Copied(spent.moves, c.moves)
	forked.nodeOf, forked.boundAt = reuse.Copied(spent.nodeOf, c.nodeOf), reuse.Copied(spent.boundAt, c.boundAt)
	return &forked
}

// NodeOf returns the node to which a replica's pod is bound, or None.
func (c *Cluster) NodeOf(id model.ReplicaID) model.NodeID { return c.nodeOf[id] }

// TemplateOf returns the template of a replica's pod.
func (c *Cluster) TemplateOf(id model.ReplicaID) *model.Template {
	if c.Replaced(id) {
		return c.Model.Replicas[id].Next
	}
	return c.Model.Replicas[id].Current
}

// Replaced reports whether a replica's pod is one that was created in the rehearsal.
func (c *Cluster) Replaced(id model.ReplicaID) bool { return c.replaced.Has(id) }

// VolumesOf returns the volume claims of a replica's pod.
func (c *Cluster) VolumesOf(id model.ReplicaID) []*model.VolumeClaim { return c.pod(id).volumes() }

// Marked reports whether a drainer's cordon or taint is on a node.
func (c *Cluster) Marked(node model.NodeID) bool {
	return slices.ContainsFunc(c.Unmarked, func(nodes snapshot.NodeSet) bool { return !nodes.Has(int(node)) })
}

// PodsOn yields the replicas that are bound to a node. The one that is yielded may be unbound meanwhile.
func (c *Cluster) PodsOn(node model.NodeID) iter.Seq[model.ReplicaID] {
	return c.podsOn.on(node)
}

func (c *Cluster) pod(id model.ReplicaID) pod {
	p := pod{id: id, template: c.TemplateOf(id)}
	if claims := c.Model.Replicas[id].Claims; claims != nil {
		if p.claims = &claims.Current; c.Replaced(id) {
			p.claims = &claims.Next
		}
	}
	return p
}

func (p pod) volumes() []*model.VolumeClaim {
	if p.claims == nil {
		return nil
	}
	return p.claims.Volumes
}

func (p pod) devices() []*model.DeviceClaim {
	if p.claims == nil {
		return nil
	}
	return p.claims.Devices
}

func (c *Cluster) link(id model.ReplicaID, node model.NodeID) {
	c.podsOn.add(id, node)
	c.nodeOf[id] = node
}

func (c *Cluster) unlink(id model.ReplicaID) {
	c.podsOn.remove(id, c.nodeOf[id])
	c.nodeOf[id] = model.None
}
