package plan

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"upgradereadiness.dev/operator/internal/analysis"
	"upgradereadiness.dev/operator/internal/checks/addons"
	"upgradereadiness.dev/operator/internal/releases"
	"upgradereadiness.dev/operator/internal/releases/kubeversion"
	"upgradereadiness.dev/operator/internal/snapshot"
	"upgradereadiness.dev/operator/internal/snapshot/image"
)

// advance returns the cluster after a hop. Only versions change: pods are left where they are, and nodes keep their
// operating system and runtime, since what a new image brings is not known.
func advance(cluster *snapshot.Snapshot, to kubeversion.Minor, rolled []*snapshot.Node) *snapshot.Snapshot {
	var edits []snapshot.Edit
	replace := func(kind snapshot.Kind, object snapshot.Object, changes ...string) {
		ref := object.Identity().Ref()
		entry := cluster.Entry(kind, ref)
		// A later patch starts from the manifest, and would bring the old version back.
		entry.Object, entry.Manifest = object, strings.NewReplacer(changes...).Replace(entry.Manifest)
		edits = append(edits, snapshot.Edit{Kind: kind, Ref: ref, Entry: entry})
	}
	for _, before := range rolled {
		// A fix may have changed or removed the node since the hop began.
		if old := cluster.Node(before.Name); old != nil {
			node := *old
			node.KubeletVersion = raised(old.KubeletVersion, to)
			replace(snapshot.Nodes, &node, strconv.Quote(old.KubeletVersion), strconv.Quote(node.KubeletVersion))
		}
	}
	for _, old := range cluster.Pods {
		if !old.Mirror {
			continue
		}
		pod, spec, changes := old.Clone(), *old.Spec, []string(nil)
		pod.Spec, spec.Containers = &spec, slices.Clone(spec.Containers)
		for i := range spec.Containers {
			if c := &spec.Containers[i]; slices.ContainsFunc(staticComponents, func(name releases.Component) bool { return runsBefore(*c, name, to) }) {
				changes = append(changes, strconv.Quote(c.Image), strconv.Quote(raisedImage(c.Image, to)))
				c.Image = raisedImage(c.Image, to)
			}
		}
		if len(changes) > 0 {
			replace(snapshot.Pods, pod, changes...)
		}
	}
	next := cluster.Edited(edits)
	next.Version = raised(cluster.Version, to)
	return next
}

var staticComponents = []releases.Component{releases.APIServer, releases.ControllerManager, releases.Scheduler, releases.KubeProxy}

// runsBefore reports whether a container runs a component at a release before the given one.
func runsBefore(container snapshot.Container, component releases.Component, release kubeversion.Minor) bool {
	if container.Role != snapshot.RegularContainer || container.Name != string(component) && !strings.Contains(container.Image, string(component)) {
		return false
	}
	from := image.Parse(container.Image)
	own, err := kubeversion.Parse(from.Tag)
	return err == nil && own < release && (from.Is(string(component)) || from.Is("kubernetes/"+string(component)) || slices.ContainsFunc(releases.Vendors().AllInOneImages, from.Is))
}

var numbers = regexp.MustCompile(`^v?[0-9.]+`)

// raised keeps a version's suffix, by which its distribution is known.
func raised(version string, to kubeversion.Minor) string {
	if own, _ := kubeversion.Parse(version); own >= to {
		return version
	}
	return numbers.ReplaceAllString(version, "v"+to.String()+".0")
}

func raisedImage(name string, to kubeversion.Minor) string {
	from := image.Parse(name)
	return from.Repository + ":" + raised(from.Tag, to)
}

// proxyMoves has each DaemonSet of kube-proxy follow the control plane. One that is too old for that goes before it too.
func proxyMoves(in *analysis.Input) []addons.Move {
	var moves []addons.Move
	for _, app := range in.Snapshot.Apps {
		if app.Ref.Kind != snapshot.KindDaemonSet || app.Workload == nil || len(app.Pods) == 0 {
			continue
		}
		for _, container := range app.Workload.Spec.Containers {
			if !runsBefore(container, releases.KubeProxy, in.Target) {
				continue
			}
			release, _ := kubeversion.Parse(image.Parse(container.Image).Tag) // runsBefore has parsed it.
			move := func(to kubeversion.Minor, advice string) {
				moves = append(moves, addons.Move{
					Title: string(releases.KubeProxy), Advice: advice, Object: app.Ref, From: line(release), Path: []releases.Version{line(to)}, After: to == in.Target,
					Images: map[snapshot.Ref]map[string]string{app.Ref: {container.Name: raisedImage(container.Image, to)}},
				})
				release = to
			}
			if !releases.WithinSkew(releases.KubeProxy, release, in.Target) {
				move(in.Current, "")
			}
			move(in.Target, "Skip this if upgrading the control plane has done it, as kubeadm does.")
		}
	}
	return moves
}

func line(release kubeversion.Minor) releases.Version {
	return releases.Version{Major: 1, Minor: int(release), Floating: true}
}
