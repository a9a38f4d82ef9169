// Package scheduler places pods as kube-scheduler's default profile does. Each of its plugins is a file here, under
// the same name. A plugin owns what it counts, so that forking a Scheduler cannot forget a counter.
package scheduler

import (
	"slices"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
)

// newPlugins returns the plugins in the order in which the scheduler runs them. The constructor of a plugin that has
// nothing to do in a cluster returns nil.
func newPlugins(m *model.Model) []plugin {
	topology := newTopology(m)
	return slices.DeleteFunc([]plugin{
		nodeUnschedulable{},
		newNodeName(m),
		newTaintToleration(m),
		newNodeAffinity(m),
		newNodePorts(m),
		newNodeResourcesFit(m),
		newVolumeRestrictions(m),
		newNodeVolumeLimits(m),
		newVolumeBinding(m),
		newPodTopologySpread(topology),
		newInterPodAffinity(topology),
		newDynamicResources(m),
		nodeResourcesBalancedAllocation{},
		newDefaultPreemption(m),
	}, func(p plugin) bool { return p == nil })
}

// plugin is one rule. It also implements some of the interfaces below.
type plugin interface {
	// fork returns a plugin that shares nothing that changes with this one.
	fork() plugin
}

// largePlugin counts so much that it pays to reuse a spent fork's memory.
type largePlugin interface {
	plugin
	// copyFrom makes it a fork of another plugin of its type.
	copyFrom(other plugin)
}

type preFilterPlugin interface {
	// preFilter prepares for one pod. It may narrow the nodes, and may add the plugin's filter to the cycle.
	preFilter(c *cycle)
}

type filterPlugin interface {
	filter(c *cycle, node model.NodeID) reason
}

// clusterWideFilter is a filter whose answer for one node depends on the pods of others.
type clusterWideFilter interface {
	filterPlugin
	// version changes whenever the answer for a pod may have changed on a node that itself has not.
	version(cluster *Cluster, p pod) uint64
}

type scorePlugin interface {
	// score adds the plugin's weighted score for each node.
	score(c *cycle, nodes []model.NodeID, scores []int64)
}

// counterPlugin counts the pods of nodes. It also hears of the moves that preemption only tries.
type counterPlugin interface {
	// count is called with +1 before a pod is on a node, and with -1 once it is off.
	count(cluster *Cluster, p pod, node model.NodeID, sign int32)
}

// reservePlugin hands things out to pods. It hears only of real moves, so preemption frees nothing of it.
type reservePlugin interface {
	reserve(cluster *Cluster, p pod, node model.NodeID)
	unreserve(cluster *Cluster, p pod, node model.NodeID)
}

// reason says why some nodes cannot take a pod, as in "2 short of CPU". It is empty for a node that can.
type reason string

const fits reason = ""

// maxScore is the most that a plugin gives a node, before its weight.
const maxScore = 100

// addNormalized adds raw scores, scaled so that the highest gives the full weight, which may be negative.
func addNormalized(scores, raw []int64, weight int64) {
	if highest := slices.Max(raw); highest > 0 {
		for i, value := range raw {
			scores[i] += weight * (maxScore * value / highest)
		}
	}
}
