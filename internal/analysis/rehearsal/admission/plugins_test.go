package admission_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/admission"
	"upgradereadiness.dev/operator/internal/analysis/webhooks"
	ct "upgradereadiness.dev/operator/internal/checks/checktest"
	"upgradereadiness.dev/operator/internal/snapshot"
)

const scratch = "volumes: [{name: scratch, ephemeral: {volumeClaimTemplate: {spec: {storageClassName: fast, resources: {requests: {storage: 10Gi}}}}}}]"

// test/admission compares the plugins with a real API server. These are the cases that it leaves out.
func TestRefusals(t *testing.T) {
	someAccount, someMap := object("v1", "ServiceAccount", "other", ""), object("v1", "ConfigMap", "other", "")
	named := func() *ct.AppBuilder { return web().Spec("serviceAccountName: web") }
	mounts := func(source string) *ct.AppBuilder {
		return web().Spec("{containers: [{volumeMounts: [{name: v, mountPath: /v}]}], volumes: [{name: v, " + source + "}]}")
	}
	apiServer := ct.BarePods("kube-apiserver", "n0").In("kube-system").Spec("containers: [{command: [kube-apiserver, --disable-admission-plugins=ServiceAccount]}]")
	old, owned := snapshot.Origin{Abridged: true}, policy("", requires("'owner' in object.metadata.annotations"), "")
	for name, c := range map[string]struct {
		cluster ct.Cluster
		// want is "step reason kind/name: detail", or a prefix of it.
		want string
	}{
		"a deleted account":          {ct.Of(named(), someAccount), "create ServiceAccountMissing ServiceAccount/web: its ServiceAccount web does not exist"},
		"the default account":        {ct.Of(web().Spec("serviceAccountName: default"), someAccount), ""},
		"no account at all":          {ct.Of(named()), ""},
		"the plugin is off":          {ct.Of(named(), someAccount, apiServer), ""},
		"a namespace on its way out": {ct.Of(web(), ct.YAML("{apiVersion: v1, kind: Namespace, metadata: {name: shop, deletionTimestamp: '2026-01-01T00:00:00Z'}}")), "create NamespaceTerminating"},
		"a system class":             {ct.Of(web().Spec("priorityClassName: system-node-critical")), ""},
		"classes that were not read": {ct.Of(web().Spec("{priorityClassName: high, runtimeClassName: kata}")).Without(snapshot.PriorityClasses, snapshot.RuntimeClasses), ""},
		"the only RuntimeClass":      {ct.Of(web().Spec("runtimeClassName: kata")), "create RuntimeClassRefuses RuntimeClass/kata"},
		"an old snapshot's classes":  {from(old, web().Spec("runtimeClassName: kata")), ""},

		"a mounted ConfigMap":   {ct.Of(mounts("configMap: {name: settings}"), someMap), "start ConfigMapMissing ConfigMap/settings"},
		"a projected one":       {ct.Of(mounts("projected: {sources: [{configMap: {name: settings}}]}"), someMap), "start ConfigMapMissing"},
		"one in a variable":     {ct.Of(web().Spec("initContainers: [{name: i, env: [{name: A, valueFrom: {configMapKeyRef: {name: settings, key: a}}}]}]"), someMap), "start ConfigMapMissing"},
		"an optional one":       {ct.Of(mounts("configMap: {name: settings, optional: true}"), someMap), ""},
		"one that none mounts":  {ct.Of(web().Spec("volumes: [{name: v, configMap: {name: settings}}]"), someMap), ""},
		"one that is published": {ct.Of(mounts("configMap: {name: kube-root-ca.crt}"), someMap), ""},
		"no ConfigMap at all":   {ct.Of(mounts("configMap: {name: settings}")), ""},

		"an annotation that a policy asks for":   {ct.Of(web().Metadata("annotations: {owner: retail}"), owned), ""},
		"service links, which are on by default": {ct.Of(web(), policy("", requires("!object.spec.enableServiceLinks"), "")), "create PolicyDenies"},
		"service links that are off":             {ct.Of(web().Spec("enableServiceLinks: false"), policy("", requires("!object.spec.enableServiceLinks"), "")), ""},
		"another annotation":                     {ct.Of(web().Metadata("annotations: {team: retail}"), owned), "create PolicyDenies"},
		"no annotation":                          {ct.Of(web(), owned), "create PolicyDenies"},
		"one that a webhook may add":             {ct.Of(web(), owned, injector), ""},

		"a claim over the maximum": {
			ct.Of(web().Spec(scratch), object("v1", "LimitRange", "l", "spec: {limits: [{type: PersistentVolumeClaim, max: {storage: 5Gi}}]}")),
			"bind LimitRangeViolated LimitRange/l: LimitRange l refuses the claim of volume scratch, whose size 10Gi is over the maximum 5Gi",
		},
		"a dead webhook on claims": {
			ct.Of(web().Spec(scratch), ct.YAML(strings.Replace(string(webhook("Validating", "clientConfig: {service: {namespace: a, name: b}}")), "[pods]", "[persistentvolumeclaims]", 1))),
			"bind WebhookDown ValidatingWebhookConfiguration/hook: webhook hook fails closed, and its Service a/b does not exist",
		},
		"a dead webhook that fails open": {ct.Of(web(), webhook("Validating", "failurePolicy: Ignore, clientConfig: {service: {namespace: a, name: b}}")), ""},
	} {
		next, got := replace(t, c.cluster), ""
		for step, passage := range map[string]admission.Passage{"create": next.Create, "bind": next.Bind, "start": next.Start} {
			if r := passage.Refusal; r != nil {
				got += fmt.Sprintf("%s %s %s/%s: %s", step, r.Reason, r.Object.Kind, r.Object.Name, r.Detail)
				NewWithT(t).Expect(r.Remediation).NotTo(BeEmpty(), name)
			}
		}
		if !strings.HasPrefix(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWhatIsNotModelled(t *testing.T) {
	const before, after = "2026-01-01T00:00:00Z", "2026-06-01T00:00:00Z"
	annotated := requires("object.metadata.annotations.owner == 'retail'")
	const params, settings = "paramKind: {apiVersion: v1, kind: ConfigMap}, ", "paramRef: {name: settings, parameterNotFoundAction: Deny}"
	dead := func(expression string) ct.Part {
		return webhook("Validating", fmt.Sprintf("clientConfig: {service: {namespace: a, name: b}}, matchConditions: [{name: c, expression: %q}]", expression))
	}
	createdAt := func(when string, manifest ct.YAML) ct.Part {
		return ct.YAML(strings.Replace(string(manifest), "namespace: shop", "creationTimestamp: "+when, 1))
	}
	for name, c := range map[string]struct {
		part ct.Part
		// want is a part of the text, after a "!" if it is suspect.
		want string
	}{
		"a policy newer than the pods":     {policy(after, annotated, ""), "!for which it needs object.metadata.annotations"},
		"a policy that the pods have met":  {policy(before, annotated, ""), ""},
		"a policy of no known age":         {policy("", annotated, ""), "object.metadata.annotations"},
		"a policy that holds either way":   {policy(after, requires("object.metadata.annotations.owner == 'retail' || object.metadata.labels.app == 'web'"), ""), ""},
		"parameters, which may change":     {policy(before, params+requires("params.data.open == 'yes'"), settings), "params"},
		"the authorizer":                   {policy("", requires("authorizer.group('').resource('pods').check('create').allowed()"), ""), "authorizer"},
		"one of the controller's accounts": {policy("", requires("request.userInfo.username.startsWith('system:serviceaccount:')"), ""), "request.userInfo"},
		"either of them":                   {policy("", requires("request.userInfo.username.startsWith('system:')"), ""), ""},
		"a function of a later release":    {policy("", requires("object.spec.future()"), ""), "a part of CEL"},
		"a dead webhook's conditions":      {dead("object.metadata.annotations.owner == 'retail'"), "!the matchConditions of webhook hook"},
		"conditions that leave it out":     {dead("request.namespace != 'shop' && object.metadata.annotations.owner == 'retail'"), ""},
		"a webhook newer than the pods":    {createdAt(after, webhook("Validating", "")), "the answer of webhook hook"},
		"a webhook that the pods have met": {createdAt(before, injector), ""},
	} {
		next, got := replace(t, ct.Of(web().Metadata("annotations: {owner: retail}"), c.part, object("v1", "ConfigMap", "settings", ""))), ""
		want, suspect := strings.CutPrefix(c.want, "!")
		for _, u := range next.Unmodelled {
			if got += u.What; u.Suspect != suspect {
				t.Errorf("%s: %+v", name, u)
			}
		}
		if !strings.Contains(got, want) || want == "" && got != "" || next.Create.Refusal != nil {
			t.Errorf("%s: got %q and %+v, want %q", name, got, next.Create.Refusal, want)
		}
	}
}

func TestAWebhookThatPodsAnswer(t *testing.T) {
	g := NewWithT(t)
	seen, chain := chainOf(t, ct.Of(web(), ct.Deployment("backend", "n1"), object("v1", "Service", "backend", "spec: {selector: {app: backend}}"),
		webhook("Validating", "clientConfig: {service: {namespace: shop, name: backend}}, objectSelector: {matchLabels: {app: web}}")))
	g.Expect(chain.Webhooks()).To(ConsistOf(HaveField("Service.Name", "backend")))
	g.Expect(chain.Replacement(podNamed(seen, "web-0")).Create).To(Equal(admission.Passage{Webhooks: chain.Webhooks()}))
	g.Expect(chain.Replacement(podNamed(seen, "backend-0")).Create).To(BeZero())
	g.Expect(chain.Eviction(admission.StoredOf(podNamed(seen, "web-0")))).To(BeZero())
}

func TestQuotaOnceThePodIsGone(t *testing.T) {
	finished := ct.BarePods("done", "n0").CPU("1").Pods(later("status: {phase: Succeeded}"))
	leaving := func(ago time.Duration) ct.Part {
		return ct.BarePods("old", "n0").CPU("1").Pods(func(_ int, pod *corev1.Pod) {
			pod.DeletionTimestamp, pod.DeletionGracePeriodSeconds = new(metav1.NewTime(ct.Now.Add(-ago))), new(int64(30))
		})
	}
	for name, c := range map[string]struct {
		quota string
		other ct.Part
		want  string
	}{
		"just full":                    {quota: "spec: {hard: {cpu: 1, pods: 1, memory: 100E}}", other: finished},
		"a finished pod is an object":  {"spec: {hard: {count/pods: 1}}", finished, "limits count/pods to 1, of which 1 is used, and it needs 1"},
		"a pod within its grace":       {"spec: {hard: {cpu: 1500m}}", leaving(0), "limits cpu to 1500m, of which 1 is used, and it needs 1"},
		"a pod long past it":           {quota: "spec: {hard: {cpu: 1500m}}", other: leaving(time.Hour)},
		"room for its ephemeral claim": {quota: "spec: {hard: {requests.storage: 30Gi}}, status: {used: {requests.storage: 30Gi}}"},
		"none for it": {
			quota: "spec: {hard: {fast.storageclass.storage.k8s.io/requests.storage: 25Gi}}, status: {used: {fast.storageclass.storage.k8s.io/requests.storage: 30Gi}}",
			want:  "to 25Gi, of which 20Gi is used, and it needs 10Gi",
		},
	} {
		g := NewWithT(t)
		seen, chain := chainOf(t, ct.Of(web().CPU("1").Spec(scratch), object("v1", "ResourceQuota", "q", c.quota), cmp.Or[ct.Part](c.other, ct.YAML(""))))
		pod, before := podNamed(seen, "web-0"), chain.Usage()
		charges, after := chain.Replacement(pod).Charges, before.Fork()
		after.Release(chain.ChargesOf(pod))
		g.Expect(before.Fits(charges)).To(BeFalse(), name)
		g.Expect(after.Fits(charges)).To(Equal(c.want == ""), name)
		g.Expect(cmp.Or(after.Refusal(charges), &admission.Refusal{}).Detail).To(ContainSubstring(c.want), name)
	}
}

// BenchmarkPolicies admits the pods of 1,000 Deployments under 200 policies, of which a tenth read what differs in each.
func BenchmarkPolicies(b *testing.B) {
	var parts []ct.Part
	for i := range 1000 {
		parts = append(parts, ct.Deployment(fmt.Sprint("app", i), "n0").In(fmt.Sprint("team", i%50)).Spec(fmt.Sprintf("containers: [{image: 'example.test/app%d:1'}]", i)))
	}
	for i := range 200 {
		expression := []string{"!('forbidden%d' in object.metadata.labels)", "object.spec.containers.all(c, c.?securityContext.?runAsUser.orValue(-1) != %d)"}[i%2]
		if i%10 == 0 {
			expression = "object.spec.containers.all(c, !c.image.startsWith('registry%d/'))"
		}
		parts = append(parts, ct.YAML(strings.ReplaceAll(string(policy("", requires(fmt.Sprintf(expression, i)), "")), "ame: rule", fmt.Sprint("ame: rule", i))))
	}
	seen := ct.Of(parts...).Snapshot(b)
	for b.Loop() {
		chain := admission.New(b.Context(), seen, 31)
		for _, pod := range seen.Pods {
			if next := chain.Replacement(pod); next.Create.Refusal != nil || len(next.Unmodelled) > 0 {
				b.Fatalf("%+v", next)
			}
		}
	}
}

func TestReachOfConditions(t *testing.T) {
	reach := func(expression string) admission.Reach {
		hook := webhook("Validating", fmt.Sprintf("matchConditions: [{name: c, expression: %q}]", expression))
		seen := ct.Of(web(), ct.Deployment("dns").Replicas(1).In("kube-system"), hook).Snapshot(t)
		return admission.ReachOfConditions(t.Context(), seen, 31)[webhooks.All(seen)[0].Webhook]
	}
	g := NewWithT(t)
	g.Expect(reach("object.metadata.labels.app == 'other'").Writes).To(BeEmpty())
	g.Expect(reach("request.namespace != 'kube-system'")).To(Equal(admission.Reach{
		Writes: map[webhooks.Request]bool{webhooks.CreatePod: true}, PodsIn: map[string]bool{"shop": true},
	}))
	g.Expect(reach("has(object.spec.dnsConfig)").PodsIn).To(Equal(map[string]bool{"shop": false, "kube-system": false}))
}

func TestContainersMustFitThePodsOwnResources(t *testing.T) {
	g := NewWithT(t)
	seen := ct.Of(web().Spec("{resources: {limits: {cpu: 1}}, containers: [{resources: {requests: {cpu: 100m}}}, {name: bare, image: app}]}").
		Pods(later("spec: {resources: {requests: {cpu: 100m}}}")),
		object("v1", "LimitRange", "limits", "spec: {limits: [{type: Container, defaultRequest: {cpu: 250m}}]}")).Snapshot(t)
	g.Expect(admission.New(t.Context(), seen, 34).Replacement(seen.Pods[0]).Create.Refusal).To(
		HaveField("Detail", "by the defaults of LimitRange limits, its containers request 350m of cpu, and the pod as a whole 100m"))
	g.Expect(admission.New(t.Context(), seen, 37).Replacement(seen.Pods[0])).To(And(HaveField("Create.Refusal", BeNil()), HaveField("Spec.Requests.CPU", int64(350))))
}
