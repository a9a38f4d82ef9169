package nodepool

import (
	"slices"

	"upgradereadiness.dev/operator/internal/snapshot"
)

// controlPlaneRoles are the labels by which installers mark the nodes that run the control plane.
var controlPlaneRoles = []string{"node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/controlplane", "node-role.kubernetes.io/master", EtcdRole}

// EtcdRole is the label of a node that runs etcd, where the installer sets one.
const EtcdRole = "node-role.kubernetes.io/etcd"

// RunsControlPlane reports whether a node has a control-plane role, or runs etcd or an API server as a static pod.
func RunsControlPlane(cluster *snapshot.Snapshot, node *snapshot.Node) bool {
	for _, role := range controlPlaneRoles {
		if value, has := node.Labels[role]; has && value != "false" {
			return true
		}
	}
	return slices.ContainsFunc(cluster.DaemonsOn(node.Name), func(pod *snapshot.Pod) bool {
		return IsStaticPod(pod, "etcd") || IsStaticPod(pod, "kube-apiserver")
	})
}

// IsStaticPod reports whether a pod mirrors a component's static pod, which the kubelet names after its node.
func IsStaticPod(pod *snapshot.Pod, component string) bool {
	return pod.Mirror && (pod.Labels.Get("component") == component || pod.Name == component+"-"+pod.Node)
}

// bound applies the limits that hold whatever the pool's platform is.
func (p *Pool) bound(cluster *snapshot.Snapshot) {
	members := 0
	for _, node := range p.Nodes {
		if RunsControlPlane(cluster, node) {
			members++
		}
	}
	p.HighestParallelism = min(p.HighestParallelism, len(p.Nodes))
	if members > 1 {
		// Two members that are down at once can cost etcd its quorum, and no installer rolls them that way by itself.
		p.MaxSafeParallelism, p.HighestParallelism = 1, 0
	}
}
