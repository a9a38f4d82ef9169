package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/collect/files"
	"upgradereadiness.dev/operator/internal/engine"
	"upgradereadiness.dev/operator/internal/engine/platforms"
	"upgradereadiness.dev/operator/internal/finding/phrase"
	"upgradereadiness.dev/operator/internal/report"
	"upgradereadiness.dev/operator/internal/snapshot"
	"upgradereadiness.dev/operator/internal/whatif"
)

// trial is the changes that a run tries on its cluster.
type trial struct {
	with, without []string
	// documents are those of --with.
	documents []whatif.Change

	// unchanged is the cluster as it is, or nil if the run is no what-if.
	unchanged *snapshot.Snapshot
	changes   []whatif.Change
	// compares means that the report sets the verdict against that of the unchanged cluster.
	compares bool
	// before waits for that verdict. It is nil unless compares is set.
	before func() v1alpha1.UpgradeReadinessStatus
}

func (t *trial) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&t.with, "with", nil, "Judge the cluster as it would be with the objects or patches of a `file`, a folder or -. Nothing is applied. Repeat it for more")
	flags.StringArrayVar(&t.without, "without", nil, "Judge the cluster as it would be without an `object`, given as KIND/[NAMESPACE/]NAME. Repeat it for more")
	completeFlag(cmd, "without", cobra.NoFileCompletions)
}

func (t *trial) asked() bool { return len(t.with)+len(t.without) > 0 }

// readChanges reads --with, so that a slip in it shows before a long read of the cluster.
func (c *input) readChanges(ctx context.Context) error {
	t := &c.trial
	if !t.asked() {
		return nil
	}
	fromStdin := slices.DeleteFunc(slices.Concat(t.with, c.paths, []string{c.readinessPath}), func(path string) bool { return path != files.Stdin })
	switch {
	case slices.Contains(t.with, ""):
		return errors.New("--with was given an empty name")
	case len(fromStdin) > 1:
		return errors.New("only one of --with, -f and --readiness can be standard input")
	}
	read, err := files.ReadChanges(ctx, t.with, files.Options{Catalog: platforms.All.Catalog, Namespace: c.kube.Context.Namespace, Stdin: c.In})
	if err != nil {
		return fmt.Errorf("--with %w", err)
	}
	t.documents = asChanges(read)
	// What --without names is known only once the cluster has been read.
	if !c.editable && len(t.without) == 0 {
		for _, change := range t.documents {
			c.editedOnly = append(c.editedOnly, change.Object)
		}
	}
	c.editable = true
	return nil
}

func asChanges(read []files.Change) []whatif.Change {
	var changes []whatif.Change
	for _, change := range read {
		changes = append(changes, whatif.Change{Action: whatif.Apply, Object: change.Object, JSON: change.JSON, Origin: change.String()})
	}
	return changes
}

// settle makes the changes of later files, of --without and of --with, in that order. The dump may be nil.
func (c *input) settle(ctx context.Context, cluster *snapshot.Snapshot, dump *files.Result, spec *v1alpha1.UpgradeReadinessSpec, progress *progressLine) (*snapshot.Snapshot, error) {
	t := &c.trial
	if dump != nil {
		t.changes = asChanges(dump.Changes)
	}
	if len(t.changes) == 0 && !t.asked() {
		return cluster, nil
	}
	for _, text := range t.without {
		change, err := whatif.Deletion(cluster, text, cmp.Or(c.kube.Context.Namespace, metav1.NamespaceDefault))
		if err != nil {
			return nil, fmt.Errorf("--without %s: %w", text, err)
		}
		t.changes = append(t.changes, change)
	}
	interpreted, err := whatif.Interpret(cluster, t.changes, t.documents)
	if err != nil {
		return nil, err
	}
	t.unchanged, t.changes = cluster, append(t.changes, interpreted...)
	c.report.Source += ", with " + phrase.Count(len(t.changes), "change") + " tried"
	others := slices.DeleteFunc(slices.Clone(t.changes), func(change whatif.Change) bool {
		return platforms.All.Catalog.Lookup(change.Object.APIVersion, change.Object.Kind) == nil && change.ForCustomChecks(spec)
	})
	c.report.Notes = append(c.report.Notes, whatif.Caveats(cluster, others)...)
	if len(spec.CustomChecks) > 0 {
		c.report.Notes = append(c.report.Notes, "The custom checks saw the changes, but not what controllers would make of them.")
	}
	if t.compares {
		t.judgeUnchanged(ctx, spec)
	}
	progress.show("Rolling the changes out")
	return whatif.Settle(ctx, cluster, spec, t.changes)
}

// judgeUnchanged works in the background, as settling the changes takes only one core.
func (t *trial) judgeUnchanged(ctx context.Context, spec *v1alpha1.UpgradeReadinessSpec) {
	cluster := t.unchanged
	before := sync.OnceValue(func() v1alpha1.UpgradeReadinessStatus { return engine.New().Evaluate(ctx, cluster, spec).Status })
	t.before = before
	go func() {
		defer func() { _ = recover() }() // The next call panics again.
		before()
	}()
}

// compare says what the changes do to the verdict, or returns nil if the run is no what-if.
func (t *trial) compare(after *v1alpha1.UpgradeReadinessStatus) *report.WhatIf {
	if t.before == nil {
		return nil
	}
	return summarize(t.changes, new(t.before()), after)
}

func summarize(changes []whatif.Change, before, after *v1alpha1.UpgradeReadinessStatus) *report.WhatIf {
	summary := &report.WhatIf{Changes: []report.ObjectChange{}, ReadyBefore: report.Ready(before), Difference: whatif.Compare(before.Findings, after.Findings)}
	for _, change := range changes {
		summary.Changes = append(summary.Changes, report.ObjectChange{Action: change.Action, Object: change.Object})
	}
	return summary
}
