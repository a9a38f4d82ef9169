package upgrade_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"upgradereadiness.dev/operator/internal/cli"
	"upgradereadiness.dev/operator/internal/whatif/plan"
	"upgradereadiness.dev/operator/test/testcluster"
)

// planned has a PDB that stalls a drain, an add-on that 1.32 outgrows, and an object written through an API that 1.32 removes.
const planned = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: default}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: app, image: "example.test/web:1"}]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web, namespace: default}
spec: {maxUnavailable: 0, selector: {matchLabels: {app: web}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cert-manager, namespace: default}
spec:
  selector: {matchLabels: {app: cert-manager}}
  template:
    metadata: {labels: {app: cert-manager}}
    spec: {containers: [{name: app, image: "example.test/jetstack/cert-manager-controller:v1.14.5"}]}
---
` + priorityLevelThrough + `v1beta3`

const priorityLevelThrough = `kind: PriorityLevelConfiguration
metadata: {name: batch}
spec: {type: Limited, limited: {limitResponse: {type: Reject}}}
apiVersion: flowcontrol.apiserver.k8s.io/`

const plannedSpec = `{apiVersion: upgradereadiness.dev/v1alpha1, kind: UpgradeReadiness, metadata: {name: far}, spec: {targetVersion: "1.33", nodePools: [
  {name: old, nodeSelector: {matchLabels: {pool: old}}}, {name: new, nodeSelector: {matchLabels: {pool: new}}}]}}`

// follower does what a plan says, and runs its commands as they are printed.
type follower struct {
	*WithT
	t       *testing.T
	cluster *testcluster.Cluster
}

func TestAPlanAcrossThreeMinorsEndsReady(t *testing.T) {
	if !*enabled {
		t.Skip("run make test-upgrade")
	}
	f := follower{WithT: NewWithT(t), t: t}
	f.start()
	exit, made := f.plan()
	f.Expect(exit).To(Equal(cli.ExitBlocked))
	_, text := f.plugin("plan", "--readiness=far.yaml")
	t.Log("\n" + text)

	var done []string
	for _, hop := range made.Hops {
		for _, step := range hop.Steps {
			f.follow(step)
			done = append(done, strings.TrimSpace(fmt.Sprint(hop.To, " ", step.Action, " ", step.Object.Name)))
		}
		if hop.To == "1.32" {
			exit, rest := f.plan()
			f.Expect(exit).To(Equal(cli.ExitReady))
			f.Expect(rest.Hops).To(HaveExactElements(HaveField("Steps", HaveLen(len(made.Hops[2].Steps)))), "the rest of the plan must still hold")
		}
	}
	f.Expect(done).To(HaveExactElements(
		"1.31 UpgradeControlPlane", "1.31 Verify",
		"1.32 Fix web", "1.32 Fix batch", "1.32 UpgradeAddon cert-manager", "1.32 UpgradeControlPlane", "1.32 RollPool old", "1.32 Verify",
		"1.33 UpgradeControlPlane", "1.33 RollPool old", "1.33 RollPool new", "1.33 Verify"))

	exit, text = f.plugin("check", "--readiness=far.yaml")
	f.Expect(exit).To(Equal(cli.ExitReady), text)
	f.Expect(text).To(ContainSubstring("from v1.33."))
	exit, made = f.plan()
	f.Expect(exit).To(Equal(cli.ExitReady))
	f.Expect(made.Hops).To(BeEmpty())
}

func (f *follower) start() {
	ctx := f.t.Context()
	var err error
	f.cluster, err = testcluster.Start(ctx, testcluster.Options{Version: "1.30", Workloads: true})
	f.Expect(err).NotTo(HaveOccurred())
	f.t.Cleanup(func() { f.Expect(f.cluster.Stop()).To(Succeed()) })
	for i := range 2 {
		f.Expect(f.cluster.AddNode(ctx, fmt.Sprint("old-", i), testcluster.WithLabel("pool", "old"), testcluster.WithKubelet("v1.29.4"))).To(Succeed())
	}
	f.Expect(f.cluster.Apply(ctx, planned)).To(Succeed())
	f.kubectl("wait", "--for=jsonpath={.status.currentHealthy}=2", "pdb/web", "--timeout=2m")
	f.kubectl("rollout", "status", "deployment/cert-manager", "--timeout=2m")
	for i := range 2 {
		f.Expect(f.cluster.AddNode(ctx, fmt.Sprint("new-", i), testcluster.WithLabel("pool", "new"))).To(Succeed())
	}
	f.t.Setenv("KUBECONFIG", f.cluster.Kubeconfig)
	f.t.Setenv("COLUMNS", "")
}

func (f *follower) kubectl(args ...string) string {
	f.t.Helper()
	out, err := f.cluster.Kubectl(f.t.Context(), args...)
	f.Expect(err).NotTo(HaveOccurred())
	return out
}

// plugin runs in the cluster's folder, where the commands leave their files.
func (f *follower) plugin(args ...string) (exit int, out string) {
	back, err := os.Getwd()
	f.Expect(err).NotTo(HaveOccurred())
	f.t.Chdir(f.cluster.Dir)
	defer f.t.Chdir(back)
	f.Expect(os.WriteFile("far.yaml", []byte(plannedSpec), 0o600)).To(Succeed())
	var stdout, stderr strings.Builder
	exit = cli.Run(f.t.Context(), args, cli.Streams{In: strings.NewReader(""), Out: &stdout, ErrOut: &stderr})
	f.Expect(exit).NotTo(Equal(cli.ExitFailed), stderr.String())
	return exit, stdout.String()
}

func (f *follower) plan() (exit int, made plan.Plan) {
	exit, out := f.plugin("plan", "--readiness=far.yaml", "-o=json")
	f.Expect(json.Unmarshal([]byte(out), &made)).To(Succeed())
	return exit, made
}

func (f *follower) follow(step plan.Step) {
	ctx := f.t.Context()
	for _, command := range step.Commands {
		args := strings.Fields(strings.TrimPrefix(command, "kubectl upgrade-readiness "))
		if step.Action == plan.Fix {
			// Its exit code is 2 until the steps after it are done too.
			f.plugin(args...)
			f.apply(args[2])
			continue
		}
		// The controllers may need a moment to see the last step.
		f.Eventually(func(g Gomega) {
			exit, out := f.plugin(args...)
			g.Expect(exit).To(Equal(cli.ExitReady), "%s\n%s", command, out)
		}, 2*time.Minute, time.Second).Should(Succeed())
	}
	switch step.Action {
	case plan.Fix:
		if step.Finding != nil {
			f.Expect(step.Finding.Code).To(Equal(stillWritten))
			f.Expect(f.cluster.Apply(ctx, priorityLevelThrough+"v1")).To(Succeed())
		}
	case plan.UpgradeAddon:
		f.kubectl("set", "image", "deployment/"+step.Object.Name, "app=example.test/jetstack/cert-manager-controller:v"+step.Version)
		f.kubectl("rollout", "status", "deployment/"+step.Object.Name, "--timeout=2m")
	case plan.UpgradeControlPlane:
		f.Expect(f.cluster.Upgrade(ctx, step.Version)).To(Succeed())
	case plan.RollPool:
		for node := range strings.FieldsSeq(f.kubectl("get", "nodes", "-l", "pool="+step.Pool, "-o=jsonpath={.items[*].metadata.name}")) {
			f.kubectl("drain", node, "--ignore-daemonsets", "--timeout=3m")
			f.Expect(f.cluster.ChangeNode(ctx, node, testcluster.WithKubelet("v"+f.cluster.Binaries.Version))).To(Succeed())
			f.kubectl("uncordon", node)
		}
	case plan.Verify:
	}
}

func (f *follower) apply(folder string) {
	script := exec.CommandContext(f.t.Context(), filepath.Join(f.cluster.Dir, folder, "apply.sh"))
	script.Env = append(os.Environ(), "PATH="+filepath.Dir(f.cluster.Binaries.Kubectl)+string(os.PathListSeparator)+os.Getenv("PATH"))
	out, err := script.CombinedOutput()
	f.Expect(err).NotTo(HaveOccurred(), string(out))
}
