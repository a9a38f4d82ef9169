package drain

import (
	"cmp"
	"fmt"

	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/sim"
	"upgradereadiness.dev/operator/internal/finding"
	"upgradereadiness.dev/operator/internal/finding/phrase"
	"upgradereadiness.dev/operator/internal/snapshot"
)

func (r *report) stalls() []finding.Finding {
	var findings []finding.Finding
	for _, roll := range r.rolls {
		for _, stall := range roll.Stalls {
			findings = append(findings, r.stall(roll, stall)...)
		}
	}
	return findings
}

func (r *report) stall(roll *rehearsal.Roll, seen *rehearsal.Seen[sim.Stall]) []finding.Finding {
	stall := seen.First
	object := objectOf(roll, stall)
	block := func() { r.blocked[stall.App], r.blocked[stall.Cause.App] = true, true }
	if node := r.in.Snapshot.Node(stall.Node); r.stuckNow(roll, seen) && !r.reported[node.Ref()] {
		r.reported[node.Ref()] = true
		stuck := DrainStuck.On(node.Ref(), fmt.Sprintf("The drain of this node is stuck, as %s.%s", stall, afterTimeout(roll.Pool, stall)),
			remedy(roll, &stall.Cause, seen.Fixes, stall.PDBs)...)
		if r.waived(&stuck) {
			// The waiver of this node does not cover the other drains that have the same cause.
			return append(r.stall(roll, seen), stuck)
		}
		r.reported[object] = true
		block()
		return []finding.Finding{stuck}
	}
	if cause := r.explanationOfStall(stall); cause != nil && !r.reported[object] {
		if !r.waived(cause) {
			block()
		}
		if r.linked[cause.Object] {
			return nil
		}
		where := r.where(roll, seen)
		if stall.Pod != "" {
			where += fmt.Sprintf(", on pod %s/%s", stall.App.Ref.Namespace, stall.Pod)
		}
		return r.link(cause, where+".")
	}
	if !r.in.Waived(RollStalls, object) {
		block()
	}
	if r.reported[object] {
		return nil
	}
	r.reported[object] = true
	return []finding.Finding{RollStalls.On(object, fmt.Sprintf("%s. There, %s.%s%s", r.where(roll, seen), stall, r.alsoHit(object, stall.App), afterTimeout(roll.Pool, stall)),
		remedy(roll, &stall.Cause, seen.Fixes, stall.PDBs)...)}
}

func (r *report) where(roll *rehearsal.Roll, seen *rehearsal.Seen[sim.Stall]) string {
	if r.node != "" {
		return fmt.Sprintf("The drain of %s stalls in %d of %d rehearsed orders", r.node, seen.Orders, roll.Orders)
	}
	return fmt.Sprintf("The roll of %s stalls at %s in %d of %d rehearsed orders", roll.Pool, seen.First.Node, seen.Orders, roll.Orders)
}

func objectOf(roll *rehearsal.Roll, stall *sim.Stall) snapshot.Ref {
	switch {
	case len(stall.PDBs) > 0:
		return culprit(&stall.Cause, stall.PDBs[0].Ref())
	case stall.App != nil:
		return culprit(&stall.Cause, stall.App.Ref)
	}
	return culprit(&stall.Cause, roll.Pool.Object)
}

// stuckNow reports whether a stall is one that a real drain has already run into.
func (r *report) stuckNow(roll *rehearsal.Roll, seen *rehearsal.Seen[sim.Stall]) bool {
	node := r.in.Snapshot.Node(seen.First.Node)
	if node == nil || !node.Cordoned || seen.Orders < roll.Orders || model.NodeProgress.Of(r.in)[node] != model.Draining || seen.First.Step == sim.Join || seen.First.Step == sim.Uncordon {
		return false
	}
	return len(seen.First.PDBs) == 0 || model.BeingDrained(r.in, roll.Pool, node)
}

// afterTimeout says what a pool's drainer does with a drain that has not ended in time. The stall may be nil.
func afterTimeout(p *nodepool.Pool, stall *sim.Stall) string {
	switch {
	case p.DrainTimeout == 0, stall != nil && stall.Step != sim.Evict && stall.Step != sim.Terminate:
		return ""
	case p.OnTimeout == nodepool.GoesOn:
		return fmt.Sprintf(" After %s %s goes on and takes the node down with its pods, whatever their PDBs say, which is an outage.", brief(p.DrainTimeout), p.Drainer)
	}
	return fmt.Sprintf(" After %s %s fails the update.", brief(p.DrainTimeout), p.Drainer)
}

// stranded must come after stalls: an app that stalls a roll in one order may be stranded in another.
func (r *report) stranded() []finding.Finding {
	type causeOfApp struct {
		app    *snapshot.App
		kind   model.CauseKind
		object snapshot.Ref
	}
	stalled := map[causeOfApp]bool{}
	for _, roll := range r.rolls {
		for _, stall := range roll.Stalls {
			stalled[causeOfApp{stall.First.Cause.App, stall.First.Cause.Kind, stall.First.Cause.Object}] = true
		}
	}
	var findings []finding.Finding
	for _, roll := range r.rolls {
		for _, seen := range roll.Stranded {
			r.lost[seen.First.App] = true
			app, pods, cause := seen.First.App, seen.First.Pods, &seen.First.Cause
			object := culprit(cause, app.Ref)
			what := fmt.Sprintf("After the %s, in %d of %d rehearsed orders, %s of %s never %s again", r.subject(roll), seen.Orders, roll.Orders,
				phrase.Count(pods, "pod"), app.Ref, phrase.Choose(pods, "runs", "run"))
			if explanation := r.explanationOf(cause); explanation != nil && !r.reported[object] {
				findings = append(findings, r.link(explanation, what+".")...)
			} else if !r.reported[object] && !r.blocked[app] && !stalled[causeOfApp{app, cause.Kind, cause.Object}] {
				r.reported[object] = true
				findings = append(findings, PodNeverRunsAgain.On(object, what+": "+cause.Detail+"."+r.alsoHit(object, app), remedy(roll, cause, seen.Fixes, nil)...))
			}
		}
	}
	return findings
}

// doubts reports the pools that pass only if a setting that was not read is low enough.
func (r *report) doubts() []finding.Finding {
	var findings []finding.Finding
	for _, roll := range r.rolls {
		p := roll.Pool
		// A pool that fails at the default needs no such finding, unless a waiver may accept that failure.
		if roll.AtHighest == nil || len(roll.Stalls)+len(roll.Stranded) > 0 && len(r.in.Spec.Waivers) == 0 {
			continue
		}
		what := cmp.Or(roll.AtHighest.What, "the rehearsal ran out of work")
		message := fmt.Sprintf("How many nodes of %s are drained at once was not read. At %d, the most that %s allows, %s.", p, p.HighestParallelism, p.Drainer, what)
		if roll.Safe != nil {
			message += fmt.Sprintf(" Up to %d at once is safe.", roll.Safe.Parallelism)
		}
		findings = append(findings, RollDependsOnUnreadSetting.On(p.Object, message,
			finding.Do(cmp.Or(p.HowToRead, "Declare the pool's updateConfig in spec.nodePools."))))
	}
	return findings
}
