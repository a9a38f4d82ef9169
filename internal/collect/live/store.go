package live

import (
	"maps"
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/watch"

	"upgradereadiness.dev/operator/internal/collect/live/wire"
	"upgradereadiness.dev/operator/internal/snapshot"
	"upgradereadiness.dev/operator/internal/snapshot/catalog"
)

// store is the replica of one kind, in compact form.
type store struct {
	source  *catalog.Source
	reducer *catalog.Reducer
	changed func(Change)
	// touched is told of every event, even for an object of which nothing is kept. It may be nil.
	touched func()

	// Only the goroutine that writes entries reads it without mu.
	mu      sync.Mutex
	entries table

	next        table
	nextDiffers bool
}

// Begin implements Replica.
func (s *store) Begin() wire.Visitor {
	s.next, s.nextDiffers = table{}, false
	reduceNext := listReducer(s.reducer, s.source, false)
	return func(id wire.Identity, item wire.Item) { s.stage(id, reduceNext(id, item).Entry) }
}

func (s *store) stage(id wire.Identity, entry snapshot.Entry) {
	if entry.Empty() {
		return
	}
	at := key{id.Namespace, id.Name}
	// Keeping what is unchanged means that a second list does not double the memory.
	if previous := s.entries.get(at); !previous.Empty() && reflect.DeepEqual(previous, entry) {
		entry = previous
	} else {
		s.nextDiffers = true
	}
	s.next.append(at, entry)
}

// Commit implements Replica.
func (s *store) Commit() {
	s.next.sort()
	differs := s.nextDiffers || s.next.size() != s.entries.size()
	s.mu.Lock()
	s.entries, s.next = s.next, nil
	s.mu.Unlock()
	if differs {
		s.changed(Routine)
	}
}

// Apply implements Replica.
func (s *store) Apply(event wire.Event) {
	if event.Type == watch.Bookmark {
		return
	}
	if s.touched != nil {
		s.touched()
	}
	var entry snapshot.Entry
	if event.Type != watch.Deleted {
		entry = reduceItem(s.reducer, s.source, event.Identity, event.Item).Entry
	}
	at := key{event.Namespace, event.Name}
	previous := s.entries.get(at)
	if reflect.DeepEqual(entry, previous) {
		return
	}
	s.mu.Lock()
	s.entries.set(at, entry)
	s.mu.Unlock()
	switch {
	case !entry.Differs(previous):
		s.changed(Heartbeat)
	case snapshot.Edited(previous.Object, entry.Object):
		s.changed(Edit)
	default:
		s.changed(Routine)
	}
}

func (s *store) addTo(builder *snapshot.Builder) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// In order, the builder has next to nothing to sort.
	for _, namespace := range slices.Sorted(maps.Keys(s.entries)) {
		for _, row := range s.entries[namespace] {
			builder.Add(s.source.Kind, row.entry())
		}
	}
}
