package checks_test

import (
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/analysis"
	"upgradereadiness.dev/operator/internal/checks"
	"upgradereadiness.dev/operator/internal/checks/checktest"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// askers returns the checks A and B, which ask for an analysis, and C, which does not.
func askers[T any](shared *analysis.Shared[T]) []*checks.Check {
	asks := does(func(in *analysis.Input) { shared.Of(in) })
	return []*checks.Check{newCheck("A", asks), newCheck("B", asks), newCheck("C", raises())}
}

func TestAnAnalysisIsComputedOnceForEachEvaluation(t *testing.T) {
	var runs atomic.Int32
	counted := analysis.Share(func(*analysis.Input) int32 { return runs.Add(1) })
	whole.Run(t, "", askers(counted)...)
	next := whole.Input(t, "")
	if first, again := counted.Of(next), counted.Of(next.Aside()); first != 2 || again != 2 {
		t.Errorf("the second evaluation got runs %d and %d, want the second both times", first, again)
	}
}

func TestEachCheckSharesThePanicOfAnAnalysis(t *testing.T) {
	findings := whole.Run(t, "", askers(analysis.Share(func(*analysis.Input) bool { panic("boom") }))...)
	checktest.Expect(t, findings, []string{failed, "Unknown CheckFailed Check/B"}, "boom")
}

func TestEachCheckSharesWhatAnAnalysisNeeds(t *testing.T) {
	inner := analysis.Share(func(in *analysis.Input) bool { return in.Need(snapshot.Services) })
	for name, shared := range map[string]*analysis.Shared[bool]{"itself": inner, "through another": analysis.Share(inner.Of)} {
		t.Run(name, func(t *testing.T) {
			findings := noServices.Run(t, "", askers(shared)...)
			checktest.Expect(t, findings, []string{servicesUnread})
			if got := findings[0].Checks(); !slices.Equal(got, []v1alpha1.CheckName{"A", "B"}) {
				t.Errorf("it counts for %v, want A and B", got)
			}
		})
	}
}

func TestRecheckIsTheFirstDeadlineAhead(t *testing.T) {
	in := whole.Input(t, "")
	at := checktest.Now.Add
	for _, step := range []struct {
		ahead   time.Duration
		passed  bool
		recheck time.Time
	}{
		{-time.Hour, true, time.Time{}},
		{0, true, time.Time{}},
		{time.Hour, false, at(time.Hour)},
		{time.Minute, false, at(time.Minute)},
		{2 * time.Minute, false, at(time.Minute)},
	} {
		if passed := in.Aside().Passed(at(step.ahead)); passed != step.passed || !in.Recheck().Equal(step.recheck) {
			t.Errorf("%s ahead: passed %v and recheck at %s, want %v and %s", step.ahead, passed, in.Recheck(), step.passed, step.recheck)
		}
	}
}

func TestAStartingPodIsJudgedAgainWhenItsTimeIsUp(t *testing.T) {
	in := checktest.Of(checktest.Nodes(1), checktest.Deployment("web", "n0").Unready(1, time.Minute, "")).Input(t, "")
	want := checktest.Now.Add(snapshot.RecoveryTime - time.Minute)
	if starting := in.Starting(in.Snapshot.Pods[0]); !starting || !in.Recheck().Equal(want) {
		t.Errorf("starting %v and recheck at %s, want true and %s", starting, in.Recheck(), want)
	}
}

func TestALastingResultIsKeptUntilWhatItReadChanges(t *testing.T) {
	var runs atomic.Int32
	lasting := analysis.ShareLasting(func(in *analysis.Input) int32 {
		in.Need(snapshot.Services)
		snapshot.Services.List(in.Snapshot)
		return runs.Add(1)
	})
	store, cluster := &analysis.Store{}, checktest.Of(checktest.Nodes(1), checktest.YAML("{apiVersion: v1, kind: Service, metadata: {namespace: shop, name: web}}"))
	first := cluster.Input(t, "")
	run := func(cluster *snapshot.Snapshot, spec string) int32 {
		in, err := analysis.NewInput(cluster, checktest.Spec(spec), first.Platforms)
		if err != nil {
			t.Fatal(err)
		}
		in.Store = store
		got := lasting.Of(in)
		if !slices.Contains(in.Needed(), snapshot.Kind(snapshot.Services)) {
			t.Errorf("run %d does not need what the result rests on", got)
		}
		return got
	}
	without := func(kind snapshot.Kind) *snapshot.Snapshot {
		return first.Snapshot.With(kind, first.Snapshot.Read(kind))
	}
	got := []int32{
		run(first.Snapshot, ""), run(without(snapshot.PodDisruptionBudgets), ""), run(without(snapshot.Services), ""), run(without(snapshot.Services), "failOn: Warning"),
	}
	if want := []int32{1, 1, 2, 3}; !slices.Equal(got, want) {
		t.Errorf("got runs %v, want %v", got, want)
	}
}
