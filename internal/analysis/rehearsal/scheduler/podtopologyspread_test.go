package scheduler

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/schedulers"
	ct "upgradereadiness.dev/operator/internal/checks/checktest"
)

func TestOwnDefaultsScoreAsTheDefaultConstraintsDo(t *testing.T) {
	rapid.Check(t, func(draw *rapid.T) {
		var parts []ct.Part
		var names []string
		for i := range rapid.IntRange(2, 7).Draw(draw, "nodes") {
			node := ct.Node(fmt.Sprint("n", i)).Label(corev1.LabelTopologyZone, rapid.SampledFrom([]string{"a", "b", "c"}).Draw(draw, "zone")).
				Label("disk", rapid.SampledFrom([]string{"ssd", "ssd", "hdd"}).Draw(draw, "disk"))
			delete(node.Labels, rapid.SampledFrom([]string{"", "", corev1.LabelTopologyZone, corev1.LabelHostname}).Draw(draw, "unlabelled"))
			parts, names = append(parts, node), append(names, node.Name)
		}
		hosts := rapid.SliceOfN(rapid.SampledFrom(names), 1, 8).Draw(draw, "hosts")
		in := ct.Of(append(parts, ct.Deployment("web", append(hosts, "")...).Spec("nodeSelector: {disk: ssd}"))...).Input(t, "{}")
		m, err := model.Build(t.Context(), in, schedulers.Servers.Of(in))
		if err != nil {
			t.Fatal(err)
		}
		s, pending := New(m), model.ReplicaID(slices.IndexFunc(m.Replicas, func(r model.Replica) bool { return r.Phase == model.Pending }))
		scores := func() []int64 {
			if feasible := s.Feasible(pending, len(names)); len(feasible) > 0 {
				return slices.Clone(s.score(feasible))
			}
			return nil
		}
		spread, template := only[*podTopologySpread](s.plugins)[0], s.Cluster.TemplateOf(pending)
		if spread.rules[template.ID] != ownDefaults {
			draw.Fatal("the shortcut is not taken")
		}
		got := scores()
		spread.rules[template.ID] = (&spreadCompiler{topology: newTopology(m), counter: &spread.counter}).defaultConstraints(template, spread.hosts, spread.zones)
		if want := scores(); !slices.Equal(got, want) {
			draw.Fatalf("got %v, want %v", got, want)
		}
	})
}
