package main

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"upgradereadiness.dev/operator/internal/cli"
	"upgradereadiness.dev/operator/internal/finding"
	"upgradereadiness.dev/operator/test/stage"
)

// fixes is the folder of the patches, as the demo prints it.
const fixes = "fixes"

func (s *sample) fixesDir() string { return filepath.Join(s.cluster.Dir, fixes) }

// plugin runs the kubectl plugin on the sample, and returns its exit code and its report.
func (s *sample) plugin(ctx context.Context, args ...string) (int, string, error) {
	var words []string
	for _, arg := range args {
		if arg == fixes {
			arg = s.fixesDir()
		}
		words = append(words, arg)
	}
	var out, errOut strings.Builder
	exit := cli.Run(ctx, append(words, "--kubeconfig", s.cluster.Kubeconfig, "--readiness", "-"), cli.Streams{In: strings.NewReader(readiness), Out: &out, ErrOut: &errOut})
	if exit == cli.ExitFailed {
		return exit, "", fmt.Errorf("%s: %s", args[0], errOut.String())
	}
	return exit, out.String(), nil
}

// verdictLine matches a report's verdict and the line below it.
var verdictLine = regexp.MustCompile(`(?m)^(READY|BLOCKED|UNKNOWN): .*\n.*\n`)

// show prints a command of the plugin with the opening of its report, up to the verdict.
func (s *sample) show(ctx context.Context, out *screen, args ...string) error {
	_, report, err := s.plugin(ctx, args...)
	if err != nil {
		return err
	}
	if at := verdictLine.FindStringIndex(report); at != nil {
		report = report[:at[1]]
	}
	if first, rest, found := strings.Cut(report, "\n\n"); found && strings.HasPrefix(first, "FIX:") {
		report = strings.Join(strings.Fields(strings.ReplaceAll(first, s.fixesDir(), fixes)), " ") + "\n\n" + rest
	}
	out.command("kubectl upgrade-readiness " + strings.Join(args, " ") + " --readiness next.yaml")
	fmt.Fprint(out, report)
	return nil
}

// awaitWhatIf waits until what was done by hand has reached the cluster.
func (s *sample) awaitWhatIf(ctx context.Context) error {
	return s.await(ctx, func(ctx context.Context) error {
		exit, report, err := s.plugin(ctx, "check", "--with", fixes)
		if err == nil && exit != cli.ExitReady {
			return fmt.Errorf("the what-if is not ready:\n%s", report)
		}
		return err
	})
}

func (s *sample) apply(ctx context.Context, out *screen) error {
	out.command(fixes + "/apply.sh")
	return stage.Paste(ctx, s.cluster, finding.Operand(filepath.Join(s.fixesDir(), "apply.sh")).String())
}
