package model

import (
	"reflect"

	corev1 "k8s.io/api/core/v1"

	"upgradereadiness.dev/operator/internal/analysis/apparmor"
	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/admission"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// Template is what some pods of one controller have in common. The fields before Spec are all that a move of a pod
// reads. Some repeat App and Spec, since following a pointer costs a cache miss.
type Template struct {
	// lineage is that of a pod of this template whose replacement is of it too.
	lineage Lineage
	ID      TemplateID
	AppID   int32
	PerNode bool
	// NodeCritical marks per-node pods without which a new node does not become ready.
	NodeCritical bool
	// SkipsScheduler marks static pods, and those that name their node.
	SkipsScheduler bool
	Terminating    bool
	Serves         bool
	// LeadsRollout marks the pods that App.Rollout waits for.
	LeadsRollout bool
	// HasOtherRequests means some besides CPU and memory.
	HasOtherRequests, HasHostPorts              bool
	Priority, PreStopSeconds, ProbeDelaySeconds int32
	// admitted means that a controller makes pods of it.
	admitted bool
	// Placement is nil if no pod of the template is ever scheduled.
	Placement *Placement
	Size
	*Ties
	App *App

	Spec *snapshot.PodSpec
	// Controller is nil for pods that nothing replaces.
	Controller *Controller
	// Replicas are those that have it now, or will.
	Replicas            []ReplicaID
	Labels, annotations snapshot.Labels
	finalizers          snapshot.Names
}

// TemplateSet holds some of a model's templates.
type TemplateSet = snapshot.Set[TemplateID]

// NewTemplateSet returns an empty set.
func (m *Model) NewTemplateSet() TemplateSet { return snapshot.NewSet[TemplateID](len(m.Templates)) }

// Size is a pod's CPU and memory, in each of the ways of snapshot.PodSpec.
type Size struct {
	CPU, Memory                   int64
	ScoredCPU, ScoredMemory       int64
	ContainerCPU, ContainerMemory int64
}

// Ties is what a template's pods depend on besides room. Templates that have none share one.
type Ties struct {
	// The steps of a pod's life.
	Create, Bind, Start, Evict, Terminate *Step
	// StatefulSet holds the settings of its controller, if that is one.
	StatefulSet *snapshot.StatefulSet
	Backs       []*Service
	Charges     []admission.Charge
	// NodeName is the node that the workload's own template names.
	NodeName string
	// LacksProfile holds the real nodes that lack the pods' AppArmor profile. It is nil if none does.
	LacksProfile snapshot.NodeSet
	// Drift is a clause that says how a new pod differs from the one that it replaces, or is empty.
	Drift string
	// Crashes is set if the pods that already run this revision show that it never becomes ready.
	Crashes *Cause
}

// Placement is the nodes that pods accept, whatever runs on them.
type Placement struct {
	ID                  int32
	Selected, Tolerated snapshot.NodeSet
	// ToleratesMark has an entry for each of Model.DrainTaints.
	ToleratesMark []bool
}

type templateKey struct {
	template    snapshot.Template
	controller  *Controller
	terminating bool
}

// Namespace is that of the pods.
func (t *Template) Namespace() string { return t.App.Source.Ref.Namespace }

// Stored returns a pod of the template as the API server holds it.
func (t *Template) Stored() snapshot.Template {
	return snapshot.Template{Labels: t.Labels, Annotations: t.annotations, Finalizers: t.finalizers, Spec: t.Spec}
}

func (t *Template) workload() *snapshot.Workload {
	if t.Controller == nil {
		return nil
	}
	return t.Controller.Workload
}

// finishedSpec stands for the spec of a pod that has ended, and so takes no room.
var finishedSpec = &snapshot.PodSpec{NodeRules: &snapshot.NodeRules{}, References: &snapshot.References{}}

func (a *appBuilder) templateOfPod(pod *snapshot.Pod, controller *Controller) *Template {
	key := templateKey{pod.Template, controller, pod.Terminating}
	if pod.Finished() {
		key.template.Spec = finishedSpec
	}
	t, isNew := a.template(key)
	if isNew {
		a.b.setStored(t, admission.StoredOf(pod))
		t.Charges, t.SkipsScheduler = a.b.chain.ChargesOf(pod), pod.Mirror
	}
	return t
}

func (a *appBuilder) templateOfNew(admitted *admission.Pod, controller *Controller) *Template {
	if admitted == nil {
		return nil
	}
	b := a.b
	t, isNew := a.template(templateKey{template: admitted.Template, controller: controller})
	if isNew {
		b.setStored(t, admitted.Stored)
		t.Charges = admitted.Charges
	}
	if !t.admitted {
		if t.admitted, t.Drift = true, admitted.Drift; len(admitted.Claims) > 0 {
			b.claims[t] = admitted.Claims
		}
		t.Create, t.Bind, t.Start = b.stepOf(admitted.Create), b.stepOf(admitted.Bind), b.stepOf(admitted.Start)
		if workload := controller.Workload; workload != nil && workload.Spec != nil && workload.Spec.NodeName != "" {
			t.SkipsScheduler, t.NodeName = true, workload.Spec.NodeName
		}
		b.makeSchedulable(t)
		for _, gap := range admitted.Unmodelled {
			b.m.Unmodelled = append(b.m.Unmodelled, Unmodelled{Object: a.app.Source.Ref, What: gap.What, Suspect: gap.Suspect})
		}
	}
	return t
}

func (a *appBuilder) template(key templateKey) (t *Template, isNew bool) {
	b := a.b
	if key == a.lastKey {
		return a.lastTemplate, false
	}
	if t = b.templates[key]; t == nil {
		source := key.template
		t, isNew = b.templateSlab.next(), true
		*t = Template{
			lineage: Lineage{Current: t, Next: t}, ID: TemplateID(len(b.m.Templates)), App: a.app, Controller: key.controller,
			Labels: source.Labels, annotations: source.Annotations, finalizers: source.Finalizers, Spec: source.Spec,
			PerNode: a.perNode, Terminating: key.terminating, Ties: &Ties{LacksProfile: apparmor.Evidence.Of(b.in).Refusing(source)},
			// If none of its pods is ready, the nodes evidently work without it.
			NodeCritical: a.perNode && source.Spec.PriorityClass == nodeCritical && a.app.Source.HealthyPods() > 0,
		}
		if workload := t.workload(); workload != nil {
			if t.StatefulSet = workload.StatefulSet; t.StatefulSet == nil && len(a.app.Templates) == 0 {
				t.Replicas = make([]ReplicaID, 0, a.expected(workload))
			}
		}
		b.templates[key], b.m.Templates, a.app.Templates = t, append(b.m.Templates, t), append(a.app.Templates, t)
	}
	a.lastKey, a.lastTemplate = key, t
	return t, isNew
}

// packTemplates is the last step of a build, as no Ties may change after it.
func (b *builder) packTemplates() {
	none := &Ties{}
	for _, t := range b.m.Templates {
		spec, rollout := t.Spec, t.App.Rollout
		t.AppID, t.Serves, t.LeadsRollout = t.App.ID, t.App.Serves, rollout != nil && t.Controller == rollout.Newest
		t.Size = Size{spec.Requests.CPU, spec.Requests.Memory, spec.ScoredCPU, spec.ScoredMemory, spec.ContainerCPU, spec.ContainerMemory}
		t.HasOtherRequests, t.HasHostPorts = len(spec.Requests.Other) > 0, len(spec.HostPorts) > 0
		t.Priority, t.PreStopSeconds, t.ProbeDelaySeconds = spec.Priority, spec.PreStopSeconds, spec.ProbeDelaySeconds
		if reflect.ValueOf(t.Ties).Elem().IsZero() {
			t.Ties = none
		}
	}
}

const nodeCritical = "system-node-critical"

func (b *builder) setStored(t *Template, stored admission.Stored) {
	t.Evict, t.Terminate = b.stepOf(b.chain.Eviction(stored)), b.stepOf(b.chain.Termination(stored))
}

// unconstrained are the rules of a pod whose node is given.
var unconstrained = &snapshot.NodeRules{Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}}}

func (b *builder) makeSchedulable(t *Template) {
	rules := t.Spec.NodeRules
	if t.SkipsScheduler || t.PerNode && (t.workload() != nil || rules.Tolerates(nodepool.CordonTaint)) {
		rules = unconstrained
	} else if t.PerNode {
		rules = onlyCordons
	}
	if b.placements[rules] == nil {
		placement := &Placement{ID: int32(len(b.m.Placements)), Selected: b.m.NodeIndex.Selected(rules), Tolerated: b.m.NodeIndex.Tolerated(rules)}
		if rules == onlyCordons {
			placement.Tolerated = placement.Selected
		}
		for _, taint := range b.m.DrainTaints {
			placement.ToleratesMark = append(placement.ToleratesMark, taint.Effect == corev1.TaintEffectPreferNoSchedule || rules.Tolerates(taint))
		}
		b.placements[rules], b.m.Placements = placement, append(b.m.Placements, placement)
	}
	t.Placement = b.placements[rules]
}

// onlyCordons are the rules of a custom controller's per-node pod, which only a drainer's mark keeps off its node.
var onlyCordons = &snapshot.NodeRules{}
