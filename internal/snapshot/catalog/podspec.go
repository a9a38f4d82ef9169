package catalog

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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

// PodSpec compacts a trimmed spec that has no claims among its volumes. The result may keep parts of it.
func (r *Reducer) PodSpec(spec *corev1.PodSpec) *snapshot.PodSpec {
	encoded := encode(spec)
	return r.specs.share(encoded, func() *snapshot.PodSpec { return r.podSpec(spec, encoded) })
}

// templateAnnotations leaves out those that describe one object and not its revision.
func templateAnnotations(annotations map[string]string) snapshot.Labels {
	if len(annotations) == 0 {
		return snapshot.Labels{}
	}
	annotations = maps.Clone(annotations)
	for _, key := range []string{
		corev1.LastAppliedConfigAnnotation, corev1.MirrorPodAnnotationKey, annotationAnnotator, annotationHandLabels, annotationResized, annotationDefaulted,
		AnnotationKeyDigests,
	} {
		delete(annotations, key)
	}
	return snapshot.NewLabels(annotations)
}

func encode(spec *corev1.PodSpec) string { return string(marshal(spec)) }

func marshal(spec *corev1.PodSpec) []byte {
	encoded, err := spec.Marshal()
	if err != nil {
		panic(err) // Reduce makes the object unparsable.
	}
	return encoded
}

// plainReferences are those of a spec that names nothing.
var plainReferences = &snapshot.References{SchedulerName: corev1.DefaultSchedulerName, ServiceAccount: snapshot.DefaultServiceAccount}

func (r *Reducer) references(spec *corev1.PodSpec) *snapshot.References {
	references := snapshot.References{
		SchedulerName: r.strings.share(cmp.Or(spec.SchedulerName, corev1.DefaultSchedulerName)), PriorityClass: r.strings.share(spec.PriorityClassName),
		ServiceAccount: r.strings.share(cmp.Or(spec.ServiceAccountName, snapshot.DefaultServiceAccount)), NodeName: spec.NodeName,
		ConfigMaps: configMapsOf(spec), EphemeralVolumes: ephemeralVolumesOf(spec), ResourceClaims: append([]corev1.PodResourceClaim(nil), spec.ResourceClaims...),
	}
	for _, gate := range spec.SchedulingGates {
		references.Gates = append(references.Gates, gate.Name)
	}
	for _, container := range lastingContainers(spec) {
		references.HostPorts = appendHostPorts(references.HostPorts, container)
	}
	if reflect.DeepEqual(&references, plainReferences) {
		return plainReferences
	}
	return &references
}

func (r *Reducer) podSpec(spec *corev1.PodSpec, encoded string) *snapshot.PodSpec {
	compact := &snapshot.PodSpec{Encoded: encoded, References: r.references(spec)}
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
	}
	for i := range spec.InitContainers {
		add(spec.InitContainers[i].Name, spec.InitContainers[i].Image, snapshot.InitContainer)
	}
	for i := range spec.EphemeralContainers {
		add(spec.EphemeralContainers[i].Name, spec.EphemeralContainers[i].Image, snapshot.EphemeralContainer)
	}
	compact.ProbeDelaySeconds = probeDelaySeconds(spec)
	defaulted := withDefaultRequests(*spec)
	setRequests(compact, &defaulted)
	compact.Authored = authoredDigest(defaulted)
	return compact
}

// authoredDigest hashes a spec without what the API server adds to every pod. Its requests must have been defaulted.
func authoredDigest(spec corev1.PodSpec) snapshot.Digest {
	spec.Priority, spec.PreemptionPolicy = nil, nil
	spec.ServiceAccountName = cmp.Or(spec.ServiceAccountName, snapshot.DefaultServiceAccount)
	spec.Tolerations = slices.DeleteFunc(slices.Clone(spec.Tolerations), snapshot.IsDefaultToleration)
	sum := sha256.Sum256(marshal(&spec))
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

// lastingContainers returns those that run as long as their pod.
func lastingContainers(spec *corev1.PodSpec) []*corev1.Container {
	all := snapshot.ContainersOf(spec)
	sidecars := slices.DeleteFunc(all[:len(spec.InitContainers)], func(c *corev1.Container) bool {
		return ptr.Deref(c.RestartPolicy, "") != corev1.ContainerRestartPolicyAlways
	})
	return append(all[len(spec.InitContainers):], sidecars...)
}

func appendHostPorts(ports []snapshot.HostPort, container *corev1.Container) []snapshot.HostPort {
	for _, port := range container.Ports {
		if port.HostPort == 0 {
			continue
		}
		taken := snapshot.HostPort{IP: port.HostIP, Protocol: cmp.Or(port.Protocol, corev1.ProtocolTCP), Port: port.HostPort}
		if taken.IP == "0.0.0.0" {
			taken.IP = ""
		}
		ports = append(ports, taken)
	}
	return ports
}

func probeDelaySeconds(spec *corev1.PodSpec) (seconds int32) {
	for _, container := range lastingContainers(spec) {
		for _, probe := range []*corev1.Probe{container.ReadinessProbe, container.StartupProbe} {
			if probe != nil {
				seconds = max(seconds, probe.InitialDelaySeconds)
			}
		}
	}
	return seconds
}

func traitsOf(spec *corev1.PodSpec) snapshot.Traits {
	var traits snapshot.Traits
	set := func(trait snapshot.Traits, has bool) {
		if has {
			traits |= trait
		}
	}
	set(snapshot.HasAppArmorField, spec.SecurityContext != nil && spec.SecurityContext.AppArmorProfile != nil)
	for _, container := range snapshot.ContainersOf(spec) {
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

func (r *Reducer) shareNodeRules(spec *corev1.PodSpec) *snapshot.NodeRules {
	affinity := ptr.Deref(spec.Affinity, corev1.Affinity{}).NodeAffinity
	key := encode(&corev1.PodSpec{NodeSelector: spec.NodeSelector, Tolerations: spec.Tolerations, Affinity: &corev1.Affinity{NodeAffinity: affinity}})
	return r.nodeRules.share(key, func() *snapshot.NodeRules {
		own := (&snapshot.PodSpec{Encoded: key}).Decode()
		return &snapshot.NodeRules{NodeSelector: own.NodeSelector, Affinity: own.Affinity.NodeAffinity, Tolerations: own.Tolerations}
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
