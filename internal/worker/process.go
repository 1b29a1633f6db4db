// Package worker runs jobs in child processes that can be killed. A few bytes
// of template, YAML or Rego can hang or exhaust a library beyond the reach of
// recover or a context, and must cost one target, not the run.
package worker

import (
	"bufio"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/schedlint/schedlint/internal/source"
)

// memoryVariable marks a process as a worker, and holds its memory limit.
const memoryVariable = "SCHEDLINT_WORKER_MEMORY"

// process is one running worker: this same program, started again.
type process struct {
	command  *exec.Cmd
	stdin    io.Closer
	requests *gob.Encoder
	replies  *gob.Decoder
	stderr   activity
	limits   source.Limits
}

func start(limits source.Limits) (*process, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &process{command: exec.Command(program), limits: limits}
	p.command.Env = append(os.Environ(), memoryVariable+"="+strconv.FormatInt(limits.Memory, 10))
	p.command.Stderr = &p.stderr
	stdin, err := p.command.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := p.command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.stdin = stdin
	p.requests, p.replies = gob.NewEncoder(stdin), gob.NewDecoder(bufio.NewReaderSize(stdout, 1<<16))
	return p, p.command.Start()
}

// call sends one request and waits for its reply. After an error the process is gone.
func (p *process) call(request, reply any) error {
	var late atomic.Bool
	timer := time.AfterFunc(p.limits.Time, func() {
		late.Store(true)
		_ = p.command.Process.Kill()
	})
	err := p.requests.Encode(request)
	if err == nil {
		err = p.replies.Decode(reply)
	}
	if timer.Stop() && err == nil {
		return nil
	}
	p.stop()
	return &Failure{Cause: p.causeOfDeath(late.Load()), Step: p.stderr.step}
}

func (p *process) stop() {
	_ = p.stdin.Close()
	_ = p.command.Process.Kill()
	_ = p.command.Wait()
}

func (p *process) causeOfDeath(late bool) string {
	switch {
	case late:
		return fmt.Sprintf("took longer than %s (limits.time)", p.limits.Time)
	case p.command.ProcessState.ExitCode() == exitOutOfMemory || p.stderr.outOfMemory:
		return fmt.Sprintf("needed more than %d MiB of memory (limits.memory)", p.limits.Memory>>20)
	case p.stderr.stackOverflow:
		return "calls itself without end, and overflowed the stack (limits.memory)"
	case p.stderr.panicked:
		return "crashed the library that reads it"
	}
	return fmt.Sprintf("ended its worker process (%s)", p.command.ProcessState)
}
