package driver

import (
	"regexp"
	"slices"

	"github.com/schedlint/schedlint/internal/cache"
	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/source"
)

// dispatch renders a target or, given queries, traces fields of it: from the
// cache, else in a worker unless it is harmless. An error completes the
// sentence "the target …".
func (d *Driver) dispatch(target render.Target, queries []render.Query) (answer reply, err error) {
	env := d.plan.Env
	job := request{Scope: env.Tree.Scope, WorkingFolder: env.WorkingFolder, Remotes: env.Remotes, Target: target, Queries: queries}
	store := d.cache
	if target.Path == source.Stdin || target.Kind == render.Manifests && len(d.texts.Content(target.Path)) <= smallText {
		store = nil
	}
	job.Record = store != nil
	key := []byte(asJSON(job))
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
