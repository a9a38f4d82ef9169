package generate

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// AppLabel holds the name of a pod's app.
const AppLabel = "app"

// An app's image tells the lab's kubelet how its pods fare.
const (
	image = "example.test/app:1"
	// CrashingImage never becomes ready.
	CrashingImage = "example.test/app:broken"
	// FinishingImage succeeds at once.
	FinishingImage = "example.test/task:1"
)

func newApp(kind Kind, namespace, name string, replicas int, cpu string) *App {
	return &App{Kind: kind, Namespace: namespace, Name: name, Replicas: int32(replicas), Template: corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{AppLabel: name}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{container("main", cpu)}},
	}}
}

func container(name, cpu string) corev1.Container {
	return corev1.Container{Name: name, Image: image, Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{
		corev1.ResourceCPU:    resource.MustParse(cpu),
		corev1.ResourceMemory: resource.MustParse("256Mi"),
	}}}
}

// Selector matches the app's pods.
func (a *App) Selector() *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{AppLabel: a.Template.Labels[AppLabel]}}
}

func (d *dice) drawApps() {
	if d.add(6, "injected sidecar") {
		d.Setup = append(d.Setup, Injector{Namespace: Shop, Sidecar: container("mesh", oneOf(d, "100m", "500m", "1"))})
	}
	if d.add(25, "DaemonSet") {
		agent := d.daemonSet("agent", oneOf(d, "100m", "300m", "500m"))
		agent.Template.Spec.PriorityClassName = "system-node-critical"
		if d.chance(50) {
			d.tolerateEverything(agent)
		}
		if d.add(20, "PDB on a DaemonSet") {
			agent.PDBs = []PDB{maxUnavailable(intstr.FromInt32(0))}
		}
		d.Apps = append(d.Apps, agent)
	}
	for _, name := range []string{"web", "api", "db"}[:oneOf(d, 1, 2, 2, 3)] {
		d.Apps = append(d.Apps, d.drawApp(name))
	}
}

// daemonSet keeps off the pool of over 100 nodes, where its pods would take most of a run's time.
func (d *dice) daemonSet(name, cpu string) *App {
	app := newApp(DaemonSet, oneOf(d, Infra, Shop), name, 0, cpu)
	if len(d.Nodes()) > 100 {
		made(&app.affinity().NodeAffinity).RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{nodeTerm(poolLabel, corev1.NodeSelectorOpNotIn, fleetPool)},
		}
	}
	return app
}

func (d *dice) drawApp(name string) *App {
	kind := weighted(d, []option[Kind]{
		{"Deployment", 62, Deployment}, {"StatefulSet", 28, StatefulSet}, {"bare ReplicaSet", 8, ReplicaSet}, {"bare pods", 2, BarePods},
	})
	app := newApp(kind, oneOf(d, Shop, Shop, Data), name, oneOf(d, 1, 2, 2, 2, 3, 3, 4), oneOf(d, "100m", "250m", "500m", "700m", "1", "1500m"))
	if d.chance(75) {
		d.drawPDBs(app)
	}
	if kind != BarePods && d.add(1, "dead scheduler") {
		// Its pods are bound with no regard to fit, so they ask for nothing.
		app.Template.Spec.SchedulerName = DeadScheduler
		noRequests(app)
		return app
	}
	app.Ordered = kind == StatefulSet && d.add(50, "ordered StatefulSet")
	switch {
	case kind == StatefulSet && d.chance(45):
		d.claimPerReplica(app)
	case d.chance(8):
		d.drawTemplateVolume(app)
	}
	d.drawConstraints(app, oneOf(d, 0, 0, 1, 1, 1, 2))
	switch {
	case d.add(1, "all replicas crash"):
		app.Template.Spec.Containers[0].Image = CrashingImage
	case d.add(4, "pending pods kept"):
		app.KeepsPending = true
		app.Replicas++
	}
	return app
}

func (d *dice) drawSinglePods(count int) {
	// Some filters reject a node only once many pods have wanted the same thing.
	contested := weighted(d, []option[func(*App)]{
		{"contested: devices", 1, d.resourceClaim},
		{"contested: a ReadWriteOncePod claim", 1, func(app *App) { d.sharedClaim(app, corev1.ReadWriteOncePod) }},
		{"contested: attachments", 1, func(app *App) { d.ephemeralVolume(app) }},
		{"contested: nothing", 2, func(*App) {}},
	})
	for i := range count {
		app := newApp(BarePods, oneOf(d, Shop, Shop, Data), fmt.Sprintf("pod%d", i), 1, oneOf(d, "50m", "100m", "250m", "500m"))
		// Shared labels give affinity and spread something to count.
		app.Template.Labels[AppLabel] = oneOf(d, "web", "api", "db")
		switch {
		case d.chance(30):
			contested(app)
		case d.chance(25):
			d.claimPerReplica(app)
		default:
			if d.chance(25) {
				d.drawTemplateVolume(app)
			}
		}
		d.drawConstraints(app, d.between(0, 3))
		// With one node to choose from, the scheduler's answer shows what each filter says of that node.
		if d.chance(35) {
			app.Template.Spec.NodeSelector = map[string]string{corev1.LabelHostname: oneOf(d, d.Nodes()...).Name}
		}
		// A preemption would change the cluster between the question and the answer.
		app.Template.Spec.PriorityClassName = ""
		d.Apps = append(d.Apps, app)
	}
}

func (d *dice) drawPDBs(app *App) {
	allBut := func(spare int32) PDB {
		return func(replicas int32) policyv1.PodDisruptionBudgetSpec {
			return minAvailable(intstr.FromInt32(max(0, replicas-spare)))(replicas)
		}
	}
	pdb := allBut(1)
	if app.Kind != BarePods {
		pdb = weighted(d, []option[PDB]{
			{"maxUnavailable 1", 46, maxUnavailable(intstr.FromInt32(1))},
			{"maxUnavailable 2", 8, maxUnavailable(intstr.FromInt32(2))},
			{"maxUnavailable as a percentage", 12, maxUnavailable(intstr.FromString(oneOf(d, "10%", "34%", "50%")))},
			{"minAvailable as a count", 26, allBut(oneOf[int32](d, 1, 1, 2))},
			{"minAvailable as a percentage", 4, minAvailable(intstr.FromString(oneOf(d, "30%", "50%", "60%", "80%")))},
			{"PDB with no headroom", 1, oneOf(d, allBut(0), maxUnavailable(intstr.FromInt32(0)))},
		})
	}
	if d.add(15, "AlwaysAllow") {
		strict := pdb
		pdb = func(replicas int32) policyv1.PodDisruptionBudgetSpec {
			spec := strict(replicas)
			spec.UnhealthyPodEvictionPolicy = new(policyv1.AlwaysAllow)
			return spec
		}
	}
	app.PDBs = []PDB{pdb}
	if d.add(1, "two PDBs on a pod") {
		app.PDBs = append(app.PDBs, allBut(2))
	}
}

func maxUnavailable(value intstr.IntOrString) PDB {
	return func(int32) policyv1.PodDisruptionBudgetSpec {
		return policyv1.PodDisruptionBudgetSpec{MaxUnavailable: &value}
	}
}

func minAvailable(value intstr.IntOrString) PDB {
	return func(int32) policyv1.PodDisruptionBudgetSpec {
		return policyv1.PodDisruptionBudgetSpec{MinAvailable: &value}
	}
}
