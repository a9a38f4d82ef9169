package snapshot

import (
	"math"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Instant is a time to the second, a sixth of the size of a time.Time. Zero means "not known".
type Instant uint32

// InstantOf converts a time. One before 1970 or after 2106 becomes the nearest that can be held.
func InstantOf(t time.Time) Instant {
	if t.IsZero() {
		return 0
	}
	return Instant(min(max(t.Unix(), 1), math.MaxUint32))
}

// Time converts back.
func (i Instant) Time() time.Time {
	if i == 0 {
		return time.Time{}
	}
	return time.Unix(int64(i), 0).UTC()
}

// Owner is an object's controller, in the object's own namespace.
type Owner struct {
	Type
	Name string
}

// Pod is a pod. Copy one with Clone, as its replicas may have the same Common.
type Pod struct {
	Meta
	*Common
	// Node is empty until the pod is bound.
	Node string

	Created Instant
	// UnreadySince is when a pod that is not ready last was, else when it was created.
	UnreadySince Instant
	Phase        Phase
	Scheduling   Scheduling
	Ready        bool
	Terminating  bool
	// Mirror marks the API's copy of a static pod.
	Mirror bool
	// Resized marks a pod whose resources may have been changed since it was created.
	Resized bool
	// LimitRangeDefaults marks a pod that got some of its resources from a LimitRange.
	LimitRangeDefaults bool
	// AppArmorAnnotator says who wrote the pod's AppArmor annotations.
	AppArmorAnnotator Annotator
}

// Common is the half of a pod that is mostly equal among replicas, which then share it.
type Common struct {
	// Template comes from the pod itself, so it shows what admission added.
	Template
	// Owner is nil for a bare pod.
	Owner *Owner
	// Claims names the pod's PersistentVolumeClaims, those of ephemeral volumes too.
	Claims []string
	// Trouble is nil when neither the pod nor a container of it reports a reason for not running.
	Trouble *PodTrouble
	// HandLabels are the keys of the labels that managedFields show a person to have set.
	HandLabels Names
	// DeletedAt is when the deletion of a terminating pod was asked for, and DeleteBy when its grace period ends.
	DeletedAt, DeleteBy Instant
}

// Clone returns a copy whose fields can be set.
func (p *Pod) Clone() *Pod {
	clone := *p
	clone.Common = new(*p.Common)
	return &clone
}

// Phase is a pod's phase.
type Phase uint8

// The phases. A pod with no status is Pending.
const (
	Pending Phase = iota
	Running
	Succeeded
	PodFailed
	PhaseUnknown
)

// Scheduling is what a pod's PodScheduled condition says.
type Scheduling uint8

// The states of scheduling.
const (
	NotAttempted Scheduling = iota
	Scheduled
	// Unschedulable means that a live scheduler tried and failed.
	Unschedulable
	Gated
)

// Annotator says who wrote an annotation.
type Annotator uint8

// Without managedFields or a last-applied configuration, the annotator is not known.
const (
	AnnotatorUnknown Annotator = iota
	AnnotatedByAuthor
	AnnotatedByAPIServer
)

// PodTrouble is why a pod does not run.
type PodTrouble struct {
	// Reason is the pod's own, and one word.
	Reason string
	// AppArmor says in fixed words why the kubelet refused the pod over AppArmor, or is empty.
	AppArmor string
	Waiting  []Waiting
	// Crashing marks a container that is between two back-offs: it has restarted repeatedly and is not ready.
	Crashing bool
	// RecoveredAt is set if a container runs again after repeated crashes. Until then it may be about to crash again, even if ready.
	RecoveredAt Instant
}

// Waiting is a container that waits for something other than its ordinary start.
type Waiting struct {
	Container, Reason string
	// AppArmor says in fixed words why the runtime cannot apply the profile, or is empty.
	AppArmor string
}

// Finished reports whether the pod has run to its end.
func (p *Pod) Finished() bool { return p.Phase == Succeeded || p.Phase == PodFailed }

// Active reports whether the pod is neither finished nor on its way out.
func (p *Pod) Active() bool { return !p.Finished() && !p.Terminating }

// Healthy reports whether a PDB or a Service counts the pod.
func (p *Pod) Healthy() bool { return p.Ready && p.Active() }

// OfDaemonSet reports whether a built-in DaemonSet owns the pod.
func (p *Pod) OfDaemonSet() bool {
	return p.Owner != nil && p.Owner.Kind == KindDaemonSet && p.Owner.Group() == "apps"
}

// Drained reports whether a drain of its node has to evict the pod, which its PDB may refuse.
func (p *Pod) Drained() bool { return p.Active() && p.Node != "" && !p.Mirror && !p.OfDaemonSet() }

// PinnedTo returns the node to which a pod is tied by name, as a per-node controller's pods are, or "".
func (p *Pod) PinnedTo() string {
	if p.OfDaemonSet() && p.Node != "" {
		return p.Node
	}
	affinity := p.Spec.NodeRules.Affinity
	if affinity == nil || affinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return ""
	}
	node := ""
	for _, term := range affinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
		at := slices.IndexFunc(term.MatchFields, func(r corev1.NodeSelectorRequirement) bool {
			return r.Key == metav1.ObjectNameField && r.Operator == corev1.NodeSelectorOpIn && len(r.Values) == 1
		})
		if at < 0 || node != "" && node != term.MatchFields[at].Values[0] {
			return ""
		}
		node = term.MatchFields[at].Values[0]
	}
	return node
}

// BackOff returns the reason for which the kubelet keeps retrying one of the pod's containers, or "".
func (p *Pod) BackOff() string {
	if p.Trouble == nil {
		return ""
	}
	for _, waiting := range p.Trouble.Waiting {
		if strings.HasSuffix(waiting.Reason, "BackOff") || strings.Contains(waiting.Reason, "Err") || waiting.Reason == "InvalidImageName" {
			return waiting.Reason
		}
	}
	if p.Trouble.Crashing {
		return "CrashLoopBackOff"
	}
	return ""
}

// RecoveryTime is how long a replica may be unready and still count as starting.
const RecoveryTime = 5 * time.Minute

// Starting reports whether an unready pod is expected to become ready: it has been unready for less than
// RecoveryTime and is not in back-off. A pending pod also needs somewhere to go, which the rehearsal knows.
func (s *Snapshot) Starting(p *Pod) bool {
	return !p.Ready && p.Active() && p.BackOff() == "" && !s.Passed(p.UnreadySince.Time().Add(RecoveryTime))
}
