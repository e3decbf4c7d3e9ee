package config

import (
	"cmp"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"extbuild/internal/diag"
)

// Package is the [package] table: what goes into wheels and sdists beside the modules.
type Package struct {
	Places Places `toml:"-" json:"-"`

	Packages []string `toml:"packages"`
	Include  []string `toml:"include"`
	Exclude  []string `toml:"exclude"`
	External []string `toml:"external"` // shared libraries that are not to be vendored
	Version  any      `toml:"version"`  // "git", or a table with file and perhaps pattern
	// Dynamic gives the values of keys that [project] lists as dynamic.
	Dynamic *Declared `toml:"dynamic"`
}

func (p Package) validate() error {
	// An exclusion may match nothing, as in an sdist, so one that never could must be caught here.
	for _, glob := range p.Exclude {
		if !filepath.IsLocal(glob) || strings.ContainsAny(glob, backslashed) || !doublestar.ValidatePattern(glob) {
			return diag.Usagef(p.Places.Of("exclude"), "exclude: %q can match no file of the project", glob).
				Hintf("start it at the config's folder, close each bracket, and %s", slashHint)
		}
	}
	return cmp.Or(CheckGlobs(p.Include, p.Places.Of("include"), "include"), CheckGlobs(p.Exclude, p.Places.Of("exclude"), "exclude"),
		CheckGlobs(p.External, p.Places.Of("external"), "external"))
}

// RootOf returns the folder that holds a module's top package, or "" if packages does not name it.
func (p Package) RootOf(module string) string {
	top, _, dotted := strings.Cut(module, ".")
	for _, path := range p.Packages {
		if path = filepath.Clean(path); dotted && filepath.Base(path) == top {
			return filepath.Dir(path)
		}
	}
	return ""
}

// oldestStableMinor is that of the oldest Python that extbuild builds for.
const oldestStableMinor = 10

// StableMinor returns the minor version in a value of abi3, or 0 if there is no value.
func StableMinor(abi3 string, pos diag.Pos) (int, error) {
	if abi3 == "" {
		return 0, nil
	}
	minor, err := strconv.ParseUint(strings.TrimPrefix(abi3, "3."), 10, 8)
	if err != nil || !strings.HasPrefix(abi3, "3.") || minor < oldestStableMinor {
		return 0, diag.Usagef(pos, "abi3 cannot be %q", abi3).
			Hintf(`name the oldest Python that the binary is for, 3.%d or later, as in abi3 = "3.11"`, oldestStableMinor)
	}
	return int(minor), nil
}

// CheckNewName refuses a name under which Python could not import a new module.
func CheckNewName(name string) error { return checkModuleName(name, diag.Pos{}, "choose another name") }
