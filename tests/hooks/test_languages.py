"""Plain C, C++, Cython and Python through the hook, and notebook cells in a real IPython."""

import json
import sys

QUICK = {"CFLAGS": "-O0"}
SESSION = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance(colors="nocolor")
for cell in json.loads(sys.argv[1]):
    shell.run_cell(cell)
"""


def session(place, *cells):
    return place.run(sys.executable, "-c", SESSION, json.dumps(cells), env={"IPYTHONDIR": "ipython"})


def test_plain_sources_are_bound_and_reloaded(place):
    place.write(
        {
            "plain.c": "int add(int a, int b) { return a + b; }",
            "shapes.cpp": "struct Box { int side; Box(int side) : side(side) {} int area() { return side * side; } };",
        }
    )
    code = """
    import pathlib, plain, shapes
    old = shapes.Box(3)
    source = pathlib.Path("shapes.cpp")
    source.write_text(source.read_text().replace("side * side", "6 * side * side"))
    print(plain.add(1, b=2), extbuild.reload(shapes).Box(3).area(), old.area())
    """
    assert place.hooked(code).stdout == "3 54 9"


def test_a_pyx_wins_over_the_c_that_cython_left(place):
    place.write({"fast.pyx": "def value(): return 100", "fast.c": "#error stale"})
    code = """
    import fast, pathlib
    pathlib.Path("fast.pyx").write_text("def value(): return 200")
    print(fast.value(), extbuild.reload(fast).value())
    """
    assert place.hooked(code).stdout == "100 200"


def test_a_typed_package_is_built_whole_and_bundled(place):
    place.write(
        {
            "extbuild.toml": '[[module]]\nname = "pkg"\nsources = ["src/pkg/*.py"]\n',
            "src/pkg/__init__.py": "from .a import value",
            "src/pkg/a.py": "def value() -> int: return 5",
            "tool.py": "import pkg\ndef main(): print(pkg.value(), type(pkg.value).__name__)",
        }
    )
    code = """
    import importlib, pathlib, pytest, tool, pkg
    tool.main()
    pathlib.Path("src/pkg/a.py").write_text("def value() -> int: return 2 + 4")
    for reload in (extbuild.reload, importlib.reload):
        pytest.raises(ImportError, reload, pkg.a).match("cannot be reloaded")
    for name in ("pkg.a", "pkg._compiled__mypyc", "pkg"):
        del sys.modules[name]
        pytest.raises(ImportError, importlib.import_module, "pkg.a").match("old code is still loaded")
    """
    assert place.hooked(code, env=QUICK).stdout == "5 builtin_function_or_method"
    place.run("extbuild", "bundle", "--main=tool:main", f"--python={sys.executable}", env=QUICK)
    assert place.run(sys.executable, "-I", "dist/pkg.pyz").stdout == "6 builtin_function_or_method"


def test_cells(place):
    place.write({"local.h": "#define BASE 40"})
    done = session(
        place,
        "%load_ext extbuild",
        "%%extbuild\nint twice(int n) { return 2 * n; }\nstruct Point { double x; };\nint unsafe(int **p);",
        "print(twice(4), Point)",
        "%%extbuild\nint twice(int n) { return n + n + 1; }",
        "%%extbuild\nint twice(int n) {\n  return oops; }",
        "print(twice(4))",
        '%%extbuild --lang c -lz -D MORE=2\n#include <zlib.h>\n#include "local.h"\n'
        "long class(void) { return BASE + MORE + crc32(0, 0, 0); }",
        "print(class_())",
        "%%extbuild --langs c\nint x;",
    )
    lines = done.stdout.splitlines()
    assert lines[0].startswith("8 <class") and lines[-2:] == ["9", "42"], done.stdout
    assert "cell.cpp:3" in done.stdout and "oops" in done.stdout and "magic.py" not in done.stdout
    assert "skipped unsafe" in done.stderr and "unrecognized arguments: --langs" in done.stderr


def test_a_cython_cell_in_the_ipython_program(place):
    place.write({"session.ipy": "%load_ext extbuild\nget_ipython().run_cell(open('cell').read())\nprint(half(9))"})
    place.write({"cell": "%%extbuild --lang cython\ndef half(int n): return n // 2"})
    done = place.run(sys.executable, "-m", "IPython", "--quick", "session.ipy", env={"IPYTHONDIR": "ipython"})
    assert done.stdout.endswith("4")
