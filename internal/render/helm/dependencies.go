package helm

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/source"
)

// addDependencies gives c what helm dependency build would put in its charts
// folder. What cannot be had gets an empty stand-in, so that Helm can still
// tell whether it is enabled.
func (l *chartLoader) addDependencies(c *chartSource) {
	vendored := slices.Clone(c.subcharts)
	for i, dependency := range c.model.Metadata.Dependencies {
		if slices.ContainsFunc(vendored, func(sub *chartSource) bool { return sub.model.Name() == dependency.Name }) {
			continue
		}
		remote := render.Remote{URL: dependency.Repository, Chart: dependency.Name, Version: lockedVersion(c.model, i)}
		sub, problem := l.find(c, remote)
		if sub == nil {
			sub = l.standIn(c, i, problem)
		}
		// Helm pairs a chart with its entry by name and version.
		sub.model.Metadata.Name = dependency.Name
		if !chartutil.IsCompatibleRange(dependency.Version, sub.model.Metadata.Version) {
			dependency.Version = sub.model.Metadata.Version
		}
		if !slices.ContainsFunc(c.subcharts, func(other *chartSource) bool {
			return other.model.Name() == dependency.Name && other.model.Metadata.Version == sub.model.Metadata.Version
		}) {
			c.subcharts = append(c.subcharts, sub)
		}
	}
}

// lockedVersion returns the version that Chart.lock gives a dependency, else that of its entry.
func lockedVersion(model *chart.Chart, index int) string {
	wanted := model.Metadata.Dependencies[index]
	if model.Lock == nil {
		return wanted.Version
	}
	version := wanted.Version
	for i, locked := range model.Lock.Dependencies {
		// Aliases of one chart differ only in their position.
		if locked != nil && locked.Name == wanted.Name && locked.Version != "" && (i == index || version == wanted.Version) {
			version = locked.Version
		}
	}
	return version
}

// find loads a dependency of c, or says why it cannot.
func (l *chartLoader) find(c *chartSource, remote render.Remote) (*chartSource, render.Problem) {
	at, found := l.env.Find(remote)
	if folder, isLocal := strings.CutPrefix(remote.URL, "file://"); isLocal && !found {
		if at = filepath.FromSlash(folder); !filepath.IsAbs(at) {
			at = filepath.Join(c.path, at)
		}
		if found = l.tree.Stat(at) != source.Missing; !found {
			return nil, render.Problem{Message: fmt.Sprintf("the dependency %s is not in charts/, and %s does not exist", remote.Chart, remote.URL)}
		}
	}
	switch {
	case !found && remote.URL == "":
		return nil, render.Problem{NotAtHand: true, Message: fmt.Sprintf("the dependency %s is not in charts/, and names no repository", remote.Chart)}
	case !found:
		return nil, render.Problem{NotAtHand: true, Remote: &remote, Message: fmt.Sprintf("the dependency %s is not in charts/ or in the cache; run `schedlint deps` to fetch it", remote)}
	}
	for user := c; user != nil; user = user.parent {
		if user.path == at {
			return nil, render.Problem{Message: fmt.Sprintf("the dependency %s leads back to a chart that depends on it", remote.Chart)}
		}
	}
	sub, err := l.open(at, c)
	if err != nil {
		failure := source.Errors(err, source.Span{})[0]
		if !source.Within(at, failure.Span.File) || l.tree.Stat(failure.Span.File) != source.File {
			failure.Span = source.Span{}
		}
		return nil, render.Problem{Span: failure.Span, Message: failure.Message}
	}
	return sub, render.Problem{}
}

// standIn returns an empty chart in the place of the dependency of c at index.
func (l *chartLoader) standIn(c *chartSource, index int, problem render.Problem) *chartSource {
	// Each entry gets a version of its own, since two of one name may lack different things.
	metadata := &chart.Metadata{APIVersion: chart.APIVersionV2, Version: fmt.Sprintf("0.0.0-absent.%d", index)}
	c.model.Metadata.Dependencies[index].Version = metadata.Version
	sub := &chartSource{model: &chart.Chart{Metadata: metadata}, parent: c}
	sub.defaults = &valueSet{chart: sub}
	sub.absence = func() render.Problem {
		if problem.Span.File == "" {
			problem.Span = l.dependencyEntry(c, index)
		}
		return problem
	}
	return sub
}

// absences returns a problem for each enabled dependency that could not be loaded.
func (c *configuration) absences() (problems []render.Problem) {
	for _, instance := range c.charts {
		if instance.absence != nil {
			problems = append(problems, instance.absence())
		}
	}
	return problems
}
