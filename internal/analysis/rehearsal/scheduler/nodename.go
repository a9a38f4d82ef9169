package scheduler

import (
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// nodeName is NodeName. It also keeps a per-node pod to its node, which upstream does with node affinity.
type nodeName struct {
	// named holds the node for each template that names one that exists.
	named map[*model.Template]model.NodeID
	none  snapshot.NodeSet
}

func newNodeName(m *model.Model) plugin {
	n := &nodeName{named: map[*model.Template]model.NodeID{}, none: snapshot.NewNodeSet(len(m.Nodes))}
	for _, t := range m.Templates {
		if t.NodeName == "" {
			continue
		}
		if node := m.NodeNamed(t.NodeName); node != model.None {
			n.named[t] = node
		}
	}
	return n
}

func (n *nodeName) fork() plugin { return n }

func (n *nodeName) preFilter(c *cycle) {
	switch t := c.pod.template; {
	case t.PerNode:
		c.only = c.cluster.Model.Replicas[c.pod.id].Home
	case t.NodeName == "":
	default:
		if node, exists := n.named[t]; exists && c.cluster.Present.Has(int(node)) {
			c.only = node
		} else {
			c.restrict(n.none, "not the node that its template names")
		}
	}
}
