package whatif

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/admission"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// addStandby is the write by which CloudNativePG gives a lone primary a standby. Its object is the primary's pod.
const addStandby Action = "AddStandby"

// standbyFor returns an addStandby for a change that takes a Cluster from one instance to two. Larger sizes are not
// followed, since the operator then adds a PDB too.
func standbyFor(cluster *snapshot.Snapshot, change Change, instances int64) []Change {
	app := appsByKey(cluster)[snapshot.KeyOf(change.Object)]
	if app == nil || instances != 2 {
		return nil
	}
	active := slices.DeleteFunc(slices.Clone(app.Pods), func(pod *snapshot.Pod) bool { return !pod.Active() })
	if len(active) != 1 || !active[0].Ready {
		return nil
	}
	return []Change{{Action: addStandby, Object: active[0].Ref()}}
}

// addStandbys adds a pending pod like each lone primary, with claims of its own.
func (s *settling) addStandbys(ctx context.Context) {
	if len(s.primaries) == 0 {
		return
	}
	chain := admission.New(ctx, s.cluster, s.in.Target)
	usage := chain.Usage()
	for _, ref := range slices.SortedFunc(maps.Keys(s.primaries), snapshot.CompareRefs) {
		primary, found := s.entry(snapshot.Pods, ref).Object.(*snapshot.Pod)
		if !found {
			continue
		}
		app, next := s.cluster.AppOf(primary), chain.Replacement(primary)
		if refusal := cmp.Or(next.Create.Refusal, usage.Refusal(next.Charges)); refusal != nil {
			s.fail(app.Ref, "a new pod is refused: "+refusal.Detail)
			continue
		}
		usage.Take(next.Charges)
		pod := &snapshot.Pod{Meta: primary.Meta, Common: &snapshot.Common{Template: next.Template, Owner: primary.Owner}}
		pod.Created, pod.UnreadySince = primary.Created, snapshot.InstantOf(s.before.Now)
		pod.Name = s.podName(pod.Namespace, app.Ref.Name, "")
		for key, value := range map[string]string{"cnpg.io/instanceRole": "replica", "role": "replica", "cnpg.io/instanceName": pod.Name} {
			if pod.Labels.Has(key) {
				pod.Labels = withLabel(pod.Labels, key, value)
			}
		}
		for _, name := range primary.Claims {
			if claim := snapshot.PersistentVolumeClaims.Get(s.cluster, pod.Namespace, name); claim != nil {
				pod.Claims = append(pod.Claims, edit(&s.draft, claim, func(c *snapshot.PersistentVolumeClaim) {
					c.Name, c.UID, c.Volume, c.Bound = pod.Name+strings.TrimPrefix(name, primary.Name), "", "", false
				}).Name)
			}
		}
		s.added[pod.Key()] = pod.Template
		s.put(pod)
	}
}
