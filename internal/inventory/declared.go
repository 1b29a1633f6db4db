package inventory

import (
	"cmp"
	"slices"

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
	l.name = cmp.Or(l.name, given.Name)
	l.incomplete = l.incomplete || given.Complete != nil && !*given.Complete
	l.closedWorld = l.closedWorld || given.ClosedWorld
	for i, entry := range given.Pools {
		pools, err := entry.read(source.Keys("pools").Index(i), document.Locate)
		l.record(err, source.Span{})
		for _, pool := range pools {
			l.pools = append(l.pools, declaredPool{Pool: pool, exact: entry.Exact})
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
