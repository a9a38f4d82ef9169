package apparmor_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	apparmoranalysis "upgradereadiness.dev/operator/internal/analysis/apparmor"

	corev1 "k8s.io/api/core/v1"

	"upgradereadiness.dev/operator/internal/checks/apparmor"
	ct "upgradereadiness.dev/operator/internal/checks/checktest"
	"upgradereadiness.dev/operator/internal/snapshot"
)

func reportAt(node string, age time.Duration, appArmor string) ct.YAML {
	return ct.YAML(fmt.Sprintf(`{apiVersion: upgradereadiness.dev/v1alpha1, kind: NodeReport,
		metadata: {name: %[1]s, ownerReferences: [{apiVersion: v1, kind: Node, name: %[1]s, uid: first}]},
		report: {observedAt: %[2]q, appArmor: %[3]s}}`, node, ct.Now.Add(-age).Format(time.RFC3339), appArmor))
}

func enabled(profiles ...string) string {
	var list strings.Builder
	for _, name := range profiles {
		fmt.Fprintf(&list, "{name: %q, mode: complain},", name)
	}
	return "{state: Enabled, profiles: [" + list.String() + "]}"
}

func report(node string, profiles ...string) ct.YAML {
	return reportAt(node, time.Minute, enabled(profiles...))
}

func off(node string) ct.YAML { return reportAt(node, time.Minute, "{state: Disabled}") }

// operated is a status of Security Profiles Operator, in the shape of its v1.0 or in the earlier one.
func operated(version, kind, node, state string, nested bool) ct.YAML {
	shape := "nodeName: %s, status: %s"
	if nested {
		shape = "spec: {nodeName: %s}, status: {status: %s}"
	}
	return ct.YAML(fmt.Sprintf(`{apiVersion: security-profiles-operator.x-k8s.io/%s, kind: SecurityProfileNodeStatus,
		metadata: {name: strict-%s, ownerReferences: [{kind: %s, name: strict, controller: true}]}, `+shape+"}", version, node, kind, node, state))
}

func strict() *ct.AppBuilder { return web().Spec(onPod(localProfile)) }

const (
	missing    = "Blocker AppArmorProfileMissing Deployment/web"
	unverified = "Unknown AppArmorProfileUnverified Deployment/web"
	vouched    = "nodePools: [{name: workers, nodeSelector: {matchLabels: {pool: workers}}, appArmorProfiles: [strict]}]"
	surged     = "nodePools: [{name: workers, nodeSelector: {matchLabels: {pool: workers}}, strategy: Surge}]"
)

func TestEveryLocalhostProfileNeedsEvidence(t *testing.T) {
	of := func(parts ...ct.Part) ct.Cluster { return ct.Of(append(parts, ct.Nodes(2))...) }
	fromFiles := of(strict()).Without(snapshot.NodeReports, snapshot.ProfileNodeStatuses)
	fromFiles.Origin.FromFiles = true
	ct.RunCases(t, map[string]ct.Case{
		"on the pod":        {Cluster: of(strict()), Want: want(unverified), Says: []string{"no report from 2 nodes (n0 and n1)", "\nappArmorProfiles:\n- strict"}},
		"on a container":    {Cluster: of(web().Spec(onContainer(localProfile))), Want: want(unverified)},
		"on an init one":    {Cluster: of(web().Spec("initContainers: [{name: setup, securityContext: " + localProfile + "}]")), Want: want(unverified)},
		"scaled to zero":    {Cluster: of(ct.Deployment("web").Spec(onPod(localProfile))), Want: want(unverified)},
		"by the annotation": {Cluster: of(web().Metadata(annotation("main", "localhost/strict"))), Want: want(unverified, "Warning AppArmorAnnotationDeprecated Deployment/web")},
		"on an ephemeral one": {Want: want(unverified), Cluster: of(web().Pods(func(_ int, pod *corev1.Pod) {
			pod.Spec.EphemeralContainers = []corev1.EphemeralContainer{{EphemeralContainerCommon: corev1.EphemeralContainerCommon{
				Name: "debug", SecurityContext: &corev1.SecurityContext{AppArmorProfile: &corev1.AppArmorProfile{Type: "Localhost", LocalhostProfile: new("strict")}},
			}}}
		}))},
		"overridden by every container": {Cluster: of(strict().Spec(onContainer(runtimeOwn)))},
		"RuntimeDefault needs none":     {Cluster: of(web().Spec(onPod(runtimeOwn)))},
		"vouched for":                   {Cluster: of(strict()), Spec: vouched},
		"vouched for on some nodes":     {Cluster: of(strict(), ct.Node("gpu").Label("pool", "gpu")), Spec: vouched, Want: want(unverified), Says: []string{"1 node (gpu)"}},
		"another profile is vouched":    {Cluster: of(strict()), Spec: strings.Replace(vouched, "strict", "lax", 1), Want: want(unverified)},
		"its pool has no nodes now":     {Cluster: of(ct.Deployment("web").Spec(onPod(localProfile)).Spec("nodeSelector: {pool: gpu}")), Want: want(unverified)},
		"reports may not be read":       {Cluster: of(strict()).Without(snapshot.NodeReports), Spec: vouched, Want: want("Unknown KindNotRead NodeReport/")},
		"which matters to no other pod": {Cluster: of(web()).Without(snapshot.NodeReports, snapshot.Nodes)},
		"nodes may not be read":         {Cluster: of(strict()).Without(snapshot.Nodes), Want: want("Unknown KindNotRead Node/")},
		"files need hold no reports":    {Cluster: fromFiles, Spec: vouched},
	}, apparmor.Check)
}

func TestNodeReports(t *testing.T) {
	of := func(parts ...ct.Part) ct.Cluster {
		return ct.Of(append([]ct.Part{ct.Nodes(2), report("n0", "strict"), strict()}, parts...)...)
	}
	byDefault := web().Spec(onPod(runtimeOwn))
	loader := func() *ct.AppBuilder {
		return ct.DaemonSet("profiles", "n0", "n1").Spec("containers: [{command: [sh, -c, 'apparmor_parser -r /p'], securityContext: {privileged: true}}]")
	}
	const fragile = "Warning AppArmorProfileNotInstalled Deployment/web"
	ct.RunCases(t, map[string]ct.Case{
		"every node has it": {Cluster: of(report("n1", "other", "strict"))},
		"one lacks it": {
			Cluster: of(report("n1", "strict//child", "strict 2")), Want: want(missing), Says: []string{"profile strict is not loaded on 1 of the 2 nodes that could run it: n1."},
		},
		"whatever is vouched":            {Cluster: of(report("n1")), Spec: vouched, Want: want(missing)},
		"AppArmor is off on one":         {Cluster: of(off("n1")), Want: want(missing), Says: []string{"AppArmor is off on 1 node (n1)"}},
		"which RuntimeDefault minds too": {Cluster: of(off("n1"), byDefault), Want: want(missing)},
		"and Unconfined does not":        {Cluster: of(off("n1"), web().Spec(onPod("{appArmorProfile: {type: Unconfined}}")))},
		"a selector keeps it away":       {Cluster: of(off("n1"), strict().Spec("nodeSelector: {kubernetes.io/hostname: n0}"))},
		"a taint keeps it away":          {Cluster: of(off("n1"), ct.Node("n1").With("spec: {taints: [{key: gpu, effect: NoSchedule}]}"))},
		"a cordon does not":              {Cluster: of(off("n1"), ct.Node("n1").With("spec: {unschedulable: true}")), Want: want(missing)},
		"a Windows node":                 {Cluster: of(ct.Node("n1").Label("kubernetes.io/os", "windows"))},
		"a Fargate node":                 {Cluster: of(ct.Node("n1").Label("eks.amazonaws.com/compute-type", "fargate"))},
		"a virtual kubelet by its taint": {Cluster: of(strict().Spec("tolerations: [{operator: Exists}]"), ct.Node("n1").With("spec: {taints: [{key: virtual-kubelet.io/provider, effect: NoSchedule}]}"))},
		"a bare pod stays where it is":   {Cluster: of(off("n1"), web(), ct.BarePods("p", "n0").Spec(onPod(localProfile)))},
		"so does one with a local volume": {Cluster: of(off("n1"), strict().Spec("volumes: [{name: d, persistentVolumeClaim: {claimName: d}}]"), ct.YAML(`
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: d, namespace: shop}, spec: {volumeName: disk}}
---
{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, spec: {local: {path: /d},
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [n0]}]}]}}}}`))},

		"a report is missing":         {Cluster: of(), Want: want(unverified), Says: []string{"no report from 1 node (n1)"}},
		"a report is stale":           {Cluster: of(reportAt("n1", 10*time.Minute, enabled("strict"))), Want: want(unverified), Says: []string{"stale for 1 node (n1)"}},
		"a report is from the future": {Cluster: of(reportAt("n1", -time.Hour, enabled("strict"))), Want: want(unverified)},
		"a stale one blocks nothing":  {Cluster: of(reportAt("n1", time.Hour, enabled())), Want: want(unverified)},
		"nor does it pass what it blocked": {
			Cluster: of(reportAt("n1", time.Hour, "{state: Disabled}"), byDefault), Want: want(unverified),
		},
		"a report is about an earlier node of that name": {
			Cluster: of(report("n1", "strict"), ct.Node("n1").With("metadata: {uid: second}")), Want: want(unverified),
		},
		"the list was unreadable": {
			Cluster: of(reportAt("n1", 0, "{state: Enabled, problem: permission denied}")), Want: want(unverified), Says: []string{"(n1): permission denied"},
		},
		"the state is unknown": {Cluster: of(reportAt("n1", 0, "{state: Unknown, problem: no mount}")), Want: want(unverified)},

		"a new node is still loading it": {Cluster: of(report("n1"), ct.DaemonSet("loader", "n1").Unready(1, time.Minute, ""))},
		"but not for ever":               {Cluster: of(report("n1"), ct.DaemonSet("loader", "n1").Unready(1, time.Hour, "")), Want: want(missing)},
		"nor on every node":              {Cluster: of(report("n0"), report("n1"), ct.DaemonSet("loader", "n0", "n1").Unready(2, time.Minute, "")), Want: want(missing)},

		"the nodes will be replaced":  {Cluster: of(report("n1", "strict")), Spec: surged, Want: want(fragile)},
		"and the new ones vouched":    {Cluster: of(report("n1", "strict")), Spec: strings.Replace(surged, "Surge", "Recreate, appArmorProfiles: [strict]", 1)},
		"and a DaemonSet loads it":    {Cluster: of(report("n1", "strict"), loader()), Spec: surged},
		"the one that explain prints": {Cluster: of(report("n1", "strict"), ct.YAML(apparmor.Loader)), Spec: surged},
		"on other nodes only":         {Cluster: of(report("n1", "strict"), loader().Spec("nodeSelector: {pool: gpu}")), Spec: surged, Want: want(fragile)},
		"a name alone loads nothing":  {Cluster: of(report("n1", "strict"), ct.DaemonSet("apparmor-exporter", "n0", "n1")), Spec: surged, Want: want(fragile)},
	}, apparmor.Check)
}

func TestSecurityProfilesOperator(t *testing.T) {
	const kind = "AppArmorProfile"
	of := func(parts ...ct.Part) ct.Cluster { return ct.Of(append(parts, ct.Nodes(1), strict())...) }
	ct.RunCases(t, map[string]ct.Case{
		"the old shape":                 {Cluster: of(operated("v1alpha1", kind, "n0", "Installed", false)), Spec: surged},
		"the new shape":                 {Cluster: of(operated("v1", kind, "n0", "Installed", true)), Spec: surged},
		"the new shape in v1alpha1":     {Cluster: of(operated("v1alpha1", kind, "n0", "Installed", true))},
		"failed, in the old shape":      {Cluster: of(operated("v1alpha1", kind, "n0", "Error", false)), Want: want(missing)},
		"failed, in the new shape":      {Cluster: of(operated("v1", kind, "n0", "Error", true)), Want: want(missing)},
		"under way":                     {Cluster: of(operated("v1", kind, "n0", "InProgress", true)), Want: want(unverified), Says: []string{"not yet installed"}},
		"with no state yet":             {Cluster: of(operated("v1", kind, "n0", "null", true)), Want: want(unverified)},
		"on another node":               {Cluster: of(operated("v1", kind, "n7", "Installed", true)), Want: want(unverified)},
		"a seccomp profile of the name": {Cluster: of(operated("v1", "SeccompProfile", "n0", "Installed", true)), Want: want(unverified)},
		"the kernel knows better":       {Cluster: of(operated("v1", kind, "n0", "Installed", true), report("n0")), Want: want(missing)},
	}, apparmor.Check)
}

func TestOldKubeletsAnnounceAppArmor(t *testing.T) {
	node := func(name, version, message string) ct.Part {
		return ct.Node(name).With(fmt.Sprintf("status: {nodeInfo: {kubeletVersion: %s}, conditions: [{message: %q}]}", version, message))
	}
	const says, silent = "kubelet is posting ready status. AppArmor enabled", "kubelet is posting ready status"
	confined := func(nodes ...string) ct.Part { return ct.Deployment("web", nodes...).Spec(onPod(runtimeOwn)) }
	ct.RunCases(t, map[string]ct.Case{
		"one of them does not":     {Cluster: ct.Of(node("n0", "v1.29.4", says), node("n1", "v1.29.4", silent), confined("n0")), Want: want(missing)},
		"yet runs a confined pod":  {Cluster: ct.Of(node("n0", "v1.29.4", says), node("n1", "v1.29.4", silent), confined("n1"))},
		"a new one never does":     {Cluster: ct.Of(node("n0", "v1.29.4", says), node("n1", "v1.30.3", silent), confined("n0"))},
		"none of them announce it": {Cluster: ct.Of(node("n0", "v1.29.4", silent), node("n1", "v1.29.4", silent), confined("n0"))},
	}, apparmor.Check)
}

func TestWhatTheRehearsalIsTold(t *testing.T) {
	in := ct.Of(ct.Nodes(4), report("n0", "strict"), report("n1"), off("n2"),
		strict(), ct.Deployment("default", "n0").Spec(onPod(runtimeOwn)), ct.Deployment("plain", "n0")).Input(t, "")
	knowledge := apparmoranalysis.Evidence.Of(in)
	for _, app := range in.Snapshot.Apps {
		template, refused := app.Workload.Template, ""
		for node := range knowledge.Refusing(template).All() {
			refused += in.Snapshot.Nodes[node].Name
		}
		expected := map[string]string{"web": "n1n2", "default": "n2"}[app.Ref.Name]
		if refused != expected || knowledge.Needs(template) != (expected != "") {
			t.Errorf("%s: refused by %q, want %q; Needs is %t", app.Ref, refused, expected, knowledge.Needs(template))
		}
	}
	if got, expiry := in.Recheck(), ct.Now.Add(9*time.Minute); !got.Equal(expiry) {
		t.Errorf("the next look is at %v; want it when the reports expire, at %v", got, expiry)
	}
}

func TestOnlyARoutineHeartbeatIsIgnored(t *testing.T) {
	entry := func(age time.Duration, profiles ...string) snapshot.Entry {
		s := ct.Of(reportAt("n0", age, enabled(profiles...))).Snapshot(t)
		return snapshot.Entry{Object: snapshot.NodeReports.Get(s, "", "n0")}
	}
	now := entry(0, "a")
	if now.Differs(entry(3*time.Minute, "a")) {
		t.Error("a heartbeat causes an evaluation")
	}
	if !now.Differs(entry(3*time.Minute, "a", "b")) || !now.Differs(entry(11*time.Minute, "a")) || !now.Differs(snapshot.Entry{}) {
		t.Error("a lost profile, the end of staleness and a first report must each cause an evaluation")
	}
}
