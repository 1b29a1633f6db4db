// Package collector trades memory for speed while there is memory to spare: a
// run is short and makes mostly garbage. It imports so little that this takes
// effect before the libraries initialise, which would else start a collection.
package collector

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// comfortable keeps a process under 512 MiB, unless its live data needs more.
const comfortable = 400 << 20

// ceiling is 0 where there is none.
var ceiling atomic.Int64

func init() {
	debug.SetGCPercent(800)
	debug.SetMemoryLimit(comfortable)
	afterNextCollection()
}

// StayBelow makes the collector work harder well before memory is reached.
func StayBelow(memory int64) {
	ceiling.Store(memory * 3 / 4)
	setLimit(0)
}

// afterNextCollection lets the limit grow with the live data. Held just above
// that, the collector would run without pause.
func afterNextCollection() {
	runtime.AddCleanup(new(*int), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		setLimit(int64(live[0].Value.Uint64()))
		afterNextCollection()
	}, struct{}{})
}

func setLimit(live int64) {
	limit := max(comfortable, 2*live)
	if most := ceiling.Load(); most > 0 {
		limit = min(limit, most)
	}
	debug.SetMemoryLimit(limit)
}
