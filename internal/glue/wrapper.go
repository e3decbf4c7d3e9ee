package glue

import (
	"fmt"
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
