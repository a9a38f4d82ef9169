// Package reuse fills slices in the memory of spent ones, as a rehearsal needs the same large slices again and again.
package reuse

import "slices"

// Zeroed returns a slice of zeros, in the memory of an old one if that is large enough.
func Zeroed[T any](old []T, length int) []T {
	values := slices.Grow(old[:0], length)[:length]
	clear(values)
	return values
}

// Copied returns a copy of some values, in the memory of an old slice if that is large enough.
func Copied[S ~[]T, T any](old, values S) S { return append(old[:0], values...) }
