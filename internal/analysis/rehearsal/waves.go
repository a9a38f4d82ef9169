package rehearsal

import (
	"context"
	"slices"
	"time"

	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/sim"
)

// wave is some nodes of a pool that it is dangerous to drain first and together, the most dangerous first. Seeded
// orders of a large pool would seldom begin with them.
type wave struct {
	nodes []model.NodeID
	// whole means that the danger is gone unless all of them are in the wave.
	whole bool
	// pdb is the one that is in danger, or nil.
	pdb *model.PDB
}

// nodesFor returns the nodes to begin with at a parallelism, or nil if the wave is no danger at that.
func (w wave) nodesFor(parallelism int) []model.NodeID {
	// If a pod has over twice as many possible nodes as one wave takes, it is unlikely to run out of room.
	if w.whole && len(w.nodes) > parallelism || len(w.nodes) > 2*parallelism+2 {
		return nil
	}
	return w.nodes[:min(len(w.nodes), parallelism)]
}

// replicasTried is how many replicas of a template are looked at, where each may have other places to go.
const replicasTried = 8

type waveFinder struct {
	model  *model.Model
	state  *sim.State
	timing sim.Timing
	waves  map[*model.Pool][]wave
}

// dangerousWaves derives waves from each PDB, each Service's backends, and the few places that such pods may have.
func (c *cluster) dangerousWaves(ctx context.Context, settled *sim.State) map[*model.Pool][]wave {
	if !slices.ContainsFunc(c.model.Pools, isLarge) {
		return nil
	}
	f := &waveFinder{model: c.model, timing: c.timing, waves: map[*model.Pool][]wave{}}
	c.forks.with(settled, func(state *sim.State, _ *sim.Scratch) {
		f.state = state
		f.addAll(ctx, c.pdbs)
	})
	for _, waves := range f.waves {
		sortBy(waves, func(w wave) int { return len(w.nodes) })
	}
	return f.waves
}

func (f *waveFinder) addAll(ctx context.Context, pdbs *model.PDBs) {
	for _, service := range f.model.Services {
		f.add(wave{nodes: f.hostsOf(service.Backends), whole: true})
	}
	for _, pdb := range pdbs.All {
		f.addPDB(pdb)
	}
	for _, t := range f.model.Templates {
		if pdb := pdbs.Of(t).First; !t.PerNode && (pdb != nil && !pdb.NeverAllows || len(t.Backs) > 0) && ctx.Err() == nil {
			f.addPlaces(t)
		}
	}
}

func isLarge(pool *model.Pool) bool { return len(pool.ToRoll) > smallPool }

// add splits a wave by pool.
func (f *waveFinder) add(w wave) {
	byPool := map[*model.Pool][]model.NodeID{}
	for _, id := range w.nodes {
		if node := &f.model.Nodes[id]; isLarge(node.Pool) && f.model.Real(id) && node.Progress <= model.Draining && !slices.Contains(byPool[node.Pool], id) {
			byPool[node.Pool] = append(byPool[node.Pool], id)
		}
	}
	for pool, own := range byPool {
		f.waves[pool] = append(f.waves[pool], wave{own, w.whole, w.pdb})
	}
}

// hostsOf returns the nodes of some templates' ready pods. It returns nil if they are more than any wave can hold.
func (f *waveFinder) hostsOf(templates []*model.Template) []model.NodeID {
	var hosts []model.NodeID
	for _, t := range templates {
		for _, id := range t.Replicas {
			if node := f.state.Scheduler().Cluster.NodeOf(id); f.state.Phase(id) == model.Ready && !slices.Contains(hosts, node) {
				if hosts = append(hosts, node); len(hosts) > nodepool.MaxParallelism {
					return nil
				}
			}
		}
	}
	return hosts
}

// addPDB adds the nodes of a PDB's pods if draining them together could take too long, or leave an operator stuck.
func (f *waveFinder) addPDB(pdb *model.PDB) {
	if pdb.NeverAllows {
		return
	}
	hosts := f.hostsOf(pdb.Templates)
	if len(hosts) == 0 {
		return
	}
	if pdb.Source.Release != nil {
		for _, standby := range pdb.Standbys {
			if node := f.state.Scheduler().Cluster.NodeOf(standby); node != model.None {
				hosts = append(hosts, node)
			}
		}
		f.add(wave{nodes: hosts, pdb: pdb})
		return
	}
	each := f.timing.PodReady + time.Duration(pdb.Templates[0].Spec.ProbeDelaySeconds)*time.Second
	if limit := f.model.Nodes[hosts[0]].Pool.Settings.DrainTimeout; limit > 0 && time.Duration(pdb.Budget.Healthy)*each > limit {
		f.add(wave{nodes: hosts})
	}
}

// addPlaces adds, for pods that few nodes can take, a pod's own node followed by those others.
func (f *waveFinder) addPlaces(t *model.Template) {
	scheduler, tried := f.state.Scheduler(), 0
	for _, id := range t.Replicas {
		replica, host := &f.model.Replicas[id], scheduler.Cluster.NodeOf(id)
		if f.state.Phase(id) != model.Ready || scheduler.Cluster.TemplateOf(id) != t || replica.Next == nil || !isLarge(f.model.Nodes[host].Pool) {
			continue
		}
		scarce, spread := f.addPlacesOf(id, false), t.Spec.PodRules != nil && len(t.Spec.PodRules.Spread) > 0
		if scarce && spread {
			// Each further cordon may open places that the spread rules out now.
			f.addPlacesOf(id, true)
		}
		alike := replica.Claims == nil && !spread && (t.Spec.PodRules == nil || t.Spec.PodRules.Affinity == nil)
		if tried++; !scarce && alike || tried == replicasTried {
			return
		}
	}
}

// addPlacesOf reports whether a replica's places were few enough to make a wave.
func (f *waveFinder) addPlacesOf(id model.ReplicaID, anywhere bool) bool {
	scheduler := f.state.Scheduler()
	host := scheduler.Cluster.NodeOf(id)
	settings := f.model.Nodes[host].Pool.Settings
	limit := min(2*max(settings.Parallelism, settings.HighestParallelism, smallPool)+2, nodepool.MaxParallelism)
	places := scheduler.FeasibleForNext(id, limit+1, anywhere)
	if len(places) > limit {
		return false
	}
	// Nodes that run another replica go first, since the PDB makes their drains wait for this one.
	hosts := f.hostsOf([]*model.Template{scheduler.Cluster.TemplateOf(id)})
	sortBy(places, func(node model.NodeID) uint { return uint(slices.Index(hosts, node)) })
	w := wave{nodes: append([]model.NodeID{host}, places...)}
	if len(scheduler.Cluster.TemplateOf(id).Backs) == 0 {
		w.pdb = f.state.PDBsOf(id).First
	}
	f.add(w)
	return true
}
