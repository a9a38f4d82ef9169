// Package analysis holds the input of an evaluation, and below it what several checks work out from that input.
package analysis

import (
	"slices"
	"sync"
	"time"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/finding"
	"upgradereadiness.dev/operator/internal/releases/kubeversion"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// Input is all that a check may look at.
type Input struct {
	Snapshot *snapshot.Snapshot
	Spec     *v1alpha1.UpgradeReadinessSpec
	Target   kubeversion.Minor
	// Current is the API server's release, or 0 if that is not known.
	Current   kubeversion.Minor
	Platforms Platforms
	// Earlier holds the other checks' findings, for a check that runs last.
	Earlier []finding.Finding
	// Store is never nil. Evaluations that are given the same one share their Lasting results.
	Store *Store

	// analyses holds the Shared results of the evaluation.
	analyses *sync.Map
	run      *runState
}

// runState is what one check's run tells the driver.
type runState struct {
	mu     sync.Mutex
	needed []snapshot.Kind
	// asked holds the Shared results that the run has had, as some are asked for once for each pod.
	asked sync.Map
	// included are the runs that computed those.
	included []*runState
}

func (r *runState) include(other *runState) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.included = append(r.included, other)
}

func (r *runState) allNeeded() []snapshot.Kind {
	r.mu.Lock()
	needed, included := slices.Clone(r.needed), r.included
	r.mu.Unlock()
	for _, other := range included {
		needed = append(needed, other.allNeeded()...)
	}
	return needed
}

// NewInput starts an evaluation. It fails only on a target that is no version.
func NewInput(cluster *snapshot.Snapshot, spec *v1alpha1.UpgradeReadinessSpec, platforms Platforms) (*Input, error) {
	target, err := kubeversion.Parse(spec.TargetVersion)
	if err != nil {
		return nil, err
	}
	// A version that cannot be parsed is not known, which the VersionSkew check reports.
	current, _ := kubeversion.Parse(cluster.Version)
	return &Input{
		Snapshot: cluster.Traced(), Spec: spec, Target: target, Current: current, Platforms: platforms,
		Store: &Store{}, analyses: &sync.Map{}, run: &runState{},
	}, nil
}

// Need reports whether kinds were read, and makes the check Unknown if not. It is for kinds that matter only in
// some clusters; those that always do go in Check.Reads.
func (in *Input) Need(kinds ...snapshot.Kind) bool {
	in.run.mu.Lock()
	defer in.run.mu.Unlock()
	for _, kind := range kinds {
		if !slices.Contains(in.run.needed, kind) {
			in.run.needed = append(in.run.needed, kind)
		}
	}
	return in.Snapshot.Has(kinds...)
}

// Needed returns the kinds that were passed to Need, here or by the Shared results that were asked for. Some may repeat.
func (in *Input) Needed() []snapshot.Kind { return in.run.allNeeded() }

// Aside returns a copy of the input whose Need makes no check Unknown. It is for unread kinds that another check reports.
func (in *Input) Aside() *Input {
	aside := *in
	aside.run = &runState{}
	return &aside
}

// Apart is Aside, with a trace of its own.
func (in *Input) Apart() *Input {
	apart := in.Aside()
	apart.Snapshot = in.Snapshot.Traced()
	return apart
}

// Unscoped returns the evaluation of the whole upgrade. It has the same trace.
func (in *Input) Unscoped() *Input {
	whole, spec := in.Aside(), *in.Spec
	spec.Scope = nil
	whole.Spec, whole.analyses = &spec, &sync.Map{}
	return whole
}

// Trace returns what has been looked at through this input, and through the Shared results that it asked for.
func (in *Input) Trace() *snapshot.Trace { return in.Snapshot.Trace() }

// Passed reports whether a time has come. If not, the operator evaluates again when it does.
func (in *Input) Passed(deadline time.Time) bool { return in.Snapshot.Passed(deadline) }

// Starting reports whether an unready pod is expected to become ready.
func (in *Input) Starting(pod *snapshot.Pod) bool { return in.Snapshot.Starting(pod) }

// Recheck returns the first time at which the verdict may change by itself, or the zero time.
func (in *Input) Recheck() time.Time { return in.Trace().Until() }
