package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"extbuild/internal/cache"
	"extbuild/internal/diag"
	"extbuild/internal/paths"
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
func IsSource(path string) bool { return sourceLanguages[extension(path)] != "" || IsTyped(path) }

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

// A tree is the files that a config may name: those on disk, and those to be generated.
type tree struct {
	root      string
	generated []string
	globs     []Glob
}

func (t *tree) has(path string) bool {
	info, err := os.Stat(paths.Under(t.root, path))
	return err == nil && info.Mode().IsRegular() || slices.Contains(t.generated, path)
}

// expand turns paths, globs and "!" exclusions into a list of files.
func (t *tree) expand(patterns []string, places Places, key string) (files []string, err error) {
	if err := CheckGlobs(patterns, places.Of(key), key); err != nil {
		return nil, err
	}
	patterns, exclusions := splitExclusions(patterns)
	var wild []string
	for _, pattern := range patterns {
		found, err := t.match(pattern)
		if err != nil || len(found) == 0 {
			return nil, noMatch(t.root, pattern, places.Of(key), key)
		}
		if files = append(files, found...); found[0] != filepath.Clean(pattern) && !OnIncludePath(pattern) {
			wild = append(wild, filepath.Clean(pattern))
		}
	}
	if wild != nil {
		t.globs = append(t.globs, Glob{wild, exclusions, files})
	}
	return without(distinct(files), exclusions), nil
}

func splitExclusions(patterns []string) (included, excluded []string) {
	for _, pattern := range patterns {
		if rest, ok := strings.CutPrefix(pattern, "!"); ok {
			excluded = append(excluded, filepath.Clean(rest))
		} else {
			included = append(included, pattern)
		}
	}
	return included, excluded
}

func matches(pattern, file string) bool {
	return pattern == file || doublestar.MatchUnvalidated(pattern, file)
}

func without(files, exclusions []string) []string {
	return slices.DeleteFunc(files, func(file string) bool {
		return slices.ContainsFunc(exclusions, func(pattern string) bool { return matches(pattern, file) })
	})
}

// distinct returns a new list with the first of each item.
func distinct(items []string) (firsts []string) {
	seen := make(map[string]bool, len(items))
	for _, item := range items {
		if !seen[item] {
			seen[item], firsts = true, append(firsts, item)
		}
	}
	return firsts
}

func (t *tree) match(pattern string) ([]string, error) {
	if OnIncludePath(pattern) {
		return []string{pattern}, nil
	}
	// A file that is named exactly wins, whatever characters its name has.
	if pattern = filepath.Clean(pattern); t.has(pattern) {
		return []string{pattern}, nil
	}
	base, rest := doublestar.SplitPattern(pattern)
	found, err := glob(paths.Under(t.root, base), rest)
	for i, file := range found {
		found[i] = filepath.Join(base, file)
	}
	for _, file := range t.generated {
		if matches(pattern, file) {
			found = append(found, file)
		}
	}
	slices.Sort(found)
	return found, err
}

// backslashed are a backslash, and what TOML makes of one before b, f, n, r or t.
const backslashed = "\\\b\f\n\r\t"

const slashHint = "separate folders with /"

func noMatch(root, pattern string, pos diag.Pos, key string) error {
	err := diag.Usagef(pos, "%s: no file matches %q", key, pattern)
	entries, _ := os.ReadDir(paths.Under(root, filepath.Dir(pattern)))
	var siblings []string
	for _, entry := range entries {
		siblings = append(siblings, filepath.Join(filepath.Dir(pattern), entry.Name()))
	}
	switch near := diag.Nearest(pattern, siblings); {
	case strings.ContainsAny(pattern, backslashed):
		return err.Hintf(slashHint)
	case cache.StatOf(paths.Under(root, pattern)).IsDir:
		return err.Hintf("this is a folder: name its files, as in %q", filepath.Join(pattern, "**/*.c"))
	case near != "" && near != pattern:
		return err.Hintf("did you mean %q?", near)
	case key == "bind":
		return err.Hintf(`paths start at the config's folder; a header on the include path is written "<%s>"`, pattern)
	}
	return err.Hintf("paths start at the config's folder")
}
