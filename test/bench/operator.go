package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/test/testcluster"
	"upgradereadiness.dev/operator/test/toolbox"
)

// operatorRun is the operator under measurement, with the shipped RBAC.
type operatorRun struct {
	*bench
	process  *testcluster.Process
	statuses watch.Interface
	// status is the latest that was taken from statuses, and resource its object.
	status   v1alpha1.UpgradeReadinessStatus
	resource types.UID
}

func (b *bench) measureOperator(ctx context.Context) error {
	manager, err := toolbox.Build(ctx, "manager")
	if err != nil {
		return err
	}
	identity, err := b.cluster.ServiceAccount(ctx, "upgrade-readiness-system", "upgrade-readiness-controller-manager")
	if err != nil {
		return err
	}
	watcher, err := client.NewWithWatch(b.cluster.Config, client.Options{Scheme: b.cluster.Client.Scheme()})
	if err != nil {
		return err
	}
	o := &operatorRun{bench: b}
	if o.statuses, err = watcher.Watch(ctx, &v1alpha1.UpgradeReadinessList{}); err != nil {
		return err
	}
	defer o.statuses.Stop()
	defer o.stop()

	took, err := b.median(ctx, func() (time.Duration, error) {
		return o.restart(ctx, testcluster.Command{Path: manager, Kubeconfig: identity.Kubeconfig, Args: []string{"--health-probe-bind-address=0"}})
	})
	if err != nil {
		return err
	}
	b.report.time("Operator, start to first verdict", took, targetsFor(b.shape).verdict)
	if err := o.reportPeak("Operator, peak memory by then"); err != nil {
		return err
	}
	b.report.note("Operator, verdict", "%s", describe(o.status))

	if err := b.runSteps(ctx, step{"change", o.measureChange}, step{"steady", o.measureSteadyState}, step{"churn", o.measureChurn}); err != nil {
		return err
	}
	return o.reportPeak("Operator, peak memory in all")
}

func (o *operatorRun) reportPeak(name string) error {
	peak, err := memoryOf(o.process.PID(), "VmHWM")
	o.report.memory(name, peak, memoryTarget)
	return err
}

// restart starts the operator afresh on a new resource, and times its first verdict.
func (o *operatorRun) restart(ctx context.Context, manager testcluster.Command) (_ time.Duration, err error) {
	o.stop()
	readiness := o.readiness.DeepCopy()
	if err := errors.Join(client.IgnoreNotFound(o.cluster.Client.Delete(ctx, readiness)), o.cluster.Client.Create(ctx, readiness)); err != nil {
		return 0, err
	}
	started := time.Now()
	if o.process, err = o.cluster.StartProcess(manager); err != nil {
		return 0, err
	}
	err = o.await(ctx, func() bool { return o.resource == readiness.UID && readyReason(o.status) != v1alpha1.ReasonEvaluating })
	return time.Since(started), err
}

func (o *operatorRun) stop() {
	if o.process != nil {
		o.process.Kill()
	}
}

// await takes in new statuses until done.
func (o *operatorRun) await(ctx context.Context, done func() bool) error {
	return o.observe(ctx, 5*time.Minute, done, errors.New("the status that was awaited did not come"))
}

// observe calls seen after each new status, until that returns true. If the time runs out first, it returns onTimeout.
func (o *operatorRun) observe(ctx context.Context, limit time.Duration, seen func() bool, onTimeout error) error {
	for timeout := time.After(limit); ; {
		select {
		case event := <-o.statuses.ResultChan():
			readiness, ok := event.Object.(*v1alpha1.UpgradeReadiness)
			if !ok {
				return errors.Join(errors.New("the watch on the status ended"), ctx.Err())
			}
			if o.status, o.resource = readiness.Status, readiness.UID; seen() {
				return nil
			}
		case <-o.process.Exited():
			return fmt.Errorf("the operator exited:\n%s", o.process.Log())
		case <-timeout:
			return onTimeout
		}
	}
}

// blockAndFix adds a budget that allows no eviction and removes it, and times how long each takes to show.
func (o *operatorRun) blockAndFix(ctx context.Context) (took []time.Duration, err error) {
	budget, before := o.shape.App(1).Budget(false), o.status.Summary.Blockers
	for _, blocked := range []bool{true, false} {
		started := time.Now()
		if blocked {
			err = o.cluster.Client.Create(ctx, budget)
		} else {
			err = o.cluster.Client.Delete(ctx, budget)
		}
		if err != nil {
			return nil, err
		}
		if err := o.await(ctx, func() bool { return blocked == (o.status.Summary.Blockers > before) }); err != nil {
			return nil, err
		}
		took = append(took, time.Since(started))
	}
	return took, nil
}

// slowestChange makes twelve changes, each as soon as the one before has shown.
func (o *operatorRun) slowestChange(ctx context.Context) (time.Duration, error) {
	if err := o.collectAPIServerGarbage(ctx); err != nil {
		return 0, err
	}
	var all []time.Duration
	for range 6 {
		took, err := o.blockAndFix(ctx)
		if err != nil {
			return 0, err
		}
		all = append(all, took...)
	}
	return slices.Max(all), nil
}

func (o *operatorRun) measureChange(ctx context.Context) error {
	slowest, err := o.slowestChange(ctx)
	if err == nil {
		o.report.time("Change to new status, slowest of 12", slowest, targetsFor(o.shape).change)
	}
	return err
}

func (o *operatorRun) measureSteadyState(ctx context.Context) error {
	// The Events of the first verdict are written at a gentle pace.
	if err := o.observe(ctx, 15*time.Second, func() bool { return false }, nil); err != nil {
		return err
	}
	started, expiry, renewals := time.Now(), o.status.ValidUntil, 0
	cores, err := o.coresDuring(func() error {
		return o.observe(ctx, o.steady, func() bool {
			if o.status.ValidUntil.Sub(expiry.Time) >= 4*time.Minute {
				renewals++
			}
			expiry = o.status.ValidUntil
			return false
		}, nil)
	})
	if err != nil {
		return err
	}
	requests, err := o.audit.since(started)
	lists, writes := 0, 0
	for _, request := range requests {
		if request.Verb != "list" {
			writes++
		} else if uri, err := url.Parse(request.RequestURI); err != nil || uri.Query().Get("limit") != "1" {
			lists++
		}
	}
	o.report.note("Steady state", "%s at %.3f cores, %d renewals", o.steady, cores, renewals)
	o.report.count("Steady state, lists of more than one object", lists, 0)
	o.report.count("Steady state, writes other than renewals", writes-renewals, 0)
	return err
}

func (o *operatorRun) coresDuring(run func() error) (float64, error) {
	started := time.Now()
	before, err := cpuTimeOf(o.process.PID())
	if err := errors.Join(err, run()); err != nil {
		return 0, err
	}
	after, err := cpuTimeOf(o.process.PID())
	return (after - before).Seconds() / time.Since(started).Seconds(), err
}
