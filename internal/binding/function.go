package binding

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"extbuild/internal/header"
)

// maxParams is what a signature's table can count. C promises only 127.
const maxParams = 255

func (b *binder) freeFunction(f *header.Function) {
	s := b.functionSubject(f, "function")
	b.decide(s, func(k keys, scope *Scope) *problem {
		if isOperator(f) && !k.Has("name") {
			return b.freeOperator(f, k)
		}
		name := cmp.Or(k.Name, pythonName(b.usualName(f)))
		if flags, trouble := apiFlags(f, k, false); trouble != nil {
			return trouble
		} else if flags != nil {
			return b.attach(scope, name, &Function{Function: f, Label: name, Flags: flags})
		} else if f.Static {
			return unremarkable
		}
		bound := &Function{Function: f, Label: scope.Qualify(name)}
		if trouble := b.function(bound, k); trouble != nil {
			return trouble
		}
		if trouble := b.attach(scope, name, bound); trouble != nil {
			return trouble
		}
		for _, macro := range f.Macros {
			if macro != name && !k.Has("name") {
				other := *bound
				other.Label = scope.Qualify(macro)
				_ = b.attach(scope, pythonName(macro), &other) // a further name is a bonus
			}
		}
		return nil
	})
}

// usualName undoes a macro that adds a version or a prefix, as gzopen to gzopen64.
func (b *binder) usualName(f *header.Function) string {
	if i := slices.IndexFunc(f.Macros, func(macro string) bool { return strings.Contains(f.Name, macro) }); i >= 0 && f.Renamed {
		return f.Macros[i]
	} else if f.Renamed && len(f.Macros) > 0 {
		return f.Macros[0]
	}
	return f.Name
}

// function decides on the arguments and the result.
func (b *binder) function(f *Function, k keys) *problem {
	var names []string
	for i, p := range f.Function.Params {
		arg := &Arg{Param: p, CName: cmp.Or(p.Name, fmt.Sprintf("arg%d", i+1)), Index: -1}
		if i < len(f.Args) {
			arg.Use = f.Args[i].Use
			f.Args[i] = arg
		} else {
			f.Args = append(f.Args, arg)
		}
		names = append(names, arg.CName)
	}
	k.checkNames(names)
	switch {
	case f.Variadic:
		return problemf("it takes a variable number of arguments").hintf("call it from a function with fixed parameters, and bind that")
	case len(f.Args) > maxParams:
		return problemf("it has more than %d parameters", maxParams)
	case f.RValueOnly:
		return problemf("it can only be called on a temporary")
	}
	f.infersInvalidation = !k.Has("invalidates")
	f.ReleaseGIL, f.Invalidates, f.FailsIf, f.Raises = k.ReleaseGIL, k.Invalidates, string(k.FailsIf), cmp.Or(k.Raises, "RuntimeError")
	f.Length = string(k.Length)
	a := &arguments{binder: b, Function: f, keys: k}
	if trouble := a.assignUses(); trouble != nil {
		return trouble
	} else if trouble := a.resolveAll(); trouble != nil {
		return trouble
	}
	a.number()
	if trouble := a.inferKeeps(); trouble != nil {
		return trouble
	} else if trouble := a.result(); trouble != nil {
		return trouble
	}
	if f.ReleaseGIL && (f.Result.Is(Python) || slices.ContainsFunc(f.Args, func(arg *Arg) bool { return arg.Value.Is(Python) })) {
		return problemf("it uses Python objects, so it needs the GIL").hintf("remove release-gil")
	}
	return nil
}

func (a *arguments) result() (trouble *problem) {
	b, f, k := a.binder, a.Function, a.keys
	t := f.Function.Result
	hasOutputs := slices.ContainsFunc(f.Args, func(arg *Arg) bool { return arg.Returned })
	hasCallback := slices.ContainsFunc(f.Args, func(arg *Arg) bool { return arg.Use == Callback })
	switch {
	case f.Role == Constructor || f.ReturnsSelf || t.Is(header.Void):
		return nil
	case hasOutputs && f.FailsIf != "" && (!t.Is(header.Pointer) || !k.Has("free") && !slices.Contains(k.Owned, "result")):
		return nil
	case hasCallback && t.PointsTo(header.Void):
		return nil // the context of the callback that was replaced
	}
	if len(k.Free) > 0 && t.Is(header.Pointer) {
		f.FreeResult = k.Free[0]
	}
	if f.Shape = k.Buffers["result"]; f.Shape == nil && f.Length != "" && t.Is(header.Pointer) && !slices.ContainsFunc(f.Args, func(arg *Arg) bool { return arg.Use == OutBuffer }) {
		f.Shape, f.Length = []string{f.Length}, ""
	}
	// Such text is part of something longer, and need have no NUL.
	if f.Shape == nil && isText(t) && f.Class != nil && len(f.Args) == 0 && f.Class.declaresSize() {
		switch f.Name {
		case "data":
			f.Shape = []string{"this->size()"}
		case "begin", "end", "cbegin", "cend":
			return problemf("its result is an iterator")
		}
	}
	if f.Shape != nil {
		if !t.Is(header.Pointer) || !isElement(t.Elem) {
			return problemf("its result, %s, is not a pointer to numbers or bytes", t)
		}
		f.Result = arrayOf(t, t.Elem, a.formOf(f.Shape))
		f.Result.Nullable = true
		return nil
	}
	if f.Result, trouble = b.outgoing(t, k.Returns); trouble != nil && f.Element != nil {
		// A range that is not bound comes out as the list of its elements.
		var item *Value
		item, trouble = b.value(f.Element.Referent(), passage{stays: true, nested: true, form: k.Returns})
		f.Result = &Value{Kind: Range, Type: t.Referent().Unqualified(), Items: []*Value{item}}
	}
	if trouble != nil {
		switch {
		case !t.Is(header.Pointer) || !isElement(t.Elem) || t.Elem.Is(header.Void):
		case isByte(t.Elem):
			trouble.hint = a.hint(`length = "…", or returns = "str" if a NUL ends it`)
		default:
			trouble.hint = a.hint(`length = "…"`)
		}
		return trouble.about("its result")
	}
	return a.ownerOfResult()
}

// outgoing resolves a result, which may be a reference.
func (b *binder) outgoing(t *header.Type, form string) (*Value, *problem) {
	to := t.Referent()
	if class := b.pointee(t); class != nil && t.Is(header.Reference) {
		return &Value{Kind: Object, Type: to.Unqualified(), Class: class, Borrowed: true, Writes: !to.Const}, b.usable(class)
	}
	isVector := to.Template == "std::vector" || to.Template == "std::array"
	if len(to.Args) > 0 && isElement(to.Args[0]) && (to.Template == "std::span" || isVector && form == "array" && !to.Args[0].Is(header.Bool)) {
		return arrayOf(to, to.Args[0], cmp.Or(form, "array")), nil
	}
	return b.value(to, passage{stays: t.Is(header.Reference) || to.Const, form: form})
}

func (c *Class) declaresSize() bool {
	return slices.ContainsFunc(c.C.Methods, func(f *header.Function) bool {
		return f.Name == "size" && len(f.Params) == 0 && f.Const && f.Access == ""
	})
}
