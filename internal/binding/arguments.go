package binding

import (
	"cmp"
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
		if _, err := strconv.Atoi(arg.Extent); !keyed && arg.IsArray && (err == nil || a.named(arg.Extent) != nil || arg.Extent != "" && a.Class == nil) {
			shape = []string{strings.TrimPrefix(arg.Extent, "static ")}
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

// pair makes arg a buffer with these dimensions.
func (a *arguments) pair(arg *Arg, shape []string) *problem {
	t := arg.Type
	switch class := a.pointee(t); {
	case class != nil && !class.IsHandle() && class.C.Trivial && len(shape) == 1 && !arg.Returned:
		arg.Use, arg.Value = Records, &Value{Kind: List, Type: t, Writes: !t.Elem.Const, Items: []*Value{{Kind: Object, Type: class.Type, Class: class}}}
	case t.Is(header.Pointer) && isText(t.Elem) && t.Elem.Elem.Const && len(shape) == 1 && !arg.Returned:
		arg.Use, arg.Value = Records, &Value{Kind: List, Type: t, Items: []*Value{{Kind: CString, Type: t.Elem.Unqualified()}}}
	case !t.Is(header.Pointer) || !isElement(t.Elem):
		return problemf("parameter %s: %s is not a pointer to numbers, bytes, C strings or plain structs", arg.CName, t)
	case len(shape) > maxDimensions:
		return problemf("parameter %s: it has more than %d dimensions", arg.CName, maxDimensions)
	case arg.Returned:
		arg.Use, arg.Out = OutBuffer, arrayOf(t, t.Elem, cmp.Or(a.keys.Returns, map[bool]string{true: "array"}[len(shape) > 1]))
	default:
		arg.Use, arg.Value = Buffer, arrayOf(t, t.Elem, "")
	}
	for _, dimension := range shape {
		count := a.named(dimension)
		if count == nil || count.Use == Fixed {
			arg.Shape = append(arg.Shape, Extent{Expression: dimension})
			continue
		}
		counter := count.Type
		if count.ByPointer = counter.Is(header.Pointer); count.ByPointer || counter.Is(header.Reference) {
			counter = counter.Elem
		}
		if !counter.Is(header.Int) {
			return problemf("parameter %s: %s cannot count the elements of %s", count.CName, count.Type, arg.CName)
		}
		arg.Shape = append(arg.Shape, Extent{Arg: count})
		count.Value = &Value{Kind: Int, Type: counter.Unqualified()}
		if count.Returned {
			count.Out = count.Value
		}
		// The size of an output is Python's to choose, unless something else gives it.
		sizes := arg.Use != OutBuffer || arg.Capacity != ""
		if sizes && (count.Partner == nil || count.Partner.Use == OutBuffer && arg.Use != OutBuffer) {
			count.Use, count.Partner = Count, arg
		} else if count.Use == "" {
			count.Use = Input
		}
	}
	return nil
}

const maxDimensions = 8

var (
	lengthWords = strings.Fields("len length size count num n nbyte nbytes sz bytes cnt capacity cap")
	// Beside a length, these make its meaning uncertain.
	layoutWords = strings.Fields("nitems nmemb items stride step inc incx offset off rows cols width height ld lda")
)

func squeezed(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// bearsName knows sourceSize, source_len, nsource and num_source as lengths of source,
// and dictLength as that of dictionary.
func bearsName(count, pointer *Arg) bool {
	name, of := squeezed(count.Name), squeezed(pointer.Name)
	return of != "" && count.Type.Is(header.Int) && slices.ContainsFunc(lengthWords, func(word string) bool {
		stem, ends := strings.CutSuffix(name, word)
		return ends && (stem == of || len(stem) >= 3 && len(word) >= 3 && strings.HasPrefix(of, stem)) || name == word+of && (word == "n" || word == "num")
	})
}

func isSize(t *header.Type) bool {
	return t.Is(header.Int) && slices.ContainsFunc(t.Aliases, func(alias string) bool { return strings.HasSuffix(alias, "size_t") })
}

func isPlainLength(arg *Arg) bool {
	name := squeezed(arg.Name)
	if name == "n" || name == "" {
		return isSize(arg.Type)
	}
	return arg.Type.Is(header.Int) && slices.Contains(lengthWords, name)
}

func (a *arguments) next(arg *Arg) *Arg {
	if i := slices.Index(a.Args, arg); i+1 < len(a.Args) && a.Args[i+1].Use == "" {
		return a.Args[i+1]
	}
	return nil
}

// pairByName pairs a pointer with its length where there is only one reading.
func (a *arguments) pairByName() *problem {
	mayBeMany := func(arg *Arg) bool {
		class := a.pointee(arg.Type)
		return arg.Type.Is(header.Pointer) && class == nil && isElement(arg.Type.Elem) || arg.Type.Is(header.Pointer) && class != nil && !class.IsHandle() && class.C.Trivial
	}
	for _, pointer := range a.undecided(mayBeMany) {
		if counts := a.undecided(func(count *Arg) bool { return bearsName(count, pointer) }); len(counts) == 1 {
			if trouble := a.pair(pointer, []string{counts[0].CName}); trouble != nil {
				return trouble
			}
		}
	}
	pointers := a.undecided(func(arg *Arg) bool { return mayBeMany(arg) && !slices.Contains(a.keys.InOut, arg.CName) })
	for i, pointer := range pointers {
		count := a.next(pointer)
		if count == nil || !isPlainLength(count) {
			continue
		}
		rival := slices.ContainsFunc(pointers, func(other *Arg) bool {
			isString := isText(other.Type) && other.Type.Elem.Const && (!isText(pointer.Type) || i == 0 || pointers[i-1] != other || a.next(other) != pointer)
			return other != pointer && other.Use == "" && !isString && a.pointee(other.Type) == nil && (!other.Returned || isByte(other.Type.Elem))
		})
		after := a.next(count)
		switch unclear := after != nil && (isPlainLength(after) || after.Type.Is(header.Int) && slices.Contains(layoutWords, squeezed(after.Name))); {
		case a.pointee(pointer.Type) != nil:
			if name := squeezed(count.Name); pointer.IsArray || name == "count" || name == "n" || name == "num" {
				return problemf("parameter %s may be one object or %s of them", pointer.CName, count.CName).
					hintf("%s", a.hint(`buffers = { %s = %q }, or buffers = {} for one`, pointer.CName, count.CName))
			}
		case rival || unclear:
			return problemf("it does not show what %s counts", count.CName).hintf("%s", a.hint(`buffers = { %s = %q }, naming each pointer that it counts`, pointer.CName, count.CName))
		default:
			if trouble := a.pair(pointer, []string{count.CName}); trouble != nil {
				return trouble
			}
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
		if arg.IsArray {
			return problemf("it does not show how long the array is").hintf("%s", a.hint(`buffers = { %s = "…" }`, arg.CName))
		}
		arg.Value = &Value{Kind: Object, Type: to.Unqualified(), Class: class, ByPointer: t.Is(header.Pointer), Borrowed: true, Writes: !t.Elem.Const}
		arg.Closes = slices.ContainsFunc(class.Free, func(name string) bool {
			return name == a.Function.Name || name == a.Qualified() || slices.Contains(a.Macros, name)
		})
		return a.usable(class)
	}
	if to.Template == "std::span" && len(to.Args) > 0 && isElement(to.Args[0]) {
		arg.Use, arg.Value = Buffer, arrayOf(to, to.Args[0], "")
		if to.Len > 0 {
			arg.Shape = []Extent{{Expression: strconv.Itoa(to.Len)}}
		}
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

func (a *arguments) pointerHint(arg *Arg) string {
	t := arg.Type
	count := "…"
	if next := a.Args[min(slices.Index(a.Args, arg)+1, len(a.Args)-1)]; next != arg && (next.Type.Is(header.Int) || next.Type.PointsTo(header.Int)) {
		count = next.CName
	}
	switch {
	case t.Elem.Const || isByte(t.Elem):
		return a.hint(`buffers = { %s = %q }`, arg.CName, count)
	case isElement(t.Elem):
		return a.hint(`out = [%q] if it is one result, or buffers = { %s = %q }`, arg.CName, arg.CName, count)
	}
	return a.hint(`out = [%q]`, arg.CName)
}

func (a *arguments) output(arg *Arg) (trouble *problem) {
	t := arg.Type
	if !t.Is(header.Pointer, header.Reference) || t.Elem.Const || t.Elem.Is(header.Void) {
		return problemf("%s cannot be an output", t).hintf("%s", a.hint(`capacity = { %s = "…" } if it is a buffer`, arg.CName))
	} else if t.Is(header.Pointer) && t.Elem.Name == "char" {
		return problemf("it does not show how much is written").hintf("%s", a.hint(`capacity = { %s = "…" }`, arg.CName))
	}
	arg.Use, arg.ByPointer = Output, t.Is(header.Pointer)
	if arg.Out, trouble = a.outgoing(t.Elem, a.keys.Returns); trouble == nil && slices.Contains(a.keys.Owned, arg.CName) {
		return a.own(arg.Out, &Function{Function: a.Function.Function})
	}
	return trouble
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
