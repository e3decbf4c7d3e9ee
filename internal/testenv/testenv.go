// Package testenv gives tests the real things that they run: the extbuild command,
// interpreters, compilers and libraries. What is missing skips the test by name,
// or fails it when CI=true.
package testenv

import (
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"extbuild/detect"
	"extbuild/internal/devenv"
)

// Root returns the top of the checkout.
func Root() string { return devenv.Root() }

// Missing ends a test that needs something which this machine lacks.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is missing, and CI must run every test", what)
	}
	t.Skipf("needs %s", what)
}

// Need returns the path of a program on PATH.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Missing(t, program)
	}
	return path
}

// NeedHeader makes sure that the compiler finds a library's header, such as zlib.h.
func NeedHeader(t testing.TB, header string) {
	t.Helper()
	if !hasHeader(header) {
		Missing(t, "<"+header+">")
	}
}

func hasHeader(header string) bool {
	probe := exec.CommandContext(context.Background(), "c++", "-E", "-x", "c++", "-")
	probe.Stdin = strings.NewReader("#if !__has_include(<" + header + ">)\n#error\n#endif\n")
	return probe.Run() == nil
}

var extbuild = sync.OnceValues(func() (string, error) {
	// go test reuses a result until a file that the test opened changes.
	_ = filepath.WalkDir(Root(), func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() && path != Root() && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		return nil
	})
	return devenv.Extbuild(context.Background())
})

// Extbuild returns the path of the command, which is built once.
func Extbuild(t testing.TB) string { return must(t, extbuild) }

var devPython = sync.OnceValues(func() (string, error) { return devenv.Python(context.Background()) })

// DevPython returns the interpreter that has the packages of requirements-dev.txt.
// Their programs lie beside it.
func DevPython(t testing.TB) string { return must(t, devPython) }

var defaultPython = sync.OnceValues(func() (*detect.Python, error) {
	return devenv.Finder().Choose(context.Background(), "", detect.Versions{})
})

// DefaultPython returns the interpreter that a build takes when none is named.
func DefaultPython(t testing.TB) *detect.Python { return must(t, defaultPython) }

func must[T any](t testing.TB, get func() (T, error)) T {
	t.Helper()
	value, err := get()
	if err != nil {
		t.Fatal(err)
	}
	return value
}

var pythons = sync.OnceValue(func() []*detect.Python {
	usable, _ := devenv.Finder().ChooseAll(context.Background(), "", detect.Versions{})
	return usable
})

// Pythons returns one usable interpreter of each ABI, oldest first.
func Pythons(t testing.TB) []*detect.Python {
	t.Helper()
	if len(pythons()) == 0 {
		t.Fatal("found no Python with headers")
	}
	return slices.Clone(pythons())
}

// Python returns the interpreter with a label such as 3.12, 3.14t or 3.11d.
func Python(t testing.TB, label string) *detect.Python {
	t.Helper()
	p := labelled(label)
	if p == nil {
		Missing(t, "Python "+label)
	}
	return p
}

func labelled(label string) *detect.Python {
	for _, p := range pythons() {
		if p.Label() == label {
			return p
		}
	}
	return nil
}

// steering lists the variables by which a developer's shell would change what tests build.
var steering = strings.Fields(`CC CXX CPPFLAGS CFLAGS CXXFLAGS LDFLAGS PYTHONPATH PYTHON MAKEFLAGS NO_COLOR
	EXTBUILD_CACHE EXTBUILD_CACHE_SIZE EXTBUILD_LAUNCHER`)

// Environ returns the environment for commands under test. It has extbuild first on
// PATH, then the default interpreter, and a cache that all tests share.
func Environ(t testing.TB) []string {
	env := slices.DeleteFunc(os.Environ(), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return name == "PATH" || name == "PWD" || slices.Contains(steering, name)
	})
	path := []string{filepath.Dir(Extbuild(t)), filepath.Dir(DefaultPython(t).Path), os.Getenv("PATH")}
	return append(env, "PATH="+strings.Join(path, ":"), "EXTBUILD_CACHE="+devenv.Path("cache"))
}

// Sdist unpacks a published source distribution, such as "markupsafe==3.0.2", into a
// temporary folder, which it returns. The archive is downloaded once.
func Sdist(t testing.TB, requirement string) string {
	t.Helper()
	archive := must(t, func() (string, error) { return devenv.Sdist(t.Context(), requirement) })
	dir := t.TempDir()
	if out, err := exec.CommandContext(t.Context(), "tar", "-xf", archive, "-C", dir, "--strip-components=1").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return dir
}
