package whatif

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/utils/ptr"

	"upgradereadiness.dev/operator/internal/snapshot"
)

var (
	claimType  = &snapshot.Type{APIVersion: "v1", Kind: "PersistentVolumeClaim"}
	volumeType = &snapshot.Type{APIVersion: "v1", Kind: "PersistentVolume"}
)

// protectStorage brings back the deleted claims that a pod mounts, and the deleted volumes that are bound. Their
// finalizers keep them.
func (w *writes) protectStorage() {
	if len(w.deleted) == 0 {
		return
	}
	for _, pod := range w.cluster.Pods {
		for _, name := range pod.Claims {
			if claim := snapshot.PersistentVolumeClaims.Get(w.before, pod.Namespace, name); claim != nil && w.deleted[claim.Key()] && !w.deleted[pod.Key()] {
				edit(&w.draft, claim, func(c *snapshot.PersistentVolumeClaim) { c.Terminating = true })
			}
		}
	}
	for _, claim := range snapshot.PersistentVolumeClaims.List(w.flush()) {
		if volume := snapshot.PersistentVolumes.Get(w.before, "", claim.Volume); volume != nil && w.deleted[volume.Key()] {
			w.put(volume)
		}
	}
	w.flush()
}

// bindClaims gives a volume to each claim of a new pod that has none. It ties the pod to its zone or node from then on.
func (s *settling) bindClaims(pod *snapshot.Pod, controller *snapshot.Workload) {
	if !s.cluster.Has(snapshot.PersistentVolumeClaims, snapshot.PersistentVolumes) {
		return
	}
	for _, name := range pod.Claims {
		meta := snapshot.Meta{Type: claimType, Namespace: pod.Namespace, Name: name}
		claim, _ := s.entry(snapshot.PersistentVolumeClaims, meta.Ref()).Object.(*snapshot.PersistentVolumeClaim)
		if claim == nil {
			claim = s.claimFromTemplate(meta, pod, controller)
		}
		if claim == nil || claim.Volume != "" {
			continue
		}
		if volume := s.volumeFor(claim, s.cluster.Node(pod.Node)); volume != nil {
			edit(&s.draft, volume, func(v *snapshot.PersistentVolume) {
				v.Phase, v.ClaimNamespace, v.ClaimName, v.Offer = corev1.VolumeBound, claim.Namespace, claim.Name, nil
			})
			edit(&s.draft, claim, func(c *snapshot.PersistentVolumeClaim) { c.Volume, c.Bound = volume.Name, true })
		}
	}
}

func (s *settling) claimFromTemplate(meta snapshot.Meta, pod *snapshot.Pod, controller *snapshot.Workload) *snapshot.PersistentVolumeClaim {
	if controller == nil || controller.StatefulSet == nil {
		return nil
	}
	templates := controller.StatefulSet.ClaimTemplates
	at := slices.IndexFunc(templates, func(t snapshot.ClaimTemplate) bool { return meta.Name == t.Name+"-"+pod.Name })
	if at < 0 {
		return nil
	}
	claim := &snapshot.PersistentVolumeClaim{Meta: meta, Bytes: templates[at].Bytes, SingleNode: snapshot.SingleNode(templates[at].AccessModes)}
	claim.StorageClass = ptr.Deref(templates[at].StorageClass, s.cluster.DefaultStorageClass())
	return claim
}

// volumeFor returns a free volume that a node can reach, else a new one like the others of its class, else nil.
func (s *settling) volumeFor(claim *snapshot.PersistentVolumeClaim, node *snapshot.Node) *snapshot.PersistentVolume {
	var like *snapshot.PersistentVolume
	for _, listed := range snapshot.PersistentVolumes.List(s.cluster) {
		volume, _ := s.entry(snapshot.PersistentVolumes, listed.Ref()).Object.(*snapshot.PersistentVolume)
		switch {
		case volume == nil:
		case volume.ClaimNamespace == claim.Namespace && volume.ClaimName == claim.Name && volume.Phase == corev1.VolumeAvailable:
			return volume
		case volume.StorageClass != claim.StorageClass:
		case volume.Offer == nil:
			like = volume
		case volume.Offer.Bytes >= claim.Bytes && reaches(node, volume):
			return volume
		}
	}
	if like == nil {
		return nil
	}
	volume := *like
	volume.Meta = snapshot.Meta{Type: volumeType, Name: "pvc-" + claim.Namespace + "." + claim.Name}
	if like.NodeAffinity != nil && len(like.NodeAffinity.NodeSelectorTerms) > 0 {
		var term corev1.NodeSelectorTerm
		for _, rule := range like.NodeAffinity.NodeSelectorTerms[0].MatchExpressions {
			if value, found := node.Labels[rule.Key]; found && rule.Operator == corev1.NodeSelectorOpIn {
				rule.Values = []string{value}
			}
			term.MatchExpressions = append(term.MatchExpressions, rule)
		}
		volume.NodeAffinity = &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{term}}
	}
	return &volume
}

func reaches(node *snapshot.Node, volume *snapshot.PersistentVolume) bool {
	if volume.NodeAffinity == nil {
		return true
	}
	labelled := &corev1.Node{}
	labelled.Name, labelled.Labels = node.Name, node.Labels
	matches, _ := nodeaffinity.NewLazyErrorNodeSelector(volume.NodeAffinity).Match(labelled) // A malformed term matches nothing.
	return matches
}
