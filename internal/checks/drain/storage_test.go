package drain_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	. "upgradereadiness.dev/operator/internal/checks/checktest"
	"upgradereadiness.dev/operator/internal/checks/drain"
	"upgradereadiness.dev/operator/internal/snapshot"
)

func mounts(claim string) string {
	return "volumes: [{name: data, persistentVolumeClaim: {claimName: " + claim + "}}]"
}

// disk is a claim that is bound to a volume of the CSI driver "disk".
func disk(name, mode string) YAML {
	return YAML(fmt.Sprintf(`
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {namespace: shop, name: %[1]s}, spec: {accessModes: [%[2]s], volumeName: pv-%[1]s}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: pv-%[1]s}, spec: {csi: {driver: disk, volumeHandle: x}, claimRef: {namespace: shop, name: %[1]s}}}`, name, mode))
}

func csiNode(name, drivers string) YAML {
	return YAML("{apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: " + name + "}, spec: {drivers: [" + drivers + "]}}")
}

func TestAttachingVolumes(t *testing.T) {
	twoDisks := func(node, drivers string) Cluster {
		db := StatefulSet("db", "n0", "n0").Pods(func(i int, pod *corev1.Pod) {
			claim := &corev1.PersistentVolumeClaimVolumeSource{ClaimName: fmt.Sprint("data-", i)}
			pod.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: claim}}}
		})
		return Of(Nodes(2), db, oneMayGo("db"), disk("data-0", "ReadWriteOnce"), disk("data-1", "ReadWriteOnce"), csiNode("n0", "{name: disk}"), csiNode(node, drivers))
	}
	shared := func(mode string, others ...Part) Cluster {
		return Of(append(others, Nodes(2), Deployment("web", "n0", "n0").Spec(mounts("data")), oneMayGo("web"), disk("data", mode))...)
	}
	const limitOfOne = "{name: disk, allocatable: {count: 1}}"
	dbStalls := []string{"Blocker RollStalls PodDisruptionBudget/db"}
	attacher := func() *AppBuilder {
		return Deployment("disk-csi-controller", "n1").Spec("containers: [{name: csi-attacher, image: csi-attacher}]")
	}
	RunCases(t, map[string]Case{
		"the other node can attach one":  {Cluster: twoDisks("n1", limitOfOne), Spec: inPlace},
		"it can attach none":             {Cluster: twoDisks("n1", "{name: disk, allocatable: {count: 0}}"), Spec: inPlace, Want: dbStalls, Says: []string{"1 at the limit of attached volumes"}},
		"it lacks the driver":            {Cluster: twoDisks("n1", ""), Spec: inPlace, Want: []string{"Blocker RollStalls CSIDriver/disk"}},
		"a shared volume counts once":    {Cluster: shared("ReadWriteMany", csiNode("n0", limitOfOne), csiNode("n1", limitOfOne)), Spec: inPlace},
		"one node at a time attaches it": {Cluster: shared("ReadWriteOnce"), Spec: inPlace, Want: []string{stalls}, Says: []string{"attached to n0"}},
		"unless its driver attaches nothing": {Spec: inPlace,
			Cluster: shared("ReadWriteOnce", YAML("{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk}, spec: {attachRequired: false}}"))},
		"with no PDB both move": {Spec: inPlace, Want: []string{"Warning WorkloadGoesDown Deployment/web"},
			Cluster: Of(Nodes(2), Deployment("web", "n0", "n0").Spec(mounts("data")), disk("data", "ReadWriteOnce"))},
		"the controller is only moved": {Cluster: shared("ReadWriteMany", attacher()), Spec: inPlace, Want: []string{singles}},
		"the controller crashes": {Spec: inPlace, Want: []string{"Blocker RollStalls Deployment/disk-csi-controller"},
			Cluster: shared("ReadWriteMany", attacher().Unready(1, time.Hour, "CrashLoopBackOff"))},
	}, drain.Check)
}

func TestBindingVolumes(t *testing.T) {
	scratch := func(class string, others ...Part) Cluster {
		template := "volumes: [{name: scratch, ephemeral: {volumeClaimTemplate: {spec: {" + class + "accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}}}]"
		return Of(append(others, Nodes(2), Deployment("web", "n0", "n0").Spec(template), oneMayGo("web"), disk("other", "ReadWriteOnce"))...)
	}
	class := func(fields string) Part {
		return YAML("{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast, annotations: {storageclass.kubernetes.io/is-default-class: 'true'}}, " + fields + "}")
	}
	local := func(size string, nodes ...string) Part {
		var manifests []string
		for i, node := range nodes {
			manifests = append(manifests, fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: local-%d}, spec: {storageClassName: fast, capacity: {storage: %s},
  local: {path: /d}, nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [%s]}]}]}}}}`, i, size, node))
		}
		return YAML(strings.Join(manifests, "\n---\n"))
	}
	newerDefault := YAML(`{apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: disk,
  metadata: {name: newer, creationTimestamp: '2026-05-01T00:00:00Z', annotations: {storageclass.kubernetes.io/is-default-class: 'true'}}}`)
	const fast = "storageClassName: fast, "
	static, onClass := class("provisioner: kubernetes.io/no-provisioner"), []string{"Blocker RollStalls StorageClass/fast"}
	deleted := YAML("{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {namespace: shop, name: data, deletionTimestamp: '2026-06-01T00:00:00Z'}, spec: {volumeName: pv-data}}")
	RunCases(t, map[string]Case{
		"its class provisions":    {Cluster: scratch(fast, class("provisioner: disk")), Spec: inPlace},
		"the default class does":  {Cluster: scratch("", class("provisioner: disk")), Spec: inPlace},
		"its class is gone":       {Cluster: scratch(fast), Spec: inPlace, Want: onClass, Says: []string{"does not exist"}},
		"the newest default does": {Cluster: scratch("", class("provisioner: kubernetes.io/no-provisioner"), newerDefault), Spec: inPlace},
		"there is no default":     {Cluster: scratch(""), Spec: inPlace, Want: []string{stalls}, Says: []string{"no StorageClass"}},
		"static volumes suffice":  {Cluster: scratch(fast, static, local("2Gi", "n1", "n1", "n0", "n0")), Spec: inPlace},
		"they are too small":      {Cluster: scratch(fast, static, local("1Gi", "n1", "n1", "n0", "n0")), Spec: inPlace, Want: onClass},
		"they run out":            {Cluster: scratch(fast, static, local("2Gi", "n1", "n1")), Spec: inPlace, Want: []string{stalls}, Says: []string{"no available PersistentVolume"}},
		"a provisioner offers them again": {Spec: inPlace, Want: []string{"Info ConstraintNotModelled Deployment/web"}, Cluster: scratch(fast, static, YAML(`
{apiVersion: v1, kind: PersistentVolumeClaim, spec: {volumeName: used},
  metadata: {namespace: shop, name: web-0-scratch, ownerReferences: [{apiVersion: v1, kind: Pod, name: web-0, controller: true}]}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: used},
  spec: {storageClassName: fast, local: {path: /d}, persistentVolumeReclaimPolicy: Delete, claimRef: {namespace: shop, name: web-0-scratch}}}`))},
		"the class allows one zone": {Spec: inPlace, Want: []string{stalls}, Says: []string{"out of reach"},
			Cluster: scratch(fast, class("provisioner: disk, allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [a]}]}]"))},
		"a claim is being deleted": {Cluster: threeReplicas(mounts("data"), disk("data", "ReadWriteMany"), deleted), Spec: inPlace, Want: []string{"Blocker RollStalls PersistentVolumeClaim/data"}},
	}, drain.Check)
}

func TestResourceClaims(t *testing.T) {
	devices := func(node string, models ...string) Part {
		var list []string
		for i, model := range models {
			list = append(list, fmt.Sprintf("{name: gpu-%d, attributes: {model: {string: %s}}}", i, model))
		}
		return YAML(fmt.Sprintf("{apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: {name: %[1]s}, spec: {driver: gpu.test, nodeName: %[1]s, pool: {name: %[1]s}, devices: [%s]}}",
			node, strings.Join(list, ", ")))
	}
	cluster := func(version, requests string, others ...Part) Cluster {
		return Of(append([]Part{
			Nodes(2), Deployment("web", "n0", "n0").Spec("resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]"), oneMayGo("web"), devices("n0", "big", "small", "big", "small"),
			YAML(`{apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu}, spec: {selectors: [{cel: {expression: "device.driver == 'gpu.test'"}}]}}`),
			YAML("{apiVersion: resource.k8s.io/" + version + ", kind: ResourceClaimTemplate, metadata: {namespace: shop, name: gpu}, spec: {spec: {devices: {requests: [" + requests + "]}}}}"),
		}, others...)...)
	}
	const anyOne = "{name: any, exactly: {deviceClassName: gpu}}"
	const big = `{name: big, exactly: {deviceClassName: gpu, selectors: [{cel: {expression: "device.attributes['gpu.test'].model == 'big'"}}]}}`
	short := []string{"short of devices"}
	RunCases(t, map[string]Case{
		"a device is free":            {Cluster: cluster("v1", anyOne, devices("n1", "small")), Spec: inPlace},
		"the other node has none":     {Cluster: cluster("v1", anyOne), Spec: inPlace, Want: []string{stalls}, Says: short},
		"a new node brings its own":   {Cluster: cluster("v1", anyOne), Spec: surge},
		"a selector rules it out":     {Cluster: cluster("v1", big, devices("n1", "small")), Spec: inPlace, Want: []string{stalls}, Says: short},
		"one request makes way":       {Cluster: cluster("v1", anyOne+", "+big, devices("n1", "big", "small")), Spec: inPlace},
		"v1beta1 has another shape":   {Cluster: cluster("v1beta1", "{name: two, deviceClassName: gpu, count: 2}", devices("n1", "big")), Spec: inPlace, Want: []string{stalls}},
		"its class is gone":           {Cluster: cluster("v1", "{name: any, exactly: {deviceClassName: tpu}}"), Spec: inPlace, Want: []string{"Blocker RollStalls DeviceClass/tpu"}},
		"alternatives are not judged": {Cluster: cluster("v1", "{name: any, firstAvailable: [{name: a, deviceClassName: gpu}]}"), Spec: inPlace, Want: []string{"Info ConstraintNotModelled Deployment/web"}},
		"slices may not be read":      {Cluster: cluster("v1", anyOne).Without(snapshot.ResourceSlices), Spec: inPlace, Want: []string{"Unknown KindNotRead ResourceSlice/", "Info ConstraintNotModelled Deployment/web"}},
	}, drain.Check)
}
