package upgrade

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/analysis"
	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/analysis/pdb"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/checks/drain"
	"upgradereadiness.dev/operator/internal/finding"
	"upgradereadiness.dev/operator/internal/finding/phrase"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// nodeRows says where each node is in the roll. The checks' findings say which drains are stuck.
func nodeRows(in *analysis.Input, findings []finding.Finding) []v1alpha1.NodeProgress {
	stuck := map[string]string{}
	for i := range findings {
		if f := &findings[i]; f.Code == drain.DrainStuck.Name {
			stuck[f.Object.Name] = f.Message
		}
	}
	nodes := nodesInScope(in)
	rows := slices.Grow([]v1alpha1.NodeProgress(nil), len(nodes))
	for _, node := range nodes {
		pool := in.Plan().Of(node.Name)
		row := v1alpha1.NodeProgress{Name: node.Name, Pool: pool.Name, KubeletVersion: node.KubeletVersion}
		row.State, row.Message = stateOf(in, node)
		if row.State == v1alpha1.NodeDraining {
			row.DrainDeadline = drainDeadline(pool, node)
		}
		if message, found := stuck[node.Name]; found {
			row.State, row.Message = v1alpha1.NodeStuck, message
		}
		row.Message = phrase.Inert(row.Message)
		rows = append(rows, row)
	}
	return rows
}

func stateOf(in *analysis.Input, node *snapshot.Node) (v1alpha1.NodeState, string) {
	atTarget, leaving := reached(in, node.KubeletVersion), in.Progress().Leaving(node)
	if !node.Ready {
		switch {
		case leaving:
			return v1alpha1.NodeUpgrading, "It is being removed."
		case in.Progress().OwnsOutage(node), (atTarget || node.Cordoned) && restarting(in, node):
			return v1alpha1.NodeUpgrading, "It is starting."
		case reached(in, in.Snapshot.Version) && (atTarget || node.Cordoned):
			return v1alpha1.NodeStuck, "It is not ready" + since(node.NotReadySince) + "."
		}
		return v1alpha1.NodeWaiting, "It is not ready" + since(node.NotReadySince) + "."
	}
	switch left, drained := podsLeft(in, node), beingDrained(in, node); {
	case drained && len(left) > 0:
		return v1alpha1.NodeDraining, describeDrain(in, left)
	case leaving:
		return v1alpha1.NodeUpgrading, "It is drained, and being removed."
	case atTarget && node.Cordoned:
		return v1alpha1.NodeUpgrading, "It is at the target, and still cordoned."
	case atTarget:
		return v1alpha1.NodeDone, ""
	case drained:
		return v1alpha1.NodeUpgrading, "It is drained."
	case node.Cordoned:
		return v1alpha1.NodeWaiting, "It is cordoned."
	}
	return v1alpha1.NodeWaiting, ""
}

func beingDrained(in *analysis.Input, node *snapshot.Node) bool {
	pool := in.Plan().Of(node.Name)
	if pool == nil || pool.SkipsDrain && !in.Progress().Leaving(node) {
		return false
	}
	return model.NodeProgress.Of(in)[node] == model.Draining || node.Cordoned && model.BeingDrained(in, pool, node)
}

// podsLeft returns the pods that a drain of a node has yet to evict, or to see the end of.
func podsLeft(in *analysis.Input, node *snapshot.Node) []*snapshot.Pod {
	pool := in.Plan().Of(node.Name)
	if pool == nil || !node.Cordoned && !in.Progress().Leaving(node) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(in.Snapshot.PodsOn(node.Name)), func(pod *snapshot.Pod) bool {
		return pod.Finished() || pool.Drainer.Action(pod) == nodepool.Skip
	})
}

// describeDrain names the pod that will most likely go last.
func describeDrain(in *analysis.Input, left []*snapshot.Pod) string {
	pod, state := left[0], "has not been evicted yet"
	for _, candidate := range left {
		if candidate.Terminating {
			pod, state = candidate, "is terminating"
			continue
		}
		budgets := pdb.All.Of(in).Of(candidate)
		if i := slices.IndexFunc(budgets, func(b *pdb.Budget) bool { return !b.Allows(candidate.Ready, b.Healthy) }); i >= 0 {
			pod, state = candidate, fmt.Sprintf("is held by %s, which has %d healthy and needs %d", budgets[i], budgets[i].Healthy, budgets[i].Desired)
			break
		}
	}
	return fmt.Sprintf("%s left: %s/%s %s.", phrase.Count(len(left), "pod"), pod.Namespace, pod.Name, state)
}

// drainDeadline counts from the cordon. It is nil where a whole pool is cordoned at once, since that is not when a drain starts.
func drainDeadline(pool *nodepool.Pool, node *snapshot.Node) *metav1.Time {
	if pool.DrainTimeout == 0 || node.CordonedAt == 0 || pool.Cordon == v1alpha1.CordonWholePool {
		return nil
	}
	return &metav1.Time{Time: node.CordonedAt.Time().Add(pool.DrainTimeout)}
}

func progressOf(rows []v1alpha1.NodeProgress) *v1alpha1.UpgradeProgress {
	progress := &v1alpha1.UpgradeProgress{Nodes: int32(len(rows))}
	for i := range rows {
		switch rows[i].State {
		case v1alpha1.NodeDone:
			progress.Done++
		case v1alpha1.NodeStuck:
			progress.Stuck++
		default:
		}
	}
	return progress
}

// The bounds of status.upgrade.activeNodes. The findings and the plugin have the whole messages.
const (
	maxActiveNodes   = 10
	maxActiveMessage = 300
)

func activeNodes(rows []v1alpha1.NodeProgress) []v1alpha1.NodeProgress {
	var active []v1alpha1.NodeProgress
	for _, state := range []v1alpha1.NodeState{v1alpha1.NodeStuck, v1alpha1.NodeDraining, v1alpha1.NodeUpgrading} {
		for _, row := range rows {
			if row.State == state && len(active) < maxActiveNodes {
				// A kubelet may report any text as its version.
				row.KubeletVersion, row.Message = phrase.Truncate(phrase.Inert(row.KubeletVersion), 128), phrase.Truncate(row.Message, maxActiveMessage)
				row.Pool = phrase.Truncate(row.Pool, 253)
				active = append(active, row)
			}
		}
	}
	return active
}

// minutesLeft adds up the rehearsed rolls of the pools that have nodes left. It is 0 if one of them has no estimate.
func minutesLeft(in *analysis.Input, rows []v1alpha1.NodeProgress, pools []v1alpha1.NodePoolStatus) int32 {
	left := map[*nodepool.Pool]int32{}
	for i := range rows {
		if !reached(in, rows[i].KubeletVersion) {
			left[in.Plan().Of(rows[i].Name)]++
		}
	}
	byStage := map[string]int32{}
	for pool, nodes := range left {
		i := slices.IndexFunc(pools, func(status v1alpha1.NodePoolStatus) bool {
			return status.Name == pool.Name && status.Source == pool.Source
		})
		if i < 0 || pools[i].Rehearsal == nil || pools[i].Rehearsal.EstimatedMinutes == 0 {
			return 0
		}
		// The rehearsal goes by minor versions, so in an upgrade to a patch it rolls the nodes that are done too.
		rehearsed := int32(len(slices.DeleteFunc(slices.Clone(pool.Nodes), in.Progress().Done)))
		minutes := pools[i].Rehearsal.EstimatedMinutes
		if nodes < rehearsed {
			minutes = (minutes*nodes + rehearsed - 1) / rehearsed
		}
		stage := cmp.Or(pool.Cohort, fmt.Sprint("alone ", i))
		byStage[stage] = max(byStage[stage], minutes)
	}
	var total int32
	for _, minutes := range byStage {
		total += minutes
	}
	return total
}
