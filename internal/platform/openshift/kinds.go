package openshift

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/version"

	"upgradereadiness.dev/operator/internal/platform"
	"upgradereadiness.dev/operator/internal/snapshot"
	"upgradereadiness.dev/operator/internal/snapshot/catalog"
)

// The kinds of OpenShift that are read.
const (
	MachineConfigPools snapshot.KindOf[*MachineConfigPool] = "machineconfigpools.machineconfiguration.openshift.io"
	ClusterVersions    snapshot.KindOf[*Component]         = "clusterversions.config.openshift.io"
	ClusterOperators   snapshot.KindOf[*Component]         = "clusteroperators.config.openshift.io"
)

// Catalog implements nodepool.Provider.
func (Provider) Catalog() catalog.Extension {
	return catalog.Extension{
		Sources: []*catalog.Source{
			catalog.Validated(MachineConfigPools, "machineconfiguration.openshift.io/v1", "MachineConfigPool", catalog.ClusterScoped, compactPool),
			catalog.Custom(ClusterVersions, "config.openshift.io/v1", "ClusterVersion", catalog.ClusterScoped, compactComponent),
			catalog.Custom(ClusterOperators, "config.openshift.io/v1", "ClusterOperator", catalog.ClusterScoped, compactComponent),
		},
		Annotations: []string{stateAnnotation},
	}
}

// MachineConfigPool is a pool of nodes that OpenShift updates in place.
type MachineConfigPool struct {
	snapshot.Meta
	NodeSelector     labels.Selector
	MaxUnavailable   intstr.IntOrString
	Paused, Degraded bool
}

type poolFields struct {
	Spec struct {
		NodeSelector   *metav1.LabelSelector `json:"nodeSelector,omitempty"`
		MaxUnavailable *intstr.IntOrString   `json:"maxUnavailable,omitempty"`
		Paused         bool                  `json:"paused,omitempty"`
	} `json:"spec"`
	Status struct {
		Conditions platform.Conditions `json:"conditions,omitempty"`
	} `json:"status"`
}

func compactPool(meta snapshot.Meta, fields *poolFields, read *catalog.FieldReader) snapshot.Object {
	return &MachineConfigPool{
		Meta: meta, NodeSelector: snapshot.Selector(fields.Spec.NodeSelector), MaxUnavailable: read.Count("spec.maxUnavailable", fields.Spec.MaxUnavailable, 1),
		Paused: fields.Spec.Paused, Degraded: fields.Status.Conditions.Reason("Degraded", metav1.ConditionTrue) != "",
	}
}

// Component is the ClusterVersion or a ClusterOperator.
type Component struct {
	snapshot.Meta
	// NotUpgradeable is the reason when the Upgradeable condition is False.
	NotUpgradeable string
	// ChangesMinor means that an update is under way, and is not known to stay within one minor.
	ChangesMinor bool
}

type componentFields struct {
	Status struct {
		Conditions platform.Conditions `json:"conditions,omitempty"`
		// History is the ClusterVersion's, with the newest update first.
		History []struct {
			Version string `json:"version,omitempty"`
		} `json:"history,omitempty"`
	} `json:"status"`
}

func compactComponent(meta snapshot.Meta, fields *componentFields) snapshot.Object {
	conditions, history := fields.Status.Conditions, fields.Status.History
	patches := len(history) > 1 && sameMinor(history[0].Version, history[1].Version)
	return &Component{
		Meta: meta, NotUpgradeable: conditions.Reason("Upgradeable", metav1.ConditionFalse),
		ChangesMinor: conditions.Reason("Progressing", metav1.ConditionTrue) != "" && !patches,
	}
}

func sameMinor(a, b string) bool {
	x, errX := version.ParseMajorMinor(a)
	y, errY := version.ParseMajorMinor(b)
	return errX == nil && errY == nil && x.EqualTo(y)
}
