package model

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"upgradereadiness.dev/operator/internal/snapshot"
)

// maxMissing bounds the missing replicas of one workload, which a manifest can put at two billion.
const maxMissing = 1000

// reconcile does what the app's controllers are about to do: add the replicas that are missing, and remove those that
// are too many.
func (a *appBuilder) reconcile() {
	switch top := a.app.Source.Workload; {
	case top != nil && top.StatefulSet != nil:
		a.reconcileStatefulSet(a.controllerFor(top))
	case top != nil && (top.Kind == snapshot.KindReplicaSet || top.Kind == snapshot.KindReplicationController):
		a.scale(a.controllerFor(top), top.Replicas)
	case a.app.Serves:
		a.reconcileReplicaSets(top)
	}
}

func (a *appBuilder) reconcileReplicaSets(deployment *snapshot.Workload) {
	var largest *snapshot.Workload
	var unassigned int32
	if deployment != nil {
		unassigned = deployment.Replicas
	}
	for _, set := range a.app.Source.Members {
		if unassigned -= set.Replicas; set.Spec != nil && (largest == nil || set.Replicas > largest.Replicas) {
			largest = set
		}
	}
	for _, set := range a.app.Source.Members {
		switch {
		case deployment != nil && deployment.Replicas == 0:
			a.scale(a.controllerFor(set), 0)
		case set == largest:
			a.scale(a.controllerFor(set), set.Replicas+max(unassigned, 0))
		default:
			a.scale(a.controllerFor(set), set.Replicas)
		}
	}
	if largest == nil && unassigned > 0 {
		a.scale(a.controllerFor(deployment), unassigned)
	}
	if deployment != nil && deployment.Replicas > 0 && unassigned < 0 {
		a.addRollout(deployment)
	}
}

// addRollout takes the ReplicaSet that has the Deployment's spec for the newest. After a restart several have, and
// it is the one with a pod that is not ready yet.
func (a *appBuilder) addRollout(deployment *snapshot.Workload) {
	all := a.b.m.Replicas
	at := slices.IndexFunc(a.controllers, func(c *Controller) bool {
		return c.Workload != nil && c.Workload.Spec == deployment.Spec && !c.Workload.Terminating &&
			slices.ContainsFunc(c.Replicas, func(id ReplicaID) bool { return all[id].Phase != Ready && all[id].Phase != Gone })
	})
	if at < 0 {
		return
	}
	newest := a.controllers[at]
	a.app.Rollout = &Rollout{Newest: newest, Replicas: deployment.Replicas}
	t := a.templateOfNew(a.b.chain.Next(newest.Workload), newest)
	for range min(deployment.Replicas-newest.Workload.Replicas, maxMissing) {
		id := a.addMissing(standIn(newest.Workload, newest.Workload.Name, t, newest.Workload.Claims), t, newest)
		a.b.m.Replicas[id].Phase = Gone
	}
}

func (a *appBuilder) scale(controller *Controller, replicas int32) {
	want, all := int(max(replicas, 0)), a.b.m.Replicas
	if len(controller.Replicas) > want {
		// A controller removes the pods that are not ready first.
		slices.SortStableFunc(controller.Replicas, func(x, y ReplicaID) int { return cmp.Compare(all[y].Phase, all[x].Phase) })
		a.remove(controller.Replicas[want:])
	}
	workload := controller.Workload
	for range min(want-len(controller.Replicas), maxMissing) {
		if workload.Terminating || workload.Spec == nil {
			return
		}
		t := a.templateOfNew(a.b.chain.Next(workload), controller)
		a.addMissing(standIn(workload, workload.Name, t, workload.Claims), t, controller)
	}
}

func (a *appBuilder) remove(ids []ReplicaID) {
	for _, id := range ids {
		replica := &a.b.m.Replicas[id]
		if replica.Lineage = lineageOf(replica.Current, nil); replica.Phase == Terminating {
			continue
		}
		if replica.Phase.Exists() {
			a.b.m.Quota.Release(replica.Current.Charges)
		}
		replica.Node, replica.Phase = None, Gone
	}
}

func (a *appBuilder) addMissing(pod *snapshot.Pod, t *Template, controller *Controller) ReplicaID {
	hash := hashOf(pod.Namespace, pod.Name) + Hash(len(controller.Replicas))
	return a.add(Replica{Pod: pod, Lineage: lineageOf(t, t), Hash: hash, Node: None, Home: None, Phase: Missing}, controller)
}

func (a *appBuilder) reconcileStatefulSet(controller *Controller) {
	set := controller.Workload
	ordinals, taken := map[ReplicaID]int{}, map[int]bool{}
	for _, id := range controller.Replicas {
		ordinal, _ := strconv.Atoi(strings.TrimPrefix(a.b.m.Replicas[id].Pod.Name, set.Name+"-"))
		ordinals[id], taken[ordinal] = ordinal, true
	}
	short := min(int(set.Replicas)-len(controller.Replicas), maxMissing)
	for ordinal := int(set.StatefulSet.FirstOrdinal); short > 0 && !set.Terminating && set.Spec != nil; ordinal++ {
		if taken[ordinal] {
			continue
		}
		name, claims := set.Name+"-"+strconv.Itoa(ordinal), slices.Clone(set.Claims)
		for _, template := range set.StatefulSet.ClaimTemplates {
			claims = append(claims, template.Name+"-"+name)
		}
		t := a.templateOfNew(a.b.chain.NextAt(set, ordinal), controller)
		ordinals[a.addMissing(standIn(set, name, t, claims), t, controller)] = ordinal
		short--
	}
	slices.SortStableFunc(controller.Replicas, func(x, y ReplicaID) int { return cmp.Compare(ordinals[x], ordinals[y]) })
	a.remove(controller.Replicas[min(int(max(set.Replicas, 0)), len(controller.Replicas)):])
}
