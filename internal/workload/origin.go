package workload

import (
	"slices"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// origin says that a field of the pod spec, with all below it, is written
// somewhere else than its path suggests.
type origin struct {
	inSpec source.Path
	// object is nil when path is another field of the same pod spec.
	object *manifest.Object
	path   source.Path
}

// Field returns the object and path where a field of Pod.Spec is written, or
// would be. That may be another object, such as the RuntimeClass that added it.
func (w *Workload) Field(inSpec source.Path) (*manifest.Object, source.Path) {
	inSpec = w.beforeOmissions(inSpec)
	for _, o := range slices.Backward(w.origins) {
		if !inSpec.HasPrefix(o.inSpec) {
			continue
		}
		inSpec = o.path.Join(inSpec[len(o.inSpec):])
		if o.object != nil {
			return o.object, inSpec
		}
	}
	return w.Object, w.SpecPath.Join(inSpec)
}

// locate is Field for what must be reported in the workload's own object: a
// field that another object added gives the nearest one above it that it did not.
func (w *Workload) locate(inSpec source.Path) source.Path {
	for {
		if object, path := w.Field(inSpec); object == w.Object {
			return path
		}
		inSpec = inSpec[:len(inSpec)-1]
	}
}

// omit removes the items of the list at a path for which drop, given an item's
// path and the item, reports true.
func omit[T any](w *Workload, at source.Path, list *[]T, drop func(source.Path, *T) bool) {
	kept := (*list)[:0]
	var dropped []source.Path
	for i := range *list {
		if drop(at.Index(i), &(*list)[i]) {
			dropped = append(dropped, at.Index(len(kept)))
		} else {
			kept = append(kept, (*list)[i])
		}
	}
	*list, w.omitted = kept, append(w.omitted, dropped...)
}

// beforeOmissions undoes the shift of indexes that omitting list items caused.
func (w *Workload) beforeOmissions(inSpec source.Path) source.Path {
	for _, item := range slices.Backward(w.omitted) {
		last := len(item) - 1
		if len(inSpec) > last && inSpec.HasPrefix(item[:last]) && inSpec[last].Index >= item[last].Index {
			inSpec = slices.Clone(inSpec)
			inSpec[last].Index++
		}
	}
	return inSpec
}

// copied records that one field of the pod spec took its value from another.
func (w *Workload) copied(inSpec, from source.Path) {
	w.origins = append(w.origins, origin{inSpec: w.beforeOmissions(inSpec), path: w.beforeOmissions(from)})
}

// added records that a field of the pod spec comes from a field of object.
func (w *Workload) added(inSpec source.Path, object *manifest.Object, path source.Path) {
	w.origins = append(w.origins, origin{inSpec: w.beforeOmissions(inSpec), object: object, path: path})
}
