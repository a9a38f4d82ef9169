package partial_test

import (
	"maps"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"pgregory.net/rapid"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/admission/partial"
)

func inputOf(object any) *partial.Input {
	return partial.NewInput(partial.Fields{"object": object, "oldObject": nil, "request": partial.Fields{}, "namespaceObject": nil})
}

func TestOutcomes(t *testing.T) {
	object := partial.Fields{"name": "web", "absent": nil, "labels": map[string]any{"app": "web"}, "items": []any{partial.Fields{"n": int64(1)}}}
	owner := func(key string) bool { return key == "owner" }
	object["all"], object["some"] = partial.Keys{Has: owner}, partial.Keys{Has: owner, MayHaveOthers: true}
	holds, isFalse, fails, unknown := partial.Outcome{}, partial.Outcome{False: 1}, partial.Outcome{Failed: 1}, partial.Outcome{Unknown: "object.dropped"}
	for expression, want := range map[string]partial.Outcome{
		"object.name == 'web' && oldObject == null && object != null": holds,
		"has(object.absent)":                              isFalse,
		"object.absent == 1":                              fails,
		"object.labels.team == 'a'":                       fails,
		"object.labels == {'app': 'web'}":                 holds,
		"object.labels.all(k, v, k == 'app')":             holds,
		"!has(object.dropped)":                            unknown,
		"!('dropped' in object)":                          unknown,
		"object.?dropped.orValue(true) == true":           unknown,
		"variables.dropped == 1":                          unknown,
		"has(object.dropped) || variables.name != ''":     holds,
		"has(object.dropped) && object.name == 'db'":      isFalse,
		"object.items.all(i, i.n == 2 && has(i.more))":    isFalse,
		"object.items.all(i, !has(i.more))":               {Unknown: "object.items.more"},
		"object.items == [{'n': 1}]":                      {Unknown: "object.items"},
		"'owner' in object.all && 'owner' in object.some": holds,
		"'team' in object.all":                            isFalse,
		"object.?all['team'].hasValue()":                  isFalse,
		"'team' in object.some":                           {Unknown: "object.some.team"},
		"'retail' == object.all.owner":                    {Unknown: "object.all.owner"},
		"object.all.exists(k, k == 'team')":               {Unknown: "object.all"},
		"size(object) > 0":                                {Unknown: "object"},
	} {
		test := (&partial.Evaluator{}).Test(partial.Source{Expressions: []string{expression}, Variables: []admissionv1.Variable{
			{Name: "name", Expression: "object.name"}, {Name: "dropped", Expression: "object.dropped"},
		}})
		if got := test.On(t.Context(), inputOf(object)); got != want {
			t.Errorf("%s: got %+v, want %+v", expression, got, want)
		}
	}
}

var atoms = []string{
	"has(object.a)", "object.a == 'x'", "object.?b.orValue('y') == 'x'", "'a' in object", "size(object.labels) == 1", "object.labels.a == object.b",
	"object.labels.exists(k, object.labels[k] == 'x')", "object.items.all(i, has(i.a))", "object.items.exists_one(i, i.b == 'x')",
	"object.items.filter(i, has(i.b)).size() == 1", "object.items[0] == object.items[1]", "{'a': 'x'} in object.items", "object.labels == object.items[0]",
	"object.items[0] != null", "object.labels in object.items",
}

func expressions(depth int) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		operator := rapid.SampledFrom([]string{"", "&&", "||", "!="}).Draw(t, "operator")
		if depth == 0 || operator == "" {
			return rapid.SampledFrom(atoms).Draw(t, "atom")
		}
		return "(" + expressions(depth-1).Draw(t, "left") + ") " + operator + " !(" + expressions(depth-1).Draw(t, "right") + ")"
	})
}

var pairs = rapid.MapOf(rapid.SampledFrom([]string{"a", "b"}), rapid.SampledFrom([]any{"x", "y"}))

var objects = rapid.Custom(func(t *rapid.T) map[string]any {
	object := map[string]any{"labels": pairs.Draw(t, "labels"), "items": []any{pairs.Draw(t, "first"), pairs.Draw(t, "second")}}
	maps.Copy(object, pairs.Draw(t, "own"))
	return object
})

func TestAKnownOutcomeIsThatOfTheWholeObject(t *testing.T) {
	shape := partial.Shape{"items": partial.Shape{}.Known("a")}.Known("a", "labels")
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		source := partial.Source{Expressions: []string{expressions(2).Draw(t, "expression")}}
		// This one lives through all the objects, and so answers from memory where it can.
		remembering := (&partial.Evaluator{}).Test(source)
		for _, object := range rapid.SliceOfN(objects, 20, 20).Draw(t, "objects") {
			whole := (&partial.Evaluator{}).Test(source).On(ctx, inputOf(object))
			fresh := (&partial.Evaluator{}).Test(source).On(ctx, inputOf(shape.Of(object)))
			if remembered := remembering.On(ctx, inputOf(shape.Of(object))); remembered != fresh || whole.Unknown != "" || fresh.Unknown == "" && fresh != whole {
				t.Fatalf("%v: whole %+v, partial %+v, remembered %+v", object, whole, fresh, remembered)
			}
		}
	})
}
