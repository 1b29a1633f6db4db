// Package validate knows which scheduling and resource fields the API server refuses.
package validate

import (
	"github.com/schedlint/schedlint/internal/manifest"
	"github.com/schedlint/schedlint/internal/source"
)

// Fault is one thing wrong with an object.
type Fault struct {
	Class Class
	// Path leads from the object's root to the field.
	Path source.Path
	Part source.Part
	// Message is a clause that follows the object's name and a colon.
	Message string
	// Written and Meant are set when one word mends the fault. Certain says
	// that Meant is the only possible reading.
	Written, Meant string
	Certain        bool
	// By and ByPath name the other side of a refusal, such as a LimitRange's
	// maximum. By is nil when there is none.
	By     *manifest.Object
	ByPath source.Path
	// Against is another field of the object that this one conflicts with, and
	// AgainstText says what that holds.
	Against     source.Path
	AgainstText string
	// Doubtful makes it a warning, since nothing may be refused after all: the
	// field may be newer than the built-in types, or no pod is wanted yet.
	Doubtful bool
}

// Refuses reports whether the fault certainly stops the object or its pods.
func (f Fault) Refuses() bool { return f.Class != Dropped && !f.Doubtful }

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
	// Conflict is a nodeSelector that contradicts the RuntimeClass's, for which
	// admission refuses the pods.
	Conflict
)
