// Package collector trades memory for speed while there is memory to spare: a
// run is short and makes mostly garbage. It imports so little that this takes
// effect before the libraries initialise, which would else start a collection.
package collector

import "runtime/debug"

// comfortable keeps a process under 512 MiB, unless its live data needs more.
const comfortable = 400 << 20

func init() {
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(comfortable)
}

// StayBelow makes the collector work harder well before memory is reached.
func StayBelow(memory int64) { debug.SetMemoryLimit(min(comfortable, memory*3/4)) }
