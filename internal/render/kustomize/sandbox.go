package kustomize

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"sigs.k8s.io/kustomize/api/ifc"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
)

// sandbox is all that the engine can read: files under generated names, which
// it finds in whatever folder it looks, and a folder for each layer. A build
// uses no other method of the two interfaces.
type sandbox struct {
	filesys.FileSystem
	ifc.Loader
	files  map[string][]byte
	layers []*layer
}

const layerPrefix = "layer-"

func (s *sandbox) add(data []byte) string {
	name := fmt.Sprintf("file-%d", len(s.files))
	s.files[name] = data
	return name
}

// addLayer writes a layer's kustomization, and returns its folder's name.
func (s *sandbox) addLayer(y *layer) string {
	name := fmt.Sprintf("%s%d", layerPrefix, len(s.layers))
	s.layers = append(s.layers, y)
	// The metadata keeps a kustomization with nothing left in it from being empty.
	spec := types.Kustomization{TypeMeta: y.spec.TypeMeta, MetaData: &types.ObjectMeta{Name: name}}
	if !y.withheld {
		s.describe(y, &spec)
	}
	s.files[name], _ = json.Marshal(spec) // it was decoded from JSON
	return name
}

// describe copies only what is known to name no path of the user's.
func (s *sandbox) describe(y *layer, spec *types.Kustomization) {
	spec.OpenAPI, spec.Configurations, spec.Crds = y.spec.OpenAPI, y.spec.Configurations, y.spec.Crds
	spec.GeneratorOptions, spec.SortOptions, spec.Vars = y.spec.GeneratorOptions, y.spec.SortOptions, y.spec.Vars
	for _, option := range y.spec.BuildMetadata {
		if option == types.ManagedByLabelOption { // the others would record generated names
			spec.BuildMetadata = []string{option}
		}
	}
	for _, in := range y.inputs {
		if in.base == nil {
			spec.Resources = append(spec.Resources, in.name)
		} else {
			spec.Resources = append(spec.Resources, "../"+s.addLayer(in.base))
		}
	}
	for _, component := range y.components {
		spec.Components = append(spec.Components, "../"+s.addLayer(component))
	}
	for _, g := range y.generators {
		g.describe(spec)
	}
	for _, each := range y.steps {
		if !each.dropped {
			each.describe(spec)
		}
	}
}

// CleanedAbs implements filesys.FileSystem.
func (s *sandbox) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	if name := filepath.Base(path); strings.HasPrefix(name, layerPrefix) {
		return filesys.ConfirmedDir(filesys.Separator + name), "", nil
	}
	return "", "", fs.ErrNotExist
}

// ReadFile implements filesys.FileSystem.
func (s *sandbox) ReadFile(path string) ([]byte, error) {
	name := filepath.Base(path)
	if name == "kustomization.yaml" {
		name = filepath.Base(filepath.Dir(path))
	} else if strings.HasPrefix(name, layerPrefix) {
		return nil, fs.ErrNotExist
	}
	return s.Load(name)
}

// Load implements ifc.Loader.
func (s *sandbox) Load(name string) ([]byte, error) {
	if data, exists := s.files[name]; exists {
		return data, nil
	}
	return nil, fs.ErrNotExist
}
