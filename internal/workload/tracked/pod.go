// Package tracked has a Pod that can be edited, and still says where each field is written and what is not known of it.
package tracked

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/podspec"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/unknown"
	"github.com/schedlint/schedlint/internal/validate"
)

// Pod is made of one pod template. Where something is not known it is loosened, so that if it cannot be placed, then
// neither can the real pod.
type Pod struct {
	*podspec.Pod
	Namespace string
	Origins
	// Report is that of the template.
	Report *validate.Report
	// Unknowns are what the verdict depends on.
	Unknowns []unknown.Fact
}

// AddUnknown records a fact, which is in the pod's own object unless it names another.
func (p *Pod) AddUnknown(fact unknown.Fact) {
	fact.Object = cmp.Or(fact.Object, p.Root.Object)
	if i := slices.IndexFunc(p.Unknowns, func(other unknown.Fact) bool { return other.Reason == fact.Reason }); i >= 0 {
		p.Unknowns[i].BlocksProof = p.Unknowns[i].BlocksProof || fact.BlocksProof
	} else {
		p.Unknowns = append(p.Unknowns, fact)
	}
}

// NotModelled records that the field at a path from the object's root does something that schedlint does not follow.
func (p *Pod) NotModelled(at source.Path, format string, args ...any) {
	p.AddUnknown(unknown.Fact{Path: at, Reason: fmt.Sprintf(format, args...)})
}

// GiveUp is NotModelled where nothing can be proved about where the pods go.
func (p *Pod) GiveUp(at source.Path, format string, args ...any) {
	p.AddUnknown(unknown.Fact{Path: at, Reason: fmt.Sprintf(format, args...), BlocksProof: true})
}

// Unreadable records that a field of some object holds a placeholder, or a value that is refused.
func (p *Pod) Unreadable(at Field, format string, args ...any) {
	p.AddUnknown(unknown.Fact{Kind: unknown.Placeholder, Object: at.Object, Path: at.Path, Reason: fmt.Sprintf(format, args...)})
}

// IsUnknown reports whether a field of the spec is refused or holds a placeholder.
func (p *Pod) IsUnknown(inSpec source.Path) bool {
	return p.Report.HasUnknown() && p.Report.IsUnknown(p.Locate(inSpec))
}

// DependsOn is IsUnknown for a field that the verdict needs, and records its placeholder.
func (p *Pod) DependsOn(inSpec source.Path) bool {
	return p.Report.HasUnknown() && p.DependsOnPath(p.Locate(inSpec))
}

// DependsOnPath is DependsOn for a path from the object's root.
func (p *Pod) DependsOnPath(path source.Path) bool {
	if fact := p.Report.FactAt(path); fact != nil {
		p.AddUnknown(*fact)
	}
	return p.Report.IsUnknown(path)
}

// DependsWhollyOn is DependsOn for a field without which nothing can be proved.
func (p *Pod) DependsWhollyOn(inSpec source.Path) bool {
	path := p.Locate(inSpec)
	if !p.Report.IsUnknown(path) {
		return false
	}
	refused := &unknown.Fact{Kind: unknown.Reported, Path: path, Reason: validate.FieldName(path) + " is refused"}
	fact := *cmp.Or(p.Report.FactAt(path), refused)
	fact.BlocksProof = true
	p.AddUnknown(fact)
	return true
}

// Exists returns the toleration of a key with any value.
func Exists(key string, effect corev1.TaintEffect) corev1.Toleration {
	return corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: effect}
}

// Tolerate adds a toleration, or overwrites one that differs only in its time limit. from is zero if Kubernetes adds it.
func (p *Pod) Tolerate(toleration corev1.Toleration, from Field) {
	list := &p.Spec.Tolerations
	if i := slices.IndexFunc(*list, func(t corev1.Toleration) bool { return t.MatchToleration(&toleration) }); i >= 0 {
		(*list)[i] = toleration
		return
	}
	if from.Object != nil {
		p.Added(source.Keys("tolerations").Index(len(*list)), from)
	}
	*list = append(*list, toleration)
}

// AllowAnyTolerations loosens a pod to which something may yet add tolerations and node constraints.
func (p *Pod) AllowAnyTolerations() {
	p.Spec.Tolerations = append(p.Spec.Tolerations, Exists("", ""))
	p.OmitHardSpread()
}

// OmitHardSpread goes with any change in the nodes that a pod may use: with more domains, a spread may be harder to meet.
func (p *Pod) OmitHardSpread() {
	isHard := func(_ source.Path, s corev1.TopologySpreadConstraint) bool {
		return s.WhenUnsatisfiable != corev1.ScheduleAnyway
	}
	Omit(&p.Origins, source.Keys(string(podspec.Spread)), &p.Spec.TopologySpreadConstraints, isHard)
}

// SetIfAbsent reports whether it set the amount.
func SetIfAbsent(list *corev1.ResourceList, name corev1.ResourceName, amount resource.Quantity) bool {
	if _, present := (*list)[name]; present {
		return false
	}
	if *list == nil {
		*list = corev1.ResourceList{}
	}
	(*list)[name] = amount.DeepCopy()
	return true
}

// Field is a place in some object.
type Field struct {
	Object *manifest.Object
	Path   source.Path
}

// Key returns a field below this one.
func (f Field) Key(keys ...string) Field { return Field{f.Object, f.Path.Key(keys...)} }

// Index returns an item of this list.
func (f Field) Index(index int) Field { return Field{f.Object, f.Path.Index(index)} }

// Origins says where each field of a pod spec is written. Its methods take paths within the spec.
type Origins struct {
	// Root is where the spec is.
	Root Field
	// moves say what is written elsewhere than its path suggests, in the order in which that came about.
	moves []move
}

// move covers a field with all below it. If from has no Object, it is another field of the same spec.
type move struct {
	inSpec source.Path
	from   Field
}

// Find returns where a field is written, or would be. That may be in another object, such as a RuntimeClass.
func (o *Origins) Find(inSpec source.Path) Field {
	for _, m := range slices.Backward(o.moves) {
		if !inSpec.HasPrefix(m.inSpec) {
			continue
		}
		inSpec = m.from.Path.Join(inSpec[len(m.inSpec):])
		if m.from.Object != nil {
			return Field{m.from.Object, inSpec}
		}
	}
	return Field{o.Root.Object, o.Root.Path.Join(inSpec)}
}

// Locate is Find within the workload's own object: a field that another object added gives the nearest one above it.
func (o *Origins) Locate(inSpec source.Path) source.Path {
	if found := o.Find(inSpec); found.Object == o.Root.Object {
		return found.Path
	}
	return o.Locate(inSpec[:len(inSpec)-1])
}

// Added records that a field comes from a field of some object.
func (o *Origins) Added(inSpec source.Path, from Field) {
	o.moves = append(o.moves, move{inSpec, from})
}

// Copied records that a field took its value from another field of the spec.
func (o *Origins) Copied(inSpec, from source.Path) { o.Added(inSpec, Field{Path: from}) }

// Omit removes the items of the list at a path for which drop reports true.
func Omit[T any](o *Origins, at source.Path, list *[]T, drop func(source.Path, T) bool) {
	kept := (*list)[:0]
	var shifts []move
	for i, item := range *list {
		if drop(at.Index(i), item) {
			continue
		}
		if len(kept) < i {
			shifts = append(shifts, move{at.Index(len(kept)), Field{Path: at.Index(i)}})
		}
		kept = append(kept, item)
	}
	*list, o.moves = kept, append(o.moves, shifts...)
}
