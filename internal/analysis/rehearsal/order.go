package rehearsal

import (
	"cmp"
	"slices"
	"time"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/sim"
)

const (
	// smallPool is the size up to which maxOrders covers every order of a pool's nodes.
	smallPool = 4
	maxOrders = 24
	minOrders = 2
	// orderEffort is about how many pods all the seeded orders of one rehearsal move between them.
	orderEffort = 20_000
)

// order is all that drainers and the scheduler are free to choose in one rehearsal.
type order struct {
	// seed decides the order of the nodes, the races between evictions, the scheduler's ties and how soon pods stop.
	seed uint64
	// first holds the nodes that some pools begin with.
	first map[*model.Pool][]model.NodeID
	// given names the nodes in their order, in place of the seed. Those that it leaves out go last.
	given []string
}

func (c *cluster) seededOrders() []order {
	orders := make([]order, min(max(orderEffort/(len(c.model.Snapshot.Pods)+len(c.model.Snapshot.Nodes)+1), minOrders), maxOrders))
	for i := range orders {
		orders[i].seed = uint64(i)
	}
	return orders
}

func (c *cluster) options(o order) sim.Options {
	options := sim.Options{Timing: c.timing, Races: o.seed, Ties: o.seed}
	// Many pods stop at once, and a StatefulSet's replacement then meets other pods that are still starting. Two seeds
	// in five play that, and five shares no factor with the choices of a small pool's order.
	if turn := o.seed % 5; turn == 2 || turn == 4 {
		options.Timing.PodStop = time.Second
	}
	return options
}

// briefOptions are for the rolls that follow the seeded orders, and only add to what those have shown.
func (c *cluster) briefOptions(o order) sim.Options {
	options := c.options(o)
	options.Brief = true
	return options
}

// arrange puts some of a pool's nodes in order. Seed 0 is name order, and a small pool goes through all its
// permutations. A larger one is sorted by a hash of each name, so that a node that comes or goes leaves the order of
// the others, and the verdict, alone.
func (o order) arrange(m *model.Model, pool *model.Pool, nodes []model.NodeID) []model.NodeID {
	nodes = slices.Clone(nodes)
	switch {
	case o.given != nil:
		sortBy(nodes, func(node model.NodeID) uint { return uint(slices.Index(o.given, m.Nodes[node].Source.Name)) })
		return nodes
	case len(nodes) <= smallPool:
		for i, rest := 0, int(o.seed); i < len(nodes); i++ {
			choices := len(nodes) - i
			chosen := i + rest%choices
			nodes[i], nodes[chosen], rest = nodes[chosen], nodes[i], rest/choices
		}
	case o.seed > 0:
		sortBy(nodes, func(node model.NodeID) uint64 { return m.Nodes[node].Hash.Draw(o.seed) })
	}
	return inBatches(m, pool, o.first[pool], nodes)
}

// inBatches returns nodes with some of them first, as far as the drains under way and the platform's own order allow.
func inBatches(m *model.Model, pool *model.Pool, first, nodes []model.NodeID) []model.NodeID {
	arranged := append(make([]model.NodeID, 0, len(nodes)), first...)
	for _, node := range nodes {
		if !slices.Contains(first, node) {
			arranged = append(arranged, node)
		}
	}
	batch := func(node model.NodeID) int {
		if m.Nodes[node].Progress == model.Draining {
			return -1
		}
		return pool.Batch[m.Nodes[node].Like]
	}
	if !slices.IsSortedFunc(arranged, func(a, b model.NodeID) int { return batch(a) - batch(b) }) {
		sortBy(arranged, batch)
	}
	return arranged
}

// sortBy is stable, and works each key out once.
func sortBy[T any, K cmp.Ordered](items []T, key func(T) K) {
	type keyed struct {
		key   K
		place int
		item  T
	}
	all := make([]keyed, len(items))
	for i, item := range items {
		all[i] = keyed{key(item), i, item}
	}
	slices.SortFunc(all, func(a, b keyed) int { return cmp.Or(cmp.Compare(a.key, b.key), a.place-b.place) })
	for i := range all {
		items[i] = all[i].item
	}
}

// plan says how a stage is rolled in an order, with the settings that its pools have.
func (o order) plan(m *model.Model, stage model.Stage) []sim.PoolRoll {
	rolls := make([]sim.PoolRoll, len(stage))
	for i, pool := range stage {
		rolls[i] = sim.PoolRoll{Pool: pool, Settings: pool.Settings, Order: o.arrange(m, pool, pool.ToRoll)}
	}
	return rolls
}
