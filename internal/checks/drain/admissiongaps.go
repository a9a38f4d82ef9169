package drain

import (
	"fmt"
	"slices"

	"upgradereadiness.dev/operator/internal/analysis"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/admission"
	"upgradereadiness.dev/operator/internal/checks"
	"upgradereadiness.dev/operator/internal/finding"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// AdmissionNotJudged is the code for kinds that count as read, although objects that admission needs were left out.
var AdmissionNotJudged = &finding.Code{
	Name: "AdmissionNotJudged", Severities: finding.As(finding.Unknown), PrintsCommands: true,
	Part: finding.OfRoll,
	Meaning: "A workload names a ServiceAccount or a ConfigMap and there is none at all, or the saved snapshot is from a release " +
		"that did not keep what admission needs.",
	Why: "Every cluster has objects of these kinds, so they were left out. A replacement pod whose ServiceAccount or ConfigMap is " +
		"gone, or that a policy denies, never runs.",
	Fix: "Add the kind to the dump, or save the snapshot again with this release.",
}

// admissionGaps asks for the kinds that admission needs, and reports whether all of its evidence is there.
func admissionGaps(in *analysis.Input) (findings []finding.Finding, complete bool) {
	if in.Snapshot.Abridged {
		return []finding.Finding{AdmissionNotJudged.On(snapshot.Ref{},
			"This snapshot is from an earlier release, which left out some of what admission needs, such as policies, ServiceAccounts or finalizers. A roll may stall on those.",
			finding.Run("Save it again with this release:", checks.SnapshotCommand))}, false
	}
	evidence := admission.Needs(in.Snapshot, in.Current)
	for _, named := range evidence.Empty {
		source := in.Platforms.Catalog.SourceOf(named.Kind)
		findings = append(findings, AdmissionNotJudged.On(snapshot.Ref{APIVersion: source.Type.APIVersion, Kind: source.Type.Kind},
			fmt.Sprintf("%s needs the %s %s, and no %s were found at all, so it is not known whether its pods can be replaced.",
				named.From, source.Type.Kind, named.Name, named.Kind),
			finding.Run("Save this and add it with -f:", checks.DumpCommand(source))))
	}
	unparsable := slices.ContainsFunc(in.Snapshot.Unparsable, func(object *snapshot.Unparsable) bool {
		return slices.ContainsFunc(evidence.Kinds, func(kind snapshot.Kind) bool { return kind.String() == object.Source })
	})
	return findings, in.Need(evidence.Kinds...) && len(findings) == 0 && !unparsable
}
