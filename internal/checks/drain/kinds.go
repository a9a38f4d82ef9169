package drain

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"upgradereadiness.dev/operator/internal/analysis"
	"upgradereadiness.dev/operator/internal/analysis/webhooks"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// kinds is what the rehearsal needs of one cluster. Without an essential kind it would invent stalls, and without
// one of the others it could only miss some. A kind that nothing in the cluster refers to is in neither.
type kinds struct {
	essential, others []snapshot.Kind
}

// podUses says what some pod of a cluster has.
type podUses struct {
	priorityClass, volumeClaim, resourceClaim, ownScheduler bool
}

func usesOf(pods []*snapshot.Pod) (uses podUses) {
	for _, pod := range pods {
		uses.priorityClass = uses.priorityClass || pod.Spec.PriorityClass != ""
		uses.volumeClaim = uses.volumeClaim || len(pod.Claims) > 0
		uses.resourceClaim = uses.resourceClaim || len(pod.Spec.ResourceClaims) > 0
		uses.ownScheduler = uses.ownScheduler || pod.Spec.SchedulerName != corev1.DefaultSchedulerName
	}
	return uses
}

var kindsNeeded = analysis.ShareLasting(func(in *analysis.Input) kinds {
	cluster, uses := in.Snapshot, usesOf(in.Snapshot.Pods)
	essential := []snapshot.Kind{snapshot.Nodes, snapshot.Pods, snapshot.Deployments, snapshot.ReplicaSets, snapshot.StatefulSets}
	others := snapshot.WithApps(snapshot.PodDisruptionBudgets, snapshot.Namespaces, snapshot.ResourceQuotas, snapshot.LimitRanges,
		snapshot.ValidatingWebhookConfigurations, snapshot.MutatingWebhookConfigurations)
	if uses.priorityClass || slices.ContainsFunc(cluster.Workloads, func(w *snapshot.Workload) bool { return w.Spec != nil && w.Spec.PriorityClass != "" }) {
		essential = append(essential, snapshot.PriorityClasses)
	}
	if len(webhooks.All(cluster)) > 0 {
		essential = append(essential, snapshot.Services, snapshot.EndpointSlices)
	}
	if len(snapshot.ResourceQuotas.List(cluster)) > 0 {
		essential = append(essential, snapshot.LimitRanges)
	}
	if uses.volumeClaim {
		others = append(others, snapshot.PersistentVolumeClaims, snapshot.PersistentVolumes, snapshot.StorageClasses)
	}
	if slices.ContainsFunc(snapshot.PersistentVolumes.List(cluster), func(volume *snapshot.PersistentVolume) bool { return volume.CSIDriver != "" }) {
		others = append(others, snapshot.CSINodes)
	}
	if uses.volumeClaim && sharesSingleNodeClaim(cluster) {
		others = append(others, snapshot.CSIDrivers)
	}
	if uses.resourceClaim {
		others = append(others, snapshot.DeviceKinds...)
	}
	if uses.ownScheduler {
		others = append(others, snapshot.Leases, snapshot.ConfigMaps)
	}
	return kinds{essential, others}
})

// sharesSingleNodeClaim reports whether two pods mount one ReadWriteOnce claim, so that it matters whether its driver attaches it.
func sharesSingleNodeClaim(cluster *snapshot.Snapshot) bool {
	mounted := map[*snapshot.PersistentVolumeClaim]bool{}
	for _, pod := range cluster.Pods {
		for _, name := range pod.Claims {
			if claim := snapshot.PersistentVolumeClaims.Get(cluster, pod.Namespace, name); claim != nil && claim.SingleNode && pod.Active() {
				if mounted[claim] {
					return true
				}
				mounted[claim] = true
			}
		}
	}
	return false
}
