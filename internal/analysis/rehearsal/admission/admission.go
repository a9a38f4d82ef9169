// Package admission works out how the next pod of a workload comes to be: what its controller asks for, and what the
// API server makes of that. It also says what stands in the way of the other writes that a roll needs.
//
// Nothing here depends on the course of a roll. What does, the backends of a webhook and the usage of a quota, is
// handed to the simulation to count.
package admission

import (
	"context"
	"slices"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/admission/partial"
	"upgradereadiness.dev/operator/internal/releases/kubeversion"
	"upgradereadiness.dev/operator/internal/snapshot"
	"upgradereadiness.dev/operator/internal/snapshot/catalog"
)

// A plugin is one of the API server's admission plugins. It implements one or more of the interfaces below.
type plugin interface {
	// name is the one that --disable-admission-plugins takes.
	name() string
}

// A mutator changes a new pod, or refuses it.
type mutator interface {
	mutate(pod *draft) *Refusal
}

// A validator judges a new pod once all mutators have run.
type validator interface {
	validate(pod *draft) *Refusal
}

// An interceptor is configured to judge requests of any kind.
type interceptor interface {
	// hears reports whether intercept may have anything to say of a request in a scope.
	hears(s scope) bool
	intercept(ctx context.Context, r *request, result *verdict)
}

// Chain is a cluster's admission control. It is not safe for concurrent use. Its results are, other than a Usage.
type Chain struct {
	cluster *snapshot.Snapshot
	target  kubeversion.Minor
	// ctx ends the evaluation of CEL. What the chain returns afterwards is of no use.
	ctx context.Context

	mutators     []mutator
	validators   []validator
	interceptors []interceptor

	hooks            *webhookSet
	mutatingWebhooks *mutatingAdmissionWebhook
	mutatingPolicies *mutatingAdmissionPolicy
	limits           *limitRanger
	accounts         *serviceAccount
	priorities       *priority
	runtimeClasses   runtimeClass
	quotas           *resourceQuota
	kubelet          kubelet
	history          *history
	reducer          catalog.Reducer

	// pods holds the new pods of one namespace, and last the replacement that was asked for last.
	namespace  string
	pods       map[podKey]*Pod
	last       knownPod
	pdbs       map[string][]*snapshot.PodDisruptionBudget
	unmodelled []Unmodelled
}

// New prepares the admission of a cluster whose control plane is at the target release.
func New(ctx context.Context, cluster *snapshot.Snapshot, target kubeversion.Minor) *Chain {
	evaluator := &partial.Evaluator{}
	c := &Chain{
		cluster: cluster, target: target, ctx: ctx, hooks: &webhookSet{cluster: cluster, evaluator: evaluator}, history: &history{cluster: cluster},
		mutatingPolicies: newMutatingAdmissionPolicy(cluster), limits: newLimitRanger(cluster), accounts: newServiceAccount(cluster),
		priorities: newPriority(cluster), runtimeClasses: newRuntimeClass(cluster),
		quotas: newResourceQuota(cluster), kubelet: newKubelet(cluster), pods: map[podKey]*Pod{},
	}
	c.mutatingWebhooks = newMutatingAdmissionWebhook(c.hooks)

	// These are the default plugins that bear on a roll, in the API server's order.
	plugins := []plugin{
		namespaceLifecycle{cluster},
		c.limits,
		c.accounts,
		newPodSecurity(cluster, target),
		c.priorities,
		defaultTolerationSeconds{},
		c.runtimeClasses,
		c.mutatingPolicies,
		c.mutatingWebhooks,
		newValidatingAdmissionPolicy(cluster, evaluator),
		newValidatingAdmissionWebhook(c.hooks),
		c.quotas,
	}
	flags := readPluginFlags(cluster)
	c.unmodelled = flags.unmodelled
	for _, p := range slices.DeleteFunc(plugins, func(p plugin) bool { return slices.Contains(flags.disabled, p.name()) }) {
		if m, ok := p.(mutator); ok {
			c.mutators = append(c.mutators, m)
		}
		if v, ok := p.(validator); ok {
			c.validators = append(c.validators, v)
		}
		if i, ok := p.(interceptor); ok {
			c.interceptors = append(c.interceptors, i)
		}
	}
	return c
}

// Webhooks returns the fail-closed webhooks that answer only while a pod of the cluster is ready.
func (c *Chain) Webhooks() []*Webhook { return c.hooks.backedByPods }

// admit takes a pod that its controller asks for through the plugins, and through the writes that it needs to run.
func (c *Chain) admit(d *draft) *Pod {
	var create verdict
	for _, m := range c.mutators {
		create.refuse(m.mutate(d))
	}
	create.refuse(settlePodResources(d))
	d.seal(&c.reducer)
	for _, v := range c.validators {
		create.refuse(v.validate(d))
	}
	if c.heard(scope{createPod, d.namespace}) {
		c.intercept(&create, c.creation(d))
	}

	var bind, start verdict
	bind.refuse(c.limits.validateClaims(d))
	c.intercept(&bind, c.scheduling(d)...)
	start.refuse(c.kubelet.start(d))
	c.intercept(&start, c.statusReport(d.stored()))

	if d.Spec.Has(snapshot.InSchedulingGroup) {
		d.unmodelled = append(d.unmodelled, Unmodelled{What: "its schedulingGroup, whose pods may be scheduled only together"})
	}
	return &Pod{
		Stored: d.stored(), Claims: d.claims, Drift: d.drift(), Create: create.Passage, Bind: bind.Passage, Start: start.Passage,
		Charges:    c.quotas.charges(d.namespace, d.Spec, running),
		Unmodelled: slices.Concat(c.doubts(d, &create), bind.unmodelled(), start.unmodelled(), d.unmodelled, c.quotas.unmodelled(d)),
	}
}

func (c *Chain) intercept(result *verdict, requests ...*request) {
	for _, r := range requests {
		for i := 0; r != nil && i < len(c.interceptors); i++ {
			c.interceptors[i].intercept(c.ctx, r, result)
		}
	}
}

// heard reports whether some plugin may judge a request in a scope. Most are not, and are then nil.
func (c *Chain) heard(s scope) bool {
	return slices.ContainsFunc(c.interceptors, func(i interceptor) bool { return i.hears(s) })
}

// doubts returns what may refuse a pod's creation. It leaves out what has admitted such a pod since it last changed.
func (c *Chain) doubts(d *draft, create *verdict) []Unmodelled {
	var unmodelled []Unmodelled
	for _, doubt := range create.doubts {
		newest := c.history.newestLike(d, doubt.since)
		met, unmet := doubt.since != 0 && doubt.since < newest, newest != 0 && doubt.since > newest
		if met && !doubt.lasting || doubt.onlyIfNewer && !unmet {
			continue
		}
		doubt.Suspect = doubt.Suspect || doubt.denies && unmet
		unmodelled = append(unmodelled, doubt.Unmodelled)
	}
	return unmodelled
}
