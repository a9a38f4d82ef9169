package catalog_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"upgradereadiness.dev/operator/internal/checks/checktest"
	"upgradereadiness.dev/operator/internal/engine/platforms"
	"upgradereadiness.dev/operator/internal/snapshot"
	"upgradereadiness.dev/operator/internal/snapshot/catalog"
)

// sensitive has SECRET wherever people put secrets in the objects that are read.
const sensitive = checktest.YAML(`
apiVersion: v1
kind: Pod
metadata:
  name: scheduler
  annotations:
    note: SECRET
    kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"v1","spec":{"containers":[{"env":"SECRET"}]}}'
    container.apparmor.security.beta.kubernetes.io/main: runtime/default
spec:
  nodeName: n0
  initContainers: [{name: init, image: app, args: [--config, "{password: SECRET}", SECRET]}]
  ephemeralContainers: [{name: debug, image: app, env: [{name: KEY, value: SECRET}], command: [SECRET]}]
  containers:
  - name: main
    image: kube-scheduler:v1.30.0
    command: [sh, -c, "TOKEN=SECRET exec kube-scheduler --config /etc/s/c.yaml --token=SECRET --password SECRET"]
    env: [{name: KEY, value: SECRET}]
    readinessProbe: {initialDelaySeconds: 5, httpGet: {port: 80, path: /SECRET, httpHeaders: [{name: Authorization, value: SECRET}]}}
    lifecycle: {preStop: {exec: {command: [SECRET]}}}
    volumeMounts: [{name: config, mountPath: /etc/s}]
  volumes:
  - {name: config, configMap: {name: scheduler}}
  - {name: source, gitRepo: {repository: "https://user:SECRET@example.test/x"}}
  - {name: inline, csi: {driver: d, volumeAttributes: {password: SECRET}}}
status:
  message: SECRET
  containerStatuses: [{name: main, image: app, imageID: "", ready: false, restartCount: 1, state: {waiting: {reason: CrashLoopBackOff, message: SECRET}}}]
---
{apiVersion: batch/v1, kind: CronJob, metadata: {name: nightly}, spec: {jobTemplate: {metadata: {annotations: {a: SECRET}}, spec: {template: {
  metadata: {annotations: {a: SECRET}}, spec: {containers: [{name: main, image: app, args: [SECRET], env: [{name: K, value: SECRET}]}]}}}}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {password: SECRET, c.yaml: "kind: KubeSchedulerConfiguration"}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, spec: {mountOptions: [password=SECRET], flexVolume: {driver: d, options: {key: SECRET}}}}
---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: kubernetes.io/glusterfs, parameters: {restuserkey: SECRET}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: hook}, webhooks: [{name: h, clientConfig: {url: "https://h/SECRET"}}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: people}, subjects: [{kind: User, name: SECRET}, {kind: ServiceAccount, name: s}], roleRef: {kind: Role, name: r}}
---
apiVersion: v1
kind: Node
metadata:
  name: n0
  managedFields: [{manager: kubectl, time: "2026-05-01T00:00:00Z", fieldsType: FieldsV1, fieldsV1: {"f:spec": {"f:unschedulable": {}}}}]
spec: {unschedulable: true, providerID: "aws:///SECRET"}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: odd}, spec: {selector: 7}}
`)

func TestTrimmedObjectsHoldNoSecretAndGiveTheSameEntry(t *testing.T) {
	reducer := &catalog.Reducer{}
	for _, object := range sensitive.Objects() {
		first := reducer.ReduceJSON(checktest.Encode(t, object))
		source, saved := checktest.Encode(t, first.Trimmed)
		if strings.Contains(string(saved), "SECRET") {
			t.Errorf("a secret is left in %s", saved)
		}
		if second := reducer.ReduceJSON(source, saved); !reflect.DeepEqual(first.Entry, second.Entry) {
			again, _ := json.Marshal(second.Trimmed)
			t.Errorf("reducing twice differs:\n%s\n%s", saved, again)
		}
	}
}

func TestFlags(t *testing.T) {
	for container, want := range map[string]map[string]string{
		`image: kube-scheduler, args: [--config=/c.yaml, --leader-elect, --v, "2"]`:                                  {"config": "/c.yaml", "leader-elect": ""},
		`image: app, command: [sh, -c, "exec /bin/my-scheduler --config '/c.yaml' --port=0"]`:                        {"config": "/c.yaml", "port": ""},
		`image: app, args: [--config, /c.yaml, --password=x]`:                                                        {"config": "/c.yaml"},
		`image: kube-apiserver, args: ["--feature-gates=A=true", "--feature-gates=B=false"]`:                         {"feature-gates": "A=true,B=false"},
		`image: scheduler, command: [mysql, -phunter2, --hunter2, --leader-election-redis-url=redis://u:hunter2@h]`:  {},
		`image: app, args: [--config=aHVudGVyMg, "--leader-elect-resource-name=u:hunter2@h"]`:                        {"config": "", "leader-elect-resource-name": "$(UNKNOWN)"},
		`image: kube-apiserver, args: ["--runtime-config=api/all=true,a.b/v1beta1,key=hunter2", --log_dir=/hunter2]`: {"runtime-config": "api/all=true,a.b/v1beta1", "log-dir": ""},
		`image: app, args: [--password=x]`:                                                                           {},
	} {
		pod := checktest.Of(checktest.BarePods("p", "n0").Spec("containers: [{name: main, " + container + "}]")).Snapshot(t).Pods[0]
		got := snapshot.Flags(&pod.Spec.Decode().Containers[0])
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, want %v", container, got, want)
		}
	}
}

func TestReplicasShareTheirSpec(t *testing.T) {
	pod := func(name, kind string) checktest.Part {
		return checktest.YAML(strings.NewReplacer("NAME", name, "KIND", kind).Replace(`
apiVersion: v1
kind: Pod
metadata: {name: KIND-NAME, ownerReferences: [{apiVersion: apps/v1, kind: KIND, name: x, controller: true}]}
spec:
  nodeName: NAME
  hostname: NAME
  containers: [{name: main, image: app, args: [--config=/c], volumeMounts: [{name: kube-api-access-NAME, mountPath: /token}]}]
  volumes: [{name: kube-api-access-NAME, projected: {}}, {name: data, persistentVolumeClaim: {claimName: data-NAME}}]
` + map[string]string{snapshot.KindDaemonSet: `  affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
    {matchFields: [{key: metadata.name, operator: In, values: [NAME]}]}]}}}`}[kind]))
	}
	for _, kind := range []string{snapshot.KindStatefulSet, snapshot.KindDaemonSet} {
		pods := checktest.Of(pod("a", kind), pod("b", kind)).Snapshot(t).Pods
		if pods[0].Template != pods[1].Template || pods[0].Owner != pods[1].Owner || pods[0].Claims[0] != "data-a" {
			t.Errorf("the pods of a %s share nothing: %+v and %+v", kind, pods[0], pods[1])
		}
	}
}

func TestRequestsDefaultToLimits(t *testing.T) {
	app := checktest.Deployment("web").Spec("containers: [{name: main, image: app, resources: {limits: {cpu: 2, example.test/gpu: 1}, requests: {memory: 1Ki}}}]")
	got := checktest.Of(app).Snapshot(t).Apps[0].Workload.Spec.Requests
	if want := (snapshot.Resources{CPU: 2000, Memory: 1024, Other: []snapshot.Amount{{Name: "example.test/gpu", Value: 1}}}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestNoTwoSourcesReadOneType(t *testing.T) {
	for _, source := range platforms.All.Catalog.Sources {
		if found := platforms.All.Catalog.Lookup(source.Type.APIVersion, source.Type.Kind); found != source {
			t.Errorf("%v is read as %s and as %s", source.Type, source.Kind, found.Kind)
		}
	}
}

func TestOneContainerRequestsWhatTheLibrarySums(t *testing.T) {
	for _, resources := range []string{"{}", "{requests: {cpu: 0}}", "{requests: {cpu: 1500u, memory: 1Ki}}", "{limits: {memory: 1Gi, hugepages-2Mi: 4Mi}}"} {
		// An overhead of nothing takes the pod through the library.
		amounts := func(more string) snapshot.PodSpec {
			app := checktest.Deployment("web").Spec("{containers: [{name: main, image: app, resources: " + resources + "}]" + more + "}")
			s := checktest.Of(app).Snapshot(t).Apps[0].Workload.Spec
			return snapshot.PodSpec{Requests: s.Requests, ScoredCPU: s.ScoredCPU, ScoredMemory: s.ScoredMemory, ContainerCPU: s.ContainerCPU, ContainerMemory: s.ContainerMemory}
		}
		if got, want := amounts(""), amounts(", overhead: {cpu: 0}"); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", resources, got, want)
		}
	}
}

func TestManifestsAreKeptOnlyWhereChangesAre(t *testing.T) {
	reducer := &catalog.Reducer{Editable: true, EditedOnly: []snapshot.Ref{{Namespace: "shop", Name: "web"}, {Name: "n0"}}}
	for _, c := range []struct {
		kind            snapshot.Kind
		namespace, name string
		kept            bool
	}{
		{snapshot.Deployments, "shop", "web", true}, {snapshot.Deployments, "shop", "db", true}, {snapshot.Deployments, "data", "db", false},
		{snapshot.Nodes, "", "n0", true}, {snapshot.Nodes, "", "n1", false},
	} {
		text := fmt.Appendf(nil, `{"metadata": {"namespace": %q, "name": %q}}`, c.namespace, c.name)
		if kept := reducer.ReduceJSON(catalog.New().SourceOf(c.kind), text).Manifest != ""; kept != c.kept {
			t.Errorf("%+v: kept is %t", c, kept)
		}
	}
}

func TestTheOldAnnotationOfAStorageClassWins(t *testing.T) {
	cluster := checktest.Of(checktest.YAML(`
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a, annotations: {volume.beta.kubernetes.io/storage-class: old}}, spec: {storageClassName: new}}
---
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: b}, spec: {storageClassName: new}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: c, annotations: {volume.beta.kubernetes.io/storage-class: ""}}, spec: {storageClassName: new}}`)).Snapshot(t)
	claims, volumes := snapshot.PersistentVolumeClaims.List(cluster), snapshot.PersistentVolumes.List(cluster)
	if claims[0].StorageClass != "old" || claims[1].StorageClass != "new" || volumes[0].StorageClass != "" {
		t.Errorf("got %q, %q and %q, want old, new and none", claims[0].StorageClass, claims[1].StorageClass, volumes[0].StorageClass)
	}
}
