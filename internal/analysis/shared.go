package analysis

import "sync"

// Shared is a result that several checks need. It is computed once for each evaluation, by the first that asks,
// and must be safe for concurrent use. Its panic, and the kinds that it passes to Need, reach each check that asks.
type Shared[T any] struct {
	compute func(*Input) T
}

// Share declares a shared result.
func Share[T any](compute func(*Input) T) *Shared[T] { return &Shared[T]{compute} }

// Of returns the result for an evaluation.
func (a *Shared[T]) Of(in *Input) T {
	if asked, found := in.run.asked.Load(a); found {
		result, _ := asked.(T)
		return result
	}
	entry, _ := in.analyses.LoadOrStore(a, sync.OnceValues(func() (T, *Input) {
		own := in.Apart()
		return a.compute(own), own
	}))
	once, _ := entry.(func() (T, *Input))
	result, own := once()
	in.Trace().Include(own.Trace())
	in.run.include(own.run)
	in.run.asked.Store(a, result)
	return result
}
