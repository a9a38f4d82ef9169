package scheduler

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/reuse"
)

const (
	outOfPodSlots reason = "out of pod slots"
	shortOfCPU    reason = "short of CPU"
	shortOfMemory reason = "short of memory"
)

// nodeResourcesFit is NodeResourcesFit, with the LeastAllocated strategy.
type nodeResourcesFit struct {
	// others numbers the resources besides CPU and memory that some pod requests.
	others *otherResources

	nodes []nodeResources
	// freeOthers has a row of those resources for each node.
	freeOthers []int64
}

// nodeResources keeps a node's size beside its load, which saves a pointer chase in the hottest loop.
type nodeResources struct {
	cpu, memory             int64
	usedCPU, usedMemory     int64
	scoredCPU, scoredMemory int64
	freeSlots               int32
}

type otherResources struct {
	shortOf []reason
	// requests holds each template's.
	requests [][]otherRequest
}

type otherRequest struct {
	index  int
	amount int64
}

func newNodeResourcesFit(m *model.Model) plugin {
	others, indices := &otherResources{requests: make([][]otherRequest, len(m.Templates))}, map[corev1.ResourceName]int{}
	for _, t := range m.Templates {
		for _, amount := range t.Spec.Requests.Other {
			if _, known := indices[amount.Name]; !known {
				indices[amount.Name], others.shortOf = len(indices), append(others.shortOf, reason("short of "+amount.Name))
			}
			if amount.Value > 0 {
				others.requests[t.ID] = append(others.requests[t.ID], otherRequest{indices[amount.Name], amount.Value})
			}
		}
	}
	n := &nodeResourcesFit{others: others, nodes: make([]nodeResources, len(m.Nodes)), freeOthers: make([]int64, len(m.Nodes)*len(indices))}
	for i, node := range m.NodeIndex.Nodes {
		n.nodes[i] = nodeResources{cpu: node.Allocatable.CPU, memory: node.Allocatable.Memory, freeSlots: node.PodSlots}
		for _, amount := range node.Allocatable.Other {
			if index, requested := indices[amount.Name]; requested {
				n.freeOthers[i*len(indices)+index] = amount.Value
			}
		}
	}
	return n
}

func (n *nodeResourcesFit) fork() plugin {
	return &nodeResourcesFit{others: n.others, nodes: slices.Clone(n.nodes), freeOthers: slices.Clone(n.freeOthers)}
}

func (n *nodeResourcesFit) copyFrom(other plugin) {
	from, _ := other.(*nodeResourcesFit)
	n.nodes, n.freeOthers = reuse.Copied(n.nodes, from.nodes), reuse.Copied(n.freeOthers, from.freeOthers)
}

func (n *nodeResourcesFit) count(_ *Cluster, p pod, node model.NodeID, sign int32) {
	load, size, times := &n.nodes[node], &p.template.Size, int64(sign)
	load.usedCPU += times * size.CPU
	load.usedMemory += times * size.Memory
	load.scoredCPU += times * size.ScoredCPU
	load.scoredMemory += times * size.ScoredMemory
	load.freeSlots -= sign
	if p.template.HasOtherRequests {
		for _, request := range n.others.requests[p.template.ID] {
			n.freeOthers[int(node)*len(n.others.shortOf)+request.index] -= times * request.amount
		}
	}
}

func (n *nodeResourcesFit) preFilter(c *cycle) {
	c.loads = n.nodes
	c.use(n)
}

func (n *nodeResourcesFit) filter(c *cycle, node model.NodeID) reason {
	load, requests := &n.nodes[node], &c.pod.template.Size
	switch {
	case load.freeSlots <= 0:
		return outOfPodSlots
	case requests.CPU > 0 && requests.CPU > load.cpu-load.usedCPU:
		return shortOfCPU
	case requests.Memory > 0 && requests.Memory > load.memory-load.usedMemory:
		return shortOfMemory
	case !c.pod.template.HasOtherRequests:
		return fits
	}
	for _, request := range n.others.requests[c.pod.template.ID] {
		if request.amount > n.freeOthers[int(node)*len(n.others.shortOf)+request.index] {
			return n.others.shortOf[request.index]
		}
	}
	return fits
}

func (n *nodeResourcesFit) score(c *cycle, nodes []model.NodeID, scores []int64) {
	free := func(requested, capacity int64) int64 { return max(capacity-requested, 0) * maxScore / capacity }
	size := &c.pod.template.Size
	for i, node := range nodes {
		if load := &n.nodes[node]; load.cpu > 0 && load.memory > 0 {
			scores[i] += (free(load.scoredCPU+size.ContainerCPU, load.cpu) + free(load.scoredMemory+size.ContainerMemory, load.memory)) / 2
		}
	}
}
