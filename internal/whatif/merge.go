package whatif

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"upgradereadiness.dev/operator/internal/snapshot"
	"upgradereadiness.dev/operator/internal/snapshot/catalog"
)

// fields is an object of any kind.
type fields = map[string]any

// budgetLimit matches a number, a percentage, or the "<nil>" that a limit prints as when it is not set.
var budgetLimit = regexp.MustCompile(`^(\d+|(100|\d\d?)%|<nil>)$`)

// merged is an object with a change made.
type merged struct {
	text                          []byte
	setsReplicas, patchesTemplate bool
}

func decode(text []byte) (fields, error) {
	object := fields{}
	return object, json.Unmarshal(text, &object)
}

// field returns the value at a path, or nil.
func field(object fields, path ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(object, path...)
	return value
}

func merge(source *catalog.Source, manifest string, change Change) (merged, error) {
	given, err := decode(change.JSON)
	if err != nil {
		return merged{}, err
	}
	old, err := decode([]byte(cmp.Or(manifest, "{}")))
	if err != nil {
		return merged{}, err
	}
	result, next := merged{setsReplicas: field(given, "spec", "replicas") != nil}, given
	if change.Action == Patch {
		if next, err = patched(source, manifest, change); err != nil {
			return merged{}, err
		}
		forgetAnnotations(next, given)
		result.patchesTemplate = !reflect.DeepEqual(field(old, "spec", "template"), field(next, "spec", "template")) ||
			!reflect.DeepEqual(field(old, "spec", "jobTemplate"), field(next, "spec", "jobTemplate"))
	} else {
		keepUnauthored(next, old)
	}
	for name, value := range map[string]string{"name": change.Object.Name, "namespace": change.Object.Namespace} {
		if err := unstructured.SetNestedField(next, value, "metadata", name); err != nil {
			return merged{}, err
		}
	}
	result.text, err = json.Marshal(next)
	return result, err
}

func patched(source *catalog.Source, manifest string, change Change) (fields, error) {
	var text []byte
	var err error
	if PatchType(change.Object) == Strategic {
		text, err = strategicpatch.StrategicMergePatch([]byte(manifest), change.JSON, source.New())
	} else {
		text, err = jsonpatch.MergePatch([]byte(manifest), change.JSON)
	}
	if err != nil {
		return nil, fmt.Errorf("the patch does not apply: %w", err)
	}
	next, err := decode(text)
	if err != nil || source.Form != catalog.Typed || change.Object.APIVersion != source.Type.APIVersion {
		return next, err
	}
	// A misspelt field would change nothing, and the what-if would seem to show that the change does not help.
	if err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(next, source.New(), true); err != nil {
		if !runtime.IsStrictDecodingError(err) {
			// Unlike the converter's, the decoder's errors name the field.
			err = cmp.Or(json.Unmarshal(text, source.New()), err)
		}
		return nil, err
	}
	return next, nil
}

// forgetAnnotations makes a patch's deletions from a template's annotations, of which only digests are kept.
func forgetAnnotations(next, patch fields) {
	for _, template := range [][]string{{"spec", "template"}, {"spec", "jobTemplate", "spec", "template"}} {
		path := slices.Concat(template, []string{"metadata", "annotations"})
		given, _ := field(patch, path...).(fields)
		kept, _ := field(next, path...).(fields)
		for key, value := range given {
			if digests, found := kept[catalog.AnnotationKeyDigests].(string); found && value == nil {
				kept[catalog.AnnotationKeyDigests] = strings.Join(strings.Fields(strings.Replace(digests, snapshot.DigestOfKey(key), "", 1)), " ")
			}
		}
	}
}

// keepUnauthored carries over what the cluster has written into an object, which applying a manifest leaves alone.
func keepUnauthored(next, old fields) {
	for _, path := range [][]string{{"status"}, {"metadata", "uid"}, {"metadata", "creationTimestamp"}, {"metadata", "ownerReferences"}, {"spec", "volumeName"}} {
		if kept := field(old, path...); kept != nil && isBlank(field(next, path...)) {
			// A parent that is no map is reported when the object is reduced.
			_ = unstructured.SetNestedField(next, kept, path...)
		}
	}
}

// isBlank reports whether a value is missing, zero or a map of such values, as the status of an encoded struct is.
func isBlank(value any) bool {
	object, isMap := value.(fields)
	for _, member := range object {
		if !isBlank(member) {
			return false
		}
	}
	return isMap || value == nil || reflect.ValueOf(value).IsZero()
}
