package clusterapi

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// MachineDrainRule changes what a drain does with some pods.
type MachineDrainRule struct {
	snapshot.Meta
	Action nodepool.Action
	// Machines pairs a Machine's selector with its Cluster's, and Pods a pod's with its namespace's. Empty selects all.
	Machines, Pods []selectorPair
}

type selectorPair struct{ object, parent labels.Selector }

func selects(pairs []selectorPair, object, parent snapshot.Labels) bool {
	return len(pairs) == 0 || slices.ContainsFunc(pairs, func(p selectorPair) bool { return p.object.Matches(object) && p.parent.Matches(parent) })
}

type drainRuleFields struct {
	Spec struct {
		Drain struct {
			Behavior string `json:"behavior,omitempty"`
		} `json:"drain"`
		Machines []struct {
			Selector        metav1.LabelSelector `json:"selector,omitzero"`
			ClusterSelector metav1.LabelSelector `json:"clusterSelector,omitzero"`
		} `json:"machines,omitempty"`
		Pods []struct {
			Selector          metav1.LabelSelector `json:"selector,omitzero"`
			NamespaceSelector metav1.LabelSelector `json:"namespaceSelector,omitzero"`
		} `json:"pods,omitempty"`
	} `json:"spec"`
}

func compactDrainRule(meta snapshot.Meta, fields *drainRuleFields) snapshot.Object {
	rule := &MachineDrainRule{Meta: meta, Action: actionOf(fields.Spec.Drain.Behavior)}
	for _, m := range fields.Spec.Machines {
		rule.Machines = append(rule.Machines, selectorPair{snapshot.Selector(&m.Selector), snapshot.Selector(&m.ClusterSelector)})
	}
	for _, p := range fields.Spec.Pods {
		rule.Pods = append(rule.Pods, selectorPair{snapshot.Selector(&p.Selector), snapshot.Selector(&p.NamespaceSelector)})
	}
	return rule
}

// actionOf reads a rule's behavior or the value of a pod's drain label.
func actionOf(behavior string) nodepool.Action {
	switch strings.ToLower(behavior) {
	case "skip":
		return nodepool.Skip
	case "waitcompleted", "wait-completed":
		return nodepool.WaitCompleted
	}
	return nodepool.Evict
}

// drainer is kubectl's, but for the pods that a label or a MachineDrainRule names.
type drainer struct {
	nodepool.Kubectl
	// namespaces holds the labels of each, if there are rules.
	namespaces map[string]snapshot.Labels
	// rules are those of the pool's Machines, in name order. The first that selects a pod counts.
	rules []*MachineDrainRule
}

func newDrainer(cluster *snapshot.Snapshot, node *snapshot.Node) drainer {
	var machineLabels, clusterLabels snapshot.Labels
	if machine := machineOf(cluster, node); machine != nil {
		machineLabels = machine.Labels
	}
	if own := clusterOf(cluster, node); own != nil {
		clusterLabels = own.Labels
	}
	rules := slices.DeleteFunc(MachineDrainRules.List(cluster), func(rule *MachineDrainRule) bool {
		return rule.Namespace != node.Annotations.Get(prefix+"cluster-namespace") || !selects(rule.Machines, machineLabels, clusterLabels)
	})
	d := drainer{Kubectl: nodepool.Kubectl{Name: "Cluster API"}, rules: rules, namespaces: map[string]snapshot.Labels{}}
	for i := 0; i < len(cluster.Apps) && len(rules) > 0; i++ {
		if name := cluster.Apps[i].Ref.Namespace; d.namespaces[name].Empty() {
			d.namespaces[name] = cluster.NamespaceLabels(name)
		}
	}
	return d
}

func (d drainer) Action(pod *snapshot.Pod) nodepool.Action {
	if action := cmp.Or(d.Kubectl.Action(pod), actionOf(pod.Labels.Get(prefix+"drain"))); action != nodepool.Evict {
		return action
	}
	for _, rule := range d.rules {
		if selects(rule.Pods, pod.Labels, d.namespaces[pod.Namespace]) {
			return rule.Action
		}
	}
	return nodepool.Evict
}

func clusterOf(cluster *snapshot.Snapshot, node *snapshot.Node) *Cluster {
	return Clusters.Get(cluster, node.Annotations.Get(prefix+"cluster-namespace"), node.Annotations.Get(prefix+"cluster-name"))
}
