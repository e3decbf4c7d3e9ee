// Package plan decides where a module's files go and which commands make them. It runs
// nothing. Its paths are relative to the project's root wherever they can be, so that
// two checkouts have the same commands.
package plan

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"extbuild/detect"
	"extbuild/internal/cache"
	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/toolchain"
)

// WorkDir holds a project's intermediate files.
const WorkDir = ".extbuild"

// RuntimeDir holds the runtime's sources and the linker's version script.
const RuntimeDir = WorkDir + "/runtime"

// Tools are the compilers and the environment's flags. CXX is nil if it is not needed.
type Tools struct {
	C, CXX *toolchain.Compiler
	Env    toolchain.UserFlags
	Mode   toolchain.Mode
}

// For returns the compiler of a language.
func (t Tools) For(language toolchain.Language) *toolchain.Compiler {
	if language == toolchain.CXX {
		return t.CXX
	}
	return t.C
}

// Module is one module, or one static library, for one interpreter.
type Module struct {
	Config *config.Module
	Python *detect.Python `json:"-"`
	Tools  Tools          `json:"-"`

	Root       string // the project's
	Work       string // for intermediate files
	SourceRoot string // the entry of sys.path under which the module's package is found
	ImportRoot string // the entry of sys.path under which Output is found
	Output     string
	Stub       string

	Packages       toolchain.PackageFlags // from pkg-config
	PythonIncludes []string               // the folders of the packages in python-includes
	// Libraries are all the static libraries that it uses, each before those that it uses in turn.
	Libraries []*Module
}

// NewLibrary plans a static library, which has no place outside the work folder.
func NewLibrary(root string, library *config.Module, python *detect.Python, tools Tools) *Module {
	work := filepath.Join(WorkDir, python.ABI, "lib-"+library.Name)
	return &Module{Config: library, Python: python, Tools: tools, Root: root, Work: work}
}

// Use adds a library, and those that it uses.
func (m *Module) Use(library *Module) {
	added := append([]*Module{library}, library.Libraries...)
	m.Libraries = append(slices.DeleteFunc(m.Libraries, func(old *Module) bool { return slices.Contains(added, old) }), added...)
}

// withLibraries returns the module, then the libraries whose settings it inherits.
func (m *Module) withLibraries() []*Module { return append([]*Module{m}, m.Libraries...) }

// New places the module under out, or else where Python finds it in the project.
func New(root string, m *config.Module, python *detect.Python, tools Tools, out string) *Module {
	sourceRoot := SourceRoot(root, m)
	out = cmp.Or(out, sourceRoot)
	stem := Stem(root, m, out)
	return &Module{
		Config: m, Python: python, Tools: tools, Root: root,
		Work:       filepath.Join(WorkDir, python.ABI, m.Name),
		SourceRoot: sourceRoot, ImportRoot: out, Output: stem + Suffix(m.Abi3, python), Stub: stem + ".pyi",
	}
}

// Shadow returns the file that this Python would import in preference to Output, or "".
func (m *Module) Shadow() string {
	if stem, stable := strings.CutSuffix(m.Output, StableSuffix); stable {
		return stem + m.Python.Suffix
	}
	return ""
}

// Stem returns the path of a module's published files, without their suffixes.
func Stem(root string, m *config.Module, out string) string {
	return filepath.Join(cmp.Or(out, SourceRoot(root, m)), m.ImportPath())
}

// SourceRoot tells a src/ layout from a flat one by where the module's package is.
func SourceRoot(root string, m *config.Module) string {
	top, _, dotted := strings.Cut(m.Name, ".")
	if !dotted || m.PackageRoot != "" {
		return cmp.Or(m.PackageRoot, ".")
	}
	for _, sign := range []string{"__init__.py", ""} {
		for _, layout := range []string{".", "src"} {
			if cache.StatOf(filepath.Join(root, layout, top, sign)).Exists() {
				return layout
			}
		}
	}
	return "."
}

// Roots returns the folders that differ between interpreters, for engine.Action.
func (m *Module) Roots() []string {
	roots := append([]string{m.Work}, m.Python.IncludeDirs...)
	for _, part := range m.withLibraries() {
		roots = append(roots, part.PythonIncludes...)
	}
	return roots
}

// GlueLanguages returns the languages in which to try reading the bound files, in order.
func GlueLanguages(m *config.Module) ([]toolchain.Language, error) {
	language := toolchain.Language(m.Language)
	if hasLanguage(m.Bind, toolchain.CXX) {
		language = toolchain.CXX
	}
	if hasLanguage(m.Bind, toolchain.C) {
		if language == toolchain.CXX {
			return nil, diag.Usagef(m.Places.Of("bind"), "a C source file cannot be bound together with C++").
				Hintf(`declare its functions in a header, inside extern "C", and bind that instead`)
		}
		language = toolchain.C
	}
	if language != "" {
		return []toolchain.Language{language}, nil
	}
	// Among sources of both languages, those named like the headers decide.
	deciding := slices.DeleteFunc(slices.Clone(m.Sources), func(source string) bool {
		return !slices.ContainsFunc(m.Bind, func(header string) bool { return baseName(header) == baseName(source) })
	})
	for _, sources := range [][]string{deciding, m.Sources} {
		for _, language := range []toolchain.Language{toolchain.CXX, toolchain.C} {
			if hasLanguage(sources, language) {
				return []toolchain.Language{language}, nil
			}
		}
	}
	return []toolchain.Language{toolchain.C, toolchain.CXX}, nil
}

// NeedsCXX reports whether a module surely needs a C++ compiler, and whether it might.
func NeedsCXX(m *config.Module) (surely, maybe bool) {
	var glue []toolchain.Language
	if len(m.Bind) > 0 {
		glue, _ = GlueLanguages(m)
	}
	surely = hasLanguage(m.Sources, toolchain.CXX) || slices.Equal(glue, []toolchain.Language{toolchain.CXX}) ||
		m.Typed != nil && m.Language == "c++"
	return surely, surely || len(glue) > 1
}

func hasLanguage(files []string, language toolchain.Language) bool {
	return slices.ContainsFunc(files, func(file string) bool { return config.LanguageOf(file) == language })
}

func baseName(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }
