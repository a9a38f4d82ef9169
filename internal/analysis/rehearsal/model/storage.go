package model

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"upgradereadiness.dev/operator/internal/analysis/csi"
	"upgradereadiness.dev/operator/internal/finding"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// Storage is the cluster's volumes, as far as they bear on where and when pods run.
type Storage struct {
	Claims  []*VolumeClaim
	Drivers []*CSIDriver
	// Offers are the PersistentVolumes that are not bound, the smallest first.
	Offers []*Offer
}

// VolumeClaim is a PersistentVolumeClaim, or one that is created for a replacement pod.
type VolumeClaim struct {
	ID   int32
	Name string
	// Users are the replicas whose present or next pod mounts it.
	Users []ReplicaID
	// Refusal is set if no pod that mounts it can be scheduled.
	Refusal *Cause
	// Reachable is nil if any node can mount it. Unreachable is what to say when none of those is left.
	Reachable   snapshot.NodeSet
	Unreachable *Cause
	// Offers holds the volumes among which it must find one. It is nil if it is bound, or will be provisioned.
	Offers []*Offer
	// Ephemeral marks a claim that is made anew for each pod.
	Ephemeral bool
	Driver    *CSIDriver
	// OneNode marks a volume that is attached to one node at a time, and OnePod one that is ReadWriteOncePod.
	OneNode, OnePod bool

	// assumed means that a volume is taken to be there.
	assumed bool
}

// Offer is a PersistentVolume that a new claim could be bound to.
type Offer struct {
	ID     int32
	Source *snapshot.PersistentVolume
	// Reachable is nil if any node can mount it.
	Reachable snapshot.NodeSet
}

const noProvisioner = "kubernetes.io/no-provisioner"

type storageBuilder struct {
	b       *builder
	claims  map[[2]string]*VolumeClaim
	drivers map[string]*CSIDriver
	// nodeSets holds the nodes for each distinct node affinity, which the volumes of a zone share.
	nodeSets map[string]snapshot.NodeSet
	// unbound holds a pattern for each distinct request that has no volume yet.
	unbound map[claimRequest]VolumeClaim
	// reserved holds the volumes that wait for a claim of some name, and recycled the classes whose volumes something
	// offers again once their ephemeral claims are gone.
	reserved map[[2]string]*snapshot.PersistentVolume
	recycled map[string]bool
	// judged means that the snapshot shows storage, so that what it lacks does not exist.
	judged       bool
	defaultClass string
}

func (b *builder) addStorage() {
	cluster := b.in.Snapshot
	s := &storageBuilder{
		b: b, claims: map[[2]string]*VolumeClaim{}, drivers: map[string]*CSIDriver{}, nodeSets: map[string]snapshot.NodeSet{}, unbound: map[claimRequest]VolumeClaim{},
		reserved: map[[2]string]*snapshot.PersistentVolume{}, recycled: map[string]bool{}, defaultClass: cluster.DefaultStorageClass(),
		judged: cluster.Has(snapshot.PersistentVolumeClaims, snapshot.PersistentVolumes, snapshot.StorageClasses) && len(snapshot.PersistentVolumeClaims.List(cluster)) > 0,
	}
	s.addOffers()
	for id := range b.m.Replicas {
		s.addClaimsOf(ReplicaID(id))
	}
}

func (s *storageBuilder) addOffers() {
	offers := &s.b.m.Storage.Offers
	for _, volume := range snapshot.PersistentVolumes.List(s.b.in.Snapshot) {
		switch claim := snapshot.PersistentVolumeClaims.Get(s.b.in.Snapshot, volume.ClaimNamespace, volume.ClaimName); {
		case volume.Offer != nil:
			*offers = append(*offers, &Offer{Source: volume, Reachable: s.nodesOf(volume.NodeAffinity, volume.NodeLocal)})
		case volume.Phase == corev1.VolumeAvailable:
			s.reserved[[2]string{volume.ClaimNamespace, volume.ClaimName}] = volume
		case claim != nil && claim.Ephemeral && !volume.Retained:
			s.recycled[volume.StorageClass] = true
		}
	}
	slices.SortStableFunc(*offers, func(x, y *Offer) int { return cmp.Compare(x.Source.Offer.Bytes, y.Source.Offer.Bytes) })
	for i, offer := range *offers {
		offer.ID = int32(i)
	}
}

func (s *storageBuilder) addClaimsOf(id ReplicaID) {
	replica := &s.b.m.Replicas[id]
	pod, next := replica.Pod, replica.Next
	if len(pod.Claims) == 0 && (next == nil || !next.admitted || len(s.b.claims[next])+len(next.Spec.EphemeralVolumes) == 0) {
		return
	}
	own := replica.ownClaims()
	use := func(claims *PodClaims, claim *VolumeClaim) {
		if claim != nil && !slices.Contains(claims.Volumes, claim) {
			if claims.Volumes = append(claims.Volumes, claim); len(claim.Users) == 0 || claim.Users[len(claim.Users)-1] != id {
				claim.Users = append(claim.Users, id)
			}
		}
	}
	if replica.Phase.Exists() && !pod.Finished() {
		for _, name := range pod.Claims {
			use(&own.Current, s.existing(pod.Namespace, name))
		}
	}
	if next == nil {
		return
	}
	for _, name := range s.nextClaimNames(replica) {
		use(&own.Next, s.forReplacement(replica, name))
	}
	for _, volume := range next.Spec.EphemeralVolumes {
		claim := s.fromTemplate(volume.Name, &volume)
		if claim.Ephemeral = true; claim.assumed {
			s.b.notModelled(next.App, "how soon a local volume is offered again")
		}
		use(&own.Next, claim)
	}
}

// nextClaimNames returns the claims that a replacement mounts by name. Those of a StatefulSet's or a custom
// controller's pod are its own, and in no template.
func (s *storageBuilder) nextClaimNames(replica *Replica) []string {
	names := slices.Clip(s.b.claims[replica.Next])
	if replica.Next.workload() != nil && replica.Next.StatefulSet == nil {
		return names
	}
	for _, name := range replica.Pod.Claims {
		if claim := snapshot.PersistentVolumeClaims.Get(s.b.in.Snapshot, replica.Pod.Namespace, name); claim == nil || !claim.Ephemeral {
			names = append(names, name)
		}
	}
	return names
}

func (s *storageBuilder) forReplacement(replica *Replica, name string) *VolumeClaim {
	pod := replica.Pod
	source := snapshot.PersistentVolumeClaims.Get(s.b.in.Snapshot, pod.Namespace, name)
	switch {
	case source != nil && !source.Terminating:
		return s.existing(pod.Namespace, name)
	case source == nil && s.reserved[[2]string{pod.Namespace, name}] != nil && replica.Next.StatefulSet != nil:
		return nil
	case source == nil && (!s.b.in.Snapshot.Has(snapshot.PersistentVolumeClaims) || replica.Node != None && slices.Contains(pod.Claims, name)):
		// A claim outlives the pods that mount it, so this one is only missing from the dump.
		return nil
	}
	if set := replica.Next.StatefulSet; set != nil {
		if i := slices.IndexFunc(set.ClaimTemplates, func(t snapshot.ClaimTemplate) bool { return name == t.Name+"-"+pod.Name }); i >= 0 {
			if source == nil && !s.judged {
				return nil
			}
			return s.fromTemplate(name, &set.ClaimTemplates[i])
		}
	}
	switch {
	case source != nil:
		return s.existing(pod.Namespace, name)
	case replica.Next.workload() == nil:
		return nil
	}
	return s.add(VolumeClaim{Name: name, Refusal: &Cause{
		Kind: ClaimUnusable, Detail: fmt.Sprintf("its PersistentVolumeClaim %s does not exist", name),
		Remediation: finding.Remediation{finding.Do("Create the claim, or remove it from the template.")},
	}})
}

func (s *storageBuilder) existing(namespace, name string) *VolumeClaim {
	key, cluster := [2]string{namespace, name}, s.b.in.Snapshot
	source := snapshot.PersistentVolumeClaims.Get(cluster, namespace, name)
	if source == nil || s.claims[key] != nil {
		return s.claims[key]
	}
	var claim VolumeClaim
	if source.Volume == "" && s.reserved[key] == nil {
		claim = s.toBind(claimRequest{source.StorageClass, source.Bytes, source.SingleNode})
	} else if volume := cmp.Or(snapshot.PersistentVolumes.Get(cluster, "", source.Volume), s.reserved[key]); volume != nil {
		claim.Driver, claim.Reachable = s.driver(csi.DriverOf(s.b.in, volume)), s.nodesOf(volume.NodeAffinity, volume.NodeLocal)
		claim.OneNode = source.SingleNode && claim.Driver != nil && claim.Driver.attaches
		if claim.Reachable != nil {
			claim.Unreachable = &Cause{Kind: VolumeUnreachable, Object: volume.Ref(), Detail: fmt.Sprintf("its volume %s went with the node that was replaced", volume.Name)}
		}
	}
	if claim.Name, claim.OnePod = name, source.SinglePod; source.Terminating {
		claim.Refusal = &Cause{
			Kind: ClaimUnusable, Object: source.Ref(),
			Detail: fmt.Sprintf("its PersistentVolumeClaim %s is being deleted, and goes when its last pod does", name),
			Remediation: finding.Remediation{
				finding.Do("Save the data, or make sure that the volume's reclaim policy is Retain, before any of its pods is evicted. Then give the pods a new claim."),
			},
		}
	}
	s.claims[key] = s.add(claim)
	return s.claims[key]
}

func (s *storageBuilder) fromTemplate(name string, template *snapshot.ClaimTemplate) *VolumeClaim {
	request := claimRequest{class: ptr.Deref(template.StorageClass, s.defaultClass), bytes: template.Bytes, singleNode: snapshot.SingleNode(template.AccessModes)}
	claim := s.toBind(request)
	claim.Name = name
	return s.add(claim)
}

func (s *storageBuilder) add(claim VolumeClaim) *VolumeClaim {
	storage := &s.b.m.Storage
	claim.ID, storage.Claims = int32(len(storage.Claims)), append(storage.Claims, &claim)
	return &claim
}

// nodesOf returns the nodes that match a volume's affinity, or nil if it has none.
func (s *storageBuilder) nodesOf(affinity *corev1.NodeSelector, local bool) snapshot.NodeSet {
	if affinity == nil {
		return nil
	}
	// Marshalling a valid struct cannot fail.
	encoded, _ := affinity.Marshal()
	key, m := string(strconv.AppendBool(encoded, local)), s.b.m
	if s.nodeSets[key] == nil {
		nodes := m.NodeIndex.Matching(affinity)
		// A disk stays in its machine, even if a successor has the label that the volume asks for.
		for node := len(m.Snapshot.Nodes); local && node < len(m.Nodes); node++ {
			nodes.Remove(node)
		}
		s.nodeSets[key] = nodes
	}
	return s.nodeSets[key]
}
