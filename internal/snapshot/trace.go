package snapshot

import (
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"
)

// Trace records what a reader has looked at in a snapshot, so that its result can be kept until some of that changes.
// Nodes, pods, workloads and how each kind was read are taken to matter to every reader. It is safe for concurrent use.
type Trace struct {
	base base

	mu    sync.Mutex
	kinds map[string][]Object
	// everything means that the reader went through all kinds.
	everything bool
	// until is the first time that the reader asked about and that had not come.
	until    time.Time
	included map[*Trace]struct{}
}

// base is what all readers rest on. It holds no object, so a trace keeps no old snapshot in memory.
type base struct {
	origin   Origin
	revision *revision
	reads    map[string]Read
}

// revision stands for one set of nodes, pods and workloads. It has a size so that each has an address of its own.
type revision struct{ _ byte }

// Traced returns a copy whose reads go into a new trace.
func (s *Snapshot) Traced() *Snapshot {
	traced := *s
	traced.trace = &Trace{base: base{s.Origin, s.revision, s.reads}, kinds: map[string][]Object{}, included: map[*Trace]struct{}{}}
	return &traced
}

// Trace returns what has been read through a snapshot that comes from Traced.
func (s *Snapshot) Trace() *Trace { return s.trace }

// objectsOf is the one way to the objects of a kind.
func (s *Snapshot) objectsOf(kind string) []Object {
	objects := s.objects[kind]
	if t := s.trace; t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.kinds[kind] = objects
	}
	return objects
}

func (s *Snapshot) allObjects() map[string][]Object {
	if t := s.trace; t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.everything = true
	}
	return s.objects
}

// Passed reports whether a time has come. If not, the reader's result holds only until then. A check that compared
// with Now itself would not be run again in time.
func (s *Snapshot) Passed(deadline time.Time) bool {
	if !s.Now.Before(deadline) {
		return true
	}
	if t := s.trace; t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.until = earlier(t.until, deadline)
	}
	return false
}

// earlier takes the zero time for never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// Include makes all that another reader has looked at, or will, count for this one too.
func (t *Trace) Include(other *Trace) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.included[other] = struct{}{}
}

// visit calls a function for the trace and each that it includes, under that one's lock.
func (t *Trace) visit(do func(*Trace)) {
	seen := map[*Trace]bool{}
	for queue := []*Trace{t}; len(queue) > 0; queue = queue[1:] {
		if next := queue[0]; !seen[next] {
			seen[next] = true
			next.mu.Lock()
			do(next)
			queue = slices.AppendSeq(queue, maps.Keys(next.included))
			next.mu.Unlock()
		}
	}
}

// Until returns when the result may change although the cluster does not, or the zero time.
func (t *Trace) Until() (until time.Time) {
	t.visit(func(t *Trace) { until = earlier(until, t.until) })
	return until
}

// HoldsFor reports whether the reader would see the same in a later snapshot.
func (t *Trace) HoldsFor(later *Snapshot) bool {
	origin, until := t.base.origin, t.Until()
	if later.Now.Before(origin.Now) || !until.IsZero() && !later.Now.Before(until) {
		return false
	}
	origin.Now = later.Now
	holds := origin == later.Origin && t.base.revision == later.revision && maps.Equal(t.base.reads, later.reads)
	t.visit(func(t *Trace) {
		holds = holds && !t.everything
		for kind, objects := range t.kinds {
			holds = holds && slices.EqualFunc(objects, later.objects[kind], func(a, b Object) bool { return a == b || reflect.DeepEqual(a, b) })
		}
	})
	return holds
}
