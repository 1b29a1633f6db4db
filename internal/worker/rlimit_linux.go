package worker

import "syscall"

// capAddressSpace stops one huge allocation before the next look at the heap
// would. The slack covers memory that is mapped but handed back.
func capAddressSpace(memory int64) {
	limit := uint64(2*memory + 512<<20)
	_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: limit, Max: limit}) // fails where a lower cap is in force
}
