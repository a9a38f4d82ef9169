package snapshot

import (
	"maps"
	"slices"
)

// Key names an object whatever the API version through which it is seen.
type Key struct {
	Group, Kind, Namespace, Name string
}

// KeyOf returns the key of a reference.
func KeyOf(ref Ref) Key {
	return Key{Type{APIVersion: ref.APIVersion}.Group(), ref.Kind, ref.Namespace, ref.Name}
}

// Key returns the object's key.
func (m *Meta) Key() Key { return KeyOf(m.Ref()) }

// Edit puts an entry in the place of an object. An empty entry deletes it.
type Edit struct {
	// Kind is needed only for an object other than a pod, a workload or a node.
	Kind Kind
	Ref  Ref
	Entry
}

// Edited returns a copy in which some objects are replaced, added or deleted, and nothing else has changed. Of two
// edits of one object the later counts.
func (s *Snapshot) Edited(edits []Edit) *Snapshot {
	last := make(map[Key]Edit, len(edits))
	for _, edit := range edits {
		last[KeyOf(edit.Ref)] = edit
	}
	b := NewBuilder()
	next := b.snapshot
	next.reads, next.manifests = maps.Clone(s.reads), maps.Clone(s.manifests)
	next.Nodes, next.Pods, next.Workloads = unedited(s.Nodes, last), unedited(s.Pods, last), unedited(s.Workloads, last)
	next.APIUses, next.Unparsable = unedited(s.APIUses, last), unedited(s.Unparsable, last)
	for kind, objects := range s.allObjects() {
		next.objects[kind] = unedited(objects, last)
	}
	for key, edit := range last {
		delete(next.manifests, key)
		b.Add(edit.Kind, edit.Entry)
		if edit.Kind != nil && !edit.Empty() && s.Read(edit.Kind).State == Absent {
			b.SetRead(edit.Kind, Read{State: Complete})
		}
	}
	return b.BuildAfter(s, s.Origin)
}

func unedited[T Object](sorted []T, edits map[Key]Edit) []T {
	edited := make([]bool, len(sorted))
	for key := range edits {
		if at := indexOfKey(sorted, key); at >= 0 {
			edited[at] = true
		}
	}
	kept := make([]T, 0, len(sorted)+min(len(edits), len(sorted)))
	for i, object := range sorted {
		if !edited[i] {
			kept = append(kept, object)
		}
	}
	return kept
}

// Entry returns all that is kept of an object of a kind. It is empty if there is no such object.
func (s *Snapshot) Entry(kind Kind, ref Ref) Entry {
	key := KeyOf(ref)
	entry := Entry{Manifest: s.manifests[key]}
	entry.APIUse, _ = withKey(s.APIUses, key).(*APIUse)
	for _, object := range []Object{
		withKey(s.Pods, key), withKey(s.Workloads, key), withKey(s.Nodes, key), withKey(s.Unparsable, key), withKey(s.objectsOf(kind.String()), key),
	} {
		if object != nil {
			entry.Object = object
		}
	}
	return entry
}

func withKey[T Object](sorted []T, key Key) Object {
	if at := indexOfKey(sorted, key); at >= 0 {
		return sorted[at]
	}
	return nil
}

func indexOfKey[T Object](sorted []T, key Key) int {
	order := func(object T, name string) int { return compareName(object.Identity(), key.Namespace, name) }
	for i, _ := slices.BinarySearchFunc(sorted, key.Name, order); i < len(sorted) && order(sorted[i], key.Name) == 0; i++ {
		if meta := sorted[i].Identity(); meta.Type != nil && meta.Key() == key {
			return i
		}
	}
	return -1
}

// Manifest returns an object's Entry.Manifest, or "".
func (s *Snapshot) Manifest(ref Ref) string { return s.manifests[KeyOf(ref)] }

func (b *Builder) addManifest(entry Entry) {
	if entry.Manifest == "" {
		return
	}
	if b.snapshot.manifests == nil {
		b.snapshot.manifests = map[Key]string{}
	}
	object := entry.Object
	if object == nil {
		object = entry.APIUse
	}
	b.snapshot.manifests[object.Identity().Key()] = entry.Manifest
}
