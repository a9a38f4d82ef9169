package rehearsal

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/onsi/gomega"
	"pgregory.net/rapid"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/analysis"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/sim"
	ct "upgradereadiness.dev/operator/internal/checks/checktest"
	"upgradereadiness.dev/operator/internal/engine/platforms"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// editedCluster is a cluster of which only some PDBs exist at a time.
type editedCluster struct {
	whole *snapshot.Snapshot
	spec  *v1alpha1.UpgradeReadinessSpec
}

func (c editedCluster) rehearsal(t *testing.T, store *analysis.Store, pdbs ...string) *Rehearsal {
	t.Helper()
	var present []snapshot.Object
	for _, pdb := range snapshot.PodDisruptionBudgets.List(c.whole) {
		if slices.Contains(pdbs, pdb.Name) {
			present = append(present, pdb)
		}
	}
	c.spec.TargetVersion = "1.31"
	in, err := analysis.NewInput(c.whole.With(snapshot.PodDisruptionBudgets, snapshot.Read{State: snapshot.Complete}, present...), c.spec, platforms.All)
	if err != nil {
		t.Fatal(err)
	}
	in.Store = store
	return Prepared.Of(in)
}

func TestAChangedPDBKeepsThePoolsThatItCannotTouch(t *testing.T) {
	pools := []string{"a", "b", "c"}
	var parts []ct.Part
	var declared []string
	for _, pool := range pools {
		parts = append(parts, ct.Node(pool+"0").Label("pool", pool), ct.Node(pool+"1").Label("pool", pool), ct.Budget(pool).MaxUnavailable("0"),
			ct.Deployment(pool, pool+"0", pool+"1").Spec("nodeSelector: {pool: "+pool+"}"))
		declared = append(declared, fmt.Sprintf("{name: %[1]s, nodeSelector: {matchLabels: {pool: %[1]s}}}", pool))
	}
	for name, c := range map[string]struct {
		link ct.Part
		kept []string
	}{
		"pools that are apart":             {ct.Objects{}, []string{"a", "c"}},
		"a pod that can go to any of them": {ct.Deployment("free", "a0"), []string{"a"}},
	} {
		cluster := editedCluster{ct.Of(append(parts, c.link)...).Snapshot(t), ct.Spec("nodePools: [" + strings.Join(declared, ", ") + "]")}
		store := &analysis.Store{}
		before, after := cluster.rehearsal(t, store).Rolls(t.Context()), cluster.rehearsal(t, store, "b").Rolls(t.Context())
		var kept []string
		for i, roll := range after {
			if roll == before[i] {
				kept = append(kept, roll.Pool.Name)
			}
		}
		if !slices.Equal(kept, c.kept) || len(after[1].Stalls) != 1 {
			t.Errorf("with %s: kept %v and got %d stalls in b, want %v and 1", name, kept, len(after[1].Stalls), c.kept)
		}
	}
}

// drawPools returns a tight cluster of several pools, and the names of its PDBs.
func drawPools(t *rapid.T) (parts []ct.Part, spec string, pdbs []string) {
	var nodes, declared []string
	for pool := range rapid.IntRange(2, 3).Draw(t, "pools") {
		for i := range rapid.SampledFrom([]int{2, 6, 9}).Draw(t, "nodes") {
			nodes = append(nodes, fmt.Sprintf("p%d-%d", pool, i))
			parts = append(parts, ct.Node(nodes[len(nodes)-1]).Label("pool", fmt.Sprint("p", pool)))
		}
		declared = append(declared, fmt.Sprintf("{name: p%[1]d, nodeSelector: {matchLabels: {pool: p%[1]d}}, strategy: %s, updateConfig: {maxUnavailable: %d}}",
			pool, rapid.SampledFrom([]string{"InPlace", "InPlace", "Surge", "Recreate"}).Draw(t, "strategy"), rapid.IntRange(1, 3).Draw(t, "parallelism")))
	}
	for i := range rapid.IntRange(2, 7).Draw(t, "apps") {
		name, near := fmt.Sprint("app", i), rapid.IntRange(0, len(nodes)-2).Draw(t, "near")
		hosts := rapid.SliceOfN(rapid.SampledFrom(nodes[near:min(near+4, len(nodes))]), 1, 4).Draw(t, "hosts")
		app := ct.Deployment(name, hosts...).CPU(rapid.SampledFrom([]string{"1", "2", "3"}).Draw(t, "cpu")).
			Spec(fmt.Sprint("priority: ", rapid.IntRange(0, 1).Draw(t, "priority")))
		switch rapid.IntRange(0, 3).Draw(t, "ties") {
		case 0:
			app.Spec("nodeSelector: {pool: " + hosts[0][:2] + "}")
		case 1, 2:
			app.Spec("affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: " +
				"[{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [" + strings.Join(hosts, ", ") + "]}]}]}}}")
		}
		parts = append(parts, app.Replicas(int32(len(hosts)+rapid.IntRange(0, 1).Draw(t, "missing"))))
		for _, unavailable := range []string{"0", "1", "2"} {
			pdb := ct.Budget(name).MaxUnavailable(unavailable)
			pdb.Name += "-" + unavailable
			parts, pdbs = append(parts, pdb), append(pdbs, pdb.Name)
		}
	}
	return parts, "nodePools: [" + strings.Join(declared, ", ") + "]", pdbs
}

func describeRolls(rolls []*Roll) (lines []string) {
	for _, roll := range rolls {
		lines = append(lines, fmt.Sprint(roll.Pool.Name, roll.Orders, roll.StalledOrders, roll.Timeline, roll.Safe, roll.AdviceCut))
		for _, seen := range roll.Stalls {
			lines = append(lines, fmt.Sprint(seen.First.Node, seen.First, seen.Orders, seen.Fixes))
		}
		for _, seen := range roll.Stranded {
			lines = append(lines, fmt.Sprint(seen.First.App.Ref, seen.First.Cause.Detail, seen.Orders, seen.Fixes))
		}
		for _, seen := range roll.Outages {
			lines = append(lines, fmt.Sprint(seen.First.App.Ref, seen.First.Node, seen.Orders))
		}
	}
	return lines
}

func TestRollsAfterAnyChangesOfPDBsEqualFreshOnes(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var keptPools, keptProbes int
	rapid.Check(t, func(draw *rapid.T) {
		parts, spec, pdbs := drawPools(draw)
		cluster, store := editedCluster{ct.Of(parts...).Snapshot(t), ct.Spec(spec)}, &analysis.Store{}
		present := slices.DeleteFunc(slices.Clone(pdbs), func(name string) bool { return !strings.HasSuffix(name, "-1") })
		var last *rehearsed
		for range 4 {
			runtime.GOMAXPROCS(rapid.SampledFrom([]int{1, 4}).Draw(draw, "cores"))
			incremental := cluster.rehearsal(t, store, present...)
			got := describeRolls(incremental.Rolls(t.Context()))
			if diff := cmp.Diff(describeRolls(cluster.rehearsal(t, &analysis.Store{}, present...).Rolls(t.Context())), got); diff != "" {
				draw.Fatalf("with %v (-fresh +incremental):\n%s", present, diff)
			}
			next := incremental.cluster(t.Context()).last.Load()
			pools, probes := countKept(last, next)
			last, keptPools, keptProbes = next, keptPools+pools, keptProbes+probes
			if toggled := rapid.SampledFrom(pdbs).Draw(draw, "toggled"); slices.Contains(present, toggled) {
				present = slices.DeleteFunc(present, func(name string) bool { return name == toggled })
			} else {
				present = append(present, toggled)
			}
		}
	})
	if keptPools == 0 || keptProbes == 0 {
		t.Errorf("%d pools and %d probes of other pools were kept, which shows little", keptPools, keptProbes)
	}
}

func countKept(before, after *rehearsed) (pools, probes int) {
	if before == nil {
		return 0, 0
	}
	for first, stages := range after.parts {
		for i, was := range before.parts[first][:min(len(before.parts[first]), len(stages))] {
			if was == stages[i] {
				pools++
				continue
			}
			for key, p := range stages[i].probes {
				if earlier, found := was.probes[key]; found && &earlier.consulted[0] == &p.consulted[0] {
					probes++
				}
			}
		}
	}
	return pools, probes
}

// crash panics at some binding of a pod.
type crash struct{ bindingsLeft *int }

func (crash) Evicting(*sim.State, model.ReplicaID, bool) {}

func (c crash) Bound(*sim.State, model.ReplicaID) {
	if *c.bindingsLeft--; *c.bindingsLeft < 0 {
		panic("a fault in the simulation")
	}
}

func TestARollThatCrashesLeavesNothingBehind(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	parts := []ct.Part{ct.Nodes(8)}
	for i, app := range []string{"a", "b", "c", "d"} {
		// With different grace periods many moments are ahead at once.
		deployment := ct.Deployment(app, "n0", "n1", "n2", "n3", "n4", "n5", "n6", "n7").Spec(fmt.Sprint("terminationGracePeriodSeconds: ", 7+13*i))
		parts = append(parts, deployment, ct.Budget(app).MaxUnavailable("1"))
	}
	cluster := editedCluster{ct.Of(parts...).Snapshot(t), ct.Spec("nodePools: [{name: all, strategy: InPlace, updateConfig: {maxUnavailable: 3}}]")}
	want := describeRolls(cluster.rehearsal(t, &analysis.Store{}, "a", "b", "c", "d").Rolls(t.Context()))
	for bindings := range 30 {
		r := cluster.rehearsal(t, &analysis.Store{}, "a", "b", "c", "d")
		c := r.cluster(t.Context())
		roll := func(observer sim.Observer) {
			c.forks.roll(t.Context(), c.initial, sim.Options{Timing: c.timing, Observer: observer}, order{}.plan(c.model, c.model.Pools), func(*sim.State) {})
		}
		roll(nil)
		roll(nil)
		gomega.NewWithT(t).Expect(func() { roll(crash{new(bindings)}) }).To(gomega.Panic())
		if diff := cmp.Diff(want, describeRolls(r.Rolls(t.Context()))); diff != "" {
			t.Fatalf("after a crash at binding %d (-want +got):\n%s", bindings, diff)
		}
	}
}
