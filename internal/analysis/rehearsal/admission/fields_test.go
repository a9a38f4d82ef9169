package admission

import (
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/randfill"

	"upgradereadiness.dev/operator/internal/snapshot"
	"upgradereadiness.dev/operator/internal/snapshot/catalog"
)

// bearing says what each field of a pod's spec has to do with a roll. A new field of k8s.io/api must be put in one list.
type bearing struct {
	// modelled fields are kept, and say by what they are read.
	modelled map[string]string
	// irrelevant fields cannot keep a pod from being replaced, other than through a policy that reads them.
	irrelevant []string
	// notModelled fields can, and say what is done about that.
	notModelled map[string]string
}

var bearings = map[reflect.Type]bearing{
	reflect.TypeFor[corev1.PodSpec](): {
		modelled: map[string]string{
			"containers": "below", "initContainers": "below", "volumes": "below", "ephemeralContainers": "a replacement has none",
			"terminationGracePeriodSeconds": "the drain", "activeDeadlineSeconds": "ResourceQuota",
			"serviceAccountName": "ServiceAccount", "automountServiceAccountToken": "ServiceAccount",
			"securityContext": "PodSecurity", "hostNetwork": "PodSecurity, NodePorts", "hostPID": "PodSecurity", "hostIPC": "PodSecurity",
			"hostUsers": "PodSecurity", "os": "PodSecurity",
			"priorityClassName": "Priority", "priority": "Priority", "preemptionPolicy": "Priority",
			"runtimeClassName": "RuntimeClass", "overhead": "RuntimeClass, NodeResourcesFit", "resources": "NodeResourcesFit",
			"nodeName": "NodeName", "nodeSelector": "NodeAffinity", "affinity": "NodeAffinity, InterPodAffinity", "tolerations": "TaintToleration",
			"topologySpreadConstraints": "PodTopologySpread", "schedulerName": "the scheduler's availability", "resourceClaims": "DynamicResources",
		},
		irrelevant: []string{
			"restartPolicy", "dnsPolicy", "dnsConfig", "hostname", "subdomain", "hostAliases", "setHostnameAsFQDN", "hostnameOverride",
			"shareProcessNamespace", "enableServiceLinks",
			"serviceAccount",     // Trimming moves it to serviceAccountName.
			"evictionResponders", // They answer EvictionRequests, which a drain through the eviction API does not make.
		},
		notModelled: map[string]string{
			"schedulingGates": "a Warning", "readinessGates": "a Warning", "schedulingGroup": "the workload is named",
			"imagePullSecrets": "Secrets are not read, and no registry is asked",
		},
	},
	reflect.TypeFor[corev1.Container](): {
		modelled: map[string]string{
			"name": "what a webhook added", "image": "revisions", "resources": "LimitRanger, ResourceQuota, NodeResourcesFit",
			"restartPolicy": "NodeResourcesFit", "ports": "NodePorts", "securityContext": "PodSecurity", "lifecycle": "PodSecurity",
			"livenessProbe": "PodSecurity", "readinessProbe": "the time to start", "startupProbe": "the time to start",
			"envFrom": "ConfigMaps", "volumeMounts": "ConfigMaps",
		},
		irrelevant: []string{
			"command", "args", "workingDir", "resizePolicy", "restartPolicyRules", "volumeDevices", "terminationMessagePath",
			"terminationMessagePolicy", "imagePullPolicy", "stdin", "stdinOnce", "tty",
			"env", // Trimming moves the ConfigMaps that it names to envFrom.
		},
	},
	reflect.TypeFor[corev1.VolumeSource](): {
		modelled: map[string]string{
			"persistentVolumeClaim": "VolumeBinding", "ephemeral": "VolumeBinding, LimitRanger, ResourceQuota", "configMap": "ConfigMaps",
			"projected": "ConfigMaps", "hostPath": "PodSecurity", "csi": "the Volumes check",
		},
		irrelevant: []string{"emptyDir", "downwardAPI"},
		notModelled: withReason("the Volumes check judges the plugin", map[string]string{"secret": "Secrets are not read", "image": "no registry is asked"},
			"gcePersistentDisk", "awsElasticBlockStore", "gitRepo", "nfs", "iscsi", "glusterfs", "rbd", "flexVolume", "cinder", "cephfs", "flocker", "fc",
			"azureFile", "vsphereVolume", "quobyte", "azureDisk", "photonPersistentDisk", "portworxVolume", "scaleIO", "storageos"),
	},
}

func withReason(reason string, reasons map[string]string, fields ...string) map[string]string {
	for _, field := range fields {
		reasons[field] = reason
	}
	return reasons
}

func TestEveryFieldOfAPodSpecIsAccountedFor(t *testing.T) {
	for structure, b := range bearings {
		var fields []string
		for field := range structure.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			fields = append(fields, name)
		}
		listed := slices.Concat(slices.Collect(maps.Keys(b.modelled)), b.irrelevant, slices.Collect(maps.Keys(b.notModelled)))
		if diff := cmp.Diff(slices.Sorted(slices.Values(fields)), slices.Sorted(slices.Values(listed))); diff != "" {
			t.Errorf("%s (-in the API +listed):\n%s", structure, diff)
		}
	}
}

// randomPods yields pod specs in which any field may be set, each before and after trimming.
func randomPods(t *testing.T, yield func(whole, trimmed *corev1.PodSpec)) {
	t.Helper()
	source := catalog.New().SourceOf(snapshot.Pods)
	for seed := range int64(100) {
		var volumes []corev1.Volume
		filler := randfill.NewWithSeed(seed).NilChance(0.3).NumElements(1, 2).SkipFieldsWithPattern(regexp.MustCompile("^ManagedFields$"))
		pod := &corev1.Pod{}
		filler.Fill(&pod.Spec)
		for i, volume := range pod.Spec.Volumes {
			// A volume has one source.
			one := reflect.ValueOf(&corev1.VolumeSource{}).Elem()
			at := (int(seed) + i) % one.NumField()
			one.Field(at).Set(reflect.ValueOf(volume.VolumeSource).Field(at))
			volumes = append(volumes, corev1.Volume{Name: volume.Name, VolumeSource: one.Interface().(corev1.VolumeSource)})
		}
		pod.Name, pod.Spec.Volumes, pod.Spec.DeprecatedServiceAccount = "p", volumes, ""
		for _, container := range snapshot.ContainersOf(&pod.Spec) {
			for i := range container.Ports {
				container.Ports[i].HostPort |= 1
			}
		}
		whole := pod.Spec.DeepCopy()
		trimmed, ok := (&catalog.Reducer{}).Reduce(source, pod).Trimmed.(*corev1.Pod)
		if !ok {
			t.Fatalf("seed %d: the pod was not understood", seed)
		}
		yield(whole, &trimmed.Spec)
	}
}

func decoded(t *testing.T, spec *corev1.PodSpec) map[string]any {
	t.Helper()
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(spec)
	if err != nil {
		t.Fatal(err)
	}
	return fields
}

func TestTrimmingLeavesAloneWhatPoliciesAreToldIsKnown(t *testing.T) {
	randomPods(t, func(whole, trimmed *corev1.PodSpec) {
		// Policies see a pod after the API server has filled in its defaults.
		setAPIDefaults(whole)
		setAPIDefaults(trimmed)
		if diff := cmp.Diff(podSpecShape.Of(decoded(t, whole)), podSpecShape.Of(decoded(t, trimmed))); diff != "" {
			t.Fatalf("-whole +trimmed:\n%s", diff)
		}
	})
}

func TestTrimmingKeepsEveryModelledField(t *testing.T) {
	var kept strings.Builder
	randomPods(t, func(_, trimmed *corev1.PodSpec) {
		if err := json.NewEncoder(&kept).Encode(trimmed); err != nil {
			t.Fatal(err)
		}
	})
	for structure, b := range bearings {
		for field := range b.modelled {
			if !strings.Contains(kept.String(), `"`+field+`":`) {
				t.Errorf("%s of %s is dropped", field, structure)
			}
		}
	}
}
