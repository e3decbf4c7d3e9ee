package toolchain

import (
	"debug/elf"
	"strings"
)

// KeepState keeps GCC from dropping a static variable that one object only reads or only writes.
const KeepState = "-fno-ipa-reference-addressable"

// instrumenting are the options with which an object is more than its source's code.
const instrumenting = "-fprofile --coverage -ftest-coverage -flto"

// ShowsState reports whether CanRepeat can judge the objects of a command that has KeepState.
func (c *Compiler) ShowsState(args []string) bool {
	return c.Family != Clang && !hasOption(instrumenting+" -fsanitize", args...)
}

// CanRepeat reports whether a module could hold the user's part of an object twice, and behave
// as with one: it has no variable of its own, no constructor, and no definition that would
// clash. Symbols that are ours do not count.
func CanRepeat(object string, ours func(symbol string) bool) bool {
	file, err := elf.Open(object)
	if err != nil {
		return false
	}
	defer file.Close()
	for _, section := range file.Sections {
		if section.Type == elf.SHT_INIT_ARRAY || section.Type == elf.SHT_FINI_ARRAY {
			return false
		}
	}
	symbols, err := file.Symbols()
	for _, symbol := range symbols {
		if symbol.Section == elf.SHN_UNDEF || symbol.Section == elf.SHN_ABS || ours(symbol.Name) {
			continue
		} else if int(symbol.Section) >= len(file.Sections) || elf.ST_BIND(symbol.Info) == elf.STB_GLOBAL {
			return false
		}
		section, kind := file.Sections[symbol.Section], elf.ST_TYPE(symbol.Info)
		changes := section.Flags&elf.SHF_WRITE != 0 && !strings.HasPrefix(section.Name, ".data.rel.ro")
		if elf.ST_BIND(symbol.Info) == elf.STB_LOCAL && changes && (kind == elf.STT_OBJECT || kind == elf.STT_TLS) {
			return false
		}
	}
	return err == nil
}
