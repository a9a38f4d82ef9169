package model

import (
	"reflect"
	"slices"

	"upgradereadiness.dev/operator/internal/analysis/pdb"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// ChangedSince returns the templates whose pods were under other PDBs in an earlier evaluation of the same model.
func (p *PDBs) ChangedSince(earlier *PDBs) TemplateSet {
	// Many templates can be under one PDB, and each pair is compared once.
	budgets, pdbs := map[[2]*pdb.Budget]bool{}, map[[2]*PDB]bool{}
	sameBudget := func(a, b *pdb.Budget) bool { return once(budgets, a, b, (*pdb.Budget).Same) }
	samePDB := func(a, b *PDB) bool {
		return once(pdbs, a, b, func(a, b *PDB) bool {
			// A refusal is known by its address, which is new in each evaluation. The other fields follow from these.
			refused := a.Status != nil && a.Status.Refusal != nil
			return !refused && a.ID == b.ID && sameBudget(a.Source, b.Source) && slices.Equal(a.Templates, b.Templates) && reflect.DeepEqual(a.Status, b.Status)
		})
	}
	changed := snapshot.NewSet[TemplateID](len(p.selections))
	for id, now := range p.selections {
		if was := earlier.selections[id]; !slices.EqualFunc(was.Budgets, now.Budgets, sameBudget) || !slices.EqualFunc(was.Counted, now.Counted, samePDB) {
			changed.Add(TemplateID(id))
		}
	}
	return changed
}

func once[T comparable](known map[[2]T]bool, a, b T, same func(a, b T) bool) bool {
	result, found := known[[2]T{a, b}]
	if !found {
		result = same(a, b)
		known[[2]T{a, b}] = result
	}
	return result
}
