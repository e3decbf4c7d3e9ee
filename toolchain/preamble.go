package toolchain

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"extbuild/internal/paths"
)

// A preamble is the run of #include lines that a compile meets before anything else.
// Reading it first, precompiled, leaves the compiler in the state that it would reach anyway.

// TakesPreamble reports whether a command gives the same object with one. GCC's own tests hold
// it to the same code, and Clang makes no such promise. Debug information would differ.
func (c *Compiler) TakesPreamble(args []string) bool {
	return c.Family != Clang && !hasOption(instrumenting+" -g -include -imacros -save-temps -ffile-prefix-map -fmacro-prefix-map", args...)
}

// A header beside the source is reached through fromRoot, which __FILE__ must not show.
const (
	fromRoot   = "/proc/self/cwd/"
	asFromRoot = "-ffile-prefix-map=" + fromRoot + "="
)

const blank = `^(?:\x{FEFF}|\s|//[^\r\n\\]*[\r\n]|/\*(?:[^*]|\*+[^*/])*\*+/)*#[ \t]*`

var (
	leadingInclude = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(blank + `include[ \t]*(<[^>\n]+>|"[^"\n]+")`) })
	leadingGuard   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(blank + `(?:pragma[ \t]+once|ifndef[ \t]+(\w+)\s+#[ \t]*define[ \t]+(\w+))[ \t]*[\r\n]`)
	})
)

// PreambleFinder reads sources as a command would that runs in Root.
type PreambleFinder struct {
	Root     string
	Args     []string // expanded
	Compiler *Compiler
	// Lasting reports whether a header may be part of the preamble. At one that may not, the
	// preamble goes on with that header's own first lines, and ends there.
	Lasting func(path string) bool
}

// Find returns the preamble of a source, as text for a file in a folder that has no headers.
func (f PreambleFinder) Find(source string) string {
	var preamble strings.Builder
	text, _ := os.ReadFile(paths.Under(f.Root, source))
	for entered := []string{source}; ; {
		line := leadingInclude().FindSubmatch(text)
		if line == nil {
			return preamble.String()
		}
		text = text[len(line[0]):]
		operand, beside := string(line[1]), filepath.Dir(entered[len(entered)-1])
		name, quoted := operand[1:len(operand)-1], operand[0] == '"'
		path := f.locate(name, quoted, beside)
		switch {
		case path == "" || f.exists(path+Precompiled) || slices.Contains(entered, path):
			return preamble.String()
		case !f.Lasting(path):
			entered = append(entered, path)
			text, _ = os.ReadFile(paths.Under(f.Root, path))
			if guard := leadingGuard().FindSubmatch(text); guard != nil && bytes.Equal(guard[1], guard[2]) {
				text = text[len(guard[0]):]
			}
			continue
		case quoted && path == beside+"/"+name && !filepath.IsAbs(path):
			operand = `"` + fromRoot + strings.TrimPrefix(path, "./") + `"`
		case quoted && path == beside+"/"+name:
			operand = `"` + path + `"`
		}
		preamble.WriteString("#include " + operand + "\n")
	}
}

func (f PreambleFinder) exists(path string) bool {
	info, err := os.Stat(paths.Under(f.Root, path))
	return err == nil && !info.IsDir()
}

func (f PreambleFinder) locate(name string, quoted bool, beside string) string {
	dirs := slices.Concat(OptionValues(f.Args, "-I"), filepath.SplitList(os.Getenv("CPATH")), OptionValues(f.Args, "-isystem"), f.Compiler.IncludeDirs)
	if quoted {
		dirs = slices.Concat([]string{beside}, OptionValues(f.Args, "-iquote"), dirs)
	}
	for _, dir := range dirs {
		if f.exists(dir + "/" + name) {
			return dir + "/" + name
		}
	}
	return ""
}

// Precompile returns the command that turns a file with a preamble into what WithPreamble names.
func (c *Compiler) Precompile(flags []string, file, header, depfile string) []string {
	return slices.Concat(c.Command, flags, []string{asFromRoot, "-MD", "-MF", depfile, "-x", "c++-header", file, "-o", header + Precompiled})
}

// WithPreamble returns a compile's command with a precompiled preamble. The header itself
// does not exist, so a precompiled one that does not fit is an error.
func WithPreamble(args []string, header string) []string {
	return append(slices.Clone(args), asFromRoot, "-include", header, "-fpch-deps")
}

// WithoutPreamble respells a depfile's entry as a compile without a preamble would list it.
func WithoutPreamble(path string) string { return strings.TrimPrefix(path, fromRoot) }

const rehearsalMark = "eb_once_more\n"

// Rehearse returns a command and its input that read a preamble twice, as its source will.
func (c *Compiler) Rehearse(flags []string, file string) (args []string, stdin []byte) {
	include := `#include "` + file + "\"\n"
	return slices.Concat(c.Command, flags, []string{"-E", "-P", "-dD", "-w", "-x", "c++", "-"}), []byte(include + rehearsalMark + include)
}

// Rehearsed reports whether Rehearse's output shows that a second reading changes nothing,
// and that the headers have no pragma whose effect a precompiled one would lose.
func Rehearsed(output string) bool {
	first, second, found := strings.Cut(output, rehearsalMark)
	macros := map[string]string{}
	read := func(text string) (code, safe bool) {
		for line := range strings.Lines(text) {
			words := strings.Fields(line)
			switch {
			case len(words) == 0:
			case len(words) == 1 || words[0][0] != '#':
				code = true
			case words[0] == "#define":
				name, _, _ := strings.Cut(words[1], "(")
				macros[name] = line
			case words[0] == "#undef":
				delete(macros, words[1])
			case words[1] != "omp" && (len(words) < 3 || words[2] != "visibility" && words[2] != "diagnostic"):
				return code, false
			}
		}
		return code, true
	}
	_, safe := read(first)
	once := maps.Clone(macros)
	code, safeAgain := read(second)
	return found && safe && safeAgain && !code && maps.Equal(once, macros)
}
