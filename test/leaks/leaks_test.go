// Package leaks_test plants a marker in every field of every kind that is read, and looks for it in every output.
// The fields that may pass are listed in testdata/kept.txt.
package leaks_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"upgradereadiness.dev/operator/internal/cli"
	"upgradereadiness.dev/operator/internal/engine/platforms"
	"upgradereadiness.dev/operator/internal/report"
	"upgradereadiness.dev/operator/internal/snapshot/catalog"
)

// secret stands in testdata/cluster.yaml wherever a secret is part of a longer text.
const secret = "hunter2"

// keptFields reads the list of the fields that may pass.
func keptFields(t *testing.T) map[string]bool {
	text, err := os.ReadFile("testdata/kept.txt")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	kept := map[string]bool{}
	for line := range strings.Lines(string(text)) {
		if line, _, _ = strings.Cut(line, "#"); strings.TrimSpace(line) != "" {
			kept[strings.TrimSpace(line)] = true
		}
	}
	return kept
}

// objectsIn returns the objects of a file that some source reads.
func objectsIn(path string) ([]object, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var objects []object
	for decoder := utilyaml.NewYAMLOrJSONDecoder(bytes.NewReader(text), 4096); ; {
		var document object
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return slices.DeleteFunc(objects, func(o object) bool { return sourceOf(o) == nil }), nil
		} else if err != nil {
			return nil, err
		}
		objects = append(objects, document)
		items, _ := document["items"].([]any)
		for _, item := range items {
			fields, _ := item.(object)
			objects = append(objects, fields)
		}
	}
}

func sourceOf(o object) *catalog.Source {
	apiVersion, _ := o["apiVersion"].(string)
	kind, _ := o["kind"].(string)
	return platforms.All.Catalog.Lookup(apiVersion, kind)
}

func encode(t *testing.T, value any) []byte {
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// TestSavedSnapshot plants one field at a time, both in an empty object and in those of testdata/cluster.yaml,
// since much is kept only beside something else. Checks see nothing but what is saved.
func TestSavedSnapshot(t *testing.T) {
	seeds, err := objectsIn("testdata/cluster.yaml")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	var marks markers
	passed := map[string]bool{}
	for _, source := range platforms.All.Catalog.Sources {
		reducer := &catalog.Reducer{FromFiles: true}
		own := slices.DeleteFunc(slices.Clone(seeds), func(seed object) bool { return sourceOf(seed) != source })
		own = append(own, object{"apiVersion": source.Type.APIVersion, "kind": source.Type.Kind, "metadata": object{"name": "empty"}})
		for _, seed := range own {
			if saved := encode(t, reducer.ReduceJSON(source, encode(t, seed)).Trimmed); bytes.Contains(saved, []byte(secret)) {
				t.Errorf("a secret is left in %s", saved)
			}
		}
		for _, f := range fieldsOf(source) {
			for _, seed := range own {
				planted := planting{f, marks.of(f), true}.into(seed, f.path)
				saved := encode(t, reducer.ReduceJSON(source, encode(t, planted)).Trimmed)
				for _, name := range marks.foundIn(saved) {
					passed[name] = true
				}
			}
		}
	}
	kept := keptFields(t)
	if unlisted := missingFrom(kept, passed); unlisted != "" {
		t.Errorf("These fields reach a saved snapshot. Drop each that no check needs or that may hold a secret, "+
			"and add the others to testdata/kept.txt:\n%s", unlisted)
	}
	if stale := missingFrom(passed, kept); stale != "" {
		t.Errorf("These fields are not kept. Remove them from testdata/kept.txt:\n%s", stale)
	}
}

func missingFrom(set, others map[string]bool) string {
	return strings.Join(slices.DeleteFunc(slices.Sorted(maps.Keys(others)), func(name string) bool { return set[name] }), "\n")
}

// TestReports plants every unlisted field at once in the cluster of each scenario, which between them raise most findings.
func TestReports(t *testing.T) {
	clusters, err := filepath.Glob("../scenarios/testdata/*/*/cluster.yaml")
	NewWithT(t).Expect(clusters, err).NotTo(BeEmpty())
	kept := keptFields(t)
	var marks markers
	plantings := map[*catalog.Source][]planting{}
	for _, source := range platforms.All.Catalog.Sources {
		for _, f := range fieldsOf(source) {
			if !kept[f.name] && !f.parsed {
				plantings[source] = append(plantings[source], planting{f, marks.of(f), false})
			}
		}
	}
	judged := 0
	for _, path := range append(clusters, "testdata/cluster.yaml") {
		objects, err := objectsIn(path)
		if err != nil {
			continue // Some scenarios are about files that are not plain YAML.
		}
		var dump bytes.Buffer
		for _, o := range objects {
			var planted any = o
			for _, p := range plantings[sourceOf(o)] {
				planted = p.into(planted, p.path)
			}
			dump.Write(append(encode(t, planted), '\n'))
		}
		for _, format := range report.Formats() {
			output, exitCode := plugin(t, dump.Bytes(), "check", "-f", "-", "--assume-complete", "-o", format,
				"--readiness", filepath.Join(filepath.Dir(path), "readiness.yaml"))
			if exitCode != cli.ExitFailed {
				judged++
			}
			if leaked := marks.foundIn(output); len(leaked) > 0 || bytes.Contains(output, []byte(secret)) {
				t.Fatalf("the %s report on %s shows %q, or %s:\n%s", format, path, leaked, secret, output)
			}
		}
	}
	if all := len(clusters) * len(report.Formats()); judged < all*3/4 {
		t.Errorf("only %d of %d runs gave a report", judged, all)
	}
}

// plugin returns all that the plugin prints.
func plugin(t *testing.T, input []byte, args ...string) (output []byte, exitCode int) {
	var printed bytes.Buffer
	exitCode = cli.Run(t.Context(), args, cli.Streams{In: bytes.NewReader(input), Out: &printed, ErrOut: &printed})
	return printed.Bytes(), exitCode
}
