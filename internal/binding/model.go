// Package binding decides what Python sees of a header: which declarations are bound,
// under which names, and how each value crosses. What it cannot bind safely it skips,
// with a reason, and Python frees only what a type or a key gives it. It writes no code
// and runs no program, so one unit and one config always give the same module.
package binding

import (
	"extbuild/internal/diag"
	"extbuild/internal/header"
)

// Module is the Python view of a unit.
type Module struct {
	Name         string
	Unit         *header.Unit
	FreeThreaded bool
	Top          *Scope
	Scopes       []*Scope // all of them, each after its parent
	Classes      []*Class // each after its bases and its outer class
	Enums        []*Enum
	Bound        []Entry
	Skipped      []Entry

	Pins      bool // objects can be closed or given away, so calls must mark those that they use
	CallsBack bool // any call may run a stored callback
}

// Entry reports on one declaration.
type Entry struct {
	Name   string   `json:"name"`
	Kind   string   `json:"kind"`
	Pos    diag.Pos `json:"place"`
	Reason string   `json:"reason,omitempty"`
	Hint   string   `json:"hint,omitempty"`
}

// Scope holds names: it is the module, a submodule or a class.
type Scope struct {
	Name   string
	Path   string // dotted, from the module; "" for that
	Parent *Scope
	Class  *Class

	Callables []*Callable
	Fields    []*Attribute // of instances
	Variables []*Attribute // globals and static members that can change
	Constants []*Attribute
	Aliases   []Alias

	taken map[string]*header.Decl
}

// Alias is a second name for a class, an enum or a member of an enum.
type Alias struct {
	Name   string
	Class  *Class
	Enum   *Enum
	Member string
}

// Class is a type that Python gets.
type Class struct {
	*Scope
	Decl   *header.Decl
	C      *header.Class // nil for a handle
	Type   *header.Type
	Bases  []*Class
	Heirs  []*Class // all that derive from it, the most derived first
	Raises string   // for an exception class: the built-in one that it derives from
	Free   []string // the functions that release a handle

	Constructor *Callable
	Overrides   []*Override // the virtuals that a Python subclass can override
	Converts    []*Value    // the kinds of text that convert to it implicitly
	Element     *Value      // what iterating gives
	Size        *Function
	Prints      *header.Decl // its operator<<

	Plain    bool // a struct that its fields describe in full
	View     bool // a small value that points into something else
	Copyable bool
	Shared   bool // it is passed by shared_ptr
	Unique   bool // it is given away by unique_ptr
	Unlocked bool // it is destroyed without the GIL
	Tracked  bool // it keeps Python objects
	Linked   bool // its instances need a record beside the object

	opaque bool // only the library can make one
}

// IsHandle reports whether Python sees only a pointer to it.
func (c *Class) IsHandle() bool { return c.C == nil }

// Enum is an IntEnum.
type Enum struct {
	*header.Enum
	PyName  string
	Path    string
	In      *Scope
	Members []header.Enumerator // under their Python names
}

// Attribute is a field, a variable or a constant.
type Attribute struct {
	*header.Variable
	PyName string
	Get    *Value
	Set    *Value // nil if it is read-only
}

// Role is how a callable is attached.
type Role int

// The roles of callables.
const (
	Free Role = iota // also a static method
	Method
	Constructor
	Operator // reached through a slot
)

// Callable is one name with its overloads, the preferred first.
type Callable struct {
	Name      string
	Role      Role
	Overloads []*Function
}

// Function is one overload.
type Function struct {
	*header.Function
	Label  string // for messages, as in Point.norm
	Role   Role
	Class  *Class // that of self
	Args   []*Arg // what C is passed
	Params []*Arg // those of them that Python passes
	Result *Value // nil if the result is not returned

	Flags       []string // of a function written against the C API, which needs no wrapper
	WritesSelf  bool
	ReleaseGIL  bool
	Invalidates bool
	Overridable bool
	ReturnsSelf bool
	Assigns     bool // the last parameter is assigned to the result, for x[key] = value
	FillsFields bool // the parameters are a plain struct's fields
	Implicit    bool // a constructor that the header does not declare
	Infix       bool // an operator that exists only as an expression
	FailsIf     string
	Raises      string
	Length      string   // of the result, or else of the output buffer
	Shape       []string // of the result
	FreeResult  string   // the function that releases it, or "delete"

	infersInvalidation bool // no key says whether it does
}

// Use is what an argument is for.
type Use string

// The uses of arguments.
const (
	Input     Use = "input"
	Self      Use = "self" // of a free operator
	Buffer    Use = "buffer"
	Records   Use = "records" // an array of structs, copied from a list
	Count     Use = "count"   // of a buffer's elements
	End       Use = "end"     // the pointer that follows a buffer's last element
	Output    Use = "output"
	OutBuffer Use = "outbuffer"
	Fixed     Use = "fixed"
	Callback  Use = "callback" // a function pointer
	Context   Use = "context"  // the void* that goes with it
)

// Arg is one argument of the native call.
type Arg struct {
	*header.Param
	CName  string // as the keys name it
	PyName string
	Use    Use
	Index  int    // among Params; -1 if Python does not pass it
	Value  *Value // how it comes in
	Out    *Value // how it goes out, or is written back

	Expression string   // of a fixed argument
	Shape      []Extent // of a buffer
	Capacity   string
	Partner    *Arg // the callback of a context; the first buffer of a count or an end

	Optional  bool
	ByPointer bool // the callee gets the address of the variable
	Returned  bool
	Kept      bool
	Closes    bool
}

// Extent is one dimension of a buffer: another argument, or an expression.
type Extent struct {
	Arg        *Arg
	Expression string
}

// Signature is a call from native code into Python.
type Signature struct {
	Type   *header.Type
	Params []SignatureParam
	Result *Value // nil for void
}

// SignatureParam is one argument of such a call. Python gets those that have a Value.
type SignatureParam struct {
	Type      *header.Type
	Value     *Value
	Count     int // the index of the parameter that counts its elements, or -1
	IsContext bool
}

// Override is a virtual function that looks for a Python method.
type Override struct {
	*header.Function
	Declarer *Class
	PyName   string
	Call     *Signature
}
