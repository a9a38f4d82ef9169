// Package pdb does the disruption controller's arithmetic, and decides evictions as the API server does.
package pdb

import (
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"upgradereadiness.dev/operator/internal/analysis"
	"upgradereadiness.dev/operator/internal/analysis/pdb/operated"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// Budget is a PodDisruptionBudget with the pods that it selects.
type Budget struct {
	*snapshot.PodDisruptionBudget
	// Pods holds those of every phase.
	Pods []*snapshot.Pod
	// Alike lists the PDBs of the namespace that have the same selector, this one among them.
	Alike []*Budget
	// Expected, Desired and Healthy are the controller's expectedPods, desiredHealthy and currentHealthy.
	Expected, Desired, Healthy int32
	// NoScale says why the controller cannot work out Expected, in which case it allows nothing.
	NoScale string
	// Release says when the operator that holds this PDB at zero lets a pod go. Hold is set instead if the operator is
	// in no state to. Both are nil for an ordinary PDB.
	Release *operated.Release
	Hold    *operated.Verdict
	// Webhook is empty for a real PDB. On a stand-in for an operator's eviction webhook, it names that operator.
	Webhook string
	// HeldWith lists the PDBs, this one among them, that an operator holds for one cause. They share one finding.
	HeldWith []*Budget
	// Awaited counts the pods that a custom controller has yet to create, and that the PDB cannot do without.
	// Allows takes them for healthy: whether they really come is the DisruptionBudgets check's to say.
	Awaited int32
}

// Index holds every PDB. It is read-only.
type Index struct {
	// Budgets is sorted by namespace and name.
	Budgets []*Budget
	// byPods has an entry for the pods that some PDB selects. Pods that the same PDBs select share a list.
	byPods      map[labelledPods][]*Budget
	byNamespace map[string][]*selection
	// byWebhook holds the stand-ins, which only Selecting returns.
	byWebhook map[labelledPods][]*Budget
}

// labelledPods is the pods of a namespace that have the same labels, and so the same PDBs.
type labelledPods struct {
	namespace string
	labels    snapshot.Labels
}

func labelledLike(pod *snapshot.Pod) labelledPods { return labelledPods{pod.Namespace, pod.Labels} }

// All is the index of an evaluation, with what operators and custom controllers are about to do.
var All = analysis.Share(func(in *analysis.Input) *Index {
	index := NewIndex(in.Snapshot)
	index.addOperators(in)
	for _, b := range index.Budgets {
		b.Awaited = b.awaited(in.Snapshot)
	}
	return index
})

// Leaving reports whether a pod is terminating and not overdue, so that a successor that waits for its name will come.
func Leaving(in *analysis.Input, pod *snapshot.Pod) bool {
	return pod.Terminating && !pod.Finished() && !in.Passed(pod.DeleteBy.Time().Add(snapshot.RecoveryTime))
}

// selection is the PDBs of a namespace that have the same selector.
type selection struct {
	selector labels.Selector
	pods     []*snapshot.Pod
	budgets  []*Budget
}

// NewIndex works out every PDB of a snapshot. It knows only what the control plane does.
func NewIndex(cluster *snapshot.Snapshot) *Index {
	index := &Index{byPods: map[labelledPods][]*Budget{}, byNamespace: map[string][]*selection{}, byWebhook: map[labelledPods][]*Budget{}}
	var selections []*selection
	known, counts := map[[2]string]*selection{}, map[*selection]*tally{}
	for _, spec := range snapshot.PodDisruptionBudgets.List(cluster) {
		key := [2]string{spec.Namespace, spec.Selector.String()}
		if _, selectable := spec.Selector.Requirements(); !selectable {
			key[1] = "nothing at all"
		}
		s := known[key]
		if s == nil {
			s = &selection{selector: spec.Selector, pods: cluster.PodIndex().Select(spec.Namespace, spec.Selector)}
			known[key], counts[s] = s, tallyOf(cluster, s.pods)
			selections, index.byNamespace[spec.Namespace] = append(selections, s), append(index.byNamespace[spec.Namespace], s)
		}
		b := &Budget{PodDisruptionBudget: spec, Pods: s.pods}
		b.count(counts[s])
		index.Budgets, s.budgets = append(index.Budgets, b), append(s.budgets, b)
	}
	for _, s := range selections {
		index.add(s)
	}
	return index
}

func (x *Index) add(s *selection) {
	for _, b := range s.budgets {
		b.Alike = s.budgets
	}
	// A list is known by its first element's address.
	joined, done := map[**Budget][]*Budget{}, map[snapshot.Labels]bool{}
	for _, pod := range s.pods {
		if done[pod.Labels] {
			continue
		}
		done[pod.Labels] = true
		list := slices.Clip(s.budgets)
		if earlier := x.Of(pod); earlier != nil {
			if joined[&earlier[0]] == nil {
				joined[&earlier[0]] = inNameOrder(earlier, list)
			}
			list = joined[&earlier[0]]
		}
		x.byPods[labelledLike(pod)] = list
	}
}

func inNameOrder(a, b []*Budget) []*Budget {
	all := slices.Concat(a, b)
	slices.SortFunc(all, func(x, y *Budget) int { return strings.Compare(x.Name, y.Name) })
	return all
}

// Of returns the PDBs that select a pod, in name order. The result is read-only.
func (x *Index) Of(pod *snapshot.Pod) []*Budget {
	return x.byPods[labelledLike(pod)]
}

// Selecting is Of for a pod that may not exist yet. It also returns a stand-in for an eviction webhook.
func (x *Index) Selecting(namespace string, set snapshot.Labels) []*Budget {
	budgets, known := x.byPods[labelledPods{namespace, set}]
	if known {
		return budgets
	}
	if standIn := x.byWebhook[labelledPods{namespace, set}]; standIn != nil {
		return standIn
	}
	for _, s := range x.byNamespace[namespace] {
		if s.selector.Matches(set) {
			budgets = inNameOrder(budgets, s.budgets)
		}
	}
	return budgets
}

// Same reports whether a PDB of another evaluation would decide and explain every eviction as this one does.
func (b *Budget) Same(other *Budget) bool {
	x, y := *b, *other
	x.Alike, y.Alike, x.HeldWith, y.HeldWith = nil, nil, nil, nil
	return reflect.DeepEqual(&x, &y) && slices.EqualFunc(b.HeldWith, other.HeldWith, func(p, q *Budget) bool { return p.Name == q.Name })
}

// String names the PDB in messages.
func (b *Budget) String() string {
	if b.Webhook != "" {
		return "the eviction webhook of " + b.Webhook
	}
	return "PDB " + b.Name
}
