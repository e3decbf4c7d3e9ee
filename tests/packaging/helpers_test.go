// Package packaging tests how extbuild is installed, and the projects and archives that it makes.
package packaging

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"extbuild/internal/devenv"
	"extbuild/internal/testenv"
)

//go:embed testdata/geo.txtar
var geoFiles string

// A project is a test's folder, with the tools of packaging at hand.
type project struct {
	*testenv.Project
	t *testing.T
}

func newProject(t *testing.T, files string) project {
	return project{testenv.NewProject(t, files), t}
}

// geo returns the usual project, with any further files.
func geo(t *testing.T, more string) project { return newProject(t, geoFiles+more) }

// installableGeo names extbuild's wheel as its build requirement.
func installableGeo(t *testing.T) project {
	p := geo(t, "")
	p.replace("pyproject.toml", "/WHEEL", ownWheel(t))
	return p
}

func (p project) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// in returns the same project, with commands running in one of its folders or in another.
func (p project) in(dir string) project {
	moved := *p.Project
	if moved.Dir = dir; !filepath.IsAbs(dir) {
		moved.Dir = p.Path(dir)
	}
	return project{&moved, p.t}
}

// with returns the same project, with more settings in its environment.
func (p project) with(settings ...string) project {
	p = p.in(".")
	p.Env = slices.Concat(p.Env, settings)
	return p
}

func (p project) replace(file, old, replacement string) {
	p.t.Helper()
	expect(p.t, p.Read(file), old)
	p.Write(file, strings.Replace(p.Read(file), old, replacement, 1))
}

func (p project) add(file, text string) { p.Write(file, p.Read(file)+text+"\n") }

// tool runs a module of requirements-dev.txt, and returns all that it printed.
func (p project) tool(module string, args ...string) string {
	p.t.Helper()
	result := p.Run(testenv.DevPython(p.t), append([]string{"-m", module}, args...)...)
	return result.Stdout + result.Stderr
}

func (p project) git(args ...string) {
	p.t.Helper()
	p.Run(testenv.Need(p.t, "git"), append([]string{"-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"}, args...)...)
}

func (p project) commit() {
	p.t.Helper()
	p.git("init", "--quiet")
	p.git("add", ".")
	p.git("commit", "--quiet", "--message", "Test")
}

// archive runs a command that makes one archive, and returns its path and the diagnostics.
func (p project) archive(args ...string) (path, said string) {
	p.t.Helper()
	result := p.Run("extbuild", args...)
	if path = strings.TrimSuffix(result.Stdout, "\n"); !filepath.IsAbs(path) {
		path = p.Path(path)
	}
	return path, result.Stderr
}

func (p project) wheel(flags ...string) string {
	p.t.Helper()
	path, _ := p.archive(append([]string{"wheel"}, flags...)...)
	return path
}

func (p project) sdist() string {
	p.t.Helper()
	path, _ := p.archive("sdist")
	return path
}

// only returns the one file that a glob matches.
func (p project) only(glob string) string {
	p.t.Helper()
	matches, _ := fs.Glob(os.DirFS(p.Dir), glob)
	if len(matches) != 1 {
		p.t.Fatalf("%s matches %q", glob, matches)
	}
	return p.Path(matches[0])
}

// refuses expects a command to end with this status and these words, and to leave nothing in dist/.
func (p project) refuses(status int, command string, words ...string) {
	p.t.Helper()
	result := p.Try("extbuild", strings.Fields(command)...)
	if result.Status != status {
		p.t.Fatalf("%s: exit status %d, want %d\n%s", command, result.Status, status, result.Stderr)
	}
	expect(p.t, result.Stderr, append(words, "hint: ")...)
	if left, _ := os.ReadDir(p.Path("dist")); len(left) > 0 {
		p.t.Errorf("%s left %v in dist/", command, left)
	}
}

// A venv is an empty environment, away from any project. Its commands run where nothing else is importable.
type venv struct{ project }

func (p project) venv() venv {
	dir := p.t.TempDir()
	p.Run("python", "-m", "venv", "--without-pip", dir)
	return venv{p.in(dir).with("VIRTUAL_ENV=" + dir)}
}

func (v venv) python() string { return v.Path("bin/python") }

func (v venv) install(args ...string) venv {
	v.t.Helper()
	v.tool("pip", append([]string{"--python", v.python(), "install", "--no-compile"}, args...)...)
	return v
}

// unpack installs a wheel with uv, which is quicker about it than pip.
func (v venv) unpack(wheel string) venv {
	v.t.Helper()
	v.uv("pip", "install", "--python", v.python(), "--no-deps", wheel)
	return v
}

func (p project) uv(args ...string) {
	p.t.Helper()
	p.tool("uv", append([]string{"--offline", "--no-config", "--cache-dir", p.t.TempDir()}, args...)...)
}

func (v venv) prints(code, want string) {
	v.t.Helper()
	if got := strings.TrimSpace(v.Run(v.python(), "-c", code).Stdout); got != want {
		v.t.Fatalf("%s: got %q, want %q", code, got, want)
	}
}

var madeByMage = sync.OnceValues(func() (string, error) {
	command := exec.Command("go", "tool", "mage", "dist", "-out="+devenv.Path("dist"))
	command.Dir = testenv.Root()
	out, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("mage dist: %w\n%s", err, exit.Stderr)
	}
	return filepath.Join(testenv.Root(), strings.TrimSpace(string(out))), err
})

// ownWheel returns the path of the wheel that installs extbuild.
func ownWheel(t *testing.T) string {
	t.Helper()
	path, err := madeByMage()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// members returns the content of each file in a wheel, or in an sdist's top folder.
func (p project) members(archive string) map[string]string {
	p.t.Helper()
	found := map[string]string{}
	keep := func(name string, content io.Reader) {
		text, err := io.ReadAll(content)
		p.must(err)
		if !strings.HasSuffix(name, "/") {
			found[name] = string(text)
		}
	}
	if strings.HasSuffix(archive, ".whl") {
		wheel, err := zip.OpenReader(archive)
		p.must(err)
		defer wheel.Close()
		for _, member := range wheel.File {
			content, err := member.Open()
			p.must(err)
			keep(member.Name, content)
		}
		return found
	}
	file, err := os.Open(archive)
	p.must(err)
	defer file.Close()
	plain, err := gzip.NewReader(file)
	p.must(err)
	for sdist := tar.NewReader(plain); ; {
		header, err := sdist.Next()
		if errors.Is(err, io.EOF) {
			return found
		}
		p.must(err)
		_, name, _ := strings.Cut(header.Name, "/")
		keep(name, sdist)
	}
}

func (p project) names(archive string) []string { return slices.Sorted(maps.Keys(p.members(archive))) }

func (p project) expectNames(archive string, want ...string) {
	p.t.Helper()
	slices.Sort(want)
	if got := p.names(archive); !slices.Equal(got, want) {
		p.t.Errorf("%s holds\n%q, want\n%q", filepath.Base(archive), got, want)
	}
}

func (p project) expectSameFile(a, b string) {
	p.t.Helper()
	first, err := os.ReadFile(a)
	p.must(err)
	second, err := os.ReadFile(b)
	p.must(err)
	if a == b || filepath.Base(a) != filepath.Base(b) || string(first) != string(second) {
		p.t.Errorf("%s and %s are not two equal files", a, b)
	}
}

// unpacked returns the project in an sdist, with a cache of its own.
func (p project) unpacked(sdist string) project {
	fresh := newProject(p.t, "")
	fresh.OwnCache()
	fresh.Run("tar", "-xf", sdist, "--strip-components=1")
	return fresh
}

// platformOf returns the last part of a wheel's tag.
func platformOf(wheel string) string {
	return strings.TrimSuffix(wheel[strings.LastIndex(wheel, "-")+1:], ".whl")
}

func (p project) expectAuditwheelAgrees(wheel string) {
	p.t.Helper()
	said := strings.Join(strings.Fields(p.tool("auditwheel", "show", wheel)), " ")
	expect(p.t, said, `consistent with the following platform tag: "`+platformOf(wheel)+`"`)
}

func expect(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is not in:\n%s", part, text)
		}
	}
}

// expectTyped asks mypy for the type of a call that returns an int.
func (v venv) expectTyped(module, call string) {
	v.t.Helper()
	v.Write("use.py", "import "+module+"\nreveal_type("+module+"."+call+")\n")
	expect(v.t, v.tool("mypy", "--strict", "--python-executable", v.python(), "use.py"), `int"`)
}
