package scheduler

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/utils/ptr"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// spreadCompiler shares what the constraints of several templates have in common.
type spreadCompiler struct {
	topology *topology
	counter  *podCounter
	nodes    map[spreadNodes]snapshot.NodeSet
	counts   map[spreadCount]*podCount
}

type spreadNodes struct {
	placement                  *model.Placement
	keys                       string
	honorAffinity, honorTaints bool
}

type spreadCount struct {
	set   *podSet
	key   *topologyKey
	nodes spreadNodes
}

func newPodTopologySpread(t *topology) plugin {
	p := &podTopologySpread{
		rules: slices.Repeat([]*spreadRules{noSpread}, len(t.m.Templates)), spans: make([]span, len(t.m.Templates)),
		hosts: t.keyOf(corev1.LabelHostname), zones: t.keyOf(corev1.LabelTopologyZone),
	}
	compiler := &spreadCompiler{topology: t, counter: &p.counter, nodes: map[spreadNodes]snapshot.NodeSet{}, counts: map[spreadCount]*podCount{}}
	for _, template := range t.m.Templates {
		switch rules := template.Spec.PodRules; {
		case template.Placement == nil || template.SkipsScheduler:
		case rules != nil && len(rules.Spread) > 0:
			p.rules[template.ID] = &spreadRules{hard: compiler.compile(template, corev1.DoNotSchedule), soft: compiler.compile(template, corev1.ScheduleAnyway)}
		case template.Controller != nil && template.Controller.Workload != nil && template.Controller.Workload.Kind != snapshot.KindJob && !template.PerNode:
			p.rules[template.ID], p.spans[template.ID] = compiler.defaults(template, p.hosts, p.zones)
		}
	}
	return p
}

func (c *spreadCompiler) defaults(t *model.Template, hosts, zones *topologyKey) (*spreadRules, span) {
	alone := !slices.ContainsFunc(t.App.Templates, func(other *model.Template) bool { return spreadsWith(t, other) != (other == t) })
	if own := spanOf(c.topology.m, t); alone && own != (span{}) && len(t.Replicas) < keptFrom && hosts.members == nil {
		return ownDefaults, own
	}
	return c.defaultConstraints(t, hosts, zones), span{}
}

func spreadsWith(t, other *model.Template) bool {
	return other.Controller == t.Controller && !other.Terminating
}

func (c *spreadCompiler) defaultConstraints(t *model.Template, hosts, zones *topologyKey) *spreadRules {
	peers := &podSet{slices.DeleteFunc(slices.Clone(t.App.Templates), func(other *model.Template) bool { return !spreadsWith(t, other) })}
	return &spreadRules{defaulted: true, soft: []spreadConstraint{
		{pods: *c.counter.declare(c.topology.m, peers, hosts, t.Placement.Selected), maxSkew: defaultHostSkew},
		{pods: *c.counter.declare(c.topology.m, peers, zones, t.Placement.Selected), maxSkew: defaultZoneSkew},
	}}
}

func (c *spreadCompiler) compile(t *model.Template, action corev1.UnsatisfiableConstraintAction) []spreadConstraint {
	sources := slices.DeleteFunc(slices.Clone(t.Spec.PodRules.Spread), func(source corev1.TopologySpreadConstraint) bool {
		return (source.WhenUnsatisfiable == corev1.ScheduleAnyway) != (action == corev1.ScheduleAnyway)
	})
	var keys []string
	for _, source := range sources {
		keys = append(keys, source.TopologyKey)
	}
	var constraints []spreadConstraint
	for _, source := range sources {
		selector := withOwnLabels(snapshot.Selector(source.LabelSelector), t.Labels, source.MatchLabelKeys, selection.In)
		counted := selector
		if selector.Empty() {
			// The scheduler counts no pods for an empty selector.
			counted = labels.Nothing()
		}
		count := spreadCount{c.topology.setOf([]string{t.Namespace()}, counted), c.topology.keyOf(source.TopologyKey), spreadNodes{
			placement: t.Placement, keys: strings.Join(keys, " "),
			honorAffinity: ptr.Deref(source.NodeAffinityPolicy, corev1.NodeInclusionPolicyHonor) == corev1.NodeInclusionPolicyHonor,
			honorTaints:   ptr.Deref(source.NodeTaintsPolicy, corev1.NodeInclusionPolicyIgnore) == corev1.NodeInclusionPolicyHonor,
		}}
		if c.counts[count] == nil {
			running := &podSet{slices.DeleteFunc(slices.Clone(count.set.templates), func(peer *model.Template) bool { return peer.Terminating })}
			c.counts[count] = c.counter.declare(c.topology.m, running, count.key, c.nodesOf(count.nodes, keys))
		}
		constraints = append(constraints, spreadConstraint{
			pods: *c.counts[count], maxSkew: source.MaxSkew, minDomains: ptr.Deref(source.MinDomains, 1),
			honorTaints: count.nodes.honorTaints, matchesSelf: selector.Matches(t.Labels),
		})
	}
	return constraints
}

func (c *spreadCompiler) nodesOf(policy spreadNodes, keys []string) snapshot.NodeSet {
	if c.nodes[policy] == nil {
		nodes := c.topology.keyOf(keys[0]).labelled
		for _, key := range keys[1:] {
			nodes = nodes.And(c.topology.keyOf(key).labelled)
		}
		if policy.honorAffinity {
			nodes = nodes.And(policy.placement.Selected)
		}
		if policy.honorTaints {
			nodes = nodes.And(policy.placement.Tolerated)
		}
		c.nodes[policy] = nodes
	}
	return c.nodes[policy]
}
