package model

import (
	"cmp"
	"regexp"
	"slices"

	"upgradereadiness.dev/operator/internal/analysis/nodepool"
	"upgradereadiness.dev/operator/internal/snapshot"
	"upgradereadiness.dev/operator/internal/snapshot/image"
)

// App is a workload with its replicas.
type App struct {
	ID int32
	// Serves marks an app whose pods are there to answer, unlike a Job's or a DaemonSet's.
	Serves bool
	// Placeholder marks an app that only holds room for others, and is meant to wait once they have taken it.
	Placeholder bool
	// Doomed marks an app whose namespace is being deleted, so that nobody misses its pods.
	Doomed bool
	// Rollout is set for a Deployment that has pods to spare because it is between two templates.
	Rollout   *Rollout
	Source    *snapshot.App
	Replicas  []ReplicaID
	Templates []*Template
	// Unplaced says why some successor runs no pod of a DaemonSet that its predecessor runs.
	Unplaced *Cause
}

// Rollout is a Deployment's rolling update, which goes on whenever its new pods are ready.
type Rollout struct {
	// Newest has Gone replicas for the pods that it is yet to be scaled up to.
	Newest   *Controller
	Replicas int32
}

// Controller is one direct owner of pods, such as a ReplicaSet.
type Controller struct {
	// Workload is nil for a custom controller.
	Workload *snapshot.Workload
	// Replicas is in ordinal order for a StatefulSet.
	Replicas []ReplicaID
}

// appBuilder adds the replicas of one app.
type appBuilder struct {
	b   *builder
	app *App
	// perNode means that each pod belongs to its node.
	perNode     bool
	controllers []*Controller

	// These cache the last look-ups, which pays because the replicas of a workload come one after another.
	lastOwner      *snapshot.Owner
	lastController *Controller
	lastKey        templateKey
	lastTemplate   *Template
	lastLineage    *Lineage
}

func (b *builder) addApp(source *snapshot.App) {
	kind := source.Ref.Kind
	a := appBuilder{b: b, perNode: b.runsPerNode(source), app: &App{Source: source, ID: int32(len(b.m.Apps)), Replicas: make([]ReplicaID, 0, len(source.Pods))}}
	a.app.Serves = !source.Bare() && !a.perNode && kind != snapshot.KindJob && kind != snapshot.KindCronJob
	a.app.Placeholder = slices.ContainsFunc(source.Pods[:min(len(source.Pods), 1)], holdsRoom)
	if namespace := snapshot.Namespaces.Get(b.in.Snapshot, "", source.Ref.Namespace); namespace != nil {
		a.app.Doomed = namespace.Terminating
	}
	b.m.Apps = append(b.m.Apps, a.app)
	clear(b.templates)
	for _, pod := range source.Pods {
		a.addPod(pod)
	}
	a.reconcile()
	a.inferOutcomes()
	if a.perNode && source.Workload != nil {
		a.addToNewNodes(source.Workload)
	}
}

var placeholderName = regexp.MustCompile(`over-?provision|placeholder|balloon`)

// holdsRoom reports whether a pod has a negative priority, and runs nothing or says that it is a placeholder.
func holdsRoom(pod *snapshot.Pod) bool {
	return pod.Spec.Priority < 0 && (placeholderName.MatchString(pod.Name+" "+pod.Spec.PriorityClass) ||
		slices.ContainsFunc(pod.Spec.Containers, func(c snapshot.Container) bool { return image.Parse(c.Image).Is("pause") }))
}

func (a *appBuilder) addPod(pod *snapshot.Pod) {
	b, controller := a.b, a.controllerOf(pod)
	node, bound := b.nodeIDs[pod.Node]
	if !bound {
		node = None
	}
	replica := Replica{Pod: pod, Hash: hashOf(pod.Namespace, pod.Name), Node: node, Home: None, Phase: b.phaseOf(pod, bound)}
	if a.perNode {
		home, exists := b.nodeIDs[cmp.Or(pod.Node, pinOf(pod))]
		if replica.Home = home; !exists || pod.Terminating && (pod.Mirror || pod.OfDaemonSet()) {
			b.m.Quota.Release(b.chain.ChargesOf(pod))
			return
		}
	}
	switch {
	case pod.Terminating:
		a.addTerminating(replica, controller)
	case pod.Finished() && bound:
		if charges := b.chain.ChargesOf(pod); len(charges) > 0 {
			b.m.Nodes[node].Finished = append(b.m.Nodes[node].Finished, FinishedPod{pod.Namespace, charges})
		}
	case pod.Finished():
	case replica.Phase == Missing:
		a.addSuccessorOf(replica, controller)
	default:
		replica.Lineage = a.lineageOfPod(pod, controller)
		if replica.Phase == Pending {
			b.makeSchedulable(replica.Current)
		}
		a.add(replica, controller)
	}
}

func (a *appBuilder) lineageOfPod(pod *snapshot.Pod, controller *Controller) *Lineage {
	current, next := a.templateOfPod(pod, controller), a.nextOf(pod, controller)
	if a.lastLineage == nil || *a.lastLineage != (Lineage{Current: current, Next: next}) {
		a.lastLineage = lineageOf(current, next)
	}
	return a.lastLineage
}

// nextOf returns the template of a pod's replacement, or nil.
func (a *appBuilder) nextOf(pod *snapshot.Pod, controller *Controller) *Template {
	if controller == nil {
		return nil
	}
	return a.templateOfNew(a.b.chain.Replacement(pod), controller)
}

// addTerminating keeps a terminating pod only if it hangs. Otherwise its replacement is added: here for a custom
// controller, and by reconcile for a built-in one.
func (a *appBuilder) addTerminating(replica Replica, controller *Controller) {
	pod := replica.Pod
	custom := controller != nil && controller.Workload == nil && !pod.Finished()
	hang := a.b.hangOf(pod, replica.Node)
	switch {
	case hang == nil && custom:
		a.addSuccessorOf(replica, controller)
	case hang == nil:
		a.b.m.Quota.Release(a.b.chain.ChargesOf(pod))
	default:
		// Only a controller that gives its pods fixed names waits for the old one.
		if !custom && (controller == nil || controller.Workload == nil || controller.Workload.StatefulSet == nil) {
			controller = nil
		}
		replica.Phase, replica.Lineage = Terminating, a.lineageOfPod(pod, controller)
		a.b.m.Hung[a.add(replica, controller)] = hang
	}
}

// addSuccessorOf adds the replica of a pod that is about to be gone.
func (a *appBuilder) addSuccessorOf(replica Replica, controller *Controller) {
	a.b.m.Quota.Release(a.b.chain.ChargesOf(replica.Pod))
	if controller == nil {
		return
	}
	standIn := replica.Pod.Clone()
	standIn.Terminating, standIn.Ready, standIn.Phase = false, false, snapshot.Pending
	next := a.nextOf(replica.Pod, controller)
	replica.Pod, replica.Lineage, replica.Node, replica.Phase = standIn, lineageOf(next, next), None, Missing
	a.add(replica, controller)
}

func (b *builder) phaseOf(pod *snapshot.Pod, bound bool) Phase {
	if pod.Scheduling == snapshot.Unschedulable {
		// Only asks to be evaluated again then: until that time a node that a roll has just brought back may yet take the pod.
		b.in.Passed(pod.Created.Time().Add(nodepool.TurnTime))
	}
	switch starting := !pod.Ready && b.in.Starting(pod); {
	case pod.Scheduling == snapshot.Gated:
		return Gone
	case pod.Node == "":
		return Pending
	case !bound:
		// The node has been deleted, and its pods are about to be.
		return Missing
	case pod.Ready:
		return Ready
	case starting:
		return Starting
	case pod.Phase == snapshot.Pending:
		return ContainerCreating
	}
	return Unready
}

func (a *appBuilder) controllerOf(pod *snapshot.Pod) *Controller {
	if pod.Owner == nil || pod.Mirror {
		return nil
	}
	if pod.Owner != a.lastOwner {
		a.lastOwner, a.lastController = pod.Owner, a.controllerFor(a.b.chain.ControllerOf(pod))
	}
	return a.lastController
}

func (a *appBuilder) controllerFor(workload *snapshot.Workload) *Controller {
	for _, controller := range slices.Backward(a.controllers) {
		if controller.Workload == workload {
			return controller
		}
	}
	a.controllers = append(a.controllers, &Controller{Workload: workload, Replicas: make([]ReplicaID, 0, a.expected(workload))})
	return a.controllers[len(a.controllers)-1]
}

// expected is about how many replicas a controller, which may be nil, has.
func (a *appBuilder) expected(workload *snapshot.Workload) int {
	if workload == nil {
		return 0
	}
	return min(max(int(workload.Replicas), 0), len(a.app.Source.Pods))
}

func (a *appBuilder) add(replica Replica, controller *Controller) ReplicaID {
	id := a.b.addReplica(replica)
	if controller != nil {
		controller.Replicas = append(controller.Replicas, id)
	}
	return id
}

func (b *builder) addReplica(replica Replica) ReplicaID {
	id := ReplicaID(len(b.m.Replicas))
	b.m.Replicas = append(b.m.Replicas, replica)
	replica.Current.App.Replicas = append(replica.Current.App.Replicas, id)
	replica.Current.Replicas = append(replica.Current.Replicas, id)
	if replica.Next != nil && replica.Next != replica.Current {
		replica.Next.Replicas = append(replica.Next.Replicas, id)
	}
	return id
}

// standIn returns a pod for a replica that has none, so that a drainer has one to judge.
func standIn(workload *snapshot.Workload, name string, t *Template, claims []string) *snapshot.Pod {
	return &snapshot.Pod{
		Meta: snapshot.Meta{Type: podType, Namespace: workload.Namespace, Name: name},
		Common: &snapshot.Common{
			Template: snapshot.Template{Labels: t.Labels, Annotations: workload.Annotations, Spec: t.Spec},
			Owner:    &snapshot.Owner{Type: *workload.Type, Name: workload.Name}, Claims: claims,
		},
	}
}

var podType = &snapshot.Type{APIVersion: "v1", Kind: "Pod"}
