package model

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/admission"
	"upgradereadiness.dev/operator/internal/analysis/schedulers"
	"upgradereadiness.dev/operator/internal/analysis/webhooks"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// Service is something that a roll needs and that runs in pods, which the roll can take away: a fail-closed webhook,
// a scheduler or a CSI driver's controller. It is down while none of those pods is ready.
type Service struct {
	ID       int32
	Backends []*Template
	// Down is what a pod that waits for it is told.
	Down *Cause
}

// Step is what it takes for one step of a roll to succeed, such as the creation of a pod. Nil always succeeds.
type Step struct {
	// Refusal holds whatever the roll does.
	Refusal *Cause
	// Services must all be up.
	Services []*Service
}

// and returns a step that takes what both do. It changes neither.
func (s *Step) and(other *Step) *Step {
	if s == nil || other == nil {
		return cmp.Or(s, other)
	}
	return &Step{Refusal: cmp.Or(s.Refusal, other.Refusal), Services: slices.Concat(s.Services, other.Services)}
}

func (b *builder) newService(down *Cause) *Service {
	service := &Service{ID: int32(len(b.m.Services)), Down: down}
	b.m.Services = append(b.m.Services, service)
	return service
}

func (s *Service) addBackends(templates []*Template) {
	s.Backends = append(s.Backends, templates...)
	for _, t := range templates {
		t.Backs = append(t.Backs, s)
	}
}

// serviceOfApps returns the step that needs a ready pod of one of some apps.
func (b *builder) serviceOfApps(down *Cause, apps []*snapshot.App) *Step {
	service := b.newService(down)
	for _, source := range apps {
		service.addBackends(b.m.Apps[slices.Index(b.in.Snapshot.Apps, source)].Templates)
	}
	return &Step{Services: []*Service{service}}
}

func (b *builder) addWebhooks() {
	for _, webhook := range b.chain.Webhooks() {
		b.m.webhooks = append(b.m.webhooks, b.newService(b.causeOf(webhook.Down)))
	}
}

func (b *builder) stepOf(passage admission.Passage) *Step {
	if passage.Refusal == nil && len(passage.Webhooks) == 0 {
		return nil
	}
	step := &Step{Refusal: b.causeOf(passage.Refusal)}
	if step.Refusal != nil {
		step.Refusal.Lasting = true
	}
	for _, webhook := range passage.Webhooks {
		step.Services = append(step.Services, b.m.webhooks[webhook.ID])
	}
	return step
}

// addBackends says which templates serve each webhook and each scheduler.
func (b *builder) addBackends() {
	for _, webhook := range b.chain.Webhooks() {
		selector := labels.SelectorFromValidatedSet(webhook.Service.Selector.Map())
		for _, app := range b.m.appsIn(webhook.Service.Namespace) {
			b.m.webhooks[webhook.ID].addBackends(slices.DeleteFunc(slices.Clone(app.Templates), func(t *Template) bool { return !selector.Matches(t.Labels) }))
		}
	}
	for _, webhook := range b.m.webhooks {
		webhook.Down.Lasting = !slices.ContainsFunc(webhook.Backends, func(t *Template) bool { return len(t.Replicas) > 0 })
	}
	steps := map[string]*Step{}
	for _, t := range b.m.Templates {
		if t.Placement == nil || t.SkipsScheduler {
			continue
		}
		name := t.Spec.SchedulerName
		server := b.servers.For(name)
		step, known := steps[name]
		if !known {
			step = b.schedulerStep(name, server)
			steps[name], b.m.servers[name] = step, server
		}
		t.Bind = step.and(t.Bind)
		if !server.Stock && !server.Down && !t.PerNode {
			b.notModelled(t.App, "the rules of its scheduler "+name)
		}
	}
}

// appsIn returns the apps of a namespace. Apps are sorted by namespace.
func (m *Model) appsIn(namespace string) []*App {
	from, _ := slices.BinarySearchFunc(m.Apps, namespace, func(app *App, namespace string) int { return cmp.Compare(app.Source.Ref.Namespace, namespace) })
	to := from
	for to < len(m.Apps) && m.Apps[to].Source.Ref.Namespace == namespace {
		to++
	}
	return m.Apps[from:to]
}

func (b *builder) schedulerStep(name string, server schedulers.Server) *Step {
	cause := &Cause{Kind: SchedulerDown, Detail: "nothing serves its scheduler " + name}
	if len(server.Apps) > 0 {
		cause.Object = server.Apps[len(server.Apps)-1].Ref
	}
	switch {
	case server.Down:
		cause.Lasting = true
		return &Step{Refusal: cause}
	case len(server.Apps) == 0:
		return nil
	}
	cause.Detail = "the roll has taken away the last ready pod of its scheduler " + name
	return b.serviceOfApps(cause, server.Apps)
}

// addUnexplainedRefusals handles a workload that fails to create pods for no reason that the model has. Whatever
// refuses those will refuse replacements too.
func (b *builder) addUnexplainedRefusals() {
	for _, t := range b.m.Templates {
		workload := t.workload()
		if !webhooks.Refused(b.in.Snapshot, workload) || t.Placement == nil || !b.m.Quota.Fits(t.Charges) {
			continue
		}
		if t.Create == nil || t.Create.Refusal == nil && !slices.ContainsFunc(t.Create.Services, b.downNow) {
			t.Create = t.Create.and(&Step{Refusal: CauseOf(admission.Unexplained(workload))})
		}
	}
}

func (b *builder) downNow(service *Service) bool {
	return !slices.ContainsFunc(service.Backends, func(t *Template) bool {
		return slices.ContainsFunc(t.Replicas, func(id ReplicaID) bool { return b.m.Replicas[id].Phase == Ready })
	})
}
