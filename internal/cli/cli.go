// Package cli is the kubectl plugin's command line.
package cli

import (
	"context"
	"fmt"
	"io"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"upgradereadiness.dev/operator/internal/finding/phrase"
	"upgradereadiness.dev/operator/internal/report"
)

// The exit codes.
const (
	ExitReady   = 0
	ExitFailed  = 1
	ExitBlocked = 2
	ExitUnknown = 3
)

// Streams are a run's standard input, output and error.
type Streams struct {
	In          io.Reader
	Out, ErrOut io.Writer
}

// plugin is what the commands of one run share.
type plugin struct {
	Streams
	kube     kubeconfig
	exit     int
	showInfo bool
	// unattended keeps credential plugins from asking questions.
	unattended bool
}

// Run runs the plugin with the arguments that follow its name, and returns the exit code.
func Run(ctx context.Context, args []string, streams Streams) (exit int) {
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintf(streams.ErrOut, "error: the plugin crashed, so there is no verdict: %s\n%s", phrase.Inert(fmt.Sprint(cause)), debug.Stack())
			exit = ExitFailed
		}
	}()
	p := &plugin{Streams: streams}
	root := p.rootCommand()
	// With nil, cobra would read the process's own arguments.
	root.SetArgs(append([]string{}, args...))
	if err := root.ExecuteContext(ctx); err != nil {
		// An error can quote a file or a server.
		fmt.Fprintln(p.ErrOut, "error:", strings.ReplaceAll(phrase.InertLines(strings.TrimSpace(strings.ReplaceAll(err.Error(), "\t", "  "))), "\n", "\n  "))
		return ExitFailed
	}
	return p.exit
}

func (p *plugin) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "kubectl-upgrade_readiness",
		Short:         "Say what would stall or break if this cluster were upgraded",
		Annotations:   map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl upgrade-readiness"},
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(p.In)
	root.SetOut(p.Out)
	root.SetErr(p.ErrOut)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	p.addConnectionFlags(root)
	root.AddCommand(p.checkCommand(), p.fixCommand(), p.planCommand(), p.snapshotCommand(), p.explainCommand(), p.waitCommand(), p.statusCommand(), p.canDrainCommand(), p.verifyCommand(), p.versionCommand())
	return root
}

// publish writes a report and sets the exit code by its verdict.
func (p *plugin) publish(r *report.Report, format report.Format) error {
	r.Version, r.Codes, r.ShowInfo = buildVersion(), allCodes(), p.showInfo
	p.exit = exitOf(report.Ready(&r.Readiness.Status))
	if err := r.Write(p.Out, format, screenOf(p.Out)); err != nil {
		return fmt.Errorf("writing the report: %w", err)
	}
	p.noteAside(format, r.Notes)
	return nil
}

// noteAside prints the notes to standard error if the format is JSON or YAML, which have no place for them.
func (p *plugin) noteAside(format report.Format, notes []string) {
	if format == report.JSON || format == report.YAML {
		for _, note := range notes {
			fmt.Fprintln(p.ErrOut, "note:", phrase.Inert(note))
		}
	}
}

func (p *plugin) addFormatFlag(cmd *cobra.Command, format *report.Format) {
	*format = report.Terminal
	cmd.Flags().VarP(format, "output", "o", "One of "+strings.Join(report.Formats(), ", "))
	cmd.Flags().BoolVar(&p.showInfo, "show-info", false, "List the findings that are only for information, which the text format otherwise counts")
	completeFlag(cmd, "output", cobra.FixedCompletions(report.Formats(), cobra.ShellCompDirectiveNoFileComp))
}

// noArguments refuses any argument, with a hint at where it belongs.
func noArguments(hint string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) > 0 {
			return fmt.Errorf("unexpected argument %q: %s", args[0], hint)
		}
		return nil
	}
}

func completeFlag(cmd *cobra.Command, flag string, complete cobra.CompletionFunc) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, complete))
}
