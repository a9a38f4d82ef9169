package live_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/cli"
	"upgradereadiness.dev/operator/internal/finding"
	"upgradereadiness.dev/operator/internal/report"
	"upgradereadiness.dev/operator/internal/whatif"
	"upgradereadiness.dev/operator/internal/whatif/fix"
	"upgradereadiness.dev/operator/test/accuracy"
	"upgradereadiness.dev/operator/test/accuracy/generate"
	"upgradereadiness.dev/operator/test/stage"
)

var (
	repairs    = flag.Int("repairs", 0, "on how many generated clusters that stall, from -first-seed on, to measure fix")
	repairsDir = flag.String("repairs-dir", "", "a folder in which to keep their dumps and patches")
)

// fixedSeeds stall, and fix clears them, whatever the ties. A change to the generator gives each seed another cluster.
var fixedSeeds = map[string]uint64{"a looser PDB": 1031, "a higher quota": 1045, "a PDB deleted and another changed": 1063}

func TestFixThenRoll(t *testing.T) {
	for name, seed := range fixedSeeds {
		t.Run(name, func(t *testing.T) {
			r := repair(t, seed)
			NewWithT(t).Expect(r.stalled && r.cleared && r.completed).To(BeTrue(), "%+v", r)
		})
	}
}

func TestShareThatFixClears(t *testing.T) {
	if *repairs == 0 {
		t.Skip("`make accuracy-fix` runs this")
	}
	var stalled, cleared, lowered, partly, completedAnyway int
	left := map[string]int{}
	for seed := *firstSeed; stalled < *repairs && t.Context().Err() == nil; seed++ {
		var r repaired
		if !t.Run(fmt.Sprint(seed), func(t *testing.T) { r = repair(t, seed) }) || r.stalled {
			stalled++
		}
		switch {
		case !r.stalled:
		case r.cleared:
			cleared++
			if slices.ContainsFunc(r.Patches, func(p fix.Patch) bool { return p.Lowers != "" }) {
				lowered++
			}
		default:
			partly += min(len(r.Patches), 1)
			if r.completed {
				completedAnyway++
			}
			for _, f := range r.Left {
				left[f.Code+" on a "+f.Object.Kind]++
			}
		}
	}
	t.Logf("Of %d clusters that stall, fix cleared %d, %d of them by lowering availability. "+
		"Of the others it patched %d in part, and %d did not stall in the roll. Left to do: %v",
		stalled, cleared, lowered, partly, completedAnyway, left)
}

type repaired struct {
	// stalled is what the rehearsal says of the cluster as it was built, and cleared what fix says of its patches.
	stalled, cleared bool
	// completed is how the real roll went.
	completed bool
	report.Fix
}

// repair builds a cluster. If that stalls, it runs fix and apply.sh, and rolls the nodes for real.
func repair(t *testing.T, seed uint64) repaired {
	g, c, dir := NewWithT(t), generate.New(seed), t.TempDir()
	if *repairsDir != "" {
		dir = filepath.Join(*repairsDir, fmt.Sprint(seed))
		g.Expect(os.MkdirAll(dir, 0o755)).To(Succeed())
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	defer cancel()
	defer func() { g.Expect(theLab.Clear(t.Context())).To(Succeed()) }()
	g.Expect(theLab.Build(ctx, c)).To(Succeed())
	trial := &accuracy.Trial{Seed: seed, Spec: v1alpha1.UpgradeReadinessSpec{TargetVersion: generate.Target, NodePools: c.Declared()}}
	before, patches := dump(t, trial, filepath.Join(dir, "before")), filepath.Join(dir, "fixes")
	if !slices.ContainsFunc(plugin(t, "check", before...).Status.NodePools, func(pool v1alpha1.NodePoolStatus) bool {
		return pool.Rehearsal.Result == v1alpha1.RollStalls
	}) {
		return repaired{}
	}

	fixed := plugin(t, "fix", append(before, "--out", patches)...)
	r := repaired{stalled: true, cleared: fixed.exit == cli.ExitReady, Fix: *fixed.WhatIf.Fix}
	for _, patch := range r.Patches {
		t.Log(patch.Summary, patch.Lowers)
	}
	whatIf := plugin(t, "check", append(before, "--with", patches)...)
	g.Expect(whatIf.Status.Findings).To(Equal(fixed.Status.Findings), "the what-if of the files must be the one that fix rehearsed")

	err := stage.Paste(ctx, theLab.Cluster, finding.Operand(filepath.Join(patches, "apply.sh")).String())
	if setPools(t, c, patches, r.Patches) {
		g.Expect(err).To(MatchError(ContainSubstring("Not applied")))
		trial.Spec.NodePools = c.Declared()
	} else {
		g.Expect(err).NotTo(HaveOccurred())
	}
	g.Expect(theLab.Absorb(ctx)).To(Succeed())
	applied := plugin(t, "check", dump(t, trial, filepath.Join(dir, "after"))...)
	g.Expect(applied.exit).To(Equal(whatIf.exit), "the what-if found %v\nthe cluster has %v", whatIf.Status.Findings, applied.Status.Findings)

	order, err := accuracy.NamedOrder(ctx, trial)
	if errors.Is(err, accuracy.ErrNoOrder) {
		order, err = accuracy.RandomOrder(ctx, trial)
	}
	g.Expect(err).NotTo(HaveOccurred())
	trial.Outcome, err = theLab.Roll(ctx, c, order)
	g.Expect(err).NotTo(HaveOccurred())
	if r.completed = len(trial.Outcome.Stalls) == 0; r.cleared {
		g.Expect(trial.Outcome.Stalls).To(BeEmpty(), "fix called the cluster Ready")
	}
	t.Logf("cleared: %v, completed: %v", r.cleared, r.completed)
	return r
}

// setPools makes the changes that apply.sh leaves to whoever rolls the pools, and reports whether there are any.
func setPools(t *testing.T, c *generate.Case, dir string, patches []fix.Patch) (set bool) {
	for _, patch := range patches {
		for i := range c.Pools {
			pool := &c.Pools[i]
			if !whatif.IsPool(patch.Object) || pool.Declaration == nil || pool.Declaration.Name != patch.Object.Name {
				continue
			}
			var setting struct{ Spec v1alpha1.NodePool }
			text, err := os.ReadFile(filepath.Join(dir, patch.File))
			NewWithT(t).Expect(errors.Join(err, yaml.Unmarshal(text, &setting))).To(Succeed())
			pool.SetParallelism(int(setting.Spec.UpdateConfig.MaxUnavailable))
			set = true
		}
	}
	return set
}

// dump saves the lab's cluster in the trial and in files, and returns the flags that read those.
func dump(t *testing.T, trial *accuracy.Trial, name string) []string {
	g := NewWithT(t)
	var err error
	trial.Cluster, err = theLab.Dump(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	cluster, err := accuracy.Files(trial.Cluster)
	g.Expect(err).NotTo(HaveOccurred())
	readiness, err := json.Marshal(v1alpha1.UpgradeReadiness{
		TypeMeta: metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "UpgradeReadiness"}, ObjectMeta: metav1.ObjectMeta{Name: "next"}, Spec: trial.Spec,
	})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(errors.Join(os.WriteFile(name+".json", cluster, 0o600), os.WriteFile(name+"-readiness.json", readiness, 0o600))).To(Succeed())
	return slices.Clip([]string{"--assume-complete", "-f", name + ".json", "--readiness", name + "-readiness.json"})
}

type answer struct {
	exit   int
	WhatIf *report.WhatIf
	Status v1alpha1.UpgradeReadinessStatus
}

func plugin(t *testing.T, command string, args ...string) answer {
	var out, errOut strings.Builder
	a := answer{exit: cli.Run(t.Context(), append([]string{command, "-o", "json"}, args...), cli.Streams{Out: &out, ErrOut: &errOut})}
	NewWithT(t).Expect(json.Unmarshal([]byte(out.String()), &a)).To(Succeed(), errOut.String())
	return a
}
