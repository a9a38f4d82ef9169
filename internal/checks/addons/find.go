package addons

import (
	"cmp"
	"slices"
	"strings"

	"upgradereadiness.dev/operator/internal/analysis"
	"upgradereadiness.dev/operator/internal/analysis/distribution"
	"upgradereadiness.dev/operator/internal/releases"
	"upgradereadiness.dev/operator/internal/snapshot"
	"upgradereadiness.dev/operator/internal/snapshot/image"
)

// installation is one version of an add-on in one namespace, or on one pool of nodes.
type installation struct {
	addon *releases.Addon
	// tag is the version as its image, or else its label, spells it.
	tag string
	// object is the main workload, or the pool.
	object snapshot.Ref
	// bundledWith names the distribution that upgrades it, if one does.
	bundledWith string
}

// sighting is an add-on's image.
type sighting struct {
	addon      *releases.Addon
	image, tag string
}

// imageMatcher recognises each distinct image once.
type imageMatcher struct {
	table []releases.Addon
	// lastWords holds those of the table's images. Most images have none of them, and need not be parsed.
	lastWords map[string]bool
	seen      map[string]sighting
}

func newImageMatcher(table []releases.Addon) imageMatcher {
	m := imageMatcher{table, map[string]bool{}, map[string]sighting{}}
	for _, addon := range table {
		for _, name := range addon.Images {
			if words := slices.Collect(image.Words(name)); len(words) > 0 {
				m.lastWords[words[len(words)-1]] = true
			}
		}
	}
	return m
}

func (m imageMatcher) mayMatch(name string) bool {
	for word := range image.Words(name) {
		if m.lastWords[word] {
			return true
		}
	}
	return false
}

func (m imageMatcher) match(name string) sighting {
	found, seen := m.seen[name]
	if seen || !m.mayMatch(name) {
		return found
	}
	parsed := image.Parse(name)
	// The spec's own entries are last, and win.
	for i := range slices.Backward(m.table) {
		if addon := &m.table[i]; slices.ContainsFunc(addon.Images, parsed.Is) {
			found = sighting{addon, name, parsed.Tag}
			for _, prefix := range addon.TagPrefixes {
				found.tag = strings.TrimPrefix(found.tag, prefix)
			}
			break
		}
	}
	m.seen[name] = found
	return found
}

// oldestIn returns the oldest version of each add-on in an app. Its pods count too, since a rollout may be stuck.
func (m imageMatcher) oldestIn(app *snapshot.App) []sighting {
	var oldest []sighting
	for _, template := range slices.Concat(app.Templates(), app.PodTemplates()) {
		for _, container := range template.Spec.Containers {
			// Init containers borrow such images for their tools, as Ceph's daemons do.
			found := m.match(container.Image)
			if found.addon == nil || container.Role != snapshot.RegularContainer {
				continue
			}
			if _, err := releases.ParseVersion(found.tag); err != nil {
				found.tag = cmp.Or(versionLabel(app, template), found.tag)
			}
			if i := slices.IndexFunc(oldest, func(s sighting) bool { return s.addon == found.addon }); i < 0 {
				oldest = append(oldest, found)
			} else if older(found.tag, oldest[i].tag) {
				oldest[i] = found
			}
		}
	}
	return oldest
}

func versionLabel(app *snapshot.App, template snapshot.Template) string {
	const key = "app.kubernetes.io/version"
	label := template.Labels.Get(key)
	if label == "" && app.Workload != nil {
		label = app.Workload.ObjectLabels.Get(key)
	}
	if _, err := releases.ParseVersion(label); err != nil {
		return ""
	}
	return label
}

func older(tag, other string) bool {
	version, err := releases.ParseVersion(tag)
	otherVersion, otherErr := releases.ParseVersion(other)
	return err == nil && (otherErr != nil || version.Compare(otherVersion) < 0)
}

func findInstallations(in *analysis.Input, table []releases.Addon) []*installation {
	type key struct {
		addon                       *releases.Addon
		tag, namespace, bundledWith string
	}
	matcher := newImageMatcher(table)
	var installations []*installation
	byKey := map[key]*installation{}
	best := map[*releases.Addon]likeness{}
	for _, app := range in.Snapshot.Apps {
		if snapshot.RunsToCompletion(app.Ref.Kind) {
			continue // These use an add-on's image for its command line tool.
		}
		for _, found := range matcher.oldestIn(app) {
			if switchedOff(in.Snapshot, app) {
				break
			}
			k := key{addon: found.addon, tag: found.tag, namespace: app.Ref.Namespace}
			if !found.addon.Installer {
				k.bundledWith = distribution.Detected.Of(in).Bundling(found.addon.Name, app, found.image)
			}
			if byKey[k] == nil {
				byKey[k] = &installation{addon: found.addon, tag: found.tag, object: app.Ref, bundledWith: k.bundledWith}
				installations = append(installations, byKey[k])
			}
			like := likeMain(found.addon, app.Ref)
			if best[found.addon] = max(best[found.addon], like); like > likeMain(found.addon, byKey[k].object) {
				byKey[k].object = app.Ref
			}
		}
	}
	// Only main workloads count, so that a forgotten toolbox is not taken for the add-on's version.
	return slices.DeleteFunc(installations, func(i *installation) bool { return !i.isMain(best[i.addon]) })
}

// switchedOff reports whether an app is a DaemonSet for which the cluster has no node, as where the platform has
// taken over its work.
func switchedOff(cluster *snapshot.Snapshot, app *snapshot.App) bool {
	return app.Ref.Kind == snapshot.KindDaemonSet && app.Workload != nil && len(app.Pods) == 0 && len(cluster.Nodes) > 0 &&
		cluster.NodeIndex().Selected(app.Workload.Spec.NodeRules).Len() == 0
}

// likeness says how well a workload's name fits an add-on's MainWorkload.
type likeness int

const (
	otherName likeness = iota
	containsName
	sameName
)

func likeMain(addon *releases.Addon, workload snapshot.Ref) likeness {
	switch {
	case workload.Name == addon.MainWorkload:
		return sameName
	case strings.Contains(workload.Name, addon.MainWorkload):
		return containsName
	}
	return otherName
}

// isMain reports whether an installation counts, given the best likeness among those of its add-on. One whose name only
// contains the main workload's counts too if it shows a version. That leaves out an installer's helpers, which share
// its repository and are pinned by digest.
func (i *installation) isMain(best likeness) bool {
	like := likeMain(i.addon, i.object)
	_, err := releases.ParseVersion(i.tag)
	return like == best || like == containsName && err == nil
}

// findSystems returns the oldest version in each pool of the add-ons that are the nodes' operating system.
func findSystems(in *analysis.Input, table []releases.Addon) []*installation {
	var installations []*installation
	for i := range table {
		if table[i].OSImage == nil {
			continue
		}
		byPool := map[snapshot.Ref]*installation{}
		for _, node := range in.Snapshot.Nodes {
			match := table[i].OSImage.FindStringSubmatch(node.OSImage)
			if match == nil {
				continue
			}
			object := node.Ref()
			if pool := in.Plan().Of(node.Name); pool != nil && len(pool.Nodes) > 1 {
				object = pool.Object
			}
			if byPool[object] == nil {
				byPool[object] = &installation{addon: &table[i], tag: match[1], object: object}
				installations = append(installations, byPool[object])
			} else if older(match[1], byPool[object].tag) {
				byPool[object].tag = match[1]
			}
		}
	}
	return installations
}
