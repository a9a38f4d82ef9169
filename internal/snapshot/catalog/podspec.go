package catalog

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/utils/ptr"

	"upgradereadiness.dev/operator/internal/snapshot"
)

// template compacts a trimmed spec. Claims are left out of it, so that a StatefulSet's pods share theirs.
func (r *Reducer) template(meta *metav1.ObjectMeta, spec corev1.PodSpec) (snapshot.Template, []string) {
	var claims []string
	volumes := spec.Volumes
	spec.Volumes = nil
	for _, volume := range volumes {
		if volume.PersistentVolumeClaim != nil {
			claims = append(claims, volume.PersistentVolumeClaim.ClaimName)
		} else {
			spec.Volumes = append(spec.Volumes, volume)
		}
	}
	return snapshot.Template{
		Labels: snapshot.NewLabels(meta.Labels), Annotations: templateAnnotations(meta.Annotations),
		Finalizers: snapshot.NewNames(meta.Finalizers...), Spec: r.PodSpec(&spec),
	}, claims
}

// PodSpec compacts a trimmed spec that has no claims among its volumes.
func (r *Reducer) PodSpec(spec *corev1.PodSpec) *snapshot.PodSpec {
	encoded := encode(spec)
	return r.specs.share(encoded, func() *snapshot.PodSpec { return r.podSpec(encoded) })
}

// templateAnnotations leaves out those that describe one object and not its revision.
func templateAnnotations(annotations map[string]string) snapshot.Labels {
	if len(annotations) == 0 {
		return snapshot.Labels{}
	}
	annotations = maps.Clone(annotations)
	for _, key := range []string{
		corev1.LastAppliedConfigAnnotation, corev1.MirrorPodAnnotationKey, annotationAnnotator, annotationHandLabels, annotationResized, annotationDefaulted,
		annotationKeyDigests,
	} {
		delete(annotations, key)
	}
	return snapshot.NewLabels(annotations)
}

func encode(spec *corev1.PodSpec) string {
	encoded, err := spec.Marshal()
	if err != nil {
		panic(err) // Reduce makes the object unparsable.
	}
	return string(encoded)
}

func (r *Reducer) podSpec(encoded string) *snapshot.PodSpec {
	compact := &snapshot.PodSpec{Encoded: encoded}
	spec := compact.Decode()
	compact.SchedulerName = r.strings.share(cmp.Or(spec.SchedulerName, corev1.DefaultSchedulerName))
	compact.PriorityClass = r.strings.share(spec.PriorityClassName)
	compact.ServiceAccount = r.strings.share(cmp.Or(spec.ServiceAccountName, snapshot.DefaultServiceAccount))
	compact.NodeName = spec.NodeName
	compact.ConfigMaps, compact.ResourceClaims, compact.EphemeralVolumes = configMapsOf(spec), spec.ResourceClaims, ephemeralVolumesOf(spec)
	for _, gate := range spec.SchedulingGates {
		compact.Gates = append(compact.Gates, gate.Name)
	}
	compact.Priority = ptr.Deref(spec.Priority, 0)
	compact.NeverPreempts = ptr.Deref(spec.PreemptionPolicy, "") == corev1.PreemptNever
	compact.GraceSeconds = int32(min(ptr.Deref(spec.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds), 1<<30))
	compact.PreStopSeconds = preStopSeconds(spec)
	compact.Traits = traitsOf(spec)
	compact.NodeRules, compact.PodRules = r.shareNodeRules(spec), r.sharePodRules(spec)

	compact.Containers = make([]snapshot.Container, 0, len(spec.Containers)+len(spec.InitContainers)+len(spec.EphemeralContainers))
	add := func(name, image string, role snapshot.ContainerRole) {
		compact.Containers = append(compact.Containers, snapshot.Container{Name: r.strings.share(name), Image: r.strings.share(image), Role: role})
	}
	for i := range spec.Containers {
		add(spec.Containers[i].Name, spec.Containers[i].Image, snapshot.RegularContainer)
		addLastingContainer(compact, &spec.Containers[i])
	}
	for i := range spec.InitContainers {
		container := &spec.InitContainers[i]
		add(container.Name, container.Image, snapshot.InitContainer)
		if ptr.Deref(container.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways {
			addLastingContainer(compact, container)
		}
	}
	for i := range spec.EphemeralContainers {
		add(spec.EphemeralContainers[i].Name, spec.EphemeralContainers[i].Image, snapshot.EphemeralContainer)
	}
	setRequests(compact, spec)
	compact.Authored = authoredDigest(*spec)
	return compact
}

// authoredDigest hashes a spec without what the API server adds to every pod. Its requests must have been defaulted.
func authoredDigest(spec corev1.PodSpec) snapshot.Digest {
	spec.Priority, spec.PreemptionPolicy = nil, nil
	spec.ServiceAccountName = cmp.Or(spec.ServiceAccountName, snapshot.DefaultServiceAccount)
	spec.Tolerations = slices.DeleteFunc(slices.Clone(spec.Tolerations), snapshot.IsDefaultToleration)
	sum := sha256.Sum256([]byte(encode(&spec)))
	return snapshot.Digest(sum[:])
}

// configMapsOf returns the ConfigMaps without which a pod cannot start. The kubelet skips a volume that no container mounts.
func configMapsOf(spec *corev1.PodSpec) []string {
	var names, mounted []string
	for _, container := range snapshot.ContainersOf(spec) {
		for _, source := range container.EnvFrom {
			names = append(names, source.ConfigMapRef.Name)
		}
		for _, mount := range container.VolumeMounts {
			mounted = append(mounted, mount.Name)
		}
	}
	for _, volume := range spec.Volumes {
		switch {
		case !slices.Contains(mounted, volume.Name):
		case volume.ConfigMap != nil && !ptr.Deref(volume.ConfigMap.Optional, false):
			names = append(names, volume.ConfigMap.Name)
		case volume.Projected != nil:
			for _, source := range volume.Projected.Sources {
				if !ptr.Deref(source.ConfigMap.Optional, false) {
					names = append(names, source.ConfigMap.Name)
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func ephemeralVolumesOf(spec *corev1.PodSpec) []snapshot.ClaimTemplate {
	var claims []snapshot.ClaimTemplate
	for _, volume := range spec.Volumes {
		if volume.Ephemeral != nil && volume.Ephemeral.VolumeClaimTemplate != nil {
			claims = append(claims, claimTemplate(volume.Name, &volume.Ephemeral.VolumeClaimTemplate.Spec))
		}
	}
	return claims
}

func claimTemplate(name string, spec *corev1.PersistentVolumeClaimSpec) snapshot.ClaimTemplate {
	return snapshot.ClaimTemplate{
		Name: name, StorageClass: spec.StorageClassName, Bytes: spec.Resources.Requests.Storage().Value(), AccessModes: spec.AccessModes,
		Selector: spec.Selector, Block: ptr.Deref(spec.VolumeMode, "") == corev1.PersistentVolumeBlock,
	}
}

// addLastingContainer adds the host ports and probe delays of a container that runs as long as its pod.
func addLastingContainer(compact *snapshot.PodSpec, container *corev1.Container) {
	for _, port := range container.Ports {
		if port.HostPort == 0 {
			continue
		}
		taken := snapshot.HostPort{IP: port.HostIP, Protocol: cmp.Or(port.Protocol, corev1.ProtocolTCP), Port: port.HostPort}
		if taken.IP == "0.0.0.0" {
			taken.IP = ""
		}
		compact.HostPorts = append(compact.HostPorts, taken)
	}
	for _, probe := range []*corev1.Probe{container.ReadinessProbe, container.StartupProbe} {
		if probe != nil {
			compact.ProbeDelaySeconds = max(compact.ProbeDelaySeconds, probe.InitialDelaySeconds)
		}
	}
}

func traitsOf(spec *corev1.PodSpec) snapshot.Traits {
	var traits snapshot.Traits
	set := func(trait snapshot.Traits, has bool) {
		if has {
			traits |= trait
		}
	}
	set(snapshot.HasAppArmorField, spec.SecurityContext != nil && spec.SecurityContext.AppArmorProfile != nil)
	for _, container := range slices.Concat(spec.Containers, spec.InitContainers) {
		set(snapshot.HasAppArmorField, container.SecurityContext != nil && container.SecurityContext.AppArmorProfile != nil)
		set(snapshot.HasFlags, len(container.Command)+len(container.Args) > 0)
	}
	for _, container := range spec.EphemeralContainers {
		set(snapshot.HasAppArmorField, container.SecurityContext != nil && container.SecurityContext.AppArmorProfile != nil)
	}
	for _, volume := range spec.Volumes {
		set(snapshot.HasPluginVolume, snapshot.VolumeField(&volume.VolumeSource) != "")
		set(snapshot.HasHostPath, volume.HostPath != nil)
		set(snapshot.HasCSIVolume, volume.CSI != nil)
	}
	set(snapshot.HasResourceClaims, len(spec.ResourceClaims) > 0)
	set(snapshot.HasSchedulingGates, len(spec.SchedulingGates) > 0)
	set(snapshot.HasReadinessGates, len(spec.ReadinessGates) > 0)
	set(snapshot.HasRuntimeClass, spec.RuntimeClassName != nil || spec.Overhead != nil)
	set(snapshot.StatesPriority, spec.Priority != nil || spec.PreemptionPolicy != nil)
	set(snapshot.InSchedulingGroup, spec.SchedulingGroup != nil)
	set(snapshot.RunsOnWindows, spec.OS != nil && spec.OS.Name == corev1.Windows)
	return traits
}

// scoringDefaults is what the scheduler's scoring assumes for a container with no request.
var scoringDefaults = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("100m"), corev1.ResourceMemory: resource.MustParse("200Mi")}

func setRequests(compact *snapshot.PodSpec, spec *corev1.PodSpec) {
	pod := &corev1.Pod{Spec: *spec}
	snapshot.DefaultRequests(&pod.Spec)
	compact.Requests = resources(resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}))
	scored := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{NonMissingContainerRequests: scoringDefaults})
	compact.ScoredCPU, compact.ScoredMemory = scored.Cpu().MilliValue(), scored.Memory().Value()
	if pod.Spec.Resources != nil {
		scored = resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{NonMissingContainerRequests: scoringDefaults, SkipPodLevelResources: true})
	}
	compact.ContainerCPU, compact.ContainerMemory = scored.Cpu().MilliValue(), scored.Memory().Value()
}

func resources(list corev1.ResourceList) snapshot.Resources {
	amounts := snapshot.Resources{CPU: list.Cpu().MilliValue(), Memory: list.Memory().Value()}
	for name, quantity := range list {
		if name != corev1.ResourceCPU && name != corev1.ResourceMemory && name != corev1.ResourcePods && !quantity.IsZero() {
			amounts.Other = append(amounts.Other, snapshot.Amount{Name: name, Value: quantity.Value()})
		}
	}
	slices.SortFunc(amounts.Other, func(a, b snapshot.Amount) int { return strings.Compare(string(a.Name), string(b.Name)) })
	return amounts
}

func (r *Reducer) shareNodeRules(spec *corev1.PodSpec) *snapshot.NodeRules {
	affinity := ptr.Deref(spec.Affinity, corev1.Affinity{}).NodeAffinity
	key := encode(&corev1.PodSpec{NodeSelector: spec.NodeSelector, Tolerations: spec.Tolerations, Affinity: &corev1.Affinity{NodeAffinity: affinity}})
	return r.nodeRules.share(key, func() *snapshot.NodeRules {
		return &snapshot.NodeRules{NodeSelector: spec.NodeSelector, Affinity: affinity, Tolerations: spec.Tolerations}
	})
}

func (r *Reducer) sharePodRules(spec *corev1.PodSpec) *snapshot.PodRules {
	affinity := ptr.Deref(spec.Affinity, corev1.Affinity{})
	affinity.NodeAffinity = nil
	if affinity == (corev1.Affinity{}) && len(spec.TopologySpreadConstraints) == 0 {
		return nil
	}
	key := encode(&corev1.PodSpec{Affinity: &affinity, TopologySpreadConstraints: spec.TopologySpreadConstraints})
	return r.podRules.share(key, func() *snapshot.PodRules {
		return &snapshot.PodRules{Affinity: affinity.PodAffinity, AntiAffinity: affinity.PodAntiAffinity, Spread: spec.TopologySpreadConstraints}
	})
}
