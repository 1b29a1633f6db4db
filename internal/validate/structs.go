package validate

import (
	"reflect"
	"slices"
	"strings"
	"sync"
)

// structType is a Go struct as JSON spells it.
type structType struct {
	reflect.Type
	fields map[string]structField
	// names lists the fields in the order of their declaration.
	names []string
}

type structField struct {
	name  string
	index []int
	of    reflect.Type
	lifetime
}

var structTypes sync.Map

func structTypeOf(t reflect.Type) *structType {
	if known, ok := structTypes.Load(t); ok {
		return known.(*structType)
	}
	shape := &structType{Type: t, fields: map[string]structField{}}
	shape.addFields(t, nil)
	structTypes.Store(t, shape)
	return shape
}

func (s *structType) addFields(t reflect.Type, outer []int) {
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		index := slices.Concat(outer, field.Index)
		switch {
		case name == "" && field.Anonymous:
			s.addFields(field.Type, index)
		case name != "" && name != "-":
			s.fields[name] = structField{name: name, index: index, of: field.Type, lifetime: lifetimes[t.Name()+"."+name]}
			s.names = append(s.names, name)
		}
	}
}
