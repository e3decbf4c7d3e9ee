package glue

import (
	"fmt"
	"slices"
	"strings"

	"extbuild/internal/binding"
)

// A visit is a call from native code into Python.
type visit struct {
	*binding.Signature
	w        *writer
	Callable string
	Throws   bool // a Python exception may unwind the native caller
}

// Visit describes a call of a Python callable for the templates.
func (w *writer) Visit(s *binding.Signature, callable string, throws bool) visit {
	return visit{s, w, callable, throws}
}

// Head declares a function with the signature.
func (v visit) Head(name string) string {
	params := make([]string, len(v.Params))
	for i, p := range v.Params {
		params[i] = p.Type.Declare(fmt.Sprintf("arg%d", i+1))
	}
	return v.Type.Elem.Declare(name + "(" + either(len(params) == 0 && !v.w.CXX, "void", strings.Join(params, ", ")) + ")")
}

// Forwarded passes the parameters on.
func (v visit) Forwarded() string {
	args := make([]string, len(v.Params))
	for i := range v.Params {
		args[i] = fmt.Sprintf("static_cast<decltype(arg%d) &&>(arg%[1]d)", i+1)
	}
	return strings.Join(args, ", ")
}

// Token is the parameter that carries the context.
func (v visit) Token() string {
	return fmt.Sprintf("arg%d", 1+slices.IndexFunc(v.Params, func(p binding.SignatureParam) bool { return p.IsContext }))
}

// Made lists the expressions that make the Python arguments.
func (v visit) Made() (made []string, err error) {
	for i, p := range v.Params {
		var expression string
		name := fmt.Sprintf("arg%d", i+1)
		switch {
		case p.Value == nil:
			continue
		case p.Count >= 0:
			expression, err = v.w.converter("make", p.Value, false)
			expression += fmt.Sprintf("(eb_cx, %s, (Py_ssize_t)arg%d)", name, p.Count+1)
		default:
			expression, err = v.w.Make(p.Value, name, p.Type.Referent() == p.Type && !p.Type.Const && !p.Value.Is(binding.Python) || p.Type.Kind == "rvalue")
		}
		if err != nil {
			return nil, err
		}
		made = append(made, expression)
	}
	return made, nil
}

// Lends reports whether an argument is valid only during the call.
func (v visit) Lends() bool {
	return slices.ContainsFunc(v.Params, func(p binding.SignatureParam) bool { return p.Value != nil && p.Value.Borrowed })
}

// HasZero reports whether there is a result to give when Python gives none.
func (v visit) HasZero() bool {
	return !v.Result.Is(binding.Object) || v.Result.Class.C.DefaultConstructible
}
