package platform

import (
	"cmp"
	"debug/elf"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"extbuild/toolchain"
)

// Binary is what a program or a library asks of the system that loads it.
type Binary struct {
	Name   string // in the wheel
	Path   string
	Arch   string
	Needed []string

	searched       []string // its RPATH and RUNPATH
	versioned      []elf.ImportedSymbol
	newerProcessor bool
}

// Read describes the ELF file at path, which the wheel calls name.
func Read(name, path string) (*Binary, error) {
	file, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	b := &Binary{Name: name, Path: path, newerProcessor: needsNewerProcessor(file)}
	b.Arch = cmp.Or(map[elf.Machine]string{elf.EM_X86_64: amd64, elf.EM_AARCH64: arm64}[file.Machine], file.Machine.String())
	if b.Needed, err = file.ImportedLibraries(); err != nil {
		return nil, err
	}
	for _, tag := range []elf.DynTag{elf.DT_RPATH, elf.DT_RUNPATH} {
		lists, _ := file.DynString(tag)
		origin := strings.NewReplacer("$ORIGIN", filepath.Dir(path), "${ORIGIN}", filepath.Dir(path))
		for _, dir := range filepath.SplitList(strings.Join(lists, ":")) {
			b.searched = append(b.searched, origin.Replace(dir))
		}
	}
	symbols, err := file.DynamicSymbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return nil, err
	}
	for _, s := range symbols {
		if s.Library != "" {
			b.versioned = append(b.versioned, elf.ImportedSymbol{Name: toolchain.Demangle(s.Name), Version: s.Version, Library: s.Library})
		}
	}
	slices.SortFunc(b.versioned, func(x, y elf.ImportedSymbol) int { return strings.Compare(x.Name, y.Name) })
	// A version may be needed although no symbol has it, as GLIBC_ABI_DT_RELR is.
	needs, _ := file.DynamicVersionNeeds()
	for _, library := range needs {
		for _, need := range library.Needs {
			b.versioned = append(b.versioned, elf.ImportedSymbol{Version: need.Dep, Library: library.Name})
		}
	}
	return b, nil
}

// needsNewerProcessor reads the x86-64 level that the loader will insist on.
func needsNewerProcessor(file *elf.File) bool {
	const noteHeader, isaNeeded, baseline = 16, 0xc0008002, 1
	section := file.Section(".note.gnu.property")
	if section == nil || file.Machine != elf.EM_X86_64 {
		return false
	}
	note, _ := io.ReadAll(section.Open())
	// Each property is a type, a size and a value that is padded to eight bytes.
	for at := noteHeader; at+12 <= len(note); at += 8 + (int(file.ByteOrder.Uint32(note[at+4:]))+7)/8*8 {
		if file.ByteOrder.Uint32(note[at:]) == isaNeeded {
			return file.ByteOrder.Uint32(note[at+8:]) > baseline
		}
	}
	return false
}

// Family returns that of the C library which the binary was linked with, or "" if it needs none.
func (b *Binary) Family() string {
	if slices.ContainsFunc(b.Needed, isMuslLibc) {
		return Musllinux
	}
	if slices.Contains(b.Needed, "libc.so.6") {
		return Manylinux
	}
	return ""
}
