// Package makefile renders a project's plan for GNU make. The commands are the plan's own,
// made with variables in place of the compilers, the environment and the interpreter.
package makefile

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"extbuild/detect"
	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/internal/plan"
	"extbuild/templates"
	"extbuild/toolchain"
)

// Dir holds the files that a Makefile needs, and is committed with it.
const Dir = config.MakeDir

// Helper is the file by which Dir is known to be extbuild's.
const Helper = Dir + "/helper.py"

// Glue is what was generated for a module that binds.
type Glue struct {
	Language toolchain.Language
	Text     []byte
	Stub     []byte
	Runtime  []string // the runtime's sources that it is linked with
	Headers  []string // the files that make it stale when they change
}

// Render returns the Makefile, and the files of Dir by their paths.
func Render(project *config.Project, modules []*config.Module, glue map[string]*Glue) (string, map[string][]byte, error) {
	conditions, err := conditionsOf(slices.Concat(modules, project.Libraries))
	if err != nil {
		return "", nil, err
	}
	byCombination := make([][]passage, 1<<len(conditions))
	for holding := range byCombination {
		r := &renderer{project: project, glue: glue, conditions: conditions, holding: combination(holding), libraries: map[string]*plan.Module{}}
		if r.render(modules); r.err != nil {
			return "", nil, r.err
		}
		byCombination[holding] = r.passages
	}
	files, err := supportFiles(project, glue)
	return strings.Replace(templates.Makefile, "@RULES@", merge(conditions, byCombination), 1), files, err
}

func gluePath(module string, language toolchain.Language) string {
	return filepath.Join(Dir, module+"."+filepath.Base(new(plan.Module).GlueSource(language)))
}

func supportFiles(project *config.Project, glue map[string]*Glue) (map[string][]byte, error) {
	files := map[string][]byte{Helper: []byte(templates.MakeHelper)}
	entries, _ := templates.Runtime.ReadDir("runtime")
	for _, entry := range entries {
		if path := filepath.Join("runtime", entry.Name()); len(glue) > 0 || entry.Name() == filepath.Base(plan.VersionScript) {
			files[filepath.Join(Dir, path)], _ = templates.Runtime.ReadFile(path)
		}
	}
	if slices.ContainsFunc(project.Modules, func(m *config.Module) bool { return m.Abi3 != "" }) {
		files[inDir(plan.StableHeader)] = plan.StableHeaderText
	}
	addTypedSupport(project.Modules, files)
	for name, g := range glue {
		files[gluePath(name, g.Language)], files[filepath.Join(Dir, name+".pyi")] = g.Text, g.Stub
	}
	var err error
	files[Inputs], err = describeInputs(project, glue)
	return files, err
}

// A renderer writes the project's rules as they are under one combination.
type renderer struct {
	project    *config.Project
	glue       map[string]*Glue
	conditions []condition
	holding    combination

	libraries map[string]*plan.Module
	passages  []passage
	place     diag.Pos // of the table that is being rendered
	err       error
}

func (r *renderer) add(name string, lines ...string) {
	r.passages = append(r.passages, passage{name, strings.Join(lines, "\n")})
}

func (r *renderer) render(modules []*config.Module) {
	for _, c := range r.conditions {
		r.add(c.name, c.definition(), "SETTINGS += $("+c.name+")")
	}
	for i, g := range r.project.Generators {
		r.generator(fmt.Sprint("generator ", i), g)
	}
	for _, configured := range modules {
		m := plan.New(r.project.Root, under(configured, r.conditions, r.holding), anyPython(), anyTools(), "")
		r.complete(m)
		if m.Config.Typed != nil {
			r.typedModule(m)
		} else {
			r.module(m, r.compilesOf(m))
		}
	}
}

// anyPython is new enough for every abi3: whether that applies is a condition.
func anyPython() *detect.Python {
	return &detect.Python{Major: 3, Minor: 99, Suffix: variable("PY_SUFFIX"), IncludeDirs: []string{variable("PY_INCLUDES")}}
}

func anyTools() plan.Tools {
	const c11 = 201112
	return plan.Tools{
		C:   &toolchain.Compiler{Language: toolchain.C, Command: []string{variable("CC")}, DefaultStd: c11, Archiver: variable("AR")},
		CXX: &toolchain.Compiler{Language: toolchain.CXX, Command: []string{variable("CXX")}},
		Env: toolchain.UserFlags{
			CPP: []string{variable("CPPFLAGS")}, C: []string{variable("CFLAGS")}, CXX: []string{variable("CXXFLAGS")},
			LD: []string{variable("LDFLAGS"), variable("LDLIBS")},
		},
	}
}

// nameOf starts the names of a module's or a library's variables.
func nameOf(m *plan.Module) string { return filepath.Base(m.Work) }

// complete renders the libraries that m uses, and leaves to make what other programs must say.
func (r *renderer) complete(m *plan.Module) {
	name := nameOf(m)
	m.Work = filepath.Join(variable("BUILD"), name)
	for _, used := range m.Config.Uses {
		if r.libraries[used] == nil {
			library := plan.NewLibrary(m.Root, under(r.project.Library(used), r.conditions, r.holding), m.Python, m.Tools)
			r.libraries[used] = library
			r.complete(library)
			r.library(library)
		}
		m.Use(r.libraries[used])
	}
	r.place = m.Config.Places.Table
	r.add(name, "\n# "+name)
	ask := func(suffix string, words ...string) []string {
		r.add(name+suffix, assign(name+suffix+" := $(shell", words...)+")", "SETTINGS += $("+name+suffix+")")
		return []string{variable(name + suffix)}
	}
	if packages := m.Config.PkgConfig; len(packages) > 0 {
		m.Packages.Compile = ask("_pkg_cflags", append([]string{variable("PKG_CONFIG"), "--cflags", "--"}, packages...)...)
		// A failure stops the link, since the library would else be missed only at import.
		m.Packages.Link = ask("_pkg_libs", slices.Concat([]string{variable("PKG_CONFIG"), "--libs", "--"}, packages, []string{ref("||"), "echo", "-lmissing-package"})...)
		r.add(name+"_pkg_rpath", fmt.Sprintf("%[1]s_pkg_rpath := $(patsubst -L%%,-Xlinker -rpath=%%,$(filter -L%%,$(%[1]s_pkg_libs)))", name))
		m.Packages.Link = append(m.Packages.Link, variable(name+"_pkg_rpath"))
	}
	if packages := m.Config.PythonIncludes; len(packages) > 0 {
		m.PythonIncludes = ask("_includes", append([]string{variable("HELPER"), "includes"}, packages...)...)
	}
}
