package snapshot

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"pgregory.net/rapid"
)

var (
	someKey    = rapid.SampledFrom([]string{"a", "b", "c"})
	someValue  = rapid.SampledFrom([]string{"", "x", "y"})
	someLabels = rapid.MapOf(someKey, someValue)

	someRequirement = rapid.Custom(func(t *rapid.T) metav1.LabelSelectorRequirement {
		operator := rapid.SampledFrom([]metav1.LabelSelectorOperator{"In", "NotIn", "Exists", "DoesNotExist"}).Draw(t, "operator")
		requirement := metav1.LabelSelectorRequirement{Key: someKey.Draw(t, "key"), Operator: operator}
		if operator == "In" || operator == "NotIn" {
			requirement.Values = rapid.SliceOfN(someValue, 1, 3).Draw(t, "values")
		}
		return requirement
	})
)

func TestLabelsHoldTheirMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := someLabels.Draw(t, "a"), someLabels.Draw(t, "b")
		if packed := NewLabels(a); !maps.Equal(packed.Map(), a) || (packed == NewLabels(b)) != maps.Equal(a, b) {
			t.Fatalf("%v became %v", a, packed.Map())
		}
	})
}

func TestPodIndexAgreesWithAScan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		builder := NewBuilder()
		for i, set := range rapid.SliceOf(someLabels).Draw(t, "pods") {
			meta := Meta{Type: &Type{"v1", "Pod"}, Namespace: someKey.Draw(t, "namespace"), Name: fmt.Sprint(i)}
			builder.Add(Pods, Entry{Object: &Pod{Meta: meta, Common: &Common{Template: Template{Labels: NewLabels(set)}}}})
		}
		snapshot := builder.Build(Origin{})
		selector := Selector(&metav1.LabelSelector{
			MatchLabels: someLabels.Draw(t, "labels"), MatchExpressions: rapid.SliceOfN(someRequirement, 0, 2).Draw(t, "expressions"),
		})
		want := slices.DeleteFunc(slices.Clone(snapshot.Pods), func(pod *Pod) bool {
			return pod.Namespace != "a" || !selector.Matches(labels.Set(pod.Labels.Map()))
		})
		if got := snapshot.PodIndex().Select("a", selector); !slices.Equal(got, want) {
			t.Fatalf("%s selects %d pods, want %d", selector, len(got), len(want))
		}
	})
}

func TestNodeIndexAgreesWithAScan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var nodes []*Node
		for _, set := range rapid.SliceOf(someLabels).Draw(t, "nodes") {
			nodes = append(nodes, &Node{Labels: set})
		}
		required := &corev1.NodeSelector{}
		for _, term := range rapid.SliceOfN(rapid.SliceOfN(someRequirement, 1, 2), 1, 2).Draw(t, "terms") {
			var expressions []corev1.NodeSelectorRequirement
			for _, r := range term {
				expressions = append(expressions, corev1.NodeSelectorRequirement{Key: r.Key, Operator: corev1.NodeSelectorOperator(r.Operator), Values: r.Values})
			}
			required.NodeSelectorTerms = append(required.NodeSelectorTerms, corev1.NodeSelectorTerm{MatchExpressions: expressions})
		}
		rules := &NodeRules{NodeSelector: someLabels.Draw(t, "selector"), Affinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: required}}
		got, scan := NewNodeIndex(nodes).Eligible(rules), nodeaffinity.NewRequiredNodeAffinity(rules.NodeSelector, &corev1.Affinity{NodeAffinity: rules.Affinity})
		for i, node := range nodes {
			if want, _ := scan.Match(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: node.Labels}}); got.Has(i) != want {
				t.Fatalf("node %v: eligible is %t", node.Labels, got.Has(i))
			}
		}
	})
}

func TestOnlyRoutineRenewalsOfALeaseAreIgnored(t *testing.T) {
	start := time.Unix(1e9, 0)
	before := Entry{Object: &Lease{Holder: "a", Renewed: start}}
	for _, c := range []struct {
		after   Lease
		differs bool
	}{
		{Lease{Holder: "a", Renewed: start.Add(2 * time.Second)}, false},
		{Lease{Holder: "b", Renewed: start.Add(2 * time.Second)}, true},
		{Lease{Holder: "a", Renewed: start.Add(61 * time.Second)}, true},
		{Lease{Holder: "a", Renewed: start.Add(-time.Hour)}, true},
	} {
		if got := (Entry{Object: &c.after}).Differs(before); got != c.differs {
			t.Errorf("%+v: Differs is %t", c.after, got)
		}
	}
}
