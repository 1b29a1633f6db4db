// Package selector decides, with no inventory, whether any node that could
// exist satisfies a set of node constraints. It is exact for In, NotIn, Exists,
// DoesNotExist, Gt, Lt and matchFields.
package selector

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/validate"
)

// Requirement is one condition on a node's label or name.
type Requirement struct {
	corev1.NodeSelectorRequirement
	Form Form
	// Path leads to the expression, or to the entry of a nodeSelector.
	Path source.Path
}

// Form is how a requirement is written.
type Form uint8

// The forms.
const (
	Expression Form = iota
	// Field is an item of matchFields, whose key is no label.
	Field
	// Label is an entry of a nodeSelector.
	Label
)

// String spells the requirement as messages do.
func (r Requirement) String() string {
	const shown = 5
	switch {
	case r.Form == Label:
		return r.Key + "=" + r.Values[0]
	case len(r.Values) == 0:
		return r.Key + " " + string(r.Operator)
	case r.isComparison():
		return r.Key + " " + string(r.Operator) + " " + r.Values[0]
	case len(r.Values) > shown:
		return r.Key + " " + string(r.Operator) + " [" + strings.Join(r.Values[:shown], ", ") + ", …]"
	}
	return r.Key + " " + string(r.Operator) + " [" + strings.Join(r.Values, ", ") + "]"
}

// ValuePath leads to the requirement's value, or to the nearest thing to one.
func (r Requirement) ValuePath() source.Path {
	switch {
	case r.Form == Label:
		return r.Path
	case len(r.Values) == 0:
		return r.Path.Key("operator")
	case len(r.Values) == 1:
		return r.Path.Key("values").Index(0)
	}
	return r.Path.Key("values")
}

func (r Requirement) isComparison() bool {
	return r.Operator == corev1.NodeSelectorOpGt || r.Operator == corev1.NodeSelectorOpLt
}

// Unparsable returns the index of a value that the scheduler cannot parse, which
// makes the whole term match nothing, or else -1.
func (r Requirement) Unparsable() int {
	if r.Form != Expression {
		return -1
	}
	return slices.IndexFunc(r.Values, func(value string) bool {
		if r.isComparison() {
			if _, err := strconv.ParseInt(value, 10, 64); err != nil {
				return true
			}
		}
		return !validate.IsLabelValue(value)
	})
}

// Term is requirements that must all hold.
type Term struct {
	Path         source.Path
	Requirements []Requirement
	// Empty is set for a term that is written with none, and so matches no node.
	Empty bool
	// Partial is set when it is written with more than Requirements shows.
	Partial bool
}

// NewLabel returns the requirement, written at a path, that a label has a value.
func NewLabel(key, value string, at source.Path) Requirement {
	return Requirement{corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{value}}, Label, at}
}

// Labels returns the requirements of a pod's nodeSelector by key, with paths from its spec.
func Labels(spec *corev1.PodSpec) map[string]Requirement {
	labels := make(map[string]Requirement, len(spec.NodeSelector))
	for key, value := range spec.NodeSelector {
		labels[key] = NewLabel(key, value, source.Keys("nodeSelector", key))
	}
	return labels
}

// NewTerm reads a term that has passed validation.
func NewTerm(written corev1.NodeSelectorTerm, at source.Path) Term {
	term := Term{Path: at}
	for i, expression := range written.MatchExpressions {
		term.Requirements = append(term.Requirements, Requirement{expression, Expression, at.Key("matchExpressions").Index(i)})
	}
	for i, field := range written.MatchFields {
		term.Requirements = append(term.Requirements, Requirement{field, Field, at.Key("matchFields").Index(i)})
	}
	term.Empty = len(term.Requirements) == 0
	return term
}

func terms(required *corev1.NodeSelector, at source.Path) []Term {
	if required == nil {
		return nil
	}
	all := make([]Term, len(required.NodeSelectorTerms))
	for i, term := range required.NodeSelectorTerms {
		all[i] = NewTerm(term, at.Key("nodeSelectorTerms").Index(i))
	}
	return all
}

// PodTerms returns the terms of a pod's required node affinity, with paths from its spec.
func PodTerms(spec *corev1.PodSpec) []Term {
	if spec.Affinity == nil || spec.Affinity.NodeAffinity == nil {
		return nil
	}
	return terms(spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution, validate.NodeAffinityPath.Key(validate.Required))
}

// VolumeTerms returns the terms of a volume's node affinity, with paths from
// the object's root. The scheduler ignores matchFields there, and so do they.
func VolumeTerms(volume *corev1.PersistentVolume) []Term {
	if volume.Spec.NodeAffinity == nil {
		return nil
	}
	all := terms(volume.Spec.NodeAffinity.Required, source.Keys("spec", "nodeAffinity", "required"))
	for i := range all {
		labelsOnly := slices.DeleteFunc(all[i].Requirements, func(r Requirement) bool { return r.Form == Field })
		all[i].Requirements, all[i].Partial = labelsOnly, len(labelsOnly) < len(all[i].Requirements)
	}
	return all
}
