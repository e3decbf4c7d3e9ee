package packaging

import (
	"os"
	"path/filepath"
	"testing"
)

func TestInvalidMetadataIsRefusedWithItsPlace(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ file, old, replacement, place, cause string }{
		"name":             {"pyproject.toml", `"Geo"`, `"geo metry"`, "pyproject.toml:6", "cannot be the name"},
		"version":          {"src/geo/__init__.py", "1.0-RC1", "one", "src/geo/__init__.py", "not a version"},
		"two versions":     {"pyproject.toml", "dynamic", "version = '1'\ndynamic", "pyproject.toml:8", "also given"},
		"no version":       {"src/geo/__init__.py", "__version__", "release", "extbuild.toml:2", "found none"},
		"other dynamic":    {"pyproject.toml", `["version"]`, `["version", "maintainers"]`, "pyproject.toml:7", "cannot work out"},
		"unknown key":      {"pyproject.toml", "keywords", "keyword", "pyproject.toml:14", `"keywords"`},
		"second line":      {"pyproject.toml", "Areas, quickly", `A\nRequires-Dist: other`, "pyproject.toml:8", "single line"},
		"missing readme":   {"pyproject.toml", "README.md", "INTRO.md", "pyproject.toml:9", "does not exist"},
		"outside readme":   {"pyproject.toml", "README.md", "../README.md", "pyproject.toml:9", "not a path inside"},
		"readme in Latin1": {"README.md", "Geo", "G\xe9o", "pyproject.toml:9", "not in UTF-8"},
		"licence":          {"pyproject.toml", "apache-2.0", "Apache-2", "pyproject.toml:11", `"Apache-2.0"`},
		"licence file":     {"pyproject.toml", "LICENSES/", "COPYING/", "pyproject.toml:12", "no file matches"},
		"email":            {"pyproject.toml", "geo@example.org", "geo", "pyproject.toml:13", "not an email"},
		"requirement":      {"pyproject.toml", ">= 2;", "=> 2;", "pyproject.toml:16", "not a requirement"},
		"script":           {"pyproject.toml", "geo:main", "geo main", "pyproject.toml:18", "does not name an object"},
		"script's name":    {"pyproject.toml", "geo-area", `"../area"`, "pyproject.toml:18", "cannot be the name"},
		"outside package":  {"extbuild.toml", "[package]", "[package]\npackages = ['../geo']", "extbuild.toml:2", "not a path inside"},
		"outside include":  {"extbuild.toml", "[package]", "[package]\ninclude = ['/etc/*']", "extbuild.toml:2", "leaves the project"},
		"idle include":     {"extbuild.toml", "[package]", "[package]\ninclude = ['*.dat']", "extbuild.toml:2", "nothing matches"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := geo(t, "")
			p.replace(c.file, c.old, c.replacement)
			p.refuses(2, "wheel", c.place+": ", c.cause)
			p.refuses(2, "sdist", c.place+": ", c.cause)
		})
	}
}

func TestLinksAreFollowedOnlyInsideTheProject(t *testing.T) {
	t.Parallel()
	outside := newProject(t, "-- key.txt --\n")
	for target, cause := range map[string]string{
		outside.Path("key.txt"): "leads out of the project", outside.Dir: "leads out of the project",
		"../../.env": "hidden", ".": "leads back", "nowhere": "does not exist",
	} {
		p := geo(t, "-- .env --\n")
		p.must(os.Symlink(target, p.Path("src/geo/link")))
		p.refuses(2, "wheel", "src/geo/link", cause)
		p.refuses(2, "sdist", "src/geo/link", cause)
	}
	p := geo(t, "")
	p.must(os.Symlink("../../README.md", p.Path("src/geo/link")))
	expect(t, p.members(p.wheel())["geo/link"], "# Geo")
}

func TestAnSdistIsRefusedIfTheBuildReadsOutsideTheProject(t *testing.T) {
	t.Parallel()
	outer := newProject(t, "-- shared.h --\n")
	outer.must(os.CopyFS(outer.Path("geo"), os.DirFS(geo(t, "").Dir)))
	p := outer.in("geo")
	p.add("native/core.c", `#include "../../shared.h"`)
	p.refuses(2, "sdist", filepath.Join("..", "shared.h"), "outside the project")
	p.wheel()
}
