package plugin

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/cli"
)

const (
	eksLabel     = "eks.amazonaws.com/nodegroup"
	eksctlConfig = `apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: prod, region: eu-west-1}
managedNodeGroups: [{name: workers, maxSize: 3, updateConfig: {maxUnavailable: 3}}]
`
	readiness = `{apiVersion: upgradereadiness.dev/v1alpha1, kind: UpgradeReadiness, metadata: {name: next}, spec: {targetVersion: "1.31"}}`
)

type outcome struct {
	Exit        int
	Out, ErrOut string
}

func run(t *testing.T, stdin string, args ...string) outcome {
	var out, errOut strings.Builder
	exit := cli.Run(t.Context(), args, cli.Streams{In: strings.NewReader(stdin), Out: &out, ErrOut: &errOut})
	return outcome{exit, out.String(), errOut.String()}
}

func (o outcome) status(t *testing.T) v1alpha1.UpgradeReadinessStatus {
	t.Helper()
	var resource v1alpha1.UpgradeReadiness
	NewWithT(t).Expect(json.Unmarshal([]byte(o.Out), &resource)).To(Succeed(), "%+v", o)
	return resource.Status
}

func file(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	NewWithT(t).Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	return path
}
