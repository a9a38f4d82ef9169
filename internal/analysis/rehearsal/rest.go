package rehearsal

import (
	"context"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/sim"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// Fate is what becomes of a replica when the cluster is left to itself.
type Fate struct {
	App *snapshot.App
	// Old is its pod in the snapshot, or nil.
	Old *snapshot.Pod
	// New is its pod at rest, or nil. One that is Created has its name only if its controller fixes that.
	New     *snapshot.Pod
	Created bool
	// OnNewNode marks a pod that runs once an autoscaler has added a node. New is then unbound.
	OnNewNode bool
	// Cause says why a replica that is wanted is not ready, and is nil for any other.
	Cause *model.Cause
	// Controller is nil for a bare pod, and for a custom controller's.
	Controller *snapshot.Workload
}

// AtRest lets the controllers and the scheduler finish their work, with no roll. It leaves out the replicas that are
// ready and stay as they are. It returns nil if ctx ends.
func (r *Rehearsal) AtRest(ctx context.Context) []Fate {
	c := r.cluster(ctx)
	if c == nil {
		return nil
	}
	state := c.initial.Fork()
	state.Settle(ctx, sim.Options{Timing: c.timing})
	var fates []Fate
	for i := range c.model.Replicas {
		id, replica := model.ReplicaID(i), &c.model.Replicas[i]
		untouched := state.Phase(id) == model.Ready && replica.Phase >= model.Starting && !state.Scheduler().Cluster.Replaced(id)
		onFutureNode := replica.Home != model.None && !c.model.Real(replica.Home)
		if !untouched && !onFutureNode && replica.Phase != model.Terminating && replica.Pod.Scheduling != snapshot.Gated && ctx.Err() == nil {
			fates = append(fates, c.fateOf(state, id))
		}
	}
	return fates
}

func (c *cluster) fateOf(state *sim.State, id model.ReplicaID) Fate {
	replica, placed, phase := &c.model.Replicas[id], state.Scheduler().Cluster, state.Phase(id)
	fate := Fate{App: replica.Current.App.Source, Created: placed.Replaced(id), Cause: state.WhyAbsent(id)}
	if controller := replica.Current.Controller; controller != nil {
		fate.Controller = controller.Workload
	}
	if c.model.Snapshot.Entry(snapshot.Pods, replica.Pod.Ref()).Object == snapshot.Object(replica.Pod) {
		fate.Old = replica.Pod
	}
	if !phase.Exists() {
		return fate
	}
	pod := replica.Pod.Clone()
	if fate.Created {
		pod = &snapshot.Pod{Meta: pod.Meta, Common: &snapshot.Common{Owner: pod.Owner, Template: replica.Next.Stored(), Claims: pod.Claims}}
	}
	if node := placed.NodeOf(id); node != model.None && c.model.Real(node) {
		pod.Node, pod.Scheduling = c.model.Nodes[node].Source.Name, snapshot.Scheduled
		if pod.Ready = phase == model.Ready; phase > model.ContainerCreating {
			pod.Phase = snapshot.Running
		}
	} else {
		fate.OnNewNode = phase == model.Ready
	}
	fate.New = pod
	return fate
}
