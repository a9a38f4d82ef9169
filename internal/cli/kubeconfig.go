package cli

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"
	"k8s.io/client-go/tools/clientcmd"
)

// kubeconfig is kubectl's connection flags. cli-runtime has them too, but links kustomize, which adds tens of megabytes.
type kubeconfig struct {
	clientcmd.ConfigOverrides
	path string
}

func (k *kubeconfig) addFlags(flags *pflag.FlagSet) {
	names := clientcmd.RecommendedConfigOverrideFlags("")
	names.AuthOverrideFlags.Username, names.AuthOverrideFlags.Password = clientcmd.FlagInfo{}, clientcmd.FlagInfo{}
	names.ClusterOverrideFlags.APIServer.ShortName = "s"
	names.ContextOverrideFlags.Namespace.Description = "The namespace of objects in files that name none. A cluster is always read whole"
	names.Timeout.Description = "How long the API server may stay silent, such as 30s"
	clientcmd.BindOverrideFlags(&k.ConfigOverrides, flags, names)
	flags.StringVar(&k.path, clientcmd.RecommendedConfigPathFlag, "", "Path to the kubeconfig file")
	flags.Func("as-user-extra", "An extra of the user to impersonate, as `key=value`. It can be repeated", k.addUserExtra)
}

func (k *kubeconfig) addUserExtra(pair string) error {
	key, value, found := strings.Cut(pair, "=")
	if !found {
		return errors.New("it is not key=value")
	}
	if k.AuthInfo.ImpersonateUserExtra == nil {
		k.AuthInfo.ImpersonateUserExtra = map[string][]string{}
	}
	k.AuthInfo.ImpersonateUserExtra[key] = append(k.AuthInfo.ImpersonateUserExtra[key], value)
	return nil
}

func (k *kubeconfig) loader() clientcmd.ClientConfig {
	rules, overrides := clientcmd.NewDefaultClientConfigLoadingRules(), k.ConfigOverrides
	rules.ExplicitPath, rules.DefaultClientConfig, overrides.ClusterDefaults = k.path, &clientcmd.DefaultClientConfig, clientcmd.ClusterDefaults
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &overrides)
}
