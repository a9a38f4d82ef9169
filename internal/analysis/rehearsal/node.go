package rehearsal

import (
	"context"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/sim"
	"upgradereadiness.dev/operator/internal/releases/kubeversion"
)

// Drain rehearses the drain of one node alone, with ties and races going several ways, and with no advice. No node
// surges in for it. It returns nil if ctx ends, or if the node is in no pool.
func (r *Rehearsal) Drain(ctx context.Context, node string) *Roll {
	c := r.cluster(ctx)
	if c == nil || r.in.Plan().Of(node) == nil {
		return nil
	}
	id := c.model.NodeNamed(node)
	pool := c.model.Nodes[id].Pool
	settings := r.alone(pool.Settings, node)
	settled, orders := c.settled(ctx), c.seededOrders()
	results := make([]sim.Result, len(orders))
	sideBySide(len(orders), func(i int) {
		options := c.options(orders[i])
		options.Explain = true
		results[i] = c.forks.roll(ctx, settled, options, []sim.PoolRoll{{Pool: pool, Settings: settings, Order: []model.NodeID{id}}}, func(*sim.State) {})
	})
	if ctx.Err() != nil {
		return nil
	}
	s := newSummary(pool)
	for _, result := range results {
		s.add(result.Records[0], result.Work)
	}
	s.roll.AdviceCut = true
	return s.roll
}

// alone returns a pool's settings for one drain. The node comes back, as from a reboot, unless its pool replaces
// nodes and either the spec says so or the node is due for the upgrade.
func (r *Rehearsal) alone(pool *nodepool.Pool, node string) *nodepool.Pool {
	settings := *pool
	settings.Parallelism, settings.Cordon, settings.Strategy = 1, v1alpha1.CordonNodeByNode, v1alpha1.StrategyInPlace
	settings.SkipsDrain, settings.LeavesPodsRunning = false, false
	kubelet, _ := kubeversion.Parse(r.in.Snapshot.Node(node).KubeletVersion) // One that is not known is 0.
	if pool.Replaces() && (pool.Source == v1alpha1.SourceDeclared || kubelet < r.in.Target) {
		settings.Strategy = v1alpha1.StrategyRecreate
	}
	return &settings
}
