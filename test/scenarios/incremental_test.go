package scenarios

import (
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/analysis"
	"upgradereadiness.dev/operator/internal/checks"
	"upgradereadiness.dev/operator/internal/collect/files"
	"upgradereadiness.dev/operator/internal/engine"
	"upgradereadiness.dev/operator/internal/engine/platforms"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// changingCluster is a scenario's objects, some of which are taken away for a while.
type changingCluster struct {
	whole   *snapshot.Snapshot
	objects []storedObject
	now     time.Time
}

type storedObject struct {
	kind   snapshot.Kind
	object snapshot.Object
	absent bool
}

func newChangingCluster(whole *snapshot.Snapshot) *changingCluster {
	// It begins in the past, so that it goes through the times at which its pods were starting and its Leases fresh.
	c := &changingCluster{whole: whole, now: whole.Now.Add(-20 * time.Minute)}
	for _, source := range platforms.All.Catalog.Sources {
		store(c, source.Kind, snapshot.Named(source.Kind.String()).List(whole))
	}
	store(c, snapshot.Nodes, whole.Nodes)
	store(c, snapshot.Pods, whole.Pods)
	store(c, snapshot.Deployments, whole.Workloads)
	return c
}

func store[T snapshot.Object](c *changingCluster, kind snapshot.Kind, objects []T) {
	for _, object := range objects {
		c.objects = append(c.objects, storedObject{kind: kind, object: object})
	}
}

// change lets time pass, or deletes or restores an object. Each kind is as likely as any other.
func (c *changingCluster) change(random *rand.Rand) {
	if random.IntN(3) == 0 || len(c.objects) == 0 {
		c.now = c.now.Add(time.Second << random.IntN(14))
		return
	}
	var kinds []snapshot.Kind
	for _, stored := range c.objects {
		kinds = append(kinds, stored.kind)
	}
	kinds = slices.Compact(kinds)
	for kind := kinds[random.IntN(len(kinds))]; ; {
		if stored := &c.objects[random.IntN(len(c.objects))]; stored.kind == kind {
			stored.absent = !stored.absent
			return
		}
	}
}

func (c *changingCluster) snapshotAfter(previous *snapshot.Snapshot) *snapshot.Snapshot {
	builder, origin := snapshot.NewBuilder(), c.whole.Origin
	for _, source := range platforms.All.Catalog.Sources {
		builder.SetRead(source.Kind, c.whole.Read(source.Kind))
	}
	for _, stored := range c.objects {
		if !stored.absent {
			builder.Add(stored.kind, snapshot.Entry{Object: stored.object})
		}
	}
	origin.Now, origin.FromFiles = c.now, false
	return builder.BuildAfter(previous, origin)
}

// countingEngine counts how often a check is really run.
func countingEngine(runs *atomic.Int64) *engine.Engine {
	e := engine.New()
	for i, check := range e.Checks {
		counted := *check
		counted.Run = func(ctx context.Context, in *analysis.Input) checks.Result {
			runs.Add(1)
			return check.Run(ctx, in)
		}
		e.Checks[i] = &counted
	}
	return e
}

func TestAnIncrementalStatusEqualsAFreshOne(t *testing.T) {
	const steps = 16
	folders, err := filepath.Glob("testdata/*/*")
	if err != nil {
		t.Fatal(err)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var incrementalRuns, freshRuns atomic.Int64
	incremental, fresh := countingEngine(&incrementalRuns), countingEngine(&freshRuns)
	for seed, folder := range folders {
		var readiness v1alpha1.UpgradeReadiness
		text, err := os.ReadFile(filepath.Join(folder, "readiness.yaml"))
		if err != nil || yaml.Unmarshal(text, &readiness) != nil {
			t.Fatalf("%s: its UpgradeReadiness cannot be read: %v", folder, err)
		}
		dump, err := files.Read(t.Context(), []string{filepath.Join(folder, "cluster.yaml")}, files.Options{Catalog: platforms.All.Catalog, AssumeComplete: true, Now: time.Now()})
		if err != nil {
			continue // Some scenarios are about other files.
		}
		random, changing := rand.New(rand.NewPCG(uint64(seed), 0)), newChangingCluster(dump.Snapshot)
		var cluster *snapshot.Snapshot
		var got engine.Result
		for step := range steps {
			cluster = changing.snapshotAfter(cluster)
			if step%4 == 3 {
				// The operator breaks off an evaluation when an edit comes, and goes on with the same engine.
				brief, cancel := context.WithTimeout(t.Context(), time.Duration(random.IntN(2000))*time.Microsecond)
				incremental.EvaluateAfter(brief, got.Memory, cluster, &readiness.Spec)
				cancel()
			}
			got = incremental.EvaluateAfter(t.Context(), got.Memory, cluster, &readiness.Spec)
			runtime.GOMAXPROCS(1 + 3*random.IntN(2))
			want := fresh.Evaluate(t.Context(), changing.snapshotAfter(nil), &readiness.Spec)
			if diff := cmp.Diff(want.Status, got.Status); diff != "" {
				t.Fatalf("%s, step %d (-fresh +incremental):\n%s", folder, step, diff)
			}
			if !want.Recheck.IsZero() && (got.Recheck.IsZero() || got.Recheck.After(want.Recheck)) {
				t.Fatalf("%s, step %d: the next look is at %s, and has to be by %s", folder, step, got.Recheck, want.Recheck)
			}
			changing.change(random)
		}
	}
	if kept := freshRuns.Load() - incrementalRuns.Load(); kept <= freshRuns.Load()/3 {
		t.Errorf("only %d of %d results were kept, which shows little", kept, freshRuns.Load())
	}
}
