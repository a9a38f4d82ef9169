package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

func (p *plugin) addConnectionFlags(root *cobra.Command) {
	p.kube.addFlags(root.PersistentFlags())
	completeFlag(root, "context", p.completeContexts)
}

func (p *plugin) completeContexts(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	config, _ := p.kube.loader().RawConfig() // Without a kubeconfig there is nothing to offer.
	return slices.Sorted(maps.Keys(config.Contexts)), cobra.ShellCompDirectiveNoFileComp
}

// connect returns the way to the cluster, and what reports call it.
func (p *plugin) connect() (config *rest.Config, name string, err error) {
	loader := p.kube.loader()
	config, err = loader.ClientConfig()
	if err != nil {
		return nil, "", fmt.Errorf("reading the kubeconfig: %w", err)
	}
	raw, err := loader.RawConfig()
	if err != nil {
		return nil, "", fmt.Errorf("reading the kubeconfig: %w", err)
	}
	context := cmp.Or(p.kube.CurrentContext, raw.CurrentContext)
	// With nothing to go by, client-go tries a port on this machine that no API server has served for years.
	if context == "" && p.kube.ClusterInfo.Server == "" && p.kube.Context.Cluster == "" && config.Host == clientcmd.ClusterDefaults.Server {
		return nil, "", errors.New("no cluster is configured: set KUBECONFIG, pass --kubeconfig or --context, or check a dump with -f")
	}
	config.WarningHandler, config.UserAgent = rest.NoWarnings{}, "kubectl-upgrade_readiness/"+buildVersion()
	if p.unattended && config.ExecProvider != nil {
		config.ExecProvider.StdinUnavailable, config.ExecProvider.StdinUnavailableMessage = true, "several clusters are read at once; log in first"
	}
	if context == "" || p.kube.ClusterInfo.Server != "" || p.kube.Context.Cluster != "" {
		return config, "The cluster at " + config.Host, nil
	}
	return config, "Context " + context, nil
}
