package catalog

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"upgradereadiness.dev/operator/internal/snapshot"
)

// scoringDefaults is what the scheduler's scoring assumes for a container with no request.
var scoringDefaults = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("100m"), corev1.ResourceMemory: resource.MustParse("200Mi")}

// withDefaultRequests is snapshot.DefaultRequests, but leaves the containers of its argument alone.
func withDefaultRequests(spec corev1.PodSpec) corev1.PodSpec {
	for _, container := range snapshot.ContainersOf(&spec) {
		for name := range container.Resources.Limits {
			if _, requested := container.Resources.Requests[name]; !requested {
				defaulted := spec.DeepCopy()
				snapshot.DefaultRequests(defaulted)
				return *defaulted
			}
		}
	}
	return spec
}

// setRequests takes a spec whose requests have been defaulted.
func setRequests(compact *snapshot.PodSpec, spec *corev1.PodSpec) {
	if len(spec.Containers) == 1 && len(spec.InitContainers) == 0 && spec.Overhead == nil && spec.Resources == nil {
		// The commonest pod needs no sums, for which the library makes several maps.
		requests := spec.Containers[0].Resources.Requests
		scored := func(name corev1.ResourceName) *resource.Quantity {
			if amount, requested := requests[name]; requested {
				return &amount
			}
			return new(scoringDefaults[name])
		}
		compact.Requests, compact.ScoredCPU, compact.ScoredMemory = resources(requests), scored(corev1.ResourceCPU).MilliValue(), scored(corev1.ResourceMemory).Value()
		compact.ContainerCPU, compact.ContainerMemory = compact.ScoredCPU, compact.ScoredMemory
		return
	}
	pod := &corev1.Pod{Spec: *spec}
	compact.Requests = resources(resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}))
	scored := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{NonMissingContainerRequests: scoringDefaults})
	compact.ScoredCPU, compact.ScoredMemory = scored.Cpu().MilliValue(), scored.Memory().Value()
	if pod.Spec.Resources != nil {
		scored = resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{NonMissingContainerRequests: scoringDefaults, SkipPodLevelResources: true})
	}
	compact.ContainerCPU, compact.ContainerMemory = scored.Cpu().MilliValue(), scored.Memory().Value()
}

func resources(list corev1.ResourceList) snapshot.Resources {
	amounts := snapshot.Resources{CPU: list.Cpu().MilliValue(), Memory: list.Memory().Value()}
	for name, quantity := range list {
		if name != corev1.ResourceCPU && name != corev1.ResourceMemory && name != corev1.ResourcePods && !quantity.IsZero() {
			amounts.Other = append(amounts.Other, snapshot.Amount{Name: name, Value: quantity.Value()})
		}
	}
	slices.SortFunc(amounts.Other, func(a, b snapshot.Amount) int { return strings.Compare(string(a.Name), string(b.Name)) })
	return amounts
}
