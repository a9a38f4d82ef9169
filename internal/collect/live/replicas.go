package live

import (
	"bytes"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"upgradereadiness.dev/operator/internal/collect/live/wire"
	"upgradereadiness.dev/operator/internal/snapshot"
	"upgradereadiness.dev/operator/internal/snapshot/catalog"
)

// replicaReducer decodes what a run of replicas have in common only once, as pods are most of a cluster.
type replicaReducer struct {
	reducer *catalog.Reducer
	source  *catalog.Source
	trimmed bool

	// last is the pod that was decoded last, and next the one at hand.
	last, next encodedPod
	// spec is the trimmed spec of last, and model its compact form. Each is nil if no other pod can share it.
	spec  *corev1.PodSpec
	model *snapshot.Pod
}

func (r *replicaReducer) reduce(id wire.Identity, item wire.Item) catalog.Reduced {
	if !item.Protobuf {
		return reduceItem(r.reducer, r.source, id, item)
	}
	r.next.scan(item.Data)
	sameSpec := r.spec != nil && bytes.Equal(r.next.spec, r.last.spec)
	sameNodeAffinity := bytes.Equal(r.next.nodeAffinity, r.last.nodeAffinity)
	// A DaemonSet's pods each name their node there, which the compact form leaves out.
	if sameSpec && r.model != nil && r.next.runs && bytes.Equal(r.next.metadata, r.last.metadata) && (sameNodeAffinity || r.model.OfDaemonSet()) {
		return catalog.Reduced{Entry: snapshot.Entry{Object: r.reducer.Replica(r.model, id.Name, r.next.node, r.next.created)}}
	}
	if sameSpec && sameNodeAffinity {
		if pod := r.withSharedSpec(item); pod != nil {
			return r.remember(r.reducer.Reduce(r.source, pod))
		}
	}
	return r.remember(reduceItem(r.reducer, r.source, id, item))
}

// withSharedSpec decodes all of a pod but its spec. It returns nil if that fails.
func (r *replicaReducer) withSharedSpec(item wire.Item) *corev1.Pod {
	pod := &corev1.Pod{Spec: *r.spec}
	pod.Spec.NodeName = r.next.node
	if before, _, after := wire.CutField(item.Data, podSpecField); pod.Unmarshal(before) != nil || pod.Unmarshal(after) != nil {
		return nil
	}
	return pod
}

func (r *replicaReducer) remember(reduced catalog.Reduced) catalog.Reduced {
	r.last, r.next, r.spec, r.model = r.next, r.last, nil, nil
	pod, compacted := reduced.Object.(*snapshot.Pod)
	if trimmed, ok := reduced.Trimmed.(*corev1.Pod); ok && compacted && !mentionsTokenVolume(pod) {
		if r.spec = &trimmed.Spec; r.last.runs && !r.trimmed && catalog.HasReplicas(pod) {
			r.model = pod
		}
	}
	return reduced
}

// mentionsTokenVolume reports whether something that is kept has a name of the sort that encodedPod masks.
func mentionsTokenVolume(pod *snapshot.Pod) bool {
	mentions := func(text string) bool { return strings.Contains(text, catalog.TokenVolumePrefix) }
	return mentions(pod.Spec.Encoded) || slices.ContainsFunc(pod.Claims, mentions)
}
