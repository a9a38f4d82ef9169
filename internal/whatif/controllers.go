package whatif

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/json"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/admission"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// reconcile does what an app's controller does before any pod is created, if its workload was written.
func (s *settling) reconcile(app *snapshot.App) {
	w := app.Workload
	patched, written := s.workloads[w.Key()]
	if !written {
		return
	}
	s.drop(stuckChange(app.Ref, "").Ref())
	old := workloadAt(s.before, w.Ref())
	if old == nil && len(app.Pods)+len(app.Members) > 0 {
		// It was only missing from a dump, and its pods are there.
		return
	}
	changed := old == nil || patched || !sameTemplate(w, old)
	reason, held := s.held[w.Key()]
	if !held && changed && old != nil && old.Spec != nil {
		reason = s.holdsRollout(app, old)
		held = reason != ""
	}
	if held {
		s.put(stuckChange(app.Ref, notRolledOut(reason)))
		w = edit(&s.draft, w, func(w *snapshot.Workload) {
			w.Template, w.Claims, w.AnnotationKeys = old.Template, old.Claims, old.AnnotationKeys
		})
		changed = false
	}
	switch {
	case w.Kind == snapshot.KindDeployment:
		resumed := !held && old != nil && DeploymentSpec(s.before, w).Paused && !DeploymentSpec(s.cluster, w).Paused &&
			slices.ContainsFunc(app.Members, func(set *snapshot.Workload) bool { return set.Replicas > 0 && !sameSpec(set.Spec, w.Spec) })
		s.reconcileDeployment(app, w, changed || resumed)
	case w.StatefulSet != nil:
		s.reconcileStatefulSet(app, w, old, changed, held)
	case w.Kind == snapshot.KindDaemonSet && changed:
		s.addRevision(app, w, old)
		if s.rolling[w.Key()] = s.replacesPods(w); s.rolling[w.Key()] {
			s.evictAll(app.Pods)
		}
	case w.Kind == snapshot.KindJob && w.Job.Suspended:
		s.evictAll(app.Pods)
	}
}

func (s *settling) evictAll(pods []*snapshot.Pod) {
	for _, pod := range pods {
		if pod.Active() {
			s.evict(pod)
		}
	}
}

// DeploymentSpec returns what is kept of a Deployment's spec. It is empty for another kind.
func DeploymentSpec(cluster *snapshot.Snapshot, w *snapshot.Workload) appsv1.DeploymentSpec {
	var deployment appsv1.Deployment
	if w.Kind == snapshot.KindDeployment {
		_ = json.Unmarshal([]byte(cluster.Manifest(w.Ref())), &deployment) // With no manifest the defaults hold.
	}
	return deployment.Spec
}

func updatesOnDelete(cluster *snapshot.Snapshot, w *snapshot.Workload) bool {
	var set appsv1.DaemonSet
	_ = json.Unmarshal([]byte(cluster.Manifest(w.Ref())), &set) // With no manifest the defaults hold.
	return set.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType
}

// holdsRollout says what keeps a new template from the pods whatever room there is, or returns "".
func (s *settling) holdsRollout(app *snapshot.App, old *snapshot.Workload) string {
	w := app.Workload
	if DeploymentSpec(s.cluster, w).Paused {
		return "the Deployment is paused"
	}
	if !s.replacesPods(w) {
		return ""
	}
	for _, pod := range app.Pods {
		if !pod.Active() || s.evicted[pod.Key()] != nil {
			continue
		}
		if refusal := s.admission().Termination(admission.StoredOf(pod)).Refusal; refusal != nil {
			return "its old pods cannot be deleted: " + refusal.Detail
		}
		if w.Kind != snapshot.KindDeployment && s.lingers(pod) {
			return fmt.Sprintf("node %s is unreachable, so pod %s never ends", pod.Node, pod.Name)
		}
		if pod.Ready || s.before.Starting(pod) {
			continue
		}
		if set := w.StatefulSet; set != nil && set.Ordered {
			return fmt.Sprintf("its controller replaces no pod until %s is ready or deleted", pod.Name)
		}
		if reason := pod.BackOff(); reason != "" && app.HealthyPods() == 0 && slices.Equal(w.Spec.Containers, old.Spec.Containers) {
			return fmt.Sprintf("its pods are in %s, and nothing shows that new ones with the same images would start", reason)
		}
	}
	return ""
}

// replacesPods reports whether a workload's controller replaces the pods of an old template.
func (s *settling) replacesPods(w *snapshot.Workload) bool {
	return w.Kind == snapshot.KindDeployment || w.StatefulSet != nil && !w.StatefulSet.OnDelete || w.Kind == snapshot.KindDaemonSet && !updatesOnDelete(s.cluster, w)
}

var replicaSetType = &snapshot.Type{APIVersion: "apps/v1", Kind: snapshot.KindReplicaSet}

// reconcileDeployment scales the ReplicaSets. A Deployment that may not run short keeps its old pods, and the
// rehearsal takes them away as new ones become ready.
func (s *settling) reconcileDeployment(app *snapshot.App, w *snapshot.Workload, rollsOut bool) {
	active := slices.DeleteFunc(slices.Clone(app.Members), func(set *snapshot.Workload) bool { return set.Replicas == 0 || set.Spec == nil })
	slices.SortStableFunc(active, func(a, b *snapshot.Workload) int { return cmp.Compare(b.Replicas, a.Replicas) })
	resize := func(set *snapshot.Workload, replicas int32) {
		edit(&s.draft, set, func(set *snapshot.Workload) { set.Replicas = max(replicas, 0) })
	}
	replicas := w.Replicas
	switch {
	case len(active) == 0:
	case !rollsOut:
		resize(active[0], active[0].Replicas+w.Replicas-workloadAt(s.before, w.Ref()).Replicas)
		return
	case len(active) == 1 && w.Replicas > 0 && needsSurge(DeploymentSpec(s.cluster, w).Strategy, w.Replicas):
		kept := min(active[0].Replicas, w.Replicas)
		resize(active[0], kept)
		replicas = w.Replicas - kept + 1
	default:
		for _, set := range active {
			resize(set, 0)
		}
		s.evictAll(app.Pods)
	}
	if replicas == 0 {
		return
	}
	s.rolling[w.Key()] = rollsOut
	const hashLength = 10
	name, hash := freeName(w.Name, hashLength, func(name string) bool {
		return s.cluster.Workload(w.Namespace, &snapshot.Owner{Type: *replicaSetType, Name: name}) != nil
	})
	set := &snapshot.Workload{
		Meta: snapshot.Meta{Type: replicaSetType, Namespace: w.Namespace, Name: name}, Template: w.Template, Claims: w.Claims, AnnotationKeys: w.AnnotationKeys,
		Owner: asOwner(w), Replicas: replicas,
	}
	set.Labels = withLabel(w.Labels, appsv1.DefaultDeploymentUniqueLabelKey, hash)
	set.ObjectLabels = set.Labels
	s.put(set)
}

// needsSurge reports whether a new pod has to be ready before an old one may go.
func needsSurge(strategy appsv1.DeploymentStrategy, replicas int32) bool {
	if strategy.Type == appsv1.RecreateDeploymentStrategyType {
		return false
	}
	update, quarter := cmp.Or(strategy.RollingUpdate, &appsv1.RollingUpdateDeployment{}), new(intstr.FromString("25%"))
	surge, _ := intstr.GetScaledValueFromIntOrPercent(cmp.Or(update.MaxSurge, quarter), int(replicas), true)
	unavailable, _ := intstr.GetScaledValueFromIntOrPercent(cmp.Or(update.MaxUnavailable, quarter), int(replicas), false)
	return surge > 0 && unavailable == 0
}

func (s *settling) reconcileStatefulSet(app *snapshot.App, w, old *snapshot.Workload, changed, held bool) {
	set := *w.StatefulSet
	if changed {
		set.CurrentRevision, set.UpdateRevision = s.addRevision(app, w, old)
	}
	released := old != nil && !held && (set.Partition < old.StatefulSet.Partition || old.StatefulSet.OnDelete)
	if (changed || released) && !set.OnDelete {
		for _, pod := range app.Pods {
			ordinal, _ := strconv.Atoi(strings.TrimPrefix(pod.Name, w.Name+"-"))
			if pod.Active() && ordinal-int(set.FirstOrdinal) >= int(set.Partition) && pod.Labels.Get(appsv1.ControllerRevisionHashLabelKey) != set.UpdateRevision {
				s.rolling[w.Key()] = true
				s.evict(pod)
			}
		}
		if set.Partition == 0 {
			set.CurrentRevision = set.UpdateRevision
		}
	}
	edit(&s.draft, w, func(w *snapshot.Workload) { w.StatefulSet = &set })
}

var revisionType = &snapshot.Type{APIVersion: "apps/v1", Kind: "ControllerRevision"}

// addRevision records a StatefulSet's or a DaemonSet's new template, and its old one where a dump lacks that. It
// returns the names of the revision that the pods were on, and of the new one.
func (s *settling) addRevision(app *snapshot.App, w, old *snapshot.Workload) (current, update string) {
	const hashLength = 10
	number, known := int64(0), map[string]bool{}
	for _, revision := range snapshot.ControllerRevisions.List(s.cluster) {
		if revision.Namespace == w.Namespace {
			known[revision.Name], number = true, max(number, revision.Number)
		}
	}
	add := func(name string, of *snapshot.Workload) {
		number, known[name] = number+1, true
		s.put(&snapshot.ControllerRevision{
			Meta: snapshot.Meta{Type: revisionType, Namespace: w.Namespace, Name: name}, Template: of.Template, Claims: of.Claims, AnnotationKeys: of.AnnotationKeys,
			Owner: asOwner(w), Number: number,
		})
	}
	if old != nil && old.StatefulSet != nil {
		current = cmp.Or(old.StatefulSet.CurrentRevision, w.Name+"-current")
		if name := cmp.Or(old.StatefulSet.UpdateRevision, current); !known[name] && len(app.Pods) > 0 {
			add(name, old)
		}
	}
	update, _ = freeName(w.Name, hashLength, func(name string) bool { return known[name] })
	add(update, w)
	return cmp.Or(current, update), update
}
