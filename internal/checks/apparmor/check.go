// Package apparmor checks that pods name their AppArmor profiles in a way that lasts, and that nodes have them.
package apparmor

import (
	"context"
	"slices"

	"upgradereadiness.dev/operator/internal/analysis/apparmor"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/analysis"
	"upgradereadiness.dev/operator/internal/analysis/hosts"
	"upgradereadiness.dev/operator/internal/analysis/workload"
	"upgradereadiness.dev/operator/internal/checks"
	"upgradereadiness.dev/operator/internal/finding"
	"upgradereadiness.dev/operator/internal/finding/phrase"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// Check is the AppArmor check. What is known of the nodes is needed only where a pod asks for a profile.
var Check = &checks.Check{
	Name: v1alpha1.CheckAppArmor, Reads: snapshot.WithApps(), Run: run,
	Codes: []*finding.Code{
		profileMissing, podsFailing, loaderDown, mismatch, profileUnverified, profileNotInstalled, imageLacksAppArmor,
		fieldStripped, policyReadsAnnotation, annotationDeprecated,
	},
}

func run(ctx context.Context, in *analysis.Input) checks.Result {
	stripped, complaints := strippedFields(ctx, in), newComplaints(in)
	findings := slices.Concat(stripped, blindPolicies(in))
	annotations := &annotationAudit{in: in, fieldIsStripped: len(stripped) > 0, snippets: map[string]string{}}
	var nodes *survey
	confined := 0
	for _, app := range in.Snapshot.Apps {
		findings = append(findings, annotations.judge(app)...)
		var onNodes []finding.Finding
		if profiles := requiredBy(app); len(profiles) > 0 {
			if nodes == nil {
				nodes = newSurvey(in)
			}
			if workload.Lasting(app) {
				confined++
			}
			onNodes = nodes.judge(app, profiles)
			findings = append(findings, nodes.imageChanges(app, profiles)...)
		}
		// Report failing pods in place of an unverified profile, but not of a missing one, which is their cause.
		if failing := complaints.failures(app); failing != nil && !slices.ContainsFunc(onNodes, has(profileMissing)) {
			if findings = append(findings, *failing); failing.Severity == finding.Blocker {
				continue
			}
		}
		findings = append(findings, onNodes...)
	}
	if nodes != nil {
		findings = append(findings, nodes.brokenLoaders()...)
	}
	return checks.Result{Findings: findings, Saw: phrase.Counted(confined, "workload", "needs", "need") + " AppArmor."}
}

func has(code *finding.Code) func(finding.Finding) bool {
	return func(f finding.Finding) bool { return f.Code == code.Name }
}

// requiredBy looks at pods too, which show ephemeral containers and what a webhook adds.
func requiredBy(app *snapshot.App) []apparmor.Profile {
	var profiles []apparmor.Profile
	for _, template := range hosts.Templates(app) {
		profiles = append(profiles, apparmor.Required(template)...)
	}
	slices.Sort(profiles)
	return slices.Compact(profiles)
}
