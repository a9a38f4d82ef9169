package rehearsal

import (
	"testing"

	ct "upgradereadiness.dev/operator/internal/checks/checktest"
)

func TestPoolsAreApartUnlessSomethingLinksThem(t *testing.T) {
	const spec = "nodePools: [{name: a, nodeSelector: {matchLabels: {pool: a}}}, {name: b, nodeSelector: {matchLabels: {pool: b}}}]"
	in := func(pool string) *ct.AppBuilder {
		return ct.Deployment(pool, pool).Spec("nodeSelector: {pool: " + pool + "}")
	}
	both := ct.Budget("both").MaxUnavailable("1")
	both.Spec.Selector.MatchLabels = nil
	for name, c := range map[string]struct {
		link  ct.Part
		parts int
	}{
		"a DaemonSet":             {ct.DaemonSet("agent", "a", "b"), 2},
		"a pod that takes either": {ct.Deployment("free", "a"), 1},
		"a PDB":                   {both, 1},
		"a quota":                 {ct.YAML("{apiVersion: v1, kind: ResourceQuota, metadata: {namespace: shop, name: q}, spec: {hard: {pods: 9}}}"), 1},
		"a webhook": {ct.YAML(`
{apiVersion: v1, kind: Service, metadata: {namespace: shop, name: hook}, spec: {selector: {app: a}}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: policy}, webhooks: [{name: pods.example.test,
  clientConfig: {service: {namespace: shop, name: hook}}, rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}]}`), 1},
	} {
		cluster := ct.Of(ct.Node("a").Label("pool", "a"), ct.Node("b").Label("pool", "b"), in("a"), in("b"), c.link)
		built := rehearsalOf(t, cluster, ct.Spec(spec)).cluster(t.Context())
		if got := len(built.model.Parts(built.pdbs)); got != c.parts {
			t.Errorf("with %s: got %d parts, want %d", name, got, c.parts)
		}
	}
}

func TestAdviceThatRunsOutOfWorkKeepsTheStall(t *testing.T) {
	full := ct.Of(ct.Nodes(2), ct.Deployment("web", "n0", "n0", "n1", "n1").CPU("1500m"), ct.Budget("web").MaxUnavailable("1"))
	c := rehearsalOf(t, full, ct.Spec("nodePools: [{name: all}]")).cluster(t.Context())
	search := c.newSearch(t.Context())
	parts := search.stagesByPart()
	search.run(t.Context(), parts)
	s := parts[0][0].summaries[0]
	(&adviser{stage: parts[0][0], summary: s, orders: search.seeded[:1], before: []origin{search.settled}, workLeft: 1}).advise(t.Context())
	if roll := s.roll; !roll.AdviceCut || len(roll.Stalls) != 1 || len(roll.Stalls[0].Fixes) > 0 {
		t.Errorf("got %+v, want the stall with no fix", roll)
	}
}
