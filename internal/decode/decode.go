// Package decode reads JSON into Kubernetes' Go types. Unlike the API server's decoder it goes on past a fault, knows
// each one's path, says what an unknown field was meant to be, and lets a placeholder stand for any value.
package decode

import (
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/valyala/fastjson"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/schedlint/schedlint/internal/kubeversion"
	"github.com/schedlint/schedlint/internal/placeholder"
	"github.com/schedlint/schedlint/internal/quantity"
	"github.com/schedlint/schedlint/internal/source"
	"github.com/schedlint/schedlint/internal/unknown"
	"github.com/schedlint/schedlint/internal/validate"
)

// Decoder reads the fields of one object.
type Decoder struct {
	// Report gets the faults, and the fields that are not known.
	Report *validate.Report
	// Lenient drops unknown fields without a fault, as the API server does for a client that is not strict.
	Lenient bool
	// ClaimsEnabled says that the cluster keeps resourceClaims, even if its version would not by default.
	ClaimsEnabled bool
	// MayDrop says that the client may not be strict. An unknown field is then harmless unless it was meant to place the pod.
	MayDrop bool
	// Placeholders are the forms that may still be filled in.
	Placeholders placeholder.Forms
	// Items counts the list items and map entries that were decoded.
	Items int

	*scratch
	// strays counts the unknown fields, and lacked is the parent that the last of them lacked, if that was its fault.
	strays int
	lacked source.Path
}

// scratch is reused from one call of Decode to the next.
type scratch struct {
	// at is the field being decoded, and within holds the structs around it.
	at      source.Path
	within  []enclosing
	strings recentStrings
}

var scratches = sync.Pool{New: func() any { return &scratch{} }}

// enclosing is a struct that is being decoded, and depth is the length of its path.
type enclosing struct {
	shape  *structType
	object *fastjson.Object
	depth  int
}

// Decode fills what into points at from the JSON at a path of the object. A field that cannot be read stays zero.
func (d *Decoder) Decode(value *fastjson.Value, at source.Path, into any) {
	if value == nil {
		return
	}
	d.scratch = scratches.Get().(*scratch)
	d.at = append(d.at[:0], at...)
	d.decode(value, reflect.ValueOf(into).Elem())
	scratches.Put(d.scratch)
	d.scratch = nil
}

func (d *Decoder) decodeStep(step source.Step, value *fastjson.Value, into reflect.Value) {
	d.at = append(d.at, step)
	d.decode(value, into)
	d.at = d.at[:len(d.at)-1]
}

func (d *Decoder) decode(value *fastjson.Value, into reflect.Value) {
	text := d.strings.of(value.GetStringBytes())
	switch {
	case value.Type() == fastjson.TypeNull:
	case d.Placeholders.In(text):
		setText(into, d.notePlaceholder(d.at, text))
	case text != "" && into.Kind() == reflect.String: // the commonest case, without a second copy
		into.SetString(text)
	case !d.fill(value, into):
		d.refuse(wrongType(value, into.Type(), d.at))
	}
}

// notePlaceholder records that a field holds one, and returns the text to keep. An encrypted value is never kept.
func (d *Decoder) notePlaceholder(at source.Path, text string) (kept string) {
	reason := " holds the placeholder " + d.Placeholders.Find(text)
	if placeholder.Encrypted.In(text) {
		reason, text = " is encrypted", "(encrypted)"
	}
	fact := &unknown.Fact{Kind: unknown.Placeholder, Path: slices.Clone(at), Reason: validate.FieldName(at) + reason}
	fact.Remedy = unknown.ForReference(placeholder.Reference(text))
	d.Report.MarkUnknown(at, fact)
	return text
}

// setText sets a string or a pointer to one, and leaves any other field alone.
func setText(into reflect.Value, text string) {
	if into.Kind() == reflect.Pointer && into.Type().Elem().Kind() == reflect.String {
		into.Set(reflect.New(into.Type().Elem()))
		into = into.Elem()
	}
	if into.Kind() == reflect.String {
		into.SetString(text)
	}
}

// refuse records a fault in the field being decoded. A custom resource may give its other fields any type.
func (d *Decoder) refuse(fault validate.Fault) {
	fault.Path = slices.Clone(d.at)
	if d.Report.Custom && !isScheduling(fault.Path) {
		d.Report.MarkUnknown(fault.Path, nil)
	} else {
		d.Report.AddAlways(fault)
	}
}

// fill reports whether the value is of the type that into needs.
func (d *Decoder) fill(value *fastjson.Value, into reflect.Value) bool {
	switch into.Kind() {
	case reflect.Pointer:
		target := reflect.New(into.Type().Elem())
		ok := d.fill(value, target.Elem())
		if ok {
			into.Set(target)
		}
		return ok
	case reflect.String:
		into.SetString(scalarText(value))
		return value.Type() == fastjson.TypeString
	case reflect.Bool:
		truth, err := value.Bool()
		into.SetBool(truth)
		return err == nil
	case reflect.Int, reflect.Int32, reflect.Int64:
		number, whole := integer(value)
		if !whole || into.OverflowInt(number) {
			return false
		}
		into.SetInt(number)
	case reflect.Slice:
		return d.fillList(value, into)
	case reflect.Map:
		return d.fillMap(value, into)
	case reflect.Struct:
		return d.fillStruct(value, into)
	}
	return true
}

// integer also takes 1e3 and 2.0, which kubectl sends as 1000 and 2.
func integer(value *fastjson.Value) (int64, bool) {
	if number, err := value.Int64(); err == nil {
		return number, true
	}
	number, err := value.Float64()
	return int64(number), err == nil && number == math.Trunc(number) && math.Abs(number) < math.MaxInt64
}

func (d *Decoder) fillList(value *fastjson.Value, into reflect.Value) bool {
	items, err := value.Array()
	if err != nil {
		return false
	}
	d.Items += len(items)
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		d.decodeStep(source.Step{Index: i, IsIndex: true}, item, into.Index(i))
	}
	return true
}

func (d *Decoder) fillMap(value *fastjson.Value, into reflect.Value) bool {
	object := value.GetObject()
	if object == nil {
		return false
	}
	d.Items += object.Len()
	into.Set(reflect.MakeMapWithSize(into.Type(), object.Len()))
	key, item := reflect.New(into.Type().Key()).Elem(), reflect.New(into.Type().Elem()).Elem()
	object.Visit(func(name []byte, value *fastjson.Value) {
		key.SetString(d.strings.of(name))
		item.SetZero()
		if d.Placeholders.In(key.String()) {
			d.notePlaceholder(d.at.Key(key.String()), key.String())
		} else {
			d.decodeStep(source.Step{Key: key.String()}, value, item)
		}
		into.SetMapIndex(key, item)
	})
	return true
}

func (d *Decoder) fillStruct(value *fastjson.Value, into reflect.Value) bool {
	switch target := into.Addr().Interface().(type) {
	case *resource.Quantity:
		return d.fillQuantity(value, target)
	case *intstr.IntOrString:
		if value.Type() == fastjson.TypeString {
			*target = intstr.FromString(scalarText(value))
			return true
		}
		return d.fill(value, reflect.ValueOf(&target.IntVal).Elem())
	case json.Unmarshaler:
		return target.UnmarshalJSON(value.MarshalTo(nil)) == nil
	}
	object := value.GetObject()
	if object == nil {
		return false
	}
	shape := structTypeOf(into.Type())
	d.within = append(d.within, enclosing{shape: shape, object: object, depth: len(d.at)})
	object.Visit(func(name []byte, item *fastjson.Value) {
		switch field, known := shape.fields[string(name)]; {
		case item.Type() == fastjson.TypeNull: // kubectl leaves it out
		case !known:
			d.unknownField(string(name), item)
		case !d.Report.Version.Has(max(field.Added, field.Enabled)) && (field.name != "resourceClaims" || !d.ClaimsEnabled):
			d.earlyField(field, item)
		default:
			d.decodeStep(source.Step{Key: field.name}, item, into.FieldByIndex(field.index))
		}
	})
	d.within = d.within[:len(d.within)-1]
	return true
}

func (d *Decoder) fillQuantity(value *fastjson.Value, into *resource.Quantity) bool {
	if value.Type() != fastjson.TypeString && value.Type() != fastjson.TypeNumber {
		return false
	}
	text := strings.TrimSpace(scalarText(value))
	amount, err := quantity.Parse(text)
	switch {
	case errors.Is(err, quantity.ErrRange):
		message := validate.FieldName(d.at) + " is far outside the range of a quantity"
		d.refuse(validate.Fault{Class: validate.OutOfRange, MayPass: true, Message: message})
	case err != nil:
		d.refuse(badQuantity(validate.FieldName(d.at), text))
	default:
		*into = amount
	}
	return true
}

// structType is a Go struct as JSON spells it.
type structType struct {
	reflect.Type
	fields map[string]structField
	// names lists the fields in the order of their declaration.
	names []string
}

type structField struct {
	name     string
	index    []int
	of       reflect.Type
	required bool
	// alternative is set for one of several fields of which only one may be given, such as the kinds of volume.
	alternative bool
	kubeversion.Lifetime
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
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		index := slices.Concat(outer, field.Index)
		switch {
		case name == "" && field.Anonymous:
			s.addFields(field.Type, index)
		case name != "" && name != "-":
			s.fields[name] = structField{
				name: name, index: index, of: field.Type, Lifetime: kubeversion.FieldLifetime(t.Name() + "." + name),
				required: options == "", alternative: len(outer) > 0 && field.Type.Kind() == reflect.Pointer,
			}
			s.names = append(s.names, name)
		}
	}
}

// structIn returns the struct that t is, points at or lists, if any. A Go struct that decodes itself, such as a
// quantity, is a scalar in JSON and has no fields there.
func structIn(t reflect.Type) *structType {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return nil
	}
	return structTypeOf(t)
}
