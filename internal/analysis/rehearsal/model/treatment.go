package model

import (
	"reflect"
	"slices"
	"time"

	"upgradereadiness.dev/operator/internal/analysis/nodepool"
)

// Treatment is what a pool's drainer does with the pods of a template.
type Treatment struct {
	Action       nodepool.Action
	GraceSeconds int32
}

// addTreatments asks each distinct drainer about one pod of each template.
func (b *builder) addTreatments() {
	var asked []*Pool
	for _, pool := range b.m.Pools {
		drainer := pool.Settings.Drainer
		if i := slices.IndexFunc(asked, func(other *Pool) bool { return reflect.DeepEqual(other.Settings.Drainer, drainer) }); i >= 0 {
			pool.Treatments = asked[i].Treatments
			continue
		}
		pool.Treatments, asked = make([]Treatment, len(b.m.Templates)), append(asked, pool)
		for _, t := range b.m.Templates {
			if i := slices.IndexFunc(t.Replicas, func(id ReplicaID) bool { return b.m.Replicas[id].Current == t }); i >= 0 {
				pod := b.m.Replicas[t.Replicas[i]].Pod
				pool.Treatments[t.ID] = Treatment{drainer.Action(pod), int32(drainer.GracePeriod(pod) / time.Second)}
			}
		}
	}
}
