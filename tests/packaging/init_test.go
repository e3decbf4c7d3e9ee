package packaging

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"extbuild/internal/testenv"
)

const plainModule = `
#include <Python.h>
int helper(void);
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_fast"};
PyObject *PyInit__fast(void) {
    PyObject *module = PyModule_Create(&definition);
    PyModule_AddStringConstant(module, "greeting", GREETING);
    PyModule_AddIntConstant(module, "helped", helper());
    return module;
}
`

func TestInitCarriesASetupScriptOver(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
-- setup.py --
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

fast = Extension("old._fast", ["c/fast.c"], define_macros=[("GREETING", '"it\'s \\"here\\""')], libraries=["m"], include_dirs=[""])
setup(
    name="old", version="3.1", license="MIT", author="The project", author_email="old@example.org",
    package_dir={"": "lib"}, packages=["old"], package_data={"old": ["*.txt"]}, scripts=["run.sh"],
    extras_require={"plot": ["numpy>=2"]}, entry_points={"console_scripts": ["old = old:main"]},
    libraries=[("helper", {"sources": ["c/helper.c"]})], ext_modules=[fast, Extension("old._other", ["other.rs"])],
    cmdclass={"build_ext": build_ext},
)
-- lib/old/__init__.py --
__version__ = "3.1"
def main():
    from . import _fast
    print(_fast.greeting, _fast.helped)
-- lib/old/words.txt --
-- lib/old/drafts/__init__.py --
-- c/helper.c --
int helper(void) { return 4; }
-- c/fast.c --`+plainModule)
	said := p.Run("extbuild", "init", "--requires", ownWheel(t)).Stderr
	expect(t, said, "old._other is left out", "its own build_ext", "scripts is not carried over")
	p.must(os.Remove(p.Path("setup.py")))
	p.replace("lib/old/__init__.py", "3.1", "3.2")
	members := p.members(p.wheel())
	expect(t, members["old-3.2.dist-info/METADATA"], "License-Expression: MIT", "The project <old@example.org>", `numpy>=2; extra == "plot"`)
	if _, packed := members["old/drafts/__init__.py"]; packed {
		t.Error("the wheel has a package that setup.py left out")
	}
	v := p.venv().install(p.Dir)
	expect(t, v.Run(v.Path("bin/old")).Stdout, `it's "here" 4`)
	v.only("lib/*/site-packages/old/words.txt")

	p.must(os.RemoveAll(p.Path("dist")))
	p.refuses(2, "init", "configured already")
}

func TestInitKeepsPyprojectAndSuppliesItsDynamicKeys(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
-- pyproject.toml --
[build-system]
requires = ["setuptools"]

[project]
name = "old"
dynamic = ["version", "dependencies"]
-- setup.py --
from setuptools import Extension, setup
setup(version=".".join("12"), install_requires=["six"], py_modules=[], ext_modules=[Extension("_fast", ["fast.c"])])
-- fast.c --
#define GREETING ""
int helper(void) { return 4; }`+plainModule)
	before := p.Read("pyproject.toml")
	expect(t, p.Run("extbuild", "init").Stderr, `build-backend = "extbuild.backend"`, "dependencies is no longer worked out")
	if p.Read("pyproject.toml") != before {
		t.Error("pyproject.toml was changed")
	}
	expect(t, p.members(p.wheel())["old-1.2.dist-info/METADATA"], "Requires-Dist: six")

	p.must(os.RemoveAll(p.Path("dist")))
	p.replace("extbuild.toml", "[package.dynamic]", "[package.dynamic]\nkeywords = []")
	p.refuses(2, "wheel", "extbuild.toml:", "keywords is not among the dynamic keys")
}

func TestInitTakesCythonSourcesAndNotTheirC(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
-- setup.py --
from Cython.Build import cythonize
from setuptools import setup
setup(name="old", version="1", packages=["old"], ext_modules=cythonize("old/*.pyx", compiler_directives={"cdivision": True}))
-- old/__init__.py --
-- old/fast.pyx --
def rest(int a, int b):
    return a % b
`)
	p.Run("extbuild", "init", "--python", testenv.DevPython(t))
	p.only("old/fast.*")
	p.venv().unpack(p.wheel("--python", testenv.DevPython(t))).prints("from old.fast import rest; print(rest(-1, 5))", "-1")
}

func TestInitBindsAFolderOfPlainC(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
-- my-lib/include/api.h --
int twice(int n);
-- my-lib/src/twice.c --
#include "api.h"
int twice(int n) { return 2 * n; }
-- my-lib/src/cli.c --
int main(void) { return 0; }
-- my-lib/tests/broken.c --
#error
`).in("my-lib")
	expect(t, p.Run("extbuild", "init").Stderr, "src/cli.c is left out")
	p.venv().unpack(p.wheel()).prints("import my_lib; print(my_lib.twice(21))", "42")
}

func TestInitKeepsALoneSourcesNameAndCompletesAConfiguredProject(t *testing.T) {
	t.Parallel()
	p := newProject(t, "-- My project (2)/fast.c --\nint one(void) { return 1; }\n").in("My project (2)")
	p.Run("extbuild", "init")
	config := p.Read("extbuild.toml") + "# Mine.\n"
	expect(t, config, `name = "fast"`)
	p.refuses(2, "init", "configured already")

	p.Write("extbuild.toml", config)
	p.must(os.Remove(p.Path("pyproject.toml")))
	p.refuses(2, "wheel", "`extbuild init`")
	if p.Run("extbuild", "init"); p.Read("extbuild.toml") != config {
		t.Error("the config was changed")
	}
	expect(t, p.wheel(), "my_project_2-0.1.0-")
}

func TestInitWritesNothingWhereItCannotHelp(t *testing.T) {
	t.Parallel()
	p := newProject(t, "")
	p.refuses(2, "init", "no C or C++ file")
	if entries, _ := os.ReadDir(p.Dir); len(entries) > 0 {
		t.Errorf("it left %v", entries)
	}
}

func TestPublishedExtensionsGiveTheirOwnWheelsFiles(t *testing.T) {
	t.Parallel()
	importable := regexp.MustCompile(`\.(py|pyi|so|typed)$`)
	for requirement, suite := range map[string]string{
		"markupsafe==3.0.4": "-m pytest --quiet tests",
		"simplejson==4.3.0": "-m pytest --quiet --pyargs simplejson.tests",
		"ujson==6.1.0":      "-m pytest --quiet tests",
		"bitarray==3.13.1":  "-m unittest bitarray.test_bitarray",
		"kiwisolver==1.5.1": "-m pytest --quiet py/tests",
		"xxhash==4.1.0":     "-m pytest --quiet tests --ignore-glob=*benchmark* --ignore-glob=*pyright*",
	} {
		t.Run(requirement, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, "").in(testenv.Sdist(t, requirement))
			said := p.Run("extbuild", "init", "--python", testenv.DevPython(t)).Stderr
			if strings.HasPrefix(requirement, "kiwisolver") {
				expect(t, said, "README.rst does not exist") // a fault of its own, which setuptools lets pass
				p.replace("pyproject.toml", "README.rst", "README.md")
			}
			ours := p.wheel("--python", testenv.DevPython(t))
			p.tool("pip", "download", "--no-deps", "--only-binary", ":all:", "--dest", "published", requirement)
			files := func(wheel string) []string {
				return slices.DeleteFunc(p.names(wheel), func(name string) bool { return !importable.MatchString(name) })
			}
			if got, want := files(ours), files(p.only("published/*.whl")); !slices.Equal(got, want) {
				t.Errorf("got  %q\nwant %q", got, want)
			}
			v := p.venv().unpack(ours)
			// It borrows pytest from the tools' environment, which comes after its own.
			const site = "lib/python*/site-packages"
			v.in(v.only(site)).Write("tools.pth", p.in(filepath.Join(testenv.DevPython(t), "../..")).only(site))
			if tests := regexp.MustCompile(` ((py/)?tests)`).FindStringSubmatch(suite); tests != nil {
				v.must(os.CopyFS(v.Path(tests[1]), os.DirFS(p.Path(tests[1]))))
			}
			v.Run(v.python(), strings.Fields(suite)...)
		})
	}
}
