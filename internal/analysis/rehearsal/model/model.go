// Package model is the cluster as a rehearsal sees it: nodes, replicas and templates, all numbered, with what their
// controllers and admission would make of each. Nothing in it changes once Build has returned. The PDBs are laid over
// it, so that a change to one does not need a new model.
package model

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"upgradereadiness.dev/operator/internal/analysis"
	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/admission"
	"upgradereadiness.dev/operator/internal/analysis/schedulers"
	"upgradereadiness.dev/operator/internal/releases/kubeversion"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// The numbers of things. Each is an index into the list of that name in Model.
type (
	// NodeID numbers a node.
	NodeID int32
	// ReplicaID numbers a replica.
	ReplicaID int32
	// TemplateID numbers a template.
	TemplateID int32
)

// None is the number of no node and of no replica.
const None = -1

// Model is a cluster that is ready to be rehearsed.
type Model struct {
	Snapshot *snapshot.Snapshot
	// Target is the control plane's release while the nodes are rolled.
	Target kubeversion.Minor
	// Nodes holds the real nodes in the snapshot's order, then those that a roll or an autoscaler may add.
	Nodes     []Node
	NodeIndex *snapshot.NodeIndex
	Pools     []*Pool
	// DrainTaints are the taints with which the pools' drainers mark nodes. The first is a cordon's.
	DrainTaints []corev1.Taint

	Replicas   []Replica
	Templates  []*Template
	Placements []*Placement
	Apps       []*App
	Services   []*Service
	// Hung holds the replicas whose present pod is terminating and will not end.
	Hung map[ReplicaID]*Cause
	// Quota is what the replicas and the finished pods use at the start. Fork it before changing it.
	Quota admission.Usage

	Storage Storage
	Devices Devices

	Unmodelled []Unmodelled

	// webhooks holds the Service of each of admission's webhooks.
	webhooks []*Service
	plan     *nodepool.Plan
	// servers holds what was taken to serve each scheduler name.
	servers map[string]schedulers.Server
}

// Unmodelled is something that bears on an object's fate, and that the rehearsal cannot take into account.
type Unmodelled struct {
	Object snapshot.Ref
	// What follows "does not model".
	What string
	// Suspect means that there is a sign of trouble.
	Suspect bool
}

// builder holds what is needed only while a Model is built.
type builder struct {
	in      *analysis.Input
	m       *Model
	chain   *admission.Chain
	servers *schedulers.Directory

	nodeIDs    map[string]NodeID
	placements map[*snapshot.NodeRules]*Placement
	// templates holds those of the app that is being added.
	templates    map[templateKey]*Template
	templateSlab slab[Template]
	causes       map[*admission.Refusal]*Cause
	// claims holds those that a template's new pods name.
	claims map[*Template][]string
}

// Build makes the model of an evaluation's cluster. It fails only if ctx ends. The servers come apart from the
// input, since their evidence is renewed every few seconds and seldom says anything new: see Fits.
func Build(ctx context.Context, in *analysis.Input, servers *schedulers.Directory) (*Model, error) {
	b := &builder{
		in: in, m: &Model{Snapshot: in.Snapshot, Target: in.Target, Hung: map[ReplicaID]*Cause{}, plan: in.Plan(), servers: map[string]schedulers.Server{}},
		chain: admission.New(ctx, in.Snapshot, in.Target), servers: servers, claims: map[*Template][]string{},
		placements: map[*snapshot.NodeRules]*Placement{}, templates: map[templateKey]*Template{}, causes: map[*admission.Refusal]*Cause{},
	}
	b.m.Quota = b.chain.Usage()
	b.addWebhooks()
	b.addNodes()
	b.m.Replicas = make([]Replica, 0, b.expectedReplicas())
	for _, app := range in.Snapshot.Apps {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		b.addApp(app)
	}
	for _, step := range []func(){b.addDaemons, b.addTreatments, b.addBackends, b.addStorage, b.addDevices, b.addUnexplainedRefusals, b.addUnmodelled, b.packTemplates} {
		step()
	}
	return b.m, ctx.Err()
}

// Fits reports whether the model of an earlier evaluation has the pools and the schedulers of a later one.
func (m *Model) Fits(plan *nodepool.Plan, servers *schedulers.Directory) bool {
	for name, was := range m.servers {
		if now := servers.For(name); now.Down != was.Down || now.Stock != was.Stock || !slices.Equal(now.Apps, was.Apps) {
			return false
		}
	}
	return m.plan == plan
}

// expectedReplicas is a close guess, so that the largest list of the model is seldom copied and has little to spare.
func (b *builder) expectedReplicas() int {
	cluster, daemons := b.m.Snapshot, 0
	for _, app := range cluster.Apps {
		if len(app.Pods) > 0 && (app.Pods[0].Mirror || app.Pods[0].OfDaemonSet()) {
			daemons += len(app.Pods)
		}
	}
	return len(cluster.Pods) + len(cluster.Pods)/50 + daemons*(len(b.m.Nodes)-len(cluster.Nodes))/max(len(cluster.Nodes), 1)
}

func (b *builder) addUnmodelled() { b.m.Unmodelled = withWrites(b.m.Unmodelled, b.chain) }

// withWrites returns a sorted copy of a list, with what may refuse the writes that a chain was asked about.
func withWrites(known []Unmodelled, chain *admission.Chain) []Unmodelled {
	all := slices.Clone(known)
	for _, write := range chain.UnmodelledWrites() {
		all = append(all, Unmodelled{Object: write.Object, What: write.What, Suspect: write.Suspect})
	}
	slices.SortStableFunc(all, func(x, y Unmodelled) int {
		return cmp.Or(snapshot.CompareRefs(x.Object, y.Object), cmp.Compare(x.What, y.What))
	})
	return slices.Compact(all)
}

func (b *builder) notModelled(app *App, what string) {
	b.m.Unmodelled = append(b.m.Unmodelled, Unmodelled{Object: app.Source.Ref, What: what})
}
