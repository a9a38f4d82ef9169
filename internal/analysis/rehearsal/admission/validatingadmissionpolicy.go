package admission

import (
	"cmp"
	"context"
	"fmt"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/utils/ptr"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/admission/partial"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// validatingAdmissionPolicy evaluates the policies that have a binding that denies.
type validatingAdmissionPolicy struct {
	cluster *snapshot.Snapshot
	bound   *byScope[*boundPolicy]
	// configMapsKnown means that a parameter ConfigMap that is not in the snapshot does not exist.
	configMapsKnown bool
}

// boundPolicy is a policy with one of its bindings.
type boundPolicy struct {
	*snapshot.AdmissionPolicy
	binding                 *snapshot.PolicyBinding
	conditions, validations condition
}

func newValidatingAdmissionPolicy(cluster *snapshot.Snapshot, evaluator *partial.Evaluator) *validatingAdmissionPolicy {
	bound := &byScope[*boundPolicy]{applies: func(b *boundPolicy, in scope) bool {
		return in.mayMatch(cluster, &b.Match) && in.mayMatch(cluster, &b.binding.Match)
	}}
	for _, binding := range snapshot.ValidatingAdmissionPolicyBindings.List(cluster) {
		policy := snapshot.ValidatingAdmissionPolicies.Get(cluster, "", binding.Policy)
		if policy == nil || len(policy.Match.Rules) == 0 {
			continue
		}
		validations := partial.Source{
			Expressions: policy.Validations, Variables: policy.Variables,
			DeclaresParams: policy.ParamKind != nil, HasParams: policy.ParamKind != nil && binding.Params != nil,
		}
		conditions := validations
		conditions.Expressions, conditions.NoNamespace = policy.MatchConditions, true
		// A binding that only warns still refuses when its parameters are missing.
		if binding.Denies || validations.HasParams {
			bound.all = append(bound.all, &boundPolicy{policy, binding, newCondition(evaluator, conditions), newCondition(evaluator, validations)})
		}
	}
	return &validatingAdmissionPolicy{cluster, bound, wasRead(cluster, snapshot.ConfigMaps) && holdsAny(cluster, snapshot.ConfigMaps)}
}

func (*validatingAdmissionPolicy) name() string { return "ValidatingAdmissionPolicy" }

func (p *validatingAdmissionPolicy) hears(s scope) bool { return len(p.bound.in(s)) > 0 }

func (p *validatingAdmissionPolicy) intercept(ctx context.Context, r *request, result *verdict) {
	for _, b := range p.bound.in(r.scope) {
		if result.Refusal != nil {
			return
		}
		if r.matches(&b.Match) && r.matches(&b.binding.Match) {
			p.evaluate(ctx, b, r, result)
		}
	}
}

func (p *validatingAdmissionPolicy) evaluate(ctx context.Context, b *boundPolicy, r *request, result *verdict) {
	params := p.paramsOf(b, r.namespace)
	deniesWithout := params != paramsPresent && b.FailClosed &&
		ptr.Deref(b.binding.Params.ParameterNotFoundAction, admissionv1.DenyAction) == admissionv1.DenyAction
	if params == paramsMissing && deniesWithout {
		result.refuse(refusal(PolicyDenies, b.binding.Ref(),
			fmt.Sprintf("ValidatingAdmissionPolicy %s denies %s, since its parameters, ConfigMap %s, do not exist", b.Name, r.words, b.binding.Params.Name),
			"Create that ConfigMap again, or set the binding's paramRef.parameterNotFoundAction to Allow."))
	}
	if params == paramsMissing || !b.binding.Denies {
		return
	}
	problem, unknown := b.judge(ctx, r)
	// If the parameters are missing, parameterNotFoundAction decides. The result is known only if the expressions agree with it.
	if params == paramsUnknown && (problem != "") != deniesWithout {
		problem, unknown = "", "params"
	}
	switch {
	case problem != "":
		result.refuse(refusal(PolicyDenies, b.Ref(), fmt.Sprintf("ValidatingAdmissionPolicy %s denies %s: %s", b.Name, r.words, problem),
			fmt.Sprintf("Change what the policy objects to, or leave it out in the matchResources of binding %s.", b.binding.Name)))
	case unknown != "":
		result.doubts = append(result.doubts, b.doubt(r, unknown))
	}
}

// judge says what a policy objects to, or else what it would have to know.
func (b *boundPolicy) judge(ctx context.Context, r *request) (problem, unknown string) {
	matched := b.conditions.on(ctx, r)
	switch {
	case matched.False > 0, matched.Failed > 0 && !b.FailClosed:
		return "", ""
	case matched.Failed > 0 && matched.Unknown == "":
		return fmt.Sprintf("its matchCondition %d ends in an error", matched.Failed), ""
	}
	valid := b.validations.on(ctx, r)
	switch {
	case valid.False > 0:
		problem = fmt.Sprintf("its validation %d is false", valid.False)
	case valid.Failed > 0 && b.FailClosed:
		problem = fmt.Sprintf("its validation %d ends in an error", valid.Failed)
	case matched.Failed > 0:
		return "", matched.Unknown
	default:
		return "", valid.Unknown
	}
	if matched.Unknown != "" {
		return "", matched.Unknown
	}
	return problem, ""
}

func (b *boundPolicy) doubt(r *request, unknown string) doubt {
	d := doubt{denies: true, Unmodelled: Unmodelled{
		Object: b.Ref(), What: fmt.Sprintf("what ValidatingAdmissionPolicy %s says of %s, for which it needs %s", b.Name, r.words, unknown),
	}}
	if b.Changed != 0 && b.binding.Changed != 0 {
		d.since = max(b.Changed, b.binding.Changed)
	}
	// Its parameters can change while the policy does not.
	d.lasting = b.ParamKind != nil
	return d
}

// paramState says whether the parameters that a binding names exist. Their content is never known.
type paramState uint8

const (
	// paramsPresent is also a policy or a binding without parameters.
	paramsPresent paramState = iota
	paramsMissing
	paramsUnknown
)

func (p *validatingAdmissionPolicy) paramsOf(b *boundPolicy, namespace string) paramState {
	ref := b.binding.Params
	switch {
	case b.ParamKind == nil || ref == nil:
		return paramsPresent
	case *b.ParamKind != core("ConfigMap") || ref.Name == "" || !p.configMapsKnown:
		return paramsUnknown
	case snapshot.ConfigMaps.Get(p.cluster, cmp.Or(ref.Namespace, namespace), ref.Name) == nil:
		return paramsMissing
	}
	return paramsPresent
}
