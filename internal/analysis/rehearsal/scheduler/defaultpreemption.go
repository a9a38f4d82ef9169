package scheduler

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
)

// minCandidateNodes is how many nodes with victims are compared. The scheduler too stops there, in all but the
// largest clusters, and also begins at a random node.
const minCandidateNodes = 100

// defaultPreemption is DefaultPreemption.
type defaultPreemption struct {
	// lowest is the lowest priority of any pod, and usual the commonest.
	lowest, usual int32
	// belowUsual counts each node's pods of a lower priority than that. Without one, an ordinary pod has no victim there.
	belowUsual []int32
}

// preemption is a node on which a pod fits once some pods of lower priority are deleted.
type preemption struct {
	node    model.NodeID
	victims []model.ReplicaID
	cost    preemptionCost
}

// preemptionCost is compared in the order of its fields.
type preemptionCost struct {
	brokenPDBs      int
	highestPriority int32
	sumOfPriorities int64
	victims         int
	// seniority is how long the most important victim has run.
	seniority int64
	luck      uint64
}

func (c *preemptionCost) below(other *preemptionCost) bool {
	return cmp.Or(cmp.Compare(c.brokenPDBs, other.brokenPDBs), cmp.Compare(c.highestPriority, other.highestPriority),
		cmp.Compare(c.sumOfPriorities, other.sumOfPriorities), cmp.Compare(c.victims, other.victims),
		cmp.Compare(c.seniority, other.seniority), cmp.Compare(c.luck, other.luck)) < 0
}

func newDefaultPreemption(m *model.Model) plugin {
	pods := map[int32]int{}
	for _, t := range m.Templates {
		pods[t.Priority] += len(t.Replicas)
	}
	if len(pods) < 2 {
		return nil
	}
	priorities := slices.Sorted(maps.Keys(pods))
	usual := slices.MaxFunc(priorities, func(a, b int32) int { return cmp.Compare(pods[a], pods[b]) })
	return &defaultPreemption{lowest: priorities[0], usual: max(usual, 0), belowUsual: make([]int32, len(m.Nodes))}
}

func (d *defaultPreemption) fork() plugin {
	return &defaultPreemption{lowest: d.lowest, usual: d.usual, belowUsual: slices.Clone(d.belowUsual)}
}

func (d *defaultPreemption) count(_ *Cluster, p pod, node model.NodeID, sign int32) {
	if p.template.Priority < d.usual {
		d.belowUsual[node] += sign
	}
}

// postFilter returns the cheapest preemption for the cycle's pod, or nil. It looks at some nodes, or at all for nil.
func (d *defaultPreemption) postFilter(s *Scheduler, among []model.NodeID) *preemption {
	t := s.cycle.pod.template
	if t.Spec.NeverPreempts || t.Priority <= d.lowest || t.SkipsScheduler {
		return nil
	}
	nodes := slices.Values(among)
	if among == nil {
		nodes = s.cycle.allCandidates(model.NodeID(s.luck(0) % uint64(len(s.Cluster.Model.Nodes))))
	}
	var best *preemption
	found := 0
	for node := range nodes {
		if t.Priority <= d.usual && d.belowUsual[node] == 0 || !s.cycle.candidate(node) {
			continue
		}
		option := selectVictims(s, node)
		if option == nil {
			continue
		}
		if best == nil || option.cost.below(&best.cost) {
			best = option
		}
		if found++; found >= minCandidateNodes && best.cost.brokenPDBs == 0 {
			break
		}
	}
	return best
}

// selectVictims takes all lower pods off a node, then puts back those that it can: first those whose PDB would break,
// and the more important before the less. It leaves the node as it was.
func selectVictims(s *Scheduler, node model.NodeID) *preemption {
	cluster, priority := s.Cluster, s.cycle.pod.template.Priority
	var lower []pod
	for id := range cluster.PodsOn(node) {
		if p := cluster.pod(id); p.template.Priority < priority && !cluster.Model.Replicas[id].Pod.Mirror && !p.template.Terminating {
			lower = append(lower, p)
		}
	}
	if s.work += int64(len(lower)); len(lower) == 0 {
		return nil
	}
	// Only the filters that look beyond the node keep anything from preFilter.
	stale := slices.ContainsFunc(s.cycle.filters, func(f activeFilter) bool { return f.clusterWide })
	fitsNow := func() bool {
		if stale {
			s.preFilter()
		}
		return s.filter(node) == fits
	}
	for _, p := range lower {
		s.remove(p, node)
	}
	var option *preemption
	victims := lower
	if fitsNow() {
		option, victims = reprieve(s, node, lower, fitsNow)
	}
	for _, p := range victims {
		s.add(p, node)
	}
	return option
}

func reprieve(s *Scheduler, node model.NodeID, lower []pod, fitsNow func() bool) (option *preemption, victims []pod) {
	byImportance := func(a, b pod) int {
		return cmp.Or(cmp.Compare(b.template.Priority, a.template.Priority), cmp.Compare(s.seniority(b.id), s.seniority(a.id)), cmp.Compare(a.id, b.id))
	}
	slices.SortFunc(lower, byImportance)
	protected, others := splitByPDB(s, lower)
	option = &preemption{node: node}
	for i, p := range slices.Concat(protected, others) {
		if s.add(p, node); fitsNow() {
			continue
		}
		s.remove(p, node)
		victims, option.victims = append(victims, p), append(option.victims, p.id)
		if i < len(protected) {
			option.cost.brokenPDBs++
		}
		// The offset makes each victim add to the sum, whatever the sign of its priority.
		option.cost.sumOfPriorities += int64(p.template.Priority) + 1<<31
	}
	if len(victims) > 0 {
		foremost := slices.MinFunc(victims, byImportance)
		option.cost.highestPriority, option.cost.seniority = foremost.template.Priority, s.seniority(foremost.id)
	}
	option.cost.victims, option.cost.luck = len(victims), s.luck(node)
	return option, victims
}

func splitByPDB(s *Scheduler, pods []pod) (protected, others []pod) {
	deleted := map[*model.PDB]int32{}
	for _, p := range pods {
		if s.options.BreaksPDB != nil && s.options.BreaksPDB(p.template, deleted) {
			protected = append(protected, p)
		} else {
			others = append(others, p)
		}
	}
	return protected, others
}

// seniority is higher for a pod that has run for longer. Start times are in seconds, so which of the pods that are bound
// together has the earliest is a race.
func (s *Scheduler) seniority(id model.ReplicaID) int64 {
	replica := &s.Cluster.Model.Replicas[id]
	if at := s.Cluster.boundAt[id]; at > 0 {
		return -int64(at)<<16 + int64(uint16(replica.Hash.Draw(s.options.Seed)))
	}
	return math.MaxInt64/2 - int64(replica.Pod.Created)
}
