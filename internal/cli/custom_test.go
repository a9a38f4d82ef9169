package cli

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"

	"upgradereadiness.dev/operator/internal/checks/checktest"
)

func cephReadiness(resource, expression string) string {
	return fmt.Sprintf(`{"apiVersion": "upgradereadiness.dev/v1alpha1", "kind": "UpgradeReadiness", "metadata": {"name": "next"}, "spec": {"targetVersion": "1.31",
"customChecks": [{"name": "mine", "resource": {%s}, "expression": %q}]}}`+"\n", resource, expression)
}

func TestCustomChecksOnFiles(t *testing.T) {
	const (
		kind    = `"apiVersion": "ceph.rook.io/v1", "kind": "CephCluster"`
		healthy = "object.status.health == 'OK'"
		dumped  = `, "namespace": "rook", "uid": "1", "labels": {"tier": "main"}`
	)
	ceph := func(name, metadata, health string) string {
		return fmt.Sprintf(`{%s, "metadata": {"name": %q%s}, "status": {"health": %q, "osds": 3.0, "at": "2020-01-01 00:00:00Z"}}`+"\n", kind, name, metadata, health)
	}
	list := func(items ...string) string {
		return `{"apiVersion": "v1", "kind": "List", "items": [` + strings.Join(items, ",") + "]}\n"
	}
	for name, c := range map[string]struct{ resource, expression, objects, want, says string }{
		"a dump":                {kind, healthy, list(ceph("a", dumped, "OK")), "True", ""},
		"one of it fails":       {kind, healthy, list(ceph("a", dumped, "OK"), ceph("b", dumped, "WARN")), "False", "CephCluster rook/b"},
		"a later one replaces":  {kind, healthy, list(ceph("a", dumped, "WARN")) + ceph("a", `, "namespace": "rook"`, "OK"), "True", ""},
		"a selector":            {kind + `, "labelSelector": {"matchLabels": {"tier": "main"}}`, healthy, list(ceph("a", dumped, "OK"), ceph("b", `, "uid": "2"`, "WARN")), "True", ""},
		"another namespace":     {kind + `, "namespace": "other"`, healthy, list(ceph("a", dumped, "OK")), "Unknown", "There is no CephCluster in other"},
		"not in the files":      {kind, healthy, "", "Unknown", "the files hold none"},
		"an empty typed list":   {kind, healthy, `{"apiVersion": "ceph.rook.io/v1", "kind": "CephClusterList", "items": []}`, "Unknown", "There is no CephCluster"},
		"a manifest":            {kind, healthy, ceph("a", "", "OK"), "Unknown", "may have others"},
		"the one that is named": {kind + `, "name": "a", "namespace": "default"`, healthy, ceph("a", "", "OK"), "True", ""},
		"another version":       {kind, healthy, strings.Replace(list(ceph("a", dumped, "OK")), "io/v1", "io/v1beta1", 1), "Unknown", "as ceph.rook.io/v1beta1"},
		"a script's numbers":    {kind, "object.status.osds % 2 == 1", list(ceph("a", dumped, "OK")), "True", ""},
		"a field that trimming drops": {
			`"apiVersion": "v1", "kind": "ConfigMap", "namespace": "a"`, "object.data.frozen != 'yes'",
			list(`{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "freeze", "namespace": "a", "uid": "1"}, "data": {"frozen": "yes"}}`), "False", "ConfigMap a/freeze",
		},
		"a Secret": {
			`"apiVersion": "v1", "kind": "Secret"`, "true",
			list(`{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a", "namespace": "a", "uid": "1"}}`), "Unknown", "never read Secrets",
		},
	} {
		t.Run(name, func(t *testing.T) {
			g, readiness, dump := NewWithT(t), cephReadiness(c.resource, c.expression), shop(t, "1")+c.objects
			for _, got := range []outcome{
				run(t, dump, "check", "-f", "-", "-o", "json", "--readiness", file(t, "readiness.json", readiness)),
				run(t, dump+readiness, "check", "-f", "-", "-o", "json"),
				run(t, dump+strings.Replace(readiness, `"targetVersion": "1.31",`, "", 1), "check", "-f", "-", "-o", "json", "--from=next", "--target=1.31"),
			} {
				condition := meta.FindStatusCondition(got.status(t).Conditions, "CustomReady")
				g.Expect(condition).To(And(HaveField("Status", BeEquivalentTo(c.want)), HaveField("Message", ContainSubstring(c.says))))
			}
		})
	}

	t.Run("they count for the exit code", func(t *testing.T) {
		g := NewWithT(t)
		check := func(expression, health string) outcome {
			return checkDump(t, shop(t, "1")+ceph("a", "", health), "--readiness", file(t, "readiness.json", cephReadiness(kind, expression)))
		}
		g.Expect(check(healthy, "OK")).To(And(HaveField("Exit", 0), HaveField("Out", Not(ContainSubstring("Skipped")))))
		g.Expect(check(healthy, "WARN").Exit).To(Equal(2))
		g.Expect(check("object.spec.absent", "OK").Exit).To(Equal(3))
		g.Expect(check("object.status.health = 'OK'", "OK")).To(And(HaveField("Exit", 1), HaveField("ErrOut", ContainSubstring("expression: line 1, column 22"))))
		g.Expect(checkDump(t, shop(t, "1"), "-o", "json").Out).NotTo(ContainSubstring("CustomReady"))
	})
}

func TestCustomChecksSeeAWhatIf(t *testing.T) {
	const (
		ceph     = `"apiVersion": "ceph.rook.io/v1", "kind": "CephCluster"`
		cephHead = "{" + ceph + `, "metadata": {"name": "a", "namespace": "rook"}, `
		apps     = `"apiVersion": "apps/v1", "kind": "Deployment"`
		webHead  = "{" + apps + `, "metadata": {"name": "web", "namespace": "shop"}, `
		images   = "object.spec.template.spec.containers.all(c, c.image != 'bad')"
		newImage = webHead + `"spec": {"template": {"spec": {"containers": [{"name": "main", "image": "bad"}]}}}}`
	)
	dump := shop(t, "1") + cephHead + `"spec": {"mons": 1}, "status": {"health": "OK"}}` + "\n"
	for name, c := range map[string]struct{ resource, expression, flag, change, want string }{
		"a patch mends it":           {ceph, "object.spec.mons == 3 && object.status.health == 'OK'", "--with", cephHead + `"spec": {"mons": 3}}`, "True"},
		"a patch breaks it":          {ceph, "has(object.spec.mons)", "--with", cephHead + `"spec": {"mons": null}}`, "False"},
		"its object is deleted":      {ceph, "true", "--with", cephHead + `"$patch": "delete"}`, "Unknown"},
		"a built-in kind":            {apps, "object.spec.replicas == 3", "--with", webHead + `"spec": {"replicas": 3}}`, "True"},
		"a list that merges by key":  {apps, images, "--with", newImage, "Unknown"},
		"a list that it never reads": {apps, "object.spec.replicas == 2", "--with", newImage, "True"},
		"a later file about another": {ceph, "object.status.health == 'OK'", "-f", jsonLines(t, checktest.Budget("web").MaxUnavailable("2")), "True"},
	} {
		t.Run(name, func(t *testing.T) {
			got := checkDump(t, dump, "-o", "json", "--readiness", file(t, "readiness.json", cephReadiness(c.resource, c.expression)), c.flag, file(t, "change.json", c.change))
			NewWithT(t).Expect(meta.FindStatusCondition(got.status(t).Conditions, "CustomReady")).To(HaveField("Status", BeEquivalentTo(c.want)), "%v", got.status(t).Findings)
		})
	}
}
