package scheduler

import (
	"iter"
	"slices"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/reuse"
)

// podLists holds the pods of each node, in a chain of blocks of which only the first has room.
type podLists struct {
	heads  []listHead
	blocks []podBlock
	// unused starts the chain of the blocks that no node has.
	unused int32
}

type listHead struct {
	block, filled int32
}

// podsPerBlock makes a block one cache line.
const podsPerBlock = 15

type podBlock struct {
	next int32
	pods [podsPerBlock]model.ReplicaID
}

// noPods is full, so that the first pod gets a block.
var noPods = listHead{model.None, podsPerBlock}

// fill replaces the lists, given each replica's node.
func (l *podLists) fill(nodes int, nodeOf []model.NodeID) {
	l.heads, l.unused = reuse.Zeroed(l.heads, nodes), model.None
	for i := range l.heads {
		l.heads[i] = noPods
	}
	// On average a node leaves half a block empty.
	l.blocks = slices.Grow(l.blocks[:0], len(nodeOf)/podsPerBlock+nodes/2)
	for id, node := range nodeOf {
		if node != model.None {
			l.add(model.ReplicaID(id), node)
		}
	}
}

func (l *podLists) copyFrom(other *podLists) {
	if cap(l.blocks) < len(other.blocks) {
		l.blocks = make([]podBlock, 0, cap(other.blocks))
	}
	*l = podLists{reuse.Copied(l.heads, other.heads), reuse.Copied(l.blocks, other.blocks), other.unused}
}

func (l *podLists) add(id model.ReplicaID, node model.NodeID) {
	head := &l.heads[node]
	if head.filled == podsPerBlock {
		if l.unused == model.None {
			l.unused, l.blocks = int32(len(l.blocks)), append(l.blocks, podBlock{next: model.None})
		}
		taken := l.unused
		l.unused, l.blocks[taken].next = l.blocks[taken].next, head.block
		*head = listHead{block: taken}
	}
	l.blocks[head.block].pods[head.filled] = id
	head.filled++
}

// remove fills the gap with the last pod of the first block.
func (l *podLists) remove(id model.ReplicaID, node model.NodeID) {
	head := &l.heads[node]
	first := &l.blocks[head.block]
	for block, filled := first, head.filled; ; block, filled = &l.blocks[block.next], podsPerBlock {
		if at := slices.Index(block.pods[:filled], id); at >= 0 {
			block.pods[at] = first.pods[head.filled-1]
			break
		}
	}
	if head.filled--; head.filled == 0 {
		emptied := head.block
		*head = listHead{first.next, podsPerBlock}
		first.next, l.unused = l.unused, emptied
	}
}

// on yields a node's pods. The one that is yielded may be removed meanwhile.
func (l *podLists) on(node model.NodeID) iter.Seq[model.ReplicaID] {
	return func(yield func(model.ReplicaID) bool) {
		for at := l.heads[node]; at.block != model.None; {
			next := l.blocks[at.block].next
			for i := at.filled - 1; i >= 0; i-- {
				if !yield(l.blocks[at.block].pods[i]) {
					return
				}
			}
			at = listHead{next, podsPerBlock}
		}
	}
}
