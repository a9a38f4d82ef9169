package scheduler

import (
	"math"
	"slices"

	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/reuse"
)

const (
	// exhaustivePairs is the number of (pod, eligible node) pairs up to which every node that fits is scored.
	exhaustivePairs = 400_000
	// allNodesScored is the cluster size up to which the real scheduler scores every node. Above it, the real one samples
	// too, so the bound here drops to a tenth of exhaustivePairs.
	allNodesScored = 100
	// Beyond that, some of the newest nodes are scored, which are the emptiest, and some others. That changes only
	// which node wins: the search goes on for as long as none fits.
	sampledNewest = 3
	sampledOthers = 4
	// staleAfter is the number of node changes after which it pays to cache that a new pod fits nowhere.
	staleAfter = 64
)

func needsSampling(m *model.Model) bool {
	eligible := make([]int, len(m.Placements))
	for i, placement := range m.Placements {
		for node := range placement.Selected.And(placement.Tolerated).All() {
			if m.Real(model.NodeID(node)) {
				eligible[i]++
			}
		}
	}
	pairs := 0
	for _, t := range m.Templates {
		if t.Placement != nil && !t.PerNode {
			nodes := eligible[t.Placement.ID]
			if nodes > allNodesScored {
				nodes *= 10
			}
			pairs += len(t.Replicas) * nodes
		}
	}
	return pairs > exhaustivePairs
}

// search is what spares the scheduler a look at every node for every pod.
type search struct {
	// freed lists the nodes that have lost a pod or have opened, in order. A pod that found no node need look only at
	// those listed since. No pod has seen the entries from unseen on.
	freed  []model.NodeID
	unseen int
	// newest are the nodes that opened last.
	newest     []model.NodeID
	placements []placementSearch

	feasible []model.NodeID
	scores   []int64
}

// placementSearch is shared by the pods that accept the same nodes.
type placementSearch struct {
	// next is where the last sample ended, and nextNewest the same among the newest nodes.
	next       model.NodeID
	nextNewest int
	// tooLarge is a pod for which no node had room, when search.freed had the length tooLargeAt.
	tooLarge   *model.Size
	tooLargeAt int
}

func (s *search) noteRoom(node model.NodeID) {
	if !slices.Contains(s.freed[max(s.unseen, len(s.freed)-nodepool.MaxParallelism):], node) {
		s.freed = append(s.freed, node)
	}
}

// Attempt is what the scheduler remembers of a pod that found no node. The zero value is for a pod not yet tried.
type Attempt struct {
	tried bool
	// seen is the length of search.freed then.
	seen int
	// clusterWide means that a clusterWideFilter turned a node down, at that version.
	clusterWide bool
	version     uint64
}

// Tried reports whether the scheduler has looked at the pod.
func (a *Attempt) Tried() bool { return a.tried }

// Schedule returns the best node for a pending pod, and the pods that must be preempted there. It returns None if
// there is none. It binds nothing.
func (s *Scheduler) Schedule(id model.ReplicaID, attempt *Attempt) (node model.NodeID, victims []model.ReplicaID) {
	s.work++
	if attempt.tried && !attempt.clusterWide && attempt.seen == len(s.search.freed) {
		return model.None, nil
	}
	p := s.Cluster.pod(id)
	s.search.unseen = len(s.search.freed)
	everywhere := !attempt.tried || attempt.clusterWide && attempt.version != s.version(p)
	freed := s.search.freed[attempt.seen:]
	attempt.tried, attempt.seen = true, len(s.search.freed)
	if !everywhere && !slices.ContainsFunc(freed, func(node model.NodeID) bool { return s.accepts(p, node) }) {
		return model.None, nil
	}

	if s.startCycle(p); s.cycle.refusal != nil {
		return model.None, nil
	}
	if everywhere {
		s.findFeasible()
	} else {
		s.findFeasibleAmong(freed)
	}
	if len(s.search.feasible) > 0 {
		return s.best(s.search.feasible), nil
	}
	if s.points.preemption != nil {
		if everywhere {
			freed = nil
		}
		if chosen := s.points.preemption.postFilter(s, freed); chosen != nil {
			return chosen.node, chosen.victims
		}
	}
	if attempt.clusterWide = s.cycle.refusedClusterWide || attempt.clusterWide && !everywhere; attempt.clusterWide {
		attempt.version = s.version(p)
	}
	return model.None, nil
}

func (s *Scheduler) version(p pod) uint64 {
	var version uint64
	for _, plugin := range s.points.clusterWide {
		version += plugin.version(s.Cluster, p)
	}
	return version
}

// accepts is a quick test that rules out most of the nodes that a drain frees, as those are cordoned.
func (s *Scheduler) accepts(p pod, node model.NodeID) bool {
	s.work++
	if home := s.Cluster.Model.Replicas[p.id].Home; home != model.None {
		return node == home
	}
	placement := p.template.Placement
	for taint, unmarked := range s.Cluster.Unmarked {
		if !unmarked.Has(int(node)) && !placement.ToleratesMark[taint] {
			return false
		}
	}
	return placement.Selected.Has(int(node)) && placement.Tolerated.Has(int(node))
}

func (s *Scheduler) findFeasibleAmong(nodes []model.NodeID) {
	s.search.feasible = s.search.feasible[:0]
	for _, node := range nodes {
		s.try(node)
	}
}

func (s *Scheduler) try(node model.NodeID) {
	if s.cycle.candidate(node) && !slices.Contains(s.search.feasible, node) && s.filter(node) == fits {
		s.search.feasible = append(s.search.feasible, node)
	}
}

// findFeasible finds the nodes that fit the cycle's pod: all of them or, in a sampled cluster, a few.
func (s *Scheduler) findFeasible() {
	p := s.cycle.pod
	shared, requests := &s.search.placements[p.template.Placement.ID], &p.template.Size
	if !s.sampled || s.cycle.only != model.None {
		s.scan(0, math.MaxInt)
		return
	}
	freed := s.search.freed[shared.tooLargeAt:]
	known := shared.tooLarge != nil && requests.CPU >= shared.tooLarge.CPU && requests.Memory >= shared.tooLarge.Memory
	if known && len(freed) < staleAfter {
		s.findFeasibleAmong(freed)
		return
	}
	shared.next = s.scan(shared.next, sampledOthers)
	if len(s.search.feasible) == 0 {
		if p.claims == nil && !s.cycle.refusedBesidesRoom {
			shared.tooLarge, shared.tooLargeAt = requests, len(s.search.freed)
		}
		return
	}
	for range min(sampledNewest, len(s.search.newest)) {
		shared.nextNewest = (shared.nextNewest + 1) % len(s.search.newest)
		s.try(s.search.newest[shared.nextNewest])
	}
}

// scan goes round the candidates until it has looked at enough and one fits. It returns where it stopped.
func (s *Scheduler) scan(from model.NodeID, enough int) model.NodeID {
	s.search.feasible = s.search.feasible[:0]
	for node := range s.cycle.allCandidates(from) {
		if enough--; enough < 0 && len(s.search.feasible) > 0 {
			return node
		}
		if s.filter(node) == fits {
			s.search.feasible = append(s.search.feasible, node)
		}
	}
	return from
}

// best returns the node with the highest score. Where the scheduler breaks a tie at random, a hash does.
func (s *Scheduler) best(nodes []model.NodeID) model.NodeID {
	if len(nodes) == 1 {
		return nodes[0]
	}
	scores, best := s.score(nodes), 0
	for i := 1; i < len(nodes); i++ {
		if scores[i] > scores[best] || scores[i] == scores[best] && s.luck(nodes[i]) > s.luck(nodes[best]) {
			best = i
		}
	}
	return nodes[best]
}

func (s *Scheduler) score(nodes []model.NodeID) []int64 {
	s.search.scores = reuse.Zeroed(s.search.scores, len(nodes))
	for _, plugin := range s.points.scores {
		plugin.score(&s.cycle, nodes, s.search.scores)
	}
	s.work += int64(2 * len(nodes))
	return s.search.scores
}

// luck is the same for one seed, pod and node, whatever else has happened.
func (s *Scheduler) luck(node model.NodeID) uint64 {
	return s.Cluster.hashes[node].Draw(s.options.Seed<<32 + uint64(s.Cluster.Model.Replicas[s.cycle.pod.id].Hash))
}
