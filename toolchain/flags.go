package toolchain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"extbuild/internal/cache"
)

// UserFlags are the flags of one origin: the config, or the environment.
type UserFlags struct {
	CPP, C, CXX, LD []string
}

// EnvironmentFlags reads CPPFLAGS, CFLAGS, CXXFLAGS and LDFLAGS.
func EnvironmentFlags() (flags UserFlags, err error) {
	for variable, into := range map[string]*[]string{"CPPFLAGS": &flags.CPP, "CFLAGS": &flags.C, "CXXFLAGS": &flags.CXX, "LDFLAGS": &flags.LD} {
		if *into, err = words(variable); err != nil {
			return flags, err
		}
	}
	return flags, nil
}

// For returns the compiler flags of a language, without the preprocessor's.
func (f UserFlags) For(language Language) []string {
	if language == CXX {
		return f.CXX
	}
	return f.C
}

// OldestCXX is the flag that Defaults adds for a compiler whose own default is older.
const OldestCXX = "-std=gnu++17"

// Defaults returns the flags that come before the user's, who can thus override each.
// std is a standard's name or year, or "" for C11 and C++17 or later.
func (c *Compiler) Defaults(std string, assertions bool) []string {
	flags := []string{"-O3", "-fPIC", "-fvisibility=hidden", "-fno-plt", "-ffunction-sections", "-fdata-sections", "-pipe"}
	if !assertions {
		flags = append(flags, "-DNDEBUG")
	}
	dialect, oldest, oldestStd := "gnu", 201112, "11"
	if c.Language == CXX {
		dialect, oldest, oldestStd = "gnu++", 201703, strings.TrimPrefix(OldestCXX, "-std=")
		flags = append(flags, "-fvisibility-inlines-hidden")
	} else {
		// Older compilers let these pass, and the module then truncates pointers.
		flags = append(flags, "-Werror=implicit-function-declaration")
	}
	if std == "" && c.DefaultStd < oldest {
		std = oldestStd
	}
	if std == "" {
		return flags
	}
	if std[0] >= '0' && std[0] <= '9' {
		std = dialect + std
	}
	return append(flags, "-std="+std)
}

// Operand makes sure that a path is not taken for an option or a response file.
func Operand(path string) string {
	if strings.HasPrefix(path, "-") || strings.HasPrefix(path, "@") {
		return "./" + path
	}
	return path
}

// Compile returns the command that makes object, and lists what it read in depfile.
func (c *Compiler) Compile(flags []string, language Language, source, object, depfile string) []string {
	args := slices.Concat(c.Command, flags, []string{"-MD", "-MP", "-MF", depfile})
	// distcc and ccache are wary of -x, so it is given only where the name does not tell.
	if !slices.Contains(extensions[language], filepath.Ext(source)) {
		args = append(args, "-x", string(language))
	}
	return append(args, "-c", Operand(source), "-o", object)
}

var extensions = map[Language][]string{C: {".c"}, CXX: {".cc", ".cpp", ".cxx"}, Assembly: {".S"}}

// Archive returns the command that makes a static library, which must not exist yet.
func (c *Compiler) Archive(archive string, objects []string) []string {
	return append([]string{c.Archiver, "qcsD", archive}, objects...)
}

// NeedsAtLink reports whether code that was compiled with flag must be linked with it.
func NeedsAtLink(flag string) bool {
	return hasOption("-fopenmp -pthread -fsanitize= --coverage -fprofile-arcs -fprofile-generate -flto -stdlib=", flag)
}

// hasOption reports whether any of args starts with one of the blank-separated prefixes.
func hasOption(prefixes string, args ...string) bool {
	for prefix := range strings.FieldsSeq(prefixes) {
		if slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, prefix) }) {
			return true
		}
	}
	return false
}

// LinkRequest describes one extension module to the linker.
type LinkRequest struct {
	Output        string
	Depfile       string
	Soname        string
	VersionScript string
	CompileFlags  []string // as in make, these reach the link too
	LinkFlags     []string
	Inputs        []string // objects, archives and -l options, in order
}

// FastMath lists the flags with which GCC links a constructor that changes the
// floating-point mode of the whole process.
var FastMath = []string{"-ffast-math", "-Ofast", "-funsafe-math-optimizations", "-mpc32", "-mpc64", "-mpc80", "-mdaz-ftz"}

// Link returns the command that links a module. It never links libpython: the
// interpreter supplies those symbols.
func (c *Compiler) Link(r LinkRequest) []string {
	user := slices.DeleteFunc(slices.Concat(r.CompileFlags, r.LinkFlags), func(flag string) bool { return slices.Contains(FastMath, flag) })
	args := append(slices.Clone(c.Command), "-shared")
	// Linkers differ in their options, so one is picked only while the user gives none.
	if c.FastLinker != "" && !slices.ContainsFunc(slices.Concat(c.Command, r.Inputs, user), concernsLinker) {
		args = append(args, "-fuse-ld="+c.FastLinker)
	}
	// Clang leaves a sanitizer's runtime to the program, and Python has none.
	if c.Family == Clang && len(OptionValues(user, "-fsanitize=")) > 0 {
		args = append(args, "-shared-libsan")
	}
	args = append(args, "-Wl,--gc-sections", "-Wl,-z,noexecstack", "-Wl,-z,relro", "-Wl,-z,now")
	args = append(args, LinkerOption("-soname="+r.Soname)...)
	args = append(args, LinkerOption("--version-script="+r.VersionScript)...)
	args = append(args, LinkerOption("--dependency-file="+r.Depfile)...)
	// Libraries among the flags must follow the objects that need them.
	return slices.Concat(args, r.Inputs, user, []string{"-lm", "-o", r.Output})
}

func concernsLinker(flag string) bool {
	if strings.HasPrefix(flag, "-Wl,-rpath") || flag == "-Wl,--strip-all" || flag == "-Wl,-s" {
		return false
	}
	return hasOption("@ -Wl, -Xlinker -fuse-ld --ld-path -flto -B --target -target", flag)
}

// LinkerOption passes one option through the driver, which would split it at commas.
func LinkerOption(option string) []string {
	if strings.Contains(option, ",") {
		return []string{"-Xlinker", option}
	}
	return []string{"-Wl," + option}
}

// OptionValues returns the values of the named options, whether joined or apart.
func OptionValues(args []string, names ...string) (values []string) {
	for i, arg := range args {
		for _, name := range names {
			if value, ok := strings.CutPrefix(arg, name); ok && value != "" {
				values = append(values, value)
			} else if ok && i+1 < len(args) {
				values = append(values, args[i+1])
			}
		}
	}
	return values
}

// SearchDirs returns the folders in which a command looks for headers.
func (c *Compiler) SearchDirs(args []string) []string {
	return append(OptionValues(args, "-I", "-iquote", "-isystem", "-idirafter"), c.IncludeDirs...)
}

// LibraryCandidates returns each file that a -l of the command could stand for.
func (c *Compiler) LibraryCandidates(args []string) (paths []string) {
	names := OptionValues(args, "-l")
	for _, dir := range append(OptionValues(args, "-L"), c.LibraryDirs...) {
		for _, name := range names {
			if file, exact := strings.CutPrefix(name, ":"); exact {
				paths = append(paths, dir+"/"+file)
			} else {
				paths = append(paths, dir+"/lib"+name+".so", dir+"/lib"+name+".a")
			}
		}
	}
	return paths
}

// Optimisation returns the -O flag that takes effect.
func Optimisation(args []string) string {
	for _, arg := range slices.Backward(args) {
		if strings.HasPrefix(arg, "-O") {
			return arg
		}
	}
	return "-O0"
}

// Hidden returns what a command's output depends on although its words do not show it, by
// what to call each.
func Hidden(args []string, workDir string) map[string]string {
	facts := map[string]string{}
	for _, arg := range args {
		switch {
		case strings.HasSuffix(arg, "=native"):
			facts["the processor"] = processor()
		case arg == "--coverage", arg == "-gsplit-dwarf", strings.HasPrefix(arg, "-fprofile-"):
			facts["the object's path"] = cache.Key(append(OptionValues(args, "-o"), workDir)...).String()
		case strings.HasPrefix(arg, "-g") && arg != "-g0":
			facts["the project's folder"] = workDir
		}
	}
	return facts
}

// processor describes the CPU that -march=native stands for.
var processor = sync.OnceValue(func() string {
	text, _ := os.ReadFile("/proc/cpuinfo")
	first, _, _ := strings.Cut(string(text), "\n\n")
	var facts []string
	for line := range strings.Lines(first) {
		name, _, _ := strings.Cut(line, ":")
		if slices.Contains([]string{"model name", "flags", "Features", "CPU implementer", "CPU part"}, strings.TrimSpace(name)) {
			facts = append(facts, line)
		}
	}
	return strings.Join(facts, "")
})
