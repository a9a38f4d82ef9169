package rehearsal

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
)

// maxWorkers bounds memory on a machine with many cores, as each worker holds a copy of the cluster's state.
const maxWorkers = 8

// helpers counts the goroutines that work beside their callers, in all calls of sideBySide together.
var helpers atomic.Int32

// sideBySide calls a function for each number below count, on as many cores as are free. Calls may nest. A panic
// reaches the caller.
func sideBySide(count int, do func(i int)) {
	var next atomic.Int64
	var crash atomic.Pointer[string]
	var running sync.WaitGroup
	var work func()
	work = func() {
		defer func() {
			if cause := recover(); cause != nil {
				crash.Store(new(fmt.Sprint(cause)))
			}
		}()
		for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
			if i+1 < count && takeHelper() {
				running.Go(func() {
					defer helpers.Add(-1)
					work()
				})
			}
			do(i)
		}
	}
	work()
	if running.Wait(); crash.Load() != nil {
		panic(*crash.Load())
	}
}

func workers() int { return min(runtime.GOMAXPROCS(0), maxWorkers) }

func takeHelper() bool {
	if int(helpers.Add(1)) < workers() {
		return true
	}
	helpers.Add(-1)
	return false
}
