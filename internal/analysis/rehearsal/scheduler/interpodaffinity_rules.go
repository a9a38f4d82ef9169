package scheduler

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/selection"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// affinityTerm is a term that several templates may share. Its weight is zero for required anti-affinity.
type affinityTerm struct {
	selected *podSet
	key      *topologyKey
	weight   int32
}

type affinityCompiler struct {
	topology *topology
	plugin   *interPodAffinity
	counts   map[affinityTerm]*podCount
	// holders has the templates that have each of the terms.
	terms   []affinityTerm
	holders map[affinityTerm][]*model.Template
	// namespaces holds those that each namespace selector matches.
	namespaces map[string][]string
}

func newInterPodAffinity(t *topology) plugin {
	c := &affinityCompiler{
		topology: t, plugin: &interPodAffinity{rules: make([]*affinityRules, len(t.m.Templates))},
		counts: map[affinityTerm]*podCount{}, holders: map[affinityTerm][]*model.Template{}, namespaces: map[string][]string{},
	}
	for _, template := range t.m.Templates {
		if rules := template.Spec.PodRules; rules != nil && rules.Affinity != nil {
			c.addRequired(template, rules.Affinity.RequiredDuringSchedulingIgnoredDuringExecution)
			c.addPreferred(template, rules.Affinity.PreferredDuringSchedulingIgnoredDuringExecution, 1)
		}
		if rules := template.Spec.PodRules; rules != nil && rules.AntiAffinity != nil {
			for _, source := range rules.AntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
				c.rulesOf(template).add(c.countOf(c.hold(template, &source, 0)), 0)
			}
			c.addPreferred(template, rules.AntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution, -1)
		}
	}
	if len(c.terms) == 0 {
		return nil
	}
	for _, term := range c.terms {
		c.addToSelected(term)
	}
	return c.plugin
}

// addToSelected makes a term count the other way too: the pods that it selects are drawn to or kept from its holders.
func (c *affinityCompiler) addToSelected(term affinityTerm) {
	holders := term.selected
	if !slices.Equal(c.holders[term], holders.templates) {
		holders = &podSet{c.holders[term]}
	}
	count := c.countOf(affinityTerm{selected: holders, key: term.key})
	for _, t := range term.selected.templates {
		c.rulesOf(t).add(count, term.weight)
	}
}

func (r *affinityRules) add(count *podCount, weight int32) {
	switch i := slices.IndexFunc(r.preferred, func(w weightedCount) bool { return w.pods == count }); {
	case weight != 0 && i >= 0:
		r.preferred[i].weight += weight
	case weight != 0:
		r.preferred = append(r.preferred, weightedCount{count, weight})
	case !slices.Contains(r.avoided, count):
		r.avoided = append(r.avoided, count)
	}
}

func (c *affinityCompiler) rulesOf(t *model.Template) *affinityRules {
	if c.plugin.rules[t.ID] == nil {
		c.plugin.rules[t.ID] = &affinityRules{}
	}
	return c.plugin.rules[t.ID]
}

func (c *affinityCompiler) addPreferred(t *model.Template, sources []corev1.WeightedPodAffinityTerm, sign int32) {
	for _, source := range sources {
		if weight := sign * source.Weight; weight != 0 {
			c.rulesOf(t).add(c.countOf(c.hold(t, &source.PodAffinityTerm, weight)), weight)
		}
	}
}

func (c *affinityCompiler) addRequired(t *model.Template, sources []corev1.PodAffinityTerm) {
	var terms []affinityTerm
	var all *podSet
	for _, source := range sources {
		term := c.hold(t, &source, hardPodAffinityWeight)
		if terms = append(terms, term); all == nil {
			all = term.selected
		} else {
			all = &podSet{slices.DeleteFunc(slices.Clone(all.templates), func(peer *model.Template) bool { return !slices.Contains(term.selected.templates, peer) })}
		}
	}
	for _, term := range terms {
		rules := c.rulesOf(t)
		rules.required, rules.matchesSelf = append(rules.required, c.countOf(affinityTerm{selected: all, key: term.key})), slices.Contains(all.templates, t)
	}
}

// hold resolves one of a template's terms, and notes the template among its holders.
func (c *affinityCompiler) hold(t *model.Template, source *corev1.PodAffinityTerm, weight int32) affinityTerm {
	selector := withOwnLabels(snapshot.Selector(source.LabelSelector), t.Labels, source.MatchLabelKeys, selection.In)
	selector = withOwnLabels(selector, t.Labels, source.MismatchLabelKeys, selection.NotIn)
	term := affinityTerm{c.topology.setOf(c.namespacesOf(t, source), selector), c.topology.keyOf(source.TopologyKey), weight}
	if c.holders[term] == nil {
		c.terms = append(c.terms, term)
	}
	c.holders[term] = append(c.holders[term], t)
	return term
}

func (c *affinityCompiler) namespacesOf(t *model.Template, source *corev1.PodAffinityTerm) []string {
	if source.NamespaceSelector == nil && len(source.Namespaces) == 0 {
		return []string{t.Namespace()}
	}
	selector := snapshot.Selector(source.NamespaceSelector)
	key := fmt.Sprint(source.Namespaces, source.NamespaceSelector == nil, selector)
	if _, known := c.namespaces[key]; !known {
		c.topology.index()
		c.namespaces[key] = slices.DeleteFunc(slices.Clone(c.topology.namespaces), func(namespace string) bool {
			return !slices.Contains(source.Namespaces, namespace) && !selector.Matches(c.topology.m.Snapshot.NamespaceLabels(namespace))
		})
	}
	return c.namespaces[key]
}

func (c *affinityCompiler) countOf(term affinityTerm) *podCount {
	if term.weight = 0; c.counts[term] == nil {
		c.counts[term] = c.plugin.counter.declare(c.topology.m, term.selected, term.key, nil)
	}
	return c.counts[term]
}
