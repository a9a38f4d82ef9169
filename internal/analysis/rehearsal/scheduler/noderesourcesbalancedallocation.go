package scheduler

import (
	"math"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
)

// nodeResourcesBalancedAllocation is NodeResourcesBalancedAllocation. It reads the loads that NodeResourcesFit counts.
type nodeResourcesBalancedAllocation struct{}

// skipsBestEffortFrom is the release from which a pod that requests nothing gets no score here.
const skipsBestEffortFrom = 33

func (n nodeResourcesBalancedAllocation) fork() plugin { return n }

func (nodeResourcesBalancedAllocation) score(c *cycle, nodes []model.NodeID, scores []int64) {
	share := func(requested, capacity int64) float64 { return min(float64(requested)/float64(capacity), 1) }
	requests := &c.pod.template.Size
	if requests.CPU == 0 && requests.Memory == 0 && c.cluster.Model.Target >= skipsBestEffortFrom {
		return
	}
	for i, node := range nodes {
		if load := &c.loads[node]; load.cpu > 0 && load.memory > 0 {
			deviation := math.Abs(share(load.usedCPU+requests.CPU, load.cpu)-share(load.usedMemory+requests.Memory, load.memory)) / 2
			scores[i] += int64((1 - deviation) * maxScore)
		}
	}
}
