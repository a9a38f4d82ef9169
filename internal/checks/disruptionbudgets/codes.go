package disruptionbudgets

import "upgradereadiness.dev/operator/internal/finding"

// The codes of the check.
var (
	NeverAllowsEviction = &finding.Code{
		Name: "BudgetNeverAllowsEviction", Severities: finding.As(finding.Blocker), PrintsCommands: true,
		Harm: finding.Stall, Part: finding.OfRoll, Gist: "never allows an eviction",
		Meaning: "A PodDisruptionBudget allows no eviction even when all of its pods are healthy. It asks for every pod (by number, " +
			"by 0 or 100%, or by rounding up), sets neither field, or needs a scale that the pods' owner does not have.",
		Why: "The eviction API refuses each of these pods, so the drain of its node never ends. This holds at every version.",
		Fix: "Apply the change in the finding, which is the smallest that lets one pod go, or run more replicas.",
	}
	ShortOfHealthyPods = &finding.Code{
		Name: "BudgetShortOfHealthyPods", Severities: finding.As(finding.Blocker, finding.Warning), PrintsCommands: true,
		Harm: finding.Stall, Part: finding.OfRoll, Gist: "is short of healthy pods",
		Meaning: "A PodDisruptionBudget has no headroom because some of its pods are down and not recovering: they are in back-off, " +
			"have been unready for five minutes, have no node to go to, or are not being created. It is a Warning if one wave drains " +
			"all its pods, and the broken ones have healthy twins and no volume.",
		Why: "The eviction API refuses the healthy pods. Unless `unhealthyPodEvictionPolicy` is `AlwaysAllow`, it also refuses " +
			"the unready ones while the PDB is not met.",
		Fix: "Repair the pods that the finding names. Or loosen the PDB as it says, and accept fewer healthy pods during the drain.",
	}
	Overlap = &finding.Code{
		Name: "BudgetsOverlap", Severities: finding.As(finding.Blocker), PrintsCommands: true,
		Harm: finding.Stall, Part: finding.OfRoll, Gist: "has pods under more than one PDB",
		Meaning: "A pod is selected by more than one PodDisruptionBudget.",
		Why:     "The eviction API answers HTTP 500 for such a pod, whatever headroom the PDBs have, and `kubectl drain` fails at once.",
		Fix:     "Delete one PDB, or narrow its selector, so that each pod has at most one.",
	}
	OverBarePods = &finding.Code{
		Name: "BudgetOverBarePods", Severities: finding.As(finding.Blocker), PrintsCommands: true,
		Harm: finding.Stall, Part: finding.OfRoll, Gist: "counts on pods that nothing recreates",
		Meaning: "A PodDisruptionBudget counts on pods that no controller recreates.",
		Why:     "Each one that is evicted is gone for good, so the PDB runs out part-way through the roll and then refuses the rest.",
		Fix:     "Run the pods from a Deployment or a StatefulSet, or lower the PDB as the finding says.",
	}
	BlocksAtMinimumScale = &finding.Code{
		Name: "BudgetBlocksAtMinimumScale", Severities: finding.As(finding.Warning), PrintsCommands: true,
		Harm: finding.Stall, Part: finding.OfRoll, Gist: "allows no eviction at minimum scale",
		Meaning: "A PodDisruptionBudget has headroom now, but none at the `minReplicas` of its workload's HorizontalPodAutoscaler.",
		Why:     "Upgrades are run at quiet times, which is when the autoscaler scales down.",
		Fix:     "Set `maxUnavailable: 1`, or raise `minReplicas` as the finding says.",
	}
	HeldByOperator = &finding.Code{
		Name: "BudgetHeldByOperator", Severities: finding.As(finding.Blocker, finding.Warning), PrintsCommands: true,
		Harm: finding.Stall, Part: finding.OfRoll, Gist: "is held at zero by its operator",
		Meaning: "CloudNativePG, Rook, Strimzi, KubeVirt or Longhorn keeps this PDB at zero and releases it during a drain, " +
			"but is in no state to do so. As a Warning, the release is likely but not certain, or comes at a price.",
		Why: "The drain waits for an operator that is down, has no standby or replica to turn to, or cannot move the pod.",
		Fix: "Repair what the finding names. Do not edit the PDB: its operator puts it back.",
	}
	ReleasedByOperator = &finding.Code{
		Name: "BudgetReleasedByOperator", Severities: finding.As(finding.Info),
		Part:    finding.OfRoll,
		Meaning: "A PDB allows no eviction by design, and its operator is running and able to release it during a drain.",
		Why:     "`kubectl get pdb` shows 0 allowed disruptions, but the drain will only pause.",
		Fix:     "Nothing.",
	}
	MachineCannotMigrate = &finding.Code{
		Name: "MachineCannotMigrate", Severities: finding.As(finding.Blocker),
		Harm: finding.Stall, Part: finding.OfRoll, Gist: "cannot be migrated",
		Meaning: "A KubeVirt machine has `evictionStrategy: LiveMigrate`, and its `LiveMigratable` condition is False.",
		Why:     "KubeVirt's webhook refuses the eviction of its pod for good, with or without a PDB.",
		Fix:     "Remove the obstacle that the condition names, or use `LiveMigrateIfPossible`, under which a drain shuts the machine down.",
	}
)
