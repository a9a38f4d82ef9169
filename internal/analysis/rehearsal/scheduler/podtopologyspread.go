package scheduler

import (
	"math"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/reuse"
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
	spans        []span
	counter      podCounter
	hosts, zones *topologyKey

	limits  []skewLimit
	counted snapshot.NodeSet
	sums    []float64
}

type spreadRules struct {
	hard, soft []spreadConstraint
	defaulted  bool
}

// noSpread are the rules of a pod that is not spread. ownDefaults stand for the default constraints of a few pods
// that all have one template, where no two nodes have one host name.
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
	return &podTopologySpread{rules: p.rules, spans: p.spans, counter: p.counter.fork(), hosts: p.hosts, zones: p.zones}
}

func (p *podTopologySpread) copyFrom(other plugin) {
	from, _ := other.(*podTopologySpread)
	p.counter.kept = reuse.Copied(p.counter.kept, from.counter.kept)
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

// ignored is the sum of a node that lacks one of the keys of the pod's own constraints, and so gets no score.
const ignored = -1

func (p *podTopologySpread) score(c *cycle, nodes []model.NodeID, scores []int64) {
	rules := p.rules[c.pod.template.ID]
	if rules != ownDefaults && len(rules.soft) == 0 {
		return
	}
	p.sums = reuse.Zeroed(p.sums, len(nodes))
	if rules == ownDefaults {
		p.addDefaultCosts(c, nodes)
	}
	for n := 0; !rules.defaulted && n < len(rules.soft); n++ {
		for i, node := range nodes {
			if rules.soft[n].pods.key.domainOf[node] == model.None {
				p.sums[i] = ignored
			}
		}
	}
	for i := range rules.soft {
		p.addCosts(c, &rules.soft[i], nodes)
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

// addDefaultCosts is addCosts for both constraints of ownDefaults, in one pass. Most pods of a cluster come here.
func (p *podTopologySpread) addDefaultCosts(c *cycle, nodes []model.NodeID) {
	t, seen := c.pod.template, p.counter.emptyTally(p.zones)
	peers := c.cluster.nodeOf[p.spans[t.ID].from:p.spans[t.ID].to]
	var room [keptFrom]int32
	zones := room[:len(peers)]
	for i, node := range peers {
		if zones[i] = model.None; node != model.None && t.Placement.Selected.Has(int(node)) {
			zones[i] = p.zones.domainOf[node]
		}
	}
	var hosts, noHost, noZone int
	for _, node := range nodes {
		if p.hosts.labelled.Has(int(node)) {
			hosts++
		} else {
			noHost = 1
		}
		if seen.add(node); p.zones.domainOf[node] == model.None {
			noZone = 1
		}
	}
	hostWeight, zoneWeight := logOf(hosts+noHost+2), logOf(len(seen.touched)+noZone+2)
	for i, node := range nodes {
		if p.hosts.labelled.Has(int(node)) {
			p.sums[i] += float64(occurrences(peers, node))*hostWeight + (defaultHostSkew - 1)
		}
		if zone := p.zones.domainOf[node]; zone != model.None {
			p.sums[i] += float64(occurrences(zones, zone))*zoneWeight + (defaultZoneSkew - 1)
		}
	}
}

func occurrences[T ~int32](values []T, wanted T) (count int) {
	for _, value := range values {
		if value == wanted {
			count++
		}
	}
	return count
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
