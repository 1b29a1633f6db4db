package workload

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/manifest"
)

// SameRelease reports whether two objects come from one file, or one chart with its subcharts.
func SameRelease(a, b *manifest.Object) bool {
	chart := func(object *manifest.Object) string {
		file := filepath.ToSlash(object.Origin.File)
		if at := strings.LastIndex(file, "/templates/"); at >= 0 {
			return file[:at] + "/charts/"
		}
		return file
	}
	return strings.HasPrefix(chart(a), chart(b)) || strings.HasPrefix(chart(b), chart(a))
}

// InstalledAfter reports whether Helm creates an object only once a pre-install hook has run.
func InstalledAfter(hook, object *manifest.Object) bool {
	return slices.Contains(hook.Hooks(), "pre-install") && len(object.Hooks()) == 0 && SameRelease(hook, object)
}

// before returns the facts that admit a pre-install hook's pods: in place of
// its chart's classes and LimitRanges there is what the cluster held.
func (f *facts) before(hook *manifest.Object, held *facts) *facts {
	early := *f
	early.priorityClasses = classesBefore(hook, f.priorityClasses, held.priorityClasses)
	early.runtimeClasses = classesBefore(hook, f.runtimeClasses, held.runtimeClasses)
	early.defaultPriority = early.globalDefault()
	limits := slices.DeleteFunc(slices.Clone(f.limitRanges[hook.Namespace]), func(limits Decoded[corev1.LimitRange]) bool {
		return limits.Existing || InstalledAfter(hook, limits.Object)
	})
	early.limitRanges = map[string][]Decoded[corev1.LimitRange]{hook.Namespace: append(limits, held.limitRanges[hook.Namespace]...)}
	return &early
}

func classesBefore[T any](hook *manifest.Object, all, held map[string]Decoded[T]) map[string]Decoded[T] {
	classes := maps.Clone(held)
	for name, class := range all {
		if !InstalledAfter(hook, class.Object) {
			classes[name] = class
		}
	}
	return classes
}
