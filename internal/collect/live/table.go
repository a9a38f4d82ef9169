package live

import (
	"reflect"
	"slices"
	"strings"

	"upgradereadiness.dev/operator/internal/snapshot"
)

type key struct{ namespace, name string }

// table holds entries by namespace, in order of name. It takes a third of the memory of a map of them.
type table map[string][]row

// row is an entry with no manifest, which only a what-if needs.
type row struct {
	name   *string
	object snapshot.Object
	apiUse *snapshot.APIUse
}

func (r row) entry() snapshot.Entry { return snapshot.Entry{Object: r.object, APIUse: r.apiUse} }

// newRow borrows the entry's name where it can, so that the table holds no second copy.
func newRow(name string, entry snapshot.Entry) row {
	if entry.Object != nil && entry.Object.Identity().Name == name {
		return row{&entry.Object.Identity().Name, entry.Object, entry.APIUse}
	}
	return row{new(name), entry.Object, entry.APIUse}
}

func (t table) search(at key) (int, bool) {
	return slices.BinarySearchFunc(t[at.namespace], at.name, func(r row, name string) int { return strings.Compare(*r.name, name) })
}

// get returns the empty entry for a key that is not there.
func (t table) get(at key) snapshot.Entry {
	if i, found := t.search(at); found {
		return t[at.namespace][i].entry()
	}
	return snapshot.Entry{}
}

// set removes the key if the entry is empty.
func (t table) set(at key, entry snapshot.Entry) {
	rows := t[at.namespace]
	i, found := t.search(at)
	if pod, ok := entry.Object.(*snapshot.Pod); ok {
		shareCommon(pod, rows[max(i-1, 0):min(i+2, len(rows))])
	}
	switch {
	case found && !entry.Empty():
		rows[i] = newRow(at.name, entry)
	case found && len(rows) == 1:
		delete(t, at.namespace)
	case found:
		t[at.namespace] = slices.Delete(rows, i, i+1)
	case !entry.Empty():
		t[at.namespace] = slices.Insert(rows, i, newRow(at.name, entry))
	}
}

// shareCommon has a pod that is not in use yet share what it can with the replicas next to it.
func shareCommon(pod *snapshot.Pod, neighbours []row) {
	for _, neighbour := range neighbours {
		if other, ok := neighbour.object.(*snapshot.Pod); ok && reflect.DeepEqual(other.Common, pod.Common) {
			pod.Common = other.Common
			return
		}
	}
}

// append adds the entries of a list, which come in any order. The table is of no use until it is sorted.
func (t table) append(at key, entry snapshot.Entry) {
	t[at.namespace] = append(t[at.namespace], newRow(at.name, entry))
}

// sort also gives back the room that append had set aside.
func (t table) sort() {
	for namespace, rows := range t {
		slices.SortFunc(rows, func(a, b row) int { return strings.Compare(*a.name, *b.name) })
		t[namespace] = slices.Clone(slices.CompactFunc(rows, func(a, b row) bool { return *a.name == *b.name }))
	}
}

func (t table) size() (size int) {
	for _, rows := range t {
		size += len(rows)
	}
	return size
}
