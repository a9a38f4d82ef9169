package rehearsal

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"runtime"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/analysis"
	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/sim"
	"upgradereadiness.dev/operator/internal/checks/checktest"
	"upgradereadiness.dev/operator/internal/engine/platforms"
)

// drawCluster places pods only where they have room, so that the cluster is one that could exist.
func drawCluster(t *rapid.T) (checktest.Cluster, *v1alpha1.UpgradeReadinessSpec) {
	free := slices.Repeat([]int{4}, rapid.IntRange(1, 5).Draw(t, "nodes"))
	parts := []checktest.Part{checktest.Nodes(len(free)), checktest.YAML(`
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: low}, value: 0}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 10}`)}
	for i := range rapid.IntRange(1, 4).Draw(t, "apps") {
		name, cpu := fmt.Sprint("app", i), rapid.IntRange(1, 2).Draw(t, "cpu")
		apart := rapid.IntRange(0, 3).Draw(t, "anti-affinity") == 0
		var nodes []string
		for _, node := range rapid.SliceOfN(rapid.IntRange(0, len(free)-1), 1, 4).Draw(t, "placement") {
			if free[node] >= cpu && (!apart || !slices.Contains(nodes, fmt.Sprint("n", node))) {
				free[node], nodes = free[node]-cpu, append(nodes, fmt.Sprint("n", node))
			}
		}
		build := rapid.SampledFrom([]func(string, ...string) *checktest.AppBuilder{checktest.Deployment, checktest.StatefulSet}).Draw(t, "kind")
		app := build(name, nodes...).CPU(fmt.Sprint(cpu)).Spec("priorityClassName: " + rapid.SampledFrom([]string{"low", "low", "high"}).Draw(t, "priority"))
		app.Pods(func(_ int, pod *corev1.Pod) {
			pod.Spec.Priority = new(map[string]int32{"low": 0, "high": 10}[pod.Spec.PriorityClassName])
		})
		if parts = append(parts, app); apart {
			app.Spec("affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
				"[{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: " + name + "}}}]}}")
		}
		if rapid.Bool().Draw(t, "guarded") {
			parts = append(parts, checktest.Budget(name).MaxUnavailable("1"))
		}
	}
	return checktest.Of(parts...), checktest.Spec(fmt.Sprintf("nodePools: [{name: all, nodeSelector: {matchLabels: {pool: workers}}, strategy: %s, cordon: %s, updateConfig: {maxUnavailable: %d}}]",
		rapid.SampledFrom([]string{"InPlace", "Surge", "Recreate"}).Draw(t, "strategy"),
		rapid.SampledFrom([]string{"WholePool", "NodeByNode"}).Draw(t, "cordon"), rapid.IntRange(1, 3).Draw(t, "parallelism")))
}

func rehearsalOf(t *testing.T, c checktest.Cluster, spec *v1alpha1.UpgradeReadinessSpec) *Rehearsal {
	t.Helper()
	spec.TargetVersion = cmp.Or(spec.TargetVersion, "1.31")
	in, err := analysis.NewInput(c.Snapshot(t), spec, platforms.All)
	if err != nil {
		t.Fatal(err)
	}
	return Prepared.Of(in)
}

func TestEveryNodeIsRolledOnceWithinTheParallelism(t *testing.T) {
	rapid.Check(t, func(draw *rapid.T) {
		c, spec := drawCluster(draw)
		roll := rehearsalOf(t, c, spec).Rolls(t.Context())[0]
		if len(roll.Timeline) != len(roll.Pool.Nodes) {
			draw.Fatalf("%d of %d nodes were rolled", len(roll.Timeline), len(roll.Pool.Nodes))
		}
		for _, node := range roll.Timeline {
			busy := slices.DeleteFunc(slices.Clone(roll.Timeline), func(other nodepool.NodeRoll) bool { return other.Start > node.Start || other.Done <= node.Start })
			if len(busy) > roll.Pool.Parallelism || node.Drained < node.Start || node.Done < node.Drained {
				draw.Fatalf("impossible timeline: %+v", roll.Timeline)
			}
		}
	})
}

// auditor counts afresh at each step, and trusts no counter of the simulation.
type auditor struct {
	t     *rapid.T
	steps *int
}

func (a auditor) Bound(s *sim.State, id model.ReplicaID) {
	cluster := s.Scheduler().Cluster
	node, own := cluster.NodeOf(id), cluster.TemplateOf(id)
	var cpu int64
	for i := range cluster.Model.Replicas {
		other := model.ReplicaID(i)
		if cluster.NodeOf(other) != node {
			continue
		}
		cpu += cluster.TemplateOf(other).Spec.Requests.CPU
		if other != id && own.Spec.PodRules != nil && cluster.TemplateOf(other).App == own.App {
			a.t.Fatalf("two pods of %s share a node in spite of their anti-affinity", own.App.Source.Ref)
		}
	}
	source := cluster.Model.Nodes[node].Source
	if *a.steps++; cpu > source.Allocatable.CPU || !cluster.Present.Has(int(node)) || cluster.Marked(node) && !own.PerNode {
		a.t.Fatalf("a pod of %s was bound to %s, which is gone, cordoned or at %dm of CPU", own.App.Source.Ref, source.Name, cpu)
	}
}

func (a auditor) Evicting(s *sim.State, id model.ReplicaID, forced bool) {
	cluster := s.Scheduler().Cluster
	own := cluster.TemplateOf(id)
	if *a.steps++; !cluster.Marked(cluster.NodeOf(id)) {
		a.t.Fatalf("a pod of %s was evicted from a node that is not cordoned", own.App.Source.Ref)
	}
	if forced || s.PDBsOf(id).First == nil || s.Phase(id) != model.Ready {
		return
	}
	for _, peer := range own.App.Replicas {
		if s.Phase(peer) != model.Ready {
			a.t.Fatalf("a ready pod of %s was evicted while another was down, with maxUnavailable 1", own.App.Source.Ref)
		}
	}
}

func TestCapacityAndPDBsHoldAtEveryStep(t *testing.T) {
	steps := 0
	rapid.Check(t, func(draw *rapid.T) {
		described, spec := drawCluster(draw)
		c := rehearsalOf(t, described, spec).cluster(t.Context())
		o := order{seed: rapid.Uint64Range(0, maxOrders).Draw(draw, "seed")}
		options := c.options(o)
		options.Observer = auditor{draw, &steps}
		c.initial.Fork().Roll(t.Context(), options, o.plan(c.model, c.model.Pools))
	})
	if steps == 0 {
		t.Error("no step was audited")
	}
}

func TestARollLeavesTheStateThatItWasForkedFrom(t *testing.T) {
	rapid.Check(t, func(draw *rapid.T) {
		described, spec := drawCluster(draw)
		c := rehearsalOf(t, described, spec).cluster(t.Context())
		roll := func() sim.Result {
			return c.initial.Fork().Roll(t.Context(), c.options(order{}), order{}.plan(c.model, c.model.Pools))
		}
		if first, second := roll(), roll(); first.Work != second.Work || !reflect.DeepEqual(first.Records[0].Timeline(), second.Records[0].Timeline()) {
			draw.Fatalf("the first roll went %+v, and the second %+v", first.Records[0], second.Records[0])
		}
	})
}

// describe leaves out pointers, which differ between two models of one cluster, and the counts of nodes in messages.
func describe(roll *Roll) string {
	var text strings.Builder
	fmt.Fprint(&text, roll.Orders, roll.StalledOrders, roll.Safe)
	for _, node := range roll.Timeline {
		fmt.Fprint(&text, node.Node, node.Start, node.Done)
	}
	for _, stall := range roll.Stalls {
		fmt.Fprint(&text, stall.First.Node, stall.First.Pod, stall.First.Cause.Kind, stall.Orders, len(stall.Fixes))
	}
	for _, stranded := range roll.Stranded {
		fmt.Fprint(&text, stranded.First.App.Ref, stranded.First.Pods, stranded.Orders, len(stranded.Fixes))
	}
	return text.String()
}

func TestTheResultIsTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	rapid.Check(t, func(draw *rapid.T) {
		c, spec := drawCluster(draw)
		on := func(cores int) string {
			runtime.GOMAXPROCS(cores)
			return describe(rehearsalOf(t, c, spec).Rolls(t.Context())[0])
		}
		if one, several := on(1), on(3); one != several {
			draw.Fatalf("on one core: %s\non three: %s", one, several)
		}
	})
}

func TestIdleNodesOfAnotherPoolChangeNothing(t *testing.T) {
	var idle []checktest.Part
	for i := range 101 {
		idle = append(idle, checktest.Node(fmt.Sprint("idle", i)).Label("pool", "idle").With("spec: {taints: [{key: idle, effect: NoSchedule}]}"))
	}
	for seed := range 12 {
		drawn := rapid.Custom(func(draw *rapid.T) [2]string {
			c, spec := drawCluster(draw)
			alone := describe(rehearsalOf(t, c, spec).Rolls(t.Context())[0])
			c.Parts = append(c.Parts, idle...)
			return [2]string{alone, describe(rehearsalOf(t, c, spec).Rolls(t.Context())[0])}
		}).Example(seed)
		if drawn[0] != drawn[1] {
			t.Errorf("alone: %s\nbeside idle nodes: %s", drawn[0], drawn[1])
		}
	}
}

func TestACancelledRehearsalReturnsNothingAndSpoilsNoOther(t *testing.T) {
	r := rehearsalOf(t, checktest.Of(checktest.Nodes(2), checktest.Deployment("web", "n0", "n1")), checktest.Spec("{}"))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for range 2 {
		if rolls := r.Rolls(cancelled); rolls != nil {
			t.Errorf("cancelled: got %+v", rolls)
		}
		if rolls := r.Rolls(t.Context()); len(rolls) != 1 || len(rolls[0].Timeline) != 2 {
			t.Errorf("afterwards: got %+v", rolls)
		}
	}
}

func TestTheSafeParallelismIsSafeWhenItIsSet(t *testing.T) {
	rapid.Check(t, func(draw *rapid.T) {
		c, spec := drawCluster(draw)
		safe := rehearsalOf(t, c, spec).Rolls(t.Context())[0].Safe
		if safe == nil {
			return
		}
		spec.NodePools[0].UpdateConfig.MaxUnavailable = int32(safe.Parallelism)
		if roll := rehearsalOf(t, c, spec).Rolls(t.Context())[0]; len(roll.Stalls)+len(roll.Stranded) > 0 || roll.Duration != safe.Duration {
			draw.Fatalf("at %+v the roll is %+v", safe, roll)
		}
	})
}
