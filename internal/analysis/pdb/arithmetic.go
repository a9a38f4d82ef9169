package pdb

import (
	"cmp"
	"fmt"
	"math"

	"k8s.io/apimachinery/pkg/util/intstr"

	"upgradereadiness.dev/operator/internal/snapshot"
)

// NeedsScale reports whether the PDB is relative to its pods' controllers, and not a plain number of pods.
func (b *Budget) NeedsScale() bool {
	return b.MaxUnavailable != nil || b.MinAvailable != nil && b.MinAvailable.Type == intstr.String
}

// tally is what the disruption controller finds among some pods.
type tally struct {
	healthy int32
	// scale sums the desired replicas of the pods' distinct controllers.
	scale int32
	// noScale says which controller has none, and custom marks one that only the disruption controller can ask.
	noScale string
	custom  bool
}

func tallyOf(cluster *snapshot.Snapshot, pods []*snapshot.Pod) *tally {
	t, counted := &tally{}, map[*snapshot.Workload]bool{}
	var last *snapshot.Owner
	for _, pod := range pods {
		if pod.Healthy() {
			t.healthy++
		}
		if pod.Owner == nil || pod.Owner == last || t.custom || t.noScale != "" {
			continue
		}
		last = pod.Owner
		switch owner := scaledOwner(cluster, pod); {
		case owner == nil || owner.Kind == snapshot.KindReplicaSet && owner.Owner != nil:
			t.custom = true
		case owner.Kind == snapshot.KindJob || owner.Kind == snapshot.KindDaemonSet:
			t.scale, t.noScale = 0, fmt.Sprintf("%s has no scale", owner.Ref())
		case !counted[owner]:
			counted[owner] = true
			t.scale += owner.Replicas
		}
	}
	return t
}

func scaledOwner(cluster *snapshot.Snapshot, pod *snapshot.Pod) *snapshot.Workload {
	owner := cluster.Workload(pod.Namespace, pod.Owner)
	if owner != nil && owner.Kind == snapshot.KindReplicaSet && owner.Owner != nil && owner.Owner.Kind == snapshot.KindDeployment {
		return cmp.Or(cluster.Workload(pod.Namespace, owner.Owner), owner)
	}
	return owner
}

func (b *Budget) count(pods *tally) {
	switch b.Healthy = pods.healthy; {
	case !b.NeedsScale() && b.MinAvailable == nil:
	case b.NeedsScale() && !pods.custom:
		b.Expected, b.NoScale = pods.scale, pods.noScale
	case b.NeedsScale() && (b.Observed || b.SyncFailure != ""):
		b.Expected, b.NoScale = b.ExpectedPods, b.SyncFailure
	default:
		b.Expected = int32(len(b.Pods))
	}
	b.Desired = b.DesiredAt(b.Expected)
}

// DesiredAt returns how many pods the PDB keeps healthy when it expects a number of them.
func (b *Budget) DesiredAt(expected int32) int32 {
	// The API server has validated both fields.
	switch {
	case b.MaxUnavailable != nil:
		unavailable, _ := intstr.GetScaledValueFromIntOrPercent(b.MaxUnavailable, int(expected), true)
		return max(expected-int32(unavailable), 0)
	case b.MinAvailable != nil:
		available, _ := intstr.GetScaledValueFromIntOrPercent(b.MinAvailable, int(expected), true)
		return int32(available)
	}
	return 0
}

// Allows reports whether the API server would evict a running pod that this PDB alone selects, while a number
// of the PDB's pods are healthy.
func (b *Budget) Allows(podReady bool, healthy int32) bool {
	return b.Threshold().Allows(podReady, healthy)
}

// Threshold is how many of a PDB's pods have to be healthy for a ready pod to go, and for one that is not.
type Threshold struct {
	ready, unready int32
}

// Threshold returns all that Allows needs.
func (b *Budget) Threshold() Threshold {
	const never, always = math.MaxInt32, math.MinInt32
	t := Threshold{never, never}
	if b.NoScale == "" && b.Expected > 0 && b.Desired < never {
		t = Threshold{b.Desired + 1 - b.Awaited, b.Desired + 1 - b.Awaited}
	}
	switch {
	case b.AlwaysAllow:
		t.unready = always
	case b.NoScale == "" && b.Desired > 0:
		t.unready = b.Desired - b.Awaited
	}
	return t
}

// Allows is as for a Budget.
func (t Threshold) Allows(podReady bool, healthy int32) bool {
	if podReady {
		return healthy >= t.ready && t.ready != math.MaxInt32
	}
	return healthy >= t.unready && t.unready != math.MaxInt32
}

// AsItIs returns the PDB with no pod awaited.
func (b *Budget) AsItIs() *Budget {
	if b.Awaited == 0 {
		return b
	}
	present := *b
	present.Awaited = 0
	return &present
}

// With returns the PDB as it would be with other limits, of which one is nil.
func (b *Budget) With(cluster *snapshot.Snapshot, minAvailable, maxUnavailable *intstr.IntOrString) *Budget {
	spec := *b.PodDisruptionBudget
	spec.MinAvailable, spec.MaxUnavailable = minAvailable, maxUnavailable
	changed := &Budget{PodDisruptionBudget: &spec, Pods: b.Pods}
	changed.count(tallyOf(cluster, b.Pods))
	return changed
}

// Expecting returns the PDB as it would be if its pods' controllers were scaled to a number of replicas.
func (b *Budget) Expecting(replicas int32) *Budget {
	scaled := *b
	scaled.expect(replicas)
	return &scaled
}

func (b *Budget) expect(replicas int32) {
	if b.MinAvailable != nil || b.MaxUnavailable != nil {
		b.Expected, b.Desired = replicas, b.DesiredAt(replicas)
	}
}

// ReplicasForHeadroom returns the fewest replicas, above a number, at which the PDB lets one go, or 0 if none do.
func (b *Budget) ReplicasForHeadroom(above int32) int32 {
	// Any percentage short of 100 leaves one pod in a hundred.
	const percent = 100
	from, scaled := max(above, b.DesiredAt(above))+1, *b
	for replicas := from; replicas > 0 && replicas <= from+percent; replicas++ {
		if scaled.expect(replicas); scaled.Allows(true, replicas) {
			return replicas
		}
	}
	return 0
}
