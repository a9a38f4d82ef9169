package analysis

import (
	"reflect"
	"sync"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// Lasting is a result that later evaluations take over for as long as nothing that it read has changed. It must not
// look at its Input, or at a kind of that Input's snapshot, once it is computed.
type Lasting[T any] struct {
	// It has a size so that each has an address of its own.
	_ byte
}

// Store holds the latest of each Lasting result. The zero value is empty, and it is safe for concurrent use.
type Store struct {
	entries sync.Map
}

// Clear frees what is stored.
func (s *Store) Clear() { s.entries.Clear() }

// storeKey tells apart the two runs of an evaluation with a scope.
type storeKey[T any] struct {
	result *Lasting[T]
	scoped bool
}

type stored[T any] struct {
	value  T
	spec   *v1alpha1.UpgradeReadinessSpec
	trace  *snapshot.Trace
	needed []snapshot.Kind
}

// Of returns the stored result if it still holds, and else computes it. Fits judges what the result was given
// other than through its Input, and may be nil. A result that comes with an error is not stored.
func (l *Lasting[T]) Of(in *Input, fits func(T) bool, compute func(*Input) (T, error)) (T, error) {
	key := storeKey[T]{l, in.Spec.Scope.Narrows()}
	entry, _ := in.Store.entries.Load(key)
	kept, _ := entry.(*stored[T])
	if kept == nil || !reflect.DeepEqual(kept.spec, in.Spec) || !kept.trace.HoldsFor(in.Snapshot) || fits != nil && !fits(kept.value) {
		// The old result may be large, so it goes before the new one comes.
		in.Store.entries.Delete(key)
		own := in.Apart()
		value, err := compute(own)
		if err != nil {
			return value, err
		}
		kept = &stored[T]{value, in.Spec.DeepCopy(), own.Trace(), own.Needed()}
		in.Store.entries.Store(key, kept)
	}
	in.Trace().Include(kept.trace)
	in.Need(kept.needed...)
	return kept.value, nil
}

// ShareLasting declares a Shared result that is also Lasting.
func ShareLasting[T any](compute func(*Input) T) *Shared[T] {
	lasting := &Lasting[T]{}
	return Share(func(in *Input) T {
		result, _ := lasting.Of(in, nil, func(in *Input) (T, error) { return compute(in), nil })
		return result
	})
}
