package scheduler

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
)

// Feasible returns the nodes that fit a pending pod, up to a limit. The result holds until the next question.
func (s *Scheduler) Feasible(id model.ReplicaID, limit int) []model.NodeID {
	s.startCycle(s.Cluster.pod(id))
	return s.feasible(limit)
}

func (s *Scheduler) feasible(limit int) []model.NodeID {
	if s.cycle.refusal != nil {
		return nil
	}
	nodes := s.search.feasible[:0]
	for node := range s.cycle.allCandidates(0) {
		if len(nodes) == limit {
			break
		}
		if s.filter(node) == fits {
			nodes = append(nodes, node)
		}
	}
	s.search.feasible = nodes
	return nodes
}

// Ranked returns all the nodes that fit a pending pod, and those of them that score best.
func (s *Scheduler) Ranked(id model.ReplicaID) (feasible, best []model.NodeID) {
	if feasible = s.Feasible(id, math.MaxInt); len(feasible) == 0 {
		return nil, nil
	}
	scores := s.score(feasible)
	highest := slices.Max(scores)
	for i, node := range feasible {
		if scores[i] == highest {
			best = append(best, node)
		}
	}
	return feasible, best
}

// FeasibleForNext is Feasible for the replacement of a running pod, as if its node had been cordoned and the pod
// evicted. With anywhere, the rules about where other pods are do not count.
func (s *Scheduler) FeasibleForNext(id model.ReplicaID, limit int, anywhere bool) []model.NodeID {
	c := s.Cluster
	present, replaced, host := c.pod(id), c.Replaced(id), c.NodeOf(id)
	unmarked := c.Unmarked[0].Has(int(host))
	s.remove(present, host)
	s.Replace(id)
	c.Unmarked[0].Remove(int(host))
	if s.startCycle(c.pod(id)); anywhere {
		s.cycle.filters = slices.DeleteFunc(s.cycle.filters, func(f activeFilter) bool { return f.clusterWide })
	}
	nodes := s.feasible(limit)
	if unmarked {
		c.Unmarked[0].Add(int(host))
	}
	if !replaced {
		c.replaced.Remove(id)
	}
	s.add(present, host)
	return nodes
}

// FitsOnNew reports whether a pending pod would fit on a node that does not exist yet, beside that node's daemons.
func (s *Scheduler) FitsOnNew(id model.ReplicaID, node model.NodeID) bool {
	c, p := s.Cluster, s.Cluster.pod(id)
	if !s.accepts(p, node) {
		return false
	}
	c.Present.Add(int(node))
	c.Ready.Add(int(node))
	for _, daemon := range c.Model.Nodes[node].Daemons {
		s.add(c.pod(daemon), node)
	}
	s.startCycle(p)
	feasible := s.cycle.refusal == nil && s.cycle.candidate(node) && s.filter(node) == fits
	for _, daemon := range c.Model.Nodes[node].Daemons {
		s.remove(c.pod(daemon), node)
	}
	c.Present.Remove(int(node))
	c.Ready.Remove(int(node))
	return feasible
}

// Explain says why no node takes a pending pod.
func (s *Scheduler) Explain(id model.ReplicaID) model.Cause {
	c := &s.cycle
	if s.startCycle(s.Cluster.pod(id)); c.refusal != nil {
		return *c.refusal
	}
	var parts []string
	add := func(count int, why reason) {
		if count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, why))
		}
	}
	left := slices.Clone(s.Cluster.Present)
	if c.only != model.None {
		clear(left)
		left.Add(int(c.only))
		left = left.And(s.Cluster.Present)
	}
	total := left.Len()
	for _, r := range c.restrictions {
		if r.exhausted != nil && r.nodes.And(s.Cluster.Present).Len() == 0 {
			return *r.exhausted
		}
		before := left.Len()
		left = left.And(r.nodes)
		add(before-left.Len(), r.reason)
	}
	counts := map[reason]int{}
	for node := range left.All() {
		counts[cmp.Or(s.filter(model.NodeID(node)), "not tried")]++
	}
	for _, why := range slices.Sorted(maps.Keys(counts)) {
		add(counts[why], why)
	}
	detail := strings.TrimSuffix(fmt.Sprintf("0/%d nodes: %s", total, strings.Join(parts, ", ")), ": ")
	return model.Cause{Kind: model.NoNodeFits, Detail: detail, BySpread: counts[breaksSpread] > 0}
}

// HasCandidate reports whether some node could take a pending pod but for the other pods.
func (s *Scheduler) HasCandidate(id model.ReplicaID) bool {
	s.startCycle(s.Cluster.pod(id))
	for range s.cycle.allCandidates(0) {
		return s.cycle.refusal == nil
	}
	return false
}
