package snapshot

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestObjectsAreSortedHoweverManyWereInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var objects []*Meta
		for _, name := range rapid.SliceOfDistinct(rapid.StringMatching("[ab][a-z]"), rapid.ID).Draw(t, "names") {
			objects = append(objects, &Meta{Namespace: name[:1], Name: name[1:]})
		}
		want := slices.SortedFunc(slices.Values(objects), compareObjects)
		slices.SortFunc(objects[:rapid.IntRange(0, len(objects)).Draw(t, "in order")], compareObjects)
		if sortObjects(objects); !slices.Equal(objects, want) {
			t.Fatalf("got %v, want %v", objects, want)
		}
	})
}
