package binding

import (
	"cmp"
	"slices"

	"extbuild/internal/header"
)

// compareOverloads puts first the one that should win when both fit equally well.
func compareOverloads(x, y *Function) int {
	for i := range min(len(x.Params), len(y.Params)) {
		if c := compareValues(x.Params[i].Value, y.Params[i].Value); c != 0 {
			return c
		}
	}
	return cmp.Or(len(x.Params)-len(y.Params), order(x.WritesSelf, y.WritesSelf))
}

// Ranked puts first the alternative that should win when several fit equally well.
func Ranked(values []*Value) []*Value {
	return slices.SortedStableFunc(slices.Values(values), compareValues)
}

// preference lists kinds from the most specific to the least.
var preference = []Kind{Bool, EnumValue, Wide, Int, Float, Complex, String, StringView, Array, CString, Char, CodePoint, Path, Object, Shared, Unique}

func compareValues(x, y *Value) int {
	rank := func(v *Value) int { return cmp.Or(slices.Index(preference, v.Kind)+1, len(preference)+1) }
	depth := func(v *Value) int {
		if v.Class == nil || v.Class.IsHandle() {
			return 0
		}
		return len(v.Class.C.Ancestors)
	}
	width := func(v *Value) int {
		if v.Type.Is(header.Int, header.Float) && v.Type.Name != "long double" {
			return v.Type.Size
		}
		return 0
	}
	if c := cmp.Or(rank(x)-rank(y), width(y)-width(x), order(x.Type.Signed, y.Type.Signed), depth(y)-depth(x), order(x.Writes, y.Writes)); c != 0 {
		return c
	}
	return slices.CompareFunc(x.Items, y.Items, compareValues)
}

// order sorts what is true first.
func order(x, y bool) int {
	switch {
	case x == y:
		return 0
	case x:
		return -1
	}
	return 1
}

// attach adds a function to a scope, as a new name or as an overload.
func (b *binder) attach(scope *Scope, name string, f *Function) *problem {
	callable := scope.Find(name)
	if callable == nil {
		if f.Role == Operator {
			scope.taken[name] = &f.Decl
		} else if trouble := scope.claim(name, &f.Decl); trouble != nil && (f.Flags == nil || scope.Has(name)) {
			return trouble
		}
		scope.taken[name] = &f.Decl
		callable = &Callable{Name: name, Role: f.Role}
		scope.Callables = append(scope.Callables, callable)
	} else if callable.Role != f.Role || f.Flags != nil || callable.Overloads[0].Flags != nil {
		first := callable.Overloads[0]
		return problemf("it cannot share a name with the other kind of function at %s", first.Pos).hintf(`under [module.symbol.%q], set name = "…"`, f.Qualified()+f.Signature())
	}
	callable.Overloads = append(callable.Overloads, withoutPrivateDefaults(f)...)
	return nil
}

// withoutPrivateDefaults turns each default that the glue may not spell into a shorter overload.
func withoutPrivateDefaults(f *Function) []*Function {
	for i, arg := range slices.Backward(f.Args) {
		if arg.Optional && arg.Default != nil && arg.Default.Private && !arg.Default.Known {
			shorter, longer := *f, *f
			shorter.Args, shorter.Params = f.Args[:i], f.Params[:arg.Index]
			longer.Args, longer.Params = slices.Clone(f.Args), slices.Clone(f.Params)
			for j, before := range f.Args[:i+1] {
				if before.Optional {
					required := *before
					required.Optional = false
					longer.Args[j], longer.Params[required.Index] = &required, &required
				}
			}
			return append(withoutPrivateDefaults(&shorter), &longer)
		}
	}
	return []*Function{f}
}
