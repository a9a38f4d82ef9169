package whatif_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	ct "upgradereadiness.dev/operator/internal/checks/checktest"
	"upgradereadiness.dev/operator/internal/engine"
	"upgradereadiness.dev/operator/internal/snapshot"
	"upgradereadiness.dev/operator/internal/whatif"
)

// settle takes YAML documents, and deletions as --without spells them.
func settle(t *testing.T, cluster *snapshot.Snapshot, texts ...string) (*snapshot.Snapshot, error) {
	t.Helper()
	var changes []whatif.Change
	for _, text := range texts {
		if !strings.HasPrefix(text, "{") {
			change, err := whatif.Deletion(cluster, text, ct.Namespace)
			if err != nil {
				return nil, err
			}
			changes = append(changes, change)
			continue
		}
		var object unstructured.Unstructured
		json, err := yaml.YAMLToJSON([]byte(text))
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		NewWithT(t).Expect(object.UnmarshalJSON(json)).To(Succeed())
		ref := snapshot.Ref{APIVersion: object.GetAPIVersion(), Kind: object.GetKind(), Namespace: ct.Namespace, Name: object.GetName()}
		if ref.Kind == "Node" || ref.Kind == "Namespace" {
			ref.Namespace = ""
		}
		interpreted, err := whatif.Interpret(cluster, changes, []whatif.Change{{Object: ref, JSON: json}})
		if err != nil {
			return nil, err
		}
		changes = append(changes, interpreted...)
	}
	return whatif.Settle(t.Context(), cluster, ct.Spec(""), changes)
}

func patch(kind, name, spec string) string {
	version := map[string]string{"PodDisruptionBudget": "policy/v1", "HorizontalPodAutoscaler": "autoscaling/v2", "ResourceQuota": "v1", "Node": "v1"}[kind]
	if version == "" {
		version = "apps/v1"
	}
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s}, spec: {%s}}", version, kind, name, spec)
}

func container(fields string) string {
	return "template: {spec: {containers: [{name: main, " + fields + "}]}}"
}

// pods describes each pod as its app, the tag of its image, and whether it is ready.
func pods(cluster *snapshot.Snapshot) string {
	counts := map[string]int{}
	for _, pod := range cluster.Pods {
		_, tag, _ := strings.Cut(pod.Spec.Containers[0].Image, ":")
		counts[cluster.AppOf(pod).Ref.Name+":"+tag+map[bool]string{false: " unready"}[pod.Healthy()]]++
	}
	var all []string
	for what, count := range counts {
		all = append(all, fmt.Sprint(count, " ", what))
	}
	slices.Sort(all)
	return strings.Join(all, ", ")
}

const (
	newImage = "image: 'example.test/app:2'"
	apart    = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}]}}"
	newNode  = "{apiVersion: v1, kind: Node, metadata: {name: extra}, status: {allocatable: {cpu: 4, memory: 16Gi}}}"
	hpa      = ct.YAML("{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: web, namespace: " + ct.Namespace +
		"}, spec: {minReplicas: 2, maxReplicas: 4, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}")
	dead       = "status: {conditions: [{type: Ready, status: Unknown}]}"
	noDeletion = ct.YAML(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: guard},
  webhooks: [{name: guard.example.test, clientConfig: {service: {namespace: gone, name: guard}}, rules: [{operations: [DELETE], apiGroups: [""], apiVersions: [v1], resources: [pods]}]}]}`)
	quota = ct.YAML("{apiVersion: v1, kind: ResourceQuota, metadata: {name: few, namespace: " + ct.Namespace + "}, spec: {hard: {pods: 2}}}")
)

func TestSettle(t *testing.T) {
	web := func() *ct.AppBuilder { return ct.Deployment("web", "n0", "n1") }
	for name, test := range map[string]struct {
		parts       []ct.Part
		changes     []string
		pods, stuck string
	}{
		"more replicas":      {[]ct.Part{web()}, []string{patch("Deployment", "web", "replicas: 5")}, "5 web:1", ""},
		"fewer replicas":     {[]ct.Part{web()}, []string{patch("Deployment", "web", "replicas: 1")}, "1 web:1", ""},
		"no replicas":        {[]ct.Part{web()}, []string{patch("Deployment", "web", "replicas: 0")}, "", ""},
		"a new image":        {[]ct.Part{web()}, []string{patch("Deployment", "web", container(newImage))}, "2 web:2", ""},
		"an image and more":  {[]ct.Part{web()}, []string{patch("Deployment", "web", "replicas: 3, "+container(newImage))}, "3 web:2", ""},
		"an image and fewer": {[]ct.Part{web()}, []string{patch("Deployment", "web", "replicas: 1, "+container(newImage))}, "1 web:2", ""},
		"two patches":        {[]ct.Part{web()}, []string{patch("Deployment", "web", "replicas: 6"), patch("Deployment", "web", container(newImage))}, "6 web:2", ""},
		"a StatefulSet":      {[]ct.Part{ct.StatefulSet("db", "n0", "n1")}, []string{patch("StatefulSet", "db", "replicas: 3, "+container(newImage))}, "3 db:2", ""},
		"a partition": {[]ct.Part{ct.StatefulSet("db", "n0", "n1", "n2")},
			[]string{patch("StatefulSet", "db", "updateStrategy: {rollingUpdate: {partition: 2}}, "+container(newImage))}, "1 db:2, 2 db:1", ""},
		"OnDelete":    {[]ct.Part{ct.StatefulSet("db", "n0")}, []string{patch("StatefulSet", "db", "updateStrategy: {type: OnDelete}, "+container(newImage))}, "1 db:1", ""},
		"a DaemonSet": {[]ct.Part{ct.DaemonSet("agent", "n0", "n1", "n2")}, []string{patch("DaemonSet", "agent", container(newImage))}, "3 agent:2", ""},
		"a new workload": {nil, []string{patch("Deployment", "api", "replicas: 2, selector: {matchLabels: {app: api}}, "+
			"template: {metadata: {labels: {app: api}}, spec: {containers: [{name: main, "+newImage+"}]}}")}, "2 api:2", ""},

		"an HPA's minimum":        {[]ct.Part{web(), hpa}, []string{patch("HorizontalPodAutoscaler", "web", "minReplicas: 3")}, "3 web:1", ""},
		"an HPA undoes a scaling": {[]ct.Part{web(), hpa}, []string{patch("Deployment", "web", "replicas: 9")}, "4 web:1", ""},

		"a deleted workload":    {[]ct.Part{web(), ct.StatefulSet("db", "n0")}, []string{"deploy/web"}, "1 db:1", ""},
		"a deleted pod":         {[]ct.Part{web()}, []string{"pod/web-0"}, "2 web:1", ""},
		"a deleted bare pod":    {[]ct.Part{ct.BarePods("job", "n0")}, []string{"pods/job-0"}, "", ""},
		"a deleted node":        {[]ct.Part{web(), ct.DaemonSet("agent", "n0", "n1", "n2")}, []string{"node/n0"}, "2 agent:1, 2 web:1", ""},
		"a node that is needed": {[]ct.Part{ct.Deployment("web", "n0", "n1", "n2").CPU("3")}, []string{"node/n0"}, "1 web:1 unready, 2 web:1", "short of CPU"},
		"a new node":            {[]ct.Part{ct.Deployment("web", "n0", "n1", "n2", "").CPU("3"), ct.DaemonSet("agent", "n0", "n1", "n2")}, []string{newNode}, "4 agent:1, 4 web:1", ""},
		"a NoExecute taint":     {[]ct.Part{ct.Deployment("web", "n0", "n1", "n2").CPU("3")}, []string{patch("Node", "n0", "taints: [{key: a, effect: NoExecute}]")}, "1 web:1 unready, 2 web:1", "cannot be scheduled"},
		"a higher quota":        {[]ct.Part{web().Replicas(3), quota}, []string{patch("ResourceQuota", "few", "hard: {pods: 3}")}, "3 web:1", ""},

		"pods that fit nowhere":    {[]ct.Part{web()}, []string{patch("Deployment", "web", container(newImage+", resources: {requests: {cpu: 5}}"))}, "2 web:1", "short of CPU"},
		"daemons that fit nowhere": {[]ct.Part{ct.DaemonSet("agent", "n0", "n1", "n2")}, []string{patch("DaemonSet", "agent", container(newImage+", resources: {requests: {cpu: 5}}"))}, "3 agent:1", "cannot be scheduled"},
		"replicas beyond a quota":  {[]ct.Part{web(), quota}, []string{patch("Deployment", "web", "replicas: 3")}, "2 web:1", "ResourceQuota few"},
		"no room to surge":         {[]ct.Part{ct.Deployment("web", "n0", "n1", "n2").Spec(apart)}, []string{patch("Deployment", "web", container(newImage))}, "3 web:1", "cannot be scheduled"},
		"no need to surge": {[]ct.Part{ct.Deployment("web", "n0", "n1", "n2").Spec(apart)},
			[]string{patch("Deployment", "web", "strategy: {rollingUpdate: {maxUnavailable: 1}}, "+container(newImage))}, "3 web:2", ""},
		"pods that may not be deleted": {[]ct.Part{web(), noDeletion}, []string{patch("Deployment", "web", container(newImage))}, "2 web:1", "cannot be deleted"},
		"a pod on a dead node":         {[]ct.Part{ct.Node("dead").With(dead), ct.BarePods("job", "dead")}, []string{"pod/job-0"}, "1 job-0:1 unready", ""},
		"a paused Deployment":          {[]ct.Part{web()}, []string{patch("Deployment", "web", "paused: true, "+container(newImage))}, "2 web:1", "paused"},
		"a crash and another image":    {[]ct.Part{web().Unready(2, time.Hour, "CrashLoopBackOff")}, []string{patch("Deployment", "web", container(newImage))}, "2 web:2", ""},
		"a crash and the same image": {[]ct.Part{web().Unready(2, time.Hour, "CrashLoopBackOff")},
			[]string{patch("Deployment", "web", container("env: [{name: A, value: b}]"))}, "2 web:1 unready", "CrashLoopBackOff"},
		"a manifest that lacks only defaults": {
			[]ct.Part{ct.Deployment("web", "n0", "n1", "n2").Spec(apart).Spec("restartPolicy: Always").Spec("containers: [{imagePullPolicy: IfNotPresent}]")},
			[]string{patch("Deployment", "web", "selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {"+apart+
				", containers: [{name: main, image: 'example.test/app:1'}]}}")}, "3 web:1", ""},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			cluster := ct.Of(append(test.parts, ct.Nodes(3))...).Snapshot(t)
			before := pods(cluster)
			settled, err := settle(t, cluster, test.changes...)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(pods(settled)).To(Equal(test.pods))
			g.Expect(pods(cluster)).To(Equal(before), "the first snapshot must not change")

			var stuck []string
			for _, f := range engine.New().Evaluate(t.Context(), settled, ct.Spec("")).Status.Findings {
				g.Expect(f.Code).NotTo(Equal("CheckFailed"), f.Message)
				if f.Code == engine.ChangeDoesNotRollOut.Name {
					stuck = append(stuck, f.Message)
				}
			}
			if test.stuck != "" {
				g.Expect(stuck).To(ConsistOf(ContainSubstring(test.stuck)))
				return
			}
			g.Expect(stuck).To(BeEmpty())
			// A cluster at rest has nothing left to do, whatever is written next.
			again, err := settle(t, settled, "{apiVersion: v1, kind: ServiceAccount, metadata: {name: other}}")
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(again.Pods).To(Equal(settled.Pods))
		})
	}
}

func TestNewPodsKeepTheirSidecar(t *testing.T) {
	g := NewWithT(t)
	injector := ct.YAML(`{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: mesh},
  webhooks: [{name: mesh.example.test, failurePolicy: Ignore, clientConfig: {url: "https://example.test"},
    rules: [{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}]}]}`)
	inject := func(_ int, pod *corev1.Pod) {
		pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: "proxy", Image: "example.test/proxy:1"})
	}
	cluster := ct.Of(ct.Nodes(3), injector, ct.Deployment("web", "n0", "n1", "n2", "n0").Pods(inject), ct.StatefulSet("db", "n0").Pods(inject)).Snapshot(t)
	settled, err := settle(t, cluster, patch("Deployment", "web", container(newImage)), patch("StatefulSet", "db", container(newImage)))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(pods(settled)).To(Equal("1 db:2, 4 web:2"))
	g.Expect(settled.Pods).To(HaveEach(HaveField("Spec.Containers", HaveLen(2))))
}

func TestANewReplicaIsTiedToItsVolume(t *testing.T) {
	g := NewWithT(t)
	storage := ct.YAML(`{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: zonal}, provisioner: example.test/disk, volumeBindingMode: WaitForFirstConsumer}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: other, namespace: ` + ct.Namespace + `}, spec: {storageClassName: zonal, volumeName: disk}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, spec: {storageClassName: zonal, claimRef: {namespace: ` + ct.Namespace + `, name: other},
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [a]}]}]}}}, status: {phase: Bound}}`)
	settled, err := settle(t, ct.Of(ct.Nodes(3), storage).Snapshot(t), patch("StatefulSet", "db", `selector: {}, volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: zonal}}],
  template: {spec: {nodeSelector: {kubernetes.io/hostname: n1}, containers: [{name: main, `+newImage+`}]}}`))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(settled.VolumeOf(ct.Namespace, "data-db-0").NodeAffinity.NodeSelectorTerms[0].MatchExpressions[0].Values).To(ConsistOf("b"))
}

func TestStorageInUseOutlivesItsDeletion(t *testing.T) {
	g := NewWithT(t)
	storage := ct.YAML(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: ` + ct.Namespace + `}, spec: {volumeName: disk}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, spec: {}}`)
	cluster := ct.Of(ct.Nodes(2), storage, ct.Deployment("web", "n0").Spec("volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]")).Snapshot(t)
	settled, err := settle(t, cluster, "pvc/data", "pv/disk")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(snapshot.PersistentVolumeClaims.List(settled)).To(ConsistOf(HaveField("Terminating", true)))
	g.Expect(settled.VolumeOf(ct.Namespace, "data")).NotTo(BeNil())

	settled, err = settle(t, cluster, "pvc/data", "pv/disk", "deployment/web")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(snapshot.PersistentVolumes.List(settled)).To(BeEmpty())
}

func TestAMisspeltContainerOfACronJobIsRefused(t *testing.T) {
	cronJob := func(container string) string {
		return "{apiVersion: batch/v1, kind: CronJob, metadata: {name: nightly, namespace: shop}, spec: {jobTemplate: {spec: {template: {spec: {containers: [" + container + "]}}}}}}"
	}
	_, err := settle(t, ct.Of(ct.Nodes(1), ct.YAML(cronJob("{name: main, image: app}"))).Snapshot(t), cronJob("{name: mian}"))
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring(`"mian" would have no image`)))
}

func TestRefusedChanges(t *testing.T) {
	cluster := ct.Of(ct.Nodes(2), ct.Deployment("web", "n0"), ct.Budget("web").MinAvailable("1"), hpa).Snapshot(t)
	for change, cause := range map[string]string{
		patch("Deployment", "wbe", "replicas: 2"):                                    "no such object to patch",
		patch("Deployment", "web", "replica: 2"):                                     `unknown field "spec.replica"`,
		patch("Deployment", "web", "replicas: two"):                                  "replicas",
		patch("Deployment", "web", "replicas: -1"):                                   "below 0",
		patch("Deployment", "web", "template: {spec: {containers: [{name: mian}]}}"): `container "mian" would have no image`,
		patch("PodDisruptionBudget", "web", "maxUnavailable: 1"):                     "set one of them to null",
		patch("PodDisruptionBudget", "web", "minAvailable: half"):                    "neither a number of pods nor a percentage",
		patch("HorizontalPodAutoscaler", "web", "minReplicas: 5"):                    "above maxReplicas 4",
		patch("Node", "n7", "unschedulable: false"):                                  "status.allocatable",
		"pdb":             "KIND/NAMESPACE/NAME",
		"pdb/other/web":   "none in namespace other",
		"pdb/api":         "no such object",
		"gadget/shop/web": `no check reads a kind "gadget"`,
	} {
		_, err := settle(t, cluster, change)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(cause)), change)
	}
}

func TestAPolicySeesTheAnnotationsOfAChangedTemplate(t *testing.T) {
	g := NewWithT(t)
	cluster := ct.Of(ct.Nodes(2), ct.Deployment("web", "n0", "n1"), ct.YAML(`
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: owned}, spec: {
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]},
  validations: [{expression: "object.metadata.?annotations.owner.hasValue()"}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: owned}, spec: {policyName: owned, validationActions: [Deny]}}`)).Snapshot(t)
	annotate := func(annotations string) string {
		return patch("Deployment", "web", "template: {metadata: {annotations: {"+annotations+"}}}")
	}
	whole := func(annotations string) string {
		return patch("Deployment", "web", `selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}, annotations: {`+annotations+`}},
  spec: {containers: [{name: main, image: "app:1"}]}}`)
	}
	for name, c := range map[string]struct {
		first, then string
		ready       metav1.ConditionStatus
	}{
		"another is added":    {annotate("owner: a"), annotate("team: a"), "True"},
		"a patch deletes it":  {annotate("owner: a, team: a"), annotate("owner: null"), "False"},
		"a manifest drops it": {whole("owner: a, team: a"), whole("team: a"), "False"},
		"it is never there":   {annotate("team: a"), annotate("team: b"), "False"},
	} {
		first, err := settle(t, cluster, c.first)
		g.Expect(err).NotTo(HaveOccurred())
		settled, err := settle(t, first, c.then)
		g.Expect(err).NotTo(HaveOccurred())
		status := engine.New().Evaluate(t.Context(), settled, ct.Spec("")).Status
		g.Expect(status.Conditions[0].Status).To(Equal(c.ready), "%s: %+v", name, status.Findings)
	}
}
