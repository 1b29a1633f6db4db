package worker

import (
	"fmt"
	"sync"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/worker/launch"
)

// Pool hands requests to workers. It starts one only when all are busy, so
// its callers' concurrency is what bounds their number.
type Pool[Request, Reply any] struct {
	limits source.Limits

	mutex sync.Mutex
	idle  []*process
}

// NewPool returns a pool whose workers are held to the time and memory of limits.
func NewPool[Request, Reply any](limits source.Limits) *Pool[Request, Reply] {
	pool := &Pool[Request, Reply]{limits: limits}
	if child := launch.TakeEarly(); child != nil {
		pool.idle = append(pool.idle, adopt(child, limits))
	}
	return pool
}

// Call has a worker answer the request. An error completes the sentence
// "the target …", and names the limit that was reached.
func (p *Pool[Request, Reply]) Call(request Request) (Reply, error) {
	var reply Reply
	worker, err := p.take()
	if err != nil {
		return reply, fmt.Errorf("got no worker process: %w", err)
	}
	if err := worker.call(request, &reply); err != nil {
		return *new(Reply), err
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.idle = append(p.idle, worker)
	return reply, nil
}

func (p *Pool[Request, Reply]) take() (*process, error) {
	p.mutex.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		defer p.mutex.Unlock()
		worker := p.idle[last]
		p.idle = p.idle[:last]
		return worker, nil
	}
	p.mutex.Unlock()
	child, err := launch.Start()
	if err != nil {
		return nil, err
	}
	return adopt(child, p.limits), nil
}

// Close ends the workers. No call may be under way.
func (p *Pool[Request, Reply]) Close() {
	var stopping sync.WaitGroup
	for _, worker := range p.idle {
		stopping.Go(worker.stop)
	}
	stopping.Wait()
	p.idle = nil
}
