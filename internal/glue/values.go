package glue

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"extbuild/internal/binding"
	"extbuild/internal/header"
)

// Storage declares a variable, set to zero, for a value to be loaded into.
func (w *writer) Storage(v *binding.Value, name string) string {
	switch v.Kind {
	case binding.Object, binding.Unique:
		return "void *" + name + " = NULL"
	case binding.Callee:
		return "eb_callback *" + name + " EB_CLEANUP(eb_drop_callback) = NULL"
	}
	return w.Zeroed(v.Type, name)
}

// Zeroed declares a variable of a type, set to zero.
func (w *writer) Zeroed(t *header.Type, name string) string {
	if w.CXX {
		return t.Declare(name) + "{}"
	}
	return t.Declare(name) + either(t.Is(header.Record, header.Array), " = {0}", " = 0")
}

// scalarName is the ending of the runtime's functions for a number.
func scalarName(t *header.Type) string {
	if t.Is(header.Bool) {
		return "bool"
	} else if t.Is(header.Record) {
		return "std_string"
	}
	return strings.ReplaceAll(t.Name, " ", "_")
}

// Load returns an expression that converts source into the variable, and is true if that fails.
func (w *writer) Load(v *binding.Value, source, variable string) (string, error) {
	var load string
	switch v.Kind {
	case binding.Bool, binding.Int, binding.Float:
		load = "eb_load_" + scalarName(v.Type) + "(%[1]s, &%[2]s)"
	case binding.Char:
		load = "eb_load_char(%[1]s, &%[2]s)"
	case binding.CString:
		load = "eb_load_string(%[1]s, &%[2]s)"
	case binding.String:
		load = "eb_load_std_string(%[1]s, &%[2]s)"
	case binding.StringView:
		load = "eb_load_string_view(%[1]s, &%[2]s)"
	case binding.Python:
		load = "!(%[2]s = %[1]s)"
	case binding.Object, binding.Unique:
		load = fmt.Sprintf("eb_load_object(%%[1]s, %s, %d, &%%[2]s)", w.Descriptor(v.Class), bit(v.Writes))
	case binding.Callee:
		load = fmt.Sprintf("eb_load_callback(eb_cx->state, %%[1]s, %d, &%%[2]s)", bit(v.Type.Is(header.Pointer)))
	case binding.Array:
		return w.loadBuffer(v, source, variable, 1), nil
	default:
		name, err := w.converter("load", v, false)
		if err != nil {
			return "", err
		}
		load = name + "(eb_cx, %[1]s, &%[2]s)"
	}
	return unlessNone(v, source, fmt.Sprintf(load, source, variable)), nil
}

func unlessNone(v *binding.Value, source, load string) string {
	if v.Nullable {
		return "(" + source + " != Py_None && " + load + ")"
	}
	return load
}

func (w *writer) loadBuffer(v *binding.Value, source, variable string, dimensions int) string {
	return unlessNone(v, source, fmt.Sprintf("eb_load_buffer(%s, %s, %s, %d, %d, &%s)", source, w.ElementKind(v), w.ElementSize(v), bit(v.Writes), dimensions, variable))
}

// ElementKind names the kind of an array's elements.
func (w *writer) ElementKind(v *binding.Value) string {
	switch t := v.Element; {
	case t.Is(header.Void):
		return "EB_RAW"
	case t.Name == "char":
		return "EB_CHARACTER"
	case t.Is(header.Bool):
		return "EB_TRUTH"
	case t.Is(header.Float):
		return "EB_REAL_NUMBER"
	case t.Is(header.Complex, header.Record):
		return "EB_COMPLEX_NUMBER"
	case t.Signed:
		return "EB_SIGNED"
	}
	return "EB_UNSIGNED"
}

// ElementSize is the size of an array's elements.
func (w *writer) ElementSize(v *binding.Value) string {
	if v.Element.Is(header.Void) {
		return "1"
	}
	return "sizeof(" + v.Element.Unqualified().String() + ")"
}

// Take returns the value that a loaded variable stands for.
func (w *writer) Take(v *binding.Value, variable string) string {
	switch {
	case v.Is(binding.Object) && v.ByPointer:
		return "(" + v.Type.String() + ")" + variable
	case v.Is(binding.Object):
		return "*(" + either(v.Writes, "", "const ") + v.Class.Type.String() + " *)" + variable
	case w.CXX && v.Type.Is(header.Record):
		return "eb_move(" + variable + ")"
	}
	return variable
}

// Make returns an expression for the Python form of a value, or NULL with an error set.
// A spent value is not used again, and may be moved from.
func (w *writer) Make(v *binding.Value, value string, spent bool) (string, error) {
	asBytes := bit(v.Form == "bytes")
	switch v.Kind {
	case binding.None:
		return "((void)" + value + ", eb_none())", nil
	case binding.Bool, binding.Int, binding.Float:
		return "eb_make_" + scalarName(v.Type) + "(" + value + ")", nil
	case binding.Char:
		return "eb_make_char(" + value + ")", nil
	case binding.CodePoint:
		return "PyUnicode_FromOrdinal((int)" + value + ")", nil
	case binding.CString:
		return fmt.Sprintf("eb_make_string((const char *)%s, %d)", value, asBytes), nil
	case binding.Chars:
		length := either(v.Type.Len < 0, "strlen("+value+")", fmt.Sprintf("strnlen(%s, %d)", value, v.Type.Len))
		return fmt.Sprintf("eb_make_%s(%s, %s)", either(asBytes == 1, "bytes", "text"), value, length), nil
	case binding.String, binding.StringView:
		return fmt.Sprintf("eb_make_std_string(%s, %d)", value, asBytes), nil
	case binding.Python:
		return either(spent, value, "Py_NewRef("+value+" ? "+value+" : Py_None)"), nil
	case binding.EnumValue:
		if v.Enum.In == nil {
			return either(v.Type.Signed, "PyLong_FromLongLong((long long)", "PyLong_FromUnsignedLongLong((unsigned long long)") + value + ")", nil
		}
		return fmt.Sprintf("eb_make_enum(eb_cx->state, &eb_enum_%s, (unsigned long long)%s)", w.EnumID(v.Enum), value), nil
	case binding.Object, binding.Unique:
		if v.Borrowed {
			return w.wrap(v, either(v.Is(binding.Unique), value+".get()", either(v.ByPointer, value, w.addressOf(value))), ""), nil
		} else if v.ByPointer {
			release, err := w.Releaser(append(slices.Clone(v.Class.Free), "delete")[0], v.Type, false)
			return w.wrap(v, value, release), err
		}
	}
	moves := w.CXX && spent && (v.Is(binding.Array) && v.Form == "array" && v.Type.Template != "std::span" || v.Any(func(v *binding.Value) bool {
		return !v.Borrowed && (v.Is(binding.Unique) || v.Is(binding.Object) && v.Class.C.Movable)
	}))
	name, err := w.converter("make", v, moves)
	return name + "(eb_cx, " + either(moves, "eb_move("+value+")", value) + ")", err
}

func (w *writer) addressOf(value string) string {
	return either(w.CXX, "__builtin_addressof("+value+")", "&"+value)
}

// wrap wraps a pointer, which is borrowed unless there is a function to release it.
func (w *writer) wrap(v *binding.Value, pointer, release string) string {
	constant := either(v.Writes || v.Class.IsHandle(), "", " | EB_CONST")
	if release == "" {
		w.lent[v.Class] = true
		return fmt.Sprintf("eb_wrap(eb_cx, %s, %s, EB_BORROWED%s, NULL, NULL)", w.Descriptor(v.Class), pointer, constant)
	}
	return fmt.Sprintf("eb_wrap(eb_cx, %s, %s, 0%s, %[2]s, %[4]s)", w.Descriptor(v.Class), pointer, constant, release)
}

// A conversion is what the template of a converter is given.
type conversion struct {
	*binding.Value
	Name  string
	Moves bool
}

// Parameter declares the value that a maker takes.
func (c conversion) Parameter(cxx bool) string {
	t := *c.Type
	if !cxx || t.Is(header.Pointer) {
		if t.Is(header.Array) {
			return (&header.Type{Kind: header.Pointer, Elem: t.Elem}).Declare("value")
		}
		return t.Declare("value")
	}
	if t.Is(header.Array) {
		return (&header.Type{Kind: header.Reference, Elem: &t}).Declare("value")
	}
	t.Const = !c.Moves
	return t.Declare(either(c.Moves, "&&value", "&value"))
}

// Target declares the variable that a loader fills.
func (c conversion) Target() string {
	return (&header.Type{Kind: header.Pointer, Elem: c.Type}).Declare("value")
}

// Dimensions lists the lengths of an array type.
func (c conversion) Dimensions() (lengths []int) {
	for t := c.Type; t.Is(header.Array); t = t.Elem {
		lengths = append(lengths, t.Len)
	}
	return lengths
}

// describe tells apart values that need different converters.
func describe(v *binding.Value) string {
	text := fmt.Sprint(v.Kind, v.Type, v.Form, v.ByPointer, v.Borrowed, v.Writes)
	for _, item := range v.Items {
		text += "(" + describe(item) + ")"
	}
	return text
}

// converter returns the name of a function that the template "VERB KIND" defines.
func (w *writer) converter(verb string, v *binding.Value, moves bool) (string, error) {
	kind := string(v.Kind)
	if v.Is(binding.List) && v.Type.Is(header.Pointer) {
		kind = "records"
	}
	identity := fmt.Sprint(verb, describe(v), moves)
	if v.Call != nil {
		for _, p := range v.Call.Params {
			identity += fmt.Sprint(p.Count)
		}
	}
	name := "eb_" + verb + "_" + w.identifier(identity, "a "+strings.ReplaceAll(v.Type.String(), "std::", ""))
	return name, w.define(name, binding.TypeKey(v.Type), verb+" "+kind, conversion{v, name, moves})
}

// define renders a helper, unless it is there already.
func (w *writer) define(name, key, template string, data any) error {
	if w.defined[name] {
		return nil
	}
	w.defined[name] = true
	var text bytes.Buffer
	err := w.templates.ExecuteTemplate(&text, template, data)
	w.helpers.WriteString(mark(key) + text.String() + mark(""))
	return err
}

// Caller returns the name of the function, or of the class, that calls a Python callable.
func (w *writer) Caller(v *binding.Value) (string, error) { return w.converter("call", v, false) }

// Storer returns the name of the function that copies changed structs back to their instances.
func (w *writer) Storer(v *binding.Value) (string, error) { return w.converter("store", v, false) }

// Releaser returns the name of an eb_release that calls a function of the user's, or deletes.
func (w *writer) Releaser(function string, pointer *header.Type, many bool) (string, error) {
	target := &header.Type{Kind: header.Pointer, Elem: pointer.Elem.Unqualified()}
	name := "eb_release_" + w.identifier(fmt.Sprint("release", function, target, many), "with "+function)
	return name, w.define(name, binding.TypeKey(pointer.Unqualified()), "release", map[string]any{"Name": name, "Function": function, "Type": target, "Many": many})
}
