//go:build !linux

package worker

// capAddressSpace has no portable form; watching the heap is the only guard here.
func capAddressSpace(int64) {}
