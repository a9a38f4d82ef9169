package controlplane

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/analysis/nodepool/pooltest"
	"upgradereadiness.dev/operator/internal/checks/checktest"
	"upgradereadiness.dev/operator/internal/snapshot"
	"upgradereadiness.dev/operator/internal/snapshot/catalog"
)

var of = checktest.Of

func want(findings ...string) []string { return findings }

// static returns a component's pods on the nodes n0, n1 and so on, of which the first few have been unready for a time.
func static(component string, count, unready int, since time.Duration) checktest.Objects {
	var pods checktest.Objects
	for i := range count {
		node := fmt.Sprint("n", i)
		app := checktest.BarePods(component, node).In("kube-system")
		if i < unready {
			app = app.Unready(1, since, "")
		}
		pods = append(pods, app.Pods(func(_ int, pod *corev1.Pod) {
			pod.Name, pod.Annotations = component+"-"+node, map[string]string{corev1.MirrorPodAnnotationKey: "x"}
		}).Objects()...)
	}
	return pods
}

func atOnce(nodes int) string {
	return fmt.Sprintf("nodePools: [{name: cp, updateConfig: {maxUnavailable: %d}}]", nodes)
}

func TestEtcd(t *testing.T) {
	nodes, loses := checktest.Nodes(5), want("Blocker RollLosesEtcdQuorum NodePool/cp")
	role := func(i int) *checktest.NodeBuilder {
		return checktest.Node(fmt.Sprint("n", i)).Label(nodepool.EtcdRole, "true")
	}
	checktest.RunCases(t, map[string]checktest.Case{
		"not to be seen":        {Cluster: of(nodes), Spec: atOnce(5)},
		"three members":         {Cluster: of(nodes, static("etcd", 3, 0, 0))},
		"a single one":          {Cluster: of(nodes, static("etcd", 1, 0, 0)), Spec: atOnce(5)},
		"one is restarting":     {Cluster: of(nodes, static("etcd", 3, 1, time.Minute))},
		"one of three is down":  {Cluster: of(nodes, static("etcd", 3, 1, time.Hour)), Want: want("Blocker EtcdMemberDown Pod/etcd-n0"), Says: []string{"2 of 3"}},
		"one of five is":        {Cluster: of(nodes, static("etcd", 5, 1, time.Hour)), Want: want("Warning EtcdMemberDown Pod/etcd-n0")},
		"two of three at once":  {Cluster: of(nodes, static("etcd", 3, 0, 0)), Spec: atOnce(2), Want: loses, Says: []string{"maxUnavailable: 1"}},
		"two of five at once":   {Cluster: of(nodes, static("etcd", 5, 0, 0)), Spec: atOnce(2)},
		"and one of them down":  {Cluster: of(nodes, static("etcd", 5, 1, time.Hour)), Spec: atOnce(2), Want: append(want("Warning EtcdMemberDown Pod/etcd-n0"), loses...)},
		"members shown by role": {Cluster: of(role(0), role(1), role(2)), Spec: atOnce(2), Want: loses},
		"such a member is down": {
			Cluster: of(role(0), role(1), role(2).With("status: {conditions: [{type: Ready, status: 'False', lastTransitionTime: '2026-05-31T23:00:00Z'}]}")),
			Want:    want("Blocker EtcdMemberDown Node/n2"),
		},
	}, Check)
}

func lease(name string, age time.Duration) checktest.YAML {
	return checktest.YAML(fmt.Sprintf("{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {namespace: kube-system, name: %s}, spec: {renewTime: %q}}",
		name, checktest.Now.Add(-age).Format(metav1.RFC3339Micro)))
}

func TestComponents(t *testing.T) {
	nodes, silent := checktest.Nodes(3), want("Blocker ControlPlaneComponentDown Lease/kube-controller-manager")
	dump := func(parts ...checktest.Part) checktest.Cluster {
		return checktest.Cluster{Parts: parts, Origin: snapshot.Origin{FromFiles: true}}
	}
	checktest.RunCases(t, map[string]checktest.Case{
		"healthy":                     {Cluster: of(nodes, static("kube-apiserver", 3, 0, 0), static(controllerManager, 3, 1, time.Minute), lease(controllerManager, time.Second))},
		"one API server of three":     {Cluster: of(nodes, static("kube-apiserver", 3, 1, time.Hour)), Want: want("Warning ControlPlaneComponentDown Pod/kube-apiserver-n0")},
		"one of two":                  {Cluster: of(nodes, static("kube-apiserver", 2, 1, time.Hour)), Want: want("Blocker ControlPlaneComponentDown Pod/kube-apiserver-n0")},
		"a silent controller manager": {Cluster: of(nodes, lease(controllerManager, time.Hour)), Want: silent},
		"its pod is the cause": {
			Cluster: of(nodes, static(controllerManager, 1, 1, time.Hour), lease(controllerManager, time.Hour)),
			Want:    want("Blocker ControlPlaneComponentDown Pod/kube-controller-manager-n0"),
		},
		"Leases that were dumped early": {Cluster: dump(nodes, lease(controllerManager, 3*time.Minute), lease("kube-scheduler", 3*time.Minute))},
		"one that lags the others":      {Cluster: dump(nodes, lease(controllerManager, 3*time.Minute), lease("kube-scheduler", 0)), Want: silent},
	}, Check)
}

func TestClusterServices(t *testing.T) {
	nodes := checktest.Nodes(2)
	dns := func() *checktest.AppBuilder { return checktest.Deployment("coredns", "n0", "n1").In("kube-system") }
	critical := func() *checktest.AppBuilder {
		return checktest.DaemonSet("logs", "n0", "n1").Spec("priorityClassName: system-node-critical")
	}
	const crashing = "CrashLoopBackOff"
	checktest.RunCases(t, map[string]checktest.Case{
		"DNS has a pod left": {Cluster: of(nodes, dns().Unready(1, time.Hour, crashing))},
		"DNS is starting":    {Cluster: of(nodes, dns().Unready(2, time.Minute, ""))},
		"DNS is down":        {Cluster: of(nodes, dns().Unready(2, time.Minute, crashing)), Want: want("Blocker ClusterDNSDown Deployment/coredns")},
		"kube-proxy on one node": {
			Cluster: of(nodes, checktest.DaemonSet("kube-proxy", "n0", "n1").Unready(1, time.Hour, crashing)), Want: want("Blocker NodeCriticalDaemonSetDown DaemonSet/kube-proxy"),
		},
		"a network agent by its image": {
			Cluster: of(nodes, checktest.DaemonSet("net", "n0", "n1").Spec("containers: [{name: main, image: mirror.test/calico/node:v3.30.0}]").Unready(1, time.Hour, "")),
			Want:    want("Blocker NodeCriticalDaemonSetDown DaemonSet/net"),
		},
		"one that is restarting":        {Cluster: of(nodes, checktest.DaemonSet("kube-proxy", "n0", "n1").Unready(1, time.Minute, ""))},
		"another critical one, in part": {Cluster: of(nodes, critical().Unready(1, time.Hour, crashing)), Want: want("Warning NodeCriticalDaemonSetDown DaemonSet/logs")},
		"everywhere":                    {Cluster: of(nodes, critical().Unready(2, time.Hour, crashing)), Want: want("Blocker NodeCriticalDaemonSetDown DaemonSet/logs")},
		"an ordinary DaemonSet":         {Cluster: of(nodes, checktest.DaemonSet("logs", "n0", "n1").Unready(2, time.Hour, crashing))},
	}, Check)
}

func TestOpenShiftsOwnVerdict(t *testing.T) {
	component := func(kind, name, more string) checktest.YAML {
		return checktest.YAML("{apiVersion: config.openshift.io/v1, kind: " + kind + ", metadata: {name: " + name + "}, " +
			"status: {conditions: [{type: Upgradeable, status: 'False', reason: Why}, " + more + "]}}")
	}
	version := component("ClusterVersion", "version", "")
	updating := func(to string) checktest.YAML {
		return component("ClusterVersion", "version", "{type: Progressing, status: 'True'}], history: [{version: "+to+"}, {version: 4.17.3}")
	}
	checktest.RunCases(t, map[string]checktest.Case{
		"not upgradeable": {Cluster: of(version), Want: want("Blocker PlatformAdvisesAgainstUpgrade ClusterVersion/version"), Says: []string{"(Why)"}},
		"the operator is the cause": {
			Cluster: of(version, component("ClusterOperator", "storage", "")), Want: want("Blocker PlatformAdvisesAgainstUpgrade ClusterOperator/storage"),
		},
		"a patch update":            {Cluster: of(version), Spec: "targetVersion: 1.30.9"},
		"the update is under way":   {Cluster: of(updating("4.18.1"))},
		"it has no history":         {Cluster: of(component("ClusterVersion", "version", "{type: Progressing, status: 'True'}"))},
		"only a patch is under way": {Cluster: of(updating("4.17.9")), Want: want("Blocker PlatformAdvisesAgainstUpgrade ClusterVersion/version")},
	}, Check)
}

func TestReadyz(t *testing.T) {
	failing := func(names ...string) checktest.Objects {
		var objects checktest.Objects
		for _, name := range names {
			object, err := catalog.FailedReadinessCheck(name)
			if err != nil {
				t.Fatal(err)
			}
			objects = append(objects, object)
		}
		return objects
	}
	nodes, blocked := checktest.Nodes(3), want("Blocker ControlPlaneComponentDown APIServer/kube-apiserver")
	checktest.RunCases(t, map[string]checktest.Case{
		"etcd":                   {Cluster: of(nodes, failing("etcd-readiness", "etcd")), Want: blocked, Says: []string{"etcd, etcd-readiness"}},
		"the KMS":                {Cluster: of(nodes, failing("kms-providers")), Want: blocked},
		"another check":          {Cluster: of(nodes, failing("log")), Want: want("Warning ControlPlaneComponentDown APIServer/kube-apiserver")},
		"a restart":              {Cluster: of(nodes, failing("shutdown", "informer-sync", "poststarthook/rbac/bootstrap-roles"))},
		"a member that restarts": {Cluster: of(nodes, failing("etcd"), static("etcd", 3, 1, time.Minute))},
		"members that look well": {Cluster: of(nodes, failing("etcd"), static("etcd", 3, 0, 0)), Want: blocked},
	}, Check)
}

func TestEtcdInPoolsThatRollSideBySide(t *testing.T) {
	parts := []checktest.Part{static("etcd", 3, 0, 0)}
	for i := range 3 {
		group := fmt.Sprint("master", i)
		parts = append(parts, checktest.Node(fmt.Sprint("n", i)).Label(pooltest.Deckhouse, group), pooltest.NodeGroup(group, ""))
	}
	checktest.Expect(t, of(parts...).Run(t, "", Check), want("Blocker RollLosesEtcdQuorum NodeGroup/master1"), "side by side")
}

func TestASilentLeaderBesideAManagerThatIsDown(t *testing.T) {
	lease := checktest.YAML(`{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: kube-controller-manager, namespace: kube-system},
  spec: {renewTime: "2020-01-01T00:00:00.000000Z"}}`)
	checktest.Expect(t, of(checktest.Nodes(3), static(controllerManager, 3, 1, time.Hour), lease).Run(t, "", Check),
		want("Warning ControlPlaneComponentDown Pod/kube-controller-manager-n0", "Blocker ControlPlaneComponentDown Lease/kube-controller-manager"))
}
