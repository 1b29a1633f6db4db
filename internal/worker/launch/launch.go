// Package launch starts worker processes, the first of them as early as it can.
//
// The libraries take about 10 ms to initialise, which for one chart is most of
// the run, and a worker must do it all again. This package imports so little
// that Go initialises it before them, so the two processes start side by side.
package launch

import (
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"sync/atomic"
)

const marker = "SCHEDLINT_WORKER"

// Child is a running worker: this same program, started again.
type Child struct {
	Command        *exec.Cmd
	Stdin          io.WriteCloser
	Stdout, Stderr io.Reader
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
	child := &Child{Command: exec.Command(program)}
	child.Command.Env = append(os.Environ(), marker+"=1", "GOGC=400") // as TuneCollector, but from the first allocation
	if child.Stdin, err = child.Command.StdinPipe(); err != nil {
		return nil, err
	}
	if child.Stdout, err = child.Command.StdoutPipe(); err != nil {
		return nil, err
	}
	if child.Stderr, err = child.Command.StderrPipe(); err != nil {
		return nil, err
	}
	return child, child.Command.Start()
}
