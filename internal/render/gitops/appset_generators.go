package gitops

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/untyped"
)

// generator holds the kinds that need nothing but the repository.
type generator struct {
	List     listGenerator
	Git      gitGenerator
	Matrix   struct{ Generators []map[string]any }
	Selector *metav1.LabelSelector
}

type listGenerator struct {
	Elements     []map[string]any
	ElementsYaml string
}

// generatorKind returns the one key that says what a generator is, if it has just one.
func generatorKind(written map[string]any) string {
	keys := slices.DeleteFunc(slices.Collect(maps.Keys(written)), func(key string) bool { return key == "selector" || written[key] == nil })
	if len(keys) != 1 {
		return ""
	}
	return keys[0]
}

// generate returns the parameters of each Application of a generator.
func (s appSet) generate(written map[string]any, at source.Path) (all []parameters, err error) {
	var g generator
	encoded, _ := json.Marshal(written) // it was decoded from JSON
	if json.Unmarshal(encoded, &g) != nil {
		return nil, s.broken(at, "a field of this generator has the wrong type")
	}
	switch kind := generatorKind(written); kind {
	case "list":
		all, err = s.fromList(g.List, at.Key(kind))
	case "git":
		all, err = s.fromGit(g.Git, at.Key(kind))
	case "matrix":
		all, err = s.fromMatrix(g.Matrix.Generators, at.Key(kind, "generators"))
	default:
		err = s.elsewhere(at, "only list, git and matrix generators are followed; %s", generateAdvice)
	}
	if err != nil || g.Selector == nil {
		return all, err
	}
	selector, err := metav1.LabelSelectorAsSelector(g.Selector)
	if err != nil { // Argo CD takes more than labels here
		return nil, s.elsewhere(at.Key("selector"), "its selector is no label selector; %s", generateAdvice)
	}
	return slices.DeleteFunc(all, func(each parameters) bool {
		set := labels.Set{}
		for name, value := range flatten(each.values) {
			set[name] = value.(string)
		}
		return !selector.Matches(set)
	}), nil
}

func (s appSet) fromList(list listGenerator, at source.Path) (all []parameters, err error) {
	for i, element := range list.Elements {
		at := at.Key("elements").Index(i)
		if key, found := firstNotText(element); found && !s.GoTemplate {
			return nil, s.broken(at.Join(key), "%s must be a string, unless goTemplate is set", key)
		}
		all = append(all, s.parametersAt(element, s.spec.at(at)))
	}
	more, err := fromYAML[[]map[string]any](list.ElementsYaml)
	if err != nil {
		return nil, s.broken(at.Key("elementsYaml"), "elementsYaml is no list of maps")
	}
	for _, element := range more {
		all = append(all, parameters{values: element})
	}
	return all, nil
}

// firstNotText finds what a list's element cannot hold without goTemplate.
func firstNotText(element map[string]any) (path source.Path, found bool) {
	for _, key := range slices.Sorted(maps.Keys(element)) {
		if inner, isMap := element[key].(map[string]any); isMap && key == "values" {
			if path, found = firstNotText(inner); found {
				return source.Keys(key).Join(path), true
			}
		} else if _, isText := element[key].(string); !isText {
			return source.Keys(key), true
		}
	}
	return nil, false
}

// fromMatrix pairs each result of the first generator with each that the
// second gives once it is filled with that result.
func (s appSet) fromMatrix(generators []map[string]any, at source.Path) (all []parameters, err error) {
	if len(generators) != 2 {
		return nil, s.broken(at, "a matrix takes exactly two generators")
	}
	firsts, err := s.generate(generators[0], at.Index(0))
	if err != nil {
		return nil, err
	}
	for _, first := range firsts {
		filled, err := s.fillGenerator(generators[1], first, at.Index(1))
		if err != nil {
			return nil, err
		}
		seconds, err := s.generate(filled, at.Index(1))
		if err != nil {
			return nil, err
		}
		if len(all)+len(seconds) > mostReleases {
			return nil, s.broken(at, "it makes more than %d Applications", mostReleases)
		}
		for _, second := range seconds {
			for _, name := range slices.Sorted(maps.Keys(first.values)) {
				if other, shared := second.values[name]; shared && !s.GoTemplate && !reflect.DeepEqual(other, first.values[name]) {
					return nil, s.broken(at, "both generators set %s, to different values", name)
				}
			}
			all = append(all, parameters{untyped.Merge(second.values, first.values), slices.Concat(first.origins, second.origins)})
		}
	}
	return all, nil
}

// fillGenerator leaves alone each of a git generator's values that needs a
// parameter of its own, and any kind of generator that is not followed.
func (s appSet) fillGenerator(written map[string]any, given parameters, at source.Path) (map[string]any, error) {
	if !slices.Contains([]string{"list", "git", "matrix"}, generatorKind(written)) {
		return written, nil
	}
	git, _ := written["git"].(map[string]any)
	values, _ := git["values"].(map[string]any)
	if values != nil {
		written, git = maps.Clone(written), maps.Clone(git)
		written["git"], git["values"] = git, nil
	}
	filled, err := s.fillAll(written, given, at)
	if err != nil {
		return nil, err
	}
	if values != nil {
		s.GoTemplateOptions, values = []string{"missingkey=error"}, maps.Clone(values)
		for name, value := range values {
			if resolved, err := s.fillAll(value, given, at); err == nil {
				values[name] = resolved
			}
		}
		return untyped.Merge(filled.(map[string]any), map[string]any{"git": map[string]any{"values": values}}), nil
	}
	return filled.(map[string]any), nil
}
