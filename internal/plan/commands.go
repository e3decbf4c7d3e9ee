package plan

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"extbuild/internal/config"
	"extbuild/toolchain"
)

// Compile turns one source into one object.
type Compile struct {
	Compiler *toolchain.Compiler
	Language toolchain.Language
	Flags    []string
	Source   string
	Object   string
}

// Depfile is where the compiler lists the headers that it read.
func (c Compile) Depfile() string { return strings.TrimSuffix(c.Object, ".o") + ".d" }

// Args returns the command.
func (c Compile) Args() []string {
	return c.Compiler.Compile(c.Flags, c.Language, c.Source, c.Object, c.Depfile())
}

func (m *Module) compile(language toolchain.Language, flags []string, source, object string) Compile {
	return Compile{m.Tools.For(language), language, flags, source, filepath.Join(m.Work, object)}
}

// codeFlags shape the code, and so apply to the runtime too. The environment overrides
// the config, and the command line both.
func (m *Module) codeFlags(language toolchain.Language, own ...string) []string {
	std := m.Config.CStd
	if language == toolchain.CXX {
		std = m.Config.CXXStd
	}
	flags := m.Tools.For(language).Defaults(string(std), m.Python.Debug || m.Tools.Mode.Assertions())
	if m.Config.OpenMP {
		flags = append(flags, "-fopenmp")
	}
	return slices.Concat(flags, m.userFlags(language, own...), m.Tools.Mode.Flags())
}

func (m *Module) userFlags(language toolchain.Language, own ...string) []string {
	configured := toolchain.UserFlags{C: m.Config.CFlags, CXX: m.Config.CXXFlags}
	return slices.Concat(configured.For(language), own, m.Tools.Env.For(language))
}

// UserFlags returns all that the user gave the module's compiles, in no useful order.
func (m *Module) UserFlags() []string {
	flags := slices.Concat(m.userFlags(toolchain.C), m.userFlags(toolchain.CXX), m.Tools.Env.CPP, m.Packages.Compile)
	for _, table := range m.Config.Files {
		flags = slices.Concat(flags, table.CFlags, table.CXXFlags)
	}
	for _, compiler := range []*toolchain.Compiler{m.Tools.C, m.Tools.CXX} {
		if compiler != nil {
			flags = append(flags, compiler.Command...)
		}
	}
	return flags
}

// pythonFlags use -I: with -isystem, GCC follows links into another Python's folder.
func (m *Module) pythonFlags() []string {
	return append(LimitedAPI(m.Config.Abi3, m.Python), prefixed("-I", m.Python.IncludeDirs)...)
}

// sourceFlags are those of the user's own sources. Python's folder comes before any in
// the environment, where another Python's may be named.
func (m *Module) sourceFlags(language toolchain.Language, sources ...string) []string {
	var includes, defines, found, own []string
	for _, part := range m.withLibraries() {
		includes = slices.Concat(includes, part.Config.IncludeDirs, part.PythonIncludes)
		defines, found = append(defines, part.Config.Defines...), append(found, part.Packages.Compile...)
	}
	for _, table := range m.Config.Files {
		if slices.ContainsFunc(sources, func(source string) bool { return slices.Contains(table.Sources, source) }) {
			includes, defines = slices.Concat(table.IncludeDirs, includes), append(defines, table.Defines...)
			own = append(own, toolchain.UserFlags{C: table.CFlags, CXX: table.CXXFlags}.For(language)...)
		}
	}
	return slices.Concat(prefixed("-I", includes), m.pythonFlags(), found, prefixed("-D", defines),
		m.Tools.Env.CPP, m.codeFlags(language, own...))
}

// Source compiles one source.
func (m *Module) Source(source string) Compile {
	language := config.LanguageOf(source)
	object := filepath.Join("objects", strings.ReplaceAll(source, "../", "__/")+".o")
	return m.compile(language, m.sourceFlags(language, source), source, object)
}

// Sources compiles each source that the glue does not include.
func (m *Module) Sources() (compiles []Compile) {
	for _, source := range m.Config.Sources {
		if !slices.Contains(m.Config.Bind, source) {
			compiles = append(compiles, m.Source(source))
		}
	}
	return compiles
}

// UserFiles returns how each of the project's own sources and bound files is read, for editors.
func (m *Module) UserFiles() []Compile {
	compiles := m.Sources()
	if languages, err := GlueLanguages(m.Config); err == nil {
		for _, bound := range m.Config.Bind {
			if !config.OnIncludePath(bound) {
				compiles = append(compiles, m.compile(languages[0], m.HeaderFlags(languages[0]), bound, "glue.o"))
			}
		}
	}
	return compiles
}

// HeaderFlags are those with which the bound files are read.
func (m *Module) HeaderFlags(language toolchain.Language) []string {
	return append([]string{"-iquote", "."}, m.sourceFlags(language, m.Config.Bind...)...)
}

// GlueSource is where the glue is written.
func (m *Module) GlueSource(language toolchain.Language) string {
	if language == toolchain.CXX {
		return filepath.Join(m.Work, "glue.cpp")
	}
	return filepath.Join(m.Work, "glue.c")
}

// Glue compiles the glue.
func (m *Module) Glue(language toolchain.Language) Compile {
	flags := slices.Concat(m.HeaderFlags(language), []string{"-iquote", WorkDir}, m.abiFlags())
	return m.compile(language, flags, m.GlueSource(language), "glue.o")
}

// Parts returns the compiles that make the glue piece by piece.
func (c Compile) Parts(count int) []Compile {
	parts := slices.Repeat([]Compile{c}, count)
	for i := range parts {
		parts[i].Flags = append(slices.Clone(c.Flags), fmt.Sprintf("-DEB_PART=%d", i), toolchain.KeepState)
		parts[i].Object = fmt.Sprintf("%s.%d.o", strings.TrimSuffix(c.Object, ".o"), i)
	}
	return parts
}

// abiFlags let the runtime's header check that it was given this interpreter's Python.h.
func (m *Module) abiFlags() []string {
	bit := map[bool]int{true: 1}
	return []string{
		fmt.Sprintf("-DEB_PYTHON=0x%02x%02x", m.Python.Major, m.Python.Minor),
		fmt.Sprintf("-DEB_FREE_THREADED=%d", bit[m.Python.FreeThreaded]),
		fmt.Sprintf("-DEB_DEBUG=%d", bit[m.Python.Debug]),
	}
}

// Runtime compiles one file of the runtime. Its command holds nothing of the module but
// its compiler flags, so projects share the object through the cache.
func (m *Module) Runtime(file string) Compile {
	language := config.LanguageOf(file)
	var flags []string
	if language == toolchain.C {
		flags = slices.Concat(m.pythonFlags(), m.abiFlags(), m.Tools.Env.CPP, m.codeFlags(language), []string{"-std=gnu11"})
		// Without it pthread_cleanup_push needs symbols of glibc 2.34, which would set every
		// wheel's tag. zig's Clang has no unwinder for C.
		if m.Tools.C.Family != toolchain.Clang {
			flags = append(flags, "-fexceptions")
		}
	} else {
		// The one C++ file needs no Python, and the standard headers parse fastest as C++11.
		flags = slices.Concat(m.Tools.Env.CPP, m.codeFlags(language), []string{"-std=gnu++11"})
	}
	// Hot paths are inline in the glue. What is left compiles much faster at -O1.
	flags = append(flags, "-O1", "-w")
	return m.compile(language, flags, filepath.Join(RuntimeDir, file), filepath.Join("runtime", file+".o"))
}

func prefixed(prefix string, values []string) []string {
	flags := make([]string, len(values))
	for i, value := range values {
		flags[i] = prefix + value
	}
	return flags
}
