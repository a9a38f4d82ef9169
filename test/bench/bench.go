package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/yaml"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/releases/kubeversion"
	"upgradereadiness.dev/operator/test/bench/synthetic"
	"upgradereadiness.dev/operator/test/testcluster"
	"upgradereadiness.dev/operator/test/toolbox"
)

// bench is one cluster under measurement.
type bench struct {
	options
	shape     synthetic.Cluster
	cluster   *testcluster.Cluster
	readiness *v1alpha1.UpgradeReadiness
	audit     auditLog
	report    *report
}

func startBench(ctx context.Context, o options, shape synthetic.Cluster) (*bench, error) {
	binaries, err := toolbox.ControlPlane(ctx, o.version)
	if err != nil {
		return nil, err
	}
	minor, err := kubeversion.Parse(binaries.Version)
	if err != nil {
		return nil, err
	}
	shape.Version, shape.Created = "v"+binaries.Version, time.Now().Add(-24*time.Hour)
	b := &bench{options: o, shape: shape, report: newReport(shape), readiness: &v1alpha1.UpgradeReadiness{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: "UpgradeReadiness"},
		ObjectMeta: metav1.ObjectMeta{Name: "next"},
		Spec:       v1alpha1.UpgradeReadinessSpec{TargetVersion: (minor + 1).String(), NodePools: shape.NodePools()},
	}}
	if b.audit, err = newAuditLog(); err != nil {
		return nil, err
	}
	flags := b.audit.flags()
	if minor >= 27 {
		// The memory target has to hold without streaming lists.
		flags = append(flags, "--feature-gates=WatchList=false")
	}
	log.Printf("starting %s", b.report.title)
	b.cluster, err = testcluster.Start(ctx, testcluster.Options{Version: o.version, APIServerFlags: flags, BeforeAPIServer: shape.Seed})
	if err == nil {
		err = b.cluster.ApplyKustomization(ctx, "config/default")
	}
	if err != nil {
		b.stop()
		return nil, err
	}
	return b, nil
}

func (b *bench) stop() {
	if err := errors.Join(b.cluster.Stop(), os.RemoveAll(string(b.audit))); err != nil {
		log.Print(err)
	}
}

// step measures one row.
type step struct {
	row     string
	measure func(context.Context) error
}

func (b *bench) wants(rows ...string) bool {
	return slices.ContainsFunc(rows, func(row string) bool { return slices.Contains(b.rows, row) })
}

func (b *bench) runSteps(ctx context.Context, steps ...step) error {
	for _, s := range steps {
		if !b.wants(s.row) {
			continue
		}
		log.Printf("measuring %s", s.row)
		if err := s.measure(ctx); err != nil {
			return fmt.Errorf("%s: %w", s.row, err)
		}
	}
	return nil
}

func (b *bench) measure(ctx context.Context) error {
	if err := b.measureFloor(ctx); err != nil {
		return fmt.Errorf("the floor: %w", err)
	}
	if err := b.runSteps(ctx, step{"plugin", b.measurePlugin}, step{"files", b.measureFiles}); err != nil {
		return err
	}
	if b.wants("operator", "change", "steady", "churn") {
		return b.measureOperator(ctx)
	}
	return nil
}

// measureFloor times a plain download of all pods as protobuf: one request, no compression, nothing decoded.
// It takes the quicker of a plain list, which may go to etcd, and one from the watch cache.
func (b *bench) measureFloor(ctx context.Context) error {
	if err := b.awaitPodCache(ctx); err != nil {
		return err
	}
	var size int64
	download := func(version string) (time.Duration, error) {
		return b.median(ctx, func() (time.Duration, error) {
			started := time.Now()
			body, err := b.cluster.Clientset.CoreV1().RESTClient().Get().Resource("pods").Param("resourceVersion", version).
				SetHeader("Accept", runtime.ContentTypeProtobuf).SetHeader("Accept-Encoding", "identity").Stream(ctx)
			if err != nil {
				return 0, err
			}
			defer body.Close()
			size, err = io.Copy(io.Discard, body)
			return time.Since(started), err
		})
	}
	plain, plainErr := download("")
	cached, cachedErr := download("0")
	b.report.floor = min(plain, cached)
	b.report.note("The floor: all pods as protobuf", "%.2f s, %d bytes a pod", b.report.floor.Seconds(), size/int64(b.shape.Apps()*synthetic.Replicas))
	b.report.note("The same, plain and from the cache", "%.2f s, %.2f s", plain.Seconds(), cached.Seconds())
	return errors.Join(plainErr, cachedErr)
}

// awaitPodCache returns once the API server has filled its watch cache, which takes all its time at first.
// Until then it refuses the request or honours the limit.
func (b *bench) awaitPodCache(ctx context.Context) error {
	return wait.PollUntilContextTimeout(ctx, time.Second, 10*time.Minute, true, func(ctx context.Context) (bool, error) {
		pods, err := b.cluster.Clientset.CoreV1().Pods(b.shape.App(0).Namespace).List(ctx, metav1.ListOptions{ResourceVersion: "0", Limit: 1})
		return err == nil && len(pods.Items) > 1, nil
	})
}

// collectAPIServerGarbage keeps a measurement from paying for the lists of those before it. On a machine that the two
// share, one collection takes a core from the measured program for seconds.
func (b *bench) collectAPIServerGarbage(ctx context.Context) error {
	return b.cluster.Clientset.CoreV1().RESTClient().Get().AbsPath("/debug/pprof/heap").Param("gc", "1").Do(ctx).Error()
}

// median gives the middle time of three runs.
func (b *bench) median(ctx context.Context, run func() (time.Duration, error)) (time.Duration, error) {
	var times []time.Duration
	for range 3 {
		if err := b.collectAPIServerGarbage(ctx); err != nil {
			return 0, err
		}
		took, err := run()
		if err != nil {
			return 0, err
		}
		times = append(times, took)
	}
	slices.Sort(times)
	return times[1], nil
}

func (b *bench) writeReadiness(dir string) (string, error) {
	content, err := yaml.Marshal(b.readiness)
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "readiness.yaml")
	return path, os.WriteFile(path, content, 0o600)
}

func (b *bench) writeDump(dir string) (string, error) {
	file, err := os.Create(filepath.Join(dir, "dump.json"))
	if err != nil {
		return "", err
	}
	return file.Name(), errors.Join(b.shape.Dump(file), file.Close())
}

func (b *bench) keepUp(ctx context.Context) error {
	kubeconfig, err := os.ReadFile(b.cluster.Kubeconfig)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(b.keep, 0o700); err != nil {
		return err
	}
	_, readinessErr := b.writeReadiness(b.keep)
	_, dumpErr := b.writeDump(b.keep)
	if err := errors.Join(readinessErr, dumpErr, os.WriteFile(filepath.Join(b.keep, "kubeconfig"), kubeconfig, 0o600)); err != nil {
		return err
	}
	log.Printf("%s holds kubeconfig, readiness.yaml and dump.json; interrupt process %d to stop the cluster", b.keep, os.Getpid())
	<-ctx.Done()
	return nil
}
