package cli

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/checks/checktest"
	"upgradereadiness.dev/operator/internal/collect/eks/ekstest"
	"upgradereadiness.dev/operator/internal/collect/live"
	"upgradereadiness.dev/operator/internal/report"
	"upgradereadiness.dev/operator/internal/snapshot"
)

func TestMain(m *testing.M) {
	// No test may fall back on the developer's cluster, or lay its output out for their terminal.
	for name, value := range map[string]string{"KUBECONFIG": os.DevNull, "KUBERNETES_SERVICE_HOST": "", "KUBERNETES_MASTER": "", "COLUMNS": "", "AWS_EC2_METADATA_DISABLED": "true"} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

type outcome struct {
	Exit        int
	Out, ErrOut string
}

func run(t *testing.T, stdin string, args ...string) outcome {
	var out, errOut strings.Builder
	exit := Run(t.Context(), args, Streams{In: strings.NewReader(stdin), Out: &out, ErrOut: &errOut})
	return outcome{exit, out.String(), errOut.String()}
}

func (o outcome) status(t *testing.T) v1alpha1.UpgradeReadinessStatus {
	t.Helper()
	var readiness v1alpha1.UpgradeReadiness
	if err := json.Unmarshal([]byte(o.Out), &readiness); err != nil {
		t.Fatalf("%v: %+v", err, o)
	}
	return readiness.Status
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func file(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	NewWithT(t).Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	return path
}

// jsonLines dumps a cluster, one object on each line, with what every cluster has in kube-system.
func jsonLines(t *testing.T, parts ...checktest.Part) string {
	t.Helper()
	var lines []byte
	for _, part := range append(parts, checktest.YAML("{apiVersion: v1, kind: ConfigMap, metadata: {name: kube-root-ca.crt, namespace: kube-system}}")) {
		for _, object := range part.Objects() {
			_, text := checktest.Encode(t, object)
			lines = append(append(lines, text...), '\n')
		}
	}
	return string(lines)
}

func shop(t *testing.T, maxUnavailable string) string {
	t.Helper()
	return jsonLines(t, checktest.Nodes(3), checktest.Deployment("web", "n0", "n1"), checktest.Budget("web").MaxUnavailable(maxUnavailable))
}

func checkDump(t *testing.T, dump string, more ...string) outcome {
	return run(t, dump, append([]string{"check", "--target=1.31", "--current-version=v1.30.3", "--assume-complete", "-f", "-"}, more...)...)
}

func readinessOf(spec string) string {
	return "apiVersion: upgradereadiness.dev/v1alpha1\nkind: UpgradeReadiness\nmetadata: {name: next}\nspec:\n  " + spec + "\n"
}

func TestTheExitCodeIsTheVerdictInEveryFormat(t *testing.T) {
	g := NewWithT(t)
	for _, format := range report.Formats() {
		g.Expect(checkDump(t, shop(t, "1"), "-o", format)).To(HaveField("Exit", ExitReady), format)
		g.Expect(checkDump(t, shop(t, "0"), "-o", format)).To(And(HaveField("Exit", ExitBlocked), HaveField("Out", ContainSubstring("BudgetNeverAllowsEviction"))), format)
		g.Expect(run(t, shop(t, "1"), "check", "--target=1.31", "-f", "-", "-o", format)).To(And(HaveField("Exit", ExitUnknown), HaveField("Out", ContainSubstring("kubectl get "))), format)
	}
}

func TestEveryFormOfADumpGivesTheSameStatus(t *testing.T) {
	lines := shop(t, "0")
	list := `{"apiVersion":"v1","items":[` + strings.ReplaceAll(strings.TrimSpace(lines), "\n", ",") + `],"kind":"List"}`
	yamlList := string(must(yaml.JSONToYAML([]byte(list))))
	var documents, zipped bytes.Buffer
	for line := range strings.Lines(lines) {
		documents.WriteString("---\n# empty\n---\n" + string(must(yaml.JSONToYAML([]byte(line)))))
	}
	zipper := gzip.NewWriter(&zipped)
	must(zipper.Write([]byte(list)))
	NewWithT(t).Expect(zipper.Close()).To(Succeed())
	powerShell := must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(yamlList, "\n", "\r\n")))

	want := checkDump(t, lines+jsonLines(t, checktest.YAML("{apiVersion: v1, kind: Namespace, metadata: {name: shop, creationTimestamp: '2026-06-01T12:00:00Z'}}")), "-o=json").status(t)
	for _, dump := range []string{list, yamlList, documents.String(), zipped.String(), powerShell} {
		clock := file(t, "clock.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: shop, creationTimestamp: '2026-06-01T12:00:00Z'}}")
		NewWithT(t).Expect(checkDump(t, dump, "-f", clock, "-o=json").status(t)).To(Equal(want))
	}
}

func TestAFixCanBeTriedOnADump(t *testing.T) {
	fix := file(t, "fix.yaml", "apiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata: {name: web}\nspec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}\n")
	NewWithT(t).Expect(checkDump(t, shop(t, "0"), "-f", fix, "-n", "shop").Exit).To(Equal(ExitReady))
	NewWithT(t).Expect(checkDump(t, shop(t, "0"), "-f", fix).Exit).To(Equal(ExitBlocked))
}

func TestRenderedManifestsGetTheirFindingsAndOneLineForWhatIsMissing(t *testing.T) {
	const chart = `# Source: shop/templates/db.yaml
apiVersion: apps/v1
kind: Deployment
metadata: {name: db}
spec:
  template:
    spec:
      containers: [{name: main, image: db}]
      volumes: [{name: data, rbd: {image: data, monitors: [ceph]}}]
`
	got := run(t, chart, "check", "--target=1.31", "--current-version=1.30", "-f", "-")
	g := NewWithT(t)
	g.Expect(got.Exit).To(Equal(ExitBlocked))
	g.Expect(got.Out).To(And(ContainSubstring("Deployment default/db"), MatchRegexp(`kubectl get \S*nodes,\S*poddisruptionbudgets.policy,\S* -A -o yaml --show-managed-fields\n`)))
	g.Expect(regexp.MustCompile(`(?m)^  KindNotRead`).FindAllString(got.Out, -1)).To(HaveLen(1))
}

func TestAnUpgradeReadinessAmongTheFilesIsTheSpecUnlessTheFlagsNameOne(t *testing.T) {
	g := NewWithT(t)
	waived := readinessOf(`{targetVersion: "1.31", waivers: [{code: BudgetNeverAllowsEviction, reason: known}], checks: [{name: Drain, mode: Audit}]}`)
	dump := shop(t, "0") + "---\n" + waived
	g.Expect(run(t, dump, "check", "-f", "-", "--assume-complete")).To(And(HaveField("Exit", ExitReady), HaveField("Out", ContainSubstring("Waived: known"))))
	g.Expect(checkDump(t, dump)).To(And(HaveField("Exit", ExitBlocked), HaveField("Out", ContainSubstring("were not used"))))
	g.Expect(run(t, dump+"---\n"+waived, "check", "-f", "-").ErrOut).To(ContainSubstring("more than one UpgradeReadiness"))
}

func TestTheTargetFlagOverridesTheFilesAndKeepsItsSettings(t *testing.T) {
	for spec, note := range map[string]string{`{failOn: Warning}`: "", `{failOn: Warning, targetVersion: "1.33"}`: "took the place"} {
		got := checkDump(t, shop(t, "1"), "--readiness", file(t, "readiness.yaml", readinessOf(spec)), "-o=yaml")
		NewWithT(t).Expect(got.Out).To(ContainSubstring("spec:\n  failOn: Warning\n  targetVersion: \"1.31\"\n"))
		NewWithT(t).Expect(got.ErrOut).To(ContainSubstring(note))
	}
}

func TestTheEKSFlagsAndAnEksctlFileSetTheParallelism(t *testing.T) {
	g := NewWithT(t)
	server := ekstest.Start(t, ekstest.Group{Name: "workers", Status: "ACTIVE", UpdateConfig: ekstest.UpdateConfig{MaxUnavailable: 2}})
	dump := jsonLines(t, checktest.Node("a").Label(eksLabel, "workers"), checktest.Node("b").Label(eksLabel, "workers"), checktest.Node("c").Label(eksLabel, "workers"))
	pools := func(more ...string) []v1alpha1.NodePoolStatus {
		return checkDump(t, dump, append(more, "-o=json")...).status(t).NodePools
	}
	g.Expect(pools()).To(ConsistOf(And(HaveField("Assumed", true), HaveField("Parallelism", int32(1)))))
	g.Expect(server.Calls()).To(BeZero())
	g.Expect(pools("--eks-cluster", ekstest.Cluster, "--eks-region", ekstest.Region)).To(ConsistOf(And(HaveField("Assumed", false), HaveField("Parallelism", int32(2)))))
	g.Expect(pools("--eks-cluster", ekstest.Cluster, "-f", file(t, "eksctl.yaml", eksctlConfig))).To(ConsistOf(HaveField("Parallelism", int32(3))))
	g.Expect(checkDump(t, dump, "--eks-cluster", "other").Exit).To(Equal(ExitUnknown))
}

const (
	eksLabel     = "eks.amazonaws.com/nodegroup"
	eksctlConfig = `apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: prod, region: eu-west-1}
managedNodeGroups: [{name: workers, maxSize: 3, updateConfig: {maxUnavailable: 3}}]
`
)

func TestBadInputExitsWithOneAndNamesTheCause(t *testing.T) {
	dump := file(t, "dump.jsonl", shop(t, "1"))
	spec := "check --readiness - -f " + dump
	for _, c := range []struct{ args, stdin, want string }{
		{"check", "", "say what to upgrade to"},
		{"check -f " + dump, "", "say what to upgrade to"},
		{"check -f a.yaml b.yaml", "", "each file needs its own -f"},
		{"check --target latest", "", `--target: "latest" is not a Kubernetes version`},
		{"check --target 1.3", "", `--target: "1.3" is not`},
		{"check --target 1.31 --assume-complete", "", "need -f"},
		{"check --target 1.31 -f - --current-version new", "", "--current-version: "},
		{"check --target 1.31 -o xml", "", "choose one of text, json"},
		{"check --target 1.31 --eks-region eu-west-1", "", "needs --eks-cluster"},
		{"check --target 1.31 --eks-cluster arn:aws:eks", "", "not its ARN"},
		{"check --target 1.31 --scan-kubelet-metrics -f " + dump, "", "needs the live cluster"},
		{"check --target 1.31 -f missing.yaml", "", "missing.yaml: no such file"},
		{"check --target 1.31 -f - -f -", shop(t, "1"), "only once"},
		{"check --target 1.31 -f -", "", "standard input: the file is empty"},
		{"check --target 1.31 -f -", "NAME   READY\nweb    1/1\n", "standard input: line 1: this is a table"},
		{"check --target 1.31 -f -", "error: \x1b[2J", `not a dump: error: \x1b[2J`},
		{"check -f -", readinessOf(`targetVersion: "1.31"`), "pass it with --readiness"},
		{"check --target 1.31", "", "no cluster is configured"},
		{"check --target 1.31 --context nope", "", `"nope" does not exist`},
		{"wait next", "", "no cluster is configured"},
		{"chekc", "", "check"},
		{"explain BudgetNeverAllowEviction", "", "Close to it: BudgetNeverAllowsEviction"},
		{spec, "# next\n" + readinessOf("targetVersion: 1.30"), `standard input: line 2: the UpgradeReadiness is invalid: spec.targetVersion: must be a string: put it in quotes`},
		{spec, readinessOf(`{targetVersion: "1.31", nodePools: [{name: a, stratgy: Surge}]}`), `unknown field "spec.nodePools[0].stratgy"`},
		{spec, readinessOf(`targetVersion: "1.31"`) + "waivers: []\n", `unknown field "waivers"`},
		{spec, readinessOf(`{targetVersion: "1.31", failOn: Warning, failOn: Blocker}`), `duplicate field "spec.failOn"`},
		{spec, readinessOf(`{targetVersion: "1.31", nodePools: [{name: a, updateConfig: {maxUnavailable: 1, maxUnavailablePercentage: 5}}]}`), "not both"},
		{spec, strings.Replace(readinessOf(`targetVersion: "1.31"`), "Readiness", "Readyness", 1), "line 1: the kind is UpgradeReadyness"},
	} {
		NewWithT(t).Expect(run(t, c.stdin, strings.Fields(c.args)...)).To(And(
			HaveField("Exit", ExitFailed), HaveField("Out", ""), HaveField("ErrOut", And(HavePrefix("error: "), ContainSubstring(c.want)))), c.args)
	}
}

func TestEveryCodeIsExplained(t *testing.T) {
	g := NewWithT(t)
	list, reference := run(t, "", "explain").Out, run(t, "", "explain", "--markdown").Out
	for _, code := range allCodes() {
		g.Expect([]string{code.Meaning, code.Why, code.Fix}).NotTo(ContainElement(""), code.Name)
		g.Expect(list).To(ContainSubstring("  " + code.Name + " ("))
		g.Expect(strings.Count(reference, "\n### "+code.Name+"\n")).To(Equal(1), code.Name)
		text := run(t, "", "explain", strings.ToLower(code.Name)).Out
		g.Expect(text).To(MatchRegexp(`(?s)^` + code.Name + `.*WHAT IT MEANS.*WHY IT MATTERS.*HOW TO FIX IT.*HOW TO WAIVE IT`))
	}

	// The waiver that it prints is one that works.
	text := run(t, "", "explain", "BudgetNeverAllowsEviction").Out
	waiver := regexp.MustCompile(`(?s)  waivers:.*`).FindString(strings.Replace(text, "scratch-*", "w*", 1))
	readiness := file(t, "readiness.yaml", readinessOf(`targetVersion: "1.31"`)+waiver)
	g.Expect(run(t, shop(t, "0"), "check", "--readiness", readiness, "-f", "-", "-o=json").status(t).Summary.Waived).To(BeNumerically("==", 1))
}

func TestCompletionAndVersion(t *testing.T) {
	g := NewWithT(t)
	g.Expect(run(t, "", "__complete", "explain", "KindN").Out).To(HavePrefix("KindNotRead\n"))
	g.Expect(run(t, "", "__complete", "check", "-o", "").Out).To(ContainSubstring("sarif\n"))
	g.Expect(run(t, "", "__complete", "check", "--target", "").Out).To(ContainSubstring("1.31\n"))
	g.Expect(run(t, "", "completion", "bash").Out).To(ContainSubstring("kubectl-upgrade_readiness"))
	g.Expect(run(t, "", "version").Out).To(MatchRegexp(`Knows Kubernetes up to 1\.\d+`))
}

func TestProgressRewritesOneLineAndLeavesNothing(t *testing.T) {
	var out strings.Builder
	line := &progressLine{out: &out, width: 41}
	line.reading(live.Progress{Kind: snapshot.Pods, Objects: 500, KindsDone: 1, Kinds: 9})
	line.clear()
	NewWithT(t).Expect(out.String()).To(Equal("\rReading the cluster: 1 of 9 kinds, 50...\r" + strings.Repeat(" ", 40) + "\r"))
}
