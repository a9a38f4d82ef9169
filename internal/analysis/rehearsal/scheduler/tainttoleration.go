package scheduler

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/reuse"
	"upgradereadiness.dev/operator/internal/snapshot"
)

const taintTolerationWeight = 3

// taintToleration is TaintToleration.
type taintToleration struct {
	// anyPreference means that some node has a PreferNoSchedule taint.
	anyPreference bool
	raw           []int64
}

func newTaintToleration(m *model.Model) plugin {
	return &taintToleration{anyPreference: slices.ContainsFunc(m.NodeIndex.Nodes, func(node *snapshot.Node) bool {
		return slices.ContainsFunc(node.Taints, func(taint corev1.Taint) bool { return taint.Effect == corev1.TaintEffectPreferNoSchedule })
	})}
}

func (t *taintToleration) fork() plugin { return &taintToleration{anyPreference: t.anyPreference} }

func (*taintToleration) preFilter(c *cycle) {
	c.restrict(c.pod.template.Placement.Tolerated, "tainted")
}

func (t *taintToleration) score(c *cycle, nodes []model.NodeID, scores []int64) {
	if !t.anyPreference {
		return
	}
	t.raw = reuse.Zeroed(t.raw, len(nodes))
	for i, node := range nodes {
		for _, taint := range c.cluster.Model.Nodes[node].Source.Taints {
			if taint.Effect == corev1.TaintEffectPreferNoSchedule && !c.pod.template.Spec.NodeRules.Tolerates(taint) {
				t.raw[i]++
			}
		}
	}
	addNormalized(scores, t.raw, -taintTolerationWeight)
}
