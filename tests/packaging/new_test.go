package packaging

import (
	"os"
	"path/filepath"
	"testing"

	"extbuild/internal/testenv"
)

func TestANewProjectBuildsPassesItsTestAndMakesAWheel(t *testing.T) {
	t.Parallel()
	for _, language := range []string{"c", "c++", "python", "cython"} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, "")
			p.Run("extbuild", "new", "Fast-Geo", "--lang", language, "--requires", ownWheel(t))
			p = p.in("Fast-Geo")
			p.commit()
			p.Run(testenv.Need(t, "actionlint"))
			p = p.with("VIRTUAL_ENV=" + filepath.Join(testenv.DevPython(t), "../..")) // it has the generators
			p.Run("extbuild", "build")
			p.tool("pytest")
			wheel := p.wheel()
			p.tool("twine", "check", "--strict", wheel, p.sdist())
			p.tool("check_wheel_contents", wheel)
			if changed := p.Run("git", "status", "--porcelain").Stdout; changed != "" {
				t.Errorf("git sees what was built:\n%s", changed)
			}

			v := p.venv().install(p.Dir)
			expect(t, v.Run(v.python(), "-m", "unittest", "discover", "-s", p.Path("tests")).Stderr, "test", "OK")
			v.expectTyped("fast_geo", "add(1, 2)")
		})
	}
}

func TestTypeCheckersFollowAnEditableLoneModule(t *testing.T) {
	t.Parallel()
	p := newProject(t, "")
	p.Run("extbuild", "new", "demo")
	p = p.in("demo")
	v := p.venv().unpack(p.wheel("--editable"))
	p.add("src/demo.h", "static inline int added(void) { return 7; }")
	v.prints("import demo; print(demo.added())", "7")
	v.expectTyped("demo", "added()")
}

func TestAnEditableInstallRunsNoOldCode(t *testing.T) {
	t.Parallel()
	p := newProject(t, "")
	p.Run("extbuild", "new", "demo")
	p = p.in("demo")
	v := p.venv().unpack(p.wheel("--editable"))
	p.Write("later.c", "int value(void) { return 1; }")
	p.add("extbuild.toml", "[[module]]\nname = 'later'\nbind = ['later.c']")
	result := v.Try(v.python(), "-c", `import importlib, pathlib, sys, later
print(importlib.reload(later).value())
pathlib.Path(sys.argv[1]).write_text("int value(void) { return 2; }")
importlib.reload(later)`, p.Path("later.c"))
	expect(t, result.Stdout, "1")
	expect(t, result.Stderr, "ImportError: later has changed, and its old code is still loaded")
	v.prints("import later; print(later.value())", "2")

	// Another tool's path hook still sees the import.
	v.prints(`import importlib.machinery as m, sys
class Loader(m.ExtensionFileLoader): pass
sys.path_hooks.insert(0, m.FileFinder.path_hook((Loader, m.EXTENSION_SUFFIXES), (m.SourceFileLoader, [".py"])))
sys.path_importer_cache.clear()
import later
print(type(later.__loader__).__name__)`, "Loader")
}

func TestANewProjectsMagefileWorks(t *testing.T) {
	t.Parallel()
	p := newProject(t, "")
	p.Run("extbuild", "new", "demo", "--mage")
	p = p.in("demo")
	p.Run("go", "tool", "mage", "build", "wheel")
	expect(t, p.Run("python", "-c", "import demo; print(demo.add(2, 3))").Stdout, "5")
	p.only("dist/demo-0.1.0-*.whl")
}

func TestNewOverwritesNothing(t *testing.T) {
	t.Parallel()
	p := newProject(t, "-- demo/README.md --\nMine.\n")
	p.refuses(2, "new demo", filepath.Join("demo", "README.md"))
	if entries, _ := os.ReadDir(p.Path("demo")); len(entries) != 1 || p.Read("demo/README.md") != "Mine.\n" {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestNewRefusesWhatCouldNotWork(t *testing.T) {
	t.Parallel()
	p := newProject(t, "")
	for command, cause := range map[string]string{
		"new json": "standard library", "new 2fast": "cannot import", "new class": "cannot import", "new a+b": "cannot be the name",
		"new demo --lang rust": "--lang", "new demo --requires extbuild": "no index", "new demo --requires extbuild>=1": "no index",
	} {
		p.refuses(2, command, cause)
	}
	if entries, _ := os.ReadDir(p.Dir); len(entries) > 0 {
		t.Errorf("it left %v", entries)
	}
	p.Run("extbuild", "new", "demo", "--requires", "git+https://example.org/extbuild.git@v1")
	expect(t, p.Read("demo/pyproject.toml"), `requires = ["extbuild @ git+https://example.org/extbuild.git@v1"]`)
}
