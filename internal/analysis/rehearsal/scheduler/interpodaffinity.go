package scheduler

import (
	"slices"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/reuse"
)

const (
	interPodAffinityWeight = 2
	// hardPodAffinityWeight is the default score for a node near a pod that requires the new one.
	hardPodAffinityWeight = 1
)

// interPodAffinity is InterPodAffinity.
type interPodAffinity struct {
	// rules holds each template's, or nil, and does not change.
	rules   []*affinityRules
	counter podCounter

	avoided, required []*tally
	// first marks a pod whose required affinity is to its own kind, of which none runs yet.
	first bool
	raw   []int64
}

// affinityRules are a template's own terms, and those of other pods that select it.
type affinityRules struct {
	avoided []*podCount
	// required has a count for each term, all of the pods that match every one of them.
	required    []*podCount
	matchesSelf bool
	preferred   []weightedCount
}

type weightedCount struct {
	pods   *podCount
	weight int32
}

func (a *interPodAffinity) fork() plugin {
	return &interPodAffinity{rules: a.rules, counter: a.counter.fork()}
}

func (a *interPodAffinity) copyFrom(other plugin) {
	from, _ := other.(*interPodAffinity)
	a.counter.kept = reuse.Copied(a.counter.kept, from.counter.kept)
}

func (a *interPodAffinity) count(_ *Cluster, p pod, node model.NodeID, sign int32) {
	a.counter.move(p, node, sign)
}

func (a *interPodAffinity) version(cluster *Cluster, p pod) uint64 {
	var version uint64
	if rules := a.rules[p.template.ID]; rules != nil {
		for _, count := range rules.avoided {
			version += count.set.version(cluster)
		}
		for _, count := range rules.required {
			version += count.set.version(cluster)
		}
	}
	return version
}

func (a *interPodAffinity) preFilter(c *cycle) {
	a.counter.reset()
	rules := a.rules[c.pod.template.ID]
	if rules == nil || len(rules.avoided)+len(rules.required) == 0 || c.pod.template.SkipsScheduler {
		return
	}
	a.avoided, a.required, a.first = a.avoided[:0], a.required[:0], rules.matchesSelf
	for _, count := range rules.avoided {
		a.avoided = append(a.avoided, a.counter.all(c.cluster, count))
	}
	for _, count := range rules.required {
		peers := a.counter.all(c.cluster, count)
		a.required = append(a.required, peers)
		a.first = a.first && len(peers.touched) == 0 && (count.offset == model.None || !slices.ContainsFunc(peers.counts, func(n int32) bool { return n > 0 }))
	}
	c.useClusterWide(a)
}

func (a *interPodAffinity) filter(_ *cycle, node model.NodeID) reason {
	for _, peers := range a.required {
		if count, labelled := peers.at(node); !labelled || count == 0 && !a.first {
			return "not meeting its pod affinity"
		}
	}
	for _, others := range a.avoided {
		if count, _ := others.at(node); count > 0 {
			return "ruled out by pod anti-affinity"
		}
	}
	return fits
}

func (a *interPodAffinity) score(c *cycle, nodes []model.NodeID, scores []int64) {
	rules := a.rules[c.pod.template.ID]
	if rules == nil || len(rules.preferred) == 0 {
		return
	}
	a.raw = reuse.Zeroed(a.raw, len(nodes))
	for _, preference := range rules.preferred {
		pods := a.counter.upTo(c.cluster, preference.pods, c.scoredPeers())
		for i, node := range nodes {
			count, _ := pods.at(node)
			a.raw[i] += int64(count) * int64(preference.weight)
		}
	}
	lowest := slices.Min(a.raw)
	for i := range a.raw {
		a.raw[i] -= lowest
	}
	addNormalized(scores, a.raw, interPodAffinityWeight)
}
