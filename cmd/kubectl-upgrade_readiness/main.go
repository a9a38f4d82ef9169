// Command kubectl-upgrade_readiness is the kubectl plugin: the operator's verdict with nothing installed.
package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // For kubeconfigs with that auth-provider.

	"upgradereadiness.dev/operator/internal/cli"
	"upgradereadiness.dev/operator/internal/cli/crash"
	"upgradereadiness.dev/operator/internal/memory"
)

func main() {
	crash.AbortOnFatalError()
	memory.Tune()
	args := os.Args[1:]
	// kubectl completes a plugin's arguments by running a program of this name, which can be a link to this one.
	if strings.HasPrefix(filepath.Base(os.Args[0]), "kubectl_complete-") {
		args = append([]string{cobra.ShellCompRequestCmd}, args...)
	}
	os.Exit(cli.Run(context.Background(), args, cli.Streams{In: os.Stdin, Out: os.Stdout, ErrOut: os.Stderr}))
}
