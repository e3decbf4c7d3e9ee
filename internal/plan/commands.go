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

// codeFlags shape the code, and so apply to the runtime too. The environment has the last word.
func (m *Module) codeFlags(language toolchain.Language) []string {
	std := m.Config.CStd
	if language == toolchain.CXX {
		std = m.Config.CXXStd
	}
	return append(m.Tools.For(language).Defaults(string(std), m.Python.Debug), m.userFlags(language)...)
}

func (m *Module) userFlags(language toolchain.Language) []string {
	configured := toolchain.UserFlags{C: m.Config.CFlags, CXX: m.Config.CXXFlags}
	return slices.Concat(configured.For(language), m.Tools.Env.For(language))
}

// pythonFlags use -I: with -isystem, GCC follows links into another Python's folder.
func (m *Module) pythonFlags() []string { return prefixed("-I", m.Python.IncludeDirs) }

// sourceFlags are those of the user's own sources. Python's folder comes before any in
// the environment, where another Python's may be named.
func (m *Module) sourceFlags(language toolchain.Language) []string {
	return slices.Concat(prefixed("-I", m.Config.IncludeDirs), m.pythonFlags(), prefixed("-D", m.Config.Defines),
		m.Tools.Env.CPP, m.codeFlags(language))
}

// Sources compiles each source that the glue does not include.
func (m *Module) Sources() (compiles []Compile) {
	for _, source := range m.Config.Sources {
		if !slices.Contains(m.Config.Bind, source) {
			language := config.LanguageOf(source)
			object := filepath.Join("objects", strings.ReplaceAll(source, "../", "__/")+".o")
			compiles = append(compiles, m.compile(language, m.sourceFlags(language), source, object))
		}
	}
	return compiles
}

// HeaderFlags are those with which the bound files are read.
func (m *Module) HeaderFlags(language toolchain.Language) []string {
	return append([]string{"-iquote", "."}, m.sourceFlags(language)...)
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
	} else {
		// The one C++ file needs no Python, and the standard headers parse fastest as C++11.
		flags = slices.Concat(m.Tools.Env.CPP, m.codeFlags(language), []string{"-std=gnu++11"})
	}
	// Hot paths are inline in the glue. What is left compiles much faster at -O1.
	flags = append(flags, "-O1", "-w")
	return m.compile(language, flags, filepath.Join(RuntimeDir, file), filepath.Join("runtime", file+".o"))
}

// Link joins objects into a module.
type Link struct {
	Compiler *toolchain.Compiler
	Request  toolchain.LinkRequest
	Objects  []string
}

// Args returns the command.
func (l Link) Args() []string { return l.Compiler.Link(l.Request) }

// VersionScript hides every symbol but the init function.
const VersionScript = RuntimeDir + "/exports.map"

// SonameSuffix marks a binary as extbuild's, and so as one that it may replace.
const SonameSuffix = ".extbuild"

// Link links the compiles' objects, with the C++ driver if any of them is C++.
func (m *Module) Link(compiles []Compile) Link {
	language := toolchain.C
	var objects []string
	for _, c := range compiles {
		objects = append(objects, c.Object)
		if c.Language == toolchain.CXX {
			language = toolchain.CXX
		}
	}
	for _, object := range m.Config.Objects {
		objects = append(objects, toolchain.Operand(object))
	}
	inputs := slices.Concat(objects, prefixed("-L", m.Config.LibraryDirs), prefixed("-l", m.Config.Libraries))
	for _, dir := range m.libraryDirs() {
		inputs = append(inputs, toolchain.LinkerOption("-rpath="+m.fromOrigin(dir))...)
	}
	return Link{m.Tools.For(language), toolchain.LinkRequest{
		Output: filepath.Join(m.Work, "module.so"), Depfile: filepath.Join(m.Work, "module.d"),
		Soname: m.Config.Name + SonameSuffix, VersionScript: VersionScript, Inputs: inputs,
		CompileFlags: m.userFlags(language), LinkFlags: slices.Concat(m.Config.LDFlags, m.Tools.Env.LD),
	}, objects}
}

// libraryDirs returns the folders in which the module must look when it is loaded.
func (m *Module) libraryDirs() []string {
	dirs := slices.Clone(m.Config.LibraryDirs)
	for _, object := range m.Config.Objects {
		if dir := filepath.Dir(object); strings.Contains(filepath.Base(object), ".so") && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// fromOrigin names a project's folder relative to the module, so the two can move together.
func (m *Module) fromOrigin(dir string) string {
	if filepath.IsAbs(dir) {
		return dir
	}
	relative, err := filepath.Rel(filepath.Dir(m.Output), dir)
	if err != nil {
		return filepath.Join(m.Root, dir)
	}
	return "$ORIGIN/" + relative
}

func prefixed(prefix string, values []string) []string {
	flags := make([]string, len(values))
	for i, value := range values {
		flags[i] = prefix + value
	}
	return flags
}
