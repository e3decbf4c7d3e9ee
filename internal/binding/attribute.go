package binding

import (
	"cmp"
	"slices"
	"strings"

	"extbuild/internal/header"
)

func (b *binder) variable(v *header.Variable) {
	kind := "variable"
	if isConstant(v) {
		kind = "constant"
	}
	b.decide(b.subjectOf(&v.Decl, kind), func(k keys, scope *Scope) *problem {
		// A macro often repeats an enumerator, so that #ifdef can test for it.
		if v.Macro && (scope.Has(v.Name) || strings.HasPrefix(v.Name, "_") || v.Type.Is(header.Other) || v.Type.Is(header.Pointer) && !isText(v.Type)) {
			return unremarkable
		}
		return b.static(scope, v, k)
	})
}

func isConstant(v *header.Variable) bool {
	t := v.Type
	for t.Is(header.Array) {
		t = t.Elem
	}
	return v.Macro || t != nil && t.Const
}

// static binds a global, a macro or a static member.
func (b *binder) static(scope *Scope, v *header.Variable, k keys) *problem {
	attribute, trouble := b.attribute(v, k)
	if trouble != nil {
		return trouble
	} else if v.Static && !isConstant(v) && scope.Class == nil {
		return problemf("it is static, so each source file has a copy of its own")
	}
	if trouble := scope.claim(attribute.PyName, &v.Decl); trouble != nil {
		return trouble
	}
	if v.Macro && attribute.Get.Is(Object) && !attribute.Get.ByPointer {
		attribute.Get.Borrowed = false
	}
	if isConstant(v) {
		scope.Constants = append(scope.Constants, attribute)
	} else {
		scope.Variables = append(scope.Variables, attribute)
	}
	return nil
}

func (b *binder) field(class *Class, v *header.Variable, k keys) *problem {
	if v.Static {
		if class.Raises != "" && !isConstant(v) {
			return problemf("an exception class has no variables in Python")
		}
		return b.static(class.Scope, v, k)
	}
	attribute, trouble := b.attribute(v, k)
	switch {
	case trouble != nil:
		return trouble
	case v.InUnion && !attribute.Get.Is(Bool, Int, Float, Char, EnumValue, Array, Chars) && (!attribute.Get.Is(Object) || attribute.Get.ByPointer || !attribute.Get.Class.Plain):
		return problemf("in a union, another member may have overwritten it")
	case class.Raises != "" && attribute.Get.Any(func(v *Value) bool { return v.Is(Array) || v.Borrowed && (v.ByPointer || !v.Class.Copyable) }):
		return problemf("it would outlive its exception")
	case class.Raises != "":
		attribute.Get.Borrowed, attribute.Set = false, nil
	case attribute.Get.Is(CString) && !v.Type.Elem.Const && !k.Has("returns") && !class.opaque:
		return problemf("a NUL may not end it").hintf("%s", keyHint(&v.Decl, `returns = "str" if one does`))
	case attribute.Get.Is(Int) && class.countsMemory(v):
		attribute.Set = nil
	case class.opaque && v.Type.Is(header.Pointer):
		attribute.Set = nil
	}
	if trouble := class.claim(attribute.PyName, &v.Decl); trouble != nil {
		return trouble
	}
	class.Fields = append(class.Fields, attribute)
	return nil
}

// countsMemory reports whether a field may be the length of what another points to.
func (c *Class) countsMemory(v *header.Variable) bool {
	name := squeezed(v.Name)
	isLength := isSize(v.Type) || strings.HasPrefix(name, "avail") || slices.ContainsFunc(slices.Concat(lengthWords, layoutWords), func(word string) bool {
		return name == word || len(word) > 2 && (strings.HasSuffix(name, word) || strings.HasPrefix(name, word))
	})
	return c.opaque && c.C.HasPointers || isLength && slices.ContainsFunc(c.C.Fields, func(other *header.Variable) bool {
		t := other.Type
		return !other.Static && t.Is(header.Pointer) && !t.PointsTo(header.Func) && !t.Elem.Incomplete && (!isText(t) || !t.Elem.Const || strings.HasPrefix(name, squeezed(other.Name)))
	})
}

func (b *binder) attribute(v *header.Variable, k keys) (*Attribute, *problem) {
	a := &Attribute{Variable: v, PyName: cmp.Or(k.Name, pythonName(v.Name))}
	t, form := v.Type, k.Returns
	if form == "" && v.Binary && isConstant(v) {
		form = "bytes"
	}
	var trouble *problem
	if t.Is(header.Array) {
		a.Get, a.Set, trouble = b.array(t, form)
	} else {
		if a.Get, trouble = b.value(t.Referent(), passage{stays: true, form: form}); trouble != nil {
			return nil, trouble
		}
		if a.Get.Is(Object) && !a.Get.ByPointer {
			a.Get.Borrowed, a.Get.Writes = true, !t.Referent().Const
		}
		a.Set = b.assignable(t)
	}
	if isConstant(v) {
		a.Set = nil
	}
	return a, trouble
}

// assignable returns how to load a new value for a field, or nil if that is not safe.
func (b *binder) assignable(t *header.Type) *Value {
	v, trouble := b.value(t, passage{in: true, nested: true})
	switch {
	case trouble != nil, len(v.Items) > 0 && v.PointsIntoPython(), v.Is(Object) && !v.ByPointer && !v.Class.C.Assignable:
		return nil
	case t.Is(header.Pointer) || v.Is(Shared):
		v.Nullable = true
	}
	return v
}

// array resolves an array that is a field or a variable. Numbers are seen in place.
func (b *binder) array(t *header.Type, form string) (get, set *Value, trouble *problem) {
	element := t
	for dimensions := 0; element.Is(header.Array); dimensions++ {
		if element.Len <= 0 && (element.Elem.Name != "char" || !element.Elem.Const) || dimensions == maxDimensions {
			return nil, nil, problemf("%s does not show its length", t)
		}
		element = element.Elem
	}
	if t.Elem.Name == "char" && form != "array" {
		text := &Value{Kind: Chars, Type: t, Form: cmp.Or(form, "str")}
		return text, text, nil
	}
	set = b.fixedList(t, func(t *header.Type) *Value {
		if item := b.assignable(t); item != nil && !item.PointsIntoPython() && (!item.Is(Object) || item.Class.C.Trivial) && !item.Is(String, List, Set, Map) {
			return item
		}
		return nil
	})
	if isElement(element) {
		return arrayOf(t, element, "array"), set, nil
	}
	get = b.fixedList(t, func(t *header.Type) (item *Value) {
		if item, trouble = b.value(t, passage{stays: true, nested: true, form: form}); item.Is(Object) && !item.ByPointer {
			item.Borrowed, item.Writes = true, !t.Const
		}
		return item
	})
	return get, set, trouble
}

func (b *binder) fixedList(t *header.Type, element func(*header.Type) *Value) *Value {
	if !t.Is(header.Array) {
		return element(t)
	}
	if item := b.fixedList(t.Elem, element); item != nil {
		return &Value{Kind: FixedList, Type: t, Items: []*Value{item}}
	}
	return nil
}
