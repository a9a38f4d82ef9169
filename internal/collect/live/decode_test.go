package live

import (
	"fmt"
	"reflect"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"upgradereadiness.dev/operator/internal/collect/live/wire"
	"upgradereadiness.dev/operator/internal/engine/platforms"
	"upgradereadiness.dev/operator/internal/snapshot"
	"upgradereadiness.dev/operator/internal/snapshot/catalog"
)

// Each spec has a place for the random end of the token volume's name.
var replicaSpecs = []string{
	`{containers: [{name: a, image: "a:1", volumeMounts: [{name: kube-api-access-%[1]s}]}], volumes: [{name: kube-api-access-%[1]s, projected: {}}]}`,
	`{containers: [{name: a, image: "a:2", env: [{name: A, value: kube-api-access-%s}]}], tolerations: [{operator: Exists}]}`,
	`{containers: [{name: a, image: kube-scheduler, command: [kube-scheduler, --config=/etc/s/c], volumeMounts: [{name: c, mountPath: /etc/s}, {name: kube-api-access-%[1]s}]}],
	  volumes: [{name: c, configMap: {name: c}}, {name: kube-api-access-%[1]s, projected: {}}], hostNetwork: true}`,
	`{volumes: [{name: data, persistentVolumeClaim: {claimName: kube-api-access-%s}}]}`,
	`{volumes: [{name: kube-api-access-%s, hostPath: {path: /}}]}`,
	`{volumes: [{name: scratch, ephemeral: {}}, {name: kube-api-access-%s, emptyDir: {}}]}`,
}

func replica(t rapid.TB, name, spec, suffix, node string) wire.Item {
	t.Helper()
	var pod corev1.Pod
	if err := yaml.Unmarshal(fmt.Appendf(nil, spec, suffix), &pod.Spec); err != nil {
		t.Fatal(err)
	}
	pod.Name, pod.Spec.NodeName, pod.Status.Reason = name, node, "of "+name
	data, err := pod.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	return wire.Item{Data: data, Protobuf: true}
}

func TestSharingASpecChangesNothing(t *testing.T) {
	reducer, source := &catalog.Reducer{}, platforms.All.Catalog.SourceOf(snapshot.Pods)
	rapid.Check(t, func(t *rapid.T) {
		reduceNext := listReducer(reducer, source, true)
		for _, spec := range rapid.SliceOfN(rapid.SampledFrom(replicaSpecs), 1, 4).Draw(t, "runs") {
			for i := range rapid.IntRange(1, 3).Draw(t, "replicas") {
				suffix, node := rapid.StringMatching(`[b-d][a-z2-9]{2,5}`).Draw(t, "suffix"), rapid.SampledFrom([]string{"", "n1", "n22"}).Draw(t, "node")
				item := replica(t, fmt.Sprint("pod-", i), spec, suffix, node)
				if got, want := reduceNext(wire.Identity{}, item), reduceItem(reducer, source, wire.Identity{}, item); !reflect.DeepEqual(got.Entry, want.Entry) {
					t.Fatalf("got %+v, want %+v", got.Object, want.Object)
				}
			}
		}
	})
}

func TestEveryReplicaKeepsWhoAnnotatedIt(t *testing.T) {
	const annotation = corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix + "app"
	g, reduceNext := NewWithT(t), listReducer(&catalog.Reducer{}, platforms.All.Catalog.SourceOf(snapshot.Pods), true)
	data, err := (&corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		Name: "web", Annotations: map[string]string{annotation: "runtime/default"},
		ManagedFields: []metav1.ManagedFieldsEntry{{FieldsV1: metav1.NewFieldsV1(`{"f:` + annotation + `":{}}`)}},
	}}).Marshal()
	g.Expect(err).NotTo(HaveOccurred())
	for range 2 {
		g.Expect(reduceNext(wire.Identity{}, wire.Item{Data: data, Protobuf: true}).Object).To(HaveField("AppArmorAnnotator", snapshot.AnnotatedByAuthor))
	}
}

func TestReplicasShareOneDecodedSpec(t *testing.T) {
	reduceNext := listReducer(&catalog.Reducer{}, platforms.All.Catalog.SourceOf(snapshot.Pods), true)
	container := func(suffix, node string) *corev1.Container {
		return &reduceNext(wire.Identity{}, replica(t, "web", replicaSpecs[0], suffix, node)).Trimmed.(*corev1.Pod).Spec.Containers[0]
	}
	NewWithT(t).Expect(container("bcd24", "n1")).To(BeIdenticalTo(container("x7zq9", "n22")))
}
