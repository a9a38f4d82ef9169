package scheduler

import (
	"slices"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
)

// nodePorts is NodePorts. Few pods take a host port, so it looks at a node's pods and counts nothing.
type nodePorts struct{}

func newNodePorts(m *model.Model) plugin {
	if !slices.ContainsFunc(m.Templates, func(t *model.Template) bool { return t.HasHostPorts }) {
		return nil
	}
	return nodePorts{}
}

func (n nodePorts) fork() plugin { return n }

func (n nodePorts) preFilter(c *cycle) {
	if c.pod.template.HasHostPorts {
		c.use(n)
	}
}

func (nodePorts) filter(c *cycle, node model.NodeID) reason {
	for other := range c.cluster.PodsOn(node) {
		for _, taken := range c.cluster.TemplateOf(other).Spec.HostPorts {
			if slices.ContainsFunc(c.pod.template.Spec.HostPorts, taken.Conflicts) {
				return "with its host port taken"
			}
		}
	}
	return fits
}
