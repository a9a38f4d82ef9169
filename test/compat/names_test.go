package compat

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"upgradereadiness.dev/operator/internal/cli"
	"upgradereadiness.dev/operator/internal/controller"
	"upgradereadiness.dev/operator/internal/engine"
)

func releasedFiles(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob("testdata/*/" + pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no release has %s: %v", pattern, err)
	}
	return paths
}

func readYAML[T any](t *testing.T, path string) (value T) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err == nil {
		err = yaml.Unmarshal(text, &value)
	}
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestCodes(t *testing.T) {
	codes := engine.GeneralCodes()
	for _, check := range engine.Checks() {
		codes = append(codes, check.Codes...)
	}
	var names []string
	for _, code := range codes {
		names = append(names, code.Name)
	}
	ExpectNames(t, "codes.txt", names)
}

func TestThePluginsFlags(t *testing.T) {
	for _, line := range Names(t, "plugin-flags.txt") {
		command, flag, _ := strings.Cut(line, " ")
		var help bytes.Buffer
		cli.Run(t.Context(), []string{command, "--help"}, cli.Streams{Out: &help, ErrOut: &help})
		if !regexp.MustCompile(`(?m)^ +(-., )?` + flag + `[ ,]`).Match(help.Bytes()) {
			t.Errorf("%s was released, and is gone", line)
		}
	}
}

func TestMetrics(t *testing.T) {
	descriptions := make(chan *prometheus.Desc)
	go func() {
		controller.NewMetrics().Describe(descriptions)
		close(descriptions)
	}()
	parts := regexp.MustCompile(`fqName: "(\w+)".*variableLabels: \{(.*)\}\}`)
	var names []string
	for description := range descriptions {
		names = append(names, strings.TrimSpace(strings.Join(parts.FindStringSubmatch(description.String())[1:], " ")))
	}
	ExpectNames(t, "metrics.txt", names)
}

// The schema refuses every name that the chart does not know.
func TestChartValues(t *testing.T) {
	g := NewWithT(t)
	schema, err := jsonschema.NewCompiler().Compile("../../config/chart/values.schema.json")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(schema.Validate(map[string]any{"misspelt": true})).NotTo(Succeed())
	for _, path := range releasedFiles(t, "chart-values.yaml") {
		g.Expect(schema.Validate(readYAML[map[string]any](t, path))).To(Succeed(), path)
	}
}
