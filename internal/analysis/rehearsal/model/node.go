package model

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/admission"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// Node is a real node, the successor of one, or a spare.
type Node struct {
	Source *snapshot.Node
	// Pool is never nil. That of a virtual node is empty, and is not among Model.Pools.
	Pool *Pool
	Hash Hash
	// Like is the real node that this one is, or was modelled on.
	Like      NodeID
	Successor NodeID
	Progress  Progress
	// Daemons are the replicas that start with a node that is not real.
	Daemons []ReplicaID
	// Mark is the drainer's cordon or taint, and Register the joining of a node that is not real.
	Mark, Register *Step
	// Dead is set on a node whose kubelet is gone, so that no pod on it ever ends.
	Dead *Cause
	// Finished holds the node's finished pods that count against a quota. A drain deletes them.
	Finished []FinishedPod
}

// FinishedPod is what a pod that has ended still takes.
type FinishedPod struct {
	Namespace string
	Charges   []admission.Charge
}

// Pool is a node pool with its nodes.
type Pool struct {
	Settings *nodepool.Pool
	// Nodes are all of its real nodes, and ToRoll those that a roll under way has not finished.
	Nodes, ToRoll []NodeID
	// Batch holds the place of each real node's batch in the drainer's order. It is nil if there is only one.
	Batch map[NodeID]int
	// Taint is the drainer's, as an index in Model.DrainTaints.
	Taint  int
	Shapes []Shape
	// Growth is how many of the spares an autoscaler may add.
	Growth int
	// Treatments has an entry for each template.
	Treatments []Treatment
}

// Shape is the nodes of a pool that are alike, with some more like them that do not exist yet.
type Shape struct {
	Like NodeID
	// Extra is for the advice to add a node, and Spares are for an autoscaler.
	Extra  NodeID
	Spares []NodeID
}

const (
	maxShapes = 12
	// maxGrowth is twice the largest parallelism: no roll is short of more nodes than that.
	maxGrowth = 2 * nodepool.MaxParallelism
	// madeToMeasure multiplies a spare's CPU and memory where the system sizes each node to its pods.
	madeToMeasure = 8
)

// Real reports whether a node is in the snapshot.
func (m *Model) Real(node NodeID) bool { return int(node) < len(m.Snapshot.Nodes) }

// NodeNamed returns a real node, or None.
func (m *Model) NodeNamed(name string) NodeID {
	if i, found := slices.BinarySearchFunc(m.Snapshot.Nodes, name, func(node *snapshot.Node, name string) int { return cmp.Compare(node.Name, name) }); found {
		return NodeID(i)
	}
	return None
}

// Impaired reports whether something other than a drainer's mark keeps pods off a real node now.
func (m *Model) Impaired(node NodeID) bool {
	source := m.Nodes[node].Source
	return !source.Ready || slices.ContainsFunc(source.Taints, func(taint corev1.Taint) bool {
		return source.Transient(taint) && taint.Effect != corev1.TaintEffectPreferNoSchedule &&
			!slices.ContainsFunc(m.DrainTaints, func(mark corev1.Taint) bool { return mark.Key == taint.Key })
	})
}

func (b *builder) addNodes() {
	m, progress := b.m, NodeProgress.Of(b.in)
	m.DrainTaints = []corev1.Taint{nodepool.CordonTaint}
	m.Nodes = make([]Node, 0, 2*len(m.Snapshot.Nodes)+16*len(b.in.Plan().Pools))
	b.nodeIDs = make(map[string]NodeID, len(m.Snapshot.Nodes))
	notRolled := &Pool{Settings: &nodepool.Pool{}}
	for i, source := range m.Snapshot.Nodes {
		b.nodeIDs[source.Name] = NodeID(i)
		m.Nodes = append(m.Nodes, Node{
			Source: source, Pool: notRolled, Hash: hashOf(source.Name), Like: NodeID(i), Successor: None, Progress: progress[source],
			Mark: b.stepOf(b.chain.Cordon(source)), Dead: b.deathOf(source),
		})
	}
	for _, settings := range b.in.Plan().Pools {
		m.Pools = append(m.Pools, b.newPool(settings))
	}
	all := make([]*snapshot.Node, len(m.Nodes))
	for i := range m.Nodes {
		all[i] = m.Nodes[i].Source
	}
	m.NodeIndex = snapshot.NewNodeIndex(all)
}

func (b *builder) newPool(settings *nodepool.Pool) *Pool {
	m := b.m
	pool := &Pool{Settings: settings, Growth: min(settings.Growth, maxGrowth), Taint: b.drainTaint(settings.Drainer.Taint())}
	for _, source := range settings.Nodes {
		id := b.nodeIDs[source.Name]
		m.Nodes[id].Pool, pool.Nodes = pool, append(pool.Nodes, id)
		if progress := m.Nodes[id].Progress; progress == NotStarted || progress == Draining {
			pool.ToRoll = append(pool.ToRoll, id)
		}
	}
	if batches := settings.Drainer.Order(slices.Clone(settings.Nodes)); len(batches) > 1 {
		pool.Batch = map[NodeID]int{}
		for i, batch := range batches {
			for _, source := range batch {
				pool.Batch[b.nodeIDs[source.Name]] = i
			}
		}
	}
	if settings.Replaces() && len(pool.ToRoll) < len(pool.Nodes) {
		// Half-way through a roll, a node that is gone has a successor on its way that no object shows yet.
		pool.Growth = max(pool.Growth, settings.Parallelism)
	}
	template := b.nodeTemplateOf(pool)
	for _, id := range pool.Nodes {
		b.addSuccessor(template, id)
	}
	b.addShapes(template, pool)
	return pool
}

func (b *builder) drainTaint(taint corev1.Taint) int {
	i := slices.IndexFunc(b.m.DrainTaints, func(known corev1.Taint) bool { return known.Key == taint.Key })
	if i < 0 {
		i, b.m.DrainTaints = len(b.m.DrainTaints), append(b.m.DrainTaints, taint)
	}
	return i
}

func (b *builder) addSuccessor(template *nodeTemplate, id NodeID) {
	successor := b.addNewNode(template, b.m.Nodes[id].Like, "successor of "+b.m.Nodes[id].Source.Name)
	b.m.Nodes[id].Successor = successor
}

func (b *builder) addNewNode(template *nodeTemplate, like NodeID, name string) NodeID {
	original := b.m.Nodes[like]
	b.m.Nodes = append(b.m.Nodes, Node{
		Source: template.newNode(original.Source, name), Pool: original.Pool, Hash: hashOf(name), Like: like, Successor: None,
		Mark: original.Mark, Register: b.stepOf(b.chain.Registration(original.Source)),
	})
	return NodeID(len(b.m.Nodes) - 1)
}

func (b *builder) addShapes(template *nodeTemplate, pool *Pool) {
	for _, alike := range b.groupByShape(pool) {
		like := alike[0]
		name := func(n int) string { return fmt.Sprintf("new node %d like %s", n, b.m.Nodes[like].Source.Name) }
		shape := Shape{Like: like, Extra: b.addNewNode(template, like, name(1))}
		b.addSuccessor(template, shape.Extra)
		// All the nodes that an autoscaler adds may be needed in one zone.
		for n := range min(pool.Growth, max(2*len(alike), maxShapes)) {
			spare := b.addNewNode(template, like, name(n+2))
			if made := b.m.Nodes[spare].Source; pool.Settings.MakesNodes {
				made.Allocatable.CPU *= madeToMeasure
				made.Allocatable.Memory *= madeToMeasure
			}
			shape.Spares = append(shape.Spares, spare)
		}
		pool.Shapes = append(pool.Shapes, shape)
	}
}

// groupByShape returns the largest groups of nodes whose successors have the same labels, CPU and number of taints.
func (b *builder) groupByShape(pool *Pool) [][]NodeID {
	type shape struct {
		labels snapshot.Labels
		cpu    int64
		taints int
	}
	var groups [][]NodeID
	known := map[shape]int{}
	for _, id := range pool.Nodes {
		successor := b.m.Nodes[b.m.Nodes[id].Successor].Source
		shared := maps.Clone(successor.Labels)
		maps.DeleteFunc(shared, func(_, value string) bool { return value == successor.Name })
		key := shape{snapshot.NewLabels(shared), successor.Allocatable.CPU, len(successor.Taints)}
		if _, found := known[key]; !found {
			known[key], groups = len(groups), append(groups, nil)
		}
		groups[known[key]] = append(groups[known[key]], id)
	}
	slices.SortStableFunc(groups, func(x, y []NodeID) int { return cmp.Compare(len(y), len(x)) })
	return groups[:min(len(groups), maxShapes)]
}
