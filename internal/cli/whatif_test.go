package cli

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding/unicode"
	corev1 "k8s.io/api/core/v1"

	"upgradereadiness.dev/operator/internal/checks/checktest"
	"upgradereadiness.dev/operator/internal/finding"
	"upgradereadiness.dev/operator/internal/report"
)

const loosen = "apiVersion: policy/v1\nkind: PodDisruptionBudget\nmetadata:\n  name: web\n  namespace: " + checktest.Namespace + "\nspec:\n  maxUnavailable: 1\n"

func (o outcome) whatIf(t *testing.T) *report.WhatIf {
	t.Helper()
	var data struct{ WhatIf *report.WhatIf }
	NewWithT(t).Expect(json.Unmarshal([]byte(o.Out), &data)).To(Succeed(), "%+v", o)
	return data.WhatIf
}

func TestEveryFormatSaysWhatAWhatIfCleared(t *testing.T) {
	for format, opening := range map[string]string{
		"text":     `\AWHAT-IF: .*Blocked as it is, and would be Ready(?s).*Cleared \(1\)\s+BudgetNeverAllowsEviction .*New \(0\).*Remains.*\nREADY`,
		"markdown": `\A# Upgrade to 1.31: Ready \(what-if\)(?s).*Cleared \(1\)\*\*\n> - BudgetNeverAllowsEviction`,
		"html":     `<title>Ready \(what-if\)(?s).*id="what-if".*Cleared \(1\).*BudgetNeverAllowsEviction.*class="checks"`,
		"json":     `\A{\s+"whatIf"(?s).*"readyBefore": "False",\s+"cleared": \[\s+{\s+"code": "BudgetNeverAllowsEviction"`,
		"yaml":     `(?s)\nwhatIf:.*cleared:.*BudgetNeverAllowsEviction`,
		"sarif":    `(?s)"whatIf".*"cleared".*BudgetNeverAllowsEviction`,
	} {
		o := checkDump(t, shop(t, "0"), "--with", file(t, "pdb.yaml", loosen), "-o", format)
		NewWithT(t).Expect(o.Exit).To(Equal(ExitReady), o.ErrOut)
		NewWithT(t).Expect(o.Out).To(MatchRegexp(opening))
	}
}

func TestWaysToGiveAChange(t *testing.T) {
	whole := loosen + "  selector: {matchLabels: {app: web}}\n"
	utf16 := must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(loosen, "\n", "\r\n")))
	folder := filepath.Dir(file(t, "pdb.yml", loosen))
	for name, content := range map[string]string{"README.md": "Fixes", "kustomization.yaml": "patches: []", ".pdb.yml.swp": "\x00", "pdb.yml~": "old"} {
		NewWithT(t).Expect(os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600)).To(Succeed())
	}
	for name, args := range map[string][]string{
		"a whole object":    {"--with", file(t, "pdb.yaml", whole)},
		"a later file":      {"-f", file(t, "pdb.yaml", whole)},
		"saved on Windows":  {"--with", file(t, "pdb.yaml", utf16)},
		"a folder":          {"--with", folder},
		"no namespace":      {"--with", file(t, "pdb.yaml", strings.Replace(loosen, "  namespace:", "  #", 1)), "-n", checktest.Namespace},
		"a deletion":        {"--without", "pdb/" + checktest.Namespace + "/web"},
		"one spelt in full": {"--without", "PodDisruptionBudgets.policy/web", "-n", checktest.Namespace},
		"one as a patch":    {"--with", file(t, "pdb.yaml", "$patch: delete\n"+strings.Split(loosen, "spec:")[0])},
	} {
		o := checkDump(t, shop(t, "0"), append(args, "-o", "json")...)
		NewWithT(t).Expect(o.Exit).To(Equal(ExitReady), "%s: %s", name, o.ErrOut)
		NewWithT(t).Expect(o.whatIf(t).Cleared).To(ContainElement(HaveField("Code", "BudgetNeverAllowsEviction")), name)
	}
}

func TestASecondDumpIsNoWhatIf(t *testing.T) {
	for _, later := range []string{shop(t, "1"), jsonLines(t, checktest.Budget("web").MaxUnavailable("0").With("status: {expectedPods: 2}"))} {
		NewWithT(t).Expect(checkDump(t, shop(t, "0"), "-f", file(t, "later.json", later), "-o", "json").whatIf(t)).To(BeNil())
	}
}

func TestChangesThatAreRefused(t *testing.T) {
	with := func(content string) []string { return []string{"--with", file(t, "change.yaml", content)} }
	for cause, args := range map[string][]string{
		"change.yaml: line 1: not an object or a patch": with("spec:\n  replicas: 2\n"),
		"not an object or a patch":                      with("- {op: replace, path: /spec/replicas, value: 2}\n"),
		"the file is empty":                             with(""),
		"write apiVersion: policy/v1":                   with(strings.Replace(loosen, "policy/v1", "v1", 1)),
		"change.yaml: line 1: PodDisruptionBudget":      with(strings.Replace(loosen, "name: web", "name: wbe", 1)),
		"goes after --readiness":                        with("{apiVersion: upgradereadiness.dev/v1alpha1, kind: UpgradeReadiness, metadata: {name: a}}"),
		"no such pool, only unassigned":                 with("{apiVersion: upgradereadiness.dev/v1alpha1, kind: NodePool, metadata: {name: a}, spec: {updateConfig: {maxUnavailable: 1}}}"),
		"must be an updateConfig":                       with("{apiVersion: upgradereadiness.dev/v1alpha1, kind: NodePool, metadata: {name: unassigned}, spec: {strategy: Surge}}"),
		"holds no object and no patch":                  {"--with", t.TempDir()},
		"no such file":                                  {"--with", filepath.Join(t.TempDir(), "none.yaml")},
		"can be standard input":                         {"--with", "-"},
		"--without pdb/web: there is none in namespace": {"--without", "pdb/web", "-n", "other"},
	} {
		o := checkDump(t, shop(t, "0"), args...)
		NewWithT(t).Expect(o.Exit).To(Equal(ExitFailed), cause)
		NewWithT(t).Expect(o.ErrOut).To(ContainSubstring(cause))
	}
}

func fixDump(t *testing.T, dump, out string) outcome {
	return run(t, dump, "fix", "--out", out, "--target=1.31", "--current-version=v1.30.3", "--assume-complete", "-f", "-")
}

func names(t *testing.T, folder string) []string {
	t.Helper()
	var all []string
	for _, entry := range must(os.ReadDir(folder)) {
		all = append(all, entry.Name())
	}
	return all
}

func TestFixReplacesOnlyWhatItWrote(t *testing.T) {
	g, out := NewWithT(t), filepath.Join(t.TempDir(), "new", "fixes")
	patch := "01-poddisruptionbudget-" + checktest.Namespace + "-web.yaml"
	write := func(name, content string) {
		g.Expect(os.WriteFile(filepath.Join(out, name), []byte(content), 0o600)).To(Succeed())
	}
	refused := func(cause string) {
		t.Helper()
		before := names(t, out)
		o := fixDump(t, shop(t, "0"), out)
		g.Expect(o.Exit).To(Equal(ExitFailed))
		g.Expect(o.ErrOut).To(ContainSubstring(cause))
		g.Expect(names(t, out)).To(Equal(before))
	}

	o := fixDump(t, shop(t, "0"), out)
	g.Expect(o.Exit).To(Equal(ExitReady), o.ErrOut)
	g.Expect(o.Out).To(MatchRegexp(`It\s+lowers\s+availability`))
	g.Expect(names(t, out)).To(ConsistOf(patch, "apply.sh"))
	g.Expect(checkDump(t, shop(t, "0"), "--with", out).Exit).To(Equal(ExitReady))

	// A patch that is no longer needed goes, and the folder then changes nothing.
	write("notes.txt", "mine")
	g.Expect(fixDump(t, shop(t, "1"), out).Out).To(ContainSubstring("nothing to fix"))
	g.Expect(names(t, out)).To(ConsistOf("notes.txt", "apply.sh"))
	g.Expect(checkDump(t, shop(t, "0"), "--with", out).Exit).To(Equal(ExitBlocked))

	write(patch, loosen)
	refused(patch + " was not written by fix")
	g.Expect(os.Remove(filepath.Join(out, patch))).To(Succeed())
	g.Expect(os.Symlink("notes.txt", filepath.Join(out, patch))).To(Succeed())
	refused(patch + " was not written by fix")
	write("apply.sh", "echo mine\n"+string(must(os.ReadFile(filepath.Join(out, "apply.sh")))))
	refused("apply.sh was edited")
	g.Expect(os.ReadFile(filepath.Join(out, "notes.txt"))).To(BeEquivalentTo("mine"))
}

func TestNamesStayTextInWhatFixWrites(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	const odd = "../$(touch made)`touch made`'\"\ntouch made\u2028#"
	plain, managed := checktest.Budget("web").MaxUnavailable("0"), checktest.Budget("api").MaxUnavailable("0")
	plain.Name, managed.Annotations = odd, map[string]string{"meta.helm.sh/release-name": odd}
	dump := jsonLines(t, checktest.Nodes(3), checktest.Deployment("web", "n0", "n1"), checktest.Deployment("api", "n0", "n1"), plain, managed)
	out := filepath.Join(dir, "my fixes, v2")
	g.Expect(fixDump(t, dump, out).Exit).To(Equal(ExitReady))
	g.Expect(names(t, out)).To(And(HaveLen(3), HaveEach(MatchRegexp(`^[a-z0-9-]+\.(yaml|sh)$`))))
	g.Expect(checkDump(t, dump, "--with", out).Exit).To(Equal(ExitReady))

	g.Expect(os.WriteFile(filepath.Join(dir, "kubectl"), []byte("#!/bin/sh\necho \"$1 $2\" >>calls\n"), 0o700)).To(Succeed())
	script := exec.CommandContext(t.Context(), filepath.Join(out, "apply.sh"), "--context=staging")
	script.Dir, script.Env = dir, []string{"PATH=" + dir + string(os.PathListSeparator) + os.Getenv("PATH")}
	output, err := script.CombinedOutput()
	g.Expect(err).To(MatchError("exit status 2"), string(output))
	g.Expect(string(output)).To(MatchRegexp(`\ANot applied: .* in Helm release .*touch made.*\n\z`))
	g.Expect(names(t, dir)).To(ConsistOf("kubectl", "calls", filepath.Base(out)))
	g.Expect(os.ReadFile(filepath.Join(dir, "calls"))).To(BeEquivalentTo("patch --context=staging\npatch --context=staging\n"))
}

func TestFixPromisesNoRollThatAFinalizerMayHold(t *testing.T) {
	g := NewWithT(t)
	held := checktest.Deployment("web", "n0", "n1").Pods(func(_ int, pod *corev1.Pod) { pod.Finalizers = []string{"example.test/hold"} })
	fixed := fixDump(t, jsonLines(t, checktest.Nodes(3), held, checktest.Budget("web").MaxUnavailable("0")), t.TempDir())
	g.Expect(fixed.Exit).To(Equal(ExitUnknown), fixed.Out)
	g.Expect(fixed.Out).To(And(ContainSubstring("Wrote 1 patch"), MatchRegexp(`May still stall the roll.*\n +FinalizerMayHoldPod`)))
}

func TestCommandsArePinnedToTheKubeconfigOfTheEnvironment(t *testing.T) {
	g, path := NewWithT(t), filepath.Join(t.TempDir(), "staging.conf")
	live := &input{plugin: &plugin{}}
	t.Setenv("KUBECONFIG", path)
	g.Expect(live.kubectlFlags()).To(Equal([]finding.Arg{finding.Flag("--kubeconfig=", path)}))
	t.Setenv("KUBECONFIG", path+string(filepath.ListSeparator)+path+".more")
	g.Expect(live.kubectlFlags()).To(BeEmpty())
}
