package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/collect/files"
	"upgradereadiness.dev/operator/internal/finding"
	"upgradereadiness.dev/operator/internal/finding/phrase"
	"upgradereadiness.dev/operator/internal/report"
	"upgradereadiness.dev/operator/internal/verdict"
	"upgradereadiness.dev/operator/internal/whatif/fix"
)

// fixRun is one run of the fix command.
type fixRun struct {
	input
	format report.Format
	out    string
}

func (p *plugin) fixCommand() *cobra.Command {
	c := &fixRun{input: input{plugin: p, optIns: optIns{editable: true}}}
	cmd := &cobra.Command{
		Use:   "fix --out DIR (--target VERSION | --readiness FILE) [-f FILE]...",
		Short: "Write patches that the rehearsal has confirmed together",
		Long: `Write the smallest set of safe patches that can be found, rehearsed together. Nothing is applied: DIR/apply.sh
holds the kubectl commands, and check --with DIR tries the patches again. What has no safe patch is listed as left to do.

The exit code is that of the cluster with the patches: 0 if it is ready, 2 if it is still blocked, and 3 if there is
not enough evidence to say, or a Warning is left about a stall that no rehearsal can rule out. It is 1 if the command could not run.`,
		Example: `  kubectl upgrade-readiness fix --target 1.31 --out fixes
  kubectl upgrade-readiness check --target 1.31 --with fixes
  fixes/apply.sh`,
		Args:              noArguments("the folder goes after --out, and the version after --target"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context()) },
	}
	cmd.Flags().StringVar(&c.out, "out", "", "The `folder` for the patches and apply.sh. Only what an earlier run wrote there is replaced")
	cobra.CheckErr(cmd.MarkFlagDirname("out"))
	p.addFormatFlag(cmd, &c.format)
	c.addFlags(cmd)
	c.scope.addFlags(cmd)
	return cmd
}

func (c *fixRun) run(ctx context.Context) error {
	if c.out == "" || c.out == files.Stdin {
		return errors.New("name a folder for the patches with --out")
	}
	// A folder that will not do should show before a long search.
	if _, err := readFixFolder(c.out); err != nil {
		return err
	}
	progress := newProgressLine(c.ErrOut)
	defer progress.clear()
	cluster, readiness, err := c.load(ctx, progress)
	if err != nil {
		return err
	}
	progress.show("Checking, and rehearsing the roll")
	found, err := fix.Find(ctx, cluster, &readiness.Spec, func(tried, left int) {
		progress.show(fmt.Sprintf("Looking for fixes: %s tried, %s left", phrase.Count(tried, "what-if"), phrase.Count(left, "finding")))
	})
	progress.clear()
	if err != nil {
		return err
	}
	patches := fix.Patches(cluster, found.Fixes)
	folder, err := readFixFolder(c.out)
	if err != nil {
		return err
	}
	if err := folder.write(patches, fix.Script(patches, c.kubectlFlags())); err != nil {
		return err
	}

	r := &c.report
	r.WhatIf = summarize(fix.Changes(found.Fixes), &found.Before.Status, &found.After.Status)
	r.WhatIf.Fix = &report.Fix{Folder: c.out, Patches: patches, Left: append([]v1alpha1.Finding{}, found.Left...), Unconfirmed: found.Unconfirmed}
	r.Notes = append(r.Notes, folder.notes()...)
	if c.trial.unchanged != nil {
		r.Notes = append(r.Notes, "The patches rest on the changes of the later files, which apply.sh does not make.")
	}
	if found.Cut {
		r.Notes = append(r.Notes, "The search ran out of work, so it may have missed a fix or kept a needless one. Apply these, and run `fix` again.")
	}
	readiness.Status = verdict.Stamp(found.After.Status, readiness, cluster.Now, verdict.Validity)
	r.Readiness, r.Timelines, r.Advice, r.Time = readiness, found.After.Timelines, found.After.Advice, cluster.Now
	r.Gap = findGap(found.Cluster, readiness.Status.Findings)
	err = c.publish(r, c.format)
	if c.exit == ExitReady && len(found.Unconfirmed) > 0 {
		c.exit = ExitUnknown
	}
	return err
}

// kubectlFlags pin a kubectl command to the context that was read, since another may be current when it runs.
func (c *input) kubectlFlags() []finding.Arg {
	if len(c.paths) > 0 {
		return nil
	}
	var flags []finding.Arg
	named := c.kube.path
	// The command may be run from another shell, where the same context name can mean another cluster.
	if files := filepath.SplitList(os.Getenv(clientcmd.RecommendedConfigPathEnvVar)); named == "" && len(files) == 1 {
		named = files[0]
	}
	if path, err := filepath.Abs(named); err == nil && named != "" {
		flags = append(flags, finding.Flag("--kubeconfig=", path))
	}
	raw, _ := c.kube.loader().RawConfig() // It has just been read.
	if name := cmp.Or(c.kube.CurrentContext, raw.CurrentContext); name != "" {
		flags = append(flags, finding.Flag("--context=", name))
	}
	if name := c.kube.Context.Cluster; name != "" {
		flags = append(flags, finding.Flag("--cluster=", name))
	}
	if server := c.kube.ClusterInfo.Server; server != "" {
		flags = append(flags, finding.Flag("--server=", server))
	}
	return flags
}
