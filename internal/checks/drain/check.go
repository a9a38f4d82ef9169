// Package drain is the Drain check: it rehearses each pool's roll, and words what happened.
package drain

import (
	"context"
	"fmt"
	"slices"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/analysis"
	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal"
	"upgradereadiness.dev/operator/internal/analysis/workload"
	"upgradereadiness.dev/operator/internal/checks"
	"upgradereadiness.dev/operator/internal/finding"
	"upgradereadiness.dev/operator/internal/finding/phrase"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// Check is the Drain check.
var Check = &checks.Check{
	Name: v1alpha1.CheckDrain,
	Reads: snapshot.WithApps(snapshot.Nodes, snapshot.PodDisruptionBudgets, snapshot.Namespaces, snapshot.ResourceQuotas, snapshot.LimitRanges,
		snapshot.ValidatingWebhookConfigurations, snapshot.MutatingWebhookConfigurations),
	Last: true,
	Codes: append([]*finding.Code{
		RollStalls, DrainStuck, PodNeverRunsAgain, DrainOutlastsTimeout, RollNotRehearsed, RollDependsOnUnreadSetting, WorkloadGoesDown, BarePodLost,
		PodReturnsToDrainedNode, RollTroubleExplained, SingleReplicasRestart, ConstraintNotModelled,
	}, templateCodes...),
	Prepare: prepare,
	Run:     run,
}

func prepare(ctx context.Context, in *analysis.Input) {
	if in.Snapshot.Has(kindsNeeded.Of(in).essential...) {
		rehearsal.Prepared.Of(in).Rolls(ctx)
	}
}

func run(ctx context.Context, in *analysis.Input) checks.Result {
	gaps, complete := admissionGaps(in)
	findings := slices.Concat(unreadPools(in), gaps, templateWarnings(in))
	needed := kindsNeeded.Of(in)
	if in.Need(needed.others...); !in.Need(needed.essential...) {
		return checks.Result{Findings: findings}
	}
	prepared := rehearsal.Prepared.Of(in)
	rolls := prepared.Rolls(ctx)
	if ctx.Err() != nil {
		return checks.Result{}
	}
	report := newReport(in, rolls)
	findings = slices.Concat(findings, report.withVictims(report.stalls()), report.withVictims(report.stranded()), report.doubts(), report.sideEffects(), unmodelled(prepared.Unmodelled(ctx)))
	complete = complete && !slices.ContainsFunc(slices.Concat(needed.essential, needed.others), func(kind snapshot.Kind) bool { return !wholly(in.Snapshot, kind) })
	result := checks.Result{Findings: findings, Saw: saw(in, rolls), Rehearsals: map[int]*v1alpha1.Rehearsal{}}
	for _, roll := range rolls {
		status := statusOf(in, roll, complete)
		if safe := status.LargestSafe; safe != nil && safe.HowToApply != "" {
			result.Advice = append(result.Advice, roll.Pool.HowToSet(int(safe.UpdateConfig.MaxUnavailable)))
		}
		result.Rehearsals[slices.Index(in.Plan().Pools, roll.Pool)] = status
		result.Timelines = append(result.Timelines, &nodepool.Timeline{Pool: roll.Pool, Duration: roll.Duration, Nodes: roll.Timeline})
	}
	return result
}

func saw(in *analysis.Input, rolls []*rehearsal.Roll) string {
	pools := len(slices.DeleteFunc(slices.Clone(rolls), func(roll *rehearsal.Roll) bool { return roll.Pool.OutOfScope }))
	if pools == 0 {
		return "No node is drained."
	}
	return fmt.Sprintf("Rehearsed the roll of %s, with %s.", phrase.Count(pools, "pool"), phrase.Count(workload.CountLasting(in.Snapshot), "workload"))
}

// wholly reports whether every object of a kind is in the snapshot.
func wholly(cluster *snapshot.Snapshot, kind snapshot.Kind) bool {
	return cluster.Has(kind) && !slices.ContainsFunc(cluster.Unparsable, func(object *snapshot.Unparsable) bool { return object.Source == kind.String() })
}

func unreadPools(in *analysis.Input) []finding.Finding {
	var findings []finding.Finding
	for _, p := range in.Plan().Pools {
		// If the whole kind is unread, the driver says so once for all pools.
		if p.Unread != nil && in.Need(p.Unread) {
			findings = append(findings, RollNotRehearsed.On(p.Object,
				"The settings of "+p.String()+" are not among the "+p.Unread.String()+" that were read, so its roll was not rehearsed.",
				finding.Do("See what the NodePools check says of this pool, or declare it in spec.nodePools.")))
		}
	}
	return findings
}
