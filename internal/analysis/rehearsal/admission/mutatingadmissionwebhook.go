package admission

import (
	"context"
	"slices"

	"upgradereadiness.dev/operator/internal/snapshot"
)

// mutatingAdmissionWebhook knows which mutating webhooks a request meets. What they change is inferred: see inheritance.
type mutatingAdmissionWebhook struct {
	hooks *byScope[*hook]
	known bool
}

func newMutatingAdmissionWebhook(set *webhookSet) *mutatingAdmissionWebhook {
	return &mutatingAdmissionWebhook{set.add(snapshot.MutatingWebhookConfigurations), wasRead(set.cluster, snapshot.MutatingWebhookConfigurations)}
}

func (*mutatingAdmissionWebhook) name() string { return "MutatingAdmissionWebhook" }

func (p *mutatingAdmissionWebhook) hears(s scope) bool { return len(p.hooks.in(s)) > 0 }

func (p *mutatingAdmissionWebhook) intercept(ctx context.Context, r *request, result *verdict) {
	for _, h := range p.hooks.in(r.scope) {
		if h.call(ctx, r, result) {
			h.doubt(r, result, "the changes of")
		}
	}
}

// applies reports whether some webhook may change a request.
func (p *mutatingAdmissionWebhook) applies(ctx context.Context, r *request) bool {
	return !p.known || slices.ContainsFunc(p.hooks.in(r.scope), func(h *hook) bool { return h.call(ctx, r, &verdict{}) })
}

func (p *mutatingAdmissionWebhook) none() bool { return len(p.hooks.all) == 0 }
