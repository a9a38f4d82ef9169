package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/collect/files"
	"upgradereadiness.dev/operator/internal/engine"
	"upgradereadiness.dev/operator/internal/engine/platforms"
	"upgradereadiness.dev/operator/internal/finding/phrase"
	"upgradereadiness.dev/operator/internal/releases/kubeversion"
	"upgradereadiness.dev/operator/internal/report"
	"upgradereadiness.dev/operator/internal/snapshot"
)

const (
	// A follower rests for restFactor times as long as a look took, so that a large cluster is listed seldom.
	restFactor   = 4
	shortestRest = time.Second
	longestRest  = 30 * time.Second
)

// follower looks at a cluster again and again. Each look lists it anew, so it needs only the rights of check and
// outlasts a restart of the API server.
type follower struct {
	input
	format   report.Format
	progress *progressLine

	cluster   *snapshot.Snapshot
	readiness *v1alpha1.UpgradeReadiness
	lookedAt  time.Time
}

func (p *plugin) newFollower() follower {
	return follower{input: input{plugin: p, targetOptional: true}, format: report.Terminal, progress: newProgressLine(p.ErrOut)}
}

func (f *follower) addFlags(cmd *cobra.Command) {
	f.input.addFlags(cmd)
	cmd.Flags().Lookup("target").Usage = "The Kubernetes `version` of the upgrade. The default is that of --readiness, else the API server's minor"
	cmd.Flags().VarP(&f.format, "output", "o", "One of text, json, yaml")
	completeFlag(cmd, "output", cobra.FixedCompletions([]string{"text", "json", "yaml"}, cobra.ShellCompDirectiveNoFileComp))
}

// start reads the cluster for the first time. again is the flag that asks for more reads, such as --wait, or empty.
func (f *follower) start(ctx context.Context, again string) (err error) {
	switch {
	case !slices.Contains([]report.Format{report.Terminal, report.JSON, report.YAML}, f.format):
		return fmt.Errorf("this command has no format %s: choose text, json or yaml", f.format)
	case again != "" && len(f.paths) > 0:
		return fmt.Errorf("files do not change, so %s cannot go with -f", again)
	}
	f.lookedAt = time.Now()
	if f.cluster, f.readiness, err = f.load(ctx, f.progress); err != nil {
		return err
	}
	return f.adopt(f.cluster)
}

func (f *follower) adopt(cluster *snapshot.Snapshot) error {
	if f.targetDefaulted {
		minor, err := kubeversion.Parse(cluster.Version)
		if err != nil {
			return errors.New("the cluster's version is not known: pass --target, or --current-version with -f")
		}
		f.readiness.Spec.TargetVersion = minor.String()
	}
	f.cluster, f.report.Readiness, f.report.Time = cluster, f.readiness, cluster.Now
	return nil
}

// next rests, and then reads the cluster again. A deadline that is not zero cuts the rest short.
func (f *follower) next(ctx context.Context, deadline time.Time) error {
	rest := min(max(restFactor*time.Since(f.lookedAt), shortestRest), longestRest)
	if !deadline.IsZero() {
		rest = min(rest, time.Until(deadline))
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(rest):
	}
	f.lookedAt = time.Now()
	notes := f.report.Notes
	cluster, err := f.gather(ctx, nil, &f.readiness.Spec, &progressLine{})
	if f.report.Notes = notes; err != nil {
		return err
	}
	return f.adopt(cluster)
}

// asking is a command that answers yes or no, and can wait for a yes.
type asking struct {
	follower
	wait         time.Duration
	baselinePath string
	// baseline is nil without --baseline.
	baseline *snapshot.Snapshot
}

func (a *asking) addFlags(cmd *cobra.Command) {
	a.follower.addFlags(cmd)
	cmd.Flags().DurationVar(&a.wait, "wait", 0, "Keep asking for this long, such as 15m, until the answer is yes")
	cmd.Flags().StringVar(&a.baselinePath, "baseline", "", "A `snapshot` or a dump from before the upgrade. What was broken in it does not count")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		// That is what a script passes when its variable is not set.
		if cmd.Flags().Changed("baseline") && a.baselinePath == "" {
			return errors.New("--baseline was given an empty name")
		}
		return nil
	}
	cmd.Flags().BoolVar(&a.showInfo, "show-info", false, "List the findings that are only for information")
}

func (a *asking) run(ctx context.Context, question report.Question, ask func() (engine.Answer, error)) error {
	defer a.progress.clear()
	deadline := time.Now().Add(a.wait)
	if err := a.prepare(ctx); err != nil {
		return err
	}
	answer, err := ask()
	for said := ""; err == nil && answer.Status != metav1.ConditionTrue && time.Now().Before(deadline); {
		if answer.Message != said {
			a.progress.clear()
			fmt.Fprintln(a.ErrOut, "Waiting:", phrase.Inert(answer.Message))
			said = answer.Message
		}
		if lost := a.next(ctx, deadline); lost == nil {
			answer, err = ask()
		} else {
			answer, err = engine.Answer{Status: metav1.ConditionUnknown, Reason: v1alpha1.ReasonCouldNotCheck, Message: "The cluster can no longer be read: " + lost.Error()}, ctx.Err()
		}
	}
	if a.progress.clear(); err != nil {
		return err
	}
	a.exit, a.report.ShowInfo, a.report.Gap = exitOf(answer.Status), a.showInfo, findGap(a.cluster, answer.Findings)
	if err := a.report.WriteAnswer(a.Out, a.format, screenOf(a.Out), question, answer); err != nil {
		return fmt.Errorf("writing the answer: %w", err)
	}
	a.noteAside(a.format, a.report.Notes)
	return nil
}

func (a *asking) prepare(ctx context.Context) error {
	again := ""
	switch {
	case a.wait < 0:
		return errors.New("--wait cannot be negative")
	case a.baselinePath == files.Stdin && (a.readinessPath == files.Stdin || slices.Contains(a.paths, files.Stdin)):
		return errors.New("--baseline and another file cannot both be standard input")
	case a.wait > 0:
		again = "--wait"
	}
	if a.baselinePath != "" {
		a.progress.show("Reading the baseline")
		dump, err := files.Read(ctx, []string{a.baselinePath}, files.Options{
			Catalog: platforms.All.Catalog, AssumeComplete: a.assumeComplete, Namespace: a.kube.Context.Namespace, Now: time.Now(), Stdin: a.In,
		})
		if err != nil {
			return fmt.Errorf("--baseline: %w", err)
		}
		if a.baseline = dump.Snapshot; len(a.baseline.Nodes) == 0 {
			return errors.New("--baseline holds no node, so it is not of a running cluster; save one with the snapshot command before the upgrade")
		}
	}
	if err := a.start(ctx, again); err != nil || a.baseline == nil {
		return err
	}
	return sameCluster(a.baseline, a.cluster)
}

// sameCluster goes by the UID of kube-system. Another cluster's troubles would excuse this one's.
func sameCluster(baseline, cluster *snapshot.Snapshot) error {
	then, now := snapshot.Namespaces.Get(baseline, "", metav1.NamespaceSystem), snapshot.Namespaces.Get(cluster, "", metav1.NamespaceSystem)
	if then != nil && now != nil && then.UID != "" && now.UID != "" && then.UID != now.UID {
		return fmt.Errorf("--baseline is of another cluster: its namespace kube-system has the UID %s, and this one's is %s", then.UID, now.UID)
	}
	was, _ := kubeversion.Parse(baseline.Version) // One that is not known is 0.
	if is, err := kubeversion.Parse(cluster.Version); err == nil && was > is {
		return fmt.Errorf("--baseline is at %s and the cluster at %s; the baseline must be from before the upgrade", was, is)
	}
	return nil
}

func exitOf(status metav1.ConditionStatus) int {
	switch status {
	case metav1.ConditionTrue:
		return ExitReady
	case metav1.ConditionFalse:
		return ExitBlocked
	default:
		return ExitUnknown
	}
}
