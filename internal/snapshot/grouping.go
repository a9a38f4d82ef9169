package snapshot

import (
	"slices"
	"sort"
)

// appGrouping makes the apps of one namespace after another, which keeps its searches short.
type appGrouping struct {
	apps []*App

	namespace string
	workloads []*Workload
	known     map[appKey]*App
}

type appKey struct{ group, kind, name string }

func groupApps(workloads []*Workload, pods []*Pod) []*App {
	g := &appGrouping{known: map[appKey]*App{}}
	for len(workloads)+len(pods) > 0 {
		if len(pods) == 0 || len(workloads) > 0 && workloads[0].Namespace < pods[0].Namespace {
			g.namespace = workloads[0].Namespace
		} else {
			g.namespace = pods[0].Namespace
		}
		ownWorkloads, ownPods := leadingIn(workloads, g.namespace), leadingIn(pods, g.namespace)
		g.addNamespace(ownWorkloads, ownPods)
		workloads, pods = workloads[len(ownWorkloads):], pods[len(ownPods):]
	}
	return g.apps
}

func leadingIn[T Object](sorted []T, namespace string) []T {
	return sorted[:sort.Search(len(sorted), func(i int) bool { return sorted[i].Identity().Namespace != namespace })]
}

func (g *appGrouping) addNamespace(workloads []*Workload, pods []*Pod) {
	first := len(g.apps)
	g.workloads = workloads
	for _, workload := range workloads {
		if app := g.appOf(editedAs(workload)); app.Workload != workload {
			app.Members = append(app.Members, workload)
		}
	}
	for len(pods) > 0 {
		replicas := leadingReplicas(pods)
		if app := g.appOf(topOwner(workloads, pods[0])); app.Pods == nil {
			app.Pods = replicas
		} else {
			app.Pods = append(app.Pods, replicas...)
		}
		pods = pods[len(replicas):]
	}
	slices.SortFunc(g.apps[first:], func(a, b *App) int { return CompareRefs(a.Ref, b.Ref) })
	// Clearing the map would cost each small namespace as much as the largest.
	for _, app := range g.apps[first:] {
		delete(g.known, appKey{Type{APIVersion: app.Ref.APIVersion}.Group(), app.Ref.Kind, app.Ref.Name})
	}
}

// leadingReplicas returns the first pod with those after it that have its owner. Appending to the result copies it.
func leadingReplicas(pods []*Pod) []*Pod {
	first, count := pods[0], 1
	replica := func(pod *Pod) bool { return pod.Owner != nil && !pod.Mirror && pod.Owner == first.Owner }
	for replica(first) && count < len(pods) && replica(pods[count]) {
		count++
	}
	return pods[:count:count]
}

func (g *appGrouping) appOf(owner Owner) *App {
	key := appKey{owner.Group(), owner.Kind, owner.Name}
	app := g.known[key]
	if app != nil {
		return app
	}
	app = &App{Ref: Ref{APIVersion: owner.APIVersion, Kind: owner.Kind, Namespace: g.namespace, Name: owner.Name}}
	if workload := workloadAmong(g.workloads, g.namespace, &owner); workload != nil && workload.Spec != nil {
		app.Ref, app.Workload, app.own[0] = workload.Ref(), workload, workload.Template
	}
	g.known[key], g.apps = app, append(g.apps, app)
	return app
}
