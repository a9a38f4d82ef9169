// Package memory sets up the garbage collector for a program that streams far more than it keeps.
package memory

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

const (
	// roomyHeap is the size up to which the heap may grow by step between two collections. A larger step leaves holes
	// between the objects that are kept, which the rehearsal's large arrays cannot use.
	roomyHeap, step = 96 << 20, 12 << 20
	// parsingHeap takes the place of both while text is parsed, which makes several times the garbage.
	parsingHeap = 220 << 20
	// The heap grows by these shares of what is live, at least and at most, between two collections.
	leastPercent, mostPercent = 9, 200
)

var parsing atomic.Bool

// ExpectText trades memory for speed, in a process that reads the cluster from files.
func ExpectText() { parsing.Store(true) }

// Tune collects seldom while the heap is small, and often once it is large. It sets no memory limit, near which the
// collector would run without pause. GOMEMLIMIT and GOGC, if set, are left in charge.
func Tune() {
	if os.Getenv("GOMEMLIMIT") == "" && os.Getenv("GOGC") == "" {
		adjustAfterEachCollection(0)
	}
}

// adjustAfterEachCollection takes the most that has been live so far.
func adjustAfterEachCollection(most int64) {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := int64(sample[0].Value.Uint64())
	debug.SetGCPercent(percentFor(live, most))
	// The runtime batches tiny objects only if they hold no pointer, so the next collection is sure to free this one.
	runtime.AddCleanup(new(*byte), adjustAfterEachCollection, max(most, live))
}

// percentFor also lets the heap grow back to the most that has been live, which each evaluation will need again.
func percentFor(live, most int64) int {
	roomy := max(min(live+step, roomyHeap), most)
	if parsing.Load() {
		roomy = max(parsingHeap, most)
	}
	return int(min(max(100*(roomy-live)/max(live, 1), leastPercent), mostPercent))
}
