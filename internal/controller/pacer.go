package controller

import (
	"context"
	"sync"
	"syscall"
	"time"

	"upgradereadiness.dev/operator/internal/collect/live"
)

const (
	// restFactor is how long the operator rests for each second of CPU time that a round took. Evaluations thus use at
	// most a quarter of a core in a cluster that never stops changing.
	restFactor = 3
	// longestRest lets a drain that is stuck show within a minute, however large the cluster.
	longestRest = 30 * time.Second
	// settleTime lets the parts of one change, such as those of one `kubectl apply`, arrive together.
	settleTime = 150 * time.Millisecond
	// minPause keeps a small, busy cluster from being evaluated more often than anyone could notice.
	minPause = 350 * time.Millisecond
)

// pacer decides when all resources are evaluated again. A round is followed by a rest. An edit does not wait for that,
// or for a routine round that is under way, unless the edit before it changed no verdict.
type pacer struct {
	cpuTime func() time.Duration
	poke    chan struct{}

	mu sync.Mutex
	// due holds when a round is wanted for each sort of change.
	due        map[live.Change]time.Time
	restsUntil time.Time
	// editsWait is set from a round for an edit until a verdict changes.
	editsWait bool
	// routine means that the last round began for routine changes alone. interrupt ends the evaluation under way.
	routine   bool
	interrupt context.CancelFunc
}

func newPacer(cpuTime func() time.Duration) *pacer {
	return &pacer{cpuTime: cpuTime, poke: make(chan struct{}, 1), due: map[live.Change]time.Time{}}
}

func (p *pacer) changed(change live.Change) { p.request(change, time.Now().Add(settleTime)) }

// wakeAt asks for a round at a time. An earlier round takes its place, and has to ask again.
func (p *pacer) wakeAt(due time.Time) { p.request(live.Routine, due) }

func (p *pacer) request(change live.Change, due time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if known, found := p.due[change]; !found || due.Before(known) {
		p.due[change] = due
		p.giveWay()
		p.wake()
	}
}

// giveWay ends a routine evaluation that an edit would have to wait for. The edit's round takes in its changes.
func (p *pacer) giveWay() {
	if _, edited := p.due[live.Edit]; edited && p.routine && p.interrupt != nil {
		p.interrupt()
	}
}

func (p *pacer) wake() {
	select {
	case p.poke <- struct{}{}:
	default:
	}
}

// measure runs an evaluation, which reports whether its verdict is new, and lengthens the rest by what it cost.
func (p *pacer) measure(ctx context.Context, evaluate func(context.Context) (changed bool)) {
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	p.mu.Lock()
	p.interrupt = interrupt
	p.giveWay()
	p.mu.Unlock()
	before, changed := p.cpuTime(), false
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		rest := max(time.Until(p.restsUntil), 0) + restFactor*(p.cpuTime()-before)
		p.interrupt, p.editsWait, p.restsUntil = nil, p.editsWait && !changed, time.Now().Add(min(rest, longestRest))
		p.wake()
	}()
	changed = evaluate(ctx)
}

// run calls round whenever one is due, until the context ends.
func (p *pacer) run(ctx context.Context, round func()) {
	for ctx.Err() == nil {
		wait, poke := p.claim(), p.poke
		if wait <= 0 {
			round()
			wait, poke = minPause, nil
		}
		select {
		case <-ctx.Done():
		case <-poke:
		case <-time.After(wait):
		}
	}
}

// claim returns how long it is until the next round. If that is not positive, the round is taken to start.
func (p *pacer) claim() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	wait := time.Hour
	if p.interrupt != nil {
		return wait
	}
	for change, due := range p.due {
		if rests := change == live.Routine || change == live.Edit && p.editsWait; rests && due.Before(p.restsUntil) {
			due = p.restsUntil
		}
		wait = min(wait, time.Until(due))
	}
	if wait <= 0 {
		_, edited := p.due[live.Edit]
		_, lost := p.due[live.SourceLostOrRegained]
		p.editsWait, p.routine, p.restsUntil = edited, !edited && !lost, time.Time{}
		clear(p.due)
	}
	return wait
}

func processCPUTime() time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		return 0
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
