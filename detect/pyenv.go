package detect

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

func pyenvRoot() string { return cmp.Or(os.Getenv("PYENV_ROOT"), underHome(".pyenv")) }

func isPyenvShim(path string) bool {
	shims := filepath.Dir(path)
	return filepath.Base(shims) == "shims" && exists(filepath.Join(filepath.Dir(shims), "versions"))
}

// behindShim returns the interpreter that a pyenv shim would start, or "" if it would start
// none. Following pyenv's rules here saves its chain of shell scripts, which takes longer
// than a whole unchanged build. Where the rules give no answer, known is false.
func (f Finder) behindShim(path string) (target string, known bool) {
	if !isPyenvShim(path) {
		return "", false
	}
	shims, program := filepath.Split(path)
	root := filepath.Dir(filepath.Clean(shims))
	for _, version := range append(f.pyenvVersions(root), "system") {
		if version == "system" {
			target, _ = onPathExcept(program, filepath.Clean(shims))
		} else if installed, ok := installedVersion(root, version); ok {
			target = filepath.Join(installed, "bin", program)
		} else {
			return "", false
		}
		if isProgram(target) {
			return target, true
		}
	}
	return "", true
}

// pyenvVersions returns the selected versions, in order of preference.
func (f Finder) pyenvVersions(root string) []string {
	if selected := os.Getenv("PYENV_VERSION"); selected != "" {
		return strings.Split(selected, ":")
	}
	file := filepath.Join(root, "version")
	for dir, last := cmp.Or(os.Getenv("PYENV_DIR"), f.Dir), ""; dir != last; dir, last = filepath.Dir(dir), dir {
		if local := filepath.Join(dir, ".python-version"); exists(local) {
			file = local
			break
		}
	}
	text, _ := os.ReadFile(file)
	var versions []string
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); len(words) > 0 && !strings.HasPrefix(words[0], "#") {
			versions = append(versions, words[0])
		}
	}
	return versions
}

// installedVersion returns the folder of a version. A prefix such as 3.12 stands for
// its latest release.
func installedVersion(root, version string) (string, bool) {
	versions := filepath.Join(root, "versions")
	if exact := filepath.Join(versions, version); exists(exact) {
		return exact, true
	}
	entries, _ := os.ReadDir(versions)
	var releases []*semver.Version
	for _, entry := range entries {
		if v, err := semver.StrictNewVersion(entry.Name()); err == nil && v.Prerelease() == "" && strings.HasPrefix(entry.Name(), version+".") {
			releases = append(releases, v)
		}
	}
	if len(releases) == 0 {
		return "", false
	}
	return filepath.Join(versions, slices.MaxFunc(releases, (*semver.Version).Compare).Original()), true
}
