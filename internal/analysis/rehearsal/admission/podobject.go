package admission

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/admission/partial"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// The shapes below list the fields that trimming leaves as they are. An expression that reads any other has no value.
var (
	probeShape   = partial.Shape{}.Known("initialDelaySeconds")
	seLinuxShape = partial.Shape{}.Known("user", "role", "type")
	windowsShape = partial.Shape{}.Known("hostProcess")

	containerShape = partial.Shape{
		"ports":        partial.Shape{}.Known("containerPort", "hostPort", "hostIP", "protocol"),
		"volumeMounts": partial.Shape{}.Known("name", "readOnly"),
		"lifecycle":    {"postStart": {}, "preStop": {}},
		"securityContext": partial.Shape{"seLinuxOptions": seLinuxShape, "windowsOptions": windowsShape}.Known("capabilities", "privileged", "runAsUser",
			"runAsGroup", "runAsNonRoot", "readOnlyRootFilesystem", "allowPrivilegeEscalation", "procMount", "seccompProfile", "appArmorProfile"),
		"livenessProbe": probeShape, "readinessProbe": probeShape, "startupProbe": probeShape,
	}.Known("name", "image", "imagePullPolicy", "resources", "restartPolicy")

	podSpecShape = partial.Shape{
		"containers": containerShape, "initContainers": containerShape, "volumes": volumeShape(), "schedulingGroup": {},
		"ephemeralContainers": partial.Shape{"securityContext": containerShape["securityContext"]}.Known("name", "image"),
		"securityContext": partial.Shape{"seLinuxOptions": seLinuxShape, "windowsOptions": windowsShape, "sysctls": partial.Shape{}.Known("name")}.Known(
			"runAsUser", "runAsGroup", "runAsNonRoot", "supplementalGroups", "supplementalGroupsPolicy", "fsGroup", "fsGroupChangePolicy",
			"seccompProfile", "appArmorProfile", "seLinuxChangePolicy"),
	}.Known("terminationGracePeriodSeconds", "activeDeadlineSeconds", "serviceAccountName", "automountServiceAccountToken", "os", "restartPolicy",
		"readinessGates", "hostNetwork", "hostPID", "hostIPC", "hostUsers", "shareProcessNamespace", "nodeName", "nodeSelector", "affinity", "tolerations",
		"topologySpreadConstraints", "schedulerName", "schedulingGates", "priorityClassName", "priority", "preemptionPolicy", "runtimeClassName",
		"overhead", "resources", "resourceClaims", "enableServiceLinks", "dnsPolicy", "setHostnameAsFQDN")
)

// volumeShape knows the type of every volume, and the settings of a few.
func volumeShape() partial.Shape {
	shape := partial.Shape{}
	for field := range reflect.TypeFor[corev1.VolumeSource]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		shape[name] = partial.Shape{}
	}
	shape["configMap"].Known("name", "optional")
	shape["csi"].Known("driver")
	return shape.Known("name", "hostPath", "emptyDir")
}

// newPodObject returns a pod that is being created, as CEL sees it.
func (c *Chain) newPodObject(pod Stored, d *draft) partial.Fields {
	claims := len(d.claims)
	switch {
	case d.asked.Spec == nil:
		claims = len(d.witness.Claims) - len(pod.Spec.EphemeralVolumes)
	case d.ownedBy(snapshot.KindStatefulSet):
		claims += len(d.workload.StatefulSet.ClaimTemplates)
	}
	object := podObject(pod, func() any {
		spec := c.specObject(pod, claims)
		if d.ownedBy(snapshot.KindDaemonSet) || d.asked.Spec == nil {
			// The controller may tie the pod to its node, and a custom one may have set gates that are gone by now.
			delete(spec, "affinity")
		}
		if d.asked.Spec == nil {
			delete(spec, "nodeName")
			delete(spec, "schedulingGates")
		}
		return spec
	})
	if meta, ok := object["metadata"].(partial.Fields); ok {
		meta["finalizers"], meta["deletionTimestamp"] = partial.List(pod.Finalizers.List()...), nil
		if d.workload != nil {
			meta["generateName"] = d.workload.Name + "-"
		}
	}
	return object
}

// addAnnotations tells CEL which annotations an admitted pod has, but not their values.
func addAnnotations(object partial.Fields, d *draft) {
	meta, ok := object["metadata"].(partial.Fields)
	// LimitRanger, the Job controller and the API server's AppArmor defaults each add an annotation.
	added := d.mutated || len(d.changedBy) > 0 || d.ownedBy(snapshot.KindJob) || d.Spec.Has(snapshot.HasAppArmorField)
	switch {
	case !ok, d.asked.Spec == nil:
	case !d.annotationKeys.Empty():
		meta["annotations"] = partial.Keys{Has: d.annotationKeys.Has, MayHaveOthers: added}
	case !added:
		meta["annotations"] = nil
	}
}

// storedPodObject returns a pod that exists, as CEL sees it. Its claims are not known, and so neither are its volumes.
func (c *Chain) storedPodObject(pod Stored) partial.Fields {
	return podObject(pod, func() any {
		spec := c.specObject(pod, 0)
		for _, field := range []string{"volumes", "nodeName", "affinity", "schedulingGates"} {
			delete(spec, field)
		}
		return spec
	})
}

func podObject(pod Stored, spec func() any) partial.Fields {
	meta := metadata(pod.Namespace, pod.Name, pod.Labels.Map())
	if owner := pod.Owner; owner != nil {
		meta["ownerReferences"] = []any{partial.Fields{"apiVersion": owner.APIVersion, "kind": owner.Kind, "name": owner.Name, "controller": true}}
	}
	return partial.Fields{"apiVersion": "v1", "kind": "Pod", "metadata": meta, "spec": lazily(spec)}
}

// specObject puts back the volumes that a compact spec leaves out, as far as they are known.
func (c *Chain) specObject(pod Stored, claims int) partial.Fields {
	const token = "kube-api-access-token"
	spec := pod.Spec.Decode()
	setAPIDefaults(spec)
	if c.accounts.mountsToken(pod, spec.AutomountServiceAccountToken) {
		spec.Volumes = append(spec.Volumes, corev1.Volume{Name: token, VolumeSource: corev1.VolumeSource{Projected: &corev1.ProjectedVolumeSource{}}})
		for _, container := range snapshot.ContainersOf(spec) {
			container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: token, ReadOnly: true})
		}
	}
	named := len(spec.Volumes)
	claim := corev1.Volume{VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{}}}
	spec.Volumes = append(spec.Volumes, slices.Repeat([]corev1.Volume{claim}, max(claims, 0))...)

	// A pod spec holds nothing that cannot be converted.
	whole, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(spec)
	known, _ := podSpecShape.Of(whole).(partial.Fields)
	volumes, _ := known["volumes"].([]any)
	for _, volume := range volumes[named:] {
		if fields, ok := volume.(partial.Fields); ok {
			delete(fields, "name")
		}
	}
	return known
}

// setAPIDefaults fills in the known fields that the API server does, and that a manifest may lack.
func setAPIDefaults(spec *corev1.PodSpec) {
	snapshot.DefaultRequests(spec)
	spec.ServiceAccountName = cmp.Or(spec.ServiceAccountName, snapshot.DefaultServiceAccount)
	spec.SchedulerName = cmp.Or(spec.SchedulerName, corev1.DefaultSchedulerName)
	spec.RestartPolicy = cmp.Or(spec.RestartPolicy, corev1.RestartPolicyAlways)
	spec.DNSPolicy = cmp.Or(spec.DNSPolicy, corev1.DNSClusterFirst)
	spec.EnableServiceLinks = cmp.Or(spec.EnableServiceLinks, new(corev1.DefaultEnableServiceLinks))
	spec.SecurityContext = cmp.Or(spec.SecurityContext, &corev1.PodSecurityContext{})
	spec.Priority = cmp.Or(spec.Priority, new(int32(0)))
	spec.TerminationGracePeriodSeconds = cmp.Or(spec.TerminationGracePeriodSeconds, new(int64(corev1.DefaultTerminationGracePeriodSeconds)))
	SetContainerDefaults(spec)
}

// SetContainerDefaults fills in each container's pull policy and its ports' protocols, as the API server does.
func SetContainerDefaults(spec *corev1.PodSpec) {
	for _, container := range snapshot.ContainersOf(spec) {
		name := container.Image[strings.LastIndex(container.Image, "/")+1:]
		if strings.HasSuffix(name, ":latest") || !strings.Contains(name, ":") {
			container.ImagePullPolicy = cmp.Or(container.ImagePullPolicy, corev1.PullAlways)
		}
		container.ImagePullPolicy = cmp.Or(container.ImagePullPolicy, corev1.PullIfNotPresent)
		for i := range container.Ports {
			container.Ports[i].Protocol = cmp.Or(container.Ports[i].Protocol, corev1.ProtocolTCP)
		}
	}
}
