package glue

import (
	"fmt"
	"math"
	"strings"

	"extbuild/internal/binding"
	"extbuild/internal/header"
)

// An argument is one of a wrapper's.
type argument struct {
	*binding.Arg
	f   *wrapper
	Var string
}

// Blame ends the call for an error in this argument.
func (a *argument) Blame() string { return a.f.Blame(a.Index) }

// Label names the function in messages.
func (a *argument) Label() string { return a.f.Label }

// Source is the Python object that was passed, or NULL.
func (a *argument) Source() string {
	if a.Value.Converts {
		return "o_" + a.CName
	}
	return fmt.Sprintf("eb_args[%d]", a.Index)
}

// IsArray reports whether the variable is an eb_buffer.
func (a *argument) IsArray() bool {
	return a.Use == binding.Buffer || a.Use == binding.Records || a.Use == binding.OutBuffer
}

// A scalar is a parameter that runtime/parameters.h can convert from a table.
type scalar struct{ Loader, Member, kind string }

func scalarOf(arg *binding.Arg) *scalar {
	switch v := arg.Value; {
	case arg.Use != binding.Input || v.Nullable:
	case v.Is(binding.Bool):
		return &scalar{"bool", "integer", "EB_TAKES_BOOL"}
	case v.Is(binding.Int):
		return &scalar{scalarName(v.Type), "integer", fmt.Sprint(8*v.Type.Size + bit(v.Type.Signed))}
	case v.Is(binding.Float):
		return &scalar{scalarName(v.Type), "real", either(v.Type.Size == 4, "EB_TAKES_FLOAT", "EB_TAKES_DOUBLE")}
	case v.Is(binding.CString):
		return &scalar{"string", "text", "EB_TAKES_STRING"}
	}
	return nil
}

// Scalar describes the argument if it is one, and else is nil.
func (a *argument) Scalar() *scalar { return scalarOf(a.Arg) }

// Load converts the argument, and is true if that fails.
func (a *argument) Load() (load string, err error) {
	if a.Use == binding.Buffer {
		load = a.f.w.loadBuffer(a.Value, a.Source(), a.Var, max(len(a.Shape), 1))
	} else {
		load, err = a.f.w.Load(a.Value, a.Source(), a.Var)
	}
	return either(a.Optional, a.Source()+" && "+load, load), err
}

// Form is the index of the argument's form.
func (a *argument) Form() int {
	plain := *a.Value
	plain.Nullable = false
	return a.f.w.FormsOf([]*binding.Value{&plain})
}

// defaultsAtCall reports whether the variable cannot hold the default.
func (a *argument) defaultsAtCall() bool {
	return a.Value.Is(binding.Unique, binding.Callee) || a.Value.Is(binding.Object) && !a.Value.ByPointer
}

// Fallback is what the variable gets if the argument is left out, or "".
func (a *argument) Fallback() string {
	switch d := a.Default; {
	case !a.Optional || a.defaultsAtCall() || a.Value.Nullable && binding.IsNull(d):
		return ""
	case d.Private && a.Value.Is(binding.Float):
		return fmt.Sprintf("(%s)%s", a.Value.Type, strings.NewReplacer("+Inf", "Py_HUGE_VAL", "Inf", "Py_HUGE_VAL", "NaN", "Py_NAN").Replace(fmt.Sprintf("%x", math.Float64frombits(d.Float))))
	case d.Private:
		return fmt.Sprintf("(%s)%#xULL", a.Value.Type, uint64(d.Int))
	}
	return fmt.Sprintf("%seb_same<%s>(%s)", either(a.Value.Is(binding.Object), "(void *)", ""), a.Value.Type, a.Default.Text)
}

// Claims reports whether the call takes the object from Python.
func (a *argument) Claims() bool { return a.Closes || a.Value.Is(binding.Unique) }

// Persists reports whether the converted value must outlive the call.
func (a *argument) Persists() bool {
	return a.Use == binding.Input && (a.Kept || a.f.Result.Is(binding.Object) && a.f.Result.Class.View && a.Value.Is(binding.String)) &&
		(a.Type.Is(header.Reference) || a.ByPointer) && !a.Value.Is(binding.Object, binding.Callee)
}

// Passed is the expression that the native function is given.
func (a *argument) Passed() (string, error) {
	w, t := a.f.w, a.Type.Unqualified()
	switch a.Use {
	case binding.Self:
		return "*" + a.f.self(), nil
	case binding.Fixed:
		return a.f.Expand(a.Expression)
	case binding.Context:
		return "eb_token(v_" + a.Partner.CName + ")", nil
	case binding.End:
		return fmt.Sprintf("(%s)v_%s.data + v_%[2]s.count", t, a.Partner.CName), nil
	case binding.Buffer, binding.OutBuffer, binding.Records:
		if !t.Is(header.Pointer) {
			return fmt.Sprintf("%s((%s *)%s.data, (size_t)%[3]s.count)", a.Value.Type, a.Value.Element, a.Var), nil
		}
		return fmt.Sprintf("(%s)%s.data", t, a.Var), nil
	}
	variable := either(a.Persists(), "*p_"+a.CName, a.Var)
	var passed string
	switch v := a.Value; {
	case a.ByPointer:
		return "&" + variable, nil
	case a.Use == binding.Output || a.Use == binding.Count:
		return variable, nil
	case v.Is(binding.CString) && t.PointsTo(header.Int):
		passed = fmt.Sprintf("(%s)%s", t, variable)
	case v.Is(binding.Callee):
		caller, err := w.Caller(v)
		if err != nil || a.Use == binding.Callback {
			return fmt.Sprintf("(%s ? %s : NULL)", a.Var, caller), err
		}
		passed = fmt.Sprintf("(%[1]s ? %[2]s(%[3]s(%[1]s)) : %[2]s())", a.Var, v.Type, caller)
	case v.Is(binding.Unique):
		passed = fmt.Sprintf("static_cast<%s>((eb_surrender(&c_%s), (%s *)%s))", v.Type, a.CName, v.Class.Type, a.Var)
	case v.Is(binding.Object) && t.Is(header.RValue):
		passed = fmt.Sprintf("%s(%s)", v.Type, w.Take(v, a.Var))
	case !v.Is(binding.Object) && t.Is(header.Reference):
		passed = either(t.Elem.Const, fmt.Sprintf("static_cast<%s>(%s)", t, variable), variable)
	case t.Is(header.RValue):
		passed = "eb_move(" + variable + ")"
	default:
		passed = w.Take(v, variable)
	}
	if a.Optional && a.defaultsAtCall() {
		fallback := either(a.Value.Is(binding.Object) || !t.Is(header.Reference, header.RValue), t, a.Value.Type)
		passed = fmt.Sprintf("(%s ? %s : eb_same<%s>(%s))", a.Source(), passed, fallback, a.Default.Text)
	}
	return passed, nil
}
