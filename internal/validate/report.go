// Package validate knows which values of scheduling and resource fields the API server refuses.
package validate

import (
	"cmp"

	"github.com/schedlint/schedlint/internal/kubeversion"
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/unknown"
)

// Fault is one thing wrong with an object.
type Fault struct {
	Class Class
	// Path leads from the object's root to the field.
	Path source.Path
	Part source.Part
	// Message is a clause that follows the object's name and a colon.
	Message string
	// Written and Meant are set when one word mends the fault. Certain says that Meant is the only possible reading.
	Written, Meant string
	Certain        bool
	// NeedsQuotes is set when Written should be a string. How to quote it depends on where it is written.
	NeedsQuotes bool
	// By and ByPath name the field that it conflicts with, such as a LimitRange's maximum, and ByText says what that does.
	// By is nil for a field of the same object.
	By     *manifest.Object
	ByPath source.Path
	ByText string
	// MayPass makes it a warning: the field may be newer than the built-in types, or no pod is wanted yet.
	MayPass bool
	// Harmless is set with MayPass where the object is judged as if it passed.
	Harmless bool
}

// Refuses reports whether the fault certainly stops the object or its pods.
func (f Fault) Refuses() bool { return f.Class != Dropped && !f.MayPass }

// Class says who objects to a field, and how.
type Class uint8

// The classes of fault.
const (
	// Invalid is a value that the API server refuses.
	Invalid Class = iota
	// UnknownField is a field that does not exist there.
	UnknownField
	// Dropped is a field that this Kubernetes version silently drops.
	Dropped
	// OutOfRange is a quantity too extreme to compute with, which is left unchecked.
	OutOfRange
	// PodRefused is an accepted object whose pods admission refuses.
	PodRefused
	// Conflict is a nodeSelector that contradicts the RuntimeClass's or spec.os, for which the pods are refused.
	Conflict
	// Immutable is a field that differs from the live object's, and cannot be changed.
	Immutable
)

// MaxFaults bounds the faults listed for one object. The first refusal is always among them.
const MaxFaults = 200

// Report gathers the faults of one object, and the fields whose value is not known: those that are refused, that a
// misspelt field was meant for, or that hold a placeholder. Its paths lead from the object's root.
type Report struct {
	Version kubeversion.Version
	// Custom is set for a custom resource, which may have fields and defaults that Kubernetes' own types lack.
	Custom bool
	Faults []Fault
	// Refused is set once a fault refuses the object.
	Refused bool

	unknown pathTree
}

// Add records a fault, unless it may only follow from a field that is not known.
func (r *Report) Add(fault Fault) {
	if !r.IsUnknown(fault.Path) {
		r.AddAlways(fault)
	}
}

// AddAlways records a fault that stands whatever the other fields hold.
func (r *Report) AddAlways(fault Fault) {
	if len(r.Faults) < MaxFaults || fault.Refuses() && !r.Refused {
		r.Faults = append(r.Faults, fault)
	}
	if fault.Refuses() {
		r.Refused = true
		r.MarkUnknown(fault.Path, nil)
	}
}

// MarkUnknown records that a field's value is not known. The fact is nil where a fault already says why.
func (r *Report) MarkUnknown(path source.Path, fact *unknown.Fact) { r.unknown.add(path, fact) }

// IsUnknown reports whether a field is not known, in whole or in part.
func (r *Report) IsUnknown(path source.Path) bool { return r.unknown.find(path) != nil }

// HasUnknown reports whether any field is not known. Few objects have one, so this spares working out most paths.
func (r *Report) HasUnknown() bool { return r.IsUnknown(nil) }

// FactAt returns the first fact that was recorded for a field, within it or above it, or nil.
func (r *Report) FactAt(path source.Path) *unknown.Fact {
	if found := r.unknown.find(path); found != nil {
		return found.first
	}
	return nil
}

// pathTree is a set of paths.
type pathTree struct {
	member bool
	below  map[source.Step]*pathTree
	// first is the first fact at or below here.
	first *unknown.Fact
}

func (t *pathTree) add(path source.Path, fact *unknown.Fact) {
	t.first = cmp.Or(t.first, fact)
	if len(path) == 0 {
		t.member = true
		return
	}
	if t.below == nil {
		t.below = map[source.Step]*pathTree{}
	}
	if t.below[path[0]] == nil {
		t.below[path[0]] = &pathTree{}
	}
	t.below[path[0]].add(path[1:], fact)
}

// find returns the member above path, else the members at and below it, else nil.
func (t *pathTree) find(path source.Path) *pathTree {
	switch {
	case t == nil || t.member:
		return t
	case len(path) > 0:
		return t.below[path[0]].find(path[1:])
	case len(t.below) == 0:
		return nil
	}
	return t
}

// FieldName spells the last two keys of a path, which are enough beside a line number.
func FieldName(path source.Path) string {
	start, keys := len(path), 0
	for start > 0 && keys < 2 {
		start--
		if !path[start].IsIndex {
			keys++
		}
	}
	if keys == 2 && path[start].Key == "spec" {
		start++
	}
	return path[start:].String()
}
