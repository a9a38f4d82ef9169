package catalog

import (
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// withheld stands for a value of which checks need to know only that it is set.
const withheld = "withheld"

// TokenVolumePrefix starts the name of the volume that admission adds for the ServiceAccount's token. The rest is
// random, so keeping that volume would give each replica a spec of its own.
const TokenVolumePrefix = "kube-api-access-"

func trimPod(pod *corev1.Pod) {
	noteAppArmorAnnotator(pod)
	noteDrift(pod)
	trimPodSpec(&pod.Spec)
	trimPodStatus(pod)
}

func trimTemplate(template *corev1.PodTemplateSpec) {
	template.ObjectMeta = metav1.ObjectMeta{Labels: template.Labels, Annotations: template.Annotations, Finalizers: template.Finalizers}
	noteAnnotationKeys(&template.ObjectMeta)
	trimPodSpec(&template.Spec)
}

func trimPodSpec(spec *corev1.PodSpec) {
	var configuring []string
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			trimContainer(&containers[i], spec)
			for _, mount := range containers[i].VolumeMounts {
				if mount.MountPath != "" {
					configuring = append(configuring, mount.Name)
				}
			}
		}
	}
	for i, container := range spec.EphemeralContainers {
		spec.EphemeralContainers[i] = corev1.EphemeralContainer{EphemeralContainerCommon: corev1.EphemeralContainerCommon{
			Name: container.Name, Image: container.Image, SecurityContext: trimSecurityContext(container.SecurityContext),
		}}
	}
	spec.Volumes = slices.DeleteFunc(spec.Volumes, func(v corev1.Volume) bool { return v.Projected != nil && strings.HasPrefix(v.Name, TokenVolumePrefix) })
	for i := range spec.Volumes {
		trimVolume(&spec.Volumes[i].VolumeSource, slices.Contains(configuring, spec.Volumes[i].Name))
	}
	if context := spec.SecurityContext; context != nil {
		trimSecurityOptions(context.WindowsOptions, context.SELinuxOptions)
		for i := range context.Sysctls {
			context.Sysctls[i].Value = ""
		}
	}
	if spec.ServiceAccountName == "" {
		spec.ServiceAccountName = spec.DeprecatedServiceAccount
	}
	if spec.SchedulingGroup != nil {
		spec.SchedulingGroup = &corev1.PodSchedulingGroup{}
	}
	// The API server's defaults are left out, so that a manifest, a template and a pod compare as equal.
	if ptr.Deref(spec.EnableServiceLinks, false) {
		spec.EnableServiceLinks = nil
	}
	if spec.DNSPolicy == corev1.DNSClusterFirst {
		spec.DNSPolicy = ""
	}
	*spec = corev1.PodSpec{
		Volumes: spec.Volumes, InitContainers: spec.InitContainers, Containers: spec.Containers, EphemeralContainers: spec.EphemeralContainers,
		TerminationGracePeriodSeconds: spec.TerminationGracePeriodSeconds, ActiveDeadlineSeconds: spec.ActiveDeadlineSeconds,
		ServiceAccountName: spec.ServiceAccountName, AutomountServiceAccountToken: spec.AutomountServiceAccountToken,
		SecurityContext: spec.SecurityContext, OS: spec.OS, RestartPolicy: spec.RestartPolicy, ReadinessGates: spec.ReadinessGates,
		HostNetwork: spec.HostNetwork, HostPID: spec.HostPID, HostIPC: spec.HostIPC, HostUsers: spec.HostUsers, ShareProcessNamespace: spec.ShareProcessNamespace,
		EnableServiceLinks: spec.EnableServiceLinks, DNSPolicy: spec.DNSPolicy, SetHostnameAsFQDN: spec.SetHostnameAsFQDN,
		NodeName: spec.NodeName, NodeSelector: spec.NodeSelector, Affinity: spec.Affinity, Tolerations: spec.Tolerations,
		TopologySpreadConstraints: spec.TopologySpreadConstraints, SchedulerName: spec.SchedulerName,
		SchedulingGates: spec.SchedulingGates, SchedulingGroup: spec.SchedulingGroup,
		PriorityClassName: spec.PriorityClassName, Priority: spec.Priority, PreemptionPolicy: spec.PreemptionPolicy,
		RuntimeClassName: spec.RuntimeClassName, Overhead: spec.Overhead, Resources: spec.Resources, ResourceClaims: spec.ResourceClaims,
	}
}

func trimContainer(c *corev1.Container, pod *corev1.PodSpec) {
	command, args := trimCommandLine(c)
	kept := corev1.Container{
		Name: c.Name, Image: c.Image, ImagePullPolicy: c.ImagePullPolicy, Command: command, Args: args, EnvFrom: requiredConfigMaps(c), Env: keptVariables(c),
		Resources: c.Resources, RestartPolicy: c.RestartPolicy, Ports: c.Ports, SecurityContext: trimSecurityContext(c.SecurityContext),
		ReadinessProbe: trimProbe(c.ReadinessProbe), StartupProbe: trimProbe(c.StartupProbe), LivenessProbe: trimProbe(c.LivenessProbe),
		Lifecycle:    trimLifecycle(c.Lifecycle),
		VolumeMounts: slices.DeleteFunc(c.VolumeMounts, func(mount corev1.VolumeMount) bool { return strings.HasPrefix(mount.Name, TokenVolumePrefix) }),
	}
	for i := range kept.Ports {
		port := &kept.Ports[i]
		if port.Name = ""; pod.HostNetwork && port.HostPort == 0 {
			port.HostPort = port.ContainerPort
		}
	}
	// Paths matter only where a component's flags name a file.
	if len(args) > 0 {
		kept.WorkingDir = c.WorkingDir
	} else {
		for i, mount := range kept.VolumeMounts {
			kept.VolumeMounts[i] = corev1.VolumeMount{Name: mount.Name, ReadOnly: mount.ReadOnly}
		}
	}
	*c = kept
}

// requiredConfigMaps reduces a container's environment to the names of the ConfigMaps without which it cannot start.
func requiredConfigMaps(c *corev1.Container) []corev1.EnvFromSource {
	var required []corev1.EnvFromSource
	add := func(name corev1.LocalObjectReference, optional *bool) {
		listed := func(source corev1.EnvFromSource) bool { return source.ConfigMapRef.LocalObjectReference == name }
		if !ptr.Deref(optional, false) && !slices.ContainsFunc(required, listed) {
			required = append(required, corev1.EnvFromSource{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: name}})
		}
	}
	for _, source := range c.EnvFrom {
		if ref := source.ConfigMapRef; ref != nil {
			add(ref.LocalObjectReference, ref.Optional)
		}
	}
	for _, variable := range c.Env {
		if from := variable.ValueFrom; from != nil && from.ConfigMapKeyRef != nil {
			add(from.ConfigMapKeyRef.LocalObjectReference, from.ConfigMapKeyRef.Optional)
		}
	}
	return required
}

func trimSecurityContext(context *corev1.SecurityContext) *corev1.SecurityContext {
	if context != nil {
		trimSecurityOptions(context.WindowsOptions, context.SELinuxOptions)
	}
	return context
}

// trimSecurityOptions keeps what Pod Security looks at.
func trimSecurityOptions(windows *corev1.WindowsSecurityContextOptions, seLinux *corev1.SELinuxOptions) {
	if windows != nil {
		*windows = corev1.WindowsSecurityContextOptions{HostProcess: windows.HostProcess}
	}
	if seLinux != nil {
		seLinux.Level = ""
	}
}

// trimProbe keeps that there is a probe, its delay, and whether it names a host.
func trimProbe(probe *corev1.Probe) *corev1.Probe {
	if probe != nil {
		*probe = corev1.Probe{InitialDelaySeconds: probe.InitialDelaySeconds, ProbeHandler: corev1.ProbeHandler{HTTPGet: namedHost(probe.HTTPGet, probe.TCPSocket)}}
	}
	return probe
}

func trimLifecycle(lifecycle *corev1.Lifecycle) *corev1.Lifecycle {
	if lifecycle == nil {
		return nil
	}
	if hook := lifecycle.PostStart; hook != nil {
		*hook = corev1.LifecycleHandler{HTTPGet: namedHost(hook.HTTPGet, hook.TCPSocket)}
	}
	if hook := lifecycle.PreStop; hook != nil {
		*hook = corev1.LifecycleHandler{HTTPGet: namedHost(hook.HTTPGet, hook.TCPSocket), Sleep: sleepOf(hook)}
	}
	return lifecycle
}

// namedHost returns an action that names a host if one of the two does, which Pod Security refuses from 1.34.
func namedHost(get *corev1.HTTPGetAction, socket *corev1.TCPSocketAction) *corev1.HTTPGetAction {
	if get != nil && get.Host != "" || socket != nil && socket.Host != "" {
		return &corev1.HTTPGetAction{Host: withheld}
	}
	return nil
}

// trimVolume keeps a volume's type and the objects that it needs. One that may hold a component's configuration also
// keeps the paths of its keys.
func trimVolume(source *corev1.VolumeSource, configuring bool) {
	switch {
	case source.PersistentVolumeClaim != nil, source.HostPath != nil, source.EmptyDir != nil:
	case source.ConfigMap != nil:
		if !configuring {
			source.ConfigMap.Items = nil
		}
	case source.Projected != nil:
		source.Projected.Sources = slices.DeleteFunc(source.Projected.Sources, func(p corev1.VolumeProjection) bool { return p.ConfigMap == nil })
		for i, projection := range source.Projected.Sources {
			if source.Projected.Sources[i] = (corev1.VolumeProjection{ConfigMap: projection.ConfigMap}); !configuring {
				projection.ConfigMap.Items = nil
			}
		}
	case source.Ephemeral != nil:
		if claim := source.Ephemeral.VolumeClaimTemplate; claim != nil {
			*claim = corev1.PersistentVolumeClaimTemplate{Spec: trimClaimTemplate(&claim.ObjectMeta, &claim.Spec)}
		}
	case source.CSI != nil:
		source.CSI = &corev1.CSIVolumeSource{Driver: source.CSI.Driver}
	default:
		blank(source)
	}
}

// trimClaimTemplate keeps what decides which volume a claim can get.
func trimClaimTemplate(meta *metav1.ObjectMeta, spec *corev1.PersistentVolumeClaimSpec) corev1.PersistentVolumeClaimSpec {
	kept := corev1.PersistentVolumeClaimSpec{
		StorageClassName: spec.StorageClassName, AccessModes: spec.AccessModes, Resources: spec.Resources, Selector: spec.Selector, VolumeMode: spec.VolumeMode,
	}
	if class, found := meta.Annotations[corev1.BetaStorageClassAnnotation]; found {
		kept.StorageClassName = &class
	}
	return kept
}

// blank keeps which plugin a volume uses and nothing of its settings, which can hold credentials.
func blank[S corev1.VolumeSource | corev1.PersistentVolumeSource](source *S) {
	for _, field := range reflect.ValueOf(source).Elem().Fields() {
		if !field.IsNil() {
			field.Set(reflect.New(field.Type().Elem()))
		}
	}
}
