package toolchain

import (
	"debug/elf"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// Binary is what the dynamic loader sees of a shared library.
type Binary struct {
	Soname  string
	Needed  []string
	Exports []string
	// Unbound lists the symbols that it needs and that the linker did not tie to a
	// version of some library. Weak ones, which may stay missing, are left out.
	Unbound []string
}

// ReadBinary reads a shared library's dynamic section.
func ReadBinary(path string) (*Binary, error) {
	file, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	symbols, err := file.DynamicSymbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return nil, err
	}
	b := &Binary{}
	if b.Needed, err = file.ImportedLibraries(); err != nil {
		return nil, err
	}
	if sonames, _ := file.DynString(elf.DT_SONAME); len(sonames) > 0 {
		b.Soname = sonames[0]
	}
	for _, s := range symbols {
		switch binding := elf.ST_BIND(s.Info); {
		case binding == elf.STB_LOCAL:
		case s.Section != elf.SHN_UNDEF:
			b.Exports = append(b.Exports, s.Name)
		case binding != elf.STB_WEAK && s.Library == "":
			b.Unbound = append(b.Unbound, s.Name)
		}
	}
	return b, nil
}

// Demangle returns a symbol as the source spells it.
func Demangle(symbol string) string { return demangle.Filter(symbol) }

// Provider returns the name, as -l takes it, of an installed library that defines
// symbol, or "". It reads every library, so it is for error messages only.
func (c *Compiler) Provider(symbol string) string {
	for _, dir := range c.LibraryDirs {
		paths, _ := filepath.Glob(filepath.Join(dir, "lib*.so"))
		for _, path := range paths {
			// The sanitizers' runtimes define much of what they watch.
			if name := strings.TrimSuffix(filepath.Base(path), ".so")[len("lib"):]; !strings.HasSuffix(name, "san") {
				if b, err := ReadBinary(path); err == nil && slices.Contains(b.Exports, symbol) {
					return name
				}
			}
		}
	}
	return ""
}
