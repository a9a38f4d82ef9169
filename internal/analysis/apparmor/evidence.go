// Package apparmor works out which AppArmor profiles a pod needs, and what is known of them on each node.
package apparmor

import (
	"slices"
	"sync"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/analysis"
	"upgradereadiness.dev/operator/internal/analysis/hosts"
	"upgradereadiness.dev/operator/internal/releases/kubeversion"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// Evidence gathers what is known of AppArmor on each node.
var Evidence = analysis.Share(newKnowledge)

// Answer is what the evidence says of one profile on one node.
type Answer uint8

// The answers. The first four leave it open whether the node has the profile.
const (
	Unreported Answer = iota
	Stale
	Unreadable
	Installing
	// SwitchedOff and NotLoaded mean that the node cannot apply it.
	SwitchedOff
	NotLoaded
	// Loaded means that the node has it, which says nothing of the node's successor.
	Loaded
	// Vouched means that the spec says that the pool's nodes have it, and nothing from the node says otherwise.
	Vouched
	// Provided means that the runtime or Security Profiles Operator brings it to every node.
	Provided
	// Answers counts the answers above.
	Answers
)

func (a Answer) refuses() bool { return a == SwitchedOff || a == NotLoaded }

type profileOnNode struct{ profile, node string }

// Knowledge is what is known of AppArmor on each node. It is safe for concurrent use.
type Knowledge struct {
	in *analysis.Input
	// operated holds the states that Security Profiles Operator gives.
	operated map[profileOnNode]string
	// kubeletsSay means that some kubelet's Ready message mentions AppArmor, so another's silence is evidence.
	kubeletsSay bool
	// required maps a snapshot.Template to its []Profile, and refused a Profile to its snapshot.NodeSet.
	required, refused sync.Map
}

func newKnowledge(in *analysis.Input) *Knowledge {
	k := &Knowledge{in: in, operated: map[profileOnNode]string{}}
	k.kubeletsSay = slices.ContainsFunc(in.Snapshot.Nodes, func(node *snapshot.Node) bool { return node.SaysAppArmorEnabled })
	if in.Snapshot.Has(snapshot.ProfileNodeStatuses) {
		for _, status := range snapshot.ProfileNodeStatuses.List(in.Snapshot) {
			k.operated[profileOnNode{status.Profile, status.Node}] = status.State
		}
	}
	return k
}

// Needs reports whether AppArmor could keep a template's pods from starting on some node.
func (k *Knowledge) Needs(t snapshot.Template) bool { return len(k.profiles(t)) > 0 }

// Refusing returns the nodes on which the evidence shows that a template's pods will not start, or nil if there are none.
func (k *Knowledge) Refusing(t snapshot.Template) snapshot.NodeSet {
	var all snapshot.NodeSet
	for _, p := range k.profiles(t) {
		switch nodes := k.refusing(p); {
		case nodes.Len() == 0:
		case all == nil:
			all = nodes
		default:
			all = slices.Clone(all)
			all.AddAll(nodes)
		}
	}
	return all
}

func (k *Knowledge) refusing(p Profile) snapshot.NodeSet {
	known, _ := k.refused.Load(p)
	nodes, found := known.(snapshot.NodeSet)
	if !found {
		nodes = snapshot.NewNodeSet(len(k.in.Snapshot.Nodes))
		for i, node := range k.in.Snapshot.Nodes {
			if k.Ask(p, node).refuses() && !hosts.Settling(k.in, node) {
				nodes.Add(i)
			}
		}
		k.refused.Store(p, nodes)
	}
	return nodes
}

func (k *Knowledge) profiles(t snapshot.Template) []Profile {
	if !mentions(t) {
		return nil
	}
	t.Labels = snapshot.Labels{}
	known, found := k.required.Load(t)
	if !found {
		known, _ = k.required.LoadOrStore(t, Required(t))
	}
	profiles, _ := known.([]Profile)
	return profiles
}

// Ask weighs the evidence. What the agent sees in the kernel comes first, and the spec's word last.
func (k *Knowledge) Ask(p Profile, node *snapshot.Node) Answer {
	seen := k.reported(p, node)
	name := p.LocalName()
	state := k.operated[profileOnNode{name, node.Name}]
	vouched := name != "" && slices.Contains(k.in.Plan().AppArmorProfiles(node.Name), name)
	switch {
	case seen.refuses():
		return seen
	case state == "Installed":
		return Provided
	case seen == Loaded && vouched:
		return Vouched
	case seen == Loaded:
		return Loaded
	case state == "Error" || state == "Disabled" || state == "Terminating":
		return NotLoaded
	case k.kubeletSaysOff(node):
		return SwitchedOff
	case vouched && (seen != Stale || !inReport(p, k.in.Snapshot.ReportOf(node)).refuses()):
		return Vouched
	case state != "":
		return Installing
	}
	return seen
}

func (k *Knowledge) reported(p Profile, node *snapshot.Node) Answer {
	report := k.in.Snapshot.ReportOf(node)
	switch {
	case report == nil:
		return Unreported
	case !k.in.Snapshot.Fresh(report):
		return Stale
	}
	return inReport(p, report)
}

func inReport(p Profile, report *snapshot.NodeReport) Answer {
	switch {
	case report.AppArmor == v1alpha1.AppArmorDisabled:
		return SwitchedOff
	case report.AppArmor != v1alpha1.AppArmorEnabled:
		return Unreadable
	case p == RuntimeDefault:
		return Provided
	case report.Profiles.Has(p.LocalName()):
		return Loaded
	case report.Problem != "":
		return Unreadable
	}
	return NotLoaded
}

// SeenOn reports whether a fresh report shows that a node has all of a template's profiles.
func (k *Knowledge) SeenOn(t snapshot.Template, node *snapshot.Node) bool {
	return !slices.ContainsFunc(k.profiles(t), func(p Profile) bool { seen := k.reported(p, node); return seen != Loaded && seen != Provided })
}

// kubeletSaysOff reads the Ready message of kubelets up to 1.29. A confined pod that runs there disproves it.
func (k *Knowledge) kubeletSaysOff(node *snapshot.Node) bool {
	if !k.kubeletsSay || node.SaysAppArmorEnabled || !node.Ready {
		return false
	}
	release, err := kubeversion.Parse(node.KubeletVersion)
	return err == nil && release < FieldSince && !slices.ContainsFunc(k.in.Snapshot.PodsOn(node.Name), func(pod *snapshot.Pod) bool {
		return pod.Phase == snapshot.Running && k.Needs(pod.Template)
	})
}
