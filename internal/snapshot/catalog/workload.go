package catalog

import (
	"math"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"upgradereadiness.dev/operator/internal/snapshot"
)

func workloadSources() []*Source {
	onceInExtensions := func(s *Source) { s.FormerGroups = []string{"extensions"} }
	return []*Source{
		typed(snapshot.Pods, "v1", "Pod", Namespaced, trimPod, compactPod),
		typed(snapshot.Deployments, "apps/v1", snapshot.KindDeployment, Namespaced, trimDeployment, compactDeployment).With(onceInExtensions),
		typed(snapshot.ReplicaSets, "apps/v1", snapshot.KindReplicaSet, Namespaced, trimReplicaSet, compactReplicaSet).With(onceInExtensions),
		typed(snapshot.DaemonSets, "apps/v1", snapshot.KindDaemonSet, Namespaced, trimDaemonSet, compactDaemonSet).With(onceInExtensions),
		typed(snapshot.StatefulSets, "apps/v1", snapshot.KindStatefulSet, Namespaced, trimStatefulSet, compactStatefulSet),
		typed(snapshot.Jobs, "batch/v1", snapshot.KindJob, Namespaced, trimJob, compactJob),
		typed(snapshot.CronJobs, "batch/v1", snapshot.KindCronJob, Namespaced, trimCronJob, compactCronJob),
		typed(snapshot.ReplicationControllers, "v1", snapshot.KindReplicationController, Namespaced, trimController, compactController),
		revisionSource(),
	}
}

// templateOf returns a workload's pod template, or nil for any other object.
func templateOf(object Object) *corev1.PodTemplateSpec {
	switch w := object.(type) {
	case *appsv1.Deployment:
		return &w.Spec.Template
	case *appsv1.ReplicaSet:
		return &w.Spec.Template
	case *appsv1.DaemonSet:
		return &w.Spec.Template
	case *appsv1.StatefulSet:
		return &w.Spec.Template
	case *batchv1.Job:
		return &w.Spec.Template
	case *batchv1.CronJob:
		return &w.Spec.JobTemplate.Spec.Template
	case *corev1.ReplicationController:
		return w.Spec.Template
	}
	return nil
}

func (r *Reducer) workload(meta snapshot.Meta, object *metav1.ObjectMeta, template *corev1.PodTemplateSpec, replicas int32) *snapshot.Workload {
	workload := &snapshot.Workload{Meta: meta, Owner: r.owner(object), Replicas: replicas, Terminating: object.DeletionTimestamp != nil}
	workload.Created = snapshot.InstantOf(object.CreationTimestamp.Time)
	if template != nil {
		workload.ObjectLabels, workload.AnnotationKeys = snapshot.NewLabels(object.Labels), annotationKeysOf(&template.ObjectMeta)
		workload.Template, workload.Claims = r.template(&template.ObjectMeta, template.Spec)
	}
	return workload
}

func trimDeployment(d *appsv1.Deployment) {
	trimTemplate(&d.Spec.Template)
	d.Spec = appsv1.DeploymentSpec{Replicas: d.Spec.Replicas, Template: d.Spec.Template, Strategy: d.Spec.Strategy, Paused: d.Spec.Paused}
	d.Status = appsv1.DeploymentStatus{ReadyReplicas: d.Status.ReadyReplicas}
}

func compactDeployment(r *Reducer, meta snapshot.Meta, d *appsv1.Deployment) snapshot.Object {
	workload := r.workload(meta, &d.ObjectMeta, &d.Spec.Template, ptr.Deref(d.Spec.Replicas, 1))
	workload.ReadyPods = d.Status.ReadyReplicas
	return workload
}

// retired reports whether a ReplicaSet is only kept for a rollback. A Deployment has ten of those by default.
func retired(set *appsv1.ReplicaSet) bool {
	return ptr.Deref(set.Spec.Replicas, 1) == 0 && metav1.GetControllerOfNoCopy(set) != nil
}

var createRefused = appsv1.ReplicaSetCondition{Type: appsv1.ReplicaSetReplicaFailure, Status: corev1.ConditionTrue, Reason: "FailedCreate"}

// webhookUnreachable is how the API server tells a webhook that does not answer from one that denies.
const webhookUnreachable = "failed calling webhook"

func trimReplicaSet(set *appsv1.ReplicaSet) {
	if retired(set) {
		set.Spec.Template = corev1.PodTemplateSpec{}
	}
	trimTemplate(&set.Spec.Template)
	set.Spec = appsv1.ReplicaSetSpec{Replicas: set.Spec.Replicas, Template: set.Spec.Template}
	conditions := set.Status.Conditions
	refused := slices.IndexFunc(conditions, func(c appsv1.ReplicaSetCondition) bool {
		return c.Type == createRefused.Type && c.Status == createRefused.Status && c.Reason == createRefused.Reason
	})
	if set.Status = (appsv1.ReplicaSetStatus{ReadyReplicas: set.Status.ReadyReplicas}); refused >= 0 {
		kept := createRefused
		if strings.Contains(conditions[refused].Message, webhookUnreachable) {
			kept.Message, kept.LastTransitionTime = webhookUnreachable, conditions[refused].LastTransitionTime
		}
		set.Status.Conditions = []appsv1.ReplicaSetCondition{kept}
	}
}

func compactReplicaSet(r *Reducer, meta snapshot.Meta, set *appsv1.ReplicaSet) snapshot.Object {
	if retired(set) {
		meta.UID = ""
		return r.workload(meta, &set.ObjectMeta, nil, 0)
	}
	workload := r.workload(meta, &set.ObjectMeta, &set.Spec.Template, ptr.Deref(set.Spec.Replicas, 1))
	workload.ReadyPods = set.Status.ReadyReplicas
	if workload.CannotCreate = len(set.Status.Conditions) > 0; workload.CannotCreate {
		workload.WebhookUnreachableSince = snapshot.InstantOf(set.Status.Conditions[0].LastTransitionTime.Time)
	}
	return workload
}

func trimDaemonSet(set *appsv1.DaemonSet) {
	trimTemplate(&set.Spec.Template)
	set.Spec = appsv1.DaemonSetSpec{Template: set.Spec.Template, UpdateStrategy: appsv1.DaemonSetUpdateStrategy{Type: set.Spec.UpdateStrategy.Type}}
	set.Status = appsv1.DaemonSetStatus{DesiredNumberScheduled: set.Status.DesiredNumberScheduled, NumberReady: set.Status.NumberReady}
}

func compactDaemonSet(r *Reducer, meta snapshot.Meta, set *appsv1.DaemonSet) snapshot.Object {
	workload := r.workload(meta, &set.ObjectMeta, &set.Spec.Template, set.Status.DesiredNumberScheduled)
	workload.ReadyPods = set.Status.NumberReady
	return workload
}

func trimStatefulSet(set *appsv1.StatefulSet) {
	trimTemplate(&set.Spec.Template)
	for i, claim := range set.Spec.VolumeClaimTemplates {
		set.Spec.VolumeClaimTemplates[i] = corev1.PersistentVolumeClaim{
			ObjectMeta: metav1.ObjectMeta{Name: claim.Name}, Spec: trimClaimTemplate(&claim.ObjectMeta, &claim.Spec),
		}
	}
	set.Spec.Selector, set.Spec.ServiceName = nil, ""
	set.Status = appsv1.StatefulSetStatus{
		CurrentRevision: set.Status.CurrentRevision, UpdateRevision: set.Status.UpdateRevision, CurrentReplicas: set.Status.CurrentReplicas,
		ReadyReplicas: set.Status.ReadyReplicas,
	}
}

func compactStatefulSet(r *Reducer, meta snapshot.Meta, set *appsv1.StatefulSet) snapshot.Object {
	workload := r.workload(meta, &set.ObjectMeta, &set.Spec.Template, ptr.Deref(set.Spec.Replicas, 1))
	workload.ReadyPods = set.Status.ReadyReplicas
	workload.StatefulSet = &snapshot.StatefulSet{
		Ordered:         set.Spec.PodManagementPolicy != appsv1.ParallelPodManagement,
		OnDelete:        set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType,
		CurrentRevision: set.Status.CurrentRevision, UpdateRevision: set.Status.UpdateRevision,
		FirstOrdinal: ptr.Deref(set.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start, Partition: partitionOf(set),
	}
	if retention := set.Spec.PersistentVolumeClaimRetentionPolicy; retention != nil {
		workload.StatefulSet.DeletesClaimsWhenScaled = retention.WhenScaled == appsv1.DeletePersistentVolumeClaimRetentionPolicyType
	}
	for i := range set.Spec.VolumeClaimTemplates {
		claim := &set.Spec.VolumeClaimTemplates[i]
		workload.StatefulSet.ClaimTemplates = append(workload.StatefulSet.ClaimTemplates, claimTemplate(claim.Name, &claim.Spec))
	}
	return workload
}

func partitionOf(set *appsv1.StatefulSet) int32 {
	switch strategy := set.Spec.UpdateStrategy; {
	case strategy.Type == appsv1.OnDeleteStatefulSetStrategyType, strategy.Type == "" && strategy.RollingUpdate == nil:
		return 0
	case strategy.RollingUpdate != nil:
		return ptr.Deref(strategy.RollingUpdate.Partition, 0)
	}
	// Without rollingUpdate the controller goes by its count of current pods, which the eviction has lowered by one.
	return max(set.Status.CurrentReplicas-1, 0)
}

func trimJobSpec(spec *batchv1.JobSpec) {
	trimTemplate(&spec.Template)
	kept := batchv1.JobSpec{
		Parallelism: spec.Parallelism, Suspend: spec.Suspend, Template: spec.Template,
		BackoffLimit: spec.BackoffLimit, BackoffLimitPerIndex: spec.BackoffLimitPerIndex,
	}
	if action := actionOnEviction(spec); action != batchv1.PodFailurePolicyActionCount {
		kept.PodFailurePolicy = &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{{
			Action: action, OnPodConditions: []batchv1.PodFailurePolicyOnPodConditionsPattern{{Type: corev1.DisruptionTarget}},
		}}}
	}
	*spec = kept
}

// actionOnEviction returns the action of the first rule of a pod failure policy that an evicted pod meets.
func actionOnEviction(spec *batchv1.JobSpec) batchv1.PodFailurePolicyAction {
	const terminated, killed = 128 + 15, 128 + 9
	for _, rule := range ptr.Deref(spec.PodFailurePolicy, batchv1.PodFailurePolicy{}).Rules {
		met := slices.ContainsFunc(rule.OnPodConditions, func(c batchv1.PodFailurePolicyOnPodConditionsPattern) bool {
			return c.Type == corev1.DisruptionTarget && c.Status != corev1.ConditionFalse && c.Status != corev1.ConditionUnknown
		})
		if codes := rule.OnExitCodes; codes != nil {
			listed := slices.Contains(codes.Values, terminated) || slices.Contains(codes.Values, killed)
			met = listed == (codes.Operator == batchv1.PodFailurePolicyOnExitCodesOpIn)
		}
		if met {
			return rule.Action
		}
	}
	return batchv1.PodFailurePolicyActionCount
}

func jobOf(spec *batchv1.JobSpec) *snapshot.Job {
	limit := int32(6)
	if spec.BackoffLimitPerIndex != nil {
		limit = math.MaxInt32
	}
	return &snapshot.Job{
		Suspended: ptr.Deref(spec.Suspend, false), OnEviction: actionOnEviction(spec),
		BackoffLimit: ptr.Deref(spec.BackoffLimit, limit), BackoffLimitPerIndex: spec.BackoffLimitPerIndex,
	}
}

func trimJob(job *batchv1.Job) {
	trimJobSpec(&job.Spec)
	ended := slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool {
		return c.Status == corev1.ConditionTrue && (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed)
	})
	if job.Status = (batchv1.JobStatus{Failed: job.Status.Failed}); ended {
		job.Status.Conditions = []batchv1.JobCondition{{Type: batchv1.JobComplete, Status: corev1.ConditionTrue}}
	}
}

func compactJob(r *Reducer, meta snapshot.Meta, job *batchv1.Job) snapshot.Object {
	workload := r.workload(meta, &job.ObjectMeta, &job.Spec.Template, ptr.Deref(job.Spec.Parallelism, 1))
	workload.Finished = len(job.Status.Conditions) > 0
	workload.Job = jobOf(&job.Spec)
	workload.Job.Failed = job.Status.Failed
	if workload.Finished || workload.Job.Suspended {
		workload.Replicas = 0
	}
	return workload
}

func trimCronJob(job *batchv1.CronJob) {
	trimJobSpec(&job.Spec.JobTemplate.Spec)
	job.Spec = batchv1.CronJobSpec{Suspend: job.Spec.Suspend, JobTemplate: batchv1.JobTemplateSpec{Spec: job.Spec.JobTemplate.Spec}}
	job.Status = batchv1.CronJobStatus{}
}

func compactCronJob(r *Reducer, meta snapshot.Meta, job *batchv1.CronJob) snapshot.Object {
	workload := r.workload(meta, &job.ObjectMeta, &job.Spec.JobTemplate.Spec.Template, 0)
	workload.Job = jobOf(&job.Spec.JobTemplate.Spec)
	workload.Job.Suspended = ptr.Deref(job.Spec.Suspend, false)
	return workload
}

func trimController(controller *corev1.ReplicationController) {
	if controller.Spec.Template == nil {
		controller.Spec.Template = &corev1.PodTemplateSpec{}
	}
	trimTemplate(controller.Spec.Template)
	controller.Spec.Selector, controller.Status = nil, corev1.ReplicationControllerStatus{}
}

func compactController(r *Reducer, meta snapshot.Meta, controller *corev1.ReplicationController) snapshot.Object {
	return r.workload(meta, &controller.ObjectMeta, controller.Spec.Template, ptr.Deref(controller.Spec.Replicas, 1))
}
