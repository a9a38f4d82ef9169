package snapshot

import (
	"iter"
	"math/bits"
	"slices"
)

// Set is a set of positions in a list. Sets that are combined must be of the same list.
type Set[T ~int | ~int32] []uint64

// NodeSet is a set of positions in a NodeIndex.
type NodeSet = Set[int]

// NewSet returns an empty set for a list of some length.
func NewSet[T ~int | ~int32](length int) Set[T] { return make(Set[T], (length+63)/64) }

// NewNodeSet returns an empty set with room for a number of nodes.
func NewNodeSet(nodes int) NodeSet { return NewSet[int](nodes) }

// Has reports whether a position is in the set.
func (s Set[T]) Has(at T) bool { return s[at>>6]&(1<<(at&63)) != 0 }

// Add puts a position into the set.
func (s Set[T]) Add(at T) { s[at>>6] |= 1 << (at & 63) }

// Remove takes a position out of the set.
func (s Set[T]) Remove(at T) { s[at>>6] &^= 1 << (at & 63) }

// AddAll puts those of another set into the set.
func (s Set[T]) AddAll(other Set[T]) {
	for i := range s {
		s[i] |= other[i]
	}
}

// Meets reports whether two sets have a position in common.
func (s Set[T]) Meets(other Set[T]) bool {
	for i, word := range s {
		if word&other[i] != 0 {
			return true
		}
	}
	return false
}

// Len counts the positions.
func (s Set[T]) Len() int {
	n := 0
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// And returns the positions that are in both sets.
func (s Set[T]) And(other Set[T]) Set[T] {
	both := slices.Clone(s)
	for i := range both {
		both[i] &= other[i]
	}
	return both
}

// Without returns the positions that are not in the other set.
func (s Set[T]) Without(other Set[T]) Set[T] {
	rest := slices.Clone(s)
	for i := range rest {
		rest[i] &^= other[i]
	}
	return rest
}

// All yields the positions in order.
func (s Set[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(T(i<<6 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}
