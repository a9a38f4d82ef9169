package drain

import "upgradereadiness.dev/operator/internal/finding"

// The codes of the Drain check.
var (
	RollStalls = &finding.Code{
		Name: "RollStalls", Severities: finding.As(finding.Blocker), PrintsCommands: true,
		Harm: finding.Stall, Part: finding.OfRoll, Gist: "stops a drain in the rehearsal",
		Meaning: "In the rehearsal a roll cannot go on: an eviction or a cordon is refused, a pod never ends, or a new node never works. " +
			"The finding is on the PDB that refuses, or on the webhook, policy, quota, claim, pod or node that is behind it.",
		Why: "A PDB that has headroom today loses it when an evicted pod's replacement cannot be created or scheduled. " +
			"Drainers pick nodes at random, so a stall in any rehearsed order counts. It holds at every version.",
		Fix: "Make one of the changes that the finding lists: each was rehearsed, and the stall was gone in every order that was tried.",
	}
	DrainStuck = &finding.Code{
		Name: "DrainStuck", Severities: finding.As(finding.Blocker), PrintsCommands: true,
		Harm: finding.Stall, Part: finding.OfRoll, Gist: "is stuck in its drain",
		Meaning: "A real drain has begun and cannot end: the node is cordoned, only pods whose eviction is refused are left on it, " +
			"and the rehearsal finds nothing that will free them.",
		Why: "The upgrade is waiting for this node now. A node that was merely left cordoned does not get this finding.",
		Fix: "Remove the cause that the finding names. The drain then goes on by itself, unless its drainer has given up.",
	}
	PodNeverRunsAgain = &finding.Code{
		Name: "PodNeverRunsAgain", Severities: finding.As(finding.Blocker), PrintsCommands: true,
		Harm: finding.Outage, Part: finding.OfRoll, Gist: "leaves pods that never run again",
		Meaning: "The roll ends, but a workload has fewer ready pods than before, for good.",
		Why: "An evicted pod's replacement is made from today's template and goes through today's admission, and may be refused, fit no node " +
			"or crash. A new node's DaemonSet pods may too. " +
			"No PDB stops the drain, so nothing warns of it until the pod is gone. It holds at every version.",
		Fix: "Remove the cause that the finding names. For a local volume, roll the pool in place, or move the data first.",
	}
	DrainOutlastsTimeout = &finding.Code{
		Name: "DrainOutlastsTimeout", Severities: finding.As(finding.Blocker, finding.Warning),
		Harm: finding.Stall, Part: finding.OfRoll, Gist: "makes a drain outlast its time limit",
		Meaning: "A drain takes longer than the pool's drainer waits, because a PDB lets pods go one after another, a preStop hook sleeps, or a grace " +
			"period is hours long. It is a Blocker when the probes' initial delays and the hooks' sleeps alone are too long, and a Warning when it rests on the " +
			"assumed timing or on pods using all of their grace period.",
		Why: "EKS fails the update after 15 minutes and AKS after 30. Deckhouse and GKE go on and take the node down with its pods, " +
			"whatever their PDBs say.",
		Fix: "Give the PDB more headroom, shorten the grace period, or drain fewer nodes at once. " +
			"If pods or nodes are quicker than assumed, say so in `spec.timing`.",
	}
	RollNotRehearsed = &finding.Code{
		Name: "RollNotRehearsed", Severities: finding.As(finding.Unknown),
		Part: finding.OfItsPool, Gist: "was not rehearsed",
		Meaning: "A pool's source was read, but holds no usable settings for it.",
		Why:     "Whether a roll stalls depends on its strategy and parallelism.",
		Fix:     "Check that the source describes this cluster, or declare the pool in `spec.nodePools`.",
	}
	RollDependsOnUnreadSetting = &finding.Code{
		Name: "RollDependsOnUnreadSetting", Severities: finding.As(finding.Unknown),
		Part: finding.OfRoll, Gist: "depends on a setting that was not read",
		Meaning: "A managed pool's parallelism was not read. Its roll completes at the platform's default, and not at the highest setting that the platform allows.",
		Why:     "The real setting may be anywhere in between, so it is not known whether the roll completes.",
		Fix:     "Let the setting be read, or declare it in `spec.nodePools`. The finding gives the highest that is safe.",
	}
	WorkloadGoesDown = &finding.Code{
		Name: "WorkloadGoesDown", Severities: finding.As(finding.Warning),
		Harm: finding.Outage, Part: finding.OfRoll, Gist: "has no ready pod for a time",
		Meaning: "In the rehearsal a workload with two or more replicas has no ready pod for a time.",
		Why:     "Without a PDB, a drain evicts replicas that share a node together, and the next drain does not wait for replacements to be ready.",
		Fix:     "Add a PodDisruptionBudget with `maxUnavailable: 1`.",
	}
	BarePodLost = &finding.Code{
		Name: "BarePodLost", Severities: finding.As(finding.Warning),
		Harm: finding.DataLoss, Part: finding.OfRoll, Gist: "is evicted, and nothing recreates it",
		Meaning: "A drain evicts a pod that has no controller, or a replacement preempts it.",
		Why:     "Nothing creates it again. `kubectl drain` also refuses to start on such a node without `--force`.",
		Fix:     "Run it from a Deployment, StatefulSet or Job, or delete it if it is not needed.",
	}
	PodReturnsToDrainedNode = &finding.Code{
		Name: "PodReturnsToDrainedNode", Severities: finding.As(finding.Warning),
		Harm: finding.Outage, Part: finding.OfRoll, Gist: "returns to the node that is drained",
		Meaning: "A workload tolerates the cordon, or names its node, and in the rehearsal its replacement lands on the node that is being drained.",
		Why: "`kubectl drain` does not look again, so the pod goes down with the node. " +
			"EKS keeps evicting it, and names this as a cause of `PodEvictionFailure`.",
		Fix: "Tolerate only the taints that the workload needs, and not `node.kubernetes.io/unschedulable`.",
	}
	RollTroubleExplained = &finding.Code{
		Name: "RollTroubleExplained", Severities: finding.As(finding.Info),
		Part:    finding.OfRoll,
		Meaning: "The roll stalls or strands a pod, and another check has already named the cause. `causedBy` points to that finding.",
		Why:     "One cause is counted once. While that finding gates, `DrainReady` is False too.",
		Fix:     "Fix or waive the finding that it points to.",
	}
	SingleReplicasRestart = &finding.Code{
		Name: "SingleReplicasRestart", Severities: finding.As(finding.Info),
		Part:    finding.OfRoll,
		Meaning: "Workloads with one replica have no ready pod between its eviction and its replacement's start.",
		Why:     "Any drain does this. It is listed so that their owners can be told.",
		Fix:     "Run two replicas with a PDB where the gap matters.",
	}
	ConstraintNotModelled = &finding.Code{
		Name: "ConstraintNotModelled", Severities: finding.As(finding.Warning, finding.Info),
		Part: finding.OfItsHosts, Gist: "depends on something that is not modelled",
		Meaning: "Something bears on whether a workload's pods run, and the rehearsal passes over it: a custom scheduler's own rules, " +
			"devices that are shared or divided, or a policy that reads what a snapshot does not keep. It is a Warning when there is a " +
			"sign of trouble, such as a policy that is newer than all of the workload's pods.",
		Why: "The rehearsal takes it that this refuses no pod, so it may miss a stall.",
		Fix: "Delete one of the workload's pods before the upgrade, and see that its replacement becomes ready.",
	}
)
