package analysis

import (
	"slices"

	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/snapshot"
	"upgradereadiness.dev/operator/internal/snapshot/catalog"
)

// Platforms is the platforms that a program knows, in order of precedence, and the kinds that it reads.
type Platforms struct {
	Providers []nodepool.Provider
	Catalog   *catalog.Catalog
}

// NewPlatforms makes the catalog for some providers.
func NewPlatforms(providers ...nodepool.Provider) Platforms {
	var extensions []catalog.Extension
	for _, provider := range providers {
		extensions = append(extensions, provider.Catalog())
	}
	return Platforms{Providers: providers, Catalog: catalog.New(extensions...)}
}

// Plan returns the pools and how each will be rolled.
func (in *Input) Plan() *nodepool.Plan { return plan.Of(in) }

var plan = ShareLasting(func(in *Input) *nodepool.Plan { return nodepool.NewPlan(in.Snapshot, in.Spec, in.Platforms.Providers) })

// Progress tells what a roll that is under way has done to the nodes.
func (in *Input) Progress() *nodepool.Progress { return progress.Of(in) }

var progress = Share(func(in *Input) *nodepool.Progress { return in.Plan().Progress(in.Snapshot, in.Target, in.Passed) })

// Preconditions returns what keeps any platform from starting or finishing a roll.
func (in *Input) Preconditions() nodepool.Preconditions { return preconditions.Of(in) }

var preconditions = Share(func(in *Input) nodepool.Preconditions {
	upgrade := &nodepool.Upgrade{
		Snapshot: in.Snapshot, Spec: in.Spec, Current: in.Current, Target: in.Target,
		Plan: in.Plan(), Progress: in.Progress(), Need: in.Need, Passed: in.Passed,
	}
	var all nodepool.Preconditions
	for _, provider := range in.Platforms.Providers {
		own := provider.Preconditions(upgrade)
		all.Findings, all.Held = append(all.Findings, own.Findings...), append(all.Held, own.Held...)
		all.ControlPlane = append(all.ControlPlane, own.ControlPlane...)
	}
	return all
})

// Held reports whether a precondition keeps one of the plan's pools from finishing its roll.
func (in *Input) Held(pool *nodepool.Pool) bool {
	plan, held := in.Plan(), in.Preconditions().Held
	return slices.ContainsFunc(pool.Nodes, func(node *snapshot.Node) bool { return slices.Contains(held, plan.ManagerOf(node.Name)) })
}
