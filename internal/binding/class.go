package binding

import (
	"cmp"
	"slices"
	"strings"

	"extbuild/internal/header"
)

// members binds what is inside a class.
func (b *binder) members(class *Class) {
	if class.IsHandle() {
		return
	}
	for _, field := range class.C.Fields {
		b.decide(b.subjectOf(&field.Decl, "field"), func(k keys, _ *Scope) *problem { return b.field(class, field, k) })
	}
	if class.Raises != "" {
		return
	}
	b.overrides(class)
	methods := b.withBroughtIn(class)
	// size() comes first, since indexing depends on it.
	slices.SortStableFunc(methods, func(x, y *header.Function) int { return order(isOperator(y), isOperator(x)) })
	for _, f := range methods {
		switch s := b.functionSubject(f, "method"); {
		case f.Constructor && (f.Access == "" || len(class.Overrides) > 0):
			s.kind = "constructor"
			b.decide(s, func(k keys, _ *Scope) *problem { return b.constructor(class, f, k) })
		case f.Access == "":
			b.decide(s, func(k keys, _ *Scope) *problem { return b.method(class, f, k) })
		}
	}
	b.implicitConstructor(class)
	if t := class.C.Element; t != nil && b.rejected[FeatureKey(class, Iterating)] == "" {
		if element, trouble := b.value(t.Referent(), passage{stays: t.Is(header.Reference)}); trouble == nil {
			class.Element = element
		}
	}
}

// withBroughtIn adds the members of bases that using-declarations name.
func (b *binder) withBroughtIn(class *Class) []*header.Function {
	methods := slices.Clone(class.C.Methods)
	for _, base := range class.Bases {
		for _, f := range b.withBroughtIn(base) {
			hidden := slices.ContainsFunc(class.C.Methods, func(own *header.Function) bool {
				return (own.Name == f.Name || own.Constructor && f.Constructor) && own.Signature() == f.Signature()
			})
			name := f.Name
			if f.Constructor {
				name = ""
			}
			if slices.Contains(class.C.Using, name) && !hidden && !isCopy(base, f) {
				brought := *f
				if !f.Constructor {
					brought.Access = ""
				}
				methods = append(methods, &brought)
			}
		}
	}
	return methods
}

func isCopy(class *Class, f *header.Function) bool {
	return f.Constructor && len(f.Params) == 1 && f.Params[0].Type != nil && f.Params[0].Type.Referent().Name == class.Type.Name
}

func (b *binder) method(class *Class, f *header.Function, k keys) *problem {
	if isOperator(f) && !k.Has("name") {
		return b.memberOperator(class, f, k)
	}
	name := cmp.Or(k.Name, pythonName(f.Name))
	bound := &Function{Function: f, Label: class.Qualify(name)}
	flags, trouble := apiFlags(f, k, true)
	if flags != nil || !f.Static {
		bound.Role, bound.Class, bound.WritesSelf, bound.Flags = Method, class, !f.Const, flags
	}
	if trouble == nil && flags == nil {
		trouble = b.function(bound, k)
	}
	if trouble != nil {
		if class.C.Element != nil && slices.Contains(strings.Fields("begin end cbegin cend rbegin rend crbegin crend"), f.Name) {
			return unremarkable
		}
		return trouble
	}
	if (f.Name == "size" || f.Name == "length" && class.Size == nil) && len(bound.Params) == 0 && bound.Result.Is(Int) && !f.Static && (f.Const || class.Size == nil) {
		class.Size = bound
	}
	return b.attach(class.Scope, name, bound)
}

func (b *binder) constructor(class *Class, f *header.Function, k keys) *problem {
	switch {
	case isCopy(class, f) && (f.Params[0].Type.Is(header.RValue) || !class.Copyable):
		return unremarkable
	case !class.C.Destructible:
		return problemf("its class has no public destructor")
	case class.C.Abstract && len(class.Overrides) == 0:
		return problemf("its class is abstract, with a pure virtual that Python cannot override")
	}
	bound := &Function{Function: f, Label: class.Path, Role: Constructor, Class: class}
	if trouble := b.function(bound, k); trouble != nil {
		return trouble
	} else if slices.ContainsFunc(bound.Args, func(arg *Arg) bool { return arg.Returned }) {
		return problemf("a constructor cannot return outputs")
	}
	for _, arg := range bound.Params {
		arg.Kept = arg.Kept || !k.Has("keeps") && !isCopy(class, f) && mayRetain(class, arg)
	}
	if class.Constructor == nil {
		class.Constructor = &Callable{Name: "__init__", Role: Constructor}
	}
	class.Constructor.Overloads = append(class.Constructor.Overloads, withoutPrivateDefaults(bound)...)
	if params := bound.Params; !f.Explicit && f.Access == "" && len(params) > 0 && (len(params) == 1 || params[1].Optional) {
		if v := params[0].Value; v.Is(CString, String, StringView) || v.Is(Array) && isText(v.Type) {
			class.Converts = append(class.Converts, v)
		}
	}
	return nil
}

// mayRetain reports whether a new object could go on pointing to an argument.
func mayRetain(class *Class, arg *Arg) bool {
	v, indirect := arg.Value, arg.Type.Is(header.Pointer, header.Reference)
	canPoint := class.C.HasPointers || slices.ContainsFunc(class.C.Holds, func(held string) bool { return !strings.HasPrefix(held, "std::basic_string<") })
	switch {
	case v.Is(Callee):
		return true
	case v.Is(Object):
		return canPoint && (indirect || v.Class.View)
	case v.Is(Array) || v.PointsIntoPython() && len(v.Items) > 0:
		return canPoint
	}
	return class.C.HasPointers && (indirect && !v.Is(Python) || v.Is(StringView))
}

func (b *binder) implicitConstructor(class *Class) {
	c := class.C
	if c.DeclaresConstructor && !c.Aggregate || class.opaque || !c.Destructible || !c.DefaultConstructible && (!c.Abstract || len(class.Overrides) == 0) ||
		b.rejected[FeatureKey(class, Defaulting)] != "" {
		return
	}
	f := &Function{Function: &header.Function{Decl: *class.Decl, Constructor: true}, Label: class.Path, Role: Constructor, Class: class, Implicit: true}
	f.Doc = ""
	var inherited []*Attribute
	whole := true
	for _, base := range class.Bases {
		inherited, whole = append(inherited, base.Fields...), whole && base.Plain
	}
	if c.Aggregate && whole && len(class.Bases) == len(c.Bases) {
		class.Fields = append(inherited, class.Fields...)
		slices.SortStableFunc(class.Fields, func(x, y *Attribute) int { return order(x.Set != nil, y.Set != nil) })
		for i, field := range class.Fields[:min(len(class.Fields), maxParams)] {
			if field.Set != nil {
				f.Params = append(f.Params, &Arg{Param: &header.Param{Type: field.Type}, PyName: field.PyName, Use: Input, Index: i, Value: field.Set, Optional: true})
			}
		}
		own := len(slices.DeleteFunc(slices.Clone(c.Fields), func(v *header.Variable) bool { return v.Static }))
		f.FillsFields = true
		class.Plain = len(f.Params) == len(inherited)+own && !c.HiddenFields && !c.Union &&
			!slices.ContainsFunc(f.Params, func(arg *Arg) bool { return arg.Value.PointsIntoPython() })
	}
	if class.Constructor == nil || c.Aggregate {
		class.Constructor = &Callable{Name: "__init__", Role: Constructor}
	}
	class.Constructor.Overloads = append(class.Constructor.Overloads, f)
}
