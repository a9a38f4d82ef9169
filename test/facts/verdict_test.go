package facts_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/cli"
	"upgradereadiness.dev/operator/test/stage"
	"upgradereadiness.dev/operator/test/testcluster"
	"upgradereadiness.dev/operator/test/toolbox"
)

// world is a control plane with the operator.
type world struct {
	*WithT
	t       *testing.T
	cluster *testcluster.Cluster
}

func (w world) in(t *testing.T) world {
	w.t, w.WithT = t, NewWithT(t)
	w.EnforceDefaultTimeoutsWhenUsingContexts()
	w.SetDefaultEventuallyTimeout(time.Minute)
	w.SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	return w
}

func (w world) gate(name, target string) stage.Gate {
	gate, err := stage.NewGate(w.t.Context(), w.cluster, name, target)
	w.Expect(err).NotTo(HaveOccurred())
	return gate
}

// pluginAlarms reads the cluster afresh, the API server's metric included.
func (w world) pluginAlarms(target string) []string {
	var out, errOut bytes.Buffer
	cli.Run(w.t.Context(), []string{"check", "--kubeconfig", w.cluster.Kubeconfig, "--target", target, "-o", "json"},
		cli.Streams{Out: &out, ErrOut: &errOut})
	var result v1alpha1.UpgradeReadiness
	w.Expect(json.Unmarshal(out.Bytes(), &result)).To(Succeed(), errOut.String())
	return stage.Alarms(result.Status)
}

func TestVerdictsOnARealControlPlane(t *testing.T) {
	forEachRelease(t, func(t *testing.T, r release) {
		w := world{cluster: start(t, testcluster.Options{Version: r.version, Workloads: true})}.in(t)
		operator, err := stage.StartOperator(t.Context(), w.cluster)
		w.Expect(err).NotTo(HaveOccurred())
		healthy := t.Run("a healthy one raises no alarm", func(t *testing.T) { testHealthy(w.in(t), r) })
		if healthy && r.version == toolbox.DefaultVersion {
			t.Run("VersionSkew", func(t *testing.T) { testVersionSkew(w.in(t)) })
			t.Run("APIs", func(t *testing.T) { testAPIs(w.in(t)) })
			t.Run("Addons", func(t *testing.T) { testAddons(w.in(t)) })
			t.Run("Admission", func(t *testing.T) { testAdmission(w.in(t)) })
			t.Run("broken discovery", func(t *testing.T) { testBrokenDiscovery(w.in(t), operator) })
		}
	})
}

func testHealthy(w world, r release) {
	ctx, next := w.t.Context(), (r.minor + 1).String()
	gate := w.gate("next", next)
	w.Eventually(gate.Alarms).WithContext(ctx).Should(BeEmpty(), "with no nodes")

	for i := range 3 {
		w.Expect(w.cluster.AddNode(ctx, fmt.Sprint("node-", i))).To(Succeed())
	}
	w.Eventually(gate.Status).WithContext(ctx).Should(And(HaveField("Summary.Nodes", int32(3)), WithTransform(stage.Alarms, BeEmpty())))
	// By now the operator has read every kind. Had it or the control plane called a removed API, the metric would say so.
	w.Expect(w.pluginAlarms(next)).To(BeEmpty())
}

// finding waits for an alarm to be the gate's only one of its check, and returns it.
func (w world) finding(gate stage.Gate, check v1alpha1.CheckName, alarm string) v1alpha1.Finding {
	var own []v1alpha1.Finding
	w.Eventually(func() ([]string, error) {
		status, err := gate.Status(w.t.Context())
		status.Findings = slices.DeleteFunc(status.Findings, func(f v1alpha1.Finding) bool { return f.Check != check || f.Severity == v1alpha1.SeverityInfo })
		own = status.Findings
		return stage.Alarms(status), err
	}).Should(ConsistOf(alarm))
	return own[0]
}

func (w world) clears(gate stage.Gate, alarm string) {
	w.Eventually(gate.Alarms).WithContext(w.t.Context()).ShouldNot(ContainElement(alarm))
}

func (w world) apply(manifests string) {
	w.Expect(w.cluster.Apply(w.t.Context(), manifests)).To(Succeed())
}

// paste runs the commands of a remediation as they are written.
func (w world) paste(finding v1alpha1.Finding) {
	commands := stage.Commands(finding.Remediation)
	w.Expect(commands).NotTo(BeEmpty(), finding.Remediation)
	for _, command := range commands {
		w.Expect(stage.Paste(w.t.Context(), w.cluster, command)).To(Succeed())
	}
}
