package snapshot

import "slices"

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
	if owner == nil {
		return nil
	}
	at, _ := slices.BinarySearchFunc(s.Workloads, owner.Name, func(w *Workload, name string) int { return compareName(&w.Meta, namespace, name) })
	for _, w := range s.Workloads[at:] {
		if w.Name != owner.Name || w.Namespace != namespace {
			break
		}
		if owner.is(w.APIVersion, w.Kind) {
			return w
		}
	}
	return nil
}

// App returns the app that a reference names, or nil.
func (s *Snapshot) App(ref Ref) *App {
	return s.findApp(ref.Namespace, Owner{Type{ref.APIVersion, ref.Kind}, ref.Name})
}

// AppOf returns the app of one of the snapshot's pods.
func (s *Snapshot) AppOf(pod *Pod) *App {
	return s.findApp(pod.Namespace, s.topOwner(pod))
}

// findApp searches the list, as a map would take a tenth of the snapshot's memory.
func (s *Snapshot) findApp(namespace string, owner Owner) *App {
	at, _ := slices.BinarySearchFunc(s.Apps, owner.Name, func(a *App, name string) int {
		return compareName(&Meta{Namespace: a.Ref.Namespace, Name: a.Ref.Name}, namespace, name)
	})
	for _, app := range s.Apps[at:] {
		if app.Ref.Name != owner.Name || app.Ref.Namespace != namespace {
			break
		}
		if owner.is(app.Ref.APIVersion, app.Ref.Kind) {
			return app
		}
	}
	return nil
}

func (s *Snapshot) topOwner(pod *Pod) Owner {
	if pod.Owner == nil || pod.Mirror {
		return Owner{*pod.Type, pod.Name}
	}
	if workload := s.Workload(pod.Namespace, pod.Owner); workload != nil {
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

func (s *Snapshot) groupApps() {
	type key struct{ namespace, group, kind, name string }
	// Most apps are a Deployment with one ReplicaSet.
	apps := make(map[key]*App, len(s.Workloads)/2)
	appOf := func(namespace string, owner Owner) *App {
		at := key{namespace, owner.Group(), owner.Kind, owner.Name}
		if apps[at] == nil {
			apps[at] = s.addApp(namespace, owner)
		}
		return apps[at]
	}
	for _, workload := range s.Workloads {
		if app := appOf(workload.Namespace, editedAs(workload)); app.Workload != workload {
			app.Members = append(app.Members, workload)
		}
	}
	for rest := s.Pods; len(rest) > 0; {
		replicas := leadingReplicas(rest)
		if app := appOf(rest[0].Namespace, s.topOwner(rest[0])); app.Pods == nil {
			app.Pods = replicas
		} else {
			app.Pods = append(app.Pods, replicas...)
		}
		rest = rest[len(replicas):]
	}
	slices.SortFunc(s.Apps, func(a, b *App) int { return CompareRefs(a.Ref, b.Ref) })
}

// leadingReplicas returns the first pod with those after it that have its owner. Appending to the result copies it.
func leadingReplicas(pods []*Pod) []*Pod {
	first, count := pods[0], 1
	replica := func(pod *Pod) bool {
		return pod.Owner != nil && !pod.Mirror && pod.Owner == first.Owner && pod.Namespace == first.Namespace
	}
	for replica(first) && count < len(pods) && replica(pods[count]) {
		count++
	}
	return pods[:count:count]
}

func (s *Snapshot) addApp(namespace string, owner Owner) *App {
	app := &App{Ref: Ref{APIVersion: owner.APIVersion, Kind: owner.Kind, Namespace: namespace, Name: owner.Name}}
	if workload := s.Workload(namespace, &owner); workload != nil && workload.Spec != nil {
		app.Ref, app.Workload, app.own[0] = workload.Ref(), workload, workload.Template
	}
	s.Apps = append(s.Apps, app)
	return app
}
