package scheduler

import (
	"math"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/snapshot"
)

const (
	podTopologySpreadWeight = 2
	// The skews of the default constraints, which spread the pods of a controller that has none of its own.
	defaultHostSkew = 3
	defaultZoneSkew = 5

	breaksSpread reason = "breaking its topology spread"
)

// podTopologySpread is PodTopologySpread.
type podTopologySpread struct {
	// rules holds each template's, and does not change. Most templates share noSpread or ownDefaults.
	rules []*spreadRules
	// spans holds the replicas of each template that has ownDefaults.
	spans   []span
	counter podCounter
	// defaults is filled in for the template at hand, if its rules are ownDefaults.
	defaults [2]spreadConstraint

	limits  []skewLimit
	counted snapshot.NodeSet
	sums    []float64
}

type spreadRules struct {
	hard, soft []spreadConstraint
	defaulted  bool
}

// noSpread are the rules of a pod that is not spread. ownDefaults stand for the default constraints of a few pods
// that all have one template.
var noSpread, ownDefaults = &spreadRules{}, &spreadRules{defaulted: true}

type spreadConstraint struct {
	// pods counts on the nodes that have all the keys and meet the policies, as far as no roll changes that.
	pods                podCount
	maxSkew, minDomains int32
	honorTaints         bool
	matchesSelf         bool
}

// skewLimit is the most matching pods that a domain may already have.
type skewLimit struct {
	pods *tally
	most int32
}

func (p *podTopologySpread) fork() plugin {
	return &podTopologySpread{rules: p.rules, spans: p.spans, counter: p.counter.fork(), defaults: p.defaults}
}

func (p *podTopologySpread) copyFrom(other plugin) {
	from, _ := other.(*podTopologySpread)
	p.counter.kept = copied(p.counter.kept, from.counter.kept)
}

func (p *podTopologySpread) count(_ *Cluster, moved pod, node model.NodeID, sign int32) {
	p.counter.move(moved, node, sign)
}

func (p *podTopologySpread) version(cluster *Cluster, waiting pod) uint64 {
	var version uint64
	hard := p.rules[waiting.template.ID].hard
	for i := range hard {
		version += uint64(cluster.nodeChanges) + hard[i].pods.set.version(cluster)
	}
	return version
}

func (p *podTopologySpread) preFilter(c *cycle) {
	p.counter.reset()
	hard := p.rules[c.pod.template.ID].hard
	if len(hard) == 0 {
		return
	}
	p.limits = p.limits[:0]
	for i := range hard {
		constraint := &hard[i]
		pods := p.tally(c, constraint, math.MaxInt)
		most := fewestIn(pods, p.countedNodes(c, constraint), constraint.minDomains) + constraint.maxSkew
		if constraint.matchesSelf {
			most--
		}
		p.limits = append(p.limits, skewLimit{pods, most})
	}
	c.useClusterWide(p)
}

func (p *podTopologySpread) tally(c *cycle, constraint *spreadConstraint, limit int) *tally {
	if constraint.honorTaints || c.honorTaints {
		return p.counter.afresh(c.cluster, &constraint.pods, p.countedNodes(c, constraint), limit)
	}
	return p.counter.upTo(c.cluster, &constraint.pods, limit)
}

// countedNodes returns the nodes that a constraint looks at now. The result holds until the next call.
func (p *podTopologySpread) countedNodes(c *cycle, constraint *spreadConstraint) snapshot.NodeSet {
	p.counted = append(p.counted[:0], c.cluster.Present...)
	restrict := func(to snapshot.NodeSet) {
		for i, word := range to {
			p.counted[i] &= word
		}
	}
	restrict(constraint.pods.within)
	if placement := c.pod.template.Placement; constraint.honorTaints || c.honorTaints {
		restrict(placement.Tolerated)
		if !placement.ToleratesMark[0] {
			restrict(c.cluster.Ready)
		}
		for taint, tolerated := range placement.ToleratesMark {
			if !tolerated {
				restrict(c.cluster.Unmarked[taint])
			}
		}
	}
	return p.counted
}

// fewestIn returns the lowest count among the domains of some nodes. It is 0 if there are too few domains.
func fewestIn(pods *tally, nodes snapshot.NodeSet, minDomains int32) int32 {
	fewest, domains := int32(math.MaxInt32), int32(0)
	for domain := range pods.key.domainsIn(nodes) {
		if fewest, domains = min(fewest, pods.counts[domain]), domains+1; fewest == 0 {
			return 0
		}
	}
	if domains < max(minDomains, 1) {
		return 0
	}
	return fewest
}

func (p *podTopologySpread) filter(_ *cycle, node model.NodeID) reason {
	for _, limit := range p.limits {
		if count, labelled := limit.pods.at(node); !labelled || count > limit.most {
			return breaksSpread
		}
	}
	return fits
}

func (p *podTopologySpread) score(c *cycle, nodes []model.NodeID, scores []int64) {
	t := c.pod.template
	rules := p.rules[t.ID]
	soft := rules.soft
	if rules == ownDefaults {
		soft = p.defaults[:]
		for i := range soft {
			soft[i].pods.span, soft[i].pods.within = p.spans[t.ID], t.Placement.Selected
		}
	}
	if len(soft) == 0 {
		return
	}
	// A node that lacks one of the keys of the pod's own constraints gets no score.
	const ignored = -1
	p.sums = resized(p.sums, len(nodes))
	for i, node := range nodes {
		for n := 0; !rules.defaulted && n < len(soft); n++ {
			if soft[n].pods.key.domainOf[node] == model.None {
				p.sums[i] = ignored
			}
		}
	}
	for i := range soft {
		p.addCosts(c, &soft[i], nodes)
	}
	lowest, highest := int64(math.MaxInt64), int64(0)
	for _, sum := range p.sums {
		if sum != ignored {
			lowest, highest = min(lowest, rounded(sum)), max(highest, rounded(sum))
		}
	}
	for i, sum := range p.sums {
		switch {
		case sum == ignored:
		case highest == 0:
			scores[i] += podTopologySpreadWeight * maxScore
		default:
			scores[i] += podTopologySpreadWeight * (maxScore * (highest + lowest - rounded(sum)) / highest)
		}
	}
}

// addCosts adds to each node's sum the pods in its domain, weighted by how many domains the nodes are in.
func (p *podTopologySpread) addCosts(c *cycle, constraint *spreadConstraint, nodes []model.NodeID) {
	pods, seen, unlabelled, domains := p.tally(c, constraint, c.scoredPeers()), p.counter.emptyTally(constraint.pods.key), 0, 0
	for i, node := range nodes {
		switch {
		case p.sums[i] < 0:
		case seen.key.domainOf[node] == model.None:
			unlabelled = 1
		case seen.key.members == nil:
			domains++
		default:
			seen.add(node)
		}
	}
	weight := logOf(domains + len(seen.touched) + unlabelled + 2)
	for i, node := range nodes {
		if count, labelled := pods.at(node); labelled && p.sums[i] >= 0 {
			p.sums[i] += float64(count)*weight + float64(constraint.maxSkew-1)
		}
	}
}

// rounded is math.Round for a sum, which is not negative, at a fraction of the cost.
func rounded(sum float64) int64 { return int64(sum + 0.5) }

var smallLogs = func() (logs [16]float64) {
	for n := range logs {
		logs[n] = math.Log(float64(n))
	}
	return logs
}()

func logOf(n int) float64 {
	if n < len(smallLogs) {
		return smallLogs[n]
	}
	return math.Log(float64(n))
}
