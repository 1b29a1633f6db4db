package workload

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/schedlint/schedlint/internal/inventory"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/validate"
)

// Reader makes Sets for one cluster. It is safe for concurrent use.
type Reader struct {
	version     validate.Version
	provider    inventory.Provider
	closedWorld bool
	userPlaces  map[groupKind][]place
	// existing is what the cluster already holds, with its workloads finished.
	// Every Set shares them.
	existing []*entry
}

// NewReader decodes what the cluster already holds.
func NewReader(options Options) *Reader {
	r := &Reader{closedWorld: options.ClosedWorld, userPlaces: userPlaces(options.PodSpecs)}
	var held []*manifest.Object
	if cluster := options.Cluster; cluster != nil {
		held, r.provider = cluster.Objects, cluster.Provider
		r.closedWorld = r.closedWorld || cluster.ClosedWorld
		if options.Version == "" {
			options.Version = cluster.Version
		}
	}
	r.version = validate.ParseVersion(options.Version)
	r.existing = r.decodeAll(held, true)
	r.finishAll(r.existing, r.gather(r.existing))
	return r
}

// Read returns the set that these rendered objects make with what the cluster
// holds. The caller must not change it, since Sets share their existing part.
func (r *Reader) Read(objects []*manifest.Object) *Set {
	rendered := r.decodeAll(objects, false)
	entries := surviving(rendered, r.existing)
	cluster := r.gather(entries)
	r.finishAll(rendered, cluster)
	for _, e := range entries {
		for _, d := range e.drafts {
			cluster.Workloads = append(cluster.Workloads, d.Workload)
		}
		if faults := e.faults(); len(faults) > 0 {
			cluster.Faulty = append(cluster.Faulty, Faulty{e.object, faults})
		}
	}
	return cluster.Set
}

// decodeAll returns an entry for each object that bears on scheduling.
func (r *Reader) decodeAll(objects []*manifest.Object, existing bool) []*entry {
	entries := make([]*entry, len(objects))
	inParallel(len(objects), func(i int) { entries[i] = r.decode(objects[i], existing) })
	return slices.DeleteFunc(entries, func(e *entry) bool { return e == nil })
}

func (r *Reader) finishAll(entries []*entry, cluster *facts) {
	inParallel(len(entries), func(i int) {
		for _, d := range entries[i].drafts {
			d.finish(cluster)
		}
	})
}

// batch is how many objects are worth a goroutine's while.
const batch = 64

// inParallel calls do for each index below count.
func inParallel(count int, do func(int)) {
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
			do(i)
		}
	}
	var group sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0)-1, count/batch) {
		group.Go(work)
	}
	work()
	group.Wait()
}
