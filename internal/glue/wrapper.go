package glue

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"extbuild/internal/binding"
	"extbuild/internal/header"
)

// A wrapper is the C function around one overload.
type wrapper struct {
	*binding.Function
	w *writer

	Name      string
	Arguments []*argument // in C's order
	Given     []*argument // in Python's
	NoArgs    bool        // it is called as METH_NOARGS
}

// An argument is one of a wrapper's.
type argument struct {
	*binding.Arg
	f   *wrapper
	Var string
}

func (w *writer) wrapper(f *binding.Function) *wrapper {
	wrapped := &wrapper{Function: f, w: w, Name: w.identifier(f, f.Label)}
	for _, arg := range f.Args {
		a := &argument{arg, wrapped, "v_" + arg.CName}
		if wrapped.Arguments = append(wrapped.Arguments, a); arg.Index >= 0 {
			wrapped.Given = append(wrapped.Given, a)
		}
	}
	return wrapped
}

// Key names the function in Rejections.
func (f *wrapper) Key() string {
	if f.Implicit {
		return binding.FeatureKey(f.Class, binding.Defaulting)
	}
	return binding.DeclKey(&f.Decl)
}

// Signature initialises the function's eb_signature.
func (f *wrapper) Signature() string {
	first, required := len(f.w.Keywords), 0
	for _, p := range f.Params {
		kind := "EB_OWN_LOADER"
		if s := scalarOf(p); s != nil {
			kind = s.kind
		}
		f.w.Keywords, f.w.Kinds = append(f.w.Keywords, f.w.NameSlot(p.PyName)), append(f.w.Kinds, kind)
		required += bit(!p.Optional)
	}
	return fmt.Sprintf("{%s, %d, %d, %d}", quote(f.Label), first, len(f.Params), required)
}

// Blame ends the call for an error in a parameter, or in self for -1.
func (f *wrapper) Blame(index int) string {
	return fmt.Sprintf("return eb_blame(eb_self, &eb_signature_%s, %d)", f.Name, index)
}

// Blame ends the call for an error in this argument.
func (a *argument) Blame() string { return a.f.Blame(a.Index) }

// Label names the function in messages.
func (a *argument) Label() string { return a.f.Label }

// MethodName is the name by which a subclass overrides the function.
func (f *wrapper) MethodName() string { return f.Label[strings.LastIndex(f.Label, ".")+1:] }

// HasSelf reports whether an instance's object is passed.
func (f *wrapper) HasSelf() bool { return f.Class != nil && f.Role != binding.Constructor }

// IsConstructor reports whether the call makes self's object.
func (f *wrapper) IsConstructor() bool { return f.Role == binding.Constructor }

// NeedsContext reports whether any conversion looks at the state or at the owner.
func (f *wrapper) NeedsContext() bool {
	needs := func(v *binding.Value) bool {
		return v != nil && !v.Is(binding.Bool, binding.Int, binding.Float, binding.Char, binding.CString, binding.String, binding.StringView)
	}
	return f.IsConstructor() || needs(f.Result) || slices.ContainsFunc(f.Args, func(arg *binding.Arg) bool {
		return needs(arg.Out) || needs(arg.Value) && (!arg.Value.Is(binding.Object) || arg.Value.Converts) && arg.Use != binding.Buffer
	})
}

// Namespaces are those in which the defaults were written.
func (f *wrapper) Namespaces() (names []string) {
	if slices.ContainsFunc(f.Args, func(arg *binding.Arg) bool { return arg.Default != nil || arg.Expression != "" || arg.Capacity != "" }) || f.FailsIf != "" {
		for depth := range f.Depth {
			names = append(names, strings.Join(f.Scope[:depth+1], "::"))
		}
	}
	return names
}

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

// Expand turns an expression from a key into one over the wrapper's variables.
func (f *wrapper) Expand(expression string) (expanded string, err error) {
	expanded = header.ReplaceNames(strings.ReplaceAll(expression, "\n", " "), func(name string) string {
		for _, a := range f.Arguments {
			if a.CName != name || a.Use == binding.Fixed && a.Expression == expression {
				continue
			} else if a.Use == binding.Input && a.Value.Type.Is(header.Record) && !a.Value.Is(binding.Object) && !a.ByPointer {
				return a.Var
			}
			var passed string
			passed, err = a.Passed()
			return "(" + passed + ")"
		}
		if name == "this" && f.HasSelf() {
			return f.self()
		}
		return either(name == "result", "eb_result", name)
	})
	return "(" + expanded + ")", err
}

func (f *wrapper) self() string {
	return "((" + either(f.WritesSelf, "", "const ") + f.Class.Type.String() + " *)eb_object)"
}

// Passed lists the arguments of the native call.
func (f *wrapper) Passed() (list []string, err error) {
	for _, a := range f.Arguments {
		passed, err := a.Passed()
		if err != nil {
			return nil, err
		}
		list = append(list, passed)
	}
	return list, nil
}

// Call is the native call.
func (f *wrapper) Call() (string, error) {
	list, err := f.Passed()
	if err != nil {
		return "", err
	}
	isMember := f.HasSelf() && !slices.ContainsFunc(f.Args, func(arg *binding.Arg) bool { return arg.Use == binding.Self })
	arguments := "(" + strings.Join(list, ", ") + ")"
	switch {
	case f.Infix:
		return either(isMember, "*"+f.self(), list[0]) + " " + strings.TrimPrefix(f.Function.Name, "operator") + " " + list[len(list)-1], nil
	case f.Assigns:
		return f.self() + "->operator[](" + list[0] + ") = " + list[1], nil
	case isMember && f.Role == binding.Operator && strings.HasPrefix(f.Function.Name, "operator "):
		return fmt.Sprintf("static_cast<%s>(*%s)", f.Native(), f.self()), nil
	case isMember:
		return f.self() + "->" + f.Function.Name + arguments, nil
	case f.Friend:
		return f.Function.Name + arguments, nil // only its arguments can find it
	}
	// The parentheses keep a macro of the same name out of it.
	return "(" + f.w.Spell(&f.Decl) + ")" + arguments, nil
}

// ResultVariable declares what receives the result, or is "" if nothing uses that.
func (f *wrapper) ResultVariable() string {
	t := f.Native()
	switch {
	case f.Assigns || f.ReturnsSelf || t.Is(header.Void):
		return ""
	case t.Is(header.Reference, header.RValue):
		return t.Declare("eb_result")
	}
	return t.Unqualified().Declare("eb_result")
}

// Native is the type of the native function's result.
func (f *wrapper) Native() *header.Type { return f.Function.Function.Result }
