// Package launch starts worker processes, the first of them as early as it can.
//
// The libraries take about 10 ms to initialise, which for one chart is most of
// the run, and a worker must do it all again. This package imports so little
// that Go initialises it before them, so the two processes start side by side.
package launch

import (
	"errors"
	"os"
	"runtime"
	"slices"
	"sync/atomic"
)

const marker = "SCHEDLINT_WORKER"

// Child is a running worker: this same program, started again.
type Child struct {
	Process *os.Process
	// These are the parent's ends of the child's pipes.
	Stdin, Stdout, Stderr *os.File
}

var early atomic.Pointer[Child]

func init() {
	renders := len(os.Args) > 1 && slices.Contains([]string{"lint", "explain", "render"}, os.Args[1])
	if renders && runtime.NumCPU() > 1 && !IsChild() {
		if child, err := Start(); err == nil {
			early.Store(child)
		}
	}
}

// IsChild reports whether Start started this process.
func IsChild() bool { return os.Getenv(marker) != "" }

// TakeEarly returns the child that was started with this process, once, or nil.
func TakeEarly() *Child { return early.Swap(nil) }

// Start starts a child.
func Start() (*Child, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	childIn, stdin, inErr := os.Pipe()
	stdout, childOut, outErr := os.Pipe()
	stderr, childErr, errErr := os.Pipe()
	child, ends := &Child{Stdin: stdin, Stdout: stdout, Stderr: stderr}, []*os.File{childIn, childOut, childErr}
	defer closeAll(ends...)
	if err = errors.Join(inErr, outErr, errErr); err == nil {
		child.Process, err = os.StartProcess(program, []string{program}, &os.ProcAttr{Env: append(os.Environ(), marker+"=1"), Files: ends})
	}
	if err != nil {
		child.Close()
		return nil, err
	}
	return child, nil
}

// Close closes the parent's ends of the pipes.
func (c *Child) Close() { closeAll(c.Stdin, c.Stdout, c.Stderr) }

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
