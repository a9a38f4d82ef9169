package model

import (
	"fmt"
	"strconv"
	"strings"
)

// revisionHealth is what the present pods of one revision show of it.
type revisionHealth struct {
	ready bool
	// failing is a pod that does not run, and not because of its node.
	failing *Replica
}

// inferOutcomes guesses whether each replica's replacement becomes ready. It does not if its revision has a
// failing pod and no ready one, or if the present pod is failing and has data of its own.
func (a *appBuilder) inferOutcomes() {
	all := a.b.m.Replicas
	troubled := false
	for _, id := range a.app.Replicas {
		all[id].Outcome, troubled = Ready, troubled || a.b.failing(&all[id])
	}
	if !troubled {
		return
	}
	for _, controller := range a.controllers {
		health := a.healthOfRevision(controller)
		for _, id := range controller.Replicas {
			replica := &all[id]
			if replica.Next == nil {
				continue
			}
			switch upToDate := a.upToDate(replica); {
			case upToDate && replica.Next.StatefulSet != nil && len(replica.Pod.Claims) > 0 && replica.Phase.Exists():
				if a.b.failing(replica) {
					replica.Outcome = replica.Phase
				}
			case health.ready || health.failing == nil || upToDate && replica.Phase >= Starting || belowPartition(replica):
			default:
				if replica.Outcome = health.failing.Phase; !upToDate {
					replica.Next.Crashes = crashOf(health.failing)
				}
			}
		}
	}
}

func crashOf(failing *Replica) *Cause {
	detail := fmt.Sprintf("it comes from the newest template, and pod %s, which already runs that, is not ready", failing.Pod.Name)
	if reason := failing.Pod.BackOff(); reason != "" {
		detail += " (" + reason + ")"
	}
	return &Cause{Kind: RevisionCrashes, Detail: detail}
}

func (a *appBuilder) healthOfRevision(controller *Controller) revisionHealth {
	var health revisionHealth
	for _, id := range controller.Replicas {
		if replica := &a.b.m.Replicas[id]; a.upToDate(replica) && !belowPartition(replica) {
			if health.ready = health.ready || replica.Phase == Ready; health.failing == nil && a.b.failing(replica) {
				health.failing = replica
			}
		}
	}
	return health
}

// upToDate reports whether a replica's pod is of the revision that its replacement will be of.
func (a *appBuilder) upToDate(replica *Replica) bool {
	return !replica.Phase.Exists() || a.b.chain.UpToDate(replica.Pod)
}

// belowPartition reports whether a StatefulSet's partition keeps a replica on the old revision.
func belowPartition(replica *Replica) bool {
	set := replica.Current.StatefulSet
	if set == nil || set.Partition == 0 || set.CurrentRevision == set.UpdateRevision {
		return false
	}
	ordinal, _ := strconv.Atoi(replica.Pod.Name[strings.LastIndex(replica.Pod.Name, "-")+1:])
	return ordinal-int(set.FirstOrdinal) < int(set.Partition)
}

// failing reports whether a pod does not run for a reason that may move with it.
func (b *builder) failing(replica *Replica) bool {
	if replica.Phase != Unready && replica.Phase != ContainerCreating {
		return false
	}
	lacking := replica.Current.LacksProfile
	return b.m.Nodes[replica.Node].Source.Ready && (lacking == nil || !lacking.Has(int(replica.Node)))
}
