package snapshot

import (
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The kinds of workload.
const (
	KindDeployment            = "Deployment"
	KindReplicaSet            = "ReplicaSet"
	KindStatefulSet           = "StatefulSet"
	KindDaemonSet             = "DaemonSet"
	KindJob                   = "Job"
	KindCronJob               = "CronJob"
	KindReplicationController = "ReplicationController"
)

// Workload is a built-in object with a pod template. A Deployment's ReplicaSets that are scaled to zero have
// no Template.Spec, since nothing will be created from them.
type Workload struct {
	Meta
	Template
	// ObjectLabels are the workload's own, not the template's.
	ObjectLabels Labels
	// AnnotationKeys are the template's.
	AnnotationKeys AnnotationKeys
	Owner          *Owner
	Claims         []string
	// Replicas is the desired number of pods: for a DaemonSet from its status, for a Job its parallelism,
	// and 0 for a CronJob and for a Job that is finished or suspended.
	Replicas int32
	// ReadyPods is what the status of a Deployment, ReplicaSet, StatefulSet or DaemonSet counts.
	ReadyPods int32
	Created   Instant
	// Finished marks a Job that has completed or failed.
	Finished    bool
	Terminating bool
	// CannotCreate marks a ReplicaSet whose last attempt to create a pod was refused.
	CannotCreate bool
	// WebhookUnreachableSince is set if those refusals began with a webhook that did not answer.
	WebhookUnreachableSince Instant
	// StatefulSet is nil for other kinds.
	StatefulSet *StatefulSet
	// Job is nil for kinds other than Job and CronJob.
	Job *Job
}

// StatefulSet is what only that kind has.
type StatefulSet struct {
	// Ordered means that a pod is created only while all before it are ready.
	Ordered bool
	// OnDelete means that the pods may be older than the template, which replaces them when they are deleted.
	OnDelete bool
	// CurrentRevision and UpdateRevision name ControllerRevisions. They differ while a rollout is under way.
	CurrentRevision, UpdateRevision string
	FirstOrdinal                    int32
	// Partition is how many pods, from the first, come back in the current revision when they are evicted.
	Partition      int32
	ClaimTemplates []ClaimTemplate
	// DeletesClaimsWhenScaled is persistentVolumeClaimRetentionPolicy.whenScaled: Delete.
	DeletesClaimsWhenScaled bool
}

// ClaimTemplate is one of a StatefulSet's volumeClaimTemplates, or a generic ephemeral volume.
type ClaimTemplate struct {
	Name string
	// StorageClass is nil for the default class.
	StorageClass *string
	Bytes        int64
	AccessModes  []corev1.PersistentVolumeAccessMode
	Selector     *metav1.LabelSelector
	// Block is volumeMode: Block.
	Block bool
}

// Job is what only a Job or a CronJob has.
type Job struct {
	Suspended bool
	// OnEviction is what the pod failure policy does about an evicted pod. Without a rule for it, that is Count.
	OnEviction batchv1.PodFailurePolicyAction
	// BackoffLimit is how many pods may fail, and Failed how many have.
	BackoffLimit, Failed int32
	// BackoffLimitPerIndex is nil for a Job that does not count by index.
	BackoffLimitPerIndex *int32
}

// RunsToCompletion reports whether the pods of a kind of owner end by themselves.
func RunsToCompletion(kind string) bool {
	return strings.HasSuffix(kind, "Job") || slices.Contains([]string{"Workflow", "TaskRun", "SparkApplication", "EphemeralRunner"}, kind)
}
