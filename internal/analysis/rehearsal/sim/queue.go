package sim

import (
	"iter"
	"slices"
)

// evictionQueue holds the evictions that are still to do. They stay where they are, and only their turns are sorted.
type evictionQueue struct {
	slots []eviction
	free  []uint64
	// turns has an eviction's turn in the high bits of each entry, and its slot in the low ones.
	turns []uint64
}

const slotMask = 1<<24 - 1

func (q *evictionQueue) emptied() evictionQueue {
	return evictionQueue{q.slots[:0], q.free[:0], q.turns[:0]}
}

func (q *evictionQueue) len() int { return len(q.turns) }

func (q *evictionQueue) at(place int) *eviction { return &q.slots[q.turns[place]&slotMask] }

// add leaves the queue out of order until sort.
func (q *evictionQueue) add(e eviction, turn uint64) {
	slot := uint64(len(q.slots))
	if last := len(q.free) - 1; last >= 0 {
		slot, q.free = q.free[last], q.free[:last]
		q.slots[slot] = e
	} else {
		q.slots = append(q.slots, e)
	}
	q.turns = append(q.turns, turn&^slotMask|slot)
}

func (q *evictionQueue) sort() { slices.Sort(q.turns) }

func (q *evictionQueue) all() iter.Seq[*eviction] {
	return func(yield func(*eviction) bool) {
		for place := range q.turns {
			if !yield(q.at(place)) {
				return
			}
		}
	}
}

// deleteFunc goes through the evictions in order. The function may not add any.
func (q *evictionQueue) deleteFunc(done func(*eviction) bool) {
	left := q.turns[:0]
	for _, turn := range q.turns {
		if done(&q.slots[turn&slotMask]) {
			q.free = append(q.free, turn&slotMask)
		} else {
			left = append(left, turn)
		}
	}
	q.turns = left
}
