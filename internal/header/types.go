package header

import (
	"fmt"
	"slices"
	"strings"
)

// Kind is the form of a type.
type Kind string

// The kinds of types.
const (
	Void      Kind = "void"
	Bool      Kind = "bool"
	Char      Kind = "char" // plain char, and the other character types
	Int       Kind = "int"
	Float     Kind = "float"
	Complex   Kind = "complex" // C's _Complex
	EnumType  Kind = "enum"
	Record    Kind = "record"
	Pointer   Kind = "pointer"
	Reference Kind = "reference"
	RValue    Kind = "rvalue"
	Array     Kind = "array"
	Func      Kind = "function"
	Other     Kind = "other"
)

// Type is a type as the compiler resolved it.
type Type struct {
	Kind Kind
	// Name identifies a type that is not made of others. It is qualified, and valid in code.
	Name     string   `json:",omitempty"`
	Aliases  []string `json:",omitempty"` // the typedefs through which it was named, outermost first
	Size     int      `json:",omitempty"`
	Elem     *Type    `json:",omitempty"` // what is pointed to, an element or a result
	Args     []*Type  `json:",omitempty"` // a function's parameters, or a template's type arguments
	Template string   `json:",omitempty"` // such as std::vector
	Len      int      `json:",omitempty"` // of an array, std::array or std::span; -1 if open

	Const, Volatile, Signed, Variadic, Incomplete bool `json:",omitempty"`
}

// Is reports whether t has one of the kinds.
func (t *Type) Is(kinds ...Kind) bool { return t != nil && slices.Contains(kinds, t.Kind) }

// PointsTo reports whether t is a pointer to one of the kinds.
func (t *Type) PointsTo(kinds ...Kind) bool { return t.Is(Pointer) && t.Elem.Is(kinds...) }

// Referent returns what a reference refers to, and any other type as it is.
func (t *Type) Referent() *Type {
	if t.Is(Reference, RValue) {
		return t.Elem
	}
	return t
}

// Unqualified returns t without its own const and volatile.
func (t *Type) Unqualified() *Type {
	plain := *t
	plain.Const, plain.Volatile = false, false
	return &plain
}

// String spells the type in code.
func (t *Type) String() string { return t.Declare("") }

// Declare spells the declaration of name as a t.
func (t *Type) Declare(name string) string {
	qualifiers := ""
	if t.Const {
		qualifiers = "const "
	}
	if t.Volatile {
		qualifiers += "volatile "
	}
	switch t.Kind {
	case Pointer, Reference, RValue:
		name = strings.TrimSpace(map[Kind]string{Pointer: "*", Reference: "&", RValue: "&&"}[t.Kind] + qualifiers + name)
		if t.Elem.Is(Array, Func) {
			name = "(" + name + ")"
		}
		return t.Elem.Declare(name)
	case Array:
		if t.Len < 0 {
			return t.Elem.Declare(name + "[]")
		}
		return t.Elem.Declare(fmt.Sprintf("%s[%d]", name, t.Len))
	case Func:
		params := spellAll(t.Args)
		if t.Variadic && len(params) > 0 {
			params = append(params, "...")
		} else if !t.Variadic && len(params) == 0 {
			params = []string{"void"}
		}
		return t.Elem.Declare(name + "(" + strings.Join(params, ", ") + ")")
	default:
		return strings.TrimSpace(qualifiers + t.shortName() + " " + name)
	}
}

func spellAll(types []*Type) []string {
	spelled := make([]string, len(types))
	for i, t := range types {
		spelled[i] = t.String()
	}
	return spelled
}

// defaultArguments are the templates that the standard library's own default to.
var defaultArguments = []string{"std::allocator", "std::char_traits", "std::less", "std::hash", "std::equal_to", "std::default_delete"}

// OwnArgs returns a standard template's arguments without the defaults at their end.
func (t *Type) OwnArgs() []*Type {
	args := t.Args
	for len(args) > 1 && slices.Contains(defaultArguments, args[len(args)-1].Template) && !args[len(args)-1].isTransparent() {
		args = args[:len(args)-1]
	}
	return args
}

func (t *Type) isTransparent() bool { return len(t.Args) == 1 && t.Args[0].Is(Void) }

// shortName spells the standard library's types as people do.
func (t *Type) shortName() string {
	args := t.OwnArgs()
	switch {
	case !strings.HasPrefix(t.Template, "std::") || len(args) == 0:
		return t.Name
	case strings.HasPrefix(t.Template, "std::basic_string") && len(args) == 1 && args[0].Name == "char":
		return strings.Replace(t.Template, "basic_", "", 1)
	case t.Len > 0:
		return fmt.Sprintf("%s<%s, %d>", t.Template, args[0], t.Len)
	case t.Len == 0 && (t.Template == "std::array" || t.Template == "std::span"):
		return t.Name
	}
	return t.Template + "<" + strings.Join(spellAll(args), ", ") + ">"
}

// Signature spells a function's parameters, as in "(int, const char *) const".
func (f *Function) Signature() string {
	params := make([]string, len(f.Params))
	for i, p := range f.Params {
		params[i] = "?"
		if p.Type != nil {
			params[i] = p.Type.Unqualified().String()
		}
	}
	if f.Const {
		return "(" + strings.Join(params, ", ") + ") const"
	}
	return "(" + strings.Join(params, ", ") + ")"
}
