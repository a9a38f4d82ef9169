// Package engine evaluates a spec against a snapshot. The operator and the plugin both get their verdict here.
package engine

import (
	"context"
	"slices"
	"time"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/analysis"
	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/checks"
	"upgradereadiness.dev/operator/internal/checks/addons"
	"upgradereadiness.dev/operator/internal/checks/admission"
	"upgradereadiness.dev/operator/internal/checks/apis"
	"upgradereadiness.dev/operator/internal/checks/apparmor"
	"upgradereadiness.dev/operator/internal/checks/controlplane"
	"upgradereadiness.dev/operator/internal/checks/custom"
	"upgradereadiness.dev/operator/internal/checks/disruptionbudgets"
	"upgradereadiness.dev/operator/internal/checks/drain"
	"upgradereadiness.dev/operator/internal/checks/nodepools"
	"upgradereadiness.dev/operator/internal/checks/schedulers"
	"upgradereadiness.dev/operator/internal/checks/versionskew"
	"upgradereadiness.dev/operator/internal/checks/volumes"
	"upgradereadiness.dev/operator/internal/engine/platforms"
	"upgradereadiness.dev/operator/internal/engine/upgrade"
	"upgradereadiness.dev/operator/internal/engine/validate"
	"upgradereadiness.dev/operator/internal/finding"
	"upgradereadiness.dev/operator/internal/snapshot"
	"upgradereadiness.dev/operator/internal/verdict"
)

// Checks returns every check, in the order of their conditions.
func Checks() []*checks.Check {
	return []*checks.Check{
		apparmor.Check, volumes.Check, disruptionbudgets.Check, nodepools.NewCheck(platforms.All.Providers), schedulers.Check,
		drain.Check, versionskew.Check, apis.Check, addons.Check, admission.Check, controlplane.Check, custom.Check,
	}
}

// GeneralCodes returns the codes that belong to no one check.
func GeneralCodes() []*finding.Code {
	return slices.Concat(checks.DriverCodes(), verdict.Codes(), upgrade.Codes(), []*finding.Code{ChangeDoesNotRollOut})
}

// Engine evaluates specs. It is safe for concurrent use.
type Engine struct {
	checks.Driver
	Platforms analysis.Platforms

	store analysis.Store
}

// Forget frees what the engine keeps of the last cluster to speed up the next evaluation.
func (e *Engine) Forget() { e.store.Clear() }

// New returns an engine with every check and platform.
func New() *Engine { return &Engine{Driver: checks.Driver{Checks: Checks()}, Platforms: platforms.All} }

// Codes returns every code that an evaluation can raise.
func (e *Engine) Codes() finding.Codes {
	all := GeneralCodes()
	for _, c := range e.Checks {
		all = append(all, c.Codes...)
	}
	codes := finding.Codes{}
	for _, code := range all {
		codes[code.Name] = code
	}
	return codes
}

// Result is one evaluation.
type Result struct {
	// Status is neither capped nor stamped: see verdict.Cap and verdict.Stamp.
	Status v1alpha1.UpgradeReadinessStatus
	// Advice holds the steps behind the remediations that Status has as text.
	Advice []finding.Remediation
	// Timelines holds how each rehearsed pool's roll went.
	Timelines []*nodepool.Timeline
	// Nodes says where each node is in a roll that is under way.
	Nodes []v1alpha1.NodeProgress
	// Recheck is when the verdict may change although the cluster does not, or the zero time.
	Recheck time.Time
	// Memory lets EvaluateAfter keep what still holds of this result.
	Memory checks.Memory
}

// Evaluate judges a snapshot. If ctx ends first, the checks that had not finished are Unknown.
func (e *Engine) Evaluate(ctx context.Context, cluster *snapshot.Snapshot, spec *v1alpha1.UpgradeReadinessSpec) Result {
	return e.EvaluateAfter(ctx, checks.Memory{}, cluster, spec)
}

// EvaluateAfter gives what Evaluate does, but runs only the checks that a change since an earlier result can touch.
func (e *Engine) EvaluateAfter(ctx context.Context, memory checks.Memory, cluster *snapshot.Snapshot, spec *v1alpha1.UpgradeReadinessSpec) Result {
	return e.Follow(ctx, memory, nil, cluster, spec)
}

// Follow is EvaluateAfter for the operator, which also passes its record of the upgrade and gets it back up to date.
func (e *Engine) Follow(ctx context.Context, memory checks.Memory, record *v1alpha1.UpgradeRecord, cluster *snapshot.Snapshot, spec *v1alpha1.UpgradeReadinessSpec) Result {
	if err := validate.Spec(context.WithoutCancel(ctx), spec); err != nil {
		return Result{Status: verdict.Invalid(err)}
	}
	in, err := analysis.NewInput(cluster, spec, e.Platforms)
	if err != nil {
		return Result{Status: verdict.Invalid(err)}
	}
	in.Store = &e.store
	checked, memory := e.runInScope(ctx, memory, in)
	var names []v1alpha1.CheckName
	for _, c := range e.Enabled(spec) {
		names = append(names, c.Name)
	}
	pools, err := poolStatuses(in, checked, slices.Contains(names, v1alpha1.CheckDrain))
	if err != nil {
		checked.Findings = append(checked.Findings, checks.Failed(snapshot.Ref{Kind: "NodePool"}, "Sorting the nodes into pools", err))
	}
	checked.Findings = slices.Concat(checked.Findings, stuckChanges(cluster), verdict.OfScope(in, pools))
	followed := follow(ctx, in, record, checked.Findings, pools)
	checked.Findings = append(checked.Findings, followed.Findings...)
	advice := checked.Advice
	for i := range checked.Findings {
		advice = append(advice, checked.Findings[i].Remediation)
	}
	status := verdict.Judge(in, verdict.Checked{Checks: names, Codes: e.Codes(), Findings: checked.Findings, SeenBy: checked.SeenBy})
	status.Upgrade, status.Conditions = followed.Status, append(status.Conditions, followed.Conditions...)
	status.NodePools, status.Addons = pools, checked.Addons
	for _, pool := range pools {
		status.Summary.Nodes += pool.Nodes
		status.Summary.NodesAtTarget += pool.NodesAtTarget
	}
	return Result{Status: status, Advice: advice, Timelines: checked.Timelines, Nodes: followed.Nodes, Recheck: in.Recheck(), Memory: memory}
}
