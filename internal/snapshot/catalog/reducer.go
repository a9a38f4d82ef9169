package catalog

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"

	"upgradereadiness.dev/operator/internal/snapshot"
)

// Reducer reduces objects, and lets those that it has reduced share what they have in common.
// The zero value is ready, and it is safe for concurrent use.
type Reducer struct {
	// FromFiles means that an object's apiVersion is how its author wrote it, not how it was asked for.
	FromFiles bool
	// Editable keeps Entry.Manifest, except for Events and the objects that a controller makes. EditedOnly, unless it
	// is nil, narrows that to the namespaces and the cluster-scoped objects that it names.
	Editable   bool
	EditedOnly []snapshot.Ref

	strings   stringTable
	specs     sharedTable[string, snapshot.PodSpec]
	nodeRules sharedTable[string, snapshot.NodeRules]
	podRules  sharedTable[string, snapshot.PodRules]
	owners    sharedTable[snapshot.Owner, snapshot.Owner]
}

// Reduced is what is kept of one object.
type Reduced struct {
	snapshot.Entry
	// Trimmed is the object as a saved snapshot holds it, or nil if nothing is kept. Holding on to it
	// defeats the purpose of the compact form.
	Trimmed Object
}

// Reduce takes over an object that was made by source.New. One that cannot be understood becomes a
// snapshot.Unparsable.
func (r *Reducer) Reduce(source *Source, object Object) (reduced Reduced) {
	defer func() {
		if cause := recover(); cause != nil {
			reduced = Unparsable(source, object.GetNamespace(), object.GetName(), fmt.Errorf("%v", cause))
		}
	}()
	if source.Scope == ClusterScoped {
		object.SetNamespace("")
	} else if object.GetNamespace() == "" {
		object.SetNamespace(metav1.NamespaceDefault)
	}
	if kind := object.GetObjectKind(); kind.GroupVersionKind().Kind != source.Type.Kind {
		kind.SetGroupVersionKind(schema.FromAPIVersionAndKind(source.Type.APIVersion, source.Type.Kind))
	}
	trimmed, err := source.trim(object)
	if err != nil {
		return Unparsable(source, object.GetNamespace(), object.GetName(), err)
	}
	if trimmed == nil {
		return Reduced{}
	}
	trimMetadata(trimmed, source.annotations)
	trimmed.SetSelfLink("")
	meta := r.meta(source, trimmed)
	compact, err := source.compact(r, meta, trimmed)
	if err != nil {
		return Unparsable(source, object.GetNamespace(), object.GetName(), err)
	}
	entry := snapshot.Entry{Object: compact, APIUse: r.apiUse(source, meta, trimmed)}
	if entry.Empty() {
		return Reduced{}
	}
	if r.Editable && r.mayBeEdited(meta) && editedByHand(source, trimmed) {
		// What was decoded can be encoded.
		text, _ := json.Marshal(trimmed)
		entry.Manifest = string(text)
	}
	return Reduced{Entry: entry, Trimmed: trimmed}
}

func (r *Reducer) mayBeEdited(meta snapshot.Meta) bool {
	return r.EditedOnly == nil || slices.ContainsFunc(r.EditedOnly, func(ref snapshot.Ref) bool {
		return meta.Namespace == ref.Namespace && meta.Namespace != "" || meta.Name == ref.Name
	})
}

func editedByHand(source *Source, object Object) bool {
	switch source.Kind {
	case snapshot.Pods, snapshot.ReplicaSets, snapshot.Jobs, snapshot.ControllerRevisions:
		return metav1.GetControllerOfNoCopy(object) == nil
	}
	return source.Kind != snapshot.Events
}

// ReduceJSON reduces an object that is given as JSON, with or without its apiVersion and kind.
func (r *Reducer) ReduceJSON(source *Source, text []byte) Reduced {
	object := source.New()
	if err := decodeObject(source, text, object); err != nil {
		var identity struct {
			Metadata struct {
				Namespace string `json:"namespace"`
				Name      string `json:"name"`
			} `json:"metadata"`
		}
		_ = decodeJSON(text, &identity) // The name may be unreadable too.
		return Unparsable(source, identity.Metadata.Namespace, identity.Metadata.Name, err)
	}
	if object.GetName() == "" {
		object.SetName(object.GetGenerateName())
	}
	return r.Reduce(source, object)
}

func decodeObject(source *Source, text []byte, object Object) error {
	if content, ok := object.(interface{ SetUnstructuredContent(map[string]any) }); ok && source.Form == Unstructured {
		fields := map[string]any{}
		content.SetUnstructuredContent(fields)
		return decodeJSON(text, &fields)
	}
	return json.Unmarshal(text, object)
}

// decodeJSON matches field names by case, as the API server does.
func decodeJSON[T any](text []byte, into *T) error { return json.Unmarshal(text, into) }

func (r *Reducer) meta(source *Source, object Object) snapshot.Meta {
	meta := snapshot.Meta{Type: source.Type, Namespace: r.strings.share(object.GetNamespace()), Name: object.GetName(), UID: object.GetUID()}
	if source.Form == Unstructured || source.OptIn {
		apiVersion, kind := object.GetObjectKind().GroupVersionKind().ToAPIVersionAndKind()
		if actual := (snapshot.Type{APIVersion: apiVersion, Kind: kind}); actual != *source.Type {
			meta.Type = &actual
		}
	}
	return meta
}

// owner returns an object's controller, or nil.
func (r *Reducer) owner(object metav1.Object) *snapshot.Owner {
	ref := metav1.GetControllerOfNoCopy(object)
	if ref == nil {
		return nil
	}
	return &snapshot.Owner{Type: snapshot.Type{APIVersion: r.strings.share(ref.APIVersion), Kind: r.strings.share(ref.Kind)}, Name: ref.Name}
}

// ownerOfPod is owner, with one pointer for all the pods of a controller.
func (r *Reducer) ownerOfPod(pod *corev1.Pod) *snapshot.Owner {
	owner := r.owner(pod)
	if owner == nil {
		return nil
	}
	return r.owners.share(*owner, func() *snapshot.Owner { return owner })
}
