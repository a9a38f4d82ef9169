package addons

import (
	"cmp"
	"slices"
	"strings"

	"upgradereadiness.dev/operator/internal/analysis"
	"upgradereadiness.dev/operator/internal/finding"
	"upgradereadiness.dev/operator/internal/releases"
	"upgradereadiness.dev/operator/internal/releases/kubeversion"
	"upgradereadiness.dev/operator/internal/snapshot"
	"upgradereadiness.dev/operator/internal/snapshot/image"
)

// Move takes an add-on to a version that goes with the target.
type Move struct {
	// Title names the add-on, and Advice is a sentence on how to upgrade it, or empty.
	Title, Advice string
	Object        snapshot.Ref
	From          releases.Version
	// Path holds the versions to install, in order.
	Path []releases.Version
	// After marks a move that has to follow the control plane, since its version does not go with the present one.
	After bool
	// Images holds the images at the end of the path, by workload and container.
	Images map[snapshot.Ref]map[string]string
}

// MoveCodes are those of the findings that a move ends.
var MoveCodes = []*finding.Code{unsupported, untested, followsControlPlane}

// Moves returns what an upgrade by one minor asks of the add-ons. Each goes to the version that lasts longest on the
// way to a final release. Those that are bundled, of an unknown version or in no workload are left out.
func Moves(in *analysis.Input, final kubeversion.Minor) []Move {
	table := newTable(in.Spec.Addons)
	var moves []Move
	for _, i := range findInstallations(in, table) {
		version, err := releases.ParseVersion(i.tag)
		if err != nil || i.bundledWith != "" {
			continue
		}
		next, after, found := i.successor(in, version, final)
		if !found {
			continue
		}
		if images := i.imagesAt(in.Snapshot, table, next); len(images[i.object]) > 0 {
			moves = append(moves, Move{
				Title: i.addon.Title, Advice: i.addon.Advice, Object: i.object, From: version, Path: i.path(version, next), After: after, Images: images,
			})
		}
	}
	return moves
}

func (i *installation) successor(in *analysis.Input, version releases.Version, final kubeversion.Minor) (next releases.Version, after, found bool) {
	if i.addon.Kind == releases.Follows {
		_, mismatch := i.judgeFollower(in, version)
		next = releases.Version{Major: 1, Minor: int(in.Target), Floating: true}
		return next, true, len(mismatch) > 0 && version.Major == 1 && version.Compare(next) < 0
	}
	row, known := i.addon.Release(version)
	if !known || standingAt(row, in.Target) == fits || in.Target < row.Min {
		return next, false, false
	}
	later := i.laterThatFit(version, in.Target)
	if len(later) == 0 {
		return next, false, false
	}
	fitsAt := func(r releases.AddonRelease, release kubeversion.Minor) bool {
		inForce, _ := i.addon.Release(r.Version)
		return standingAt(inForce, release) == fits
	}
	if both := slices.DeleteFunc(slices.Clone(later), func(r releases.AddonRelease) bool { return !fitsAt(r, in.Current) }); len(both) > 0 {
		later = both
	} else {
		after = true
	}
	reach := func(r releases.AddonRelease) kubeversion.Minor {
		last := in.Target
		for last < final && fitsAt(r, last+1) {
			last++
		}
		return last
	}
	best := slices.MinFunc(later, func(a, b releases.AddonRelease) int {
		return cmp.Or(cmp.Compare(reach(b), reach(a)), a.Version.Compare(b.Version))
	})
	return best.Version, after, true
}

func (i *installation) path(from, to releases.Version) []releases.Version {
	var path []releases.Version
	for minor := from.Minor + 1; i.addon.Stepwise && from.Major == to.Major && minor < to.Minor; minor++ {
		path = append(path, releases.Version{Major: to.Major, Minor: minor, Floating: true})
	}
	return append(path, to)
}

func (i *installation) imagesAt(cluster *snapshot.Snapshot, table []releases.Addon, version releases.Version) map[snapshot.Ref]map[string]string {
	matcher, images := newImageMatcher(table), map[snapshot.Ref]map[string]string{}
	tag := version.String()
	if strings.HasPrefix(i.tag, "v") {
		tag = "v" + tag
	}
	for _, app := range cluster.Apps {
		if app.Ref.Namespace != i.object.Namespace || app.Workload == nil || snapshot.RunsToCompletion(app.Ref.Kind) {
			continue
		}
		for _, container := range app.Workload.Spec.Containers {
			found := matcher.match(container.Image)
			if found.addon != i.addon || container.Role != snapshot.RegularContainer || found.tag != i.tag && app.Ref != i.object {
				continue
			}
			if images[app.Ref] == nil {
				images[app.Ref] = map[string]string{}
			}
			images[app.Ref][container.Name] = image.Parse(container.Image).Repository + ":" + tag
		}
	}
	return images
}
