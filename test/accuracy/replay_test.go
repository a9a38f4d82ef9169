package accuracy_test

import (
	"fmt"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"upgradereadiness.dev/operator/test/accuracy"
)

// TestPastDisagreements replays the recorded rolls about which the verdict was once wrong.
func TestPastDisagreements(t *testing.T) {
	scores, err := accuracy.Record("testdata/fixed").Scores(t.Context())
	NewWithT(t).Expect(scores, err).NotTo(BeEmpty())
	for _, score := range scores {
		if !score.Agrees() {
			t.Error(score)
		}
	}
}

// TestGoodRollsThatAreBlocked replays the false alarms that stand. Another order, or a tie or a race, may
// be the reason for each. But in the order that really went well, the rehearsal must be able to go well.
func TestGoodRollsThatAreBlocked(t *testing.T) {
	files, err := filepath.Glob("testdata/alarms/seed-*")
	NewWithT(t).Expect(files, err).NotTo(BeEmpty())
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			g := NewWithT(t)
			trial, err := accuracy.Load(file)
			g.Expect(err).NotTo(HaveOccurred())
			rehearsed, err := accuracy.Rehearse(t.Context(), trial)
			g.Expect(err).NotTo(HaveOccurred())
			rolls := rehearsed.RollsInOrder(t.Context(), trial.Order.Nodes)
			g.Expect(rolls).NotTo(BeEmpty())
			for _, roll := range rolls {
				g.Expect(roll.StalledOrders).To(BeNumerically("<", roll.Orders), "pool %s always stalls", roll.Pool.Name)
				for _, stranded := range roll.Stranded {
					g.Expect(stranded.Orders).To(BeNumerically("<", roll.Orders), "pool %s always loses a pod of %s: %s", roll.Pool.Name, stranded.First.App.Ref, stranded.First.Cause.Detail)
				}
			}
		})
	}
}

// TestDisagreementsThatAnAssumptionExplains replays those that stand in any order. Each must have the one finding that
// the assumption leads to, and no other Blocker.
func TestDisagreementsThatAnAssumptionExplains(t *testing.T) {
	findings := map[uint64]string{
		// No drain begins before all the surge nodes work.
		900047: "Blocker RollStalls ResourceQuota/team",
		// The roll of a later pool does not excuse what an earlier one strands.
		900308: "Blocker PodNeverRunsAgain Deployment/db",
		// A crashing pod with its own volume crashes again.
		900600:  "Blocker RollStalls PodDisruptionBudget/web-0",
		1000223: "Blocker BudgetShortOfHealthyPods PodDisruptionBudget/api-0",
		// Taking a label off a node leaves no trace, so its successor is taken to lack it too.
		1000095: "Blocker RollStalls PodDisruptionBudget/web-0",
		1000491: "Blocker PodNeverRunsAgain Deployment/api",
		// A finalizer's controller may be alive. Here it was not, and the node that stayed cordoned stalled a second workload.
		1000052: "Warning FinalizerMayHoldPod Deployment/api",
	}
	scores, err := accuracy.Record("testdata/assumed").Scores(t.Context())
	g := NewWithT(t)
	g.Expect(scores, err).To(HaveLen(len(findings)))
	for _, score := range scores {
		var gravest []string
		for _, f := range score.Verdict.Findings {
			if f.Severity == score.Verdict.Findings[0].Severity {
				gravest = append(gravest, fmt.Sprintf("%s %s %s/%s", f.Severity, f.Code, f.Object.Kind, f.Object.Name))
			}
		}
		g.Expect(gravest).To(ConsistOf(findings[score.Trial.Seed]), "%s", score)
	}
}
