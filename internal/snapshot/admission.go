package snapshot

import (
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// The kinds that decide how a pod is made and whether it is admitted.
const (
	ServiceAccounts                   KindOf[*ServiceAccount]     = "serviceaccounts"
	ControllerRevisions               KindOf[*ControllerRevision] = "controllerrevisions.apps"
	RuntimeClasses                    KindOf[*RuntimeClass]       = "runtimeclasses.node.k8s.io"
	ValidatingAdmissionPolicies       KindOf[*AdmissionPolicy]    = "validatingadmissionpolicies.admissionregistration.k8s.io"
	ValidatingAdmissionPolicyBindings KindOf[*PolicyBinding]      = "validatingadmissionpolicybindings.admissionregistration.k8s.io"
	MutatingAdmissionPolicyBindings   KindOf[*PolicyBinding]      = "mutatingadmissionpolicybindings.admissionregistration.k8s.io"
)

// ServiceAccount is a ServiceAccount.
type ServiceAccount struct {
	Meta
	// NoToken is automountServiceAccountToken: false.
	NoToken bool
}

// ControllerRevision is one revision of a StatefulSet's or a DaemonSet's pod template. Others are not kept.
type ControllerRevision struct {
	Meta
	Template
	AnnotationKeys AnnotationKeys
	Owner          *Owner
	Claims         []string
	// Number grows with each change of the owner's template, a rollback included.
	Number int64
}

// RuntimeClass is a RuntimeClass.
type RuntimeClass struct {
	Meta
	Overhead     corev1.ResourceList
	NodeSelector map[string]string
	Tolerations  []corev1.Toleration
}

// AdmissionPolicy is a ValidatingAdmissionPolicy.
type AdmissionPolicy struct {
	Meta
	Match      ResourceMatch
	FailClosed bool
	// ParamKind is nil for a policy without parameters.
	ParamKind *Type
	Variables []admissionv1.Variable
	// MatchConditions and Validations are CEL expressions.
	MatchConditions, Validations []string
	// Changed is when the spec was last written, or zero if that is not known.
	Changed Instant
}

// PolicyBinding is a ValidatingAdmissionPolicyBinding or a MutatingAdmissionPolicyBinding.
type PolicyBinding struct {
	Meta
	Policy string
	Match  ResourceMatch
	// Denies is false for a binding that only warns, audits or mutates.
	Denies bool
	// Params is nil for a binding that names none.
	Params *admissionv1.ParamRef
	// Changed is when the spec was last written, or zero if that is not known.
	Changed Instant
}

// ResourceMatch says which requests a policy or a binding applies to.
type ResourceMatch struct {
	// Rules is empty in a binding that takes all that its policy does.
	Rules, Excluded []admissionv1.NamedRuleWithOperations
	// NamespaceSelector and ObjectSelector are never nil.
	NamespaceSelector, ObjectSelector labels.Selector
}
