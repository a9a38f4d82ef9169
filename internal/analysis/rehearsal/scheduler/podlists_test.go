package scheduler

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
)

func TestPodListsAgreeWithEachPodsNode(t *testing.T) {
	const nodes = 3
	rapid.Check(t, func(t *rapid.T) {
		anyNode := rapid.Map(rapid.IntRange(0, nodes-1), func(node int) model.NodeID { return model.NodeID(node) })
		nodeOf := rapid.SliceOfN(anyNode, 4*podsPerBlock, 8*podsPerBlock).Draw(t, "nodes")
		var lists, spent podLists
		lists.fill(nodes, nodeOf)
		t.Repeat(map[string]func(*rapid.T){
			"move some of a node's pods while going through them": func(t *rapid.T) {
				from, every, seen := anyNode.Draw(t, "from"), rapid.IntRange(1, 3).Draw(t, "every"), []model.ReplicaID(nil)
				to, want := (from+1)%nodes, slices.Sorted(lists.on(from))
				for id := range lists.on(from) {
					if seen = append(seen, id); int(id)%every == 0 {
						lists.remove(id, from)
						lists.add(id, to)
						nodeOf[id] = to
					}
				}
				if slices.Sort(seen); !slices.Equal(seen, want) {
					t.Fatalf("went through %v, want %v", seen, want)
				}
			},
			"copy": func(*rapid.T) {
				spent.copyFrom(&lists)
				lists, spent = spent, lists
			},
			"": func(t *rapid.T) {
				got := slices.Repeat([]model.NodeID{model.None}, len(nodeOf))
				for node := range model.NodeID(nodes) {
					for id := range lists.on(node) {
						if got[id] != model.None {
							t.Fatalf("pod %d is listed twice", id)
						}
						got[id] = node
					}
				}
				if !slices.Equal(got, nodeOf) {
					t.Fatalf("got %v, want %v", got, nodeOf)
				}
			},
		})
	})
}
