package config

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"extbuild/internal/cache"
	"extbuild/internal/diag"
)

// MakeDir holds the glue and the runtime that a Makefile needs.
const MakeDir = "extbuild-make"

// Glob is a list of patterns that has a wildcard, with what it matched before any exclusion.
type Glob struct{ Patterns, Exclusions, Matched []string }

// The time to match a glob multiplies with each of its {a,b} and each of its **.
const (
	maxAlternatives = 1000
	maxDoubleStars  = 4
)

// CheckGlobs refuses those that could take very long to match.
func CheckGlobs(globs []string, pos diag.Pos, key string) error {
	for _, glob := range globs {
		if alternatives(glob) > maxAlternatives || strings.Count(glob, "**") > maxDoubleStars {
			return diag.Usagef(pos, "%s: a glob may have up to %d ** and stand for up to %d alternatives", key, maxDoubleStars, maxAlternatives).
				Hintf("write several simpler ones")
		}
	}
	return nil
}

// alternatives counts no further than just past the limit.
func alternatives(glob string) int {
	total := 1
	var open []int
	for _, c := range []byte(glob) {
		switch last := len(open) - 1; {
		case c == '{':
			open = append(open, 1)
		case c == ',' && last >= 0:
			open[last]++
		case c == '}' && last >= 0:
			total, open = min(total*open[last], maxAlternatives+1), open[:last]
		}
	}
	return total
}

// glob returns the files under dir that match. Its wildcards take no hidden name.
func glob(dir, pattern string) ([]string, error) {
	return doublestar.Glob(sourceFS{cache.DirFS(dir)}, pattern, doublestar.WithFilesOnly(), doublestar.WithNoHidden())
}

// A sourceFS keeps wildcards from what is not the project's own code: a venv, a Makefile's
// runtime, and a link that leads back to a folder above it.
type sourceFS struct{ fs.FS }

func (s sourceFS) Stat(name string) (fs.FileInfo, error) { return fs.Stat(s.FS, name) }

func (s sourceFS) ReadDir(dir string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(s.FS, dir)
	marksEnvironment := func(entry fs.DirEntry) bool { return entry.Name() == "pyvenv.cfg" || entry.Name() == "conda-meta" }
	if dir != "." && (path.Base(dir) == MakeDir || slices.ContainsFunc(entries, marksEnvironment)) {
		return nil, err
	}
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		if entry.Type()&fs.ModeSymlink != 0 {
			return s.leadsBack(path.Join(dir, entry.Name()))
		}
		return !entry.IsDir() && !entry.Type().IsRegular()
	}), err
}

func (s sourceFS) leadsBack(link string) bool {
	target, err := s.Stat(link)
	for above := link; err == nil && target.IsDir() && above != "."; {
		above = path.Dir(above)
		if info, err := s.Stat(above); err == nil && os.SameFile(info, target) {
			return true
		}
	}
	return false
}
