// Package toolchain holds all that is particular to compilers and to the platform:
// finding and identifying GCC and Clang, their command lines, the dependency files
// and messages that they write, and the binaries that they make.
package toolchain

import (
	"cmp"
	"context"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"extbuild/internal/cache"
	"extbuild/internal/diag"
	"extbuild/internal/proc"
)

// Language is a source language, spelled as -x takes it.
type Language string

// The languages that are compiled. Assembly goes through the C compiler.
const (
	C        Language = "c"
	CXX      Language = "c++"
	Assembly Language = "assembler-with-cpp"
)

// The families of compilers that are supported.
const (
	GCC   = "gcc"
	Clang = "clang"
)

// Compiler is a working GCC or Clang for one language.
type Compiler struct {
	Language Language `json:"language"`
	Command  []string `json:"command"` // as in $CC, which may hold flags
	Launcher []string `json:"-"`       // such as ccache. It changes no output, and so no key
	Path     string   `json:"path"`
	Family   string   `json:"family"`
	Version  string   `json:"version"`
	Target   string   `json:"target"`
	// ID is equal for equal compilers, on any machine.
	ID          string   `json:"id"`
	IncludeDirs []string `json:"include_dirs"`
	LibraryDirs []string `json:"library_dirs"`
	DefaultStd  int      `json:"default_std"` // __STDC_VERSION__ or __cplusplus
	Archiver    string   `json:"archiver,omitempty"`
	FastLinker  string   `json:"fast_linker,omitempty"`
}

// Program returns the path of the command's first word.
func (c *Compiler) Program() string {
	path, _ := exec.LookPath(c.Command[0])
	return cmp.Or(path, c.Command[0])
}

// Environment returns the variables by which compilers and linkers change their output.
func Environment() []string {
	return proc.Settings("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "LD_RUN_PATH",
		"GCC_EXEC_PREFIX", "COMPILER_PATH", "SOURCE_DATE_EPOCH", "CCC_OVERRIDE_OPTIONS")
}

// PlainMessages is the setting under which a compiler's messages can be parsed.
const PlainMessages = "LC_ALL=C"

var usualNames = map[Language][]string{C: {"cc", "gcc", "clang"}, CXX: {"c++", "g++", "clang++"}}

// Variable returns the environment variable that names the language's compiler.
func (l Language) Variable() string {
	if l == CXX {
		return "CXX"
	}
	return "CC"
}

// Find returns the compiler in $CC or $CXX, or else the first usual one on PATH.
func Find(ctx context.Context, store cache.Store, language Language) (*Compiler, error) {
	command, err := words(language.Variable())
	if err != nil {
		return nil, err
	}
	if len(command) > 0 {
		launcher, command := splitLauncher(command)
		c, err := identify(ctx, store, language, command)
		if err == nil {
			c.Launcher = launcher
		}
		return c, err
	}
	for _, name := range usualNames[language] {
		if _, err := exec.LookPath(name); err == nil {
			return identify(ctx, store, language, []string{name})
		}
	}
	return nil, diag.Failf(diag.Pos{}, "found no %s compiler: none of %s is on PATH", strings.ToUpper(string(language)), strings.Join(usualNames[language], ", ")).
		Hintf("install g++ or clang, or name one in $%s", language.Variable())
}

// All returns each distinct working compiler, that of Find first within a language.
func All(ctx context.Context, store cache.Store) (found []*Compiler) {
	add := func(c *Compiler, err error) {
		if err == nil && !slices.ContainsFunc(found, func(seen *Compiler) bool { return seen.ID == c.ID }) {
			found = append(found, c)
		}
	}
	for _, language := range []Language{C, CXX} {
		add(Find(ctx, store, language))
		for _, name := range usualNames[language] {
			add(identify(ctx, store, language, []string{name}))
		}
	}
	return found
}

// words splits an environment variable as the shell would under make.
func words(variable string) ([]string, error) {
	split, err := shellquote.Split(os.Getenv(variable))
	if err != nil {
		return nil, diag.Usagef(diag.Pos{}, "$%s: %s", variable, strings.ToLower(err.Error())).Hintf("quote it as for the shell")
	}
	return split, nil
}

// fastLinkers are tried in this order. Each links a module several times faster than GNU ld.
var fastLinkers = []string{"mold", "lld", "gold"}

func identify(ctx context.Context, store cache.Store, language Language, command []string) (*Compiler, error) {
	var programs []string
	for i, word := range command {
		path, err := exec.LookPath(word)
		if err != nil && i == 0 {
			return nil, diag.Usagef(diag.Pos{}, "$%s names %q, which is not a program", language.Variable(), word).
				Hintf("install it, or unset %s", language.Variable())
		} else if err == nil {
			path, _ = filepath.Abs(path)
			programs = append(programs, path)
			if strings.ContainsRune(word, filepath.Separator) {
				command[i] = path // commands run in the project's root
			}
		}
	}
	key := cache.Key(slices.Concat([]string{"compiler 2", string(language), os.Getenv("PATH")}, command, programs, Environment())...)
	return cache.Remember(store, key, func() (*Compiler, []string, error) {
		c := &Compiler{Language: language, Command: command, Path: programs[len(programs)-1]}
		watch, err := c.ask(ctx, programs)
		return c, watch, err
	})
}

// ask runs the compiler to learn its facts, and returns the files that they rest on.
func (c *Compiler) ask(ctx context.Context, programs []string) (watch []string, err error) {
	run := func(args ...string) (proc.Output, error) {
		return proc.Run(ctx, proc.Command{Args: slices.Concat(c.Command, args), Env: []string{PlainMessages}})
	}
	searchDirs := make(chan proc.Output, 1)
	go func() {
		out, _ := run("-print-search-dirs")
		searchDirs <- out
	}()
	out, err := run("-v", "-E", "-dM", "-x", string(c.Language), os.DevNull)
	printed := string((<-searchDirs).Stdout)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil || !c.learnMacros(string(out.Stdout)) {
		lines := strings.Split(strings.TrimSpace(string(out.Stderr)), "\n")
		return nil, diag.Failf(diag.Pos{File: c.Path}, "this does not work as GCC or Clang does for %s", strings.ToUpper(string(c.Language))).
			WithOutput(lines[len(lines)-1]).Hintf("install g++ or clang, or name one in $%s", c.Language.Variable())
	}
	programs = append(programs, c.learnVerbose(string(out.Stderr))...)
	var programDirs []string
	for line := range strings.Lines(printed) {
		switch kind, list, _ := strings.Cut(strings.TrimSpace(line), ": ="); kind {
		case "libraries":
			c.LibraryDirs = realDirs(filepath.SplitList(list))
		case "programs":
			programDirs = filepath.SplitList(list)
		}
	}
	c.Archiver = cmp.Or(findTool(c.Target+"-ar", programDirs), findTool("ar", programDirs), "ar")
	programs = append(programs, findTool("as", programDirs), findTool("ld", programDirs))
	// Only a linker that lies beside the usual one is known to be for the same target.
	linkers := filepath.Dir(programs[len(programs)-1])
	for _, name := range fastLinkers {
		path := filepath.Join(linkers, "ld."+name)
		watch = append(watch, path)
		if c.FastLinker == "" && cache.StatOf(path).Exists() {
			if _, err := run("-fuse-ld="+name, "-Wl,--version"); err == nil {
				c.FastLinker, programs = name, append(programs, path)
			}
		}
	}
	identity := []string{string(c.Language), cache.Key(slices.Sorted(strings.Lines(string(out.Stdout)))...).String()}
	for _, program := range programs {
		identity = append(identity, fingerprint(program))
	}
	c.ID = cache.Key(identity...).String()
	return append(watch, programs...), nil
}

func (c *Compiler) learnMacros(definitions string) bool {
	macros := map[string]string{}
	for line := range strings.Lines(definitions) {
		if parts := strings.Fields(line); len(parts) == 3 {
			macros[parts[1]] = parts[2]
		}
	}
	c.DefaultStd, _ = strconv.Atoi(strings.TrimSuffix(cmp.Or(macros["__cplusplus"], macros["__STDC_VERSION__"]), "L"))
	if macros["__clang__"] != "" {
		c.Family, c.Version = Clang, macros["__clang_major__"]+"."+macros["__clang_minor__"]+"."+macros["__clang_patchlevel__"]
	} else if macros["__GNUC__"] != "" {
		c.Family, c.Version = GCC, macros["__GNUC__"]+"."+macros["__GNUC_MINOR__"]+"."+macros["__GNUC_PATCHLEVEL__"]
	}
	return c.Family != ""
}

// learnVerbose reads the output of -v, and returns the programs that the driver ran.
func (c *Compiler) learnVerbose(text string) (programs []string) {
	searching := false
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\n")
		if target, ok := strings.CutPrefix(line, "Target: "); ok {
			c.Target = target
		} else if absent, ok := strings.CutPrefix(line, "ignoring nonexistent directory "); ok {
			c.IncludeDirs = append(c.IncludeDirs, strings.Trim(absent, `"`)) // it may appear later
		} else if strings.HasSuffix(line, "search starts here:") || line == "End of search list." {
			searching = strings.HasPrefix(line, "#")
		} else if searching {
			c.IncludeDirs = append(c.IncludeDirs, strings.TrimSpace(line))
		} else if args, _ := shellquote.Split(line); strings.HasPrefix(line, " ") && len(args) > 1 && filepath.IsAbs(args[0]) {
			programs = append(programs, args[0])
		}
	}
	return programs
}

func realDirs(dirs []string) (found []string) {
	for _, dir := range dirs {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil && !slices.Contains(found, resolved) {
			found = append(found, resolved)
		}
	}
	return found
}

func findTool(name string, dirs []string) string {
	for _, dir := range dirs {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path
		}
	}
	path, _ := exec.LookPath(name)
	return path
}

// fingerprint identifies a program's content. Its build ID spares reading 30 MB.
func fingerprint(path string) string {
	if file, err := elf.Open(path); err == nil {
		defer file.Close()
		for _, name := range []string{".note.go.buildid", ".note.gnu.build-id"} {
			if section := file.Section(name); section != nil {
				if id, err := section.Data(); err == nil {
					return fmt.Sprintf("%x", id)
				}
			}
		}
	}
	digest, _ := cache.SumFile(path)
	return digest.String()
}

// Self identifies the running program, whose version decides what glue is written.
func Self() string { return fingerprint("/proc/self/exe") }
