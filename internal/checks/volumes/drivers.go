package volumes

import (
	"cmp"
	"fmt"
	"slices"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/analysis/csi"
	"upgradereadiness.dev/operator/internal/analysis/workload"
	"upgradereadiness.dev/operator/internal/finding"
	"upgradereadiness.dev/operator/internal/finding/phrase"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// migrated judges an in-tree plugin that hands its volumes to a CSI driver.
func (a *auditor) migrated(u use) []finding.Finding {
	if !a.in.Need(snapshot.Nodes, snapshot.CSINodes) {
		return nil
	}
	driver := csi.Drivers.Of(a.in).Of(u.plugin.CSIDriver)
	needs := fmt.Sprintf("which from %s works only through the CSI driver %s", u.plugin.DriverNeededFrom, driver.Name)
	severity := finding.Warning
	if len(u.apps) > 0 && u.plugin.NeedsDriverAt(a.in.Target) {
		severity = finding.Blocker
		a.attachedBy[driver.Name] = append(a.attachedBy[driver.Name], u.apps...)
	}
	if gap := a.gap(driver, u); gap != "" {
		return one(driverMissing.At(severity, u.object, u.say(needs+", and "+gap), install(driver)...))
	}
	return one(supported.On(u.object, u.say(needs+", and the nodes have that driver")))
}

// csiVolumes judges the CSI volumes that a workload mounts. The upgrade changes nothing for the others.
func (a *auditor) csiVolumes() []finding.Finding {
	var findings []finding.Finding
	for _, claim := range snapshot.PersistentVolumeClaims.List(a.in.Snapshot) {
		volume := snapshot.PersistentVolumes.Get(a.in.Snapshot, "", claim.Volume)
		if volume == nil || volume.CSIDriver == "" {
			continue
		}
		name := claimName{claim.Namespace, claim.Name}
		if apps := a.mounts().users[name]; len(apps) > 0 {
			a.attachedBy[volume.CSIDriver] = append(a.attachedBy[volume.CSIDriver], apps...)
			u := use{object: volume.Ref(), volume: volume, apps: apps, subject: "This volume needs", usage: mountedBy(name, apps)}
			findings = append(findings, a.native(volume.CSIDriver, u)...)
		}
	}
	return findings
}

// native judges a use that names a CSI driver itself.
func (a *auditor) native(name string, u use) []finding.Finding {
	// Manifests have no nodes, and the target does not change which driver they need.
	if len(a.in.Snapshot.Nodes) == 0 && a.in.Snapshot.Has(snapshot.Nodes) || !a.in.Need(snapshot.Nodes, snapshot.CSINodes) {
		return nil
	}
	driver := csi.Drivers.Of(a.in).Of(name)
	gap := a.gap(driver, u)
	if gap == "" {
		return nil
	}
	u.subject += " the CSI driver " + name
	return one(driverMissing.At(a.blockerIfRolled(u.apps), u.object, u.say("and "+gap), install(driver)...))
}

// blockerIfRolled is a Blocker if the upgrade has yet to restart a pod of the apps.
func (a *auditor) blockerIfRolled(apps []*snapshot.App) v1alpha1.Severity {
	for _, app := range apps {
		if slices.ContainsFunc(app.Pods, func(pod *snapshot.Pod) bool {
			// A pod that is not ready may be one that the roll has sent where it cannot mount.
			return pod.Active() && (!pod.Ready || workload.StillRolled(a.in, pod.Node))
		}) {
			return finding.Blocker
		}
	}
	return finding.Warning
}

// gap names the nodes that could run a use's pods and lack the driver. It returns "" if there are none.
func (a *auditor) gap(driver *csi.Driver, u use) string {
	if driver.Registered.Len() == 0 {
		return "no node has that driver"
	}
	if driver.Lacking.Len() == 0 {
		return ""
	}
	candidates := a.candidates(u)
	lacking := candidates.And(driver.Lacking)
	if lacking.Len() == 0 {
		return ""
	}
	return fmt.Sprintf("that driver is not on %d of the %s that could run the pods (%s)",
		lacking.Len(), phrase.Count(candidates.Len(), "node"), a.nodes.List(lacking))
}

// candidates returns the nodes on which a use's pods could run.
func (a *auditor) candidates(u use) snapshot.NodeSet {
	set := snapshot.NewNodeSet(len(a.in.Snapshot.Nodes))
	for _, app := range u.apps {
		if a.hostsOf[app] == nil {
			a.hostsOf[app] = a.nodes.Of(app)
		}
		set.AddAll(a.hostsOf[app])
	}
	if u.volume != nil {
		// The scheduler translates the topology of a migrated volume, so labels that match no node say nothing.
		if reached := set.And(a.nodes.Reach(u.volume)); reached.Len() > 0 || u.volume.CSIDriver != "" {
			return reached
		}
	}
	return set
}

func install(driver *csi.Driver) finding.Remediation {
	advice := fmt.Sprintf("Install the CSI driver %s, with the permissions that it needs. Volumes, claims and data stay as they are.", driver.Name)
	if driver.Registered.Len() > 0 {
		advice = fmt.Sprintf("Let the DaemonSet of %s run on those nodes: look at its tolerations and its nodeSelector. "+
			"Or keep the pods off them with a nodeSelector.", driver.Name)
	}
	return finding.Remediation{finding.Do(advice), finding.Run("This shows where it is registered:",
		finding.Program("kubectl get csinodes", finding.Flag("-o", "custom-columns=NODE:.metadata.name,DRIVERS:.spec.drivers[*].name")))}
}

// controllers reports each driver whose controller is down while workloads need it.
func (a *auditor) controllers() []finding.Finding {
	if len(a.attachedBy) == 0 {
		return nil
	}
	var findings []finding.Finding
	for _, driver := range csi.Drivers.Of(a.in).All() {
		apps := distinct(a.attachedBy[driver.Name])
		if !driver.ControllerDown || len(apps) == 0 {
			continue
		}
		controller := driver.Controllers[0]
		state, advice := a.outage(controller)
		findings = append(findings, controllerDown.At(a.blockerIfRolled(apps), controller.Ref,
			fmt.Sprintf("This controller of the CSI driver %s %s, so no volume attaches to another node, and an evicted pod of %s does not start again.",
				driver.Name, state, listApps(apps)), advice))
	}
	return findings
}

func (a *auditor) outage(controller *snapshot.App) (state string, advice finding.Step) {
	if workload.Scalable(controller.Workload) && controller.Workload.Replicas == 0 {
		clause, commands := workload.Scale(a.in, controller, 1)
		return "is scaled to zero", finding.Run(phrase.Sentence(clause)+".", commands...)
	}
	state, look := "has no ready pod", controller.Ref
	if i := slices.IndexFunc(controller.Pods, (*snapshot.Pod).Active); i >= 0 {
		state, look = state+" ("+cmp.Or(controller.Pods[i].BackOff(), "not ready")+")", controller.Pods[i].Ref()
	}
	return state, finding.Run("Repair it before any node is drained. Start here:", finding.Kubectl("describe", look))
}
