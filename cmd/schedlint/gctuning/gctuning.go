// Package gctuning is imported to make the garbage collector run less often while the heap is small: a run is short
// and makes mostly garbage. It does nothing if GOGC is set, and GOMEMLIMIT holds as usual.
//
// This is done in init and not in main, since the libraries' initialisers would otherwise start several collections.
package gctuning

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// smallGoal is how far the heap may grow between collections, while no more than smallHeap is live.
	smallHeap, smallGoal = 48 << 20, 340 << 20
	// A larger heap grows by largeGrowth or by largePercent, whichever is more. The objects that stay lie scattered among the
	// garbage, and pin its pages, so a fleet that is read in longer strides never gets those back.
	largeGrowth, largePercent = 56 << 20, 25
	// softLimit keeps a large run under 512 MiB, with the program's own code. It is set after the first collection, since a
	// later call of tune can come a whole collection late. It is lifted above hugeHeap, where all the time would go to collecting.
	softLimit, hugeHeap = 440 << 20, 370 << 20
)

func init() {
	if os.Getenv("GOGC") == "" {
		tune(0, math.MaxInt64)
	}
}

// percentFor returns the GOGC for so much live data.
func percentFor(live int) int {
	if live > smallHeap {
		return max(100*largeGrowth/live, largePercent)
	}
	return min(100*smallGoal/(live+1)-100, 800)
}

// tune sets the collector's pace for so much live data, and does so again after the next collection. Limit is the memory
// limit as it was left. One that GOMEMLIMIT or a worker has set stays.
func tune(live int, limit int64) {
	debug.SetGCPercent(percentFor(live))
	if live > 0 && debug.SetMemoryLimit(-1) == limit {
		limit = softLimit
		if live > hugeHeap {
			limit = math.MaxInt64
		}
		debug.SetMemoryLimit(limit)
	}
	runtime.AddCleanup(new(*int), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		tune(int(sample[0].Value.Uint64()), limit)
	}, struct{}{})
}
