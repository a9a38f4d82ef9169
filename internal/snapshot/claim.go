package snapshot

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// CSIDrivers says which drivers attach their volumes.
const CSIDrivers KindOf[*CSIDriver] = "csidrivers.storage.k8s.io"

// PersistentVolumeClaim is a PersistentVolumeClaim.
type PersistentVolumeClaim struct {
	Meta
	// Volume is empty until the claim is bound.
	Volume       string
	StorageClass string
	// Bound is the phase of that name.
	Bound bool
	// Bytes is the size that it requests.
	Bytes int64
	// Ephemeral marks a claim that is deleted and created again with its pod.
	Ephemeral   bool
	Terminating bool
	// SingleNode marks a claim that only one node at a time can mount, and SinglePod one that only one pod can.
	SingleNode, SinglePod bool
}

// VolumeOffer is what a PersistentVolume that is not bound has to give.
type VolumeOffer struct {
	Bytes int64
	// SingleNode marks a volume that only one node at a time can mount.
	SingleNode bool
}

// SingleNode reports whether access modes let only one node at a time mount a volume.
func SingleNode(modes []corev1.PersistentVolumeAccessMode) bool {
	return len(modes) > 0 && !slices.Contains(modes, corev1.ReadWriteMany) && !slices.Contains(modes, corev1.ReadOnlyMany)
}

// StorageClass is a StorageClass.
type StorageClass struct {
	Meta
	Provisioner string
	Default     bool
	Created     Instant
	// WaitsForConsumer is the volumeBindingMode WaitForFirstConsumer.
	WaitsForConsumer bool
	// AllowedTopologies is nil if volumes can be provisioned for any node.
	AllowedTopologies *corev1.NodeSelector
}

// DefaultStorageClass names the class of a new claim that names none, or is empty. Of several defaults the newest wins.
func (s *Snapshot) DefaultStorageClass() string {
	var newest *StorageClass
	for _, class := range StorageClasses.List(s) {
		if class.Default && (newest == nil || class.Created > newest.Created) {
			newest = class
		}
	}
	if newest == nil {
		return ""
	}
	return newest.Name
}

// CSINode lists the CSI drivers that are registered on the node of the same name.
type CSINode struct {
	Meta
	Drivers []string
	// AttachLimits holds the most volumes that the node can attach, for the drivers that have a limit.
	AttachLimits []AttachLimit
}

// AttachLimit is a CSINode's allocatable count for one driver.
type AttachLimit struct {
	Driver string
	Count  int32
}

// CSIDriver is a CSIDriver.
type CSIDriver struct {
	Meta
	// SkipsAttach is attachRequired: false.
	SkipsAttach bool
}
