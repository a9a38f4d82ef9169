package scheduler

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/reuse"
	"upgradereadiness.dev/operator/internal/snapshot"
)

const nodeAffinityWeight = 2

// nodeAffinity is NodeAffinity.
type nodeAffinity struct {
	preferred map[*snapshot.NodeRules]*nodeaffinity.PreferredSchedulingTerms
	raw       []int64
}

func newNodeAffinity(m *model.Model) plugin {
	n := &nodeAffinity{preferred: map[*snapshot.NodeRules]*nodeaffinity.PreferredSchedulingTerms{}}
	for _, t := range m.Templates {
		rules := t.Spec.NodeRules
		if rules.Affinity != nil && len(rules.Affinity.PreferredDuringSchedulingIgnoredDuringExecution) > 0 && n.preferred[rules] == nil {
			// The API server has validated the terms.
			n.preferred[rules], _ = nodeaffinity.NewPreferredSchedulingTerms(rules.Affinity.PreferredDuringSchedulingIgnoredDuringExecution)
		}
	}
	return n
}

func (n *nodeAffinity) fork() plugin { return &nodeAffinity{preferred: n.preferred} }

func (*nodeAffinity) preFilter(c *cycle) {
	c.restrict(c.pod.template.Placement.Selected, "not matching its node selector or affinity")
}

func (n *nodeAffinity) score(c *cycle, nodes []model.NodeID, scores []int64) {
	if len(n.preferred) == 0 {
		return
	}
	preferred := n.preferred[c.pod.template.Spec.NodeRules]
	if preferred == nil {
		return
	}
	n.raw = reuse.Zeroed(n.raw, len(nodes))
	var probe corev1.Node
	for i, node := range nodes {
		source := c.cluster.Model.Nodes[node].Source
		probe.Name, probe.Labels = source.Name, source.Labels
		n.raw[i] = preferred.Score(&probe)
	}
	addNormalized(scores, n.raw, nodeAffinityWeight)
}
