package inventory

import (
	"errors"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/suggest"
)

// addInventory reads a document in schedlint's own format.
func (l *loader) addInventory(document source.Document) {
	var given file
	if !l.record(document.DecodeStrict(&given), document.Span(document.Root)) {
		return
	}
	valueOf := func(key string) source.Span { return document.Locate(source.Keys(key), source.Value) }
	if given.APIVersion != APIVersion {
		l.fail(valueOf("apiVersion"), "unknown apiVersion %q; expected %s", given.APIVersion, APIVersion)
	}
	if given.Kind != kindInventory {
		l.fail(valueOf("kind"), "unknown kind %q; expected %s", given.Kind, kindInventory)
	}
	if given.Provider != "" && !slices.Contains(providers, given.Provider) {
		l.fail(valueOf("provider"), "unknown provider %q; %s", given.Provider, suggest.OneOf(given.Provider, providers))
	} else {
		l.set(&l.provider, "provider", given.Provider, valueOf("provider"))
	}
	l.setVersion(given.KubernetesVersion, valueOf("kubernetesVersion"))
	if l.name == "" {
		l.name = given.Name
	}
	l.incomplete = l.incomplete || given.Complete != nil && !*given.Complete
	l.closedWorld = l.closedWorld || given.ClosedWorld
	for i, entry := range given.Pools {
		pool, err := entry.read(source.Keys("pools").Index(i), document.Locate)
		if l.record(err, pool.Span) {
			l.pools = append(l.pools, pool)
		}
	}
	for i, pattern := range given.Import {
		l.importFiles(pattern, document.Locate(source.Keys("import").Index(i), source.Value))
	}
}

// setVersion takes 1.34 and 1.34.3 to agree.
func (l *loader) setVersion(text string, span source.Span) {
	if text == "" {
		return
	}
	parsed, err := version.ParseGeneric(text)
	if err != nil || parsed.Major() != 1 {
		l.fail(span, `%q is no Kubernetes version; expected one such as "1.34"`, text)
		return
	}
	if earlier, err := version.ParseGeneric(l.version.value); err != nil || earlier.Minor() != parsed.Minor() {
		l.set(&l.version, "Kubernetes version", parsed.String(), span)
	}
}

func (e poolEntry) read(path source.Path, at locator) (*Pool, error) {
	pool := &Pool{Name: e.Name, Span: at(path.Key("name"), source.Value), Labels: map[string]string{}, OpenLabels: e.OpenLabels}
	var nameErr, taintErr, amountErr error
	if e.Name == "" {
		nameErr = at.errorf(path.Key("name"), "a pool needs a name")
	}
	pool.Taints, taintErr = readTaints(e.Taints, path.Key("taints"), at)
	pool.Allocatable, amountErr = readResources(e.Allocatable, path.Key("allocatable"), at)
	return pool, errors.Join(
		nameErr,
		e.readCount(pool, path.Key("count"), at),
		e.readLabels(pool, path, at),
		e.readZones(pool, path, at),
		taintErr,
		checkResourceNames(e.Allocatable, path.Key("allocatable"), at),
		amountErr,
	)
}

func (e poolEntry) readCount(pool *Pool, path source.Path, at locator) error {
	if e.Count == nil {
		return at.errorf(path, "the pool %q needs a count: a number, or a range such as {min: 0, max: 8}", e.Name)
	}
	return pool.setSize(*e.Count, path, at)
}

func (p *Pool) setSize(size count, path source.Path, at locator) error {
	p.Min, p.Max = min(size.Min, Unbounded), Unbounded
	if size.Max != nil {
		p.Max = min(*size.Max, Unbounded)
	}
	switch {
	case p.Min < 0 || p.Max < 0:
		return at.errorf(path, "the pool %q cannot have a negative number of nodes", p.Name)
	case p.Min > p.Max:
		return at.errorf(path, "the pool %q has at least %d nodes but at most %d", p.Name, p.Min, p.Max)
	}
	return nil
}

func (e poolEntry) readLabels(pool *Pool, path source.Path, at locator) error {
	var failures []error
	for _, key := range slices.Sorted(maps.Keys(e.Labels)) {
		choice, labelPath := Choice(e.Labels[key]), path.Key("labels", key)
		if choice.Values == nil {
			choice.Values = []string{""} // "key:" with nothing after it
		}
		if err := checkKey("label", key); err != nil {
			failures = append(failures, source.Errorf(at(labelPath, source.Key), "%v", err))
		}
		for _, value := range choice.Values {
			if err := checkValue("label", value); err != nil {
				failures = append(failures, at.errorf(labelPath, "%v", err))
			}
		}
		pool.offer(key, choice)
	}
	for i, pattern := range e.OpenLabels {
		if checkKey("label", strings.ReplaceAll(pattern, "*", "x")) != nil {
			failures = append(failures, at.errorf(path.Key("openLabels").Index(i), "%q matches no label key; expected a key, in which * stands for any text", pattern))
		}
	}
	return errors.Join(failures...)
}

func (e poolEntry) readZones(pool *Pool, path source.Path, at locator) error {
	if len(e.Zones) == 0 {
		return nil
	}
	if pool.declares(corev1.LabelTopologyZone) {
		if zone, ok := pool.Labels[corev1.LabelTopologyZone]; ok && slices.Equal(e.Zones, []string{zone}) {
			return nil
		}
		return at.errorf(path.Key("labels", corev1.LabelTopologyZone), "the pool %q has zones, which set this label; give one or the other", e.Name)
	}
	pool.Zones, pool.ZoneKeys = e.Zones, []string{corev1.LabelTopologyZone}
	var failures []error
	for i, zone := range e.Zones {
		if err := checkValue("label", zone); err != nil {
			failures = append(failures, at.errorf(path.Key("zones").Index(i), "%v", err))
		}
	}
	return errors.Join(failures...)
}

var standardResources = []string{"cpu", "memory", "ephemeral-storage", "pods"}

// checkResourceNames keeps a misspelt resource from going unchecked in silence.
func checkResourceNames(amounts map[string]scalar, path source.Path, at locator) error {
	var failures []error
	for _, name := range slices.Sorted(maps.Keys(amounts)) {
		if slices.Contains(standardResources, name) || strings.Contains(name, "/") ||
			strings.HasPrefix(name, corev1.ResourceHugePagesPrefix) || strings.HasPrefix(name, corev1.ResourceAttachableVolumesPrefix) {
			continue
		}
		hint := suggest.OneOf(name, append(slices.Clone(standardResources), "hugepages-2Mi", "nvidia.com/gpu"))
		failures = append(failures, source.Errorf(at(path.Key(name), source.Key), "unknown resource %q; %s", name, hint))
	}
	return errors.Join(failures...)
}
