package whatif

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/admission"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// sameTemplate reports whether a workload that is applied makes the same pods as before. It may lack the API server's
// defaults, and the annotation that kubectl adds for a restart.
func sameTemplate(next, old *snapshot.Workload) bool {
	sameKeys := next.AnnotationKeys == old.AnnotationKeys || next.AnnotationKeys.With("kubectl.kubernetes.io/restartedAt") == old.AnnotationKeys
	return next.Labels == old.Labels && next.Annotations == old.Annotations && sameKeys &&
		next.Finalizers == old.Finalizers && slices.Equal(next.Claims, old.Claims) && sameSpec(next.Spec, old.Spec)
}

func sameSpec(a, b *snapshot.PodSpec) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Encoded == b.Encoded || equality.Semantic.DeepEqual(withDefaults(a), withDefaults(b))
}

// withDefaults fills in those of the API server's defaults that trimming keeps.
func withDefaults(compact *snapshot.PodSpec) *corev1.PodSpec {
	spec := compact.Decode()
	spec.RestartPolicy, spec.SchedulerName = cmp.Or(spec.RestartPolicy, corev1.RestartPolicyAlways), compact.SchedulerName
	spec.TerminationGracePeriodSeconds = new(int64(compact.GraceSeconds))
	spec.SecurityContext = cmp.Or(spec.SecurityContext, &corev1.PodSecurityContext{})
	admission.SetContainerDefaults(spec)
	for _, volume := range spec.Volumes {
		switch {
		case volume.ConfigMap != nil:
			volume.ConfigMap.DefaultMode = cmp.Or(volume.ConfigMap.DefaultMode, new(corev1.ConfigMapVolumeSourceDefaultMode))
		case volume.Projected != nil:
			volume.Projected.DefaultMode = cmp.Or(volume.Projected.DefaultMode, new(corev1.ProjectedVolumeSourceDefaultMode))
		case volume.HostPath != nil:
			volume.HostPath.Type = cmp.Or(volume.HostPath.Type, new(corev1.HostPathUnset))
		case volume.Ephemeral != nil && volume.Ephemeral.VolumeClaimTemplate != nil:
			claim := &volume.Ephemeral.VolumeClaimTemplate.Spec
			claim.VolumeMode = cmp.Or(claim.VolumeMode, new(corev1.PersistentVolumeFilesystem))
		}
	}
	return spec
}

// freeName returns the first name of a fixed series that is not taken, and its suffix.
func freeName(prefix string, length int, taken func(name string) bool) (name, suffix string) {
	for attempt := 0; ; attempt++ {
		sum := sha256.Sum256(fmt.Append(nil, prefix, attempt))
		suffix = hex.EncodeToString(sum[:])[:length]
		if name = prefix + "-" + suffix; !taken(name) {
			return name, suffix
		}
	}
}

func withLabel(set snapshot.Labels, key, value string) snapshot.Labels {
	labels := set.Map()
	labels[key] = value
	return snapshot.NewLabels(labels)
}
