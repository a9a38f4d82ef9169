package admission

import (
	"fmt"
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"

	"upgradereadiness.dev/operator/internal/snapshot"
)

// podKey is all that decides what a replacement comes out as.
type podKey struct {
	namespace string
	owner     *snapshot.Owner
	// workload is set for a pod that replaces none.
	workload *snapshot.Workload
	snapshot.Template
	hash               string
	handLabels         snapshot.Names
	resized, defaulted bool
}

type knownPod struct {
	key podKey
	pod *Pod
}

// known returns a pod that was admitted before, or nil. Those of other namespaces are forgotten, to save memory.
func (c *Chain) known(key podKey) *Pod {
	if key.namespace != c.namespace {
		c.namespace = key.namespace
		clear(c.pods)
	}
	return c.pods[key]
}

// Replacement returns the pod that takes an evicted pod's place, or nil for a bare or a mirror pod. Replicas that
// are alike get the same pointer.
func (c *Chain) Replacement(pod *snapshot.Pod) *Pod {
	if pod.Owner == nil || pod.Mirror {
		return nil
	}
	w := c.ControllerOf(pod)
	var next revision
	if w != nil {
		next = c.history.next(w, ordinalOf(w, pod))
	}
	key := podKey{
		namespace: pod.Namespace, owner: pod.Owner, Template: pod.Template, hash: next.hash,
		handLabels: pod.HandLabels, resized: pod.Resized, defaulted: pod.LimitRangeDefaults,
	}
	if key == c.last.key {
		return c.last.pod
	}
	if c.known(key) == nil {
		d := &draft{namespace: pod.Namespace, name: pod.Name, owner: pod.Owner, workload: w, witness: pod}
		if next.Spec == nil {
			copyWitness(d)
		} else {
			c.fromRevision(d, next, true)
		}
		c.pods[key] = c.admit(d)
	}
	c.last = knownPod{key, c.pods[key]}
	return c.last.pod
}

// Next returns a pod that replaces none: a replica that is missing, or a DaemonSet's pod on a new node. It is nil
// for a workload with no template.
func (c *Chain) Next(w *snapshot.Workload) *Pod {
	if w.StatefulSet != nil {
		return c.NextAt(w, int(w.StatefulSet.FirstOrdinal)+max(int(w.Replicas)-1, 0))
	}
	return c.NextAt(w, 0)
}

// NextAt is Next for one ordinal of a StatefulSet.
func (c *Chain) NextAt(w *snapshot.Workload, ordinal int) *Pod {
	if w.Spec == nil {
		return nil
	}
	key := podKey{namespace: w.Namespace, workload: w, hash: strconv.Itoa(ordinal)}
	if known := c.known(key); known != nil {
		return known
	}
	d := &draft{namespace: w.Namespace, owner: &snapshot.Owner{Type: *w.Type, Name: w.Name}, workload: w, witness: c.history.witnessFor(w)}
	if w.StatefulSet != nil {
		d.name = fmt.Sprintf("%s-%d", w.Name, ordinal)
	} else if d.witness != nil {
		d.name = d.witness.Name
	}
	next := c.history.next(w, ordinal)
	if next.Spec == nil {
		hash := next.hash
		next = revisionOf(w)
		next.hash = hash
		d.unmodelled = append(d.unmodelled, Unmodelled{What: "the revision that its partition keeps, which was not read"})
	}
	c.fromRevision(d, next, false)
	c.pods[key] = c.admit(d)
	return c.pods[key]
}

// copyWitness drafts the pod of an owner whose template is not known: the running pod, less what was done to it by hand.
func copyWitness(d *draft) {
	pod := d.witness
	d.Template, d.fromWitness = pod.Template, true
	d.Labels = withoutHandLabels(pod)
	d.born, d.asked = d.Labels, snapshot.Template{Labels: d.Labels}
	debugged := slices.ContainsFunc(pod.Spec.Containers, func(c snapshot.Container) bool { return c.Role == snapshot.EphemeralContainer })
	if debugged || pod.Spec.Has(snapshot.HasRuntimeClass) {
		spec := d.edit()
		spec.EphemeralContainers, spec.Overhead = nil, nil
	}
}

// fromRevision drafts a pod from a template, with what admission is seen to have added to the witness.
func (c *Chain) fromRevision(d *draft, next revision, replacesWitness bool) {
	d.Template, d.claims, d.annotationKeys = next.Template, next.claims, next.annotationKeys
	d.Labels = controllerLabels(d, next)
	d.born, d.asked = d.Labels, d.Template
	d.mutated = c.mayMutate(d)
	var from inheritance
	if d.witness != nil {
		from = inheritance{pod: d.witness, origin: c.history.origin(d.witness), mutated: d.mutated}
		inheritAnnotations(d, from)
		c.inheritLabels(d, from, replacesWitness)
		if d.witness.Finalizers.Has(batchv1.JobTrackingFinalizer) {
			d.Finalizers = snapshot.NewNames(append(d.Finalizers.List(), batchv1.JobTrackingFinalizer)...)
		}
		if d.witness.Spec.Authored == d.Spec.Authored && !d.Spec.Has(snapshot.HasRuntimeClass) && !d.ownedBy(snapshot.KindDaemonSet) {
			d.Spec, d.fromWitness = d.witness.Spec, true
			return
		}
	}
	if c.target < lateDefaultsSince {
		defaultPodResources(d.edit())
	}
	if d.witness != nil {
		c.inheritSpec(d, from)
	}
	setControllerDefaults(d)
}
