// Package paths restates a path from another folder. It goes by the text alone, and
// never looks at a file.
package paths

import (
	"os"
	"path/filepath"
)

// Under returns a path that starts at dir, unless it is absolute. It does not clean the
// path, because "link/.." is not the folder that holds link.
func Under(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + "/" + path
}

// Abs makes absolute a path that was typed in dir, which is itself as the user typed it.
func Abs(dir, path string) string {
	if !filepath.IsAbs(path) {
		path, _ = filepath.Abs(filepath.Join(dir, path))
	}
	return path
}

// Within returns path relative to dir, and whether it lies in dir.
func Within(dir, path string) (string, bool) {
	relative, err := filepath.Rel(dir, path)
	return relative, err == nil && filepath.IsLocal(relative)
}

// Shorten returns path relative to dir if it lies there, and else as it is.
func Shorten(dir, path string) string {
	if relative, ok := Within(dir, path); ok {
		return relative
	}
	return path
}

// Shown returns an absolute path as the user would type it in the current folder.
func Shown(path string) string {
	here, _ := os.Getwd()
	return Shorten(here, path)
}
