package admission

import (
	"context"
	"slices"

	"upgradereadiness.dev/operator/internal/snapshot"
)

// mutatingAdmissionPolicy knows which bindings may apply to a new pod. The policies are not read, and what they change
// is inferred as for a webhook: see inheritance.
type mutatingAdmissionPolicy struct {
	bindings *byScope[*snapshot.PolicyBinding]
}

func newMutatingAdmissionPolicy(cluster *snapshot.Snapshot) *mutatingAdmissionPolicy {
	return &mutatingAdmissionPolicy{&byScope[*snapshot.PolicyBinding]{
		all: snapshot.MutatingAdmissionPolicyBindings.List(cluster),
		applies: func(b *snapshot.PolicyBinding, in scope) bool {
			return in.write == createPod && in.mayMatch(cluster, &b.Match)
		},
	}}
}

func (*mutatingAdmissionPolicy) name() string { return "MutatingAdmissionPolicy" }

func (p *mutatingAdmissionPolicy) hears(s scope) bool { return len(p.bindings.in(s)) > 0 }

func (p *mutatingAdmissionPolicy) intercept(_ context.Context, r *request, result *verdict) {
	for _, binding := range p.bindings.in(r.scope) {
		if r.unmutated.matches(&binding.Match) {
			result.doubts = append(result.doubts, doubt{since: binding.Changed, onlyIfNewer: true, Unmodelled: Unmodelled{
				Object: binding.Ref(), What: "the changes of MutatingAdmissionPolicy " + binding.Policy + ", whose binding is newer than its pods",
			}})
		}
	}
}

// applies reports whether some policy may change a request.
func (p *mutatingAdmissionPolicy) applies(r *request) bool {
	return slices.ContainsFunc(p.bindings.in(r.scope), func(b *snapshot.PolicyBinding) bool { return r.unmutated.matches(&b.Match) })
}
