package admission

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"math/big"
	"strings"
	"testing"
	"time"

	"upgradereadiness.dev/operator/internal/checks/checktest"
	"upgradereadiness.dev/operator/internal/snapshot"
)

type cases = map[string]checktest.Case

const (
	byService = "clientConfig: {service: {namespace: policy, name: hook}}"
	exempting = "namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [policy, kube-system]}]}"

	service checktest.YAML = "{apiVersion: v1, kind: Service, metadata: {namespace: policy, name: hook}, spec: {selector: {app: hook}}}"
)

func on(group, resource, operation string) string {
	return fmt.Sprintf("rules: [{apiGroups: [%q], apiVersions: [v1], resources: [%q], operations: [%q]}]", group, resource, operation)
}

var onPods = on("", "pods", "CREATE")

func hook(fields ...string) string {
	return "{name: a.example.test, " + strings.Join(fields, ", ") + "}"
}

func configuration(hooks ...string) checktest.YAML {
	return checktest.YAML("{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: policy}, webhooks: [" + strings.Join(hooks, ", ") + "]}")
}

func backend(nodes ...string) *checktest.AppBuilder {
	return checktest.Deployment("hook", nodes...).In("policy")
}

// with is three nodes, an app in the namespace shop, and more.
func with(parts ...checktest.Part) checktest.Cluster {
	return checktest.Of(append([]checktest.Part{checktest.Nodes(3), checktest.Deployment("web", "n0")}, parts...)...)
}

func want(findings ...string) []string {
	for i := range findings {
		findings[i] += " ValidatingWebhookConfiguration/policy"
	}
	return findings
}

var (
	blocked = want("Blocker WebhookWithoutBackend")
	warned  = want("Warning WebhookWithoutBackend")
)

func TestWhatADeadWebhookReaches(t *testing.T) {
	dead := func(want []string, fields ...string) checktest.Case {
		return checktest.Case{Cluster: with(configuration(hook(append(fields, byService)...))), Want: want}
	}
	const optedIn = "namespaceSelector: {matchLabels: {inject: 'yes'}}"
	checktest.RunCases(t, cases{
		"pods":                           dead(blocked, onPods),
		"the end of pods":                dead(blocked, on("", "pods", "DELETE")),
		"evictions":                      dead(blocked, on("", "pods/eviction", "CREATE"), exempting),
		"nodes, whatever the namespaces": dead(blocked, on("", "nodes", "UPDATE"), optedIn),
		"Leases":                         dead(blocked, on("coordination.k8s.io", "leases", "*"), exempting),
		"everything":                     dead(blocked, on("*", "*", "*")),
		"other resources":                dead(warned, on("networking.k8s.io", "ingresses", "CREATE")),
		"another group's nodes":          dead(warned, on("longhorn.io", "nodes", "*")),
		"exec":                           dead(warned, on("", "pods/exec", "CONNECT")),
		"no namespace opted in":          dead(warned, onPods, optedIn),
		"no pod opted in":                dead(warned, onPods, "objectSelector: {matchLabels: {inject: 'yes'}}"),
		"a pod opted in":                 dead(blocked, onPods, "objectSelector: {matchLabels: {app: web}}"),
		"an eviction has no labels":      dead(warned, on("", "pods/eviction", "CREATE"), "objectSelector: {matchLabels: {app: web}}"),
		"it fails open":                  dead(nil, onPods, "failurePolicy: Ignore"),
		"it has no rules":                dead(nil),
		"conditions may exempt them":     dead(want("Unknown WebhookWithoutBackend"), onPods, "matchConditions: [{name: a, expression: 'has(object.spec.dnsConfig)'}]"),
		"they lack what conditions ask":  dead(warned, onPods, "matchConditions: [{name: a, expression: 'has(object.metadata.annotations)'}]"),
		"conditions exempt them":         dead(warned, onPods, `matchConditions: [{name: a, expression: 'request.namespace != "shop"'}]`),
		"conditions take them in":        dead(blocked, onPods, `matchConditions: [{name: a, expression: 'object.metadata.labels.app == "web"'}]`),
		"the status of PDBs, with none":  dead(warned, on("policy", "*/*", "*")),
		"the status of a PDB":            {Cluster: with(configuration(hook(on("policy", "*/*", "*"), byService)), checktest.Budget("web")), Want: blocked},
		"a namespace opted in": {
			Cluster: with(configuration(hook(onPods, byService, optedIn)), checktest.YAML("{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {inject: 'yes'}}}")),
			Want:    blocked,
		},
		"a workload that it keeps from having pods": {
			Cluster: checktest.Of(configuration(hook(onPods, byService, exempting)), checktest.Deployment("web").Replicas(2)), Want: blocked,
		},
		"one finding, of the worst webhook": {
			Cluster: with(configuration(hook(on("", "secrets", "*"), byService), hook(onPods, byService))), Want: blocked,
			Says: []string{"Service policy/hook does not exist", "1 more webhook", "kubectl delete validatingwebhookconfiguration policy"},
		},
	}, Check)
}

func TestBackends(t *testing.T) {
	webhook := configuration(hook(onPods, byService, exempting))
	manual := checktest.YAML("{apiVersion: v1, kind: Service, metadata: {namespace: policy, name: hook}}")
	slice := checktest.YAML(`{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, endpoints: [{}],
  metadata: {namespace: policy, name: a, labels: {kubernetes.io/service-name: hook}}}`)
	manifests := checktest.Of(webhook, service, backend().Replicas(2))
	manifests.Origin.FromFiles = true
	checktest.RunCases(t, cases{
		"healthy":            {Cluster: with(webhook, service, backend("n0", "n1"))},
		"scaled to zero":     {Cluster: with(webhook, service, backend()), Want: blocked},
		"crashing":           {Cluster: with(webhook, service, backend("n0").Unready(1, time.Second, "CrashLoopBackOff")), Want: blocked, Says: []string{"Get Deployment policy/hook ready"}},
		"starting":           {Cluster: with(webhook, service, backend("n0").Unready(1, time.Minute, "")), Want: warned},
		"starting for good":  {Cluster: with(webhook, service, backend("n0").Unready(1, time.Hour, "")), Want: blocked},
		"nowhere to go":      {Cluster: with(webhook, service, backend("").Unready(1, time.Second, "")), Want: blocked},
		"endpoints by hand":  {Cluster: with(webhook, manual, slice)},
		"none by hand":       {Cluster: with(webhook, manual), Want: blocked},
		"called by URL":      {Cluster: with(configuration(hook(onPods, "clientConfig: {url: 'https://example.test'}"))), Want: want("Info WebhookNotJudged")},
		"not applied yet":    {Cluster: manifests, Want: want("Info WebhookNotJudged")},
		"Services unread":    {Cluster: with(webhook, service).Without(snapshot.Services), Want: []string{"Unknown KindNotRead Service/"}},
		"pods unread":        {Cluster: with(webhook, service, backend("n0")).Without(snapshot.Pods), Want: []string{"Unknown KindNotRead Pod/"}},
		"unread, and no use": {Cluster: with().Without(snapshot.Services, snapshot.Pods)},
	}, Check)
}

func TestFragileWebhooks(t *testing.T) {
	webhook := configuration(hook(onPods, byService, exempting))
	wave := want("Warning WebhookBackendsInOneWave")
	const allAtOnce = "nodePools: [{name: workers, updateConfig: {maxUnavailablePercentage: 100}}]"
	budget := func(maxUnavailable string) checktest.Part {
		return checktest.Budget("hook").MaxUnavailable(maxUnavailable).With("metadata: {namespace: policy}")
	}
	checktest.RunCases(t, cases{
		"one backend":            {Cluster: with(webhook, service, backend("n0")), Want: wave, Says: []string{"only one backend"}},
		"on other resources":     {Cluster: with(configuration(hook(on("cert-manager.io", "*", "*"), byService)), service, backend("n0"))},
		"all on one node":        {Cluster: with(webhook, service, backend("n0", "n0")), Want: wave, Says: []string{"on node n0"}},
		"one is being replaced":  {Cluster: with(webhook, service, backend("n0", "n1").Unready(1, time.Second, ""))},
		"a wide wave":            {Cluster: with(webhook, service, backend("n0", "n1")), Spec: allAtOnce, Want: wave, Says: []string{"pool workers"}},
		"a budget holds one":     {Cluster: with(webhook, service, backend("n0", "n1"), budget("1")), Spec: allAtOnce},
		"a budget that does not": {Cluster: with(webhook, service, backend("n0", "n1"), budget("100%")), Spec: allAtOnce, Want: wave},
		"no exemptions": {
			Cluster: with(configuration(hook(onPods, byService)), service, backend("n0", "n1")),
			Want:    want("Warning WebhookInterceptsOwnPods", "Warning WebhookInterceptsKubeSystem"), Says: []string{"values:\n  - policy", "values:\n  - kube-system"},
		},
		"opt-in by label": {Cluster: with(configuration(hook(onPods, byService, "objectSelector: {matchLabels: {app: web}}")), service, backend("n0", "n1"))},
	}, Check)
}

func bundle(t *testing.T, lifetimes ...time.Duration) string {
	public, private, err := ed25519.GenerateKey(nil)
	var text []byte
	for _, left := range lifetimes {
		var der []byte
		if template := (&x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: checktest.Now.Add(left)}); err == nil {
			der, err = x509.CreateCertificate(nil, template, template, public, private)
		}
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})...)
	}
	if err != nil {
		t.Fatal(err)
	}
	return "clientConfig: {service: {namespace: policy, name: hook}, caBundle: " + base64.StdEncoding.EncodeToString(text) + "}"
}

func TestCABundles(t *testing.T) {
	trusting := func(rules string, lifetimes ...time.Duration) checktest.Cluster {
		return with(configuration(hook(rules, exempting, bundle(t, lifetimes...))), service, backend("n0", "n1"))
	}
	checktest.RunCases(t, cases{
		"expired":                   {Cluster: trusting(onPods, -24*time.Hour), Want: want("Blocker WebhookCAExpired"), Says: []string{"expired on 2026-05-31"}},
		"on other resources":        {Cluster: trusting(on("", "secrets", "*"), -time.Hour), Want: want("Warning WebhookCAExpired")},
		"rotated, the old one kept": {Cluster: trusting(onPods, -time.Hour, time.Hour)},
	}, Check)

	in := trusting(onPods, time.Hour).Input(t, "")
	if Check.Run(t.Context(), in); !in.Recheck().Equal(checktest.Now.Add(time.Hour)) {
		t.Errorf("the next look is at %v; want it when the CA expires", in.Recheck())
	}
}

func TestExtensions(t *testing.T) {
	definition := func(name string) checktest.YAML {
		return checktest.YAML("{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: " + name +
			"}, spec: {conversion: {strategy: Webhook, webhook: {" + byService + "}}}}")
	}
	metrics := func(status string) checktest.YAML {
		return checktest.YAML(`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1beta1.metrics.k8s.io},
  spec: {service: {namespace: kube-system, name: metrics}}, status: {conditions: [{type: Available, reason: MissingEndpoints, status: '` + status + `'}]}}`)
	}
	checktest.RunCases(t, cases{
		"one dead converter": {
			Cluster: with(definition("as.example.test"), definition("bs.example.test")),
			Want:    []string{"Warning ConversionWebhookUnavailable CustomResourceDefinition/as.example.test", "Warning ConversionWebhookUnavailable CustomResourceDefinition/bs.example.test"},
		},
		"a live converter":   {Cluster: with(definition("as.example.test"), service, backend("n0"))},
		"an unavailable API": {Cluster: with(metrics("False")), Want: []string{"Warning APIServiceUnavailable APIService/v1beta1.metrics.k8s.io"}, Says: []string{"MissingEndpoints"}},
		"an available one":   {Cluster: with(metrics("True"))},
	}, Check)
}
