package model

import (
	"context"
	"slices"

	"upgradereadiness.dev/operator/internal/analysis"
	"upgradereadiness.dev/operator/internal/analysis/pdb"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/admission"
)

// PDB is a PodDisruptionBudget that decides some eviction.
type PDB struct {
	// ID is that of the first template whose evictions it decides, so it stays when other PDBs come and go.
	ID TemplateID
	// NeverAllows means that it refuses even when all of its replicas are ready.
	NeverAllows bool
	// Operated means that an operator has a say. If not, Threshold decides alone.
	Operated  bool
	Threshold pdb.Threshold
	// Status is the write with which an eviction spends the budget.
	Status *Step
	// alone is the Selection of the pods that have no other PDB. It is here so that an eviction finds all in one place.
	alone Selection
	// itself backs alone.Counted.
	itself [1]*PDB

	// Source is the PDB as the other checks see it. Budget differs only for one whose pods are all yet to come.
	Source, Budget *pdb.Budget
	Templates      []*Template
	// Standbys and Copies are those of Source.Release, by number.
	Standbys []ReplicaID
	Copies   [][]NodeID
}

// PDBs is the PodDisruptionBudgets of an evaluation, laid over a model. It does not change once it is built.
type PDBs struct {
	All []*PDB
	// Unmodelled is the model's, with what may refuse a write to a PDB's status.
	Unmodelled []Unmodelled

	// selections has an entry for each template.
	selections []*Selection
}

// Selection is the PDBs that select a template's pods.
type Selection struct {
	// First is nil if there is none. Of PDBs that overlap it stands for all, as none of them allows anything.
	First *PDB
	// Counted holds those of Budgets that are in PDBs.All.
	Counted []*PDB
	Budgets []*pdb.Budget
}

var unselected = &Selection{}

// Of returns the PDBs that select a template's pods.
func (p *PDBs) Of(t *Template) *Selection { return p.selections[t.ID] }

// NoPDBs returns the PDBs of a cluster that has none.
func (m *Model) NoPDBs() *PDBs {
	return &PDBs{selections: slices.Repeat([]*Selection{unselected}, len(m.Templates))}
}

// PDBs lays an evaluation's PDBs over the model. If ctx ends, the result is of no use.
func (m *Model) PDBs(ctx context.Context, in *analysis.Input) *PDBs {
	b := &builder{in: in, m: m, chain: admission.New(ctx, in.Snapshot, in.Target), causes: map[*admission.Refusal]*Cause{}}
	pdbs, index, known := m.NoPDBs(), pdb.All.Of(in), map[*pdb.Budget]*PDB{}
	var all slab[PDB]
	for _, t := range m.Templates {
		budgets := index.Selecting(t.Namespace(), t.Labels)
		if len(budgets) == 0 {
			continue
		}
		first := known[budgets[0]]
		if first == nil {
			first = all.next()
			b.setPDB(first, t.ID, budgets[:1:1])
			known[budgets[0]], pdbs.All = first, append(pdbs.All, first)
		}
		if pdbs.selections[t.ID] = &first.alone; len(budgets) > 1 {
			pdbs.selections[t.ID] = &Selection{First: first, Budgets: budgets}
		}
	}
	for _, t := range m.Templates {
		selection := pdbs.Of(t)
		for _, source := range selection.Budgets {
			p := known[source]
			if p == nil {
				continue
			}
			if p.Templates = append(p.Templates, t); selection != &p.alone {
				selection.Counted = append(selection.Counted, p)
			}
		}
	}
	for _, p := range pdbs.All {
		m.complete(p)
	}
	pdbs.Unmodelled = withWrites(m.Unmodelled, b.chain)
	return pdbs
}

// setPDB fills a PDB in from the one budget in a list, which becomes that of its own Selection.
func (b *builder) setPDB(p *PDB, id TemplateID, alone []*pdb.Budget) {
	source := alone[0]
	*p = PDB{
		ID: id, Source: source, Budget: source, Operated: source.Release != nil || source.Hold != nil || source.Webhook != "",
		alone: Selection{First: p, Counted: p.itself[:], Budgets: alone}, itself: [1]*PDB{p},
	}
	if source.Webhook == "" {
		p.Status = b.stepOf(b.chain.PDBStatus(source.PodDisruptionBudget))
	}
}

func (m *Model) complete(p *PDB) {
	present, coming := m.countReplicas(p)
	if len(p.Source.Pods) == 0 {
		// The disruption controller works the scale out from the pods.
		p.Budget, present = p.Source.Expecting(coming), coming
	}
	p.Threshold = p.Budget.Threshold()
	p.NeverAllows = !p.Threshold.Allows(true, present) && p.Source.Release == nil
	if p.Source.Release != nil {
		m.numberRelease(p)
	}
}

func (m *Model) numberRelease(p *PDB) {
	for _, standby := range p.Source.Release.Standbys {
		for _, app := range m.appsIn(standby.Namespace) {
			if i := slices.IndexFunc(app.Replicas, func(id ReplicaID) bool { return m.Replicas[id].Pod.Name == standby.Name }); i >= 0 {
				p.Standbys = append(p.Standbys, app.Replicas[i])
			}
		}
	}
	for _, volume := range p.Source.Release.Volumes {
		var nodes []NodeID
		for _, name := range volume.OtherNodes {
			if node := m.NodeNamed(name); node != None {
				nodes = append(nodes, node)
			}
		}
		p.Copies = append(p.Copies, nodes)
	}
}

// countReplicas counts the replicas that a PDB selects now, and those whose replacements it will select.
func (m *Model) countReplicas(p *PDB) (present, coming int32) {
	for _, t := range p.Templates {
		for _, id := range t.Replicas {
			replica := &m.Replicas[id]
			if replica.Phase == Gone || replica.Phase == Terminating && replica.Next == nil {
				continue
			}
			if replica.Current == t {
				present++
			}
			if replica.Next == t {
				coming++
			}
		}
	}
	return present, coming
}
