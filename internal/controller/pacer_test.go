package controller

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"upgradereadiness.dev/operator/internal/collect/live"
)

// pacedOperator is a pacer whose evaluations each take a time on one core.
type pacedOperator struct {
	*pacer
	cpu atomic.Int64
	// news makes the next evaluation change the verdict, which is then sent on verdicts.
	news     atomic.Bool
	verdicts chan struct{}
}

func startPaced(t *testing.T, cost time.Duration) *pacedOperator {
	t.Helper()
	o := &pacedOperator{verdicts: make(chan struct{}, 1)}
	o.pacer = newPacer(func() time.Duration { return time.Duration(o.cpu.Load()) })
	go o.run(t.Context(), func() {
		go o.measure(t.Context(), func(ctx context.Context) bool {
			started, changed := time.Now(), o.news.Swap(false)
			finished := pause(ctx, cost)
			if o.cpu.Add(int64(time.Since(started))); !finished {
				// The change is still there for the next evaluation to see.
				o.news.CompareAndSwap(false, changed)
				return false
			}
			if changed {
				o.verdicts <- struct{}{}
			}
			return changed
		})
	})
	return o
}

func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}

func (o *pacedOperator) flood(ctx context.Context, change live.Change) {
	for pause(ctx, 10*time.Millisecond) {
		o.changed(change)
	}
}

// timeOf returns how long a change that matters takes to reach the verdict.
func (o *pacedOperator) timeOf(change live.Change) time.Duration {
	started := time.Now()
	o.news.Store(true)
	o.changed(change)
	<-o.verdicts
	return time.Since(started)
}

var evaluationCosts = []time.Duration{20 * time.Millisecond, time.Second, 8 * time.Second}

func TestAFloodOfChangesTakesUnderHalfACore(t *testing.T) {
	for _, cost := range evaluationCosts {
		for _, change := range []live.Change{live.Routine, live.Edit} {
			synctest.Test(t, func(t *testing.T) {
				o := startPaced(t, cost)
				go o.flood(t.Context(), change)
				time.Sleep(5 * time.Minute)
				if share := float64(o.cpu.Load()) / float64(5*time.Minute); share == 0 || share > 0.5 {
					t.Errorf("evaluations of %s took %.2f cores", cost, share)
				}
			})
		}
	}
}

func TestAnyNumberOfEditsThatMatterAreEachJudgedAtOnce(t *testing.T) {
	for _, cost := range evaluationCosts {
		for _, busy := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				o := startPaced(t, cost)
				if busy {
					go o.flood(t.Context(), live.Routine)
				}
				for i := range 100 {
					time.Sleep(time.Duration(i%7) * cost)
					if took := o.timeOf(live.Edit); took > cost+time.Second {
						t.Fatalf("edit %d took %s with evaluations of %s", i, took, cost)
					}
				}
			})
		}
	}
}

func TestARestHoldsNothingUpForLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const cost = 20 * time.Second
		o := startPaced(t, cost)
		o.timeOf(live.Routine)
		if took := o.timeOf(live.Routine); took > time.Minute {
			t.Errorf("a routine change took %s", took)
		}
		if took := o.timeOf(live.SourceLostOrRegained); took > cost+time.Second {
			t.Errorf("a lost source took %s", took)
		}
	})
}

func TestARoundComesAtTheEarliestTimeAskedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o, started := startPaced(t, 0), time.Now()
		o.news.Store(true)
		for _, ahead := range []time.Duration{5 * time.Minute, time.Minute, 3 * time.Hour} {
			o.wakeAt(started.Add(ahead))
		}
		if <-o.verdicts; time.Since(started) != time.Minute {
			t.Errorf("it came after %s", time.Since(started))
		}
	})
}
