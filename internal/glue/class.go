package glue

import (
	"slices"
	"strings"

	"extbuild/internal/binding"
	"extbuild/internal/header"
	"extbuild/internal/stub"
)

// A class is a bound type with what its templates need.
type class struct {
	*binding.Class
	w *writer

	Name       string // in the glue
	Descriptor string
}

// Class describes c for the templates.
func (w *writer) Class(c *binding.Class) class { return class{c, w, w.ID(c.Scope), w.Descriptor(c)} }

// Types returns the classes that have instances, which exception classes do not.
func (w *writer) Types() (types []class) {
	for _, c := range w.Classes {
		if c.Raises == "" {
			types = append(types, w.Class(c))
		}
	}
	return types
}

// Exceptions returns the exception classes, the most derived first.
func (w *writer) Exceptions() (types []class) {
	for _, c := range slices.Backward(w.Classes) {
		if c.Raises != "" {
			types = append(types, w.Class(c))
		}
	}
	return types
}

// Flags are those of the eb_class.
func (c class) Flags() string {
	flags := []string{"0"}
	for _, flag := range []struct {
		name string
		set  bool
	}{
		{"LINKED", c.Linked}, {"HEAP", c.OnHeap()}, {"TRACKED", c.Tracked || c.isLent()}, {"PLAIN", c.Plain}, {"UNLOCKED", c.Unlocked},
		{"FINAL", c.IsHandle() || c.C.Final},
	} {
		if flag.set {
			flags = append(flags, "EB_"+flag.name)
		}
	}
	return strings.Join(flags[min(1, len(flags)-1):], " | ")
}

// isLent reports whether an instance may be borrowed, and so lead the collector to its owner.
func (c class) isLent() bool {
	return c.w.lent[c.Class] || slices.ContainsFunc(c.Bases, func(base *binding.Class) bool { return c.w.Class(base).isLent() })
}

// Doc is the type's docstring.
func (c class) Doc() string { return stub.ClassDocstring(c.Class) }

// Pointer is the type of a pointer to an object.
func (c class) Pointer() *header.Type { return &header.Type{Kind: header.Pointer, Elem: c.Type} }

// Itself is the conversion of an object by value.
func (c class) Itself() *binding.Value {
	return &binding.Value{Kind: binding.Object, Type: c.Type, Class: c.Class}
}

// IsMade reports whether the glue ever constructs an object, and so must destroy it.
func (c class) IsMade() bool {
	return !c.IsHandle() && c.w.CXX && c.C.Destructible && !c.C.Abstract && !c.C.Trivial && !c.OnHeap() && c.w.made[c.Class]
}

// CopiesBytes reports whether the runtime can copy an object with no code of the class's own.
func (c class) CopiesBytes() bool { return c.C.Trivial && !c.View && !c.OnHeap() }

// MayOverride reports whether an object may belong to an instance of a Python subclass.
func (c class) MayOverride() bool {
	return len(c.Overrides) > 0 || slices.ContainsFunc(c.Heirs, func(heir *binding.Class) bool { return len(heir.Overrides) > 0 })
}

// Locates reports whether an object's own class may be other than this.
func (c class) Locates() bool {
	return !c.IsHandle() && c.C.Polymorphic && (len(c.Heirs) > 0 || len(c.Overrides) > 0)
}

// Entry returns the function behind a special method that the class has or inherits, or "NULL".
func (c class) Entry(name string) string {
	if found := c.Inherited(name); found != nil && found.Role == binding.Operator {
		return c.w.Callable(found).Entry
	}
	return "NULL"
}

// Own reports whether the class itself defines one of these special methods.
func (c class) Own(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return c.Find(name) != nil && c.Find(name).Role == binding.Operator })
}

// A slot is a type slot that one special method fills.
type slot struct{ Slot, Method string }

var numberSlots = []slot{
	{"add", "add"}, {"subtract", "sub"}, {"multiply", "mul"}, {"true_divide", "truediv"}, {"remainder", "mod"},
	{"and", "and"}, {"or", "or"}, {"xor", "xor"}, {"lshift", "lshift"}, {"rshift", "rshift"},
}

func (c class) slots(candidates []slot, prefixes ...string) []slot {
	return slices.DeleteFunc(slices.Clone(candidates), func(s slot) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return c.Own("__" + prefix + s.Method + "__") })
	})
}

// Binary returns the arithmetic slots that the class fills.
func (c class) Binary() []slot { return c.slots(numberSlots, "", "r") }

// InPlace returns those for += and its kin.
func (c class) InPlace() []slot { return c.slots(numberSlots, "i") }

// Unary returns those that take no operand.
func (c class) Unary() []slot {
	return c.slots([]slot{{"negative", "neg"}, {"positive", "pos"}, {"invert", "invert"}, {"int", "int"}, {"float", "float"}}, "")
}

// Compares reports whether the class defines a comparison.
func (c class) Compares() bool {
	return c.Own("__lt__", "__le__", "__eq__", "__ne__", "__gt__", "__ge__")
}

// SizeEntry is the wrapper of size(), or "NULL".
func (c class) SizeEntry() string {
	if c.Sized() == nil {
		return "NULL"
	}
	return "eb_call_" + c.w.wrapper(c.Sized()).Name
}

// Bound is the wrapper that gives the limit of an index, or "NULL" if keys are no indices.
func (c class) Bound() string {
	indexed := slices.ContainsFunc(c.Inherited("__getitem__").Overloads, func(f *binding.Function) bool { return f.Params[0].Value.Is(binding.Int) })
	return either(indexed, c.SizeEntry(), "NULL")
}

// AllFields returns an exception's fields with those of its bases.
func (c class) AllFields() []*binding.Attribute {
	fields := c.Fields
	for _, base := range c.Bases {
		fields = slices.Concat(c.w.Class(base).AllFields(), fields)
	}
	return fields
}

// An attribute is a field or a variable with its accessors.
type attribute struct {
	*binding.Attribute
	Name   string
	Label  string
	Of     *class // nil unless it is a field
	Native string // the expression that denotes it
}

// Attribute describes a, which stands in scope, for the templates.
func (w *writer) Attribute(scope *binding.Scope, a *binding.Attribute) attribute {
	type member struct {
		*binding.Scope
		*binding.Attribute
	}
	described := attribute{Attribute: a, Label: scope.Qualify(a.PyName), Native: w.Spell(&a.Decl)}
	described.Name = w.identifier(member{scope, a}, described.Label)
	switch {
	case a.Macro:
		described.Native = "(" + a.Name + ")"
	case scope.Class != nil && !a.Static:
		of := w.Class(scope.Class)
		described.Of, described.Native = &of, "(("+of.Type.String()+" *)eb_object)->"+a.Name
	case a.Initialised && !a.Type.Is(header.Array, header.Record, header.Reference) && a.Set == nil:
		// A constant that has no definition has no address either.
		described.Native = "((" + a.Type.Unqualified().String() + ")" + described.Native + ")"
	}
	return described
}

// Lends reports whether reading gives a part of the instance, which is const if that is.
func (a attribute) Lends() bool {
	return a.Of != nil && a.Get.Any(func(v *binding.Value) bool {
		return v.Is(binding.Array) || v.Is(binding.Object) && v.Borrowed && !v.ByPointer
	})
}

// HasVariables reports whether a class, or a base of it, has static members that can change.
func (w *writer) HasVariables(s *binding.Scope) bool {
	return len(s.Variables) > 0 || s.Class != nil && slices.ContainsFunc(s.Class.Bases, func(base *binding.Class) bool { return w.HasVariables(base.Scope) })
}

// Members returns the callables of a scope that go into one of its two method tables.
func (w *writer) Members(s *binding.Scope, methods bool) (members []*callable) {
	for _, c := range s.Callables {
		if c.Role == either(methods, binding.Method, binding.Free) {
			members = append(members, w.Callable(c))
		}
	}
	return members
}

// A construction is the making of one object for an instance.
type construction struct {
	class
	Arguments  string
	Self       string // the instance or the type, or NULL
	ReleaseGIL bool
	Public     bool // the class itself can be made so, and not only a subclass
}

// Construction describes how a wrapper makes its object.
func (f *wrapper) Construction() (construction, error) {
	passed, err := f.Passed()
	f.w.made[f.Class] = true
	return construction{f.w.Class(f.Class), strings.Join(passed, ", "), "eb_self", f.ReleaseGIL, f.Access == "" && !f.Class.C.Abstract}, err
}

// Construction describes how a maker copies or moves its value.
func (w *writer) Construction(c conversion) construction {
	w.made[c.Class] = true
	return construction{w.Class(c.Class), either(c.Moves, "eb_move(value)", "value"), "NULL", false, true}
}
