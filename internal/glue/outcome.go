package glue

import (
	"fmt"
	"slices"
	"strings"

	"extbuild/internal/binding"
	"extbuild/internal/header"
)

// An extent is one dimension of a buffer that Python passes.
type extent struct {
	Actual  string
	Counter *argument // the variable that it sets, if it is the first to
	Wanted  string    // else what it must equal
}

func (f *wrapper) find(arg *binding.Arg) *argument {
	return f.Arguments[slices.IndexFunc(f.Arguments, func(a *argument) bool { return a.CName == arg.CName })]
}

// Extents returns the dimensions of a buffer.
func (a *argument) Extents() (extents []extent, err error) {
	for i, dimension := range a.Shape {
		e := extent{Actual: either(len(a.Shape) == 1, a.Var+".count", fmt.Sprintf("eb_extent(&%s, %d)", a.Var, i))}
		switch count := dimension.Arg; {
		case count == nil:
			if e.Wanted, err = a.f.Expand(dimension.Expression); err != nil {
				return nil, err
			}
		case count.Partner != nil && count.Partner.CName == a.CName && !slices.Contains(a.Shape[:i], dimension):
			e.Counter = a.f.find(count)
		default:
			e.Wanted = a.f.find(count).Var
		}
		extents = append(extents, e)
	}
	return extents, nil
}

// Allocation lists the dimensions of an output buffer.
func (a *argument) Allocation() (sizes []string, err error) {
	if a.Capacity != "" {
		capacity, err := a.f.Expand(a.Capacity)
		return []string{capacity}, err
	}
	extents, err := a.Extents()
	for _, e := range extents {
		sizes = append(sizes, e.Wanted)
	}
	return sizes, err
}

// Filled is how many elements of an output buffer the call says it wrote, or "" for all.
func (a *argument) Filled() (string, error) {
	if a.f.Length != "" {
		return a.f.Expand(a.f.Length)
	}
	if len(a.Shape) == 1 && a.Shape[0].Arg != nil && a.Shape[0].Arg.Type.Is(header.Pointer, header.Reference) {
		return a.f.find(a.Shape[0].Arg).Var, nil
	}
	return "", nil
}

// ResultShape lists the dimensions of a returned pointer.
func (f *wrapper) ResultShape() (sizes []string, err error) {
	for _, dimension := range f.Shape {
		size, err := f.Expand(dimension)
		if err != nil {
			return nil, err
		}
		sizes = append(sizes, size)
	}
	return sizes, nil
}

// An output is one of the values that a call gives.
type output struct {
	Var    string
	Value  *binding.Value
	Make   string    // "" for a buffer, which the template makes
	Buffer *argument // nil for a returned pointer with a length
	Owns   bool      // it is made at once, so that a failure still releases it
}

// Outputs returns the result, then the output arguments.
func (f *wrapper) Outputs() (outputs []output, err error) {
	add := func(v *binding.Value, name, native string, spent bool, buffer *argument) {
		o := output{Var: "r_" + name, Value: v, Buffer: buffer, Owns: v.Is(binding.Python) && spent || v.Is(binding.Object) && v.ByPointer && !v.Borrowed}
		switch {
		case err != nil || buffer != nil || name == "result" && f.Shape != nil:
		case o.Owns && name == "result" && f.FreeResult != "":
			var release string
			release, err = f.w.Releaser(f.FreeResult, v.Type, false)
			o.Make = f.w.wrap(v, native, release)
		default:
			o.Make, err = f.w.Make(v, native, spent)
		}
		outputs = append(outputs, o)
	}
	if f.Result != nil {
		t := f.Native()
		add(f.Result, "result", "eb_result", !t.Is(header.Reference) && !t.Referent().Const, nil)
	}
	for _, a := range f.Arguments {
		if a.Returned {
			add(a.Out, "out_"+a.CName, a.Var, true, either(a.Use == binding.OutBuffer, a, nil))
		}
	}
	return outputs, err
}

// FreesResult reports whether returned text or numbers go back to the library.
func (f *wrapper) FreesResult() bool {
	return f.FreeResult != "" && f.Result.Is(binding.CString, binding.Array)
}

// Owner is the instance that borrowed results depend on, or "".
func (f *wrapper) Owner() string {
	if f.HasSelf() {
		return "eb_self"
	} else if objects := f.Objects(); len(objects) > 0 && !f.FillsFields {
		return f.find(objects[0]).Source()
	}
	return ""
}

// Lender is the argument that a returned array may point into, if no instance owns that.
func (f *wrapper) Lender() *argument {
	if i := slices.IndexFunc(f.Given, func(a *argument) bool { return a.Use == binding.Buffer }); i >= 0 && f.Owner() == "" {
		return f.Given[i]
	}
	return nil
}

// A keep ties the life of an argument to that of an instance.
type keep struct {
	*argument
	Keeper string
	Pinned bool
}

// Keeps returns what the call stores. Those with keepers that exist are noted before the
// call, since it may store an argument and then fail.
func (f *wrapper) Keeps(before bool) (keeps []keep) {
	keeper, exists := "NULL", true
	switch {
	case f.IsConstructor():
		keeper, exists = "eb_made", false
	case f.HasSelf():
		keeper = "eb_self"
	case f.Keeper() != nil:
		keeper = f.find(f.Keeper()).Source()
	case f.Result.Is(binding.Object, binding.Unique, binding.Shared):
		keeper, exists = "r_result", false
	}
	for _, a := range f.Given {
		if a.Kept && exists == before {
			keeps = append(keeps, keep{a, keeper, true})
		}
	}
	return keeps
}

// Dependencies returns the arguments, beside the owner, that an output may point into.
func (f *wrapper) Dependencies(o output) (keeps []keep) {
	v := o.Value
	lent := v.Is(binding.Object) && (v.Borrowed || v.Class.View && !v.ByPointer)
	candidates := f.Given
	if f.HasSelf() {
		candidates = append([]*argument{{Arg: &binding.Arg{Index: -1, Value: &binding.Value{Kind: binding.Object, Class: f.Class}}, f: f}}, candidates...)
	}
	for _, a := range candidates {
		isObject := a.Value.Is(binding.Object, binding.Shared) && !a.Closes
		switch {
		case lent && a.Index >= 0 && a.Source() != f.Owner() && (isObject || v.Class.View && (a.Value.PointsIntoPython() || a.Persists())):
			keeps = append(keeps, keep{a, o.Var, false})
		case !lent && v.MayPointToArguments() && isObject && a.Value.Class != v.Class && (a.Index < 0 || a.Type.Is(header.Pointer, header.Reference)):
			keeps = append(keeps, keep{a, o.Var, true})
		}
	}
	return keeps
}

// Object is the Python object to keep.
func (k keep) Object() string {
	if k.Index < 0 {
		return "eb_self"
	}
	return k.Source()
}

// ReturnsAtOnce reports whether making the only output is all that is left to do.
func (f *wrapper) ReturnsAtOnce(outputs []output) bool {
	return len(outputs) == 1 && outputs[0].Make != "" && !outputs[0].Owns && len(f.Keeps(false))+len(f.Dependencies(outputs[0])) == 0
}

// ReadsErrno reports whether a failure is described by errno.
func (f *wrapper) ReadsErrno() bool {
	return f.FailsIf != "" && slices.Contains(strings.Fields("OSError TimeoutError PermissionError FileNotFoundError ConnectionError"), f.Raises)
}

// FailureCode is the result as an object for the message of a failure, or NULL.
func (f *wrapper) FailureCode() string {
	if t := f.Native(); f.ResultVariable() != "" && t.Is(header.Int, header.EnumType) && t.Size <= 8 {
		return either(t.Signed, "PyLong_FromLongLong((long long)eb_result)", "PyLong_FromUnsignedLongLong((unsigned long long)eb_result)")
	}
	return "NULL"
}

// Container is the Python type into which a changed argument is written back.
func (a *argument) Container() string {
	return map[binding.Kind]string{binding.List: "List", binding.FixedList: "List", binding.Set: "Set", binding.Map: "Dict"}[a.Value.Kind]
}

// WritesBack reports whether the call may change a container that was converted.
func (a *argument) WritesBack() bool { return a.Use == binding.Input && a.Out != nil && !a.Returned }
