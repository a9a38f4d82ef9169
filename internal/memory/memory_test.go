package memory

import (
	"runtime"
	"runtime/metrics"
	"testing"

	. "github.com/onsi/gomega"
)

func TestCollectionsFollowTheSizeOfTheHeap(t *testing.T) {
	g := NewWithT(t)
	percent := func() uint64 {
		runtime.GC()
		setting := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		metrics.Read(setting)
		return setting[0].Value.Uint64()
	}
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "1GiB")
	before := percent()
	Tune()
	g.Expect(percent()).To(Equal(before), "GOMEMLIMIT wins")

	t.Setenv("GOMEMLIMIT", "")
	Tune()
	g.Expect(percent()).To(BeEquivalentTo(mostPercent))

	large := make([]byte, roomyHeap)
	g.Eventually(percent, "10s").Should(BeEquivalentTo(leastPercent))
	runtime.KeepAlive(large)
	g.Eventually(percent, "10s").Should(BeEquivalentTo(mostPercent))
	g.Expect(percentFor(2*step, 0)).To(Equal(50))
	g.Expect(percentFor(2*roomyHeap, 3*roomyHeap)).To(Equal(50))

	ExpectText()
	defer parsing.Store(false)
	g.Expect(percentFor(parsingHeap/2, 0)).To(Equal(100))
}
