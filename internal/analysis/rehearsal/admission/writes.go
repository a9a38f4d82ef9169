package admission

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/admission/partial"
	"upgradereadiness.dev/operator/internal/analysis/webhooks"
	"upgradereadiness.dev/operator/internal/snapshot"
)

func core(kind string) snapshot.Type { return snapshot.Type{APIVersion: "v1", Kind: kind} }

// The writes that a roll needs.
var (
	createPod    = &write{webhooks.CreatePod, core("Pod"), "the pod"}
	bindPod      = &write{webhooks.BindPod, core("Binding"), "the pod's binding"}
	evictPod     = &write{webhooks.EvictPod, snapshot.Type{APIVersion: "policy/v1", Kind: "Eviction"}, "the eviction"}
	updatePod    = &write{webhooks.Request{Operation: admissionv1.Update, Resource: "pods"}, core("Pod"), "updates of the pod"}
	reportPod    = &write{webhooks.Request{Operation: admissionv1.Update, Resource: "pods", Subresource: "status"}, core("Pod"), "the pod's status"}
	deletePod    = &write{webhooks.Request{Operation: admissionv1.Delete, Resource: "pods"}, core("Pod"), "the pod's deletion"}
	createClaim  = &write{webhooks.Request{Operation: admissionv1.Create, Resource: "persistentvolumeclaims"}, core("PersistentVolumeClaim"), "the pod's claim"}
	claimDevices = &write{
		webhooks.Request{Operation: admissionv1.Create, Group: "resource.k8s.io", Resource: "resourceclaims"},
		snapshot.Type{APIVersion: "resource.k8s.io/v1", Kind: "ResourceClaim"}, "the pod's ResourceClaim",
	}
	reportPDB = &write{
		webhooks.Request{Operation: admissionv1.Update, Group: "policy", Resource: "poddisruptionbudgets", Subresource: "status"},
		snapshot.Type{APIVersion: "policy/v1", Kind: "PodDisruptionBudget"}, "the PDB's status",
	}
	createNode = &write{webhooks.Request{Operation: admissionv1.Create, Resource: "nodes", ClusterScoped: true}, core("Node"), "a new node"}
	updateNode = &write{webhooks.Request{Operation: admissionv1.Update, Resource: "nodes", ClusterScoped: true}, core("Node"), "updates of the node"}
	reportNode = &write{
		webhooks.Request{Operation: admissionv1.Update, Resource: "nodes", Subresource: "status", ClusterScoped: true}, core("Node"), "the node's status",
	}
)

// Eviction is a drain's request to evict a pod.
func (c *Chain) Eviction(pod Stored) Passage {
	return c.passage(c.plain(evictPod, pod.Namespace, pod.Name, nil, anyUser))
}

// Termination is what an evicted pod needs to go away: the kubelet reports that it has ended and deletes it, and any
// finalizer is removed.
func (c *Chain) Termination(pod Stored) Passage {
	requests := []*request{c.statusReport(pod), c.onPod(deletePod, pod, aKubelet)}
	if !pod.Finalizers.Empty() {
		requests = append(requests, c.onPod(updatePod, pod, anyUser))
	}
	return c.passage(requests...)
}

// PDBStatus is the write by which an eviction takes from a PDB.
func (c *Chain) PDBStatus(pdb *snapshot.PodDisruptionBudget) Passage {
	if !c.heard(scope{reportPDB, pdb.Namespace}) {
		return Passage{}
	}
	return c.passage(c.plain(reportPDB, pdb.Namespace, pdb.Name, pdb.Labels.Map(), apiServer))
}

// Cordon is the write with which a drain begins.
func (c *Chain) Cordon(node *snapshot.Node) Passage {
	cordon := c.plain(updateNode, "", node.Name, node.Labels, anyUser)
	if cordon == nil {
		return Passage{}
	}
	cordon.objects = func() (object, old any) {
		after, before := objectOf(cordon, node.Labels), objectOf(cordon, node.Labels)
		after["spec"], before["spec"] = partial.Fields{"unschedulable": true}, partial.Fields{"unschedulable": nil}
		return after, before
	}
	return c.passage(cordon)
}

// Registration is what a new node needs to take pods: it is created, reports that it is ready, and loses its taint.
func (c *Chain) Registration(like *snapshot.Node) Passage {
	return c.passage(c.plain(createNode, "", "", like.Labels, aKubelet), c.plain(reportNode, "", "", like.Labels, aKubelet),
		c.plain(updateNode, "", "", like.Labels, nodeController))
}

// UnmodelledWrites returns what may refuse the writes that were asked about so far, other than those of a Pod.
func (c *Chain) UnmodelledWrites() []Unmodelled { return slices.Clone(c.unmodelled) }

func (c *Chain) passage(requests ...*request) Passage {
	if !slices.ContainsFunc(requests, func(r *request) bool { return r != nil }) {
		return Passage{}
	}
	var result verdict
	c.intercept(&result, requests...)
	for _, unmodelled := range result.unmodelled() {
		if !slices.Contains(c.unmodelled, unmodelled) {
			c.unmodelled = append(c.unmodelled, unmodelled)
		}
	}
	return result.Passage
}

// creation is a controller's request for a pod, as validating plugins get it.
func (c *Chain) creation(d *draft) *request {
	users := anyUser
	if d.workload != nil && podControllers[d.workload.Kind] != nil {
		users = podControllers[d.workload.Kind]
	}
	create := func(pod Stored) *request {
		r := &request{scope: scope{createPod, pod.Namespace}, cluster: c.cluster, name: pod.Name, labels: pod.Labels, users: users}
		r.objects = func() (object, old any) { return c.newPodObject(pod, d), nil }
		return r
	}
	pod := d.stored()
	pod.Labels = d.born
	admitted, asAdmitted := create(pod), pod
	admitted.objects = func() (object, old any) {
		fields := c.newPodObject(asAdmitted, d)
		addAnnotations(fields, d)
		return fields, nil
	}
	if pod.Labels = d.asked.Labels; d.asked.Spec != nil {
		pod.Spec = d.asked.Spec
	}
	// A name is generated only after the mutating plugins.
	if !d.ownedBy(snapshot.KindStatefulSet) {
		pod.Name = ""
	}
	admitted.unmutated = create(pod)
	return admitted
}

// scheduling returns the writes between a pod's creation and its having a node.
func (c *Chain) scheduling(d *draft) []*request {
	var requests []*request
	if len(d.Spec.EphemeralVolumes) > 0 {
		requests = append(requests, c.generated(createClaim, d.namespace, "ephemeral-volume-controller"))
	}
	if generatedClaims(d.Spec) > 0 {
		requests = append(requests, c.generated(claimDevices, d.namespace, "resource-claim-controller"))
	}
	if len(d.Spec.Gates) > 0 {
		requests = append(requests, c.onPod(updatePod, d.stored(), anyUser))
	}
	if d.Spec.NodeName == "" {
		binder := anyUser
		if d.Spec.SchedulerName == corev1.DefaultSchedulerName {
			binder = scheduler
		}
		requests = append(requests, c.plain(bindPod, d.namespace, d.name, nil, binder))
	}
	return requests
}

func (c *Chain) statusReport(pod Stored) *request { return c.onPod(reportPod, pod, aKubelet) }

// onPod is an update or the deletion of a pod that exists.
func (c *Chain) onPod(w *write, pod Stored, users []partial.Fields) *request {
	if !c.heard(scope{w, pod.Namespace}) {
		return nil
	}
	r := &request{scope: scope{w, pod.Namespace}, cluster: c.cluster, name: pod.Name, labels: pod.Labels, users: users}
	r.objects = func() (object, old any) {
		if old = c.storedPodObject(pod); w.Operation == admissionv1.Delete {
			return nil, old
		}
		return old, old
	}
	return r
}

// plain is a request of whose object only the name and the labels are known.
func (c *Chain) plain(w *write, namespace, name string, set map[string]string, users []partial.Fields) *request {
	if !c.heard(scope{w, namespace}) {
		return nil
	}
	r := &request{scope: scope{w, namespace}, cluster: c.cluster, name: name, labels: labels.Set(set), users: users}
	r.objects = func() (object, old any) {
		if object = objectOf(r, set); w.Operation == admissionv1.Create {
			return object, nil
		}
		return object, object
	}
	return r
}

// generated is the creation of a claim from a template, whose labels are not kept.
func (c *Chain) generated(w *write, namespace, account string) *request {
	r := c.plain(w, namespace, "", nil, controller(account))
	if r == nil {
		return nil
	}
	r.objects = func() (object, old any) {
		fields := objectOf(r, nil)
		fields["metadata"] = partial.Fields{"namespace": namespace}
		return fields, nil
	}
	return r
}

func objectOf(r *request, set map[string]string) partial.Fields {
	object := partial.Fields{"apiVersion": r.object.APIVersion, "kind": r.object.Kind, "metadata": metadata(r.namespace, r.name, set)}
	if r.write == evictPod || r.write == bindPod {
		object["spec"], object["status"] = nil, nil
	}
	return object
}
