package sim

import (
	"cmp"
	"context"
	"slices"
	"time"

	"upgradereadiness.dev/operator/internal/analysis/rehearsal/admission"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/model"
	"upgradereadiness.dev/operator/internal/analysis/rehearsal/scheduler"
	"upgradereadiness.dev/operator/internal/snapshot"
)

// lifecycle takes pods from their creation to being ready, as controllers, the scheduler and kubelets do. A pod that
// cannot go on is not tried again until what it waits for has happened.
type lifecycle struct {
	state   *State
	clock   *clock
	options *Options
	bound   func(model.ReplicaID, model.NodeID)

	// fresh holds the replicas that have just lost their pod, and woken those whose wait may be over.
	fresh   []model.ReplicaID
	woken   []podRef
	pending []pendingPod
	waiting map[awaited][]podRef
	// preempted holds the bare pods that had to make way for others.
	preempted []*snapshot.App
	// unsorted means that pods have joined pending since it was last in order of priority.
	unsorted bool
}

type pendingPod struct {
	id       model.ReplicaID
	priority int32
	attempt  scheduler.Attempt
}

func newLifecycle(s *State, clock *clock, options *Options, bound func(model.ReplicaID, model.NodeID)) lifecycle {
	l := lifecycle{state: s, clock: clock, options: options, bound: bound, pending: options.Scratch.pending[:0], fresh: options.Scratch.fresh[:0], waiting: map[awaited][]podRef{}}
	for i, pod := range s.pods {
		switch id := model.ReplicaID(i); {
		case pod.phase == model.Starting:
			l.startTimer(id)
		case pod.phase == model.Missing, pod.phase == model.Pending, pod.phase == model.ContainerCreating && s.cluster.Replaced(id):
			l.woken = append(l.woken, s.ref(id))
		}
	}
	return l
}

// reconcile creates, schedules and starts all the pods that can be.
func (l *lifecycle) reconcile(ctx context.Context) {
	for again := true; again && ctx.Err() == nil; {
		// A controller that has been refused is backing off, so the quota that an eviction frees goes to the newest pod.
		waiting := len(l.pending)
		for _, id := range l.fresh {
			l.create(id)
		}
		// A replacement is scheduled while its predecessor is still stopping, so before other pods can have that one's room.
		if l.fresh = l.fresh[:0]; waiting > 0 {
			l.schedule(ctx, waiting)
		}
		woken := l.woken
		l.woken = nil
		for _, pod := range woken {
			l.resume(pod)
		}
		again = l.schedule(ctx, 0) || len(l.fresh)+len(l.woken) > 0
	}
}

func (l *lifecycle) resume(pod podRef) {
	switch phase := l.state.pods[pod.id].phase; {
	case !l.state.current(pod):
	case phase == model.Missing:
		l.create(pod.id)
	case phase == model.Pending:
		l.enqueue(pod.id)
	case phase == model.ContainerCreating:
		l.start(pod.id)
	}
}

// waits reports whether a pod is held up, and if that can pass has it woken then.
func (l *lifecycle) waits(id model.ReplicaID, h holdup) bool {
	if !h.passes() {
		return h.cause != nil
	}
	l.waiting[h.until] = append(l.waiting[h.until], l.state.ref(id))
	return true
}

func (l *lifecycle) wake(what awaited) {
	if len(l.waiting) == 0 {
		return
	}
	if pods, found := l.waiting[what]; found {
		l.woken = append(l.woken, pods...)
		delete(l.waiting, what)
	}
}

func (l *lifecycle) create(id model.ReplicaID) {
	s := l.state
	if !s.wanted(id) || l.waits(id, s.holdsCreation(id)) {
		return
	}
	s.scheduler.Replace(id)
	s.quota.Take(s.cluster.TemplateOf(id).Charges)
	s.setPhase(id, model.Pending)
	l.enqueue(id)
}

func (l *lifecycle) enqueue(id model.ReplicaID) {
	if s := l.state; s.wanted(id) && (s.cluster.Replaced(id) || !s.unschedulable[id]) {
		priority := s.cluster.TemplateOf(id).Priority
		l.unsorted = l.unsorted || len(l.pending) > 0 && l.pending[len(l.pending)-1].priority < priority
		l.pending = append(l.pending, pendingPod{id: id, priority: priority})
	}
}

// checkEvery is after how many pods the scheduler looks whether it has been cancelled.
const checkEvery = 256

// schedule makes one pass over the pending pods from some index on, the most important first. It reports whether it bound any.
func (l *lifecycle) schedule(ctx context.Context, from int) (progressed bool) {
	if l.unsorted {
		slices.SortStableFunc(l.pending[from:], func(a, b pendingPod) int { return cmp.Compare(b.priority, a.priority) })
		l.unsorted = from > 0
	}
	s, left := l.state, from
	for i := from; i < len(l.pending); i++ {
		pod := &l.pending[i]
		if i%checkEvery == checkEvery-1 && ctx.Err() != nil {
			break
		}
		if len(s.model.Services) > 0 || !pod.attempt.Tried() {
			if l.waits(pod.id, s.holdsStep(s.cluster.TemplateOf(pod.id).Bind)) {
				continue
			}
		}
		node, victims := s.scheduler.Schedule(pod.id, &pod.attempt)
		if node == model.None {
			l.pending[left], left = *pod, left+1
			continue
		}
		for _, victim := range victims {
			if app := s.cluster.TemplateOf(victim).App; app.Source.Bare() {
				l.preempted = append(l.preempted, app.Source)
			}
			l.delete(victim, time.Duration(s.cluster.TemplateOf(victim).Spec.GraceSeconds)*time.Second)
		}
		l.bind(pod.id, node)
		progressed = true
	}
	l.pending = l.pending[:left]
	return progressed
}

func (l *lifecycle) bind(id model.ReplicaID, node model.NodeID) {
	l.state.scheduler.Bind(id, node)
	l.state.setPhase(id, model.ContainerCreating)
	l.bound(id, node)
	if l.options.Observer != nil {
		l.options.Observer.Bound(l.state, id)
	}
	l.start(id)
}

func (l *lifecycle) start(id model.ReplicaID) {
	s := l.state
	if l.waits(id, s.holdsStart(id)) {
		return
	}
	s.setPhase(id, model.Starting)
	if home := s.model.Replicas[id].Home; home != model.None && !s.model.Real(home) {
		// The time that a node takes to join includes that of its daemons.
		l.started(s.ref(id))
	} else {
		l.startTimer(id)
	}
}

func (l *lifecycle) startTimer(id model.ReplicaID) {
	probes := time.Duration(l.state.cluster.TemplateOf(id).ProbeDelaySeconds) * time.Second
	l.clock.after(l.options.Timing.PodReady+probes, event{kind: podStarted, pod: l.state.ref(id)})
}

func (l *lifecycle) started(pod podRef) {
	s, id := l.state, pod.id
	if !s.current(pod) {
		return
	}
	outcome := s.model.Replicas[id].Outcome
	switch {
	case s.lacksProfile(id):
		outcome = model.ContainerCreating
	case s.model.Replicas[id].Phase == model.Starting && !s.cluster.Replaced(id):
		outcome = model.Ready
	}
	if s.setPhase(id, outcome); outcome != model.Ready {
		return
	}
	t := s.cluster.TemplateOf(id)
	for _, service := range t.Backs {
		l.wake(awaited{service: service})
	}
	if t.StatefulSet != nil {
		l.wake(awaited{peer: &s.model.Replicas[id]})
	}
	if t.LeadsRollout {
		l.advanceRollout(t.App)
	}
}

// stopTime is how long a pod with a grace period is taken to need. Only a pod that runs has its preStop hook called.
func (l *lifecycle) stopTime(id model.ReplicaID, grace time.Duration) time.Duration {
	needed := l.options.Timing.PodStop
	if l.state.pods[id].phase == model.Ready {
		needed = max(needed, time.Duration(l.state.cluster.TemplateOf(id).PreStopSeconds)*time.Second)
	}
	return min(grace, needed)
}

// delete takes a pod off its node, and has its controller replace it.
func (l *lifecycle) delete(id model.ReplicaID, grace time.Duration) {
	s, stopTime := l.state, l.stopTime(id, grace)
	l.remove(id)
	switch next := s.model.Replicas[id].Next; {
	case next == nil || !s.wanted(id):
	case next.StatefulSet != nil && stopTime > 0:
		s.setPhase(id, model.Terminating)
		l.clock.after(stopTime, event{kind: podStopped, pod: s.ref(id)})
	default:
		l.stopped(id)
	}
}

// remove takes a pod off its node for good.
func (l *lifecycle) remove(id model.ReplicaID) {
	s := l.state
	s.setPhase(id, model.Gone)
	s.scheduler.Unbind(id)
	s.pods[id].generation++
	t := s.cluster.TemplateOf(id)
	l.releaseOf(t)
	for _, claim := range s.cluster.VolumesOf(id) {
		if claim.OneNode {
			l.wake(awaited{volume: claim})
		}
	}
}

func (l *lifecycle) releaseOf(t *model.Template) {
	if len(t.Charges) > 0 {
		l.release(t.Namespace(), t.Charges)
	}
}

func (l *lifecycle) release(namespace string, charges []admission.Charge) {
	l.state.quota.Release(charges)
	l.wake(awaited{quotaOf: namespace})
}

// stopped has a replica's controller create its next pod.
func (l *lifecycle) stopped(id model.ReplicaID) {
	l.state.setPhase(id, model.Missing)
	l.fresh = append(l.fresh, id)
}

// deleteFinished deletes a node's finished pods, which count against some quotas.
func (l *lifecycle) deleteFinished(node model.NodeID) {
	if s := l.state; !s.cleared.Has(int(node)) {
		s.cleared.Add(int(node))
		for _, pod := range s.model.Nodes[node].Finished {
			l.release(pod.Namespace, pod.Charges)
		}
	}
}
