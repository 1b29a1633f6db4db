package helm

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
)

// rendered holds the text of each template, by the engine's name for it.
type rendered map[string]string

func isPartial(name string) bool { return strings.HasPrefix(path.Base(name), "_") }

// run renders a variant of the installation.
func (in *installation) run(v variant) (rendered, error) {
	configured, err := in.configure(v)
	if err != nil {
		return nil, err
	}
	return in.execute(configured, configured.values, v.templates)
}

// execute runs Helm's engine, which may change values. changes replace the text of templates.
func (in *installation) execute(c *configuration, values map[string]any, changes edits) (rendered, error) {
	all := repeatedLibraryFiles(c)
	maps.Copy(all, changes)
	maps.Copy(all, in.dropped)
	for _, owner := range c.charts {
		owner.built.Templates = nil
		for _, file := range owner.model.Templates {
			text, changed := all[file]
			if !changed {
				text = file.Data
			}
			owner.built.Templates = append(owner.built.Templates, &chart.File{Name: file.Name, Data: text})
		}
	}
	top := chartutil.Values{
		"Values":       chartutil.Values(values),
		"Capabilities": in.capabilities,
		"Release": map[string]any{
			"Name": in.release.Name, "Namespace": in.release.Namespace,
			"IsInstall": true, "IsUpgrade": false, "Revision": 1, "Service": "Helm",
		},
	}
	release := fixFunctions()
	defer release()
	files, err := engine.Render(c.charts[0].built, top)
	maps.DeleteFunc(files, func(name, text string) bool {
		return strings.HasSuffix(name, "NOTES.txt") || strings.TrimSpace(text) == ""
	})
	return files, err
}

// repeatedLibraryFiles empties all but one copy of a library's file that several
// charts bring. The engine keeps the last definition that it parses, so the copy
// to keep is the one that it comes to last: the shallowest, then the first by name.
func repeatedLibraryFiles(c *configuration) edits {
	libraries := slices.DeleteFunc(slices.Clone(c.charts), func(owner *instance) bool { return !owner.isLibrary() })
	folder := func(owner *instance) string { return owner.built.ChartFullPath() + "/" }
	slices.SortStableFunc(libraries, func(a, b *instance) int {
		return cmp.Or(strings.Count(folder(a), "/")-strings.Count(folder(b), "/"), strings.Compare(folder(a), folder(b)))
	})
	repeated, kept := edits{}, map[string]*chart.File{}
	for _, library := range libraries {
		for _, file := range library.model.Templates {
			// Aliases of one chart share the very same files.
			if first, seen := kept[file.Name]; !seen {
				kept[file.Name] = file
			} else if first != file && bytes.Equal(first.Data, file.Data) {
				repeated[file] = nil
			}
		}
	}
	if len(repeated) > 0 && slices.ContainsFunc(c.charts, includesPartialByPath) {
		clear(repeated)
	}
	return repeated
}

func includesPartialByPath(owner *instance) bool {
	return slices.ContainsFunc(owner.model.Templates, func(file *chart.File) bool {
		return bytes.Contains(file.Data, []byte(`"/_`)) || bytes.Contains(file.Data, []byte("templates/_"))
	})
}

// executeWhatCan renders the actual configuration. While a dependency is
// absent, it leaves out the templates that fail for want of it.
func (in *installation) executeWhatCan() (rendered, error) {
	for {
		files, err := in.execute(in.actual, copyMap(in.actual.values), nil)
		if err == nil {
			return files, in.checkSize(files)
		}
		failure := parseFailure(err, in.actual.templates())
		if !in.dropKnockOns(failure) {
			return nil, in.place(failure)
		}
	}
}

func (in *installation) checkSize(files rendered) error {
	var total int64
	for _, text := range files {
		total += int64(len(text))
	}
	if limit := in.env.Tree.Limits.OutputSize; total > limit {
		return fmt.Errorf("the chart renders more than %d bytes (limits.outputSize)", limit)
	}
	return nil
}

// dropKnockOns empties the templates that a failure shows to need an absent
// dependency, and reports whether there were any.
func (in *installation) dropKnockOns(f failure) bool {
	var signs []string
	for _, owner := range in.actual.charts {
		if owner.absence != nil {
			signs = append(signs, owner.built.Name(), chartutil.GlobalKey, "Subcharts")
			if owner.parent.importsValues() {
				signs = append(signs, "Values")
			}
		}
	}
	if len(signs) == 0 || len(f.frames) == 0 || f.inParsing {
		return false
	}
	undefined := regexp.MustCompile(`(?:no template|^template) ("[^"]+")`).FindStringSubmatch(f.cause)
	evidence := f.expression + f.cause + f.frames[len(f.frames)-1].text()
	if undefined == nil && !slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(evidence, sign) }) {
		return false
	}
	before := len(in.dropped)
	in.dropped[f.frames[0].file] = nil
	// Each failure costs a render, so those that call the same helper go with it.
	for name, other := range in.actual.templates() {
		if undefined != nil && !isPartial(name) && bytes.Contains(other.file.Data, []byte(undefined[1])) && !bytes.Contains(other.file.Data, []byte("define")) {
			in.dropped[other.file] = nil
		}
	}
	return len(in.dropped) > before
}
