package lab

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"upgradereadiness.dev/operator/test/accuracy/generate"
	"upgradereadiness.dev/operator/test/testcluster"
)

// renamed returns a node like the given one of a pool, but for its name and hostname.
func renamed(node *corev1.Node, suffix string) *corev1.Node {
	twin := node.DeepCopy()
	twin.Name += suffix
	twin.Labels[corev1.LabelHostname] = twin.Name
	return twin
}

func successors(nodes []*corev1.Node) []*corev1.Node {
	next := make([]*corev1.Node, len(nodes))
	for i, node := range nodes {
		next[i] = renamed(node, "-new")
	}
	return next
}

// forEachNode makes a write for each node, and returns those for which it went through. A refusal is noted as a stall.
func (r *roller) forEachNode(nodes []*corev1.Node, write func(*corev1.Node) error) (done []*corev1.Node, err error) {
	for _, node := range nodes {
		switch err := write(node); {
		case err == nil:
			done = append(done, node)
		case refused(err):
			r.stalls = append(r.stalls, r.harm(Subject{"Node", node.Name}, "%v", err))
		default:
			return nil, fmt.Errorf("node %s: %w", node.Name, err)
		}
	}
	return done, nil
}

func (r *roller) setCordon(ctx context.Context, node *corev1.Node, cordon bool) error {
	if now := r.view.nodes.get("", node.Name); now != nil && now.Spec.Unschedulable == cordon {
		return nil
	}
	change := testcluster.Uncordoned
	if cordon {
		change = testcluster.Cordoned
	}
	return r.edit(ctx, generate.Edit{Object: node, Manager: "kubectl", Change: func(o client.Object) { change(o.(*corev1.Node)) }}, "")
}

// register does what a kubelet does each time that it starts. A new node that is to get daemons is cordoned until they are bound.
func (r *roller) register(ctx context.Context, node *corev1.Node) error {
	exists := r.view.nodes.get("", node.Name) != nil
	booting := clone(node)
	if len(r.view.daemonSets.all()) > 0 {
		testcluster.Cordoned(booting)
	}
	err := r.create(ctx, asKubelet, booting)
	switch {
	case exists && (apierrors.IsAlreadyExists(err) || apierrors.IsForbidden(err)):
		return nil
	case err != nil:
		return err
	}
	return r.create(ctx, asKubelet, r.subject.Companions(node)...)
}

// join brings nodes, new or returning, into service. It returns those that made it.
func (r *roller) join(ctx context.Context, nodes []*corev1.Node) ([]*corev1.Node, error) {
	registered, err := r.forEachNode(nodes, func(node *corev1.Node) error { return r.register(ctx, node) })
	if err != nil || len(registered) == 0 {
		return nil, err
	}
	if err := r.settle(ctx); err != nil {
		return nil, err
	}
	registered = slices.DeleteFunc(registered, func(node *corev1.Node) bool {
		return !slices.Contains(names(r.subject.Nodes()), node.Name) && r.lacksCriticalDaemon(node)
	})
	opened, err := r.forEachNode(registered, func(node *corev1.Node) error { return r.setCordon(ctx, node, false) })
	if err != nil || len(opened) == 0 {
		return nil, err
	}
	return opened, r.step(ctx, "open %v", names(opened))
}

// lacksCriticalDaemon notes a stall if a node-critical DaemonSet that ran before the roll has no pod for a node. Such a
// DaemonSet stands for the network agent, without which a real node never becomes ready.
func (r *roller) lacksCriticalDaemon(node *corev1.Node) bool {
	for _, set := range r.view.daemonSets.all() {
		subject, pod := Subject{"DaemonSet", set.Name}, &corev1.Pod{Spec: set.Spec.Template.Spec}
		selected, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node) // The API server has validated the terms.
		repelled := slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
			return taint.Effect != corev1.TaintEffectPreferNoSchedule && !scheduling.TolerationsTolerateTaint(logr.Discard(), pod.Spec.Tolerations, &taint, false)
		})
		if pod.Spec.PriorityClassName != "system-node-critical" || r.before.ready[subject] == 0 || !selected || repelled {
			continue
		}
		if !r.view.pods.has(func(pod *corev1.Pod) bool { return metav1.IsControlledBy(pod, set) && nodeOf(pod) == node.Name }) {
			r.stalls = append(r.stalls, r.harm(subject, "node %s has no pod of it, and so does not become ready", node.Name))
			return true
		}
	}
	return false
}

func (r *roller) deleteNodes(ctx context.Context, nodes ...*corev1.Node) error {
	var errs []error
	for _, node := range nodes {
		for _, object := range append(r.subject.Companions(node), node) {
			errs = append(errs, r.remove(ctx, object))
		}
	}
	return errors.Join(append(errs, r.step(ctx, "delete %v", names(nodes)))...)
}

// An autoscaler adds a node when a pending pod would run on it. It finds that out by trying.
type autoscaler struct {
	// pools hold how much each can still grow.
	pools []generate.Pool
	tried int
	// inVain is the view's progress when no new node last helped, so that the same state is not tried twice.
	inVain string
}

func (r *roller) scaleUp(ctx context.Context) (bool, error) {
	pending := r.view.pods.where(func(pod *corev1.Pod) bool { return rejection(pod) != nil && nodeOf(pod) == "" })
	if len(pending) == 0 || r.view.progress() == r.autoscaler.inVain {
		return false, nil
	}
	for i := range r.autoscaler.pools {
		pool := &r.autoscaler.pools[i]
		if pool.Growth == 0 {
			continue
		}
		for _, template := range pool.Nodes {
			r.autoscaler.tried++
			node := renamed(template, fmt.Sprintf("-extra%d", r.autoscaler.tried))
			if _, err := r.join(ctx, []*corev1.Node{node}); err != nil {
				return false, err
			}
			if slices.ContainsFunc(r.view.pods.where(on(node.Name)), func(pod *corev1.Pod) bool { return slices.Contains(names(pending), pod.Name) }) {
				pool.Growth--
				return true, nil
			}
			if err := r.deleteNodes(ctx, node); err != nil {
				return false, err
			}
		}
	}
	r.autoscaler.inVain = r.view.progress()
	return false, nil
}
