// Package docs_test holds the manual to the product: its links, its examples and its commands.
package docs_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"upgradereadiness.dev/operator/internal/cli"
	"upgradereadiness.dev/operator/internal/engine"
	"upgradereadiness.dev/operator/internal/engine/validate"
)

const checkout = "../.."

var (
	fenced   = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```$")
	codeSpan = regexp.MustCompile("`[^`\n]*`")
	link     = regexp.MustCompile(`(?:\]\(|<img src=")([^)\s"]+)`)
	heading  = regexp.MustCompile(`(?m)^#+ (.*)$`)
	// GitHub drops these from a heading to make its anchor.
	punctuation = regexp.MustCompile(`[^\w -]`)
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(checkout, path))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return string(text)
}

// pages returns the paths of all pages, from the top of the checkout.
func pages(t *testing.T) []string {
	t.Helper()
	paths := []string{"README.md", "CHANGELOG.md"}
	NewWithT(t).Expect(fs.WalkDir(os.DirFS(checkout), "docs", func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".md") {
			paths = append(paths, path)
		}
		return err
	})).To(Succeed())
	return paths
}

func anchors(text string) []string {
	var all []string
	for _, match := range heading.FindAllStringSubmatch(fenced.ReplaceAllString(text, ""), -1) {
		all = append(all, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return all
}

func TestLinksLeadSomewhereAndEveryPageIsLinked(t *testing.T) {
	// Released programs and charts name the last three.
	linked := []string{"README.md", "docs/argocd.md", "docs/monitoring.md", "docs/releases.md"}
	for _, page := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(fenced.ReplaceAllString(read(t, page), ""), ""), -1) {
			if strings.Contains(match[1], "://") {
				continue
			}
			path, anchor, _ := strings.Cut(match[1], "#")
			target := page
			if path != "" {
				target = filepath.Join(filepath.Dir(page), path)
				linked = append(linked, target)
			}
			if _, err := os.Stat(filepath.Join(checkout, target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, match[1])
			} else if anchor != "" && !slices.Contains(anchors(read(t, target)), anchor) {
				t.Errorf("%s links to %s, but that page has no such heading", page, match[1])
			}
		}
	}
	for _, page := range pages(t) {
		if !slices.Contains(linked, page) {
			t.Errorf("no page links to %s", page)
		}
	}
}

func TestEveryCheckHasAPage(t *testing.T) {
	for _, check := range engine.Checks() {
		NewWithT(t).Expect(pages(t)).To(ContainElement("docs/reference/checks/" + string(check.Name) + ".md"))
	}
}

// Each plugin that the rehearsal models is a file under the plugin's name.
func TestTheDrainPageListsEveryModelledPlugin(t *testing.T) {
	g := NewWithT(t)
	_, table, _ := strings.Cut(read(t, "docs/reference/checks/Drain.md"), "| Default plugin |")
	var modelled []string
	for _, row := range regexp.MustCompile(`(?m)^\| ([\w, ]+) \| (?:Yes|In part) \|`).FindAllStringSubmatch(table, -1) {
		modelled = append(modelled, strings.Split(strings.ToLower(row[1]), ", ")...)
	}
	for folder, method := range map[string]string{"admission": ") name() string", "scheduler": ") fork() plugin"} {
		paths, _ := fs.Glob(os.DirFS(checkout), "internal/analysis/rehearsal/"+folder+"/*.go")
		paths = slices.DeleteFunc(paths, func(path string) bool { return !strings.Contains(read(t, path), method) })
		g.Expect(paths).NotTo(BeEmpty())
		for _, path := range paths {
			g.Expect(modelled).To(ContainElement(strings.TrimSuffix(filepath.Base(path), ".go")))
		}
	}
}

// A block below the comment <!-- scenario: GROUP/NAME --> is a part of the report on that scenario.
func TestExamplesAreRealOutput(t *testing.T) {
	example := regexp.MustCompile("(?s)<!-- scenario: (\\S+) -->\n```text\n(.*?)```")
	for _, page := range pages(t) {
		for _, match := range example.FindAllStringSubmatch(read(t, page), -1) {
			folder := filepath.Join("test/scenarios/testdata", match[1])
			var scenario struct{ CurrentVersion string }
			NewWithT(t).Expect(yaml.Unmarshal([]byte(read(t, folder+"/expected.yaml")), &scenario)).To(Succeed())
			var out bytes.Buffer
			cli.Run(t.Context(), []string{
				"check", "-f", filepath.Join(checkout, folder, "cluster.yaml"), "--readiness", filepath.Join(checkout, folder, "readiness.yaml"),
				"--current-version", scenario.CurrentVersion, "--assume-complete",
			}, cli.Streams{Out: &out, ErrOut: &out})
			if !strings.Contains(words(out.String()), words(match[2])) {
				t.Errorf("%s shows\n%s\nbut the report on %s is\n%s", page, match[2], match[1], &out)
			}
		}
	}
}

// words returns a text without its layout.
func words(text string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(text, "\\\n", " ")), " ")
}

// A YAML block that starts with spec, or is a whole UpgradeReadiness, must pass the CRD's validation.
func TestSpecsAreValid(t *testing.T) {
	for _, page := range pages(t) {
		for _, block := range fenced.FindAllStringSubmatch(read(t, page), -1) {
			text := block[2]
			if block[1] == "yaml" && strings.HasPrefix(text, "spec:\n") {
				if !strings.Contains(text, "targetVersion") {
					text = strings.Replace(text, "\n", "\n  targetVersion: \"1.31\"\n", 1)
				}
				text = "apiVersion: upgradereadiness.dev/v1alpha1\nkind: UpgradeReadiness\nmetadata: {name: next}\n" + text
			}
			if block[1] != "yaml" || !strings.Contains(text, "\nkind: UpgradeReadiness\n") {
				continue
			}
			document, err := yaml.YAMLToJSONStrict([]byte(text))
			if err == nil {
				_, err = validate.Decode(t.Context(), document)
			}
			if err != nil {
				t.Errorf("%s: %v\n%s", page, err, block[2])
			}
		}
	}
}
