package config

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"extbuild/internal/diag"
)

// The compilers of Python that `compiler` may name.
const (
	Mypyc  = "mypyc"
	Cython = "cython"
	Nuitka = "nuitka"
)

// Typed marks a module as one of the binaries of a table that has .py or .pyx sources.
// Such a table becomes a Module for each binary, whose Sources are the C and C++ ones only.
type Typed struct {
	Table  string // the table's name
	Source string // its own; a shared library has none
	// Members are the modules whose code the binary holds. It holds none if Library does.
	Members []Member
	Library string
}

// Member is one module of Python or Cython.
type Member struct{ Name, Source string }

// IsTyped reports whether path is Python or Cython code.
func IsTyped(path string) bool { return IsPython(path) || filepath.Ext(path) == ".pyx" }

// IsPython reports whether Python could import path without compiling it.
func IsPython(path string) bool { return filepath.Ext(path) == ".py" }

func stemOf(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// IsPackage reports whether the module is a package's compiled __init__.
func (m *Module) IsPackage() bool { return m.Typed != nil && stemOf(m.Typed.Source) == "__init__" }

// ImportPath names the module's files from the folder in which Python looks, without their suffix.
func (m *Module) ImportPath() string {
	path := strings.ReplaceAll(m.Name, ".", "/")
	if m.IsPackage() {
		return path + "/__init__"
	}
	return path
}

// withRelatives returns the module of this name first, then the other binaries of its table.
func (p *Project) withRelatives(name string) (found []*Module) {
	table := name
	if i := slices.IndexFunc(p.Modules, func(m *Module) bool { return m.Name == name }); i >= 0 {
		if found = append(found, p.Modules[i]); p.Modules[i].Typed == nil {
			return found
		}
		table = p.Modules[i].Typed.Table
	}
	for _, m := range p.Modules {
		if m.Typed != nil && m.Typed.Table == table && m.Name != name {
			found = append(found, m)
		}
	}
	return found
}

// splitTyped replaces each table of Python or Cython sources by its binaries.
func (p *Project) splitTyped() error {
	for _, m := range slices.Concat(p.Modules, p.Libraries) {
		for i, table := range m.tables() {
			if i == 0 && slices.Contains(p.Modules, m) {
				continue
			}
			if slices.ContainsFunc(table.Sources, IsTyped) || table.Compiler != "" {
				return diag.Usagef(table.Places.Of("sources"), "Python and Cython sources, and `compiler`, belong in a [[module]] table itself").
					Hintf("move them there; optional = true lets a module fail to build")
			}
		}
	}
	var modules []*Module
	owners := map[string]*Module{}
	for _, table := range p.Modules {
		binaries, err := table.binaries(p.Root)
		if err != nil {
			return err
		}
		for _, m := range binaries {
			if first, ok := owners[m.Name]; ok {
				return diag.Usagef(table.Places.Of("sources"), "sources: module %s is already made at %s", m.Name, first.Places.Of("sources")).
					Hintf(`leave one of its files out, as in "!%s.py"`, m.ImportPath())
			}
			owners[m.Name] = table
		}
		modules = append(modules, binaries...)
	}
	p.Modules = modules
	return nil
}

func (m *Module) binaries(root string) (binaries []*Module, err error) {
	sources := slices.DeleteFunc(slices.Clone(m.Sources), func(source string) bool { return !IsTyped(source) })
	if len(sources) == 0 {
		return []*Module{m}, refuseTypedKeys(m)
	}
	table := *m
	table.Sources = slices.DeleteFunc(slices.Clone(m.Sources), IsTyped)
	if err := table.chooseCompiler(sources); err != nil {
		return nil, err
	}
	members, err := table.findMembers(sources)
	if err != nil {
		return nil, err
	}
	binary := func(name string, typed Typed) *Module {
		made := table
		typed.Table, made.Name, made.Typed = m.Name, name, &typed
		binaries = append(binaries, &made)
		return &made
	}
	if table.Compiler == Mypyc && len(members) > 1 {
		library := binary(m.Name+"._compiled__mypyc", Typed{Members: members})
		for _, member := range members {
			binary(member.Name, Typed{Source: member.Source, Library: library.Name})
		}
		return binaries, nil
	}
	for _, member := range members {
		made := binary(member.Name, Typed{Source: member.Source, Members: []Member{member}})
		if table.Compiler == Cython {
			if err := made.readCythonSettings(root); err != nil {
				return nil, err
			}
		}
	}
	return binaries, nil
}

func refuseTypedKeys(m *Module) error {
	for _, key := range []string{"compiler", "compiler-args"} {
		if m.Places.Has(key) {
			return diag.Usagef(m.Places.Of(key), "%s has no effect, because module %q has no .py or .pyx source", key, m.Name).
				Hintf("the C compiler is chosen with CC, and takes cflags")
		}
	}
	return nil
}

// chooseCompiler also refuses what that compiler cannot do.
func (m *Module) chooseCompiler(sources []string) error {
	needsCython := slices.ContainsFunc(sources, func(source string) bool { return !IsPython(source) })
	if needsCython {
		m.Compiler = cmp.Or(m.Compiler, Cython)
	}
	m.Compiler = cmp.Or(m.Compiler, Mypyc)
	all, cython := m.With(m.When), `compiler = "cython" can`
	switch {
	case !slices.Contains([]string{Mypyc, Cython, Nuitka}, m.Compiler):
		return diag.Usagef(m.Places.Of("compiler"), "compiler cannot be %q", m.Compiler).Hintf("use %s, %s or %s", Mypyc, Cython, Nuitka)
	case len(all.Bind) > 0:
		return diag.Usagef(m.Places.Of("bind"), "a module of Python or Cython cannot bind headers too").Hintf("give the headers a [[module]] of their own")
	case m.Compiler == Cython && len(all.Sources) > 0 && len(sources) > 1:
		return diag.Usagef(m.Places.Of("sources"), "sources: %s could belong to any of %d modules", all.Sources[0], len(sources)).
			Hintf("give its module a table of its own, or make it a [[library]]")
	case m.Compiler == Cython:
		return nil
	case needsCython:
		return diag.Usagef(m.Places.Of("compiler"), "compiler: %s cannot compile .pyx files", m.Compiler).Hintf("%s", cython)
	case len(all.Sources) > 0:
		return diag.Usagef(m.Places.Of("sources"), "sources: %s cannot call the code in %s", m.Compiler, all.Sources[0]).Hintf("give it a module of its own; or %s", cython)
	case m.Abi3 != "":
		return diag.Usagef(m.Places.Of("abi3"), "abi3: %s cannot keep to the stable ABI", m.Compiler).Hintf("remove abi3; or %s", cython)
	}
	return nil
}

// findMembers names each source by its path within the table's package, and sets PackageRoot.
func (m *Module) findMembers(sources []string) (members []Member, err error) {
	pos, roots := m.Places.Of("sources"), map[string]bool{}
	for _, source := range sources {
		root, name, found := locate(source, m.Name)
		switch {
		case len(sources) == 1 && !IsPython(source) && stemOf(source) != "__init__" && (!found || !strings.Contains(name, ".")):
			return []Member{{m.Name, source}}, nil // Python never reads a .pyx, so it may lie anywhere
		case !found:
			return nil, diag.Usagef(pos, "%s is neither the module %s nor inside a package of that name", source, m.Name).
				Hintf("a module is named as Python imports its file; several need the name of their package")
		case stemOf(source) == "__main__", stemOf(source) == "__init__" && m.Compiler == Nuitka:
			continue // python -m cannot run a binary, and Nuitka compiles no __init__ alone
		}
		if err := checkModuleName(name, diag.Pos{File: source}, "rename it, or leave it out of the sources"); err != nil {
			return nil, err
		}
		roots[root], m.PackageRoot, members = true, root, append(members, Member{name, source})
	}
	if len(members) == 0 {
		return nil, diag.Usagef(pos, "%s cannot compile %s", m.Compiler, sources[0]).Hintf("move its code to another module, and compile that")
	} else if len(roots) > 1 {
		return nil, diag.Usagef(pos, "sources: the package %s is in several folders: %s", m.Name, strings.Join(slices.Sorted(maps.Keys(roots)), ", ")).Hintf("name the files of one")
	}
	return members, nil
}

// locate finds a dotted name in a source's path. It returns the folder above the top package,
// and the module's full name.
func locate(source, table string) (root, name string, found bool) {
	parts := strings.Split(strings.TrimSuffix(strings.TrimSuffix(source, filepath.Ext(source)), "/__init__"), "/")
	wanted := strings.Split(table, ".")
	// The last match wins: in fast/fast/a.py, the outer folder is the project's.
	for i := len(parts) - len(wanted); i >= 0; i-- {
		if !slices.Equal(parts[i:i+len(wanted)], wanted) {
			continue
		}
		// But fast/fast.py is a module in the package fast.
		if len(wanted) == 1 && i == len(parts)-1 && i > 0 && parts[i-1] == table && stemOf(source) != "__init__" {
			i--
		}
		return filepath.Clean(strings.Join(append(parts[:i:i], "."), "/")), strings.Join(parts[i:], "."), true
	}
	return "", "", false
}
