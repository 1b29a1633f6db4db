package gitops

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/render"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/untyped"
)

type applicationSetSpec struct {
	Generators        []map[string]any
	Template          map[string]any
	TemplatePatch     string
	GoTemplate        bool
	GoTemplateOptions []string
}

// appSet is the rendering of an ApplicationSet. It gives Applications, which
// are then followed like any others.
type appSet struct {
	*job
	applicationSetSpec
}

func (j *job) renderApplicationSet() (render.Rendering, error) {
	s := appSet{job: j}
	if err := j.decodeSpec(&s.applicationSetSpec); err != nil {
		return render.Rendering{}, err
	}
	if len(s.Generators) == 0 || s.Template == nil {
		return render.Rendering{}, errFragment
	}
	var parts []render.Rendering
	var failures []error
	for i, written := range s.Generators {
		made, err := s.applications(written, source.Keys("generators").Index(i))
		parts, failures = append(parts, made...), append(failures, err)
	}
	whole, err := concat(parts...), errors.Join(failures...)
	if conflict := s.checkTogether(whole.Objects); conflict != nil {
		return render.Rendering{}, errors.Join(err, conflict)
	}
	if len(whole.Objects) == 0 && err == nil {
		whole.Skipped = []render.Skip{{File: j.target.Path, Reason: "an ApplicationSet that makes no Application"}}
	}
	return whole, err
}

// checkTogether refuses Applications that cannot all be judged against one cluster.
func (s appSet) checkTogether(applications []*manifest.Object) error {
	type destination struct{ Server, Name string }
	names, clusters := map[string]bool{}, map[destination]bool{}
	for _, each := range applications {
		if names[each.Name] {
			return s.broken(source.Keys("template", "metadata", "name"), "it makes two Applications with the name %s", each.Name)
		}
		to := specOf[struct{ Destination destination }](each.JSON).Destination
		if to.Server == "https://kubernetes.default.svc" {
			to = destination{Name: "in-cluster"}
		}
		names[each.Name], clusters[to] = true, true
	}
	if len(clusters) > 1 {
		return s.elsewhere(source.Keys("template", "spec", "destination"), "its Applications go to %d clusters; %s", len(clusters), generateAdvice)
	}
	return nil
}

const generateAdvice = "lint what argocd appset generate prints"

// applications returns one rendering for each Application of a generator.
func (s appSet) applications(written map[string]any, at source.Path) (made []render.Rendering, err error) {
	all, err := s.generate(written, at)
	if err != nil {
		return nil, err
	}
	ownAt := source.Keys(generatorKind(written), "template")
	own, _ := untyped.At(written, ownAt).(map[string]any)
	template := fillGaps(own, s.Template)
	inTemplate := func(path source.Path, part source.Part) source.Location {
		if !isEmpty(untyped.At(own, path)) {
			return s.spec.at(at.Join(ownAt))(path, part)
		}
		return s.spec.key("template")(path, part)
	}
	for _, each := range all {
		application, err := s.application(template, inTemplate, each)
		if err != nil {
			return nil, err
		}
		made = append(made, application)
	}
	return made, nil
}

// fillGaps gives a generator's own template what it leaves empty.
func fillGaps(own, common map[string]any) map[string]any {
	filled := map[string]any{}
	maps.Copy(filled, common)
	for key, value := range own {
		inner, isMap := value.(map[string]any)
		if below, alsoMap := common[key].(map[string]any); isMap && alsoMap && key != "valuesObject" {
			filled[key] = fillGaps(inner, below)
		} else if !isEmpty(value) {
			filled[key] = value
		}
	}
	return filled
}

func isEmpty(value any) bool {
	list, isList := value.([]any)
	return isList && len(list) == 0 || value == nil || value == "" || value == false
}

func (s appSet) application(template map[string]any, inTemplate place, given parameters) (rendering render.Rendering, err error) {
	filled, err := s.fillAll(template, given, source.Keys("template"))
	if err != nil {
		return rendering, err
	}
	fields := filled.(map[string]any)
	fields["apiVersion"], fields["kind"] = application.group+"/v1alpha1", application.name
	encoded, _ := json.Marshal(fields) // it was decoded from JSON
	patch, err := s.patchFor(given)
	if err != nil {
		return rendering, err
	}
	// An Application is always in the namespace of its set.
	change, _ := json.Marshal(untyped.Merge(patch, map[string]any{"metadata": map[string]any{"namespace": s.release.Namespace}}))
	encoded, _ = jsonpatch.MergePatch(encoded, change) // both are maps
	stream, err := manifest.Decode(s.target.Path, encoded, s.env.Tree.Limits)
	if err != nil || len(stream.Objects) != 1 || stream.Objects[0].Name == "" {
		return rendering, s.broken(source.Keys("template"), "its template does not make an Application with a name")
	}
	rendering.Objects = stream.Objects
	rendering.Trace = func(queries []render.Query) (locations []source.Location) {
		for _, query := range queries {
			location := s.spec.key("templatePatch").roughly()
			if untyped.At(patch, query.Path) == nil {
				location = s.origin(template, inTemplate, given)
			}
			locations = append(locations, location(query.Path, query.Part))
		}
		return locations
	}
	return rendering, nil
}

// patchFor returns the templatePatch, which is nil if there is none.
func (s appSet) patchFor(given parameters) (map[string]any, error) {
	at := source.Keys("templatePatch")
	text, err := s.fill(s.TemplatePatch, given, at)
	if err != nil {
		return nil, err
	}
	content, _, err := s.parse("", text)
	patch, isMap := content.(map[string]any)
	if err != nil || !isMap && content != nil {
		return nil, s.broken(at, "its templatePatch does not give a YAML map")
	}
	return patch, nil
}

// origin leads to the parameter where a value is nothing but one, and else to the template.
func (s appSet) origin(template map[string]any, inTemplate place, given parameters) place {
	return func(path source.Path, part source.Part) source.Location {
		location := inTemplate(path, part)
		text, _ := untyped.At(template, path).(string)
		name, isReference := s.referenceIn(text)
		if !isReference || part == source.Key {
			return location
		}
		from := slices.IndexFunc(given.origins, func(each parameterOrigin) bool { return untyped.At(each.values, name) != nil })
		if from < 0 {
			return location
		}
		supplied := given.origins[from].place(name, source.Value)
		supplied.Related = append(supplied.Related, source.Note{Span: location.Span, Text: "put into the template here"})
		return supplied
	}
}

// parse reads the first document of a text, if it has one.
func (s appSet) parse(file, text string) (content any, document source.Document, err error) {
	documents, err := source.ParseYAML(file, []byte(text), s.env.Tree.Limits)
	if err != nil || len(documents) == 0 {
		return nil, document, err
	}
	encoded, err := documents[0].JSON()
	if err == nil {
		err = json.Unmarshal(encoded, &content)
	}
	return content, documents[0], err
}
