package catalog

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"upgradereadiness.dev/operator/internal/snapshot"
)

var phases = map[corev1.PodPhase]snapshot.Phase{
	corev1.PodRunning: snapshot.Running, corev1.PodSucceeded: snapshot.Succeeded, corev1.PodFailed: snapshot.PodFailed,
	corev1.PodUnknown: snapshot.PhaseUnknown,
}

func compactPod(r *Reducer, meta snapshot.Meta, pod *corev1.Pod) snapshot.Object {
	compact := &snapshot.Pod{
		Meta: meta, Common: &snapshot.Common{Owner: r.ownerOfPod(pod), Trouble: troubleOf(&pod.Status)}, Node: r.strings.share(pod.Spec.NodeName), Phase: phases[pod.Status.Phase],
		Created: snapshot.InstantOf(pod.CreationTimestamp.Time), Terminating: pod.DeletionTimestamp != nil,
	}
	_, compact.Mirror = pod.Annotations[corev1.MirrorPodAnnotationKey]
	if compact.Terminating {
		compact.DeleteBy = snapshot.InstantOf(pod.DeletionTimestamp.Time)
		compact.DeletedAt = snapshot.InstantOf(pod.DeletionTimestamp.Add(-time.Duration(ptr.Deref(pod.DeletionGracePeriodSeconds, 0)) * time.Second))
	}
	if compact.Owner != nil && !compact.Mirror {
		compact.UID = ""
	}
	switch pod.Annotations[annotationAnnotator] {
	case annotatedByAuthor:
		compact.AppArmorAnnotator = snapshot.AnnotatedByAuthor
	case annotatedByAPIServer:
		compact.AppArmorAnnotator = snapshot.AnnotatedByAPIServer
	}
	readDrift(compact, pod.Annotations)
	readConditions(compact, pod.Status.Conditions)

	spec := pod.Spec
	spec.NodeName = ""
	if compact.OfDaemonSet() && compact.Node != "" && spec.Affinity != nil {
		// The controller ties each pod to its node by name, which would give each a spec of its own.
		spec.Affinity = &corev1.Affinity{PodAffinity: spec.Affinity.PodAffinity, PodAntiAffinity: spec.Affinity.PodAntiAffinity}
	}
	compact.Template, compact.Claims = r.template(&pod.ObjectMeta, spec)
	for _, volume := range spec.Volumes {
		if volume.Ephemeral != nil {
			compact.Claims = append(compact.Claims, pod.Name+"-"+volume.Name)
		}
	}
	return compact
}

// HasReplicas reports whether Replica can make other pods of one: nothing else of it depends on its name or UID.
func HasReplicas(pod *snapshot.Pod) bool {
	return pod.Owner != nil && !pod.Mirror && !slices.ContainsFunc(pod.Claims, func(claim string) bool { return strings.HasPrefix(claim, pod.Name+"-") })
}

// Replica returns a pod that is like a ready one, without the work of reducing it.
func (r *Reducer) Replica(like *snapshot.Pod, name, node string, created snapshot.Instant) *snapshot.Pod {
	pod := *like
	pod.Name, pod.Node, pod.Created = name, r.strings.share(node), created
	return &pod
}

func readConditions(pod *snapshot.Pod, conditions []corev1.PodCondition) {
	pod.UnreadySince = pod.Created
	for _, condition := range conditions {
		holds := condition.Status == corev1.ConditionTrue
		switch {
		case condition.Type == corev1.PodReady && holds:
			pod.Ready, pod.UnreadySince = true, 0
		case condition.Type == corev1.PodReady && !condition.LastTransitionTime.IsZero():
			pod.UnreadySince = snapshot.InstantOf(condition.LastTransitionTime.Time)
		case condition.Type != corev1.PodScheduled || holds:
		case condition.Reason == corev1.PodReasonSchedulingGated:
			pod.Scheduling = snapshot.Gated
		default:
			pod.Scheduling = snapshot.Unschedulable
		}
	}
	if pod.Node != "" {
		pod.Scheduling = snapshot.Scheduled
	}
}
