package cli

import (
	"context"

	"github.com/spf13/cobra"

	"upgradereadiness.dev/operator/internal/engine"
	"upgradereadiness.dev/operator/internal/report"
	"upgradereadiness.dev/operator/internal/verdict"
)

// checkRun is one run of the check command.
type checkRun struct {
	input
	format report.Format
	teams  teamFlags
	fleet  fleetFlags
}

func (p *plugin) checkCommand() *cobra.Command {
	c := &checkRun{input: input{plugin: p}}
	cmd := &cobra.Command{
		Use:   "check (--target VERSION | --readiness FILE | --from NAME) [-f FILE]...",
		Short: "Judge the cluster, or a dump of it, against a version",
		Long: `Judge the cluster, or a dump of it, against a version. Nothing has to be installed, and nothing is changed.

The exit code is 0 if the cluster is ready, 1 if the check could not run, 2 if the upgrade is blocked,
and 3 if there is not enough evidence to say. For several contexts it is 2 if any cluster is blocked, else 3 if any is unknown.`,
		Example: `  kubectl upgrade-readiness check --target 1.31
  kubectl upgrade-readiness check --readiness readiness.yaml -o html > report.html
  kubectl upgrade-readiness check --target 1.31 --with fixes/ --without pdb/shop/web
  kubectl upgrade-readiness check --target next --only control-plane
  kubectl upgrade-readiness check --from next --group-by label:team -o markdown
  kubectl upgrade-readiness check --target next --all-contexts
  helm template shop ./chart | kubectl upgrade-readiness check --target 1.31 --current-version 1.30 -f -`,
		Args:              noArguments("each file needs its own -f, and the version goes after --target"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return c.run(cmd) },
	}
	p.addFormatFlag(cmd, &c.format)
	c.addFlags(cmd)
	c.scope.addFlags(cmd)
	c.trial.addFlags(cmd)
	c.teams.addFlags(cmd)
	c.fleet.addFlags(cmd, p.completeContexts)
	return cmd
}

func (c *checkRun) run(cmd *cobra.Command) error {
	if err := c.fleet.check(cmd, c.format); err != nil {
		return err
	}
	if c.fleet.asked() {
		return c.runFleet(cmd.Context())
	}
	if err := c.judge(cmd.Context(), newProgressLine(c.ErrOut)); err != nil {
		return err
	}
	return c.publish(&c.report, c.format)
}

// judge reads one cluster, and fills in the report.
func (c *checkRun) judge(ctx context.Context, progress *progressLine) error {
	defer progress.clear()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	c.trial.compares = true
	cluster, readiness, err := c.load(ctx, progress)
	if err != nil {
		return err
	}
	progress.show("Checking, and rehearsing the roll")
	result := engine.New().Evaluate(ctx, cluster, &readiness.Spec)
	c.report.WhatIf = c.trial.compare(&result.Status)
	progress.clear()
	if err := ctx.Err(); err != nil {
		return err
	}
	readiness.Status = verdict.Stamp(result.Status, readiness, cluster.Now, verdict.Validity)
	c.report.Readiness, c.report.Timelines, c.report.Time = readiness, result.Timelines, cluster.Now
	c.report.Advice = result.Advice
	c.report.Gap = findGap(cluster, readiness.Status.Findings)
	return c.teams.apply(&c.report, cluster)
}
