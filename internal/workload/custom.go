package workload

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/valyala/fastjson"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/schedlint/schedlint/internal/config"
	"github.com/schedlint/schedlint/internal/decode"
	"github.com/schedlint/schedlint/internal/placeholder"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/validate"
	"github.com/schedlint/schedlint/internal/workload/operators"
	"github.com/schedlint/schedlint/internal/workload/tracked"
)

// userLayouts turns the config's podSpecs into layouts. A map with a spec is a pod template; any other holds the fields.
func userLayouts(podSpecs []config.PodSpec) operators.Table {
	layouts := operators.Table{}
	for _, podSpec := range podSpecs {
		whole := operators.Layout{Each: podSpec.Path, Only: []string{".spec"}, Template: "."}
		whole.Replicas = []string{podSpec.Replicas}
		flat := operators.Layout{Each: podSpec.Path, Layers: []string{"."}, Labels: ".labels", Count: whole.Count}
		flat.Unless, flat.Resources = []string{".spec"}, []string{".resources"}
		key := groupKind(podSpec.Group, podSpec.Kind)
		layouts[key] = append(layouts[key], whole, flat)
	}
	return layouts
}

func readLayouts(layouts []operators.Layout) kindReader {
	return func(e *entry, root node) {
		for _, l := range layouts {
			pattern := parsePattern(l.Each)
			for _, found := range root.matches(pattern) {
				m := match{found, root, e.object.Namespace}
				if _, has := m.first(l.Only...); (has || l.Only == nil) && m.passes(l.Guard) {
					readPart(e, l, m, cmp.Or(l.Name, partName(m, pattern)))
				}
			}
		}
	}
}

// partReader builds one template out of the scattered fields of a custom resource.
type partReader struct {
	match
	layout operators.Layout
	// Each part has a decoder of its own, so that a fault refuses only the pods that it is in.
	decoder *decode.Decoder
	out     *template
	spec    *corev1.PodSpec
}

func readPart(e *entry, l operators.Layout, m match, name string) {
	// In the inventory, such pods count by the workloads that the operator has made.
	if len(e.templates) > maxParts || e.existing && l.Tentative != "" {
		return
	}
	controller := cmp.Or(Controller(l.Controller), Operator)
	if m.holds(l.DaemonSetIf) {
		controller = DaemonSet
	}
	t := e.addTemplate(controller, nil, nil)
	t.Part, t.Tentative = name, l.Tentative
	if len(e.templates) > maxParts {
		t.pod.GiveUp(m.path, "it and the pod templates after it are past the limit of %d", maxParts)
		return
	}
	t.pod.Report = &validate.Report{Version: e.decoder.Report.Version, Custom: true}
	// Braces stay placeholders after Helm, since an operator such as Argo Workflows may fill them in.
	decoder := &decode.Decoder{Report: t.pod.Report, Lenient: e.decoder.Lenient, Placeholders: placeholder.Manifest}
	p := partReader{m, l, decoder, t, &t.Template.Spec}
	p.readTemplate()
	p.readMainContainer()
	p.readCount()
	p.addLabels()
	p.keepApart()
	p.readPatches()
	t.budget = p.readBudget()
	if l.Revision != "" {
		t.labelRevision(l.Revision)
	} else {
		const format = "the operator of %s adds nothing that keeps its pods off a node"
		t.operated, t.Assumptions = true, []string{fmt.Sprintf(format, e.object.Kind)}
	}
	if m.find(l.Inherits).isSet() && len(p.spec.Tolerations) == 0 {
		t.inheritsTolerations = true
	}
	if l.Quirk != "" {
		quirks[l.Quirk](p)
	}
	t.validate(decoder.Items)
}

func (p partReader) decode(n node, into any) { p.decoder.Decode(n.value, n.path, into) }

// from records where the custom resource has a field of the pod spec.
func (p partReader) from(inSpec, path source.Path) {
	p.out.pod.Added(inSpec, tracked.Field{Object: p.out.Object, Path: path})
}

func (p partReader) decodeField(inSpec source.Path, n node, into any) {
	p.decode(n, into)
	p.from(inSpec, n.path)
}

func (p partReader) readTemplate() {
	labels, root := p.find(p.layout.Labels), &p.out.pod.Root
	if p.layout.Template == "" {
		root.Path = p.find(p.layout.Layers[0]).path
		p.readLayers()
	} else {
		written := p.find(p.layout.Template)
		labels, root.Path = written.at("metadata.labels"), written.path.Key("spec")
		if written.is(fastjson.TypeString) {
			p.decode(written, p.out.Template) // a placeholder
		}
		p.decode(written.at("spec"), p.spec)
	}
	p.out.labelsPath = labels.path
	if labels.path == nil {
		p.out.labelsPath = root.Path.Key("metadata", "labels")
	}
	p.decode(labels, &p.out.Template.Labels)
}

func (p partReader) readLayers() {
	s := p.spec
	for _, field := range []struct {
		name string
		into any
	}{
		{"nodeSelector", &s.NodeSelector}, {"affinity", &s.Affinity}, {"tolerations", &s.Tolerations},
		{"topologySpreadConstraints", &s.TopologySpreadConstraints}, {"priorityClassName", &s.PriorityClassName},
		{"runtimeClassName", &s.RuntimeClassName}, {"schedulerName", &s.SchedulerName}, {"nodeName", &s.NodeName},
		{"hostNetwork", &s.HostNetwork}, {"initContainers", &s.InitContainers}, {"containers", &s.Containers},
	} {
		if field.name != "affinity" || !p.layout.BareAffinity {
			p.readField(source.Keys(field.name), field.into)
		}
	}
	if p.layout.BareAffinity {
		s.Affinity = &corev1.Affinity{}
		p.readField(podspec.NodeAffinityPath, &s.Affinity.NodeAffinity)
		p.readField(source.Keys("affinity", string(podspec.Affinity)), &s.Affinity.PodAffinity)
		p.readField(antiAffinityPath, &s.Affinity.PodAntiAffinity)
	}
}

var antiAffinityPath = source.Keys("affinity", string(podspec.AntiAffinity))

// readField takes one field of the pod spec from the layers.
func (p partReader) readField(inSpec source.Path, into any) {
	name, layers, taken := inSpec.LastKey(), p.layout.Layers, false
	for i, layer := range layers {
		written := p.find(layer).at(name)
		if path, elsewhere := p.layout.Fields[name]; elsewhere && i == len(layers)-1 {
			written = p.find(path)
		}
		switch {
		case !written.isSet():
		case !taken:
			p.decodeField(inSpec, written, into)
			taken = true
		case slices.Contains(p.layout.Merged, name):
			p.mergeLayer(name, written)
		}
	}
}

// mergeLayer adds what a lower layer says of a field. Operators differ in how they merge affinity, so that is not tried.
func (p partReader) mergeLayer(name string, lower node) {
	var more corev1.PodSpec
	switch name {
	case "nodeSelector":
		p.decode(lower, &more.NodeSelector)
		for key, value := range more.NodeSelector {
			if _, taken := p.spec.NodeSelector[key]; !taken && p.spec.NodeSelector != nil {
				p.spec.NodeSelector[key] = value
				p.from(source.Keys(name, key), lower.path.Key(key))
			}
		}
		p.out.pod.DependsOnPath(lower.path)
	case "tolerations":
		p.decode(lower, &more.Tolerations)
		for i, toleration := range more.Tolerations {
			p.from(source.Keys(name).Index(len(p.spec.Tolerations)), lower.path.Index(i))
			p.spec.Tolerations = append(p.spec.Tolerations, toleration)
		}
		p.out.inheritsTolerations = p.out.inheritsTolerations || len(more.Tolerations) == 0
	case "affinity", "topologySpreadConstraints":
		p.out.pod.NotModelled(lower.path, "its operator merges %s from several places", name)
	}
}

// addLabels leaves out a label whose value is not known, as if the table did not list it.
func (p partReader) addLabels() {
	for key, text := range p.layout.Adds {
		if value := p.expand(text); value != "" && validate.IsLabelValue(value) {
			p.out.addLabel(key, value)
		}
	}
}

// keepApart adds the operator's own required anti-affinity.
func (p partReader) keepApart() {
	apart := p.layout.Apart
	if apart == nil || !p.surelyPasses(apart.Guard) {
		return
	}
	own := p.out.labels.Map()
	maps.DeleteFunc(own, func(key, _ string) bool { return !slices.Contains(apart.By, key) })
	if len(own) < len(apart.By) {
		p.out.pod.Unreadable(tracked.Field{Path: p.find("metadata.name").path}, "its anti-affinity needs its name, which is unknown")
		return
	}
	p.spec.Affinity = cmp.Or(p.spec.Affinity, &corev1.Affinity{})
	affinity := p.spec.Affinity
	affinity.PodAntiAffinity = cmp.Or(affinity.PodAntiAffinity, &corev1.PodAntiAffinity{})
	terms := &affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	at := antiAffinityPath.Key(podspec.Required).Index(len(*terms))
	term := corev1.PodAffinityTerm{TopologyKey: corev1.LabelHostname, LabelSelector: &metav1.LabelSelector{MatchLabels: own}}
	p.from(at, p.find(apart.At).path)
	if key := p.find(apart.TopologyKey); key.isSet() {
		p.decodeField(at.Key("topologyKey"), key, &term.TopologyKey)
		if p.out.pod.DependsOnPath(key.path) {
			return
		}
	}
	*terms = append(*terms, term)
}

// schedulingWords are in any patch that changes where pods can go.
var schedulingWords = []string{
	"nodeSelector", "affinity", "tolerations", "topologySpreadConstraints", "resources", "replicas", "nodeName", "schedulerName",
}

func (p partReader) readPatches() {
	for _, path := range p.layout.Patches {
		if patch := p.find(path); patch.isSet() && containsAny(patch.value.String(), schedulingWords) {
			p.out.pod.GiveUp(patch.path, "a patch changes its pods")
		}
	}
}

func containsAny(text string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}
