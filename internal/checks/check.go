// Package checks says what a check is, and runs checks so that none can fail silently or take the others down.
package checks

import (
	"context"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/analysis"
	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/finding"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// Check is one subject of the verdict.
type Check struct {
	Name v1alpha1.CheckName
	// Applies says whether a spec asks for the check at all. Nil means always.
	Applies func(*v1alpha1.UpgradeReadinessSpec) bool
	// Reads are the kinds without which the check is Unknown. It still runs on what there is.
	Reads []snapshot.Kind
	// Needs lists, for a code, the kinds whose absence would make its findings false, as when they say that something
	// is missing. While one is unread those findings are dropped, and the check is Unknown.
	Needs map[*finding.Code][]snapshot.Kind
	// ByRelease marks a check that rests on the embedded facts, and so cannot judge a target beyond them.
	ByRelease bool
	// Last marks a check that runs after the others, so that it can link to their findings in Input.Earlier.
	Last bool
	// Prepare starts, beside the other checks, the Shared work of one that runs last. It may be nil.
	Prepare func(ctx context.Context, in *analysis.Input)
	Codes   []*finding.Code
	// Run must be pure. One that can take long stops when ctx is done.
	Run func(ctx context.Context, in *analysis.Input) Result
}

// Result is what a check has to say.
type Result struct {
	Findings []finding.Finding
	// Saw is a sentence on what the check looked at, for its condition when that passes. It counts nothing that comes
	// and goes, as pods do. The driver gathers them in SeenBy.
	Saw    string
	SeenBy map[v1alpha1.CheckName]string
	// Advice holds the steps behind what Rehearsals has as text.
	Advice []finding.Remediation
	// Addons are the add-ons that were found.
	Addons []v1alpha1.AddonStatus
	// Timelines holds how each rehearsed pool's roll went, and Rehearsals what status says of it, by its place in the plan.
	Timelines  []*nodepool.Timeline
	Rehearsals map[int]*v1alpha1.Rehearsal
}

func (r *Result) add(check v1alpha1.CheckName, other Result) {
	if r.SeenBy == nil {
		r.SeenBy = map[v1alpha1.CheckName]string{}
	}
	r.SeenBy[check] = other.Saw
	r.Findings, r.Timelines = append(r.Findings, other.Findings...), append(r.Timelines, other.Timelines...)
	r.Addons, r.Advice = append(r.Addons, other.Addons...), append(r.Advice, other.Advice...)
	if other.Rehearsals != nil {
		r.Rehearsals = other.Rehearsals
	}
}
