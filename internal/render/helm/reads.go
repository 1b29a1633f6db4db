package helm

import (
	"bytes"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/untyped"
)

// A render shows what one configuration uses. What a chart would use with
// another mode or architecture can only be read from its templates.

// mayBeRead reports whether some branch of a template seems to read a path of the final values.
func (in *installation) mayBeRead(path source.Path) bool {
	owner := in.actual.owner(path)
	within := path[len(owner.scope):]
	for _, reader := range in.actual.charts {
		related := reader.scope.HasPrefix(owner.scope) && (within[0].Key == chartutil.GlobalKey || reader.isLibrary())
		if related && owner.reads(reader, within) || path.HasPrefix(reader.scope) && reader.reads(reader, path[len(reader.scope):]) {
			return true
		}
	}
	if within[0].Key != chartutil.GlobalKey {
		return false
	}
	// A dependency that is off may be the one that reads a global.
	for c := range owner.all() {
		if owner.reads(&instance{chartSource: c}, within) {
			return true
		}
	}
	return false
}

// reads reports whether the templates of reader seem to read a path of this chart's values.
func (i *instance) reads(reader *instance, path source.Path) bool {
	key, whole := lastKey(path), "."+path.String()
	_, declared := untyped.Lookup(i.defaults.Values, path)
	deepest, steps := untyped.Descend(i.defaults.Values, path[:len(path)-1])
	// Where the map that holds the key is handed on whole, a bare .key may mean this one.
	handedOn := steps > 0 && reader.handsOn(path[steps-1].Key)
	if handedOn && isBlank(deepest) {
		return true // the chart leaves its keys to the user
	}
	for _, file := range reader.model.Templates {
		for _, chain := range chainsThrough(file.Data, key) {
			_, fromTop, absolute := strings.Cut(chain, ".Values.")
			if absolute && "."+fromTop == whole || !absolute && strings.HasSuffix(whole, chain) && (declared || handedOn || chain == whole && len(path) > 1) {
				return true
			}
		}
		if (declared || handedOn) && bytes.Contains(file.Data, []byte(`"`+key+`"`)) || copiesAncestor(file.Data, path) {
			return true
		}
	}
	return false
}

// handsOn reports whether a template uses the value under a key as a whole.
func (i *instance) handsOn(key string) bool {
	return slices.ContainsFunc(i.model.Templates, func(file *chart.File) bool {
		return slices.ContainsFunc([]string{"." + key + " ", "." + key + ")", "." + key + "}", `"` + key + `"`}, func(form string) bool {
			return bytes.Contains(file.Data, []byte(form))
		})
	})
}

// chainsThrough returns each .a.b.key in a template, less any variable that it starts from.
func chainsThrough(text []byte, key string) (chains []string) {
	for end := 0; ; {
		skipped := bytes.Index(text[end:], []byte("."+key))
		if skipped < 0 {
			return chains
		}
		start := end + skipped
		if end = start + 1 + len(key); end < len(text) && text[end] != '.' && isWordByte(text[end]) && text[end] != '-' {
			continue
		}
		for start > 0 && isWordByte(text[start-1]) && text[start-1] != '-' {
			start--
		}
		chain := string(text[start:end])
		chains = append(chains, chain[strings.IndexByte(chain, '.'):])
	}
}

// copiesAncestor reports whether a template prints a whole map that holds path.
func copiesAncestor(text []byte, path source.Path) bool {
	for depth := 1; depth < len(path); depth++ {
		name := ".Values." + path[:depth].String()
		for _, form := range []string{"toYaml " + name + " ", "toYaml $" + name + " ", name + " | toYaml", `"value" ` + name + " "} {
			if bytes.Contains(text, []byte(form)) {
				return true
			}
		}
	}
	return false
}

// placesThatTake returns a few paths at which the enabled charts take a setting's key.
func (in *installation) placesThatTake(s setting) (places []string) {
	const most = 4
	var paths []source.Path
	for _, owner := range in.actual.charts {
		walk(owner.defaults.Values, owner.scope, func(path source.Path, value any) bool {
			if lastKey(path) == s.meant {
				paths = append(paths, path)
			}
			_, isMap := value.(map[string]any)
			return isMap
		})
		for _, file := range owner.model.Templates {
			for _, chain := range chainsThrough(file.Data, s.meant) {
				if _, fromTop, absolute := strings.Cut(chain, ".Values."); absolute && !owner.isLibrary() {
					paths = append(paths, owner.scope.Key(strings.Split(fromTop, ".")...))
				}
			}
		}
	}
	// Those in the same component come first.
	slices.SortStableFunc(paths, func(a, b source.Path) int { return source.SharedSteps(b, s.path) - source.SharedSteps(a, s.path) })
	for _, path := range paths {
		if text := path.String(); !slices.Contains(places, text) && !in.switchedOff(path) && in.mayBeRead(path) {
			if len(places) == most {
				return append(places, "and elsewhere")
			}
			places = append(places, text)
		}
	}
	return places
}
