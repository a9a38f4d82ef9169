package whatif

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/admission"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// addDaemons gives a pending pod to each node that a DaemonSet newly selects, or on which its pod was evicted.
func (s *settling) addDaemons(ctx context.Context) {
	chain := admission.New(ctx, s.cluster, s.in.Target)
	for _, app := range s.cluster.Apps {
		if w := app.Workload; w != nil && w.Kind == snapshot.KindDaemonSet && !w.Terminating {
			s.addDaemonsOf(app, chain)
		}
	}
}

func (s *settling) addDaemonsOf(app *snapshot.App, chain *admission.Chain) {
	w, next := app.Workload, chain.Next(app.Workload)
	_, written := s.workloads[w.Key()]
	running, vacated := map[string]*snapshot.Pod{}, map[string]bool{}
	for _, pod := range app.Pods {
		if before := s.evicted[pod.Key()]; before != nil {
			vacated[before.PinnedTo()] = true
		} else if pod.Active() {
			running[pod.PinnedTo()] = pod
		}
	}
	index, more := s.cluster.NodeIndex(), int32(-len(vacated))
	selected, eligible := index.Selected(next.Spec.NodeRules), index.Eligible(next.Spec.NodeRules)
	for i, node := range s.cluster.Nodes {
		switch pod := running[node.Name]; {
		case !written && !s.nodes[node.Name] && !vacated[node.Name]:
		case pod != nil && !selected.Has(i):
			s.evict(pod)
			more--
		case pod != nil || !eligible.Has(i):
		case next.Create.Refusal != nil:
			s.fail(app.Ref, "a new pod is refused: "+next.Create.Refusal.Detail)
			more++
		default:
			s.addDaemon(app, next, node)
			more++
		}
	}
	if more != 0 {
		edit(&s.draft, w, func(w *snapshot.Workload) { w.Replicas = max(w.Replicas+more, 0) })
	}
}

var podType = &snapshot.Type{APIVersion: "v1", Kind: "Pod"}

// addDaemon pins the pod to its node as the controller does, until the scheduler has bound it.
func (s *settling) addDaemon(app *snapshot.App, next *admission.Pod, node *snapshot.Node) {
	spec, rules := *next.Spec, *next.Spec.NodeRules
	rules.Affinity = &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
		MatchFields: []corev1.NodeSelectorRequirement{{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{node.Name}}},
	}}}}
	spec.NodeRules = &rules
	pod := &snapshot.Pod{
		Meta:    snapshot.Meta{Type: podType, Namespace: app.Ref.Namespace, Name: s.podName(app.Ref.Namespace, app.Ref.Name, node.Name)},
		Common:  &snapshot.Common{Template: next.Template, Owner: asOwner(app.Workload), Claims: next.Claims},
		Created: s.lastAdmitted(app), UnreadySince: snapshot.InstantOf(s.before.Now),
	}
	pod.Spec = &spec
	s.added[pod.Key()] = next.Template
	s.put(pod)
}
