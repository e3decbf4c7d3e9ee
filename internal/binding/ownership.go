package binding

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"extbuild/internal/header"
)

func isCalled(f *header.Function, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return name == f.Name || name == f.Qualified() || slices.Contains(f.Macros, name)
	})
}

// findReleasers notes the functions that keys name as releasing, and those whose names say so.
func (b *binder) findReleasers() {
	for _, symbol := range b.config.Symbols {
		b.freeing = append(b.freeing, symbol.Free...)
	}
	for _, f := range b.Unit.Functions {
		if len(f.Keys) > 0 {
			b.freeing = append(b.freeing, b.keysOf(b.functionSubject(f, "")).Free...)
		}
	}
	for _, verbs := range [][]string{strongVerbs, weakVerbs} {
		found := map[string][]string{}
		for _, f := range b.Unit.Functions {
			if len(f.Params) != 1 || !f.Params[0].Type.PointsTo(header.Record) {
				continue
			}
			if t := f.Params[0].Type; b.handedOut[t.Elem.Name] && !t.Elem.Const && releases(f.Name, verbs, slices.Concat(t.Aliases, t.Elem.Aliases, []string{t.Elem.Name})) {
				found[t.Elem.Name] = append(found[t.Elem.Name], f.Qualified())
			}
		}
		maps.Copy(found, b.releasers)
		b.releasers = found
	}
}

// handOver decides whether a call ends Python's use of an object that it is passed.
func (a *arguments) handOver(arg *Arg, class *Class) *problem {
	f, releasers := a.Function.Function, a.releasers[class.Type.Name]
	takes, frees := slices.Contains(a.keys.Takes, arg.CName), len(a.Args) == 1 && isCalled(f, a.freeing)
	switch {
	case isCalled(f, class.Free), (takes || frees) && (class.IsHandle() || class.opaque):
		arg.Closes, a.Pins = true, true
	case takes && (!a.cxx() || !arg.Type.Is(header.Pointer) || !class.C.Destructible):
		return problemf("only a handle, or a pointer to a C++ object that can be deleted, can be taken")
	case takes:
		arg.Value, class.Unique = &Value{Kind: Unique, Type: arg.Type.Unqualified(), Class: class, Writes: arg.Value.Writes}, true
	case frees:
		return unremarkable // Python calls it, and only for what came from the library
	case len(a.Args) == 1 && isCalled(f, releasers) && !a.keys.Has("takes"):
		return problemf("it seems to release the %s, which Python could then go on using", class.Name).
			hintf("%s; if it releases nothing, give it takes = []", keyHint(class.Decl, `free = ["`+strings.Join(releasers, `", "`)+`"]`))
	}
	return nil
}

// inferKeeps keeps alive what a function may store in its object: a pointer of a type that
// the object has room for. Where the object might also release it, only a key can tell.
func (a *arguments) inferKeeps() *problem {
	holder := a.owner()
	if holder == nil || holder.IsHandle() || a.Role == Constructor || a.keys.Has("keeps") || a.keys.Has("takes") || discards(a.Function.Name) {
		return nil
	}
	others, writes := a.Params, a.WritesSelf
	if a.Class == nil {
		first := a.Objects()[0]
		others, writes = slices.DeleteFunc(slices.Clone(a.Params), func(arg *Arg) bool { return arg == first }), first.Value.Writes
	}
	for _, arg := range others {
		v, t := arg.Value, arg.Type
		switch {
		case !writes || arg.Closes || !t.Is(header.Pointer, header.Reference):
		case v.Is(CString, Array):
			// Text that the object owns would not be const.
			arg.Kept = t.Elem.Const && hasAnyWord(a.Function.Name, "set") && slices.Contains(holder.C.Pointees, t.Elem.String())
		case !v.Is(Object) || !v.ByPointer && (v.Class == holder) || !holder.canPointTo(v):
		case v.ByPointer && v.Writes && a.mayRelease(holder, v.Class):
			return problemf("it does not show whether the %s comes to own %s", holder.Name, arg.CName).
				hintf("%s", a.hint(`takes = [%q] if it does, keeps = [%[1]q] if it only points to it, or else keeps = []`, arg.CName))
		default:
			arg.Kept = true
		}
	}
	return nil
}

// canPointTo reports whether an object has a member in which to store the address of v.
func (c *Class) canPointTo(v *Value) bool {
	names := []string{v.Class.Type.Name}
	if !v.Class.IsHandle() {
		names = append(names, v.Class.C.Ancestors...)
	}
	return slices.ContainsFunc(names, func(name string) bool {
		return slices.Contains(c.C.Pointees, "const "+name) || v.Writes && slices.Contains(c.C.Pointees, name) || slices.ContainsFunc(c.C.Holds, func(held string) bool {
			held = strings.NewReplacer(" *", "*", ", ", "<", "const ", "").Replace(held)
			return strings.Contains(held, "<"+name+"*") || v.ByPointer && v.Writes && strings.Contains(held, "unique_ptr<"+name+"<")
		})
	})
}

func (b *binder) mayRelease(holder, part *Class) bool {
	if len(part.Free)+len(b.releasers[part.Type.Name]) > 0 {
		return true
	}
	return b.cxx() && !holder.C.Trivial && !part.IsHandle() && part.callersDelete()
}

// accessors are the methods by which a container gives an element.
var accessors = []string{"operator[]", "at", "front", "back"}

// ownerOfResult settles who releases what a call returns.
func (a *arguments) ownerOfResult() *problem {
	v, k := a.Result, a.keys
	switch {
	case slices.Contains(k.Owned, "result") || a.FreeResult != "":
		return a.own(v, a.Function)
	case k.Has("owned"):
		return nil
	case v.Is(CString) && !v.Type.Elem.Const && !k.Has("returns"):
		return problemf("it does not show who frees the %s that it returns", v.Type).hintf("%s", a.hint(`free = "…" if the caller must, or owned = [] if not`))
	case v.Is(Object) && v.Borrowed && !v.ByPointer && a.Class != nil && v.Class.Copyable && (a.Class.holdsMany(v.Class) || a.Class.C.HasPointers && slices.Contains(accessors, a.Function.Name)):
		v.Borrowed = false // the element moves when its container grows
	case v.Is(Object) && v.ByPointer && a.owner() == nil && !k.Has("keeps"):
		// An object that comes from nothing but a block of memory was made in it.
		for _, arg := range a.Params {
			arg.Kept = arg.Use == Buffer && arg.Value.Writes
		}
	}
	return a.unclaimed(v, "result")
}

// unclaimed objects to a pointer that seems to be the caller's, since borrowing it would leak.
func (a *arguments) unclaimed(v *Value, name string) *problem {
	if !v.Is(Object) || !v.ByPointer || !v.Writes || a.keys.Has("owned") {
		return nil
	}
	releasers, made := a.releasers[v.Class.Type.Name], creates(a.Function.Name)
	setting := fmt.Sprintf("owned = [%q]", name)
	switch {
	case len(v.Class.Free) > 0 || len(releasers) > 0:
		made = made || a.owner() == nil && !slices.ContainsFunc(a.Args, func(arg *Arg) bool { return arg.Kept })
		if len(v.Class.Free) == 0 && name == "result" {
			setting = fmt.Sprintf("free = %q", releasers[0])
		}
	case !a.cxx() || v.Class.IsHandle() || !v.Class.callersDelete():
		return nil
	}
	if !made {
		return nil
	}
	return problemf("it does not show who releases the %s that it gives", v.Class.Name).hintf("%s", a.hint("%s if the caller must, or owned = [] if not", setting))
}

// callersDelete reports whether a C++ class leaves its objects' lives to its users.
func (c *Class) callersDelete() bool {
	isPublic := func(f *header.Function) bool { return f.Constructor && f.Access == "" }
	return c.C.Destructible && (c.C.VirtualDestructor || c.C.DefaultConstructible || slices.ContainsFunc(c.C.Methods, isPublic))
}

// owner returns the class of the instance that borrowed results depend on, or nil.
func (f *Function) owner() *Class {
	if f.Class != nil {
		return f.Class
	}
	for _, arg := range f.Args {
		if arg.Use == Input && arg.Value.Is(Object, Shared) && !arg.Closes {
			return arg.Value.Class
		}
	}
	return nil
}

// inferInvalidation makes a function such as remove_child end the loans of its object, if
// that lends pointers to its parts, and push_back too, if those lie in a vector.
func inferInvalidation(functions []*Function) {
	lenders, movers := map[*Class]bool{}, map[*Class]bool{}
	for _, f := range functions {
		switch v, class := f.Result, f.owner(); {
		case class == nil:
		case v.Is(Object) && (v.Borrowed && v.ByPointer && v.Writes || v.Class.View && !v.ByPointer):
			lenders[class], movers[class] = true, movers[class] || class.holds("std::vector<"+v.Class.Type.Name+",")
		case v.Is(Array) && v.Form == "array" && f.FreeResult == "" && (v.Type.Is(header.Pointer) || v.Type.Template == "std::span"):
			lenders[class], movers[class] = true, movers[class] || class.holds("std::vector<")
		}
	}
	for _, f := range functions {
		if class := f.owner(); f.infersInvalidation && class != nil && f.Role != Constructor && (f.Class == nil || f.WritesSelf) {
			f.Invalidates = discards(f.Name) && class.isAmong(lenders) || grows(f.Name) && class.isAmong(movers)
		}
	}
}

func (c *Class) isAmong(classes map[*Class]bool) bool {
	return classes[c] || slices.ContainsFunc(c.Bases, func(base *Class) bool { return base.isAmong(classes) })
}

// holds reports whether a member's standard type, at any depth, has this text in its name.
func (c *Class) holds(text string) bool {
	return !c.IsHandle() && slices.ContainsFunc(c.C.Holds, func(held string) bool { return strings.Contains(held, text) })
}

// holdsMany reports whether the class is, or has, a container that may move such elements.
func (c *Class) holdsMany(element *Class) bool {
	return !c.IsHandle() && (c.C.Element != nil && c.C.Element.Referent().Name == element.Type.Name || slices.ContainsFunc(c.C.Holds, func(held string) bool {
		template, arguments, _ := strings.Cut(held, "<")
		return containers[template] != "" && template != "std::array" && slices.Contains(strings.FieldsFunc(arguments, func(r rune) bool { return strings.ContainsRune("<>, ", r) }), element.Type.Name) &&
			!strings.Contains(arguments, "_ptr<"+element.Type.Name)
	}))
}

// own makes Python the owner of a pointer that comes out.
func (b *binder) own(v *Value, f *Function) *problem {
	switch {
	case v.Is(CString) && f.FreeResult != "":
	case !v.Is(Object) || !v.ByPointer:
		return problemf("only a pointer to an object can be owned, and %s is none", v.Type).hintf("%s", keyHint(&f.Decl, `free = "…" for text or an array`))
	case f.FreeResult == "" && len(v.Class.Free) == 0 && (!b.cxx() || v.Class.IsHandle()):
		return problemf("nothing says how to release a %s", v.Class.Name).hintf("%s", keyHint(v.Class.Decl, `free = "…"`))
	}
	v.Borrowed = false
	return nil
}
