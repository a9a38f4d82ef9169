package admission

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"

	"upgradereadiness.dev/operator/internal/snapshot"
)

// resourceQuota knows what a pod takes of its namespace's quotas. How much of those is left is in a Usage.
type resourceQuota struct {
	cluster     *snapshot.Snapshot
	limits      []*limit
	byNamespace map[string][]*limit
	// defaultClass is the StorageClass of a claim that names none.
	defaultClass string
	known        map[chargeKey][]Charge
}

// limit is one entry of a ResourceQuota.
type limit struct {
	index    int
	quota    *snapshot.ResourceQuota
	resource corev1.ResourceName
	hard     int64
}

// stage says which quotas count a pod.
type stage uint8

const (
	running stage = iota
	// ended is a pod that has finished or outstayed its grace period. It counts as an object, and keeps its claims.
	ended
)

type chargeKey struct {
	namespace string
	spec      *snapshot.PodSpec
	stage     stage
}

func newResourceQuota(cluster *snapshot.Snapshot) *resourceQuota {
	p := &resourceQuota{cluster: cluster, defaultClass: cluster.DefaultStorageClass(), byNamespace: map[string][]*limit{}, known: map[chargeKey][]Charge{}}
	for _, quota := range snapshot.ResourceQuotas.List(cluster) {
		for _, name := range slices.Sorted(maps.Keys(quota.Hard)) {
			l := &limit{index: len(p.limits), quota: quota, resource: name, hard: amountOf(name, quota.Hard[name])}
			p.limits, p.byNamespace[quota.Namespace] = append(p.limits, l), append(p.byNamespace[quota.Namespace], l)
		}
	}
	return p
}

func (*resourceQuota) name() string { return "ResourceQuota" }

func isCPU(name corev1.ResourceName) bool {
	return name == corev1.ResourceCPU || name == corev1.ResourceRequestsCPU || name == corev1.ResourceLimitsCPU
}

// amountOf gives CPU in thousandths and all else in whole units, and stays well clear of an overflow.
func amountOf(name corev1.ResourceName, quantity resource.Quantity) int64 {
	const most = math.MaxInt64 >> 8
	scale := resource.Scale(0)
	if isCPU(name) {
		scale = resource.Milli
	}
	if quantity.Cmp(*resource.NewScaledQuantity(most, scale)) > 0 {
		return most
	}
	return quantity.ScaledValue(scale)
}

// quantity is the reverse of amountOf, in the format in which the quota states the limit.
func (l *limit) quantity(amount int64) *resource.Quantity {
	format := l.quota.Hard[l.resource].Format
	if isCPU(l.resource) {
		return resource.NewMilliQuantity(amount, format)
	}
	return resource.NewQuantity(amount, format)
}

// validate refuses a container that leaves unstated the CPU or the memory that a quota limits.
func (p *resourceQuota) validate(pod *draft) *Refusal {
	for _, l := range p.byNamespace[pod.namespace] {
		name, isLimit := l.limited()
		if spec := pod.read(); name != corev1.ResourceCPU && name != corev1.ResourceMemory || spec.Resources != nil || !l.covers(spec) {
			continue
		}
		for _, container := range snapshot.ContainersOf(pod.read()) {
			list := container.Resources.Requests
			if isLimit {
				list = container.Resources.Limits
			}
			if _, stated := list[name]; !stated {
				return refusal(QuotaExceeded, l.quota.Ref(),
					fmt.Sprintf("ResourceQuota %s limits %s, which container %s does not state", l.quota.Name, l.resource, container.Name),
					"State it in the pod template, or give the namespace a LimitRange with a default.")
			}
		}
	}
	return nil
}

// limited returns the resource of a limit, and whether it counts containers' limits and not their requests.
func (l *limit) limited() (name corev1.ResourceName, isLimit bool) {
	plain, isLimit := strings.CutPrefix(string(l.resource), "limits.")
	return corev1.ResourceName(strings.TrimPrefix(plain, corev1.DefaultResourceRequestsPrefix)), isLimit
}

func (p *resourceQuota) charges(namespace string, compact *snapshot.PodSpec, at stage) []Charge {
	limits, key := p.byNamespace[namespace], chargeKey{namespace, compact, at}
	if charges, found := p.known[key]; found || len(limits) == 0 {
		return charges
	}
	spec := compact.Decode()
	snapshot.DefaultRequests(spec)
	usage := p.usageOf(spec, compact, at)
	var charges []Charge
	for _, l := range limits {
		if amount := usage[l.resource]; amount > 0 && l.covers(spec) {
			charges = append(charges, Charge{l, amount})
		}
	}
	p.known[key] = charges
	return charges
}

// usageOf returns what a pod and the claims that go with it take, under every name that a quota can have for it.
func (p *resourceQuota) usageOf(spec *corev1.PodSpec, compact *snapshot.PodSpec, at stage) map[corev1.ResourceName]int64 {
	usage := map[corev1.ResourceName]int64{"count/pods": 1}
	for _, claim := range compact.EphemeralVolumes {
		class := p.defaultClass
		if claim.StorageClass != nil {
			class = *claim.StorageClass
		}
		usage["count/persistentvolumeclaims"]++
		for _, prefix := range []corev1.ResourceName{"", corev1.ResourceName(class) + ".storageclass.storage.k8s.io/"} {
			usage[prefix+corev1.ResourcePersistentVolumeClaims]++
			usage[prefix+corev1.ResourceRequestsStorage] += claim.Bytes
		}
	}
	if at == ended {
		return usage
	}
	usage[corev1.ResourcePods], usage["count/resourceclaims.resource.k8s.io"] = 1, int64(generatedClaims(compact))
	pod := &corev1.Pod{Spec: *spec}
	for name, quantity := range resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}) {
		if usage[corev1.DefaultResourceRequestsPrefix+name] = amountOf(name, quantity); !strings.Contains(string(name), "/") {
			usage[name] = amountOf(name, quantity)
		}
	}
	ceilings := resourcehelper.PodLimits(pod, resourcehelper.PodResourcesOptions{})
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, corev1.ResourceEphemeralStorage} {
		usage["limits."+name] = amountOf(name, ceilings[name])
	}
	return usage
}

// generatedClaims counts the ResourceClaims that are made for each pod from a template.
func generatedClaims(spec *snapshot.PodSpec) int {
	count := 0
	for _, claim := range spec.ResourceClaims {
		if claim.ResourceClaimTemplateName != nil {
			count++
		}
	}
	return count
}

// unmodelled names the quotas on devices, which count by what a pod's claim templates ask for.
func (p *resourceQuota) unmodelled(pod *draft) []Unmodelled {
	var list []Unmodelled
	for _, l := range p.byNamespace[pod.namespace] {
		if generatedClaims(pod.Spec) > 0 && strings.HasSuffix(string(l.resource), corev1.ResourceClaimsPerClass) {
			list = append(list, Unmodelled{
				Object: l.quota.Ref(), What: fmt.Sprintf("the limit of ResourceQuota %s on %s", l.quota.Name, l.resource),
				Suspect: amountOf(l.resource, l.quota.UsedByClaims[l.resource]) > l.hard,
			})
		}
	}
	return list
}

func (l *limit) covers(spec *corev1.PodSpec) bool {
	return !slices.ContainsFunc(l.quota.Scopes, func(scope corev1.ScopedResourceSelectorRequirement) bool { return !inScope(scope, spec) })
}

func inScope(scope corev1.ScopedResourceSelectorRequirement, spec *corev1.PodSpec) bool {
	switch scope.ScopeName {
	case corev1.ResourceQuotaScopeTerminating, corev1.ResourceQuotaScopeNotTerminating:
		return (spec.ActiveDeadlineSeconds != nil) == (scope.ScopeName == corev1.ResourceQuotaScopeTerminating)
	case corev1.ResourceQuotaScopeBestEffort, corev1.ResourceQuotaScopeNotBestEffort:
		return isBestEffort(spec) == (scope.ScopeName == corev1.ResourceQuotaScopeBestEffort)
	case corev1.ResourceQuotaScopePriorityClass:
		holds := spec.PriorityClassName != "" && (len(scope.Values) == 0 || slices.Contains(scope.Values, spec.PriorityClassName))
		return holds == (scope.Operator == corev1.ScopeSelectorOpIn || scope.Operator == corev1.ScopeSelectorOpExists)
	case corev1.ResourceQuotaScopeCrossNamespacePodAffinity:
		return slices.ContainsFunc(affinityTerms(spec), func(t *corev1.PodAffinityTerm) bool { return len(t.Namespaces) > 0 || t.NamespaceSelector != nil })
	default:
		return false
	}
}

func isBestEffort(spec *corev1.PodSpec) bool {
	asks := func(r *corev1.ResourceRequirements) bool {
		return !r.Requests.Cpu().IsZero() || !r.Requests.Memory().IsZero() || !r.Limits.Cpu().IsZero() || !r.Limits.Memory().IsZero()
	}
	return (spec.Resources == nil || !asks(spec.Resources)) &&
		!slices.ContainsFunc(snapshot.ContainersOf(spec), func(c *corev1.Container) bool { return asks(&c.Resources) })
}
