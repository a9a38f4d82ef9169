package live

import (
	"net/http"
	"net/http/httptest"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"upgradereadiness.dev/operator/internal/collect/live/wire"
	"upgradereadiness.dev/operator/internal/engine/platforms"
	"upgradereadiness.dev/operator/internal/snapshot"
	"upgradereadiness.dev/operator/internal/snapshot/catalog"
	"upgradereadiness.dev/operator/test/bench/synthetic"
)

// BenchmarkReaders reads and reduces a list of 15,000 pods, with the streaming reader and with client-go.
func BenchmarkReaders(b *testing.B) {
	list := &corev1.PodList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "PodList"}, ListMeta: metav1.ListMeta{ResourceVersion: "1"}}
	for object := range (synthetic.Cluster{Nodes: 500}).Objects() {
		if pod, ok := object.(*corev1.Pod); ok {
			list.Items = append(list.Items, *pod)
		}
	}
	body, err := runtime.Encode(protobuf.NewSerializer(scheme.Scheme, scheme.Scheme), list)
	if err != nil {
		b.Fatal(err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", runtime.ContentTypeProtobuf)
		_, _ = w.Write(body) // The client reports a failure.
	}))
	defer server.Close()
	config, source := &rest.Config{Host: server.URL}, platforms.All.Catalog.SourceOf(snapshot.Pods)

	b.Run("protobuf/own", func(b *testing.B) {
		client, err := wire.NewClient(config, DefaultMaxAge)
		for err == nil && b.Loop() {
			resource, _ := locate(b.Context(), client, source)
			_, err = client.List(b.Context(), resource, func() wire.Visitor {
				reduce := listReducer(&catalog.Reducer{}, source, false)
				return func(id wire.Identity, item wire.Item) { reduce(id, item) }
			})
		}
		if err != nil {
			b.Fatal(err)
		}
	})
	b.Run("protobuf/library", func(b *testing.B) {
		pods := kubernetes.NewForConfigOrDie(config).CoreV1().Pods("")
		for b.Loop() {
			got, err := pods.List(b.Context(), metav1.ListOptions{})
			if err != nil {
				b.Fatal(err)
			}
			reducer := &catalog.Reducer{}
			for i := range got.Items {
				reducer.Reduce(source, &got.Items[i])
			}
		}
	})
}
