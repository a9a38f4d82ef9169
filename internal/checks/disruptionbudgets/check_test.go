package disruptionbudgets

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"upgradereadiness.dev/operator/internal/checks"
	ct "upgradereadiness.dev/operator/internal/checks/checktest"
	"upgradereadiness.dev/operator/internal/checks/drain"
	"upgradereadiness.dev/operator/internal/finding"
	"upgradereadiness.dev/operator/internal/snapshot"
)

const (
	crashLoop   = "CrashLoopBackOff"
	alwaysAllow = "spec: {unhealthyPodEvictionPolicy: AlwaysAllow}"
)

var (
	never     = []string{"Blocker BudgetNeverAllowsEviction PodDisruptionBudget/web"}
	short     = []string{"Blocker BudgetShortOfHealthyPods PodDisruptionBudget/web"}
	mayMend   = []string{"Warning BudgetShortOfHealthyPods PodDisruptionBudget/web"}
	allAtOnce = "nodePools: [{name: all, updateConfig: {maxUnavailablePercentage: 100}}]"
)

// on is a cluster of three nodes.
func on(parts ...ct.Part) ct.Cluster { return ct.Of(append([]ct.Part{ct.Nodes(3)}, parts...)...) }

// runCases also runs each case with the Drain check, which must add no Blocker: it either agrees that the roll
// completes, or links to this check's finding.
func runCases(t *testing.T, cases map[string]ct.Case) {
	t.Helper()
	ct.RunCases(t, cases, Check)
	for name, c := range cases {
		for _, f := range c.Cluster.Run(t, c.Spec, Check, drain.Check) {
			if f.Check == drain.Check.Name && f.Severity == finding.Blocker {
				t.Errorf("%s: the Drain check adds %s on %s: %s", name, f.Code, f.Object, f.Message)
			}
		}
	}
}

func web() *ct.AppBuilder { return ct.Deployment("web", "n0", "n1", "n2") }

func newPDB() *ct.BudgetBuilder { return ct.Budget("web") }

func selecting(name, selector string) *ct.BudgetBuilder {
	b := ct.Budget(name)
	b.Spec.Selector = nil
	return b.With("spec: {selector: " + selector + "}")
}

func ago(d time.Duration) metav1.Time { return metav1.NewTime(ct.Now.Add(-d)) }

// exhausted is the status of a budget that ran out some time ago.
func exhausted(since time.Duration, expected int, reason string) string {
	return fmt.Sprintf(`status: {observedGeneration: 1, expectedPods: %d, conditions: [{type: DisruptionAllowed, status: "False", reason: %s, message: no scale, lastTransitionTime: %q}]}`,
		expected, reason, ago(since).Format(time.RFC3339))
}

func ownedBy(apiVersion, kind, name string) func(int, *corev1.Pod) {
	return func(_ int, pod *corev1.Pod) {
		pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: apiVersion, Kind: kind, Name: name, Controller: new(true)}}
	}
}

func first(edit func(*corev1.Pod)) func(int, *corev1.Pod) {
	return func(i int, pod *corev1.Pod) {
		if i == 0 {
			edit(pod)
		}
	}
}

func terminating(deadlineAgo time.Duration) func(int, *corev1.Pod) {
	return first(func(pod *corev1.Pod) { pod.DeletionTimestamp = new(ago(deadlineAgo)) })
}

func finished(_ int, pod *corev1.Pod) { pod.Status = corev1.PodStatus{Phase: corev1.PodSucceeded} }

// custom is pods of a controller that only the control plane can ask for its scale.
func custom(nodes ...string) *ct.AppBuilder {
	return ct.BarePods("web", nodes...).Pods(ownedBy("example.test/v1", "Fleet", "web"))
}

func autoscaler(minimum, maximum int) ct.YAML {
	return ct.YAML(fmt.Sprintf(`{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {namespace: shop, name: web},
  spec: {minReplicas: %d, maxReplicas: %d, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`, minimum, maximum))
}

const migrationJob = ct.YAML(`{apiVersion: batch/v1, kind: Job, metadata: {namespace: shop, name: migrate},
  spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: main, image: app}]}}}}`)

func jobPods(nodes ...string) *ct.AppBuilder {
	return ct.BarePods("migrate", nodes...).Metadata("labels: {app: web}").Pods(ownedBy("batch/v1", "Job", "migrate"))
}

func TestBudgetsThatNeverAllowAnEviction(t *testing.T) {
	runCases(t, map[string]ct.Case{
		"a percentage that rounds up": {Cluster: on(web(), newPDB().MinAvailable("80%")), Want: never, Says: []string{
			"minAvailable 80% of 3 replicas rounds up to 3, so no pod of Deployment web can be evicted.",
			"Set maxUnavailable to 1, or run 5 replicas of Deployment shop/web.\n" +
				`kubectl -n shop patch poddisruptionbudget web --type merge -p '{"spec":{"maxUnavailable":1,"minAvailable":null}}'`,
		}},
		"maxUnavailable 0":   {Cluster: on(web(), newPDB().MaxUnavailable("0")), Want: never, Says: []string{"keeps 3 healthy", "Set maxUnavailable to 1.\n"}},
		"maxUnavailable 0%":  {Cluster: on(web(), newPDB().MaxUnavailable("0%")), Want: never},
		"minAvailable 100%":  {Cluster: on(web(), newPDB().MinAvailable("100%")), Want: never, Says: []string{"100% of 3 replicas is 3", "to 1.\n"}},
		"minAvailable all":   {Cluster: on(web(), newPDB().MinAvailable("3")), Want: never, Says: []string{"run 4 replicas"}},
		"minAvailable above": {Cluster: on(web(), newPDB().MinAvailable("500")), Want: never, Says: []string{"run 501 replicas"}},
		"neither field":      {Cluster: on(web(), newPDB()), Want: never, Says: []string{"Neither minAvailable nor maxUnavailable"}},
		"a single replica": {Cluster: on(ct.Deployment("web", "n0"), newPDB().MinAvailable("1")), Want: never,
			Says: []string{"run 2 replicas of Deployment shop/web. A single replica is down while it moves."}},
		"an empty selector takes in the namespace": {Cluster: on(web(), selecting("web", "{}").MaxUnavailable("0")), Want: never},
		"a Job has no scale": {Cluster: on(migrationJob, jobPods("n0", "n1"), newPDB().MaxUnavailable("1")), Want: never,
			Says: []string{"Job shop/migrate has no scale", "Set minAvailable to 1."}},
		"a finished Job's pod shares the labels": {Cluster: on(web(), migrationJob, jobPods("n0").Pods(finished), newPDB().MaxUnavailable("1")),
			Want: never, Says: []string{"Set minAvailable to 2, or change the labels", "Job migrate"}},
		"a DaemonSet shares the labels": {Cluster: on(web(), ct.DaemonSet("agent", "n0").Metadata("labels: {app: web}"), newPDB().MaxUnavailable("1")),
			Want: never, Says: []string{"DaemonSet shop/agent has no scale", "no pod of Deployment web can"}},
		"bare pods have no scale": {Cluster: on(ct.BarePods("web", "n0", "n1"), newPDB().MaxUnavailable("1")), Want: never,
			Says: []string{"Pod web-0 and Pod web-1 cannot be evicted", "Set minAvailable to 0."}},
		"one pod of a StatefulSet": {
			Cluster: on(ct.StatefulSet("db", "n0", "n1", "n2").Pods(first(func(p *corev1.Pod) { p.Labels["role"] = "leader" })),
				selecting("web", "{matchLabels: {role: leader}}").MaxUnavailable("1")),
			Want: never, Says: []string{"takes in only 1 of them", "Set minAvailable to 0."}},
		"a rolling update's extra pod is no headroom": {
			Cluster: on(ct.Deployment("web", "n0", "n1", "n2", "n0").Replicas(3), newPDB().MinAvailable("3")), Want: never},
		"crashing pods need the policy too": {Cluster: on(web().Unready(3, time.Hour, crashLoop), newPDB().MaxUnavailable("0")), Want: never,
			Says: []string{"Set maxUnavailable to 1 and unhealthyPodEvictionPolicy to AlwaysAllow."}},
		"an autoscaler owns the replicas": {Cluster: on(web(), autoscaler(3, 3), newPDB().MinAvailable("3")), Want: never,
			Says: []string{"raise the minReplicas and maxReplicas of HorizontalPodAutoscaler web to 4"}},
		"an operator owns the budget": {Want: never, Says: []string{"Cache web owns this PDB, so make the change there."},
			Cluster: on(web(), newPDB().MaxUnavailable("0").With("metadata: {ownerReferences: [{apiVersion: x.test/v1, kind: Cache, name: web, controller: true}]}"))},
	})
}

func TestBudgetsThatBlockNothing(t *testing.T) {
	zero := newPDB().MaxUnavailable("0")
	fargate := ct.Node("fargate").Label("eks.amazonaws.com/compute-type", "fargate")
	runCases(t, map[string]ct.Case{
		"maxUnavailable 1":                  {Cluster: on(web(), newPDB().MaxUnavailable("1"))},
		"maxUnavailable 1% rounds up":       {Cluster: on(web(), newPDB().MaxUnavailable("1%"))},
		"minAvailable 66% of 3":             {Cluster: on(web(), newPDB().MinAvailable("66%"))},
		"minAvailable 0 of one":             {Cluster: on(ct.Deployment("web", "n0"), newPDB().MinAvailable("0"))},
		"two workloads add up":              {Cluster: on(ct.Deployment("web", "n0"), ct.Deployment("canary", "n1").Metadata("labels: {app: web}"), newPDB().MinAvailable("1"))},
		"no pods":                           {Cluster: on(ct.Deployment("web"), zero)},
		"no selector":                       {Cluster: on(web(), selecting("web", "null").MaxUnavailable("0"))},
		"another namespace":                 {Cluster: on(web().In("other"), zero)},
		"only DaemonSet pods":               {Cluster: on(ct.DaemonSet("web", "n0", "n1"), zero)},
		"only finished pods":                {Cluster: on(migrationJob, jobPods("n0").Pods(finished), zero)},
		"only Pending pods":                 {Cluster: on(ct.Deployment("web", "", ""), zero)},
		"only a bound Pending pod":          {Cluster: on(ct.Deployment("web", "n0").Unready(1, time.Hour, "ImagePullBackOff").Pods(first(func(p *corev1.Pod) { p.Status.Phase = corev1.PodPending })), zero)},
		"only a mirror pod":                 {Cluster: on(ct.BarePods("web", "n0").Metadata("annotations: {kubernetes.io/config.mirror: x}"), zero)},
		"only pods on Fargate":              {Cluster: on(fargate, ct.Deployment("web", "fargate"), zero)},
		"unready pods under AlwaysAllow":    {Cluster: on(web().Unready(3, time.Hour, crashLoop), newPDB().MaxUnavailable("0").With(alwaysAllow))},
		"a number over a Job's pods":        {Cluster: on(migrationJob, jobPods("n0", "n1"), newPDB().MinAvailable("1"))},
		"a crashing pod within the budget":  {Cluster: on(web().Unready(1, time.Hour, crashLoop), newPDB().MinAvailable("1"))},
		"only the crashing pod is drained":  {Cluster: on(fargate, ct.Deployment("web", "n0", "fargate").Unready(1, time.Hour, crashLoop), newPDB().MinAvailable("1"))},
		"bare pods that a Deployment backs": {Cluster: on(web(), ct.BarePods("debug", "n0").Metadata("labels: {app: web}"), newPDB().MinAvailable("2"))},
	})
	// What becomes of these pods' successors is the rehearsal's to say.
	ct.RunCases(t, map[string]ct.Case{
		"only a terminating pod": {Cluster: on(ct.Deployment("web", "n0").Pods(terminating(time.Hour)), zero)},
		"pods being scaled away": {Cluster: on(web().Replicas(0), newPDB().MaxUnavailable("1"))},
	}, Check)
}

func TestShortOrRecovering(t *testing.T) {
	one := func() *ct.BudgetBuilder { return newPDB().MaxUnavailable("1") }
	db := func(nodes ...string) *ct.AppBuilder { return ct.StatefulSet("web", nodes...).Replicas(3) }
	ranOut := func(since time.Duration) *ct.BudgetBuilder {
		return one().With(exhausted(since, 3, "InsufficientPods"))
	}
	const refused = ct.YAML(`{apiVersion: apps/v1, kind: ReplicaSet,
  metadata: {namespace: shop, name: web-rs, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, controller: true}]},
  spec: {replicas: 3, template: {metadata: {labels: {app: web}}}}, status: {conditions: [{type: ReplicaFailure, status: "True", reason: FailedCreate}]}}`)
	old := ct.Cluster{Parts: on(web().Unready(3, time.Hour, crashLoop), one()).Parts, Origin: snapshot.Origin{Version: "v1.25.3"}}

	runCases(t, map[string]ct.Case{
		"one replica crashes": {Cluster: on(web().Unready(1, time.Second, crashLoop), one()), Want: short, Says: []string{
			"maxUnavailable 1 of 3 replicas keeps 2 healthy, and 2 are healthy or starting, so no healthy pod can be evicted: web-0 is in CrashLoopBackOff.",
			"Repair Deployment web, or set maxUnavailable to 2.",
		}},
		"it crashes beside its twins":                {Cluster: on(ct.Deployment("web", "n0", "n0", "n0").Unready(1, time.Hour, crashLoop), one()), Want: mayMend},
		"one wave drains them all":                   {Cluster: on(web().Unready(1, time.Hour, crashLoop), one()), Spec: allAtOnce, Want: mayMend, Says: []string{"only if the replacement starts"}},
		"but no rehearsal judges the replacement":    {Cluster: on(web().Unready(1, time.Hour, crashLoop), one()), Spec: allAtOnce + "\nchecks: [{name: Drain, mode: Audit}]", Want: short},
		"but the broken ones are refused too":        {Cluster: on(web().Unready(2, time.Hour, crashLoop), one()), Spec: allAtOnce, Want: short},
		"AlwaysAllow does not free the healthy ones": {Cluster: on(web().Unready(1, time.Hour, crashLoop), one().With(alwaysAllow)), Want: short},
		"every replica crashes": {Cluster: on(web().Unready(3, time.Hour, crashLoop), newPDB().MinAvailable("1")), Want: short,
			Says: []string{"refuses even the unready pods", "or set unhealthyPodEvictionPolicy to AlwaysAllow."}},
		"a lone unready replica, though none need stay": {Cluster: on(ct.Deployment("web", "n0").Unready(1, time.Hour, ""), one()), Want: short},
		"a release without the policy":                  {Cluster: old, Want: short, Says: []string{"kubectl -n shop delete poddisruptionbudget web"}},
		"a failed pull reads the same in both states":   {Cluster: on(web().Unready(1, time.Second, "ErrImagePull"), one()), Want: short, Says: []string{"ImagePullBackOff"}},
		"unready for five minutes":                      {Cluster: on(web().Unready(1, 5*time.Minute, ""), one()), Want: short, Says: []string{"unready for over five minutes"}},
		"Pending for long":                              {Cluster: on(ct.Deployment("web", "", "n1", "n2"), one()), Want: short, Says: []string{"web-0 is Pending"}},
		"Pending with no node to match": {Want: short, Says: []string{"web-0 is Pending with nowhere to go"},
			Cluster: on(ct.Deployment("web", "", "n1", "n2").Unready(1, time.Second, "").Pods(first(func(p *corev1.Pod) { p.Spec.NodeSelector = map[string]string{"gpu": "yes"} })), one())},
		"creation is refused": {Cluster: on(ct.Deployment("web", "n0", "n1").Replicas(3), refused, ranOut(time.Second)), Want: short,
			Says: []string{"1 replica is not being created"}},
		"a replica has long been missing": {Cluster: on(db("n0", "n1"), ranOut(time.Hour)), Want: short},
		"a pod is stuck terminating":      {Cluster: on(db("n0", "n1", "n2").Pods(terminating(time.Hour)), ranOut(time.Minute)), Want: short, Says: []string{"stuck terminating"}},
		"the next pod waits for a crashing one": {Want: short,
			Cluster: on(db("n0", "n1").Unready(1, time.Second, crashLoop), newPDB().MinAvailable("1").With(exhausted(time.Second, 2, "InsufficientPods")))},
		"a rolling update to a crashing image": {Want: short,
			Cluster: on(ct.Deployment("web", "n0", "n1", "n2", "n0", "n1").Replicas(4).Unready(2, time.Minute, crashLoop), one())},

		"a replica is starting":                   {Cluster: on(web().Unready(1, 5*time.Minute-time.Second, ""), one())},
		"every replica is starting":               {Cluster: on(web().Unready(3, time.Minute, ""), one())},
		"a new pod has a node to go to":           {Cluster: on(ct.Deployment("web", "", "n1", "n2").Unready(1, time.Second, ""), one())},
		"a pod is terminating":                    {Cluster: on(db("n0", "n1", "n2").Pods(terminating(-time.Minute)), ranOut(time.Hour))},
		"a number, and a pod is terminating":      {Cluster: on(db("n0", "n1", "n2").Pods(terminating(-time.Minute)), newPDB().MinAvailable("2"))},
		"the successor is not created yet":        {Cluster: on(db("n0", "n1"), ranOut(40*time.Second))},
		"the budget's status lags":                {Cluster: on(db("n0", "n1"), one().With("status: {observedGeneration: 1, expectedPods: 3}"))},
		"the next pod waits for a starting one":   {Cluster: on(db("n0", "n1").Unready(1, time.Minute, ""), ranOut(time.Hour))},
		"between two pods of a long update":       {Cluster: on(db("n0", "n1").Pods(first(func(p *corev1.Pod) { p.CreationTimestamp = ago(time.Minute) })), ranOut(time.Hour))},
		"a rolling update with surge":             {Cluster: on(ct.Deployment("web", "n0", "n1", "n2", "n0").Replicas(3).Unready(2, time.Minute, ""), one())},
		"only the update's extra pod is crashing": {Cluster: on(ct.Deployment("web", "n0", "n1", "n2", "n0").Replicas(3).Unready(1, time.Hour, crashLoop), one())},
	})
}

func TestAPendingReplica(t *testing.T) {
	one := newPDB().MaxUnavailable("1")
	// Each node has room for two.
	pending := func(since time.Duration, nodes ...string) *ct.AppBuilder {
		return ct.Deployment("web", append([]string{""}, nodes...)...).CPU("1500m").Unready(1, since, "").
			Pods(first(func(p *corev1.Pod) { p.CreationTimestamp = ago(since) }))
	}
	cordoned := func(since time.Duration) ct.Part {
		return ct.Node("n0").With(fmt.Sprintf("spec: {unschedulable: true, taints: [{key: node.kubernetes.io/unschedulable, effect: NoSchedule, timeAdded: %q}]}",
			ago(since).Format(time.RFC3339)))
	}
	stuckDrain := func(since time.Duration) ct.Cluster {
		return on(cordoned(since), pending(since, "n0", "n1", "n1", "n2", "n2"), one)
	}
	overfull := on(pending(time.Second, "n0", "n0", "n1", "n1", "n2", "n2"), one)
	longFull := on(pending(time.Hour, "n0", "n0", "n1", "n1", "n2", "n2"), one)
	runCases(t, map[string]ct.Case{
		"has long waited for the node that surges in": {Cluster: longFull, Spec: "nodePools: [{name: workers, strategy: Surge}]"},
		"has long waited for an autoscaler":           {Cluster: longFull, Spec: "nodePools: [{name: workers, maxNodes: 9}]", Want: short},
		"has no room":                                 {Cluster: overfull, Want: short, Says: []string{"Pending with nowhere to go"}},
		"has a node surging in":                       {Cluster: overfull, Spec: "nodePools: [{name: workers, strategy: Surge}]"},
		"has one from an autoscaler":                  {Cluster: overfull, Spec: "nodePools: [{name: workers, maxNodes: 9}]"},
		"has its drained node returning":              {Cluster: on(cordoned(time.Minute), pending(time.Second, "n1", "n1", "n2", "n2"), one)},
		"may have room on unread nodes":               {Cluster: overfull.Without(snapshot.Nodes), Want: []string{"Unknown KindNotRead Node/"}},
		"of a stuck drain, with no Drain check":       {Cluster: stuckDrain(time.Hour), Spec: "checks: [{name: Drain, mode: Disabled}]", Want: short},
	})
	t.Run("that the scheduler refuses for a reason that is not modelled still blocks", func(t *testing.T) {
		roomy := on(cordoned(time.Hour), pending(time.Hour, "n0", "n1"), one)
		ct.Expect(t, roomy.Run(t, "", Check, drain.Check), []string{"Blocker DrainStuck Node/n0"})
	})
	stuck := []string{"Blocker DrainStuck Node/n0"}
	// n0 is the last node of a roll, and n2 is empty.
	midRoll := func(app *ct.AppBuilder) ct.Cluster {
		const upgraded = "status: {nodeInfo: {kubeletVersion: v1.31.4}}"
		return on(cordoned(time.Hour), ct.Node("n1").With(upgraded), ct.Node("n2").With(upgraded), app, one)
	}
	ct.RunCases(t, map[string]ct.Case{
		"that an upgraded node in use does not take": {Cluster: midRoll(pending(10*time.Minute, "n0", "n1")), Want: stuck},
		"that a node just back has yet to take":      {Cluster: midRoll(pending(10*time.Minute, "n0", "n1", "n1"))},
		"that it has not taken for too long":         {Cluster: midRoll(pending(50*time.Minute, "n0", "n1", "n1")), Want: stuck},
	}, Check, drain.Check)
	for _, since := range []time.Duration{time.Second, 10 * time.Minute, 24 * time.Hour} {
		t.Run(fmt.Sprint("of a drain that has been stuck for ", since, " is one finding"), func(t *testing.T) {
			ct.Expect(t, stuckDrain(since).Run(t, "", Check, drain.Check), []string{"Blocker DrainStuck Node/n0"})
		})
	}
}

func TestTheVerdictIsRenewedWhenRecoveryTimeEnds(t *testing.T) {
	in := on(web().Unready(1, time.Minute, ""), newPDB().MaxUnavailable("1")).Input(t, "")
	ct.Expect(t, (&checks.Driver{Checks: []*checks.Check{Check}}).Run(t.Context(), in).Findings, nil)
	if want := ct.Now.Add(4 * time.Minute); !in.Recheck().Equal(want) {
		t.Errorf("the next look is at %v, want %v", in.Recheck(), want)
	}
}

func TestCustomControllers(t *testing.T) {
	const rolloutSet = ct.YAML(`{apiVersion: apps/v1, kind: ReplicaSet,
  metadata: {namespace: shop, name: web-rs, ownerReferences: [{apiVersion: argoproj.io/v1alpha1, kind: Rollout, name: web, controller: true}]},
  spec: {replicas: 3, template: {metadata: {labels: {app: web}}}}}`)
	rollout := ct.BarePods("web", "n0", "n1", "n2").Pods(ownedBy("apps/v1", "ReplicaSet", "web-rs"))
	const expects3 = "status: {observedGeneration: 1, expectedPods: 3}"
	runCases(t, map[string]ct.Case{
		"a Rollout with headroom": {Cluster: on(rolloutSet, rollout, newPDB().MaxUnavailable("1").With(expects3))},
		"a Rollout that rounds up": {Cluster: on(rolloutSet, rollout, newPDB().MinAvailable("80%").With(expects3)), Want: never,
			Says: []string{"no pod of Rollout web", "Set maxUnavailable to 1, or raise spec.replicas of Rollout shop/web to 5"}},
		"an owner with a scale": {Cluster: on(custom("n0", "n1", "n2"), newPDB().MaxUnavailable("1").With(expects3))},
		"an owner without one": {Cluster: on(custom("n0", "n1", "n2"), newPDB().MaxUnavailable("1").With(exhausted(time.Hour, 0, "SyncFailed"))),
			Want: never, Says: []string{"SyncFailed: no scale could be read", "Set minAvailable to 2."}},
		"a number needs no scale": {Cluster: on(custom("n0", "n1", "n2"), newPDB().MinAvailable("2").With(exhausted(time.Hour, 0, "SyncFailed")))},
		"a number is fixed by a number": {Cluster: on(custom("n0", "n1", "n2"), newPDB().MinAvailable("3").With(expects3)), Want: never,
			Says: []string{"Set minAvailable to 2, or raise the replicas of Fleet shop/web to 4"}},
		"fewer pods than expected, for long": {Cluster: on(custom("n0", "n1"), newPDB().MaxUnavailable("1").With(exhausted(time.Hour, 3, "InsufficientPods"))), Want: short},
		"fewer pods than expected, just now": {Cluster: on(custom("n0", "n1"), newPDB().MaxUnavailable("1").With(exhausted(time.Second, 3, "InsufficientPods")))},
		"a number, and a pod is terminating": {Cluster: on(custom("n0", "n1", "n2").Pods(terminating(-time.Minute)), newPDB().MinAvailable("2"))},
	})
}

func TestManyPDBsWithOneSelector(t *testing.T) {
	parts, want := []ct.Part{web(), selecting("kept", "{matchLabels: {app: web}}").MaxUnavailable("1")}, []string{}
	for _, name := range []string{"a", "b", "c", "z"} {
		parts, want = append(parts, selecting(name, "{matchLabels: {app: web}}").MaxUnavailable("0")), append(want, "Blocker BudgetsOverlap PodDisruptionBudget/"+name)
	}
	runCases(t, map[string]ct.Case{"the one with headroom stays": {Cluster: on(parts...), Want: want, Says: []string{"5 PDBs", "keep PDB kept"}}})
}

func TestBarePods(t *testing.T) {
	runCases(t, map[string]ct.Case{
		"headroom that is never given back": {Cluster: on(ct.BarePods("web", "n0", "n1", "n2"), newPDB().MinAvailable("2")),
			Want: []string{"Blocker BudgetOverBarePods PodDisruptionBudget/web"}, Says: []string{"lets 1 of 3", "set minAvailable to 0"}},
		"all may go": {Cluster: on(ct.BarePods("web", "n0", "n1", "n2"), newPDB().MinAvailable("0"))},
	})
}

func TestOverlap(t *testing.T) {
	overlap := func(name string) string { return "Blocker BudgetsOverlap PodDisruptionBudget/" + name }
	one, second := newPDB().MaxUnavailable("1"), func() *ct.BudgetBuilder { return selecting("web-2", "{matchLabels: {app: web}}") }
	api, everything := ct.Deployment("api", "n0", "n1"), selecting("all", "{}").MaxUnavailable("1")
	runCases(t, map[string]ct.Case{
		"both have headroom": {Cluster: on(web(), one, second().MinAvailable("1")), Want: []string{overlap("web-2")},
			Says: []string{"pods of Deployment web are also selected by PDB web,", "kubectl -n shop delete poddisruptionbudget web-2"}},
		"the one without headroom goes": {Cluster: on(web(), newPDB().MaxUnavailable("0"), second().MinAvailable("1")), Want: []string{overlap("web"), never[0]}},
		"AlwaysAllow does not help": {Want: []string{overlap("web-2")},
			Cluster: on(web().Unready(3, time.Hour, crashLoop), newPDB().MinAvailable("1").With(alwaysAllow), second().MinAvailable("1").With(alwaysAllow))},
		"a catch-all is one cause": {Cluster: on(web(), api, one, ct.Budget("api").MaxUnavailable("1"), everything), Want: []string{overlap("all")},
			Says: []string{"PDBs api and web", "Delete this PDB"}},
		"a catch-all that guards others is narrowed": {Cluster: on(web(), api, one, everything), Want: []string{overlap("all")},
			Says: []string{`{"spec":{"selector":{"matchExpressions":[{"key":"app","operator":"NotIn","values":["web"]}]}}}`}},
		"three on one pod": {Cluster: on(web(), one, second().MinAvailable("1"), everything), Want: []string{overlap("web-2"), overlap("web")}},
		"DaemonSet pods":   {Cluster: on(ct.DaemonSet("web", "n0"), one, everything)},
		"Pending pods":     {Cluster: on(ct.Deployment("web", ""), one, everything)},
	})
}

func TestAutoscalerMinimum(t *testing.T) {
	warning := []string{"Warning BudgetBlocksAtMinimumScale PodDisruptionBudget/web"}
	runCases(t, map[string]ct.Case{
		"a number": {Cluster: on(web(), autoscaler(2, 9), newPDB().MinAvailable("2")), Want: warning,
			Says: []string{"down to 2, where minAvailable 2 with 2 replicas leaves none to spare", "Set maxUnavailable to 1, or raise the minReplicas of HorizontalPodAutoscaler web to 3."}},
		"a percentage":     {Cluster: on(web(), autoscaler(1, 9), newPDB().MinAvailable("50%")), Want: warning, Says: []string{"50% of 1 replica rounds up to 1"}},
		"scaling to zero":  {Cluster: on(web(), autoscaler(0, 9), newPDB().MinAvailable("1")), Want: warning},
		"maxUnavailable":   {Cluster: on(web(), autoscaler(1, 9), newPDB().MaxUnavailable("10%"))},
		"room at the foot": {Cluster: on(web(), autoscaler(2, 9), newPDB().MinAvailable("1"))},
	})
}

func TestMissingEvidence(t *testing.T) {
	zero := newPDB().MaxUnavailable("0")
	manifests := ct.Cluster{Parts: []ct.Part{ct.Deployment("web").Replicas(3), newPDB().MinAvailable("80%")}, Origin: snapshot.Origin{FromFiles: true}}
	runCases(t, map[string]ct.Case{
		"budgets":            {Cluster: on(web(), zero).Without(snapshot.PodDisruptionBudgets), Want: []string{"Unknown KindNotRead PodDisruptionBudget/"}},
		"nodes":              {Cluster: on(web(), zero).Without(snapshot.Nodes), Want: []string{"Unknown KindNotRead Node/", never[0]}},
		"pods":               {Cluster: on(web(), zero).Without(snapshot.Pods), Want: []string{"Unknown KindNotRead Pod/", never[0]}},
		"ReplicaSets":        {Cluster: on(web(), newPDB().MaxUnavailable("1")).Without(snapshot.ReplicaSets), Want: []string{"Unknown KindNotRead ReplicaSet/"}},
		"rendered manifests": {Cluster: manifests, Want: never, Says: []string{"Set maxUnavailable to 1, or run 5 replicas"}},
	})
}
