package apparmor

import (
	"fmt"
	"slices"

	"upgradereadiness.dev/operator/internal/analysis/apparmor"
	"upgradereadiness.dev/operator/internal/finding"
	"upgradereadiness.dev/operator/internal/finding/phrase"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// failingLoader is a loader with the nodes on which neither it nor another works.
type failingLoader struct {
	app   *snapshot.App
	nodes snapshot.NodeSet
	// dependents are the apps that need a Localhost profile there.
	dependents []*snapshot.App
	// unvouched means that the spec does not say that the nodes have one of those profiles anyway.
	unvouched bool
}

func (s *survey) findLoaders() {
	working := snapshot.NewNodeSet(len(s.in.Snapshot.Nodes))
	for _, app := range s.in.Snapshot.Apps {
		if !apparmor.IsLoader(app) {
			continue
		}
		nodes := s.Of(app)
		s.withoutLoader = s.withoutLoader.Without(nodes)
		failing := nodes.And(s.Where(s.failsOn(app)))
		working.AddAll(nodes.Without(failing))
		if failing.Len() > 0 {
			s.failing = append(s.failing, &failingLoader{app: app, nodes: failing})
		}
	}
	for _, loader := range s.failing {
		loader.nodes = loader.nodes.Without(working)
	}
}

// failsOn returns the test of whether a loader does not work on a ready node that the upgrade reboots or replaces.
func (s *survey) failsOn(loader *snapshot.App) func(*snapshot.Node) bool {
	up, down := map[string]bool{}, map[string]bool{}
	for _, pod := range loader.Pods {
		if pod.Terminating || (pod.Healthy() || s.in.Starting(pod)) && !s.betweenCrashes(pod) {
			up[pod.Node] = true
		} else {
			down[pod.Node] = true
		}
	}
	// A loader whose pods are all refused has no pod to count as down.
	refused := len(loader.Pods) == 0 && loader.Workload.Replicas > 0 && len(s.in.Snapshot.Pods) > 0
	return func(node *snapshot.Node) bool {
		pool := s.in.Plan().Of(node.Name)
		return node.Ready && pool != nil && !pool.LeavesPodsRunning && !up[node.Name] && (down[node.Name] || refused)
	}
}

// betweenCrashes keeps the verdict from turning green for the seconds in which a crashing loader runs.
func (s *survey) betweenCrashes(pod *snapshot.Pod) bool {
	return pod.Trouble != nil && pod.Trouble.RecoveredAt != 0 && !s.in.Passed(pod.Trouble.RecoveredAt.Time())
}

// noteDependent records that an app needs a profile on some nodes.
func (s *survey) noteDependent(app *snapshot.App, p apparmor.Profile, candidates snapshot.NodeSet) {
	by := s.nodesBy(p)
	for _, loader := range s.failing {
		nodes := loader.nodes.And(candidates).Without(by[apparmor.Provided]).Without(by[apparmor.SwitchedOff])
		if nodes.Len() == 0 {
			continue
		}
		loader.unvouched = loader.unvouched || nodes.Without(by[apparmor.Vouched]).Len() > 0
		if n := len(loader.dependents); n == 0 || loader.dependents[n-1] != app {
			loader.dependents = append(loader.dependents, app)
		}
	}
}

// failingLoaderOf returns a loader that fails where an app needs it, or nil.
func (s *survey) failingLoaderOf(app *snapshot.App) *snapshot.App {
	for _, loader := range s.failing {
		if slices.Contains(loader.dependents, app) {
			return loader.app
		}
	}
	return nil
}

func (s *survey) brokenLoaders() []finding.Finding {
	var findings []finding.Finding
	for _, loader := range s.failing {
		if len(loader.dependents) == 0 {
			continue
		}
		var names []string
		for _, app := range loader.dependents {
			names = append(names, app.Ref.String())
		}
		severity := finding.Blocker
		message := fmt.Sprintf("This AppArmor profile loader keeps crashing, or has no ready pod, on %s. A node that is rebooted or replaced starts with no profile, which %s %s.",
			s.Describe(loader.nodes), phrase.List(names), phrase.Choose(len(names), "needs", "need"))
		if !loader.unvouched {
			severity, message = finding.Unknown, message+" The pool vouches for the profiles, which holds only if they do not come from this loader."
		}
		findings = append(findings, loaderDown.At(severity, loader.app.Ref, message,
			finding.Run("Repair it before the upgrade. Its log says what apparmor_parser refuses:", finding.Logs(loader.app.Ref))))
	}
	return findings
}
