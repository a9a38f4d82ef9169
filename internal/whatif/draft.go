package whatif

import (
	"maps"
	"slices"

	"upgradereadiness.dev/operator/internal/snapshot"
)

// draft is a snapshot with edits that are not in it yet.
type draft struct {
	cluster *snapshot.Snapshot
	edits   map[snapshot.Key]snapshot.Edit
}

func newDraft(cluster *snapshot.Snapshot) draft {
	return draft{cluster: cluster, edits: map[snapshot.Key]snapshot.Edit{}}
}

func (d *draft) entry(kind snapshot.Kind, ref snapshot.Ref) snapshot.Entry {
	if edit, found := d.edits[snapshot.KeyOf(ref)]; found {
		return edit.Entry
	}
	return d.cluster.Entry(kind, ref)
}

func (d *draft) set(kind snapshot.Kind, ref snapshot.Ref, entry snapshot.Entry) {
	d.edits[snapshot.KeyOf(ref)] = snapshot.Edit{Kind: kind, Ref: ref, Entry: entry}
}

// put adds or replaces a compact object, and keeps what else is known of it.
func (d *draft) put(object snapshot.Object) {
	ref, kind := object.Identity().Ref(), snapshot.Kind(snapshot.StuckChanges)
	if source := sourceOf(ref); source != nil {
		kind = source.Kind
	}
	entry := d.entry(kind, ref)
	entry.Object = object
	d.set(kind, ref, entry)
}

func (d *draft) drop(ref snapshot.Ref) { d.set(nil, ref, snapshot.Entry{}) }

// flush brings the snapshot up to date, which takes time in the size of the cluster.
func (d *draft) flush() *snapshot.Snapshot {
	if len(d.edits) > 0 {
		d.cluster = d.cluster.Edited(slices.Collect(maps.Values(d.edits)))
		clear(d.edits)
	}
	return d.cluster
}

// edit puts a changed copy of an object into a draft, and returns it.
func edit[T any, P interface {
	*T
	snapshot.Object
}](d *draft, object P, change func(P)) P {
	changed := P(new(*object))
	if pod, ok := snapshot.Object(changed).(*snapshot.Pod); ok {
		*pod = *pod.Clone()
	}
	change(changed)
	d.put(changed)
	return changed
}

func ownerRef(namespace string, owner *snapshot.Owner) snapshot.Ref {
	return snapshot.Ref{APIVersion: owner.APIVersion, Kind: owner.Kind, Namespace: namespace, Name: owner.Name}
}

func asOwner(w *snapshot.Workload) *snapshot.Owner {
	return &snapshot.Owner{Type: *w.Type, Name: w.Name}
}

func workloadAt(cluster *snapshot.Snapshot, ref snapshot.Ref) *snapshot.Workload {
	return cluster.Workload(ref.Namespace, &snapshot.Owner{Type: snapshot.Type{APIVersion: ref.APIVersion, Kind: ref.Kind}, Name: ref.Name})
}

func appsByKey(cluster *snapshot.Snapshot) map[snapshot.Key]*snapshot.App {
	apps := make(map[snapshot.Key]*snapshot.App, len(cluster.Apps))
	for _, app := range cluster.Apps {
		apps[snapshot.KeyOf(app.Ref)] = app
	}
	return apps
}
