package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"upgradereadiness.dev/operator/api/v1alpha1"
	"upgradereadiness.dev/operator/test/bench/synthetic"
	"upgradereadiness.dev/operator/test/toolbox"
)

type pluginRun struct {
	took   time.Duration
	peak   int64
	status v1alpha1.UpgradeReadinessStatus
}

func (b *bench) measurePlugin(ctx context.Context) error {
	run, err := b.medianRun(ctx, "check")
	if err != nil {
		return err
	}
	b.report.note("Plugin, verdict", "%s", describe(run.status))
	b.report.time("Plugin, start to verdict", run.took, targetsFor(b.shape).verdict)
	b.report.memory("Plugin, peak memory", run.peak, targetsFor(b.shape).pluginMemory)
	return b.measureOtherCommands(ctx, run.took)
}

// measureOtherCommands holds can-drain, and a what-if of one workload, against the time that check took.
func (b *bench) measureOtherCommands(ctx context.Context, check time.Duration) error {
	app, patch := b.shape.App(1), filepath.Join(b.cluster.Dir, "patch.yaml")
	text := fmt.Appendf(nil, "apiVersion: apps/v1\nkind: Deployment\nmetadata: {namespace: %s, name: %s}\nspec: {replicas: 12}\n", app.Namespace, app.Name)
	if err := os.WriteFile(patch, text, 0o600); err != nil {
		return err
	}
	for _, command := range [][]string{{"can-drain", synthetic.NodeName(0)}, {"check", "--with", patch}} {
		run, err := b.medianRun(ctx, command...)
		if err != nil {
			return err
		}
		name := strings.Join(command[:len(command)-1], " ")
		b.report.judgeTime("Plugin, "+name, fmt.Sprintf("%.2f s, %s", run.took.Seconds(), mebibytes(run.peak)), "check's time", run.took <= check)
	}
	return nil
}

func (b *bench) measureFiles(ctx context.Context) error {
	dump, err := b.writeDump(b.cluster.Dir)
	if err != nil {
		return err
	}
	defer os.Remove(dump)
	file, err := os.Stat(dump)
	if err != nil {
		return err
	}
	run, err := b.runPlugin(ctx, "check", "-f", dump, "--assume-complete", "--current-version", b.shape.Version)
	if err != nil {
		return err
	}
	b.report.note("check -f, verdict", "%s", describe(run.status))
	b.report.note("check -f, time", "%.2f s for %s", run.took.Seconds(), mebibytes(file.Size()))
	b.report.memory("check -f, peak memory", run.peak, filesTarget)
	return nil
}

// medianRun gives the middle time and the highest peak of three runs.
func (b *bench) medianRun(ctx context.Context, args ...string) (run pluginRun, err error) {
	var peak int64
	took, err := b.median(ctx, func() (_ time.Duration, err error) {
		run, err = b.runPlugin(ctx, args...)
		peak = max(peak, run.peak)
		return run.took, err
	})
	return pluginRun{took, peak, run.status}, err
}

func (b *bench) runPlugin(ctx context.Context, args ...string) (run pluginRun, err error) {
	plugin, err := toolbox.Build(ctx, "kubectl-upgrade_readiness")
	if err != nil {
		return run, err
	}
	readiness, err := b.writeReadiness(b.cluster.Dir)
	if err != nil {
		return run, err
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, plugin, append(args, "--readiness", readiness, "-o", "json")...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "KUBECONFIG="+b.cluster.Kubeconfig), &stdout, &stderr
	started := time.Now()
	if err := cmd.Start(); err != nil {
		return run, err
	}
	// The peak only grows, and can be read until the process ends.
	for peak, err := int64(0), error(nil); err == nil; peak, err = memoryOf(cmd.Process.Pid, "VmHWM") {
		run.peak = peak
		time.Sleep(5 * time.Millisecond)
	}
	exit := cmd.Wait() // not zero for a verdict other than ready
	run.took = time.Since(started)
	if args[0] == "can-drain" && cmd.ProcessState.ExitCode() != 1 {
		return run, nil // Its answer is no UpgradeReadiness.
	}
	var result v1alpha1.UpgradeReadiness
	if err := json.Unmarshal(stdout.Bytes(), &result); err != nil {
		return run, fmt.Errorf("no verdict (%w): %s", exit, stderr.String())
	}
	run.status = result.Status
	return run, nil
}

func describe(status v1alpha1.UpgradeReadinessStatus) string {
	s := status.Summary
	return fmt.Sprintf("%s: %d blockers, %d unknowns, %d warnings", readyReason(status), s.Blockers, s.Unknowns, s.Warnings)
}

func readyReason(status v1alpha1.UpgradeReadinessStatus) string {
	if ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady); ready != nil {
		return ready.Reason
	}
	return v1alpha1.ReasonEvaluating
}
