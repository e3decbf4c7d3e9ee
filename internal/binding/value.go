package binding

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"extbuild/internal/header"
)

// Kind is the way in which a value is converted.
type Kind string

// The kinds of values.
const (
	None       Kind = "none"
	Bool       Kind = "bool"
	Int        Kind = "int"
	Wide       Kind = "wide" // 128 bits
	Float      Kind = "float"
	Complex    Kind = "complex"
	Char       Kind = "char"
	CodePoint  Kind = "codepoint"
	CString    Kind = "cstring"
	Chars      Kind = "chars" // text in an array
	String     Kind = "string"
	StringView Kind = "view"
	Path       Kind = "path"
	Duration   Kind = "duration"
	EnumValue  Kind = "enum"
	Object     Kind = "object"
	Unique     Kind = "unique"
	Shared     Kind = "shared"
	List       Kind = "list"
	FixedList  Kind = "fixedlist" // std::array, or an array
	Range      Kind = "range"     // anything else with begin() and end()
	Set        Kind = "set"
	Map        Kind = "map"
	Tuple      Kind = "tuple"
	Optional   Kind = "optional"
	Variant    Kind = "variant"
	Callee     Kind = "callable"
	Array      Kind = "array" // a buffer of numbers
	Python     Kind = "python"
)

// Value describes the conversion of one type, in one direction.
type Value struct {
	Kind  Kind
	Type  *header.Type // without a reference or qualifiers
	Class *Class
	Enum  *Enum
	Items []*Value
	Call  *Signature

	// Form is "bytes", "str" or "array": what text, or an array that is returned, comes out as.
	Form    string
	Element *header.Type // of an array

	ByPointer bool // an object is passed by its address
	Borrowed  bool // it stays native code's
	Writes    bool // an object or an array is not const
	Nullable  bool
	Converts  bool // what the class converts from implicitly is accepted too
}

// Is reports whether v has one of the kinds.
func (v *Value) Is(kinds ...Kind) bool { return v != nil && slices.Contains(kinds, v.Kind) }

// Any reports whether v or a part of it passes a test.
func (v *Value) Any(test func(*Value) bool) bool {
	return v != nil && (test(v) || slices.ContainsFunc(v.Items, func(item *Value) bool { return item.Any(test) }))
}

// PointsIntoPython reports whether a loaded value is valid only while its source lives.
func (v *Value) PointsIntoPython() bool {
	return v.Any(func(v *Value) bool {
		return v.Is(CString, StringView, Array, Python) || v.Is(Object) && (v.ByPointer || v.Class.View)
	})
}

// A passage is the direction and the terms on which a value crosses.
type passage struct {
	in     bool
	stays  bool   // going out, the native value lives on, and so cannot be moved from
	nested bool   // it is a part of a container
	form   string // the `returns` key
}

var containers = map[string]Kind{
	"std::vector": List, "std::list": List, "std::deque": List, "std::array": FixedList,
	"std::set": Set, "std::unordered_set": Set, "std::map": Map, "std::unordered_map": Map,
	"std::pair": Tuple, "std::tuple": Tuple, "std::optional": Optional, "std::variant": Variant,
}

// value resolves a type that is not a reference.
func (b *binder) value(t *header.Type, how passage) (*Value, *problem) {
	v := &Value{Type: t.Unqualified(), Form: "str"}
	if how.form == "bytes" {
		v.Form = how.form
	}
	var trouble *problem
	switch t.Kind {
	case header.Bool, header.Float, header.Complex:
		v.Kind = Kind(t.Kind)
	case header.Int:
		if v.Kind = Int; t.Size > 8 {
			v.Kind = Wide
		}
	case header.Char:
		if v.Kind = Char; t.Name != "char" {
			v.Kind = CodePoint
		}
	case header.EnumType:
		if v.Kind, v.Enum = EnumValue, b.enums[t.Name]; v.Enum == nil {
			v.Enum = &Enum{Enum: &header.Enum{Type: t}} // it is not bound, so its values are plain ints
		}
	case header.Pointer:
		trouble = b.pointer(v, how)
	case header.Record:
		trouble = b.record(v, how)
	default:
		trouble = problemf("%s has no Python form", t)
	}
	if reason := b.rejected[TypeKey(v.Type)]; trouble == nil && reason != "" {
		trouble = problemf("%s cannot be converted: %s", t, reason)
	}
	return v, trouble
}

func isPython(t *header.Type) bool {
	return t.PointsTo(header.Record) && strings.TrimPrefix(t.Elem.Name, "struct ") == "_object"
}

func isText(t *header.Type) bool { return t.PointsTo(header.Char) && t.Elem.Name == "char" }

func (b *binder) pointer(v *Value, how passage) *problem {
	t := v.Type
	switch class := b.pointee(t); {
	case isPython(t):
		if v.Kind = Python; how.nested {
			return problemf("a container of PyObject* does not show who owns them")
		}
	case class != nil:
		v.Kind, v.Class, v.ByPointer, v.Borrowed, v.Writes = Object, class, true, true, !t.Elem.Const
		return b.usable(class)
	case isText(t) && (t.Elem.Const || !how.in), !how.in && how.form != "" && how.form != "array" && t.PointsTo(header.Int) && t.Elem.Size == 1:
		v.Kind = CString
	case t.PointsTo(header.Record):
		return b.unbound(t.Elem)
	case t.PointsTo(header.Func):
		return problemf("a function pointer has no Python form")
	case t.PointsTo(header.Pointer):
		return problemf("%s may be an output or an array", t)
	default:
		return problemf("%s does not show how much it points to", t)
	}
	return nil
}

func (b *binder) usable(class *Class) *problem {
	if class.Raises != "" {
		return problemf("%s is an exception, and can only be thrown", class.Type)
	}
	return nil
}

func (b *binder) unbound(t *header.Type) *problem {
	trouble := problemf("%s is not bound", t.Unqualified())
	switch {
	case strings.Contains(t.Name, "__va_list"):
		trouble.reason = "va_list has no Python form"
	case strings.HasPrefix(t.Name, "std::") || strings.Contains(t.Name, "_IO_FILE"):
		trouble.reason = fmt.Sprintf("%s has no Python form", cmp.Or(append(slices.Clone(t.Aliases), t.Unqualified().String())...))
	case t.Template != "":
		trouble.hintf("if its template is in a bound file, name the instance there: using Name = %s;", t.Unqualified())
	case !b.declared[t.Name]:
		trouble.hintf("add the header that defines it to bind")
	}
	return trouble
}

func (b *binder) record(v *Value, how passage) *problem {
	t := v.Type
	args := t.OwnArgs()
	if class := b.classes[t.Name]; class != nil {
		return b.byValue(v, class, how)
	}
	switch kind := containers[t.Template]; {
	case t.Name == "std::filesystem::path" || t.Name == "std::__fs::filesystem::path":
		v.Kind = Path
	case t.Name == "std::monostate":
		v.Kind = None
	case len(args) == 0:
		return b.unbound(t)
	case t.Template == "std::basic_string" && args[0].Name == "char":
		v.Kind = String
	case t.Template == "std::basic_string_view" && args[0].Name == "char":
		v.Kind = StringView
	case t.Template == "std::complex" && args[0].Is(header.Float):
		v.Kind = Complex
	case t.Template == "std::chrono::duration":
		v.Kind = Duration
	case t.Template == "std::unique_ptr" && len(args) == 1, t.Template == "std::shared_ptr":
		return b.smartPointer(v, args[0], how)
	case t.Template == "std::function" && args[0].Is(header.Func):
		if !how.in {
			return problemf("a std::function can be passed in, but not out")
		}
		call, trouble := b.signature(args[0], -1, nil)
		v.Kind, v.Call = Callee, call
		return trouble
	case kind != "":
		return b.container(v, kind, how)
	default:
		return b.unbound(t)
	}
	return nil
}

func (b *binder) byValue(v *Value, class *Class, how passage) *problem {
	v.Kind, v.Class = Object, class
	switch {
	case class.IsHandle():
		return problemf("%s is opaque, and can only be passed by pointer", v.Type)
	case class.Copyable:
	case how.in:
		return problemf("%s cannot be copied", v.Type)
	case how.stays:
		v.Borrowed = true
	case !class.C.Movable || !class.C.Destructible:
		return problemf("%s can be neither copied nor moved", v.Type)
	}
	return b.usable(class)
}

func (b *binder) smartPointer(v *Value, to *header.Type, how passage) *problem {
	if v.Class, v.Writes = b.classes[to.Name], !to.Const; v.Class == nil || v.Class.IsHandle() {
		return b.unbound(to)
	}
	if v.Type.Template == "std::shared_ptr" {
		v.Kind, v.Class.Shared = Shared, true
		return b.usable(v.Class)
	}
	if v.Kind, v.Borrowed = Unique, how.stays; how.in && how.nested {
		return problemf("a container of unique_ptr could be left half given away")
	}
	v.Class.Unique = v.Class.Unique || how.in
	return b.usable(v.Class)
}

func (b *binder) container(v *Value, kind Kind, how passage) *problem {
	v.Kind, how.nested = kind, true
	parts := v.Type.Args
	if count := map[Kind]int{List: 1, FixedList: 1, Set: 1, Optional: 1, Map: 2}[kind]; count > 0 {
		parts = parts[:min(count, len(parts))]
	}
	if kind == List && how.form == "bytes" && !how.in && v.Type.Template == "std::vector" && isByte(parts[0]) {
		v.Kind, v.Element, v.Form = Array, parts[0], "bytes"
		return nil
	}
	for i, part := range parts {
		item, trouble := b.value(part, how)
		switch {
		case trouble != nil:
			return trouble
		case item.Is(Callee):
			return problemf("%s holds callbacks, which can only be passed on their own", v.Type)
		case !how.in && (kind == Set || kind == Map && i == 0) && item.Any(func(v *Value) bool { return v.Is(List, FixedList, Set, Map) }):
			return problemf("%s has keys that Python cannot hash", v.Type)
		}
		v.Items = append(v.Items, item)
	}
	return nil
}

func isByte(t *header.Type) bool {
	return t.Is(header.Void) || t.Is(header.Char, header.Int) && t.Size == 1 || t.Name == "std::byte"
}

// isElement reports whether a buffer can hold t.
func isElement(t *header.Type) bool {
	return isByte(t) || t.Is(header.Bool, header.Char, header.Float, header.Complex) || t.Is(header.Int) && t.Size <= 8 ||
		t.Template == "std::complex" && len(t.Args) == 1 && t.Args[0].Size <= 8
}

// arrayOf describes a buffer of elements. One that goes out has the form that its key gives.
func arrayOf(t, element *header.Type, form string) *Value {
	if !isByte(element) {
		form = "array"
	}
	return &Value{Kind: Array, Type: t.Unqualified(), Element: element, Writes: !element.Const, Form: cmp.Or(form, "bytes")}
}

// TypeKey names the conversion of a type in Rejections.
func TypeKey(t *header.Type) string { return "type " + t.String() }
