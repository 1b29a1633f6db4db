package gitops

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/schedlint/schedlint/internal/source"
)

type gitGenerator struct {
	RepoURL, Revision, PathParamPrefix string
	Directories, Files                 []gitPattern
	Values                             map[string]any
}

type gitPattern struct {
	Path    string
	Exclude bool
}

func (s appSet) fromGit(g gitGenerator, at source.Path) (all []parameters, err error) {
	patterns, find, read := g.Files, s.filesMatching, s.readParameters
	if len(g.Directories) > 0 {
		patterns, find, read = g.Directories, s.foldersMatching, nil
	}
	first := slices.IndexFunc(patterns, func(each gitPattern) bool { return !each.Exclude })
	if first < 0 {
		return nil, nil
	}
	if at := slices.IndexFunc(patterns, func(each gitPattern) bool { return isUnfilled(each.Path) }); at >= 0 {
		first = at
	}
	needed := patterns[first].Path
	if !isUnfilled(needed) { // what matches may be missing, so the top folder tells which repository this is
		topmost, _, _ := strings.Cut(path.Clean(needed), "/")
		needed, _ = doublestar.SplitPattern(topmost + "/")
	}
	root, err := s.open((&argoSource{RepoURL: g.RepoURL, TargetRevision: g.Revision}).repository(), needed, at.Key("repoURL"))
	if err != nil {
		return nil, err
	}
	matches := map[bool][]string{}
	for _, each := range patterns {
		matches[each.Exclude] = append(matches[each.Exclude], find(root, each.Path)...)
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(matches[false]))) {
		if slices.Contains(matches[true], name) {
			continue
		}
		found, folder, file := []parameters{{values: map[string]any{}}}, name, ""
		if read != nil {
			folder, file = path.Dir(name), path.Base(name)
			if found, err = read(confined(root, name)); err != nil {
				return nil, err
			}
		}
		for _, each := range found {
			s.addPath(each.values, g.PathParamPrefix, folder, file)
			if err := s.addValues(each, g.Values, at.Key("values")); err != nil {
				return nil, err
			}
		}
		all = append(all, found...)
	}
	return all, nil
}

// foldersMatching passes over links and hidden folders, as Argo CD does by default.
func (s appSet) foldersMatching(root, pattern string) []string {
	folders := []string{""}
	for segment := range strings.SplitSeq(pattern, "/") {
		var inner []string
		for _, folder := range folders {
			entries, _ := s.env.Tree.ReadDir(confined(root, folder))
			for _, entry := range entries {
				if matches, _ := path.Match(segment, entry.Name); matches && entry.Kind == source.Folder && !entry.Link && entry.Name[0] != '.' {
					inner = append(inner, path.Join(folder, entry.Name))
				}
			}
		}
		folders = inner
	}
	return folders
}

// filesMatching reads a pattern as git ls-files does: * also matches a slash,
// and a folder stands for all that is in it.
func (s appSet) filesMatching(root, pattern string) (files []string) {
	pattern = path.Clean(pattern)
	fixed, _ := doublestar.SplitPattern(pattern)
	names, _ := filesBelow(s.env.Tree, confined(root, fixed), true) // a folder that is missing holds none
	for _, name := range names {
		if name = path.Join(fixed, name); (argoDirectory{Include: pattern}).takes(name) || strings.HasPrefix(name, pattern+"/") {
			files = append(files, name)
		}
	}
	return files
}

// readParameters reads a file that holds one map, or a list of them.
func (s appSet) readParameters(file string) (all []parameters, err error) {
	text, err := s.env.Tree.ReadFile(file)
	if err != nil {
		return nil, err
	}
	content, document, err := s.parse(file, string(text))
	if err != nil {
		return nil, err
	}
	items, isList := content.([]any)
	if !isList {
		items = []any{content}
	}
	for i, item := range items {
		written, isMap := item.(map[string]any)
		at := placeIn(document)
		if isList {
			at = at.at(source.Path{}.Index(i))
		}
		if !isMap && item != nil {
			return nil, source.Errorf(at.line().Span, "%s: a generator's file must hold a map, or a list of maps", s.target.Name)
		}
		all = append(all, s.parametersAt(written, at))
	}
	return all, nil
}

// addPath adds the parameters that say where a folder or file is.
func (s appSet) addPath(values map[string]any, prefix, folder, file string) {
	about := map[string]any{"basename": path.Base(folder), "basenameNormalized": normalize(path.Base(folder))}
	if file != "" {
		about["filename"], about["filenameNormalized"] = file, normalize(file)
	}
	segments := strings.Split(folder, "/")
	if s.GoTemplate {
		about["path"], about["segments"] = folder, segments
		if prefix != "" {
			about = map[string]any{"path": about}
		}
		values[cmp.Or(prefix, "path")] = about
		return
	}
	name := strings.TrimPrefix(prefix+".path", ".")
	maps.Copy(values, flatten(map[string]any{name: about}))
	values[name] = folder
	for i, segment := range segments {
		values[fmt.Sprintf("%s[%d]", name, i)] = segment
	}
}

// addValues adds a generator's values, each filled with the other parameters.
func (s appSet) addValues(to parameters, values map[string]any, at source.Path) error {
	filled, err := s.fillAll(values, to, at)
	if err == nil && len(values) > 0 {
		maps.Copy(to.values, s.parametersAt(map[string]any{"values": filled}, nil).values)
	}
	return err
}
