package discover

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/source"
)

// Detector asks the renderers what a path is, and remembers their answers.
type Detector struct {
	tree      *source.Tree
	renderers []*render.Renderer
	// folders is keyed by real path.
	folders map[string][]detected
	files   map[string]detected
	// listed is the last folder that was listed. The walk lists each right after it has been detected.
	listed listing
	// tracked holds, by real folder, the function that says what its repository tracks.
	tracked map[string]func(path string) bool
}

type listing struct {
	folder  string
	entries []source.Entry
	err     error
}

func (d *Detector) list(folder string) ([]source.Entry, error) {
	if d.listed.folder != folder {
		entries, err := d.tree.ReadDir(folder)
		d.listed = listing{folder, entries, err}
	}
	return d.listed.entries, d.listed.err
}

// mayDetect spares a renderer whose main files are patterns from listing every folder once more.
func (d *Detector) mayDetect(renderer *render.Renderer, folder string) bool {
	if !slices.ContainsFunc(renderer.MainFiles, func(name string) bool { return strings.Contains(name, "*") }) {
		return renderer.DetectFolder != nil
	}
	entries, _ := d.list(folder) // the walk reports one that cannot be listed
	return slices.ContainsFunc(entries, func(entry source.Entry) bool { return renderer.IsMainFile(entry.Name) })
}

// detected is a renderer's answer.
type detected struct {
	render.Detection
	renderer *render.Renderer
}

// NewDetector returns a Detector. Of two renderers that detect one file, the first takes it.
func NewDetector(tree *source.Tree, renderers []*render.Renderer) *Detector {
	return &Detector{
		tree: tree, renderers: renderers,
		folders: map[string][]detected{}, files: map[string]detected{}, tracked: map[string]func(string) bool{},
	}
}

// inFolder returns the targets that a folder is. One that owns the folder hides
// the others, unless one of them uses it, as a kustomization may use the chart beside it.
func (d *Detector) inFolder(folder string) []detected {
	found, known := d.folders[folder]
	if known {
		return found
	}
	for _, renderer := range d.renderers {
		if !d.mayDetect(renderer, folder) {
			continue
		}
		if detection := renderer.DetectFolder(d.tree, folder); detection != nil {
			found = append(found, detected{*detection, renderer})
		}
	}
	owner := slices.IndexFunc(found, func(each detected) bool { return each.OwnsFolder })
	user := slices.IndexFunc(found, func(each detected) bool { return slices.Contains(each.Uses, folder) })
	switch {
	case owner >= 0 && user >= 0:
		found = found[user : user+1]
		found[0].OwnsFolder = true
	case owner >= 0:
		found[0], found[owner] = found[owner], found[0]
		for i := 1; i < len(found); i++ {
			const format = "a %s in a %s's folder, of which only the %[2]s is checked"
			found[i].Skip = fmt.Sprintf(format, found[i].renderer.Noun, found[0].renderer.Noun)
		}
	}
	d.folders[folder] = found
	return found
}

// Shared returns a renderer's answer about a folder, if that is a target which shares it with others. Otherwise it is nil.
func (d *Detector) Shared(path string, renderer *render.Renderer) *render.Detection {
	if d.tree.Stat(path) != source.Folder {
		return nil
	}
	for _, found := range d.inFolder(locate(d.tree, path).real) {
		if found.renderer == renderer && found.SharesFolder {
			return &found.Detection
		}
	}
	return nil
}

func hasSuffixOf(renderer *render.Renderer, name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(renderer.Suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// mayBeTarget judges a file by its name alone.
func (d *Detector) mayBeTarget(name string) bool {
	return slices.ContainsFunc(d.renderers, func(renderer *render.Renderer) bool { return hasSuffixOf(renderer, name) })
}

func (d *Detector) inFile(file string) (found detected, ok bool) {
	if known, ok := d.files[file]; ok {
		return known, true
	}
	for _, renderer := range d.renderers {
		if !hasSuffixOf(renderer, file) {
			continue
		}
		if detection := renderer.DetectFile(d.tree, file); detection != nil {
			d.files[file] = detected{*detection, renderer}
			return d.files[file], true
		}
	}
	return found, false
}

// NamedFile returns the target of a file that the user names. A main file stands for its folder.
func (d *Detector) NamedFile(file string) render.Target {
	folder := filepath.Dir(file)
	for _, renderer := range d.renderers {
		if renderer.IsMainFile(filepath.Base(file)) && renderer.DetectFolder(d.tree, folder) != nil {
			return render.Target{Kind: renderer.Kind, Path: folder}
		}
	}
	if found, ok := d.inFile(file); ok {
		return render.Target{Kind: found.renderer.Kind, Path: file}
	}
	return render.Target{Kind: d.renderers[len(d.renderers)-1].Kind, Path: file}
}

// markUsed marks everything that a target uses, at any depth, even outside the search.
func (d *Detector) markUsed(target render.Detection, used map[string]bool) {
	for _, path := range slices.Concat(target.Uses, target.Parts) {
		if used[path] {
			continue
		}
		used[path] = true
		if d.tree.Stat(path) == source.Folder {
			for _, inner := range d.inFolder(path) {
				d.markUsed(inner.Detection, used)
			}
		}
	}
}

// Enclosing is a target in a folder above a file.
type Enclosing struct {
	render.Target
	render.Detection
}

// Above returns the nearest target in the folders above a file, or nil. It passes over Terraform that deploys nothing.
func (d *Detector) Above(file string) *Enclosing {
	for _, folder := range d.tree.FoldersUp(filepath.Dir(file)) {
		for _, found := range d.inFolder(locate(d.tree, folder).real) {
			if found.Skip == "" || !found.SharesFolder {
				return &Enclosing{render.Target{Kind: found.renderer.Kind, Path: folder}, found.Detection}
			}
		}
	}
	return nil
}

// IsOnlyAPart reports a folder that is meant to be included by a target, and is none itself.
func (d *Detector) IsOnlyAPart(folder string) bool {
	found := d.inFolder(locate(d.tree, folder).real)
	return len(found) > 0 && found[0].Skip != "" && !found[0].SharesFolder
}

// PartAbove returns a reason to skip a file that a target in a folder above it
// names as a part of itself, such as a patch. Otherwise it returns "".
func (d *Detector) PartAbove(file string) string {
	for folder := filepath.Dir(file); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		for _, found := range d.inFolder(folder) {
			if slices.Contains(found.Parts, file) {
				return "a patch or another part of a " + found.renderer.Noun
			}
		}
	}
	return ""
}
