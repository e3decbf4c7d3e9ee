package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"extbuild/internal/testenv"
)

func TestTypedTranscripts(t *testing.T) {
	t.Parallel()
	testenv.Scripts(t, "testdata/typed")
}

// typedProject builds for the interpreter that has the generators, which it returns too.
func typedProject(t *testing.T, dir string) (*testenv.Project, string) {
	t.Parallel()
	p, python := testenv.NewProject(t, ""), testenv.DevPython(t)
	p.Env = append(p.Env, "VIRTUAL_ENV="+filepath.Dir(filepath.Dir(python)))
	if dir != "" {
		if err := os.CopyFS(p.Dir, os.DirFS(dir)); err != nil {
			t.Fatal(err)
		}
	}
	return p, python
}

func TestTypedFastPathsAgreeWithTheInterpreter(t *testing.T) {
	p, python := typedProject(t, "testdata/typed")
	p.Run("extbuild", "build", "fast_paths.py")
	p.Run(python, "compare_fast_paths.py")
}

func TestTypedFilesAsPeopleSaveThem(t *testing.T) {
	p, python := typedProject(t, "")
	const code = "\ufeffdef größe(text: str) -> int:\r\n    return len(text + 'é')\r\n"
	p.Write("a b#$c/größe.py", code)
	p.Write("a b#$c/maß.pyx", code)
	p.Run("extbuild", "build", "a b#$c/größe.py")
	p.Env = append(p.Env, "CFLAGS=-O0")
	p.Dir = p.Path("a b#$c")
	p.Run("extbuild", "build", "maß.pyx")
	p.Run(python, "-c", "import größe, maß; assert größe.größe('ab') == maß.größe('ab') == 3 and größe.__file__.endswith('.so')")
	p.Write("größe.py", strings.Replace(code, "é", "éé", 1))
	p.Run(python, "-c", "import größe; assert größe.größe('ab') == 4")
}

func TestTypedExample(t *testing.T) {
	p, python := typedProject(t, "../examples/typed")
	p.Run("extbuild", "build", "--pgo", "{python} compare.py")
	if out := p.Run(python, "-W", "error", "compare.py").Stdout; strings.Count(out, "x faster") != 4 {
		t.Errorf("got:\n%s", out)
	}
}

// tomli's sdist has no tests, but CPython ships them as those of its copy, tomllib.
func TestTypedTomli(t *testing.T) {
	p, python := typedProject(t, testenv.Sdist(t, "tomli==2.2.1"))
	var suite string
	for _, other := range testenv.Pythons(t) {
		if found, _ := filepath.Glob(other.Stdlib + "/test/test_tomllib/test_data.py"); found != nil && suite == "" {
			suite = filepath.Dir(found[0])
		}
	}
	if suite == "" {
		testenv.Missing(t, "a Python with its test package")
	}
	if err := os.CopyFS(p.Path("src/suite"), os.DirFS(suite)); err != nil {
		t.Fatal(err)
	}
	p.Write("src/suite/__init__.py", "import tomli as tomllib\nassert not hasattr(tomllib.loads, '__code__')\n")
	// Only tomllib renames the module of its exception: with tomli's source too, this test fails.
	p.Write("src/suite/test_error.py", strings.Replace(p.Read("src/suite/test_error.py"), "def test_module_name", "def only_for_tomllib", 1))
	p.Write("extbuild.toml", "[[module]]\nname = 'tomli'\nsources = ['src/tomli/*.py']\n")
	p.Run("extbuild", "build")
	p.Dir = p.Path("src")
	p.Run(python, "-m", "unittest", "suite.test_data", "suite.test_error", "suite.test_misc")
}

func TestTypedMsgpack(t *testing.T) {
	p, python := typedProject(t, testenv.Sdist(t, "msgpack==1.2.4"))
	p.Write("extbuild.toml", "[[module]]\nname = 'msgpack._cmsgpack'\nsources = ['msgpack/_cmsgpack.pyx']\n")
	p.Run("extbuild", "build")
	p.Run(python, "-c", "import msgpack; assert msgpack.Packer.__module__ == 'msgpack._cmsgpack'")
	p.Run(python, "-m", "pytest", "-q", "test")
}
