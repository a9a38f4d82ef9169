package synthetic

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"path"
	"strings"

	clientv3 "go.etcd.io/etcd/client/v3"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Seed writes the objects straight into etcd, as an API server would have stored them. That takes seconds where
// creating them takes many minutes, and has to be done before the API server starts.
func (c Cluster) Seed(ctx context.Context, endpoint string) error {
	const putsPerTransaction, transactionsAtOnce = 128, 4
	etcd, err := clientv3.New(clientv3.Config{Endpoints: []string{endpoint}, Context: ctx})
	if err != nil {
		return err
	}
	defer etcd.Close()
	var writers errgroup.Group
	writers.SetLimit(transactionsAtOnce)
	commit := func(puts []clientv3.Op) {
		writers.Go(func() error {
			_, err := etcd.Txn(ctx).Then(puts...).Commit()
			return err
		})
	}
	encoder := protobuf.NewSerializer(scheme.Scheme, scheme.Scheme)
	var puts []clientv3.Op
	for object := range c.Objects() {
		value, err := runtime.Encode(encoder, object)
		if err != nil {
			return errors.Join(err, writers.Wait())
		}
		if puts = append(puts, clientv3.OpPut(storageKey(object), string(value))); len(puts) == putsPerTransaction {
			commit(puts)
			puts = nil
		}
	}
	commit(puts)
	return writers.Wait()
}

func storageKey(object client.Object) string {
	folder := strings.ToLower(object.GetObjectKind().GroupVersionKind().Kind) + "s"
	switch folder {
	case "nodes":
		folder = "minions"
	case "services":
		folder = "services/specs"
	}
	return path.Join("/registry", folder, object.GetNamespace(), object.GetName())
}

// Dump writes the objects as one List, as `kubectl get -o json --show-managed-fields` does.
func (c Cluster) Dump(w io.Writer) error {
	// A bufio.Writer keeps its first error for Flush.
	out := bufio.NewWriter(w)
	// A real API server adds objects to kube-system, and a dump with none is not rehearsed.
	_, _ = out.WriteString(`{"apiVersion": "v1", "items": [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"namespace": "kube-system", "name": "extension-apiserver-authentication", "uid": "1"}}`)
	for object := range c.Objects() {
		item, err := json.MarshalIndent(object, "        ", "    ")
		if err != nil {
			return err
		}
		_, _ = out.WriteString(",\n        " + string(item))
	}
	_, _ = out.WriteString("\n], \"kind\": \"List\"}\n")
	return out.Flush()
}
