package header

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"extbuild/internal/cache"
	"extbuild/internal/config"
	"extbuild/internal/diag"
	"extbuild/internal/engine"
	"extbuild/internal/proc"
	"extbuild/toolchain"
)

// Request says which files to read, and how they will be compiled.
type Request struct {
	Bind     []string
	Pos      diag.Pos // of the bind key
	Compiler *toolchain.Compiler
	Flags    []string
	Abs      func(string) string // resolves a path of the project
	Scratch  string              // where to write temporary files, as the start of their paths
	Run      engine.Runner
}

// featureMacros are those of Python's pyconfig.h that change what headers declare.
var featureMacros = []string{"_GNU_SOURCE 1", "_FILE_OFFSET_BITS 64", "_LARGEFILE_SOURCE 1"}

// Read returns the declarations of the bound files, and all files that they include.
func Read(ctx context.Context, r Request) (unit *Unit, included []string, err error) {
	unit = &Unit{Language: r.Compiler.Language, Macros: featureMacros}
	source, included, err := r.preprocess(ctx, unit)
	if err != nil {
		return nil, included, err
	}
	w := &walker{unit: unit, source: source, files: map[string]*sourceFile{}, templates: map[string]*node{}, scopes: map[string]*scope{}, statics: map[string]diag.Pos{}}
	for _, bound := range r.Bind {
		content, _ := os.ReadFile(r.Abs(r.locate(bound)))
		w.files[r.locate(bound)] = newSourceFile(content)
	}
	var parsable string
	w.clean, parsable = mask(source.bound)
	w.mentionsHash = sync.OnceValue(func() bool { return strings.Contains(w.clean, "hash<") && hasWord(w.clean, "std") })
	root, err := parseTree(parsable, unit.Language)
	if err != nil {
		return nil, included, err
	}
	w.items(root, &scope{})
	if w.macros(); w.clash != nil {
		return nil, included, w.clash
	}
	if err := r.probe(ctx, w); err != nil {
		return nil, included, err
	}
	for _, finish := range w.finishers {
		finish()
	}
	unit.mergeRedeclarations()
	unit.Shadowed = w.shadowed()
	return unit, included, nil
}

// locate returns the path of a bound file, or "" if the include path does not have it.
func (r Request) locate(bound string) string {
	if !config.OnIncludePath(bound) {
		return bound
	}
	for _, dir := range append(toolchain.OptionValues(r.Flags, "-I", "-isystem"), r.Compiler.IncludeDirs...) {
		if path := filepath.Join(dir, strings.Trim(bound, "<>")); cache.StatOf(r.Abs(path)).Exists() {
			return path
		}
	}
	return ""
}

func (u *Unit) including() []byte {
	var text strings.Builder
	for _, macro := range u.Macros {
		fmt.Fprintf(&text, "#ifndef %s\n#define %s\n#endif\n", strings.Fields(macro)[0], macro)
	}
	for _, operand := range u.Includes {
		text.WriteString("#include " + operand + "\n")
	}
	return []byte(text.String())
}

func (r Request) compile(ctx context.Context, stdin []byte, flags ...string) (proc.Output, error) {
	command := engine.Tool(slices.Concat(r.Compiler.Command, r.Flags, flags, []string{"-x", string(r.Compiler.Language), "-"}))
	command.Stdin = stdin
	return r.Run(ctx, command)
}

// preprocess includes each bound file, unless an earlier one does and it cannot be read twice.
func (r Request) preprocess(ctx context.Context, unit *Unit) (*preprocessed, []string, error) {
	paths := map[cache.Stat]string{}
	for _, bound := range r.Bind {
		if r.locate(bound) == "" {
			return nil, nil, diag.Failf(r.Pos, "bind: %s is not on the include path", bound).
				Hintf("install the library's development package, or add the header's folder to include-dirs")
		}
		if strings.ContainsAny(bound, "\"\n") {
			return nil, nil, diag.Usagef(r.Pos, "bind: C cannot include %q, for the quote or line break in its path", bound).Hintf("rename it")
		}
		paths[cache.StatOf(r.Abs(r.locate(bound)))] = r.locate(bound)
	}
	names := map[string]string{}
	boundName := func(file string) string {
		if _, ok := names[file]; !ok {
			names[file] = paths[cache.StatOf(r.Abs(file))]
		}
		return names[file]
	}
	depfile := r.Scratch + ".d"
	for direct := slices.Clone(r.Bind); ; {
		unit.Includes = nil
		for _, bound := range direct {
			if !config.OnIncludePath(bound) {
				bound = `"` + bound + `"`
			}
			unit.Includes = append(unit.Includes, bound)
		}
		out, err := r.compile(ctx, unit.including(), "-E", "-dD", "-w", "-MD", "-MF", depfile, "-MT", "header")
		source := splitPreprocessed(string(out.Stdout), boundName)
		before := len(direct)
		if direct = slices.DeleteFunc(direct, func(bound string) bool { return slices.Contains(source.repeated, r.locate(bound)) }); len(direct) < before {
			continue
		}
		listed, _ := os.ReadFile(r.Abs(depfile))
		included := slices.DeleteFunc(toolchain.ParseDepfile(string(listed)), func(path string) bool { return path == "-" || path == "<stdin>" })
		if proc.Failed(err) {
			err = toolchain.CompileError(r.Bind[0], string(out.Stderr))
		}
		return source, included, err
	}
}

// probeFlags undo whatever in the user's flags would hide the debug information.
func (r Request) probeFlags() []string {
	flags := []string{"-c", "-o", r.Scratch + ".o", "-w", "-O0", "-g2", "-gdwarf-4", "-gz=none", "-gno-split-dwarf", "-gno-strict-dwarf", "-fno-lto",
		"-fno-debug-types-section", "-fno-sanitize=all", "-fdata-sections", "-fno-common", "-undef"}
	if r.Compiler.Family == toolchain.Clang {
		return append(flags, "-fstandalone-debug", "-ferror-limit=0", "-fno-caret-diagnostics", "-fno-zero-initialized-in-bss")
	}
	flags = append(flags, "-fmax-errors=0", "-ftrack-macro-expansion=0", "-fno-diagnostics-show-caret", "-fno-zero-initialized-in-bss")
	if r.Compiler.Language == toolchain.CXX {
		flags = append(flags, "-femit-class-debug-always")
	}
	return flags
}

// probe compiles the probes, dropping those that fail until the rest do not.
func (r Request) probe(ctx context.Context, w *walker) error {
	// The text is preprocessed already, so it must meet no macro or forced include again.
	expanded := r
	expanded.Flags = withoutPreprocessing(r.Flags)
	for probes := w.probes; ; {
		out, err := expanded.compile(ctx, w.probeText(probes), r.probeFlags()...)
		if err == nil {
			return r.readProbes(w, probes)
		} else if !proc.Failed(err) {
			return err
		}
		failures, unexplained := blame(string(out.Stderr))
		if unexplained || len(failures) == 0 {
			// Let the compiler speak of the user's own files, if they are at fault.
			plain, err := r.compile(ctx, w.unit.including(), "-fsyntax-only")
			if err != nil {
				return toolchain.CompileError(r.Bind[0], string(plain.Stderr))
			}
		}
		before := len(probes)
		probes = slices.DeleteFunc(probes, func(p *probe) bool {
			message, failed := failures[p.name]
			if failed && p.failed != nil {
				p.failed(message)
			}
			return failed
		})
		if len(probes) == before {
			return diag.Failf(r.Pos, "%s compiles, but its types cannot be read", strings.Join(r.Bind, ", ")).WithOutput(string(out.Stderr)).
				Hintf("this is a fault in extbuild; a smaller header that wraps what you need gets around it")
		}
	}
}

// blame returns the first error of each probe, and whether any error is no probe's.
func blame(output string) (failures map[string]string, unexplained bool) {
	failures = map[string]string{}
	for _, e := range toolchain.ParseErrors(output) {
		places := append([]diag.Pos{e.Pos}, e.Trail...)
		i := slices.IndexFunc(places, func(pos diag.Pos) bool { return strings.HasPrefix(pos.File, probePrefix) })
		if unexplained = unexplained || i != 0; i >= 0 && failures[places[i].File] == "" {
			failures[places[i].File] = e.Text
		}
	}
	return failures, unexplained
}

func (r Request) readProbes(w *walker, probes []*probe) error {
	if len(probes) == 0 {
		return nil
	}
	object, err := os.ReadFile(r.Abs(r.Scratch + ".o"))
	if err != nil {
		return err
	}
	info, err := readDebugInfo(object, w.cxx())
	if err != nil {
		return diag.Failf(r.Pos, "cannot read the compiler's debug information: %v", err).Hintf("remove flags that change its format")
	}
	for _, p := range probes {
		p.read(info)
	}
	return nil
}

func withoutPreprocessing(flags []string) (kept []string) {
	for i := 0; i < len(flags); i++ {
		if slices.Contains([]string{"-include", "-imacros", "-D"}, flags[i]) {
			i++
		} else if !strings.HasPrefix(flags[i], "-D") {
			kept = append(kept, flags[i])
		}
	}
	return kept
}

// mergeRedeclarations keeps one of each function and variable, with all that any
// declaration of it says.
func (u *Unit) mergeRedeclarations() {
	functions := map[string]*Function{}
	u.Functions = slices.DeleteFunc(u.Functions, func(f *Function) bool {
		first, seen := functions[f.Qualified()+f.Signature()]
		if !seen || f.Problem != "" {
			functions[f.Qualified()+f.Signature()] = f
			return false
		}
		if first.Doc == "" {
			first.Doc = f.Doc
		}
		first.Keys, first.Defined, first.Friend = append(first.Keys, f.Keys...), first.Defined || f.Defined, first.Friend && f.Friend
		for i, p := range first.Params {
			if p.Name == "" {
				p.Name = f.Params[i].Name
			}
			if p.Default == nil {
				p.Default = f.Params[i].Default
			}
		}
		return true
	})
	seen := map[string]bool{}
	u.Variables = slices.DeleteFunc(u.Variables, func(v *Variable) bool {
		repeated := seen[v.Qualified()]
		seen[v.Qualified()] = true
		return repeated
	})
}

// libraryNames are the short names that Python.h brings in from the C library.
//
//go:embed library_names.txt
var libraryNames string

// shadowed returns the C library's names that the user has for functions of their own,
// as is their right while they do not include its headers.
func (w *walker) shadowed() (names []string) {
	for _, f := range w.unit.Functions {
		if len(f.Scope) == 0 && !filepath.IsAbs(f.Pos.File) && strings.Contains(libraryNames, "\n"+f.Name+"\n") &&
			!slices.Contains(names, f.Name) && !hasWord(w.source.foreign.String(), f.Name) {
			names = append(names, f.Name)
		}
	}
	return names
}
