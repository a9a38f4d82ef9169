package snapshot

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"sync"
)

// lazyPostings maps a label's values to the items that have them. Few keys are ever selected on, so a key is
// indexed when it is first asked for.
type lazyPostings struct {
	mu sync.Mutex
	// byKey holds the items that have a label, in the order of its value. A map of values would take far more memory.
	byKey map[string][]int32
}

// find returns, in order, the items whose label has one of the values. The result is read-only.
func (p *lazyPostings) find(key string, values []string, items int, lookup func(item int) (string, bool)) []int32 {
	sorted := p.sorted(key, items, lookup)
	having := func(wanted string) []int32 {
		compare := func(i int) int {
			value, _ := lookup(int(sorted[i]))
			return strings.Compare(value, wanted)
		}
		from := sort.Search(len(sorted), func(i int) bool { return compare(i) >= 0 })
		return sorted[from : from+sort.Search(len(sorted)-from, func(i int) bool { return compare(from+i) > 0 })]
	}
	if len(values) == 1 {
		return having(values[0])
	}
	var found []int32
	for _, value := range values {
		found = append(found, having(value)...)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func (p *lazyPostings) sorted(key string, items int, lookup func(item int) (string, bool)) []int32 {
	p.mu.Lock()
	defer p.mu.Unlock()
	sorted, known := p.byKey[key]
	if known {
		return sorted
	}
	values := make([]string, items)
	for item := range items {
		if value, found := lookup(item); found {
			values[item], sorted = value, append(sorted, int32(item))
		}
	}
	slices.SortFunc(sorted, func(a, b int32) int { return cmp.Or(strings.Compare(values[a], values[b]), int(a-b)) })
	if p.byKey == nil {
		p.byKey = map[string][]int32{}
	}
	p.byKey[key] = sorted
	return sorted
}

func upTo(n int) []int32 {
	all := make([]int32, n)
	for i := range all {
		all[i] = int32(i)
	}
	return all
}
