package binding

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/internal/header"
)

func (b *binder) chooseNamespace() {
	var namespaces []string
	note := func(d *header.Decl) {
		for depth := range d.Depth {
			if name := strings.Join(d.Scope[:depth+1], "::"); !slices.Contains(namespaces, name) {
				namespaces = append(namespaces, name)
			}
		}
	}
	b.Unit.EachDecl(note)
	if b.namespace = b.config.Namespace; b.namespace != "" && !slices.Contains(namespaces, b.namespace) {
		b.fail(diag.Usagef(b.config.Places.Of("namespace"), "namespace: the bound files declare nothing in %s", b.namespace).
			Hintf("they have: %s", cmp.Or(strings.Join(namespaces, ", "), "no namespace")))
	}
	for _, name := range slices.Backward(strings.Split(b.Name, ".")) {
		if name = strings.TrimLeft(name, "_"); b.namespace == "" && slices.Contains(namespaces, name) {
			b.namespace = name
		}
	}
	b.scopes[b.namespace] = b.Top
}

// scopeOf returns where a declaration goes, or nil if its class is not bound.
func (b *binder) scopeOf(d *header.Decl) *Scope {
	name := strings.Join(d.Scope, "::")
	if scope := b.scopes[name]; scope != nil || len(d.Scope) > d.Depth {
		return scope
	}
	last := len(d.Scope) - 1
	namespace := &header.Decl{Name: d.Scope[last], Scope: d.Scope[:last], Depth: last, Pos: d.Pos}
	parent := b.scopeOf(namespace)
	pyName := pythonName(namespace.Name)
	for parent.taken[pyName] != nil {
		pyName += "_"
	}
	parent.taken[pyName] = namespace
	b.scopes[name] = b.newScope(parent, pyName)
	return b.scopes[name]
}

func (b *binder) newScope(parent *Scope, name string) *Scope {
	scope := &Scope{Name: name, Path: parent.Qualify(name), Parent: parent, taken: map[string]*header.Decl{}}
	b.Scopes = append(b.Scopes, scope)
	return scope
}

// Qualify returns the dotted path of a name in this scope.
func (s *Scope) Qualify(name string) string { return strings.TrimPrefix(s.Path+"."+name, ".") }

// Has reports whether the scope has a member of this name.
func (s *Scope) Has(name string) bool { return s.taken[name] != nil }

// Find returns the callable of this name, or nil.
func (s *Scope) Find(name string) *Callable {
	if s.taken[name] != nil {
		for _, c := range slices.Backward(s.Callables) {
			if c.Name == name {
				return c
			}
		}
	}
	return nil
}

// Inherited returns the callable that the class has under this name, or that a base has.
func (c *Class) Inherited(name string) *Callable {
	found := c.Find(name)
	for _, base := range c.Bases {
		if found == nil {
			found = base.Inherited(name)
		}
	}
	return found
}

// pythonName returns a name as Python code can write it. Python reads names in the form NFKC.
func pythonName(name string) string {
	if name = norm.NFKC.String(name); config.IsKeyword(name) {
		return name + "_"
	}
	return name
}

// claim reserves a name in a scope.
func (s *Scope) claim(name string, d *header.Decl) *problem {
	rename := `name = "…"`
	if other := s.taken[name]; other != nil {
		return problemf("%s at %s has the name %s already", other.Qualified(), other.Pos, name).hintf("%s", keyHint(d, rename))
	} else if !config.IsIdentifier(name) || strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__") && name != "__version__" {
		return problemf("Python cannot use the name %s", name).hintf("%s", keyHint(d, rename))
	}
	s.taken[name] = d
	return nil
}

// Names returns the dotted paths of all that the module must have once it is imported.
func (m *Module) Names() (names []string) {
	for _, s := range m.Scopes {
		if s.Path != "" {
			names = append(names, s.Path)
		}
		for _, c := range s.Callables {
			names = append(names, s.Qualify(c.Name))
		}
		for _, a := range s.Constants {
			names = append(names, s.Qualify(a.PyName))
		}
	}
	for _, e := range m.Enums {
		names = append(names, e.Path)
	}
	return names
}

// AllCallables returns the scope's callables, after its constructor if it has one.
func (s *Scope) AllCallables() []*Callable {
	if s.Class != nil && s.Class.Constructor != nil {
		return append([]*Callable{s.Class.Constructor}, s.Callables...)
	}
	return s.Callables
}

func (b *binder) dropEmptySubmodules() {
	for i, s := range slices.Backward(b.Scopes) {
		used := s.Class != nil || s.Parent == nil || len(s.Callables)+len(s.Variables)+len(s.Constants)+len(s.Aliases) > 0 ||
			slices.ContainsFunc(b.Scopes[i:], func(inner *Scope) bool { return inner.Parent == s }) || slices.ContainsFunc(b.Enums, func(e *Enum) bool { return e.In == s })
		if !used {
			b.Scopes = slices.Delete(b.Scopes, i, i+1)
		}
	}
}
