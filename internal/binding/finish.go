package binding

import (
	"slices"

	"extbuild/internal/diag"
)

// Functions returns every overload of every callable.
func (m *Module) Functions() (all []*Function) {
	for _, scope := range m.Scopes {
		for _, callable := range scope.AllCallables() {
			all = append(all, callable.Overloads...)
		}
	}
	return all
}

// finish settles what depends on the module as a whole.
func (b *binder) finish() {
	invalidates := false
	for _, scope := range b.Scopes {
		for _, callable := range scope.AllCallables() {
			slices.SortStableFunc(callable.Overloads, compareOverloads)
		}
		for _, field := range scope.Fields {
			scope.Class.Tracked = scope.Class.Tracked || field.Set != nil && field.Set.PointsIntoPython()
		}
	}
	inferInvalidation(b.Functions())
	for _, f := range b.Functions() {
		invalidates = invalidates || f.Invalidates
		b.noteLifetimes(f)
		for _, arg := range f.Args {
			// A constructor that took its own class this way would never end.
			if v := arg.Value; arg.Use == Input && v.Is(Object) && !v.ByPointer && !v.Writes && (f.Role != Constructor || f.Class != v.Class) {
				v.Converts = len(v.Class.Converts) > 0
			}
		}
	}
	for _, class := range b.Classes {
		for _, base := range class.Bases {
			class.Shared, class.Unique, class.Tracked = class.Shared || base.Shared, class.Unique || base.Unique, class.Tracked || base.Tracked
		}
		if class.Constructor == nil {
			class.Overrides = nil
		}
		class.Tracked = class.Tracked || class.View || class.IsHandle() && b.CallsBack
		class.Linked = invalidates || class.Tracked || class.IsHandle() || class.OnHeap() || class.C.Alignment > 2*8
		b.Pins = b.Pins || invalidates || class.Unique || len(class.Free) > 0
		b.CallsBack = b.CallsBack || len(class.Overrides) > 0
		b.checkFree(class)
	}
	for _, class := range b.Classes {
		// Its destructor may wait for a thread that is waiting for the GIL.
		class.Unlocked = class.Unlocked || b.CallsBack && (class.holds("std::thread") || class.holds("std::jthread") || class.holds("std::future<"))
	}
	for _, f := range b.Functions() {
		f.Overridable = f.Class != nil && f.Role != Constructor && slices.ContainsFunc(append([]*Class{f.Class}, f.Class.Heirs...), func(c *Class) bool {
			return slices.ContainsFunc(c.Overrides, func(o *Override) bool { return o.Name == f.Name && o.Signature() == f.Signature() })
		})
	}
	b.dropEmptySubmodules()
}

// OnHeap reports whether the class's objects are made with new.
func (c *Class) OnHeap() bool { return !c.IsHandle() && (c.Shared || c.Unique || len(c.Overrides) > 0) }

// Objects returns the arguments that are instances, which a result may depend on.
func (f *Function) Objects() []*Arg {
	return slices.DeleteFunc(slices.Clone(f.Params), func(arg *Arg) bool { return !arg.Value.Is(Object, Shared) || arg.Closes })
}

// Keeper returns the argument that stores those that the function keeps, if self does not.
func (f *Function) Keeper() *Arg {
	for _, arg := range f.Objects() {
		if !arg.Kept && f.Class == nil {
			return arg
		}
	}
	return nil
}

// Outputs returns the values that a call gives.
func (f *Function) Outputs() (values []*Value) {
	if f.Result != nil {
		values = append(values, f.Result)
	}
	for _, arg := range f.Args {
		if arg.Returned {
			values = append(values, arg.Out)
		}
	}
	return values
}

// MayPointToArguments reports whether Python owns v, and v could point to what made it.
func (v *Value) MayPointToArguments() bool {
	return v.Is(Object, Unique, Shared) && !v.Borrowed && (v.Class.IsHandle() || v.Class.C.HasPointers)
}

func (b *binder) noteLifetimes(f *Function) {
	keeper := f.Class
	if arg := f.Keeper(); arg != nil {
		keeper = arg.Value.Class
	} else if keeper == nil && f.Result.Is(Object, Unique, Shared) {
		keeper = f.Result.Class
	}
	for _, arg := range f.Params {
		if arg.Value.Is(Callee) {
			b.CallsBack = true
			arg.Kept = arg.Kept || arg.Use == Input && f.WritesSelf && f.Class.holds("std::function<")
		}
		if arg.Kept && keeper != nil {
			keeper.Tracked = true
		}
	}
	for _, v := range f.Outputs() {
		if v.MayPointToArguments() && (f.Class != nil || len(f.Objects()) > 0) {
			v.Class.Tracked = true
		}
	}
}

func (b *binder) checkFree(class *Class) {
	for _, name := range class.Free {
		if !b.known[name] && name != "delete" && name != "free" {
			err := diag.Usagef(class.Decl.Pos, "free: %s names %s, which the bound files do not declare", class.Name, name).Hintf("name the function that takes a %s and releases it", class.Name)
			b.fail(err)
		}
	}
}
