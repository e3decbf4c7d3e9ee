"""extbuild bundle."""

import os
import shutil
import sys
import zipfile

import pytest
from support import PYTHONS, module_source, need, python

PROJECT = {
    "pyproject.toml": """
        [project]
        name = "app"
        version = "1.2"
        [[tool.extbuild.module]]
        name = "app._core"
        sources = ["core.c"]
        libraries = ["answer"]
        library-dirs = ["lib"]
    """,
    "core.c": module_source("_core", "answer() * 100 + PY_MINOR_VERSION", "int answer(void);"),
    "lib/answer.c": "int answer(void) { return 42; }",
    "src/app/__init__.py": "from ._core import value",
    "src/app/greeting.txt": "hello",
    "src/app/cli.py": """
        import pkgutil, sys
        from . import value

        def work():
            return value()

        def main():
            if sys.argv[1] in ("spawn", "forkserver"):
                import importlib.metadata, multiprocessing
                with multiprocessing.get_context(sys.argv[1]).Pool(1) as pool:
                    print(pool.apply_async(work).get(60), importlib.metadata.version("app"))
                return None
            assert "extbuild" not in sys.modules
            print(value(), pkgutil.get_data("app", "greeting.txt").decode(), sys.argv[1])
            return 3
    """,
}
LONE = {"extbuild.toml": '[[module]]\nname = "fast"\nsources = ["fast.c"]\n', "fast.c": module_source("fast", "7")}


@pytest.fixture
def project(place):
    place.write(PROJECT)
    place.run("cc", "-shared", "-fPIC", "lib/answer.c", "-o", "lib/libanswer.so")
    return place


def choose(*labels):
    return [f"--python={python(label)}" for label in labels]


def test_runs_on_each_python_without_extbuild(project):
    labels = ["3.10", "3.14t", "3.15"]
    done = project.run("extbuild", "bundle", "--main", "app.cli:main", *choose(*labels))
    assert done.stdout == "dist/app.pyz"
    (project / "dist/app.pyz").rename(project / "my app")
    for folder in ("src", "lib", ".extbuild"):
        shutil.rmtree(project / folder)
    del project.env["PYTHONPATH"]
    cache = project.own_cache()
    for label in labels:
        value = 4200 + int(label[2:4])
        for env in ({}, {}, {"EXTBUILD_CACHE": "/dev/null/cache"}):
            ran = project.run(python(label), "my app", "you", status=3, env=env)
            assert (ran.stdout, ran.stderr) == (f"{value} hello you", "")
    assert project.run(python("3.10"), "my app", "spawn").stdout == "4210 1.2"
    assert project.run(python("3.15"), "my app", "forkserver").stdout == "4215 1.2"
    assert len(list(cache.glob("folders/*/*/native"))) == 1
    path = {"PATH": os.path.dirname(python("3.15"))}
    assert project.run("./my app", "directly", status=3, env=path).stdout == "4215 hello directly"
    for other in PYTHONS.keys() - labels:
        message = project.run(PYTHONS[other], "my app", status=1).stderr
        assert message.startswith("my app runs on CPython 3.10, 3.14t, 3.15 for "), message
        assert f"this is CPython {other.rstrip('td')}." in message


@pytest.mark.parametrize("flags", [["--main", "app.cli:main"], ["--format", "sqlite"]])
def test_is_reproducible(project, tmp_path, flags):
    elsewhere = shutil.copytree(project.path, tmp_path / "elsewhere", copy_function=shutil.copyfile)
    command = ["extbuild", "bundle", *flags]
    first = project.run(*command, *choose("3.10", "3.15")).stdout
    second = project.run(*command, *choose("3.15", "3.10"), "-C", elsewhere, env={"TZ": "Asia/Tokyo"}).stdout
    assert (project / first).read_bytes() == (project / second).read_bytes() and first != second


def test_the_sqlite3_program_reads_the_database(project):
    assert project.run("extbuild", "bundle", "--format=sqlite", f"--python={sys.executable}").stdout == "dist/app.sqlar"
    assert project.run(need("sqlite3"), "dist/app.sqlar", "PRAGMA integrity_check").stdout == "ok"
    (project / "out").mkdir()
    project.run("sqlite3", "dist/app.sqlar", "-A", "--extract", "--directory", "out")
    assert (project / "out/.extbuild/BUNDLE").read_text().startswith("Bundle-Version: 1\n")
    expected = str(4200 + sys.version_info.minor)
    assert (
        project.run(sys.executable, "-c", "import app; print(app.value())", env={"PYTHONPATH": "out"}).stdout
        == expected
    )
    for name in ("src", "pyproject.toml"):
        (project / name).rename(project / f"out/{name}")
    assert project.hooked("import app; print(app.value())", "sqlite:///dist/app.sqlar").stdout == expected


def test_a_script_and_an_abi3_module_without_metadata(place):
    place.write(LONE | {"tool.py": "import fast\ndef main(): print(fast.value())", "private.py": ""})
    place.write({"extbuild.toml": LONE["extbuild.toml"] + 'abi3 = "3.11"\n'})
    assert place.run("extbuild", "bundle", "--main=tool:main", *choose("3.11", "3.15")).stdout == "dist/fast.pyz"
    with zipfile.ZipFile(place / "dist/fast.pyz") as archive:
        assert archive.testzip() is None
        assert [name for name in archive.namelist() if name[0] not in "._"] == ["fast.abi3.so", "tool.py"]
    place.own_cache()
    assert [place.run(python(label), "dist/fast.pyz").stdout for label in ("3.11", "3.15")] == ["7", "7"]
    for name in LONE:
        (place / name).unlink()
    assert "only for abi3 from 3.11" in place.refusal("fast", "dist/fast.pyz", interpreter=python("3.10"))


@pytest.mark.parametrize(
    ("flags", "status", "expected"),
    [
        (["--format=tar"], 2, "write zip or sqlite"),
        (["--main=tool"], 2, "package.module:function"),
        (["--main=tool:main'); print('"], 2, "does not name a function"),
        (["--main=tool:main", "--format=sqlite"], 2, "cannot run a database"),
        (["--main=absent:main"], 1, "the bundle has no module absent"),
        (["--main=tool:mian"], 1, "has no attribute 'mian'"),
        (["--main=needy:main"], 1, "No module named 'tool'"),
    ],
)
def test_mistakes_leave_no_bundle(place, flags, status, expected):
    place.write(LONE | {"tool.py": "def main(): pass", "needy.py": "from tool import main"})
    assert expected in place.run("extbuild", "bundle", *flags, status=status).stderr
    assert not (place / "dist").exists()
