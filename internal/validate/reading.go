package validate

import (
	"github.com/valyala/fastjson"

	"github.com/schedlint/schedlint/internal/source"
)

// maxFaults bounds the faults listed for one object. The first refusal is
// always among them.
const maxFaults = 200

// Reading gathers what is wrong with one object, or not known about it. Unlike
// the API server's decoder it goes on past a fault, and knows each one's path.
type Reading struct {
	Version Version
	// Custom is set for a custom resource, whose schema is not at hand: it may
	// have fields that Kubernetes' own types lack.
	Custom bool

	Faults       []Fault
	Placeholders []Placeholder

	refused bool
	// diagnosed counts the unknown fields.
	diagnosed int
	// unread holds the fields whose value is not the one that was meant.
	unread pathSet
	// at is the field being decoded, and within holds the structs around it.
	at     source.Path
	within []enclosing
}

// enclosing is a struct that is being decoded.
type enclosing struct {
	shape  *structType
	object *fastjson.Object
	// depth is the length of its path.
	depth int
}

// Add keeps the faults that are not knock-on effects of an unread field.
func (r *Reading) Add(faults ...Fault) {
	for _, fault := range faults {
		if !r.Unread(fault.Path) {
			r.report(fault)
		}
	}
}

func (r *Reading) report(fault Fault) {
	if len(r.Faults) < maxFaults || fault.Refuses() && !r.refused {
		r.Faults = append(r.Faults, fault)
		r.refused = r.refused || fault.Refuses()
	}
}

// Unread reports whether a field could not be read, in whole or in part.
func (r *Reading) Unread(path source.Path) bool { return r.unread.touches(path) }

// pathSet is a set of paths, as a tree.
type pathSet struct {
	member bool
	below  map[source.Step]*pathSet
}

func (s *pathSet) add(path source.Path) {
	for _, step := range path {
		if s.below == nil {
			s.below = map[source.Step]*pathSet{}
		}
		if s.below[step] == nil {
			s.below[step] = &pathSet{}
		}
		s = s.below[step]
	}
	s.member = true
}

// touches reports whether path is a member, or lies above or below one.
func (s *pathSet) touches(path source.Path) bool {
	for _, step := range path {
		if s.member {
			return true
		}
		if s = s.below[step]; s == nil {
			return false
		}
	}
	return s.member || len(s.below) > 0
}
