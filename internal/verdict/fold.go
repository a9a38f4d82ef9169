package verdict

import (
	"fmt"
	"path"
	"slices"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/finding"
	"upgradereadiness.dev/operator/internal/finding/phrase"
)

// foldKey is what findings must share to be shown as one.
type foldKey struct {
	finding.Fold
	code               string
	severity           v1alpha1.Severity
	waived, outOfScope bool
	waiverReason       string
}

func foldKeyOf(f *finding.Finding) foldKey {
	return foldKey{f.Fold, f.Code, f.Severity, f.Waived, f.OutOfScope, f.WaiverReason}
}

// fold keeps the first of the findings that share a cause, and names the others' objects in it. It runs after the
// waivers, so a waiver for one object accepts no other. It overwrites the list.
func fold(findings []finding.Finding) []finding.Finding {
	names, objects := map[foldKey][]string{}, map[foldKey][]v1alpha1.ObjectReference{}
	for i := range findings {
		if f := &findings[i]; f.Fold.From > 0 {
			names[foldKeyOf(f)] = append(names[foldKeyOf(f)], path.Join(f.Object.Namespace, f.Object.Name))
			objects[foldKeyOf(f)] = append(objects[foldKeyOf(f)], f.Object)
		}
	}
	kept := findings[:0]
	shown := map[foldKey]bool{}
	for _, f := range findings {
		key := foldKeyOf(&f)
		if all := names[key]; len(all) >= max(f.Fold.From, 2) {
			if shown[key] {
				continue
			}
			shown[key], f.Affected = true, slices.Concat(f.Affected, objects[key][1:])
			f.Message += fmt.Sprintf(" The same goes for %d more %s: %s.", len(all)-1, f.Fold.Others, phrase.List(all[1:]))
		}
		kept = append(kept, f)
	}
	return kept
}
