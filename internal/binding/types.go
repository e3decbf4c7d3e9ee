package binding

import (
	"cmp"
	"slices"
	"strings"

	"extbuild/internal/header"
)

// standardExceptions gives the built-in exception for each standard one.
var standardExceptions = map[string]string{
	"std::invalid_argument": "ValueError", "std::domain_error": "ValueError", "std::length_error": "ValueError", "std::range_error": "ValueError",
	"std::out_of_range": "IndexError", "std::overflow_error": "OverflowError", "std::bad_alloc": "MemoryError", "std::system_error": "OSError",
	"std::exception": "RuntimeError",
}

// declareTypes makes the classes and enums, so that signatures can refer to any of them.
func (b *binder) declareTypes() {
	b.implyTypes()
	for _, c := range b.Unit.Classes {
		if c.Type != nil {
			b.declared[c.Type.Name] = true
		}
		b.decide(b.typeSubject(&c.Decl, c.Type, "class"), func(k keys, scope *Scope) *problem { return b.declareClass(c, k, scope) })
	}
	for _, alias := range b.Unit.Aliases {
		b.declareHandle(alias)
	}
	for _, e := range b.Unit.Enums {
		b.decide(b.typeSubject(&e.Decl, e.Type, "enum"), func(k keys, scope *Scope) *problem { return b.declareEnum(e, k, scope) })
	}
}

// typedefs are the aliases of a type, and those of a pointer to it.
type typedefs struct{ direct, pointers []*header.Variable }

func (b *binder) findTypedefs() {
	b.typedefs = map[string]typedefs{}
	for _, alias := range b.Unit.Aliases {
		if t := alias.Type; t.Is(header.Pointer) && t.Elem.Name != "" {
			found := b.typedefs[t.Elem.Name]
			b.typedefs[t.Elem.Name] = typedefs{found.direct, append(found.pointers, alias)}
		} else if t != nil && t.Name != "" {
			found := b.typedefs[t.Name]
			b.typedefs[t.Name] = typedefs{append(found.direct, alias), found.pointers}
		}
	}
}

func (b *binder) typedefsOf(t *header.Type) (direct, pointers []*header.Variable) {
	if t == nil {
		return nil, nil
	}
	return slices.Clip(b.typedefs[t.Name].direct), b.typedefs[t.Name].pointers
}

// typeSubject lets the keys of a type stand under any of its typedefs.
func (b *binder) typeSubject(d *header.Decl, t *header.Type, kind string) subject {
	direct, pointers := b.typedefsOf(t)
	merged := *d
	var names []string
	for _, alias := range slices.Concat(direct, pointers) {
		names = append(names, alias.Qualified())
		merged.Doc = cmp.Or(merged.Doc, alias.Doc)
		if alias.Pos != d.Pos {
			merged.Keys = slices.Concat(merged.Keys, alias.Keys)
		}
	}
	return b.subjectOf(&merged, kind, names...)
}

// typeName prefers the name that C programmers write: point_t for struct point_s.
func (b *binder) typeName(d *header.Decl, t *header.Type, k keys, isHandle bool) string {
	direct, pointers := b.typedefsOf(t)
	if isHandle {
		direct = append(direct, pointers...)
	}
	if i := slices.IndexFunc(direct, func(alias *header.Variable) bool { return slices.Equal(alias.Scope, d.Scope) }); i >= 0 && (!b.cxx() || isHandle || direct[i].Pos == d.Pos) {
		return cmp.Or(k.Name, pythonName(direct[i].Name))
	}
	if b.functionNames[d.Qualified()] {
		return cmp.Or(k.Name, d.Name+"_") // as in struct stat and stat()
	}
	return cmp.Or(k.Name, pythonName(d.Name))
}

// implyTypes lets in the types that the functions in `only` use, and the classes of its members.
func (b *binder) implyTypes() {
	if len(b.config.Only) == 0 {
		return
	}
	used := map[string]bool{}
	var use func(t *header.Type)
	use = func(t *header.Type) {
		if t != nil {
			used[t.Name] = true
			use(t.Elem)
			for _, arg := range t.Args {
				use(arg)
			}
		}
	}
	functions := slices.Clone(b.Unit.Functions)
	for _, c := range b.Unit.Classes {
		functions = append(functions, c.Methods...)
	}
	for _, f := range functions {
		if b.listed(b.config.Only, b.functionSubject(f, "")) {
			use(f.Result)
			for _, p := range f.Params {
				use(p.Type)
			}
			b.holders[strings.Join(f.Scope, "::")] = true
		}
	}
	for _, c := range b.Unit.Classes {
		b.implied[c.Qualified()] = c.Type != nil && used[c.Type.Name] && !b.holders[c.Qualified()]
	}
	for _, e := range b.Unit.Enums {
		b.implied[e.Qualified()] = e.Type != nil && used[e.Type.Name]
	}
}

func (b *binder) declareClass(c *header.Class, k keys, scope *Scope) *problem {
	if b.classes[c.Type.Name] != nil {
		b.Unit.Aliases = append(slices.Clip(b.Unit.Aliases), &header.Variable{Decl: c.Decl, Type: c.Type})
		return unremarkable
	}
	class := &Class{Decl: &c.Decl, C: c, Type: c.Type.Unqualified(), Free: k.Free}
	if len(k.Free) > 0 {
		class.C = nil
	}
	if trouble := b.addClass(class, b.typeName(&c.Decl, c.Type, k, class.IsHandle()), scope); trouble != nil || class.IsHandle() {
		return trouble
	}
	b.scopes[c.Qualified()] = class.Scope
	class.Copyable = c.Copyable && c.Destructible && !c.Abstract && (k.Copyable || !k.Has("copyable")) && b.rejected[FeatureKey(class, Copying)] == ""
	// A C struct with pointers that the library hands out has parts that only the library can make.
	if !b.cxx() && c.HasPointers && b.handedOut[c.Type.Name] {
		class.Copyable, class.opaque = false, true
	}
	class.Unlocked = k.ReleaseGIL
	class.View = c.Trivial && c.HasPointers && !class.opaque
	for _, ancestor := range slices.Backward(c.Ancestors) {
		if builtin := standardExceptions[ancestor]; builtin != "" {
			class.Raises = builtin
		}
	}
	b.inherit(class, c.Bases)
	return nil
}

// surveyFunctions notes what the declaring of types must know about the functions.
func (b *binder) surveyFunctions() {
	b.handedOut, b.functionNames = map[string]bool{}, map[string]bool{}
	note := func(t *header.Type) {
		if t.PointsTo(header.Record) {
			b.handedOut[t.Elem.Name] = true
		}
	}
	for _, f := range b.Unit.Functions {
		b.functionNames[f.Qualified()] = true
		note(f.Result)
		for _, p := range f.Params {
			if p.Type.Is(header.Pointer) {
				note(p.Type.Elem)
			}
		}
	}
}

func (b *binder) addClass(class *Class, name string, scope *Scope) *problem {
	if trouble := scope.claim(name, class.Decl); trouble != nil {
		return trouble
	}
	class.Scope = b.newScope(scope, name)
	class.Class = class
	b.Classes, b.classes[class.Type.Name] = append(b.Classes, class), class
	return nil
}

// inherit looks through bases that are not bound to those that are.
func (b *binder) inherit(class *Class, bases []string) {
	for _, name := range bases {
		base := b.classes[name]
		if base == nil {
			if i := slices.IndexFunc(b.Unit.Classes, func(c *header.Class) bool { return c.Type != nil && c.Type.Name == name }); i >= 0 {
				b.inherit(class, b.Unit.Classes[i].Bases)
			}
		} else if !base.IsHandle() && (base.Raises == "") == (class.Raises == "") && !class.Derives(base) {
			// Python wants no base that another one has already.
			class.Bases = append(slices.DeleteFunc(class.Bases, base.Derives), base)
		}
	}
	for _, other := range b.Classes {
		if other != class && class.Derives(other) && !slices.Contains(other.Heirs, class) && b.rejected[FeatureKey(class, Locating)] == "" {
			other.Heirs = slices.Insert(other.Heirs, 0, class)
		}
	}
}

// Derives reports whether c is base, or derives from it.
func (c *Class) Derives(base *Class) bool {
	return c == base || slices.ContainsFunc(c.Bases, func(direct *Class) bool { return direct.Derives(base) })
}

func (b *binder) declareEnum(e *header.Enum, k keys, scope *Scope) *problem {
	if len(e.Members) == 0 {
		return unremarkable
	}
	enum := &Enum{Enum: e, PyName: b.typeName(&e.Decl, e.Type, k, false), In: scope}
	if trouble := scope.claim(enum.PyName, &e.Decl); trouble != nil {
		return trouble
	}
	enum.Path = scope.Qualify(enum.PyName)
	for _, member := range e.Members {
		name := pythonName(member.Name)
		// The enum module keeps these for itself, or takes them for private.
		if strings.HasPrefix(name, "__") || len(name) > 2 && name[0] == '_' && strings.HasSuffix(name, "_") {
			name = "X" + name
		}
		isTaken := func(other header.Enumerator) bool { return other.Name == name && other != member }
		for name == "mro" || slices.ContainsFunc(e.Members, isTaken) {
			name += "_"
		}
		enum.Members = append(enum.Members, header.Enumerator{Name: name, Value: member.Value})
		if !e.Scoped && scope.claim(name, &e.Decl) == nil {
			scope.Aliases = append(scope.Aliases, Alias{Name: name, Enum: enum, Member: name})
		}
	}
	b.Enums, b.enums[e.Type.Name] = append(b.Enums, enum), enum
	return nil
}

// aliases gives classes and enums their other names, where those are free.
func (b *binder) aliases() {
	for _, alias := range b.Unit.Aliases {
		if alias.Type == nil {
			continue
		}
		named := Alias{Name: pythonName(alias.Name), Class: b.classes[alias.Type.Name], Enum: b.enums[alias.Type.Name]}
		s := b.subjectOf(&alias.Decl, "alias")
		if named.Class == nil && named.Enum == nil || !b.chosen(s, b.keysOf(s)) {
			continue
		}
		if scope := b.scopeOf(s.Decl); scope != nil && scope.claim(named.Name, s.Decl) == nil {
			scope.Aliases = append(scope.Aliases, named)
		}
	}
}
