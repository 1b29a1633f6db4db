// Package validate knows which scheduling and resource fields the API server refuses.
package validate

import "github.com/schedlint/schedlint/internal/source"

// Fault is one thing wrong with an object.
type Fault struct {
	Class Class
	// Path leads from the object's root to the field.
	Path    source.Path
	Part    source.Part
	Message string
	// Written and Meant are set when one word mends the fault. Certain says
	// that Meant is the only possible reading.
	Written, Meant string
	Certain        bool
}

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
	// PodRefused is an accepted object whose pods admission refuses.
	PodRefused
)
