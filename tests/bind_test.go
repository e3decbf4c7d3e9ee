package tests

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"extbuild/detect"
	"extbuild/internal/testenv"
)

const strictWarnings = "-Wall -Wextra -Werror"

// copied makes a project of a folder in the checkout, without what a build there left.
func copied(t *testing.T, dir string) *testenv.Project {
	t.Helper()
	p := testenv.NewProject(t, "")
	root := filepath.Join(testenv.Root(), dir)
	err := filepath.WalkDir(root, func(path string, entry os.DirEntry, err error) error {
		switch name := filepath.Base(path); {
		case err != nil:
			return err
		case entry.IsDir() && (name == ".extbuild" || name == "__pycache__"):
			return filepath.SkipDir
		case entry.IsDir() || strings.HasSuffix(name, ".so") || strings.HasSuffix(name, ".pyi"):
			return nil
		}
		content, err := os.ReadFile(path)
		p.Write(strings.TrimPrefix(path, root), string(content))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// useCompiler builds with GCC or Clang, with warnings as errors and with these flags.
func useCompiler(t *testing.T, p *testenv.Project, family, flags string) {
	t.Helper()
	c, cxx := testenv.Need(t, family), testenv.Need(t, map[string]string{"gcc": "g++", "clang": "clang++"}[family])
	p.Env = append(p.Env, "CC="+c, "CXX="+cxx, "CFLAGS="+strictWarnings+" "+flags, "CXXFLAGS="+strictWarnings+" "+flags)
}

func unittest(p *testenv.Project, python string, args ...string) {
	p.Run(python, append([]string{"-X", "faulthandler", "-m", "unittest"}, args...)...)
}

// checkStubs holds the stubs to mypy --strict, and to the modules as they were built.
func checkStubs(t *testing.T, p *testenv.Project, modules ...string) {
	t.Helper()
	args := []string{"-m", "mypy", "--strict"}
	for _, module := range modules {
		args = append(args, "-m", module)
	}
	p.Run(testenv.DevPython(t), args...)
	p.Run(testenv.DevPython(t), append([]string{"-m", "mypy.stubtest"}, modules...)...)
}

func TestSteroidOnEveryPythonAndCompiler(t *testing.T) {
	t.Parallel()
	for _, python := range testenv.Pythons(t) {
		for _, family := range []string{"gcc", "clang"} {
			t.Run(python.Label()+"/"+family, func(t *testing.T) {
				t.Parallel()
				p := copied(t, "examples/steroid")
				config, err := os.ReadFile(filepath.Join(testenv.Root(), "extbuild.toml"))
				if err != nil {
					t.Fatal(err)
				}
				p.Write("extbuild.toml", strings.ReplaceAll(string(config), "examples/steroid/", ""))
				useCompiler(t, p, family, "")
				p.Run("extbuild", "build", "--python", python.Path)
				unittest(p, python.Path)
			})
		}
	}
}

func TestBindingsWithNumPyAndStubs(t *testing.T) {
	t.Parallel()
	p := copied(t, "tests/testdata/bind")
	useCompiler(t, p, "gcc", "")
	p.Run("extbuild", "build", "--python", testenv.DevPython(t))
	unittest(p, testenv.DevPython(t))
	checkStubs(t, p, "plain", "values", "objects", "callbacks", "raw")
}

// bindOn runs the binding tests on one more interpreter. Unoptimised, they compile in a third of the time.
func bindOn(t *testing.T, python *detect.Python, family, flags string) *testenv.Project {
	t.Helper()
	p := copied(t, "tests/testdata/bind")
	useCompiler(t, p, family, "-O0 "+flags)
	p.Run("extbuild", "build", "--python", python.Path)
	unittest(p, python.Path)
	return p
}

func TestBindingsOnOtherPythons(t *testing.T) {
	t.Parallel()
	for label, family := range map[string]string{"3.10": "clang", "3.14t": "clang", "3.15": "gcc"} {
		t.Run(label, func(t *testing.T) {
			t.Parallel()
			// A large module's glue is compact, and this shows that it behaves alike.
			bindOn(t, testenv.Python(t, label), family, map[string]string{"3.15": "-DEB_COMPACT"}[label])
		})
	}
}

func TestBindingsLeakNoReferences(t *testing.T) {
	t.Parallel()
	for _, python := range testenv.Pythons(t) {
		if python.Debug {
			bindOn(t, python, "clang", "").Run(python.Path, "leaks.py")
			return
		}
	}
	testenv.Missing(t, "a debug Python")
}

func TestBindingsUnderTheStableABI(t *testing.T) {
	t.Parallel()
	p := copied(t, "tests/testdata/bind")
	p.Write("extbuild.toml", strings.ReplaceAll(p.Read("extbuild.toml"), "[[module]]", "[[module]]\nabi3 = \"3.11\""))
	useCompiler(t, p, "clang", "-O0")
	p.Run("extbuild", "build", "--python", testenv.Python(t, "3.11").Path)
	unittest(p, testenv.DevPython(t))
	unittest(p, testenv.Python(t, "3.13").Path)
}

func TestBindingsUnderSanitizers(t *testing.T) {
	t.Parallel()
	p, python := copied(t, "tests/testdata/bind"), testenv.Python(t, "3.12").Path
	useCompiler(t, p, "gcc", "-O0 -fno-sanitize-recover=all")
	p.Run("extbuild", "matrix", "--sanitize", "--python", python, "--test", "PYTHONMALLOC=malloc {python} -m unittest")
}

func TestRealLibraries(t *testing.T) {
	t.Parallel()
	for _, project := range []struct{ dir, family, headers, modules string }{
		{"examples/zlib", "gcc", "zlib.h", "libz"},
		{"examples/sqlite", "clang", "sqlite3.h", "minidb"},
		{"examples/pugixml", "gcc", "pugixml.hpp", "pugi"},
		{
			"tests/testdata/libraries", "clang",
			"zstd.h re2/re2.h cjson/cJSON.h lz4.h yaml.h leveldb/db.h tinyxml2.h jsoncpp/json/json.h box2d/box2d.h",
			"libzstd re2 cjson lz4 libyaml leveldb tinyxml2 jsoncpp box2d",
		},
	} {
		t.Run(filepath.Base(project.dir), func(t *testing.T) {
			t.Parallel()
			for header := range strings.FieldsSeq(project.headers) {
				testenv.NeedHeader(t, header)
			}
			p := copied(t, project.dir)
			useCompiler(t, p, project.family, "-O0")
			p.Run("extbuild", "build", "--python", testenv.DevPython(t))
			unittest(p, testenv.DevPython(t))
			checkStubs(t, p, strings.Fields(project.modules)...)
		})
	}
}

func TestHeaderTranscripts(t *testing.T) {
	t.Parallel()
	testenv.Scripts(t, "testdata/headers")
}

func TestValuesCrossTheGlueOfGeneratedHeaders(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ seed, family, flags string }{{"1", "gcc", ""}, {"2", "clang", ""}, {"3", "gcc", "-DEB_COMPACT"}} {
		t.Run(c.seed, func(t *testing.T) {
			t.Parallel()
			p := copied(t, "tests/testdata/generated")
			useCompiler(t, p, c.family, "-O0 "+c.flags)
			p.Run("python", "generated.py", "write", c.seed)
			p.Run("extbuild", "build")
			p.Run("python", "generated.py", "check", c.seed)
		})
	}
}
