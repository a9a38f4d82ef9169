// Package hosts says which nodes could run an app, for the checks that ask what those nodes have installed.
package hosts

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"upgradereadiness.dev/operator/internal/analysis"
	"upgradereadiness.dev/operator/internal/finding/phrase"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// Finder answers for one snapshot. Its sets hold positions in Snapshot.Nodes, and are read-only.
// It is not safe for concurrent use.
type Finder struct {
	snapshot       *snapshot.Snapshot
	linux, windows snapshot.NodeSet
	reach          map[string]snapshot.NodeSet
}

// NewFinder sorts the nodes by operating system. Virtual nodes are left out: they take no other pods
// than the ones they were made for, and run no DaemonSets.
func NewFinder(in *analysis.Input) *Finder {
	plan := in.Plan()
	f := &Finder{snapshot: in.Snapshot, reach: map[string]snapshot.NodeSet{}}
	f.linux = f.Where(func(node *snapshot.Node) bool { return !plan.State(node).Virtual && !windows(node) })
	f.windows = f.Where(func(node *snapshot.Node) bool { return !plan.State(node).Virtual && windows(node) })
	return f
}

func windows(node *snapshot.Node) bool {
	return node.OperatingSystem == string(corev1.Windows) || node.Labels[corev1.LabelOSStable] == string(corev1.Windows)
}

// Where returns a new set of the nodes that pass a test.
func (f *Finder) Where(test func(*snapshot.Node) bool) snapshot.NodeSet {
	set := snapshot.NewNodeSet(len(f.snapshot.Nodes))
	for i, node := range f.snapshot.Nodes {
		if test(node) {
			set.Add(i)
		}
	}
	return set
}

// Of returns the nodes that could run an app's pods, leaving aside room and cordons.
func (f *Finder) Of(app *snapshot.App) snapshot.NodeSet {
	if app.Bare() && app.Pods[0].Node != "" {
		return f.only(app.Pods[0].Node)
	}
	set := snapshot.NewNodeSet(len(f.snapshot.Nodes))
	for _, template := range app.Templates() {
		set.AddAll(f.accepted(template.Spec))
	}
	// A pod that does not choose its system may be sent to the wrong one, but that is not the upgrade's doing.
	if linux := set.And(f.linux); linux.Len() > 0 && !f.onWindows(app) {
		return linux
	}
	return set.And(f.windows)
}

func (f *Finder) accepted(spec *snapshot.PodSpec) snapshot.NodeSet {
	if spec.NodeName != "" {
		return f.only(spec.NodeName)
	}
	return f.snapshot.NodeIndex().Eligible(spec.NodeRules)
}

func (f *Finder) onWindows(app *snapshot.App) bool {
	if slices.ContainsFunc(app.Templates(), func(t snapshot.Template) bool { return t.Spec.Has(snapshot.RunsOnWindows) }) {
		return true
	}
	return f.windows.Len() > 0 && slices.ContainsFunc(app.Pods, func(pod *snapshot.Pod) bool {
		node := f.snapshot.Node(pod.Node)
		return node != nil && pod.Healthy() && windows(node)
	})
}

func (f *Finder) only(name string) snapshot.NodeSet {
	set := snapshot.NewNodeSet(len(f.snapshot.Nodes))
	byName := func(node *snapshot.Node, name string) int { return strings.Compare(node.Name, name) }
	if i, found := slices.BinarySearchFunc(f.snapshot.Nodes, name, byName); found {
		set.Add(i)
	}
	return set
}

// Reach returns the nodes from which a volume can be mounted.
func (f *Finder) Reach(volume *snapshot.PersistentVolume) snapshot.NodeSet {
	key := volume.NodeAffinity.String()
	set, found := f.reach[key]
	if !found {
		set = f.snapshot.NodeIndex().Matching(volume.NodeAffinity)
		f.reach[key] = set
	}
	return set
}

// WithVolumes narrows Of to where the volumes of the app's pods allow them to go.
func (f *Finder) WithVolumes(app *snapshot.App) snapshot.NodeSet {
	all := f.Of(app)
	reached, pods := snapshot.NewNodeSet(len(f.snapshot.Nodes)), 0
	for _, pod := range app.Pods {
		if !pod.Active() {
			continue
		}
		if len(pod.Claims) == 0 {
			return all
		}
		allowed := all
		for _, name := range pod.Claims {
			claim := snapshot.PersistentVolumeClaims.Get(f.snapshot, pod.Namespace, name)
			if volume := f.snapshot.VolumeOf(pod.Namespace, name); volume != nil && !claim.Ephemeral {
				allowed = allowed.And(f.Reach(volume))
			}
		}
		reached.AddAll(allowed)
		pods++
	}
	if pods == 0 {
		return all
	}
	return reached
}

// List names the first nodes of a set and counts the rest.
func (f *Finder) List(set snapshot.NodeSet) string {
	var first []string
	for i := range set.All() {
		if first = append(first, f.snapshot.Nodes[i].Name); len(first) == phrase.Listed {
			break
		}
	}
	return phrase.ListOf(first, set.Len())
}

// Settling reports whether a node is joining or restarting, and so may still be installing what its DaemonSets
// bring. Judging it now would turn the gate red in the middle of every roll.
func Settling(in *analysis.Input, node *snapshot.Node) bool {
	if !node.Ready && !in.Passed(max(node.Created, node.NotReadySince).Time().Add(snapshot.RecoveryTime)) {
		return true
	}
	return slices.ContainsFunc(in.Snapshot.DaemonsOn(node.Name), func(pod *snapshot.Pod) bool { return pod.OfDaemonSet() && in.Starting(pod) })
}

// Describe words a set for a message: "2 nodes (a and b)".
func (f *Finder) Describe(set snapshot.NodeSet) string {
	return fmt.Sprintf("%s (%s)", phrase.Count(set.Len(), "node"), f.List(set))
}

// Templates returns an app's templates and those of its pods, which show what a webhook adds and what an unfinished
// rollout still makes. The pods of a StatefulSet that updates on delete may be ones that nothing will make again.
func Templates(app *snapshot.App) []snapshot.Template {
	if w := app.Workload; w != nil && w.StatefulSet != nil && w.StatefulSet.OnDelete {
		return app.Templates()
	}
	return slices.Concat(app.Templates(), app.PodTemplates())
}
