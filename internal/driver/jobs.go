package driver

import (
	"encoding/json"
	"regexp"
	"slices"

	"github.com/schedlint/schedlint/internal/cache"
	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/render/build"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/worker"
)

// request is a job for a worker: to render a target or, with Queries, to trace
// fields of it; or else the job in Policy.
type request struct {
	Scope         source.Scope
	WorkingFolder string
	Remotes       render.Remotes
	// Record asks for the accesses that the cache needs.
	Record bool

	Target  render.Target
	Queries []render.Query
	Policy  *policyJob
}

type reply struct {
	Output render.Output
	// Commented holds the files that were read and may hold a suppression.
	Commented []string
	Locations []source.Location
	Accesses  []source.Access
	Policy    policyReply
}

// ServeIfWorker does a worker's jobs and never returns, if this process is one.
// A program that uses a Driver calls it first.
func ServeIfWorker() {
	if !worker.IsWorker() {
		return
	}
	var targets renderer
	var policies policyRunner
	worker.Serve(func(job request) reply {
		if job.Policy != nil {
			return reply{Policy: policies.answer(job.Scope, *job.Policy)}
		}
		return targets.answer(job)
	})
}

// renderer keeps its last rendering, since a trace often follows the render.
type renderer struct {
	lastTarget string
	last       render.Rendering
	commented  []string
	tree       *source.Tree
}

func (r *renderer) answer(job request) reply {
	if target := identity(job.Target); target != r.lastTarget {
		*r = renderer{lastTarget: target, tree: source.NewTree(job.Scope)}
		if job.Record {
			r.tree = source.NewRecordingTree(job.Scope)
		}
		commented := watchForComments(r.tree, job.Target)
		r.last = build.Render(render.Env{Tree: r.tree, WorkingFolder: job.WorkingFolder, Remotes: job.Remotes}, job.Target)
		r.commented = commented()
	}
	var answer reply
	if job.Queries == nil {
		answer.Output, answer.Commented = r.last.Output, r.commented
	} else if r.last.Trace != nil {
		answer.Locations = r.last.Trace(job.Queries)
	}
	answer.Accesses = r.tree.Accesses()
	return answer
}

// identity is equal for equal plain data.
func identity(value any) string {
	encoded, _ := json.Marshal(value) // plain data always encodes
	return string(encoded)
}

// do answers a job from the cache, else in a worker unless it is harmless. An
// error completes the sentence "the target …".
func (d *Driver) do(target render.Target, queries []render.Query) (answer reply, err error) {
	env := d.plan.Env
	job := request{Scope: env.Tree.Scope, WorkingFolder: env.WorkingFolder, Remotes: env.Remotes, Target: target, Queries: queries}
	store := d.cache
	if target.Path == source.Stdin || target.Kind == render.Manifests && len(d.texts.Content(target.Path)) <= smallText {
		store = nil
	}
	job.Record = store != nil
	key := []byte(identity(job))
	if answer, cached := cache.Get[reply](store, key); cached {
		return answer, nil
	}
	if d.isHarmless(target) {
		answer = new(renderer).answer(job)
	} else if answer, err = d.workers.Call(job); err != nil {
		return answer, err
	}
	accesses := answer.Accesses
	answer.Accesses = nil
	cache.Put(store, key, accesses, answer)
	return answer, nil
}

// smallText is parsed in less time than a worker takes to start.
const smallText = 256 << 10

var anchor = regexp.MustCompile(`&[\w-]`)

// isHarmless reports a plain file of small documents with no anchor, which takes
// time and memory in proportion to its size.
func (d *Driver) isHarmless(target render.Target) bool {
	if target.Kind != render.Manifests {
		return false
	}
	sections, _ := d.texts.Sections(target.Path)
	return !slices.ContainsFunc(sections, func(section source.Section) bool {
		return len(section.Text) > smallText || anchor.Match(section.Text)
	})
}
