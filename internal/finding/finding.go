// Package finding holds what checks report: a code, the object and numbers that prove it, and what to do about it.
package finding

import (
	"slices"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/finding/phrase"
)

// Finding is one cause of trouble. It becomes a v1alpha1.Finding, whose fields are documented there.
type Finding struct {
	Code        string
	Check       v1alpha1.CheckName
	AlsoAffects []v1alpha1.CheckName
	Severity    v1alpha1.Severity
	Object      v1alpha1.ObjectReference
	Message     string
	Remediation Remediation
	CausedBy    *v1alpha1.FindingReference
	Affected    []v1alpha1.ObjectReference
	Fold        Fold

	// NotModelled marks a finding about a workload whose rehearsal leaves something out. The verdict counts those.
	NotModelled bool
	// AfterUpgrade marks what is broken once the upgrade is complete. It counts for Verified, and not for Ready.
	AfterUpgrade bool

	OutOfScope   bool
	Waived       bool
	WaiverReason string
}

// Fold lets the findings of one code with an equal Fold be shown as one, once waivers are applied. With the zero value
// they stay apart.
type Fold struct {
	// Cause tells groups apart. It is not shown.
	Cause string
	// Others completes "The same goes for 4 more", as in "that the operator writes".
	Others string
	// From is the number of findings from which they are folded.
	From int
}

// Reference identifies the finding from one evaluation to the next.
func (f *Finding) Reference() v1alpha1.FindingReference {
	return v1alpha1.FindingReference{Code: f.Code, Object: f.Object}
}

// Checks returns all the checks that the finding counts for.
func (f *Finding) Checks() []v1alpha1.CheckName {
	return append([]v1alpha1.CheckName{f.Check}, f.AlsoAffects...)
}

// Statuses returns findings as status holds them, each with its message on one line and its remediation as text. Those
// that say the same share their text.
func Statuses(findings []Finding) []v1alpha1.Finding {
	known := map[string]string{}
	inert := func(text string) string {
		if _, found := known[text]; !found {
			known[text] = phrase.Inert(text)
		}
		return known[text]
	}
	stored := slices.Grow([]v1alpha1.Finding(nil), len(findings))
	for i := range findings {
		stored = append(stored, findings[i].status(inert))
	}
	return stored
}

func (f *Finding) status(inert func(string) string) v1alpha1.Finding {
	return v1alpha1.Finding{
		Code: f.Code, Check: f.Check, AlsoAffects: f.AlsoAffects, Severity: f.Severity, Object: f.Object, Message: inert(f.Message),
		Remediation: f.Remediation.text(inert), CausedBy: f.CausedBy, Waived: f.Waived, WaiverReason: f.WaiverReason,
		Affected: f.Affected, OutOfScope: f.OutOfScope,
	}
}
