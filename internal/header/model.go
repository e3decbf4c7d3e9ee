// Package header reads C and C++ declarations. The user's compiler is the authority: it
// preprocesses the files, and its debug information gives every type. tree-sitter
// supplies only what a compiler discards: names, defaults and places. A declaration that
// cannot be read gets a Problem and never fails the others; only code that does not
// compile, or that is past the limits, is an error.
package header

import (
	"slices"
	"strings"

	"extbuild/internal/diag"
	"extbuild/toolchain"
)

// Unit is what the bound files declare, in the order in which they do.
type Unit struct {
	Language  toolchain.Language
	Includes  []string          // operands of #include that bring in all the bound files
	PartOf    map[string]string // for each header that a bound file brings with it, that file
	Macros    []string          // feature macros, as NAME VALUE, under which they were read
	Shadowed  []string          // names of the C library that the bound files use for their own ends
	Functions []*Function
	Classes   []*Class // nested ones too, after their outer class
	Enums     []*Enum
	Variables []*Variable // macro constants too
	Aliases   []*Variable // typedef and using
	Unread    []*Decl     // such as templates
}

// EachDecl visits what the unit declares outside classes, and its classes.
func (u *Unit) EachDecl(visit func(*Decl)) {
	for _, f := range u.Functions {
		visit(&f.Decl)
	}
	for _, c := range u.Classes {
		visit(&c.Decl)
	}
	for _, e := range u.Enums {
		visit(&e.Decl)
	}
	for _, v := range slices.Concat(u.Variables, u.Aliases) {
		visit(&v.Decl)
	}
	for _, d := range u.Unread {
		visit(d)
	}
}

// Decl is what all declarations have.
type Decl struct {
	ID      int // unique in the unit
	Name    string
	Scope   []string `json:",omitempty"` // namespaces, then classes
	Depth   int      `json:",omitempty"` // how many of Scope are namespaces
	Pos     diag.Pos
	Doc     string    `json:",omitempty"`
	Keys    []KeyLine `json:",omitempty"`
	Problem string    `json:",omitempty"`
}

// KeyLine is the text after @extbuild in a comment.
type KeyLine struct {
	Text string
	Pos  diag.Pos
}

// Qualified returns the name with its scope, as in geo::Point::norm.
func (d *Decl) Qualified() string {
	return strings.Join(append(d.Scope[:len(d.Scope):len(d.Scope)], d.Name), "::")
}

// Function is a free function, a method or a constructor.
type Function struct {
	Decl
	Macros   []string `json:",omitempty"` // other names for it, by which users may know it
	LinkName string   `json:",omitempty"` // of a free function that is only declared
	Result   *Type
	Element  *Type `json:",omitempty"` // of a result that is a range
	Params   []*Param
	Access   string `json:",omitempty"` // "protected" or "private"

	Variadic, Defined, Static, Const, Virtual, Pure, Final, NoExcept,
	LValueOnly, RValueOnly, Constructor, Explicit, Friend,
	Renamed, Defaulted bool `json:",omitempty"`
}

// Param is one parameter.
type Param struct {
	Name    string `json:",omitempty"`
	Type    *Type
	Extents []string `json:",omitempty"` // what stands in each of its pairs of brackets
	Default *Default `json:",omitempty"`
}

// Default is a default argument.
type Default struct {
	Text    string // an expression that holds in the function's namespace
	Private bool   `json:",omitempty"` // the glue may not use Text, as when it names a private member
	Known   bool   `json:",omitempty"` // it is a number, with these values
	Int     int64  `json:",omitempty"`
	Float   uint64 `json:",omitempty"` // the bits of a double, since JSON has no infinity
}

// Class is a struct, class or union, or an alias of a template's instance.
type Class struct {
	Decl
	Type      *Type
	Bases     []string    `json:",omitempty"` // the public ones, as in Type.Name
	Ancestors []string    `json:",omitempty"` // all bases at any depth, each before its own
	Methods   []*Function `json:",omitempty"` // public ones, constructors, and all virtuals
	Fields    []*Variable `json:",omitempty"` // public ones, static or not
	Element   *Type       `json:",omitempty"` // what *begin() gives
	Using     []string    `json:",omitempty"` // members of bases that it brings in; "" for constructors
	Holds     []string    `json:",omitempty"` // the standard library's types among its members, at any depth
	Pointees  []string    `json:",omitempty"` // what its members point to, spelled with any const
	Alignment int

	Union, Instance, HiddenFields, HasPointers, DeclaresConstructor,
	Abstract, Polymorphic, Final, Aggregate, Trivial, Destructible, VirtualDestructor,
	DefaultConstructible, Copyable, Movable, Assignable, Hashable bool `json:",omitempty"`
}

// Enum is an enumeration with a name.
type Enum struct {
	Decl
	Type    *Type
	Scoped  bool `json:",omitempty"`
	Members []Enumerator
}

// Enumerator is one member of an Enum.
type Enumerator struct {
	Name  string
	Value int64 // the bits of it, if the type is unsigned
}

// Variable is a name with a type: a variable, a field, a macro or an alias.
type Variable struct {
	Decl
	Type     *Type
	LinkName string `json:",omitempty"`
	Bits     int    `json:",omitempty"` // of a bit-field
	Binary   bool   `json:",omitempty"` // its value is a string that is not UTF-8

	Static, Macro, Initialised, InUnion bool `json:",omitempty"`
}
