package checks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/analysis"
	"upgradereadiness.dev/operator/internal/finding"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// DefaultTimeout is how long a check may run. It is under the age limit of watches, so that a verdict is never
// written long after its evidence was gathered.
const DefaultTimeout = 45 * time.Second

// Driver runs checks. It is safe for concurrent use.
type Driver struct {
	Checks []*Check
	// Timeout is DefaultTimeout when zero.
	Timeout time.Duration

	// abandoned holds an *atomic.Int32 for each check: how many of its runs passed their deadline and have not returned.
	abandoned sync.Map
}

// Enabled returns the checks that a spec does not disable.
func (d *Driver) Enabled(spec *v1alpha1.UpgradeReadinessSpec) []*Check {
	return slices.DeleteFunc(slices.Clone(d.Checks), func(c *Check) bool {
		return spec.ModeOf(c.Name) == v1alpha1.ModeDisabled || c.Applies != nil && !c.Applies(spec)
	})
}

// outcome is one check's run.
type outcome struct {
	check  *Check
	result Result
	// needed are all the kinds that this run rested on.
	needed []snapshot.Kind
	// trace is nil if the run failed.
	trace *snapshot.Trace
	// earlier is the other checks' findings, for one that runs last.
	earlier []finding.Finding
}

// Memory is what a run leaves for the next one. The zero value remembers nothing.
type Memory struct {
	spec     *v1alpha1.UpgradeReadinessSpec
	outcomes []outcome
	whole    *Memory
}

// Whole returns the memory of the run without spec.scope that went with this one.
func (m Memory) Whole() Memory { return *cmp.Or(m.whole, &Memory{}) }

// WithWhole returns a copy that holds that memory.
func (m Memory) WithWhole(whole Memory) Memory {
	m.whole = &whole
	return m
}

// recall returns a check's earlier outcome if nothing that it read in the snapshot has changed.
func (m Memory) recall(c *Check, in *analysis.Input) (outcome, bool) {
	i := slices.IndexFunc(m.outcomes, func(o outcome) bool { return o.check == c && o.trace != nil })
	if i < 0 || !reflect.DeepEqual(m.spec, in.Spec) {
		return outcome{}, false
	}
	return m.outcomes[i], m.outcomes[i].trace.HoldsFor(in.Snapshot)
}

// Run returns the findings of the enabled checks, with one Unknown for each gap in their evidence.
func (d *Driver) Run(ctx context.Context, in *analysis.Input) Result {
	result, _ := d.RunAfter(ctx, Memory{}, in)
	return result
}

// RunAfter is Run, but keeps the results of the checks that would see the same as they did last time.
func (d *Driver) RunAfter(ctx context.Context, memory Memory, in *analysis.Input) (Result, Memory) {
	checks := d.Enabled(in.Spec)
	outcomes := make([]outcome, len(checks))
	var all Result
	var prepared sync.WaitGroup
	for _, c := range checks {
		if c.Prepare != nil {
			prepared.Go(func() { d.prepare(ctx, memory, c, in.Apart()) })
		}
	}
	for _, last := range []bool{false, true} {
		var running sync.WaitGroup
		for i, c := range checks {
			if c.Last != last {
				continue
			}
			own := in.Apart()
			own.Earlier = slices.Clone(all.Findings)
			if kept, holds := memory.recall(c, own); holds && reflect.DeepEqual(kept.earlier, own.Earlier) {
				outcomes[i] = kept
				in.Trace().Include(kept.trace)
				continue
			}
			in.Trace().Include(own.Trace())
			running.Go(func() { outcomes[i] = d.runOne(ctx, c, own) })
		}
		running.Wait()
		prepared.Wait()
		all.Findings = slices.Grow(all.Findings, findingsIn(outcomes)-len(all.Findings))
		for i, c := range checks {
			if c.Last == last {
				all.add(c.Name, outcomes[i].result)
			}
		}
	}
	all.Findings = append(all.Findings, gaps(in, outcomes)...)
	return all, Memory{spec: in.Spec.DeepCopy(), outcomes: outcomes}
}

func findingsIn(outcomes []outcome) (count int) {
	for i := range outcomes {
		count += len(outcomes[i].result.Findings)
	}
	return count
}

// prepare leaves it to the check's run to report a failure, which that meets again.
func (d *Driver) prepare(ctx context.Context, memory Memory, c *Check, in *analysis.Input) {
	if _, holds := memory.recall(c, in); !holds {
		_, _ = d.contain(ctx, c, func(ctx context.Context) Result { c.Prepare(ctx, in); return Result{} })
	}
}

func (d *Driver) runOne(ctx context.Context, c *Check, in *analysis.Input) outcome {
	result, err := d.contain(ctx, c, func(ctx context.Context) Result { return c.Run(ctx, in) })
	if err == nil {
		result.Findings, err = admit(c, in, result.Findings)
	}
	if err != nil {
		failed := Failed(snapshot.Ref{Kind: "Check", Name: string(c.Name)}, fmt.Sprintf("The %s check", c.Name), err)
		failed.Check = c.Name
		return outcome{check: c, result: Result{Findings: []finding.Finding{failed}}, needed: c.Reads}
	}
	return outcome{c, result, slices.Concat(c.Reads, in.Needed()), in.Trace(), in.Earlier}
}

var errTooSlow = errors.New("did not finish in time")

// contain runs a check and turns a panic or an overrun into an error.
func (d *Driver) contain(parent context.Context, c *Check, run func(context.Context) Result) (Result, error) {
	counter, _ := d.abandoned.LoadOrStore(c, new(atomic.Int32))
	abandoned, _ := counter.(*atomic.Int32)
	if abandoned.Load() > 0 {
		return Result{}, errTooSlow
	}
	ctx, cancel := context.WithTimeout(parent, cmp.Or(d.Timeout, DefaultTimeout))
	defer cancel()

	var result Result
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("crashed (%v)", cause)
			}
		}()
		result = run(ctx)
	}()
	select {
	case <-done:
		if ctx.Err() != nil {
			return Result{}, errTooSlow // It may have stopped half-way.
		}
		return result, err
	case <-ctx.Done():
		if parent.Err() == nil {
			abandoned.Add(1)
			go func() { <-done; abandoned.Add(-1) }()
		}
		return Result{}, errTooSlow
	}
}

// admit sets the check's name on its findings, and drops those that need a kind that was not read.
func admit(c *Check, in *analysis.Input, findings []finding.Finding) ([]finding.Finding, error) {
	admitted := make([]finding.Finding, 0, len(findings))
	for _, f := range findings {
		i := slices.IndexFunc(c.Codes, func(code *finding.Code) bool { return code.Name == f.Code })
		if i < 0 || !slices.Contains(c.Codes[i].Severities, f.Severity) {
			return nil, fmt.Errorf("raised %s as %s, which it does not declare", f.Code, f.Severity)
		}
		if in.Need(c.Needs[c.Codes[i]]...) {
			f.Check = c.Name
			admitted = append(admitted, f)
		}
	}
	return admitted, nil
}
