package admission

import (
	"context"

	"upgradereadiness.dev/operator/internal/snapshot"
)

// validatingAdmissionWebhook knows which validating webhooks a request meets. One that answers is taken to admit it.
type validatingAdmissionWebhook struct {
	hooks *byScope[*hook]
}

func newValidatingAdmissionWebhook(set *webhookSet) validatingAdmissionWebhook {
	return validatingAdmissionWebhook{set.add(snapshot.ValidatingWebhookConfigurations)}
}

func (validatingAdmissionWebhook) name() string { return "ValidatingAdmissionWebhook" }

func (p validatingAdmissionWebhook) hears(s scope) bool { return len(p.hooks.in(s)) > 0 }

func (p validatingAdmissionWebhook) intercept(ctx context.Context, r *request, result *verdict) {
	for _, h := range p.hooks.in(r.scope) {
		if h.call(ctx, r, result) {
			h.doubt(r, result, "the answer of")
		}
	}
}
