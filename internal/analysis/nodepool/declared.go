package nodepool

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// declare makes the pools of spec.nodePools. One that matches no node is kept, so that status shows the mistake.
func (p *Plan) declare(specs []v1alpha1.NodePool, nodes []*snapshot.Node) []*Pool {
	var pools []*Pool
	for i, members := range Members(specs, nodes) {
		spec := &specs[i]
		for _, node := range members {
			if len(spec.AppArmorProfiles) > 0 {
				p.vouched[node.Name] = spec.AppArmorProfiles
			}
		}
		parts := p.partsOf(spec, members)
		for _, part := range parts {
			manager := p.ManagerOf(firstName(part))
			// A pool that only lists AppArmor profiles must not split a managed pool, whose roll has to be rehearsed whole.
			if onlyVouches(spec) && manager != nil && (len(parts) > 1 || len(part) < len(manager.Nodes)) {
				continue
			}
			pool := p.declared(spec, part)
			if len(parts) > 1 && manager != nil {
				pool.Name += "/" + manager.Name
			}
			pools = append(pools, pool)
		}
	}
	return pools
}

// Members returns the nodes of each declared pool. The first pool that matches takes a node.
func Members(specs []v1alpha1.NodePool, nodes []*snapshot.Node) [][]*snapshot.Node {
	members := make([][]*snapshot.Node, len(specs))
	taken := map[*snapshot.Node]bool{}
	for i, spec := range specs {
		selector := snapshot.Selector(spec.NodeSelector.LabelSelector())
		for _, node := range nodes {
			if !taken[node] && selector.Matches(labels.Set(node.Labels)) {
				taken[node], members[i] = true, append(members[i], node)
			}
		}
	}
	return members
}

func firstName(nodes []*snapshot.Node) string {
	if len(nodes) == 0 {
		return ""
	}
	return nodes[0].Name
}

func setsParallelism(spec *v1alpha1.NodePool) bool {
	return spec.UpdateConfig != nil && *spec.UpdateConfig != v1alpha1.UpdateConfig{}
}

func onlyVouches(spec *v1alpha1.NodePool) bool {
	return !setsParallelism(spec) && spec.Platform == "" && spec.Strategy == "" && spec.Cordon == "" && spec.DrainTimeoutSeconds == 0 && spec.MaxNodes == 0
}

// partsOf splits a declared pool's nodes wherever the settings that it leaves out differ. There is at least one part.
func (p *Plan) partsOf(spec *v1alpha1.NodePool, nodes []*snapshot.Node) [][]*snapshot.Node {
	type inherited struct {
		pool     *Pool
		source   v1alpha1.PoolSource
		strategy v1alpha1.Strategy
	}
	var parts [][]*snapshot.Node
	index := map[inherited]int{}
	for _, node := range nodes {
		var key inherited
		switch manager := p.ManagerOf(node.Name); {
		case manager == nil:
		case !setsParallelism(spec):
			key.pool = manager
		case spec.Strategy == "":
			key.source, key.strategy = manager.Platform, manager.Strategy
		}
		if _, found := index[key]; !found {
			index[key], parts = len(parts), append(parts, nil)
		}
		parts[index[key]] = append(parts[index[key]], node)
	}
	if len(parts) == 0 {
		return [][]*snapshot.Node{nil}
	}
	return parts
}

// declared returns a pool with the settings of its nodes' platform, but for the fields that the spec sets.
func (p *Plan) declared(spec *v1alpha1.NodePool, nodes []*snapshot.Node) *Pool {
	pool := p.inherited(spec, nodes)
	pool.Name, pool.Source, pool.Object = spec.Name, v1alpha1.SourceDeclared, snapshot.Ref{Kind: "NodePool", Name: spec.Name}
	if spec.Strategy != "" && spec.Strategy != pool.Strategy {
		if spec.Strategy == v1alpha1.StrategyInPlace || !pool.Replaces() {
			pool.Cordon = defaultCordon(spec.Strategy)
		}
		pool.Strategy, pool.MaxSurge, pool.SurgesAsItDrains = spec.Strategy, 0, false
	}
	// A spec with drain settings asks for a drain, even on a platform that upgrades without one.
	if pool.LeavesPodsRunning && spec.Platform == "" && (spec.Strategy != "" || spec.Cordon != "" || spec.DrainTimeoutSeconds > 0) {
		pool.SkipsDrain, pool.LeavesPodsRunning = false, false
	}
	pool.Cordon = cmp.Or(spec.Cordon, pool.Cordon)
	if spec.MaxSurge > 0 {
		pool.MaxSurge, pool.SurgesAsItDrains = int(spec.MaxSurge), false
	}
	if setsParallelism(spec) {
		pool.Parallelism, pool.Assumed, pool.HighestParallelism = Parallelism(spec.UpdateConfig, len(nodes)), false, 0
	}
	if spec.DrainTimeoutSeconds > 0 {
		pool.DrainTimeout, pool.FixedDrainTimeout = time.Duration(spec.DrainTimeoutSeconds)*time.Second, false
	}
	if spec.MaxNodes > 0 {
		pool.Autoscaling.MaxNodes, pool.Growth, pool.MakesNodes = int(spec.MaxNodes), max(int(spec.MaxNodes)-len(nodes), 0), false
	}
	return pool
}

// inherited returns a pool as its nodes' platform would roll it. Of several, the one with the shortest drain timeout counts.
func (p *Plan) inherited(spec *v1alpha1.NodePool, nodes []*snapshot.Node) *Pool {
	share := map[*Pool]int{}
	for _, node := range nodes {
		if manager := p.ManagerOf(node.Name); manager != nil {
			share[manager]++
		}
	}
	if len(share) == 0 {
		pool := New(v1alpha1.SourceDeclared, spec.Name, nodes, v1alpha1.StrategyInPlace)
		pool.Assumed = false
		return pool
	}
	managers := slices.SortedFunc(maps.Keys(share), func(a, b *Pool) int {
		return cmp.Or(cmp.Compare(a.patience(), b.patience()), cmp.Compare(a.Nodes[0].Name, b.Nodes[0].Name))
	})
	first := managers[0]
	if len(nodes) > share[first] {
		covered := !slices.ContainsFunc(nodes, func(node *snapshot.Node) bool { return p.ManagerOf(node.Name) == nil })
		first = &Pool{
			Platform: first.Platform, Strategy: first.Strategy, Cordon: first.Cordon, Drainer: first.Drainer,
			DrainTimeout: first.DrainTimeout, OnTimeout: first.OnTimeout, FixedDrainTimeout: first.FixedDrainTimeout,
			PauseAfterDrain: first.PauseAfterDrain, ScaleDownPerNode: first.ScaleDownPerNode, SurgesAsItDrains: first.SurgesAsItDrains,
			SkipsDrain:        !slices.ContainsFunc(managers, func(m *Pool) bool { return !m.SkipsDrain }) && covered,
			LeavesPodsRunning: !slices.ContainsFunc(managers, func(m *Pool) bool { return !m.LeavesPodsRunning }) && covered,
		}
	} else if len(nodes) < len(first.Nodes) && !setsParallelism(spec) && first.Parallelism > 1 && first.Cohort == "" {
		// The platform drains the declared part of its pool and the rest side by side.
		first.Cohort = first.String()
	}
	pool := *first
	pool.Nodes, pool.Unread, pool.Growth = nodes, nil, 0
	pool.Limit(first.Parallelism)
	for _, manager := range managers {
		if !setsParallelism(spec) || spec.DrainTimeoutSeconds == 0 && !manager.FixedDrainTimeout {
			pool.Unread = cmp.Or(pool.Unread, manager.Unread)
		}
		pool.Updating = pool.Updating || manager.Updating
		// Take over the autoscaler's room only with all of a pool's nodes, or it would be counted twice.
		if share[manager] == len(manager.Nodes) {
			pool.Growth += manager.Growth
		}
	}
	return &pool
}

func (p *Pool) patience() time.Duration { return cmp.Or(p.DrainTimeout, math.MaxInt64) }
