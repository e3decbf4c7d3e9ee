package binding

import (
	"cmp"
	"slices"

	"extbuild/internal/header"
)

// overrides finds the virtuals that a Python subclass can override.
func (b *binder) overrides(class *Class) {
	if !class.C.Polymorphic || class.C.Final || !class.C.Destructible || b.rejected[FeatureKey(class, Overriding)] != "" {
		return
	}
	var lineage []*Class
	for _, other := range slices.Backward(b.Classes) {
		if class.Derives(other) {
			lineage = append(lineage, other)
		}
	}
	virtual, seen := map[string]bool{}, map[string]bool{}
	for _, declarer := range lineage {
		for _, f := range declarer.C.Methods {
			virtual[f.Name+f.Signature()] = virtual[f.Name+f.Signature()] || f.Virtual
		}
	}
	for _, declarer := range lineage {
		for _, f := range declarer.C.Methods {
			identity := f.Name + f.Signature()
			if !virtual[identity] || seen[identity] {
				continue
			}
			seen[identity] = true
			override := b.override(declarer, f)
			if override == nil && f.Pure {
				class.Overrides = nil
				return
			} else if override != nil {
				class.Overrides = append(class.Overrides, override)
			}
		}
	}
}

func (b *binder) override(declarer *Class, f *header.Function) *Override {
	// An override falls back on the base's function, which a private one forbids.
	if f.Problem != "" || f.Final || f.Access == "private" && !f.Pure || f.RValueOnly || b.rejected[(&Override{Function: f}).Key()] != "" {
		return nil
	}
	function := &header.Type{Kind: header.Func, Elem: f.Result, Variadic: f.Variadic}
	for _, p := range f.Params {
		function.Args = append(function.Args, p.Type)
	}
	call, trouble := b.signature(function, -1, nil)
	name := cmp.Or(b.keysOf(b.functionSubject(f, "")).Name, pythonName(f.Name))
	if f.Name == "operator()" {
		name = "__call__"
	}
	if trouble != nil || isOperator(f) && name == f.Name {
		return nil
	}
	return &Override{Function: f, Declarer: declarer, PyName: name, Call: call}
}

// Key names the override in Rejections.
func (o *Override) Key() string { return "override " + DeclKey(&o.Decl) }
