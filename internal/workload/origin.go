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
	return w.written(w.beforeOmissions(inSpec))
}

// written is Field for a path that still counts the omitted list items.
func (w *Workload) written(inSpec source.Path) (*manifest.Object, source.Path) {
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
	w.origins = append(w.origins, origin{inSpec: inSpec, path: from})
}

// added records that a field of the pod spec comes from a field of object.
func (w *Workload) added(inSpec source.Path, object *manifest.Object, path source.Path) {
	w.origins = append(w.origins, origin{inSpec: inSpec, object: object, path: path})
}
