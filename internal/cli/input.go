package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/analysis/expression"
	"upgradereadiness.dev/operator/internal/collect/files"
	"upgradereadiness.dev/operator/internal/engine/platforms"
	"upgradereadiness.dev/operator/internal/finding/phrase"
	"upgradereadiness.dev/operator/internal/memory"
	"upgradereadiness.dev/operator/internal/releases/kubeversion"
	"upgradereadiness.dev/operator/internal/report"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// input is what a command judges, as its flags name it: the live cluster or files, and an UpgradeReadiness.
type input struct {
	*plugin
	optIns
	target, readinessPath string
	from                  string
	scope                 scopeFlags
	paths                 []string
	currentVersion        string
	assumeComplete        bool
	// targetOptional lets a command run with no target. The spec then names the cluster's own version.
	targetOptional bool
	trial          trial
	// targetDefaulted means that no target was given, so load took the cluster's own version.
	targetDefaulted bool

	// given is the UpgradeReadiness of the flags, if that has been read already.
	given *v1alpha1.UpgradeReadiness

	// report gathers the source's name, and notes about what was read.
	report report.Report
}

func (c *input) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&c.target, "target", "", "The Kubernetes `version` to upgrade to, such as 1.31, or next for the minor after the cluster's. It overrides that of --readiness and --from")
	flags.StringVar(&c.readinessPath, "readiness", "", "A `file` with an UpgradeReadiness: the target, and any pools, waivers and modes")
	flags.StringVar(&c.from, "from", "", "Take the spec of the cluster's own UpgradeReadiness of this `name`. With -f, it is looked for in the files")
	flags.StringArrayVarP(&c.paths, "filename", "f", nil, "A `file`, a folder, an archive or - to read in place of the cluster. Repeat it for more; an object that comes after a dump is tried as a change to it")
	flags.StringVar(&c.currentVersion, "current-version", "", "With -f, the API server's `version`. The default is a snapshot's, else the newest kubelet's")
	flags.BoolVar(&c.assumeComplete, "assume-complete", false, "With -f, a kind that is not in the files has no objects")
	flags.BoolP("recursive", "R", true, "Folders are always read whole; the flag is there for kubectl's habits")
	flags.Lookup("recursive").Hidden = true
	c.optIns.addFlags(cmd)
	completeFlag(cmd, "target", completeTargets)
	completeFlag(cmd, "from", c.completeNames)
	completeFlag(cmd, "current-version", completeVersions)
}

func (c *input) checkFlags(ctx context.Context) error {
	switch {
	case c.target == "" && c.readinessPath == "" && c.from == "" && len(c.paths) == 0 && !c.targetOptional:
		return errNoTarget
	case c.from != "" && c.readinessPath != "":
		return errors.New("--from and --readiness each name a spec, so pass only one")
	case len(c.paths) == 0 && (c.currentVersion != "" || c.assumeComplete):
		return errors.New("--current-version and --assume-complete describe files, so they need -f")
	case c.readinessPath == files.Stdin && slices.Contains(c.paths, files.Stdin):
		return errors.New("--readiness and -f cannot both be standard input")
	case slices.Contains(c.paths, ""):
		return errors.New("-f was given an empty name")
	case c.currentVersion != "":
		if _, err := kubeversion.Parse(c.currentVersion); err != nil {
			return fmt.Errorf("--current-version: %w", err)
		}
	}
	return c.scope.check(ctx)
}

// load reads the cluster, and the UpgradeReadiness to judge it by.
func (c *input) load(ctx context.Context, progress *progressLine) (*snapshot.Snapshot, *v1alpha1.UpgradeReadiness, error) {
	if err := c.checkFlags(ctx); err != nil {
		return nil, nil, err
	}
	// A slip in the spec should show before a long read, not after it.
	readiness, err := c.readinessBeforeFiles(ctx)
	if err != nil {
		return nil, nil, err
	}
	if err := c.readChanges(ctx); err != nil {
		return nil, nil, err
	}
	var dump *files.Result
	if len(c.paths) > 0 {
		progress.show("Reading the files")
		if dump, err = c.readFiles(ctx, readiness); err != nil {
			return nil, nil, err
		}
		if readiness, err = c.readinessAmong(ctx, dump, readiness); err != nil {
			return nil, nil, err
		}
	}
	if readiness == nil {
		if !c.targetOptional {
			return nil, nil, errNoTarget
		}
		readiness = &v1alpha1.UpgradeReadiness{}
		if err := c.finishReadiness(ctx, readiness); err != nil {
			return nil, nil, err
		}
	}
	cluster, err := c.gather(ctx, dump, &readiness.Spec, progress)
	if err != nil {
		return nil, nil, err
	}
	if readiness.Spec.TargetVersion == "" {
		readiness.Spec.TargetVersion, c.targetDefaulted = cluster.Version, true
	}
	if err := c.finishSpec(&readiness.Spec, cluster); err != nil {
		return nil, nil, err
	}
	cluster, err = c.settle(ctx, cluster, dump, &readiness.Spec, progress)
	return cluster, readiness, err
}

func (c *input) readFiles(ctx context.Context, chosen *v1alpha1.UpgradeReadiness) (*files.Result, error) {
	memory.ExpectText()
	dump, err := files.Read(ctx, c.paths, c.withQueries(ctx, files.Options{
		Catalog: platforms.All.Catalog, CurrentVersion: c.currentVersion, AssumeComplete: c.assumeComplete, Helm: c.helm,
		Namespace: c.kube.Context.Namespace, Now: time.Now(), Stdin: c.In, Editable: c.editable,
	}, chosen))
	if err != nil {
		return nil, err
	}
	c.report.Locate = func(object snapshot.Ref) (string, int) {
		place, _ := dump.Locate(object)
		return place.Path, place.Line
	}
	return dump, nil
}

func (c *input) judgesFiles(dump *files.Result) bool {
	return dump != nil && (dump.DescribesCluster || c.assumeComplete || c.currentVersion != "")
}

// gather returns the cluster to judge: the files if they describe one, and else the live one.
func (c *input) gather(ctx context.Context, dump *files.Result, spec *v1alpha1.UpgradeReadinessSpec, progress *progressLine) (*snapshot.Snapshot, error) {
	if c.judgesFiles(dump) {
		if c.kubelets {
			return nil, errors.New("--scan-kubelet-metrics needs the live cluster; to judge files, pass it to the command snapshot that saves them")
		}
		names := slices.Clone(c.paths)
		if i := slices.Index(names, files.Stdin); i >= 0 {
			names[i] = "standard input"
		}
		c.report.Source = "Read from " + phrase.List(names)
		c.report.Notes = append(c.report.Notes, dump.Notes...)
		return c.withNodeGroups(ctx, cmp.Or(dump.Before, dump.Snapshot), spec), nil
	}
	if dump != nil && len(dump.Overlays) == 0 {
		return nil, errors.New("the files hold only an UpgradeReadiness; to judge the live cluster by it, pass it with --readiness")
	}
	c.queries = expression.Queries(spec)
	cluster, name, err := c.readLive(ctx, c.optIns, spec.EKS, progress, nil)
	if err != nil {
		return nil, err
	}
	c.report.Source = name
	if c.kube.Context.Namespace != "" {
		c.report.Notes = append(c.report.Notes, "An upgrade touches every namespace, so all were checked in spite of `--namespace`.")
	}
	if dump != nil {
		if broken := dump.Snapshot.Unparsable; len(broken) > 0 {
			return nil, fmt.Errorf("the %s cannot be understood: %s", broken[0].Kind, broken[0].Cause)
		}
		for _, source := range dump.Overlays {
			c.report.Notes = append(c.report.Notes, fmt.Sprintf("The files hold only a %s, so the live cluster was judged with its settings.", source.Type.Kind))
			cluster = cluster.With(source.Kind, dump.Snapshot.Read(source.Kind), snapshot.Named(source.Kind.String()).List(dump.Snapshot)...)
		}
	}
	return cluster, nil
}
