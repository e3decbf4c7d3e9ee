"""Building on import."""

import os
import signal
import sys
import time

import pytest
from support import hooked_code, module_source, python

VALUE = "import fast; print(fast.value())"
CONFIG = '[[module]]\nname = "fast"\nsources = ["code/**/*.c"]\n'
NO_PROCESS = """
sys.addaudithook(lambda event, _: sys.exit(event) if event == "os.posix_spawn" else None)
import fast; print(fast.value())
"""


def test_builds_once_and_then_starts_no_process(place):
    place.write({"fast.c": module_source("fast")})
    first = place.hooked(VALUE)
    assert first.stdout == "1"
    assert first.stderr.startswith("extbuild: built") and first.stderr.count("\n") == 1
    place.write({"fast.c": module_source("fast")})
    time.sleep(0.05)  # a file that is newer than this could change again unseen, and gets no receipt
    assert place.hooked(VALUE).stderr == ""
    place.write({"saved": ""})
    (place / "saved").unlink()
    last = place.hooked(NO_PROCESS)
    assert (last.stdout, last.stderr) == ("1", "")
    assert sorted(os.listdir(place.path)) == [".extbuild", "fast.c"]


def test_an_import_that_is_current_loads_no_standard_module(place):
    place.write({"fast.c": module_source("fast")})
    code = """
import os, sys
before = set(sys.modules)
import extbuild; extbuild.install(); import fast
print(*sorted(name for name in set(sys.modules) - before if not name.startswith("extbuild")))
"""
    time.sleep(0.05)
    place.hooked(VALUE)
    assert place.run(sys.executable, "-S", "-c", code).stdout == "fast"


def test_notices_every_kind_of_change(place):
    source = module_source("fast", "VALUE + EXTRA + more", '#include "value.h"\n__attribute__((weak)) int more;')
    config = CONFIG + 'include-dirs = ["first", "second"]\n'
    header = "#define VALUE {}\n#ifndef EXTRA\n#define EXTRA 0\n#endif\n"
    place.write({"extbuild.toml": config, "code/fast.c": source, "second/value.h": header.format(1), "first/x": ""})
    (place / "code/deep").mkdir()

    def value(**options):
        time.sleep(0.05)
        answer = place.hooked(VALUE, **options).stdout
        assert place.hooked(NO_PROCESS, **options).stdout == answer
        return int(answer)

    assert value() == 1
    before = (place / "second/value.h").stat()
    place.write({"second/value.h": header.format(2)})
    os.utime(place / "second/value.h", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert value() == 2, "an edit that keeps the size and the time"
    place.write({"first/value.h": header.format(3)})
    assert value() == 3, "a header that hides another"
    assert value(env={"CFLAGS": "-DEXTRA=100"}) == 103, "the environment"
    assert value() == 3
    place.write({"code/deep/more.c": "int more = 10;"})
    assert value() == 13, "a new file under a glob"
    place.write({"extbuild.toml": config + 'defines = ["EXTRA=20"]'})
    assert value() == 33, "the config"
    next(place.path.glob("fast.*.so")).unlink()
    assert value() == 33, "a deleted binary"


def test_a_failed_build_raises_and_no_old_code_runs(place):
    place.write({"fast.c": module_source("fast")})
    place.run("extbuild", "build", "fast.c", "--python", sys.executable)
    place.write({"fast.c": module_source("fast", "2")})
    assert place.hooked(VALUE).stdout == "2", "the binary beside the source must not win"
    place.write({"fast.c": module_source("fast", "no_such_name")})
    for _ in range(2):
        message = place.refusal("fast")
        assert "fast.c:3" in message and "no_such_name" in message


def test_files_that_appear_later_are_found(place):
    time.sleep(0.05)
    code = f"""
    import importlib.util, pathlib
    assert importlib.util.find_spec("fast") is None
    pathlib.Path("fast.c").write_text({module_source("fast")!r})
    import fast
    pathlib.Path("code.c").write_text({module_source("named")!r})
    pathlib.Path("extbuild.toml").write_text('[[module]]\\nname = "named"\\nsources = ["code.c"]')
    import named
    print(fast.value() + named.value())
    """
    assert place.hooked(code).stdout == "2"


def test_a_deleted_source_leaves_no_module(place):
    place.write({"fast.c": module_source("fast")})
    place.hooked(VALUE)
    (place / "fast.c").unlink()
    assert place.refusal("fast") == "No module named 'fast'"


def test_a_broken_config_stops_only_its_own_modules(place):
    place.write({"extbuild.toml": CONFIG, "code/fast.c": module_source("fast"), "other.py": "print('other')"})
    place.hooked(VALUE)
    place.write({"extbuild.toml": CONFIG + "defins = []\n"})
    assert "extbuild.toml:4" in place.refusal("fast")
    assert place.hooked("import other").stdout == "other"


def test_a_package_of_a_src_layout_with_an_optional_module(place):
    place.write(
        {
            "pyproject.toml": """
                [project]
                name = "pkg"
                [[tool.extbuild.module]]
                name = 'pkg._core'
                sources = ["core.c"]
                optional = true
            """,
            "core.c": module_source("_core", "5"),
            "src/pkg/__init__.py": "from ._core import value",
            "src/pkg/_core.py": "def value(): return 'fallback'",
        }
    )
    assert place.hooked("import pkg; print(pkg.value())").stdout == "5"
    place.write({"core.c": "broken"})
    done = place.hooked("import pkg; print(pkg.value())")
    assert done.stdout == "fallback" and "left out pkg._core" in done.stderr


def test_acts_only_under_its_folders(place):
    broken = "#error this must not be built"
    names = ["outside/a.c", "app/venv/lib/site-packages/b.c", "app/json.c", "app/_struct.c", "app/c.c", "app/d.c"]
    place.write(dict.fromkeys(names, broken) | {"app/c.py": "", "earlier/d.py": ""})
    (place / "app/link").symlink_to("../outside")
    place.write(
        {
            "app/main.py": """
                import importlib.util, sys, extbuild
                extbuild.install()
                extbuild.install("app/venv/lib/site-packages")
                sys.path[:0] = ["earlier", "outside", "app/link", "app/venv/lib/site-packages"]
                import json, _struct, c, d
                print(importlib.util.find_spec("a"), importlib.util.find_spec("b"), json.dumps([]))
            """
        }
    )
    assert place.run(sys.executable, "app/main.py").stdout == "None None []"
    assert not list(place.path.rglob(".extbuild"))


def test_a_named_folder_need_not_be_on_the_path(place):
    place.write({"native/fast.c": module_source("fast"), "native/pkg/inner.cpp": module_source("inner", "int(2.5)")})
    place.write({"native/pkg/__init__.py": "from .inner import value"})
    code = "import extbuild; extbuild.install('native'); import fast, pkg; print(fast.value(), pkg.value())"
    assert place.run(sys.executable, "-c", code).stdout == "1 2"
    assert "'absent' is not a folder" in place.hooked("extbuild.install('absent')", status=1).stderr


def test_uninstall_removes_all(place):
    place.write({"fast.c": module_source("fast")})
    place.zip("app.zip", {"zipped.py": "", "later.py": ""})
    code = """
import importlib.util, sys, extbuild
state = lambda: (list(sys.meta_path), list(sys.path_hooks), sys.excepthook)
before = state()
extbuild.install(); extbuild.install()
assert (len(sys.meta_path), len(sys.path_hooks)) == (len(before[0]) + 1, len(before[1]) + 1)
sys.path.append("app.zip")
import zipped
extbuild.uninstall(); extbuild.uninstall()
import later
print(state() == before, importlib.util.find_spec("fast"), type(later.__loader__).__name__)
"""
    assert place.run(sys.executable, "-c", code).stdout == "True None zipimporter"


@pytest.mark.parametrize("label", ["3.10", "3.14t", "3.15"])
def test_reload(place, label):
    place.write({"pkg/__init__.py": "", "pkg/fast.c": module_source("fast", "1000")})
    code = """
    import importlib, pathlib, pkg.fast
    source = pathlib.Path("pkg/fast.c")
    def edit(old, new):
        source.write_text(source.read_text().replace(old, new))
    first = pkg.fast
    assert extbuild.reload(first) is first
    edit("1000", "2000")
    second = extbuild.reload(first)
    assert second is pkg.fast is sys.modules["pkg.fast"] and second.__file__ == first.__file__
    print(first.value(), second.value())
    edit("2000", "oops")
    try:
        extbuild.reload(second)
    except ImportError as error:
        print("oops" in str(error), sys.modules["pkg.fast"] is second)
    edit("oops", "3000")
    assert importlib.reload(second) is second
    print(second.value())
    edit("3000", "1000")
    del sys.modules["pkg.fast"]
    print(importlib.import_module("pkg.fast").value())
    """
    assert place.hooked(code, interpreter=python(label)).stdout == "1000 2000\nTrue True\n3000\n1000"


def test_reload_of_a_module_that_the_hook_did_not_load(place):
    place.write({"fast.c": module_source("fast", "1000")})
    place.run("extbuild", "build", "fast.c", "--python", sys.executable)
    code = """
import os, pathlib, sys, extbuild, fast
source = pathlib.Path("fast.c")
source.write_text(source.read_text().replace("1000", "2000"))
assert os.system(f"extbuild build fast.c --python '{sys.executable}'") == 0
print(extbuild.reload(fast).value(), fast.value())
extbuild.reload(os)
"""
    done = place.run(sys.executable, "-c", code, status=1)
    assert done.stdout == "2000 1000" and "TypeError: extbuild.reload takes a native module" in done.stderr


def test_reload_refuses_to_keep_the_old_code_of_a_library(place):
    config = '[[module]]\nname = "fast"\nsources = ["fast.c"]\nlibraries = ["one"]\nlibrary-dirs = ["."]\n'
    place.write({"extbuild.toml": config, "fast.c": module_source("fast", "one()", "int one(void);")})
    code = """
    import os
    def make(value):
        assert os.system(f"echo 'int one(void) {{ return {value}; }}' | cc -shared -x c - -o libone.so") == 0
    make(1)
    import fast
    print(extbuild.reload(fast).value())
    make(2)
    extbuild.reload(fast)
    """
    done = place.hooked(code, status=1)
    assert done.stdout == "1" and "libone.so, whose old code is still loaded" in done.stderr


def compiler_that(place, action):
    """Return a CC that does something before it compiles fast.c."""
    place.write({"../cc": f'#!/bin/sh\ncase " $* " in *" fast.c "*) {action};; esac\nexec cc "$@"\n'})
    (place / "../cc").chmod(0o755)
    return {"CC": str((place / "../cc").resolve())}


def test_a_hundred_processes_share_one_build(place):
    place.own_cache()
    place.write({"fast.c": module_source("fast", "7")})
    env = compiler_that(place, "echo >> ../compiled")
    reader, writer = os.pipe()
    code = hooked_code("print(flush=True); sys.stdin.read()\n" + VALUE)
    children = [place.start(sys.executable, "-S", "-c", code, env=env, stdin=reader) for _ in range(100)]
    for child in children:
        child.stdout.readline()
    os.close(writer)
    results = [child.communicate(timeout=300) for child in children]
    os.close(reader)
    assert [stdout for stdout, _ in results] == ["7\n"] * 100
    assert "".join(stderr for _, stderr in results).count("\n") == 1
    assert (place / "../compiled").read_text() == "\n"


def wait_for(path):
    deadline = time.monotonic() + 120
    while not path.exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_killed_builder_blocks_nobody(place):
    place.own_cache()
    place.write({"fast.c": module_source("fast")})
    env = compiler_that(place, "[ -e ../started ] || { touch ../started; sleep 20; }")
    builder = place.start(sys.executable, "-c", hooked_code(VALUE), env=env, start_new_session=True)
    wait_for(place / "../started")
    waiter = place.start(sys.executable, "-c", hooked_code(VALUE), env=env)
    os.killpg(builder.pid, signal.SIGKILL)
    assert waiter.communicate(timeout=120)[0] == "1\n"
    builder.communicate()


def test_other_threads_import_during_a_build(place):
    place.own_cache()
    place.write({"fast.c": module_source("fast"), "other.py": ""})
    env = compiler_that(place, "touch ../started; timeout 20 sh -c 'until [ -e ../go ]; do sleep .01; done' || exit")
    code = """
    import os, signal, threading, time
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    def meanwhile():
        while not os.path.exists("../started"):
            time.sleep(0.01)
        import other
        open("../go", "w").close()
    threading.Thread(target=meanwhile, daemon=True).start()
    import fast; print(fast.value())
    """
    assert place.hooked(code, env=env).stdout == "1"


def test_a_torn_receipt_vouches_for_nothing(place):
    place.write({"fast.c": module_source("fast")})
    place.hooked(VALUE)
    time.sleep(0.05)
    place.hooked(VALUE)
    (receipt,) = (place / ".extbuild/receipts").iterdir()
    whole = receipt.read_bytes()
    for size in (0, 20, len(whole) // 2, len(whole) - 5):
        receipt.write_bytes(whole[:size])
        assert "os.posix_spawn" in place.hooked(NO_PROCESS, status=1).stderr


def test_a_wrong_interpreter_is_noticed(place):
    place.write({"fast.c": module_source("fast")})
    done = place.hooked(f"sys.executable = {python('3.15')!r}; import fast", interpreter=python("3.10"), status=1)
    assert "is another Python" in done.stderr


def test_without_the_program(place):
    place.write({"fast.c": module_source("fast")})
    assert "the extbuild program is neither" in place.refusal("fast", env={"PATH": "/nonexistent"})
