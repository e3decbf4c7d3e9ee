package binding

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"extbuild/internal/config"
	"extbuild/internal/header"
)

// arguments decides what each parameter of one function is for.
type arguments struct {
	*binder
	*Function
	keys keys
}

func (a *arguments) named(name string) *Arg {
	if i := slices.IndexFunc(a.Args, func(arg *Arg) bool { return arg.CName == name }); i >= 0 {
		return a.Args[i]
	}
	return nil
}

func (a *arguments) undecided(test func(*Arg) bool) []*Arg {
	return slices.DeleteFunc(slices.Clone(a.Args), func(arg *Arg) bool { return arg.Use != "" || !test(arg) })
}

func (a *arguments) hint(setting string, args ...any) string {
	return keyHint(&a.Decl, fmt.Sprintf(setting, args...))
}

// assignUses applies the keys, and then finds the pairs that the signature shows by itself.
func (a *arguments) assignUses() *problem {
	k := a.keys
	for _, arg := range a.Args {
		arg.Returned, arg.Kept, arg.Capacity = slices.Contains(k.Out, arg.CName), slices.Contains(k.Keeps, arg.CName), string(k.Capacity[arg.CName])
		if code, ok := k.Fixed[arg.CName]; ok {
			arg.Use, arg.Expression = Fixed, string(code)
		}
	}
	a.pairCallback()
	for _, arg := range a.undecided(func(*Arg) bool { return true }) {
		shape, keyed := k.Buffers[arg.CName]
		if !keyed && len(arg.Extents) > 0 && a.canEvaluate(arg.Extents[0]) {
			shape = arg.Extents[:1]
		}
		if len(shape) > 0 {
			if trouble := a.pair(arg, shape); trouble != nil {
				return trouble
			}
		}
	}
	if len(k.Buffers) > 0 || !k.Has("buffers") {
		if trouble := a.pairByName(); trouble != nil {
			return trouble
		}
	}
	for _, arg := range a.undecided(func(arg *Arg) bool { return arg.Capacity != "" }) {
		if trouble := a.pair(arg, nil); trouble != nil {
			return trouble
		}
	}
	return nil
}

// resolveAll returns the first parameter's problem. It starts from the last, which a default may excuse.
func (a *arguments) resolveAll() (first *problem) {
	for i := len(a.Args) - 1; i >= 0; i-- {
		arg := a.Args[i]
		trouble := a.resolve(arg)
		switch {
		case trouble == nil:
		case arg.Default != nil && i == len(a.Args)-1:
			a.Args = a.Args[:i] // the compiler supplies it
		case arg.Default != nil && !arg.Default.Private:
			arg.Use, arg.Expression, arg.Value, arg.Out = Fixed, arg.Default.Text, nil, nil
		default:
			first = trouble.about("parameter %s", arg.CName)
		}
	}
	return first
}

// IsNull reports whether a default is the null pointer.
func IsNull(d *header.Default) bool {
	return d != nil && slices.Contains([]string{"nullptr", "__null", "0", "0L", "((void*)0)", "{}"}, compact(d.Text))
}

func (a *arguments) resolve(arg *Arg) (trouble *problem) {
	switch {
	case arg.Use == Callback:
		trouble = a.callback(arg)
	case arg.Use != "":
	case arg.Returned:
		return a.output(arg)
	case slices.Contains(a.keys.InOut, arg.CName):
		return a.inOut(arg)
	default:
		arg.Use = Input
		trouble = a.input(arg)
	}
	if v := arg.Value; trouble == nil && v != nil {
		canBeNull := arg.Type.Is(header.Pointer) && !arg.ByPointer || v.Is(Shared, Unique, Callee)
		if v.Nullable = canBeNull && (IsNull(arg.Default) || slices.Contains(a.keys.Nullable, arg.CName)); arg.Closes {
			v.Writes = false
		}
	}
	return trouble
}

func (a *arguments) input(arg *Arg) (trouble *problem) {
	t, to := arg.Type, arg.Type.Referent()
	if class := a.pointee(t); class != nil {
		if len(arg.Extents) > 0 {
			return problemf("it does not show how long the array is").hintf("%s", a.hint(`buffers = { %s = "…" }`, arg.CName))
		}
		arg.Value = &Value{Kind: Object, Type: to.Unqualified(), Class: class, ByPointer: t.Is(header.Pointer), Borrowed: true, Writes: !t.Elem.Const}
		if trouble := a.usable(class); trouble != nil {
			return trouble
		}
		return a.handOver(arg, class)
	}
	if to.Template == "std::span" && len(to.Args) > 0 && isElement(to.Args[0]) {
		arg.Use, arg.Value = Buffer, arrayOf(to, to.Args[0], "")
		if to.Len > 0 {
			arg.Shape = []Extent{{Expression: strconv.Itoa(to.Len)}}
		}
		return nil
	}
	if isUnsignedText(t) && a.uncounted(arg) {
		text := &header.Type{Kind: header.Char, Name: "char", Size: 1, Const: true}
		arg.Value = &Value{Kind: CString, Type: &header.Type{Kind: header.Pointer, Elem: text}}
		return nil
	}
	// A pointer to a container is taken like a reference to it.
	if arg.ByPointer = t.PointsTo(header.Record) && t.Elem.Template != "" && !IsNull(arg.Default); arg.ByPointer {
		to = t.Elem
	}
	if arg.Value, trouble = a.value(to, passage{in: true}); trouble != nil {
		if t.Is(header.Pointer) && trouble.hint == "" && (!t.PointsTo(header.Record, header.Func) || t.Elem.Template != "") {
			trouble.hint = a.pointerHint(arg)
		} else if t.PointsTo(header.Func) {
			trouble = problemf("a function pointer needs one void* beside it, and one among its own parameters").hintf("%s", a.hint(`fixed = { %s = "…" }`, arg.CName))
		}
		return trouble
	}
	switch indirect := arg.ByPointer || t.Is(header.Reference); {
	case indirect && arg.Value.Is(Unique):
		return problemf("a reference to a unique_ptr does not show whether the object is taken")
	case !indirect || to.Const:
		return nil
	case !arg.Value.Is(List, FixedList, Set, Map):
		return problemf("Python cannot see a change to the %s", to).hintf("%s", a.hint(`out = [%q], or inout if it is read too`, arg.CName))
	}
	arg.Out, trouble = a.value(to, passage{})
	return trouble
}

func (a *arguments) output(arg *Arg) (trouble *problem) {
	t := arg.Type
	if !t.Is(header.Pointer, header.Reference) || t.Elem.Const || t.Elem.Is(header.Void) {
		return problemf("%s cannot be an output", t).hintf("%s", a.hint(`capacity = { %s = "…" } if it is a buffer`, arg.CName))
	} else if t.Is(header.Pointer) && t.Elem.Name == "char" {
		return problemf("it does not show how much is written").hintf("%s", a.hint(`capacity = { %s = "…" }`, arg.CName))
	}
	arg.Use, arg.ByPointer = Output, t.Is(header.Pointer)
	if arg.Out, trouble = a.outgoing(t.Elem, a.keys.Returns); trouble != nil {
		return trouble
	} else if slices.Contains(a.keys.Owned, arg.CName) {
		return a.own(arg.Out, &Function{Function: a.Function.Function})
	}
	return a.unclaimed(arg.Out, arg.CName)
}

// inOut takes a value that the call changes, and returns what it has become.
func (a *arguments) inOut(arg *Arg) (trouble *problem) {
	if trouble = a.output(arg); trouble != nil {
		return trouble
	}
	arg.Use, arg.Returned = Input, true
	if arg.Value, trouble = a.value(arg.Type.Elem, passage{in: true}); trouble == nil && arg.Value.Is(Object, Unique, Callee) {
		return problemf("%s is changed in place, and needs no inout", arg.Type.Elem)
	}
	return trouble
}

// number gives the arguments that Python passes their names and places.
func (a *arguments) number() {
	taken := map[string]bool{"self": a.Role != Free}
	for _, arg := range a.Args {
		if slices.Contains([]Use{Input, Buffer, Records, Callback}, arg.Use) {
			// Two underscores are how system headers stay clear of macros.
			arg.PyName = pythonName(strings.TrimPrefix(arg.CName, "__"))
			if !config.IsIdentifier(arg.PyName) {
				arg.PyName = fmt.Sprintf("arg%d", len(a.Params)+1)
			}
			for taken[arg.PyName] {
				arg.PyName += "_"
			}
			taken[arg.PyName], arg.Index = true, len(a.Params)
			a.Params = append(a.Params, arg)
		}
	}
	for _, arg := range slices.Backward(a.Params) {
		if arg.Optional = arg.Default != nil && (arg.Use == Input && !arg.ByPointer || IsNull(arg.Default) && arg.Value.Nullable); !arg.Optional {
			break
		}
	}
}
