package catalog

import (
	"bytes"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"upgradereadiness.dev/operator/internal/snapshot"
)

const ownAnnotationPrefix = "snapshot.upgradereadiness.dev/"

// Annotations that trimming adds, to keep a conclusion whose evidence it drops.
const (
	annotationAnnotator  = "snapshot.upgradereadiness.dev/apparmor-annotated-by"
	annotationCordonedAt = "snapshot.upgradereadiness.dev/cordoned-at"
	// AnnotationKeyDigests stands in a trimmed template for the keys of all its annotations.
	AnnotationKeyDigests = "snapshot.upgradereadiness.dev/annotation-keys"
)

// keptAnnotations are whole keys. Annotations can hold anything, secrets included, so all others are dropped.
var keptAnnotations = []string{
	corev1.SeccompPodAnnotationKey,
	corev1.MirrorPodAnnotationKey,
	corev1.BetaStorageClassAnnotation,
	"storageclass.kubernetes.io/is-default-class",
	"storageclass.beta.kubernetes.io/is-default-class",
	"apf.kubernetes.io/autoupdate-spec",
	"rbac.authorization.kubernetes.io/autoupdate",
	"meta.helm.sh/release-name",
	"meta.helm.sh/release-namespace",
	"argocd.argoproj.io/tracking-id",
}

// keptAnnotationPrefixes are the prefix of trimming's own annotations, and those that a container's name follows.
var keptAnnotationPrefixes = []string{
	ownAnnotationPrefix,
	corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix,
	corev1.SeccompContainerAnnotationKeyPrefix,
}

// trimAnnotations works in place, and keeps nothing of the last-applied configuration but its apiVersion.
func trimAnnotations(annotations map[string]string, kept []string) map[string]string {
	applied := lastAppliedVersion(annotations)
	maps.DeleteFunc(annotations, func(key, _ string) bool {
		return !slices.Contains(kept, key) && !slices.ContainsFunc(keptAnnotationPrefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
	})
	if applied != "" {
		annotations[corev1.LastAppliedConfigAnnotation] = `{"apiVersion":"` + applied + `"}`
	}
	if len(annotations) == 0 {
		return nil
	}
	return annotations
}

// noteAnnotationKeys keeps which annotations a template has. A patch can add some to one that was trimmed before.
func noteAnnotationKeys(template *metav1.ObjectMeta) {
	digests := strings.Fields(template.Annotations[AnnotationKeyDigests])
	for key := range template.Annotations {
		if !strings.HasPrefix(key, ownAnnotationPrefix) {
			digests = append(digests, snapshot.DigestOfKey(key))
		}
	}
	if slices.Sort(digests); len(digests) > 0 {
		template.Annotations[AnnotationKeyDigests] = strings.Join(slices.Compact(digests), " ")
	}
}

func annotationKeysOf(template *metav1.ObjectMeta) snapshot.AnnotationKeys {
	return snapshot.NewAnnotationKeys(strings.Fields(template.Annotations[AnnotationKeyDigests])...)
}

var leadingAPIVersion = regexp.MustCompile(`^\{"apiVersion":"([a-z0-9./-]+)"`)

// lastAppliedVersion returns the apiVersion with which an object was last applied by kubectl, or "".
func lastAppliedVersion(annotations map[string]string) string {
	applied := annotations[corev1.LastAppliedConfigAnnotation]
	if applied == "" {
		return ""
	}
	// kubectl sorts the keys, which spares parsing the whole object.
	if match := leadingAPIVersion.FindStringSubmatch(applied); match != nil {
		return strings.Clone(match[1])
	}
	var head metav1.TypeMeta
	if json.Unmarshal([]byte(applied), &head) != nil || strings.ContainsAny(head.APIVersion, `"\`) {
		return ""
	}
	return head.APIVersion
}

func trimMetadata(object Object, keptAnnotations []string) {
	object.SetAnnotations(trimAnnotations(object.GetAnnotations(), keptAnnotations))
	if template := templateOf(object); template != nil {
		template.Annotations = trimAnnotations(template.Annotations, keptAnnotations)
	}
	object.SetGenerateName("")
	object.SetResourceVersion("")
	if _, isPod := object.(*corev1.Pod); !isPod {
		object.SetFinalizers(nil)
	}
	managers := object.GetManagedFields()
	for i := range managers {
		managers[i].FieldsType, managers[i].FieldsV1 = "", nil
	}
	object.SetManagedFields(managers)
}

// managerOf returns the managedFields entry that owns a field whose name starts with the given text, or nil.
func managerOf(meta *metav1.ObjectMeta, field string) *metav1.ManagedFieldsEntry {
	for i, entry := range meta.ManagedFields {
		if entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.GetRawBytes(), []byte(`"f:`+field)) {
			return &meta.ManagedFields[i]
		}
	}
	return nil
}
