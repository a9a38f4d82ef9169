package rehearsal

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/scheduler"
	"upgradereadiness.dev/operator/internal/checks/checktest"
)

func TestWitnessNamesTheRacesThatStall(t *testing.T) {
	// With both nodes cordoned each PDB lets one pod go, and a node empties only if both go from it.
	racing := checktest.Of(checktest.Nodes(2),
		checktest.Deployment("web", "n0", "n1"), checktest.Budget("web").MaxUnavailable("1"),
		checktest.Deployment("api", "n0", "n1"), checktest.Budget("api").MaxUnavailable("1"))

	witness := rehearsalOf(t, racing, checktest.Spec("nodePools: [{name: all, updateConfig: {maxUnavailable: 2}}]")).Witness(t.Context())
	if witness == nil || len(witness.Nodes) != 2 || len(witness.Evictions) != 2 || witness.Evictions[0].Node == witness.Evictions[1].Node {
		t.Errorf("two at a time: got %+v, want one eviction from each node", witness)
	}
	if witness := rehearsalOf(t, racing, checktest.Spec("nodePools: [{name: all}]")).Witness(t.Context()); witness != nil {
		t.Errorf("one at a time: got %+v, want none", witness)
	}
}

func TestPreemptionTakesTheYoungestOfEqualVictims(t *testing.T) {
	for youngest := range 3 {
		victims := checktest.Deployment("batch", "n0", "n1", "n2").CPU("3").Pods(func(i int, pod *corev1.Pod) {
			if i == youngest {
				pod.CreationTimestamp.Time = pod.CreationTimestamp.Add(time.Minute)
			}
		})
		r := rehearsalOf(t, checktest.Of(checktest.Nodes(3), victims, checktest.Deployment("urgent", "").CPU("3").Spec("priority: 5")), checktest.Spec("{}"))
		c := r.cluster(t.Context())
		for seed := range uint64(8) {
			s := c.initial.Fork().Scheduler()
			s.Begin(scheduler.Options{Seed: seed})
			if node, victims := s.Schedule(pendingIn(c), &scheduler.Attempt{}); int(node) != youngest || len(victims) != 1 {
				t.Errorf("seed %d: got victims %v on node %d, want one on node %d", seed, victims, node, youngest)
			}
		}
	}
}

func pendingIn(c *cluster) model.ReplicaID {
	return model.ReplicaID(slices.IndexFunc(c.model.Replicas, func(replica model.Replica) bool { return replica.Phase == model.Pending }))
}

func TestScoringOverlooksThePodLevelRequestsOfTheNewPod(t *testing.T) {
	// By its containers the pod leaves the small node the emptier, and by its own requests the large one.
	c := checktest.Of(
		checktest.Node("small").With("status: {allocatable: {cpu: 2, memory: 8Gi}}"),
		checktest.Node("large").With("status: {allocatable: {cpu: 8, memory: 32Gi}}"),
		checktest.Deployment("other", "large").Spec("resources: {requests: {cpu: 1, memory: 4Gi}}"),
		checktest.Deployment("web", "").Spec("resources: {requests: {cpu: 1, memory: 4Gi}}"))
	r := rehearsalOf(t, c, checktest.Spec("{}"))
	built := r.cluster(t.Context())
	web := built.model.Replicas[pendingIn(built)].Pod
	if fitting, best := r.Placement(web); len(fitting) != 2 || !slices.Equal(best, []string{"small"}) {
		t.Errorf("it fits on %v and is best on %v, want both and small", fitting, best)
	}
}

func TestAFixInALargeClusterIsTriedInTheOrderThatStalls(t *testing.T) {
	// The roll stalls only if n0 goes before n1, whose drain makes room. No further node can take the pods.
	const pinned = "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [n0, n1]}]}]}}}"
	finished := checktest.BarePods("done", slices.Repeat([]string{"n1"}, thorough)...).Pods(func(_ int, pod *corev1.Pod) { pod.Status.Phase = corev1.PodSucceeded })
	c := checktest.Of(checktest.Nodes(2), finished, checktest.BarePods("once", "n1").CPU("3500m"),
		checktest.Deployment("web", "n0", "n0").CPU("1").Spec(pinned), checktest.Budget("web").MaxUnavailable("1"))

	roll := rehearsalOf(t, c, checktest.Spec("nodePools: [{name: all}]")).Rolls(t.Context())[0]
	if len(roll.Stalls) != 1 || roll.StalledOrders != 1 || roll.Stalls[0].Fixes != nil {
		t.Fatalf("got stalls in %d orders, want one in one order and with no fix: %+v", roll.StalledOrders, roll.Stalls[0])
	}
}

func TestBalanceStopsCountingForABestEffortPod(t *testing.T) {
	// n0 is a little emptier, and n1 much better balanced.
	c := checktest.Of(checktest.Nodes(2), checktest.Deployment("web", "").Spec("containers: [{name: main, resources: {requests: {cpu: 0, memory: 0}}}]"),
		checktest.Deployment("a", "n0").Spec("containers: [{name: main, resources: {requests: {cpu: 2, memory: 0}}}]"),
		checktest.Deployment("b", "n1").Spec("containers: [{name: main, resources: {requests: {cpu: 1200m, memory: 5Gi}}}]"))
	for target, want := range map[string]string{"1.32": "n1", "1.33": "n0"} {
		r := rehearsalOf(t, c, checktest.Spec("targetVersion: '"+target+"'"))
		built := r.cluster(t.Context())
		if _, best := r.Placement(built.model.Replicas[pendingIn(built)].Pod); !slices.Equal(best, []string{want}) {
			t.Errorf("%s: got %v, want %s", target, best, want)
		}
	}
}
