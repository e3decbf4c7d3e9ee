package toolchain

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"extbuild/internal/paths"

	"github.com/kballard/go-shellquote"
)

// Lookups are the files that a source asks for in ways that no depfile shows.
type Lookups struct {
	Probed   []string // by __has_include, or by a macro that is named like it
	Macros   []string // that stand for a name in __has_include
	Embedded []string // by the assembler
	First    string   // the first header that it includes, which alone may be precompiled
}

// Precompiled ends the name of the file that GCC reads in place of a header, and does not list.
const Precompiled = ".gch"

// FindLookups reads them off the text. It does not preprocess, and so may find too many.
func FindLookups(text []byte) (found Lookups) {
	for _, word := range []string{"has_include", "HAS_INCLUDE", "has_embed"} {
		for _, rest := range bytes.Split(text, []byte(word))[1:] {
			operand, called := bytes.CutPrefix(bytes.TrimLeft(rest, "_nextNEXT \t"), []byte("("))
			if !called {
				continue
			}
			if name := headerName(operand); name != "" {
				found.Probed = append(found.Probed, name)
			} else if macro, _, _ := bytes.Cut(operand, []byte(")")); isMacroName(bytes.TrimSpace(macro)) {
				found.Macros = append(found.Macros, string(bytes.TrimSpace(macro)))
			}
		}
	}
	for line := range bytes.Lines(text) {
		if operand, ok := bytes.CutPrefix(bytes.TrimLeft(line, "\uFEFF# \t"), []byte("include")); ok && headerName(operand) != "" {
			found.First = headerName(operand)
			break
		}
	}
	for _, directive := range []string{".incbin", ".include"} {
		for _, rest := range bytes.Split(text, []byte(directive))[1:] {
			// In asm("…") the quotes are escaped.
			if name := strings.TrimSuffix(headerName(bytes.TrimLeft(rest, " \t\\")), `\`); name != "" {
				found.Embedded = append(found.Embedded, name)
			}
		}
	}
	return found
}

// headerName returns the name in the <…> or "…" with which text starts.
func headerName(text []byte) string {
	if text = bytes.TrimLeft(text, " \t"); len(text) == 0 || text[0] != '<' && text[0] != '"' {
		return ""
	}
	if end := bytes.IndexAny(text[1:], ">\"\n"); end > 0 && text[1+end] != '\n' {
		return string(text[1 : 1+end])
	}
	return ""
}

// isMacroName leaves out x and X, the parameters of the usual fallback definition.
func isMacroName(word []byte) bool {
	return len(word) > 1 && !bytes.ContainsFunc(word, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z')
	})
}

// HeadersNamedBy returns the header names that text, a source or a command, defines the macros as.
func HeadersNamedBy(macros []string, text []byte) (names []string) {
	for _, macro := range slices.Compact(slices.Sorted(slices.Values(macros))) {
		for _, rest := range bytes.Split(text, []byte(macro))[1:] {
			if name := headerName(bytes.TrimPrefix(rest, []byte("="))); name != "" {
				names = append(names, name)
			}
		}
	}
	return names
}

// Expand returns a command with the words of each @file after it, for options to be read
// from. Paths start at dir.
func Expand(args []string, dir string) []string { return expand(args, dir, map[string]bool{}) }

// expand reads each file once, since one may name itself.
func expand(args []string, dir string, read map[string]bool) []string {
	expanded := make([]string, 0, len(args))
	for _, arg := range args {
		expanded = append(expanded, arg)
		if file, ok := strings.CutPrefix(arg, "@"); ok && !read[file] {
			read[file] = true
			text, _ := os.ReadFile(paths.Under(dir, file))
			words, _ := shellquote.Split(strings.ReplaceAll(string(text), "\r", " "))
			expanded = append(expanded, expand(words, dir, read)...)
		} else if passed, ok := strings.CutPrefix(arg, "-Wl,"); ok {
			expanded = append(expanded, expand(strings.Split(passed, ","), dir, read)...)
		}
	}
	return expanded
}

// fileOptions take a file that the tools read, but that not all of them list as read.
var fileOptions = strings.Fields(`@ -specs= --specs= --config -include-pch -fplugin= -fpass-plugin= -fmodule-file=
	-fprofile-use= -fprofile-instr-use= -fprofile-sample-use= -fauto-profile= -fprofile-list=
	-fsanitize-ignorelist= -fsanitize-blacklist= -T --script --version-script --dynamic-list
	--export-dynamic-symbol-list --retain-symbols-file --symbol-ordering-file --section-ordering-file`)

// NamedFiles returns the files that the options of an expanded command read.
func NamedFiles(args []string, dir string) (files []string) {
	for _, path := range OptionValues(args, fileOptions...) {
		path = strings.TrimPrefix(path, "=")
		files = append(files, path)
		// Profiles may be named by their folder.
		entries, _ := os.ReadDir(paths.Under(dir, path))
		for _, entry := range entries {
			if ext := filepath.Ext(entry.Name()); ext == ".gcda" || ext == ".profdata" {
				files = append(files, filepath.Join(path, entry.Name()))
			}
		}
	}
	if outputs := OptionValues(args, "-o"); slices.Contains(args, "-fprofile-use") && len(outputs) > 0 {
		files = append(files, "default.profdata", strings.TrimSuffix(outputs[len(outputs)-1], ".o")+".gcda")
	}
	return files
}

// SideOutputs returns what a compile writes beside its object, for other tools to find there.
func SideOutputs(args []string, object string) (files []string) {
	stem := strings.TrimSuffix(object, ".o")
	if slices.Contains(args, "--coverage") || slices.Contains(args, "-ftest-coverage") {
		files = append(files, stem+".gcno")
	}
	if slices.Contains(args, "-gsplit-dwarf") {
		files = append(files, stem+".dwo")
	}
	return files
}
