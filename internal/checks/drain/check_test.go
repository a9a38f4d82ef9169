package drain_test

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"upgradereadiness.dev/operator/internal/checks/admission"
	. "upgradereadiness.dev/operator/internal/checks/checktest"
	"upgradereadiness.dev/operator/internal/checks/disruptionbudgets"
	"upgradereadiness.dev/operator/internal/checks/drain"
	"upgradereadiness.dev/operator/internal/checks/schedulers"
	"upgradereadiness.dev/operator/internal/snapshot"
)

const (
	stalls   = "Blocker RollStalls PodDisruptionBudget/web"
	stranded = "Blocker PodNeverRunsAgain Deployment/web"
	singles  = "Info SingleReplicasRestart NodePool/workers"
)

// workers declares one pool of all nodes.
func workers(settings string) string { return "nodePools: [{name: workers, " + settings + "}]" }

var inPlace, surge = workers("strategy: InPlace"), workers("strategy: Surge")

func oneMayGo(name string) *BudgetBuilder { return Budget(name).MaxUnavailable("1") }

// twoOnEach has two guarded replicas on each of two nodes, so that a drain ends only if a replacement runs elsewhere.
func twoOnEach(spec string, others ...Part) Cluster {
	return Of(append([]Part{Nodes(2), Deployment("web", "n0", "n0", "n1", "n1").Spec(spec), oneMayGo("web")}, others...)...)
}

func threeReplicas(spec string, others ...Part) Cluster {
	return Of(append([]Part{Nodes(3), Deployment("web", "n0", "n1", "n2").Spec(spec), oneMayGo("web")}, others...)...)
}

func requesting(resources string) string {
	return "containers: [{name: main, image: app, resources: {requests: {" + resources + "}}}]"
}

func apart(kind, app, key string) string {
	return fmt.Sprintf("affinity: {%s: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: %s, labelSelector: {matchLabels: {app: %s}}}]}}", kind, key, app)
}

func TestRoomForReplacements(t *testing.T) {
	gpu := func(name string) Part { return Node(name).With("status: {allocatable: {example.test/gpu: 2}}") }
	slots := func(name string) Part { return Node(name).With("status: {allocatable: {pods: 2}}") }
	big := "{name: big, image: app, resources: {requests: {cpu: 1500m}}"
	RunCases(t, map[string]Case{
		"there is room":   {Cluster: twoOnEach(requesting("cpu: 1")), Spec: inPlace},
		"short of CPU":    {Cluster: twoOnEach(requesting("cpu: 1500m")), Spec: inPlace, Want: []string{stalls}, Says: []string{"0/2 nodes: 1 cordoned, 1 short of CPU", "strategy: Surge", "add one node like n0"}},
		"short of memory": {Cluster: twoOnEach(requesting("memory: 6Gi")), Spec: inPlace, Want: []string{stalls}, Says: []string{"1 short of memory"}},
		"short of GPUs": {
			Cluster: twoOnEach(requesting("example.test/gpu: 1"), gpu("n0"), gpu("n1")), Spec: inPlace, Want: []string{stalls}, Says: []string{"short of example.test/gpu"},
		},
		"out of pod slots":         {Cluster: twoOnEach("{}", slots("n0"), slots("n1")), Spec: inPlace, Want: []string{stalls}, Says: []string{"out of pod slots"}},
		"an init container counts": {Cluster: twoOnEach("initContainers: [" + big + "}]"), Spec: inPlace, Want: []string{stalls}},
		"a sidecar adds up": {
			Cluster: twoOnEach("{initContainers: [{name: side, image: app, restartPolicy: Always, resources: {requests: {cpu: 700m}}}], " + requesting("cpu: 700m") + "}"),
			Spec:    inPlace, Want: []string{stalls},
		},
		"overhead counts":          {Cluster: twoOnEach("overhead: {cpu: 1500m}"), Spec: inPlace, Want: []string{stalls}},
		"pod-level requests count": {Cluster: twoOnEach("resources: {requests: {cpu: 1500m}}"), Spec: inPlace, Want: []string{stalls}},
		"new nodes make room":      {Cluster: twoOnEach(requesting("cpu: 1500m")), Spec: surge},
		"recreating does not":      {Cluster: twoOnEach(requesting("cpu: 1500m")), Spec: workers("strategy: Recreate"), Want: []string{stalls}},
		"an autoscaler makes room": {Cluster: twoOnEach(requesting("cpu: 1500m")), Spec: workers("maxNodes: 3")},
		"an autoscaler at its limit": {
			Cluster: twoOnEach(requesting("cpu: 1500m")), Spec: workers("maxNodes: 2"), Want: []string{stalls},
		},
		"a DaemonSet takes its share of a new node": {
			Cluster: Of(Nodes(1), DaemonSet("agent", "n0").CPU("1"), Deployment("web", "n0", "n0").CPU("1500m"), oneMayGo("web"), Deployment("greedy", "").CPU("1")),
			Spec:    surge, Want: []string{stranded},
		},
		"a pending pod takes the room first": {
			Cluster: Of(Nodes(2), Deployment("web", "n0", "n1").CPU("3"), oneMayGo("web"), Deployment("waiting", "").CPU("3").Spec("priority: 5")),
			Spec:    inPlace, Want: []string{stalls, singles},
		},
		"a whole pool cordoned leaves nowhere": {
			Cluster: twoOnEach("{}"), Spec: workers("strategy: Recreate, cordon: WholePool"), Want: []string{stalls}, Says: []string{"2 cordoned", "cordon: NodeByNode"},
		},
		"too many at once": {
			Cluster: twoOnEach("{}"), Spec: workers("updateConfig: {maxUnavailable: 2}"), Want: []string{stalls}, Says: []string{"{maxUnavailable: 1}"},
		},
		"a pending pod and no node at all": {Cluster: Of(Deployment("web", ""))},
		"a node that is down takes nothing": {
			Cluster: Of(Nodes(1), Node("dead").With(`status: {conditions: [{type: Ready, status: "False"}]}`), Deployment("web", "n0", "n0"), oneMayGo("web")),
			Spec:    inPlace, Want: []string{stalls}, Says: []string{"1 not ready"},
		},
		"every stall is reported": {
			Cluster: Of(Nodes(2), Deployment("web", "n0", "n0").Spec("nodeSelector: {topology.kubernetes.io/zone: a}"), oneMayGo("web"),
				Deployment("api", "n1", "n1").Spec("nodeSelector: {topology.kubernetes.io/zone: b}"), oneMayGo("api")),
			Spec: inPlace, Want: []string{stalls, "Blocker RollStalls PodDisruptionBudget/api"}, Says: []string{"not matching its node selector"},
		},
	}, drain.Check)
}

func TestRulesOfPlacement(t *testing.T) {
	spread := func(policy string) Cluster {
		return Of(Nodes(3), oneMayGo("web"), Deployment("web", "n0", "n0", "n1", "n1", "n2", "n2").Spec(
			"topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}"+policy+"}]"))
	}
	port := "containers: [{name: main, image: app, ports: [{containerPort: 80, hostPort: 80}]}]"
	RunCases(t, map[string]Case{
		"one on each node waits for its own node": {Cluster: threeReplicas(apart("podAntiAffinity", "web", "kubernetes.io/hostname")), Spec: inPlace},
		"another pod's anti-affinity repels": {
			Cluster: Of(Nodes(2), Deployment("web", "n0", "n0"), oneMayGo("web"), DaemonSet("jealous", "n1").Spec(apart("podAntiAffinity", "web", "kubernetes.io/hostname"))),
			Spec:    inPlace, Want: []string{stalls}, Says: []string{"anti-affinity"},
		},
		"affinity ties pods to a node": {
			Cluster: Of(Nodes(2), Deployment("web", "n0", "n0").Spec(apart("podAffinity", "cache", "kubernetes.io/hostname")), oneMayGo("web"), DaemonSet("cache", "n0")),
			Spec:    inPlace, Want: []string{stalls}, Says: []string{"pod affinity"},
		},
		"affinity to its own kind keeps the first from leaving": {
			Cluster: Of(Nodes(2), Deployment("web", "n0", "n0").Spec(apart("podAffinity", "web", "topology.kubernetes.io/zone")), oneMayGo("web")),
			Spec:    inPlace, Want: []string{stalls},
		},
		"a host port is taken": {
			Cluster: Of(Nodes(2), Deployment("web", "n0").Spec(port), Deployment("plain", "n0").Metadata("labels: {app: web}").Spec("nodeSelector: {kubernetes.io/hostname: n0}"),
				oneMayGo("web"), DaemonSet("proxy", "n1").Spec(port)),
			Spec: inPlace, Want: []string{stalls, singles},
		},
		"spread counts a cordoned zone": {Cluster: spread(""), Spec: inPlace, Want: []string{stalls}, Says: []string{"nodeTaintsPolicy: Honor"}},
		"spread honours taints":         {Cluster: spread(", nodeTaintsPolicy: Honor"), Spec: inPlace},
		"minDomains undoes that":        {Cluster: spread(", nodeTaintsPolicy: Honor, minDomains: 3"), Spec: inPlace, Want: []string{stalls}},
		"a pod that names its host is lost with it": {
			Cluster: Of(Nodes(2), Deployment("web", "n0").Spec("nodeSelector: {kubernetes.io/hostname: n0}")), Spec: surge, Want: []string{stranded, singles}, Says: []string{"InPlace"},
		},
		"a tolerated cordon draws the pod back": {
			Cluster: Of(Nodes(1), Deployment("web", "n0").Spec("tolerations: [{operator: Exists}]")), Spec: inPlace,
			Want: []string{"Warning PodReturnsToDrainedNode Deployment/web", singles},
		},
	}, drain.Check)
}

func TestPreemption(t *testing.T) {
	full := func(spec string) Cluster {
		return Of(Nodes(2), Deployment("web", "n0", "n0").CPU("2").Spec(spec), oneMayGo("web"), Deployment("filler", "n1").CPU("4").Spec("priority: -1"))
	}
	// The new web pods ask for more than the old, and leave no room for the pod that they preempt.
	outgrown := func(victim *AppBuilder) Cluster {
		web := Deployment("web", "n0", "n1").CPU("3").Pods(func(_ int, pod *corev1.Pod) {
			pod.Spec.Containers[0].Resources.Requests[corev1.ResourceCPU] = resource.MustParse("1")
			pod.Generation = 2
		})
		return Of(Node("n0"), Node("n1").Label("pool", "other"), web, oneMayGo("web"), victim.CPU("2").Spec("priority: -1"))
	}
	const onlyWorkers = "{scope: {nodePools: [workers]}, nodePools: [{name: workers, nodeSelector: {matchLabels: {pool: workers}}}]}"
	RunCases(t, map[string]Case{
		"a workload of low priority is missed": {
			Cluster: outgrown(Deployment("batch", "n1")), Spec: inPlace, Want: []string{"Blocker PodNeverRunsAgain Deployment/batch", singles},
		},
		"a placeholder is not":      {Cluster: outgrown(Deployment("spare", "n1").Spec("containers: [{image: registry.k8s.io/pause:3.10}]")), Spec: inPlace, Want: []string{singles}},
		"nor one that has the name": {Cluster: outgrown(Deployment("overprovisioning", "n1")), Spec: inPlace, Want: []string{singles}},
		"a bare pod is lost outside the pool": {
			Cluster: Of(Node("n0"), Node("n1").Label("pool", "other"), Deployment("web", "n0").CPU("3"), BarePods("tool", "n1").CPU("2").Spec("priority: -1")),
			Spec:    onlyWorkers, Want: []string{"Warning BarePodLost Pod/tool-0", singles},
		},
		"a lower pod gives way":       {Cluster: full("priority: 0"), Spec: inPlace, Want: []string{singles}},
		"unless the pod never pushes": {Cluster: full("preemptionPolicy: Never"), Spec: inPlace, Want: []string{stalls, singles}},
		"a negative priority excuses no refusal": {
			Cluster: Of(Nodes(2), Deployment("batch", "n0").Spec("{priority: -1, priorityClassName: gone}")), Spec: inPlace,
			Want: []string{"Blocker PodNeverRunsAgain PriorityClass/gone", singles},
		},
	}, drain.Check)
}

func TestVolumes(t *testing.T) {
	db := func(source, key string, values ...string) Cluster {
		parts := []Part{Nodes(2), StatefulSet("db", "n0", "n1").Pods(func(i int, pod *corev1.Pod) {
			claim := &corev1.PersistentVolumeClaimVolumeSource{ClaimName: fmt.Sprint("data-", i)}
			pod.Spec.Volumes = []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: claim}}}
		}), oneMayGo("db")}
		for i, value := range values {
			parts = append(parts, YAML(fmt.Sprintf(`
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {namespace: shop, name: data-%[1]d}, spec: {volumeName: disk-%[1]d}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk-%[1]d}, spec: {%[2]s,
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: %[3]s, operator: In, values: [%[4]s]}]}]}}}}`, i, source, key, value)))
		}
		return Of(parts...)
	}
	const local, zonal = "local: {path: /data}", "csi: {driver: disk, volumeHandle: x}"
	dbStalls := []string{"Blocker RollStalls PodDisruptionBudget/db"}
	unguarded := db(local, corev1.LabelHostname, "n0", "n1")
	unguarded.Parts = append(unguarded.Parts, Budget("db").MaxUnavailable("100%"))
	RunCases(t, map[string]Case{
		"local volumes come back in place": {Cluster: db(local, corev1.LabelHostname, "n0", "n1"), Spec: inPlace},
		"local volumes go with their node": {Cluster: db(local, corev1.LabelHostname, "n0", "n1"), Spec: surge, Want: dbStalls, Says: []string{"went with the node"}},
		"whatever label they name":         {Cluster: db(local, corev1.LabelTopologyZone, "a", "b"), Spec: surge, Want: dbStalls},
		"zonal volumes follow":             {Cluster: db(zonal, corev1.LabelTopologyZone, "a", "b"), Spec: surge},
		"no budget stops the loss": {
			Cluster: unguarded, Spec: surge, Want: []string{"Blocker PodNeverRunsAgain StatefulSet/db"}, Says: []string{"2 pods of StatefulSet shop/db never run again"},
		},
	}, drain.Check)
}

func quota(hard string) Part {
	return YAML("{apiVersion: v1, kind: ResourceQuota, metadata: {namespace: shop, name: team}, spec: " + hard + "}")
}

func enforcing(level string) Part {
	return YAML("{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: " + level + "}}}")
}

func TestCreationOfReplacements(t *testing.T) {
	overQuota := []string{"Blocker RollStalls ResourceQuota/team"}
	limitRange := func(limits string) Part {
		return YAML("{apiVersion: v1, kind: LimitRange, metadata: {namespace: shop, name: sizes}, spec: {limits: [{type: Container, " + limits + "}]}}")
	}
	RunCases(t, map[string]Case{
		"a quota that is just full is freed by the eviction": {Cluster: threeReplicas("{}", quota("{hard: {pods: 3}}")), Spec: inPlace},
		"a quota under its usage": {
			Cluster: threeReplicas(requesting("cpu: 1"), quota("{hard: {requests.cpu: 2500m}}")), Spec: inPlace, Want: overQuota, Says: []string{"to 2500m, of which 2 is used"},
		},
		"a quota of another scope": {Cluster: threeReplicas("{}", quota("{hard: {pods: 1}, scopes: [NotBestEffort]}")), Spec: inPlace},
		"a quota on what the pod does not state": {
			Cluster: threeReplicas("{}", quota("{hard: {limits.memory: 1Ti}}")), Spec: inPlace, Want: overQuota, Says: []string{"does not state"},
		},
		"a LimitRange states it": {Cluster: threeReplicas("{}", quota("{hard: {limits.memory: 1Ti}}"), limitRange("default: {memory: 1Gi}")), Spec: inPlace},
		"a LimitRange refuses it": {
			Cluster: threeReplicas(requesting("cpu: 100m"), limitRange("min: {cpu: 200m}")), Spec: inPlace, Want: []string{"Blocker RollStalls LimitRange/sizes"},
		},
		"a level that it meets":   {Cluster: threeReplicas("{}", enforcing("baseline")), Spec: inPlace},
		"a level that refuses it": {Cluster: threeReplicas("hostNetwork: true", enforcing("baseline")), Spec: inPlace, Want: []string{stalls}, Says: []string{"host namespaces"}},
		"refused, and with no budget": {
			Cluster: Of(Nodes(2), Deployment("web", "n0", "n1"), enforcing("restricted")), Spec: inPlace, Want: []string{stranded},
		},
		"one missing PriorityClass is one finding": {
			Cluster: threeReplicas("priorityClassName: gold", Deployment("api", "n0", "n1").Spec("priorityClassName: gold"), oneMayGo("api")),
			Spec:    inPlace, Want: []string{"Blocker RollStalls PriorityClass/gold"}, Says: []string{"The same befalls"},
		},
		"bare pods are lost": {
			Cluster: Of(Nodes(2), BarePods("tool", "n0")), Spec: inPlace, Want: []string{"Warning BarePodLost Pod/tool-0"},
		},
		"an ordered StatefulSet waits behind a broken pod": {
			Cluster: Of(Nodes(3), StatefulSet("db", "n0", "n1", "n2").Spec("volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]").Unready(1, time.Hour, "CrashLoopBackOff")),
			Spec:    inPlace, Want: []string{"Blocker PodNeverRunsAgain StatefulSet/db"}, Says: []string{"pod db-0 is not ready"},
		},
		"a starting replica recovers": {
			Cluster: Of(Nodes(3), Deployment("web", "n0", "n1", "n2").Unready(1, time.Minute, ""), oneMayGo("web")), Spec: inPlace,
		},
		"pods that are being scaled away": {Cluster: Of(Nodes(2), Deployment("web", "n0", "n1").Replicas(0), oneMayGo("web")), Spec: inPlace},
		"a missing replica is created":    {Cluster: Of(Nodes(3), Deployment("web", "n0", "n1").Replicas(3), oneMayGo("web")), Spec: inPlace},
		"resource claims are not passed in silence": {
			Cluster: threeReplicas("resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]"), Spec: inPlace, Want: []string{"Info ConstraintNotModelled Deployment/web"},
		},
	}, drain.Check)
}

func hook(resource, settings string) Part {
	return YAML(`
{apiVersion: v1, kind: Service, metadata: {namespace: policy, name: hook}, spec: {selector: {app: hook}}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: policy}, webhooks: [{
  name: pods.example.test, clientConfig: {service: {namespace: policy, name: hook}}, ` + settings + `
  rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: ["` + resource + `"]}]}]}`)
}

func TestWebhooks(t *testing.T) {
	const exempt = "namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [policy]}]},"
	hookStalls := []string{"Blocker RollStalls ValidatingWebhookConfiguration/policy"}
	backend := Deployment("hook", "n0").In("policy")
	RunCases(t, map[string]Case{
		"no backend":                 {Cluster: threeReplicas("{}", hook("pods", "")), Spec: inPlace, Want: hookStalls, Says: []string{"has no ready backend"}},
		"no backend for evictions":   {Cluster: threeReplicas("{}", hook("pods/eviction", "")), Spec: inPlace, Want: hookStalls},
		"it fails open":              {Cluster: threeReplicas("{}", hook("pods", "failurePolicy: Ignore,")), Spec: inPlace},
		"it is for other resources":  {Cluster: threeReplicas("{}", hook("secrets", "")), Spec: inPlace},
		"it is for other pods":       {Cluster: threeReplicas("{}", hook("pods", "objectSelector: {matchLabels: {inject: me}},")), Spec: inPlace},
		"an eviction has no labels":  {Cluster: threeReplicas("{}", hook("pods/eviction", "objectSelector: {matchLabels: {app: web}},")), Spec: inPlace},
		"its backend comes back":     {Cluster: threeReplicas("{}", hook("pods", exempt), backend), Spec: inPlace, Want: []string{singles}},
		"it refuses its own backend": {Cluster: threeReplicas("{}", hook("pods", ""), backend), Spec: inPlace, Want: append([]string{singles}, hookStalls...), Says: []string{"taken away the last ready backend"}},
		"its conditions match":       {Cluster: threeReplicas("{}", hook("pods", "matchConditions: [{name: some, expression: 'true'}],")), Spec: inPlace, Want: hookStalls},
		"its conditions do not":      {Cluster: threeReplicas("{}", hook("pods", "matchConditions: [{name: some, expression: 'false'}],")), Spec: inPlace},
	}, drain.Check)
}

func TestCausesAreLinkedNotRepeated(t *testing.T) {
	RunCases(t, map[string]Case{
		"a budget": {
			Cluster: threeReplicas("{}", Budget("web").MaxUnavailable("0")), Spec: inPlace,
			Want: []string{"Blocker BudgetNeverAllowsEviction PodDisruptionBudget/web", "Info RollTroubleExplained PodDisruptionBudget/web"},
		},
		"a budget whose check is disabled": {
			Cluster: threeReplicas("{}", Budget("web").MaxUnavailable("0")), Spec: inPlace + "\nchecks: [{name: DisruptionBudgets, mode: Disabled}]", Want: []string{stalls},
		},
		"a scheduler": {
			Cluster: threeReplicas("schedulerName: gone"), Spec: inPlace,
			Want: []string{"Blocker SchedulerMissing Deployment/web", "Info RollTroubleExplained Deployment/web"},
		},
		"a webhook": {
			Cluster: threeReplicas("{}", hook("pods", "objectSelector: {matchLabels: {app: web}},")), Spec: inPlace,
			Want: []string{"Blocker WebhookWithoutBackend ValidatingWebhookConfiguration/policy", "Info RollTroubleExplained ValidatingWebhookConfiguration/policy"},
		},
	}, disruptionbudgets.Check, schedulers.Check, admission.Check, drain.Check)
}

func TestTime(t *testing.T) {
	limited := workers("drainTimeoutSeconds: 300")
	crowded := func(delay string) Cluster {
		return Of(Nodes(2), oneMayGo("web"), Deployment("web", "n0", "n0", "n0", "n0").Spec("containers: [{name: main, image: app, readinessProbe: {initialDelaySeconds: "+delay+"}}]"))
	}
	RunCases(t, map[string]Case{
		"in time": {Cluster: crowded("30"), Spec: limited},
		"the probes alone take too long": {
			Cluster: crowded("120"), Spec: limited, Want: []string{"Blocker DrainOutlastsTimeout PodDisruptionBudget/web"}, Says: []string{"After 5m the drainer fails the update"},
		},
		"too long as assumed":              {Cluster: crowded("30"), Spec: limited + "\ntiming: {podReadySeconds: 100}", Want: []string{"Warning DrainOutlastsTimeout PodDisruptionBudget/web"}},
		"a grace period is only a ceiling": {Cluster: threeReplicas("terminationGracePeriodSeconds: 1800"), Spec: limited},
		"a grace period of hours": {
			Cluster: threeReplicas("terminationGracePeriodSeconds: 21600"), Spec: limited, Want: []string{"Warning DrainOutlastsTimeout Deployment/web"}, Says: []string{"may take 6h to stop"},
		},
		"replicas that share a node go down together": {
			Cluster: Of(Nodes(2), Deployment("web", "n0", "n0")), Spec: inPlace, Want: []string{"Warning WorkloadGoesDown Deployment/web"},
		},
	}, drain.Check)
}

func TestDuringTheUpgrade(t *testing.T) {
	cordoned := Node("n0").With("spec: {unschedulable: true}")
	upgraded := func(c Cluster) Cluster {
		c.Origin.Version = "v1.31.0"
		return c
	}
	evicted := func(nodes ...string) *AppBuilder { return Deployment("web", nodes...).Unready(1, time.Minute, "") }
	RunCases(t, map[string]Case{
		"a replica waits for its node to come back": {
			Cluster: upgraded(Of(Nodes(3), cordoned, evicted("", "n1", "n2").Spec(apart("podAntiAffinity", "web", "kubernetes.io/hostname")), oneMayGo("web"))), Spec: inPlace,
		},
		"a drain is stuck": {
			Cluster: upgraded(Of(Nodes(2), cordoned, evicted("", "n0", "n1", "n1").CPU("1500m"), oneMayGo("web"))), Spec: inPlace,
			Want: []string{"Blocker DrainStuck Node/n0"}, Says: []string{"pod shop/web-1 cannot be evicted", "1 short of CPU"},
		},
		"a node was merely left cordoned": {
			Cluster: threeReplicas("{}", cordoned, Budget("web").MaxUnavailable("0")), Spec: inPlace, Want: []string{stalls},
		},
	}, drain.Check)
}

func TestMissingEvidence(t *testing.T) {
	RunCases(t, map[string]Case{
		"no stall is invented": {
			Cluster: threeReplicas("priorityClassName: gold").Without(snapshot.PriorityClasses), Spec: inPlace, Want: []string{"Unknown KindNotRead PriorityClass/"},
		},
		"a stall that shows anyway is reported": {
			Cluster: twoOnEach(requesting("cpu: 1500m")).Without(snapshot.ResourceQuotas), Spec: inPlace, Want: []string{stalls, "Unknown KindNotRead ResourceQuota/"},
		},
		"a kind that nothing refers to is not needed": {Cluster: threeReplicas("{}").Without(snapshot.PersistentVolumes, snapshot.Services), Spec: inPlace},
	}, drain.Check)
}
