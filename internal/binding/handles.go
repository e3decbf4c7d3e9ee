package binding

import (
	"slices"
	"strings"

	"extbuild/internal/header"
)

// declareHandle takes a typedef that has a `free` key, unless it names a class that is bound.
func (b *binder) declareHandle(alias *header.Variable) {
	target := alias.Type
	if target.Is(header.Pointer) {
		target = target.Elem
	}
	if !target.Is(header.Record, header.Void) || b.classes[target.Name] != nil || b.declared[target.Name] {
		return
	}
	if target.Is(header.Record) {
		if s := b.typeSubject(&alias.Decl, target, "handle"); target.Incomplete && len(b.config.Only) == 0 || len(b.keysOf(s).Free) > 0 {
			b.handle(target, s)
		}
	} else if s := b.subjectOf(&alias.Decl, "handle"); len(b.keysOf(s).Free) > 0 {
		// A typedef of void is told from other void by its name alone.
		b.handle(&header.Type{Kind: header.Void, Name: voidHandle + alias.Qualified()}, s)
	}
}

const voidHandle = "void as "

func (b *binder) handle(t *header.Type, s subject) *Class {
	k := b.keysOf(s)
	class := &Class{Decl: s.Decl, Type: t.Unqualified(), Free: k.Free}
	scope := b.scopeOf(s.Decl)
	if b.declared[t.Name] = true; k.Skip || b.listed(b.config.Skip, s) || scope == nil {
		return nil
	}
	trouble := b.addClass(class, b.typeName(s.Decl, t, k, true), scope)
	if b.outcomes = append(b.outcomes, outcome{s, trouble}); trouble != nil {
		return nil
	}
	if t.Is(header.Void) {
		class.Type = &header.Type{Kind: header.Void, Name: "void"}
	}
	return class
}

// pointee returns the class that a pointer points to. An incomplete type becomes a handle.
func (b *binder) pointee(t *header.Type) *Class {
	if t.PointsTo(header.Void) {
		for _, alias := range slices.Concat(t.Aliases, t.Elem.Aliases) {
			if class := b.classes[voidHandle+alias]; class != nil {
				return class
			}
		}
	}
	if !t.Is(header.Pointer, header.Reference) || !t.Elem.Is(header.Record) {
		return nil
	}
	to := t.Elem
	if class := b.classes[to.Name]; class != nil || !to.Incomplete || b.declared[to.Name] || strings.HasPrefix(to.Name, "std::") || strings.Contains(to.Name, "_IO_FILE") || isPython(t) {
		return class
	}
	path := strings.Split(to.Name[strings.LastIndex(to.Name, " ")+1:], "::")
	d := &header.Decl{Name: path[len(path)-1], Pos: b.reading}
	if outer := path[:len(path)-1]; b.scopes[strings.Join(outer, "::")] != nil {
		d.Scope, d.Depth = outer, len(outer)
	}
	return b.handle(to, b.typeSubject(d, to, "handle"))
}
