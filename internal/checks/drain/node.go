package drain

import (
	"context"
	"slices"

	"upgradereadiness.dev/operator/internal/analysis"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/checks"
	"upgradereadiness.dev/operator/internal/finding"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// OfNode returns the Drain check for the drain of one node alone.
func OfNode(name string) *checks.Check {
	check := *Check
	check.Prepare = func(ctx context.Context, in *analysis.Input) {
		if in.Snapshot.Has(kindsNeeded.Of(in).essential...) {
			rehearsal.Prepared.Of(in).Build(ctx)
		}
	}
	check.Run = func(ctx context.Context, in *analysis.Input) checks.Result {
		return checks.Result{Findings: drainOne(ctx, in, name)}
	}
	return &check
}

func drainOne(ctx context.Context, in *analysis.Input, name string) []finding.Finding {
	gaps, _ := admissionGaps(in)
	needed := kindsNeeded.Of(in)
	if in.Need(needed.others...); !in.Need(needed.essential...) {
		return gaps
	}
	prepared := rehearsal.Prepared.Of(in)
	roll := prepared.Drain(ctx, name)
	if roll == nil {
		return append(gaps, RollNotRehearsed.On(snapshot.Ref{APIVersion: "v1", Kind: "Node", Name: name},
			"This node is in no pool, so its drain was not rehearsed.", finding.Do("Check its name.")))
	}
	report := newReport(in, []*rehearsal.Roll{roll})
	report.node = name
	onNode := map[snapshot.Ref]bool{}
	for _, pod := range in.Snapshot.PodsOn(name) {
		onNode[in.Snapshot.AppOf(pod).Ref] = true
	}
	// The objects with no namespace are policies and webhooks, which bear on any drain.
	notModelled := slices.DeleteFunc(slices.Clone(prepared.Unmodelled(ctx)), func(u model.Unmodelled) bool { return u.Object.Namespace != "" && !onNode[u.Object] })
	return slices.Concat(gaps, report.stalls(), report.stranded(), report.sideEffects(), unmodelled(notModelled))
}

// subject names what was rehearsed, after "the".
func (r *report) subject(roll *rehearsal.Roll) string {
	if r.node != "" {
		return "drain of " + r.node
	}
	return "roll of " + roll.Pool.String()
}
