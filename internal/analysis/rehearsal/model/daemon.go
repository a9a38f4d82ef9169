package model

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"upgradereadiness.dev/operator/internal/analysis/hosts"
	"upgradereadiness.dev/operator/internal/analysis/pdb"
	"upgradereadiness.dev/operator/internal/analysis/pdb/operated"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// runsPerNode reports whether each of an app's pods belongs to its node: a DaemonSet's, a static pod, or those of a
// custom controller that pins one to each node by name.
func (b *builder) runsPerNode(app *snapshot.App) bool {
	switch {
	case app.Workload != nil:
		return app.Workload.Kind == snapshot.KindDaemonSet
	case len(app.Pods) == 0:
		return false
	case app.Pods[0].Mirror, app.Pods[0].OfDaemonSet():
		return true
	case app.Bare():
		return false
	}
	// Asking for the PDBs ties the model to them, so it is done only where they can matter.
	if operated.MayBePerNode(app.Pods[0]) {
		if pdbs := pdb.All.Of(b.in).Of(app.Pods[0]); len(pdbs) == 1 && pdbs[0].Release != nil && pdbs[0].Release.PerNode {
			return true
		}
	}
	return b.pinsOneToEachNode(app)
}

func (b *builder) pinsOneToEachNode(app *snapshot.App) bool {
	covered, pools := map[NodeID]bool{}, map[*Pool]bool{}
	for _, pod := range app.Pods {
		if !pod.Active() {
			continue
		}
		if pinOf(pod) == "" || len(pod.Claims) > 0 {
			return false
		}
		// The node of a pod may just have been deleted.
		if node, exists := b.nodeIDs[pinOf(pod)]; exists {
			if covered[node] {
				return false
			}
			covered[node], pools[b.m.Nodes[node].Pool] = true, true
		}
	}
	first := app.Pods[0]
	if len(covered) == 0 || len(covered) == 1 && first.PinnedTo() == "" {
		return false
	}
	selector := maps.Clone(first.Spec.NodeRules.NodeSelector)
	delete(selector, corev1.LabelHostname)
	eligible := b.m.NodeIndex.Eligible(&snapshot.NodeRules{NodeSelector: selector, Tolerations: first.Spec.NodeRules.Tolerations})
	for pool := range pools {
		if slices.ContainsFunc(pool.Nodes, func(id NodeID) bool {
			node := &b.m.Nodes[id]
			return !covered[id] && eligible.Has(int(id)) && node.Source.Ready && !node.Source.Cordoned && !hosts.Settling(b.in, node.Source)
		}) {
			return false
		}
	}
	return true
}

// pinOf returns the name of the only node that a pod accepts, or "".
func pinOf(pod *snapshot.Pod) string {
	if name := pod.PinnedTo(); name != "" {
		return name
	}
	hostname := pod.Spec.NodeRules.NodeSelector[corev1.LabelHostname]
	if affinity := pod.Spec.NodeRules.Affinity; affinity != nil && affinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		if terms := affinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms; len(terms) == 1 {
			for _, expression := range terms[0].MatchExpressions {
				if expression.Key == corev1.LabelHostname && expression.Operator == corev1.NodeSelectorOpIn && len(expression.Values) == 1 {
					hostname = expression.Values[0]
				}
			}
		}
	}
	if hostname == "" {
		return ""
	}
	// The label can differ from the node's name.
	return cmp.Or(pod.Node, hostname)
}

// addToNewNodes gives a pod from a DaemonSet's present template to each new node that it selects.
func (a *appBuilder) addToNewNodes(set *snapshot.Workload) {
	if set.Terminating {
		return
	}
	m, controller := a.b.m, a.controllerFor(set)
	t := a.templateOfNew(a.b.chain.Next(set), controller)
	eligible := m.NodeIndex.Eligible(t.Spec.NodeRules)
	for _, id := range a.app.Replicas {
		replica := &m.Replicas[id]
		if successor := m.Nodes[replica.Home].Successor; replica.Phase == Ready && a.app.Unplaced == nil && successor != None && !eligible.Has(int(successor)) {
			a.app.Unplaced = &Cause{Kind: NoNodeFits, Detail: fmt.Sprintf("its template does not select or tolerate the successor of node %s", replica.Pod.Node)}
		}
	}
	replica := Replica{Pod: standIn(set, set.Name, t, set.Claims), Lineage: lineageOf(t, t), Outcome: Ready}
	if health := a.healthOfRevision(controller); !health.ready && health.failing != nil {
		replica.Outcome, t.Crashes = health.failing.Phase, crashOf(health.failing)
	}
	replica.Hash = hashOf(set.Namespace, set.Name)
	for node := range eligible.All() {
		if !m.Real(NodeID(node)) {
			a.b.addDaemon(replica, NodeID(node))
		}
	}
}

// addDaemons copies each real node's per-node pods that have no template to the new nodes that are modelled on it.
func (b *builder) addDaemons() {
	onNode := map[NodeID][]Replica{}
	for _, replica := range b.m.Replicas {
		if replica.Home == None || replica.Current.App.Source.Workload != nil || replica.Phase == Terminating {
			continue
		}
		if replica.Next == nil {
			b.makeSchedulable(replica.Current)
		}
		t := cmp.Or(replica.Next, replica.Current)
		replica.Lineage = lineageOf(t, t)
		onNode[replica.Home] = append(onNode[replica.Home], replica)
	}
	for id := len(b.m.Snapshot.Nodes); id < len(b.m.Nodes); id++ {
		for _, replica := range onNode[b.m.Nodes[id].Like] {
			b.addDaemon(replica, NodeID(id))
		}
	}
}

func (b *builder) addDaemon(replica Replica, home NodeID) {
	node := &b.m.Nodes[home]
	replica.Node, replica.Home, replica.Phase, replica.Hash = None, home, Gone, replica.Hash^node.Hash
	node.Daemons = append(node.Daemons, b.addReplica(replica))
}
