package scheduler

import (
	"iter"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// topology resolves the selectors and topology keys of the plugins that relate pods to pods. It is used only while
// those are set up. Each selector is resolved once, so placing a pod costs a look at the pods that its rules name.
type topology struct {
	m          *model.Model
	templates  map[string]*snapshot.LabelIndex[*model.Template]
	namespaces []string
	keys       map[string]*topologyKey
	sets       map[string]*podSet
}

// topologyKey numbers the values of a node label.
type topologyKey struct {
	// domainOf is None for a node without the label.
	domainOf []int32
	domains  int
	labelled snapshot.NodeSet
	// members holds each domain's nodes. It is nil if no two nodes share a value.
	members []snapshot.NodeSet
}

// podSet is the pods that a selector matches in some namespaces.
type podSet struct {
	templates []*model.Template
}

func newTopology(m *model.Model) *topology {
	return &topology{m: m, keys: map[string]*topologyKey{}, sets: map[string]*podSet{}}
}

func (t *topology) index() {
	if t.templates != nil {
		return
	}
	t.templates = map[string]*snapshot.LabelIndex[*model.Template]{}
	for _, template := range t.m.Templates {
		namespace := template.Namespace()
		if t.templates[namespace] == nil {
			t.templates[namespace], t.namespaces = &snapshot.LabelIndex[*model.Template]{}, append(t.namespaces, namespace)
		}
		t.templates[namespace].Add(template.Labels, template)
	}
}

func (t *topology) setOf(namespaces []string, selector labels.Selector) *podSet {
	key := strings.Join(namespaces, ",") + " " + selector.String()
	if _, selectable := selector.Requirements(); !selectable {
		key = ""
	}
	if t.sets[key] == nil {
		t.index()
		t.sets[key] = &podSet{}
		for _, namespace := range namespaces {
			t.sets[key].templates = append(t.sets[key].templates, t.templates[namespace].Select(selector)...)
		}
	}
	return t.sets[key]
}

func (s *podSet) size() int {
	size := 0
	for _, t := range s.templates {
		size += len(t.Replicas)
	}
	return size
}

// version changes whenever one of the set's pods is bound or removed.
func (s *podSet) version(cluster *Cluster) uint64 {
	var moves uint64
	for _, t := range s.templates {
		moves += uint64(cluster.moves[t.ID])
	}
	return moves
}

// withOwnLabels adds to a selector what matchLabelKeys or mismatchLabelKeys take from the pod's own labels.
func withOwnLabels(selector labels.Selector, own snapshot.Labels, keys []string, operator selection.Operator) labels.Selector {
	for _, key := range keys {
		if value, has := own.Lookup(key); has {
			if requirement, err := labels.NewRequirement(key, operator, []string{value}); err == nil {
				selector = selector.Add(*requirement)
			}
		}
	}
	return selector
}

func (t *topology) keyOf(name string) *topologyKey {
	if key := t.keys[name]; key != nil {
		return key
	}
	nodes := t.m.NodeIndex.Nodes
	key := &topologyKey{domainOf: slices.Repeat([]int32{model.None}, len(nodes)), labelled: snapshot.NewNodeSet(len(nodes))}
	domains := map[string]int32{}
	for i, node := range nodes {
		if value, has := node.Labels[name]; has {
			if _, known := domains[value]; !known {
				domains[value] = int32(len(domains))
			}
			key.domainOf[i] = domains[value]
			key.labelled.Add(i)
		}
	}
	if key.domains = len(domains); key.domains < key.labelled.Len() {
		for range key.domains {
			key.members = append(key.members, snapshot.NewNodeSet(len(nodes)))
		}
		for node := range key.labelled.All() {
			key.members[key.domainOf[node]].Add(node)
		}
	}
	t.keys[name] = key
	return key
}

// domainsIn yields the domains that have a node in a set, all of whose nodes have the label.
func (k *topologyKey) domainsIn(nodes snapshot.NodeSet) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		if k.members == nil {
			for node := range nodes.All() {
				if !yield(k.domainOf[node]) {
					return
				}
			}
		}
		for domain, members := range k.members {
			if members.Meets(nodes) && !yield(int32(domain)) {
				return
			}
		}
	}
}
