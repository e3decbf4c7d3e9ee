package packaging

import (
	"debug/elf"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"extbuild/internal/devenv"
	"extbuild/internal/testenv"
)

// withLibraries makes geo need libouter, which needs a versioned symbol of libinner. Both lie
// outside the project, and only libouter's folder is named. It returns their home.
func withLibraries(p project) project {
	home := newProject(p.t, `
-- inner/inner.c --
long square(long n) { return n * n; }
-- inner/inner.map --
INNER_1 { global: square; local: *; };
-- outer/outer.c --
long square(long);
long outer(long n) { return square(n); }
`)
	home.Run("cc", "-shared", "-fPIC", "-s", "-Wl,-soname=libinner.so.1,--version-script=inner/inner.map", "inner/inner.c", "-o", "inner/libinner.so.1")
	home.Run("cc", "-shared", "-fPIC", "-Wl,-rpath="+home.Path("inner"), "outer/outer.c", "inner/libinner.so.1", "-o", "outer/libouter.so")
	p.Write("include/area.h", "long outer(long);\n#define AREA outer\n")
	p.add("extbuild.toml", "libraries = ['outer']\nlibrary-dirs = ['"+home.Path("outer")+"']")
	return home
}

func TestOutsideLibrariesAreVendoredWithTheirOwnDependencies(t *testing.T) {
	t.Parallel()
	p := geo(t, "")
	home := withLibraries(p)
	wheel, said := p.archive("wheel")
	expect(t, said, "vendored "+home.Path("outer/libouter.so"), "vendored "+home.Path("inner/libinner.so.1"))
	p.must(os.RemoveAll(home.Dir))
	p.expectAuditwheelAgrees(wheel)
	p.tool("check_wheel_contents", wheel)
	v := p.venv().unpack(wheel)
	v.prints("import geo; print(geo.area(7))", "49")
	for _, glob := range []string{"_core.*.so", "geo.libs/libouter-????????.so.0", "geo.libs/libinner-????????.so.1"} {
		binary, err := elf.Open(v.only("lib/*/site-packages/geo/" + glob))
		p.must(err)
		defer binary.Close()
		if paths, _ := binary.DynString(elf.DT_RUNPATH); len(paths) > 0 && (!strings.HasPrefix(paths[0], "$ORIGIN") || strings.Contains(paths[0], ":")) {
			t.Errorf("%s searches %q", glob, paths)
		}
	}
}

func TestAnExternalLibraryIsLeftToTheSystem(t *testing.T) {
	t.Parallel()
	p := geo(t, "")
	home := withLibraries(p)
	p.replace("extbuild.toml", "[package]", "[package]\nexternal = ['libouter.*']")
	p.refuses(1, "wheel", "libouter.so: cannot open")
	p.expectNames(p.with("LD_LIBRARY_PATH="+home.Path("outer")).wheel(), geoWheelNames(testenv.DefaultPython(t).Suffix)...)
}

func TestTheTagFollowsFromASymbolAndLibstdcxxIsNotVendored(t *testing.T) {
	t.Parallel()
	p := geo(t, `-- native/text.cpp --
#include <stdexcept>
extern "C" long checked(long n) {
    try {
        throw std::runtime_error("caught");
    } catch (const std::exception &) {
        return n * n;
    }
}
`)
	p.Write("include/area.h", "long checked(long);\n#define AREA checked\n")
	p.replace("extbuild.toml", "*.c", "*.c*")
	wheel, said := p.archive("wheel", "-v")
	expect(t, said, "-manylinux_2_24_", "needs std::runtime_error::runtime_error(char const*)@GLIBCXX_3.4.21")
	p.expectNames(wheel, geoWheelNames(testenv.DefaultPython(t).Suffix)...)
	p.expectAuditwheelAgrees(wheel)

	// A static copy must stay private, whichever of the two is loaded first.
	v := p.venv().unpack(p.with("LDFLAGS=-static-libstdc++").wheel("--out", "static"))
	const system = `ctypes.CDLL("libstdc++.so.6", ctypes.RTLD_GLOBAL); `
	v.prints("import ctypes; "+system+"import geo; print(geo.area(3))", "9")
	v.prints("import ctypes, geo; "+system+"print(geo.area(3))", "9")
	if exported := strings.Fields(v.Run("nm", "-D", "--defined-only", "-j", v.only("lib/*/site-packages/geo/*.so")).Stdout); len(exported) != 1 {
		t.Errorf("it exports %q", exported)
	}
}

func TestAWheelForThisProcessorOnlyIsNotCalledPortable(t *testing.T) {
	t.Parallel()
	inFile := geo(t, "-- tuned.rsp --\n-march=native\n")
	inFile.add("extbuild.toml", "[[module.files]]\nsources = ['native/core.c']\ncflags = ['@tuned.rsp']")
	for _, p := range []project{geo(t, "").with("CFLAGS=-march=native"), inFile} {
		wheel, said := p.archive("wheel")
		expect(t, filepath.Base(wheel), "-linux_")
		expect(t, said, "for this machine only", "-march=native")
	}
	expect(t, inFile.members(inFile.sdist())["tuned.rsp"], "-march")
}

// withZig puts the ziglang package's program on PATH.
func withZig(p project) project {
	return p.with("PATH=" + os.Getenv("PATH") + ":" + filepath.Dir(testenv.DevPython(p.t)))
}

// needsNewGlibc makes geo call a function whose default version is that of glibc 2.29.
func needsNewGlibc(p project) {
	p.Write("include/area.h", "#include <math.h>\n#define AREA(side) (long)pow((side), (side) - 1)\n")
}

func TestTargetGivesAWheelForAnOlderGlibc(t *testing.T) {
	t.Parallel()
	p := withZig(geo(t, ""))
	needsNewGlibc(p)
	expect(t, p.wheel(), "manylinux_2_31_x86_64")
	wheel, said := p.archive("wheel", "--target", "x86_64")
	expect(t, said, "checked geo-1.0rc1-", "-manylinux_2_17_x86_64.manylinux_2_5_x86_64.whl")
	expect(t, p.members(wheel)[info+"WHEEL"], "-manylinux_2_17_x86_64\nTag: ", "-manylinux_2_5_x86_64\n")
	expect(t, p.tool("auditwheel", "show", wheel), `"manylinux_2_5_x86_64"`)
	p.venv().unpack(wheel).prints("import geo; print(geo.area(4))", "64")
}

// armPython returns the command that starts conda-forge's Python 3.12 for aarch64.
func armPython(p project) []string {
	const systemRoot = "/usr/aarch64-linux-gnu"
	qemu, prefix := testenv.Need(p.t, "qemu-aarch64"), devenv.Path("aarch64")
	if _, err := os.Stat(systemRoot); err != nil {
		testenv.Missing(p.t, "libc6-arm64-cross")
	}
	if _, err := os.Stat(prefix + "/bin/python3"); err != nil {
		// Once moved from where it was registered, it is not among the interpreters that extbuild finds.
		p.Run(testenv.Need(p.t, "micromamba"), "create", "--quiet", "--yes", "--prefix", prefix+".part",
			"--platform", "linux-aarch64", "--override-channels", "--channel", "conda-forge", "python=3.12")
		p.must(os.Rename(prefix+".part", prefix))
	}
	return []string{qemu, "-L", systemRoot, prefix + "/bin/python3"}
}

func TestAnAarch64WheelImportsUnderQemu(t *testing.T) {
	t.Parallel()
	p := withZig(geo(t, ""))
	needsNewGlibc(p)
	flags := []string{"wheel", "--python", testenv.Python(t, "3.12").Path, "--target", "aarch64"}
	wheel, said := p.archive(flags...)
	expect(t, wheel, "cp312-cp312-manylinux_2_17_aarch64.whl")
	expect(t, said, "not import-checked")
	p.expectNames(wheel, geoWheelNames(".cpython-312-aarch64-linux-gnu.so")...)
	p.expectAuditwheelAgrees(wheel)

	arm := armPython(p)
	_, said = p.archive(append(flags, "--check-with", strings.Join(arm, " "))...)
	expect(t, said, "checked "+filepath.Base(wheel)+" (Python 3.12)")
	p.Run("python", "-m", "zipfile", "-e", wheel, "unpacked")
	expect(t, p.in("unpacked").Run(arm[0], append(arm[1:], "-c", "import geo; print(geo.area(4))")...).Stdout, "64")
}

func TestABoundModuleIsBuiltForOtherTargets(t *testing.T) {
	t.Parallel()
	p := withZig(newProject(t, ""))
	p.Run("extbuild", "new", "demo")
	p = p.in("demo")
	wheel, said := p.archive("wheel", "--target", "x86_64")
	expect(t, said, "checked demo-", "manylinux_2_17_x86_64")
	p.venv().unpack(wheel).prints("import demo; print(demo.add(2, 3))", "5")
	p.expectAuditwheelAgrees(p.wheel("--target", "musllinux_1_2_x86_64"))

	p.must(os.RemoveAll(p.Path("dist")))
	p.replace("src/demo.c", "double total = 0;", "double absent(void), total = absent();")
	p.refuses(1, "wheel --target musllinux_1_2_x86_64", "defines:\n  absent\nhint")
}

func TestATargetThatALibraryCannotMeetIsRefused(t *testing.T) {
	t.Parallel()
	p := withZig(geo(t, "-- lib/power.c --\n#include <math.h>\nlong power(long n) { return pow(n, n); }\n"))
	p.Run("cc", "-shared", "-fPIC", "-Wl,-soname=libpower.so", "lib/power.c", "-lm", "-o", "lib/libpower.so")
	p.Write("include/area.h", "long power(long);\n#define AREA power\n")
	p.add("extbuild.toml", "libraries = ['power']\nlibrary-dirs = ['lib']")
	p.refuses(1, "wheel --target x86_64", "cannot be a manylinux_2_17_x86_64 wheel", "pow@GLIBC_2.29")
	p.refuses(2, "wheel --target windows", "cannot build for")
}
