package live

import (
	"maps"
	"testing"

	"pgregory.net/rapid"

	"upgradereadiness.dev/operator/internal/snapshot"
)

func TestATableActsAsAMap(t *testing.T) {
	word := rapid.SampledFrom([]string{"", "a", "a-1", "b", "c"})
	keys := rapid.Custom(func(t *rapid.T) key { return key{word.Draw(t, "namespace"), word.Draw(t, "name")} })
	// An entry need not have its key's name: a Helm release has not.
	entries := rapid.Custom(func(t *rapid.T) snapshot.Entry {
		return snapshot.Entry{Object: &snapshot.Pod{Meta: snapshot.Meta{Name: word.Draw(t, "own name")}, Common: &snapshot.Common{}}}
	})
	rapid.Check(t, func(t *rapid.T) {
		model, actual := map[key]snapshot.Entry{}, table{}
		for _, at := range rapid.SliceOfDistinct(keys, rapid.ID).Draw(t, "listed") {
			model[at] = entries.Draw(t, "entry")
			actual.append(at, model[at])
		}
		actual.sort()
		for _, at := range rapid.SliceOf(keys).Draw(t, "changed") {
			model[at] = rapid.OneOf(entries, rapid.Just(snapshot.Entry{})).Draw(t, "entry")
			actual.set(at, model[at])
		}
		for at, want := range model {
			if got := actual.get(at); got != want {
				t.Fatalf("%v holds %v, want %v", at, got, want)
			}
		}
		maps.DeleteFunc(model, func(_ key, entry snapshot.Entry) bool { return entry.Empty() })
		if actual.size() != len(model) {
			t.Fatalf("it holds %d entries, want %d", actual.size(), len(model))
		}
	})
}
