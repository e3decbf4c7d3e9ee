package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"extbuild/internal/diag"
	"extbuild/toolchain"
)

var sourceLanguages = map[string]toolchain.Language{
	".c": toolchain.C, ".S": toolchain.Assembly,
	".cc": toolchain.CXX, ".cpp": toolchain.CXX, ".cxx": toolchain.CXX, ".c++": toolchain.CXX,
}

// A bare .h may be in either language.
var headerLanguages = map[string]toolchain.Language{
	".h": "", ".hh": toolchain.CXX, ".hpp": toolchain.CXX, ".hxx": toolchain.CXX, ".h++": toolchain.CXX,
}

// extension ignores case, except where compilers give it a meaning.
func extension(path string) string {
	switch ext := filepath.Ext(strings.TrimSuffix(path, ">")); ext {
	case ".S":
		return ext
	case ".C":
		return ".cpp"
	default:
		return strings.ToLower(ext)
	}
}

// IsSource reports whether path is a file to compile.
func IsSource(path string) bool { return sourceLanguages[extension(path)] != "" }

// IsHeader reports whether path is a C or C++ header.
func IsHeader(path string) bool {
	_, ok := headerLanguages[extension(path)]
	return ok
}

// LanguageOf returns the language that a file's name gives, or "" if it gives none.
func LanguageOf(path string) toolchain.Language {
	if language, ok := sourceLanguages[extension(path)]; ok {
		return language
	}
	return headerLanguages[extension(path)]
}

// OnIncludePath reports whether an item of bind is written as <name>.
func OnIncludePath(bound string) bool {
	return strings.HasPrefix(bound, "<") && strings.HasSuffix(bound, ">")
}

// expand turns paths, globs and "!" exclusions into a list of existing files.
func expand(root string, patterns []string, places Places, key string) ([]string, error) {
	var files, exclusions []string
	seen := map[string]bool{}
	for _, pattern := range patterns {
		if excluded, ok := strings.CutPrefix(pattern, "!"); ok {
			exclusions = append(exclusions, filepath.Clean(excluded))
			continue
		}
		matches, err := match(root, pattern)
		if err != nil || len(matches) == 0 {
			return nil, noMatch(root, pattern, places.Of(key), key)
		}
		for _, file := range matches {
			if !seen[file] {
				seen[file], files = true, append(files, file)
			}
		}
	}
	return slices.DeleteFunc(files, func(file string) bool {
		return slices.ContainsFunc(exclusions, func(pattern string) bool {
			return pattern == file || doublestar.MatchUnvalidated(pattern, file)
		})
	}), nil
}

func match(root, pattern string) ([]string, error) {
	if OnIncludePath(pattern) {
		return []string{pattern}, nil
	}
	pattern = filepath.Clean(pattern)
	// A file that is named exactly wins, whatever characters its name has.
	if info, err := os.Stat(under(root, pattern)); err == nil && !info.IsDir() {
		return []string{pattern}, nil
	}
	base, rest := doublestar.SplitPattern(pattern)
	matches, err := doublestar.Glob(os.DirFS(under(root, base)), rest, doublestar.WithFilesOnly(), doublestar.WithNoHidden())
	for i, file := range matches {
		matches[i] = filepath.Join(base, file)
	}
	slices.Sort(matches)
	return matches, err
}

func under(root, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return root + string(filepath.Separator) + path
}

func noMatch(root, pattern string, pos diag.Pos, key string) error {
	err := diag.Usagef(pos, "%s: no file matches %q", key, pattern)
	entries, _ := os.ReadDir(under(root, filepath.Dir(pattern)))
	var siblings []string
	for _, entry := range entries {
		siblings = append(siblings, filepath.Join(filepath.Dir(pattern), entry.Name()))
	}
	switch near := diag.Nearest(pattern, siblings); {
	case strings.Contains(pattern, `\`):
		return err.Hintf("separate folders with /")
	case near != "" && near != pattern:
		return err.Hintf("did you mean %q?", near)
	case key == "bind":
		return err.Hintf(`paths start at the config's folder; a header on the include path is written "<%s>"`, pattern)
	}
	return err.Hintf("paths start at the config's folder")
}
