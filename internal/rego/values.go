package rego

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/schedlint/schedlint/internal/source"
)

// valueOf converts JSON that schedlint wrote itself. None gives an empty object.
func valueOf(encoded []byte) ast.Value {
	value, err := ast.ValueFromReader(bytes.NewReader(encoded))
	if err != nil {
		return ast.NewObject()
	}
	return value
}

func membersOf(collection *ast.Term) (members []*ast.Term) {
	if iterable, ok := collection.Value.(interface{ Foreach(func(*ast.Term)) }); ok {
		iterable.Foreach(func(member *ast.Term) { members = append(members, member) })
	}
	return members
}

// readViolation reads a member of deny, violation or warn.
func (e *Engine) readViolation(member ast.Value) (violation Violation, err error) {
	message := member
	if object, ok := member.(ast.Object); ok {
		message = field(object, "msg")
		violation.At = e.readPlace(field(object, "_loc"))
		if violation.Path, err = readPath(field(object, "path")); err != nil {
			return violation, err
		}
	}
	text, isText := message.(ast.String)
	if !isText {
		return violation, errors.New("a result must be a string, or an object with a string under msg")
	}
	violation.Message = string(text)
	return violation, nil
}

// readPath takes a field path as text, or as a list of keys and indexes.
func readPath(value ast.Value) (path source.Path, err error) {
	switch value := value.(type) {
	case nil:
		return nil, nil
	case ast.String:
		return source.ParsePath(string(value))
	case *ast.Array:
		for _, step := range membersOf(ast.NewTerm(value)) {
			if key, isKey := step.Value.(ast.String); isKey {
				path = path.Key(string(key))
			} else if index := wholeNumber(step.Value); index >= 0 {
				path = path.Index(index)
			} else {
				return nil, fmt.Errorf("%v in a path is no key or index", step)
			}
		}
		return path, nil
	}
	return nil, errors.New("a result's path must be a string, or a list of keys and indexes")
}

// readPlace reads conftest's _loc.
func (e *Engine) readPlace(value ast.Value) source.Span {
	object, ok := value.(ast.Object)
	if !ok {
		return source.Span{}
	}
	file, _ := field(object, "file").(ast.String)
	line := wholeNumber(field(object, "line"))
	if file == "" || line < 1 {
		return source.Span{}
	}
	path := filepath.FromSlash(string(file))
	if !filepath.IsAbs(path) {
		path = filepath.Join(e.base, path)
	}
	return source.Span{File: path, Line: line}
}

func field(object ast.Object, key string) ast.Value {
	if term := object.Get(ast.StringTerm(key)); term != nil {
		return term.Value
	}
	return nil
}

// wholeNumber returns -1 for any other value.
func wholeNumber(value ast.Value) int {
	if number, ok := value.(ast.Number); ok {
		if whole, ok := number.Int(); ok {
			return whole
		}
	}
	return -1
}
