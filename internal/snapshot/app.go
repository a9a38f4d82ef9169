package snapshot

import (
	"sort"
	"strings"
)

// App is the object that a team edits, with the pods that come of it: a Deployment and not its ReplicaSets,
// a CronJob and not its Jobs, a custom controller's resource, or a bare pod.
type App struct {
	Ref Ref
	// Workload is nil for a bare pod, a mirror pod, and an owner that is not in the snapshot, such as a Rollout.
	Workload *Workload
	// Members are the ReplicaSets or Jobs in between.
	Members []*Workload
	// Pods holds those of every phase.
	Pods []*Pod
	// own is the template of Workload, which a dozen checks ask for as a list.
	own [1]Template
}

// Bare reports whether the app is a single pod that no controller recreates. A mirror pod is one too.
func (a *App) Bare() bool { return a.Ref.Kind == "Pod" && a.Ref.APIVersion == "v1" }

// Templates returns what the app's next pods will be made from: its workload's template, else the distinct ones
// of its members, else those of its active pods. A finished Job has none. The result is read-only.
func (a *App) Templates() []Template {
	if a.Workload != nil {
		if a.Workload.Finished {
			return nil
		}
		return a.own[:]
	}
	var templates []Template
	for _, member := range a.Members {
		if member.Replicas > 0 {
			templates = append(templates, member.Template)
		}
	}
	if len(templates) > 0 {
		return templates
	}
	return a.PodTemplates()
}

// PodTemplates returns those of the active pods, once for each spec and set of annotations.
func (a *App) PodTemplates() []Template {
	var templates []Template
	var last Template
	seen := map[Template]bool{}
	for _, pod := range a.Pods {
		key := Template{Annotations: pod.Annotations, Spec: pod.Spec}
		if key == last || !pod.Active() {
			continue
		}
		if last = key; !seen[key] {
			seen[key] = true
			templates = append(templates, pod.Template)
		}
	}
	return templates
}

// HealthyPods counts the pods that are ready and not on their way out.
func (a *App) HealthyPods() int {
	healthy := 0
	for _, pod := range a.Pods {
		if pod.Healthy() {
			healthy++
		}
	}
	return healthy
}

// is compares the group and not the version, since an ownerReference may name any version.
func (o Owner) is(apiVersion, kind string) bool {
	return o.Kind == kind && o.Group() == Type{APIVersion: apiVersion}.Group()
}

// Workload returns the workload that an owner reference names, or nil.
func (s *Snapshot) Workload(namespace string, owner *Owner) *Workload {
	return workloadAmong(s.Workloads, namespace, owner)
}

func workloadAmong(sorted []*Workload, namespace string, owner *Owner) *Workload {
	if owner == nil {
		return nil
	}
	for _, w := range named(sorted, namespace, owner.Name, func(w *Workload) (string, string) { return w.Namespace, w.Name }) {
		if owner.is(w.APIVersion, w.Kind) {
			return w
		}
	}
	return nil
}

// named returns the items of a sorted list that have a name. A map would take a tenth of the snapshot's memory.
func named[T any](sorted []T, namespace, name string, nameOf func(T) (namespace, name string)) []T {
	order := func(item T) int {
		itemNamespace, itemName := nameOf(item)
		if itemNamespace != namespace {
			return strings.Compare(itemNamespace, namespace)
		}
		return strings.Compare(itemName, name)
	}
	from := sort.Search(len(sorted), func(i int) bool { return order(sorted[i]) >= 0 })
	to := from
	for to < len(sorted) && order(sorted[to]) == 0 {
		to++
	}
	return sorted[from:to]
}

// App returns the app that a reference names, or nil.
func (s *Snapshot) App(ref Ref) *App {
	return s.findApp(ref.Namespace, Owner{Type{ref.APIVersion, ref.Kind}, ref.Name})
}

// AppOf returns the app of one of the snapshot's pods.
func (s *Snapshot) AppOf(pod *Pod) *App {
	return s.findApp(pod.Namespace, topOwner(s.Workloads, pod))
}

func (s *Snapshot) findApp(namespace string, owner Owner) *App {
	for _, app := range named(s.Apps, namespace, owner.Name, func(a *App) (string, string) { return a.Ref.Namespace, a.Ref.Name }) {
		if owner.is(app.Ref.APIVersion, app.Ref.Kind) {
			return app
		}
	}
	return nil
}

func topOwner(workloads []*Workload, pod *Pod) Owner {
	if pod.Owner == nil || pod.Mirror {
		return Owner{*pod.Type, pod.Name}
	}
	if workload := workloadAmong(workloads, pod.Namespace, pod.Owner); workload != nil {
		return editedAs(workload)
	}
	return *pod.Owner
}

// editedAs returns the owner of a workload that is only a step between that owner and its pods, else the workload.
func editedAs(w *Workload) Owner {
	if w.Owner != nil && (w.Kind == KindReplicaSet || w.Kind == KindReplicationController || w.Owner.Kind == KindCronJob) {
		return *w.Owner
	}
	return Owner{*w.Type, w.Name}
}
