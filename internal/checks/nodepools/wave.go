package nodepools

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"upgradereadiness.dev/operator/internal/analysis"
	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/analysis/pdb"
	"upgradereadiness.dev/operator/internal/analysis/workload"
	"upgradereadiness.dev/operator/internal/finding"
	"upgradereadiness.dev/operator/internal/finding/phrase"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// wave is nodes that can be drained at once.
type wave struct {
	nodes map[string]bool
	// pools counts them by pool.
	pools map[*nodepool.Pool]int
	// highest takes each pool whose parallelism was not read at the most that its platform allows.
	highest bool
	// toCome counts replicas that are about to be placed, at best on nodes of their own.
	toCome int
}

// add reports whether the wave can take a node of a pool too.
func (w *wave) add(node string, p *nodepool.Pool) bool {
	if w.nodes[node] {
		return true
	}
	for other := range w.pools {
		if !rolledTogether(p, other) {
			return false
		}
	}
	w.nodes[node] = true
	w.pools[p]++
	return w.pools[p] <= w.parallelism(p)
}

func (w *wave) parallelism(p *nodepool.Pool) int {
	if w.highest {
		return max(p.Parallelism, p.HighestParallelism)
	}
	return p.Parallelism
}

func (w *wave) capacity() int {
	nodes := 0
	for p := range w.pools {
		nodes += w.parallelism(p)
	}
	return nodes
}

func (w *wave) sortedPools() []*nodepool.Pool {
	return slices.SortedFunc(maps.Keys(w.pools), func(a, b *nodepool.Pool) int { return snapshot.CompareRefs(a.Object, b.Object) })
}

func waveFindings(in *analysis.Input) []finding.Finding {
	rolling := slices.ContainsFunc(in.Plan().Pools, in.Progress().Underway)
	var findings []finding.Finding
	for _, app := range in.Snapshot.Apps {
		replicas := replicasOf(app)
		if replicas < 2 {
			continue
		}
		if w := waveOver(in, app, false); w != nil {
			findings = append(findings, waveFinding(in, app, replicas, w, rolling))
		} else if workload.IsClusterDNS(app) {
			findings = append(findings, unreadWaveFindings(in, app)...)
		}
	}
	return findings
}

// replicasOf returns how many interchangeable, long-running pods an app is meant to have.
func replicasOf(app *snapshot.App) int {
	switch {
	case app.Bare(), app.Ref.Kind == snapshot.KindDaemonSet, snapshot.RunsToCompletion(app.Ref.Kind):
		return 0
	case app.Workload != nil:
		return int(app.Workload.Replicas)
	case len(app.Members) == 0:
		return app.HealthyPods()
	}
	// During a rollout the ReplicaSets together have more replicas than the app wants.
	largest := slices.MaxFunc(app.Members, func(a, b *snapshot.Workload) int { return int(a.Replicas - b.Replicas) })
	return int(largest.Replicas)
}

// waveOver returns the wave that takes every serving replica of an app, or nil if none can.
func waveOver(in *analysis.Input, app *snapshot.App, highest bool) *wave {
	if straddlesPools(in.Plan(), app) {
		return nil
	}
	w := &wave{highest: highest, nodes: map[string]bool{}, pools: map[*nodepool.Pool]int{}}
	for _, pod := range app.Pods {
		if !pod.Healthy() && !in.Starting(pod) {
			continue
		}
		if pod.Node == "" {
			w.toCome++
			continue
		}
		p := in.Plan().Of(pod.Node)
		if p == nil || p.LeavesPodsRunning || in.Progress().Done(in.Snapshot.Node(pod.Node)) || !w.add(pod.Node, p) ||
			!p.SkipsDrain && in.Plan().Evicts(pod) && slices.ContainsFunc(pdb.All.Of(in).Of(pod), keepsAPod) {
			return nil
		}
	}
	if len(w.nodes) == 0 || len(w.nodes)+w.toCome > w.capacity() {
		return nil
	}
	return w
}

// straddlesPools is a quick test that rules most apps out: the first and the last pod are not rolled together.
func straddlesPools(plan *nodepool.Plan, app *snapshot.App) bool {
	if len(app.Pods) < 2 {
		return false
	}
	first, last := app.Pods[0], app.Pods[len(app.Pods)-1]
	p, other := plan.Of(first.Node), plan.Of(last.Node)
	return first.Healthy() && last.Healthy() && p != nil && other != nil && !rolledTogether(p, other)
}

func rolledTogether(p, other *nodepool.Pool) bool {
	return p == other || p.Cohort != "" && p.Cohort == other.Cohort
}

// keepsAPod reports whether a PDB refuses to let its last healthy pod go.
func keepsAPod(b *pdb.Budget) bool { return !b.Allows(true, 1) }

func waveFinding(in *analysis.Input, app *snapshot.App, replicas int, w *wave, rolling bool) finding.Finding {
	message := fmt.Sprintf("One wave can take every ready pod of its %d replicas: %s, and %s.", replicas, w.describe(), whyUnprotected(in, app, w))
	remediation := waveRemedy(in, app, w)
	// During a roll, replicas gather on few nodes for a while. That is only Info, unless one wave could take them
	// all even if each had a node of its own.
	if rolling && replicas > w.capacity() {
		return waveTakesWorkloadDown.At(finding.Info, app.Ref, message, remediation...)
	}
	if w.takesDNS(app) {
		return waveTakesDNSDown.On(app.Ref, message+" Name resolution would fail in the whole cluster.", remediation...)
	}
	return waveTakesWorkloadDown.At(finding.Warning, app.Ref, message, remediation...)
}

// takesDNS reports whether the wave is over cluster DNS, and a lower parallelism would spare a replica.
func (w *wave) takesDNS(app *snapshot.App) bool {
	return workload.IsClusterDNS(app) && len(w.nodes) > len(w.pools)
}

// unreadWaveFindings names the pools whose unread parallelism decides whether DNS survives.
func unreadWaveFindings(in *analysis.Input, dns *snapshot.App) []finding.Finding {
	w := waveOver(in, dns, true)
	if w == nil {
		return nil
	}
	var findings []finding.Finding
	for _, p := range w.sortedPools() {
		if safe := w.pools[p] - 1; safe >= p.Parallelism && p.Unread == nil {
			findings = append(findings, poolSettingsMatter.On(p.Object,
				fmt.Sprintf("The pool's parallelism was not read, and it is safe only up to %s at a time. Above that, one wave can take every ready pod of %s, as %s.",
					phrase.Count(safe, "node"), dns.Ref, whyUnprotected(in, dns, w)),
				finding.Do(cmp.Or(p.HowToRead, "Declare the pool's updateConfig in spec.nodePools.")), otherwise(pdbRemedy(in, dns))))
		}
	}
	return findings
}

func (w *wave) describe() string {
	nodes := slices.Sorted(maps.Keys(w.nodes))
	if len(nodes) == 1 {
		return "they are all on node " + nodes[0]
	}
	var paces []string
	for _, p := range w.sortedPools() {
		paces = append(paces, fmt.Sprintf("%s rolls %d at once", p, p.Parallelism))
	}
	text := fmt.Sprintf("they are on %d nodes (%s), %s", len(nodes), phrase.List(nodes), phrase.List(paces))
	if len(paces) > 1 {
		text += ", side by side"
	}
	return text
}

func whyUnprotected(in *analysis.Input, app *snapshot.App, w *wave) string {
	switch b := pdbOf(in, app); {
	case b == nil:
		return "no PodDisruptionBudget covers them"
	case w.undrained() != nil:
		return fmt.Sprintf("%s does not drain, so PodDisruptionBudget %s is not asked", w.undrained(), b.Name)
	case keepsAPod(b):
		return fmt.Sprintf("the drain does not ask PodDisruptionBudget %s", b.Name)
	default:
		return fmt.Sprintf("PodDisruptionBudget %s lets all of them go", b.Name)
	}
}

// undrained returns the first of the wave's pools whose nodes are restarted under their pods, or nil.
func (w *wave) undrained() *nodepool.Pool {
	for _, p := range w.sortedPools() {
		if p.SkipsDrain {
			return p
		}
	}
	return nil
}

func pdbOf(in *analysis.Input, app *snapshot.App) *pdb.Budget {
	for _, pod := range app.Pods {
		if pdbs := pdb.All.Of(in).Of(pod); len(pdbs) > 0 {
			return pdbs[0]
		}
	}
	return nil
}
