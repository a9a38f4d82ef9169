package controller

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/analysis/expression"
	"upgradereadiness.dev/operator/internal/checks"
	"upgradereadiness.dev/operator/internal/collect/eks"
	"upgradereadiness.dev/operator/internal/collect/live"
	"upgradereadiness.dev/operator/internal/engine"
)

// evaluator gives all resources one snapshot a round, and those with the same spec one evaluation.
type evaluator struct {
	engine  *engine.Engine
	watches *watches
	queries *live.QueryWatcher
	metrics *Metrics
	pacer   *pacer
	// roundStarted is set outside mu, which an evaluation holds throughout so that only one takes memory at a time.
	roundStarted atomic.Pointer[time.Time]

	mu       sync.Mutex
	source   *live.Collector
	evidence *live.Evidence
	outcomes map[string]*outcome
	// earlier holds the outcomes of the last snapshot that was judged, so that what still holds of them is kept.
	earlier map[string]*outcome
}

func (e *evaluator) startRound() { e.roundStarted.Store(new(time.Now())) }

// drop frees the snapshot.
func (e *evaluator) drop() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.source, e.evidence, e.outcomes, e.earlier = nil, nil, nil, nil
	e.engine.Forget()
}

// evaluate judges a spec against a snapshot taken after notBefore. It returns errNotYet while the cluster is first read.
func (e *evaluator) evaluate(ctx context.Context, spec *v1alpha1.UpgradeReadinessSpec, record v1alpha1.UpgradeRecord, groups *eks.Answer, notBefore time.Time) (*outcome, error) {
	key, err := json.Marshal(spec)
	if err != nil {
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	var o *outcome
	e.pacer.measure(ctx, func(ctx context.Context) bool {
		o, err = e.judge(ctx, string(key), spec, record, groups, notBefore)
		return err == nil && (e.earlier[string(key)] == nil || !equality.Semantic.DeepEqual(&e.earlier[string(key)].status, &o.status))
	})
	return o, err
}

func (e *evaluator) judge(ctx context.Context, key string, spec *v1alpha1.UpgradeReadinessSpec, record v1alpha1.UpgradeRecord, groups *eks.Answer, notBefore time.Time) (*outcome, error) {
	started := time.Now()
	if e.refresh(notBefore); e.evidence == nil {
		return nil, errNotYet
	}
	if known := e.outcomes[key]; known != nil && reflect.DeepEqual(known.groups, groups) && equality.Semantic.DeepEqual(known.record, record) {
		return known, nil
	}
	evidence := e.queries.Attach(e.evidence, expression.Queries(spec))
	if evidence == nil {
		return nil, errNotYet
	}
	snapshot := evidence.Snapshot
	if groups != nil {
		snapshot = groups.Attach(snapshot)
	}
	var memory checks.Memory
	if earlier := cmp.Or(e.outcomes[key], e.earlier[key]); earlier != nil {
		memory = earlier.memory
	}
	result := e.engine.Follow(ctx, memory, &record, snapshot, spec)
	if ctx.Err() != nil {
		return nil, errNotYet // The checks that were cut short would be reported as failed.
	}
	o := newOutcome(result.Status, snapshot.UID)
	o.groups, o.recheck, o.expires, o.memory = groups, result.Recheck, evidence.Expires, result.Memory
	o.record, e.outcomes[key] = record, o
	e.metrics.evaluationTime.Observe(time.Since(started).Seconds())
	return o, nil
}

func (e *evaluator) refresh(notBefore time.Time) {
	collector := e.watches.current()
	if collector != e.source {
		e.source, e.evidence = collector, nil
	}
	if collector == nil {
		return
	}
	if e.evidence == nil || e.evidence.Now.Before(notBefore) || e.evidence.Now.Before(*e.roundStarted.Load()) || time.Now().After(e.evidence.Expires) {
		// A round that was broken off leaves nothing to keep.
		if len(e.outcomes) > 0 {
			e.earlier = e.outcomes
		}
		e.outcomes, e.evidence = map[string]*outcome{}, collector.Evidence(e.evidence)
	}
}
