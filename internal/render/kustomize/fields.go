package kustomize

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/builtins"
	"sigs.k8s.io/kustomize/api/filters/namespace"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/schedlint/schedlint/internal/source"
)

// addField adds the step of a kustomization field that one of Kustomize's
// transformers carries out.
func (y *layer) addField(by change, describe func(*types.Kustomization), transformer func(fieldSpecs) resmap.Transformer) {
	y.steps = append(y.steps, &step{at: by.at, describe: describe, apply: func(r *replay, resources resmap.ResMap) error {
		return r.transform(resources, by, transformer(r.specs))
	}})
}

func (r *replay) transform(resources resmap.ResMap, by change, transformer resmap.Transformer) error {
	err := r.track(resources.Resources(), by, func() error { return transformer.Transform(resources) })
	if count, counts := transformer.(*builtins.ReplicaCountTransformerPlugin); counts && err != nil && strings.Contains(err.Error(), "does not match") {
		return orphanAt(by.at.key("name"), "replicas names %s, and there is no such workload", count.Replica.Name)
	}
	return err
}

func loadMetadataSteps(y *layer) error {
	own := y.spec
	if own.Namespace != "" {
		y.addField(setsKey("namespace", y.at.key("namespace")), func(spec *types.Kustomization) { spec.Namespace = own.Namespace }, func(specs fieldSpecs) resmap.Transformer {
			return &builtins.NamespaceTransformerPlugin{ObjectMeta: types.ObjectMeta{Namespace: own.Namespace}, FieldSpecs: specs.Namespace, SetRoleBindingSubjects: namespace.DefaultSubjectsOnly}
		})
	}
	if own.NamePrefix != "" {
		y.addField(change{at: y.at.key("namePrefix")}, func(spec *types.Kustomization) { spec.NamePrefix = own.NamePrefix }, func(fieldSpecs) resmap.Transformer {
			return &builtins.PrefixTransformerPlugin{Prefix: own.NamePrefix, FieldSpecs: nameSpecs}
		})
	}
	if own.NameSuffix != "" {
		y.addField(change{at: y.at.key("nameSuffix")}, func(spec *types.Kustomization) { spec.NameSuffix = own.NameSuffix }, func(fieldSpecs) resmap.Transformer {
			return &builtins.SuffixTransformerPlugin{Suffix: own.NameSuffix, FieldSpecs: nameSpecs}
		})
	}
	for i, label := range own.Labels {
		y.addLabels(label, y.at.key("labels").index(i).key("pairs"), func(spec *types.Kustomization) { spec.Labels = append(spec.Labels, label) })
	}
	if len(own.CommonLabels) > 0 {
		y.addLabels(types.Label{Pairs: own.CommonLabels, IncludeSelectors: true}, y.at.key("commonLabels"), func(spec *types.Kustomization) { spec.CommonLabels = own.CommonLabels })
	}
	if len(own.CommonAnnotations) > 0 {
		by := setsPairs(own.CommonAnnotations, y.at.key("commonAnnotations"), true)
		y.addField(by, func(spec *types.Kustomization) { spec.CommonAnnotations = own.CommonAnnotations }, func(specs fieldSpecs) resmap.Transformer {
			return &builtins.AnnotationsTransformerPlugin{Annotations: own.CommonAnnotations, FieldSpecs: specs.CommonAnnotations}
		})
	}
	return nil
}

func (y *layer) addLabels(label types.Label, pairs site, describe func(*types.Kustomization)) {
	y.addField(setsPairs(label.Pairs, pairs, false), describe, func(specs fieldSpecs) resmap.Transformer {
		fields := slices.Concat(label.FieldSpecs, specs.Labels)
		if label.IncludeSelectors {
			fields = append(fields, specs.CommonLabels...)
		} else if label.IncludeTemplates {
			fields = append(fields, specs.TemplateLabels...)
		}
		return &builtins.LabelTransformerPlugin{Labels: label.Pairs, FieldSpecs: fields}
	})
}

func loadWorkloadSteps(y *layer) error {
	for i, replica := range y.spec.Replicas {
		y.addField(setsReplicas(y.at.key("replicas").index(i)), func(spec *types.Kustomization) { spec.Replicas = append(spec.Replicas, replica) }, func(specs fieldSpecs) resmap.Transformer {
			return &builtins.ReplicaCountTransformerPlugin{Replica: replica, FieldSpecs: specs.Replicas}
		})
	}
	for i, image := range slices.Concat(y.spec.Images, y.spec.ImageTags) {
		at := y.at.key("images").index(i)
		if i >= len(y.spec.Images) {
			at = y.at.key("imageTags").index(i - len(y.spec.Images))
		}
		y.addField(setsKey("image", at), func(spec *types.Kustomization) { spec.Images = append(spec.Images, image) }, func(specs fieldSpecs) resmap.Transformer {
			return &builtins.ImageTagTransformerPlugin{ImageTag: image, FieldSpecs: specs.Images}
		})
	}
	return nil
}

func setsKey(key string, at site) change {
	return change{at: at, claim: func(path source.Path, _ string) (site, bool) {
		return at.asWhole(), path[len(path)-1].Key == key
	}}
}

func setsReplicas(entry site) change {
	return change{at: entry, claim: func(path source.Path, _ string) (site, bool) {
		return entry.key("count").asWhole(), path[0].Key != "metadata"
	}}
}

// setsPairs is the change that writes labels, or else annotations.
func setsPairs(pairs map[string]string, at site, annotations bool) change {
	return change{at: at, claim: func(path source.Path, value string) (site, bool) {
		key := path[len(path)-1].Key
		written, sets := pairs[key]
		return at.key(key), sets && written == value && len(path) > 1 && (path[len(path)-2].Key == "annotations") == annotations
	}}
}
