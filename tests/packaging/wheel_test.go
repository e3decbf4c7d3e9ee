package packaging

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"extbuild/internal/testenv"
)

const info = "geo-1.0rc1.dist-info/"

func geoWheelNames(suffix string, more ...string) []string {
	return append(more, "geo/__init__.py", "geo/_core"+suffix, "geo/_core.pyi", "geo/py.typed", "geo/data/unit é.txt",
		info+"METADATA", info+"WHEEL", info+"RECORD", info+"entry_points.txt", info+"licenses/LICENSES/MIT.txt")
}

func geoSdistNames(more ...string) []string {
	return append(more, "PKG-INFO", "pyproject.toml", "extbuild.toml", "README.md", "LICENSES/MIT.txt", "include/area.h", "include/windows_only.h",
		"native/core.c", "src/geo/__init__.py", "src/geo/_core.pyi", "src/geo/data/unit é.txt", "tests/test_geo.py")
}

const geoMetadata = `Metadata-Version: 2.4
Name: Geo
Version: 1.0rc1
Requires-Python: >=3.10
Summary: Areas, quickly
Keywords: area,plane
Classifier: Programming Language :: C
Author-email: "Géo, the project" <geo@example.org>
License-Expression: MIT OR Apache-2.0
License-File: LICENSES/MIT.txt
Project-URL: Source, https://example.org/geo
Provides-Extra: fast-math
Requires-Dist: numpy>=2; (python_version >= '3.11') and extra == "fast-math"
Description-Content-Type: text/markdown

# Geo
`

func TestWheelAndSdistHoldTheProjectAndPleaseOthersTools(t *testing.T) {
	t.Parallel()
	p := geo(t, "")
	wheel, said := p.archive("wheel", "-v")
	expect(t, said, "tagged ", "checked "+filepath.Base(wheel))
	sdist := p.sdist()
	p.expectNames(wheel, geoWheelNames(testenv.DefaultPython(t).Suffix)...)
	p.expectNames(sdist, geoSdistNames()...)
	for _, got := range []string{p.members(wheel)[info+"METADATA"], p.members(sdist)["PKG-INFO"]} {
		if got != geoMetadata {
			t.Errorf("the metadata is\n%s", got)
		}
	}
	p.tool("twine", "check", "--strict", wheel, sdist)
	p.tool("check_wheel_contents", wheel)
	p.expectAuditwheelAgrees(wheel)

	v := p.venv().install(wheel)
	expect(t, v.Run(v.Path("bin/geo-area")).Stdout, "9 m2")
	v.prints(`from importlib.metadata import entry_points; print(*(e.load()(4) for e in entry_points(group="geo.shapes")))`, "16")
	v.prints(`
import base64, hashlib, importlib.metadata
print({f.hash.value == base64.urlsafe_b64encode(hashlib.sha256(f.read_binary()).digest()).decode().rstrip("=")
       for f in importlib.metadata.files("geo") if f.hash})`, "{True}")
}

func TestArchivesAreReproducibleAndTheSdistGivesTheSameWheel(t *testing.T) {
	t.Parallel()
	// The build reads two files that git ignores, one of them inside the package.
	p := geo(t, "-- .gitignore --\n*.h\n*.inc\n-- src/geo/table.inc --\n")
	p.add("native/core.c", `#include "../src/geo/table.inc"`)
	p.commit()
	wheel, sdist := p.wheel(), p.sdist()
	p.expectNames(sdist, geoSdistNames("src/geo/table.inc")...)

	other := p.unpacked(sdist)
	other.must(errors.Join(os.Chmod(other.Path("README.md"), 0o600), os.Chtimes(other.Path("src/geo/__init__.py"), time.Time{}, time.Unix(1e9, 0))))
	other = other.with("TZ=Asia/Tokyo")
	p.expectSameFile(wheel, other.wheel())
	p.expectSameFile(sdist, other.sdist())
	expect(t, other.with("TZ=UTC").Run("tar", "-tvf", other.with("SOURCE_DATE_EPOCH=1700000000").sdist()).Stdout, "2023-11-14")
}

func TestFilesAsPeopleSaveThemGiveTheSameMetadata(t *testing.T) {
	t.Parallel()
	p := geo(t, "")
	for _, file := range []string{"pyproject.toml", "extbuild.toml", "README.md", "src/geo/__init__.py"} {
		p.Write(file, "\ufeff"+strings.ReplaceAll(p.Read(file), "\n", "\r\n"))
	}
	moved := filepath.Join(t.TempDir(), "my проект [1]")
	p.must(os.CopyFS(moved, os.DirFS(p.Dir)))
	p = p.in(moved)
	if got := p.members(p.wheel())[info+"METADATA"]; got != geoMetadata {
		t.Errorf("the metadata is\n%s", got)
	}
	p.expectNames(p.sdist(), geoSdistNames()...)
}

func TestNothingPrivateOrBuiltIsPackedUnasked(t *testing.T) {
	t.Parallel()
	p := geo(t, "-- .gitignore --\nsecret.txt\narea.h\ncore.c\n")
	for _, file := range strings.Fields(`.env .venv/pyvenv.cfg notes.txt build/x.o src/geo/.env src/geo/prod.env src/geo/secret.txt
		src/geo/__pycache__/x.pyc src/geo/env/pyvenv.cfg src/geo/env/x.py src/geo/old.cpython-39-x86_64-linux-gnu.so src/geo/x.py~ tests/.env`) {
		p.Write(file, "private")
	}
	// Some commands of git give up at a path in a submodule.
	p.Write("src/geo/borrowed/kept.txt", "")
	p.in("src/geo/borrowed").commit()
	p.commit()
	p.Run("extbuild", "build")
	suffix := testenv.DefaultPython(t).Suffix
	p.expectNames(p.wheel(), geoWheelNames(suffix, "geo/borrowed/kept.txt")...)
	p.expectNames(p.sdist(), geoSdistNames("src/geo/borrowed/kept.txt")...)

	p.must(os.RemoveAll(p.Path("dist")))
	p.with("GIT_DIR=nowhere").refuses(1, "wheel", "git cannot tell whether it ignores")

	p.Write("src/geo/data/id.key", "private")
	p.replace("extbuild.toml", "[package]", "[package]\ninclude = ['src/geo/secret.txt', 'notes.*']\nexclude = ['tests', '**/borrowed', '*.key']")
	p.expectNames(p.wheel(), geoWheelNames(suffix, "geo/secret.txt")...)
	p.expectNames(p.sdist(), slices.DeleteFunc(geoSdistNames("src/geo/secret.txt", "notes.txt"), func(name string) bool { return name == "tests/test_geo.py" })...)
}

func TestAProjectInAnIgnoredFolderIsPackedWhole(t *testing.T) {
	t.Parallel()
	outer := newProject(t, "-- .gitignore --\nwork/\n")
	outer.must(os.CopyFS(outer.Path("work/geo"), os.DirFS(geo(t, "").Dir)))
	outer.commit()
	outer.expectNames(outer.in("work/geo").sdist(), geoSdistNames()...)
}

func needPythons(t *testing.T, labels ...string) {
	t.Helper()
	for _, label := range labels {
		testenv.Python(t, label)
	}
}

func TestEachPythonsWheelHoldsOnlyItsOwnBinary(t *testing.T) {
	t.Parallel()
	needPythons(t, "3.10", "3.12", "3.14t")
	p := geo(t, "")
	p.Run("extbuild", "build", "--python", "3.10")
	wheels := strings.Fields(p.Run("extbuild", "wheel", "--python", "3.12", "--python", "3.14t").Stdout)
	for i, label := range []string{"3.12", "3.14t"} {
		python := testenv.Python(t, label)
		expect(t, wheels[i], "-"+strings.TrimSuffix(python.ABI, "t")+"-"+python.ABI+"-")
		p.expectNames(p.Path(wheels[i]), geoWheelNames(python.Suffix)...)
	}
	p.must(os.RemoveAll(p.Path("dist")))
	p.replace("extbuild.toml", "[package]", "[package]\ninclude = ['src/geo/*.so']")
	p.refuses(2, "wheel --python 3.12", "extbuild.toml:2", "is not a module for a cp312-cp312 wheel")
}

func TestADebugPythonKeepsAssertionsAndItsWheelSaysSo(t *testing.T) {
	t.Parallel()
	p := geo(t, "")
	p.add("native/core.c", "#if defined NDEBUG == defined Py_DEBUG\n#error\n#endif")
	p.wheel()
	wheel, said := p.archive("wheel", "--python", testenv.Python(t, "3.11d").Path)
	expect(t, wheel, "-cp311-cp311d-")
	expect(t, said, "warning: this wheel is for a debug build")
}

func TestAbi3GivesOneWheelCheckedOnEveryPython(t *testing.T) {
	t.Parallel()
	needPythons(t, "3.10", "3.11", "3.13", "3.14t", "3.15")
	p := geo(t, "")
	p.add("extbuild.toml", `abi3 = "3.11"`)
	result := p.Run("extbuild", "wheel", "--python", "3.13", "--python", "3.11", "--python", "3.15", "--python", "3.14t", "--python", "3.10")
	expect(t, result.Stderr, "(Python 3.11, 3.13, 3.15)")
	if made := strings.Fields(result.Stdout); len(made) != 3 {
		t.Fatalf("made %q", made)
	}
	p.only("dist/*-cp310-cp310-*")
	p.only("dist/*-cp314-cp314t-*")
	wheel := p.only("dist/*-cp311-abi3-*")
	p.expectNames(wheel, geoWheelNames(".abi3.so")...)
	p.tool("abi3audit", "--strict", wheel)
}

func TestAnAbi3WheelFromNewerHeadersCountsReferencesToNone(t *testing.T) {
	t.Parallel()
	p := geo(t, "")
	p.add("extbuild.toml", `abi3 = "3.10"`)
	p.replace("native/core.c", "long n =", "if (side == Py_None) Py_RETURN_NONE;\nlong n =")
	p.Run("python", "-m", "zipfile", "-e", p.wheel("--python", testenv.Python(t, "3.12").Path), "unpacked")
	p.in("unpacked").Run(testenv.Python(t, "3.10").Path, "-c", "import geo\nfor _ in range(100_000): geo.area(None)")
}

func TestAbi3IsRefusedToABinaryThatLeavesTheStableABI(t *testing.T) {
	t.Parallel()
	p := geo(t, "")
	p.add("extbuild.toml", `abi3 = "3.10"`)
	p.replace("native/core.c", "#include <Python.h>", "#undef Py_LIMITED_API\n#include <Python.h>")
	p.replace("native/core.c", "long n =", "PyBuffer_Release(&(Py_buffer){0}); PyRun_SimpleString(\"\"); long n =")
	p.refuses(1, "wheel", "PyRun_SimpleStringFlags", "PyBuffer_Release (stable since 3.11)")
}

func TestVersionFromGitIsFrozenIntoTheSdist(t *testing.T) {
	t.Parallel()
	p := geo(t, "-- .gitignore --\ndist\n")
	p.replace("extbuild.toml", `{ file = "src/geo/__init__.py" }`, `"git"`)
	p.commit()
	p.refuses(1, "sdist", "extbuild.toml:2", "git tag")
	p.git("tag", "v2.4")
	expect(t, p.sdist(), "geo-2.4.tar.gz")
	p.add("README.md", "More.")
	p.commit()
	sdist := p.sdist()
	expect(t, sdist, "geo-2.5.dev1+g")
	p.expectSameFile(p.wheel(), p.unpacked(sdist).wheel())
}

func TestAWheelThatDoesNotImportIsNotDelivered(t *testing.T) {
	t.Parallel()
	p := geo(t, "")
	p.replace("extbuild.toml", "[package]", "[package]\nexclude = ['src/geo/data']")
	p.Run("extbuild", "build")
	p.with("PYTHONPATH="+p.Path("src")).refuses(1, "wheel", "does not import", "FileNotFoundError")
}

func TestAWheelWhoseDependenciesAreAbsentSaysThatItWasNotImported(t *testing.T) {
	t.Parallel()
	p := geo(t, "")
	p.add("src/geo/__init__.py", "import some_dependency")
	p.refuses(1, "wheel", "No module named 'some_dependency'")
	p.replace("pyproject.toml", "keywords", "dependencies = ['some-dependency']\nkeywords")
	_, said := p.archive("wheel")
	expect(t, said, "not import-checked", "some-dependency")
}

// bigGeo has this much data, which does not compress.
func bigGeo(t *testing.T, size int) project {
	p, data := geo(t, ""), make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	p.Write("src/geo/data/big.bin", string(data))
	return p
}

func TestAFailedWriteLeavesNoPartOfAnArchive(t *testing.T) {
	t.Parallel()
	p := bigGeo(t, 8<<20)
	for _, command := range []string{"wheel", "sdist"} {
		result := p.Try("bash", "-c", `trap "" XFSZ; ulimit -f 4096; extbuild `+command)
		expect(t, result.Stderr, syscall.EFBIG.Error(), "hint: ")
		if left, _ := filepath.Glob(p.Path("dist/*")); result.Status != 1 || len(left) > 0 {
			t.Errorf("%s: exit status %d, and it left %q", command, result.Status, left)
		}
	}
}

func TestCompiledPythonIsPackedWithItsSourcesAndItsSharedLibrary(t *testing.T) {
	t.Parallel()
	p := newProject(t, `
-- pyproject.toml --
[project]
name = "other-name"
version = "1"

[[tool.extbuild.module]]
name = "pkg"
sources = ["pkg/*.py"]
-- pkg/__init__.py --
from .a import twice as twice
-- pkg/a.py --
def twice(n: int) -> int:
    return 2 * n
`).with("VIRTUAL_ENV=" + filepath.Join(testenv.DevPython(t), "../.."))
	wheel := p.wheel()
	v := p.venv().unpack(wheel)
	v.prints("import pkg; print(pkg.twice(2), type(pkg.twice).__name__, pkg.__file__[-3:])", "4 builtin_function_or_method .so")
	v.only("lib/*/site-packages/pkg/a.py")
	p.expectNames(p.sdist(), "PKG-INFO", "pyproject.toml", "pkg/__init__.py", "pkg/a.py")
}
