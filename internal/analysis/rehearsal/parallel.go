package rehearsal

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
)

// maxWorkers bounds memory on a machine with many cores, as each worker holds a copy of the cluster's state.
const maxWorkers = 8

func workers() int { return min(runtime.GOMAXPROCS(0), maxWorkers) }

// sideBySide calls a function for each number below count, a few at a time and beginning with the lowest. A panic
// reaches the caller.
func sideBySide(count int, do func(i int)) { atMost(workers(), count, do) }

// atMost is sideBySide with a limit of its own, for calls that hold much memory while they wait.
func atMost(limit, count int, do func(i int)) {
	var next atomic.Int64
	var crash atomic.Pointer[string]
	work := func() {
		defer func() {
			if cause := recover(); cause != nil {
				crash.Store(new(fmt.Sprint(cause)))
			}
		}()
		for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
			do(i)
		}
	}
	var running sync.WaitGroup
	for range min(count, limit, workers()) - 1 {
		running.Go(work)
	}
	work()
	if running.Wait(); crash.Load() != nil {
		panic(*crash.Load())
	}
}
