package pools_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/analysis/nodepool/pooltest"
	"upgradereadiness.dev/operator/internal/cli"
	"upgradereadiness.dev/operator/internal/collect/eks/ekstest"
	"upgradereadiness.dev/operator/test/testcluster"
)

func workers(update ekstest.UpdateConfig) ekstest.Group {
	return ekstest.Group{Name: "workers", Status: "ACTIVE", AMIType: "AL2023_x86_64_STANDARD", UpdateConfig: update}
}

func plugin(ctx context.Context, wantExit int, args ...string) []byte {
	GinkgoHelper()
	var out, errs bytes.Buffer
	exit := cli.Run(ctx, append(args, "--kubeconfig", cluster.Kubeconfig), cli.Streams{In: &bytes.Buffer{}, Out: &out, ErrOut: &errs})
	Expect(exit).To(Equal(wantExit), "%s\n%s", &errs, &out)
	return out.Bytes()
}

func pluginVerdict(ctx context.Context, wantExit int, args ...string) []string {
	GinkgoHelper()
	var readiness v1alpha1.UpgradeReadiness
	Expect(json.Unmarshal(plugin(ctx, wantExit, append([]string{"check", "--target", "1.31", "-o", "json"}, args...)...), &readiness)).To(Succeed())
	return lines(readiness.Status)
}

func file(content []byte) string {
	GinkgoHelper()
	path := filepath.Join(GinkgoT().TempDir(), "input.yaml")
	Expect(os.WriteFile(path, content, 0o600)).To(Succeed())
	return path
}

var _ = Describe("EKS", func() {
	BeforeEach(func(ctx context.Context) {
		markNodes(ctx, testcluster.WithLabel(pooltest.EKS, "workers"))
		aws.Put(workers(ekstest.UpdateConfig{MaxUnavailable: 1}))
		DeferCleanup(func() {
			aws.Break(ekstest.List, nil)
			aws.Break(ekstest.Describe, nil)
		})
	})

	It("is assumed without spec.eks, and follows updateConfig with it", func(ctx context.Context) {
		calls := aws.Calls()
		expectVerdict(ctx, ready("Unknown"), pool("EKS workers: 1 of 4, Surge, 900s, assumed"), finding("Unknown PoolSettingsMatter"))
		Expect(aws.Calls()).To(Equal(calls))

		judgeBy(ctx, "eks: {clusterName: prod}")
		expectVerdict(ctx, ready("True"), pool("EKS workers: 1 of 4, Surge, 900s"), Not(finding("PoolSettingsAssumed")))
		aws.Put(workers(ekstest.UpdateConfig{MaxUnavailablePercentage: 50, UpdateStrategy: "MINIMAL"}))
		expectVerdict(ctx, ready("False"), pool("EKS workers: 2 of 4, Recreate, 900s"), finding(dnsDown))
		aws.Put(workers(ekstest.UpdateConfig{MaxUnavailable: 1}))
		expectVerdict(ctx, ready("True"))
	})

	It("is Unknown while AWS is slow, denies, or knows no such cluster, and holds no other check up", func(ctx context.Context) {
		unknown := SatisfyAll(ready("Unknown"), condition("NodePoolsReady", "Unknown"), condition("DrainReady", "Unknown"), condition("VolumesReady", "True"))
		aws.Break(ekstest.List, ekstest.Hang)
		judgeBy(ctx, "eks: {clusterName: prod}")
		expectVerdict(ctx, ready("Unknown"), condition("Reconciling", "True"), condition("VolumesReady", "True"))

		aws.Break(ekstest.List, nil)
		judgeBy(ctx, "eks: {clusterName: staging}")
		expectVerdict(ctx, unknown, finding("found no cluster staging"))

		aws.Break(ekstest.Describe, ekstest.Refuse(403, "AccessDeniedException"))
		judgeBy(ctx, "eks: {clusterName: prod}")
		expectVerdict(ctx, unknown, finding("AWS denied eks:DescribeNodegroup"))

		aws.Break(ekstest.Describe, nil)
		expectVerdict(ctx, ready("True"))
	})

	It("lets the plugin try an eksctl ClusterConfig on the live cluster", func(ctx context.Context) {
		config := func(maxUnavailable int) string {
			return file(fmt.Appendf(nil, "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata:\n  name: prod\n  version: 1.30\n"+
				"managedNodeGroups:\n- name: workers\n  maxSize: 4\n  updateConfig:\n    maxUnavailable: %d\n", maxUnavailable))
		}
		Expect(pluginVerdict(ctx, 0, "-f", config(1))).To(pool("Eksctl workers: 1 of 4, Surge, 900s"))
		Expect(pluginVerdict(ctx, 2, "-f", config(3))).To(SatisfyAll(pool("Eksctl workers: 3 of 4, Surge, 900s"), finding(dnsDown)))
	})

	It("is kept in a saved snapshot", func(ctx context.Context) {
		aws.Put(workers(ekstest.UpdateConfig{MaxUnavailable: 2}))
		saved := file(plugin(ctx, 0, "snapshot", "--eks-cluster", ekstest.Cluster))
		calls := aws.Calls()
		Expect(pluginVerdict(ctx, 2, "-f", saved)).To(SatisfyAll(pool("EKS workers: 2 of 4, Surge, 900s"), finding(dnsDown)))
		Expect(aws.Calls()).To(Equal(calls))
	})
})
