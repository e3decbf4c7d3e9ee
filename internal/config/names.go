package config

import (
	_ "embed"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"extbuild/internal/diag"
)

// standardModules is sys.stdlib_module_names of the supported Pythons.
//
//go:embed standard_modules.txt
var standardModules string

var keywords = strings.Fields(`False None True and as assert async await break class continue def del elif else except
	finally for from global if import in is lambda nonlocal not or pass raise return try while with yield`)

// IsKeyword reports whether Python reserves name.
func IsKeyword(name string) bool { return slices.Contains(keywords, name) }

// IsIdentifier reports whether name has the form of a Python name.
func IsIdentifier(name string) bool {
	for i, r := range name {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.In(r, unicode.Nd, unicode.Mn, unicode.Mc)) {
			return false
		}
	}
	return name != ""
}

// asImported spells a name as Python's parser does. A file from macOS may have its accents apart.
func asImported(name string) string { return norm.NFKC.String(name) }

func checkModuleName(name string, pos diag.Pos, remedy string) error {
	parts := strings.Split(name, ".")
	for _, part := range parts {
		if !IsIdentifier(part) || IsKeyword(part) || part != asImported(part) {
			return diag.Usagef(pos, "Python cannot import a module named %q", name).
				Hintf("%s, of letters, digits and underscores, and not a keyword", remedy)
		}
	}
	if strings.Contains("\n"+standardModules, "\n"+parts[0]+"\n") {
		return diag.Usagef(pos, "%q is the name of a module in Python's standard library", parts[0]).
			Hintf("%s, or one of the two would hide the other", remedy)
	}
	return nil
}
