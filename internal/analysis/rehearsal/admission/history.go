package admission

import (
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"upgradereadiness.dev/operator/internal/snapshot"
)

// revision is one version of an owner's template.
type revision struct {
	snapshot.Template
	claims         []string
	annotationKeys snapshot.AnnotationKeys
	// hash is the value of the controller-revision-hash label, or empty.
	hash string
}

func revisionOf(w *snapshot.Workload) revision {
	return revision{Template: w.Template, claims: w.Claims, annotationKeys: w.AnnotationKeys}
}

// history knows from which revision a pod was made, and from which the next will be. Its indexes are built on first use.
type history struct {
	cluster *snapshot.Snapshot
	// latest holds each DaemonSet's newest ControllerRevision.
	latest map[*snapshot.Workload]*snapshot.ControllerRevision
	apps   map[*snapshot.Workload]*snapshot.App
	newest map[*snapshot.App]map[*snapshot.PodSpec]snapshot.Instant

	// asked is the last pod whose controller was looked up. The replicas of a workload come one after another.
	asked      *snapshot.Pod
	controller *snapshot.Workload
}

// ControllerOf returns the workload that owns a pod, or nil.
func (c *Chain) ControllerOf(pod *snapshot.Pod) *snapshot.Workload {
	return c.history.controllerOf(pod)
}

func (h *history) controllerOf(pod *snapshot.Pod) *snapshot.Workload {
	if h.asked == nil || h.asked.Owner != pod.Owner || h.asked.Namespace != pod.Namespace {
		h.asked, h.controller = pod, h.cluster.Workload(pod.Namespace, pod.Owner)
	}
	return h.controller
}

// next returns the revision of a workload's next pod. Its Spec is nil if the snapshot does not hold it.
func (h *history) next(w *snapshot.Workload, ordinal int) revision {
	own := revisionOf(w)
	switch set := w.StatefulSet; {
	case set != nil && heldBack(set) && ordinal < int(set.FirstOrdinal)+int(set.Partition):
		return h.stored(w, set.CurrentRevision)
	case set != nil:
		own.hash = set.UpdateRevision
	case w.Kind == snapshot.KindDaemonSet:
		if latest := h.latestOf(w); latest != nil {
			own.hash = latest.Name[strings.LastIndex(latest.Name, "-")+1:]
		}
	}
	return own
}

// heldBack reports whether a partition keeps some pods of a StatefulSet on an earlier template.
func heldBack(set *snapshot.StatefulSet) bool {
	return set.Partition > 0 && set.CurrentRevision != set.UpdateRevision
}

func (h *history) stored(w *snapshot.Workload, hash string) revision {
	name := hash
	if w.Kind == snapshot.KindDaemonSet {
		name = w.Name + "-" + hash
	}
	if kept := snapshot.ControllerRevisions.Get(h.cluster, w.Namespace, name); kept != nil {
		return revision{kept.Template, kept.Claims, kept.AnnotationKeys, hash}
	}
	return revision{hash: hash}
}

func (h *history) latestOf(set *snapshot.Workload) *snapshot.ControllerRevision {
	if h.latest == nil {
		h.latest = map[*snapshot.Workload]*snapshot.ControllerRevision{}
		for _, kept := range snapshot.ControllerRevisions.List(h.cluster) {
			if owner := h.cluster.Workload(kept.Namespace, kept.Owner); h.latest[owner] == nil || kept.Number > h.latest[owner].Number {
				h.latest[owner] = kept
			}
		}
	}
	return h.latest[set]
}

// origin returns the template from which a pod was made. Its Spec is nil if that is not known.
func (h *history) origin(pod *snapshot.Pod) snapshot.Template {
	w := h.controllerOf(pod)
	switch {
	case w == nil || w.Spec == nil:
		return snapshot.Template{}
	case w.StatefulSet != nil || w.Kind == snapshot.KindDaemonSet:
		if h.ofTemplate(pod, w) {
			return w.Template
		}
		return h.stored(w, hashOf(pod)).Template
	case w.Owner == nil && w.Kind != snapshot.KindJob && pod.Spec.Authored != w.Spec.Authored:
		// People edit the template of a bare ReplicaSet, and its pods stay as they are.
		return snapshot.Template{}
	}
	return w.Template
}

// ofTemplate reports whether a pod of a StatefulSet or a DaemonSet is of the template as it is now.
func (h *history) ofTemplate(pod *snapshot.Pod, w *snapshot.Workload) bool {
	const pastAnyPartition = 1 << 32
	if hash, latest := hashOf(pod), h.next(w, pastAnyPartition).hash; hash != "" && latest != "" {
		return hash == latest
	}
	return sameImages(pod.Spec, w.Spec)
}

// sameImages stands in for a comparison of revisions where a dump has none.
func sameImages(pod, template *snapshot.PodSpec) bool {
	return !slices.ContainsFunc(template.Containers, func(c snapshot.Container) bool { return !slices.Contains(pod.Containers, c) })
}

func hashOf(pod *snapshot.Pod) string { return pod.Labels.Get(appsv1.ControllerRevisionHashLabelKey) }

// ordinalOf returns 0 for a pod that is not a StatefulSet's.
func ordinalOf(w *snapshot.Workload, pod *snapshot.Pod) int {
	if w.StatefulSet == nil {
		return 0
	}
	ordinal, _ := strconv.Atoi(pod.Name[strings.LastIndex(pod.Name, "-")+1:])
	return ordinal
}

// UpToDate reports whether a pod is of the revision from which its controller would make its replacement.
func (c *Chain) UpToDate(pod *snapshot.Pod) bool {
	w := c.ControllerOf(pod)
	if w == nil {
		return true
	}
	next := c.history.next(w, ordinalOf(w, pod))
	if next.Spec == nil {
		return true
	}
	if hash := hashOf(pod); hash != "" && next.hash != "" {
		return hash == next.hash
	}
	return w.Owner != nil && w.Kind == snapshot.KindReplicaSet || sameImages(pod.Spec, w.Spec)
}

// witnessFor returns the pod that best shows what admission adds to a workload's pods, or nil if its app has none.
func (h *history) witnessFor(w *snapshot.Workload) *snapshot.Pod {
	if h.apps == nil {
		h.apps = make(map[*snapshot.Workload]*snapshot.App, len(h.cluster.Workloads))
		for _, app := range h.cluster.Apps {
			h.apps[app.Workload] = app
			for _, member := range app.Members {
				h.apps[member] = app
			}
		}
	}
	var newest *snapshot.Pod
	if app := h.apps[w]; app != nil {
		for _, pod := range app.Pods {
			if newest == nil || newest.Resized && !pod.Resized || newest.Resized == pod.Resized && pod.Created > newest.Created {
				newest = pod
			}
		}
	}
	return newest
}

// newestLike returns when the last pod with the spec of a draft's witness was created, or zero if the draft is of
// another revision. It may stop at the first that is newer than a time.
func (h *history) newestLike(d *draft, enough snapshot.Instant) snapshot.Instant {
	if d.witness == nil || d.asked.Spec != nil && d.witness.Spec.Authored != d.asked.Spec.Authored && h.origin(d.witness).Spec != d.asked.Spec {
		return 0
	}
	if d.witness.Created > enough {
		return d.witness.Created
	}
	app := h.cluster.AppOf(d.witness)
	if h.newest[app] == nil {
		if h.newest == nil {
			h.newest = map[*snapshot.App]map[*snapshot.PodSpec]snapshot.Instant{}
		}
		h.newest[app] = map[*snapshot.PodSpec]snapshot.Instant{}
		for _, pod := range app.Pods {
			h.newest[app][pod.Spec] = max(h.newest[app][pod.Spec], pod.Created)
		}
	}
	return h.newest[app][d.witness.Spec]
}
