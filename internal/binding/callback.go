package binding

import (
	"fmt"
	"slices"

	"extbuild/internal/header"
)

func isContext(t *header.Type) bool { return t.PointsTo(header.Void) && !t.Elem.Const }

// contextOf returns the index of a function type's only void*, or -1.
func (b *binder) contextOf(function *header.Type) int {
	plain := func(t *header.Type) bool { return isContext(t) && b.pointee(t) == nil }
	if i := slices.IndexFunc(function.Args, plain); !slices.ContainsFunc(function.Args[i+1:], plain) {
		return i
	}
	return -1
}

// pairCallback pairs a function pointer with its void*, if there is just one of each.
func (a *arguments) pairCallback() {
	callbacks := a.undecided(func(arg *Arg) bool { return arg.Type.PointsTo(header.Func) && a.contextOf(arg.Type.Elem) >= 0 })
	contexts := a.undecided(func(arg *Arg) bool {
		return isContext(arg.Type) && a.pointee(arg.Type) == nil && a.keys.Buffers[arg.CName] == nil && arg.Capacity == ""
	})
	if len(callbacks) == 1 && len(contexts) == 1 {
		callbacks[0].Use, contexts[0].Use, contexts[0].Partner = Callback, Context, callbacks[0]
	}
}

func (a *arguments) callback(arg *Arg) *problem {
	function := arg.Type.Elem
	counts := map[int]int{}
	for i := range function.Args {
		for j := range function.Args {
			if slices.Equal(a.keys.Buffers[fmt.Sprintf("%s.arg%d", arg.CName, i+1)], []string{fmt.Sprintf("arg%d", j+1)}) {
				counts[i] = j
			}
		}
	}
	call, trouble := a.signature(function, a.contextOf(function), counts)
	if trouble != nil && trouble.hint != "" {
		trouble.hint = a.hint(`buffers = { "%s.%s" = "arg…" }, naming the callback's parameter that counts it`, arg.CName, trouble.hint)
	}
	arg.Value = &Value{Kind: Callee, Type: arg.Type.Unqualified(), Call: call}
	arg.Default = nil // the context's default could not follow it
	return trouble
}

// signature resolves a call into Python. counts maps a pointer's index to that of its
// length; it is nil where no key can give one. A hint is the name of a pointer that lacks one.
func (b *binder) signature(function *header.Type, context int, counts map[int]int) (*Signature, *problem) {
	call := &Signature{Type: function}
	if function.Variadic {
		return nil, problemf("the callback takes a variable number of arguments")
	}
	for i, t := range function.Args {
		param := SignatureParam{Type: t, Count: -1, IsContext: i == context}
		var trouble *problem
		count, counted := counts[i]
		switch {
		case param.IsContext:
		case counted:
			param.Count = count
			param.Value, trouble = b.counted(t, function.Args[count])
		case isText(t) && i+1 < len(function.Args) && isSize(function.Args[i+1]):
			trouble = problemf("a NUL may not end it")
		default:
			param.Value, trouble = b.lent(t)
		}
		if trouble != nil {
			trouble = trouble.about("the callback's arg%d", i+1)
			if trouble.hint = ""; counts != nil && t.Is(header.Pointer) && !t.PointsTo(header.Record, header.Func) {
				trouble.hint = fmt.Sprintf("arg%d", i+1)
			}
			return nil, trouble
		}
		call.Params = append(call.Params, param)
	}
	for _, count := range counts {
		call.Params[count].Value = nil
	}
	if function.Elem.Is(header.Void) {
		return call, nil
	}
	result, trouble := b.value(function.Elem, passage{in: true, nested: true})
	if trouble == nil && result.PointsIntoPython() {
		trouble = problemf("%s would point into a value that is gone", function.Elem)
	}
	if call.Result = result; trouble != nil {
		return nil, problemf("the callback's result: %s", trouble.reason)
	}
	return call, nil
}

// counted resolves a callback's pointer with a length, whose elements are copied.
func (b *binder) counted(t, count *header.Type) (*Value, *problem) {
	if !t.Is(header.Pointer) || !count.Is(header.Int) {
		return nil, problemf("%s and %s are not a pointer and a length", t, count)
	} else if isByte(t.Elem) {
		return arrayOf(t, t.Elem, "bytes"), nil
	}
	item, trouble := b.value(t.Elem, passage{stays: true, nested: true})
	if trouble == nil && item.Is(Object) && (item.Borrowed || item.Class.View) {
		trouble = problemf("its elements cannot be copied")
	}
	return &Value{Kind: List, Type: t.Unqualified(), Items: []*Value{item}}, trouble
}

// lent resolves an argument that is valid only while the callback runs.
func (b *binder) lent(t *header.Type) (*Value, *problem) {
	v, trouble := b.outgoing(t, "")
	switch {
	case trouble != nil:
	case v.Is(Object) && !v.ByPointer:
		copied := v.Class.Copyable && !v.Class.View && (!t.Is(header.Reference) || t.Elem.Const && !v.Class.C.Polymorphic)
		v.Borrowed, v.Writes = !copied, !t.Referent().Const
	case t.Is(header.Reference) && !t.Elem.Const:
		trouble = problemf("Python cannot change a %s", t.Elem)
	case v.Is(Array) || len(v.Items) > 0 && v.Any(func(v *Value) bool { return v.Borrowed || v.Is(Object) && v.Class.View }):
		trouble = problemf("%s could be kept after the callback returns", t)
	}
	return v, trouble
}
