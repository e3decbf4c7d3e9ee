package config

import (
	"os"
	"slices"
	"strings"

	"extbuild/internal/diag"
	"extbuild/internal/paths"
)

// readCythonSettings applies the `# distutils: key = value` lines at the top of the module's source,
// as cythonize does. Their paths start at the project's root.
func (m *Module) readCythonSettings(root string) error {
	if slices.Contains(m.CompilerArgs, "--cplus") || slices.Contains(m.CompilerArgs, "-+") {
		m.Language = "c++"
	}
	text, _ := os.ReadFile(paths.Under(root, m.Typed.Source)) // a generated source may not exist yet
	lists := map[string][]*[]string{
		"sources": {&m.Sources}, "include_dirs": {&m.IncludeDirs}, "define_macros": {&m.Defines},
		"libraries": {&m.Libraries}, "library_dirs": {&m.LibraryDirs}, "extra_objects": {&m.Objects},
		"extra_compile_args": {&m.CFlags, &m.CXXFlags}, "extra_link_args": {&m.LDFlags}, "depends": nil,
	}
	pos := diag.Pos{File: m.Typed.Source}
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		pos.Line++
		comment, ok := strings.CutPrefix(strings.TrimSpace(line), "#")
		if !ok && comment != "" {
			break
		}
		setting, ok := strings.CutPrefix(strings.TrimSpace(comment), "distutils:")
		key, value, _ := strings.Cut(setting, "=")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		targets, known := lists[key]
		switch {
		case !ok:
		case key == "language" && (value == "c" || value == "c++"):
			m.Language = value
		case known:
			for _, list := range targets {
				*list = slices.Concat(*list, cythonList(value))
			}
		default:
			return diag.Usagef(pos, "extbuild cannot apply `# distutils: %s = %s`", key, value).Hintf("remove the line, and set the like in the config")
		}
	}
	m.Sources = distinct(m.Sources)
	return nil
}

// cythonList splits `a "b c"` or `[a, b c]`.
func cythonList(text string) (items []string) {
	separator := ' '
	if strings.HasPrefix(text, "[") && strings.HasSuffix(text, "]") {
		text, separator = text[1:len(text)-1], ','
	}
	var quote rune
	fields := strings.FieldsFunc(text, func(r rune) bool {
		if r == quote {
			quote = 0
		} else if quote == 0 && (r == '"' || r == '\'') {
			quote = r
		}
		return r == separator && quote == 0
	})
	for _, field := range fields {
		if field = strings.TrimSpace(field); len(field) > 1 && strings.ContainsRune(`"'`, rune(field[0])) && field[len(field)-1] == field[0] {
			field = field[1 : len(field)-1]
		}
		if field != "" {
			items = append(items, field)
		}
	}
	return items
}
