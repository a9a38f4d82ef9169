package scheduler

import (
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/reuse"
)

// Scheduler is a cluster with the plugins that judge it. It is not safe for concurrent use, but its forks are independent.
type Scheduler struct {
	Cluster *Cluster

	plugins []plugin
	points  extensionPoints
	// sampled marks a cluster with so many pods and nodes that only a few of the nodes that fit are scored.
	sampled bool

	options Options
	cycle   cycle
	search  search
	// work counts the nodes and pods that were looked at.
	work int64
}

// Options are what differs from one rehearsal of a cluster to the next.
type Options struct {
	// Seed decides ties.
	Seed uint64
	// HonorTaints acts as if every spread constraint had nodeTaintsPolicy: Honor.
	HonorTaints bool
	// BreaksPDB reports whether deleting one more pod would break a PDB of it, and adds it to the deleted ones. It may be nil.
	BreaksPDB func(t *model.Template, deleted map[*model.PDB]int32) bool
}

// extensionPoints sorts the plugins by what they do.
type extensionPoints struct {
	preFilters  []preFilterPlugin
	clusterWide []clusterWideFilter
	scores      []scorePlugin
	counters    []counterPlugin
	reserves    []reservePlugin
	preemption  *defaultPreemption
}

func pointsOf(plugins []plugin) extensionPoints {
	points := extensionPoints{
		preFilters: only[preFilterPlugin](plugins), clusterWide: only[clusterWideFilter](plugins), scores: only[scorePlugin](plugins),
		counters: only[counterPlugin](plugins), reserves: only[reservePlugin](plugins),
	}
	if found := only[*defaultPreemption](plugins); len(found) > 0 {
		points.preemption = found[0]
	}
	return points
}

func only[T any](plugins []plugin) []T {
	var found []T
	for _, p := range plugins {
		if typed, ok := p.(T); ok {
			found = append(found, typed)
		}
	}
	return found
}

// New returns the scheduler of a cluster as it is in the snapshot.
func New(m *model.Model) *Scheduler {
	s := &Scheduler{Cluster: newCluster(m), plugins: newPlugins(m), sampled: needsSampling(m)}
	s.points = pointsOf(s.plugins)
	for i := range m.Replicas {
		if node := m.Replicas[i].Node; node != model.None {
			s.Bind(model.ReplicaID(i), node)
		}
	}
	if s.points.preemption != nil {
		s.Cluster.boundAt = make([]uint32, len(m.Replicas))
	}
	s.Begin(Options{})
	return s
}

// ForkOver returns an independent copy, and reuses the memory of a spent fork if that is not nil. It only reads s.
func (s *Scheduler) ForkOver(spent *Scheduler) *Scheduler {
	forked := s.CheckpointOver(spent)
	lists := &forked.Cluster.podsOn
	if spent != nil {
		*lists = spent.Cluster.podsOn
	}
	if s.Cluster.podsOn.heads != nil {
		lists.copyFrom(&s.Cluster.podsOn)
	} else {
		lists.fill(len(s.Cluster.Model.Nodes), s.Cluster.nodeOf)
	}
	return forked
}

// CheckpointOver is ForkOver for a copy that is only to be forked. It leaves out the lists of each node's pods.
func (s *Scheduler) CheckpointOver(spent *Scheduler) *Scheduler {
	if spent == nil {
		spent = &Scheduler{Cluster: &Cluster{}, plugins: make([]plugin, len(s.plugins))}
	}
	forked := &Scheduler{Cluster: s.Cluster.forkOver(spent.Cluster), sampled: s.sampled, search: spent.search}
	for i, p := range s.plugins {
		if large, ok := spent.plugins[i].(largePlugin); ok {
			large.copyFrom(p)
			forked.plugins = append(forked.plugins, large)
		} else {
			forked.plugins = append(forked.plugins, p.fork())
		}
	}
	forked.points = pointsOf(forked.plugins)
	forked.Begin(Options{})
	return forked
}

// Begin starts a rehearsal. The Attempts of an earlier one no longer hold.
func (s *Scheduler) Begin(options Options) {
	s.options, s.search, s.work = options, search{freed: s.search.freed[:0], feasible: s.search.feasible, placements: reuse.Zeroed(s.search.placements, len(s.Cluster.Model.Placements))}, 0
	s.cycle = cycle{cluster: s.Cluster, honorTaints: options.HonorTaints, sampled: s.sampled}
}

// Work returns how many nodes and pods were looked at since Begin.
func (s *Scheduler) Work() int64 { return s.work }

// Replace gives an unbound replica a new pod, from its next template.
func (s *Scheduler) Replace(id model.ReplicaID) {
	s.Cluster.replaced.Add(id)
}

// Bind puts a replica's pod on a node.
func (s *Scheduler) Bind(id model.ReplicaID, node model.NodeID) {
	p := s.Cluster.pod(id)
	if p.claims != nil {
		for _, plugin := range s.points.reserves {
			plugin.reserve(s.Cluster, p, node)
		}
	}
	s.add(p, node)
	if s.noteMove(p); s.Cluster.boundAt != nil {
		s.Cluster.boundAt[id] = s.Cluster.removals + 1
	}
}

// Unbind takes a replica's pod off its node.
func (s *Scheduler) Unbind(id model.ReplicaID) {
	p, node := s.Cluster.pod(id), s.Cluster.NodeOf(id)
	s.remove(p, node)
	if p.claims != nil {
		for _, plugin := range s.points.reserves {
			plugin.unreserve(s.Cluster, p, node)
		}
	}
	s.noteMove(p)
	s.Cluster.removals++
	s.search.noteRoom(node)
}

func (s *Scheduler) noteMove(p pod) {
	s.Cluster.moves[p.template.ID]++
	s.Cluster.allMoves++
}

func (s *Scheduler) add(p pod, node model.NodeID) {
	for _, plugin := range s.points.counters {
		plugin.count(s.Cluster, p, node, 1)
	}
	s.Cluster.link(p.id, node)
}

func (s *Scheduler) remove(p pod, node model.NodeID) {
	s.Cluster.unlink(p.id)
	for _, plugin := range s.points.counters {
		plugin.count(s.Cluster, p, node, -1)
	}
}

// Register adds a node that is not ready yet.
func (s *Scheduler) Register(node model.NodeID) {
	s.Cluster.Present.Add(int(node))
	s.Cluster.nodeChanges++
	s.search.noteRoom(node)
}

// Open makes a node ready and takes a drainer's mark off it. It stays among the newest few, which are scored first.
func (s *Scheduler) Open(node model.NodeID, newest int) {
	s.Cluster.Ready.Add(int(node))
	for _, unmarked := range s.Cluster.Unmarked {
		unmarked.Add(int(node))
	}
	s.Register(node)
	s.search.newest = append(s.search.newest[max(len(s.search.newest)+1-newest, 0):], node)
}

// Mark puts one of Model.DrainTaints on a node.
func (s *Scheduler) Mark(node model.NodeID, taint int) {
	s.Cluster.Unmarked[taint].Remove(int(node))
	s.Cluster.nodeChanges++
}

// ShutDown takes a node out of service, for a restart or for good. Its pods stay bound.
func (s *Scheduler) ShutDown(node model.NodeID, forGood bool) {
	if s.Cluster.Ready.Remove(int(node)); forGood {
		s.Cluster.Present.Remove(int(node))
	}
	s.Cluster.nodeChanges++
}
