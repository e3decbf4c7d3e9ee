package config

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"extbuild/detect"
	"extbuild/internal/diag"
)

// resolve checks what the types alone do not, and expands globs.
func (p *Project) resolve() error {
	if len(p.Modules) == 0 {
		return diag.Usagef(p.Places.Table, "the config has no module").Hintf("add a [[module]] table with a name and its sources")
	}
	for _, choice := range p.Matrix.Pythons {
		if _, err := detect.ParseVersions(choice); err != nil && !strings.Contains(choice, "/") {
			return diag.Usagef(p.Matrix.Places.Of("pythons"), "pythons: %v", err).Hintf(`write "3.12", "3.14t", ">=3.11" or a path with a /`)
		}
	}
	if err := p.Package.validate(); err != nil {
		return err
	}
	files := &tree{root: p.Root}
	for _, g := range p.Generators {
		if err := g.resolve(files); err != nil {
			return err
		}
	}
	if err := cmp.Or(checkNames("library", p.Libraries), checkNames("module", p.Modules)); err != nil {
		return err
	}
	for _, library := range p.Libraries {
		if err := p.resolveLibrary(library, files); err != nil {
			return err
		}
	}
	for _, m := range p.Modules {
		if err := p.resolveModule(m, files); err != nil {
			return err
		}
	}
	p.Globs = files.globs
	return p.splitTyped()
}

func checkNames(kind string, tables []*Module) error {
	seen := map[string]*Module{}
	for _, m := range tables {
		if !m.Places.Has("name") {
			return diag.Usagef(m.Places.Table, "this %s has no name", kind).Hintf(`add name = "…"`)
		}
		m.Name = asImported(m.Name)
		if first, ok := seen[m.Name]; ok {
			return diag.Usagef(m.Places.Of("name"), "name: %s %q is already defined at %s", kind, m.Name, first.Places.Of("name")).
				Hintf("give each %s its own name", kind)
		}
		seen[m.Name] = m
	}
	return nil
}

func (p *Project) resolveModule(m *Module, files *tree) error {
	if err := cmp.Or(checkModuleName(m.Name, m.Places.Of("name"), "choose another name"), p.resolveTables(m, files)); err != nil {
		return err
	}
	if _, err := StableMinor(m.Abi3, m.Places.Of("abi3")); err != nil {
		return err
	}
	m.PackageRoot = p.Package.RootOf(m.Name)
	all := m.With(m.When)
	if len(all.Sources)+len(all.Bind)+len(all.Objects) == 0 {
		return diag.Usagef(m.Places.Table, "module %q has nothing to build", m.Name).Hintf("give it sources, or a header in bind")
	}
	for _, key := range []string{"only", "skip", "namespace", "symbol"} {
		if m.Places.Has(key) && len(all.Bind) == 0 {
			return diag.Usagef(m.Places.Of(key), "%s has no effect, because module %q binds nothing", key, m.Name).
				Hintf(`name the header to expose, as in bind = ["api.h"]`)
		}
	}
	return nil
}

// moduleKeys are those that mean nothing for a static library.
var moduleKeys = strings.Fields("bind only skip namespace language free-threaded symbol abi3 optional compiler compiler-args")

func (p *Project) resolveLibrary(library *Module, files *tree) error {
	if !IsIdentifier("_" + strings.NewReplacer("-", "", ".", "", "+", "").Replace(library.Name)) {
		return diag.Usagef(library.Places.Of("name"), "name: a library cannot be named %q", library.Name).Hintf("use letters, digits, _ and -")
	}
	for _, table := range library.tables() {
		if err := refuse(table.Places, "a library", moduleKeys...); err != nil {
			return err
		}
	}
	if err := p.resolveTables(library, files); err != nil {
		return err
	}
	if len(library.With(library.When).Sources) == 0 {
		return diag.Usagef(library.Places.Table, "library %q has no sources", library.Name).Hintf("a library that is already built goes in a module's libraries or objects")
	}
	return nil
}

func refuse(places Places, where string, keys ...string) error {
	if i := slices.IndexFunc(keys, places.Has); i >= 0 {
		return diag.Usagef(places.Of(keys[i]), "%s has no meaning in %s", keys[i], where).Hintf("move it to a [[module]] table")
	}
	return nil
}

// tables returns the module's own table, then those of its conditions.
func (m *Module) tables() []*Module {
	tables := []*Module{m}
	for _, w := range m.When {
		tables = append(tables, &w.Module)
	}
	return tables
}

func (p *Project) resolveTables(m *Module, files *tree) error {
	for _, w := range m.When {
		if err := cmp.Or(refuse(w.Places, "a `when` table", "name", "when", "abi3"), w.validate()); err != nil {
			return err
		}
		_, w.exclusions = splitExclusions(w.Sources)
	}
	var sources []string
	for _, table := range m.tables() {
		if err := cmp.Or(p.checkUses(m, table), table.resolveKeys(files)); err != nil {
			return err
		}
		sources = append(sources, table.Sources...)
	}
	for _, table := range m.tables() {
		for _, f := range table.Files {
			if err := f.resolve(files, slices.Concat(sources, m.Bind)); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkUses admits only libraries that come earlier, which rules out cycles.
func (p *Project) checkUses(m, table *Module) error {
	var earlier []string
	for _, library := range p.Libraries {
		if library == m {
			break
		}
		earlier = append(earlier, library.Name)
	}
	for _, name := range table.Uses {
		if !slices.Contains(earlier, name) {
			err := diag.Usagef(table.Places.Of("uses"), "uses: there is no library named %q", name)
			if near := diag.Nearest(name, earlier); near != "" {
				return err.Hintf("did you mean %q?", near)
			}
			return err.Hintf("define it in a [[library]] table, before any library that uses it; an installed library goes in libraries")
		}
	}
	return nil
}

func (m *Module) resolveKeys(files *tree) (err error) {
	if err := oneOf(m.Places, "language", m.Language, "c", "c++"); err != nil {
		return err
	}
	if m.Sources, err = files.expand(m.Sources, m.Places, "sources"); err != nil {
		return err
	}
	if m.Objects, err = files.expand(m.Objects, m.Places, "objects"); err != nil {
		return err
	}
	if m.Bind, err = files.expand(m.Bind, m.Places, "bind"); err != nil {
		return err
	}
	for _, source := range m.Sources {
		if !IsSource(source) {
			return diag.Usagef(m.Places.Of("sources"), "sources: %s is not a source file", source).
				Hintf("sources end in %s, .py, .pyx; headers go in bind", strings.Join(slices.Sorted(maps.Keys(sourceLanguages)), ", "))
		}
	}
	if err := checkWords(m.Places, map[string][]string{
		"include-dirs": m.IncludeDirs, "defines": m.Defines, "libraries": m.Libraries, "library-dirs": m.LibraryDirs,
		"pkg-config": m.PkgConfig, "python-includes": m.PythonIncludes, "cflags": m.CFlags, "cxxflags": m.CXXFlags, "ldflags": m.LDFlags,
	}); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(m.Symbols)) {
		if err := m.Symbols[name].validate(); err != nil {
			return err
		}
	}
	return nil
}

func (f *Files) resolve(files *tree, sources []string) (err error) {
	if f.Sources, err = files.expand(f.Sources, f.Places, "sources"); err != nil {
		return err
	}
	if !slices.ContainsFunc(f.Sources, func(file string) bool { return slices.Contains(sources, file) }) {
		return diag.Usagef(f.Places.Of("sources"), "sources: this `files` table names none of the module's sources").
			Hintf("it gives flags to files that the module's own `sources` lists")
	}
	return checkWords(f.Places, map[string][]string{"include-dirs": f.IncludeDirs, "defines": f.Defines, "cflags": f.CFlags, "cxxflags": f.CXXFlags})
}

// resolve adds the outputs to files, so that later tables can name them before they exist.
func (g *Generator) resolve(files *tree) (err error) {
	if len(g.Command) == 0 || len(g.Outputs) == 0 {
		return diag.Usagef(g.Places.Table, "a [[generate]] table needs a command and its outputs").
			Hintf(`write, say, command = ["{python}", "tables.py"] and outputs = ["tables.c"]`)
	}
	if g.Inputs, err = files.expand(g.Inputs, g.Places, "inputs"); err != nil {
		return err
	}
	if i := slices.IndexFunc(g.Env, func(name string) bool { return !IsIdentifier(name) }); i >= 0 {
		return diag.Usagef(g.Places.Of("env"), "env: %q is not the name of a variable", g.Env[i]).Hintf("list the names of those that the command reads")
	}
	for i, output := range g.Outputs {
		g.Outputs[i] = filepath.Clean(output)
		if !filepath.IsLocal(output) || strings.Contains(output, "*") || g.Outputs[i] == "." || slices.Contains(files.generated, g.Outputs[i]) {
			return diag.Usagef(g.Places.Of("outputs"), "outputs: %q cannot be an output", output).
				Hintf("name each file exactly, inside the project, and in one table only")
		}
	}
	// A script that the command names is an input, listed or not.
	for _, word := range g.Command {
		if word = filepath.Clean(word); filepath.IsLocal(word) && files.has(word) {
			g.Inputs = append(g.Inputs, word)
		}
	}
	g.Inputs = without(distinct(g.Inputs), g.Outputs)
	files.generated = append(files.generated, g.Outputs...)
	return nil
}
