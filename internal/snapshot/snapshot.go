// Package snapshot holds the Snapshot: a compact, immutable, indexed view of a cluster at one time.
package snapshot

import (
	"iter"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// Origin says how a snapshot was taken.
type Origin struct {
	// Now is the time at which the snapshot is judged.
	Now time.Time
	// Version is the API server's, or empty if it is not known.
	Version string
	// FromFiles marks objects that came from dumps or manifests, not from a cluster or a saved snapshot.
	FromFiles bool
	// NoManagedFields marks files that hold only manifests, or a dump in which no object has managedFields.
	NoManagedFields bool
	// Abridged marks a saved snapshot from a release that kept less of what admission needs.
	Abridged bool
}

// Snapshot is a cluster at one time. Every list is sorted by namespace and name. It is safe for concurrent use.
type Snapshot struct {
	Origin

	Nodes []*Node
	Pods  []*Pod
	// Workloads holds every kind of them, owned ones too. Most checks want Apps.
	Workloads []*Workload
	// Apps groups the pods and workloads by the object that a team edits.
	Apps       []*App
	APIUses    []*APIUse
	Unparsable []*Unparsable

	reads   map[string]Read
	objects map[string][]Object
	index   *index

	manifests map[Key]string
	revision  *revision
	// trace is nil unless the snapshot comes from Traced.
	trace *Trace
}

// index holds what is derived from the lists, each part built on first use.
type index struct {
	nodes                     func() *NodeIndex
	podsOnNode, daemonsOnNode func() map[string][]*Pod
	podsByLabel               func() *PodIndex
}

// Builder collects entries into a Snapshot. The order in which they come does not matter.
type Builder struct {
	snapshot *Snapshot
}

// NewBuilder starts a snapshot in which no kind has been read.
func NewBuilder() *Builder {
	return &Builder{&Snapshot{reads: map[string]Read{}, objects: map[string][]Object{}}}
}

// ExpectLike sets room aside for about as many pods and workloads as a snapshot has, which spares copying them.
func (b *Builder) ExpectLike(other *Snapshot) {
	s := b.snapshot
	s.Pods, s.Workloads = slices.Grow(s.Pods, len(other.Pods)*65/64), slices.Grow(s.Workloads, len(other.Workloads)*65/64)
}

// SetRead records how reading a kind went.
func (b *Builder) SetRead(kind Kind, read Read) { b.snapshot.reads[kind.String()] = read }

// Add adds what is kept of one object. Each object must be added once.
func (b *Builder) Add(kind Kind, entry Entry) {
	s := b.snapshot
	b.addManifest(entry)
	if entry.APIUse != nil {
		s.APIUses = append(s.APIUses, entry.APIUse)
	}
	switch object := entry.Object.(type) {
	case nil:
	case *Pod:
		s.Pods = append(s.Pods, object)
	case *Workload:
		s.Workloads = append(s.Workloads, object)
	case *Node:
		s.Nodes = append(s.Nodes, object)
	case *Unparsable:
		s.Unparsable = append(s.Unparsable, object)
	default:
		s.objects[kind.String()] = append(s.objects[kind.String()], object)
	}
}

// Build sorts and indexes the entries. The builder must not be used afterwards.
func (b *Builder) Build(origin Origin) *Snapshot { return b.BuildAfter(nil, origin) }

// BuildAfter is Build, but shares the apps and indexes of an earlier snapshot that has the very same nodes, pods and
// workloads. That one may be nil.
func (b *Builder) BuildAfter(previous *Snapshot, origin Origin) *Snapshot {
	s := b.snapshot
	s.Origin = origin
	sortObjects(s.Nodes)
	if previous == nil || !slices.Equal(s.Pods, previous.Pods) {
		sortObjects(s.Pods)
	}
	sortObjects(s.Workloads)
	sortObjects(s.APIUses)
	sortObjects(s.Unparsable)
	for _, objects := range s.objects {
		sortObjects(objects)
	}
	if previous != nil && slices.Equal(s.Nodes, previous.Nodes) && slices.Equal(s.Pods, previous.Pods) && slices.Equal(s.Workloads, previous.Workloads) {
		s.Nodes, s.Pods, s.Workloads, s.Apps, s.index = previous.Nodes, previous.Pods, previous.Workloads, previous.Apps, previous.index
		if s.revision = previous.revision; !slices.Equal(s.APIUses, previous.APIUses) || !slices.Equal(s.Unparsable, previous.Unparsable) {
			s.revision = &revision{}
		}
		return s
	}
	s.Apps, s.index, s.revision = groupApps(s.Workloads, s.Pods), newIndex(s.Nodes, s.Pods), &revision{}
	return s
}

func newIndex(nodes []*Node, pods []*Pod) *index {
	return &index{
		nodes:      sync.OnceValue(func() *NodeIndex { return NewNodeIndex(nodes) }),
		podsOnNode: sync.OnceValue(func() map[string][]*Pod { return groupByNode(pods, func(*Pod) bool { return true }) }),
		daemonsOnNode: sync.OnceValue(func() map[string][]*Pod {
			return groupByNode(pods, func(pod *Pod) bool { return pod.Mirror || pod.OfDaemonSet() })
		}),
		podsByLabel: sync.OnceValue(func() *PodIndex { return newPodIndex(pods) }),
	}
}

// sortObjects makes use of a start that is in order, which is mostly all of the list but a few edits.
func sortObjects[T Object](objects []T) {
	inOrder := min(1, len(objects))
	for inOrder < len(objects) && compareObjects(objects[inOrder-1], objects[inOrder]) <= 0 {
		inOrder++
	}
	rest := slices.Clone(objects[inOrder:])
	slices.SortFunc(rest, compareObjects[T])
	for i, object := range slices.Backward(rest) {
		at, _ := slices.BinarySearchFunc(objects[:inOrder], object, compareObjects[T])
		copy(objects[at+i+1:], objects[at:inOrder])
		objects[at+i], inOrder = object, at
	}
}

// With returns a copy that also holds a kind from outside the cluster, such as a cloud's node groups.
func (s *Snapshot) With(kind Kind, read Read, objects ...Object) *Snapshot {
	extended := *s
	extended.reads, extended.objects = maps.Clone(s.reads), maps.Clone(s.objects)
	extended.reads[kind.String()], extended.objects[kind.String()] = read, slices.Clone(objects)
	sortObjects(extended.objects[kind.String()])
	return &extended
}

// Doubting returns a copy in which those of the kinds that were Complete have another outcome. Their objects stay.
func (s *Snapshot) Doubting(read Read, kinds ...Kind) *Snapshot {
	doubted := *s
	doubted.reads = maps.Clone(s.reads)
	for _, kind := range kinds {
		if s.Read(kind).State == Complete {
			doubted.reads[kind.String()] = read
		}
	}
	return &doubted
}

// All yields every object but the API uses, in no fixed order.
func (s *Snapshot) All() iter.Seq[Object] {
	return func(yield func(Object) bool) {
		for _, objects := range s.allObjects() {
			if !yieldEach(objects, yield) {
				return
			}
		}
		_ = yieldEach(s.Workloads, yield) && yieldEach(s.Pods, yield) && yieldEach(s.Nodes, yield) && yieldEach(s.Unparsable, yield)
	}
}

func yieldEach[T Object](objects []T, yield func(Object) bool) bool {
	return !slices.ContainsFunc(objects, func(object T) bool { return !yield(object) })
}

// At returns a copy that is judged at another time.
func (s *Snapshot) At(now time.Time) *Snapshot {
	later := *s
	later.Now = now
	return &later
}

// Read says how reading a kind went.
func (s *Snapshot) Read(kind Kind) Read {
	if read, found := s.reads[kind.String()]; found {
		return read
	}
	return Read{State: Failed, Cause: "it was not read"}
}

// Has reports whether all of the kinds were read, so that what is not in the snapshot does not exist.
func (s *Snapshot) Has(kinds ...Kind) bool {
	return !slices.ContainsFunc(kinds, func(kind Kind) bool { return !s.Read(kind).OK() })
}

func find[T Object](sorted []T, namespace, name string) (object T) {
	i, found := slices.BinarySearchFunc(sorted, name, func(o T, name string) int { return compareName(o.Identity(), namespace, name) })
	if found {
		return sorted[i]
	}
	return object
}

// Node returns a node by name, or nil.
func (s *Snapshot) Node(name string) *Node { return find(s.Nodes, "", name) }

// NodeIndex returns the index over Nodes.
func (s *Snapshot) NodeIndex() *NodeIndex { return s.index.nodes() }

// PodIndex returns the index over the labels of Pods.
func (s *Snapshot) PodIndex() *PodIndex { return s.index.podsByLabel() }

// PodsOn returns the pods that are bound to a node.
func (s *Snapshot) PodsOn(node string) []*Pod { return s.index.podsOnNode()[node] }

// DaemonsOn is PodsOn for the static pods and those of DaemonSets alone, which are quicker to index.
func (s *Snapshot) DaemonsOn(node string) []*Pod { return s.index.daemonsOnNode()[node] }

func groupByNode(pods []*Pod, wanted func(*Pod) bool) map[string][]*Pod {
	byNode := map[string][]*Pod{}
	for _, pod := range pods {
		if wanted(pod) {
			byNode[pod.Node] = append(byNode[pod.Node], pod)
		}
	}
	return byNode
}

// NamespaceLabels returns a namespace's labels, with the one that the API server always adds.
func (s *Snapshot) NamespaceLabels(name string) Labels {
	if namespace := Namespaces.Get(s, "", name); namespace != nil {
		return namespace.Labels
	}
	return NewLabels(map[string]string{"kubernetes.io/metadata.name": name})
}

// VolumeOf returns the volume that is bound to a claim, or nil.
func (s *Snapshot) VolumeOf(namespace, claim string) *PersistentVolume {
	if bound := PersistentVolumeClaims.Get(s, namespace, claim); bound != nil {
		return PersistentVolumes.Get(s, "", bound.Volume)
	}
	return nil
}

// UID returns the UID of the object that a finding names, or "". `kubectl describe` finds Events by it.
func (s *Snapshot) UID(ref Ref) types.UID {
	candidates := []Object{}
	if node := s.Node(ref.Name); node != nil {
		candidates = append(candidates, node)
	}
	if pod := find(s.Pods, ref.Namespace, ref.Name); pod != nil {
		candidates = append(candidates, pod)
	}
	if use := find(s.APIUses, ref.Namespace, ref.Name); use != nil {
		candidates = append(candidates, use)
	}
	if workload := s.Workload(ref.Namespace, &Owner{Type{ref.APIVersion, ref.Kind}, ref.Name}); workload != nil {
		candidates = append(candidates, workload)
	}
	for _, objects := range s.allObjects() {
		candidates = append(candidates, find(objects, ref.Namespace, ref.Name))
	}
	for _, candidate := range candidates {
		if candidate != nil && candidate.Identity().Ref() == ref {
			return candidate.Identity().UID
		}
	}
	return ""
}
