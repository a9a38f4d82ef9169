// Package scenarios runs small clusters with known answers through the plugin.
package scenarios

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	apimeta "k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/cli"
)

// expectation is an expected.yaml. The README describes it.
type expectation struct {
	About          string   `json:"about"`
	CurrentVersion string   `json:"currentVersion"`
	Input          string   `json:"input"`
	Flags          []string `json:"flags"`

	Conditions        map[string]metav1.ConditionStatus `json:"conditions"`
	NotReady          bool                              `json:"notReady"`
	OrRefused         bool                              `json:"orRefused"`
	Roll              string                            `json:"roll"`
	Findings          []string                          `json:"findings"`
	Quiet             []string                          `json:"quiet"`
	Mentions          []string                          `json:"mentions"`
	Says              []string                          `json:"says"`
	NeverSays         []string                          `json:"neverSays"`
	LargestSafeAtMost map[string]int32                  `json:"largestSafeAtMost"`

	// These record the real roll, for the reader.
	Measured      json.RawMessage `json:"measured"`
	DrainSaid     json.RawMessage `json:"drainSaid"`
	ClusterSaid   json.RawMessage `json:"clusterSaid"`
	ReadyPodsLost json.RawMessage `json:"readyPodsLost"`
}

func TestScenarios(t *testing.T) {
	folders, err := filepath.Glob("testdata/*/*")
	if err != nil || len(folders) == 0 {
		t.Fatalf("no scenarios: %v", err)
	}
	for _, folder := range folders {
		t.Run(strings.TrimPrefix(folder, "testdata/"), func(t *testing.T) {
			t.Chdir(folder)
			text, err := os.ReadFile("expected.yaml")
			if err != nil {
				t.Fatal(err)
			}
			var want expectation
			if err := yaml.UnmarshalStrict(text, &want); err != nil {
				t.Fatal(err)
			}
			status := check(t, &want)
			if status == nil {
				return
			}
			compareVerdict(t, &want, status)
			compareFindings(t, &want, status)
			comparePools(t, &want, status)
			if t.Failed() || testing.Verbose() {
				for _, finding := range status.Findings {
					t.Logf("%s %s %s: %s\n%s", finding.Severity, finding.Code, finding.Object, finding.Message, finding.Remediation)
				}
			}
		})
	}
}

// check returns nil if the plugin refused input that it may refuse.
func check(t *testing.T, want *expectation) *v1alpha1.UpgradeReadinessStatus {
	t.Helper()
	var stdout, stderr bytes.Buffer
	exitCode := cli.Run(t.Context(), append([]string{
		"check", "-f", cmp.Or(want.Input, "cluster.yaml"), "--readiness", "readiness.yaml",
		"--current-version", want.CurrentVersion, "--assume-complete", "-o", "json",
	}, want.Flags...), cli.Streams{In: &bytes.Buffer{}, Out: &stdout, ErrOut: &stderr})
	if exitCode == 1 && want.OrRefused {
		return nil
	}
	var resource v1alpha1.UpgradeReadiness
	if err := json.Unmarshal(stdout.Bytes(), &resource); err != nil {
		t.Fatalf("%v: %s", err, &stderr)
	}
	exitCodes := map[metav1.ConditionStatus]int{metav1.ConditionTrue: 0, metav1.ConditionFalse: 2, metav1.ConditionUnknown: 3}
	if ready := apimeta.FindStatusCondition(resource.Status.Conditions, v1alpha1.ConditionReady); exitCode != exitCodes[ready.Status] {
		t.Errorf("exit code %d with Ready=%s", exitCode, ready.Status)
	}
	return &resource.Status
}

func compareVerdict(t *testing.T, want *expectation, status *v1alpha1.UpgradeReadinessStatus) {
	t.Helper()
	for conditionType, wantStatus := range want.Conditions {
		if !apimeta.IsStatusConditionPresentAndEqual(status.Conditions, conditionType, wantStatus) {
			t.Errorf("want %s=%s, got %+v", conditionType, wantStatus, apimeta.FindStatusCondition(status.Conditions, conditionType))
		}
	}
	if want.NotReady && apimeta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionReady) {
		t.Error("Ready is True")
	}
	whole, err := json.MarshalIndent(status, "", "")
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range want.Says {
		if !bytes.Contains(whole, []byte(text)) {
			t.Errorf("the status does not say %s", text)
		}
	}
	for _, text := range want.NeverSays {
		if bytes.Contains(whole, []byte(text)) {
			t.Errorf("the status says %s", text)
		}
	}
}

func compareFindings(t *testing.T, want *expectation, status *v1alpha1.UpgradeReadinessStatus) {
	t.Helper()
	var got []string
	var aboveInfo strings.Builder
	for _, finding := range status.Findings {
		object := finding.Object.Kind + "/" + finding.Object.Name
		if got = append(got, string(finding.Severity)+" "+object); finding.Severity != v1alpha1.SeverityInfo {
			aboveInfo.WriteString(object + " " + finding.Message + "\n")
		}
	}
	for _, finding := range want.Findings {
		if !slices.Contains(got, finding) {
			t.Errorf("no finding %s", finding)
		}
	}
	for _, object := range want.Quiet {
		if slices.Contains(got, "Blocker "+object) || slices.Contains(got, "Warning "+object) {
			t.Errorf("%s is not quiet", object)
		}
	}
	for _, text := range want.Mentions {
		if !strings.Contains(aboveInfo.String(), text) {
			t.Errorf("no finding above Info mentions %s", text)
		}
	}
}

func comparePools(t *testing.T, want *expectation, status *v1alpha1.UpgradeReadinessStatus) {
	t.Helper()
	rehearsals := map[string]v1alpha1.Rehearsal{}
	for _, pool := range status.NodePools {
		rehearsals[pool.Name] = ptr.Deref(pool.Rehearsal, v1alpha1.Rehearsal{})
	}
	if result := rehearsals["workers"].Result; want.Roll != "" && !strings.EqualFold(string(result), want.Roll) {
		t.Errorf("the rehearsal of workers says %q, and the real roll %s", result, want.Roll)
	}
	for pool, most := range want.LargestSafeAtMost {
		if rehearsals[pool].Result == "" {
			t.Errorf("pool %s was not rehearsed", pool)
		}
		if safe := rehearsals[pool].LargestSafe; safe != nil && safe.UpdateConfig.MaxUnavailable > most {
			t.Errorf("%d nodes at once are advised for %s, want at most %d", safe.UpdateConfig.MaxUnavailable, pool, most)
		}
	}
}
