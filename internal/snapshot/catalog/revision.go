package catalog

import (
	"encoding/json"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"upgradereadiness.dev/operator/internal/snapshot"
)

// revisionData is the patch that a StatefulSet's or a DaemonSet's ControllerRevision holds.
type revisionData struct {
	Spec struct {
		Template corev1.PodTemplateSpec `json:"template"`
	} `json:"spec"`
}

func revisionSource() *Source {
	source := typed(snapshot.ControllerRevisions, "apps/v1", "ControllerRevision", Namespaced, keepAll[*appsv1.ControllerRevision], nil)
	source.trim = func(object Object) (Object, error) { return trimRevision(object, source) }
	source.compact = compactRevision
	return source
}

// trimRevision drops the revisions of other controllers, whose data can be anything.
func trimRevision(object Object, source *Source) (Object, error) {
	owner := metav1.GetControllerOfNoCopy(object)
	if owner == nil || owner.APIVersion != "apps/v1" {
		return nil, nil
	}
	revision, data, err := decodeRevision(object)
	if err != nil {
		return nil, err
	}
	template := &data.Spec.Template
	trimTemplate(template)
	template.Annotations = trimAnnotations(template.Annotations, source.annotations)
	raw, err := json.Marshal(data)
	revision.Labels, revision.Data = nil, runtime.RawExtension{Raw: raw}
	return revision, err
}

func compactRevision(r *Reducer, meta snapshot.Meta, object Object) (snapshot.Object, error) {
	revision, data, err := decodeRevision(object)
	if err != nil {
		return nil, err
	}
	meta.UID = ""
	compact := &snapshot.ControllerRevision{Meta: meta, Owner: r.owner(revision), Number: revision.Revision}
	if template := &data.Spec.Template; len(template.Spec.Containers) > 0 {
		compact.Template, compact.Claims = r.template(&template.ObjectMeta, template.Spec)
		compact.AnnotationKeys = annotationKeysOf(&template.ObjectMeta)
	}
	return compact, nil
}

func decodeRevision(object Object) (*appsv1.ControllerRevision, *revisionData, error) {
	revision, ok := object.(*appsv1.ControllerRevision)
	if !ok {
		return nil, nil, fmt.Errorf("a ControllerRevision cannot be read from a %T", object)
	}
	data := &revisionData{}
	if len(revision.Data.Raw) == 0 {
		return revision, data, nil
	}
	return revision, data, decodeJSON(revision.Data.Raw, data)
}
