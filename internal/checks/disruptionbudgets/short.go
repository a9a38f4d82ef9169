package disruptionbudgets

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/internal/finding"
	"upgradereadiness.dev/operator/internal/finding/phrase"
	"upgradereadiness.dev/operator/internal/snapshot"
)

func (a *audit) short(s *standing) finding.Finding {
	refused := s.refusals(s.Budget, s.potential)
	outcome := "no pod can be evicted"
	switch {
	case !refused.ready:
		outcome = "the eviction API refuses even the unready pods"
	case !refused.unready && s.evicts.unready:
		outcome = "no healthy pod can be evicted"
	}
	severity, message := finding.Blocker, fmt.Sprintf("%s, and %d %s healthy or starting, so %s: %s.",
		arithmetic(s.Budget, s.full), s.potential, phrase.Choose(s.potential, "is", "are"), outcome, a.troubles(s))
	if !refused.unready && a.drainReplacesStuckPods(s) {
		severity, message = finding.Warning, message+" The same wave evicts what is broken, and goes on only if the replacement starts."
	}
	c := a.smallestChange(s)
	return ShortOfHealthyPods.At(severity, s.Ref(), message, c.step(s.Budget, fmt.Sprintf("Repair %s, or %s.", s.troubled(), c.advice())))
}

// drainReplacesStuckPods reports whether, in any order, no healthy pod's drain begins before those of the stuck pods,
// and their replacements are like pods that work. The Drain check then judges whether those can run.
func (a *audit) drainReplacesStuckPods(s *standing) bool {
	stays := func(stuck *snapshot.Pod) bool {
		works := func(pod *snapshot.Pod) bool {
			return pod.Healthy() && pod.Owner == stuck.Owner && pod.Spec == stuck.Spec
		}
		waits := func(pod *snapshot.Pod) bool { return a.evicted(pod) && !a.drainedTogether(pod.Node, stuck.Node) }
		return !a.evicted(stuck) || stuck.Owner == nil || len(stuck.Claims) > 0 || !slices.ContainsFunc(s.Pods, works) || slices.ContainsFunc(s.Pods, waits)
	}
	return a.in.Spec.ModeOf(v1alpha1.CheckDrain) == v1alpha1.ModeEnforce && s.potential < s.full && !slices.ContainsFunc(s.shares, func(share *share) bool {
		return share.absent+int32(len(share.overdue)) > 0 || slices.ContainsFunc(share.stuck, stays)
	})
}

func (a *audit) drainedTogether(node, other string) bool {
	pool := a.in.Plan().Of(node)
	if pool == nil || pool.Unread != nil || pool != a.in.Plan().Of(other) {
		return false
	}
	return node == other || pool.Parallelism >= len(pool.Nodes) && len(pool.Drainer.Order(slices.Clone(pool.Nodes))) <= 1
}

// drainCheckReports reports whether the PDB is short only because a drain under way has evicted pods that have
// nowhere to go. That is one stuck drain, and the Drain check says more of it.
func (a *audit) drainCheckReports(s *standing) bool {
	if a.in.Spec.ModeOf(v1alpha1.CheckDrain) != v1alpha1.ModeEnforce {
		return false
	}
	var cordoned snapshot.Instant
	for _, pod := range s.Pods {
		if node := a.snapshot.Node(pod.Node); node != nil && node.CordonedAt != 0 && pod.Ready && a.evicted(pod) {
			cordoned = min(cmp.Or(cordoned, node.CordonedAt), node.CordonedAt)
		}
	}
	return cordoned != 0 && !slices.ContainsFunc(s.shares, func(share *share) bool {
		return share.absent > 0 || slices.ContainsFunc(share.stuck, func(pod *snapshot.Pod) bool {
			return pod.Scheduling != snapshot.Unschedulable || pod.Created < cordoned
		})
	})
}

// troubles says what is wrong with the replicas that are not coming back, one clause for each cause.
func (a *audit) troubles(s *standing) string {
	var causes, clauses []string
	pods := map[string][]string{}
	note := func(cause string, pod *snapshot.Pod) {
		if pods[cause] == nil {
			causes = append(causes, cause)
		}
		pods[cause] = append(pods[cause], pod.Name)
	}
	var absent int32
	for _, share := range s.shares {
		for _, pod := range share.stuck {
			note(a.trouble(pod), pod)
		}
		for _, pod := range share.overdue {
			note("stuck terminating", pod)
		}
		absent += share.absent
	}
	for _, cause := range causes {
		clauses = append(clauses, fmt.Sprintf("%s %s %s", phrase.List(pods[cause]), phrase.Choose(len(pods[cause]), "is", "are"), cause))
	}
	if absent > 0 {
		clauses = append(clauses, fmt.Sprintf("%s %s not being created", phrase.Count(absent, "replica"), phrase.Choose(absent, "is", "are")))
	}
	return strings.Join(clauses, "; ")
}

func (a *audit) trouble(pod *snapshot.Pod) string {
	switch reason := pod.BackOff(); {
	case reason == "ErrImagePull":
		// The kubelet alternates between the two reasons, which would rewrite status each time.
		return "in ImagePullBackOff"
	case reason != "":
		return "in " + reason
	case pod.Node == "" && !a.hasSomewhereToGo(pod):
		return "Pending with nowhere to go"
	case pod.Node == "":
		return "Pending for over five minutes"
	}
	return "unready for over five minutes"
}

// troubled names the apps that are under strength.
func (s *standing) troubled() string {
	var names []string
	for _, share := range s.shares {
		if len(share.stuck) > 0 || share.absent > 0 {
			names = append(names, kindAndName(share.app))
		}
	}
	return phrase.List(names)
}
