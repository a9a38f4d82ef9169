package openshift

import (
	"fmt"
	"slices"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/finding"
	"upgradereadiness.dev/operator/internal/finding/phrase"
	"upgradereadiness.dev/operator/internal/platform"
)

// Preconditions implements nodepool.Provider.
func (Provider) Preconditions(in *nodepool.Upgrade) nodepool.Preconditions {
	all := nodepool.Preconditions{ControlPlane: refusals(in)}
	for _, pool := range in.Plan.Managed {
		if pool.Source == v1alpha1.SourceOpenShift {
			in.Need(ClusterVersions)
		}
		if settings, ok := pool.Settings.(*MachineConfigPool); ok && !platform.Finished(in.Progress, pool) {
			all.Add(pool, judgePool(in, pool, settings)...)
		}
	}
	return all
}

func judgePool(in *nodepool.Upgrade, p *nodepool.Pool, settings *MachineConfigPool) []finding.Finding {
	held := func(message string, step finding.Step) []finding.Finding {
		return []finding.Finding{platform.PoolRollHeld.On(p.Object, message, step)}
	}
	switch out := platform.OutOfService(in.Progress, p); {
	case settings.Paused:
		return held("The pool is paused, so OpenShift upgrades none of its nodes.",
			finding.Run("If it is not paused on purpose, resume it. That applies any change that is waiting:",
				finding.MergePatch(p.Object, finding.Set(false, "spec", "paused"))))
	case settings.Degraded:
		return held("The pool is degraded, so OpenShift cannot bring its nodes to a new configuration.",
			finding.Run("See which node fails, and why:", finding.Kubectl("describe", p.Object)))
	case len(out) >= p.Parallelism:
		return held(fmt.Sprintf("maxUnavailable allows %s, and what is already out of service uses that up: %s.", phrase.Count(p.Parallelism, "node"), phrase.List(out)),
			finding.Do("Repair, uncordon or remove those nodes."))
	}
	return nil
}

// refusals names the operators that refuse a minor update, or else the ClusterVersion, which sums them up.
// While a minor update runs, the condition is about the next one.
func refusals(in *nodepool.Upgrade) []finding.Finding {
	versions := ClusterVersions.List(in.Snapshot)
	if in.Target <= in.Current || slices.ContainsFunc(versions, func(c *Component) bool { return c.ChangesMinor }) {
		return nil
	}
	var findings []finding.Finding
	for _, components := range [][]*Component{ClusterOperators.List(in.Snapshot), versions} {
		for _, c := range components {
			if c.NotUpgradeable != "" {
				findings = append(findings, platform.UpgradeRefused.On(c.Ref(),
					fmt.Sprintf("It reports Upgradeable=False (%s), so OpenShift refuses a minor update.", c.NotUpgradeable),
					finding.Run("The condition's message says what to resolve:", finding.Kubectl("describe", c.Ref()))))
			}
		}
		if len(findings) > 0 {
			break
		}
	}
	return findings
}
