package admission

import (
	"context"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"upgradereadiness.dev/operator/internal/analysis/webhooks"
	"upgradereadiness.dev/operator/internal/releases/kubeversion"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// Reach is what a webhook's matchConditions let through to it, of the writes of an upgrade.
type Reach struct {
	// Writes has each kind of request that may get to it, with whether some such request surely does.
	Writes map[webhooks.Request]bool
	// PodsIn has the namespaces in which it may have to admit a pod, with whether it surely does.
	PodsIn map[string]bool
}

// The writes that an upgrade needs, and the rehearsal does not follow.
var (
	deleteNode = &write{webhooks.Request{Operation: admissionv1.Delete, Resource: "nodes", ClusterScoped: true}, core("Node"), "the node's deletion"}
	leaseType  = snapshot.Type{APIVersion: "coordination.k8s.io/v1", Kind: "Lease"}
	takeLease  = &write{webhooks.Request{Operation: admissionv1.Create, Group: leaseType.Group(), Resource: "leases"}, leaseType, "a Lease"}
	renewLease = &write{webhooks.Request{Operation: admissionv1.Update, Group: leaseType.Group(), Resource: "leases"}, leaseType, "a Lease"}
)

// ReachOfConditions tries every write of an upgrade on the fail-closed webhooks that have matchConditions.
func ReachOfConditions(ctx context.Context, cluster *snapshot.Snapshot, target kubeversion.Minor) map[*snapshot.Webhook]Reach {
	c := New(ctx, cluster, target)
	probe := &conditionProbe{reach: map[*snapshot.Webhook]Reach{}, hooks: byScope[*hook]{applies: c.hooks.applies}}
	for _, h := range c.hooks.all {
		if h.FailClosed && len(h.MatchConditions) > 0 {
			probe.hooks.all = append(probe.hooks.all, h)
			probe.reach[h.Webhook] = Reach{map[webhooks.Request]bool{}, map[string]bool{}}
		}
	}
	c.validators, c.interceptors = nil, []interceptor{probe}
	for _, app := range cluster.Apps {
		c.tryApp(app)
	}
	for _, pdb := range snapshot.PodDisruptionBudgets.List(cluster) {
		c.PDBStatus(pdb)
	}
	for _, node := range cluster.Nodes {
		c.Cordon(node)
		c.Registration(node)
		c.passage(c.plain(deleteNode, "", node.Name, node.Labels, anyUser))
	}
	for _, w := range []*write{takeLease, renewLease} {
		c.passage(c.plain(w, corev1.NamespaceNodeLease, "", nil, aKubelet), c.plain(w, metav1.NamespaceSystem, "", nil, anyUser))
	}
	return probe.reach
}

func (c *Chain) tryApp(app *snapshot.App) {
	if w := app.Workload; w != nil && w.Replicas > 0 && len(app.Pods) == 0 {
		c.Next(w)
	}
	var last snapshot.Template
	for _, pod := range app.Pods {
		if pod.Template != last && pod.Active() && !pod.Mirror {
			last = pod.Template
			c.Replacement(pod)
			c.Eviction(StoredOf(pod))
			c.Termination(StoredOf(pod))
		}
	}
}

// conditionProbe stands in for the webhook plugins, and notes what gets to each webhook.
type conditionProbe struct {
	hooks byScope[*hook]
	reach map[*snapshot.Webhook]Reach
}

func (p *conditionProbe) hears(s scope) bool { return len(p.hooks.in(s)) > 0 }

func (p *conditionProbe) intercept(ctx context.Context, r *request, _ *verdict) {
	for _, h := range p.hooks.in(r.scope) {
		sent := h.view(r)
		if !h.ObjectSelector.Matches(sent.labels) {
			continue
		}
		if matched, reach := h.conditions.on(ctx, sent), p.reach[h.Webhook]; matched.False == 0 {
			reach.Writes[r.Request] = reach.Writes[r.Request] || matched.Unknown == ""
			if r.write == createPod {
				reach.PodsIn[r.namespace] = reach.PodsIn[r.namespace] || matched.Unknown == ""
			}
		}
	}
}
