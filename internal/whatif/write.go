package whatif

import (
	"errors"
	"fmt"
	"maps"

	"upgradereadiness.dev/operator/internal/snapshot"
	"upgradereadiness.dev/operator/internal/snapshot/catalog"
)

// writes is a cluster as the API server holds it just after some changes, before any controller has seen them.
type writes struct {
	draft
	before  *snapshot.Snapshot
	reducer catalog.Reducer

	// workloads holds those that were written. The value says whether a patch changed the template, in any field.
	workloads map[snapshot.Key]bool
	// nodes holds those that were added or changed.
	nodes map[string]bool
	// deleted holds the objects that were asked to go. Pods among them are still in the cluster.
	deleted map[snapshot.Key]bool
	// primaries holds the pods that are to get a standby.
	primaries map[snapshot.Ref]bool
	// movesPods is false while only PDBs and the settings of pools have changed.
	movesPods bool
}

func write(cluster *snapshot.Snapshot, changes []Change) (*writes, error) {
	w := &writes{
		draft: newDraft(cluster), before: cluster, reducer: catalog.Reducer{FromFiles: true, Editable: true},
		workloads: map[snapshot.Key]bool{}, nodes: map[string]bool{}, deleted: map[snapshot.Key]bool{}, primaries: map[snapshot.Ref]bool{},
	}
	for _, change := range changes {
		if err := w.write(change); err != nil {
			return nil, change.refuse(err)
		}
	}
	w.flush()
	w.collectGarbage()
	w.protectStorage()
	w.followAutoscalers()
	return w, nil
}

func (w *writes) write(change Change) error {
	switch {
	case change.Action == Delete:
		return w.delete(change.Object)
	case change.Action == scale:
		return w.scale(change)
	case change.Action == addStandby:
		w.primaries[change.Object], w.movesPods = true, true
		return nil
	case IsPool(change.Object):
		return w.setPool(change)
	}
	follows, err := w.followOperator(change)
	if err != nil {
		return err
	}
	source := sourceOf(change.Object)
	if source == nil {
		return nil
	}
	old := w.entry(source.Kind, change.Object)
	if change.Action == Patch && old.Manifest == "" {
		if follows || source.Form == catalog.MetadataOnly {
			return nil
		}
		return w.whyNoPatch(source, old)
	}
	merged, err := merge(source, old.Manifest, change)
	if err != nil {
		return err
	}
	entry := w.reducer.ReduceJSON(source, merged.text).Entry
	if change.Action == Patch {
		// A patch leaves the other managers' records as they are.
		entry.APIUse = old.APIUse
	}
	if err := w.admit(entry.Object, old.Object, merged); err != nil {
		return err
	}
	w.set(source.Kind, change.Object, entry)
	delete(w.deleted, snapshot.KeyOf(change.Object))
	w.movesPods = w.movesPods || source.Kind != snapshot.PodDisruptionBudgets && (source.Form == catalog.Typed || change.Action == Apply)
	return nil
}

func (w *writes) whyNoPatch(source *catalog.Source, old snapshot.Entry) error {
	switch read := w.before.Read(source.Kind); {
	case old.Object != nil:
		if _, broken := old.Object.(*snapshot.Unparsable); broken {
			return errors.New("the cluster's copy could not be understood, so give the whole object")
		}
		return errors.New("a controller writes it, so change its owner")
	case !read.OK():
		return fmt.Errorf("the %s were not read, so there is nothing to patch", source.Kind)
	}
	return errors.New("the cluster has no such object to patch, and the file does not hold a whole one; is its name or namespace misspelt?")
}

// admit refuses what the API server would, and completes an object that has just been reduced.
func (w *writes) admit(object, old snapshot.Object, merged merged) error {
	switch o := object.(type) {
	case *snapshot.Unparsable:
		return errors.New(o.Cause)
	case *snapshot.PodDisruptionBudget:
		if o.MinAvailable != nil && o.MaxUnavailable != nil {
			return errors.New("it would have both minAvailable and maxUnavailable, which the API server refuses; set one of them to null")
		}
		for _, limit := range []string{o.MinAvailable.String(), o.MaxUnavailable.String()} {
			if !budgetLimit.MatchString(limit) {
				return fmt.Errorf("%q is neither a number of pods nor a percentage", limit)
			}
		}
	case *snapshot.HorizontalPodAutoscaler:
		if o.MinReplicas > o.MaxReplicas {
			return fmt.Errorf("minReplicas %d would be above maxReplicas %d, which the API server refuses", o.MinReplicas, o.MaxReplicas)
		}
	case *snapshot.Workload:
		previous, _ := old.(*snapshot.Workload)
		return w.admitWorkload(o, previous, merged)
	case *snapshot.Node:
		previous, _ := old.(*snapshot.Node)
		return w.admitNode(o, previous)
	}
	return nil
}

func (w *writes) admitWorkload(next, old *snapshot.Workload, merged merged) error {
	if next.Replicas < 0 {
		return errors.New("its replicas cannot be below 0")
	}
	if next.Spec != nil {
		for _, container := range next.Spec.Containers {
			if container.Image == "" && merged.patchesTemplate {
				return fmt.Errorf("container %q would have no image; is its name misspelt?", container.Name)
			}
		}
	}
	w.workloads[next.Key()] = w.workloads[next.Key()] || merged.patchesTemplate
	if old == nil {
		return nil
	}
	if !merged.setsReplicas && next.Job == nil {
		next.Replicas = old.Replicas
	}
	if next.StatefulSet != nil && old.StatefulSet != nil {
		next.StatefulSet.CurrentRevision, next.StatefulSet.UpdateRevision = old.StatefulSet.CurrentRevision, old.StatefulSet.UpdateRevision
	}
	if sameTemplate(next, old) {
		next.Template, next.AnnotationKeys = old.Template, old.AnnotationKeys
	}
	return nil
}

func (w *writes) delete(ref snapshot.Ref) error {
	if !Exists(w.before, ref) {
		if _, added := w.edits[snapshot.KeyOf(ref)]; !added {
			return errors.New("the cluster has no such object to delete")
		}
	}
	w.deleted[snapshot.KeyOf(ref)] = true
	source := sourceOf(ref)
	if source == nil || source.Kind != snapshot.Pods {
		w.drop(ref)
	}
	w.movesPods = w.movesPods || source == nil || source.Kind != snapshot.PodDisruptionBudgets
	return nil
}

// collectGarbage deletes what belonged to the objects that were deleted.
func (w *writes) collectGarbage() {
	gone := maps.Clone(w.deleted)
	for found := len(gone) > 0; found; {
		found = false
		collect := func(object snapshot.Object) {
			meta := object.Identity()
			if meta.Type == nil || gone[meta.Key()] || !isGarbage(object, gone) {
				return
			}
			gone[meta.Key()], found = true, true
			if pod, isPod := object.(*snapshot.Pod); isPod {
				w.remove(&w.draft, pod)
			} else {
				w.drop(meta.Ref())
			}
		}
		for object := range w.cluster.All() {
			collect(object)
		}
		for _, use := range w.cluster.APIUses {
			collect(use)
		}
	}
	w.flush()
}

func isGarbage(object snapshot.Object, gone map[snapshot.Key]bool) bool {
	meta, owner := object.Identity(), OwnerOf(object)
	if node, ok := object.(*snapshot.CSINode); ok {
		return gone[snapshot.Key{Kind: "Node", Name: node.Name}]
	}
	return gone[snapshot.Key{Kind: "Namespace", Name: meta.Namespace}] || owner != nil && gone[snapshot.KeyOf(ownerRef(meta.Namespace, owner))]
}

// OwnerOf returns an object's controller, for the kinds of which that is kept.
func OwnerOf(object snapshot.Object) *snapshot.Owner {
	switch o := object.(type) {
	case *snapshot.Pod:
		return o.Owner
	case *snapshot.Workload:
		return o.Owner
	case *snapshot.PodDisruptionBudget:
		return o.Owner
	case *snapshot.HorizontalPodAutoscaler:
		return o.Owner
	case *snapshot.ControllerRevision:
		return o.Owner
	}
	return nil
}
