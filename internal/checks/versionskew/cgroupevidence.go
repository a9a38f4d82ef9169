package versionskew

import (
	"upgradereadiness.dev/operator/internal/analysis"
	"upgradereadiness.dev/operator/internal/analysis/hosts"
	"upgradereadiness.dev/operator/internal/releases"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// cgroupEvidence is what the node agent and the kubelets say of cgroups.
type cgroupEvidence struct {
	in *analysis.Input
	// agentRuns and kubeletsAsked mean that an optional source is in use, so that its silence is a gap.
	agentRuns, kubeletsAsked bool
	// lastStart has each kubelet's latest Event, so that a node which came back on v2 is not judged by its earlier boot.
	lastStart map[string]*snapshot.KubeletEvent
	// defaultsToV1 has an entry for each OS image.
	defaultsToV1 map[string]bool
}

func newCgroupEvidence(in *analysis.Input) *cgroupEvidence {
	if in.Snapshot.Read(snapshot.NodeReports).State != snapshot.NotInFiles {
		in.Need(snapshot.NodeReports)
	}
	e := &cgroupEvidence{
		in: in, lastStart: map[string]*snapshot.KubeletEvent{}, defaultsToV1: map[string]bool{},
		agentRuns: len(snapshot.NodeReports.List(in.Snapshot)) > 0, kubeletsAsked: len(snapshot.KubeletMetrics.List(in.Snapshot)) > 0,
	}
	if state := in.Snapshot.Read(snapshot.KubeletMetrics).State; state == snapshot.Failed || state == snapshot.Forbidden {
		in.Need(snapshot.KubeletMetrics)
	}
	for _, event := range snapshot.KubeletEvents.List(in.Snapshot) {
		// The warning follows the start, often within the same second.
		if last := e.lastStart[event.Node]; last == nil || event.Time.After(last.Time) || event.Time.Equal(last.Time) && event.CgroupV1 {
			e.lastStart[event.Node] = event
		}
	}
	return e
}

// witness is the subject of a sentence that ends in "cgroup v1".
type witness string

const (
	byAgent   witness = "The node agent saw"
	byKubelet witness = "The kubelet reports"
)

// versionOf returns a node's cgroup version and who says so, or 0.
func (e *cgroupEvidence) versionOf(node *snapshot.Node) (int, witness) {
	s := e.in.Snapshot
	if report := s.ReportOf(node); report != nil && report.CgroupVersion != 0 && s.Fresh(report) {
		return report.CgroupVersion, byAgent
	}
	if metric := snapshot.KubeletMetrics.Get(s, "", node.Name); metric != nil && (metric.CgroupVersion == 1 || metric.CgroupVersion == 2) {
		return metric.CgroupVersion, byKubelet
	}
	// A start with no warning does not show v2, since Events can be lost.
	if event := e.lastStart[node.Name]; event != nil && event.CgroupV1 {
		return 1, byKubelet
	}
	return 0, ""
}

// doubts reports whether it matters that a node's version was not seen.
func (e *cgroupEvidence) doubts(node *snapshot.Node) bool {
	if _, known := e.defaultsToV1[node.OSImage]; !known {
		e.defaultsToV1[node.OSImage] = releases.DefaultsToCgroupV1(node.OSImage)
	}
	if e.agentRuns || e.defaultsToV1[node.OSImage] {
		return true
	}
	// The operator asks only now and then, so a node that has just joined or is restarting gets some time.
	asked := snapshot.KubeletMetrics.Get(e.in.Snapshot, "", node.Name) != nil
	return e.kubeletsAsked && !hosts.Settling(e.in, node) && (asked || e.in.Passed(node.Created.Time().Add(snapshot.RecoveryTime)))
}

var kubeletFailures = map[snapshot.KubeletFailure]string{
	snapshot.KubeletForbidden:   "refused to show its metrics: the operator needs get on nodes/metrics, and the plugin on nodes/proxy.",
	snapshot.KubeletUntrusted:   "was not asked for its metrics, as the cluster's CA has not signed its certificate.",
	snapshot.KubeletUnreachable: "did not answer the request for its metrics.",
	snapshot.KubeletLacksMetric: "has no metric kubelet_cgroup_version, which came with 1.31.",
}

// failureOn returns a further sentence on why a node's kubelet gave no version, or "".
func (e *cgroupEvidence) failureOn(node *snapshot.Node) string {
	if metric := snapshot.KubeletMetrics.Get(e.in.Snapshot, "", node.Name); metric != nil && kubeletFailures[metric.Failure] != "" {
		return " The kubelet of " + node.Name + " " + kubeletFailures[metric.Failure]
	}
	return ""
}
