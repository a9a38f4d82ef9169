package catalog

import (
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"upgradereadiness.dev/operator/internal/snapshot"
)

// trimPodStatus keeps no text that a node wrote, as a message can quote a command line or a URL with a password.
func trimPodStatus(pod *corev1.Pod) {
	status := &pod.Status
	conditions := status.Conditions[:0]
	for _, c := range status.Conditions {
		if c.Type != corev1.PodReady && c.Type != corev1.PodScheduled {
			continue
		}
		kept := corev1.PodCondition{Type: c.Type, Status: c.Status, LastTransitionTime: c.LastTransitionTime}
		if c.Reason == corev1.PodReasonSchedulingGated {
			kept.Reason = c.Reason
		}
		conditions = append(conditions, kept)
	}
	*status = corev1.PodStatus{
		Phase: status.Phase, Reason: plainReason(status.Reason), Message: kubeletComplaint(status), Conditions: conditions,
		InitContainerStatuses:      trimContainerStatuses(pod, status.InitContainerStatuses),
		ContainerStatuses:          trimContainerStatuses(pod, status.ContainerStatuses),
		EphemeralContainerStatuses: trimContainerStatuses(pod, status.EphemeralContainerStatuses),
	}
}

var camelCase = regexp.MustCompile(`^([A-Z][A-Za-z]{0,62})?$`)

// plainReason returns a reason that is one word, as the API asks. Some runtimes have put a whole error there.
func plainReason(reason string) string {
	if reason == "" || camelCase.MatchString(reason) {
		return reason
	}
	return "Error"
}

// CrashingRestarts is how many failed runs make a container that is not ready count as crashing, so that a
// crash loop does not look like a start each time that the back-off ends.
const CrashingRestarts = 3

// trimContainerStatuses keeps the containers that are in trouble.
func trimContainerStatuses(pod *corev1.Pod, statuses []corev1.ContainerStatus) []corev1.ContainerStatus {
	var troubled []corev1.ContainerStatus
	for _, status := range statuses {
		waiting, ended := status.State.Waiting, status.State.Terminated
		switch {
		case waiting != nil && waiting.Reason != "ContainerCreating" && waiting.Reason != "PodInitializing":
			waiting.Reason, waiting.Message = plainReason(waiting.Reason), runtimeComplaint(pod, waiting.Message)
			troubled = append(troubled, corev1.ContainerStatus{Name: status.Name, State: corev1.ContainerState{Waiting: waiting}})
		case !status.Ready && status.RestartCount >= CrashingRestarts && ended != nil && ended.ExitCode != 0:
			failed := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: ended.ExitCode}}
			troubled = append(troubled, corev1.ContainerStatus{Name: status.Name, RestartCount: CrashingRestarts, State: failed})
		case status.State.Running != nil && status.RestartCount >= CrashingRestarts && failedSoon(status.LastTerminationState.Terminated):
			last := status.LastTerminationState.Terminated
			troubled = append(troubled, corev1.ContainerStatus{
				Name: status.Name, RestartCount: CrashingRestarts, State: status.State,
				LastTerminationState: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: last.ExitCode, StartedAt: last.StartedAt, FinishedAt: last.FinishedAt}},
			})
		}
	}
	return troubled
}

// failedSoon reports whether a run failed before it had settled. One that a reboot ended has the reason Unknown.
func failedSoon(run *corev1.ContainerStateTerminated) bool {
	return run != nil && run.ExitCode != 0 && run.Reason != "Unknown" && run.FinishedAt.Sub(run.StartedAt.Time) < snapshot.RecoveryTime
}

// recoveredAt is when a container that runs again will have outlasted its failed run, by a minute.
func recoveredAt(status *corev1.ContainerStatus) snapshot.Instant {
	last := status.LastTerminationState.Terminated
	return snapshot.InstantOf(status.State.Running.StartedAt.Add(last.FinishedAt.Sub(last.StartedAt.Time) + time.Minute))
}

// kubeletComplaint says in fixed words why the kubelet refused a pod over AppArmor, or returns "".
func kubeletComplaint(status *corev1.PodStatus) string {
	const refused, disabled = "Cannot enforce AppArmor", "AppArmor is not enabled on the host"
	switch {
	case status.Reason != "AppArmor":
		return ""
	case strings.Contains(status.Message, disabled):
		return refused + ": " + disabled
	}
	return refused
}

// appArmorError matches the runtimes' words, and not the name of an image or a pod in some other error.
var appArmorError = regexp.MustCompile(`(?i)apparmor (profile|spec|failed|is not)|enforce apparmor`)

// runtimeComplaint says in fixed words why the runtime cannot apply a container's AppArmor profile, or returns "".
func runtimeComplaint(pod *corev1.Pod, message string) string {
	const notFound, unsupported = "apparmor profile not found", "apparmor is not supported"
	_, rest, missing := strings.Cut(message, notFound)
	switch {
	case missing:
		if words := strings.Fields(rest); len(words) > 0 && namesProfile(pod, words[0]) {
			return notFound + " " + words[0]
		}
		return notFound
	case strings.Contains(message, unsupported):
		return unsupported
	case appArmorError.MatchString(message):
		return "apparmor failed to apply the profile"
	}
	return ""
}

// namesProfile reports whether a pod asks for an AppArmor profile of that name.
func namesProfile(pod *corev1.Pod, name string) bool {
	is := func(profile *corev1.AppArmorProfile) bool {
		return profile != nil && profile.LocalhostProfile != nil && *profile.LocalhostProfile == name
	}
	return pod.Spec.SecurityContext != nil && is(pod.Spec.SecurityContext.AppArmorProfile) ||
		slices.ContainsFunc(snapshot.ContainersOf(&pod.Spec), func(c *corev1.Container) bool {
			return c.SecurityContext != nil && is(c.SecurityContext.AppArmorProfile) ||
				pod.Annotations[corev1.DeprecatedAppArmorBetaContainerAnnotationKeyPrefix+c.Name] == corev1.DeprecatedAppArmorBetaProfileNamePrefix+name
		})
}

func troubleOf(status *corev1.PodStatus) *snapshot.PodTrouble {
	containers := slices.Concat(status.InitContainerStatuses, status.ContainerStatuses, status.EphemeralContainerStatuses)
	if status.Reason == "" && len(containers) == 0 {
		return nil
	}
	trouble := &snapshot.PodTrouble{Reason: status.Reason, AppArmor: status.Message}
	for _, container := range containers {
		switch waiting := container.State.Waiting; {
		case waiting != nil:
			trouble.Waiting = append(trouble.Waiting, snapshot.Waiting{Container: container.Name, Reason: waiting.Reason, AppArmor: waiting.Message})
		case container.State.Running != nil:
			trouble.RecoveredAt = max(trouble.RecoveredAt, recoveredAt(&container))
		default:
			trouble.Crashing = true
		}
	}
	return trouble
}
