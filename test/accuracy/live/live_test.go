// Package live_test holds the tests of accuracy that need a control plane.
package live_test

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"testing"

	. "github.com/onsi/gomega"

	"upgradereadiness.dev/operator/test/accuracy"
	"upgradereadiness.dev/operator/test/accuracy/lab"
)

var theLab *lab.Lab

func TestMain(m *testing.M) {
	if runtime.GOOS != "linux" {
		fmt.Println("skipped: the lab reads /proc to tell when the control plane is at rest")
		return
	}
	// With one thread, the lab's look at the cluster cannot overtake the watches that feed it.
	runtime.GOMAXPROCS(1)
	var err error
	if theLab, err = lab.Start(context.Background()); err == nil {
		m.Run()
		err = theLab.Stop()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// TestRolls rolls clusters whose result no tie or race decides. A change to
// the generator gives each seed another cluster, so choose them again after one.
func TestRolls(t *testing.T) {
	for name, test := range map[string]struct {
		seed           uint64
		stalls, losses bool
	}{
		"Pod Security would refuse only a debug container": {seed: 1076},
		"the ServiceAccount was deleted":                   {seed: 1077, stalls: true},
		"a LimitRange refuses the replacements":            {seed: 1000696, losses: true},
		"one refuses a node-critical pod":                  {seed: 1081, stalls: true},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			trial, err := accuracy.Run(t.Context(), theLab, test.seed, accuracy.RandomOrder)
			g.Expect(err).NotTo(HaveOccurred())
			verdict, err := accuracy.Judge(t.Context(), trial)
			g.Expect(err).NotTo(HaveOccurred())
			score := accuracy.Score{Trial: trial, Verdict: verdict}
			stalls, losses := len(trial.Outcome.Stalls) > 0, len(trial.Outcome.Losses) > 0
			g.Expect(stalls).To(Equal(test.stalls), "%s", score)
			g.Expect(losses).To(Equal(test.losses), "%s", score)
			g.Expect(score.Agrees()).To(BeTrue(), "%s", score)
		})
	}
}
