package binding

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"extbuild/internal/header"
)

var (
	arithmetic  = map[string]string{"+": "add", "-": "sub", "*": "mul", "/": "truediv", "%": "mod", "&": "and", "|": "or", "^": "xor", "<<": "lshift", ">>": "rshift"}
	unary       = map[string]string{"-": "__neg__", "+": "__pos__", "~": "__invert__"}
	comparisons = map[string]string{"<": "__lt__", "<=": "__le__", "==": "__eq__", "!=": "__ne__", ">": "__gt__", ">=": "__ge__"}
	mirrored    = map[string]string{"<": ">", "<=": ">=", "==": "==", "!=": "!=", ">": "<", ">=": "<="}
)

// SharedSlots returns the groups of special methods that one slot of a type serves.
func SharedSlots() [][]string {
	slots := [][]string{slices.Sorted(maps.Values(comparisons))}
	for _, word := range slices.Sorted(maps.Values(arithmetic)) {
		slots = append(slots, []string{"__" + word + "__", "__r" + word + "__"})
	}
	return slots
}

func isOperator(f *header.Function) bool {
	symbol, ok := strings.CutPrefix(f.Name, "operator")
	return ok && symbol != "" && (strings.ContainsAny(symbol[:1], " +-*/%&|^<>=!~[(,\"") || slices.Contains([]string{"new", "delete", "new[]", "delete[]"}, symbol))
}

// specialName returns the method that stands for an operator with this many operands beside self.
func specialName(f *header.Function, operands int) (name string, inPlace bool) {
	symbol := strings.TrimPrefix(f.Name, "operator")
	switch word := arithmetic[strings.TrimSuffix(symbol, "=")]; {
	case symbol == "()":
		return "__call__", false
	case strings.HasPrefix(symbol, " "):
		// A pointer to a member or a function is the old way to write explicit operator bool.
		if f.Result.Is(header.Bool) || f.Result.PointsTo(header.Func) || f.Result.Name == "pointer to member" {
			return "__bool__", false
		}
		return map[header.Kind]string{header.Int: "__int__", header.Float: "__float__"}[f.Result.Kind], false
	case operands == 0:
		return unary[symbol], false
	case symbol == "[]":
		return "__getitem__", false
	case comparisons[symbol] != "":
		return comparisons[symbol], false
	case word != "" && strings.HasSuffix(symbol, "="):
		return "__i" + word + "__", true
	case word != "":
		return "__" + word + "__", false
	}
	return "", false
}

func noSuchOperator(f *header.Function) *problem {
	if f.Name == "operator=" || f.Name == "operator!" || strings.HasPrefix(f.Name, "operatornew") || strings.HasPrefix(f.Name, "operatordelete") {
		return unremarkable
	}
	return problemf("Python has no such operator").hintf("%s", keyHint(&f.Decl, `name = "…"`))
}

func (b *binder) memberOperator(class *Class, f *header.Function, k keys) *problem {
	if f.Name == "operator<=>" {
		return b.spaceship(class, f, k, nil)
	}
	name, inPlace := specialName(f, len(f.Params))
	if name == "" {
		return noSuchOperator(f)
	}
	bound := &Function{Function: f, Label: class.Qualify(name), Role: Operator, Class: class, WritesSelf: !f.Const, ReturnsSelf: inPlace}
	if name == "__bool__" {
		truth := *f
		truth.Result, bound.Function = &header.Type{Kind: header.Bool, Name: "bool", Size: 1}, &truth
	}
	if trouble := b.function(bound, k); trouble != nil {
		return trouble
	}
	if name == "__getitem__" {
		return b.subscript(class, bound)
	}
	return b.attach(class.Scope, name, bound)
}

// spaceship binds the four orderings that C++20 derives from <=>.
func (b *binder) spaceship(class *Class, f *header.Function, k keys, args []*Arg) *problem {
	symbols := []string{"<", "<=", ">", ">="}
	if f.Defaulted && class.Find("__eq__") == nil {
		symbols = append(symbols, "==")
	}
	for _, symbol := range symbols {
		derived := *f
		derived.Name, derived.Result = "operator"+symbol, &header.Type{Kind: header.Bool, Name: "bool", Size: 1}
		bound := &Function{Function: &derived, Label: class.Qualify(comparisons[symbol]), Role: Operator, Class: class, Args: slices.Clone(args), Infix: true}
		if trouble := b.function(bound, k); trouble != nil {
			return trouble
		}
		_ = b.attach(class.Scope, comparisons[symbol], bound) // the name is one that only operators get
	}
	return nil
}

func (b *binder) subscript(class *Class, get *Function) *problem {
	if len(get.Params) != 1 {
		return noSuchOperator(get.Function)
	} else if get.Params[0].Value.Is(Int) && class.Sized() == nil {
		return problemf("the class has no size() to check an index against").hintf("%s", keyHint(&get.Decl, `name = "…" to call it unchecked`))
	}
	if t := get.Function.Result; t.Is(header.Reference) && !t.Elem.Const {
		value, trouble := b.value(t.Elem, passage{in: true})
		if trouble == nil && !value.PointsIntoPython() && !value.Is(Unique, Callee) && (!value.Is(Object) || value.Class.C.Assignable) {
			set := *get
			item := &Arg{Param: &header.Param{Type: t.Elem}, CName: "eb_value", PyName: "value", Use: Input, Index: 1, Value: value}
			set.Label, set.Assigns, set.Result = class.Qualify("__setitem__"), true, nil
			set.Args, set.Params = append(slices.Clone(get.Args), item), append(slices.Clone(get.Params), item)
			_ = b.attach(class.Scope, "__setitem__", &set) // the name is one that only operators get
		}
	}
	return b.attach(class.Scope, "__getitem__", get)
}

// Sized returns the size() that the class has or inherits, or nil.
func (c *Class) Sized() *Function {
	size := c.Size
	for _, base := range c.Bases {
		size = cmp.Or(size, base.Sized())
	}
	return size
}

// HasLength reports whether len() works: the class has a size(), and is a container.
func (c *Class) HasLength() bool {
	return c.Sized() != nil && (c.Element != nil || c.Find("__getitem__") != nil)
}

// freeOperator makes an operator a method of the class of its first operand, or else its second.
func (b *binder) freeOperator(f *header.Function, k keys) *problem {
	classOf := func(i int) *Class {
		if i >= len(f.Params) {
			return nil
		}
		if class := b.classes[f.Params[i].Type.Referent().Name]; class != nil && !class.IsHandle() && class.Raises == "" {
			return class
		}
		return nil
	}
	symbol, self := strings.TrimPrefix(f.Name, "operator"), 0
	name, inPlace := specialName(f, len(f.Params)-1)
	switch {
	case classOf(0) != nil && symbol == "<=>":
		return b.spaceship(classOf(0), f, k, []*Arg{{Use: Self}})
	case classOf(0) != nil:
	case classOf(1) == nil:
		return problemf("neither operand is of a bound class")
	case symbol == "<<" && f.Params[0].Type.Referent().Template == "std::basic_ostream":
		classOf(1).Prints = &f.Decl
		return nil
	case mirrored[symbol] != "":
		self, name = 1, comparisons[mirrored[symbol]]
	case arithmetic[symbol] != "":
		self, name = 1, "__r"+arithmetic[symbol]+"__"
	default:
		name = ""
	}
	if name == "" {
		return noSuchOperator(f)
	}
	class, t := classOf(self), f.Params[self].Type
	bound := &Function{Function: f, Label: class.Qualify(name), Role: Operator, Class: class, ReturnsSelf: inPlace, WritesSelf: t.Is(header.Reference) && !t.Elem.Const}
	bound.Args = []*Arg{{}, {}}[:self+1]
	bound.Args[self].Use = Self
	if trouble := b.function(bound, k); trouble != nil {
		return trouble
	}
	return b.attach(class.Scope, name, bound)
}
