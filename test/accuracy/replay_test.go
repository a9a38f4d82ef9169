package accuracy_test

import (
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"upgradereadiness.dev/operator/api/v1alpha1"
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

// TestGoodRollsThatAnAssumptionBlocks replays the false alarms that follow from a cautious assumption, whatever the
// order. Each must have the one Blocker that the assumption explains.
func TestGoodRollsThatAnAssumptionBlocks(t *testing.T) {
	blockers := map[uint64]string{
		900047: "RollStalls ResourceQuota/team",        // No drain begins before all the surge nodes work.
		900308: "PodNeverRunsAgain Deployment/db",      // The roll of a later pool does not excuse what this one strands.
		900600: "RollStalls PodDisruptionBudget/web-0", // A crashing pod with its own volume crashes again.
	}
	scores, err := accuracy.Record("testdata/assumed").Scores(t.Context())
	g := NewWithT(t)
	g.Expect(scores, err).To(HaveLen(len(blockers)))
	for _, score := range scores {
		var got []string
		for _, f := range score.Verdict.Findings {
			if f.Severity == v1alpha1.SeverityBlocker {
				got = append(got, f.Code+" "+f.Object.Kind+"/"+f.Object.Name)
			}
		}
		g.Expect(got).To(ConsistOf(blockers[score.Trial.Seed]), "%s", score)
	}
}
