package detect

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"extbuild/internal/cache"
)

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := cache.WriteFile(path, []byte(content)); err != nil {
		t.Fatal(err)
	}
	if err := os.Chmod(path, 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

func headers(t *testing.T, dir string, minor int) string {
	write(t, filepath.Join(dir, "Python.h"), "")
	write(t, filepath.Join(dir, "pyconfig.h"), "")
	write(t, filepath.Join(dir, "patchlevel.h"), fmt.Sprintf("#define PY_MAJOR_VERSION 3\n#define PY_MINOR_VERSION  %d\n", minor))
	return dir
}

// install writes a script that answers as Python 3.minor would, and counts its runs.
// Later facts override the usual ones.
func install(t *testing.T, prefix string, minor int, facts ...string) string {
	path := filepath.Join(prefix, "bin", "python3")
	usual := []string{
		fmt.Sprintf("version=3.%d.1", minor), "implementation=cpython", "executable=" + path, "prefix=" + prefix,
		"include=" + headers(t, filepath.Join(prefix, "headers"), minor), fmt.Sprintf("EXT_SUFFIX=.cpython-3%d-x86_64-linux-gnu.so", minor),
	}
	return write(t, path, fmt.Sprintf("#!/bin/sh\necho >>'%s/runs'\nprintf '%%s\\0' '%s'\n", prefix, strings.Join(append(usual, facts...), "' '")))
}

// emptyMachine hides the real interpreters, and returns a finder and the home folder.
func emptyMachine(t *testing.T) (Finder, string) {
	home := t.TempDir()
	for _, name := range strings.Fields("VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT PYENV_VERSION PYENV_DIR XDG_DATA_HOME MAMBA_ROOT_PREFIX UV_PYTHON_INSTALL_DIR") {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", home)
	t.Setenv("PATH", filepath.Join(home, "bin"))
	return Finder{Dir: filepath.Join(home, "."), Store: cache.Store{Dir: t.TempDir()}}, home
}

func choose(t *testing.T, f Finder, choice string) *Python {
	t.Helper()
	p, err := f.Choose(t.Context(), choice, Versions{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestVersionsAdmit(t *testing.T) {
	pythons := []*Python{{Version: "3.10.4"}, {Version: "3.12.1"}, {Version: "3.14.0"}, {Version: "3.14.0", FreeThreaded: true}}
	for text, want := range map[string]string{
		"": "yyyy", "3": "yyyn", "3.1": "nnnn", "3.10": "ynnn", "3.14": "nnyn", "3.14t": "nnny", "3.12.1": "nynn",
		">=3.11, <3.14": "nynn", "~=3.12": "nyyy", "~=3.12.0": "nynn", "==3.12.*": "nynn", ">=3.10,!=3.12.*": "ynyy",
		">=3.14.0rc1": "nnyy", ">3.10": "yyyy", "<=3.12": "ynnn",
	} {
		versions, err := ParseVersions(text)
		got := ""
		for _, p := range pythons {
			got += map[bool]string{true: "y", false: "n"}[versions.Admits(p)]
		}
		if err != nil || got != want {
			t.Errorf("%q admits %s (%v), want %s", text, got, err, want)
		}
	}
}

func TestInstallationsOffPathAreFound(t *testing.T) {
	f, home := emptyMachine(t)
	install(t, home+"/.pyenv/versions/3.11.1", 11)
	install(t, home+"/.local/share/uv/python/cpython-3.12", 12)
	install(t, home+"/miniforge3/envs/work", 13)
	for version, origin := range map[string]string{"3.11": "pyenv", "3.12": "uv", ">=3.13": "conda"} {
		if p := choose(t, f, version); p.Origin != origin {
			t.Errorf("%s came from %s, want %s", version, p.Origin, origin)
		}
	}
}

func TestDefaultIsActiveThenDotVenvThenPath(t *testing.T) {
	f, home := emptyMachine(t)
	for minor, prefix := range []string{home, home + "/.venv", home + "/active"} {
		if err := os.Symlink(install(t, prefix, 10+minor), prefix+"/bin/python"); err != nil {
			t.Fatal(err)
		}
		if minor == 2 {
			t.Setenv("VIRTUAL_ENV", prefix)
		}
		if p := choose(t, f, ""); p.Prefix != prefix {
			t.Errorf("chose %s, want the one in %s", p.Path, prefix)
		}
	}
}

func TestInterpreterIsAskedOnceUntilItChanges(t *testing.T) {
	f, home := emptyMachine(t)
	install(t, home, 11)
	time.Sleep(20 * time.Millisecond) // a file as new as the clock's tick is not trusted
	choose(t, f, "")
	choose(t, f, "")
	if runs, _ := os.ReadFile(home + "/runs"); len(runs) != 1 {
		t.Errorf("it ran %d times", len(runs))
	}
	install(t, home, 12)
	if p := choose(t, f, ""); p.Minor != 12 {
		t.Errorf("after an upgrade it is still %s", p.Version)
	}
}

func TestPyenvShimFollowsTheSelectedVersion(t *testing.T) {
	f, home := emptyMachine(t)
	install(t, home+"/.pyenv/versions/3.11.1", 11)
	install(t, home+"/.pyenv/versions/3.12.1", 12)
	t.Setenv("PATH", filepath.Dir(write(t, home+"/.pyenv/shims/python3", "#!/bin/sh\nexit 127")))
	for _, step := range []struct{ file, version, want string }{
		{"/.pyenv/version", "3.12.1", "3.12"}, {"/.python-version", "3.11\r\n", "3.11"}, {"/.python-version", "# note\n3.12", "3.12"},
	} {
		write(t, home+step.file, step.version)
		if p := choose(t, f, ""); p.Label() != step.want {
			t.Errorf("with %q in %s, chose %s", step.version, step.file, p.Label())
		}
	}
	dead := write(t, home+"/.pyenv/shims/python3.11", "#!/bin/sh\nexit 127")
	if !slices.ContainsFunc(f.All(t.Context()), func(p *Python) bool { return p.Path == dead && strings.Contains(p.Problem, "pyenv has selected") }) {
		t.Error("a shim that leads nowhere was run, or is not listed")
	}
}

func TestUnusableInterpretersAreListedWithTheReason(t *testing.T) {
	f, home := emptyMachine(t)
	f.Timeout = 2 * time.Second
	versions := home + "/.pyenv/versions/"
	want := map[string]string{
		write(t, versions+"a/bin/python3", "#!/bin/sh\nexec /bin/sleep 60"):            "no answer in 2s",
		write(t, versions+"b/bin/python3", "#!/bin/sh\necho hello"):                    "does not answer as a Python",
		install(t, versions+"c", 8):                                                    "3.8 is not supported",
		install(t, versions+"d", 11, "implementation=pypy"):                            "pypy is not supported",
		install(t, versions+"e", 11, "EXT_SUFFIX=.cpython-312-x86_64-linux-gnu.so"):    "gives the suffix",
		install(t, versions+"f", 11, "include=/gone", "INCLUDEPY=/gone/too"):           "Python.h is not in /gone or /gone/too",
		install(t, versions+"g", 11, "include="+headers(t, home+"/other-headers", 12)): "which is for Python 3.12",
	}
	for _, p := range f.All(t.Context()) {
		if reason, ok := want[p.Path]; ok && strings.Contains(p.Problem, reason) {
			delete(want, p.Path)
		}
	}
	if len(want) > 0 {
		t.Errorf("not reported: %v", want)
	}
	if _, err := f.Choose(t.Context(), versions+"f", Versions{}); err == nil || !strings.Contains(err.Error(), "python3.11-dev") {
		t.Errorf("missing headers gave %v", err)
	}
}

func TestHeadersAreFoundWhereverTheyAre(t *testing.T) {
	f, home := emptyMachine(t)
	good := headers(t, home+"/good", 12)
	for i, facts := range [][]string{{"include=" + good, "INCLUDEPY=/dead"}, {"include=", "INCLUDEPY=" + good}} {
		if p := choose(t, f, install(t, fmt.Sprint(home, "/", i), 12, facts...)); !slices.Equal(p.IncludeDirs, []string{good}) {
			t.Errorf("with %q, the headers are in %q", facts, p.IncludeDirs)
		}
	}
}
