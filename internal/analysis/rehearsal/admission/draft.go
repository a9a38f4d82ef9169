package admission

import (
	corev1 "k8s.io/api/core/v1"

	"upgradereadiness.dev/operator/internal/snapshot"
	"upgradereadiness.dev/operator/internal/snapshot/catalog"
)

// draft is a new pod on its way through admission. Most pods come out as their predecessor is, so the spec is decoded
// only for a plugin that has to look inside, and compacted again only if one has changed it.
type draft struct {
	namespace, name string
	owner           *snapshot.Owner
	// workload is nil if the owner is not in the snapshot.
	workload *snapshot.Workload
	// Template shows edits of the spec only once the draft is sealed.
	snapshot.Template
	claims []string
	// annotationKeys are those that the controller sends.
	annotationKeys snapshot.AnnotationKeys
	// mutated means that a mutating webhook or policy may change the pod.
	mutated bool

	// asked is what the controller sends. Its Spec is nil if the owner has no template.
	asked snapshot.Template
	// born are the labels at the end of admission, before the pod or its operator adds any.
	born snapshot.Labels
	// witness is the running pod that shows what admission adds, or nil.
	witness *snapshot.Pod
	// fromWitness marks a spec that has been through admission before.
	fromWitness bool

	decoded *corev1.PodSpec
	edited  bool
	// changedBy names the objects from which plugins have taken resources or a node selector.
	changedBy  []string
	unmodelled []Unmodelled
}

// read returns the spec, which must not be changed.
func (d *draft) read() *corev1.PodSpec {
	if d.decoded == nil {
		d.decoded = d.Spec.Decode()
		snapshot.DefaultRequests(d.decoded)
	}
	return d.decoded
}

// edit returns the spec to change.
func (d *draft) edit() *corev1.PodSpec {
	d.edited = true
	return d.read()
}

// seal brings Template up to date. A spec that equals the witness's shares its pointer, so that == holds.
func (d *draft) seal(reducer *catalog.Reducer) {
	if !d.edited {
		return
	}
	d.Spec, d.edited = reducer.PodSpec(d.decoded), false
	if d.witness != nil && d.witness.Spec.Encoded == d.Spec.Encoded {
		d.Spec = d.witness.Spec
	}
}

func (d *draft) stored() Stored {
	return Stored{Namespace: d.namespace, Name: d.name, Owner: d.owner, Template: d.Template}
}

func (d *draft) ownedBy(kind string) bool { return d.workload != nil && d.workload.Kind == kind }
