package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternalversionscheme "k8s.io/apimachinery/pkg/apis/meta/internalversion/scheme"
	"k8s.io/client-go/rest"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/finding/phrase"
	"upgradereadiness.dev/operator/internal/report"
)

const (
	// greetingsAtOnce bounds the first requests, each of which may start a credential plugin.
	greetingsAtOnce = 32
	// greetingTime is how long a first request may take, unless --request-timeout says otherwise.
	greetingTime = 30 * time.Second
)

// fleetFlags name the clusters of a fleet, and bound the work on them.
type fleetFlags struct {
	contexts namesFlag
	all      bool
	parallel int
	timeout  time.Duration
}

func (f *fleetFlags) addFlags(cmd *cobra.Command, completeContexts cobra.CompletionFunc) {
	flags := cmd.Flags()
	flags.Var(&f.contexts, "contexts", "Judge the clusters of these kubeconfig contexts, and give a row for each. Put commas between the `names`")
	flags.BoolVar(&f.all, "all-contexts", false, "Judge the cluster of every context in the kubeconfig")
	flags.IntVar(&f.parallel, "parallel", 4, "With several contexts, the `number` of clusters that are read at once")
	flags.DurationVar(&f.timeout, "cluster-timeout", 5*time.Minute, "With several contexts, how long one cluster may take before it is Unknown")
	completeFlag(cmd, "contexts", completeContexts)
}

func (f *fleetFlags) asked() bool { return f.all || len(f.contexts) > 0 }

// notForFleets are the flags that cannot go with several contexts, by the reason.
var notForFleets = []struct {
	why   string
	flags []string
}{
	{"it describes files, and a fleet is read live", []string{"filename", "current-version", "assume-complete"}},
	{"it is about one cluster", []string{"context", "cluster", "server", "eks-cluster", "eks-region", "with", "without", "for-namespace", "group-by"}},
	{"each context has its own credentials", []string{
		"user", "token", "username", "password", "client-certificate", "client-key", "certificate-authority", "tls-server-name",
	}},
}

func (f *fleetFlags) check(cmd *cobra.Command, format report.Format) error {
	changed, name := cmd.Flags().Changed, "--contexts"
	if f.all {
		name = "--all-contexts"
	}
	switch {
	case !f.asked() && (changed("parallel") || changed("cluster-timeout")):
		return errors.New("--parallel and --cluster-timeout need --contexts or --all-contexts")
	case !f.asked():
		return nil
	case f.all && len(f.contexts) > 0:
		return errors.New("pass --contexts or --all-contexts, not both")
	case f.parallel < 1 || f.timeout <= 0:
		return errors.New("--parallel and --cluster-timeout must be above zero")
	case format == report.SARIF:
		return fmt.Errorf("-o sarif cannot go with %s: it is about one cluster", name)
	}
	for _, group := range notForFleets {
		if i := slices.IndexFunc(group.flags, changed); i >= 0 {
			return fmt.Errorf("--%s cannot go with %s: %s", group.flags[i], name, group.why)
		}
	}
	return nil
}

func (f *fleetFlags) names(kube *kubeconfig) ([]string, error) {
	config, err := kube.loader().RawConfig()
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	known := slices.Sorted(maps.Keys(config.Contexts))
	if len(known) == 0 {
		return nil, errors.New("the kubeconfig has no context: set KUBECONFIG, or pass --kubeconfig")
	}
	for _, name := range f.contexts {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("--contexts: the kubeconfig has no context %q, only %s", name, phrase.List(known))
		}
	}
	if f.all {
		return known, nil
	}
	return f.contexts, nil
}

func (c *checkRun) runFleet(ctx context.Context) error {
	if err := c.checkFlags(ctx); err != nil {
		return err
	}
	names, err := c.fleet.names(&c.kube)
	if err != nil {
		return err
	}
	// It is read once, as it may be standard input.
	if c.given, err = c.readinessFromFlags(ctx); err != nil {
		return err
	}
	if c.given != nil && c.given.Spec.EKS != nil && len(names) > 1 {
		return errors.New("spec.eks names one cluster, so it cannot go with several contexts: leave it out, or have each cluster use its own spec with --from")
	}
	fleet := &report.Fleet{Version: buildVersion(), Members: c.judgeSideBySide(ctx, names)}
	if err := ctx.Err(); err != nil {
		return err
	}
	c.exit = exitOf(fleet.Ready())
	if err := fleet.Write(c.Out, c.format, screenOf(c.Out)); err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	return nil
}

func (c *checkRun) judgeSideBySide(ctx context.Context, names []string) []report.Member {
	progress := newProgressLine(c.ErrOut)
	defer progress.clear()
	members, finished := make([]report.Member, len(names)), make(chan string)
	greeting, reading := make(chan struct{}, greetingsAtOnce), make(chan struct{}, c.fleet.parallel)
	var running sync.WaitGroup
	for i, name := range names {
		running.Go(func() {
			one := c.forContext(name)
			// A cluster must answer before it takes a reading slot, so that one that is down does not delay the others.
			_, err := inTurn(ctx, greeting, min(one.greetingTime(), c.fleet.timeout), one.greet)
			members[i] = report.Member{Context: name, Target: c.knownTarget()}
			if err == nil {
				members[i].Report, err = inTurn(ctx, reading, c.fleet.timeout, func(ctx context.Context) (*report.Report, error) {
					one.report.Codes = allCodes()
					return &one.report, one.judge(ctx, &progressLine{})
				})
			}
			if err != nil {
				members[i].Report, members[i].Error = nil, err.Error()
			}
			finished <- name
		})
	}
	for left := slices.Clone(names); len(left) > 0; {
		progress.show(phrase.Inert(fmt.Sprintf("Checked %d of %d clusters; waiting for %s", len(names)-len(left), len(names), phrase.List(left))))
		name := <-finished
		left = slices.DeleteFunc(left, func(other string) bool { return other == name })
	}
	running.Wait()
	return members
}

// inTurn holds a slot of places until the work ends or its time is up. It does not wait for work that is
// late, since a credential plugin cannot be interrupted.
func inTurn[T any](ctx context.Context, places chan struct{}, limit time.Duration, work func(context.Context) (T, error)) (none T, _ error) {
	places <- struct{}{}
	defer func() { <-places }()
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if err := ctx.Err(); err != nil {
		return none, err
	}
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("the plugin crashed: %v", cause)
			}
			done <- err
		}()
		result, err = work(ctx)
	}()
	select {
	case err := <-done:
		if err == nil || ctx.Err() == nil {
			return result, err
		}
	case <-ctx.Done():
	}
	return none, fmt.Errorf("no full answer within %s", limit)
}

// forContext returns the same run for one cluster of the fleet.
func (c *checkRun) forContext(name string) *checkRun {
	kube := c.kube
	kube.CurrentContext = name
	one := *c
	one.plugin = &plugin{Streams: c.Streams, kube: kube, unattended: true}
	one.given, one.report.Notes = c.given.DeepCopy(), slices.Clone(c.report.Notes)
	return &one
}

func (c *checkRun) greetingTime() time.Duration {
	if config, _, err := c.connect(); err == nil {
		return cmp.Or(config.Timeout, greetingTime)
	}
	return greetingTime
}

// greet fails if no API server answers. What one refuses is left for the full read to report.
func (c *checkRun) greet(ctx context.Context) (struct{}, error) {
	config, _, err := c.connect()
	if err != nil {
		return struct{}{}, err
	}
	config.NegotiatedSerializer = metainternalversionscheme.Codecs.WithoutConversion()
	client, err := rest.UnversionedRESTClientFor(config)
	if err != nil {
		return struct{}{}, err
	}
	err = client.Get().AbsPath("/version").MaxRetries(1).Do(ctx).Error()
	if answer := apierrors.APIStatus(nil); errors.As(err, &answer) {
		return struct{}{}, nil
	}
	if failed := (*url.Error)(nil); errors.As(err, &failed) {
		err = failed.Err // The request would only crowd the row.
	}
	return struct{}{}, err
}

// knownTarget is empty if the target depends on the cluster.
func (c *checkRun) knownTarget() string {
	if c.wantsNext() {
		return ""
	}
	return cmp.Or(c.target, cmp.Or(c.given, &v1alpha1.UpgradeReadiness{}).Spec.TargetVersion)
}
