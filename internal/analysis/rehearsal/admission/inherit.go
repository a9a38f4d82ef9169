package admission

import (
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"upgradereadiness.dev/operator/internal/snapshot"
)

// inheritance is a running pod as evidence of what admission adds to a template. Webhooks cannot be called, so what
// they did to that pod is taken to be what they will do to the next.
type inheritance struct {
	pod *snapshot.Pod
	// origin is the template that the pod was made from. Its Spec is nil if that is not known.
	origin snapshot.Template
	// mutated means that a mutating webhook or policy applies to the next pod.
	mutated bool
}

// mayMutate reports whether a webhook or a policy may change the pod that a controller asks for.
func (c *Chain) mayMutate(d *draft) bool {
	if in := (scope{createPod, d.namespace}); !c.mutatingPolicies.hears(in) && !c.mutatingWebhooks.hears(in) {
		return !c.mutatingWebhooks.known
	}
	asked := c.creation(d)
	return c.mutatingPolicies.applies(asked) || c.mutatingWebhooks.applies(c.ctx, asked)
}

// inheritSpec carries over to a draft what admission added to the witness.
func (c *Chain) inheritSpec(d *draft, from inheritance) {
	next, pod := d.edit(), from.pod.Spec.Decode()
	if from.origin.Spec == nil {
		// Any other difference may be an edit of the template.
		if from.mutated {
			inheritSidecars(next, d.asked.Spec.Decode(), pod)
		}
		inheritTolerations(next, next, pod, false)
		return
	}
	origin := from.origin.Spec.Decode()
	snapshot.DefaultRequests(origin)
	// A sidecar stays unless its injector is known to be gone. Files with no mutating webhook may just lack that kind.
	injected := from.mutated || c.cluster.FromFiles && c.mutatingWebhooks.none()
	for _, container := range snapshot.ContainersOf(next) {
		if before, after := containerNamed(origin, container.Name), containerNamed(pod, container.Name); before != nil && after != nil {
			from.undoContainer(after, before, injected)
			carry(container, before, after, from.mutated)
		}
	}
	if injected {
		inheritSidecars(next, origin, pod)
	}
	// What a webhook added cannot be told from what an earlier version of the pod's RuntimeClass did.
	placedByWebhook := from.mutated && !c.runtimeClasses.changedSince(pod)
	inheritTolerations(next, origin, pod, placedByWebhook)
	if !placedByWebhook && (len(origin.SchedulingGates) > 0 || origin.RuntimeClassName != nil) {
		pod.NodeSelector, pod.Affinity = nil, nil
	}
	c.undoPod(pod, origin, from)
	carry(next, origin, pod, from.mutated)
}

// undoContainer takes from a running container what did not come from a webhook.
func (from inheritance) undoContainer(running, origin *corev1.Container, injected bool) {
	switch {
	case !from.mutated || from.pod.Resized:
		running.Resources, running.Image = origin.Resources, origin.Image
	case from.pod.LimitRangeDefaults:
		running.Resources.Requests = onlyKeysOf(running.Resources.Requests, origin.Resources.Requests)
		running.Resources.Limits = onlyKeysOf(running.Resources.Limits, origin.Resources.Limits)
	}
	if !injected {
		// Some distributions have a plugin of their own that fills in the security context.
		*running = corev1.Container{SecurityContext: running.SecurityContext}
	}
}

func onlyKeysOf(list, keys corev1.ResourceList) corev1.ResourceList {
	kept := corev1.ResourceList{}
	for name, amount := range list {
		if _, found := keys[name]; found {
			kept[name] = amount
		}
	}
	return kept
}

// undoPod clears the fields of a running pod that its replacement does not inherit: those that are handled elsewhere,
// those that admission computes again, and those that may have been edited since.
func (c *Chain) undoPod(running, origin *corev1.PodSpec, from inheritance) {
	running.InitContainers, running.Containers, running.EphemeralContainers, running.Volumes, running.Tolerations = nil, nil, nil, nil, nil
	running.Priority, running.PreemptionPolicy, running.Overhead, running.SchedulingGates = nil, nil, nil, nil
	if !from.mutated || from.pod.Resized {
		running.Resources, running.ActiveDeadlineSeconds = nil, nil
	}
	if !from.mutated || !c.priorities.mayBeFromWebhook(running.PriorityClassName) {
		running.PriorityClassName = ""
	}
	if running.Affinity != nil && from.pod.PinnedTo() != "" {
		running.Affinity.NodeAffinity = nil
	}
	// The API server writes the pod's own labels into these.
	if running.Affinity != nil && len(affinityTerms(origin)) > 0 {
		running.Affinity.PodAffinity, running.Affinity.PodAntiAffinity = nil, nil
	}
	if len(origin.TopologySpreadConstraints) > 0 {
		running.TopologySpreadConstraints = nil
	}
}

func containerNamed(spec *corev1.PodSpec, name string) *corev1.Container {
	for _, container := range snapshot.ContainersOf(spec) {
		if container.Name == name {
			return container
		}
	}
	return nil
}

// inheritSidecars adds the containers and the volumes that a pod has and its template has not. Init containers keep
// their place, on which the pod's size depends.
func inheritSidecars(next, origin, pod *corev1.PodSpec) {
	add := func(own, running []corev1.Container) []corev1.Container {
		for i, container := range running {
			if containerNamed(origin, container.Name) == nil && containerNamed(next, container.Name) == nil {
				own = slices.Insert(slices.Clone(own), min(i, len(own)), container)
			}
		}
		return own
	}
	next.InitContainers, next.Containers = add(next.InitContainers, pod.InitContainers), add(next.Containers, pod.Containers)
	for _, volume := range pod.Volumes {
		named := func(other corev1.Volume) bool { return other.Name == volume.Name }
		if !slices.ContainsFunc(origin.Volumes, named) && !slices.ContainsFunc(next.Volumes, named) {
			next.Volumes = append(next.Volumes, volume)
		}
	}
}

// inheritTolerations adds the tolerations from a webhook, and from the ExtendedResourceToleration plugin, which the
// clouds turn on. Where no webhook applies, any other toleration was added by hand and does not come back.
func inheritTolerations(next, origin, pod *corev1.PodSpec, mutated bool) {
	for _, toleration := range pod.Tolerations {
		forResource := slices.ContainsFunc(snapshot.ContainersOf(next), func(c *corev1.Container) bool {
			_, requested := c.Resources.Requests[corev1.ResourceName(toleration.Key)]
			return requested
		})
		if (mutated || forResource) && !hasToleration(origin.Tolerations, toleration) && !hasToleration(next.Tolerations, toleration) {
			next.Tolerations = append(next.Tolerations, toleration)
		}
	}
}

func hasToleration(list []corev1.Toleration, toleration corev1.Toleration) bool {
	return slices.ContainsFunc(list, func(other corev1.Toleration) bool { return other.MatchToleration(&toleration) })
}

// carry copies to next each field in which a running pod differs from its template, unless the template has changed
// there since. Without override it only fills in what the template leaves unset.
func carry[T any](next, origin, running *T, override bool) {
	carryValue(reflect.ValueOf(next).Elem(), reflect.ValueOf(origin).Elem(), reflect.ValueOf(running).Elem(), override)
}

func carryValue(next, origin, running reflect.Value, override bool) {
	switch kind := running.Kind(); {
	case running.IsZero(), reflect.DeepEqual(origin.Interface(), running.Interface()):
	case kind == reflect.Struct:
		for i := range running.NumField() {
			carryValue(next.Field(i), origin.Field(i), running.Field(i), override)
		}
	case kind == reflect.Pointer && running.Elem().Kind() == reflect.Struct:
		carryPointer(next, origin, running, override)
	case kind == reflect.Map:
		carryMap(next, origin, running, override)
	case (override || origin.IsZero()) && equality.Semantic.DeepEqual(next.Interface(), origin.Interface()):
		next.Set(running)
	}
}

func carryPointer(next, origin, running reflect.Value, override bool) {
	if origin.IsNil() {
		origin = reflect.New(running.Type().Elem())
	}
	merged := next
	if merged.IsNil() {
		merged = reflect.New(running.Type().Elem())
	}
	if carryValue(merged.Elem(), origin.Elem(), running.Elem(), override); !merged.Elem().IsZero() {
		next.Set(merged)
	}
}

func carryMap(next, origin, running reflect.Value, override bool) {
	for key, value := range running.Seq2() {
		before, now := origin.MapIndex(key), next.MapIndex(key)
		added := !before.IsValid() && !now.IsValid()
		if added || override && before.IsValid() && now.IsValid() && equality.Semantic.DeepEqual(before.Interface(), now.Interface()) {
			if next.IsNil() {
				next.Set(reflect.MakeMap(next.Type()))
			}
			next.SetMapIndex(key, value)
		}
	}
}
