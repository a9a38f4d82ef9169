package scheduler

import (
	"math"
	"slices"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/snapshot"
)

const (
	// keptFrom is the size from which a set's pods are counted as they move, and not each time that a pod is placed.
	keptFrom = 64
	// domainsPerPod bounds the memory of that: a set with few pods for its key's domains is counted each time.
	domainsPerPod = 8
)

// podCount is how many pods of a set each domain has.
type podCount struct {
	set *podSet
	key *topologyKey
	// within holds the nodes that count, or is nil for all.
	within snapshot.NodeSet
	// offset is where its counts begin in podCounter.kept, or None.
	offset int
	// span is a shortcut for the usual set, and saves several cache misses. It is empty for any other.
	span span
}

// span is some replicas with consecutive numbers, all of whose pods have one template.
type span struct{ from, to model.ReplicaID }

func spanOf(m *model.Model, t *model.Template) span {
	for i, id := range t.Replicas {
		if replica := &m.Replicas[id]; id != t.Replicas[0]+model.ReplicaID(i) || replica.Current != t || replica.Next != t && replica.Next != nil {
			return span{}
		}
	}
	if len(t.Replicas) == 0 {
		return span{}
	}
	return span{t.Replicas[0], t.Replicas[len(t.Replicas)-1] + 1}
}

// podCounter answers podCounts for one plugin.
type podCounter struct {
	// keptFor holds the kept counts that each template's pods are in. It does not change.
	keptFor map[*model.Template][]*podCount
	kept    []int32

	tallies []*tally
	used    int
}

// tally is a podCount's answer. Clearing one costs only what was counted.
type tally struct {
	key     *topologyKey
	counts  []int32
	touched []int32
	scratch []int32
}

// at returns the count in a node's domain, and whether the node has one.
func (t *tally) at(node model.NodeID) (int32, bool) {
	if domain := t.key.domainOf[node]; domain != model.None {
		return t.counts[domain], true
	}
	return 0, false
}

func (t *tally) add(node model.NodeID) {
	if domain := t.key.domainOf[node]; domain != model.None {
		if t.counts[domain]++; t.counts[domain] == 1 {
			t.touched = append(t.touched, domain)
		}
	}
}

// declare is for setting the plugin up, before any pod is bound.
func (c *podCounter) declare(m *model.Model, set *podSet, key *topologyKey, within snapshot.NodeSet) *podCount {
	count := &podCount{set: set, key: key, within: within, offset: model.None}
	if len(set.templates) == 1 {
		count.span = spanOf(m, set.templates[0])
	}
	if size := set.size(); size >= keptFrom && size*domainsPerPod >= key.domains {
		if c.keptFor == nil {
			c.keptFor = map[*model.Template][]*podCount{}
		}
		count.offset, c.kept = len(c.kept), append(c.kept, make([]int32, key.domains)...)
		for _, t := range set.templates {
			c.keptFor[t] = append(c.keptFor[t], count)
		}
	}
	return count
}

func (c *podCounter) fork() podCounter {
	return podCounter{keptFor: c.keptFor, kept: slices.Clone(c.kept)}
}

func (c *podCounter) move(p pod, node model.NodeID, sign int32) {
	if c.keptFor == nil {
		return
	}
	for _, count := range c.keptFor[p.template] {
		if domain := count.key.domainOf[node]; domain != model.None && (count.within == nil || count.within.Has(int(node))) {
			c.kept[count.offset+int(domain)] += sign
		}
	}
}

// reset ends the life of all tallies.
func (c *podCounter) reset() { c.used = 0 }

func (c *podCounter) emptyTally(key *topologyKey) *tally {
	if c.used == len(c.tallies) {
		c.tallies = append(c.tallies, &tally{scratch: make([]int32, len(key.domainOf))})
	}
	t := c.tallies[c.used]
	c.used++
	for _, domain := range t.touched {
		t.scratch[domain] = 0
	}
	t.key, t.counts, t.touched = key, t.scratch, t.touched[:0]
	return t
}

// all answers a podCount exactly.
func (c *podCounter) all(cluster *Cluster, count *podCount) *tally {
	return c.upTo(cluster, count, math.MaxInt)
}

// upTo looks at no more than some of the pods, which is enough for a score.
func (c *podCounter) upTo(cluster *Cluster, count *podCount, limit int) *tally {
	if count.offset == model.None {
		return c.afresh(cluster, count, count.within, limit)
	}
	t := c.emptyTally(count.key)
	t.counts = c.kept[count.offset:][:count.key.domains]
	return t
}

func (c *podCounter) afresh(cluster *Cluster, count *podCount, within snapshot.NodeSet, limit int) *tally {
	t := c.emptyTally(count.key)
	if nodes := cluster.nodeOf[count.span.from:count.span.to]; len(nodes) > 0 {
		for _, node := range nodes[:min(len(nodes), limit)] {
			if node != model.None && (within == nil || within.Has(int(node))) {
				t.add(node)
			}
		}
		return t
	}
	for _, template := range count.set.templates {
		replicas := template.Replicas[:min(len(template.Replicas), limit)]
		t.addPods(cluster, replicas, template, within)
		if limit -= len(replicas); limit == 0 {
			break
		}
	}
	return t
}

func (t *tally) addPods(cluster *Cluster, replicas []model.ReplicaID, template *model.Template, within snapshot.NodeSet) {
	for _, id := range replicas {
		if node := cluster.nodeOf[id]; node != model.None && cluster.TemplateOf(id) == template && (within == nil || within.Has(int(node))) {
			t.add(node)
		}
	}
}

// scoredPeers returns how many pods one preference looks at.
func (c *cycle) scoredPeers() int {
	if c.sampled {
		return keptFrom
	}
	return math.MaxInt
}
