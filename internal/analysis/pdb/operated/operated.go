// Package operated judges the PDBs that an operator keeps at zero by design, and releases once a drain begins.
// docs/contributing/tested.md gives the source of each rule.
package operated

import (
	"cmp"
	"slices"
	"sync"

	"upgradereadiness.dev/operator/internal/analysis"
	"upgradereadiness.dev/operator/internal/finding"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// The projects that other packages name.
const (
	Rook     = "Rook"
	KubeVirt = "KubeVirt"
)

// Verdict says what an operator will do with a PDB's pods.
type Verdict struct {
	// Held means that the operator is in no state to let the pods go.
	Held bool
	// Refuses marks a hold that stands even where the PDB has headroom.
	Refuses bool
	// Says is how the pods will be released, or why they will not. Budgets with one cause have the same text.
	Says string
	// Fix is set for a hold, and for a release that is in doubt.
	Fix finding.Remediation
	// Release is nil for a hold.
	Release *Release
}

// Judge judges the PDBs of one evaluation. It is not safe for concurrent use.
type Judge struct {
	in       *analysis.Input
	snapshot *snapshot.Snapshot
	alive    func(*snapshot.Pod) bool

	// projects has the declared ones first, so that they can replace a built-in rule.
	projects    []project
	components  map[*component]presence
	downOSDs    map[string][]string
	longhorn    func() *longhornState
	anyCordoned func() bool
}

// New starts a judge. The function reports whether a pod is ready, or expected to be ready or replaced soon.
func New(in *analysis.Input, alive func(*snapshot.Pod) bool) *Judge {
	j := &Judge{in: in, snapshot: in.Snapshot, alive: alive, components: map[*component]presence{}, downOSDs: map[string][]string{}}
	for i := range in.Spec.PDBOperators {
		j.projects = append(j.projects, declaredProject(&in.Spec.PDBOperators[i]))
	}
	j.projects = append(j.projects, knownProjects()...)
	j.longhorn = sync.OnceValue(j.readLonghorn)
	j.anyCordoned = sync.OnceValue(func() bool {
		return slices.ContainsFunc(j.snapshot.Nodes, func(node *snapshot.Node) bool { return node.Cordoned })
	})
	return j
}

// project is one operator's rule.
type project struct {
	name string
	// owns recognises its pods. ordinaryPods means that they look like any app's, so judge has to go by the PDB.
	owns         func(*snapshot.Pod) bool
	ordinaryPods bool
	// judge returns nil for a PDB that the operator does not act on.
	judge func(*Judge, *snapshot.PodDisruptionBudget, []*snapshot.Pod) *Verdict
}

func knownProjects() []project {
	return []project{
		{name: "CloudNativePG", owns: isPostgresPrimary, judge: (*Judge).postgres},
		{name: "Zalando's Postgres operator", owns: isSpiloPrimary, judge: (*Judge).zalando},
		{name: Rook, owns: isOSD, judge: (*Judge).rook},
		{name: "Strimzi", owns: isBroker, judge: (*Judge).strimzi},
		{name: KubeVirt, owns: isLauncher, judge: (*Judge).kubeVirt},
		{name: "Longhorn", owns: isInstanceManager, judge: (*Judge).instanceManager},
		{name: "Portworx", owns: isStorageNode, judge: (*Judge).portworx},
		{name: "ECK", owns: isElasticsearch, judge: (*Judge).eck},
		{name: "the eviction autoscaler", owns: ofReplicaSet, ordinaryPods: true, judge: (*Judge).evictionAutoscaler},
	}
}

// MayBePerNode reports whether a pod is of a sort whose Release can be PerNode.
func MayBePerNode(pod *snapshot.Pod) bool { return isInstanceManager(pod) || isStorageNode(pod) }

// Of returns the verdict on a PDB and the pods that it selects, or nil if no operator acts on it.
func (j *Judge) Of(budget *snapshot.PodDisruptionBudget, pods []*snapshot.Pod) *Verdict {
	for _, p := range j.projects {
		if p.ordinaryPods && !budget.OfEvictionAutoscaler && j.find(evictionAutoscaler).apps == nil {
			continue
		}
		active := activeIfAll(pods, p.owns)
		if len(active) == 0 {
			continue
		}
		verdict := p.judge(j, budget, active)
		if verdict != nil && verdict.Release != nil {
			verdict.Release.Project = p.name
			verdict = cmp.Or(j.overdue(verdict.Release, budget, active), verdict)
		}
		return verdict
	}
	return nil
}

// activeIfAll returns the active pods if all are of one sort. An operator does not release a PDB that selects other pods too.
func activeIfAll(pods []*snapshot.Pod, is func(*snapshot.Pod) bool) []*snapshot.Pod {
	var active []*snapshot.Pod
	for _, pod := range pods {
		if !pod.Active() {
			continue
		}
		if !is(pod) {
			return nil
		}
		active = append(active, pod)
	}
	return active
}

// consult reports whether the snapshot holds custom kinds. Files may lack them, and are then judged from the pods;
// a cluster that refuses them makes the check Unknown.
func (j *Judge) consult(kinds ...snapshot.Kind) bool {
	for _, kind := range kinds {
		if j.snapshot.Read(kind).State != snapshot.NotInFiles {
			j.in.Need(kind)
		}
	}
	return j.snapshot.Has(kinds...)
}

// down names the pods that are neither ready nor on their way back.
func (j *Judge) down(pods []*snapshot.Pod) []string {
	var names []string
	for _, pod := range pods {
		if !pod.Finished() && !j.alive(pod) {
			names = append(names, pod.Name)
		}
	}
	return names
}

func ownedBy(owner *snapshot.Owner, group, kind string) bool {
	return owner != nil && owner.Kind == kind && owner.Group() == group
}

func released(says string, release Release) *Verdict { return &Verdict{Says: says, Release: &release} }

func held(says, fix string, commands ...finding.Command) *Verdict {
	return &Verdict{Held: true, Says: says, Fix: finding.Remediation{finding.Run(fix, commands...)}}
}

// inDoubt is a release that may not come, or that does harm.
func inDoubt(says, fix string, release Release) *Verdict {
	return &Verdict{Says: says, Fix: finding.Remediation{finding.Do(fix)}, Release: &release}
}
