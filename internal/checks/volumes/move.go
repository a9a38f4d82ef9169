package volumes

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"upgradereadiness.dev/operator/internal/finding"
	"upgradereadiness.dev/operator/internal/finding/phrase"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// move is the volumes of removed plugins that have to move at one time, since the same workloads mount them.
// A volume's source and a claim's volumeName cannot be edited, so both objects are replaced while the data stays.
type move struct {
	*auditor
	volumes []*inTree
	apps    []*snapshot.App
}

// planMoves returns the advice for each volume of a removed plugin. One volume of each move has its steps.
func (a *auditor) planMoves(volumes []*inTree) map[*inTree]finding.Remediation {
	volumes = slices.DeleteFunc(slices.Clone(volumes), func(v *inTree) bool { return v.plugin.BrokenFrom == 0 })
	byApp := map[*snapshot.App][]*inTree{}
	for _, v := range volumes {
		for _, app := range v.apps {
			byApp[app] = append(byApp[app], v)
		}
	}
	advice := map[*inTree]finding.Remediation{}
	for _, first := range volumes {
		switch {
		case advice[first] != nil:
		case first.claimName == claimName{}:
			advice[first] = retire(first)
		default:
			m := a.moveOf(first, byApp)
			leader := m.leader()
			pointer := finding.Do(fmt.Sprintf("It moves together with the other volumes of %s. The steps are in the finding on %s.", listApps(m.apps), leader.Ref()))
			for _, v := range m.volumes {
				advice[v] = finding.Remediation{pointer}
			}
			advice[leader] = m.steps()
		}
	}
	return advice
}

// moveOf gathers the volumes that are linked to the first through the workloads that mount them. Those that the target
// breaks and those that a later release does are moved separately.
func (a *auditor) moveOf(first *inTree, byApp map[*snapshot.App][]*inTree) *move {
	m := &move{auditor: a, volumes: []*inTree{first}}
	seen, seenApp := map[*inTree]bool{first: true}, map[*snapshot.App]bool{}
	for i := 0; i < len(m.volumes); i++ {
		for _, app := range m.volumes[i].apps {
			if seenApp[app] {
				continue
			}
			seenApp[app], m.apps = true, append(m.apps, app)
			for _, v := range byApp[app] {
				if !seen[v] && v.plugin.BrokenAt(a.in.Target) == first.plugin.BrokenAt(a.in.Target) {
					seen[v], m.volumes = true, append(m.volumes, v)
				}
			}
		}
	}
	slices.SortFunc(m.volumes, func(a, b *inTree) int { return strings.Compare(a.Name, b.Name) })
	m.apps = distinct(m.apps)
	return m
}

// leader returns the volume whose finding has the steps. Reports leave out the advice of one that is waived.
func (m *move) leader() *inTree {
	code := removedLater
	if m.volumes[0].plugin.BrokenAt(m.in.Target) {
		code = removed
	}
	return m.volumes[max(slices.IndexFunc(m.volumes, func(v *inTree) bool { return !m.in.Waived(code, v.Ref()) }), 0)]
}

func (m *move) steps() finding.Remediation {
	var old, next []snapshot.Ref
	var rebinds []finding.Command
	for _, v := range m.volumes {
		successor := m.successorOf(v)
		old, next = append(old, v.Ref()), append(next, successor)
		if v.claim != nil && v.claim.Volume != "" && v.claim.Volume != successor.Name {
			rebinds = append(rebinds, rebind(v, successor))
		}
	}
	steps := finding.Remediation{finding.Run("Set Retain on every volume, so that no later step can delete data:", retain(m.atRisk()...))}
	steps = append(steps, m.create()...)
	if len(rebinds) > 0 {
		stop, start := m.stopAndStart()
		bind := finding.Run("Bind each claim to its new volume. A command does nothing unless the volumes are retained, "+
			"the new one is reserved for the claim, and no pod has the claim:", rebinds...)
		steps = slices.Concat(steps, stop, finding.Remediation{bind}, start)
	} else if len(m.apps) > 0 {
		steps = append(steps, finding.Do(fmt.Sprintf("If you have stopped %s, start it again.", listApps(m.apps))))
	}
	steps = append(steps, finding.Run("When you have seen the data through the new volumes, delete the old objects. This does nothing unless the claims have moved:",
		awaitPhase(next, corev1.VolumeBound).Then(awaitPhase(old, corev1.VolumeReleased)).Then(finding.KubectlEach("delete", old))))
	for i := range steps {
		steps[i].Sentence = fmt.Sprintf("%d. %s", i+1, steps[i].Sentence)
	}
	return append(finding.Remediation{finding.Do(m.introduction())}, steps...)
}

func (m *move) introduction() string {
	var drivers []string
	for _, v := range m.volumes {
		if driver := successor(v.plugin); !slices.Contains(drivers, driver) {
			drivers = append(drivers, driver)
		}
	}
	what := "the claim " + m.volumes[0].claimName.String()
	if len(m.apps) > 0 {
		what = fmt.Sprintf("the %s of %s", phrase.Choose(len(m.volumes), "volume", "volumes"), listApps(m.apps))
	}
	return fmt.Sprintf("Move %s to %s, which must run on the nodes first. The data stays where it is. "+
		"Until you are done, pause whatever applies these objects, such as Argo CD or Flux, since it would undo a step.", what, phrase.All(drivers))
}

// atRisk returns the volumes that move, and any other of the workloads whose claim may be deleted when they stop.
func (m *move) atRisk() []snapshot.Ref {
	var volumes []snapshot.Ref
	for _, v := range m.volumes {
		volumes = append(volumes, v.Ref())
	}
	for _, app := range m.apps {
		if !mayDeleteClaims(app) {
			continue
		}
		for _, name := range m.mounts().claims[app] {
			volume := m.in.Snapshot.VolumeOf(name.namespace, name.name)
			if volume != nil && !volume.Retained && whyUnbound(m.in.Snapshot, name) == "" &&
				!snapshot.PersistentVolumeClaims.Get(m.in.Snapshot, name.namespace, name.name).Ephemeral {
				volumes = append(volumes, volume.Ref())
			}
		}
	}
	slices.SortFunc(volumes, snapshot.CompareRefs)
	return slices.Compact(volumes)
}

func retain(volumes ...snapshot.Ref) finding.Command {
	return finding.KubectlEach("patch", volumes, finding.Patch(finding.Set(corev1.PersistentVolumeReclaimRetain, "spec", "persistentVolumeReclaimPolicy")))
}

func awaitPhase(volumes []snapshot.Ref, phase corev1.PersistentVolumePhase) finding.Command {
	return finding.KubectlEach("wait", volumes, finding.Flag("--for", "jsonpath={.status.phase}="+string(phase)))
}

// shows returns a command that succeeds only if a JSONPath template over some objects gives the values.
func shows(objects []snapshot.Ref, template string, values ...string) finding.Command {
	return finding.KubectlEach("get", objects, finding.Flag("-o", "jsonpath="+template)).
		Pipe(finding.Program("grep -Fqx", finding.Operand(strings.Join(values, " "))))
}

// rebind replaces a claim with a copy that names the new volume. The copy keeps its labels and annotations, but for
// the one that would make the controller take it for bound already.
func rebind(v *inTree, successor snapshot.Ref) finding.Command {
	claim, name := v.claimName.ref(), v.claimName
	const state = "{..persistentVolumeReclaimPolicy} {..phase} {..claimRef.namespace} {..claimRef.name}"
	volumes := []snapshot.Ref{v.Ref(), successor}
	guard := shows(volumes, state,
		"Retain Retain Bound Available", name.namespace, name.namespace, name.name, name.name)
	if v.stranded {
		// The claim is bound to no volume, so none is released when it goes.
		guard = shows(volumes[1:], state, "Retain Available", name.namespace, name.name).
			Then(finding.Kubectl("get", claim, finding.Flag("-o", "jsonpath={.status.phase}"))).Pipe(finding.Program("grep -Eqx 'Pending|Lost'"))
	}
	// A claim that a pod still names would be left terminating, and never be created again.
	unused := finding.Kubectl("describe", claim).Pipe(finding.Program("grep -qx 'Used By: *<none>'"))
	patch := map[string]json.RawMessage{"metadata": finding.Unset("annotations", "pv.kubernetes.io/bind-completed"), "spec": finding.Set(successor.Name, "volumeName")}
	return guard.Then(unused).Then(finding.Kubectl("get", claim, finding.Words("-o json"))).
		Pipe(finding.Program("kubectl patch --local -f - --type merge", finding.Patch(patch), finding.Words("-o json"))).
		Pipe(finding.Program("kubectl replace --force -f -"))
}

// retire is the advice for a volume that no claim has.
func retire(v *inTree) finding.Remediation {
	volume := []snapshot.Ref{v.Ref()}
	unbound := finding.KubectlEach("get", volume, finding.Flag("-o", "jsonpath={.spec.persistentVolumeReclaimPolicy} {.status.phase}")).
		Pipe(finding.Program("grep -Eqx 'Retain (Available|Released|Failed)'"))
	return finding.Remediation{
		finding.Run("Set Retain first, so that the data outlives this object:", retain(volume...)),
		finding.Run(fmt.Sprintf("If its data is needed and no other volume reaches it, create one with %s. Then delete this one, which does nothing unless it is retained and still unbound:",
			successor(v.plugin)), unbound.Then(finding.KubectlEach("delete", volume))),
	}
}
