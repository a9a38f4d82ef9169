package cli

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/spf13/pflag"
	"k8s.io/client-go/rest"
)

func TestConnectionFlagsReachEveryClusterOfAFleet(t *testing.T) {
	g, path := NewWithT(t), filepath.Join(t.TempDir(), "config")
	g.Expect(os.WriteFile(path, []byte(`{current-context: a, contexts: [{name: a, context: {cluster: a}}, {name: b, context: {cluster: b}}],
  clusters: [{name: a, cluster: {server: "https://127.0.0.1:1"}}, {name: b, cluster: {server: "https://127.0.0.1:2"}}]}`), 0o600)).To(Succeed())
	c, flags := &checkRun{input: input{plugin: &plugin{}}}, pflag.NewFlagSet("", pflag.ContinueOnError)
	c.kube.addFlags(flags)
	g.Expect(flags.Parse([]string{
		"--kubeconfig", path, "--as=ana", "--as-user-extra=team=a", "--as-user-extra=team=b=c", "--request-timeout=7s", "--proxy-url=http://127.0.0.1:3",
	})).To(Succeed())
	for host, run := range map[string]*checkRun{"https://127.0.0.1:1": c, "https://127.0.0.1:2": c.forContext("b")} {
		config, _, err := run.connect()
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(config).To(And(HaveField("Host", host), HaveField("Timeout", 7*time.Second), HaveField("Proxy", Not(BeNil())),
			HaveField("Impersonate", rest.ImpersonationConfig{UserName: "ana", Extra: map[string][]string{"team": {"a", "b=c"}}})))
	}
	g.Expect(flags.Parse([]string{"--as-user-extra=team"})).To(MatchError(ContainSubstring("not key=value")))
}
