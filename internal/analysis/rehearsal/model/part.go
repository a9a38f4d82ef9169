package model

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"upgradereadiness.dev/operator/internal/snapshot"
)

// Stage is some pools that their system rolls side by side.
type Stage []*Pool

// Part is some stages, in the order of their rolls. Nothing that happens in one part can affect another.
type Part []Stage

// Parts splits the pools whose settings are known.
func (m *Model) Parts(pdbs *PDBs) []Part {
	links := newLinks(m, pdbs)
	if len(m.Pools) > 1 {
		links.addTemplates()
	}
	var parts []Part
	partOf := map[int]int{}
	for i, pool := range m.Pools {
		if pool.Settings.Unread != nil {
			continue
		}
		at, known := partOf[links.find(i)]
		if !known {
			at, partOf[links.find(i)], parts = len(parts), len(parts), append(parts, nil)
		}
		cohort := pool.Settings.Cohort
		if stage := slices.IndexFunc(parts[at], func(s Stage) bool { return cohort != "" && s[0].Settings.Cohort == cohort }); stage >= 0 {
			parts[at][stage] = append(parts[at][stage], pool)
		} else {
			parts[at] = append(parts[at], Stage{pool})
		}
	}
	return parts
}

// links is a union-find over the pools, followed by the things through which their rolls can affect each other.
type links struct {
	m      *Model
	pdbs   *PDBs
	parent []int
	// The pool of virtual nodes is not in pools, so it gets index 0. That may join parts needlessly, which is safe.
	pools  map[*Pool]int
	shared map[sharedThing]int
}

// sharedThing has one field set.
type sharedThing struct {
	placement *Placement
	pdb       *PDB
	service   *Service
	claim     *VolumeClaim
	// namespace stands for its quotas and its pod affinities, and cohort for the pools that are rolled together.
	namespace, cohort string
}

func newLinks(m *Model, pdbs *PDBs) *links {
	l := &links{m: m, pdbs: pdbs, pools: map[*Pool]int{}, shared: map[sharedThing]int{}}
	for i, pool := range m.Pools {
		l.pools[pool], l.parent = i, append(l.parent, i)
	}
	for i, pool := range m.Pools {
		if pool.Settings.Cohort != "" {
			l.join(i, l.of(sharedThing{cohort: pool.Settings.Cohort}))
		}
	}
	return l
}

func (l *links) find(x int) int {
	for l.parent[x] != x {
		l.parent[x] = l.parent[l.parent[x]]
		x = l.parent[x]
	}
	return x
}

func (l *links) join(x, y int) { l.parent[l.find(x)] = l.find(y) }

func (l *links) of(thing sharedThing) int {
	if _, known := l.shared[thing]; !known {
		l.shared[thing], l.parent = len(l.parent), append(l.parent, len(l.parent))
	}
	return l.shared[thing]
}

func (l *links) allJoined() bool {
	return !slices.ContainsFunc(l.m.Pools, func(pool *Pool) bool { return l.find(l.pools[pool]) != l.find(0) })
}

func (l *links) addTemplates() {
	related := map[string]bool{}
	for _, t := range l.m.Templates {
		if rules := t.Spec.PodRules; rules != nil && reachesOtherNamespaces(rules) {
			for i := range l.m.Pools {
				l.join(i, 0)
			}
			return
		}
		related[t.Namespace()] = related[t.Namespace()] || t.Spec.PodRules != nil || len(t.Charges) > 0
	}
	for i := range l.m.Nodes {
		node := &l.m.Nodes[i]
		for _, thing := range servicesOf(node.Mark, node.Register) {
			l.join(l.pools[node.Pool], l.of(thing))
		}
	}
	for i, app := range l.m.Apps {
		// Most clusters are one part, which a few apps show.
		if l.addApp(app, related[app.Source.Ref.Namespace]); i&(i+1) == 0 && l.allJoined() {
			return
		}
	}
}

// addApp joins all that an app's pods touch. Per-node pods that share nothing leave their nodes apart.
func (l *links) addApp(app *App, relatedInNamespace bool) {
	var things []sharedThing
	if relatedInNamespace {
		things = append(things, sharedThing{namespace: app.Source.Ref.Namespace})
	}
	for _, t := range app.Templates {
		things = append(things, servicesOf(t.Create, t.Bind, t.Start, t.Evict, t.Terminate, &Step{Services: t.Backs})...)
		for _, p := range l.pdbs.Of(t).Counted {
			things = append(append(things, sharedThing{pdb: p}), servicesOf(p.Status)...)
		}
		if t.Placement != nil && !t.PerNode {
			things = append(things, l.placement(t.Placement))
		}
	}
	for _, id := range app.Replicas {
		if claims := l.m.Replicas[id].Claims; claims != nil {
			for _, claim := range claims.Next.Volumes {
				if things = append(things, sharedThing{claim: claim}); claim.Driver != nil {
					things = append(things, servicesOf(claim.Driver.Attach)...)
				}
			}
		}
	}
	if len(things) == 0 {
		return
	}
	root := l.of(things[0])
	for _, thing := range things[1:] {
		l.join(root, l.of(thing))
	}
	for _, id := range app.Replicas {
		if node := max(l.m.Replicas[id].Node, l.m.Replicas[id].Home); node != None {
			l.join(root, l.pools[l.m.Nodes[node].Pool])
		}
	}
}

func (l *links) placement(placement *Placement) sharedThing {
	thing := sharedThing{placement: placement}
	if _, known := l.shared[thing]; !known {
		root := l.of(thing)
		for node := range placement.Selected.And(placement.Tolerated).All() {
			l.join(root, l.pools[l.m.Nodes[node].Pool])
		}
	}
	return thing
}

func servicesOf(steps ...*Step) []sharedThing {
	var things []sharedThing
	for _, step := range steps {
		if step != nil {
			for _, service := range step.Services {
				things = append(things, sharedThing{service: service})
			}
		}
	}
	return things
}

func reachesOtherNamespaces(rules *snapshot.PodRules) bool {
	var terms []corev1.PodAffinityTerm
	if rules.Affinity != nil {
		terms = append(terms, rules.Affinity.RequiredDuringSchedulingIgnoredDuringExecution...)
	}
	if rules.AntiAffinity != nil {
		terms = append(terms, rules.AntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution...)
	}
	return slices.ContainsFunc(terms, func(term corev1.PodAffinityTerm) bool {
		return len(term.Namespaces) > 0 || term.NamespaceSelector != nil
	})
}
