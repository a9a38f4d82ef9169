package catalog

import (
	"maps"
	"sync"
	"weak"
)

// sharedTable hands out one value for each key, for as long as anything else holds that value.
type sharedTable[K comparable, T any] struct {
	mu      sync.Mutex
	values  map[K]weak.Pointer[T]
	sweepAt int
}

func (t *sharedTable[K, T]) share(key K, build func() *T) *T {
	t.mu.Lock()
	defer t.mu.Unlock()
	if value := t.values[key].Value(); value != nil {
		return value
	}
	if t.values == nil {
		t.values = map[K]weak.Pointer[T]{}
	}
	if len(t.values) >= t.sweepAt {
		maps.DeleteFunc(t.values, func(_ K, value weak.Pointer[T]) bool { return value.Value() == nil })
		t.sweepAt = len(t.values) + len(t.values)/4 + 1024
	}
	value := build()
	t.values[key] = weak.Make(value)
	return value
}

// stringTable hands out one copy of each string. It starts over when full, which costs only some sharing.
type stringTable struct {
	mu      sync.Mutex
	strings map[string]string
}

const maxSharedStrings = 1 << 16

func (t *stringTable) share(s string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if shared, found := t.strings[s]; found {
		return shared
	}
	if t.strings == nil || len(t.strings) >= maxSharedStrings {
		t.strings = map[string]string{}
	}
	t.strings[s] = s
	return s
}
