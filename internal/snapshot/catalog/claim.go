package catalog

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"upgradereadiness.dev/operator/internal/snapshot"
)

func trimClaim(claim *corev1.PersistentVolumeClaim) {
	claim.Spec = corev1.PersistentVolumeClaimSpec{
		VolumeName: claim.Spec.VolumeName, StorageClassName: claim.Spec.StorageClassName, AccessModes: claim.Spec.AccessModes,
		Resources: corev1.VolumeResourceRequirements{Requests: claim.Spec.Resources.Requests},
	}
	claim.Status = corev1.PersistentVolumeClaimStatus{Phase: claim.Status.Phase}
}

func compactClaim(r *Reducer, meta snapshot.Meta, claim *corev1.PersistentVolumeClaim) snapshot.Object {
	owner, modes := metav1.GetControllerOfNoCopy(claim), claim.Spec.AccessModes
	return &snapshot.PersistentVolumeClaim{
		Meta: meta, Volume: claim.Spec.VolumeName, StorageClass: r.strings.share(storageClassOf(claim.Annotations, ptr.Deref(claim.Spec.StorageClassName, ""))),
		Bytes: claim.Spec.Resources.Requests.Storage().Value(), Bound: claim.Status.Phase == corev1.ClaimBound,
		Ephemeral: owner != nil && owner.Kind == "Pod", Terminating: claim.DeletionTimestamp != nil,
		SingleNode: snapshot.SingleNode(modes), SinglePod: slices.Contains(modes, corev1.ReadWriteOncePod),
	}
}

func offerOf(volume *corev1.PersistentVolume) *snapshot.VolumeOffer {
	if volume.Spec.ClaimRef != nil || volume.DeletionTimestamp != nil {
		return nil
	}
	return &snapshot.VolumeOffer{Bytes: volume.Spec.Capacity.Storage().Value(), SingleNode: snapshot.SingleNode(volume.Spec.AccessModes)}
}

func trimStorageClass(class *storagev1.StorageClass) { class.Parameters, class.MountOptions = nil, nil }

func compactStorageClass(_ *Reducer, meta snapshot.Meta, class *storagev1.StorageClass) snapshot.Object {
	return &snapshot.StorageClass{
		Meta: meta, Provisioner: class.Provisioner, Created: snapshot.InstantOf(class.CreationTimestamp.Time),
		Default: class.Annotations["storageclass.kubernetes.io/is-default-class"] == "true" ||
			class.Annotations["storageclass.beta.kubernetes.io/is-default-class"] == "true",
		WaitsForConsumer:  ptr.Deref(class.VolumeBindingMode, "") == storagev1.VolumeBindingWaitForFirstConsumer,
		AllowedTopologies: topologySelector(class.AllowedTopologies),
	}
}

func topologySelector(topologies []corev1.TopologySelectorTerm) *corev1.NodeSelector {
	if len(topologies) == 0 {
		return nil
	}
	selector := &corev1.NodeSelector{}
	for _, topology := range topologies {
		var term corev1.NodeSelectorTerm
		for _, label := range topology.MatchLabelExpressions {
			term.MatchExpressions = append(term.MatchExpressions,
				corev1.NodeSelectorRequirement{Key: label.Key, Operator: corev1.NodeSelectorOpIn, Values: label.Values})
		}
		selector.NodeSelectorTerms = append(selector.NodeSelectorTerms, term)
	}
	return selector
}

func trimCSINode(node *storagev1.CSINode) {
	node.Status = storagev1.CSINodeStatus{}
	for i, driver := range node.Spec.Drivers {
		node.Spec.Drivers[i] = storagev1.CSINodeDriver{Name: driver.Name, Allocatable: driver.Allocatable}
	}
}

func compactCSINode(r *Reducer, meta snapshot.Meta, node *storagev1.CSINode) snapshot.Object {
	compact := &snapshot.CSINode{Meta: meta}
	for _, driver := range node.Spec.Drivers {
		name := r.strings.share(driver.Name)
		compact.Drivers = append(compact.Drivers, name)
		if driver.Allocatable != nil && driver.Allocatable.Count != nil {
			compact.AttachLimits = append(compact.AttachLimits, snapshot.AttachLimit{Driver: name, Count: *driver.Allocatable.Count})
		}
	}
	return compact
}

func trimCSIDriver(driver *storagev1.CSIDriver) {
	driver.Spec = storagev1.CSIDriverSpec{AttachRequired: driver.Spec.AttachRequired}
}

func compactCSIDriver(_ *Reducer, meta snapshot.Meta, driver *storagev1.CSIDriver) snapshot.Object {
	return &snapshot.CSIDriver{Meta: meta, SkipsAttach: !ptr.Deref(driver.Spec.AttachRequired, true)}
}
