package live

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"upgradereadiness.dev/operator/internal/collect/live/wire"
	"upgradereadiness.dev/operator/internal/engine/platforms"
	"upgradereadiness.dev/operator/internal/snapshot"
	"upgradereadiness.dev/operator/internal/snapshot/catalog"
)

// healthyReplica and podEdits have NODE and NUMBER where one replica differs from the next.
const healthyReplica = `
metadata:
  labels: {app: web}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: r, controller: true}]
  managedFields: [{manager: kube-controller-manager, time: "2026-01-01T00:00:0NUMBERZ", fieldsV1: {"f:metadata": {"f:labels": {"f:app": {}}}}}]
spec:
  nodeName: NODE
  containers: [{name: a, image: "a:1", volumeMounts: [{name: kube-api-access-bcdfNUMBER}]}]
  volumes: [{name: kube-api-access-bcdfNUMBER, projected: {}}]
status:
  phase: Running
  podIP: 10.0.0.NUMBER
  conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-01-01T00:00:0NUMBERZ"}, {type: PodScheduled, status: "True"}]
  containerStatuses: [{name: a, ready: true, restartCount: 1, state: {running: {}}}]`

var podEdits = []string{
	`metadata: {labels: {role: leader}}`,
	`metadata: {labels: {index: "NUMBER"}}`,
	`metadata: {generation: 2}`,
	`metadata: {finalizers: [example.test/hold]}`,
	`metadata: {deletionTimestamp: "2026-01-02T00:00:0NUMBERZ", deletionGracePeriodSeconds: 30}`,
	`metadata: {creationTimestamp: null}`,
	`metadata: {namespace: other}`,
	`metadata: {ownerReferences: null}`,
	`metadata: {ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: web, uid: d, controller: true}]}`,
	`metadata: {annotations: {cni.projectcalico.org/podIP: 10.0.0.NUMBER, k8s.ovn.org/pod-networks: "NUMBER"}}`,
	`metadata: {annotations: {kubernetes.io/config.mirror: m}}`,
	`metadata: {annotations: {karpenter.sh/do-not-disrupt: "true"}}`,
	`metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/a: runtime/default}}`,
	`metadata: {managedFields: [{manager: a, fieldsV1: {"f:metadata": {"f:labels": {}}}}, {manager: kubectl-label, fieldsV1: {"f:metadata": {"f:labels": {"f:app": {}}}}}]}`,
	`metadata: {managedFields: [{manager: kubectl-patch, subresource: resize}]}`,
	`spec: {nodeName: ""}`,
	`spec: {enableServiceLinks: false}`,
	`spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [NODE]}]}]}}}}`,
	`spec: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]}}}`,
	`spec: {volumes: [{name: scratch, ephemeral: {}}]}`,
	`spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: data-NUMBER}}]}`,
	`status: {phase: Succeeded}`,
	`status: {reason: Evicted}`,
	`status: {conditions: null}`,
	`status: {conditions: [{type: Ready, status: "False", lastTransitionTime: "2026-01-03T00:00:0NUMBERZ"}]}`,
	`status: {containerStatuses: [{name: a, state: {waiting: {}}}]}`,
	`status: {initContainerStatuses: [{name: i, state: {waiting: {reason: CrashLoopBackOff}}}]}`,
	`status: {ephemeralContainerStatuses: [{name: d, restartCount: 3, state: {terminated: {exitCode: 1}}}]}`,
	`status: {containerStatuses: [{name: a, restartCount: 3, state: {running: {}}, lastState: {terminated: {exitCode: 1}}}]}`,
}

func editedReplica(t rapid.TB, number int, edits ...string) (wire.Identity, wire.Item) {
	t.Helper()
	pod := corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		Namespace: "shop", Name: fmt.Sprint("web-", number), UID: types.UID(fmt.Sprint("u", number)), ResourceVersion: fmt.Sprint(number),
		CreationTimestamp: metav1.NewTime(time.Unix(1e9+int64(number), 0)),
	}}
	own := strings.NewReplacer("NODE", fmt.Sprint("node-", number), "NUMBER", fmt.Sprint(number))
	for _, text := range append([]string{healthyReplica}, edits...) {
		if err := yaml.Unmarshal([]byte(own.Replace(text)), &pod); err != nil {
			t.Fatal(err)
		}
	}
	data, err := pod.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	return wire.Identity{Namespace: pod.Namespace, Name: pod.Name}, wire.Item{Data: data, Protobuf: true}
}

func TestAReplicaThatIsNotDecodedEqualsOneThatIs(t *testing.T) {
	reducer, source := &catalog.Reducer{}, platforms.All.Catalog.SourceOf(snapshot.Pods)
	edits := rapid.SliceOfN(rapid.SampledFrom(podEdits), 0, 2)
	rapid.Check(t, func(t *rapid.T) {
		reduceNext, shared := listReducer(reducer, source, false), edits.Draw(t, "shared")
		for number := range 10 {
			own := shared
			if rapid.Bool().Draw(t, "differs") {
				own = append(edits.Draw(t, "own"), shared...)
			}
			id, item := editedReplica(t, number, own...)
			got, want := reduceNext(id, item).Entry, reduceItem(reducer, source, id, item).Entry
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("pod %d with %q:\ngot  %+v\nwant %+v", number, own, got.Object, want.Object)
			}
		}
	})
}

func TestHealthyReplicasAreNotDecoded(t *testing.T) {
	g, reduceNext := NewWithT(t), listReducer(&catalog.Reducer{}, platforms.All.Catalog.SourceOf(snapshot.Pods), false)
	g.Expect(reduceNext(editedReplica(t, 1)).Trimmed).NotTo(BeNil())
	second := reduceNext(editedReplica(t, 2))
	g.Expect(second.Trimmed).To(BeNil())
	g.Expect(second.Object).To(HaveField("Node", "node-2"))
}
