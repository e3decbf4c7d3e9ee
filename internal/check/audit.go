// Package check decides whether a binary is a working module: first by reading it,
// then by importing it in a separate process of its own interpreter.
package check

import (
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/net/idna"

	"extbuild/internal/diag"
	"extbuild/toolchain"
)

// InitName returns the function that Python looks for in a module's binary.
func InitName(module string) string {
	name := module[strings.LastIndex(module, ".")+1:]
	if encoded, _ := idna.Punycode.ToASCII(name); encoded != name {
		return "PyInitU_" + strings.ReplaceAll(strings.TrimPrefix(encoded, "xn--"), "-", "_")
	}
	return "PyInit_" + name
}

// suppliedPrefixes start the symbols that the process, not a library, must have. The
// import finds out whether it does.
var suppliedPrefixes = []string{"Py", "_Py", "__asan_", "__ubsan_", "__tsan_", "__msan_", "__lsan_", "__sanitizer_"}

// Undefined returns the symbols that neither Python nor a library of the binary defines.
// Importing alone would miss those that this interpreter happens to have loaded.
func Undefined(binary *toolchain.Binary, libraryDirs []string) []string {
	missing := map[string]bool{}
	for _, symbol := range binary.Unbound {
		if !slices.ContainsFunc(suppliedPrefixes, func(prefix string) bool { return strings.HasPrefix(symbol, prefix) }) {
			missing[symbol] = true
		}
	}
	needed := slices.Clone(binary.Needed)
	for i := 0; i < len(needed) && len(missing) > 0; i++ {
		library := findLibrary(needed[i], libraryDirs)
		if library == nil {
			continue
		}
		for _, symbol := range library.Exports {
			delete(missing, symbol)
		}
		for _, next := range library.Needed {
			if !slices.Contains(needed, next) {
				needed = append(needed, next)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(binary.Unbound), func(symbol string) bool { return !missing[symbol] })
}

func findLibrary(name string, dirs []string) *toolchain.Binary {
	for _, dir := range dirs {
		if library, err := toolchain.ReadBinary(filepath.Join(dir, filepath.Base(name))); err == nil {
			return library
		}
	}
	return nil
}

// UndefinedError explains missing symbols, and names the library that has them if one is installed.
func UndefinedError(module string, pos diag.Pos, symbols []string, compiler *toolchain.Compiler) error {
	lines := make([]string, len(symbols))
	for i, symbol := range symbols {
		lines[i] = "  " + toolchain.Demangle(symbol)
	}
	slices.Sort(lines)
	err := diag.Failf(pos, "module %s needs symbols that none of its sources or libraries defines:", module).
		WithOutput(strings.Join(slices.Compact(lines), "\n"))
	if library := compiler.Provider(symbols[0]); library != "" {
		return err.Hintf("lib%[1]s has them: add libraries = [%[1]q] to the config, or set LDFLAGS=-l%[1]s", library)
	}
	return err.Hintf(`add the missing file to sources, or its library to libraries; C functions that C++ calls need extern "C"`)
}

// Init checks that the binary has the entry point that its name calls for.
func Init(module string, pos diag.Pos, binary *toolchain.Binary) error {
	want := InitName(module)
	if slices.Contains(binary.Exports, want) || slices.Contains(binary.Exports, strings.Replace(want, "PyInit", "PyModExport", 1)) {
		return nil
	}
	for _, symbol := range binary.Exports {
		if other, ok := strings.CutPrefix(symbol, "PyInit_"); ok {
			return diag.Failf(pos, "module %s must define %s, but its sources define %s", module, want, symbol).
				Hintf("rename the function, or name the module %q", other)
		}
	}
	return diag.Failf(pos, "module %s does not define %s, so Python cannot import it", module, want).
		Hintf(`to have it written for you, name a header in bind = ["…"]; else declare it as PyMODINIT_FUNC %s(void)`, want)
}
