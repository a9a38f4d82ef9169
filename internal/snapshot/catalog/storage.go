package catalog

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"upgradereadiness.dev/operator/internal/snapshot"
)

func storageSources() []*Source {
	return []*Source{
		typed(snapshot.PersistentVolumes, "v1", "PersistentVolume", ClusterScoped, trimPersistentVolume, compactPersistentVolume),
		typed(snapshot.PersistentVolumeClaims, "v1", "PersistentVolumeClaim", Namespaced, trimClaim, compactClaim),
		typed(snapshot.StorageClasses, "storage.k8s.io/v1", "StorageClass", ClusterScoped, trimStorageClass, compactStorageClass),
		typed(snapshot.CSINodes, "storage.k8s.io/v1", "CSINode", ClusterScoped, trimCSINode, compactCSINode),
		typed(snapshot.CSIDrivers, "storage.k8s.io/v1", "CSIDriver", ClusterScoped, trimCSIDriver, compactCSIDriver),
	}
}

const longhornCopies = "numberOfReplicas"

func trimPersistentVolume(volume *corev1.PersistentVolume) {
	spec := &volume.Spec
	csi, rbd, cephFS := spec.CSI, spec.RBD, spec.CephFS
	blank(&spec.PersistentVolumeSource)
	// Where the data lies is kept for the advice that moves it. How to reach it and log in is not.
	if rbd != nil {
		spec.RBD = &corev1.RBDPersistentVolumeSource{RBDPool: rbd.RBDPool, RBDImage: rbd.RBDImage, FSType: rbd.FSType, ReadOnly: rbd.ReadOnly}
	}
	if cephFS != nil {
		spec.CephFS = &corev1.CephFSPersistentVolumeSource{Path: cephFS.Path, ReadOnly: cephFS.ReadOnly}
	}
	if csi != nil {
		spec.CSI.Driver = csi.Driver
		if csi.VolumeAttributes[longhornCopies] == "1" {
			spec.CSI.VolumeAttributes = map[string]string{longhornCopies: "1"}
		}
	}
	if claim := spec.ClaimRef; claim != nil {
		spec.ClaimRef = &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name}
	}
	spec.MountOptions, volume.Status = nil, corev1.PersistentVolumeStatus{Phase: volume.Status.Phase}
}

func compactPersistentVolume(r *Reducer, meta snapshot.Meta, volume *corev1.PersistentVolume) snapshot.Object {
	spec := &volume.Spec
	compact := &snapshot.PersistentVolume{
		Meta: meta, Field: snapshot.VolumeField(&spec.PersistentVolumeSource), NodeLocal: spec.Local != nil || spec.HostPath != nil,
		StorageClass: r.strings.share(storageClassOf(volume.Annotations, volume.Spec.StorageClassName)),
		Phase:        volume.Status.Phase, NodeAffinity: reachableFrom(volume), Offer: offerOf(volume),
		Retained: spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimRetain,
	}
	if compact.Field != "" {
		compact.InTree = compactInTree(spec)
	}
	if spec.CSI != nil {
		compact.CSIDriver, compact.SingleCopy = r.strings.share(spec.CSI.Driver), spec.CSI.VolumeAttributes[longhornCopies] == "1"
	}
	if claim := spec.ClaimRef; claim != nil {
		compact.ClaimNamespace, compact.ClaimName = r.strings.share(claim.Namespace), claim.Name
	}
	return compact
}

func compactInTree(spec *corev1.PersistentVolumeSpec) *snapshot.InTreeVolume {
	compact := &snapshot.InTreeVolume{Capacity: spec.Capacity, AccessModes: spec.AccessModes, Mode: spec.VolumeMode}
	if rbd := spec.RBD; rbd != nil {
		compact.Pool, compact.Image, compact.FSType, compact.ReadOnly = rbd.RBDPool, rbd.RBDImage, rbd.FSType, rbd.ReadOnly
	}
	if cephFS := spec.CephFS; cephFS != nil {
		compact.Path, compact.ReadOnly = cephFS.Path, cephFS.ReadOnly
	}
	return compact
}

// reachableFrom joins a volume's node affinity with its topology labels, as the scheduler's VolumeBinding and
// VolumeZone plugins do between them.
func reachableFrom(volume *corev1.PersistentVolume) *corev1.NodeSelector {
	var selector *corev1.NodeSelector
	if volume.Spec.NodeAffinity != nil {
		selector = volume.Spec.NodeAffinity.Required.DeepCopy()
	}
	for _, keys := range [][2]string{
		{corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone}, {corev1.LabelTopologyRegion, corev1.LabelFailureDomainBetaRegion},
	} {
		for _, key := range keys {
			if value := volume.Labels[key]; value != "" {
				selector = requireTopology(selector, keys, strings.Split(value, "__"))
			}
		}
	}
	return selector
}

// requireTopology accepts a node that has one of the values under either spelling of the label, or has neither label.
func requireTopology(selector *corev1.NodeSelector, keys [2]string, values []string) *corev1.NodeSelector {
	terms := []corev1.NodeSelectorTerm{{}}
	if selector != nil {
		terms = selector.NodeSelectorTerms
	}
	alternatives := [][]corev1.NodeSelectorRequirement{
		{{Key: keys[0], Operator: corev1.NodeSelectorOpIn, Values: values}},
		{{Key: keys[1], Operator: corev1.NodeSelectorOpIn, Values: values}},
		{{Key: keys[0], Operator: corev1.NodeSelectorOpDoesNotExist}, {Key: keys[1], Operator: corev1.NodeSelectorOpDoesNotExist}},
	}
	joined := &corev1.NodeSelector{}
	for _, term := range terms {
		for _, alternative := range alternatives {
			narrowed := *term.DeepCopy()
			narrowed.MatchExpressions = append(narrowed.MatchExpressions, alternative...)
			joined.NodeSelectorTerms = append(joined.NodeSelectorTerms, narrowed)
		}
	}
	return joined
}

// storageClassOf lets the old annotation win, as the control plane does. component-helpers has this too, but links every API group.
func storageClassOf(annotations map[string]string, field string) string {
	if class, annotated := annotations[corev1.BetaStorageClassAnnotation]; annotated {
		return class
	}
	return field
}
