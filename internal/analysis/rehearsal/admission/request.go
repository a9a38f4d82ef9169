package admission

import (
	"context"
	"slices"
	"strings"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/labels"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/admission/partial"
	"upgradereadiness.dev/operator/internal/analysis/webhooks"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// write is a kind of request that a roll needs.
type write struct {
	webhooks.Request
	// object is the type of the object that is sent.
	object snapshot.Type
	// words name it in a message.
	words string
}

// scope is all that rules and namespace selectors look at.
type scope struct {
	*write
	namespace string
}

// request is one write, as far as it is known beforehand.
type request struct {
	scope
	cluster *snapshot.Snapshot
	// name is empty if it is not known.
	name   string
	labels labels.Labels
	// objects returns the new and the old object, either of which may be nil.
	objects func() (object, old any)
	// users are who may send it.
	users []partial.Fields
	// unmutated is the request as mutating webhooks get it, or nil if that is the same.
	unmutated *request

	inputs []*partial.Input
}

// input returns the request as CEL sees it, when one of the users sends it.
func (r *request) input(user int) *partial.Input {
	if r.inputs == nil {
		objects := sync.OnceValues(r.objects)
		object := partial.Lazy(func() any { object, _ := objects(); return object })
		old := partial.Lazy(func() any { _, old := objects(); return old })
		for _, userInfo := range r.users {
			r.inputs = append(r.inputs, partial.NewInput(partial.Fields{
				"object": object, "oldObject": old, "request": lazily(func() any { return r.attributes(userInfo) }), "namespaceObject": lazily(r.namespaceObject),
			}))
		}
	}
	return r.inputs[user]
}

func lazily(value func() any) partial.Lazy { return sync.OnceValue(value) }

func (r *request) attributes(userInfo partial.Fields) any {
	kind := map[string]any{"group": r.object.Group(), "version": "v1", "kind": r.object.Kind}
	resource := map[string]any{"group": r.Group, "version": "v1", "resource": r.Resource}
	attributes := partial.Fields{
		"operation": string(r.Operation), "dryRun": false, "userInfo": userInfo, "namespace": orAbsent(r.namespace),
		"kind": kind, "requestKind": kind, "resource": resource, "requestResource": resource,
		"subResource": orAbsent(r.Subresource), "requestSubResource": orAbsent(r.Subresource),
	}
	if r.name != "" {
		attributes["name"] = r.name
	}
	return attributes
}

func (r *request) namespaceObject() any {
	if r.namespace == "" {
		return nil
	}
	return partial.Fields{"metadata": metadata("", r.namespace, r.cluster.NamespaceLabels(r.namespace).Map())}
}

func orAbsent(text string) any {
	if text == "" {
		return nil
	}
	return text
}

// metadata leaves the name unknown if it is empty.
func metadata(namespace, name string, set map[string]string) partial.Fields {
	fields := partial.Fields{"namespace": orAbsent(namespace), "labels": partial.Strings(set)}
	if name != "" {
		fields["name"] = name
	}
	return fields
}

// The users that send a roll's requests. A controller has an account of its own only with --use-service-account-credentials.
var (
	anyUser        = []partial.Fields{{}}
	scheduler      = []partial.Fields{user("system:kube-scheduler")}
	aKubelet       = []partial.Fields{user("system:node:any", "system:nodes")}
	apiServer      = []partial.Fields{user("system:apiserver", "system:masters")}
	nodeController = controller("node-controller")

	podControllers = map[string][]partial.Fields{
		snapshot.KindReplicaSet: controller("replicaset-controller"), snapshot.KindDeployment: controller("replicaset-controller"),
		snapshot.KindStatefulSet: controller("statefulset-controller"), snapshot.KindDaemonSet: controller("daemon-set-controller"),
		snapshot.KindJob: controller("job-controller"), snapshot.KindReplicationController: controller("replication-controller"),
	}
)

func user(name string, groups ...string) partial.Fields {
	return partial.Fields{"username": name, "groups": partial.List(append(groups, "system:authenticated")...)}
}

func controller(account string) []partial.Fields {
	return []partial.Fields{
		user("system:serviceaccount:kube-system:"+account, "system:serviceaccounts", "system:serviceaccounts:kube-system"),
		user("system:kube-controller-manager"),
	}
}

// condition is a test of requests.
type condition struct {
	test *partial.Test
	// readsUser marks expressions that have to be tried for each user who may send a request.
	readsUser bool
	empty     bool
}

func newCondition(evaluator *partial.Evaluator, source partial.Source) condition {
	mentions := func(expression string) bool { return strings.Contains(expression, "userInfo") }
	return condition{
		test: evaluator.Test(source), empty: len(source.Expressions) == 0,
		readsUser: slices.ContainsFunc(source.Expressions, mentions) ||
			slices.ContainsFunc(source.Variables, func(v admissionv1.Variable) bool { return mentions(v.Expression) }),
	}
}

func (c condition) on(ctx context.Context, r *request) partial.Outcome {
	if c.empty {
		return partial.Outcome{}
	}
	outcome := c.test.On(ctx, r.input(0))
	for i := 1; c.readsUser && i < len(r.users); i++ {
		if c.test.On(ctx, r.input(i)) != outcome {
			return partial.Outcome{Unknown: "request.userInfo"}
		}
	}
	return outcome
}

// selects reports whether a namespace selector takes a scope in. It does not apply outside namespaces.
func (s scope) selects(cluster *snapshot.Snapshot, selector labels.Selector) bool {
	return s.namespace == "" || selector.Empty() || selector.Matches(cluster.NamespaceLabels(s.namespace))
}

// mayMatch reports whether a policy's or a binding's match takes in some requests of a scope.
func (s scope) mayMatch(cluster *snapshot.Snapshot, match *snapshot.ResourceMatch) bool {
	covers := func(rule admissionv1.NamedRuleWithOperations) bool { return s.CoveredBy(rule.RuleWithOperations) }
	return (len(match.Rules) == 0 || slices.ContainsFunc(match.Rules, covers)) && s.selects(cluster, match.NamespaceSelector)
}

// matches completes mayMatch for one request.
func (r *request) matches(match *snapshot.ResourceMatch) bool {
	covers := func(rule admissionv1.NamedRuleWithOperations) bool {
		return (len(rule.ResourceNames) == 0 || slices.Contains(rule.ResourceNames, r.name)) && r.CoveredBy(rule.RuleWithOperations)
	}
	return match.ObjectSelector.Matches(r.labels) && !slices.ContainsFunc(match.Excluded, covers) &&
		(len(match.Rules) == 0 || slices.ContainsFunc(match.Rules, covers))
}

// byScope remembers which of some rules apply to each scope, so that a request meets only those.
type byScope[T any] struct {
	all     []T
	applies func(T, scope) bool
	known   map[scope][]T
}

func (b *byScope[T]) in(s scope) []T {
	rules, found := b.known[s]
	if found || len(b.all) == 0 {
		return rules
	}
	for _, rule := range b.all {
		if b.applies(rule, s) {
			rules = append(rules, rule)
		}
	}
	if b.known == nil {
		b.known = map[scope][]T{}
	}
	b.known[s] = rules
	return rules
}
