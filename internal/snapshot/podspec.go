package snapshot

import (
	corev1 "k8s.io/api/core/v1"
)

// Template is what pods of one revision have in common. It compares with ==, so it can key per-template work.
type Template struct {
	Labels Labels
	// Annotations holds only those that a check reads.
	Annotations Labels
	Finalizers  Names
	Spec        *PodSpec
}

// PodSpec is a reduced pod spec, with the API server's defaults applied. Equal specs share one pointer.
// Its fields are what is needed of every pod; Decode gives the rest.
type PodSpec struct {
	// Requests is the pod's size as the scheduler counts it.
	Requests Resources
	// ScoredCPU and ScoredMemory add the defaults that scoring assumes for containers with no request.
	ScoredCPU, ScoredMemory int64
	// ContainerCPU and ContainerMemory are the same without pod-level requests, which the LeastAllocated score
	// overlooks in the pod that is being placed.
	ContainerCPU, ContainerMemory int64

	Priority      int32
	NeverPreempts bool
	Traits        Traits
	GraceSeconds  int32
	// PreStopSeconds is how long a preStop hook sleeps, which the grace period cuts short.
	PreStopSeconds int32
	// ProbeDelaySeconds is the longest initial delay before a container can be ready.
	ProbeDelaySeconds int32
	// NodeRules is never nil.
	NodeRules *NodeRules
	// PodRules is nil for a pod that does not care where other pods are.
	PodRules *PodRules
	// References is never nil.
	*References
	Containers []Container

	// Authored is the same for a template and for a pod of it that has nothing but the API server's defaults on top.
	Authored Digest
	// Encoded is the trimmed spec as protobuf, a fraction of the size of the struct.
	Encoded string
}

// References is what a pod spec names outside itself. Many name only the defaults, and share these.
type References struct {
	HostPorts     []HostPort
	SchedulerName string
	PriorityClass string
	// ServiceAccount is never empty.
	ServiceAccount string
	// NodeName is set only in a workload's template that pins its pods.
	NodeName string
	// ConfigMaps names those without which the pod cannot start.
	ConfigMaps       []string
	Gates            []string
	ResourceClaims   []corev1.PodResourceClaim
	EphemeralVolumes []ClaimTemplate
}

// Digest stands for the content of a spec.
type Digest [16]byte

// DefaultServiceAccount is the account of a pod that names none.
const DefaultServiceAccount = "default"

// Decode returns a new copy of the trimmed spec. That has no claims among its volumes, and command lines only of
// components. Of the environment it has the names of required ConfigMaps and the Strimzi Drain Cleaner's settings.
// It costs microseconds, so test Traits first.
func (s *PodSpec) Decode() *corev1.PodSpec {
	var spec corev1.PodSpec
	if err := spec.Unmarshal([]byte(s.Encoded)); err != nil {
		panic("a pod spec does not survive its own encoding: " + err.Error())
	}
	return &spec
}

// Traits marks the rare things that a spec has, so that most specs need not be decoded.
type Traits uint16

// The traits of a pod spec.
const (
	// HasAppArmorField is appArmorProfile at any level.
	HasAppArmorField Traits = 1 << iota
	// HasPluginVolume is an inline volume for which VolumeField is not empty.
	HasPluginVolume
	HasHostPath
	// HasFlags is a container whose command line was kept: see Flags.
	HasFlags
	HasResourceClaims
	HasSchedulingGates
	HasReadinessGates
	// HasRuntimeClass is a runtimeClassName or an overhead.
	HasRuntimeClass
	InSchedulingGroup
	// StatesPriority is a priority or a preemptionPolicy, which admission writes into every pod.
	StatesPriority
	RunsOnWindows
	// HasCSIVolume is an inline csi volume.
	HasCSIVolume
)

// Has reports whether the spec has any of the traits.
func (s *PodSpec) Has(traits Traits) bool { return s.Traits&traits != 0 }

// Container is the name and image of a container of any kind.
type Container struct {
	Name  string
	Image string
	Role  ContainerRole
}

// ContainerRole says in which list of the pod spec a container stands.
type ContainerRole uint8

// The roles of containers.
const (
	RegularContainer ContainerRole = iota
	InitContainer
	EphemeralContainer
)

// HostPort is a port that a pod takes on its node. An empty IP stands for all addresses.
type HostPort struct {
	IP       string
	Protocol corev1.Protocol
	Port     int32
}

// Conflicts reports whether two ports cannot be taken on one node.
func (p HostPort) Conflicts(other HostPort) bool {
	return p.Port == other.Port && p.Protocol == other.Protocol && (p.IP == other.IP || p.IP == "" || other.IP == "")
}

// NodeRules says which nodes a pod accepts. Equal rules share one pointer.
type NodeRules struct {
	NodeSelector map[string]string
	Affinity     *corev1.NodeAffinity
	Tolerations  []corev1.Toleration
}

// PodRules says where a pod may run, given where other pods do.
type PodRules struct {
	Affinity     *corev1.PodAffinity
	AntiAffinity *corev1.PodAntiAffinity
	Spread       []corev1.TopologySpreadConstraint
}

// Resources is an amount of each resource: CPU in thousandths, the rest in their own units.
type Resources struct {
	CPU    int64
	Memory int64
	// Other holds ephemeral storage, huge pages and extended resources, in name order.
	Other []Amount
}

// Amount is an amount of one resource.
type Amount struct {
	Name  corev1.ResourceName
	Value int64
}

// ContainersOf returns a spec's init containers and its containers.
func ContainersOf(spec *corev1.PodSpec) []*corev1.Container {
	all := make([]*corev1.Container, 0, len(spec.InitContainers)+len(spec.Containers))
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			all = append(all, &containers[i])
		}
	}
	return all
}

// DefaultRequests fills in each missing request from its limit, as the API server does for a pod but not for a template.
func DefaultRequests(spec *corev1.PodSpec) {
	for _, container := range ContainersOf(spec) {
		resources := &container.Resources
		for name, limit := range resources.Limits {
			if _, set := resources.Requests[name]; set {
				continue
			}
			if resources.Requests == nil {
				resources.Requests = corev1.ResourceList{}
			}
			resources.Requests[name] = limit
		}
	}
}

// IsDefaultToleration reports whether a toleration is of the sort that the DefaultTolerationSeconds plugin adds.
func IsDefaultToleration(t corev1.Toleration) bool {
	return (t.Key == corev1.TaintNodeNotReady || t.Key == corev1.TaintNodeUnreachable) &&
		t.Operator == corev1.TolerationOpExists && t.Effect == corev1.TaintEffectNoExecute && t.TolerationSeconds != nil
}
