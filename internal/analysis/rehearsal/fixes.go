package rehearsal

import (
	"context"
	"slices"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/snapshot"
)

const (
	maxFixes = 3
	// shapesTriedAlone bounds the trials that add a single node, one for each shape.
	shapesTriedAlone = 4
)

// dependsOnRoll reports whether rolling the pool another way could remove a cause.
func dependsOnRoll(cause *model.Cause) bool {
	switch cause.Kind {
	case model.NoNodeFits, model.VolumeUnreachable, model.WebhookDown, model.SchedulerDown, model.ProfileMissing,
		model.CSIDriverDown, model.OperatorWaits:
		return !cause.Lasting
	default:
		return false
	}
}

// trouble is a stall or a stranded app for which a fix is wanted.
type trouble struct {
	cause *model.Cause
	fixes *[]Change
	// harms must all be gone for a change to count as its fix.
	harms     []harm
	lastOrder int
}

func troublesOf(roll *Roll) []trouble {
	var troubles []trouble
	for _, stall := range roll.Stalls {
		if first := stall.First; dependsOnRoll(&first.Cause) {
			harms := []harm{{obstacle: first.Obstacle}}
			if first.App != nil {
				harms = append(harms, harm{stranded: first.App})
			}
			troubles = append(troubles, trouble{&first.Cause, &stall.Fixes, harms, stall.lastOrder})
		}
	}
	for _, stranded := range roll.Stranded {
		if first := stranded.First; dependsOnRoll(&first.Cause) {
			troubles = append(troubles, trouble{&first.Cause, &stranded.Fixes, []harm{{stranded: first.App}}, stranded.lastOrder})
		}
	}
	return troubles
}

// findFixes tries each change once for the whole pool. A change fixes what no longer happens in any order,
// provided that nothing new does.
func (a *adviser) findFixes(ctx context.Context) {
	troubles, enough := troublesOf(a.summary.roll), maxFixes
	if a.stage.large() {
		enough = 1
	}
	for _, change := range a.changes() {
		wanted := slices.DeleteFunc(slices.Clone(troubles), func(t trouble) bool { return len(*t.fixes) >= enough || !change.mayFix(t.cause, *t.fixes) })
		if len(wanted) == 0 {
			continue
		}
		result := a.try(ctx, trial{change: change, settled: func(o outcome) bool { return len(a.cured(wanted, o)) == 0 }})
		if result.unfinished {
			return
		}
		if change.Parallelism > 0 && len(a.cured(wanted, result)) > 0 {
			if wave := a.tryWaves(ctx, change.Parallelism); wave != nil {
				result.records = append(result.records, wave)
			}
		}
		for _, t := range a.cured(wanted, result) {
			*t.fixes = append(*t.fixes, change)
		}
	}
}

// cured returns the troubles that an outcome is free of, or none if it has new harm.
func (a *adviser) cured(troubles []trouble, result outcome) []trouble {
	left := result.harms()
	for h := range left {
		if h != (harm{}) && !a.summary.has(h) {
			return nil
		}
	}
	return slices.DeleteFunc(slices.Clone(troubles), func(t trouble) bool { return slices.ContainsFunc(t.harms, func(h harm) bool { return left[h] }) })
}

// mayFix spares the trials that cannot help, and a larger change of a kind that has helped.
func (c Change) mayFix(cause *model.Cause, found []Change) bool {
	switch {
	case c.HonorTaints:
		return cause.BySpread
	case c.Strategy == v1alpha1.StrategyInPlace:
		return cause.Kind == model.VolumeUnreachable || cause.Kind == model.NoNodeFits && len(found) == 0
	case c.Parallelism > 0:
		return cause.Kind != model.VolumeUnreachable && !slices.ContainsFunc(found, func(f Change) bool { return f.Parallelism > 0 })
	case len(c.AddNodesLike) > 0:
		return cause.Kind == model.NoNodeFits && !slices.ContainsFunc(found, func(f Change) bool { return len(f.AddNodesLike) > 0 })
	}
	return cause.Kind != model.VolumeUnreachable
}

// changes lists those to try, the cheapest first.
func (a *adviser) changes() []Change {
	p, safe := a.summary.pool.Settings, a.summary.roll.Safe
	var changes []Change
	if safe != nil && safe.Parallelism < p.Parallelism {
		changes = append(changes, Change{Parallelism: safe.Parallelism})
	} else if p.Parallelism > 1 {
		changes = append(changes, Change{Parallelism: 1})
	}
	if p.Cordon == v1alpha1.CordonWholePool && p.Source == v1alpha1.SourceDeclared {
		changes = append(changes, Change{Cordon: v1alpha1.CordonNodeByNode})
	}
	if p.Strategy != v1alpha1.StrategySurge {
		changes = append(changes, Change{Strategy: v1alpha1.StrategySurge, Cordon: v1alpha1.CordonWholePool})
	}
	var likes []*snapshot.Node
	for _, shape := range a.summary.pool.Shapes {
		likes = append(likes, a.stage.model.Nodes[shape.Like].Source)
	}
	if !a.stage.large() && len(likes) > 1 {
		for _, like := range likes[:min(len(likes), shapesTriedAlone)] {
			changes = append(changes, Change{AddNodesLike: []*snapshot.Node{like}})
		}
	}
	changes = append(changes, Change{AddNodesLike: likes}, Change{HonorTaints: true})
	// A platform that replaces nodes has no setting to keep them.
	if p.Replaces() && (p.Source == v1alpha1.SourceDeclared || p.Source == v1alpha1.SourceAssumed) {
		changes = append(changes, Change{Strategy: v1alpha1.StrategyInPlace, Cordon: v1alpha1.CordonNodeByNode})
	}
	return changes
}
