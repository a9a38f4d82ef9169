package live

import (
	"bytes"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"upgradereadiness.dev/operator/internal/collect/live/wire"
	"upgradereadiness.dev/operator/internal/snapshot"
	"upgradereadiness.dev/operator/internal/snapshot/catalog"
)

// Field numbers in the protobuf messages of a pod, a line for each message.
const (
	podMetadataField, podSpecField, podStatusField                                                       = 1, 2, 3
	nameField, uidField, resourceVersionField, createdField, annotationsField, managedFieldsField        = 1, 5, 6, 8, 12, 17
	managedTimeField                                                                                     = 4
	mapKeyField                                                                                          = 1
	nodeNameField, affinityField                                                                         = 10, 18
	nodeAffinityField                                                                                    = 1
	phaseField, conditionsField, reasonField, containersField, initContainersField, debugContainersField = 1, 2, 4, 8, 10, 13
	conditionTypeField, conditionStatusField                                                             = 1, 2
	stateField, restartCountField                                                                        = 2, 5
	waitingField                                                                                         = 1
)

// tokenVolumeRandom is how many random characters follow the prefix in the name of a token volume.
const tokenVolumeRandom = 5

// networkAnnotations begin the annotations in which network plugins note each pod's own address. None is kept.
var networkAnnotations = [][]byte{[]byte("cni.projectcalico.org/"), []byte("k8s.v1.cni.cncf.io/"), []byte("k8s.ovn.org/")}

// encodedPod sorts a pod's protobuf into what its replicas have too, and what is its own.
type encodedPod struct {
	// These are equal for replicas, and are only to be compared.
	metadata, spec, nodeAffinity []byte

	node    string
	created snapshot.Instant
	// runs means that it is ready on a node, and that its status says nothing else that is kept.
	runs bool
}

func (p *encodedPod) scan(pod []byte) {
	*p = encodedPod{metadata: p.metadata[:0], spec: p.spec[:0], nodeAffinity: p.nodeAffinity[:0]}
	dated := false
	for field := range wire.Fields(pod) {
		switch field.Number {
		case podMetadataField:
			dated = p.scanMetadata(field.Content)
		case podSpecField:
			p.scanSpec(field.Content)
		case podStatusField:
			p.runs = runsWell(field.Content)
		}
	}
	p.runs = p.runs && dated && p.node != ""
}

// scanMetadata reports whether it found the time of creation.
func (p *encodedPod) scanMetadata(metadata []byte) (dated bool) {
	rest, managed := metadata, false
	for field := range wire.Fields(metadata) {
		switch field.Number {
		case nameField, uidField, resourceVersionField:
		case createdField:
			var created metav1.Time
			dated = created.Unmarshal(field.Content) == nil
			p.created = snapshot.InstantOf(created.Time)
		case managedFieldsField:
			// They come last.
			if managed = managed || catalog.NeedsManagedFields(metadata[:len(metadata)-len(rest)], rest); !managed {
				return dated
			}
			before, _, after := wire.CutField(field.Content, managedTimeField)
			p.metadata = append(append(p.metadata, before...), after...)
		default:
			if field.Number != annotationsField || !notesAddress(field.Content) {
				p.metadata = append(p.metadata, field.Whole...)
			}
		}
		rest = rest[len(field.Whole):]
	}
	return dated
}

func notesAddress(annotation []byte) bool {
	_, key, _ := wire.CutField(annotation, mapKeyField)
	return slices.ContainsFunc(networkAnnotations, func(prefix []byte) bool { return bytes.HasPrefix(key, prefix) })
}

func (p *encodedPod) scanSpec(spec []byte) {
	for field := range wire.Fields(spec) {
		switch field.Number {
		case nodeNameField:
			p.node = string(field.Content)
		case affinityField:
			before, _, after := wire.CutField(field.Content, nodeAffinityField)
			p.nodeAffinity = append(p.nodeAffinity, field.Content[len(before):len(field.Content)-len(after)]...)
			p.spec = append(append(append(p.spec, affinityField), before...), after...)
		default:
			p.spec = append(p.spec, field.Whole...)
		}
	}
	for rest, found := p.spec, true; found; {
		if _, rest, found = bytes.Cut(rest, []byte(catalog.TokenVolumePrefix)); len(rest) >= tokenVolumeRandom && isRandom(rest[:tokenVolumeRandom]) {
			copy(rest, "xxxxx")
		}
	}
}

func isRandom(suffix []byte) bool {
	return !slices.ContainsFunc(suffix, func(c byte) bool { return (c < 'a' || c > 'z') && (c < '0' || c > '9') })
}

func runsWell(status []byte) bool {
	running, ready := false, false
	for field := range wire.Fields(status) {
		switch field.Number {
		case phaseField:
			running = string(field.Content) == string(corev1.PodRunning)
		case reasonField:
			if len(field.Content) > 0 {
				return false
			}
		case conditionsField:
			if _, kind, rest := wire.CutField(field.Content, conditionTypeField); string(kind) == string(corev1.PodReady) {
				_, holds, _ := wire.CutField(rest, conditionStatusField)
				if ready = string(holds) == string(corev1.ConditionTrue); !ready {
					return false
				}
			}
		case containersField, initContainersField, debugContainersField:
			if mayBeTroubled(field.Content) {
				return false
			}
		}
	}
	return running && ready
}

func mayBeTroubled(container []byte) bool {
	for field := range wire.Fields(container) {
		switch field.Number {
		case stateField:
			if _, waiting, _ := wire.CutField(field.Content, waitingField); waiting != nil {
				return true
			}
		case restartCountField:
			return field.Value >= catalog.CrashingRestarts
		}
	}
	return false
}
