package drain

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/workload"
	"upgradereadiness.dev/operator/internal/finding"
	"upgradereadiness.dev/operator/internal/finding/phrase"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// sideEffects reports what rolls do that does not stop them.
func (r *report) sideEffects() []finding.Finding {
	var findings []finding.Finding
	for _, roll := range r.rolls {
		findings = append(findings, r.outages(roll)...)
		for _, app := range roll.Lost {
			findings = append(findings, BarePodLost.On(app.Ref,
				fmt.Sprintf("The %s takes this pod off %s, and no controller creates it again.", r.subject(roll), app.Pods[0].Node),
				finding.Do("Run it from a Deployment, StatefulSet or Job, or delete it if it is not needed.")))
		}
		for _, app := range roll.Returning {
			findings = append(findings, PodReturnsToDrainedNode.On(app.Ref,
				fmt.Sprintf("A cordon does not keep its pods off a node, and in the %s a replacement lands on the node that is being drained.", r.subject(roll)),
				workload.Edit(app, "Replace the toleration that matches node.kubernetes.io/unschedulable by ones for the taints that it needs, and remove any nodeName.")))
		}
		if roll.Overrun != nil {
			findings = append(findings, overrun(roll))
		}
		for _, app := range roll.SlowToStop {
			findings = append(findings, slowToStop(roll.Pool, app))
		}
	}
	// Several pools may raise the same finding. The worst is kept.
	slices.SortStableFunc(findings, func(a, b finding.Finding) int {
		return cmp.Compare(slices.Index(bySeverity, a.Severity), slices.Index(bySeverity, b.Severity))
	})
	seen := map[v1alpha1.FindingReference]bool{}
	return slices.DeleteFunc(findings, func(f finding.Finding) bool {
		repeated := seen[f.Reference()]
		seen[f.Reference()] = true
		return repeated
	})
}

var bySeverity = finding.As(finding.Blocker, finding.Warning, finding.Info)

func (r *report) outages(roll *rehearsal.Roll) []finding.Finding {
	var findings []finding.Finding
	var singles []snapshot.Ref
	for _, seen := range roll.Outages {
		switch outage := seen.First; {
		case outage.Replicas == 1:
			singles = append(singles, outage.App.Ref)
		case !r.blamed(outage.App.Ref) && !r.lost[outage.App]:
			findings = append(findings, WorkloadGoesDown.On(outage.App.Ref,
				fmt.Sprintf("In %d of %d rehearsed orders of %s none of its %d replicas is ready for a time, as when the drain of %s evicts the last one.",
					seen.Orders, roll.Orders, roll.Pool, outage.Replicas, outage.Node),
				finding.Do("Give its pods a PodDisruptionBudget with maxUnavailable: 1.")))
		}
	}
	if slices.SortFunc(singles, snapshot.CompareRefs); len(singles) > 0 {
		f := SingleReplicasRestart.On(roll.Pool.Object,
			fmt.Sprintf("%s only one replica, and %s down while that moves.", phrase.Counted(len(singles), "workload", "has", "have"), phrase.Choose(len(singles), "is", "are")),
			finding.Do("Run two replicas with a PDB where the gap matters."))
		f.Affected = singles
		findings = append(findings, f)
	}
	return findings
}

// blamed reports whether a worse finding, or the NodePools check's about a wave, already covers an app's outage.
func (r *report) blamed(app snapshot.Ref) bool {
	return r.reported[app] || r.linked[app] ||
		r.earlierOn(v1alpha1.CheckNodePools, finding.Warning, app) != nil || r.earlierOn(v1alpha1.CheckNodePools, finding.Blocker, app) != nil
}

// orRaiseTimeout ends a sentence, with the choice of a longer time limit where the platform has one.
func orRaiseTimeout(p *nodepool.Pool) string {
	if p.FixedDrainTimeout {
		return "."
	}
	return ", or raise the drain timeout."
}

func overrun(roll *rehearsal.Roll) finding.Finding {
	o, p := roll.Overrun, roll.Pool
	severity, certainty := finding.Warning, "would take about"
	if roll.OverrunCertain {
		severity, certainty = finding.Blocker, "cannot end in time, and takes about"
	}
	object, cause := o.App.Ref, "its pods may take that long to stop"
	fix := fmt.Sprintf("Keep terminationGracePeriodSeconds well under %d%s", int(p.DrainTimeout.Seconds()), orRaiseTimeout(p))
	if sleep := preStopSleep(o.App); sleep >= p.DrainTimeout {
		cause = "a preStop hook of its pods sleeps for " + brief(sleep)
		fix = fmt.Sprintf("Keep that sleep and terminationGracePeriodSeconds well under %d seconds%s", int(p.DrainTimeout.Seconds()), orRaiseTimeout(p))
	} else if o.PDB != nil {
		object, cause = o.PDB.Ref(), fmt.Sprintf("this PDB lets the pods of %s go only as their replacements become ready", o.App.Ref)
		fix = "Let the PDB allow more pods to be down" + orRaiseTimeout(p)
		if roll.Safe != nil {
			fix += " Or " + describe(p, rehearsal.Change{Parallelism: roll.Safe.Parallelism}) + ", which the rehearsal confirms."
		}
	}
	others := ""
	if o.Nodes > 1 {
		others = fmt.Sprintf(" %d drains of the pool are too long.", o.Nodes)
	}
	return DrainOutlastsTimeout.At(severity, object,
		fmt.Sprintf("The drain of %s in %s %s %s, because %s.%s%s", o.Node, p, certainty, phrase.Count(minutes(o.Duration), "minute"), cause, others, afterTimeout(p, nil)),
		finding.Do(fix))
}

func preStopSleep(app *snapshot.App) time.Duration {
	var seconds int32
	for _, pod := range app.Pods {
		seconds = max(seconds, min(pod.Spec.PreStopSeconds, pod.Spec.GraceSeconds))
	}
	return time.Duration(seconds) * time.Second
}

func slowToStop(p *nodepool.Pool, app *snapshot.App) finding.Finding {
	var grace time.Duration
	for _, pod := range app.Pods {
		grace = max(grace, p.Drainer.GracePeriod(pod))
	}
	return DrainOutlastsTimeout.At(finding.Warning, app.Ref,
		fmt.Sprintf("Its pods may take %s to stop, which is longer than a drain of %s may last.%s", brief(grace), p, afterTimeout(p, nil)),
		workload.Edit(app, fmt.Sprintf("Make sure that its pods stop within %s, by a shorter terminationGracePeriodSeconds if need be%s", brief(p.DrainTimeout), orRaiseTimeout(p))))
}

// unmodelled gives each object one finding. The list is in the order of its objects.
func unmodelled(gaps []model.Unmodelled) []finding.Finding {
	var findings []finding.Finding
	for len(gaps) > 0 {
		object, severity := gaps[0].Object, finding.Info
		var what []string
		for ; len(gaps) > 0 && gaps[0].Object == object; gaps = gaps[1:] {
			if what = append(what, gaps[0].What); gaps[0].Suspect {
				severity = finding.Warning
			}
		}
		f := ConstraintNotModelled.At(severity, object,
			fmt.Sprintf("The rehearsal does not model %s, and takes it that no pod is refused for that.", phrase.List(slices.Compact(what))),
			finding.Do("Before the upgrade, drain one node with such a pod by hand, and see that its replacement becomes ready."))
		// Only workloads are counted. The objects with no namespace are policies and webhooks.
		f.NotModelled = object.Namespace != ""
		findings = append(findings, f)
	}
	return findings
}
