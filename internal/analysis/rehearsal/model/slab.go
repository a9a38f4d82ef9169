package model

// slab hands out values that lie side by side. Allocated one by one, they would fill the holes all over the heap.
type slab[T any] struct {
	free []T
	used int
}

func (s *slab[T]) next() *T {
	const most = 256
	if len(s.free) == 0 {
		s.free = make([]T, min(s.used+1, most))
	}
	value := &s.free[0]
	s.free, s.used = s.free[1:], s.used+1
	return value
}
